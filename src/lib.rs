//! A deterministic simulator of how Kubernetes attaches, mounts, unmounts and detaches volumes.

pub mod ids;
