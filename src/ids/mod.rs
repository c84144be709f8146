//! Typed ids, interned names, and paths made of those names.
//!
//! A run compares and copies small integers; text is made only when something is printed.

mod dense;
mod name;
mod path;

pub use dense::{IdVec, NodeId, PodId, RecordId, VolumeId};
pub use name::{Name, Names, stable_hash};
pub use path::Path;
