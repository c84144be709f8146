//! The actual state of the world: what the kubelet believes is attached and mounted.

use super::Changes;
use super::pod_list::{OfPod, PodList};
use super::volume_map::VolumeMap;
use crate::ids::{Name, NodeId, PodId, RecordId, VolumeId};
use crate::model::env::Env;
use crate::model::kubelet::VolumeKey;
use crate::model::policy::MountBelief;
use crate::model::record::{Belief, BeliefChange, Fact, Source, Subject, VolumeRef};
use crate::prefetch::Round;

#[derive(Clone, Debug, Default)]
pub struct ActualStateOfWorld {
    volumes: VolumeMap<AttachedVolume>,
    mount_count: usize,
    changes: Changes,
    /// For the volumes with a disk or a share behind them.
    unrecorded: Vec<(VolumeRef, Option<PodId>, BeliefChange)>,
}

/// Being here means "attached", also for a volume that needs no attach.
#[derive(Clone, Debug)]
pub struct AttachedVolume {
    pub volume: VolumeRef,
    pub attachable: bool,
    /// The node-wide mount: for CSI, whether the volume is staged.
    pub device: MountState,
    /// The SELinux label that its device was mounted with, if that is known.
    pub label: Option<Name>,
    /// The size of its filesystem, in bytes, once it has been mounted.
    pub size: Option<u64>,
    /// Whether it is no longer grown while it is in use.
    pub has_expansion_error: bool,
    pub pods: PodList<MountedPod>,
    /// The record of its last change.
    pub cause: RecordId,
}

#[derive(Clone, Copy, Debug)]
pub struct MountedPod {
    pub pod: PodId,
    pub volume: VolumeRef,
    /// Never `NotMounted`: such a pod has no entry.
    pub state: MountState,
    /// Only a mount that succeeds clears it.
    pub remount_required: bool,
    /// The record of its last change, or of its no longer being wanted.
    pub cause: RecordId,
}

/// Upstream's `VolumeMountState` and `DeviceMountState`. The two in the middle count as not mounted
/// for a mount, and as mounted for an unmount.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MountState {
    NotMounted,
    Uncertain,
    /// Uncertain because it was rebuilt from a directory. Not even a final error clears that.
    Reconstructed,
    Mounted,
}

impl MountState {
    pub fn may_be_mounted(self) -> bool {
        self != Self::NotMounted
    }

    /// The state that a fix asks for, where this is upstream's.
    pub fn overruled(self, answer: MountBelief) -> Self {
        match answer {
            _ if answer == self.into() => self,
            MountBelief::Unmounted => Self::NotMounted,
            MountBelief::Uncertain => Self::Uncertain,
            MountBelief::Mounted => Self::Mounted,
        }
    }
}

impl From<MountState> for Belief {
    fn from(state: MountState) -> Self {
        match state {
            MountState::NotMounted => Self::No,
            MountState::Uncertain | MountState::Reconstructed => Self::Uncertain,
            MountState::Mounted => Self::Yes,
        }
    }
}

impl From<MountState> for MountBelief {
    fn from(state: MountState) -> Self {
        match state {
            MountState::NotMounted => Self::Unmounted,
            MountState::Uncertain | MountState::Reconstructed => Self::Uncertain,
            MountState::Mounted => Self::Mounted,
        }
    }
}

impl AttachedVolume {
    pub fn mount(&self, pod: PodId) -> Option<&MountedPod> {
        self.pods.of_pod(pod)
    }
}

impl OfPod for MountedPod {
    fn pod(&self) -> PodId {
        self.pod
    }
}

impl ActualStateOfWorld {
    pub fn volume(&self, key: VolumeKey) -> Option<&AttachedVolume> {
        self.volumes.get(key)
    }

    pub fn device_state(&self, key: VolumeKey) -> MountState {
        self.volume(key)
            .map_or(MountState::NotMounted, |volume| volume.device)
    }

    pub fn mounts(&self, key: VolumeKey) -> &[MountedPod] {
        self.volume(key).map_or(&[], |volume| &volume.pods)
    }

    pub fn mount_state(&self, key: VolumeKey, pod: PodId) -> MountState {
        let mount = self.volume(key).and_then(|volume| volume.mount(pod));
        mount.map_or(MountState::NotMounted, |mount| mount.state)
    }

    pub fn volumes(&self) -> impl Iterator<Item = (VolumeKey, &AttachedVolume)> {
        self.volumes.iter()
    }

    /// Upstream's `GetPossiblyMountedVolumesForPod`.
    pub fn mounts_of_pod(&self, pod: PodId) -> impl Iterator<Item = (VolumeKey, &MountedPod)> {
        let volumes = self.volumes.open_to(pod);
        volumes.filter_map(move |(key, volume)| Some((key, volume.mount(pod)?)))
    }

    pub fn attachable_volumes(&self) -> impl Iterator<Item = (VolumeId, &AttachedVolume)> {
        self.volumes
            .shared()
            .filter(|(_, volume)| volume.attachable)
    }

    /// The entries that a full pass visits: each volume, and each of its pods.
    pub fn entry_count(&self) -> usize {
        self.volumes.len() + self.mount_count
    }

    /// A volume that is here already stays as it is.
    pub fn mark_volume_as_attached(
        &mut self,
        key: VolumeKey,
        volume: VolumeRef,
        attachable: bool,
        cause: RecordId,
    ) {
        let change = BeliefChange::new(Fact::Attached, self.volume(key).is_some(), true, cause);
        if key.shared().is_some() {
            self.note_belief(volume, None, change);
        }
        self.volumes.get_or_insert_with(key, || AttachedVolume {
            volume,
            attachable,
            device: MountState::NotMounted,
            label: None,
            size: None,
            has_expansion_error: false,
            pods: PodList::default(),
            cause,
        });
        self.changes.note_entry(key, None);
    }

    /// A volume that lists a pod stays.
    pub fn mark_volume_as_detached(&mut self, key: VolumeKey, cause: RecordId) {
        if self.mounts(key).is_empty()
            && let Some(attached) = self.volumes.remove(key)
        {
            if key.shared().is_some() {
                self.note_belief(
                    attached.volume,
                    None,
                    BeliefChange::new(Fact::Attached, true, false, cause),
                );
            }
            self.changes.note_gone(key);
        }
    }

    /// Upstream's `UpdateReconstructedVolumeAttachability`.
    pub fn mark_volume_as_attachable(&mut self, key: VolumeKey) {
        if let Some(volume) = self.volumes.get_mut(key) {
            volume.attachable = true;
            self.changes.note_flag(key);
        }
    }

    pub fn mark_device_as_mounted(&mut self, key: VolumeKey, cause: RecordId) {
        self.set_device_state(key, MountState::Mounted, cause);
    }

    pub fn set_label(&mut self, key: VolumeKey, label: Option<Name>) {
        self.change_volume(key, |volume| volume.label = label);
    }

    /// Upstream's `InitializeClaimSize`.
    pub fn initialize_size(&mut self, key: VolumeKey, size: u64) {
        self.change_volume(key, |volume| volume.size = volume.size.or(Some(size)));
    }

    pub fn mark_volume_as_resized(&mut self, key: VolumeKey, size: u64) {
        self.change_volume(key, |volume| volume.size = volume.size.max(Some(size)));
    }

    pub fn mark_for_in_use_expansion_error(&mut self, key: VolumeKey) {
        self.change_volume(key, |volume| volume.has_expansion_error = true);
    }

    pub fn mark_device_as_unmounted(&mut self, key: VolumeKey, cause: RecordId) {
        self.set_label(key, None);
        self.set_device_state(key, MountState::NotMounted, cause);
    }

    /// For a device whose unmount failed. The cause of that unmount stays its cause.
    pub fn doubt_device(&mut self, key: VolumeKey, state: MountState) {
        if let Some(volume) = self.volume(key) {
            self.set_device_state(key, state, volume.cause);
        }
    }

    pub fn set_device_state(&mut self, key: VolumeKey, state: MountState, cause: RecordId) {
        let Some(volume) = self.volumes.get_mut(key) else {
            return;
        };
        assert!(
            key.shared().is_some(),
            "only a shared volume has a device mount"
        );
        let change = BeliefChange::new(Fact::DeviceMounted, volume.device, state, cause);
        volume.device = state;
        volume.cause = cause;
        let volume = volume.volume;
        self.note_belief(volume, None, change);
        self.changes.note_entry(key, None);
    }

    pub fn mark_volume_as_mounted(
        &mut self,
        key: VolumeKey,
        pod: PodId,
        volume: VolumeRef,
        cause: RecordId,
    ) {
        // What was rebuilt from a directory may have been taken for another volume of that name.
        if key.shared().is_none() {
            self.change_volume(key, |attached| attached.volume = volume);
        }
        if let Some(mount) = self.mount_mut(key, pod) {
            mount.volume = volume;
        }
        self.set_mount_state(key, pod, volume, MountState::Mounted, cause);
    }

    pub fn mark_volume_as_unmounted(&mut self, key: VolumeKey, pod: PodId, cause: RecordId) {
        let Some(attached) = self.volumes.get_mut(key) else {
            return;
        };
        if let Some(mount) = attached.pods.remove(pod) {
            attached.cause = cause;
            self.note_belief(
                mount.volume,
                Some(pod),
                BeliefChange::new(Fact::Mounted, mount.state, false, cause),
            );
            self.mount_count -= 1;
            self.changes.note_entry(key, Some(pod));
        }
    }

    /// For a mount whose unmount failed.
    pub fn doubt_mount(&mut self, key: VolumeKey, pod: PodId, state: MountState) {
        if let Some(&mount) = self.volume(key).and_then(|volume| volume.mount(pod)) {
            self.set_mount_state(key, pod, mount.volume, state, mount.cause);
        }
    }

    /// A volume that does not count as attached takes no pod.
    pub fn set_mount_state(
        &mut self,
        key: VolumeKey,
        pod: PodId,
        volume: VolumeRef,
        state: MountState,
        cause: RecordId,
    ) {
        if state == MountState::NotMounted {
            self.mark_volume_as_unmounted(key, pod, cause);
            return;
        }
        let Some(attached) = self.volumes.get_mut(key) else {
            return;
        };
        let mut before = MountState::NotMounted;
        if let Some(mount) = attached.pods.of_pod_mut(pod) {
            before = mount.state;
            mount.state = state;
            if state == MountState::Mounted {
                mount.remount_required = false;
            }
        } else {
            attached.pods.push(MountedPod {
                pod,
                volume,
                state,
                remount_required: false,
                cause,
            });
            self.mount_count += 1;
        }
        self.note_belief(
            volume,
            Some(pod),
            BeliefChange::new(Fact::Mounted, before, state, cause),
        );
        self.changes.note_entry(key, Some(pod));
    }

    pub fn mark_remount_required(&mut self, key: VolumeKey, pod: PodId, cause: RecordId) {
        if let Some(mount) = self.mount_mut(key, pod)
            && !mount.remount_required
        {
            mount.remount_required = true;
            mount.cause = cause;
            self.changes.note_flag(key);
        }
    }

    /// Makes the record of a pod's leaving the cause of the teardown that follows.
    pub fn note_unwanted(&mut self, key: VolumeKey, pod: PodId, cause: RecordId) {
        if let Some(mount) = self.mount_mut(key, pod) {
            mount.cause = cause;
        } else if let Some(volume) = self.volumes.get_mut(key) {
            volume.cause = cause;
        }
    }

    /// Makes a failure's record, which is written last, the cause of the doubts that it raised or cleared.
    pub(super) fn blame_doubts_on(&mut self, failure: RecordId) {
        for (_, _, change) in &mut self.unrecorded {
            if change.to != Belief::Yes {
                change.cause = Some(failure);
            }
        }
    }

    pub(super) fn record_beliefs(&mut self, env: &mut Env, node: NodeId) {
        for (volume, pod, change) in self.unrecorded.drain(..) {
            let subject = Subject {
                pod,
                ..Subject::node(node).volume(volume)
            };
            env.emit(change.record(Source::Kubelet, subject));
        }
    }

    pub(super) fn mounts_mut(&mut self, key: VolumeKey) -> Option<&mut PodList<MountedPod>> {
        Some(&mut self.volumes.get_mut(key)?.pods)
    }

    fn note_belief(&mut self, volume: VolumeRef, pod: Option<PodId>, change: Option<BeliefChange>) {
        if let Some(change) = change
            && volume.id.is_some()
        {
            self.unrecorded.push((volume, pod, change));
        }
    }

    /// For what only an operation changes. Its end has the reconciler look again.
    fn change_volume(&mut self, key: VolumeKey, change: impl FnOnce(&mut AttachedVolume)) {
        if let Some(volume) = self.volumes.get_mut(key) {
            change(volume);
        }
    }

    fn mount_mut(&mut self, key: VolumeKey, pod: PodId) -> Option<&mut MountedPod> {
        self.mounts_mut(key)?.of_pod_mut(pod)
    }

    #[inline]
    pub(super) fn hand_over_changes(&mut self, to: &mut Changes) {
        to.take_from(&mut self.changes);
    }

    pub(super) fn prefetch_tables(&self, round: Round) {
        self.volumes.prefetch_tables(round);
    }

    pub(super) fn prefetch_pod(&self, round: Round, pod: PodId) {
        self.volumes.prefetch_pod(round, pod);
    }
}
