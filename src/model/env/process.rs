//! The processes of a cluster.

use crate::engine::{Purpose, Rank};
use crate::ids::NodeId;

/// A client of the API server, with a rate limit and watches of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Process {
    /// The attach/detach controller.
    Controller,
    /// A driver's sidecars, which share a pod: the external attacher, provisioner and resizer.
    Attacher,
    Scheduler,
    /// The workload controllers, node lifecycle, pod GC and the PersistentVolume controller.
    Workloads,
    Kubelet(NodeId),
}

impl Process {
    /// A dense index, for a table of all processes.
    pub fn index(self) -> usize {
        match self {
            Self::Controller => 0,
            Self::Attacher => 1,
            Self::Scheduler => 2,
            Self::Workloads => 3,
            Self::Kubelet(node) => 4 + node.0 as usize,
        }
    }
}

/// Who waits for a call's answer. An answer to an earlier incarnation is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caller {
    pub process: Process,
    pub incarnation: u32,
    /// The caller's own name for what it waits for.
    pub token: u64,
}

/// The loops that can sleep, in the order in which their ticks of one instant run.
#[derive(Clone, Copy, Debug)]
pub enum LoopKind {
    NodeStatus,
    Resync,
    Populator,
    Reconciler,
    VolumeWait,
    Housekeeping,
    StatusBatch,
    AttachDetach,
}

impl LoopKind {
    /// The draw that places the loop's first tick.
    pub fn phase(self) -> Purpose {
        Purpose::new(match self {
            Self::NodeStatus => "node status phase",
            Self::Resync => "sync tick",
            Self::Populator => "populator",
            Self::Reconciler => "reconciler",
            Self::VolumeWait => "volume wait",
            Self::Housekeeping => "housekeeping",
            Self::StatusBatch => "status batch",
            Self::AttachDetach => "controller reconciler",
        })
    }

    pub fn rank(self, process: Process, item: u32) -> Rank {
        Rank::new(self as u8, process.index() as u32, item)
    }
}
