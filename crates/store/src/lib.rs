//! The only code that speaks Bolt. `docs/graph-model.md` describes what is stored.
//!
//! [`Store`] is the connection. [`read`] answers questions, and [`write`] changes a project under its lease.

/// The text of a query in `cypher/`, named by its path without the extension: `cypher!("write/revision")`.
macro_rules! cypher {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../cypher/", $name, ".cypher"))
    };
}

pub mod access;
pub mod backup;
mod connection;
mod consistent;
pub mod console;
mod corrections;
pub mod dictionary;
mod equivalences;
mod error;
mod inbox;
pub mod keys;
mod migrate;
mod notices;
mod opaque;
pub mod privacy;
pub mod profiles;
mod queue;
pub mod read;
mod records;
pub mod review;
mod schedules;
mod views;
pub mod write;

pub use connection::{Rows, Settings, Store};
pub use consistent::Revision;
pub use corrections::StoredCorrection;
pub use equivalences::Equivalence;
pub use error::{Error, Result};
pub use inbox::Parcels;
pub use opaque::Opaque;
pub use queue::Progress;
pub use records::{Project, Run, RunStatus, Scan, check_name};
pub use schedules::Schedule;
pub use views::SavedView;

/// The project that is meant when none is named.
pub const DEFAULT_PROJECT: &str = "default";

/// Reads an enum that is stored as its name, which the driver cannot do by itself.
fn by_name<'de, T: std::str::FromStr, D: serde::Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    serde::Deserialize::deserialize(deserializer).map(|read::Named(value)| value)
}
