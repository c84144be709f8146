//! Holding the model to a run on real Kubernetes.

mod recording;

pub use recording::{DriverCall, History, NodeEnd, PodEnd, PodState, Recording};
