//! A deterministic simulator of how Kubernetes attaches, mounts, unmounts and detaches volumes.

pub mod api;
pub mod checks;
pub mod cli;
pub mod cluster;
pub mod controllers;
pub mod engine;
pub mod env;
pub mod ids;
pub mod kubelet;
pub mod linux;
pub mod node;
pub mod operations;
pub mod policy;
pub mod record;
pub mod scenario;
pub mod settings;
pub mod simulation;
pub mod storage;
#[cfg(test)]
mod testing;
pub mod yaml;
