//! Pods whose periodic syncs are known to find nothing.
//!
//! Such a sync only draws the time of the next and adds to two counters. So the pod gets no timer,
//! and when something happens that it might notice, it makes up for the syncs that it slept through.
//! `--poll` runs every sync in full.

use super::Worker;
use super::worker::RESYNC;
use crate::engine::{Rank, Time};
use crate::ids::PodId;
use crate::model::env::{Call, Env, LoopKind};
use crate::model::kubelet::{Context, Event, Kubelet};

/// The counts of the writes that could outdate a pod's files: to ConfigMaps and Secrets, and to the
/// machine. While they stand, and the pod's own containers and volumes do not change, a sync finds
/// what the last one found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Writes(u64, u64);

impl Writes {
    pub fn now(cx: &Context) -> Self {
        Self(cx.api.data_writes(), cx.machine.foreign_writes)
    }
}

/// A sync found nothing to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settled {
    pub writes: Writes,
    pub remounts: u32,
}

impl Kubelet {
    /// Has every pod's next sync look again. For a change that no single pod is told of: a ConfigMap,
    /// a claim, the way to the API server, or the machine's files.
    pub fn rouse_all(&mut self, env: &mut Env) {
        for pod in self
            .workers
            .values()
            .filter(|worker| worker.is_dormant)
            .map(|worker| worker.pod.id)
            .collect::<Vec<_>>()
        {
            self.rouse(env, pod);
        }
    }

    /// Forgets that a pod's syncs find nothing, because its object, containers or volumes changed.
    pub(in crate::model::kubelet) fn unsettle(&mut self, env: &mut Env, pod: PodId) {
        self.rouse(env, pod);
        if let Some(worker) = self.workers.get_mut(&pod) {
            worker.settled = None;
        }
    }

    /// Lets a pod whose periodic sync is due sleep, if nothing has changed since it settled.
    pub(super) fn fall_dormant(&mut self, cx: &Context, pod: PodId) -> bool {
        let (process, periods) = (self.process(), &self.settings.kubelet);
        let is_undisturbed =
            self.main_loop.blocked.is_none() && periods.resync_period.min >= periods.relist_period;
        let worker = self.worker(pod);
        worker.is_dormant = is_undisturbed
            && !cx.env.clock.is_polling()
            && worker
                .settled
                .is_some_and(|settled| settled.writes == Writes::now(cx))
            && cx.api.is_reachable(process)
            && (worker.pod.claims.is_empty()
                || !cx
                    .env
                    .faults
                    .threaten(cx.env.now(), Call::GetPersistentVolumeClaim));
        worker.is_dormant
    }

    pub(super) fn rouse(&mut self, env: &mut Env, pod: PodId) {
        let rank = self.resync_rank(pod);
        let Some(worker) = self
            .workers
            .get_mut(&pod)
            .filter(|worker| worker.is_dormant)
        else {
            return;
        };
        worker.is_dormant = false;
        while env.clock.is_past(worker.next_sync, rank) {
            worker.count_quiet_sync(env);
            let wait = env.random.latency(
                RESYNC,
                env.catalog.pods[pod].address,
                self.settings.kubelet.resync_period,
            );
            (worker.last_sync, worker.next_sync) = (
                Some(worker.next_sync),
                self.sync_tick.after(worker.next_sync + wait),
            );
        }
        let at = worker.next_sync;
        self.plan_resync(pod, at);
    }

    /// A rank, and not the order of scheduling, places it among the events of its instant.
    pub(super) fn plan_resync(&mut self, pod: PodId, at: Time) {
        self.timers
            .tick(at, self.resync_rank(pod), Event::Resync(pod));
    }

    fn resync_rank(&self, pod: PodId) -> Rank {
        LoopKind::Resync.rank(self.process(), pod.0)
    }
}

impl Worker {
    fn count_quiet_sync(&self, env: &mut Env) {
        env.costs.quiet_remounts += self
            .settled
            .map_or(0, |settled| u64::from(settled.remounts));
        env.costs.api_reads += 2 * self.pod.claims.len() as u64;
    }
}
