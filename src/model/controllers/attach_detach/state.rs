//! The controller's desired and actual state of the world.

use smallvec::SmallVec;

use super::AttachDetach;
use crate::engine::Time;
use crate::ids::{NodeId, Pair, PodId, RecordId, VolumeId};
use crate::model::api::Node;

/// A volume that pods on a node want.
#[derive(Clone, Debug)]
pub struct Demand {
    pub pods: SmallVec<[PodId; 1]>,
    /// The Multi-Attach event is raised once for each entry.
    pub is_conflict_reported: bool,
    /// The record of the wish, or of the detach that made way for it.
    pub cause: RecordId,
}

/// A volume that the controller believes is, or may be, attached to a node.
#[derive(Clone, Debug)]
pub struct Attachment {
    /// An uncertain one is not reported to the node, and does not keep another node from attaching.
    pub is_uncertain: bool,
    pub mounted_by_node: bool,
    /// When the force-detach timer began.
    pub detach_wanted: Option<Time>,
    /// Whether the detach is being held, and until when at most.
    pub held: Option<Option<Time>>,
    /// The record of its last change, or of its no longer being wanted.
    pub cause: RecordId,
    pub(super) was_ever_in_use: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct NodeView {
    pub cached: Option<Node>,
    /// It stays so after the Node is deleted, so that deleting a Node detaches nothing.
    pub is_managed: bool,
    /// What `volumesAttached` should list, in order.
    pub reported: Vec<VolumeId>,
    /// The record of the last change to that.
    pub cause: Option<RecordId>,
}

impl AttachDetach {
    /// The Node as the controller's cache has it.
    pub fn cached_node(&self, node: NodeId) -> Option<&Node> {
        self.nodes[node].cached.as_ref()
    }

    pub fn is_synced(&self) -> bool {
        self.is_synced
    }

    /// Has the next pass look at everything about a volume.
    pub fn touch(&mut self, volume: VolumeId) {
        for (node, _) in self.actual.of_volume(volume) {
            self.detaches.mark(Pair { volume, node });
        }
        self.attaches.mark(volume);
    }

    pub(super) fn mark_attached(
        &mut self,
        pair: Pair,
        is_uncertain: bool,
        cause: RecordId,
    ) -> &mut Attachment {
        if !is_uncertain {
            self.set_reported(pair, true, cause);
        }
        let was_ever_in_use = self
            .cached_node(pair.node)
            .is_some_and(|node| node.uses(pair.volume));
        let mounted_by_node = self.settings.controller.new_pair_in_use || was_ever_in_use;
        let new = || Attachment {
            is_uncertain,
            mounted_by_node,
            detach_wanted: None,
            held: None,
            cause,
            was_ever_in_use,
        };
        self.actual.get_or_insert_with(pair, new);
        self.touch(pair.volume);
        let attachment = self.actual.get_or_insert_with(pair, new);
        attachment.is_uncertain = is_uncertain;
        attachment
    }

    pub(super) fn mark_detached(&mut self, pair: Pair, cause: RecordId) {
        self.actual.remove(pair);
        self.set_reported(pair, false, cause);
        for node in self
            .desired
            .of_volume(pair.volume)
            .map(|(node, _)| node)
            .collect::<SmallVec<[_; 2]>>()
        {
            self.desired
                .get_mut(Pair { node, ..pair })
                .into_iter()
                .for_each(|demand| demand.cause = cause);
        }
        self.touch(pair.volume);
    }

    pub(super) fn set_reported(&mut self, pair: Pair, is_reported: bool, cause: RecordId) {
        let view = &mut self.nodes[pair.node];
        match (view.reported.binary_search(&pair.volume), is_reported) {
            (Err(index), true) => view.reported.insert(index, pair.volume),
            (Ok(index), false) => drop(view.reported.remove(index)),
            _ => return,
        }
        view.cause = Some(cause);
        self.dirty_nodes.insert(pair.node);
    }
}
