//! Nodes and CSINodes.

use smallvec::SmallVec;

use super::{Api, Change, PodSpec, Taint, TaintEffect};
use crate::engine::{Span, Time};
use crate::ids::{Name, NodeId, RecordId, VolumeId};
use crate::model::env::{Env, Process};
use crate::model::record::{Detail, Record, Source, Subject, What};

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub ready: Readiness,
    /// Whether it has the annotation that hands attach and detach to the controller.
    pub managed: bool,
    /// With the time at which each was added. A cordon is the `unschedulable` taint.
    pub taints: Vec<(Taint, Time)>,
    /// Whether the node lifecycle controller has marked its pods as not ready. It does so only when it
    /// finds a Ready node silent, and not when a kubelet reports Ready=False.
    pub are_pods_unready: bool,
    /// For in-tree plugins. A CSI driver's is in the [`CsiNode`].
    pub attach_limit: Option<u32>,
    /// Written by the kubelet, in order.
    pub volumes_in_use: VolumeList,
    /// Written by the controller, in order.
    pub volumes_attached: VolumeList,
    /// None if it was there from the start.
    pub registered: Option<Time>,
    /// The record of its last change.
    pub cause: Option<RecordId>,
}

/// Every watcher gets a copy of a Node, so a short list takes no allocation.
pub type VolumeList = SmallVec<[VolumeId; 4]>;

/// The node plugin's entry in a CSINode. One plugin stands for all drivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CsiNode {
    /// `allocatable.count`.
    pub limit: Option<u32>,
}

/// The Ready condition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Readiness {
    #[default]
    True,
    False,
    Unknown,
}

impl Node {
    pub fn age(&self, now: Time) -> Span {
        self.registered
            .map_or(now.elapsed() + Span::from_secs(24 * 3600), |at| now - at)
    }

    pub fn is_ready(&self) -> bool {
        self.ready == Readiness::True
    }

    pub fn has_taint(&self, key: Name) -> bool {
        self.taints.iter().any(|(taint, _)| taint.key == key)
    }

    pub fn is_tolerated_by(&self, pod: &PodSpec) -> bool {
        pod.tolerates(self.taints.iter().map(|(taint, _)| taint))
    }

    pub fn uses(&self, volume: VolumeId) -> bool {
        self.volumes_in_use.binary_search(&volume).is_ok()
    }

    pub fn reports_attached(&self, volume: VolumeId) -> bool {
        self.volumes_attached.binary_search(&volume).is_ok()
    }
}

impl Api {
    pub fn node(&self, node: NodeId) -> Option<&Node> {
        self.nodes[node].as_ref()
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes
            .iter()
            .filter_map(|(id, node)| Some((id, node.as_ref()?)))
    }

    pub fn csi_node(&self, node: NodeId) -> Option<CsiNode> {
        self.csi_nodes[node]
    }

    /// A CSINode needs its Node.
    pub fn set_csi_node(&mut self, env: &mut Env, node: NodeId, entry: Option<CsiNode>) {
        let entry = self.node(node).and(entry);
        if std::mem::replace(&mut self.csi_nodes[node], entry) != entry && env.now() > Time::START {
            let address = env.node_address(node).with(1);
            self.publish(env, [Process::Workloads], address, Some(node), || {
                Change::CsiNode
            });
        }
    }

    /// Registers a node, unless it is registered.
    pub fn add_node(&mut self, env: &mut Env, id: NodeId, node: Node, cause: Option<RecordId>) {
        if self.nodes[id].is_none() {
            // Nodes that are there from the start need no record each.
            let record =
                Record::new(Source::Api, What::NodeAdded, Subject::node(id)).because(cause);
            let cause = (env.now() > Time::START).then(|| env.emit(record));
            self.nodes[id] = Some(Node {
                cause,
                registered: cause.map(|_| env.now()),
                ..node
            });
            self.heartbeat(env.now(), id);
            self.node_changed(env, id, true);
        }
    }

    pub fn delete_node(&mut self, env: &mut Env, id: NodeId, cause: Option<RecordId>) {
        if self.nodes[id].take().is_some() {
            self.csi_nodes[id] = None;
            env.emit(Record::new(Source::Api, What::NodeDeleted, Subject::node(id)).because(cause));
            self.node_changed(env, id, true);
        }
    }

    /// Writes the volume fields of a Node's status. Its watchers hear of it even if nothing changed.
    pub fn update_node(
        &mut self,
        env: &mut Env,
        id: NodeId,
        cause: Option<RecordId>,
        change: impl FnOnce(&mut Node),
    ) {
        if let Some(node) = &mut self.nodes[id] {
            change(node);
            node.cause = cause.or(node.cause);
            self.node_changed(env, id, false);
        }
    }

    pub fn set_ready(
        &mut self,
        env: &mut Env,
        id: NodeId,
        ready: Readiness,
        by: Source,
        cause: Option<RecordId>,
    ) {
        if let Some(node) = self.nodes[id].as_mut().filter(|node| node.ready != ready) {
            node.are_pods_unready = node.is_ready() && ready == Readiness::Unknown;
            node.ready = ready;
            let what = if node.is_ready() {
                What::NodeReady
            } else {
                What::NodeNotReady
            };
            node.cause = Some(env.emit(Record::new(by, what, Subject::node(id)).because(cause)));
            self.node_changed(env, id, true);
        }
    }

    /// Adds a taint, unless the node has one with that key and effect.
    pub fn taint(
        &mut self,
        env: &mut Env,
        id: NodeId,
        taint: Taint,
        by: Source,
        cause: Option<RecordId>,
    ) {
        let is_new = |node: &Node| {
            !node
                .taints
                .iter()
                .any(|(own, _)| (own.key, own.effect) == (taint.key, taint.effect))
        };
        if let Some(node) = self.nodes[id].as_mut().filter(|node| is_new(node)) {
            node.taints.push((taint, env.now()));
            let record = Record::new(by, What::NodeTainted, Subject::node(id)).because(cause);
            node.cause = Some(env.emit(record.detail(Detail::Named { name: taint.key })));
            self.node_changed(env, id, true);
        }
    }

    /// Removes the taints with this key, and this effect if one is given.
    pub fn untaint(
        &mut self,
        env: &mut Env,
        id: NodeId,
        (key, effect): (Name, Option<TaintEffect>),
        by: Source,
    ) {
        let goes =
            |taint: &Taint| taint.key == key && effect.is_none_or(|effect| effect == taint.effect);
        if let Some(node) = self.nodes[id]
            .as_mut()
            .filter(|node| node.taints.iter().any(|(taint, _)| goes(taint)))
        {
            node.taints.retain(|(taint, _)| !goes(taint));
            let record = Record::new(by, What::NodeUntainted, Subject::node(id));
            node.cause = Some(env.emit(record.detail(Detail::Named { name: key })));
            self.node_changed(env, id, true);
        }
    }

    /// The workload controllers have no use for the volume fields.
    fn node_changed(&mut self, env: &mut Env, id: NodeId, tell_workloads: bool) {
        let node = self.nodes[id].clone();
        let watchers = [Process::Controller, Process::Kubelet(id)]
            .into_iter()
            .chain(tell_workloads.then_some(Process::Workloads));
        self.publish(env, watchers, env.node_address(id), Some(id), || {
            Change::Node(id, node.clone())
        });
    }
}
