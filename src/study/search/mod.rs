//! What `explore` and `verify` share: the deviations that they choose from, a trial of one schedule,
//! the causes of what it finds, and the way from many failing schedules to a few small files.

mod cause;
mod census;
mod decision;
mod effort;
mod failures;
mod faults;
mod history;
mod lookout;
mod menu;
mod moments;
mod report;
mod reproducer;
mod shrink;
pub mod steps;
mod survey;
mod trial;

pub use cause::Cause;
pub use census::Census;
pub use decision::{Decision, HANDSHAKE};
pub use effort::Effort;
pub use failures::{Sweep, hold_against_earlier, report};
pub use faults::{FaultKind, FaultKinds};
pub use history::History;
pub use lookout::{Ahead, Lookout};
pub use menu::{Aim, Deviation, HANDLE, Menu};
pub use moments::{Moment, Moments};
pub use report::{Bounds, Extent, Failure, Found, Head, Reach, Report, Side, Status};
pub use reproducer::Reproducer;
pub use shrink::Case;
pub use survey::{Survey, Target, TargetVolume};
pub use trial::{Course, Rig, Trial};
