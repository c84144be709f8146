//! What both reconcilers use: the pending-operations table, backoff, and the wait for an attach or
//! a detach.

mod backoff;
mod table;
mod transfer;

pub use backoff::Backoff;
pub use table::{Admission, Entry, Key, OperationTable};
pub use transfer::{Goal, Link, Next, Transfer, Wake};
