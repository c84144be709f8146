//! Self-contained HTML pages: one file, no network, light and dark, and readable without scripts.

pub mod compare;
mod compare_plots;
mod markup;
mod page;
pub mod svg;

pub use markup::{Escaped, Markup};
pub use page::Page;
pub mod run;
