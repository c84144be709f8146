//! What an event will read of a kubelet. See [`crate::prefetch`].

use super::{Event, Kubelet};
use crate::ids::PodId;
use crate::prefetch::Round;

/// How much of its node an event mostly reads. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reads {
    Status,
    /// A pod's worker.
    Worker,
    /// All that a record about the pod, or a write of it, needs.
    Pod,
    /// The volume manager's two states.
    Volumes,
    Operations,
    Files,
}

impl Event {
    pub fn reads(self) -> Reads {
        match self {
            Self::NodeStatusRound | Self::NodeStatusWritten(_) => Reads::Status,
            Self::Resync(_) => Reads::Worker,
            Self::PodStatusWritten(..) | Self::PodRemoved(..) => Reads::Pod,
            Self::ReconcilerTick => Reads::Operations,
            Self::Operation(..) | Self::Worker(..) | Self::Relist(_) | Self::HousekeepingTick => {
                Reads::Files
            }
            _ => Reads::Volumes,
        }
    }
}

impl Kubelet {
    pub fn prefetch(&self, round: Round, reads: Reads) {
        let Some(round) = round.enter(self) else {
            return;
        };
        if reads >= Reads::Worker {
            self.workers.prefetch_table(round);
        }
        if let Some(manager) = self.volumes.manager()
            && let Some(round) = round.enter(manager)
            && reads >= Reads::Volumes
        {
            manager.prefetch_tables(round);
            if reads >= Reads::Operations {
                manager.pending().prefetch(round);
                manager.executor().prefetch(round);
            }
        }
    }

    /// The pod that an event is most likely about.
    pub fn likely_pod(&self, event: Event) -> Option<PodId> {
        match event {
            Event::Resync(pod)
            | Event::Relist(pod)
            | Event::Worker(pod, _)
            | Event::WaitTick(pod)
            | Event::PodStatusWritten(pod, _)
            | Event::PodRemoved(pod, _) => Some(pod),
            Event::Operation(id, _) => self.volumes.executor().get(id)?.operation.pod,
            Event::PopulatorTick => self.volumes.manager()?.pod_due_for_populator(),
            Event::ReconcilerTick => self.volumes.manager()?.pod_due_for_reconciler(),
            _ => None,
        }
    }

    pub fn prefetch_pod(&self, round: Round, pod: PodId, reads: Reads) {
        self.workers.prefetch_pod(round, pod);
        if let Some(manager) = self.volumes.manager()
            && reads >= Reads::Volumes
        {
            manager.prefetch_pod(round, pod);
        }
    }
}
