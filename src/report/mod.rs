//! Results in each output format.

pub mod compare;
pub mod html;
pub mod json;
pub mod page;
pub mod text;
