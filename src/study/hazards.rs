//! The drill as a check: each failure once, with the manifest that it comes from and a change that was seen to mend it.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::check::{BATCH, Checked, QUOTED_MAX, Unmet};
use crate::analysis::checks::Finding;
use crate::ids::PodId;
use crate::model::record::FindingKind;
use crate::scenario::{Culprit, DOUBT, Overrides, Remedy, Resolved, Scenario};
use crate::simulation::{self, Finished, Mode, StallKind};

/// Each costs up to a drill for every remedy that is tried.
const MENDED_MAX: usize = 8;
/// Larger dumps get no remedies, and name the first of their failures only.
const LARGE: usize = 1_000;
const TOLD_MAX: usize = 200;
const CUT_SHORT: &str = "CutShort";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hazard {
    pub culprit: Option<Culprit>,
    pub kind: &'static str,
}

impl Hazard {
    /// The words that `volsim/accept` takes.
    pub fn kinds() -> Vec<&'static str> {
        FindingKind::ALL
            .iter()
            .map(|kind| kind.name())
            .chain(StallKind::ALL.map(StallKind::name))
            .chain([DOUBT])
            .collect()
    }

    pub fn is_accepted(&self) -> bool {
        self.culprit
            .as_ref()
            .is_some_and(|culprit| culprit.accepts(self.kind))
    }
}

/// Runs each stage on `seeds` seeds, on the current thread pool.
pub fn drill(scenario: &Scenario, stages: &[Resolved], seeds: u64) -> Vec<Checked> {
    let mut all: Vec<_> = stages
        .iter()
        .map(|stage| check(scenario, stage, seeds))
        .collect();
    let known: BTreeSet<_> = all.iter().flat_map(hazards).cloned().collect();
    let mut told = BTreeMap::new();
    for (stage, checked) in stages.iter().zip(&mut all) {
        for unmet in &mut checked.unmet {
            let Some(hazard) = unmet.hazard.clone() else {
                continue;
            };
            unmet.told_under = told.get(&hazard).cloned();
            if unmet.told_under.is_some() {
                continue;
            }
            if told.len() < MENDED_MAX
                && !hazard.is_accepted()
                && stage.plan.manifests.len() < LARGE
            {
                // The stage that failed rules most remedies out, so it goes first.
                let order = || {
                    std::iter::once(stage)
                        .chain(stages.iter().filter(|other| other.variant != stage.variant))
                };
                let is_left = |own: &Hazard| {
                    own.is_of_same(&hazard) || !known.iter().any(|old| old.is_of_same(own))
                };
                let works = |remedy: &Remedy| {
                    order().all(|stage| {
                        tried(scenario, remedy, stage, seeds)
                            .is_some_and(|after| !hazards(&after).any(is_left))
                    })
                };
                unmet.remedy = hazard
                    .culprit
                    .iter()
                    .flat_map(|culprit| scenario.remedies(culprit))
                    .find(works)
                    .map(|remedy| remedy.text);
            }
            told.insert(hazard, stage.variant.clone());
        }
    }
    all
}

impl Hazard {
    /// Wherever its manifest now stands.
    fn is_of_same(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.culprit.as_ref().map(Culprit::name) == other.culprit.as_ref().map(Culprit::name)
    }
}

fn hazards(checked: &Checked) -> impl Iterator<Item = &Hazard> {
    checked
        .unmet
        .iter()
        .filter_map(|unmet| unmet.hazard.as_ref())
}

/// None if the changed manifests are no valid input.
fn tried(scenario: &Scenario, remedy: &Remedy, stage: &Resolved, seeds: u64) -> Option<Checked> {
    let mended = scenario.mended(remedy).ok()?;
    let flags = stage.flags().clone();
    let flags = Overrides {
        storage: remedy.storage.map(str::to_owned).or(flags.storage.clone()),
        ..flags
    };
    let mut resolved = mended.resolve(&stage.variant, &flags).ok()?;
    resolved.seed = stage.seed;
    Some(check(&mended, &resolved, seeds))
}

fn check(scenario: &Scenario, stage: &Resolved, seeds: u64) -> Checked {
    let mut checked = Checked::untried(stage, seeds);
    let mut positions = BTreeMap::new();
    for start in (0..seeds).step_by(BATCH as usize) {
        let trial = |nth| {
            let seed = stage.seed.wrapping_add(nth);
            let mut finished = simulation::run(&stage.plan, Mode { seed, poll: false }, &mut ());
            let found = found(scenario, &finished);
            finished.warnings.retain(|warning| {
                finished
                    .stalls
                    .iter()
                    .all(|stall| stall.message != *warning)
            });
            (seed, found, finished.warnings)
        };
        let trials: Vec<_> = (start..seeds.min(start.saturating_add(BATCH)))
            .into_par_iter()
            .map(trial)
            .collect();
        for (seed, found, warnings) in trials {
            checked.keep_common_warnings(seed, &warnings);
            checked.seeds_failed += u64::from(found.keys().any(|hazard| !hazard.is_accepted()));
            for (hazard, mut quoted) in found {
                let position = *positions
                    .entry(hazard.clone())
                    .or_insert(checked.unmet.len());
                if position == checked.unmet.len() {
                    quoted.truncate(QUOTED_MAX);
                    let message = if hazard.kind == CUT_SHORT {
                        quoted.remove(0)
                    } else {
                        format!("found {}", hazard.kind)
                    };
                    checked.unmet.push(Unmet {
                        place: hazard.culprit.as_ref().map(|culprit| culprit.place.clone()),
                        findings: quoted,
                        hazard: Some(hazard),
                        ..Unmet::new(message, seed, 0)
                    });
                }
                checked.unmet[position].seeds += 1;
            }
        }
    }
    checked
}

/// What is wrong at the end of a run, with the words for it.
fn found(scenario: &Scenario, finished: &Finished) -> BTreeMap<Hazard, Vec<String>> {
    let catalog = &finished.cluster.env.catalog;
    let culprit = |pod: PodId| {
        let api = &finished.cluster.api;
        let owner = api
            .history(pod)
            .and_then(|history| api.workload(history.maker?));
        scenario.culprit_of_pod(
            catalog.text(catalog.pods[pod].namespace),
            catalog.pod_name(pod),
            owner.map(|own| (own.spec.kind, catalog.text(own.key.name))),
        )
    };
    let stalls = finished
        .stalls
        .iter()
        .map(|stall| (stall.kind.name(), Some(stall.pod), &stall.message));
    let findings = finished.findings.iter().map(|finding| {
        let told = held_up_by(finding, finished).unwrap_or(finding);
        (told.kind.name(), told.subject.pod, &finding.message)
    });
    let mut found = BTreeMap::<_, Vec<_>>::new();
    // What is accepted takes no room, or it could hide what is not.
    let mut room = TOLD_MAX;
    for (kind, pod, message) in findings.chain(stalls) {
        let hazard = Hazard {
            culprit: pod.and_then(culprit),
            kind,
        };
        room -= usize::from(!hazard.is_accepted() && !found.contains_key(&hazard));
        found.entry(hazard).or_default().push(message.clone());
        if room == 0 {
            break;
        }
    }
    if let Some(limit) = finished.limit {
        found.insert(
            Hazard {
                culprit: None,
                kind: CUT_SHORT,
            },
            vec![limit.to_string()],
        );
    }
    found
}

/// A retry loop that holds a pod up is told as that pod's trouble.
fn held_up_by<'a>(finding: &Finding, finished: &'a Finished) -> Option<&'a Finding> {
    let subject = Some(finding.subject).filter(|_| finding.kind == FindingKind::RetryLoop)?;
    let is_concerned = |pod: PodId| match (subject.pod, subject.volume.and_then(|volume| volume.id))
    {
        (Some(own), _) => own == pod,
        (None, Some(volume)) => finished.ledger.pod(pod).use_of(volume).is_some(),
        (None, None) => false,
    };
    finished.findings.iter().find(|other| {
        matches!(
            other.kind,
            FindingKind::StuckStarting | FindingKind::StuckTerminating
        ) && other.subject.node == subject.node
            && other.subject.pod.is_some_and(is_concerned)
    })
}
