//! Live databases: their catalogs as documents, and profiles of their tables.
//!
//! An engine is a driver that turns a query into rows of text, a [`dialect::Dialect`], and catalog queries whose
//! columns are the same for all. The rest is shared.

mod catalog;
mod connection;
mod deployed;
mod dialect;
mod drivers;
mod sample;
mod session;

use std::time::Duration;

use lineal_model::Document;
use lineal_readers::Selection;

use self::catalog::Crawler;
pub use self::connection::{Connection, Engine, Secret, Tls};
pub use self::sample::Table;
pub use self::session::{Row, Session, Sink};
use crate::{Profile, Settings};

const CONNECT_LIMIT: Duration = Duration::from_secs(30);
/// Of a whole crawl, so that a server which stops answering does not hold a worker for ever.
const CRAWL_LIMIT: Duration = Duration::from_secs(3600);

/// What went wrong, as a sentence that holds no secret and no value from a table.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The connection is not set up right: {0}.")]
    Settings(String),
    #[error("Cannot connect to {target}: {cause}.{}", advice(cause))]
    Connect { target: String, cause: String },
    #[error("The database refused: {0}. Give the user the grants in docs/databases.md.")]
    Denied(String),
    #[error("A query failed: {0}.")]
    Query(String),
    #[error("It took longer than {} seconds, and was stopped.", .0.as_secs_f64())]
    Timeout(Duration),
    #[error("The pattern is not valid: {0}.")]
    Pattern(#[from] globset::Error),
}

fn advice(cause: &str) -> &'static str {
    match cause.to_lowercase() {
        cause if cause.contains("certificate") => {
            " Set `ca_file` to the certificate of the authority that signed the server's, and `host` to a name in it."
        }
        cause if cause.contains("tls") || cause.contains("ssl") => " If the server has no TLS, set `tls = \"off\"`.",
        _ => "",
    }
}

#[derive(Debug, Default)]
pub struct Crawl {
    /// One for each object, sorted by path, with secrets masked.
    pub documents: Vec<Document>,
    pub warnings: Vec<String>,
    /// Those that can be profiled.
    pub tables: Vec<Table>,
}

/// A read-only connection. Dropping one of its futures stops the work, and the next call connects again.
pub struct Database {
    connection: Connection,
    /// Taken out while it is used, so that one left in the middle of a query is never used again.
    session: Option<Box<dyn Session>>,
}

impl Database {
    pub async fn open(connection: &Connection) -> Result<Self, Error> {
        Ok(Self::over(connection, connect(connection).await?))
    }

    /// With a session that is already open.
    pub fn over(connection: &Connection, session: Box<dyn Session>) -> Self {
        Self { connection: connection.clone(), session: Some(session) }
    }

    /// Reads the objects that `selection` picks by their dotted names: `sales`, `sales.orders` or `*.tmp_*`.
    pub async fn crawl(&mut self, scan: &str, selection: &Selection) -> Result<Crawl, Error> {
        let mut session = self.take_session().await?;
        let crawler = Crawler::new(scan, selection, &self.connection, &mut *session)?;
        let crawl = within(CRAWL_LIMIT, crawler.run()).await?;
        self.session = Some(session);
        Ok(crawl)
    }

    /// Streams a table's rows, or a sample that the server draws, through a profiler.
    pub async fn profile(&mut self, table: &Table, settings: &Settings, timeout: Duration) -> Result<Profile, Error> {
        let mut session = self.take_session().await?;
        let profile = within(timeout, table.profile(&mut *session, settings, timeout)).await?;
        self.session = Some(session);
        Ok(profile)
    }

    async fn take_session(&mut self) -> Result<Box<dyn Session>, Error> {
        match self.session.take() {
            Some(session) => Ok(session),
            None => connect(&self.connection).await,
        }
    }
}

async fn within<T>(limit: Duration, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    tokio::time::timeout(limit, work).await.unwrap_or(Err(Error::Timeout(limit)))
}

async fn connect(connection: &Connection) -> Result<Box<dyn Session>, Error> {
    connection.check()?;
    let password = connection.password()?;
    let opening = async {
        let mut session = drivers::open(connection, password.as_deref()).await?;
        for statement in dialect::Dialect::of(session.platform()).setup {
            session.run(statement).await?;
        }
        Ok(session)
    };
    within(CONNECT_LIMIT, opening).await.map_err(|error| {
        let cause = match error {
            Error::Denied(cause) | Error::Query(cause) => lineal_readers::mask("", &cause).into_owned(),
            Error::Timeout(limit) => format!("no answer came in {} seconds", limit.as_secs()),
            other => return other,
        };
        let cause = password.iter().filter(|one| !one.is_empty()).fold(cause, |cause, one| cause.replace(one, "***"));
        Error::Connect { target: connection.target(), cause }
    })
}
