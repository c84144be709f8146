//! When steps run, by the wall clock.

use std::collections::BTreeMap;
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::{Duration, Instant};

use super::actions::{Actor, Later, Missed};
use super::cluster::Cluster;

use super::load::{self, Load};
use super::sighting::{News, Sighting};
use super::{Error, Result};
use crate::engine::Latency;
use crate::ids::NodeId;
use crate::model::record::{CallKind, What};
use crate::scenario::{Action, Plan, Trigger};

pub struct Played {
    pub zero: Instant,
    pub starved: Option<String>,
    pub warnings: Vec<String>,
}

enum Job {
    Step {
        index: usize,
        /// How often it has run.
        done: u32,
        /// The node of the sighting that triggered it.
        node: Option<NodeId>,
    },
    Later(Later),
    /// Making what exists at time 0.
    Manifests,
    Sample,
}

/// How long a write takes to pass the proxy on its way to the watchers.
const WATCH_LAG: Duration = Duration::from_millis(50);

/// The order within one instant. In the model, a process that is stopped or cut off in the instant
/// of a write to the API never hears of it, whichever step comes first. But a watch is late only for
/// the writes that follow its fault.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Break,
    Api,
    Other,
}

impl Turn {
    fn of(action: &Action) -> Self {
        match action {
            Action::Apply(_)
            | Action::Delete { .. }
            | Action::Scale { .. }
            | Action::RolloutRestart { .. }
            | Action::Cordon { .. }
            | Action::Drain { .. }
            | Action::Taint { .. }
            | Action::Untaint { .. } => Self::Api,
            Action::Fault(fault) if fault.call.kind() == CallKind::Watch => Self::Api,
            _ => Self::Break,
        }
    }
}

struct Timeline<'a> {
    plan: &'a Plan,
    actor: Actor<'a>,
    zero: Instant,
    /// By time, by turn, and then in order of arrival.
    agenda: BTreeMap<(Duration, Turn, usize), Job>,
    arrivals: usize,
    /// The `when` steps that have not fired, each with the matches that it has seen.
    armed: BTreeMap<usize, u32>,
    load: Load,
    warnings: Vec<String>,
}

/// Returns when the scenario's time is up.
pub fn play(cluster: &mut Cluster, news: &Receiver<News>) -> Result<Played> {
    let plan = cluster.plan.clone();
    let zero = Instant::now();

    let mut timeline = Timeline {
        plan: &plan,
        actor: Actor::new(cluster, &plan),
        zero,
        agenda: BTreeMap::new(),
        arrivals: 0,
        armed: BTreeMap::new(),
        load: Load::default(),
        warnings: Vec::new(),
    };
    timeline.begin();
    let end = Duration::from(plan.duration);
    loop {
        let next = timeline.next_due().filter(|&due| due <= end);
        let wait = next.unwrap_or(end).saturating_sub(zero.elapsed());
        match (news.recv_timeout(wait), next) {
            (Ok(News::Seen(sighting)), _) => timeline.see(&sighting)?,
            (Ok(News::Waiting(_hold)), _) => timeline.run_due()?,
            (Err(_), Some(_)) => timeline.run_instant()?,
            (Err(_), None) => break,
        }
    }
    timeline.load.note_lateness(end, zero.elapsed());
    Ok(Played {
        zero,
        starved: timeline.load.starved,
        warnings: timeline.warnings,
    })
}

impl Timeline<'_> {
    /// In the model nothing reacts to the first manifests until the steps of time 0 have run. A real
    /// cluster does not wait, so here those steps go first, unless they apply more.
    fn begin(&mut self) {
        let mut after_manifests = Vec::new();
        for (index, step) in self.plan.steps.iter().enumerate() {
            let Trigger::At(at) = step.trigger else {
                self.armed.insert(index, 0);
                continue;
            };
            if at.max.is_zero() && !matches!(step.choices[0].action, Action::Apply(_)) {
                self.schedule_step(Duration::ZERO, index, 0, None);
            } else {
                after_manifests.push((length(at), index));
            }
        }
        self.schedule(Duration::ZERO, Job::Manifests);
        for (due, index) in after_manifests {
            self.schedule_step(due, index, 0, None);
        }
        for (id, node) in self.plan.nodes.iter() {
            if !node.joins_at.is_zero() {
                self.schedule(node.joins_at.into(), Job::Later(Later::PowerOn(id)));
            }
        }
        self.schedule(Duration::ZERO, Job::Sample);
    }

    fn see(&mut self, sighting: &Sighting) -> Result<()> {
        let now = self.zero.elapsed();
        for (index, step) in self.plan.steps.iter().enumerate() {
            if let Trigger::When {
                pattern,
                nth,
                after,
            } = &step.trigger
                && let Some(seen) = self.armed.get_mut(&index)
                && sighting.matches(pattern, self.plan)
            {
                *seen += 1;
                if *seen >= *nth {
                    self.armed.remove(&index);
                    let due = now + length(*after);
                    self.schedule_step(due, index, 0, sighting.node);
                }
            }
        }
        if sighting.what == What::PodGone {
            self.actor.replace_pods()?;
        }
        Ok(())
    }

    fn run_due(&mut self) -> Result<()> {
        let now = self.zero.elapsed();
        while self.next_due().is_some_and(|due| due <= now) {
            self.run_instant()?;
        }
        Ok(())
    }

    fn next_due(&self) -> Option<Duration> {
        self.agenda.keys().next().map(|&(due, ..)| due)
    }

    /// Runs the jobs that are due next. In the model nothing reacts between the steps of one instant,
    /// so here the workload controllers wait until the last is done.
    fn run_instant(&mut self) -> Result<()> {
        let Some(due) = self.next_due() else {
            return Ok(());
        };
        let at_once = self.agenda.keys().take_while(|key| key.0 == due);
        let pauses = at_once.filter(|key| key.1 == Turn::Api).count() > 1;
        let set_paused = |timeline: &Self, is_paused| {
            let control_plane = &timeline.actor.cluster.control_plane;
            control_plane.set_workloads_paused(is_paused)
        };
        if pauses {
            set_paused(self, true)?;
        }
        let mut has_written = false;
        while let Some(next) = self.agenda.first_entry().filter(|next| next.key().0 == due) {
            let ((_, turn, _), job) = next.remove_entry();
            let is_fault = matches!(job, Job::Step { index, .. } if matches!(self.plan.steps[index].choices[0].action, Action::Fault(_)));
            if is_fault && has_written {
                thread::sleep(WATCH_LAG);
            }
            has_written = turn == Turn::Api && !is_fault;
            self.run(due, job)?;
        }
        if pauses {
            set_paused(self, false)?;
        }
        Ok(())
    }

    fn run(&mut self, due: Duration, job: Job) -> Result<()> {
        let now = self.zero.elapsed();
        self.load.note_lateness(due, now);
        match job {
            Job::Step { index, done, node } => self.run_step(due, index, done, node)?,
            Job::Later(later) => self.actor.finish(later)?,
            Job::Manifests => {
                for manifest in &self.plan.manifests {
                    self.actor.apply(manifest)?;
                }
            }
            Job::Sample => {
                self.load.sample(now);
                self.actor.cluster.check()?;
                self.schedule(now + load::PERIOD, Job::Sample);
            }
        }
        for (delay, later) in std::mem::take(&mut self.actor.deferred) {
            self.schedule(due + length(delay), Job::Later(later));
        }
        Ok(())
    }

    fn run_step(
        &mut self,
        due: Duration,
        index: usize,
        done: u32,
        node: Option<NodeId>,
    ) -> Result<()> {
        let step = &self.plan.steps[index];
        if let Some((gap, runs)) = step.repeat
            && done + 1 < runs
        {
            self.schedule_step(due + length(gap), index, done + 1, node);
        }
        // A step that draws among several is unsupported.
        let choice = &step.choices[0];
        let label = format!("step {} ({})", index + 1, self.plan.names.text(choice.text));
        match self.actor.act(&choice.action, node) {
            Ok(()) => {}
            Err(Missed::Because(why)) => self.warnings.push(format!("{label}: {why}")),
            Err(Missed::Failed(error)) => return Err(Error::new(format!("{label}: {error}"))),
        }
        Ok(())
    }

    fn schedule_step(&mut self, due: Duration, index: usize, done: u32, node: Option<NodeId>) {
        self.schedule(due, Job::Step { index, done, node });
    }

    fn schedule(&mut self, due: Duration, job: Job) {
        self.arrivals += 1;
        let turn = match job {
            Job::Step { index, .. } => Turn::of(&self.plan.steps[index].choices[0].action),
            Job::Manifests => Turn::Api,
            Job::Later(_) | Job::Sample => Turn::Other,
        };
        self.agenda.insert((due, turn, self.arrivals), job);
    }
}

pub fn length(latency: Latency) -> Duration {
    latency.middle().into()
}
