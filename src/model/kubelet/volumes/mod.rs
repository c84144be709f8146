//! The volume manager: both states of the world, the loops that fill and reconcile them, and the
//! operations that those loops start.

mod actual;
mod attach;
mod desired;
mod executor;
mod key;
mod mount;
mod populator;
mod reconciler;
mod reconstruction;
mod unmount;

pub use actual::{ActualMount, ActualState, ActualVolume, Belief};
pub use desired::{DesiredState, DesiredVolume, PodSource, Wanted};
pub use executor::{Input, Operation, OperationId, Role, Step, Task};
pub use key::VolumeKey;
pub use populator::Populator;
pub use reconciler::Reconciler;
pub use reconstruction::Reconstruction;
