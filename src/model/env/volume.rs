//! The facts about a persistent volume that never change.

use std::sync::Arc;

use crate::ids::{Path, VolumeId};
use crate::model::record::{Plugin, VolumeLabel};
use crate::model::settings::StorageSettings;

#[derive(Clone, Debug)]
pub struct Volume {
    pub label: VolumeLabel,
    pub access: Access,
    /// Whether the backend is meant to give it to several nodes. Access modes are only labels.
    pub shareable: bool,
    /// Whether a pod's spec names it directly, without a PersistentVolume.
    pub inline: bool,
    pub read_only: bool,
    /// An earlier volume that is the same filesystem.
    pub same_as: Option<VolumeId>,
    /// Where a local or hostPath PersistentVolume is on its node.
    pub host_path: Option<Arc<Path>>,
    pub storage: Arc<StorageSettings>,
}

/// The widest of a volume's access modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    OncePod,
    Once,
    /// It lists no modes, as an inline volume does.
    Unstated,
    /// ReadWriteMany or ReadOnlyMany.
    Many,
}

impl Volume {
    pub fn plugin(&self) -> Plugin {
        self.label.plugin
    }

    /// Whether it takes part in attach, detach and the in-use handshake.
    pub fn is_attachable(&self) -> bool {
        match self.plugin() {
            Plugin::Csi => self.storage.attach_required && !self.inline,
            plugin => plugin.is_in_tree_disk(),
        }
    }

    /// Whether the kubelet calls MountDevice for it.
    pub fn is_device_mountable(&self) -> bool {
        match self.plugin() {
            Plugin::Csi => !self.inline,
            plugin => plugin.is_in_tree_disk(),
        }
    }

    /// Its CSIDriver's `requiresRepublish`.
    pub fn requires_republish(&self) -> bool {
        self.plugin() == Plugin::Csi && self.storage.republishes
    }

    /// Whether the controller keeps it to one node: upstream's `!IsMultiAttachAllowed`.
    pub fn is_single_attach(&self) -> bool {
        self.access <= Access::Once || matches!(self.plugin(), Plugin::AzureDisk | Plugin::Cinder)
    }

    /// Whether two nodes that write to it would corrupt it.
    pub fn is_single_node(&self) -> bool {
        self.access <= Access::Once || (!self.shareable && self.is_attachable())
    }
}
