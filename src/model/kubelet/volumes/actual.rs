//! The actual state of the world: what the kubelet believes is attached and mounted.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::VolumeKey;
use crate::ids::{PodId, RecordId, VolumeId};
use crate::model::record::VolumeRef;

#[derive(Clone, Debug, Default)]
pub struct ActualState {
    volumes: BTreeMap<VolumeKey, ActualVolume>,
    mounts: usize,
}

/// Being here means "attached", also for a volume that needs no attach.
#[derive(Clone, Debug)]
pub struct ActualVolume {
    pub volume: VolumeRef,
    pub attachable: bool,
    pub device: Option<Belief>,
    pub pods: SmallVec<[ActualMount; 1]>,
    /// The record of its last change.
    pub cause: RecordId,
}

#[derive(Clone, Copy, Debug)]
pub struct ActualMount {
    pub pod: PodId,
    pub volume: VolumeRef,
    pub belief: Belief,
    /// Only a mount that succeeds clears it.
    pub remount_required: bool,
    /// The record of its last change, or of its no longer being wanted.
    pub cause: RecordId,
}

/// Anything but `Mounted` counts as not mounted for a mount, and as mounted for an unmount.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Belief {
    Mounted,
    Uncertain,
    /// Uncertain because it was rebuilt from a directory. Not even a final error clears that.
    Reconstructed,
}

impl ActualVolume {
    pub fn mount(&self, pod: PodId) -> Option<&ActualMount> {
        self.pods.iter().find(|mount| mount.pod == pod)
    }
}

impl ActualState {
    pub fn get(&self, key: VolumeKey) -> Option<&ActualVolume> {
        self.volumes.get(&key)
    }

    pub fn get_mut(&mut self, key: VolumeKey) -> Option<&mut ActualVolume> {
        self.volumes.get_mut(&key)
    }

    pub fn mount(&self, key: VolumeKey, pod: PodId) -> Option<&ActualMount> {
        self.get(key)?.mount(pod)
    }

    pub fn mount_mut(&mut self, key: VolumeKey, pod: PodId) -> Option<&mut ActualMount> {
        self.get_mut(key)?
            .pods
            .iter_mut()
            .find(|mount| mount.pod == pod)
    }

    pub fn belief(&self, key: VolumeKey, pod: PodId) -> Option<Belief> {
        self.mount(key, pod).map(|mount| mount.belief)
    }

    pub fn iter(&self) -> impl Iterator<Item = (VolumeKey, &ActualVolume)> {
        self.volumes.iter().map(|(key, volume)| (*key, volume))
    }

    pub fn of_pod(&self, pod: PodId) -> impl Iterator<Item = (VolumeKey, &ActualMount)> {
        let volumes = self
            .volumes
            .range(VolumeKey::SHARED)
            .chain(self.volumes.range(VolumeKey::private_to(pod)));
        volumes.filter_map(move |(key, volume)| Some((*key, volume.mount(pod)?)))
    }

    pub fn shared(&self) -> impl Iterator<Item = (VolumeId, &ActualVolume)> {
        self.volumes
            .range(VolumeKey::SHARED)
            .filter_map(|(key, volume)| Some((key.shared()?, volume)))
    }

    /// The entries that a full pass visits: each volume, and each of its pods.
    pub fn entry_count(&self) -> usize {
        self.volumes.len() + self.mounts
    }

    pub fn attach(
        &mut self,
        key: VolumeKey,
        volume: VolumeRef,
        attachable: bool,
        cause: RecordId,
    ) -> &mut ActualVolume {
        let new = || ActualVolume {
            volume,
            attachable,
            device: None,
            pods: SmallVec::new(),
            cause,
        };
        self.volumes.entry(key).or_insert_with(new)
    }

    /// A volume that lists a pod stays.
    pub fn detach(&mut self, key: VolumeKey) {
        if self.get(key).is_some_and(|volume| volume.pods.is_empty()) {
            self.volumes.remove(&key);
        }
    }

    pub fn set_device(&mut self, key: VolumeKey, device: Option<Belief>, cause: RecordId) {
        if let Some(volume) = self.get_mut(key) {
            (volume.device, volume.cause) = (device, cause);
        }
    }

    /// Sets a pod's mount, or with None deletes it. A volume that is not here takes no pod.
    pub fn set_mount(
        &mut self,
        key: VolumeKey,
        (pod, volume): (PodId, VolumeRef),
        belief: Option<Belief>,
        cause: RecordId,
    ) {
        let Some(entry) = self.volumes.get_mut(&key) else {
            return;
        };
        match (entry.pods.iter().position(|mount| mount.pod == pod), belief) {
            (Some(index), Some(belief)) => {
                let mount = &mut entry.pods[index];
                mount.belief = belief;
                mount.remount_required &= belief != Belief::Mounted;
            }
            (None, Some(belief)) => {
                entry.pods.push(ActualMount {
                    pod,
                    volume,
                    belief,
                    remount_required: false,
                    cause,
                });
                self.mounts += 1;
            }
            (Some(index), None) => {
                entry.pods.remove(index);
                (entry.cause, self.mounts) = (cause, self.mounts - 1);
            }
            (None, None) => {}
        }
    }
}
