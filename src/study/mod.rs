//! Many runs: checking, comparing, exploring and shrinking.

pub mod check;
pub mod drill;
pub mod run;
