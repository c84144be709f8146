//! The nodes' leases, which no watcher of Nodes sees.

use super::Api;
use crate::engine::{Clock, Time};
use crate::ids::NodeId;
use crate::model::env::{LoopKind, Process};
use crate::prefetch::Round;

#[derive(Clone, Default)]
pub(super) struct Lease {
    renewed: Time,
    /// The rounds that a dormant status loop skips, in order. Each counts once its time has come.
    planned: Vec<Time>,
}

impl Api {
    pub fn last_heartbeat(&self, clock: &Clock, node: NodeId) -> Time {
        let lease = &self.leases[node];
        let made = &lease.planned[..self.planned_heartbeats_made(clock, node)];
        made.last()
            .map_or(lease.renewed, |&at| at.max(lease.renewed))
    }

    pub fn heartbeat(&mut self, now: Time, node: NodeId) {
        self.leases[node].renewed = now;
    }

    pub fn plan_heartbeats(&mut self, node: NodeId, times: Vec<Time>) {
        self.leases[node].planned = times;
    }

    /// Calls off the planned heartbeats that are still to come, and gives their times.
    pub fn cancel_heartbeats(&mut self, clock: &Clock, node: NodeId) -> Vec<Time> {
        let made = self.planned_heartbeats_made(clock, node);
        let lease = &mut self.leases[node];
        lease.renewed = lease.planned.drain(..made).fold(lease.renewed, Time::max);
        std::mem::take(&mut lease.planned)
    }

    pub fn prefetch_lease(&self, round: Round, node: NodeId) {
        round.enter(&self.nodes[node]);
        let lease = &self.leases[node];
        if let Some(round) = round.enter(lease) {
            round.enter(lease.planned.as_slice());
        }
    }

    fn planned_heartbeats_made(&self, clock: &Clock, node: NodeId) -> usize {
        let rank = LoopKind::NodeStatus.rank(Process::Kubelet(node), 0);
        let planned = &self.leases[node].planned;
        planned.partition_point(|&at| clock.is_past(at, rank))
    }
}
