//! Backups of all that cannot be computed again. `docs/backup.md` describes the file.
//!
//! Nothing here knows what people write. Every node is saved unless `cypher/backup/saved.cypher` leaves it out, so a
//! new kind of node needs no change.

mod file;
mod restore;
mod take;

pub use self::file::{Contents, inspect};
pub use self::take::Backup;
