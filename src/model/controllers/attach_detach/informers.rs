//! What the controller makes of the changes that its watches bring.

use smallvec::SmallVec;

use super::{AttachDetach, Demand};
use crate::ids::{NodeId, Pair, VolumeId};
use crate::model::api::{Node, ObjectKey, Pod, VolumeAttachment};
use crate::model::controllers::Context;
use crate::model::record::{Record, Source, What};

impl AttachDetach {
    /// A pod counts by its API status, so a Terminating pod on a dead node wants its volumes for ever.
    pub(super) fn pod_changed(&mut self, cx: &mut Context, pod: Pod, exists: bool) {
        let Some(node) = pod.node else { return };
        let had = self.pods.remove(&pod.id).unwrap_or_default();
        let is_over = !exists
            || (self.settings.controller.releases_terminated && pod.is_terminated(&pod.status));
        let mut has = if is_over {
            SmallVec::new()
        } else {
            had.clone()
        };
        for volume in cx
            .api
            .volumes_of(&pod)
            .filter(|_| !is_over && self.nodes[node].is_managed)
        {
            if cx.env.volumes[volume].is_attachable() && !has.contains(&volume) {
                has.push(volume);
            }
        }
        let mut emit = |what, volume: VolumeId| {
            let subject = cx.env.pair_subject(Pair { volume, node }).pod(pod.id);
            cx.env
                .emit(Record::new(Source::Controller, what, subject).because(pod.cause))
        };
        for &volume in has.iter().filter(|volume| !had.contains(volume)) {
            let cause = emit(What::VolumeWanted, volume);
            let new = || Demand {
                pods: SmallVec::new(),
                is_conflict_reported: false,
                cause,
            };
            self.desired
                .get_or_insert_with(Pair { volume, node }, new)
                .pods
                .push(pod.id);
            self.touch(volume);
        }
        for &volume in had.iter().filter(|_| is_over) {
            let (pair, cause) = (Pair { volume, node }, emit(What::VolumeUnwanted, volume));
            let demand = self
                .desired
                .get_mut(pair)
                .expect("a pod's volumes are entered while it lists them");
            demand.pods.retain(|other| *other != pod.id);
            if demand.pods.is_empty() {
                self.desired.remove(pair);
                self.actual
                    .get_mut(pair)
                    .into_iter()
                    .for_each(|attachment| attachment.cause = cause);
                self.touch(volume);
            }
        }
        if !has.is_empty() {
            self.pods.insert(pod.id, has);
        }
        if !is_over
            && pod
                .claims
                .iter()
                .any(|&(position, _)| cx.api.volume_of(&pod, position as usize).is_none())
        {
            self.waiting_for_claims.insert(pod.id, pod);
        } else {
            self.waiting_for_claims.remove(&pod.id);
        }
    }

    /// A claim that was not bound is skipped in silence, until this.
    pub(super) fn claim_changed(&mut self, cx: &mut Context, key: ObjectKey) {
        let uses = |pod: &&Pod| {
            pod.key.namespace == key.namespace && pod.claims.iter().any(|claim| claim.1 == key.name)
        };
        for pod in self
            .waiting_for_claims
            .values()
            .filter(uses)
            .cloned()
            .collect::<Vec<_>>()
        {
            self.pod_changed(cx, pod, true);
        }
    }

    /// Every Node event says, for each of the node's attachments, whether it is in use. A deleted
    /// Node's last word stands.
    pub(super) fn node_changed(&mut self, id: NodeId, node: Option<Node>) {
        let view = &mut self.nodes[id];
        if view.cached.is_none() && !view.reported.is_empty() {
            self.dirty_nodes.insert(id);
        }
        view.is_managed |= node.as_ref().is_some_and(|node| node.managed);
        for volume in self.actual.on_node(id).to_vec() {
            let pair = Pair { volume, node: id };
            self.detaches.mark(pair);
            let Some((attachment, node)) = self.actual.get_mut(pair).zip(node.as_ref()) else {
                continue;
            };
            attachment.was_ever_in_use |= node.uses(volume);
            let in_use = node.uses(volume)
                || (self.settings.controller.needs_earlier_in_use && !attachment.was_ever_in_use);
            if std::mem::replace(&mut attachment.mounted_by_node, in_use) && !in_use {
                attachment.cause = attachment.cause.max(node.cause.unwrap_or(attachment.cause));
                self.table.expedite(volume);
                self.touch(volume);
            }
        }
        self.nodes[id].cached = node;
    }

    pub(super) fn attachment_changed(
        &mut self,
        cx: &mut Context,
        pair: Pair,
        seen: Option<VolumeAttachment>,
    ) {
        let was_attached = self
            .attachments
            .set(pair, seen.clone())
            .is_some_and(|old| old.attached);
        let is_settled = seen
            .as_ref()
            .is_none_or(|seen| seen.attached && !was_attached);
        if is_settled && self.table.expedite(pair.volume) {
            self.touch(pair.volume);
        }
        if !self.settings.csi.polls_attachment {
            self.observe_attachment(cx, pair, seen.as_ref());
        }
    }
}
