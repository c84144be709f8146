//! What a search for failures found, as text and as JSON.

use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::analysis::explain::words::counted;
use crate::study::explore::{
    Cause, Count, EXPECT_SEEDS, Exploration, Failure, FaultKind, Search, Side,
};
use crate::yaml::{self, harmless};

const FORMAT_VERSION: u32 = 1;

pub struct ExplorationReport<'a> {
    pub search: &'a Search<'a>,
    pub exploration: &'a Exploration,
    /// Where each failure was written, if anywhere.
    pub files: &'a [PathBuf],
}

impl ExplorationReport<'_> {
    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let (search, Exploration { sides, failures }) = (self.search, self.exploration);
        writeln!(
            out,
            "{} on Kubernetes {}: seeds {} to {}, faults: {}",
            search.scenario.name,
            search.scenario.settings().release,
            search.seeds.start(),
            search.seeds.end(),
            self.fault_names(),
        )?;
        for (position, failure) in failures.iter().enumerate() {
            self.write_failure(out, position, failure)?;
        }
        writeln!(out)?;
        for (position, side) in sides.iter().enumerate() {
            let count = failures
                .iter()
                .filter(|failure| failure.counts[position].is_some())
                .count();
            self.write_side(out, side, count)?;
        }
        if let [_, other] = &sides[..] {
            let count = |word| {
                failures
                    .iter()
                    .filter(|failure| status(failure) == Some(word))
                    .count()
            };
            let [gone, remaining, new] = ["gone", "remains", "new"].map(count);
            writeln!(
                out,
                "With {}: {gone} gone, {remaining} remaining, {new} new.",
                other.variant
            )?;
        }
        if self.files.is_empty() && !failures.is_empty() {
            writeln!(
                out,
                "Add --out DIR to write each failure as a scenario file."
            )?;
        }
        Ok(())
    }

    pub fn to_json(&self) -> Value {
        let (search, Exploration { sides, failures }) = (self.search, self.exploration);
        let side = |side: &Side| {
            json!({
                "variant": side.variant,
                "findingsWithoutFaults": side.unhealthy,
                "failingSeeds": side.failing_seeds,
                "seedsCutShort": side.cut_short.seeds,
            })
        };
        json!({
            "formatVersion": FORMAT_VERSION,
            "scenario": search.scenario.name,
            "kubernetes": search.scenario.settings().release.to_string(),
            "seed": search.seeds.start(),
            "seeds": self.seed_count(),
            "faults": search.kinds.iter().map(FaultKind::name).collect::<Value>(),
            "variants": sides.iter().map(side).collect::<Value>(),
            "failures": failures.iter().enumerate().map(|(position, own)| self.failure_json(position, own)).collect::<Value>(),
        })
    }

    fn write_failure(
        &self,
        out: &mut impl Write,
        position: usize,
        failure: &Failure,
    ) -> io::Result<()> {
        let reproducer = &failure.reproducer;
        let kinds: Vec<_> = failure
            .causes
            .iter()
            .map(|cause| cause.kind.name())
            .collect();
        let label = status(failure)
            .map(|word| format!("[{word}] "))
            .unwrap_or_default();
        writeln!(out, "\n{}. {label}{}", position + 1, kinds.join(", "))?;
        let mut row = |label: &str, text: &str| writeln!(out, "   {label:9}{}", harmless(text));
        for (position, decision) in failure.causes[0].decisions.iter().enumerate() {
            row(
                if position == 0 { "because" } else { "and" },
                decision.text(),
            )?;
        }
        let shown = reproducer
            .findings
            .iter()
            .find(|(_, cause)| *cause == failure.causes[0]);
        shown
            .into_iter()
            .try_for_each(|(finding, _)| row("finding", &finding.message))?;
        for (side, count) in self.exploration.sides.iter().zip(&failure.counts) {
            let Some(Count { seeds, first }) = count else {
                continue;
            };
            let with = if failure.counts.len() > 1 {
                format!(" with {}", side.variant)
            } else {
                String::new()
            };
            let first = first.map_or("it showed only in shrunk steps".to_owned(), |seed| {
                format!("first {seed}")
            });
            row(
                "seeds",
                &format!("{seeds} of {}{with}; {first}", self.seed_count()),
            )?;
        }
        if reproducer.draft.steps.is_empty() {
            row("steps", "none: it happens without any fault")?;
        }
        for (position, step) in reproducer.draft.steps.iter().enumerate() {
            row(if position == 0 { "steps" } else { "" }, &step_line(step))?;
        }
        let reliability = format!(
            "these steps show it on {} of {EXPECT_SEEDS} seeds",
            reproducer.reliability
        );
        row("repeats", &reliability)?;
        self.files
            .get(position)
            .into_iter()
            .try_for_each(|path| row("file", &path.to_string_lossy()))
    }

    fn write_side(&self, out: &mut impl Write, side: &Side, failures: usize) -> io::Result<()> {
        let who = if self.exploration.sides.len() > 1 {
            format!("{}: ", side.variant)
        } else {
            String::new()
        };
        let (seeds, finished) = (self.seed_count(), self.seed_count() - side.cut_short.seeds);
        match failures {
            0 => writeln!(
                out,
                "{who}No failure found in {}.",
                counted(finished, "complete run")
            )?,
            _ => writeln!(
                out,
                "{who}{}; {} of {} failed.",
                counted(failures, "distinct failure"),
                side.failing_seeds,
                counted(seeds, "seed")
            )?,
        }
        if !side.unhealthy.is_empty() {
            let kinds: Vec<_> = side.unhealthy.iter().map(|kind| kind.name()).collect();
            writeln!(
                out,
                "{who}The scenario is not healthy: without any fault it finds {}.",
                kinds.join(", ")
            )?;
        }
        if let Some((limit, first)) = side.limit.zip(side.cut_short.first) {
            let runs = counted(side.cut_short.seeds, "run");
            writeln!(out, "{who}{runs} did not finish. On seed {first} {limit}.")?;
        }
        Ok(())
    }

    fn failure_json(&self, position: usize, failure: &Failure) -> Value {
        let reproducer = &failure.reproducer;
        let count = |(side, count): (&Side, &Option<Count>)| {
            let Count { seeds, first } = (*count)?;
            Some(json!({"variant": side.variant, "seeds": seeds, "firstSeed": first}))
        };
        let Cause {
            decisions, error, ..
        } = &failure.causes[0];
        json!({
            "name": reproducer.draft.name,
            "status": status(failure),
            "kinds": failure.causes.iter().map(|cause| cause.kind.name()).collect::<Value>(),
            "decisions": decisions.iter().map(|decision| decision.name()).collect::<Value>(),
            "error": error,
            "description": failure.causes[0].to_string(),
            "found": self.exploration.sides.iter().zip(&failure.counts).filter_map(count).collect::<Value>(),
            "file": self.files.get(position).map(|path| path.to_string_lossy()),
            "seed": reproducer.seed,
            "steps": reproducer.draft.steps,
            "repeats": {"seeds": reproducer.reliability, "of": EXPECT_SEEDS},
        })
    }

    fn seed_count(&self) -> u64 {
        self.search.seeds.end() - self.search.seeds.start() + 1
    }

    fn fault_names(&self) -> String {
        let names: Vec<_> = self.search.kinds.iter().map(FaultKind::name).collect();
        match names.len() {
            0 => "none".to_owned(),
            count if count == FaultKind::ALL.len() => "all".to_owned(),
            _ => names.join(", "),
        }
    }
}

/// What the variant of `--against` does to a failure.
fn status(failure: &Failure) -> Option<&'static str> {
    match failure.counts[..] {
        [Some(_), Some(_)] => Some("remains"),
        [Some(_), None] => Some("gone"),
        [None, Some(_)] => Some("new"),
        _ => None,
    }
}

/// As a file has it, but with only the name of what it applies.
fn step_line(step: &Value) -> String {
    let mut step = step.clone();
    if let Some(manifest) = step
        .as_object_mut()
        .and_then(|fields| fields.shift_remove("manifest"))
    {
        let word = |value: &Value| value.as_str().unwrap_or_default().to_lowercase();
        step["object"] = format!(
            "{}/{}",
            word(&manifest["kind"]),
            word(&manifest["metadata"]["name"])
        )
        .into();
    }
    let text = yaml::print(&[json!({"timeline": [step]})]);
    text.split_once("- ")
        .map_or("", |(_, line)| line)
        .trim_end()
        .to_owned()
}
