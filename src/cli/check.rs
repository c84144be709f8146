//! `volsim check`.

use std::ffi::OsString;
use std::io::{self, Write};

use clap::Args;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::{Value, json};

use super::flags::SharedFlags;
use super::{Failure, TextOrJson, output, repeat};
use crate::analysis::explain::words::{counted, one_line};
use crate::report::json::FORMAT_VERSION;
use crate::report::page::{Ink, Page};
use crate::scenario::{BASE, Resolved, Scenario, builtin};
use crate::study::check::{Checked, Unmet};

pub(super) const EXAMPLES: &str = "\
Examples:
  volsim check --seeds 100                       every built-in incident, with its variants
  volsim check mine.yaml other.yaml              each file is a scenario of its own
  volsim check mine.yaml --kubernetes 1.30       does it still hold on another release?
  helm template shop ./chart | volsim check -    exits with 1 if the standard drill finds anything";

#[derive(Debug, Args)]
pub(super) struct Command {
    /// Built-in names, files or folders, each a scenario of its own [default: every built-in incident]
    #[arg(value_name = "SCENARIO")]
    scenarios: Vec<OsString>,
    /// How many seeds each variant runs on, from --seed upwards
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    #[command(flatten)]
    flags: SharedFlags,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// The number of threads, which changes no result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = jobs_parser())]
    jobs: Option<u16>,
}

pub(super) fn jobs_parser() -> clap::builder::RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(1..=1024)
}

pub(super) fn pool(jobs: Option<u16>) -> Result<ThreadPool, Failure> {
    let pool = ThreadPoolBuilder::new()
        .num_threads(jobs.map_or(0, usize::from))
        .build();
    pool.map_err(|error| {
        Failure::Input(format!(
            "cannot start the threads: {error}; use fewer with --jobs"
        ))
    })
}

/// One variant of one argument.
struct Case {
    argument: OsString,
    is_drill: bool,
    resolved: Resolved,
}

impl Command {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let (cases, pool) = (self.cases()?, pool(self.jobs)?);
        let (mut failed, mut results, mut written) = (0, Vec::new(), Ok(()));
        for case in &cases {
            let checked = pool.install(|| Checked::new(&case.resolved, self.seeds));
            for warning in &checked.warnings {
                output::warn(&format!(
                    "{}/{}: {warning}",
                    checked.scenario, checked.variant
                ));
            }
            failed += usize::from(!checked.has_passed());
            match self.format {
                TextOrJson::Json => results.push(self.json(case, &checked)),
                TextOrJson::Text => written = written.and_then(|()| self.text(out, case, &checked)),
            }
        }
        let written = written.and_then(|()| self.conclude(out, cases.len(), failed, results));
        // A reader that has gone away must not turn a failure into a success.
        if failed > 0 {
            Err(Failure::Unmet)
        } else {
            Ok(written?)
        }
    }

    /// Everything is read before anything runs, so that bad input is refused at once.
    fn cases(&self) -> Result<Vec<Case>, Failure> {
        let incidents = builtin::all().filter(|builtin| builtin.group == "incidents");
        let arguments = match self.scenarios.is_empty() {
            true => incidents.map(|builtin| builtin.name.into()).collect(),
            false => self.scenarios.clone(),
        };
        let mut cases = Vec::new();
        for argument in arguments {
            let scenario = Scenario::load(&[&argument])?;
            let lacks_it = |variant: &String| !scenario.variants().contains(variant);
            if self.scenarios.is_empty() && self.flags.variant.as_ref().is_some_and(lacks_it) {
                continue;
            }
            let is_drill = scenario.is_drill();
            let variants = if is_drill {
                scenario.stages()
            } else {
                scenario.variants().to_vec()
            };
            let case = |resolved| Case {
                argument: argument.clone(),
                is_drill,
                resolved,
            };
            cases.extend(
                self.flags
                    .resolve_each(&scenario, &variants)?
                    .into_iter()
                    .map(case),
            );
        }
        if let Some(variant) = self.flags.variant.as_ref().filter(|_| cases.is_empty()) {
            return Err(Failure::Input(format!(
                "no built-in incident has a variant named `{variant}`; `volsim list --format json` names them"
            )));
        }
        Ok(cases)
    }

    fn text(&self, out: &mut impl Write, case: &Case, checked: &Checked) -> io::Result<()> {
        let mut page = Page::new(out, output::takes_colour(&io::stdout()));
        let (ink, mark) = if checked.has_passed() {
            (Ink::Green, "ok    ")
        } else {
            (Ink::Red, "FAIL  ")
        };
        page.item(
            ink,
            mark,
            &format!("{}/{}", checked.scenario, checked.variant),
        )?;
        for unmet in &checked.unmet {
            let share = format!("(on {} of {})", unmet.seeds, counted(checked.seeds, "seed"));
            page.line(
                Ink::Plain,
                &format!("      {} {share}", case.message(unmet)),
            )?;
            unmet
                .findings
                .iter()
                .try_for_each(|finding| page.item(Ink::Plain, "        ", &one_line(finding)))?;
            page.line(
                Ink::Plain,
                &format!("        {}", self.command(case, unmet)),
            )?;
        }
        out.flush()
    }

    fn json(&self, case: &Case, checked: &Checked) -> Value {
        let unmet = checked.unmet.iter().map(|unmet| {
            json!({
                "message": case.message(unmet), "seed": unmet.first_seed, "seeds": unmet.seeds,
                "findings": unmet.findings, "command": self.command(case, unmet),
            })
        });
        json!({
            "scenario": checked.scenario, "variant": checked.variant, "passed": checked.has_passed(),
            "firstSeed": checked.first_seed, "seeds": checked.seeds, "seedsFailed": checked.seeds_failed,
            "unmet": unmet.collect::<Value>(), "warnings": checked.warnings,
        })
    }

    fn conclude(
        &self,
        out: &mut impl Write,
        all: usize,
        failed: usize,
        results: Vec<Value>,
    ) -> io::Result<()> {
        let (variants, seeds) = (counted(all, "variant"), counted(self.seeds, "seed"));
        match self.format {
            TextOrJson::Json => {
                let value = json!({"formatVersion": FORMAT_VERSION, "passed": failed == 0, "results": results});
                writeln!(out, "{value:#}")
            }
            TextOrJson::Text if failed == 0 => {
                writeln!(out, "\n{variants} passed, on {seeds} each")
            }
            TextOrJson::Text => writeln!(out, "\n{failed} of {variants} failed, on {seeds} each"),
        }
    }

    fn command(&self, case: &Case, unmet: &Unmet) -> String {
        let variant =
            Some(case.resolved.variant.as_str()).filter(|&name| name != BASE || case.is_drill);
        repeat::run_command(&[&case.argument], &self.flags, variant, unmet.first_seed)
    }
}

impl Case {
    /// The drill's expectation is in no file that the user has.
    fn message<'a>(&self, unmet: &'a Unmet) -> &'a str {
        let placed = unmet.message.split_once(": ").filter(|_| self.is_drill);
        placed.map_or(&unmet.message, |(_, rest)| {
            rest.trim_end_matches(", which is not expected")
        })
    }
}
