//! The last refusal, which holds for the pods that are like its pod. Without it, each of a workload's
//! Pending pods would cost a look at every node, and not only at those that have changed.
//! `--poll` does without it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::filters::{Filters, Snapshot};
use crate::ids::{IdVec, Name, NodeId, VolumeId};
use crate::model::api::{ClaimPhase, Owner, Pod, PodSpec};
use crate::model::record::{Misfit, Plugin, Refusal};

#[derive(Clone)]
pub(super) struct LastRefusal {
    layout: u64,
    spec: Arc<PodSpec>,
    owner: Option<Owner>,
    disks: Disks,
    /// The volumes of the pods that have, or lately had, a node. One of those takes no further slot there.
    held: FxHashSet<VolumeId>,
    misfits: Misfits,
    reasons: Vec<Refusal>,
}

type Disks = SmallVec<[(Plugin, Name, bool); 2]>;

/// Why each node does not fit. One that is not registered has None.
pub(super) type Misfits = IdVec<NodeId, Option<Misfit>>;

/// How many nodes each reason rules out.
pub(super) fn reasons(misfits: &Misfits) -> Vec<Refusal> {
    let mut counts: BTreeMap<Misfit, u32> = BTreeMap::new();
    for &misfit in misfits.values().flatten() {
        *counts.entry(misfit).or_default() += 1;
    }
    let refusal = |(misfit, count)| Refusal::Nodes { count, misfit };
    counts.into_iter().map(refusal).collect()
}

impl LastRefusal {
    /// None if the reasons may be this pod's alone.
    pub fn new(cluster: Snapshot<'_>, pod: &Pod, misfits: Misfits) -> Option<Self> {
        let is_common = |&misfit: &Misfit| pod.claims.is_empty() || misfit < Misfit::VolumeAffinity;
        pod.owner
            .filter(|_| misfits.values().flatten().all(is_common))?;
        let held = held_on(cluster, cluster.api.nodes().map(|(node, _)| node)).collect();
        Some(Self {
            layout: cluster.api.layout(),
            spec: pod.spec.clone(),
            owner: pod.owner,
            disks: own_disks(cluster, pod, &held)?,
            held,
            reasons: reasons(&misfits),
            misfits,
        })
    }

    /// None if it may not hold for this pod.
    pub fn reasons_for(&mut self, cluster: Snapshot<'_>, pod: &Pod) -> Option<Vec<Refusal>> {
        if !self.is_alike(cluster, pod) {
            return None;
        }
        if self.layout != cluster.api.layout() {
            let changed = cluster.api.nodes_changed_since(self.layout)?;
            self.held.extend(held_on(cluster, changed.iter().copied()));
            // One of its own volumes may be among those.
            if !self.is_alike(cluster, pod) {
                return None;
            }
            self.judge_again(cluster, pod, &changed)?;
        }
        Some(self.reasons.clone())
    }

    fn is_alike(&self, cluster: Snapshot<'_>, pod: &Pod) -> bool {
        Arc::ptr_eq(&self.spec, &pod.spec)
            && self.owner == pod.owner
            && own_disks(cluster, pod, &self.held).as_ref() == Some(&self.disks)
    }

    /// None if one of the nodes now fits, or if a change on them may bear on another.
    fn judge_again(&mut self, cluster: Snapshot<'_>, pod: &Pod, nodes: &[NodeId]) -> Option<()> {
        let is_of_node =
            |misfit: &Misfit| *misfit < Misfit::VolumeAffinity && *misfit != Misfit::OncePod;
        if !self.misfits.values().flatten().all(is_of_node) {
            return None;
        }
        let (filters, mut misfits) = (Filters::new(cluster, pod), self.misfits.clone());
        for &id in nodes {
            misfits[id] = match cluster.api.node(id) {
                Some(node) => Some(filters.judge(id, node).err().filter(is_of_node)?),
                None => None,
            };
        }
        self.layout = cluster.api.layout();
        self.reasons = reasons(&misfits);
        self.misfits = misfits;
        Some(())
    }
}

fn held_on(
    cluster: Snapshot<'_>,
    nodes: impl Iterator<Item = NodeId>,
) -> impl Iterator<Item = VolumeId> {
    let placed = nodes.flat_map(move |node| cluster.pods_on(node));
    placed.flat_map(move |pod| cluster.api.volumes_of(pod))
}

/// The kind of each of its volumes, if that is all that the filters before volume affinity can see of them.
fn own_disks(cluster: Snapshot<'_>, pod: &Pod, held: &FxHashSet<VolumeId>) -> Option<Disks> {
    let is_bound = |key| {
        cluster
            .api
            .claim(key)
            .is_some_and(|claim| matches!(claim.phase, ClaimPhase::Bound { .. }))
    };
    if pod.tied_to.is_some() || !cluster.assumed.is_empty() || !pod.claim_keys().all(is_bound) {
        return None;
    }
    let kind = |id| {
        let volume = &cluster.env.volumes[id];
        (!held.contains(&id))
            .then(|| (volume.plugin(), volume.label.driver, volume.is_attachable()))
    };
    cluster.api.volumes_of(pod).map(kind).collect()
}
