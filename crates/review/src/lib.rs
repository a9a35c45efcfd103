//! Questions about a whole graph: what a change breaks, and what nothing uses. Nothing here does I/O.

mod affected;
mod breakage;
mod change;
mod code;
mod compare;
mod recipe;
mod unused;
mod version;

pub use change::{Action, Affected, Change, Grade, Subject};
pub use compare::compare;
pub use unused::{Idle, Reason, Usage, usage};
pub use version::Version;
