//! A shrunk failure as a scenario file that stands by itself.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::cause::Cause;
use super::effort::Effort;
use super::shrink::Case;
use super::steps::{span, spelt, spread};
use super::trial::{Rig, Trial};
use crate::analysis::checks::Finding;
use crate::engine::Span;
use crate::model::record::FindingKind;
use crate::scenario::{BASE, Draft, Error, Overrides, Plan};

const NAME_MAX: usize = 180;

pub struct Reproducer {
    pub draft: Draft,
    pub seed: u64,
    /// What a plain run of the file finds.
    pub findings: Vec<(Finding, Cause)>,
    /// How many of the seeds that it was tried on show the cause.
    pub reliability: u64,
}

impl Reproducer {
    pub fn of(rig: &Rig, case: &Case) -> Result<Self, Error> {
        let mut draft = draft(rig, case)?;
        let plan = rig.with_fix(draft.build()?.resolve(BASE, &Overrides::default())?.plan);
        let (seed, mut trials) = richest_seed(&plan, case, rig.effort.expect_seeds);
        draft.spec.insert("seed".to_owned(), seed.into());
        draft
            .spec
            .insert("expect".to_owned(), expectation(trials.make_contiguous()));
        let reliability = trials
            .iter()
            .filter(|trial| trial.shows(&case.cause))
            .count() as u64;
        Ok(Self {
            draft,
            seed,
            findings: trials[0].findings.clone(),
            reliability,
        })
    }
}

fn draft(rig: &Rig, case: &Case) -> Result<Draft, Error> {
    let mut draft = rig.draft.clone();
    draft.name = case
        .cause
        .slug()
        .chars()
        .take(NAME_MAX)
        .collect::<String>()
        .trim_end_matches('-')
        .into();
    // Timed steps go first and in their order, unless that changes what happens.
    draft.steps = spread(&case.steps());
    draft
        .steps
        .sort_by_key(|step| span(&step["at"]).unwrap_or(Span::MAX));
    let sorted = rig.try_steps(&draft.steps, case.seed);
    if !sorted.is_some_and(|trial| trial.shows(&case.cause)) {
        draft.steps = spread(&case.steps());
    }
    let plan = rig.plan(&draft.steps)?;
    let durations = (0..rig.effort.duration_seeds)
        .map(|gap| rig.run_in_full(&plan, case.seed.wrapping_add(gap)).duration);
    let mut description = format!("{}. Found by a search of {}.", case.cause, rig.draft.name);
    if rig.effort != Effort::FULL {
        description += &format!(
            " Its `expect` was tried on {0} seeds only: check it with --seeds {0}.",
            rig.effort.expect_seeds
        );
    }
    for name in rig.fix.policy_names() {
        description += &format!(" It was run with the policy {name}, which no file can hold.");
    }
    let mut spec = Map::from_iter([("description".to_owned(), description.into())]);
    spec.append(&mut draft.spec);
    spec.insert(
        "duration".to_owned(),
        spelt(durations.fold(Span::ZERO, Span::max)).into(),
    );
    draft.spec = spec;
    Ok(draft)
}

/// A check passes on any number of seeds only if the first finds every kind that the others do, so
/// the file's seed moves on to such a one. The trials are those of its seeds.
fn richest_seed(plan: &Arc<Plan>, case: &Case, seeds: u64) -> (u64, VecDeque<Trial>) {
    let trial = |gap: u64| Trial::as_planned(plan, case.seed.wrapping_add(gap));
    let (mut first, mut trials) = (
        0,
        (0..seeds)
            .into_par_iter()
            .map(trial)
            .collect::<VecDeque<_>>(),
    );
    // Each move is to a seed with more kinds, so there are few.
    loop {
        let richness = |trial: &Trial| (trial.shows(&case.cause), trial.kinds().len());
        let Some(richer) = trials
            .iter()
            .position(|other| richness(other) > richness(&trials[0]))
        else {
            return (case.seed.wrapping_add(first), trials);
        };
        trials.drain(..richer);
        trials.extend((0..richer as u64).map(|gap| trial(first + seeds + gap)));
        first += richer as u64;
    }
}

fn expectation(trials: &[Trial]) -> Value {
    let found: BTreeSet<_> = trials.iter().flat_map(Trial::kinds).collect();
    let (always, sometimes): (Vec<FindingKind>, Vec<_>) = found
        .into_iter()
        .partition(|kind| trials.iter().all(|trial| trial.kinds().contains(kind)));
    let fields = [("findings", always), ("sometimes", sometimes)].into_iter();
    fields
        .filter(|(_, kinds)| !kinds.is_empty())
        .map(|(key, kinds)| (key, json!(kinds)))
        .collect()
}
