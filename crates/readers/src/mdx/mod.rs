//! MDX: the expressions of a cube's script, and the queries of reports.
//!
//! Lineage needs only which names an expression holds and whether each gives a value or picks cells, so tokens are
//! read in one pass with no tree.

mod query;
mod references;
mod script;
mod tokens;

pub use query::{Query, is_query};
pub use references::{Scope, Uses};
pub use script::{Statement, statements};
pub use tokens::{extent, tokens};
