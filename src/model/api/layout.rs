//! Counts the changes that bear on where pods fit, so that the scheduler need not look at the rest again.

use super::{Api, Change};
use crate::ids::{IdVec, NodeId};

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    count: u64,
    /// The count after the last change of each node, of its pods or of its attachments.
    of_node: IdVec<NodeId, u64>,
    /// The count after the last other change.
    of_cluster: u64,
}

impl Layout {
    pub fn note(&mut self, change: &Change) {
        self.count += 1;
        let node = match change {
            Change::Pod(pod) | Change::PodGone(pod) => pod.node,
            Change::Node(node, _) => Some(*node),
            Change::Attachment(pair, _) => Some(pair.node),
            _ => None,
        };
        match node {
            Some(node) => *self.of_node.slot(node) = self.count,
            None => self.of_cluster = self.count,
        }
    }
}

impl Api {
    /// While this stays the same, no Node has changed, and a pod that fitted no node still fits none.
    pub fn layout(&self) -> u64 {
        self.layout.count
    }

    /// None if anything else has changed too.
    pub fn nodes_changed_since(&self, layout: u64) -> Option<Vec<NodeId>> {
        let changed = self
            .layout
            .of_node
            .iter()
            .filter(|(_, last)| **last > layout);
        (self.layout.of_cluster <= layout).then(|| changed.map(|(node, _)| node).collect())
    }

    pub(super) fn bears_on_placement(&self, change: &Change) -> bool {
        match change {
            Change::Pod(pod) => pod.node.is_some(),
            // A StatefulSet's claim is made just before its pod.
            Change::Claim(key, _) => self
                .claim_users
                .get(key)
                .into_iter()
                .flatten()
                .any(|&pod| self.pods.get(pod).is_some_and(Option::is_some)),
            Change::Data(..) | Change::Workload(_) => false,
            _ => true,
        }
    }
}
