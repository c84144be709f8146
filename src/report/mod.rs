//! Results in each output format.

pub mod html;
