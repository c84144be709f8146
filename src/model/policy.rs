//! Decisions that a fix can replace without a fork.
//!
//! A policy is stateless and answers a plain-data question. Each question carries the answer that
//! the run's settings give, which is the default. A policy must depend on its question alone: that
//! keeps runs repeatable, and lets a loop sleep until the question changes.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// When a failed operation may run again.
pub trait RetryPolicy: Send + Sync {
    /// The delay from the failure. Less than a millisecond counts as one.
    fn delay(&self, question: &RetryQuestion) -> Duration {
        question.upstream
    }
}

/// Whether the controller detaches a volume that no pod on its node wants.
pub trait DetachPolicy: Send + Sync {
    /// Asked whenever a part of the question other than `waited` changes, and when a wait ends.
    fn decide(&self, question: &DetachQuestion) -> DetachDecision {
        question.upstream
    }
}

/// What the kubelet or a CSI node plugin does when `umount` answers "target is busy".
pub trait BusyUnmountPolicy: Send + Sync {
    /// Asked at each such answer.
    fn decide(&self, question: &BusyUnmountQuestion) -> BusyUnmountDecision {
        question.upstream
    }
}

/// An operation has just failed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RetryQuestion {
    /// Upstream's name for it, such as `MountVolume`.
    pub operation: &'static str,
    /// Its failures in a row, this one included.
    pub failures: u32,
    /// The delay after the failure before, if there was one.
    pub previous: Option<Duration>,
    /// Whether the error is of another kind than the one before.
    pub cause_changed: bool,
    /// The delay that the `backoff.*` settings give.
    pub upstream: Duration,
}

/// A volume is attached to a node on which no pod wants it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DetachQuestion {
    /// Since the controller first wanted this detach.
    pub waited: Duration,
    /// Whether the controller believes that the node still uses the volume.
    pub in_use: bool,
    /// Whether the Node exists and is Ready.
    pub node_ready: bool,
    /// Whether the Node exists.
    pub node_exists: bool,
    /// Whether the Node has the out-of-service taint.
    pub out_of_service: bool,
    /// Whether a pod on another node waits for the volume.
    pub wanted_elsewhere: bool,
    /// What the `forceDetach.*` settings decide.
    pub upstream: DetachDecision,
}

/// The answer to a [`DetachQuestion`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DetachDecision {
    /// Not until something else in the question changes.
    Wait,
    /// Not until `waited` has passed this, or something else changes.
    WaitUntil(Duration),
    /// Detach, after a live read has shown that the node does not use the volume.
    Detach,
    /// Detach without that read.
    Force,
}

/// An unmount has met a busy mount.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BusyUnmountQuestion {
    /// Whether the mount is of a persistent volume, whose disk may be detached next.
    pub persistent: bool,
    /// The open files on the mount.
    pub open_files: usize,
    /// What the `unmount.lazy` setting decides.
    pub upstream: BusyUnmountDecision,
}

/// The answer to a [`BusyUnmountQuestion`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BusyUnmountDecision {
    /// Fail the operation, which is retried with backoff.
    Fail,
    /// Detach the mount lazily. Whoever holds it goes on using the filesystem.
    Lazy,
}

/// The policies of one run. Where one is missing, the settings decide.
#[derive(Clone, Default)]
pub struct Policies {
    pub retry: Option<Arc<dyn RetryPolicy>>,
    pub detach: Option<Arc<dyn DetachPolicy>>,
    pub busy_unmount: Option<Arc<dyn BusyUnmountPolicy>>,
}

impl Policies {
    pub fn retry_delay(&self, question: &RetryQuestion) -> Duration {
        self.retry
            .as_ref()
            .map_or(question.upstream, |policy| policy.delay(question))
    }

    pub fn decide_detach(&self, question: &DetachQuestion) -> DetachDecision {
        self.detach
            .as_ref()
            .map_or(question.upstream, |policy| policy.decide(question))
    }

    pub fn decide_busy_unmount(&self, question: &BusyUnmountQuestion) -> BusyUnmountDecision {
        self.busy_unmount
            .as_ref()
            .map_or(question.upstream, |policy| policy.decide(question))
    }
}

impl fmt::Debug for Policies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Policies").finish_non_exhaustive()
    }
}
