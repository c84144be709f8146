//! Runs several designs on the same seeds, and says how they differ.
//!
//! [`compare`] is [`Study::run`] followed by [`Study::report`]. Between the two there are only plain
//! numbers, which is what lets a study be split into shards.

mod contender;
mod cpu;
mod naming;
mod pairing;
mod ranking;
mod summary;
mod tails;
mod verdict;

use std::collections::BTreeMap;
use std::ops::Range;

pub use contender::{Contender, Label};
pub use naming::{parameters, split};
pub use pairing::{Difference, Pairing, Reading, Sensitivity, TimeDifference};
pub use ranking::Ranking;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub use summary::{Percentile, Share, Split, Summary, Timing};
pub use verdict::{Judgement, Verdict, rate, seconds};

use super::measure::{Measured, measure};
use super::stats;

/// The storage latencies of a sensitivity check, in percent of the scenario's.
pub const LATENCY_PERCENTS: [u64; 2] = [50, 200];

/// The most runs that a thread takes at a time. A small run takes well under a millisecond.
const CHUNK_MAX: usize = 64;

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// What the report calls the scenario.
    pub scenario: &'a str,
    pub description: &'a str,
    /// The releases and storage profiles, in words.
    pub conditions: &'a str,
    /// The command that makes the report again.
    pub command: Option<&'a str>,
    /// Called from any thread with the number of runs that have just ended.
    pub progress: Option<&'a (dyn Fn(u64) + Sync)>,
}

/// The result of a comparison.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Comparison {
    pub format_version: u32,
    pub scenario: String,
    pub description: String,
    pub conditions: String,
    pub command: Option<String>,
    pub first_seed: u64,
    pub seeds: u64,
    pub variants: Vec<Summary>,
    /// Each variant that has a baseline, against it.
    pub comparisons: Vec<Pairing>,
    /// One for each baseline.
    pub rankings: Vec<Ranking>,
    /// Reasons to doubt the figures.
    pub warnings: Vec<String>,
}

/// Runs every contender on every seed, on the threads of the current rayon pool. The result does not
/// depend on how many there are.
///
/// # Panics
/// If there is no seed, or a contender's baseline is not another of the contenders.
pub fn compare(contenders: &[Contender], seeds: Range<u64>, options: Options<'_>) -> Comparison {
    let study = Study::new(contenders, seeds.clone(), options);
    study.report(&Study::run(contenders, seeds, options))
}

/// All that a report needs besides the runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Study {
    pub scenario: String,
    pub description: String,
    pub conditions: String,
    pub command: Option<String>,
    pub seeds: Range<u64>,
    pub labels: Vec<Label>,
    pub has_sensitivity: bool,
}

/// One row of runs, in order of seed, for each contender; then the same for each of
/// [`LATENCY_PERCENTS`], if the study checks sensitivity.
pub type Runs = Vec<Vec<Measured>>;

impl Study {
    pub fn new(contenders: &[Contender], seeds: Range<u64>, options: Options<'_>) -> Self {
        let mut labels: Vec<_> = contenders
            .iter()
            .map(|contender| contender.label.clone())
            .collect();
        if labels.iter().all(|label| label.baseline.is_none()) {
            labels
                .iter_mut()
                .skip(1)
                .for_each(|label| label.baseline = Some(0));
        }
        let (scenario, description) = (options.scenario.to_owned(), options.description.to_owned());
        let (conditions, command) = (
            options.conditions.to_owned(),
            options.command.map(str::to_owned),
        );
        let study = Self {
            scenario,
            description,
            conditions,
            command,
            seeds,
            labels,
            has_sensitivity: has_sensitivity(contenders),
        };
        assert!(
            study.is_sound(),
            "a study needs seeds and contenders, and baselines that are among them"
        );
        study
    }

    pub fn is_sound(&self) -> bool {
        let has_sound_baseline = |(own, label): (usize, &Label)| {
            label
                .baseline
                .is_none_or(|baseline| baseline != own && baseline < self.labels.len())
        };
        !self.seeds.is_empty()
            && !self.labels.is_empty()
            && self.labels.iter().enumerate().all(has_sound_baseline)
    }

    /// The number of rows in its [`Runs`].
    pub fn rows(&self) -> usize {
        self.labels.len()
            * if self.has_sensitivity {
                1 + LATENCY_PERCENTS.len()
            } else {
                1
            }
    }

    pub fn run(contenders: &[Contender], seeds: Range<u64>, options: Options<'_>) -> Runs {
        let mut plans: Vec<_> = contenders.iter().map(|contender| &contender.plan).collect();
        for position in (0..LATENCY_PERCENTS.len()).filter(|_| has_sensitivity(contenders)) {
            plans.extend(
                contenders
                    .iter()
                    .flat_map(|own| &own.scaled)
                    .map(|scaled| &scaled[position]),
            );
        }
        let count = (seeds.end - seeds.start) as usize;
        let chunk = (count * plans.len() / (16 * rayon::current_num_threads())).clamp(1, CHUNK_MAX);
        let mut runs = vec![vec![Measured::default(); count]; plans.len()];
        runs.par_iter_mut()
            .zip(plans)
            .with_max_len(1)
            .for_each(|(row, plan)| {
                row.par_chunks_mut(chunk)
                    .enumerate()
                    .with_max_len(1)
                    .for_each(|(position, part)| {
                        let first = seeds.start + (position * chunk) as u64;
                        part.swap_with_slice(&mut measure(plan, first..first + part.len() as u64));
                        keep_first_warning(part);
                        options
                            .progress
                            .inspect(|progress| progress(part.len() as u64));
                    });
                keep_first_warning(row);
            });
        runs
    }

    pub fn report(&self, runs: &Runs) -> Comparison {
        let (first_seed, count) = (self.seeds.start, self.labels.len());
        let mut conditions = runs.chunks(count);
        let rows = conditions
            .next()
            .expect("a study has a row for each contender");
        let scaled: Vec<_> = conditions.zip(LATENCY_PERCENTS).collect();
        let labelled = || self.labels.iter().zip(rows);
        let variants: Vec<_> = labelled()
            .map(|(label, row)| Summary::new(label, row, first_seed))
            .collect();
        let pair = |(own, label): (usize, &Label)| {
            let positions = [label.baseline?, own];
            let on = |rows: &[Vec<_>]| {
                Pairing::new(self, positions, positions.map(|side| &rows[side][..]))
            };
            let mut pairing = on(rows);
            let checks = scaled
                .iter()
                .map(|&(rows, percent)| Sensitivity::new(&pairing, &on(rows), percent));
            pairing.sensitivity = checks.collect();
            Some(pairing)
        };
        let mut warnings = too_few_seeds(&variants);
        warnings.extend(labelled().flat_map(|(label, row)| doubts(label, row, first_seed)));
        if count == 1 {
            warnings.push(
                "there is only one variant, so nothing is compared; add one, or use --sweep".into(),
            );
        }
        Comparison {
            format_version: 1,
            scenario: self.scenario.clone(),
            description: self.description.clone(),
            conditions: self.conditions.clone(),
            command: self.command.clone(),
            first_seed,
            seeds: self.seeds.end - first_seed,
            variants,
            comparisons: self.labels.iter().enumerate().filter_map(pair).collect(),
            rankings: (0..count)
                .filter_map(|baseline| Ranking::new(self, rows, baseline))
                .collect(),
            warnings,
        }
    }
}

fn has_sensitivity(contenders: &[Contender]) -> bool {
    contenders
        .iter()
        .all(|contender| contender.scaled.is_some())
}

/// A report quotes one warning for each variant, and a million copies would fill the memory.
fn keep_first_warning(runs: &mut [Measured]) {
    runs.iter_mut()
        .filter(|run| run.has_warned)
        .skip(1)
        .for_each(|run| run.warning = None);
}

fn too_few_seeds(variants: &[Summary]) -> Vec<String> {
    let seeds = variants[0].seeds;
    let doubtful = |count: u64| {
        let short: Vec<_> = [50, 95, 99]
            .into_iter()
            .filter(|&p| count < stats::seeds_needed(p))
            .collect();
        let needs: Vec<_> = short
            .iter()
            .map(|&p| format!("p{p} needs {}", stats::seeds_needed(p)))
            .collect();
        needs.join(", ")
    };
    let overall = doubtful(seeds);
    let mut warnings = Vec::new();
    if !overall.is_empty() {
        warnings.push(format!(
            "too few seeds ({seeds}) to trust every percentile: {overall}; raise --seeds"
        ));
    }
    let mut rare: BTreeMap<_, (u64, &str)> = BTreeMap::new();
    for variant in variants {
        for (kind, timing) in variant
            .time
            .iter()
            .filter(|(kind, timing)| timing.waits > 0 && !kind.is_transfer())
        {
            let fewest = rare.entry(kind).or_insert((u64::MAX, ""));
            *fewest = (*fewest).min((timing.seeds, &variant.name));
        }
    }
    for (kind, (count, name)) in rare
        .into_iter()
        .filter(|(_, (count, _))| doubtful(*count) != overall)
    {
        let (kind, needs) = (kind.name(), doubtful(count));
        warnings.push(format!(
            "too few seeds ({count}) of {name} have a {kind}: {needs}; raise --seeds"
        ));
    }
    warnings
}

fn doubts(label: &Label, runs: &[Measured], first_seed: u64) -> impl Iterator<Item = String> {
    let (name, seeds) = (&label.name, runs.len());
    let cut_short = runs.iter().filter(|run| run.is_cut_short).count();
    let limit = (cut_short > 0).then(|| {
        format!(
            "{name}: a limit cut {cut_short} of {seeds} runs short, so their findings are incomplete; shorten \
             the scenario, or raise the `limits.*` settings"
        )
    });
    let first = runs
        .iter()
        .enumerate()
        .find_map(|(offset, run)| Some((offset, run.warning.as_deref()?)));
    let warned = first.map(|(offset, text)| {
        let (count, seed) = (
            runs.iter().filter(|run| run.has_warned).count(),
            first_seed + offset as u64,
        );
        format!("{name}: {count} of {seeds} runs warned, such as seed {seed}: {text}")
    });
    limit.into_iter().chain(warned)
}
