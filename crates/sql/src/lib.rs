//! SQL text and a catalog in, lineage out.

mod dialect;
pub mod parse;
pub mod syntax;

pub use dialect::detect;
mod outline;
pub use outline::{Catalog, Definitions, Script};
