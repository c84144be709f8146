//! The names behind a run's ids.

use super::Wording;
use crate::engine::Address;
use crate::ids::{IdVec, Name, Names, NodeId, PodId, VolumeId};

/// Everything needed to put a record into words.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub names: Names,
    pub nodes: IdVec<NodeId, NodeLabel>,
    pub pods: IdVec<PodId, PodLabel>,
    pub volumes: IdVec<VolumeId, VolumeLabel>,
    /// Whether each volume takes part in attach and detach.
    pub attachable: IdVec<VolumeId, bool>,
    /// Whether the controller keeps each volume to one node.
    pub single_attach: IdVec<VolumeId, bool>,
    /// The control plane's.
    pub wording: Wording,
    /// Those that [`handle_hash`](Self::handle_hash) has worked out.
    pub handle_hashes: IdVec<VolumeId, Option<Name>>,
}

#[derive(Clone, Copy, Debug)]
pub struct NodeLabel {
    pub name: Name,
    pub address: Address,
    pub wording: Wording,
}

#[derive(Clone, Copy, Debug)]
pub struct PodLabel {
    pub name: Name,
    pub namespace: Name,
    pub uid: Name,
    pub address: Address,
}

#[derive(Clone, Copy, Debug)]
pub struct VolumeLabel {
    /// The PersistentVolume's name, or for an inline volume its name in the pod.
    pub name: Name,
    pub plugin: Plugin,
    /// Empty for an in-tree plugin.
    pub driver: Name,
    /// The backend's own name for it.
    pub handle: Name,
    /// Whether it is a raw block volume.
    pub is_block: bool,
    pub address: Address,
}

/// A volume as one pod uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VolumeRef {
    pub plugin: Plugin,
    /// Upstream's spec name: the PersistentVolume's name, or else the name in the pod.
    pub name: Name,
    /// The name in the pod, if that is known.
    pub outer: Name,
    /// The disk or share behind it.
    pub id: Option<VolumeId>,
    /// Whether all pods of a node share one entry for it.
    pub shared: bool,
    /// Whether it is mapped as a device, and not mounted.
    pub is_block: bool,
}

impl VolumeRef {
    /// A volume of which only a name is known.
    pub fn named(plugin: Plugin, name: Name) -> Self {
        Self {
            plugin,
            name,
            outer: name,
            id: None,
            shared: false,
            is_block: false,
        }
    }
}

impl Catalog {
    pub fn text(&self, name: Name) -> &str {
        self.names.text(name)
    }

    pub fn node_name(&self, node: NodeId) -> &str {
        self.text(self.nodes[node].name)
    }

    pub fn pod_name(&self, pod: PodId) -> &str {
        self.text(self.pods[pod].name)
    }

    pub fn volume_name(&self, volume: VolumeId) -> &str {
        self.text(self.volumes[volume].name)
    }

    /// The name of a CSI volume's staging directory. Upstream's is the SHA-256 of the handle; this one
    /// only has its shape.
    pub fn handle_hash(&mut self, volume: VolumeId) -> Name {
        *self.handle_hashes.slot(volume).get_or_insert_with(|| {
            let [a, b, c, d] = [0, 1, 2, 3].map(|part| self.volumes[volume].address.with(part).0);
            self.names
                .intern_fmt(format_args!("{a:016x}{b:016x}{c:016x}{d:016x}"))
        })
    }

    /// The volume as the control plane knows it.
    pub fn volume_ref(&self, volume: VolumeId) -> VolumeRef {
        let VolumeLabel {
            name,
            plugin,
            is_block,
            ..
        } = self.volumes[volume];
        VolumeRef {
            plugin,
            name,
            outer: name,
            id: Some(volume),
            shared: true,
            is_block,
        }
    }

    /// Upstream's unique volume name.
    pub fn unique_name(&self, volume: VolumeRef, pod: Option<PodId>) -> String {
        let plugin = volume.plugin.upstream_name();
        match (
            volume
                .id
                .filter(|_| volume.shared)
                .map(|id| self.volumes[id]),
            pod,
        ) {
            (Some(label), _) if label.plugin == Plugin::Csi => {
                format!(
                    "{plugin}/{}^{}",
                    self.text(label.driver),
                    self.text(label.handle)
                )
            }
            (Some(label), _) => format!("{plugin}/{}", self.text(label.handle)),
            (None, Some(pod)) => {
                format!(
                    "{plugin}/{}-{}",
                    self.text(self.pods[pod].uid),
                    self.text(volume.name)
                )
            }
            (None, None) => format!("{plugin}/{}", self.text(volume.name)),
        }
    }

    /// The name of a VolumeAttachment. Upstream's is a SHA-256; this one only has its shape.
    pub fn attachment_name(&self, volume: VolumeId, node: NodeId) -> String {
        let address = self.volumes[volume]
            .address
            .with(self.nodes[node].address.0);
        let words = [0, 1, 2, 3].map(|part| format!("{:016x}", address.with(part).0));
        format!("csi-{}", words.concat())
    }
}

/// A volume plugin of the kubelet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Plugin {
    ConfigMap,
    Secret,
    Projected,
    DownwardApi,
    EmptyDir,
    HostPath,
    Csi,
    AwsEbs,
    GcePd,
    AzureDisk,
    Cinder,
    Iscsi,
    Rbd,
    Nfs,
    Local,
}

/// Each plugin with its directory under a pod's `volumes`, and its upstream name.
const PLUGINS: [(Plugin, Name, &str); 15] = [
    (
        Plugin::ConfigMap,
        Name::DIR_CONFIG_MAP,
        "kubernetes.io/configmap",
    ),
    (Plugin::Secret, Name::DIR_SECRET, "kubernetes.io/secret"),
    (
        Plugin::Projected,
        Name::DIR_PROJECTED,
        "kubernetes.io/projected",
    ),
    (
        Plugin::DownwardApi,
        Name::DIR_DOWNWARD_API,
        "kubernetes.io/downward-api",
    ),
    (
        Plugin::EmptyDir,
        Name::DIR_EMPTY_DIR,
        "kubernetes.io/empty-dir",
    ),
    (
        Plugin::HostPath,
        Name::DIR_HOST_PATH,
        "kubernetes.io/host-path",
    ),
    (Plugin::Csi, Name::DIR_CSI, "kubernetes.io/csi"),
    (Plugin::AwsEbs, Name::DIR_AWS_EBS, "kubernetes.io/aws-ebs"),
    (Plugin::GcePd, Name::DIR_GCE_PD, "kubernetes.io/gce-pd"),
    (
        Plugin::AzureDisk,
        Name::DIR_AZURE_DISK,
        "kubernetes.io/azure-disk",
    ),
    (Plugin::Cinder, Name::DIR_CINDER, "kubernetes.io/cinder"),
    (Plugin::Iscsi, Name::DIR_ISCSI, "kubernetes.io/iscsi"),
    (Plugin::Rbd, Name::DIR_RBD, "kubernetes.io/rbd"),
    (Plugin::Nfs, Name::DIR_NFS, "kubernetes.io/nfs"),
    (Plugin::Local, Name::DIR_LOCAL, "kubernetes.io/local-volume"),
];

impl Plugin {
    pub fn directory(self) -> Name {
        PLUGINS[self as usize].1
    }

    pub fn from_directory(directory: Name) -> Option<Self> {
        PLUGINS
            .iter()
            .find(|row| row.1 == directory)
            .map(|row| row.0)
    }

    pub fn upstream_name(self) -> &'static str {
        PLUGINS[self as usize].2
    }

    /// Whether the atomic writer fills it from API objects.
    pub fn is_projection(self) -> bool {
        matches!(
            self,
            Self::ConfigMap | Self::Secret | Self::Projected | Self::DownwardApi
        )
    }

    /// Whether it is an in-tree plugin for a disk that attaches.
    pub fn is_in_tree_disk(self) -> bool {
        matches!(
            self,
            Self::AwsEbs | Self::GcePd | Self::AzureDisk | Self::Cinder | Self::Iscsi | Self::Rbd
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_plugin_has_its_own_row() {
        let names = Names::new();
        for (plugin, ..) in PLUGINS {
            assert_eq!(Plugin::from_directory(plugin.directory()), Some(plugin));
            assert_eq!(
                names.text(plugin.directory()),
                plugin.upstream_name().replace('/', "~")
            );
        }
    }
}
