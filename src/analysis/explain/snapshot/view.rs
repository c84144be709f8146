//! The parts of a snapshot, with names in place of ids.

use serde::Serialize;

use super::gather::{Place, Work};
use super::{Seconds, Standing};
use crate::ids::{NodeId, Pair, PodId};
use crate::linux::{Health, MountId, NamespaceId};
use crate::model::api::Readiness;
use crate::model::cluster::Cluster;
use crate::model::controllers::attach_detach::{AttachState, Decision};
use crate::model::env::Process;
use crate::model::kubelet::MountState;
use crate::model::node::Maker;
use crate::model::record::{Source, WaitReason};

/// Mounts that double come in tens of thousands.
const MOUNTS_MAX: usize = 12;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeView {
    pub name: String,
    /// As the API has it: `Ready`, `NotReady`, `Unknown`, or `Absent` without a Node object.
    pub condition: &'static str,
    pub taints: Vec<String>,
    pub powered: bool,
    pub kubelet_running: bool,
    pub reaches_api: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VolumeView {
    pub volume: String,
    pub plugin: &'static str,
    pub node: String,
    #[serde(skip)]
    pub node_id: NodeId,
    /// The pod, for a volume that is only that pod's.
    pub pod: Option<String>,
    pub standing: Standing,
    pub disagreements: Vec<String>,
    /// None if the controller is down, or does not handle this volume on this node.
    pub controller: Option<ControllerView>,
    pub api: ApiView,
    /// None if the kubelet is down, or has no volume manager.
    pub kubelet: Option<KubeletView>,
    pub operations: Vec<OperationView>,
    pub truth: Truth,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ControllerView {
    /// The pods for which its desired state has the volume.
    pub desired: Vec<String>,
    /// `attached` or `uncertain`.
    pub actual: Option<&'static str>,
    pub mounted_by_node: bool,
    pub detach_held: bool,
    pub force_detach_at: Option<Seconds>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ApiView {
    pub pods: Vec<PodState>,
    /// Whether each of the Node's lists has it. None for a volume that needs no attach.
    pub volumes_in_use: Option<bool>,
    pub volumes_attached: Option<bool>,
    pub volume_attachment: Option<AttachmentView>,
}

#[derive(Clone, Debug, Serialize)]
pub struct AttachmentView {
    pub attached: bool,
    pub deleting: bool,
    pub error: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PodState {
    pub pod: String,
    pub state: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub struct KubeletView {
    pub desired: Vec<String>,
    /// Whether its actual state has the volume. None for a volume that needs no attach.
    pub attached: Option<bool>,
    /// `mounted`, `uncertain` or `reconstructed`, like each of the mounts.
    pub device: Option<&'static str>,
    pub mounts: Vec<PodState>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OperationView {
    pub source: &'static str,
    pub what: &'static str,
    pub pod: Option<String>,
    pub running_since: Option<Seconds>,
    pub hangs: bool,
    pub failures: u32,
    pub retry_at: Option<Seconds>,
    /// The backoff that the last failure set, in seconds.
    pub retry_after: Option<f64>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Truth {
    /// The nodes that have the disk. None for a volume that needs no attach.
    pub attached_to: Option<Vec<String>>,
    /// On this node, in all namespaces.
    pub mount_count: usize,
    /// The first of them, those that block an operation before the others.
    pub mounts: Vec<MountSeen>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MountSeen {
    /// As in mountinfo.
    pub id: u64,
    pub namespace: String,
    pub path: String,
    /// The path with the kubelet's root directory, UIDs and hashes cut short.
    #[serde(skip)]
    pub short_path: String,
    pub broken: bool,
    pub hung: bool,
    pub open_files: usize,
    /// Whether it makes one of the operations fail.
    pub blocks: bool,
}

impl NodeView {
    pub(super) fn new(cluster: &Cluster, id: NodeId) -> Self {
        let (catalog, node) = (&cluster.env.catalog, cluster.api.node(id));
        let taints = node.iter().flat_map(|node| &node.taints);
        Self {
            name: catalog.node_name(id).into(),
            condition: node.map_or("Absent", |node| match node.ready {
                Readiness::True => "Ready",
                Readiness::False => "NotReady",
                Readiness::Unknown => "Unknown",
            }),
            taints: taints
                .map(|(taint, _)| catalog.text(taint.key).into())
                .collect(),
            powered: cluster.machines[id].is_powered(),
            kubelet_running: cluster.kubelet(id).is_some(),
            reaches_api: cluster.api.is_reachable(Process::Kubelet(id)),
        }
    }

    pub fn is_well(&self) -> bool {
        self.condition == "Ready"
            && self.taints.is_empty()
            && self.kubelet_running
            && self.reaches_api
    }
}

impl VolumeView {
    pub(super) fn new(cluster: &Cluster, place: &Place) -> Self {
        let (catalog, pair) = (&cluster.env.catalog, place.attachable(cluster));
        let name = |pod: &PodId| catalog.pod_name(*pod).to_owned();
        let has_manager = cluster
            .kubelet(place.node)
            .is_some_and(|kubelet| kubelet.volumes().manager().is_some());
        let mount = |(pod, _, belief): &(_, _, MountState)| PodState {
            pod: name(pod),
            state: word(*belief),
        };
        Self {
            volume: catalog.text(place.volume.name).into(),
            plugin: place.volume.plugin.upstream_name(),
            node: catalog.node_name(place.node).into(),
            node_id: place.node,
            pod: place.owner.as_ref().map(name),
            standing: place.standing,
            disagreements: place
                .disagreements
                .iter()
                .map(|found| found.text(cluster, place))
                .collect(),
            controller: pair.and_then(|pair| ControllerView::new(cluster, pair)),
            api: ApiView::new(cluster, place, pair),
            kubelet: has_manager.then(|| KubeletView {
                desired: place.desired.iter().map(name).collect(),
                attached: pair.map(|_| place.is_known),
                device: place.device.may_be_mounted().then(|| word(place.device)),
                mounts: place.believed.iter().map(mount).collect(),
            }),
            operations: place
                .work
                .iter()
                .map(|work| OperationView::new(cluster, work))
                .collect(),
            truth: Truth::new(cluster, place, pair),
        }
    }
}

impl ControllerView {
    fn new(cluster: &Cluster, pair: Pair) -> Option<Self> {
        let controller = cluster.controller.as_ref()?;
        let pods = controller.desired().pods(pair);
        let actual = controller.actual().get(pair);
        let is_managed = cluster.api.node(pair.node).is_some_and(|node| node.managed);
        let (is_held, force_at) = match controller.decide(&cluster.env, pair) {
            Decision::Wait(WaitReason::InUse { until }) => (true, until),
            _ => (false, None),
        };
        (is_managed || !pods.is_empty() || actual.is_some()).then(|| Self {
            desired: pods
                .iter()
                .map(|&pod| cluster.env.catalog.pod_name(pod).into())
                .collect(),
            actual: actual.map(|actual| match actual.state {
                AttachState::Uncertain => "uncertain",
                AttachState::Attached => "attached",
            }),
            mounted_by_node: actual.is_some_and(|actual| actual.mounted_by_node),
            detach_held: is_held,
            force_detach_at: force_at.map(Seconds),
        })
    }
}

impl ApiView {
    fn new(cluster: &Cluster, place: &Place, pair: Option<Pair>) -> Self {
        let (catalog, node) = (&cluster.env.catalog, cluster.api.node(place.node));
        let state = |id, state| PodState {
            pod: catalog.pod_name(id).into(),
            state,
        };
        Self {
            pods: place
                .pods
                .iter()
                .map(|pod| state(pod.id, pod.status_word()))
                .collect(),
            volumes_in_use: pair.map(|pair| node.is_some_and(|node| node.uses(pair.volume))),
            volumes_attached: pair
                .map(|pair| node.is_some_and(|node| node.reports_attached(pair.volume))),
            volume_attachment: pair
                .and_then(|pair| cluster.api.attachments().get(pair))
                .map(|object| {
                    let error = object
                        .detach_error
                        .as_ref()
                        .or(object.attach_error.as_ref());
                    let error = error.map(|error| error.text(catalog));
                    AttachmentView {
                        attached: object.attached,
                        deleting: object.deleting,
                        error,
                    }
                }),
        }
    }
}

impl OperationView {
    fn new(cluster: &Cluster, work: &Work) -> Self {
        let (catalog, last) = (&cluster.env.catalog, work.streak.map(|streak| &streak.last));
        let delay = last.and_then(|last| last.retry_after);
        Self {
            source: if work.source == Source::Controller {
                "controller"
            } else {
                "kubelet"
            },
            what: work.what.name(),
            pod: work.pod.map(|pod| catalog.pod_name(pod).into()),
            running_since: work.since.map(Seconds),
            hangs: work.blocked_by.is_some(),
            failures: work.streak.map_or(0, |streak| streak.failures),
            retry_at: last
                .zip(delay)
                .filter(|_| work.since.is_none())
                .map(|(last, d)| Seconds(last.at + d)),
            retry_after: delay.map(|delay| delay.seconds()),
            error: last.and_then(|last| last.error_text(catalog)),
        }
    }
}

impl Truth {
    fn new(cluster: &Cluster, place: &Place, pair: Option<Pair>) -> Self {
        let linux = &cluster.machines[place.node].linux;
        let mut mounts: Vec<_> = place.mounts.iter().copied().collect();
        mounts.sort_by_key(|&mount| {
            let is_elsewhere =
                linux.mount_view(mount).and_then(|view| view.namespace) != Some(linux.host());
            (!place.blockers.contains(&mount), is_elsewhere)
        });
        let holders = |pair: Pair| {
            let nodes = cluster.storage.links().of_volume(pair.volume);
            nodes
                .map(|(node, _)| cluster.env.catalog.node_name(node).into())
                .collect()
        };
        let seen = mounts
            .iter()
            .take(MOUNTS_MAX)
            .filter_map(|&mount| MountSeen::new(cluster, place, mount));
        Self {
            attached_to: pair.map(holders),
            mount_count: mounts.len(),
            mounts: seen.collect(),
        }
    }
}

impl MountSeen {
    fn new(cluster: &Cluster, place: &Place, mount: MountId) -> Option<Self> {
        let machine = &cluster.machines[place.node];
        let (linux, view) = (&machine.linux, machine.linux.mount_view(mount)?);
        let path = linux
            .mount_path(mount)
            .unwrap_or_default()
            .display(&cluster.env.catalog.names)
            .to_string();
        Some(Self {
            id: linux.mount_number(mount),
            namespace: namespace_label(cluster, place.node, view.namespace?),
            short_path: short_path(cluster, &path),
            path,
            broken: machine.is_dead(view.fs),
            hung: linux.health(view.fs) == Health::Hung,
            open_files: linux.handles_on(mount),
            blocks: place.blockers.contains(&mount),
        })
    }
}

/// Whose a mount namespace is: `host`, `container web/app`, `the kubelet's container`.
pub fn namespace_label(cluster: &Cluster, node: NodeId, namespace: NamespaceId) -> String {
    let (machine, catalog) = (&cluster.machines[node], &cluster.env.catalog);
    let root = machine
        .linux
        .mounts(namespace)
        .next()
        .and_then(|mount| machine.origin(mount));
    match (
        machine.container_in(namespace),
        machine.namespace_number(namespace),
    ) {
        _ if namespace == machine.linux.host() => "host".into(),
        (Some((pod, container)), _) => {
            format!(
                "container {}/{}",
                catalog.pod_name(pod),
                catalog.text(container)
            )
        }
        (_, Some(number)) => format!("namespace {number}"),
        _ if root.is_some_and(|root| root.maker == Maker::Kubelet) => {
            "the kubelet's container".into()
        }
        _ => "another namespace".into(),
    }
}

/// A path of the kubelet's as a reader needs it: `…/pods/<web>/volumes/csi/data/mount`.
pub fn short_path(cluster: &Cluster, path: &str) -> String {
    let catalog = &cluster.env.catalog;
    let pod_of = |uid: &str| {
        let uid = catalog.names.find(uid)?;
        cluster.api.find_uid(uid).or_else(|| {
            catalog
                .pods
                .iter()
                .find(|(_, pod)| pod.uid == uid)
                .map(|(id, _)| id)
        })
    };
    let mut parts: Vec<String> = Vec::new();
    for part in path.split('/') {
        let after = parts.last().map_or("", String::as_str);
        if let Some(pod) = Some(part).filter(|_| after == "pods").and_then(pod_of) {
            parts = vec!["…/pods".into(), format!("<{}>", catalog.pod_name(pod))];
        } else if (after, part) == ("plugins", "kubernetes.io") {
            parts = vec!["…/plugins".into()];
        } else if part.len() == 64 && part.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            parts.push(format!("{}…", &part[..6]));
        } else {
            parts.push(part.trim_start_matches("kubernetes.io~").into());
        }
    }
    parts.join("/")
}

fn word(belief: MountState) -> &'static str {
    match belief {
        MountState::NotMounted => "not mounted",
        MountState::Mounted => "mounted",
        MountState::Uncertain => "uncertain",
        MountState::Reconstructed => "reconstructed",
    }
}
