//! What operators see: an id and a log line for each request, and `GET /metrics` for Prometheus.
//!
//! No label takes its value from a user, so the number of series is bounded and no name of a project is shown.

use std::time::Instant;

use axum::Extension;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use lineal_store::{Opaque, RunStatus};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;
use tracing::Instrument;

use crate::access::Principal;
use crate::error::{ApiError, Code, Result};
use crate::{Gateway, HEALTH_PATIENCE};

pub const METRICS: &str = "/metrics";
pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

type Labels<const N: usize> = [(&'static str, String); N];

/// What this gateway has done since it started.
pub struct Metrics {
    requests: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram, fn() -> Histogram>,
    /// GraphQL answers 200 whatever went wrong, so its errors are counted apart.
    errors: Family<Labels<1>, Counter>,
}

impl Metrics {
    pub fn new() -> Self {
        let seconds: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 2.5, 13));
        Self { requests: Family::default(), seconds: Family::new_with_constructor(seconds), errors: Family::default() }
    }

    pub fn count_errors(&self, response: &async_graphql::Response) {
        for error in &response.errors {
            let code = match error.extensions.as_ref().and_then(|extensions| extensions.get("code")) {
                Some(async_graphql::Value::String(code)) => code.clone(),
                _ => "OTHER".into(),
            };
            self.errors.get_or_create(&[("code", code)]).inc();
        }
    }
}

/// A proxy's id is kept if it is plainly an id, so that its log and ours can be joined.
fn request_id(request: &Request) -> String {
    let is_plain = |id: &&str| {
        (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    let given = request.headers().get(REQUEST_ID).and_then(|id| id.to_str().ok()).filter(is_plain);
    given.map_or_else(lineal_store::keys::random_id, String::from)
}

/// Logs the route and never the address, whose query can hold a sign-in's code or a user's text.
pub async fn observe(State(metrics): State<Opaque<Metrics>>, request: Request, next: Next) -> Response {
    let (id, method, started) = (request_id(&request), request.method().clone(), Instant::now());
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_owned();
    // At the highest level, so that whatever is logged has the id.
    let span = tracing::error_span!("request", request_id = %id, user = tracing::field::Empty);
    let mut response = next.run(request).instrument(span.clone()).await;
    let (status, seconds) = (response.status().as_u16(), started.elapsed().as_secs_f64());
    tracing::debug!(target: "lineal::request", parent: &span, %method, route, status, seconds, "answered");
    metrics.seconds.get_or_create(&[("route", route.clone())]).observe(seconds);
    metrics.requests.get_or_create(&[("route", route), ("status", status.to_string())]).inc();
    response.headers_mut().extend(HeaderValue::try_from(id).ok().map(|id| (REQUEST_ID, id)));
    response
}

/// With no principal, the request came with the token for metrics.
pub async fn metrics(State(gateway): State<Gateway>, principal: Option<Extension<Principal>>) -> Result<Response> {
    principal.map_or(Ok(()), |principal| principal.require_administrator())?;
    let mut registry = Registry::with_prefix("lineal");
    let Metrics { requests, seconds, errors } = &*gateway.metrics;
    registry.register("build", "The version that runs", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
    registry.register("http_requests", "Requests answered", requests.clone());
    registry.register("http_request_duration_seconds", "Time until an answer began", seconds.clone());
    registry.register("graphql_errors", "Errors in GraphQL answers", errors.clone());
    gateway.worker.register_metrics(&mut registry);
    let stored = tokio::time::timeout(HEALTH_PATIENCE, register_stored(&gateway, &mut registry)).await;
    registry.register("neo4j_up", "Whether Neo4j answered", ConstGauge::new(i64::from(matches!(stored, Ok(Ok(()))))));

    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry)
        .map_err(|_| ApiError::new(Code::Internal, "The metrics cannot be written."))?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text).into_response())
}

/// The state of the whole installation, which is the same from every process.
async fn register_stored(gateway: &Gateway, registry: &mut Registry) -> Result<()> {
    let gauges = |label, values: &[&str]| {
        let family = Family::<Labels<1>, Gauge>::default();
        // A series that is 0 is still there for an alert to watch.
        values.iter().for_each(|&value| drop(family.get_or_create(&[(label, value.into())])));
        family
    };
    let scans = gauges("state", &["fresh", "failed", "refused", "overdue"]);
    let runs = gauges("status", &[RunStatus::Queued.name(), RunStatus::Running.name()]);
    let projects = gateway.store.projects().await?;
    for project in projects.iter().filter(|project| gateway.worker.looks_after(&project.name)) {
        for scan in gateway.worker.freshness(&project.name).await? {
            scans.get_or_create(&[("state", format!("{:?}", scan.state).to_lowercase())]).inc();
        }
        for run in gateway.store.open_runs(&project.name).await? {
            runs.get_or_create(&[("status", run.status.name().into())]).inc();
        }
    }
    let total = |of: fn(&lineal_store::Project) -> u64| ConstGauge::new(projects.iter().map(of).sum::<u64>() as i64);
    registry.register("projects", "Projects", total(|_| 1));
    registry.register("elements", "Elements of all projects", total(|project| project.elements));
    registry.register("edges", "Edges of all projects", total(|project| project.edges));
    registry.register("scans", "Scans by how current they are", scans);
    registry.register("open_runs", "Runs that are not over", runs);
    Ok(())
}
