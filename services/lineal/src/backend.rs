//! All that runs behind the API in this process: the private Neo4j, the worker and the gateway.

use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lineal_gateway::{Gateway, Http};
use lineal_ingest::{Export, Exporter, Worker};
use lineal_neo4j::Server;
use lineal_store::Store;
use tokio::task::spawn_blocking;

use crate::data_folder::DataFolder;
use crate::settings::Settings;

/// How long requests in flight are given to end.
const GRACE: Duration = Duration::from_secs(3);
/// The same for a server, whose requests are other people's. With the rest of a stop it fits in the usual 30 seconds.
const STANDING_GRACE: Duration = Duration::from_secs(20);

/// What a process's worker is there for.
#[derive(Clone, Copy)]
pub enum Duty<'a> {
    /// It takes whatever runs are queued, as `serve` and `worker` do.
    Standing,
    /// It serves one command in this project, and takes on nothing that it would soon drop.
    Passing(&'a str),
    /// It fills the store from this backup, and computes every project.
    Restoring(&'a Path),
}

pub struct Backend {
    pub http: Http,
    worker: Worker,
    store: Store,
    neo4j: Option<Server>,
}

impl Backend {
    /// Waits its turn for the private Neo4j, if that is the one to use.
    pub async fn start(settings: &Settings, folder: &DataFolder) -> anyhow::Result<Backend> {
        let mut patience = Patience::default();
        loop {
            match Backend::try_start(settings, folder, Duty::Standing).await? {
                Some(backend) => return Ok(backend),
                None => patience.wait_for_neo4j().await,
            }
        }
    }

    /// `None` if another process is using the private Neo4j.
    pub async fn try_start(
        settings: &Settings,
        folder: &DataFolder,
        duty: Duty<'_>,
    ) -> anyhow::Result<Option<Backend>> {
        if settings.neo4j.uri.is_some() {
            return Backend::outside(settings, duty).await.map(Some);
        }
        let (home, options) = (folder.neo4j(), settings.neo4j.private());
        let neo4j = match spawn_blocking(move || Server::start(&home, &options)).await? {
            Err(lineal_neo4j::Error::Busy(_)) => return Ok(None),
            other => other?,
        };
        let lineal_neo4j::Endpoint { uri, user, password } = neo4j.endpoint();
        let connection = lineal_store::Settings::new(uri, user, password);
        Backend::open(settings, duty, connection, Some(neo4j)).await.map(Some)
    }

    /// Uses the Neo4j that the settings name.
    pub async fn outside(settings: &Settings, duty: Duty<'_>) -> anyhow::Result<Backend> {
        let (given, defaults) = (&settings.neo4j, lineal_store::Settings::default());
        let connection = lineal_store::Settings {
            uri: given.uri.clone().unwrap_or_default(),
            user: given.user.clone().unwrap_or(defaults.user),
            password: given.password.clone().unwrap_or_default(),
            database: given.database.clone().unwrap_or(defaults.database),
            ca_file: given.ca_file.clone(),
            ..defaults
        };
        Backend::open(settings, duty, connection, None).await
    }

    async fn open(
        settings: &Settings,
        duty: Duty<'_>,
        mut connection: lineal_store::Settings,
        neo4j: Option<Server>,
    ) -> anyhow::Result<Backend> {
        connection.max_connections = settings.neo4j.max_connections.map_or(connection.max_connections, Into::into);
        if let Duty::Restoring(file) = duty {
            Store::connect(&connection)?.restore(file).await?;
        }
        let store = Store::open(&connection).await?;
        let defaults = lineal_ingest::Settings::default();
        let work = lineal_ingest::Settings {
            // Whoever owns the private Neo4j is its only worker, so it need not wait out a lease left by the last.
            name: neo4j.is_some().then(|| "private".into()),
            projects: match duty {
                Duty::Standing => settings.worker.projects.clone(),
                Duty::Passing(project) => vec![project.into()],
                Duty::Restoring(_) => Vec::new(),
            },
            rows_per_write: settings.scan.rows_per_write.map_or(defaults.rows_per_write, Into::into),
            keep_columns: settings.scan.keep_columns,
            keep_runs: settings.worker.keep_runs.unwrap_or(defaults.keep_runs),
            webhook: settings.worker.webhook.clone(),
            exporter: exporter(settings),
            connections: settings.connections.clone(),
            ..defaults
        };
        let worker = Worker::start(store.clone(), work).await?;
        worker.recover().await?;
        if matches!(duty, Duty::Standing) {
            worker.attend();
        }
        Ok(Backend { http: Http::default(), worker, store, neo4j })
    }

    /// A gateway on this store and worker. It is not ready until the caller says so.
    pub fn gateway(&self, settings: lineal_gateway::Settings) -> Gateway {
        Gateway::new(self.store.clone(), self.worker.clone(), settings)
    }

    /// Starts such a gateway on the listener, with no TLS.
    pub fn serve(&mut self, listener: TcpListener, settings: lineal_gateway::Settings) -> anyhow::Result<Gateway> {
        let gateway = self.gateway(settings);
        self.http.serve(listener, None, gateway.router())?;
        Ok(gateway)
    }

    /// Lets uploaded runs and then requests end, for as long as the settings allow or until a second Ctrl-C.
    pub async fn drain(&mut self, settings: &Settings) {
        let grace = settings.gateway.shutdown_seconds.map_or(STANDING_GRACE, Duration::from_secs);
        tracing::info!("Stopping");
        let finish = async {
            self.worker.finish_uploads().await;
            std::mem::take(&mut self.http).stop(grace).await;
        };
        crate::runtime::until_stopped(tokio::time::timeout(grace, finish)).await;
    }

    /// The projects whose graphs could not be computed at the start.
    pub async fn unfinished(&self) -> anyhow::Result<Vec<String>> {
        let projects = self.store.projects().await?.into_iter();
        Ok(projects.filter(|project| project.is_being_written()).map(|project| project.name).collect())
    }

    /// Stops each part after those that use it.
    pub async fn stop(self) {
        self.http.stop(GRACE).await;
        self.worker.shutdown().await;
        let _ = spawn_blocking(move || drop(self.neo4j)).await;
    }
}

/// For a gateway that only this machine reaches.
pub fn gateway_settings(settings: &Settings, token: String) -> lineal_gateway::Settings {
    let (given, defaults) = (&settings.gateway, lineal_gateway::Settings::new(token));
    lineal_gateway::Settings {
        cache_size: given.cache_size.unwrap_or(defaults.cache_size),
        timeout: given.timeout_seconds.map_or(defaults.timeout, |seconds| Duration::from_secs(seconds.get())),
        max_body: given.max_body_bytes.map_or(defaults.max_body, Into::into),
        allowed_origins: given.allowed_origins.clone(),
        log_lineage: settings.log.lineage,
        session: given.session_hours.map_or(defaults.session, |hours| Duration::from_hours(hours.get().into())),
        allowed_folders: settings.scan.allowed_folders.clone().unwrap_or_default(),
        admin_token_scans_anywhere: settings.scan.allowed_folders.is_none(),
        metrics_token: settings.metrics.token.clone(),
        ..defaults
    }
}

/// A worker with no folder for exports, not even a data folder, leaves them to others.
fn exporter(settings: &Settings) -> Option<Exporter> {
    let folder =
        settings.worker.export_dir.clone().or_else(|| Some(DataFolder::open(settings).ok()?.path().join("exports")))?;
    let write = async |Export { store, project, scan, format, file }| {
        lineal_gateway::export_to(store, &project, scan.as_deref(), &format, &file).await
    };
    Some(Exporter { folder, write: Arc::new(move |export| Box::pin(write(export))) })
}

/// Paces a wait for another process, and says why once it has grown long.
#[derive(Default)]
pub struct Patience {
    since: Option<Instant>,
    explained: bool,
}

impl Patience {
    pub async fn wait(&mut self, reason: &str) {
        if !self.explained && self.since.get_or_insert_with(Instant::now).elapsed() > Duration::from_secs(2) {
            tracing::info!("{reason}");
            self.explained = true;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }

    pub async fn wait_for_neo4j(&mut self) {
        self.wait("Waiting for another lineal command to finish with the private Neo4j").await;
    }
}
