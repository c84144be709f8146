//! The actual state of the world: what the controller believes is attached, and what it tells each
//! node of that.

use std::collections::BTreeSet;

use crate::engine::Time;
use crate::ids::{IdVec, NodeId, Pair, PairMap, RecordId, VolumeId};
use crate::model::api::{Node, VolumeList};
use crate::model::env::Env;
use crate::model::policy::AttachBelief;
use crate::model::record::{Belief, BeliefChange, Fact, Source};
use crate::model::settings::ControllerSettings;

#[derive(Clone, Debug, Default)]
pub struct ActualStateOfWorld {
    volumes: PairMap<AttachedVolume>,
    /// Volumes that are known only from Node status, so that their access modes are not.
    specless: BTreeSet<VolumeId>,
    reports: IdVec<NodeId, Report>,
    /// The nodes whose `volumesAttached` is to be written: upstream's `statusUpdateNeeded`.
    stale_reports: BTreeSet<NodeId>,
    /// The volumes whose entries have changed, for the worklist.
    changed: Vec<VolumeId>,
    unrecorded: Vec<(Pair, BeliefChange)>,
}

/// A volume that is, or may be, attached to one node.
#[derive(Clone, Debug)]
pub struct AttachedVolume {
    pub state: AttachState,
    pub mounted_by_node: bool,
    /// When the force-detach timer began.
    pub detach_requested_at: Option<Time>,
    pub hold: DetachHold,
    /// The record of its last change, or of its no longer being wanted.
    pub cause: RecordId,
    was_ever_in_use: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttachState {
    Attached,
    /// It is not reported to the node, and does not keep another node from attaching.
    Uncertain,
}

/// How long the last pass meant to leave an unwanted volume attached, because its node uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DetachHold {
    NotHeld,
    UntilUnmounted,
    UntilDeadline(Time),
}

/// What a Node's `volumesAttached` should list.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// In order.
    pub volumes: VolumeList,
    /// The record of the last change to that.
    pub cause: Option<RecordId>,
}

impl ActualStateOfWorld {
    pub fn volumes(&self) -> &PairMap<AttachedVolume> {
        &self.volumes
    }

    pub fn get(&self, pair: Pair) -> Option<&AttachedVolume> {
        self.volumes.get(pair)
    }

    /// As rules and policies see it.
    pub fn belief(&self, pair: Pair) -> AttachBelief {
        match self.get(pair).map(|attached| attached.state) {
            None => AttachBelief::Detached,
            Some(AttachState::Uncertain) => AttachBelief::Uncertain,
            Some(AttachState::Attached) => AttachBelief::Attached,
        }
    }

    /// Whether it is attached for certain.
    pub fn is_attached(&self, pair: Pair) -> bool {
        self.get(pair)
            .is_some_and(|attached| attached.state == AttachState::Attached)
    }

    /// Upstream's `GetNodesForAttachedVolume`, which leaves out the uncertain ones.
    pub fn nodes_for_attached_volume(&self, volume: VolumeId) -> impl Iterator<Item = NodeId> {
        let nodes = self.volumes.of_volume(volume);
        nodes
            .filter(|(_, attached)| attached.state == AttachState::Attached)
            .map(|(node, _)| node)
    }

    pub fn has_spec(&self, volume: VolumeId) -> bool {
        !self.specless.contains(&volume)
    }

    pub fn stale_reports(&self) -> &BTreeSet<NodeId> {
        &self.stale_reports
    }

    /// Upstream's `AddVolumeNode`. `node` is the cached Node, and an entry that is here keeps its cause.
    pub fn add_volume_node(
        &mut self,
        pair: Pair,
        state: AttachState,
        node: Option<&Node>,
        settings: &ControllerSettings,
        cause: RecordId,
    ) {
        if state == AttachState::Attached {
            self.add_volume_to_report_as_attached(pair, cause);
        }
        let before = self.get(pair).map(|attached| attached.state);
        let is_in_use = node.is_some_and(|node| node.uses(pair.volume));
        let attached = self.volumes.get_or_insert_with(pair, || AttachedVolume {
            state,
            mounted_by_node: settings.new_pair_in_use || is_in_use,
            detach_requested_at: None,
            hold: DetachHold::NotHeld,
            cause,
            was_ever_in_use: is_in_use,
        });
        attached.state = state;
        let in_use = attached.mounted_by_node;
        self.note_belief(
            pair,
            BeliefChange::new(Fact::Attached, belief(before), belief(Some(state)), cause),
        );
        if before.is_none() {
            self.note_belief(pair, BeliefChange::new(Fact::InUse, false, in_use, cause));
        }
        self.changed.push(pair.volume);
    }

    pub fn mark_volume_as_detached(&mut self, pair: Pair, cause: RecordId) {
        let before = self.volumes.remove(pair).map(|attached| attached.state);
        self.note_belief(
            pair,
            BeliefChange::new(Fact::Attached, belief(before), false, cause),
        );
        self.remove_volume_from_report_as_attached(pair, cause);
        self.changed.push(pair.volume);
    }

    pub fn set_has_spec(&mut self, volume: VolumeId, has_spec: bool) {
        if has_spec {
            self.specless.remove(&volume);
        } else {
            self.specless.insert(volume);
        }
    }

    /// Upstream's `SetVolumesMountedByNode`, for one volume. It is true if the node has just let go of it.
    pub fn set_volume_mounted_by_node(
        &mut self,
        pair: Pair,
        node: &Node,
        settings: &ControllerSettings,
    ) -> bool {
        let attached = self.entry(pair);
        let is_listed = node.uses(pair.volume);
        attached.was_ever_in_use |= is_listed;
        // Early releases believed "not in use" only of a volume that they had once seen in use.
        let is_mounted = is_listed || (settings.needs_earlier_in_use && !attached.was_ever_in_use);
        let is_released = attached.mounted_by_node && !is_mounted;
        let change = BeliefChange::new(
            Fact::InUse,
            attached.mounted_by_node,
            is_mounted,
            node.cause,
        );
        attached.mounted_by_node = is_mounted;
        if is_released {
            attached.cause = attached.cause.max(node.cause.unwrap_or(attached.cause));
            self.changed.push(pair.volume);
        }
        self.note_belief(pair, change);
        is_released
    }

    /// Starts the force-detach timer, unless it runs.
    pub fn set_detach_request_time(&mut self, pair: Pair, now: Time) {
        self.entry(pair).detach_requested_at.get_or_insert(now);
    }

    pub fn reset_detach_request_time(&mut self, pair: Pair) {
        let attached = self.entry(pair);
        attached.detach_requested_at = None;
        attached.hold = DetachHold::NotHeld;
    }

    /// It is false if it was held so already.
    pub fn hold_detach(&mut self, pair: Pair, hold: DetachHold) -> bool {
        std::mem::replace(&mut self.entry(pair).hold, hold) != hold
    }

    /// Makes a record the cause of what the controller next does about the attachment, if it knows of one.
    pub fn set_cause(&mut self, pair: Pair, cause: RecordId) {
        if let Some(attached) = self.volumes.get_mut(pair) {
            attached.cause = cause;
        }
    }

    pub fn add_volume_to_report_as_attached(&mut self, pair: Pair, cause: RecordId) {
        let report = self.reports.slot(pair.node);
        if let Err(index) = report.volumes.binary_search(&pair.volume) {
            report.volumes.insert(index, pair.volume);
            report.cause = Some(cause);
            self.stale_reports.insert(pair.node);
        }
    }

    pub fn remove_volume_from_report_as_attached(&mut self, pair: Pair, cause: RecordId) {
        let report = self.reports.slot(pair.node);
        if let Ok(index) = report.volumes.binary_search(&pair.volume) {
            report.volumes.remove(index);
            report.cause = Some(cause);
            self.stale_reports.insert(pair.node);
        }
    }

    /// Upstream's `GetVolumesToReportAttachedForNode`, after which the report counts as written.
    pub fn take_report(&mut self, node: NodeId) -> Report {
        self.stale_reports.remove(&node);
        self.reports.slot(node).clone()
    }

    pub fn set_node_status_update_needed(&mut self, node: NodeId) {
        self.stale_reports.insert(node);
    }

    /// A Node that has been made anew lists nothing.
    pub fn note_node_added(&mut self, node: NodeId) {
        if !self.reports.slot(node).volumes.is_empty() {
            self.set_node_status_update_needed(node);
        }
    }

    pub(super) fn take_changed(&mut self) -> Vec<VolumeId> {
        std::mem::take(&mut self.changed)
    }

    #[inline]
    pub(super) fn record_beliefs(&mut self, env: &mut Env) {
        if self.unrecorded.is_empty() {
            return;
        }
        for (pair, change) in self.unrecorded.drain(..) {
            env.emit(change.record(Source::Controller, env.pair_subject(pair)));
        }
    }

    fn note_belief(&mut self, pair: Pair, change: Option<BeliefChange>) {
        self.unrecorded.extend(change.map(|change| (pair, change)));
    }

    fn entry(&mut self, pair: Pair) -> &mut AttachedVolume {
        self.volumes
            .get_mut(pair)
            .expect("the volume is in the actual state")
    }
}

fn belief(state: Option<AttachState>) -> Belief {
    match state {
        None => Belief::No,
        Some(AttachState::Uncertain) => Belief::Uncertain,
        Some(AttachState::Attached) => Belief::Yes,
    }
}
