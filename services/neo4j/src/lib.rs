//! The launcher of the private Neo4j.
