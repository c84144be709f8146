//! The random search for failures. A schedule is either drawn afresh, or made from an earlier one
//! that reached something rare.

mod corpus;
mod coverage;
mod dice;
mod marks;
mod mutation;
mod schedule;

use std::ops::RangeInclusive;

use corpus::{Corpus, Schedule};
use coverage::{Coverage, Tracker};
use rayon::prelude::*;
pub use schedule::Generator;

use super::search::{self, Census, Effort, FaultKinds, Head, Report, Rig, Sweep};
use crate::scenario::{Error, Resolved};

/// The default budget.
pub const SEEDS: u64 = 6_000;
/// The schedules that are made from one state of the corpus. They may run in any order.
const BATCH: u64 = 100;

pub struct Search<'a> {
    /// The scenario, and perhaps a variant to hold against it, each with its name.
    pub sides: Vec<(&'a str, &'a Resolved)>,
    pub seeds: RangeInclusive<u64>,
    pub kinds: FaultKinds,
    /// Whether even the failures of a large scenario get the full [`Effort`].
    pub is_thorough: bool,
}

impl<'a> Search<'a> {
    /// The result is the same for any number of threads. `progress` gets each count of schedules that have run.
    pub fn run(&self, progress: &dyn Fn(u64)) -> Result<Report, Error> {
        let sweeps = self
            .sides
            .iter()
            .map(|&(name, resolved)| self.sweep(name, resolved, progress));
        let head = Head::new(self.sides[0].1, &self.seeds, &self.kinds);
        search::report(&sweeps.collect::<Result<Vec<_>, _>>()?, head)
    }

    fn sweep(
        &self,
        name: &'a str,
        resolved: &'a Resolved,
        progress: &dyn Fn(u64),
    ) -> Result<Sweep<'a>, Error> {
        let mut rig = Rig::new(resolved)?;
        // A failure that is taken for another would get a wrong status.
        if !self.is_thorough && self.sides.len() == 1 {
            rig.effort = Effort::for_size(rig.survey.records);
        }

        let generator = Generator::new(&resolved.plan, &rig, &self.kinds);
        let (mut census, mut corpus) = (Census::default(), Corpus::default());
        let mut coverage = Coverage::new(&rig, &self.kinds);
        let plan = |steps: &[_]| rig.plan(&[&rig.own_steps[..], steps].concat());

        for first in self.seeds.clone().step_by(BATCH as usize) {
            let last = first.saturating_add(BATCH - 1).min(*self.seeds.end());
            let try_seed = |number| {
                // A change need not make sense, and then the seed draws afresh.
                let changed = mutation::changed(&corpus, generator.menu(), &rig, number);
                let (schedule, plan) =
                    match changed.and_then(|own| plan(&own.steps).ok().map(|plan| (own, plan))) {
                        Some(both) => both,
                        None => {
                            let steps = generator.draw(number);
                            let plan = plan(&steps)?;
                            (
                                Schedule {
                                    steps,
                                    seed: number,
                                },
                                plan,
                            )
                        }
                    };
                let (trial, tracker) = Tracker::follow(&rig, plan, schedule.seed);
                Ok((number, schedule, trial, tracker))
            };
            for tried in (first..=last)
                .into_par_iter()
                .map(try_seed)
                .collect::<Vec<Result<_, Error>>>()
            {
                let (number, schedule, trial, tracker) = tried?;
                census.add(number, schedule.seed, &trial, || schedule.steps.clone());
                coverage.add(number, &schedule.steps, &tracker);
                corpus.add(schedule, tracker, &trial);
            }
            progress(last - first + 1);
        }
        let coverage = Some(coverage.into_reach());
        Ok(Sweep {
            name,
            rig,
            census,
            coverage,
            unfinished: 0,
        })
    }
}
