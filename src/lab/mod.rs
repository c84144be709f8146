//! Real Kubernetes, in namespaces of its own, playing a scenario.
//!
//! [`record`] starts volsim again as process 1 of new PID, mount, network, UTS and IPC namespaces.
//! That process starts everything else, so the kernel removes all of it when it ends.

// A real cluster runs by the wall clock.
#![allow(clippy::disallowed_methods)]

mod actions;
mod api;
mod cluster;
mod control_plane;
mod csi;
mod error;
mod image;
mod launch;
mod load;
mod machine;
mod manifests;
mod observer;
mod programs;
mod provisioning;
mod shell;
mod support;
#[cfg(test)]
mod tests;
mod timeline;

pub use error::Error;
use error::{Context, Result};
use launch::abort;
pub use launch::{SUBCOMMAND, process, record};
pub use programs::{Programs, install};
pub use support::unsupported;
