//! What both reconcilers use: their rules, their reasons to wait, the pending-operations table with
//! its backoff, and the wait for an attach or a detach.

mod backoff;
mod table;
mod transfer;
mod waits;

use std::sync::Arc;

pub use backoff::Backoff;
pub use table::{Key, OperationTable};
pub use transfer::{Goal, Next, Transfer, Wake};
pub use waits::{Current, Wait, Waits};

use crate::model::policy::Policies;
use crate::model::settings::Settings;

/// What a process decides by. Each start of a process gets a copy of its own.
#[derive(Clone, Debug)]
pub struct Rules {
    pub settings: Arc<Settings>,
    pub policies: Policies,
}
