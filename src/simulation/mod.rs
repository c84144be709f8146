//! One run: it builds the cluster from a plan, routes events, and applies the timeline.

mod abreast;
mod actions;
mod armed;
mod build;
mod contexts;
mod drain;
mod look_ahead;
mod objects;
mod outcome;
mod prefetch;
mod processes;
mod route;
mod stalls;
mod steering;

mod targets;
mod timeline;

use std::sync::Arc;

pub use abreast::run_seeds;
#[cfg(feature = "lab")]
pub use drain::EVICTION_RETRY;
pub use outcome::{Finished, Limit};
#[cfg(feature = "lab")]
pub use processes::Program;
pub use route::Event;
pub use stalls::{Stall, StallKind};

use crate::analysis::checks::Checks;
use crate::analysis::ledger::{Ledger, Observer};
use crate::engine::{Queue, Time};
use crate::ids::{IdVec, NodeId};
use crate::model::cluster::Cluster;

use crate::model::kubelet;
use crate::model::record::{Digest, Record, Subject};
use crate::model::settings::Settings;
use crate::scenario::Plan;

/// Raised by every release in which some scenario gives other records, so that a replay can say why it differs.
pub const MODEL_VERSION: u64 = 4;

/// How to run a plan.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mode {
    pub seed: u64,
    /// Runs every loop at every tick. It gives the same records, slowly.
    pub poll: bool,
}

/// A clone goes on exactly as the original would, so that runs can share their common start.
#[derive(Clone)]
pub struct Simulation {
    pub cluster: Cluster,
    pub ledger: Ledger,
    pub checks: Checks,
    plan: Arc<Plan>,
    /// As in the plan, but close together, since nearly every event needs them.
    node_settings: IdVec<NodeId, Arc<Settings>>,
    queue: Queue<Event>,
    timeline: timeline::Timeline,
    /// None if nobody will ask for it.
    digest: Option<Digest>,
    events: u64,
    last_record_at: Time,
    /// The API server's count when sleeping pods were last roused.
    data_writes: u64,
    incarnations: processes::Incarnations,
    outboxes: contexts::Outboxes,
    /// The nodes whose timers, replies and notices have not been taken.
    touched: Vec<NodeId>,
    /// An empty buffer to swap with the recorder's.
    spare: Vec<Record>,
    warnings: Vec<String>,
    limit: Option<Limit>,
}

/// Runs a plan to its end.
pub fn run(plan: &Arc<Plan>, mode: Mode, observer: &mut impl Observer) -> Finished {
    Simulation::new(plan.clone(), mode).finish(observer)
}

impl Simulation {
    /// For one of many runs of which only the findings or the measures count. It saves a twentieth.
    pub fn without_digest(plan: Arc<Plan>, seed: u64) -> Self {
        Self {
            digest: None,
            ..Self::new(plan, Mode { seed, poll: false })
        }
    }

    /// Runs everything that is due by `until`, or by the plan's end.
    pub fn run_until(&mut self, until: Time, observer: &mut impl Observer) {
        self.run_dyn(until.min(Time::START + self.plan.duration), observer);
    }

    /// One copy of the loop serves all observers.
    fn run_dyn(&mut self, until: Time, observer: &mut dyn Observer) {
        self.settle(observer);
        while self.limit.is_none() && self.advance(until, observer).is_some() {}
    }

    /// Runs the next event, if one is due by `until`.
    #[inline]
    fn advance(&mut self, until: Time, observer: &mut dyn Observer) -> Option<Event> {
        self.prefetch(observer);
        let event = self.queue.pop(&mut self.cluster.env.clock, until)?;
        self.events += 1;
        self.dispatch(event);
        self.settle(observer);
        if let Some(about) = unrecorded(event) {
            observer.observe_unrecorded(about, &self.ledger, &self.cluster);
        }
        let limits = &self.cluster.settings.limits;
        if self.events >= limits.events {
            self.limit = Some(Limit::Events);
        } else if self.cluster.env.catalog.pods.len() as u64 > limits.pods {
            self.limit = Some(Limit::Pods);
        }
        Some(event)
    }

    /// Passes on all that an event left behind: answers, notices, timers and then records.
    fn settle(&mut self, observer: &mut dyn Observer) {
        self.propagate();
        if self.cluster.env.records.is_empty() {
            return;
        }
        self.last_record_at = self.cluster.env.now();
        let mut records = std::mem::replace(
            &mut self.cluster.env.records,
            std::mem::take(&mut self.spare),
        );
        for record in records.drain(..) {
            if let Some(digest) = &mut self.digest {
                digest.add(&record, &self.cluster.env.catalog);
            }
            self.ledger.observe(&record);
            observer.observe(&record, &self.ledger, &self.cluster);
            self.trigger_steps(&record);
            if let Some(crash) = self.cluster.env.choices.crash_after(&record) {
                self.plan_crash(crash, record.id);
            }
        }
        self.spare = records;
    }

    fn warn(&mut self, warning: String) {
        // A step that repeats would say the same every time.
        if self.warnings.len() < 100 && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

/// What an event may have changed without a record.
fn unrecorded(event: Event) -> Option<Subject> {
    match event {
        Event::Kubelet(node, _, kubelet::Event::PodStatusWritten(pod, _)) => {
            Some(Subject::node(node).pod(pod))
        }
        Event::Later(timeline::Later::Heal(node), _) => Some(Subject::node(node)),
        _ => None,
    }
}
