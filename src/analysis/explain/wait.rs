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
    /// It ends soon, and without a timer.
    InProgress,
    /// The earliest timer that moves the pod on.
    Timer(Timer),
    /// Nothing in the cluster will end it. A retry may be due, and will fail as the last did.
    Operator { retry: Option<Time> },
    /// The last link waits for an earlier one.
    Deadlock,
    /// It had not ended when the look-ahead ran out of its budget.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timer {
    pub kind: TimerKind,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimerKind {
    /// The next try of something that is not seen to succeed.
    Retry,
    /// The try that succeeds.
    GoodRetry,
    /// A container that has exited is started again.
    Restart,
    ForceDetach,
    Eviction,
    /// The pod that waits is deleted before it is ready.
    Deletion,
    /// The pod that waits fails for good before it is ready.
    Failure,
    /// Pod GC or the node controller removes a pod's object.
    ForceDelete,
    OutOfService,
    ContainerExit,
    StatusReport,
    /// A pod worker's wait for mounts ends.
    Timeout,
    /// The second half of a step: a machine boots, a process starts or a partition heals.
    Recovery,
    /// A fault that lasts for a time ends.
    FaultEnd,
    /// A step that has not begun.
    Step,
    /// The end of a long wait that no timer decides, such as one for a slow call.
    Completion,
}

impl TimerKind {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Retry | Self::GoodRetry => "retry",
            Self::Restart => "restart",
            Self::ForceDetach => "forceDetach",
            Self::Eviction | Self::Deletion => "eviction",
            Self::ForceDelete => "forceDelete",
            Self::OutOfService => "outOfService",
            Self::ContainerExit | Self::Failure => "containerExit",
            Self::StatusReport => "statusReport",
            Self::Timeout => "timeout",
            Self::Recovery | Self::FaultEnd | Self::Step => "recovery",
            Self::Completion => "completion",
        }
    }

    /// Whether it ends its link's wait whatever becomes of the links beyond.
    pub(super) fn cuts_short(self) -> bool {
        matches!(
            self,
            Self::ForceDetach
                | Self::ForceDelete
                | Self::OutOfService
                | Self::Eviction
                | Self::Step
        )
    }
}

impl fmt::Display for Timer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            TimerKind::Retry => "next retry",
            TimerKind::GoodRetry => "the retry that succeeds starts",
            TimerKind::Restart => "the container is restarted",
            TimerKind::ForceDetach => "force detach",
            TimerKind::Deletion => "it does not become ready, and is deleted",
            TimerKind::Failure => "it does not become ready, and fails for good",
            TimerKind::Eviction => "eviction",
            TimerKind::ForceDelete => "force delete",
            TimerKind::OutOfService => "out-of-service taint",
            TimerKind::ContainerExit => "the containers exit",
            TimerKind::StatusReport => "next status report",
            TimerKind::Timeout => "the wait times out",
            TimerKind::Recovery => "the outage ends",
            TimerKind::FaultEnd => "the fault ends",
            TimerKind::Step => "a step of the timeline",
            TimerKind::Completion => "no timer decides it, and it ends",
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
                f.write_str("no end was in sight when the look-ahead reached its limit")
            }
            Self::Deadlock => {
                f.write_str("a deadlock, and no timer is running; this needs an operator")
            }
        }
    }
}
