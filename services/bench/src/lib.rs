//! What a test of lineal from the outside needs: an [`Estate`] whose lineage is known, a [`Server`] to load it into,
//! and a [`Client`] that checks the answers. `docs/benchmarks.md` describes the command.

mod client;
mod estate;
mod meter;
mod server;

pub use client::{Client, Reply, Traversal};
pub use estate::{Column, DATABASE, Estate, Field, NAMESPACE, Readers, Shape, Table};
pub use meter::{Meter, Usage};
pub use server::{Launcher, Server};
