//! A deterministic simulator of how Kubernetes attaches, mounts, unmounts and detaches volumes.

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

macro_rules! internal {
    ($($module:ident)*) => {
        /// The inside, for the binary, the tests and the benchmarks. It may change in any release.
        #[doc(hidden)]
        pub mod internal {
            $(pub mod $module { pub use crate::$module::*; })*
        }
    };
}

// Lowest first: each module uses only those before it, which `tests/layers.rs` holds.
internal! {
    ids engine yaml linux record policy settings env api storage node
    operations kubelet controllers cluster checks explain scenario simulation study report cli
}
