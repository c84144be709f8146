//! The filters about volumes: upstream's VolumeRestrictions, NodeVolumeLimits and VolumeBinding.

use smallvec::SmallVec;

use super::filters::{Snapshot, require};
use crate::ids::{Name, NodeId, VolumeId};
use crate::model::api::{Api, ClaimPhase, Node, ObjectKey, Pod, VolumeSource};
use crate::model::env::{Access, Volume};
use crate::model::record::{ClaimProblem, Misfit, Plugin, Refusal};

/// What a claim that waited for its first consumer gets.
pub struct Provision {
    pub claim: ObjectKey,
    /// A free PersistentVolume, or None for a new one.
    pub existing: Option<Name>,
}

/// What takes one of a node's slots for a driver.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Volume(VolumeId),
    UnboundClaim(ObjectKey),
}

/// The test that comes before any node is looked at.
pub fn check_claims(api: &Api, pod: &Pod) -> Result<(), Refusal> {
    for (position, key) in pod.claim_positions().zip(pod.claim_keys()) {
        let problem = match api.claims().of_pod(pod, position) {
            Err(problem) => problem,
            Ok(claim) if claim.phase == ClaimPhase::Lost => ClaimProblem::Lost,
            Ok(claim) if claim.deleting => ClaimProblem::Deleting,
            Ok(claim)
                if claim.phase == ClaimPhase::Pending && api.delaying_class(claim).is_none() =>
            {
                ClaimProblem::Unbound
            }
            Ok(_) => continue,
        };
        return Err(Refusal::Claim {
            name: key.name,
            problem,
        });
    }
    Ok(())
}

pub(super) fn check_restrictions(
    cluster: Snapshot<'_>,
    pod: &Pod,
    node: NodeId,
) -> Result<(), Misfit> {
    for (volume, read_only) in inline_volumes(pod) {
        let conflicts = |(other, other_read_only)| {
            other == volume
                && match cluster.env.volumes[volume].plugin() {
                    Plugin::AwsEbs => true,
                    Plugin::GcePd | Plugin::Iscsi | Plugin::Rbd => !(read_only && other_read_only),
                    _ => false,
                }
        };
        require(
            !cluster
                .pods_on(node)
                .flat_map(inline_volumes)
                .any(conflicts),
            Misfit::DiskConflict,
        )?;
    }
    let is_taken = |key| {
        cluster
            .api
            .claim(key)
            .is_some_and(|claim| claim.spec.shape.modes.widest() == Access::OncePod)
            && cluster
                .api
                .users_of(key)
                .any(|other| cluster.node_of(other).is_some())
    };
    require(!pod.claim_keys().any(is_taken), Misfit::OncePod)
}

/// A node whose CSINode lacks the driver has no limit.
pub(super) fn check_limits(
    cluster: Snapshot<'_>,
    pod: &Pod,
    id: NodeId,
    node: &Node,
) -> Result<(), Misfit> {
    let Snapshot {
        env, api, settings, ..
    } = cluster;
    let kind = |volume: &Volume| (volume.plugin(), volume.label.driver);
    for (_, volume) in slots(cluster, pod) {
        let limit = match volume.plugin() {
            Plugin::Csi if volume.inline => None,
            Plugin::Csi => {
                let entry = api.csi_node(id);
                require(
                    entry.is_some() || !api.driver(volume.label.driver).needs_registration,
                    Misfit::DriverMissing,
                )?;
                entry.and_then(|entry| entry.limit)
            }
            _ => node.attach_limit.filter(|_| volume.is_attachable()),
        };
        let Some(limit) = limit else {
            continue;
        };
        let is_alike = |(_, other): &(Slot, &Volume)| {
            kind(other) == kind(volume) && (other.plugin() != Plugin::Csi || !other.inline)
        };
        let attached = api
            .attachments()
            .on_node(id)
            .iter()
            .filter(|_| settings.scheduler.counts_attachments);
        let attached = attached.map(|&other| (Slot::Volume(other), &env.volumes[other]));
        let alike = |pod| slots(cluster, pod).filter(is_alike).map(|(slot, _)| slot);
        let placed = distinct(cluster.pods_on(id).flat_map(alike));
        let new = distinct(alike(pod).filter(|slot| placed.binary_search(slot).is_err()));
        // As upstream, a new volume whose VolumeAttachment lingers on the node counts twice.
        let held = distinct(
            attached
                .filter(is_alike)
                .map(|(slot, _)| slot)
                .chain(placed),
        );
        require(
            new.is_empty() || held.len() + new.len() <= limit as usize,
            Misfit::Full,
        )?;
    }
    Ok(())
}

/// In order, and each once.
fn distinct(slots: impl Iterator<Item = Slot>) -> SmallVec<[Slot; 8]> {
    let mut slots: SmallVec<_> = slots.collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// Upstream's `FindPodVolumes`.
pub fn find_volumes(api: &Api, pod: &Pod, node: NodeId) -> Result<Vec<Provision>, Misfit> {
    let claims = || {
        pod.claim_keys()
            .filter_map(|key| Some((key, api.claim(key)?)))
    };
    let mut bound = claims().filter_map(|(_, claim)| api.volume_of_claim(claim));
    require(
        bound.all(|volume| volume.spec.nodes.contains(node)),
        Misfit::VolumeAffinity,
    )?;
    let mut provisions: Vec<Provision> = Vec::new();
    for (key, claim) in claims().filter(|(_, claim)| claim.phase == ClaimPhase::Pending) {
        if provisions.iter().any(|earlier| earlier.claim == key) {
            continue;
        }
        require(
            claim.selected_node.is_none_or(|own| own == node),
            Misfit::NoVolume,
        )?;
        let is_untaken = |name| {
            provisions
                .iter()
                .all(|earlier| earlier.existing != Some(name))
        };
        let mut free = api
            .free_volumes_for(&claim.spec)
            .filter(|_| claim.selected_node.is_none());
        let existing = free
            .find(|&(name, volume)| volume.nodes.contains(node) && is_untaken(name))
            .map(|(name, _)| name);
        let can_provision = api
            .delaying_class(claim)
            .is_some_and(|class| class.provisions.is_some() && class.nodes.contains(node));
        require(existing.is_some() || can_provision, Misfit::NoVolume)?;
        provisions.push(Provision {
            claim: key,
            existing,
        });
    }
    Ok(provisions)
}

/// Each with whether the pod only reads it.
fn inline_volumes(pod: &Pod) -> impl Iterator<Item = (VolumeId, bool)> {
    pod.spec
        .volumes
        .iter()
        .filter_map(|volume| match volume.source {
            VolumeSource::Inline { volume, read_only } => Some((volume, read_only)),
            _ => None,
        })
}

/// A pod's disks and shares. An unbound claim counts as what its class would provision.
fn slots<'a>(cluster: Snapshot<'a>, pod: &'a Pod) -> impl Iterator<Item = (Slot, &'a Volume)> {
    let Snapshot { env, api, .. } = cluster;
    let unbound = pod.claim_keys().filter_map(|key| {
        let claim = api
            .claim(key)
            .filter(|claim| claim.phase == ClaimPhase::Pending)?;
        Some((
            Slot::UnboundClaim(key),
            api.delaying_class(claim)?.provisions.as_ref()?,
        ))
    });
    api.volumes_of(pod)
        .map(|volume| (Slot::Volume(volume), &env.volumes[volume]))
        .chain(unbound)
}
