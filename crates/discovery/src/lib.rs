//! What is in a table: its figures, and which of its columns hold personal data.
//!
//! [`list_tables`] and [`profile_file`] read a data file. Any other source of rows, such as a database, feeds a [`Profiler`].

mod classify;
pub mod databases;
mod files;
mod profile;
mod settings;
mod spelling;
mod value;

pub use classify::{Class, Privacy, SemanticType, classify, classify_name};
pub use files::{Error, FileColumn, FileTable, is_data_file, list_tables, profile_file};
pub use profile::Profiler;
pub use profile::report::*;
pub use settings::{DateOrder, Decimal, Locale, Sampling, Settings};
pub use value::{OwnedValue, Value};
