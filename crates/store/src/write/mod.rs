//! Changes to a project. Each is made through its [`Lease`].
//!
//! One transaction cannot hold a scan, so a change has steps, and whoever holds the lease next can finish it:
//!
//! 1. [`Lease::plan`] compares the new graph with what is stored, and changes nothing.
//! 2. [`Lease::commit`] stages the changed documents, marks the project as being written and makes them current.
//! 3. [`Lease::apply`] writes the difference in batches.
//! 4. [`Lease::finish`] clears the mark.

mod apply;
mod commit;
mod documents;
mod layout;
mod lease;
mod overview;
mod plan;

pub use commit::{Commit, Computed, ScanUpdate};
pub use documents::{Listed, Manifest};
pub use lease::Lease;
pub(crate) use overview::CountRow;
pub use plan::{Changes, Plan, Shrinkage};
