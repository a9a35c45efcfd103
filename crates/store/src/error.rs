//! What can go wrong between lineal and Neo4j.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("The Neo4j settings are not usable: {0}")]
    Settings(String),
    #[error("Neo4j cannot be reached: {0}")]
    Unreachable(String),
    #[error("Neo4j refused the user name or the password.")]
    Unauthorized,
    #[error("The query took longer than its time limit.")]
    Timeout,
    #[error("Neo4j ran out of memory. Give it a larger heap, or lower the rows for each write.")]
    OutOfMemory,
    #[error("Neo4j refused a query: {message} ({code})")]
    Query { code: String, message: String },
    #[error("Neo4j gave an answer that lineal does not understand: {0}")]
    Decode(String),
    #[error("A newer lineal wrote this store ({found}; this one has {known}). Upgrade lineal.")]
    NewerStore { found: String, known: String },
    #[error("A name has 1 to {longest} characters, and no control characters.")]
    Name { longest: usize },
    /// What was asked for cannot be done, for the reason that the sentence gives.
    #[error("{0}")]
    Invalid(String),
    /// A sentence that names what does not exist.
    #[error("{0}")]
    Missing(String),
    #[error("There is no project named {0:?}.")]
    NoProject(String),
    #[error("The project {0:?} is being updated. Try again shortly.")]
    Updating(String),
    #[error("Another worker has taken over the project {0:?}.")]
    LeaseLost(String),
}

impl Error {
    /// Whether Neo4j rolled the statement back for a reason that will pass, such as a deadlock.
    pub(crate) fn is_transient(&self) -> bool {
        matches!(self, Error::Query { code, .. } if code.starts_with("Neo.TransientError.") || self.is_wrong_server())
    }

    /// Whether a cluster has another leader than the driver thinks.
    pub(crate) fn is_wrong_server(&self) -> bool {
        matches!(self, Error::Query { code, .. } if code.ends_with(".NotALeader"))
    }
}
