//! The gateway over HTTP, on a real Neo4j. Each test has a project of its own.

mod access;
mod corrections;
mod cypher;
mod dictionary;
mod equivalence;
mod estate;
mod exports;
mod flows;
mod http;
mod intake;
mod lineage;
mod people;
mod privacy;
mod random;
mod rights;
mod scans;
mod schema;
mod search;
mod support;
mod views;
