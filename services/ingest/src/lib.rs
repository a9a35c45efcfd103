//! The ingestion worker: it reads a scan's documents, computes the project's graph and writes the difference.
//!
//! Everything that changes a project is a [`Request`], which becomes a run in a queue in Neo4j. Whichever [`Worker`]
//! holds the project's lease works through that queue, after finishing what the last holder left undone.

mod agents;
mod attend;
mod corrections;
mod desk;
mod error;
mod events;
mod execute;
mod export;
mod freshness;
mod gather;
mod metrics;
mod privacy;
mod request;
mod review;
mod schedule;
mod update;
mod webhook;
mod worker;

pub use agents::Agent;
pub use error::{Error, Result};
pub use events::{EVENT_SCAN, PostedEvent};
pub use export::{Export, Exporter};
pub use freshness::{Freshness, State};
pub use privacy::{Basis, Classified, ProfiledColumn, REPORT_KINDS, ruled_class};
pub use request::{Action, Definition, ProjectOptions, Request, Source, Supply};
pub use schedule::{Task, Timing};
pub use worker::{Settings, Worker};

/// A project that another version computed is computed again.
const VERSION: &str = env!("CARGO_PKG_VERSION");
