//! Why a request was not carried out.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] lineal_store::Error),
    #[error(transparent)]
    Collect(#[from] lineal_readers::CollectError),
    #[error("There is no scan named {0:?}.")]
    NoScan(String),
    #[error("There is no run with the id {0:?}.")]
    NoRun(String),
    /// The run would remove so much that it is probably a mistake.
    #[error("{0} Nothing was changed. Force the run if that is meant.")]
    Refused(String),
    #[error("The run was cancelled.")]
    Cancelled,
    #[error("{0}")]
    Failed(String),
    #[error("Another version of lineal stored something that this one cannot read: {0}.")]
    Stored(#[from] serde_json::Error),
    #[error("This is a fault in lineal. Please report it: {0}.")]
    Panic(#[from] tokio::task::JoinError),
}
