//! Where a belief about a volume differs from the truth.

use super::gather::{Place, is_attached, mount_dir};
use super::view::namespace_label;
use crate::analysis::explain::words::counted;
use crate::ids::{Pair, PodId};
use crate::linux::NamespaceId;
use crate::model::cluster::Cluster;
use crate::model::controllers::attach_detach::AttachState;
use crate::model::kubelet::MountState;
use crate::model::node::{Machine, Maker};
use crate::model::record::{Plugin, VolumeRef};

/// An uncertain belief is never wrong, since it claims nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Disagreement {
    ControllerBelievesAttached,
    ControllerMissesAttachment,
    NodeReportsAttached,
    NodeOmitsInUse,
    AttachmentSaysAttached,
    AttachmentSaysDetached,
    KubeletBelievesAttached,
    KubeletBelievesStaged,
    KubeletMissesStaging,
    KubeletBelievesMounted(PodId),
    KubeletMissesMount(PodId),
    /// This many mounts have propagated from a container to the host.
    SpreadToHost(usize),
    MountBroken,
    ContainerLostMount(PodId),
    /// The host has unmounted it, and this namespace has not.
    HiddenCopy(NamespaceId),
}

pub(super) fn find(cluster: &Cluster, place: &Place) -> Vec<Disagreement> {
    let mut found = Vec::new();
    if let Some(pair) = place.attachable(cluster) {
        about_attachment(cluster, place, pair, &mut found);
    }
    if cluster
        .kubelet(place.node)
        .is_some_and(|kubelet| kubelet.volumes().manager().is_some())
    {
        about_kubelet(cluster, place, &mut found);
    }
    about_mounts(&cluster.machines[place.node], place, &mut found);
    found.dedup();
    found
}

fn about_attachment(cluster: &Cluster, place: &Place, pair: Pair, found: &mut Vec<Disagreement>) {
    use Disagreement::*;
    let (is_attached, node) = (
        cluster.storage.is_attached(pair),
        cluster.api.node(pair.node),
    );
    let is_managed = node.is_some_and(|node| node.managed);
    let controller = cluster
        .controller
        .as_ref()
        .filter(|controller| controller.is_synced());
    let believed = controller.and_then(|controller| controller.actual().get(pair));
    let object = cluster.api.attachments().get(pair);
    let is_mounted = place
        .host_mounts(&cluster.machines[pair.node])
        .next()
        .is_some();
    let rules = [
        (
            !is_attached
                && believed.is_some_and(|believed| believed.state == AttachState::Attached),
            ControllerBelievesAttached,
        ),
        (
            is_attached && is_managed && controller.is_some() && believed.is_none(),
            ControllerMissesAttachment,
        ),
        (
            !is_attached && node.is_some_and(|node| node.reports_attached(pair.volume)),
            NodeReportsAttached,
        ),
        (
            is_mounted && is_managed && node.is_some_and(|node| !node.uses(pair.volume)),
            NodeOmitsInUse,
        ),
        (
            !is_attached && object.is_some_and(|object| object.attached),
            AttachmentSaysAttached,
        ),
        (
            is_attached && object.is_some_and(|object| !object.attached),
            AttachmentSaysDetached,
        ),
        (
            !is_attached && place.is_known && !is_only_rebuilt(place),
            KubeletBelievesAttached,
        ),
    ];
    found.extend(
        rules
            .into_iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, disagreement)| disagreement),
    );
}

/// Reconstruction enters a volume so that it can be unmounted, without claiming that it is attached.
fn is_only_rebuilt(place: &Place) -> bool {
    let mut beliefs = place
        .believed
        .iter()
        .map(|entry| entry.2)
        .chain([place.device])
        .filter(|state| state.may_be_mounted())
        .peekable();
    beliefs.peek().is_some() && beliefs.all(|belief| belief == MountState::Reconstructed)
}

fn about_kubelet(cluster: &Cluster, place: &Place, found: &mut Vec<Disagreement>) {
    let machine = &cluster.machines[place.node];
    let facts = place.volume.id.map(|id| &cluster.env.volumes[id]);
    let stages =
        facts.is_some_and(|volume| volume.plugin() != Plugin::Csi || volume.storage.stages);
    let is_staged = place
        .host_mounts(machine)
        .any(|(_, maker)| matches!(maker, Maker::Device { .. }));
    match (place.device, is_staged) {
        (MountState::Mounted, false) if stages => found.push(Disagreement::KubeletBelievesStaged),
        (MountState::NotMounted, true) => found.push(Disagreement::KubeletMissesStaging),
        _ => {}
    }
    for &(pod, volume, belief) in &place.believed {
        if belief == MountState::Mounted && !is_set_up(cluster, machine, pod, volume) {
            found.push(Disagreement::KubeletBelievesMounted(pod));
        }
    }
    for (_, maker) in place.host_mounts(machine) {
        if let Maker::Pod { pod, .. } | Maker::SubPath { pod, .. } = maker
            && place.believed.iter().all(|entry| entry.0 != pod)
            && !found.contains(&Disagreement::KubeletMissesMount(pod))
        {
            found.push(Disagreement::KubeletMissesMount(pod));
        }
    }
}

/// Whether a pod's volume is there: as a mount, or for the kinds that are only a directory, as that.
fn is_set_up(cluster: &Cluster, machine: &Machine, pod: PodId, volume: VolumeRef) -> bool {
    let (linux, path) = (&machine.linux, mount_dir(cluster, machine.id, pod, volume));
    match volume.plugin {
        Plugin::HostPath => true,
        Plugin::ConfigMap | Plugin::EmptyDir => linux.entry(linux.host(), &path).is_ok(),
        _ => linux.mount_at(linux.host(), &path).is_some(),
    }
}

fn about_mounts(machine: &Machine, place: &Place, found: &mut Vec<Disagreement>) {
    let views = || {
        place
            .mounts
            .iter()
            .filter_map(|&mount| Some((mount, machine.linux.mount_view(mount)?)))
    };
    if views().any(|(_, view)| machine.is_dead(view.fs)) {
        found.push(Disagreement::MountBroken);
    }
    let spread = place
        .host_mounts(machine)
        .filter(|(_, maker)| matches!(maker, Maker::Container { .. }));
    found.extend(
        Some(spread.count())
            .filter(|&count| count > 0)
            .map(Disagreement::SpreadToHost),
    );
    let lost = place
        .given
        .iter()
        .filter(|(_, given)| !is_attached(machine, given.mount));
    found.extend(lost.map(|&(pod, _)| Disagreement::ContainerLostMount(pod)));
    if place.host_mounts(machine).next().is_none() && place.given.is_empty() {
        found.extend(
            views()
                .filter_map(|(_, view)| view.namespace)
                .next()
                .map(Disagreement::HiddenCopy),
        );
    }
}

impl Disagreement {
    /// Whether it is wrong even while an operation is under way.
    pub fn is_harm(self) -> bool {
        matches!(self, Self::MountBroken | Self::ContainerLostMount(_))
    }

    pub fn text(self, cluster: &Cluster, place: &Place) -> String {
        let name = |pod| cluster.env.catalog.pod_name(pod);
        match self {
            Self::ControllerBelievesAttached => {
                "The controller believes it attached, and it is not.".into()
            }
            Self::ControllerMissesAttachment => {
                "It is attached, and the controller does not know.".into()
            }
            Self::NodeReportsAttached => "volumesAttached lists it, and it is not attached.".into(),
            Self::NodeOmitsInUse => "It is mounted, and volumesInUse does not list it.".into(),
            Self::AttachmentSaysAttached => {
                "The VolumeAttachment says attached, and it is not.".into()
            }
            Self::AttachmentSaysDetached => {
                "It is attached, and the VolumeAttachment says not.".into()
            }
            Self::KubeletBelievesAttached => {
                "The kubelet believes it attached, and it is not.".into()
            }
            Self::KubeletBelievesStaged => {
                "The kubelet believes its device mounted, and it is not.".into()
            }
            Self::KubeletMissesStaging => {
                "Its device is mounted, and the kubelet does not know.".into()
            }
            Self::KubeletBelievesMounted(pod) => {
                format!(
                    "The kubelet believes it mounted for {}, and on the host it is not.",
                    name(pod)
                )
            }
            Self::KubeletMissesMount(pod) => {
                format!(
                    "It is mounted for {}, and the kubelet does not know.",
                    name(pod)
                )
            }
            Self::SpreadToHost(count) => {
                format!(
                    "The host has {} of it that a container made, and the kubelet does not know.",
                    counted(count, "mount")
                )
            }
            Self::MountBroken => "It looks mounted, but its device or server is gone.".into(),
            Self::ContainerLostMount(pod) => {
                format!("A running container of {} has lost it.", name(pod))
            }
            Self::HiddenCopy(namespace) => format!(
                "The host's mount table no longer shows it, and it is still mounted in {}.",
                namespace_label(cluster, place.node, namespace)
            ),
        }
    }
}
