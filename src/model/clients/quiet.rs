//! Lets the fast mode skip a read that is sure to find what the last one found.
//!
//! These answers come from the truth, so they may only spare the simulator work: they must never
//! change what a kubelet does. `--poll` holds them to that.

use super::NodeContext;
use crate::engine::Time;
use crate::model::api::{Pod, Resize};
use crate::model::env::Call;

/// The counts of the writes that could outdate a pod's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Writes {
    /// To ConfigMaps, Secrets, claims and CSIDrivers.
    pub objects: u64,
    /// To the machine's files and mounts, by others than the kubelet.
    pub machine: u64,
}

impl<E> NodeContext<'_, E> {
    pub fn writes(&self) -> Writes {
        Writes {
            objects: self.api.data_writes(),
            machine: self.machine.foreign_writes,
        }
    }

    /// Has the node's lease renewed at these times, without a round for each.
    pub fn plan_heartbeats(&mut self, times: Vec<Time>) {
        self.api.plan_heartbeats(self.machine.id, times);
    }

    /// Calls off those that are still to come, and gives their times.
    pub fn cancel_heartbeats(&mut self) -> Vec<Time> {
        self.api.cancel_heartbeats(&self.env.clock, self.machine.id)
    }

    /// Whether a read of a claim would be answered.
    pub fn are_claims_readable(&self) -> bool {
        self.is_api_reachable()
            && !self.env.choices.is_steered()
            && !self
                .env
                .faults
                .threaten(self.env.now(), Call::GetPersistentVolumeClaim)
    }

    /// Whether each of the pod's claims, which were bound when last read, would be so again.
    pub fn are_claims_unchanged(&self, pod: &Pod) -> bool {
        let is_unchanged = |key| {
            self.api.claim(key).is_some_and(|claim| {
                !claim.deleting && claim.volume().is_some() && claim.size.resize == Resize::Never
            })
        };
        pod.claims.is_empty() || (self.are_claims_readable() && pod.claim_keys().all(is_unchanged))
    }
}
