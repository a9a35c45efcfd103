//! SQL text and a catalog in, lineage out.

pub mod syntax;
