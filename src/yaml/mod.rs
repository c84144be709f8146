//! YAML and JSON as a tree that remembers where each value was written, and errors that point there.
//!
//! Readers walk the tree by hand. Scalars stay text until a reader says what it wants, so that
//! `1.20` never becomes `1.2`, nor `no` a boolean.

mod error;
mod file;
mod json;
mod map;
mod node;
mod parse;
mod print;

pub use error::{Error, Result, Warnings, closest, harmless, unknown};
pub use file::{BYTES_MAX, File};
pub use json::from_json;
pub use map::Map;
pub use node::Node;
pub use parse::parse;
pub use print::print;
