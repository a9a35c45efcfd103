//! Tests against a real Neo4j. Each has projects of its own.

mod lease;
mod support;
mod writing;
