//! What is simulated: the API server, the storage, the machines, and the processes that run on them.

pub mod api;
pub mod clients;
pub mod cluster;
pub mod controllers;
pub mod env;
pub mod kubelet;
pub mod node;
pub mod operations;
pub mod policy;
pub mod record;
pub mod settings;
pub mod storage;
