//! The populator: it puts the volumes of live pods into the desired state, and takes out those of
//! pods that have stopped.

use std::collections::BTreeSet;

use smallvec::{SmallVec, smallvec};

use super::{ActualStateOfWorld, DesiredStateOfWorld, MountState, PodToMount};
use crate::engine::Time;
use crate::ids::{PodId, RecordId, SortedMap};
use crate::model::api::{Pod, VolumeSource};
use crate::model::kubelet::pod_volumes::{
    PodSource, Resolved, create_volume_spec, expected_volumes,
};
use crate::model::kubelet::pods::{Life, PodWorkers, Worker};
use crate::model::kubelet::{Context, VolumeKey};
use crate::model::record::{
    Detail, Error, Failure, Plugin, Record, Source, Subject, VolumeRef, What,
};
use crate::model::settings::{PopulatorReleases, PopulatorRetry, PopulatorSkips, Settings};
use crate::prefetch::Round;

#[derive(Clone, Debug, Default)]
pub struct Populator {
    /// One for each pod that has a worker.
    pods: SortedMap<PodId, Box<PodVolumes>>,
    /// Whether a full pass has run since the kubelet got its pods.
    has_added_pods: bool,
    /// Pods whose volumes the throttle has kept from being taken out.
    leaving: BTreeSet<PodId>,
    /// When removals resume, after a query of the runtime.
    throttled_until: Time,
}

/// What the populator knows of one pod.
#[derive(Clone, Debug)]
pub struct PodVolumes {
    pub resolved: Resolved,
    /// Why a volume did not resolve at the last try.
    pub unresolved: Option<Error>,
    /// That error, until a wait for the mounts takes it.
    pub error: Option<Error>,
    /// Whether the populator is done with the pod until its next sync.
    pub is_processed: bool,
    /// The record of its latest mount or unmount.
    pub last_progress: Option<RecordId>,
}

impl Populator {
    pub fn pod(&self, pod: PodId) -> Option<&PodVolumes> {
        self.pods.get(pod).map(Box::as_ref)
    }

    pub fn pods(&self) -> impl ExactSizeIterator<Item = PodId> {
        self.pods.keys().iter().copied()
    }

    pub fn has_added_pods(&self) -> bool {
        self.has_added_pods
    }

    /// When it has removals to go on with.
    pub fn resumes_at(&self) -> Option<Time> {
        (!self.leaving.is_empty()).then_some(self.throttled_until)
    }

    pub fn add_pod(&mut self, pod: &Pod) {
        let volumes = PodVolumes {
            resolved: smallvec![None; pod.spec.volumes.len()],
            unresolved: None,
            error: None,
            is_processed: false,
            last_progress: None,
        };
        self.pods.add(pod.id, Box::new(volumes));
    }

    pub fn forget_pod(&mut self, pod: PodId) {
        self.pods.remove(pod);
    }

    /// Upstream's `ReprocessPod`.
    pub fn reprocess_pod(&mut self, pod: PodId) {
        self.pod_mut(pod).is_processed = false;
    }

    /// Upstream's `PopPodErrors`.
    pub fn pop_pod_error(&mut self, pod: PodId) -> Option<Error> {
        self.pod_mut(pod).error.take()
    }

    pub fn note_progress(&mut self, pod: PodId, record: RecordId) {
        if let Some(volumes) = self.pods.get_mut(pod) {
            volumes.last_progress = Some(record);
        }
    }

    /// Upstream's `findAndAddNewPods`, over these pods. It gives those with a volume that did not resolve.
    pub fn find_and_add_new_pods(
        &mut self,
        cx: &mut Context,
        workers: &PodWorkers,
        desired: &mut DesiredStateOfWorld,
        pods: &[PodId],
    ) -> SmallVec<[PodId; 2]> {
        let mut failed = SmallVec::new();
        for worker in pods.iter().filter_map(|&pod| workers.get(pod)) {
            let pod = worker.pod().id;
            if self.pods[pod].is_processed
                || !should_add_volumes(worker, self.has_added_pods, cx.settings)
            {
                continue;
            }
            if !self.process_pod_volumes(cx, worker, desired) {
                failed.push(pod);
            }
        }
        failed
    }

    /// Upstream's `findAndRemoveDeletedPods`, over these pods and those left from earlier passes.
    pub fn find_and_remove_deleted_pods(
        &mut self,
        cx: &mut Context,
        workers: &PodWorkers,
        desired: &mut DesiredStateOfWorld,
        actual: &mut ActualStateOfWorld,
        pods: &[PodId],
    ) {
        if cx.env.now() < self.throttled_until {
            self.leaving.extend(pods);
            return;
        }
        let throttle = cx.settings.populator.throttle;
        let mut pods = SmallVec::<[PodId; 8]>::from_slice(pods);
        pods.extend(std::mem::take(&mut self.leaving));
        pods.sort_unstable();
        pods.dedup();
        for pod in pods {
            let worker = workers.get(pod);
            let keys = volumes_to_remove(pod, worker, desired, cx.settings);
            if keys.is_empty() {
                continue;
            }
            self.throttled_until = cx.env.now() + throttle;
            let is_any_left = !remove_volumes(cx, pod, worker, &keys, desired, actual);
            if is_any_left && !throttle.is_zero() {
                self.leaving.insert(pod);
            }
        }
    }

    /// Ends a pass. It is true if the desired state is complete for the first time.
    pub fn end_pass(&mut self, workers: &PodWorkers, settings: &Settings) -> bool {
        if self.has_added_pods || !workers.has_synced() {
            return false;
        }
        let is_unresolved = |pod: PodId| {
            let is_tried_again = |worker| should_add_volumes(worker, false, settings);
            self.pods[pod].unresolved.is_some() && workers.get(pod).is_some_and(is_tried_again)
        };
        self.has_added_pods =
            !(settings.populator.waits_for_claims && self.pods().any(is_unresolved));
        self.has_added_pods
    }

    /// Upstream's `processPodVolumes`. It is false if a volume did not resolve.
    fn process_pod_volumes(
        &mut self,
        cx: &mut Context,
        worker: &Worker,
        desired: &mut DesiredStateOfWorld,
    ) -> bool {
        let pod = worker.pod();
        let volumes = self.pod_mut(pod.id);
        let subject = Subject::node(cx.node()).pod(pod.id);
        let mut failure = None;
        for position in expected_volumes(&pod.spec, cx.settings) {
            match add_volume(cx, worker, position, desired) {
                Ok(volume) => volumes.resolved[position] = Some(volume),
                Err(error) => _ = failure.get_or_insert((position, error)),
            }
        }
        let Some((position, error)) = failure else {
            volumes.is_processed = true;
            volumes.unresolved = None;
            return true;
        };
        // Upstream logs it at every pass; once for each error says as much.
        if volumes.unresolved.as_ref() != Some(&error) {
            let name = pod.spec.volumes[position].name;
            let volume = VolumeRef::named(Plugin::Csi, name);
            let record = Record::new(
                Source::Kubelet,
                What::VolumeUnresolved,
                subject.volume(volume),
            );
            cx.env.emit(
                record
                    .detail(Detail::Error {
                        error: error.clone(),
                    })
                    .because(worker.cause()),
            );
        }
        volumes.is_processed = cx.settings.populator.retry != PopulatorRetry::EveryPass;
        volumes.unresolved = Some(error.clone());
        volumes.error = Some(error);
        false
    }

    fn pod_mut(&mut self, pod: PodId) -> &mut PodVolumes {
        self.pods
            .get_mut(pod)
            .expect("each worker's pod is entered")
    }

    pub(super) fn prefetch_table(&self, round: Round) {
        self.pods.prefetch_keys(round);
    }

    pub(super) fn prefetch_pod(&self, round: Round, pod: PodId) {
        if let Some((round, volumes)) = self.pods.enter(round, pod) {
            round.enter(&**volumes);
        }
    }
}

/// Resolves one of a pod's volumes, and enters it unless it is there: upstream's `AddPodToVolume`.
fn add_volume(
    cx: &mut Context,
    worker: &Worker,
    position: usize,
    desired: &mut DesiredStateOfWorld,
) -> Result<VolumeRef, Error> {
    let pod = worker.pod().id;
    let (volume, source) = create_volume_spec(cx, worker.pod(), position)?;
    let key = VolumeKey::new(&cx.env.catalog.names, pod, volume);
    if let (Some(wanted), Some(other)) =
        (source.label, desired.volume(key).and_then(|own| own.label))
        && wanted != other
    {
        return Err(Failure::LabelConflict {
            volume: volume.name,
            wanted,
            other,
        }
        .into());
    }
    let claim = if source.get().is_read_only() {
        None
    } else {
        source.claim
    };
    if !desired.pod_exists_in_volume(key, pod) {
        let subject = Subject::node(cx.node()).pod(pod).volume(volume);
        let record = Record::new(Source::Kubelet, What::VolumeWanted, subject);
        let cause = cx.env.emit(record.because(worker.cause()));
        let wanted = PodToMount {
            pod,
            volume,
            source: Some(source),
            cause,
        };
        desired.add_pod_to_volume(key, cx.env.is_attachable(volume), wanted);
    }
    if let Some(claim) = claim
        && volume.plugin == Plugin::Csi
    {
        desired.update_size(key, claim.volume_size);
    }
    Ok(volume)
}

/// Whether a pod's volumes are put into the desired state.
fn should_add_volumes(worker: &Worker, has_added_pods: bool, settings: &Settings) -> bool {
    if !worker.is_known() {
        return false;
    }
    let is_skipped = match settings.populator.skips {
        PopulatorSkips::None => false,
        PopulatorSkips::Finished => worker.status().is_finished(),
        PopulatorSkips::Terminated => worker.is_terminated(),
        // Otherwise a restarted kubelet would unmount them under containers that are still stopping.
        PopulatorSkips::Terminating
            if settings.populator.spares_stopping_at_start && !has_added_pods =>
        {
            worker.life() >= Life::Terminated || worker.pod().status.is_finished()
        }
        PopulatorSkips::Terminating => worker.life() > Life::Syncing || worker.is_terminated(),
    };
    !is_skipped
}

/// Whether a pod is over, so that its volumes may leave the desired state.
fn should_remove_volumes(worker: &Worker, settings: &Settings) -> bool {
    if worker.is_known() && settings.populator.keeps_terminated {
        return false;
    }
    if settings.pod.worker_owns_termination {
        return worker.life() >= Life::Terminated;
    }
    if !worker.is_known() {
        return true;
    }
    match settings.populator.releases {
        PopulatorReleases::Gone => false,
        PopulatorReleases::MemoryOfFinished => worker.status().is_finished(),
        PopulatorReleases::Terminated => worker.is_terminated(),
    }
}

fn volumes_to_remove(
    pod: PodId,
    worker: Option<&Worker>,
    desired: &DesiredStateOfWorld,
    settings: &Settings,
) -> SmallVec<[VolumeKey; 4]> {
    if worker.is_some_and(|worker| !should_remove_volumes(worker, settings)) {
        return SmallVec::new();
    }
    let only_memory = worker.is_some_and(Worker::is_known)
        && settings.populator.releases == PopulatorReleases::MemoryOfFinished;
    let due = desired
        .volumes_of_pod(pod)
        .filter(|(_, wanted)| !only_memory || is_memory_backed(wanted));
    due.map(|(key, _)| key).collect()
}

fn is_memory_backed(wanted: &PodToMount) -> bool {
    let source = wanted.source.as_ref().map(PodSource::get);
    matches!(wanted.volume.plugin, Plugin::Secret | Plugin::ConfigMap)
        || source == Some(&VolumeSource::EmptyDir { memory: true })
}

/// It is true if all of them went.
fn remove_volumes(
    cx: &mut Context,
    pod: PodId,
    worker: Option<&Worker>,
    keys: &[VolumeKey],
    desired: &mut DesiredStateOfWorld,
    actual: &mut ActualStateOfWorld,
) -> bool {
    if cx.runtime().is_pod_running(pod) {
        return false;
    }
    // Upstream keeps a volume until it has been mounted, for fear that a mount is in flight.
    let waits_for_mount =
        worker.is_some_and(Worker::is_known) && cx.settings.populator.keeps_until_mounted;
    let mut are_all_gone = true;
    for &key in keys {
        if waits_for_mount && !counts_as_mounted(actual.mount_state(key, pod), cx.settings) {
            are_all_gone = false;
            continue;
        }
        let wanted = desired
            .delete_pod_from_volume(key, pod)
            .expect("it was listed");
        let subject = Subject::node(cx.node()).pod(pod).volume(wanted.volume);
        let cause = worker.map_or(wanted.cause, Worker::cause);
        let record = cx
            .env
            .emit(Record::new(Source::Kubelet, What::VolumeUnwanted, subject).because(cause));
        actual.note_unwanted(key, pod, record);
    }
    are_all_gone
}

/// Whether a mount in this state keeps its pod from being over.
pub fn counts_as_mounted(state: MountState, settings: &Settings) -> bool {
    match state {
        MountState::NotMounted => false,
        MountState::Uncertain | MountState::Reconstructed => {
            settings.populator.uncertain_is_mounted
        }
        MountState::Mounted => true,
    }
}
