//! What a sweep over many seeds found, in memory that does not grow with the seeds.

use std::collections::{BTreeMap, BTreeSet};

use super::cause::Cause;
use super::trial::Trial;
use crate::simulation::Limit;

/// The schedules that are shrunk for each cause. One alone may turn out to have failed for another.
const SAMPLES: usize = 3;

#[derive(Default)]
pub struct Census {
    /// For each combination of causes, the seeds that showed exactly those.
    combinations: BTreeMap<BTreeSet<Cause>, Count>,
    /// For each cause, its best schedules: whether each shows another bug too, its length and its seed.
    samples: BTreeMap<Cause, Vec<(bool, usize, u64)>>,
    pub cut_short: Count,
    /// The limit that cut the first such run short.
    pub limit: Option<Limit>,
}

/// A number of seeds, and the first of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    pub seeds: u64,
    pub first: Option<u64>,
}

/// What a census keeps of a trial.
pub struct Entry {
    pub causes: BTreeSet<Cause>,
    pub limit: Option<Limit>,
}

impl From<Trial> for Entry {
    fn from(trial: Trial) -> Self {
        Self {
            causes: trial.causes(),
            limit: trial.limit,
        }
    }
}

impl Census {
    /// Seeds come in order.
    pub fn add(&mut self, seed: u64, steps: usize, entry: Entry) {
        let one = Count {
            seeds: 1,
            first: Some(seed),
        };
        if entry.limit.is_some() {
            self.cut_short.add(one);
            self.limit = self.limit.or(entry.limit);
        }
        for cause in &entry.causes {
            let samples = self.samples.entry(cause.clone()).or_default();
            samples.push((cause.is_mixed_among(&entry.causes), steps, seed));
            samples.sort_unstable();
            samples.truncate(SAMPLES);
        }
        if !entry.causes.is_empty() {
            self.combinations.entry(entry.causes).or_default().add(one);
        }
    }

    pub fn samples(&self) -> Vec<(&Cause, u64)> {
        self.samples
            .iter()
            .flat_map(|(cause, seeds)| seeds.iter().map(move |&(.., seed)| (cause, seed)))
            .collect()
    }

    /// The seeds with any finding.
    pub fn failing(&self) -> u64 {
        self.combinations.values().map(|count| count.seeds).sum()
    }

    /// The seeds that showed one of `causes`. A finding before shrinking may have needless
    /// decisions behind it, and counts for the fullest of the `known` causes that it includes.
    pub fn count(&self, causes: &[Cause], known: &BTreeSet<Cause>) -> Count {
        let counts_for = |found: &Cause, cause: &Cause| {
            let is_fuller =
                |other: &Cause| other != cause && cause.is_within(other) && other.is_within(found);
            known.contains(cause) && cause.is_within(found) && !known.iter().any(is_fuller)
        };
        let mut total = Count::default();
        for (combination, &count) in &self.combinations {
            if combination
                .iter()
                .any(|found| causes.iter().any(|cause| counts_for(found, cause)))
            {
                total.add(count);
            }
        }
        total
    }
}

impl Count {
    fn add(&mut self, other: Self) {
        self.seeds += other.seeds;
        self.first = self.first.into_iter().chain(other.first).min();
    }
}
