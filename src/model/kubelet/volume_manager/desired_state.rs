//! The desired state of the world: the volumes that this node's pods want.

use smallvec::SmallVec;

use super::Changes;
use super::pod_list::{OfPod, PodList};
use super::volume_map::VolumeMap;
use crate::ids::{Name, PodId, RecordId, VolumeId};
use crate::model::kubelet::VolumeKey;
use crate::model::kubelet::pod_volumes::PodSource;
use crate::model::record::VolumeRef;
use crate::prefetch::Round;

#[derive(Clone, Debug, Default)]
pub struct DesiredStateOfWorld {
    volumes: VolumeMap<VolumeToMount>,
    mount_count: usize,
    changes: Changes,
}

#[derive(Clone, Debug)]
pub struct VolumeToMount {
    pub attachable: bool,
    /// Whether the last node status listed it. That is forgotten with the volume's last pod.
    pub reported_in_use: bool,
    /// The SELinux label of its first pod.
    pub label: Option<Name>,
    /// Its PersistentVolume's capacity in bytes, as last read for a pod that writes to it.
    pub size: u64,
    /// Never empty.
    pub pods: PodList<PodToMount>,
}

#[derive(Clone, Debug)]
pub struct PodToMount {
    pub pod: PodId,
    pub volume: VolumeRef,
    /// None if it was rebuilt from a directory.
    pub source: Option<PodSource>,
    pub cause: RecordId,
}

impl VolumeToMount {
    pub fn pod(&self, pod: PodId) -> Option<&PodToMount> {
        self.pods.of_pod(pod)
    }
}

impl OfPod for PodToMount {
    fn pod(&self) -> PodId {
        self.pod
    }
}

impl DesiredStateOfWorld {
    pub fn volume(&self, key: VolumeKey) -> Option<&VolumeToMount> {
        self.volumes.get(key)
    }

    pub fn pod_to_mount(&self, key: VolumeKey, pod: PodId) -> Option<&PodToMount> {
        self.volume(key)?.pod(pod)
    }

    pub fn pod_exists_in_volume(&self, key: VolumeKey, pod: PodId) -> bool {
        self.pod_to_mount(key, pod).is_some()
    }

    /// The pods that want a volume, in the order in which they came.
    pub fn pods(&self, key: VolumeKey) -> &[PodToMount] {
        self.volume(key).map_or(&[], |volume| &volume.pods)
    }

    pub fn volumes(&self) -> impl Iterator<Item = (VolumeKey, &VolumeToMount)> {
        self.volumes.iter()
    }

    pub fn volumes_of_pod(&self, pod: PodId) -> impl Iterator<Item = (VolumeKey, &PodToMount)> {
        let volumes = self.volumes.open_to(pod);
        volumes.filter_map(move |(key, volume)| Some((key, volume.pod(pod)?)))
    }

    pub fn attachable_volumes(&self) -> impl Iterator<Item = (VolumeId, &VolumeToMount)> {
        self.volumes
            .shared()
            .filter(|(_, volume)| volume.attachable)
    }

    /// The entries that upstream's `GetVolumesToMount` lists: one for each volume of each pod.
    pub fn mount_count(&self) -> usize {
        self.mount_count
    }

    pub fn add_pod_to_volume(&mut self, key: VolumeKey, attachable: bool, wanted: PodToMount) {
        let volume = self.volumes.get_or_insert_with(key, || VolumeToMount {
            attachable,
            reported_in_use: false,
            label: wanted.source.as_ref().and_then(|source| source.label),
            size: 0,
            pods: PodList::default(),
        });
        assert!(
            volume.pod(wanted.pod).is_none(),
            "a pod wants a volume twice"
        );
        self.changes.note_entry(key, Some(wanted.pod));
        volume.pods.push(wanted);
        self.mount_count += 1;
    }

    /// Upstream's `UpdatePersistentVolumeSize`.
    pub fn update_size(&mut self, key: VolumeKey, size: u64) {
        if let Some(volume) = self.volumes.get_mut(key)
            && volume.size != size
        {
            volume.size = size;
            self.changes.note_flag(key);
        }
    }

    /// Upstream's `MarkVolumeAttachability`, for a driver that has stopped asking for attaches.
    pub fn mark_volume_as_unattachable(&mut self, key: VolumeKey) {
        if let Some(volume) = self.volumes.get_mut(key) {
            volume.attachable = false;
            self.changes.note_entry(key, None);
        }
    }

    /// The volume goes with its last pod.
    pub fn delete_pod_from_volume(&mut self, key: VolumeKey, pod: PodId) -> Option<PodToMount> {
        let pods = self.pods_mut(key)?;
        let wanted = pods.remove(pod)?;
        if pods.is_empty() {
            self.volumes.remove(key);
        }
        self.mount_count -= 1;
        self.changes.note_entry(key, Some(pod));
        Some(wanted)
    }

    /// Takes `listed`, which is in order, for all that the node status says is in use. It gives
    /// the volumes for which that is news.
    pub fn mark_volumes_reported_in_use(
        &mut self,
        listed: &[VolumeId],
    ) -> SmallVec<[VolumeKey; 2]> {
        let mut changed = SmallVec::new();
        for (id, volume) in self.volumes.shared_mut() {
            let (key, is_listed) = (VolumeKey::Shared(id), listed.binary_search(&id).is_ok());
            if volume.reported_in_use != is_listed {
                volume.reported_in_use = is_listed;
                self.changes.note_flag(key);
                changed.push(key);
            }
        }
        changed
    }

    /// A wanted volume that is found on disk must have been reported by an earlier kubelet.
    pub fn mark_volume_reported_in_use(&mut self, key: VolumeKey) {
        if let Some(volume) = self.volumes.get_mut(key) {
            volume.reported_in_use = true;
            self.changes.note_flag(key);
        }
    }

    pub(super) fn pods_mut(&mut self, key: VolumeKey) -> Option<&mut PodList<PodToMount>> {
        Some(&mut self.volumes.get_mut(key)?.pods)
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
