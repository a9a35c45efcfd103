//! The HTTP and GraphQL server. `docs/api.md` describes it. It holds no Cypher, and changes a graph only through
//! the worker.

// The merged query type is a deep nest of futures.
#![recursion_limit = "512"]

mod access;
mod assets;
mod auth;
mod backup;
mod error;
mod export;
mod graphql;
mod intake;
mod monitor;
mod sheets;
mod signin;
mod transport;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::extract::State;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use lineal_ingest::Worker;
use lineal_store::{DEFAULT_PROJECT, Opaque, Store};
use serde_json::{Value, json};
use tower_http::cors::CorsLayer;
use tower_http::set_header::SetResponseHeaderLayer;

pub use crate::access::{Principal, Role};
pub use crate::auth::SHORTEST_TOKEN;
use crate::error::{ApiError, Code};
pub use crate::export::{EXPORT_FORMATS, export_to, spreadsheet_cell};
pub use crate::graphql::sdl;
use crate::graphql::{AnswerCache, Schema};
pub use crate::signin::{OidcSettings, Provider};
pub use crate::transport::{Http, Tls, client_for, server_address};

const HEALTH_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Settings {
    /// A token of the administrator.
    pub token: String,
    /// Holds another. It is read each time, so that replacing it needs no restart.
    pub token_file: Option<PathBuf>,
    /// Good only for `/metrics`.
    pub metrics_token: Option<String>,
    /// Where people open the app, if a proxy or a certificate gives it another address. It ends in `/`.
    pub public_url: Option<reqwest::Url>,
    pub provider: Option<Opaque<Provider>>,
    /// How many small answers to keep. A large one takes the room of many.
    pub cache_size: u64,
    /// How long a query may take.
    pub timeout: Duration,
    /// The most bytes in a GraphQL request.
    pub max_body: usize,
    /// Sites, such as `https://bi.example.com`, that may call the API from a browser and embed the explorer.
    pub allowed_origins: Vec<String>,
    /// Logs each traversal with its size and time.
    pub log_lineage: bool,
    /// How long a sign-in lasts.
    pub session: Duration,
    /// Any project's administrators may scan these folders and what lies in them.
    pub allowed_folders: Vec<PathBuf>,
    /// The holder of `token` may scan any folder, as suits a server that only its own machine can reach.
    pub admin_token_scans_anywhere: bool,
}

impl Settings {
    pub fn new(token: impl Into<String>) -> Self {
        Self {
            token: token.into(),
            token_file: None,
            metrics_token: None,
            public_url: None,
            provider: None,
            cache_size: 3_000,
            timeout: Duration::from_secs(60),
            max_body: 4 << 20,
            allowed_origins: Vec::new(),
            log_lineage: false,
            session: Duration::from_hours(30 * 24),
            allowed_folders: Vec::new(),
            admin_token_scans_anywhere: true,
        }
    }
}

/// The server's state. Clones share it.
#[derive(Clone)]
pub struct Gateway {
    store: Store,
    worker: Worker,
    settings: Arc<Settings>,
    schema: Schema,
    answers: AnswerCache,
    metrics: Opaque<monitor::Metrics>,
    ready: Arc<AtomicBool>,
}

impl Gateway {
    pub fn new(store: Store, worker: Worker, settings: Settings) -> Self {
        Self {
            store: store.with_read_limit(settings.timeout),
            worker,
            schema: graphql::schema(),
            answers: AnswerCache::new(settings.cache_size),
            settings: settings.into(),
            metrics: Opaque::new(monitor::Metrics::new()),
            ready: Arc::default(),
        }
    }

    /// Says that the scans made at start-up can be queried. Until then `/health` answers 503.
    pub fn set_ready(&self) {
        self.ready.store(true, Ordering::Release);
    }

    /// Has Neo4j plan the usual queries in the background, on the largest project, so that first answers are quick.
    pub fn rehearse(&self) {
        let store = self.store.clone();
        // Whatever fails here fails again for a user, who is told.
        tokio::spawn(async move {
            let largest = store.projects().await.ok()?.into_iter().max_by_key(|project| project.elements)?;
            lineal_store::read::Reader::new(store, &largest.name).rehearse().await.ok()
        });
    }

    pub fn router(&self) -> Router {
        let origins = self.settings.allowed_origins.iter().filter_map(|origin| origin.parse::<HeaderValue>().ok());
        let cors = CorsLayer::new()
            .allow_origin(origins.filter(|origin| origin != "*").collect::<Vec<_>>())
            .allow_methods([Method::GET, Method::POST])
            .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
            .expose_headers([monitor::REQUEST_ID]);
        let always = |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
        // A route that is added here cannot be reached without a token.
        let guarded = Router::new()
            .route("/graphql", post(graphql::handle))
            .route("/export/{file}", get(export::handle))
            .route(auth::ACCEPT, post(auth::accept))
            .route("/export/dictionary/{sheet}", get(sheets::download))
            .route(monitor::METRICS, get(monitor::metrics))
            .route("/api/v1/backup", get(backup::download))
            .merge(intake::routes())
            .fallback(async || ApiError::new(Code::NotFound, "There is nothing at this address."))
            .layer(middleware::from_fn_with_state(self.clone(), auth::require_token));
        let all = guarded
            .route("/health", get(health))
            .merge(signin::routes())
            // It checks the token itself, in the socket's first message.
            .route("/graphql/ws", get(graphql::subscriptions::handle))
            .layer(always(header::CACHE_CONTROL, "no-store"))
            .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
            .layer(cors)
            .with_state(self.clone())
            .merge(assets::router(&self.settings.allowed_origins))
            .layer(middleware::from_fn_with_state(self.metrics.clone(), monitor::observe));
        transport::under(self.settings.public_url.as_ref(), all)
    }

    /// Only `/metrics` and `/health`, for a process that is just a worker.
    pub fn monitoring_router(&self) -> Router {
        Router::new()
            .route(monitor::METRICS, get(monitor::metrics))
            .route_layer(middleware::from_fn_with_state(self.clone(), auth::require_token))
            .route("/health", get(health))
            .with_state(self.clone())
    }
}

async fn health(State(gateway): State<Gateway>) -> (StatusCode, Json<Value>) {
    let (code, status) = if gateway.ready.load(Ordering::Acquire) {
        match tokio::time::timeout(HEALTH_PATIENCE, gateway.store.revision(DEFAULT_PROJECT)).await {
            Ok(Ok(_) | Err(lineal_store::Error::NoProject(_))) => (StatusCode::OK, "ok"),
            _ => (StatusCode::SERVICE_UNAVAILABLE, "Neo4j cannot be reached"),
        }
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "starting")
    };
    (code, Json(json!({"status": status})))
}
