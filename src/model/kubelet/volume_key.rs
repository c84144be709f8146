//! Upstream's unique volume name.

use crate::engine::Address;
use crate::ids::{Name, Names, PodId, VolumeId};
use crate::model::record::{Catalog, VolumeRef};

/// What the states of the world and the operation table know a volume by.
///
/// Upstream walks its maps in a random order. The model walks them in the order of these keys, which
/// does not depend on how a scenario is spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum VolumeKey {
    /// One entry for all pods of the node.
    Shared(VolumeId),
    Pod {
        pod: PodId,
        rank: u32,
        name: Name,
    },
}

impl VolumeKey {
    pub fn new(names: &Names, pod: PodId, volume: VolumeRef) -> Self {
        match volume.id {
            Some(id) if volume.shared => Self::Shared(id),
            _ => Self::Pod {
                pod,
                rank: names.hash(volume.name) as u32 >> 1,
                name: volume.name,
            },
        }
    }

    /// Places the draws of its operations. A pod's own volumes share the pod's address, so that
    /// their draws are freed with it.
    pub fn address(self, catalog: &Catalog) -> Address {
        match self {
            Self::Shared(volume) => catalog.volumes[volume].address,
            Self::Pod { pod, .. } => catalog.pods[pod].address,
        }
    }

    pub fn shared(self) -> Option<VolumeId> {
        match self {
            Self::Shared(volume) => Some(volume),
            Self::Pod { .. } => None,
        }
    }
}
