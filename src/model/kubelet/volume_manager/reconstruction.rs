//! What a restarted kubelet believes.
//!
//! It begins with both states empty, and learns of the mounts that it left behind only from the
//! pods' volume directories. A device mount without one, or a subPath without one, is not found,
//! and leaks. What it makes of a directory depends on `reconstruction.mode`:
//!
//! | mode | from | when | a directory that no pod wants | one that a pod wants |
//! | --- | --- | --- | --- | --- |
//! | `none` | 1.2 | never | is left | is mounted again |
//! | `periodic` | 1.4 | every few minutes | is believed mounted, and so unmounted | is mounted again |
//! | `once` | 1.10 | when the desired state is complete | is believed mounted, and so unmounted | is mounted again, and from `skippedUncertain` on is uncertain meanwhile |
//! | `uncertain` | 1.28 | before anything else | is uncertain, and unmounted once the kubelet is [ready](VolumeManager::ready_to_unmount) | is uncertain, and so mounted again |
//!
//! What is uncertain in this way is [`MountState::Reconstructed`], which no failed mount clears.

use super::reconciler::new_unmounter;
use super::{MountState, PodToMount, VolumeManager};
use crate::ids::{Path, PodId, RecordId};
use crate::model::api::Response;
use crate::model::clients::About;
use crate::model::env::{Call, Effect};
use crate::model::kubelet::host::PodDirectory;
use crate::model::kubelet::operations::{Kind, Operation, UnmountVolume};
use crate::model::kubelet::plugins::reconstruct_volume;
use crate::model::kubelet::{Context, Event, VolumeKey, note_blocked};
use crate::model::operations::Key;
use crate::model::policy::{Point, ReconstructQuestion};
use crate::model::record::{Detail, Error, Failure, Record, Source, Subject, VolumeRef, What};
use crate::model::settings::{AttachOwner, ReconstructionMode};

#[derive(Clone, Debug, Default)]
pub struct Reconstruction {
    /// The record of the kubelet's start.
    started: Option<RecordId>,
    /// Whether the actual state can be trusted to list what is in use.
    is_done: bool,
    /// Whether a pass has told the node status so. Telling it at each pass would restart a failed round at once.
    is_announced: bool,
    /// The scan hangs on a mount, and the reconciler with it.
    is_blocked: bool,
    /// Whether a periodic run is due.
    is_due: bool,
    node_read: NodeRead,
    /// Directories that could not be rebuilt, each owed one attempt at an unmount.
    failed: Vec<Found>,
    /// Wanted volumes that were found on disk, and become uncertain once they count as attached.
    skipped: Vec<Found>,
}

/// The read of the Node that says which of the rebuilt volumes are attachable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum NodeRead {
    #[default]
    Unneeded,
    Needed,
    Sent,
}

#[derive(Clone, Copy, Debug)]
struct Found {
    key: VolumeKey,
    pod: PodId,
    volume: VolumeRef,
    state: MountState,
    record: RecordId,
}

impl Reconstruction {
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    pub fn is_blocked(&self) -> bool {
        self.is_blocked
    }
}

impl VolumeManager {
    pub(super) fn begin_reconstruction(&mut self, cx: &mut Context, started: Option<RecordId>) {
        self.reconstruction.started = started;
        match cx.settings.reconstruction.mode {
            ReconstructionMode::None => self.reconstruction.is_done = true,
            ReconstructionMode::Periodic => self.reconstruction.is_due = true,
            ReconstructionMode::Once => {}
            ReconstructionMode::Uncertain => self.reconstruct_volumes(cx),
        }
    }

    /// Upstream's `readyToUnmount`. Until the desired state is complete, a rebuilt volume that is
    /// missing from it means nothing.
    pub(super) fn ready_to_unmount(&self) -> bool {
        self.settings.reconstruction.mode != ReconstructionMode::Uncertain
            || (self.populator.has_added_pods()
                && self.reconstruction.node_read == NodeRead::Unneeded)
    }

    /// The end of a reconciler pass.
    pub(super) fn continue_reconstruction(&mut self, cx: &mut Context) {
        match cx.settings.reconstruction.mode {
            ReconstructionMode::None => {}
            ReconstructionMode::Periodic => {
                if self.reconstruction.is_due && self.has_pods {
                    self.sync_states_periodically(cx);
                }
            }
            ReconstructionMode::Once => {
                if !self.reconstruction.is_done && self.populator.has_added_pods() {
                    self.sync_states(cx);
                }
            }
            ReconstructionMode::Uncertain => match self.reconstruction.node_read {
                NodeRead::Needed => {
                    self.reconstruction.node_read = NodeRead::Sent;
                    let node = cx.node();
                    let (at, response) = cx.api().send(Call::GetNode, About::Node(node));
                    cx.timers.at(at, Event::NodeRead(response));
                }
                NodeRead::Sent => {}
                NodeRead::Unneeded => {
                    self.reconstruction.is_done = true;
                    if self.populator.has_added_pods() {
                        self.clean_orphan_volumes(cx);
                    }
                    self.changes.in_use |=
                        !std::mem::replace(&mut self.reconstruction.is_announced, true);
                }
            },
        }
    }

    /// Upstream's `updateReconstructedFromNodeStatus`: a rebuilt volume counts as attachable only
    /// if the Node says that it is attached.
    pub fn update_reconstructed_from_node_status(&mut self, cx: &mut Context, response: Response) {
        let id = cx.node();
        if let Ok(Some(node)) = cx.api().get_node(response, id) {
            let mut attachable = node.volumes_attached.clone();
            if !cx.settings.reconstruction.trusts_node_status {
                let rebuilt = self.actual.volumes().filter_map(|(key, _)| key.shared());
                attachable.extend(rebuilt.filter(|&id| cx.env.volumes[id].is_attachable()));
            }
            for volume in attachable {
                self.actual
                    .mark_volume_as_attachable(VolumeKey::Shared(volume));
            }
            self.reconstruction.node_read = NodeRead::Unneeded;
            self.reconstruction.is_done = true;
        } else {
            self.reconstruction.node_read = NodeRead::Needed;
        }
        self.revisit_all(cx);
    }

    pub fn reconstruction_due(&mut self, cx: &mut Context) {
        self.reconstruction.is_due = true;
        self.reconciler_loop.wake(cx.env, cx.timers);
    }

    /// Mounts or their health have changed, so a scan that hung may get through.
    pub fn resume_reconstruction(&mut self, cx: &mut Context) {
        if self.reconstruction.is_blocked {
            self.reconstruction.is_blocked = false;
            self.revisit_all(cx);
        }
    }

    /// Upstream's `processReconstructedVolumes`, for a volume that now counts as attached.
    pub(super) fn process_skipped_volumes(&mut self, key: VolumeKey) {
        let Some(attached) = self.actual.volume(key) else {
            return;
        };
        let skipped: Vec<_> = self
            .reconstruction
            .skipped
            .extract_if(.., |found| found.key == key)
            .collect();
        if !skipped.is_empty() && attached.volume.shared && !attached.device.may_be_mounted() {
            self.actual
                .set_device_state(key, MountState::Reconstructed, attached.cause);
        }
        for Found {
            pod,
            volume,
            record,
            ..
        } in skipped
        {
            if !self.actual.mount_state(key, pod).may_be_mounted() {
                self.actual
                    .set_mount_state(key, pod, volume, MountState::Reconstructed, record);
            }
        }
    }

    /// The `uncertain` mode: upstream's `reconstructVolumes`. It needs no API server.
    fn reconstruct_volumes(&mut self, cx: &mut Context) {
        for (pod, directory) in volumes_from_pod_directories(cx) {
            let Some(state) = first_state(cx, pod, directory, MountState::Reconstructed) else {
                continue;
            };
            match self.rebuild(cx, pod, directory, state) {
                Ok(found) => self.believe(cx, found),
                Err(found) => self.reconstruction.failed.push(found),
            }
        }
        self.scan_staging(cx);
        if self.actual.entry_count() > 0 {
            self.reconstruction.node_read = NodeRead::Needed;
        }
    }

    /// The `periodic` mode. A directory that neither state knows enters both; the populator then drops it.
    fn sync_states_periodically(&mut self, cx: &mut Context) {
        let Some(directories) = self.testable_directories(cx) else {
            return;
        };
        let takes_attachable =
            !self.reconstruction.is_done && cx.settings.reconstruction.first_run_attachable_only;
        for (pod, directory) in directories {
            let volume = reconstruct_volume(cx, pod, directory).unwrap_or(directory.volume());
            let key = VolumeKey::new(&cx.env.catalog.names, pod, volume);
            let attachable = cx.env.is_attachable(volume);
            let is_wanted = self.desired.pod_exists_in_volume(key, pod);
            let is_busy = self
                .pending
                .running(Key {
                    pod: Some(pod),
                    ..Key::whole(key)
                })
                .is_some();
            let is_taken = if takes_attachable {
                attachable
            } else {
                !is_wanted && !is_busy
            };
            if !is_taken || self.actual.mount_state(key, pod).may_be_mounted() {
                continue;
            }
            if let Some(state) = first_state(cx, pod, directory, MountState::Mounted)
                && let Ok(found) = self.rebuild(cx, pod, directory, state)
            {
                if !is_wanted {
                    let wanted = PodToMount {
                        pod,
                        volume,
                        source: None,
                        cause: found.record,
                    };
                    self.desired.add_pod_to_volume(key, attachable, wanted);
                }
                self.believe(cx, found);
                self.pod_changed(cx, pod);
            }
        }
        self.reconstruction.is_due = false;
        self.reconstruction.is_done = true;
        cx.timers.after(
            &cx.env.clock,
            cx.settings.reconstruction.period,
            Event::ReconstructionDue,
        );
    }

    /// The `once` mode: upstream's `syncStates`. An unwanted volume is believed mounted on the
    /// evidence of its directory, even after a reboot.
    fn sync_states(&mut self, cx: &mut Context) {
        let Some(directories) = self.testable_directories(cx) else {
            return;
        };
        let mut unwanted: Vec<Found> = Vec::new();
        for (pod, directory) in directories {
            let is_this = |volume: VolumeRef| volume.name == directory.name;
            if self
                .actual
                .mounts_of_pod(pod)
                .any(|(_, mount)| is_this(mount.volume))
            {
                continue;
            }
            let is_wanted = self
                .desired
                .volumes_of_pod(pod)
                .any(|(_, wanted)| is_this(wanted.volume));
            let state = if is_wanted {
                MountState::Reconstructed
            } else {
                MountState::Mounted
            };
            let Some(state) = first_state(cx, pod, directory, state) else {
                continue;
            };
            match self.rebuild(cx, pod, directory, state) {
                Ok(found) if is_wanted && state != MountState::Mounted => {
                    self.skip_wanted(cx, found)
                }
                Ok(found) => {
                    // Upstream kept these in a map by volume, so that of several pods the last won.
                    if !cx.settings.reconstruction.records_all_pods {
                        unwanted.retain(|other| other.key != found.key);
                    }
                    unwanted.push(found);
                }
                Err(found) => self.reconstruction.failed.push(found),
            }
        }
        for found in unwanted {
            self.believe(cx, found);
            // The volume now counts as attached, for the pods that were skipped too.
            self.process_skipped_volumes(found.key);
        }
        self.scan_staging(cx);
        self.clean_orphan_volumes(cx);
        self.reconstruction.is_done = true;
        self.changes.in_use = true;
    }

    /// A wanted volume is left to an ordinary mount.
    fn skip_wanted(&mut self, cx: &Context, found: Found) {
        self.desired.mark_volume_reported_in_use(found.key);
        if cx.settings.reconstruction.skipped_uncertain {
            self.reconstruction.skipped.push(found);
            self.process_skipped_volumes(found.key);
        }
    }

    /// The volume directories, unless the test of one would hang.
    fn testable_directories(&mut self, cx: &mut Context) -> Option<Vec<(PodId, PodDirectory)>> {
        let directories = volumes_from_pod_directories(cx);
        for &(pod, directory) in &directories {
            if let Err(error) = reconstruct_volume(cx, pod, directory)
                && error.is_blocked()
            {
                note_blocked(
                    cx,
                    Subject::node(cx.node()),
                    &error,
                    self.reconstruction.started,
                );
                self.reconstruction.is_blocked = true;
                return None;
            }
        }
        Some(directories)
    }

    /// Rebuilds one volume, and records that it will be believed to be in `state`, or that it failed.
    fn rebuild(
        &self,
        cx: &mut Context,
        pod: PodId,
        directory: PodDirectory,
        state: MountState,
    ) -> Result<Found, Found> {
        let mut result: Result<VolumeRef, Error> = reconstruct_volume(cx, pod, directory);
        let node = cx.node();
        let fault = cx
            .env
            .fault_on(Call::ReconstructVolume, Some(node), Some(directory.name));
        if fault.is_some_and(|hit| !matches!(hit.effect, Effect::Slow { .. })) {
            result = Err(Failure::Injected.into());
        }
        let volume = result.clone().unwrap_or_else(|_| {
            let parent = cx.host().volume_dir(pod, directory.volume());
            VolumeRef {
                id: cx.host().read_volume_data(&parent).ok(),
                ..directory.volume()
            }
        });
        let subject = Subject::node(cx.node()).pod(pod).volume(volume);
        let record = Record::new(Source::Kubelet, What::ReconstructVolume, subject);
        let attempt = cx.env.begin(record.because(self.reconstruction.started));
        let key = VolumeKey::new(&cx.env.catalog.names, pod, volume);
        let mut close = |record| Found {
            key,
            pod,
            volume,
            state,
            record: cx.env.emit(record),
        };
        match result {
            Ok(_) => Ok(close(attempt.ok().detail(Detail::Believed {
                uncertain: state != MountState::Mounted,
            }))),
            Err(error) => Err(close(attempt.failed(error))),
        }
    }

    /// Upstream's `updateStates`.
    fn believe(&mut self, cx: &Context, found: Found) {
        let Found {
            key,
            pod,
            volume,
            state,
            record,
        } = found;
        self.believe_device(cx, key, volume, state, record);
        self.actual.set_mount_state(key, pod, volume, state, record);
    }

    fn believe_device(
        &mut self,
        cx: &Context,
        key: VolumeKey,
        volume: VolumeRef,
        state: MountState,
        record: RecordId,
    ) {
        let asks_node = cx.settings.reconstruction.mode == ReconstructionMode::Uncertain
            && cx.settings.attach.owner == AttachOwner::Controller;
        let attachable = !asks_node && cx.env.is_attachable(volume);
        self.actual
            .mark_volume_as_attached(key, volume, attachable, record);
        if volume.shared {
            self.actual.set_device_state(key, state, record);
        }
    }

    /// A proposed fix, which no release has: staging directories count as evidence too.
    fn scan_staging(&mut self, cx: &mut Context) {
        let scans = cx.settings.reconstruction.scans_staging;
        if !scans && !cx.env.deciders.covers(Point::Reconstruct) {
            return;
        }
        for id in cx.host().staged_volumes() {
            let (key, volume) = (VolumeKey::Shared(id), cx.env.catalog.volume_ref(id));
            if self.actual.volume(key).is_none() {
                let subject = Subject::node(cx.node()).volume(volume);
                let (path, upstream) = (
                    cx.host().device_dir(id),
                    if scans {
                        MountState::Reconstructed
                    } else {
                        MountState::NotMounted
                    },
                );
                let Some(state) = ask_about_directory(cx, subject, &path, upstream) else {
                    continue;
                };
                let record = Record::new(Source::Kubelet, What::ReconstructVolume, subject);
                let attempt = cx.env.begin(record.because(self.reconstruction.started));
                let record = cx.env.emit(attempt.ok().detail(Detail::Believed {
                    uncertain: state != MountState::Mounted,
                }));
                self.believe_device(cx, key, volume, state, record);
            }
        }
    }

    /// Upstream's `cleanOrphanVolumes`: one attempt at each directory that could not be rebuilt,
    /// which nothing repeats since no state lists it. The device is left alone.
    fn clean_orphan_volumes(&mut self, cx: &mut Context) {
        for Found {
            key,
            pod,
            volume,
            record,
            ..
        } in std::mem::take(&mut self.reconstruction.failed)
        {
            let is_wanted = self
                .desired
                .volumes_of_pod(pod)
                .any(|(_, wanted)| wanted.volume.name == volume.name);
            if !is_wanted && new_unmounter(cx, pod, volume, record) {
                let kind = Kind::UnmountVolume(UnmountVolume::default());
                let unmount = Operation {
                    key,
                    volume,
                    pod: Some(pod),
                    cause: record,
                    kind,
                };
                let decision = self
                    .beliefs(cx.env.decider(cx.process()), None)
                    .start_if_free(unmount);
                self.carry_out(cx, key, decision);
            }
        }
    }
}

/// What is believed of a pod's volume directory, if anything.
fn first_state(
    cx: &mut Context,
    pod: PodId,
    directory: PodDirectory,
    upstream: MountState,
) -> Option<MountState> {
    if !cx.env.deciders.covers(Point::Reconstruct) {
        return Some(upstream);
    }
    let path = cx.host().mount_dir(pod, directory.volume());
    let subject = Subject::node(cx.node()).pod(pod).volume(directory.volume());
    ask_about_directory(cx, subject, &path, upstream)
}

fn ask_about_directory(
    cx: &mut Context,
    subject: Subject,
    path: &Path,
    upstream: MountState,
) -> Option<MountState> {
    let question = ReconstructQuestion {
        staging: subject.pod.is_none(),
        mount_point: cx.host().is_mounted(path) == Ok(true),
        upstream: upstream.into(),
    };
    match upstream.overruled(cx.ask(subject, question)) {
        MountState::NotMounted => None,
        MountState::Uncertain | MountState::Reconstructed => Some(MountState::Reconstructed),
        MountState::Mounted => Some(MountState::Mounted),
    }
}

/// Upstream's `getVolumesFromPodDir`.
fn volumes_from_pod_directories(cx: &mut Context) -> Vec<(PodId, PodDirectory)> {
    let mut found = Vec::new();
    for uid in cx.host().pod_directories() {
        let pod = cx.pod_id(uid);
        let host = cx.host();
        let directories = host
            .volume_directories(pod)
            .into_iter()
            .chain(host.device_links(pod));
        found.extend(directories.map(|directory| (pod, directory)));
    }
    found
}
