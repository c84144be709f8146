//! A deterministic simulator of how Kubernetes attaches, mounts, unmounts and detaches volumes.
//!
//! Load a [`Scenario`], lay [`Options`] over it to get a [`Model`], and run that on a seed for an
//! [`Outcome`]. A fix that is no setting is a [`DetachPolicy`], a [`RetryPolicy`] or a
//! [`BusyUnmountPolicy`], and [`compare`] holds it against upstream's rule.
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

mod api;
mod checks;
mod cli;
mod cluster;
mod controllers;
mod engine;
mod env;
mod explain;
mod ids;
mod kubelet;
mod linux;
mod node;
mod operations;
mod policy;
mod public;
mod record;
mod report;
mod scenario;
mod settings;
mod simulation;
mod storage;
mod study;
#[cfg(test)]
mod testing;
mod yaml;

pub use policy::{
    BusyUnmountDecision, BusyUnmountPolicy, BusyUnmountQuestion, DetachDecision, DetachPolicy,
    DetachQuestion, RetryPolicy, RetryQuestion,
};
pub use public::{Comparison, Error, Finding, Model, Options, Outcome, Pod, Scenario, compare};
pub use record::FindingKind;

macro_rules! internal {
    ($($module:ident)*) => {
        /// The inside, for the binary, the tests and the benchmarks. It may change in any release.
        #[doc(hidden)]
        pub mod internal {
            $(pub mod $module { pub use crate::$module::*; })*
        }
    };
}

// Lowest first: each module uses only those before it, which `tests/model/layers.rs` holds.
internal! {
    ids engine yaml linux record policy settings env api storage node
    operations kubelet controllers cluster checks explain scenario simulation study report cli
}
