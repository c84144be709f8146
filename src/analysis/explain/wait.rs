//! What a pod waits for, who owns that, and when it will end.

use std::fmt;

use super::words;
use crate::engine::Time;
use crate::ids::PodId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wait {
    pub pod: PodId,
    /// Each waits for the next. Never empty.
    pub links: Vec<Link>,
    pub end: End,
}

/// One thing that has to happen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// It completes "waits for".
    pub waits_for: String,
    /// Who has to act, such as `the kubelet on node-a`.
    pub owner: String,
    pub timer: Option<Timer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// Work is under way, and nothing is known to stand against it.
    InProgress,
    /// The next thing that can move the pod on.
    Timer(Timer),
    /// Nothing in the cluster will end it. A retry may be due, and will fail as the last did.
    Operator { retry: Option<Time> },
    /// The last link waits for an earlier one.
    Deadlock,
    /// Nothing has moved for minutes, and nothing that is looked at here says why.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timer {
    pub kind: TimerKind,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimerKind {
    Retry,
    /// A container's restart backoff ends. The next sync restarts it.
    Restart,
    ForceDetach,
    /// The node is marked as not Ready, which starts the clocks of eviction.
    NodeLost,
    /// The node gets the taint that evicts.
    Taint,
    Eviction,
    /// Pod GC or the node controller removes a pod's object.
    ForceDelete,
    OutOfService,
    ContainerExit,
    StatusReport,
    /// A pod worker's wait for mounts ends.
    Timeout,
    /// The second half of a step: a machine boots, a process starts or a partition heals.
    Recovery,
}

impl TimerKind {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Retry => "retry",
            Self::Restart => "restart",
            Self::ForceDetach => "forceDetach",
            Self::NodeLost => "nodeLost",
            Self::Taint => "taint",
            Self::Eviction => "eviction",
            Self::ForceDelete => "forceDelete",
            Self::OutOfService => "outOfService",
            Self::ContainerExit => "containerExit",
            Self::StatusReport => "statusReport",
            Self::Timeout => "timeout",
            Self::Recovery => "recovery",
        }
    }
}

impl fmt::Display for Timer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            TimerKind::Retry => "next retry",
            TimerKind::Restart => "its restart backoff ends",
            TimerKind::ForceDetach => "force detach",
            TimerKind::NodeLost => "the node is marked NotReady",
            TimerKind::Taint => "the node is tainted for eviction",
            TimerKind::Eviction => "eviction",
            TimerKind::ForceDelete => "force delete",
            TimerKind::OutOfService => "out-of-service taint",
            TimerKind::ContainerExit => "the containers exit",
            TimerKind::StatusReport => "next status report",
            TimerKind::Timeout => "the wait times out",
            TimerKind::Recovery => "the outage ends",
        };
        write!(f, "{what} at {}", words::time(self.at))
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InProgress => f.write_str("in progress"),
            Self::Timer(timer) => timer.fmt(f),
            Self::Operator { retry: None } => {
                f.write_str("no timer is running; this needs an operator")
            }
            Self::Operator { retry: Some(at) } => {
                write!(
                    f,
                    "next retry at {}, which will fail too; this needs an operator",
                    words::time(*at)
                )
            }
            Self::Unknown => {
                f.write_str("nothing has moved for minutes, and no timer is known to be running")
            }
            Self::Deadlock => {
                f.write_str("a deadlock, and no timer is running; this needs an operator")
            }
        }
    }
}
