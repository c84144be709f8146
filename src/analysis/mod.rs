//! What can be said of one run: what is wrong with it, and why.

pub mod checks;
pub mod explain;
pub mod ledger;
