//! Questions about a stored graph. The Cypher is in `cypher/read/`.

mod words;

pub use words::{search_terms, words};
