//! The worker against a real Neo4j. Each test has projects of its own.

mod promises;
mod runs;
mod support;
