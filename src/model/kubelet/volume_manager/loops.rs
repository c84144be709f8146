//! When the populator and the reconciler run, over what, and what they leave waiting. No rule is here.

use smallvec::SmallVec;

use super::decisions::Beliefs;
use super::{Changes, Decision, VolumeManager};
use crate::engine::{Span, Time};
use crate::ids::{PodId, RecordId};
use crate::model::api::Node;
use crate::model::env::{Env, LoopKind, SleepingLoop};
use crate::model::kubelet::{Context, Event, Neighbours, VolumeKey};
use crate::model::operations::{Current, Wait};
use crate::model::record::{Subject, VolumeRef, WaitReason};

pub(super) fn start<K: Copy + Ord>(
    cx: &mut Context,
    kind: LoopKind,
    tick: Event,
    period: Span,
) -> SleepingLoop<K, Event> {
    let loops = &cx.settings.loops;
    let period = (!loops.event_driven && !loops.kubelet_event_driven).then_some(period);
    let process = cx.process();
    let ticker = cx.env.ticker(cx.timers, process, kind, tick, period);
    SleepingLoop::new(process, cx.env.now(), ticker)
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
            let wanting = self.desired.volumes().flat_map(|(_, volume)| &*volume.pods);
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
            for key in keys {
                self.note_waits(cx, neighbours.node, key);
            }
        }
    }

    /// Takes a decision of the pass, and sees that it is taken again when a fix may answer otherwise.
    pub(super) fn decide(
        &mut self,
        cx: &mut Context,
        node: Option<&Node>,
        key: VolumeKey,
        decision: impl FnOnce(&Beliefs) -> Decision,
    ) -> Decision {
        let (decision, follow_up) = cx.env.decide(cx.process(), |decider| {
            decision(&self.beliefs(decider, node))
        });
        if let Some(at) = follow_up.alarm {
            self.reconciler_loop.revisit_at(cx.env, cx.timers, at, key);
        }
        if follow_up.depends_on_others {
            self.reconciler_loop.linger(key);
        }
        decision
    }

    /// A policy's state may have changed.
    pub fn reconsider(&mut self, cx: &mut Context) {
        self.reconciler_loop.wake_if_lingering(cx.env, cx.timers);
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
    #[inline]
    pub fn take_changes(&mut self, cx: &mut Context) -> Option<Changes> {
        self.desired.hand_over_changes(&mut self.changes);
        self.actual.hand_over_changes(&mut self.changes);
        if self.changes.is_empty() {
            return None;
        }
        let node = cx.node();
        self.actual.record_beliefs(cx.env, node);
        let changes = std::mem::take(&mut self.changes);
        for &key in &changes.volumes {
            self.reconciler_loop.revisit(cx.env, cx.timers, key);
        }
        Some(changes)
    }

    /// Tells the meters how many entries upstream's passes would visit from now on.
    #[inline]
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

    /// Records what a pass has left a volume waiting for.
    fn note_waits(&mut self, cx: &mut Context, node: Option<&Node>, key: VolumeKey) {
        let mut current = Current::new();
        let mut backoff_ends = SmallVec::<[Time; 2]>::new();
        let visits = self.visits(cx.env, key);
        for (pod, decision) in self.decisions_of(visits, cx.env.decider(cx.process()), node, key) {
            let Decision::Wait(reason) = decision else {
                continue;
            };
            if let WaitReason::Backoff { until, .. } = reason {
                backoff_ends.push(until);
            }
            if reason.needs_record() {
                let (volume, cause) = self.entry_of(key, pod);
                let subject = Subject {
                    pod,
                    ..Subject::node(cx.node()).volume(volume)
                };
                current.push(Wait {
                    subject,
                    reason,
                    cause,
                });
            }
        }
        self.waits.update(cx.env, key, current);
        // A backoff ends with no change to wake the loop.
        for until in backoff_ends {
            self.reconciler_loop
                .revisit_at(cx.env, cx.timers, until, key);
        }
    }

    /// The volume and the cause of the entry that a decision was about.
    fn entry_of(&self, key: VolumeKey, pod: Option<PodId>) -> (VolumeRef, RecordId) {
        if let Some(wanted) = pod.and_then(|pod| self.desired.pod_to_mount(key, pod)) {
            return (wanted.volume, wanted.cause);
        }
        let attached = self
            .actual
            .volume(key)
            .expect("what is not wanted is attached");
        match pod.and_then(|pod| attached.mount(pod)) {
            Some(mount) => (mount.volume, mount.cause),
            None => (attached.volume, attached.cause),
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
