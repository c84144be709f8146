//! Integer time, the event queue, loops that sleep when idle, and addressed randomness.
//!
//! Nothing here knows Kubernetes. A component never holds the [`Queue`]: it writes its own event
//! type into [`Timers`], and the simulation moves those into the queue after each handler.

mod agenda;
mod calendar;
mod chacha;
mod counts;
mod duration;
mod latency;
mod queue;
mod random;
mod shortlist;
mod ticker;
mod time;

pub use agenda::Agenda;
pub use chacha::BATCH as DRAWS_AT_ONCE;
pub use latency::{Latency, Quantile};
pub use queue::{Clock, Queue, Timers, Turn};
pub use random::{Address, Purpose, Random, scale};
pub use shortlist::ENTRIES_MIN as UPCOMING;
pub use ticker::{Rank, Ticker};
pub use time::{Grid, Span, Time};
