//! Typed ids, interned names, and paths made of those names.
//!
//! A run compares and copies small integers; text is made only when something is printed.

mod dense;
mod name;
mod pairs;
mod path;
mod sorted;

pub use dense::{IdVec, NodeId, PodId, RecordId, VolumeId, WorkloadId};
pub use name::{Name, Names, stable_hash};
pub use pairs::{Pair, PairMap};
pub use path::{Path, parent};
pub use sorted::SortedMap;
