//! What a run came to, in names alone. The lab writes one of a real cluster, and a simulated run
//! reduces to the same [`History`].

use serde::{Deserialize, Serialize};

/// One run of a scenario on real Kubernetes, as `--record` keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recording {
    pub format_version: u64,
    pub scenario: String,
    pub variant: String,
    /// The release that really ran, such as `1.34.3`.
    pub kubernetes: String,
    /// In seconds.
    pub duration: f64,
    /// Why the machine was too busy for a mismatch to mean anything, if it was.
    #[serde(default)]
    pub starved: Option<String>,
    /// Steps that did nothing, and the like.
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(flatten)]
    pub history: History,
}

impl Recording {
    pub const FORMAT_VERSION: u64 = 1;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// Every call that reached the CSI driver, in the order of their starts.
    pub calls: Vec<DriverCall>,
    /// The events about pods, as they were raised. None if the recording did not keep them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub events: Option<Vec<PodEvent>>,
    /// Every pod that ever existed, in order of creation.
    pub pods: Vec<PodEnd>,
    /// Each node at the end.
    pub nodes: Vec<NodeEnd>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DriverCall {
    /// Its start, in seconds from time 0.
    pub at: f64,
    /// CSI's name, such as `NodeStageVolume`.
    pub call: String,
    pub node: String,
    /// The PersistentVolume's name.
    pub volume: String,
    /// The UID of the pod, for a publish or an unpublish.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod: Option<String>,
    /// [`Self::OK`], [`Self::TIMEOUT`] or a gRPC code such as `Internal`. None if the run ended first.
    pub outcome: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PodEvent {
    /// In seconds from time 0.
    pub at: f64,
    /// The pod's UID.
    pub pod: String,
    /// Such as `FailedMount`.
    pub reason: String,
}

impl DriverCall {
    pub const OK: &str = "ok";
    /// The caller's deadline passed without an answer.
    pub const TIMEOUT: &str = "timeout";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PodEnd {
    pub uid: String,
    pub namespace: String,
    pub name: String,
    /// The Deployment, DaemonSet or Job that made it, whose pods have random names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generated_by: Option<String>,
    pub node: Option<String>,
    pub state: PodState,
}

/// The first of these that holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PodState {
    /// The API no longer has it.
    Gone,
    /// It has a deletion timestamp.
    Terminating,
    /// Its phase is past `Pending`.
    Started,
    Pending,
}

/// Volumes are named by their PersistentVolumes. No list needs an order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeEnd {
    pub name: String,
    /// The mount points below the kubelet's root in the host's namespace, from that root, such as
    /// `pods/UID/volumes/kubernetes.io~csi/data/mount`. A stacked mount is listed again.
    pub mounts: Vec<String>,
    /// The disks that the backend really has attached.
    pub attached: Vec<String>,
    pub volume_attachments: Vec<String>,
    pub volumes_in_use: Vec<String>,
    pub volumes_attached: Vec<String>,
}
