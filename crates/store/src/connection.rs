//! The one module that knows the driver.
//!
//! Every transaction is one statement, sent whole. Neo4j then ends it without waiting for us, so a process that is
//! paused or killed holds no locks, and dropping a future leaves no transaction open.

mod any;
mod watch;

use std::borrow::BorrowMut;
use std::fmt;
use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use futures::future::BoxFuture;
use neo4rs::{BoltList, BoltMap, BoltNull, BoltType, Config, ConfigBuilder, DetachedRowStream, Graph, Query, Row};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use crate::{Error, Opaque, Result};

const READ_LIMIT: Duration = Duration::from_secs(60);
const WRITE_LIMIT: Duration = Duration::from_secs(300);
const WRITE_ATTEMPTS: u32 = 10;

/// How to reach Neo4j: the `[neo4j]` table of `lineal.toml`.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// `bolt://` or `neo4j://`; with `+s` for TLS, or `+ssc` for TLS with an unchecked certificate.
    pub uri: String,
    pub user: String,
    pub password: String,
    pub database: String,
    /// A PEM file of an authority to trust, for a certificate that the system does not.
    pub ca_file: Option<PathBuf>,
    pub max_connections: usize,
}

impl Settings {
    pub fn new(uri: impl Into<String>, user: impl Into<String>, password: impl Into<String>) -> Self {
        let (uri, user, password) = (uri.into(), user.into(), password.into());
        Self { uri, user, password, database: "neo4j".into(), ca_file: None, max_connections: 32 }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new("", "neo4j", "")
    }
}

/// Leaves out the password, and the URI, which can hold one.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Settings").field("user", &self.user).field("database", &self.database).finish_non_exhaustive()
    }
}

/// A pool of connections to Neo4j. Clones share it.
///
/// Parameters are a JSON object, as `json!({"key": key})` makes it. A row is read into a struct by the names of its
/// columns; a row of one column can also be read as that column's value.
#[derive(Clone)]
pub struct Store {
    driver: Opaque<Driver>,
    read_limit: Duration,
}

struct Driver {
    config: Config,
    /// For [`Store::stream_apart`].
    apart: Config,
    graph: RwLock<Graph>,
    /// Each write holds a share of it. See [`Store::pause_writes`].
    writing: tokio::sync::RwLock<()>,
}

impl Store {
    /// Connects, and brings the store's indexes up to date.
    pub async fn open(settings: &Settings) -> Result<Store> {
        let store = Store::connect(settings)?;
        store.migrate().await?;
        store.refuse_half_restored().await?;
        Ok(store)
    }

    /// Prepares connections, and opens none yet.
    pub fn connect(settings: &Settings) -> Result<Store> {
        lineal_tls::install();
        let unusable = |error: neo4rs::Error| Error::Settings(error.to_string());
        let configure = |fetch_size| {
            let mut builder = ConfigBuilder::new()
                .uri(&settings.uri)
                .user(&settings.user)
                .password(&settings.password)
                .db(settings.database.as_str())
                .max_connections(settings.max_connections.max(1))
                .fetch_size(fetch_size)
                // This also caps the wait for each reply, so Neo4j's own limit must come first.
                .connection_timeout(WRITE_LIMIT + Duration::from_secs(10));
            if let Some(file) = &settings.ca_file {
                builder = builder.with_client_certificate(file);
            }
            builder.build().map_err(unusable)
        };
        let (config, apart) = (configure(5_000)?, configure(100)?);
        let graph = RwLock::new(Graph::connect(config.clone()).map_err(unusable)?);
        Ok(Store {
            driver: Opaque::new(Driver { config, apart, graph, writing: Default::default() }),
            read_limit: READ_LIMIT,
        })
    }

    /// The same pool, with another time after which Neo4j ends a read.
    pub fn with_read_limit(&self, read_limit: Duration) -> Store {
        Store { driver: self.driver.clone(), read_limit }
    }

    pub(crate) fn read_limit(&self) -> Duration {
        self.read_limit
    }

    /// Runs a query in READ mode, in which Neo4j refuses any change.
    pub async fn read<T: DeserializeOwned>(&self, query: &str, parameters: Value) -> Result<Vec<T>> {
        let rows = Rows::of_read(self.graph(), statement(query, &parameters, self.read_limit));
        self.watched(async { rows.await?.collect().await }).await
    }

    /// As [`Store::read`], for a query that gives at most one row.
    pub async fn read_one<T: DeserializeOwned>(&self, query: &str, parameters: Value) -> Result<Option<T>> {
        Ok(self.read(query, parameters).await?.pop())
    }

    /// As [`Store::read`], for an answer too large to hold.
    pub async fn stream(&self, query: &str, parameters: Value) -> Result<Rows> {
        let rows = Rows::of_read(self.graph(), statement(query, &parameters, self.read_limit));
        self.watched(rows).await
    }

    /// Neo4j's plan for a query, as text to look for an operator in. The query is not run.
    pub async fn explain(&self, query: &str, parameters: Value) -> Result<String> {
        let query = statement(&format!("EXPLAIN {query}"), &parameters, self.read_limit);
        let rows = self.graph().execute_read(query).await?;
        Ok(format!("{:?}", rows.finish().await?))
    }

    /// Runs one statement as a transaction, on a cluster's leader. It is repeated only when Neo4j says that it was
    /// rolled back: after [`Error::Unreachable`] it may or may not have been applied.
    pub async fn write<T: DeserializeOwned>(&self, query: &str, parameters: Value) -> Result<Vec<T>> {
        let _share = self.driver.writing.read().await;
        let mut attempt = 1;
        loop {
            let rows = Rows::of_write(self.graph(), statement(query, &parameters, WRITE_LIMIT));
            match self.watched(async { rows.await?.collect().await }).await {
                Err(error) if error.is_transient() && attempt < WRITE_ATTEMPTS => {
                    tracing::debug!(%error, attempt, "repeating a write");
                    if error.is_wrong_server() {
                        self.reconnect()?;
                    }
                    tokio::time::sleep(Duration::from_millis(5 << attempt)).await;
                    attempt += 1;
                }
                outcome => return outcome,
            }
        }
    }

    /// As [`Store::write`], for a statement whose rows do not matter.
    pub async fn run(&self, query: &str, parameters: Value) -> Result<()> {
        self.write::<IgnoredAny>(query, parameters).await.map(drop)
    }

    /// Waits for the writes of this process that are under way. Later ones wait for as long as the answer lives.
    pub(crate) async fn pause_writes(&self) -> impl Send {
        self.driver.writing.write().await
    }

    fn reconnect(&self) -> Result<()> {
        *self.driver.graph.write().unwrap_or_else(PoisonError::into_inner) =
            Graph::connect(self.driver.config.clone())?;
        Ok(())
    }

    fn graph(&self) -> Graph {
        self.driver.graph.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// The rows of an answer, fetched as they are asked for.
pub struct Rows(Box<dyn BorrowMut<DetachedRowStream> + Send>);

// The driver's stream and futures are boxed for the same reason that `Opaque` exists.
impl Rows {
    fn of_read(graph: Graph, query: Query) -> BoxFuture<'static, Result<Rows>> {
        Box::pin(async move { Ok(Rows(Box::new(graph.execute_read(query).await?))) })
    }

    fn of_write(graph: Graph, query: Query) -> BoxFuture<'static, Result<Rows>> {
        Box::pin(async move { Ok(Rows(Box::new(graph.execute(query).await?))) })
    }

    fn next_row(&mut self) -> BoxFuture<'_, Result<Option<Row>>> {
        let rows: &mut DetachedRowStream = (*self.0).borrow_mut();
        Box::pin(async move { Ok(rows.next().await?) })
    }

    pub async fn next<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        let row = self.next_row().await?;
        row.map(|row| row.to().map_err(|error| Error::Decode(error.to_string()))).transpose()
    }

    async fn collect<T: DeserializeOwned>(mut self) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        while let Some(row) = self.next().await? {
            rows.push(row);
        }
        Ok(rows)
    }
}

fn statement(query: &str, parameters: &Value, limit: Duration) -> Query {
    let parameters = parameters.as_object().map(bolt_map).unwrap_or_default();
    Query::new(query.to_owned()).with_params(parameters).extra("tx_timeout", limit.as_millis().max(1) as i64)
}

fn bolt_map(map: &serde_json::Map<String, Value>) -> BoltMap {
    map.iter().map(|(name, value)| (name.as_str().into(), bolt(value))).collect()
}

fn bolt(value: &Value) -> BoltType {
    match value {
        Value::Null => BoltType::Null(BoltNull),
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), BoltType::from),
        Value::String(text) => text.as_str().into(),
        Value::Array(values) => BoltType::List(BoltList { value: values.iter().map(bolt).collect() }),
        Value::Object(map) => BoltType::Map(bolt_map(map)),
    }
}

/// The last words of the codes by which Neo4j says that it is shutting down, and that it has to be started again.
const STOPPING: [&str; 3] = ["DatabaseUnavailable", "DatabaseShutdown", "Terminated"];
const FAILED: [&str; 3] = ["TransactionLogError", "TransactionStartFailed", "TransactionCommitFailed"];

fn is_any(code: &str, names: &[&str]) -> bool {
    code.rsplit('.').next().is_some_and(|name| names.contains(&name))
}

impl From<neo4rs::Error> for Error {
    fn from(error: neo4rs::Error) -> Self {
        match error {
            neo4rs::Error::Neo4j(error) => match error.code() {
                code if code.contains("TransactionTimedOut") => Error::Timeout,
                code if code.contains("Memory") => Error::OutOfMemory,
                code if code.ends_with(".Unauthorized") => Error::Unauthorized,
                code if is_any(code, &STOPPING) => Error::Unreachable(error.message().into()),
                code if is_any(code, &FAILED) => Error::Unreachable(format!(
                    "its database has failed, as it does when its disk is full. {}",
                    error.message()
                )),
                code => Error::Query { code: code.into(), message: error.message().into() },
            },
            neo4rs::Error::AuthenticationError(_) => Error::Unauthorized,
            neo4rs::Error::DeserializationError(error) => Error::Decode(error.to_string()),
            other => Error::Unreachable(other.to_string()),
        }
    }
}
