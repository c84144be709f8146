//! Self-contained HTML pages: one file, no network, light and dark, and readable without scripts.

mod markup;
mod page;
pub mod svg;

pub use markup::{Escaped, Markup};
pub use page::Page;
