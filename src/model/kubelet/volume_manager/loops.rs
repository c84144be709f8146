//! When the populator and the reconciler run, and over what. No rule is here.

use super::{Changes, VolumeManager};
use crate::engine::Span;
use crate::ids::PodId;
use crate::model::env::{Env, LoopKind, SleepingLoop};
use crate::model::kubelet::{Context, Event, Neighbours, VolumeKey};
use crate::model::operations::WaitReason;

pub(super) fn start<K: Copy + Ord>(
    cx: &mut Context,
    kind: LoopKind,
    tick: Event,
    period: Span,
) -> SleepingLoop<K, Event> {
    let period = (!cx.settings.loops.event_driven).then_some(period);
    let process = cx.process();
    let ticker = cx.env.ticker(cx.timers, process, kind, tick, period);
    SleepingLoop::new(cx.env.now(), ticker)
}

impl VolumeManager {
    pub fn populator_tick(&mut self, cx: &mut Context, neighbours: Neighbours) {
        if self.populator_loop.take_tick(cx.env, cx.timers) {
            self.populator_pass(cx, neighbours);
        }
    }

    pub fn reconciler_tick(&mut self, cx: &mut Context, neighbours: Neighbours) {
        if self.reconciler_loop.take_tick(cx.env, cx.timers) {
            self.reconciler_pass(cx, neighbours);
        }
    }

    /// Upstream's `populatorLoop`.
    pub fn populator_pass(&mut self, cx: &mut Context, neighbours: Neighbours) {
        let workers = neighbours.workers;
        let pods = self.populator_loop.begin_pass(cx.env, || {
            let wanting = self.desired.volumes().flat_map(|(_, volume)| &volume.pods);
            self.populator
                .pods()
                .chain(wanting.map(|wanted| wanted.pod))
        });
        for pod in self
            .populator
            .find_and_add_new_pods(cx, workers, &mut self.desired, &pods)
        {
            self.changes.pods.push(pod);
            if self
                .populator
                .pod(pod)
                .is_some_and(|volumes| !volumes.is_processed)
            {
                self.pod_changed(cx, pod);
            }
        }
        self.populator.find_and_remove_deleted_pods(
            cx,
            workers,
            &mut self.desired,
            &mut self.actual,
            &pods,
        );
        if let Some(at) = self.populator.resumes_at() {
            self.populator_loop.wake_at(cx.env, cx.timers, at);
        }
        if self.populator.end_pass(workers, cx.settings) {
            self.revisit_all(cx);
        }
    }

    pub fn reconciler_pass(&mut self, cx: &mut Context, neighbours: Neighbours) {
        let keys = self.reconciler_loop.begin_pass(cx.env, || {
            let desired = self.desired.volumes().map(|(key, _)| key);
            desired.chain(self.actual.volumes().map(|(key, _)| key))
        });
        if !self.reconstruction.is_blocked() {
            self.reconcile(cx, neighbours.node, &keys);
        }
    }

    /// The kubelet has listed its pods.
    pub fn sources_ready(&mut self, cx: &mut Context) {
        self.has_pods = true;
        self.populator_loop.wake(cx.env, cx.timers);
        self.revisit_all(cx);
    }

    /// Has the populator look at a pod whose object, worker or containers have changed.
    pub fn pod_changed(&mut self, cx: &mut Context, pod: PodId) {
        self.populator_loop.revisit(cx.env, cx.timers, pod);
    }

    /// Wakes the reconciler for what has changed, and gives those changes for others to hear of.
    pub fn take_changes(&mut self, cx: &mut Context) -> Option<Changes> {
        self.desired.hand_over_changes(&mut self.changes);
        self.actual.hand_over_changes(&mut self.changes);
        if self.changes.is_empty() {
            return None;
        }
        let changes = std::mem::take(&mut self.changes);
        for &key in &changes.volumes {
            self.reconciler_loop.revisit(cx.env, cx.timers, key);
        }
        Some(changes)
    }

    /// Tells the meters how many entries upstream's passes would visit from now on.
    pub fn measure(&mut self, env: &mut Env) {
        let wanted = self.desired.mount_count();
        self.populator_loop
            .resize(env, self.populator.pods().len() + wanted);
        self.reconciler_loop
            .resize(env, wanted + self.actual.entry_count());
    }

    pub fn settle_costs(&mut self, env: &mut Env) {
        self.populator_loop.settle_costs(env);
        self.reconciler_loop.settle_costs(env);
    }

    /// A backoff ends with no change to wake the loop.
    pub(super) fn wait(&mut self, cx: &mut Context, key: VolumeKey, reason: WaitReason) {
        if let WaitReason::Backoff { until, .. } = reason {
            self.reconciler_loop
                .revisit_at(cx.env, cx.timers, until, key);
        }
    }

    /// For a change that bears on every decision.
    pub(super) fn revisit_all(&mut self, cx: &mut Context) {
        let desired = self.desired.volumes().map(|(key, _)| key);
        self.changes
            .volumes
            .extend(desired.chain(self.actual.volumes().map(|(key, _)| key)));
        self.reconciler_loop.wake(cx.env, cx.timers);
    }
}
