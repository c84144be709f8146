//! Reading and validating scenario files.

mod pattern;
mod plan;

pub use plan::*;
