//! The largest counts that a scenario may declare. Kubernetes itself supports 5,000 nodes and 150,000 pods.

use crate::engine::Span;

pub const NODES_MAX: u32 = 50_000;
/// Over all workloads and bare pods.
pub const PODS_MAX: u32 = 1_000_000;
/// Over all claim templates.
pub const CLAIMS_MAX: u32 = 2_000_000;
/// Over all steps, with their repeats.
pub const STEP_RUNS_MAX: u32 = 1_000_000;
pub const DURATION_MAX: Span = Span::from_secs(366 * 24 * 3600);
pub const FILES_MAX: usize = 200_000;
