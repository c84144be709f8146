//! What has changed in a state of the world since its owner last asked.

use smallvec::SmallVec;

use crate::ids::PodId;
use crate::model::kubelet::VolumeKey;

/// Upstream's loops find changes by polling. Here every mutator of a state notes its own, and the
/// loops that sleep are woken from these notes alone.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// For the reconciler.
    pub volumes: SmallVec<[VolumeKey; 2]>,
    /// For the pods' workers.
    pub pods: SmallVec<[PodId; 4]>,
    /// For the node status: whether `volumesInUse` may be another list.
    pub in_use: bool,
}

impl Changes {
    /// An entry came, went or changed its state: a volume's, or with `pod` that pod's part of it.
    pub fn note_entry(&mut self, key: VolumeKey, pod: Option<PodId>) {
        self.note_flag(key);
        if let Some(pod) = pod
            && self.pods.last() != Some(&pod)
        {
            self.pods.push(pod);
        }
        self.in_use |= key.shared().is_some();
    }

    /// A volume left the actual state. That calls for no pass, since the reconciler itself asked for it.
    pub fn note_gone(&mut self, key: VolumeKey) {
        self.in_use |= key.shared().is_some();
    }

    /// Something changed that only the reconciler reads.
    pub fn note_flag(&mut self, key: VolumeKey) {
        if self.volumes.last() != Some(&key) {
            self.volumes.push(key);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.volumes.is_empty() && self.pods.is_empty() && !self.in_use
    }

    /// Moves `other`'s notes here.
    #[inline]
    pub fn take_from(&mut self, other: &mut Self) {
        if !other.is_empty() {
            self.append(std::mem::take(other));
        }
    }

    fn append(&mut self, other: Self) {
        self.volumes.extend_from_slice(&other.volumes);
        self.pods.extend_from_slice(&other.pods);
        self.in_use |= other.in_use;
    }
}
