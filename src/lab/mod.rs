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
mod faults;
mod image;
mod launch;
mod load;
mod log_lines;
mod machine;
mod manifests;
mod observer;
mod programs;
mod provisioning;
mod proxy;
mod shell;
mod sighting;
mod support;
#[cfg(test)]
mod tests;
mod timeline;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

pub use error::Error;
use error::{Context, Result};
use launch::abort;
pub use launch::{SUBCOMMAND, process, record};
pub use load::{Gate, room_for_clusters};
pub use programs::{Programs, install};
pub use support::unsupported;

/// No update here is left half done by a panic, so a poisoned lock still guards good data.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// To the millisecond, as a recording has its times.
fn seconds_since(zero: Instant, moment: Instant) -> f64 {
    moment.saturating_duration_since(zero).as_millis() as f64 / 1000.0
}
