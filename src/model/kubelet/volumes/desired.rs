//! The desired state of the world: the volumes that this node's pods want.

use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::VolumeKey;
use crate::ids::{PodId, RecordId, VolumeId};
use crate::model::api::{PodSpec, VolumeSource};
use crate::model::record::VolumeRef;

#[derive(Clone, Debug, Default)]
pub struct DesiredState {
    volumes: BTreeMap<VolumeKey, DesiredVolume>,
    mounts: usize,
}

#[derive(Clone, Debug)]
pub struct DesiredVolume {
    pub attachable: bool,
    /// Whether the last node status listed it. It is forgotten with the volume's last pod.
    pub reported_in_use: bool,
    /// Never empty.
    pub pods: SmallVec<[Wanted; 1]>,
}

/// One pod's wish for a volume.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub pod: PodId,
    pub volume: VolumeRef,
    /// None if it was rebuilt from a directory.
    pub source: Option<PodSource>,
    pub cause: RecordId,
}

/// A volume's place in its pod's spec.
#[derive(Clone, Debug)]
pub struct PodSource {
    pub spec: Arc<PodSpec>,
    pub position: usize,
}

impl PodSource {
    pub fn get(&self) -> &VolumeSource {
        &self.spec.volumes[self.position].source
    }
}

impl DesiredState {
    pub fn get(&self, key: VolumeKey) -> Option<&DesiredVolume> {
        self.volumes.get(&key)
    }

    pub fn wanted(&self, key: VolumeKey, pod: PodId) -> Option<&Wanted> {
        self.get(key)?.pods.iter().find(|wanted| wanted.pod == pod)
    }

    pub fn iter(&self) -> impl Iterator<Item = (VolumeKey, &DesiredVolume)> {
        self.volumes.iter().map(|(key, volume)| (*key, volume))
    }

    pub fn of_pod(&self, pod: PodId) -> impl Iterator<Item = (VolumeKey, &Wanted)> {
        let volumes = self
            .volumes
            .range(VolumeKey::SHARED)
            .chain(self.volumes.range(VolumeKey::private_to(pod)));
        volumes.filter_map(move |(key, volume)| {
            Some((*key, volume.pods.iter().find(|wanted| wanted.pod == pod)?))
        })
    }

    pub fn attachable(&self) -> impl Iterator<Item = VolumeId> {
        self.volumes
            .range(VolumeKey::SHARED)
            .filter(|(_, volume)| volume.attachable)
            .filter_map(|(key, _)| key.shared())
    }

    /// The number of (volume, pod) entries.
    pub fn mount_count(&self) -> usize {
        self.mounts
    }

    /// Adds a wish that is not there yet.
    pub fn add(&mut self, key: VolumeKey, attachable: bool, wanted: Wanted) {
        let new = || DesiredVolume {
            attachable,
            reported_in_use: false,
            pods: SmallVec::new(),
        };
        self.volumes
            .entry(key)
            .or_insert_with(new)
            .pods
            .push(wanted);
        self.mounts += 1;
    }

    pub fn remove(&mut self, key: VolumeKey, pod: PodId) -> Option<Wanted> {
        let pods = &mut self.volumes.get_mut(&key)?.pods;
        let wanted = pods.remove(pods.iter().position(|wanted| wanted.pod == pod)?);
        if pods.is_empty() {
            self.volumes.remove(&key);
        }
        self.mounts -= 1;
        Some(wanted)
    }

    /// Takes `listed` for what the node status says is in use, and passes on each key that changed.
    pub fn set_reported(&mut self, listed: &[VolumeId], mut changed: impl FnMut(VolumeKey)) {
        for (key, volume) in self.volumes.range_mut(VolumeKey::SHARED) {
            let is_listed = key
                .shared()
                .is_some_and(|id| listed.binary_search(&id).is_ok());
            if std::mem::replace(&mut volume.reported_in_use, is_listed) != is_listed {
                changed(*key);
            }
        }
    }

    pub fn mark_reported(&mut self, key: VolumeKey) {
        if let Some(volume) = self.volumes.get_mut(&key) {
            volume.reported_in_use = true;
        }
    }
}
