//! The vocabulary of lineal: elements, edges, ids, evidence and diagnostics. Nothing here does I/O.
//!
//! Readers turn [`Document`]s into [`Fragment`]s, asking a [`Directory`] what each database name stands for and
//! passing columns along as [`Rowset`]s. [`Graph::link`] joins the fragments into the one graph that is stored.

mod anchor;
mod data_type;
mod diagnostic;
mod directory;
mod document;
mod edge;
mod fragment;
mod graph;
mod json;
mod key;
mod kind;
mod link;
mod mappings;
mod names;
mod rowset;
mod settle;
mod snippet;

pub use anchor::{Anchor, Standing};
pub use data_type::DataType;
pub use diagnostic::{Code, Diagnostic, Severity};
pub use directory::{Declaration, Directory, Rank, Resolved};
pub use document::{Document, DocumentId, Lines, Place, Span};
pub use edge::{EdgeType, Evidence, Link, Role, Source};
pub use fragment::{Draft, Fragment};
pub use graph::{Edge, Element, Finding, Graph, Location, Origin};
pub use key::{Key, id_step};
pub use kind::{Kind, Level};
pub use mappings::{Home, Mappings};
pub use names::{Connection, Name, ObjectName, Platform, fold, same_name};
pub use rowset::{Influence, Open, RowColumn, Rowset};
pub use settle::Settlement;
pub use snippet::Snippet;

/// The string type of names: up to 24 bytes are held inline, so most clones do not allocate.
pub type Str = compact_str::CompactString;
