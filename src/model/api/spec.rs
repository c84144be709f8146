//! What manifests say: the parts of objects that never change. Replicas share them.

use std::sync::Arc;

use crate::engine::{Latency, Span};
use crate::ids::{Name, NodeId, Path, VolumeId};
use crate::model::env::{Access, Volume};
use crate::model::record::ObjectKind;

/// A namespaced object's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectKey {
    pub namespace: Name,
    pub name: Name,
}

/// A pod's spec, with the API server's defaults (the token volume, 300 s tolerations) applied.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PodSpec {
    pub node: Option<NodeId>,
    /// The nodes that its selector and required node affinity allow, in order. None allows all.
    pub allowed_nodes: Option<Arc<[NodeId]>>,
    /// Whether a required anti-affinity keeps it off nodes with another pod of its owner.
    pub one_per_node: bool,
    pub tolerations: Vec<Toleration>,
    /// Init containers first.
    pub containers: Vec<ContainerSpec>,
    pub volumes: Vec<PodVolume>,
    pub restart_policy: RestartPolicy,
    pub grace: Span,
    pub fs_group: Option<FsGroup>,
    /// Whether it has a critical priority class, and so stops last in a graceful shutdown.
    pub critical: bool,
    /// Whether its containers are the node's CSI plugin.
    pub is_csi_plugin: bool,
    /// A hash of what else a rollout would notice, such as images and annotations.
    pub revision: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RestartPolicy {
    #[default]
    Always,
    OnFailure,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FsGroup {
    pub group: u64,
    pub on_root_mismatch: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ContainerSpec {
    pub name: Name,
    pub role: Role,
    pub mounts: Vec<VolumeMount>,
    /// How long it runs before it exits by itself. None is for ever; an init container has one.
    pub run_time: Option<Latency>,
    pub exit_code: u32,
    /// Replaces the `container.stopTime` setting.
    pub stop_time: Option<Latency>,
    /// Symlinks in its image: the link, and its absolute target.
    pub image_symlinks: Vec<(Path, Path)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It must exit with 0 before the next starts.
    Init,
    /// An init container that goes on running.
    Sidecar,
    Main,
}

#[derive(Clone, Debug, PartialEq)]
pub struct VolumeMount {
    /// A position in [`PodSpec::volumes`].
    pub volume: usize,
    pub path: Path,
    /// Empty for none.
    pub sub_path: Path,
    pub read_only: bool,
    /// None if the manifest does not say.
    pub propagation: Option<MountPropagation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MountPropagation {
    None,
    HostToContainer,
    Bidirectional,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PodVolume {
    pub name: Name,
    pub source: VolumeSource,
    /// Whether any container mounts it.
    pub used: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum VolumeSource {
    ConfigMap(Projection),
    Secret(Projection),
    Projected(Vec<Projection>),
    DownwardApi(Projection),
    EmptyDir {
        memory: bool,
    },
    HostPath {
        path: Path,
        kind: HostPathKind,
    },
    Claim {
        claim: ClaimSource,
        read_only: bool,
    },
    /// An inline disk, share or CSI volume.
    Inline {
        volume: VolumeId,
        read_only: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostPathKind {
    /// Made if it is missing.
    Directory,
    /// Made, empty, if it is missing. Sockets and devices count as files.
    File,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ClaimSource {
    Named(Name),
    /// A StatefulSet's claim template: the claim is `<volume>-<pod>`, and outlives the pod.
    Template(Arc<ClaimSpec>),
    /// A generic ephemeral volume: the claim is `<pod>-<volume>`, and goes with the pod.
    Ephemeral(Arc<ClaimSpec>),
}

/// Files that the atomic writer puts into a volume.
#[derive(Clone, Debug, PartialEq)]
pub enum Projection {
    /// With no items, every key becomes a file.
    Object {
        kind: ObjectKind,
        name: Name,
        items: Vec<(Name, Path)>,
        optional: bool,
    },
    /// Files that need no object: a token, the cluster's certificate, the downward API.
    Files(Vec<Path>),
}

/// A ConfigMap's or Secret's keys in order of their text. A value is only a number, equal for
/// equal values.
pub type Data = Arc<[(Name, u64)]>;

#[derive(Clone, Debug)]
pub struct ClaimSpec {
    pub access: Access,
    pub binding: Binding,
}

/// Two templates are the same to a rollout if they ask for the same access.
impl PartialEq for ClaimSpec {
    fn eq(&self, other: &Self) -> bool {
        self.access == other.access
    }
}

#[derive(Clone, Debug)]
pub enum Binding {
    To(VolumeId),
    /// A volume like this one is provisioned, with the claim's name and a handle of its own.
    Provision(Volume),
    /// It names a PersistentVolume that does not exist.
    Pending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Taint {
    pub key: Name,
    pub value: Name,
    pub effect: TaintEffect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaintEffect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

/// A part that is None matches any taint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Toleration {
    pub key: Option<Name>,
    pub value: Option<Name>,
    pub effect: Option<TaintEffect>,
    pub lasts: Option<Span>,
}

impl Toleration {
    pub fn covers(&self, taint: &Taint) -> bool {
        self.key.is_none_or(|key| key == taint.key)
            && self.value.is_none_or(|value| value == taint.value)
            && self.effect.is_none_or(|effect| effect == taint.effect)
    }
}

impl PodSpec {
    /// How long the pod may stay under this taint: zero if it does not tolerate it, None if for ever.
    pub fn tolerance(&self, taint: &Taint) -> Option<Span> {
        let toleration = self
            .tolerations
            .iter()
            .find(|toleration| toleration.covers(taint));
        toleration.map_or(Some(Span::ZERO), |toleration| toleration.lasts)
    }

    /// Whether it may be placed on a node with these taints.
    pub fn tolerates<'a>(&self, taints: impl IntoIterator<Item = &'a Taint>) -> bool {
        taints.into_iter().all(|taint| {
            taint.effect == TaintEffect::PreferNoSchedule
                || self
                    .tolerations
                    .iter()
                    .any(|toleration| toleration.covers(taint))
        })
    }

    pub fn allows(&self, node: NodeId) -> bool {
        self.allowed_nodes
            .as_ref()
            .is_none_or(|nodes| nodes.binary_search(&node).is_ok())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct WorkloadSpec {
    pub kind: WorkloadKind,
    /// For a Job, its parallelism. A DaemonSet has none.
    pub replicas: u32,
    pub template: Arc<PodSpec>,
    pub update: Update,
    /// Whether a StatefulSet waits for each pod before the next.
    pub ordered: bool,
    /// The pods of a Job that must succeed.
    pub completions: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WorkloadKind {
    Deployment,
    /// Also a ReplicationController.
    ReplicaSet,
    StatefulSet,
    DaemonSet,
    Job,
}

/// How pods of an older template are replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    Rolling {
        surge: Share,
        unavailable: Share,
    },
    Recreate,
    /// Only when something else deletes them.
    OnDelete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Share {
    Count(u32),
    Percent(u32),
}

/// An object as a manifest gives it.
#[derive(Clone, Debug)]
pub enum Manifest {
    Pod(PodManifest),
    Workload {
        key: ObjectKey,
        spec: WorkloadSpec,
    },
    Data {
        kind: ObjectKind,
        key: ObjectKey,
        data: Data,
    },
    Claim {
        key: ObjectKey,
        spec: Arc<ClaimSpec>,
    },
}

#[derive(Clone, Debug)]
pub struct PodManifest {
    pub key: ObjectKey,
    pub uid: Option<Name>,
    pub spec: Arc<PodSpec>,
    /// The workload that it belongs to, in a dump. It counts as one of that workload's current pods.
    pub owner: Option<(WorkloadKind, Name)>,
}

impl VolumeSource {
    pub fn projections(&self) -> &[Projection] {
        match self {
            Self::ConfigMap(one) | Self::Secret(one) | Self::DownwardApi(one) => {
                std::slice::from_ref(one)
            }
            Self::Projected(all) => all,
            _ => &[],
        }
    }

    /// The names of the ConfigMaps and Secrets that it needs.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectKind, Name)> {
        self.projections()
            .iter()
            .filter_map(|projection| match projection {
                Projection::Object { kind, name, .. } => Some((*kind, *name)),
                Projection::Files(_) => None,
            })
    }

    pub fn is_read_only(&self) -> bool {
        matches!(
            self,
            Self::Claim {
                read_only: true,
                ..
            } | Self::Inline {
                read_only: true,
                ..
            }
        )
    }
}
