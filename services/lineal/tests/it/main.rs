//! End-to-end tests of the real program.

mod agents;
mod backup;
mod client;
mod corrections;
mod extract;
mod manual;
mod operations;
mod people;
mod private_neo4j;
mod refusals;
mod reports;
mod review;
mod secrets;
mod shapes;
mod support;
mod workers;
