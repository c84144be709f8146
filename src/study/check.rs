//! Holds one variant to its expectations on many seeds.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::scenario::{Resolved, Verdict};
use crate::simulation::{self, Mode};

/// Seeds run this many at a time, so that memory does not grow with their number.
const BATCH: u64 = 1_024;
/// The findings that are quoted from a seed that had unexpected ones.
const QUOTED_MAX: usize = 3;

#[derive(Clone, Debug)]
pub struct Checked {
    pub scenario: String,
    pub variant: String,
    pub first_seed: u64,
    pub seeds: u64,
    pub seeds_failed: u64,
    /// In the order in which seeds first showed them.
    pub unmet: Vec<Unmet>,
    /// What every seed warned of. A step may well do nothing on some.
    pub warnings: Vec<String>,
}

/// One expectation that did not hold, or a limit that cut runs short.
#[derive(Clone, Debug)]
pub struct Unmet {
    /// As the first seed showed it. An expectation's starts with `file:line`.
    pub message: String,
    pub first_seed: u64,
    pub seeds: u64,
    /// What the first seed found and should not have.
    pub findings: Vec<String>,
}

struct Trial {
    verdict: Verdict,
    unexpected: Vec<(&'static str, String)>,
    warnings: Vec<String>,
}

impl Checked {
    /// Runs `seeds` seeds from the variant's own, on the current thread pool.
    pub fn new(resolved: &Resolved, seeds: u64) -> Self {
        let (scenario, variant, first_seed) = (
            resolved.name.clone(),
            resolved.variant.clone(),
            resolved.seed,
        );
        let mut checked = Self {
            scenario,
            variant,
            first_seed,
            seeds,
            seeds_failed: 0,
            unmet: Vec::new(),
            warnings: Vec::new(),
        };
        let (mut positions, mut witnesses, mut never_met) =
            (BTreeMap::new(), Vec::new(), Vec::new());
        for start in (0..seeds).step_by(BATCH as usize) {
            let batch = (start..seeds.min(start.saturating_add(BATCH)))
                .map(|nth| first_seed.wrapping_add(nth));
            let batch: Vec<_> = batch.collect();
            let trials: Vec<_> = batch
                .par_iter()
                .map(|&seed| Trial::new(resolved, seed))
                .collect();
            for (&seed, trial) in batch.iter().zip(&trials) {
                checked.note(seed, trial, &mut positions);
            }
            // Verdicts are kept only while some `sometimes` is still owed.
            if start == 0 || !never_met.is_empty() {
                let owed = never_met.len();
                let known = witnesses.len();
                witnesses.extend(trials.into_iter().map(|trial| trial.verdict));
                never_met = resolved.expect.never_met(&witnesses);
                if start > 0 && never_met.len() == owed {
                    witnesses.truncate(known);
                }
            }
        }
        let missed = |message| Unmet {
            message,
            first_seed,
            seeds,
            findings: Vec::new(),
        };
        checked.unmet.extend(never_met.into_iter().map(missed));
        checked
    }

    pub fn has_passed(&self) -> bool {
        self.unmet.is_empty()
    }

    fn note(&mut self, seed: u64, trial: &Trial, positions: &mut BTreeMap<String, usize>) {
        if seed == self.first_seed {
            self.warnings.clone_from(&trial.warnings);
        }
        self.warnings
            .retain(|warning| trial.warnings.contains(warning));
        self.seeds_failed += u64::from(!trial.verdict.unmet.is_empty());
        let mut counted = Vec::new();
        for message in &trial.verdict.unmet {
            let position = *positions
                .entry(without_figures(message))
                .or_insert(self.unmet.len());
            if position == self.unmet.len() {
                let quoted = trial
                    .unexpected
                    .iter()
                    .filter(|(kind, _)| message.contains(&format!("found {kind},")));
                let findings = quoted
                    .take(QUOTED_MAX)
                    .map(|(_, finding)| finding.clone())
                    .collect();
                self.unmet.push(Unmet {
                    message: message.clone(),
                    first_seed: seed,
                    seeds: 0,
                    findings,
                });
            }
            self.unmet[position].seeds += u64::from(!counted.contains(&position));
            counted.push(position);
        }
    }
}

impl Trial {
    fn new(resolved: &Resolved, seed: u64) -> Self {
        let (expect, mut tally) = (&resolved.expect, resolved.expect.tally());
        let finished = simulation::run(&resolved.plan, Mode { seed, poll: false }, &mut tally);
        let mut verdict = tally.judge(
            &finished.pods(),
            finished.findings.iter().map(|finding| finding.kind),
        );
        if let Some(limit) = finished.limit {
            verdict.unmet.insert(0, limit.to_string());
        }
        let unexpected = finished
            .findings
            .into_iter()
            .filter(|finding| {
                !expect.findings.contains(&finding.kind)
                    && !expect.sometimes.contains(&finding.kind)
            })
            .take(100)
            .map(|finding| (finding.kind.name(), finding.message));
        Self {
            verdict,
            unexpected: unexpected.collect(),
            warnings: finished.warnings,
        }
    }
}

/// Two seeds miss one expectation by different times and counts. Its place is kept whole.
fn without_figures(message: &str) -> String {
    let (place, rest) = message.split_once(": ").unwrap_or((message, ""));
    let words = rest
        .split(' ')
        .filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
    std::iter::once(place)
        .chain(words)
        .collect::<Vec<_>>()
        .join(" ")
}
