//! One reader for each file format, and the pipeline that runs them.
//!
//! [`collect`] turns a folder into documents, and [`compute`] turns all the documents of a project into its graph.
//! A new format is one module with a `Format`, listed in `format::FORMATS`.

mod agent;
pub mod archive;
mod cache;
mod collect;
mod compute;
pub mod connection_string;
pub mod corrections;
pub mod crawl;
pub mod cubes;
mod dbt;
pub mod declared;
mod equivalence;
mod folder_settings;
pub mod format;
pub mod json;
mod mask;
mod mdx;
pub mod openlineage;
pub mod paths;
mod powerbi;
mod sas;
mod sql;
mod ssas;
mod ssis;
mod ssrs;
mod summary;
mod tableau;
mod text;
pub mod truncation;
mod workbook;
pub mod xml;

pub use cache::Cache;
pub use collect::{CollectError, Collected, Selection, collect, document, list_files};
pub use compute::{Options, compute};
pub use folder_settings::{SETTINGS_FILE, parse_toml};
pub use mask::mask;
pub use summary::Summary;
pub use text::decode;
