//! What a pod without a node waits for.

use super::{Answer, Need, OPERATOR, View};
use crate::analysis::explain::Due;
use crate::ids::{NodeId, Pair};
use crate::model::api::{Binding, Claim, ClaimPhase, Node, ObjectKey, Pod};
use crate::model::controllers::sidecars::provisioning_refusal;
use crate::model::env::Call;
use crate::model::record::{Detail, Misfit, Record, Refusal, Source, What};

const SCHEDULER: &str = "the scheduler";

impl View<'_> {
    pub(super) fn placement(&self, pod: &Pod) -> Answer {
        let scheduler = &self.cluster.supervisors.scheduler;
        if scheduler.is_binding(pod.id) {
            return self
                .claims(pod)
                .behind("its volumes to be bound", SCHEDULER, None);
        }
        let Some(detail @ Detail::Unschedulable { reasons, .. }) = scheduler.refusal(pod.id) else {
            return Answer::moving().behind("a node", SCHEDULER, None);
        };
        let why = Record::new(Source::Scheduler, What::PodUnschedulable, pod.subject())
            .detail(detail.clone());
        let way_out = |reason: &Refusal| match *reason {
            Refusal::Claim { .. } => Some(self.claims(pod)),
            Refusal::Nodes { misfit, .. } => self.way_past(pod, misfit).map(Answer::need),
        };
        let answer = reasons
            .iter()
            .rev()
            .find_map(way_out)
            .or_else(|| self.coming_node(pod, reasons));
        answer.unwrap_or_else(Answer::stuck).behind(
            format!("a node ({})", why.message(self.catalog)),
            SCHEDULER,
            None,
        )
    }

    /// Whether all of a pod's claims will be there and bound.
    pub(super) fn claims(&self, pod: &Pod) -> Answer {
        let api = &self.cluster.api;
        let mut keys = pod.claim_positions().zip(pod.claim_keys());
        let is_usable = |claim: &Claim| claim.volume().is_some() && !claim.deleting;
        let Some((position, key)) =
            keys.find(|&(position, _)| !api.claims().of_pod(pod, position).is_ok_and(is_usable))
        else {
            return Answer::moving();
        };
        let claim = match api.claims().of_pod(pod, position) {
            Ok(claim) if self.is_with_provisioner(claim) => claim,
            other => {
                return Answer::stuck().behind(
                    self.remedy_for_claim(key, other.ok()),
                    OPERATOR,
                    None,
                );
            }
        };
        let refusal = claim
            .planned
            .and_then(|volume| provisioning_refusal(claim, &self.cluster.env.volumes[volume]));
        let answer = if let Some(refusal) = refusal {
            Answer::stuck().behind(
                format!("a claim that it takes ({})", refusal.text(self.catalog)),
                OPERATOR,
                None,
            )
        } else if self.cluster.sidecars.is_none() {
            self.due(Due::AttacherStart)
                .map_or_else(Answer::stuck, |_| Answer::moving())
        } else {
            let name = claim
                .planned
                .map(|volume| self.catalog.volumes[volume].name);
            self.fault(
                &[Call::CreateVolume],
                claim.selected_node.unwrap_or(NodeId(0)),
                name,
            )
            .unwrap_or_else(Answer::moving)
        };
        answer.behind("a volume to be made", "the external provisioner", None)
    }

    fn is_with_provisioner(&self, claim: &Claim) -> bool {
        let is_handed_over = claim.is_requested || claim.selected_node.is_some();
        is_handed_over
            && claim.phase == ClaimPhase::Pending
            && !claim.deleting
            && self.cluster.api.class(claim.spec.class).is_some()
    }

    fn remedy_for_claim(&self, key: ObjectKey, claim: Option<&Claim>) -> String {
        let (api, name) = (&self.cluster.api, self.catalog.text(key.name));
        let Some(claim) = claim else {
            return "that claim to be created and bound".to_owned();
        };
        let class = self.catalog.text(claim.spec.class);
        match claim.spec.binding {
            _ if claim.deleting => format!(
                "claim {name} to be made again, once no pod that has a node holds the old one"
            ),
            _ if claim.phase == ClaimPhase::Lost => {
                format!("claim {name} to be made again, since its PersistentVolume is gone")
            }
            Binding::Named(volume)
            | Binding::AtOnce {
                existing: Some(volume),
                ..
            } => {
                let todo = if api.persistent_volume(volume).is_some() {
                    "have its claimRef cleared, since it is Released or kept for another claim"
                } else {
                    "be created"
                };
                format!("PersistentVolume {} to {todo}", self.catalog.text(volume))
            }
            _ if api.class(claim.spec.class).is_none() => {
                format!("StorageClass {class} to be created")
            }
            _ if api.delaying_class(claim).is_some() => format!(
                "a pod without a nodeName to use claim {name}, which waits for its first consumer"
            ),
            _ => format!("a free PersistentVolume of class {class} that suits claim {name}"),
        }
    }

    /// What would have to leave for this reason to go away.
    fn way_past(&self, pod: &Pod, misfit: Misfit) -> Option<Need> {
        let api = &self.cluster.api;
        let rivals: Vec<&Pod> = match misfit {
            Misfit::Full => {
                let freeing = self.freeing.get_or_init(|| {
                    let with_way = |node| Some((node, self.next_free_slot(node)?));
                    self.catalog.nodes.ids().filter_map(with_way).collect()
                });
                let own = freeing.iter().find(|(node, _)| pod.spec.allows(*node));
                return own.map(|&(_, need)| need);
            }
            Misfit::OncePod => pod.claim_keys().flat_map(|key| api.users_of(key)).collect(),
            Misfit::PodAntiAffinity
            | Misfit::Repelled
            | Misfit::HostPort
            | Misfit::DiskConflict => {
                let siblings = pod.owner.and_then(|owner| api.workload(owner.workload));
                siblings
                    .into_iter()
                    .flat_map(|own| &own.pods)
                    .filter_map(|&other| api.pod(other))
                    .collect()
            }
            _ => return None,
        };
        let placed = || {
            rivals
                .iter()
                .filter(|other| other.node.is_some() && !other.status.is_finished())
        };
        let leaving = placed().find(|other| other.deletion.is_some());
        leaving
            .or_else(|| placed().find(|other| self.replacer(other).is_some()))
            .map(|other| Need::Leave(other.id))
    }

    /// A node that is starting, or that has just lost a taint.
    fn coming_node(&self, pod: &Pod, reasons: &[Refusal]) -> Option<Answer> {
        let is_coming = |&node: &NodeId| {
            let dues = [Due::PowerOn(node), Due::KubeletStart(node), Due::Heal(node)];
            dues.into_iter().any(|due| self.due(due).is_some())
                || self
                    .cluster
                    .kubelet(node)
                    .is_some_and(|kubelet| !kubelet.workers().has_synced())
        };
        let coming = self
            .coming
            .get_or_init(|| self.catalog.nodes.ids().filter(is_coming).collect());
        if let Some(&node) = coming.iter().find(|&&node| pod.spec.allows(node)) {
            return Some(self.outage(node).unwrap_or_else(Answer::moving));
        }
        let were_closed = reasons.iter().map(|reason| match *reason {
            Refusal::Nodes {
                count,
                misfit: Misfit::Cordoned | Misfit::Tainted,
            } => count as usize,
            _ => 0,
        });
        let is_closed = |(_, node): &(NodeId, &Node)| !node.is_tolerated_by(&pod.spec);
        let closed = self.cluster.api.nodes().filter(is_closed);
        let were_closed = were_closed.sum();
        (closed.take(were_closed).count() < were_closed).then(Answer::moving)
    }

    /// The likeliest way for a node to get room for another disk.
    pub(super) fn next_free_slot(&self, node: NodeId) -> Option<Need> {
        let api = &self.cluster.api;
        let pairs = self
            .cluster
            .storage
            .links()
            .on_node(node)
            .iter()
            .map(|&volume| Pair { volume, node });
        let unwanted = pairs
            .into_iter()
            .find(|&pair| !self.cluster.is_wanted(pair))
            .map(Need::Detach);
        let has_disks = |pod: &&Pod| api.volumes_of(pod).next().is_some();
        let leaving = || {
            api.pods_on(node)
                .filter(has_disks)
                .find(|pod| pod.deletion.is_some())
        };
        unwanted.or_else(|| leaving().map(|pod| Need::Leave(pod.id)))
    }
}
