//! What an event will read of a volume manager. See [`crate::prefetch`].

use super::VolumeManager;
use crate::ids::PodId;
use crate::model::kubelet::VolumeKey;
use crate::prefetch::Round;

impl VolumeManager {
    pub fn prefetch_tables(&self, round: Round) {
        self.populator.prefetch_table(round);
        self.desired.prefetch_tables(round);
        self.actual.prefetch_tables(round);
    }

    pub fn prefetch_pod(&self, round: Round, pod: PodId) {
        self.populator.prefetch_pod(round, pod);
        self.desired.prefetch_pod(round, pod);
        self.actual.prefetch_pod(round, pod);
    }

    pub fn pod_due_for_populator(&self) -> Option<PodId> {
        self.populator_loop.some_due().first().copied()
    }

    pub fn pod_due_for_reconciler(&self) -> Option<PodId> {
        match *self.reconciler_loop.some_due().first()? {
            VolumeKey::Pod { pod, .. } => Some(pod),
            key @ VolumeKey::Shared(_) => Some(self.desired.pods(key).first()?.pod),
        }
    }
}
