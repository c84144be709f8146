//! When the reconciler runs, and over what. No rule is here.
//!
//! Upstream looks at every entry of both states at every tick. The fast mode looks only at what has
//! changed, in the same order, and sleeps in between.

use smallvec::SmallVec;

use super::{ActualStateOfWorld, Context, DesiredStateOfWorld, Event};
use crate::engine::{Agenda, Ticker, Time};
use crate::ids::{Pair, VolumeId};
use crate::model::env::{Env, FollowUp, LoopKind, LoopMeter, Process};

#[derive(Clone, Debug)]
pub struct Worklist {
    ticker: Ticker<Event>,
    detaches: Agenda<Pair>,
    attaches: Agenda<VolumeId>,
    /// The last detach that the pass has looked at.
    cursor: Option<Pair>,
    /// Detaches that are refused only after their patch, and so flush the Nodes' status at every pass.
    lingering: Vec<Pair>,
    /// Attaches whose answer a fix may change for a reason that is not theirs. Such detaches are in `lingering`.
    lingering_attaches: Vec<VolumeId>,
    /// The tick that was last asked for on behalf of a timer.
    planned: Option<Time>,
    reconciler_meter: LoopMeter,
    populator_meter: LoopMeter,
}

impl Worklist {
    pub fn new(cx: &mut Context) -> Self {
        let settings = &cx.settings.controller;
        let loops = &cx.settings.loops;
        let period = (!loops.event_driven && !loops.controller_event_driven)
            .then_some(settings.reconciler_period);
        let ticker = cx.env.ticker(
            cx.timers,
            Process::Controller,
            LoopKind::AttachDetach,
            Event::Tick,
            period,
        );
        Self {
            ticker,
            detaches: Agenda::default(),
            attaches: Agenda::default(),
            cursor: None,
            lingering: Vec::new(),
            lingering_attaches: Vec::new(),
            planned: None,
            reconciler_meter: LoopMeter::new(Process::Controller, cx.env.now(), period),
            populator_meter: LoopMeter::new(
                Process::Controller,
                cx.env.now(),
                Some(settings.populator_period),
            ),
        }
    }

    /// Accepts a tick event. It is false if no pass is to run.
    #[must_use]
    pub fn take_tick(&mut self, cx: &mut Context) -> bool {
        self.ticker.take_tick(&cx.env.clock, cx.timers)
    }

    pub fn begin_pass(&mut self, env: &mut Env) {
        self.planned = None;
        self.cursor = None;
        for pair in self.lingering.drain(..) {
            self.detaches.add(pair);
        }
        for volume in self.lingering_attaches.drain(..) {
            self.attaches.add(volume);
        }
        self.reconciler_meter.ran(&mut env.costs, true, 0);
    }

    /// A pass that took time is followed by a whole period of sleep.
    pub fn end_slow_pass(&mut self, cx: &mut Context) {
        self.ticker.restart(&cx.env.clock, cx.timers);
        self.planned = None;
    }

    pub fn next_detach(&mut self, env: &mut Env, actual: &ActualStateOfWorld) -> Option<Pair> {
        let pair = if self.ticker.scans_all(&env.clock) {
            self.detaches = Agenda::default();
            actual.volumes().first_after(self.cursor)?
        } else {
            self.detaches.take_after(env.now(), self.cursor)?
        };
        self.cursor = Some(pair);
        self.reconciler_meter.ran(&mut env.costs, false, 1);
        Some(pair)
    }

    pub fn take_attaches(
        &mut self,
        env: &mut Env,
        desired: &DesiredStateOfWorld,
    ) -> SmallVec<[VolumeId; 2]> {
        let mut volumes = self.attaches.take_all(env.now());
        if self.ticker.scans_all(&env.clock) {
            volumes.extend(desired.volumes().iter().map(|(pair, _)| pair.volume));
            volumes.sort_unstable();
            volumes.dedup();
        }
        self.reconciler_meter
            .ran(&mut env.costs, false, volumes.len());
        volumes
    }

    /// Has the next pass look at everything about a volume.
    pub fn revisit(&mut self, volume: VolumeId, actual: &ActualStateOfWorld) {
        for (node, _) in actual.volumes().of_volume(volume) {
            self.detaches.add(Pair { volume, node });
        }
        self.attaches.add(volume);
    }

    pub fn revisit_detach(&mut self, pair: Pair) {
        self.detaches.add(pair);
    }

    pub fn revisit_detach_at(&mut self, env: &Env, at: Time, pair: Pair) {
        if !self.ticker.scans_all(&env.clock) {
            self.detaches.add_at(at, pair);
        }
    }

    pub fn revisit_attaches(&mut self, volume: VolumeId) {
        self.attaches.add(volume);
    }

    pub fn revisit_attaches_at(&mut self, env: &Env, at: Time, volume: VolumeId) {
        if !self.ticker.scans_all(&env.clock) {
            self.attaches.add_at(at, volume);
        }
    }

    /// Has the next pass look at a detach, whenever that pass may be.
    pub fn linger(&mut self, pair: Pair) {
        self.lingering.push(pair);
    }

    pub fn follow_detach(&mut self, env: &Env, pair: Pair, follow_up: FollowUp) {
        if let Some(at) = follow_up.alarm {
            self.revisit_detach_at(env, at, pair);
        }
        if follow_up.depends_on_others {
            self.linger(pair);
        }
    }

    pub fn follow_attach(&mut self, env: &Env, volume: VolumeId, follow_up: FollowUp) {
        if let Some(at) = follow_up.alarm {
            self.revisit_attaches_at(env, at, volume);
        }
        if follow_up.depends_on_others {
            self.lingering_attaches.push(volume);
        }
    }

    /// Takes note of what has changed in the two states.
    pub fn note_changes(
        &mut self,
        env: &mut Env,
        desired: &mut DesiredStateOfWorld,
        actual: &mut ActualStateOfWorld,
    ) {
        for volume in desired.take_changed().chain(actual.take_changed()) {
            self.revisit(volume, actual);
        }
        let (now, wanted) = (env.now(), desired.volumes().len());
        self.reconciler_meter
            .resize(&mut env.costs, now, wanted + actual.volumes().len());
        self.populator_meter.resize(&mut env.costs, now, wanted);
    }

    /// Asks for the first tick at which there is something to look at.
    pub fn plan_next_pass(&mut self, cx: &mut Context, actual: &ActualStateOfWorld) {
        let patch_due = (!actual.stale_reports().is_empty()).then_some(Time::START);
        let has_news = cx.env.deciders.take_news(Process::Controller);
        let lingers = !self.lingering.is_empty() || !self.lingering_attaches.is_empty();
        let dues = [
            (has_news && lingers).then_some(Time::START),
            self.detaches.next_due(),
            self.attaches.next_due(),
            patch_due,
        ];
        let Some(due) = dues.into_iter().flatten().min() else {
            return;
        };
        if due <= cx.env.now() {
            self.ticker.wake(&cx.env.clock, cx.timers);
        } else if self.planned != Some(due) {
            self.planned = Some(due);
            self.ticker.wake_at(&cx.env.clock, cx.timers, due);
        }
    }

    /// Charges the loops' passes up to now.
    pub fn settle_costs(&mut self, env: &mut Env) {
        let now = env.now();
        self.reconciler_meter.settle(&mut env.costs, now);
        self.populator_meter.settle(&mut env.costs, now);
    }
}
