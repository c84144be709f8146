//! Upstream's unique volume name.

use std::ops::RangeInclusive;

use crate::ids::{Name, Names, PodId, VolumeId};
use crate::model::record::VolumeRef;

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
        match volume.id.filter(|_| volume.shared) {
            Some(id) => Self::Shared(id),
            None => Self::Pod {
                pod,
                rank: names.hash(volume.name) as u32 >> 1,
                name: volume.name,
            },
        }
    }

    pub fn shared(self) -> Option<VolumeId> {
        match self {
            Self::Shared(volume) => Some(volume),
            Self::Pod { .. } => None,
        }
    }

    pub(super) const SHARED: RangeInclusive<Self> =
        Self::Shared(VolumeId(0))..=Self::Shared(VolumeId(u32::MAX));

    /// The keys that only this pod can have.
    pub(super) fn private_to(pod: PodId) -> RangeInclusive<Self> {
        Self::Pod {
            pod,
            rank: 0,
            name: Name::EMPTY,
        }..=Self::Pod {
            pod,
            rank: u32::MAX,
            name: Name::EMPTY,
        }
    }
}
