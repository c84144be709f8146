//! A deterministic simulator of how Kubernetes attaches, mounts, unmounts and detaches volumes.

pub mod cli;
pub mod engine;
pub mod ids;
pub mod linux;
#[cfg(test)]
mod testing;
