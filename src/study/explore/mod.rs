//! The search for failures: a schedule of faults for each seed, then one shrunk file for each cause.

mod cause;
mod census;
mod decision;
mod faults;
mod history;
mod reproducer;
mod schedule;
mod shrink;
mod steps;
mod survey;
mod trial;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

pub use cause::Cause;
pub use census::Count;
use census::{Census, Entry};
pub use decision::Decision;
pub use faults::{FaultKind, FaultKinds};
use rayon::prelude::*;
pub use reproducer::{EXPECT_SEEDS, Reproducer};
pub use schedule::Generator;
pub use shrink::Case;
pub use steps::spelt;
pub use trial::Rig;

use crate::model::record::FindingKind;
use crate::scenario::{Error, Resolved};
use crate::simulation::Limit;

/// The seeds that run between two reports of progress.
const BATCH: u64 = 512;
/// The shortest cases of one cause that are polished, of which the best is kept.
const FINALISTS: usize = 2;

pub struct Search<'a> {
    pub scenario: &'a Resolved,
    /// A second variant, which meets the same schedules.
    pub against: Option<&'a Resolved>,
    pub seeds: RangeInclusive<u64>,
    pub kinds: FaultKinds,
}

#[derive(Clone, Copy, Debug)]
pub enum Progress {
    /// This many seeds have run.
    Searched(u64),
    Shrinking,
}

pub struct Exploration {
    /// The scenario, and then the variant that it was held against.
    pub sides: Vec<Side>,
    /// Those with the fewest steps first.
    pub failures: Vec<Failure>,
}

pub struct Side {
    pub variant: String,
    /// What it finds without any fault, on the first seed.
    pub unhealthy: BTreeSet<FindingKind>,
    pub failing_seeds: u64,
    pub cut_short: Count,
    pub limit: Option<Limit>,
}

pub struct Failure {
    /// The one that it was shrunk for, and then those that its file shows for the same decisions.
    pub causes: Vec<Cause>,
    /// For each side, the seeds that showed it, or None if it does not happen there.
    pub counts: Vec<Option<Count>>,
    /// For the first side on which it happens.
    pub reproducer: Reproducer,
}

/// A cause with its best case, and the sides on which it happens.
struct Found {
    case: Case,
    side: usize,
    happens: Vec<bool>,
}

impl Search<'_> {
    /// The result is the same for any number of threads.
    pub fn run(&self, mut progress: impl FnMut(Progress)) -> Result<Exploration, Error> {
        let variants: Vec<_> = std::iter::once(self.scenario).chain(self.against).collect();
        let rigs: Vec<_> = variants
            .iter()
            .map(|variant| Rig::new(variant))
            .collect::<Result<_, _>>()?;
        let generator = Generator::new(&self.scenario.plan, &rigs[0].survey, &self.kinds);
        let censuses = self.sweep(&rigs, &generator, &mut progress)?;
        progress(Progress::Shrinking);
        let best: Vec<_> = rigs
            .iter()
            .zip(&censuses)
            .map(|(rig, census)| best_cases(rig, &generator, census))
            .collect();
        let failures = failures(&rigs, &censuses, on_each_side(&rigs, &best))?;
        let side = |((variant, rig), census): ((&&Resolved, &Rig), &Census)| {
            Ok(Side {
                variant: variant.variant.clone(),
                unhealthy: rig
                    .run(&rig.plan(&rig.own_steps)?, *self.seeds.start())
                    .kinds(),
                failing_seeds: census.failing(),
                cut_short: census.cut_short,
                limit: census.limit,
            })
        };
        let sides = variants
            .iter()
            .zip(&rigs)
            .zip(&censuses)
            .map(side)
            .collect::<Result<_, Error>>()?;
        Ok(Exploration { sides, failures })
    }

    fn sweep(
        &self,
        rigs: &[Rig],
        generator: &Generator,
        progress: &mut impl FnMut(Progress),
    ) -> Result<Vec<Census>, Error> {
        let mut censuses: Vec<_> = rigs.iter().map(|_| Census::default()).collect();
        let try_seed = |seed| {
            let drawn = generator.draw(seed);
            let entry = |rig: &Rig| {
                Ok(rig
                    .run(&rig.plan(&[&rig.own_steps[..], &drawn].concat())?, seed)
                    .into())
            };
            Ok((
                seed,
                drawn.len(),
                rigs.iter()
                    .map(entry)
                    .collect::<Result<Vec<Entry>, Error>>()?,
            ))
        };
        for first in self.seeds.clone().step_by(BATCH as usize) {
            let last = first.saturating_add(BATCH - 1).min(*self.seeds.end());
            for tried in (first..=last)
                .into_par_iter()
                .map(try_seed)
                .collect::<Vec<Result<_, Error>>>()
            {
                let (seed, steps, entries) = tried?;
                censuses
                    .iter_mut()
                    .zip(entries)
                    .for_each(|(census, entry)| census.add(seed, steps, entry));
            }
            progress(Progress::Searched(last - self.seeds.start() + 1));
        }
        Ok(censuses)
    }
}

/// Shrinks the samples, and keeps the best case of each cause that they come to.
fn best_cases(rig: &Rig, generator: &Generator, census: &Census) -> BTreeMap<Cause, Case> {
    let shrink = |(cause, seed): (&Cause, u64)| {
        let case = Case {
            own: rig.own_steps.clone(),
            drawn: generator.draw(seed),
            seed,
            cause: cause.clone(),
        };
        case.without_needless_steps(rig)
    };
    let mut cases: BTreeMap<Cause, Vec<Case>> = BTreeMap::new();
    for case in census
        .samples()
        .into_par_iter()
        .map(shrink)
        .collect::<Vec<_>>()
    {
        cases.entry(case.cause.clone()).or_default().push(case);
    }
    let best = |(cause, mut cases): (Cause, Vec<Case>)| {
        cases.sort_by_cached_key(|case| {
            (
                case.is_mixed(rig),
                case.step_count(),
                case.clutter(),
                case.seed,
            )
        });
        let polished = cases
            .into_iter()
            .take(FINALISTS)
            .map(|case| case.polished(rig));
        let (best, _) = polished.min_by_key(|(case, reliability)| {
            (
                case.is_mixed(rig),
                case.step_count(),
                std::cmp::Reverse(*reliability),
                case.clutter(),
            )
        })?;
        Some((cause, best))
    };
    cases.into_par_iter().filter_map(best).collect()
}

/// A cause happens on a side if the search found it there, or if the other side's case shows it there.
fn on_each_side(rigs: &[Rig], best: &[BTreeMap<Cause, Case>]) -> Vec<Found> {
    let mut all: Vec<Found> = Vec::new();
    for (side, case) in best
        .iter()
        .enumerate()
        .flat_map(|(side, own)| own.values().map(move |case| (side, case)))
    {
        let happens = rigs.iter().zip(best).map(|(rig, best)| {
            let own = if case.own.is_empty() {
                Vec::new()
            } else {
                rig.own_steps.clone()
            };
            best.contains_key(&case.cause)
                || Case {
                    own,
                    ..case.clone()
                }
                .try_on(rig)
                .is_some_and(|trial| trial.shows(&case.cause))
        });
        if all.iter().all(|found| found.case.cause != case.cause) {
            all.push(Found {
                case: case.clone(),
                side,
                happens: happens.collect(),
            });
        }
    }
    // Harm says more than what is left over, so it names a failure that has both.
    all.sort_by_key(|found| (found.case.step_count(), !found.case.cause.kind.is_safety()));
    all
}

/// One bug often raises several kinds of finding at once, and then one file serves for them all.
fn failures(rigs: &[Rig], censuses: &[Census], found: Vec<Found>) -> Result<Vec<Failure>, Error> {
    let known = |side: usize| -> BTreeSet<_> {
        found
            .iter()
            .filter(|found| found.happens[side])
            .map(|found| found.case.cause.clone())
            .collect()
    };
    let mut groups: Vec<(&Found, BTreeSet<Cause>, Vec<Cause>)> = Vec::new();
    for own in &found {
        let cause = &own.case.cause;
        let covers = |(first, shown, _): &&mut (&Found, BTreeSet<Cause>, _)| {
            first.happens == own.happens
                && first.case.cause.decisions == cause.decisions
                && shown.contains(cause)
        };
        match groups.iter_mut().find(covers) {
            Some((.., causes)) => causes.push(cause.clone()),
            None => {
                let shown = own.case.try_on(&rigs[own.side]).map(|trial| trial.causes());
                groups.push((own, shown.unwrap_or_default(), vec![cause.clone()]));
            }
        }
    }
    let failure = |(first, _, causes): (&Found, _, Vec<Cause>)| {
        let count = |(side, census): (usize, &Census)| {
            first.happens[side].then(|| census.count(&causes, &known(side)))
        };
        let counts = censuses.iter().enumerate().map(count).collect();
        Ok(Failure {
            reproducer: Reproducer::of(&rigs[first.side], &first.case)?,
            counts,
            causes,
        })
    };
    groups
        .into_par_iter()
        .map(failure)
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}

impl Exploration {
    /// Whether every run came to its end with nothing found.
    pub fn is_clean(&self) -> bool {
        self.failures.is_empty() && self.sides.iter().all(|side| side.limit.is_none())
    }
}
