//! The pod workers: one for each pod, one sync at a time.

mod containers;
mod dormancy;
mod pod_sync;
mod status;
mod sync;
mod termination;
mod wait;
mod worker;

pub use worker::{Activity, Life, Worker};
