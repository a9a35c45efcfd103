//! The private Neo4j: a stock server that lineal fetches, starts on a loopback port and never leaves behind.
//!
//! Everything here blocks. [`Server`] is for the product, and [`testing::shared`] for tests.

mod error;
mod fetch;
mod files;
mod install;
mod java;
mod launch;
mod server;
pub mod testing;

use std::fmt;
use std::path::PathBuf;

pub use error::Error;
pub use files::{create_private_folder, read_or_create_secret, try_lock};
pub use launch::endpoint_of;
pub use server::Server;

/// The release of Neo4j Community that is fetched.
pub const VERSION: &str = "5.26.30";

/// How to run the server. The default suits any machine.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The most heap, such as `2g`. By default a quarter of the machine's memory, or of its container's, up to 4 GB.
    pub heap: Option<String>,
    /// The most page cache, such as `1g`. By default another quarter.
    pub page_cache: Option<String>,
    /// A folder with Neo4j's jars, or an unpacked Neo4j, to use in place of fetching them.
    pub jars: Option<PathBuf>,
    /// The Maven repository to fetch them from. By default Maven Central.
    pub repository: Option<String>,
    /// Where what is fetched and built once is kept. By default `lineal` in the user's cache folder.
    pub cache: Option<PathBuf>,
}

/// Where a server listens, and how to get in.
#[derive(Clone, PartialEq, Eq)]
pub struct Endpoint {
    pub uri: String,
    pub user: String,
    pub password: String,
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint").field("uri", &self.uri).field("user", &self.user).finish_non_exhaustive()
    }
}
