//! What a record says beyond its kind and subject.

use super::{Belief, Error, Fact, WaitReason, What};
use crate::engine::Time;
use crate::ids::{Name, Path, PodId, VolumeId};

digested! {
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub enum Detail {
        None,
        /// An operation failed at this stage.
        Failed { stage: Stage, error: Error },
        Error { error: Error },
        /// A second SetUp of a volume that is mounted.
        Remount,
        Forced { force: Force },
        Held { hold: Hold, until: Option<Time> },
        /// The pods that hold the volume on another node, if the release names them.
        MultiAttach { pods: Vec<PodId> },
        Container { name: Name },
        ContainerFailed { name: Name, error: Error },
        Exited { name: Name, code: u32 },
        /// The volumes that a write adds to, and removes from, `volumesInUse` or `volumesAttached`.
        NodeStatus { added: Vec<VolumeId>, removed: Vec<VolumeId> },
        Attachment { attached: bool, error: Option<Error> },
        /// What a restarted component makes of a mount or an attachment that it finds.
        Believed { uncertain: bool },
        Belief { fact: Fact, from: Belief, to: Belief },
        Waiting { reason: WaitReason },
        Orphan { problem: OrphanProblem },
        Path { path: Path },
        Mounts { added: u32, total: u32 },
        Call { call: What },
        /// A step as the scenario spells it, a taint's key, a driver or a process.
        Named { name: Name },
        /// Why no node takes a pod: how many are unready or tainted, unselected, and full.
        Unschedulable { nodes: u32, tainted: u32, unselected: u32, full: u32, unbound: bool },
    }

    /// The part of an operation that failed.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Stage {
        Attach,
        /// The live read of the Node before a detach.
        SafetyCheck,
        Detach,
        Verify,
        WaitForAttach,
        MountDevice,
        SetUp,
        /// The read of the claim, to see whether the volume must grow.
        Expand,
        CleanSubPaths,
        /// Building the unmounter, which fails outside the operation table and so has no backoff.
        NewUnmounter,
        TearDown,
        ReferenceCheck,
        UnmountDevice,
    }

    /// Why a detach does not wait for the node.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Force {
        Timeout,
        OutOfService,
        /// A detach policy other than upstream's said so.
        Policy,
    }

    /// Why a detach or a deletion waits.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Hold {
        /// The controller believes that the node still uses the volume.
        InUse,
        /// The pod's volumes have not been cleaned up.
        Volumes,
    }

    /// Why housekeeping leaves a pod's directory or cgroup.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub enum OrphanProblem {
        /// The cgroup stays, with its CPU share cut.
        Cgroup,
        Mounted,
        VolumePaths,
        SubPaths,
        Failed { error: Error },
    }
}

impl Detail {
    /// What a write of one of a Node's lists changes, if anything. Both lists are in order.
    pub fn node_status(old: &[VolumeId], new: &[VolumeId]) -> Option<Self> {
        let missing = |from: &[VolumeId], of: &[VolumeId]| {
            of.iter()
                .copied()
                .filter(|id| from.binary_search(id).is_err())
                .collect()
        };
        (old != new).then(|| Self::NodeStatus {
            added: missing(old, new),
            removed: missing(new, old),
        })
    }
}
