//! What the kubelet does to files and mounts. Nothing here takes simulated time or holds a belief.
//!
//! Any call may fail with a [blocked](crate::model::record::Failure::is_blocked) error on a hung mount. The
//! caller then waits and runs the same function again, so each is safe to repeat.

mod atomic_writer;
mod device;
mod empty_dir;
mod files;
mod layout;
mod mount_test;
mod projection;
mod sub_path;

pub use layout::PodDirectory;
pub use projection::Payload;
pub use sub_path::SubPath;

use crate::linux::NamespaceId;
use crate::model::env::Env;
use crate::model::node::Machine;

/// The kubelet's hands on its machine: upstream's `VolumeHost` and mounter.
pub struct Host<'a> {
    pub env: &'a mut Env,
    pub machine: &'a mut Machine,
}

impl Host<'_> {
    fn namespace(&self) -> NamespaceId {
        self.machine.kubelet_namespace()
    }
}
