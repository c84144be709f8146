//! The pod workers: one for each pod, one sync at a time.

mod containers;
mod dormancy;
mod mounts;
mod status;
mod sync;
mod termination;
mod wait;
mod worker;

pub use status::deletion_waits_for_volumes;
pub use termination::announce_killing;
pub use worker::{Activity, Life, Worker};

use super::{Context, Services};
use crate::ids::{PodId, RecordId, SortedMap};
use crate::model::api::Pod;
use crate::model::env::Env;
use crate::model::record::{Record, Source, What};
use crate::model::settings::Settings;
use crate::prefetch::Round;

/// Upstream's `podWorkers`, with what its pod manager and status manager know of each pod.
#[derive(Clone, Debug)]
pub struct PodWorkers {
    workers: SortedMap<PodId, Box<Worker>>,
    /// Whether the kubelet has listed its pods: upstream's `sourcesReady`.
    has_synced: bool,
    /// The record of the kubelet's start.
    started: Option<RecordId>,
}

impl PodWorkers {
    pub fn new(started: Option<RecordId>) -> Self {
        Self {
            workers: SortedMap::default(),
            has_synced: false,
            started,
        }
    }

    pub fn get(&self, pod: PodId) -> Option<&Worker> {
        self.workers.get(pod).map(|worker| &**worker)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Worker> {
        self.workers.values().iter().map(|worker| &**worker)
    }

    pub fn has_synced(&self) -> bool {
        self.has_synced
    }

    /// Whether the kubelet believes that the pod's object exists.
    pub fn is_known(&self, pod: PodId) -> bool {
        self.get(pod).is_some_and(Worker::is_known)
    }

    /// A pod registers for its ConfigMaps and Secrets in its first sync, which one that had to stop
    /// from the start never has.
    pub(super) fn is_registered(&self, pod: PodId, settings: &Settings) -> bool {
        self.get(pod).is_some_and(|worker| {
            let has_left = settings.pod.syncs_finished && worker.status.is_finished();
            !has_left && (worker.has_synced || !worker.must_stop())
        })
    }

    pub(super) fn get_mut(&mut self, pod: PodId) -> Option<&mut Worker> {
        self.workers.get_mut(pod).map(|worker| &mut **worker)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Worker> {
        self.workers.iter_mut().map(|(_, worker)| &mut **worker)
    }

    pub(super) fn mark_synced(&mut self) {
        self.has_synced = true;
    }

    /// The pod's worker, which is made if the pod is new.
    pub(super) fn get_or_start(
        &mut self,
        env: &mut Env,
        services: &mut Services,
        pod: &Pod,
    ) -> &mut Worker {
        self.workers.get_or_insert_with(pod.id, || {
            services.volumes.add_pod(pod);
            let record = Record::new(Source::Kubelet, What::PodSeen, pod.subject());
            let seen = env.emit(record.because(pod.cause.max(self.started)));
            Box::new(Worker::new(pod.clone(), seen))
        })
    }

    /// Upstream's `SyncKnownPods`: drops the workers that have nothing left to do.
    pub(super) fn forget_finished(&mut self, cx: &Context, services: &mut Services) {
        self.workers.retain(|pod, worker| {
            let wants_volumes = |manager: &super::VolumeManager| {
                manager.desired().volumes_of_pod(pod).next().is_some()
            };
            let is_needed = worker.is_known
                || !matches!(worker.activity, Activity::Idle)
                || (cx.settings.pod.worker_owns_termination && worker.life != Life::Finished)
                || cx.runtime().is_pod_running(pod)
                || services.volumes.manager().is_some_and(wants_volumes);
            if !is_needed {
                services.volumes.forget_pod(pod);
            }
            is_needed
        });
    }

    pub(super) fn prefetch_table(&self, round: Round) {
        self.workers.prefetch_keys(round);
    }

    pub(super) fn prefetch_pod(&self, round: Round, pod: PodId) {
        if let Some((round, worker)) = self.workers.enter(round, pod) {
            worker.prefetch(round);
        }
    }
}
