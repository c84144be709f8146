//! A deterministic simulator of how Kubernetes attaches, mounts, unmounts and detaches volumes.
//!
//! Load a [`Scenario`], lay [`Options`] over it to get a [`Model`], and run that on a seed for an
//! [`Outcome`]. A fix that is no setting is a [rule](Options::rule) or a [`policy::Policy`].
//! [`compare`] holds it against upstream, and a [`Search`] looks for what it breaks.
//!
//! ```
//! use volsim::{FindingKind, Options, Scenario};
//!
//! let scenario = Scenario::load("subpath-symlinked-root")?;
//! let broken = scenario.model(&Options::new())?.run(1);
//! assert!(broken.findings.iter().any(|finding| finding.kind == FindingKind::StuckTerminating));
//!
//! let fixed = scenario.model(&Options::new().set("mountTest.resolvesSymlinks", "true"))?.run(1);
//! assert!(fixed.is_healthy());
//! # Ok::<(), volsim::Error>(())
//! ```
//!
//! What these pages show keeps working in later releases, though a corrected model may give other
//! results. The hidden module `internal` is outside that promise.

mod analysis;
mod cli;
mod diagnose;
mod engine;
mod ids;
#[doc(hidden)]
pub mod internal;
#[cfg(feature = "lab")]
mod lab;
mod linux;
mod memo;
mod model;
mod prefetch;
mod public;
mod report;
mod scenario;
mod simulation;
mod study;
#[cfg(test)]
mod testing;
mod yaml;

pub use model::policy::{
    BusyUnmountDecision, BusyUnmountPolicy, BusyUnmountQuestion, DetachDecision, DetachPolicy,
    DetachQuestion, RetryPolicy, RetryQuestion,
};
pub use model::record::FindingKind;
pub use public::{
    Comparison, Error, Failure, FailureStatus, Finding, Judgement, Model, Options, Outcome, Pod,
    Scenario, Search, SearchReport, Summary, Verdict, compare, compare_on,
};

/// A fix in Rust: the [`Policy`](policy::Policy) trait, its questions and their answers.
pub mod policy {
    pub use crate::model::policy::{
        AttachBelief, AttachFailedQuestion, AttachQuestion, BusyUnmountDecision,
        BusyUnmountQuestion, DetachDecision, DetachFailedQuestion, DetachQuestion,
        EndShutdownQuestion, InUseChangedQuestion, MountBelief, MountFailedQuestion, MountQuestion,
        NodeSource, Patch, PatchAttachedQuestion, Policy, ReadNodeQuestion, ReconstructQuestion,
        RecordView, RecoverQuestion, RemovePodQuestion, RetryQuestion, Scene, StageDecision,
        StageQuestion, Timing, UnmountFailedQuestion, UnmountQuestion, UnstageDecision,
        UnstageQuestion, VerifyAttachedQuestion, WriteAttachedQuestion, WriteInUseQuestion,
    };
}
