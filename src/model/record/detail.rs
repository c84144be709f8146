//! What a record says beyond its kind and subject.

use std::sync::Arc;

use super::{Belief, ClaimProblem, Error, Fact, WaitReason, What};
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
        /// `by` is such as "the rule `detach`". The answers are spelt as in a rule.
        Overruled { by: Name, answer: Name, upstream: Name },
        Orphan { problem: OrphanProblem },
        Path { path: Arc<Path> },
        Mounts { added: u32, total: u32 },
        Call { call: What },
        /// A step as the scenario spells it, a taint's key, a driver or a process.
        Named { name: Name },
        /// Why no node takes a pod.
        Unschedulable { nodes: u32, reasons: Vec<Refusal> },
        /// The claim that a record is about.
        Claim { namespace: Name, name: Name, error: Option<Error> },
        /// The workload that an event is about.
        Workload { namespace: Name, name: Name },
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Refusal {
        /// This many nodes do not fit, for one reason.
        Nodes { count: u32, misfit: Misfit },
        /// No node was asked, because of this claim.
        Claim { name: Name, problem: ClaimProblem },
    }

    /// Why the scheduler rules a node out, in the order in which it asks.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Misfit {
        Cordoned,
        Tainted,
        Unselected,
        HostPort,
        TooManyPods,
        DiskConflict,
        OncePod,
        DriverMissing,
        Full,
        VolumeAffinity,
        NoVolume,
        Spread,
        PodAffinity,
        PodAntiAffinity,
        /// Another pod's anti-affinity keeps this one away.
        Repelled,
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
        /// The read of the claim, and the growth of the filesystem if that is due.
        Expand,
        /// The test that a PersistentVolume may be used on this node.
        NodeAffinity,
        /// The kubelet's own links to a raw block device.
        Map,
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
