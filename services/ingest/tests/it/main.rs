//! The worker against a real Neo4j. Each test has projects of its own.

mod agents;
mod events;
mod promises;
mod queue;
mod runs;
mod support;
