//! SQL text and a catalog in, lineage out.
//!
//! A [`Script`] is parsed on its own. A project's scripts and table listings go into [`Definitions`], from which a
//! [`Catalog`] resolves every name. The catalog then binds the scripts, and any SQL that a reader finds elsewhere.

mod bind;
mod catalog;
mod dialect;
pub mod parse;
mod script;
pub mod syntax;

pub use catalog::{Catalog, Definitions, Embedded, Outcome, Table};
pub use dialect::detect;
pub use script::{Script, bodies};
