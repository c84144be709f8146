//! `volsim explore`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;

use super::flags::{ScenarioArguments, SharedFlags};
use super::{Failure, TextOrJson, check, output};
use crate::report::explore::ExplorationReport;

use crate::study::explore::{FaultKinds, Progress, Search};

#[derive(Debug, Args)]
pub struct Command {
    #[command(flatten)]
    scenario: ScenarioArguments,
    /// How many schedules of faults to try, one for each seed from --seed on
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The folder that gets a scenario file for each failure; it is made if need be
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// all, none, or some of these with commas between them: restarts, errors, timeouts, slow-calls,
    /// stale-watches, api-errors, partitions, power-loss, crashes, drains, deletes, force-deletes,
    /// scaling, rollouts
    #[arg(long, value_name = "KINDS", default_value = "all")]
    faults: FaultKinds,
    /// A variant that meets the same schedules, to see which failures go, remain and are new
    #[arg(long, value_name = "VARIANT")]
    against: Option<String>,
    /// The threads to use; the output does not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = check::jobs_parser())]
    jobs: Option<u16>,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    flags: SharedFlags,
}

impl Command {
    pub fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let scenario = self.scenario.load()?;
        let resolved = self.flags.resolve(&scenario)?;
        if self.against.as_ref() == Some(&resolved.variant) {
            return Err(Failure::Input(format!(
                "--against: `{}` is the variant that is being explored; name another",
                resolved.variant
            )));
        }
        let other = |name: &String| scenario.resolve(name, &self.flags.overrides());
        let against = self.against.as_ref().map(other).transpose()?;
        output::warn_all(
            against
                .iter()
                .flat_map(|own| &own.warnings)
                .filter(|own| !resolved.warnings.contains(own)),
        );
        let last = resolved.seed.checked_add(self.seeds - 1).ok_or_else(|| {
            Failure::Input(format!(
                "--seeds: the seeds would pass {}; start from a lower --seed",
                u64::MAX
            ))
        })?;
        // Before the search, so that a wrong path does not cost its result.
        if let Some(folder) = &self.out {
            output::make_folder("--out", folder)?;
        }

        let search = Search {
            scenario: &resolved,
            against: against.as_ref(),
            seeds: resolved.seed..=last,
            kinds: self.faults.clone(),
        };
        let pool = check::pool(self.jobs)?;
        let exploration = pool.install(|| search.run(|progress| show(Some(progress), self.seeds)));
        show(None, self.seeds);
        let exploration = exploration?;

        let mut files = Vec::new();
        if let Some(folder) = &self.out {
            for failure in &exploration.failures {
                files.push(output::save(folder, &failure.reproducer.draft)?);
            }
        }
        let report = ExplorationReport {
            search: &search,
            exploration: &exploration,
            files: &files,
        };
        match self.format {
            TextOrJson::Text => report.write_text(out)?,
            TextOrJson::Json => writeln!(out, "{:#}", report.to_json())?,
        }
        if exploration.is_clean() {
            Ok(())
        } else {
            Err(Failure::Unmet)
        }
    }
}

/// Rewrites one line of a terminal, or with None clears it.
fn show(progress: Option<Progress>, seeds: u64) {
    let text = match progress {
        Some(Progress::Searched(done)) => format!("searching: {done} of {seeds} seeds"),
        Some(Progress::Shrinking) => "shrinking".to_owned(),
        None => String::new(),
    };
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr(), "\r{text:60}\r");
    }
}
