//! Runs one plan on many seeds.
//!
//! A small run goes through far more code than the processor's caches hold, and through most of it
//! only a few times. Runs on other seeds need much the same code for the same record, so several go
//! by turns, a record at a time. No run sees another, and so no result changes.

use std::ops::Range;
use std::sync::Arc;

use super::{Finished, Simulation};
use crate::analysis::ledger::Observer;
use crate::engine::Time;

use crate::scenario::Plan;

/// How many runs are held at once.
const WIDTH: usize = 16;
/// A longer run repeats itself enough, and several at once would only take memory.
const EVENTS_MAX: u64 = 20_000;

/// Gives what `judge` makes of each run and its observer, in order of seed. The runs have no digest.
pub fn run_seeds<O: Observer + Default, T>(
    plan: &Arc<Plan>,
    mut seeds: Range<u64>,
    judge: impl Fn(O, &Finished) -> T,
) -> Vec<T> {
    let start = |seed| (Simulation::without_digest(plan.clone(), seed), O::default());
    let (mut judged, mut width) = (Vec::new(), 1);
    while !seeds.is_empty() {
        let mut runs: Vec<_> = seeds.by_ref().take(width).map(start).collect();
        run_by_turns(&mut runs, Time::START + plan.duration);
        width = if runs[0].0.events <= EVENTS_MAX {
            WIDTH
        } else {
            1
        };
        for (simulation, observer) in runs {
            judged.push(judge(observer, &simulation.conclude()));
        }
    }
    judged
}

fn run_by_turns(runs: &mut [(Simulation, impl Observer)], end: Time) {
    let (mut going, mut records) = (Vec::from_iter(runs), 0);
    while !going.is_empty() {
        records += 1;
        going.retain_mut(|(simulation, observer)| {
            while simulation.cluster.env.record_count() < records {
                if !simulation.run_event(end, observer) {
                    return false;
                }
            }
            true
        });
    }
}
