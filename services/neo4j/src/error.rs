//! Why the server could not start, each as one sentence with the next step.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "Java was not found: install a Java runtime, version 17 or later, or set LINEAL_NEO4J__URI to use a Neo4j of your own."
    )]
    NoJava,
    #[error("Neo4j needs Java 17 or later, but found {0}: install a newer one and point JAVA_HOME at it.")]
    OldJava(String),
    #[error(
        "This lineal was built with no JDK, so it has no private Neo4j: build it again with one, or set \
         LINEAL_NEO4J__URI."
    )]
    NoLauncher,
    #[error(
        "Neo4j could not be fetched ({0}): check the network, or name a mirror of Maven Central in \
         LINEAL_NEO4J__REPOSITORY, or an unpacked Neo4j 5.26 in LINEAL_NEO4J__JARS."
    )]
    Fetch(String),
    #[error("{} does not hold Neo4j 5.26: name an unpacked Neo4j, or the folder of its jars.", .0.display())]
    NoJars(PathBuf),
    #[error("This account has no cache folder: set LINEAL_NEO4J__CACHE_DIR.")]
    NoCache,
    #[error("Another lineal is using the Neo4j in {}: stop it, or set LINEAL_DATA_DIR to another folder.", .0.display())]
    Busy(PathBuf),
    #[error("{} is missing, and Neo4j's data cannot be opened without it: put it back from a backup.", .0.display())]
    NoPassword(PathBuf),
    #[error("Neo4j did not start: {cause} (see {})", log.display())]
    Start { cause: String, log: PathBuf },
    #[error("Could not use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

/// Says which file an I/O error is about.
pub(crate) trait At<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T, Error> {
        self.map_err(|cause| Error::Io { path: path.as_ref().to_owned(), cause })
    }
}
