//! Holding the model to a run on real Kubernetes.
//!
//! Reality is one draw from many possible runs, so the model agrees if any seed gives that draw.

mod observation;
mod recording;
mod schedules;
mod simulated;

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use observation::Distance;
pub use observation::{Difference, Line, Observation, SLACK, Section};
pub use recording::{DriverCall, History, NodeEnd, PodEnd, PodEvent, PodState, Recording};
pub use schedules::Schedules;
pub use simulated::simulate;

use crate::scenario::Resolved;
use crate::simulation::Limit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Agrees,
    Differs,
    /// The lab cannot play the scenario, so nothing ran.
    Unsupported,
    /// The machine was starved, a mismatch did not recur, or the lab failed.
    Inconclusive,
}

impl Verdict {
    pub const ALL: [Self; 4] = [
        Self::Agrees,
        Self::Differs,
        Self::Unsupported,
        Self::Inconclusive,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Agrees => "agrees",
            Self::Differs => "differs",
            Self::Unsupported => "unsupported",
            Self::Inconclusive => "inconclusive",
        }
    }
}

/// One recording, held against many seeds.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub recording: Recording,
    pub real: Observation,
    /// The first seed that agrees, or else the one that comes nearest.
    pub seed: u64,
    pub simulated: Observation,
    /// Between those two.
    pub differences: Vec<Difference>,
    pub event_differences: Vec<Difference>,
    pub seeds: u64,
    pub seeds_agreeing: u64,
    /// Those of them that also give its events, if it kept them.
    pub seeds_agreeing_in_events: Option<u64>,
    /// How many outcomes the model allows. The fewer, the more an agreement says.
    pub distinct_outcomes: usize,
}

impl Comparison {
    /// Runs the model on `seeds` seeds from its own upwards, and on one at least.
    pub fn new(recording: Recording, model: &Resolved, seeds: u64) -> Result<Self, Limit> {
        let plan = Arc::new(simulated::pinned(&model.plan));
        let observe = |offset| {
            let seed = model.seed.wrapping_add(offset);
            let mut history = simulate(&plan, seed)?;
            history
                .events
                .take_if(|_| recording.history.events.is_none());
            Ok((seed, Observation::new(&history)))
        };
        let runs: Vec<(u64, Observation)> = (0..seeds.max(1))
            .into_par_iter()
            .map(observe)
            .collect::<Result<_, _>>()?;

        let real = Observation::new(&recording.history);
        let mut outcomes: Vec<_> = runs.iter().map(|(_, run)| run.outcome()).collect();
        outcomes.sort_unstable();
        outcomes.dedup();
        let distances: Vec<_> = runs.iter().map(|(_, run)| real.distance(run)).collect();
        let count = |holds: fn(Distance) -> bool| {
            distances.iter().filter(|&&one| holds(one)).count() as u64
        };
        let nearest = runs
            .iter()
            .zip(&distances)
            .min_by_key(|&(_, distance)| distance);
        let ((seed, simulated), _) = nearest.expect("one seed ran at least");
        let (event_differences, differences) = real
            .differences(simulated)
            .into_iter()
            .partition(|difference| difference.section.is_of_events());
        Ok(Self {
            seed: *seed,
            simulated: simulated.clone(),
            differences,
            event_differences,
            seeds: runs.len() as u64,
            seeds_agreeing: count(Distance::agrees),
            seeds_agreeing_in_events: recording
                .history
                .events
                .as_ref()
                .map(|_| count(Distance::agrees_in_events_too)),
            distinct_outcomes: outcomes.len(),
            real,
            recording,
        })
    }

    pub fn agrees(&self) -> bool {
        self.seeds_agreeing > 0
    }

    /// A mismatch that the machine's load does not excuse.
    pub fn refutes(&self) -> bool {
        !self.agrees() && self.recording.starved.is_none()
    }
}

/// What `confirm` has to say of one scenario.
#[derive(Clone, Debug)]
pub struct Confirmation {
    pub scenario: String,
    pub variant: String,
    pub verdict: Verdict,
    /// Why it is unsupported or inconclusive.
    pub reasons: Vec<String>,
    /// One for each real run, in order.
    pub runs: Vec<Comparison>,
    /// Where a random schedule that differed was written.
    pub file: Option<PathBuf>,
}

impl Confirmation {
    pub fn unsupported(resolved: &Resolved, reasons: Vec<String>) -> Self {
        Self::new(resolved, Verdict::Unsupported, reasons, Vec::new())
    }

    /// The lab broke down, after the runs that it did finish.
    pub fn failed(resolved: &Resolved, error: String, runs: Vec<Comparison>) -> Self {
        Self::new(resolved, Verdict::Inconclusive, vec![error], runs)
    }

    /// Whether these runs call for another. A mismatch is run once more before it counts.
    pub fn needs_run(runs: &[Comparison]) -> bool {
        match runs {
            [] => true,
            [only] => !only.agrees(),
            _ => false,
        }
    }

    /// The model differs if every run refutes it. A run that agrees does not undo one that does.
    pub fn judge(resolved: &Resolved, runs: Vec<Comparison>) -> Self {
        let refuting = runs.iter().filter(|run| run.refutes()).count();
        let has_agreed = runs.iter().any(Comparison::agrees);
        if has_agreed && refuting == 0 {
            return Self::new(resolved, Verdict::Agrees, Vec::new(), runs);
        }
        if refuting == runs.len() {
            return Self::new(resolved, Verdict::Differs, Vec::new(), runs);
        }
        let mut reasons = Vec::new();
        for run in &runs {
            if let Some(why) = &run.recording.starved {
                reasons.push(format!("the machine was starved: {why}"));
            }
        }
        if has_agreed {
            reasons.push(
                "one real run differed and the next agreed, so the model may lack a rare outcome"
                    .to_owned(),
            );
        }
        Self::new(resolved, Verdict::Inconclusive, reasons, runs)
    }

    /// The run that the verdict rests on.
    pub fn deciding_run(&self) -> Option<&Comparison> {
        self.runs
            .iter()
            .find(|run| run.refutes())
            .or(self.runs.last())
    }

    fn new(
        resolved: &Resolved,
        verdict: Verdict,
        reasons: Vec<String>,
        runs: Vec<Comparison>,
    ) -> Self {
        Self {
            scenario: resolved.name.clone(),
            variant: resolved.variant.clone(),
            verdict,
            reasons,
            runs,
            file: None,
        }
    }
}
