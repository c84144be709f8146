//! Who made each mount. The kernel does not know; the checks and explanations need to.

use super::Machine;
use crate::engine::Time;
use crate::ids::{Name, PodId, RecordId, VolumeId};
use crate::linux::MountId;
use crate::model::env::Env;
use crate::model::record::VolumeRef;

/// A copy made by propagation has the origin of what it copies.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub maker: Maker,
    pub at: Time,
    pub record: Option<RecordId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maker {
    /// It was there at boot.
    Machine,
    /// A `host` step.
    Operator,
    /// A containerized kubelet's own namespace.
    Kubelet,
    /// The node-wide mount of a volume.
    Device {
        volume: VolumeId,
    },
    Pod {
        pod: PodId,
        volume: VolumeRef,
    },
    SubPath {
        pod: PodId,
        volume: VolumeRef,
        container: Name,
    },
    Container {
        pod: PodId,
        container: Name,
    },
}

impl Origin {
    pub(super) const MACHINE: Self = Self {
        maker: Maker::Machine,
        at: Time::START,
        record: None,
    };
}

impl Machine {
    /// Says who makes the mounts that follow.
    pub fn label(&mut self, env: &Env, maker: Maker, record: Option<RecordId>) {
        self.linux.set_owner(self.origins.len() as u32);
        self.origins.push(Origin {
            maker,
            at: env.now(),
            record,
        });
    }

    pub fn origin(&self, mount: MountId) -> Option<Origin> {
        Some(self.origins[self.linux.mount_view(mount)?.owner as usize])
    }
}
