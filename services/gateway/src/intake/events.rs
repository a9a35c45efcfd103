//! The OpenLineage API, at the addresses that Marquez has.

use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use lineal_ingest::PostedEvent;
use lineal_store::DEFAULT_PROJECT;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::read_body;
use crate::Gateway;
use crate::access::Principal;
use crate::error::{ApiError, Result};

const MOST_MEGABYTES: usize = 64;

#[derive(Deserialize)]
pub struct Destination {
    project: Option<String>,
}

impl Destination {
    fn project(&self, principal: &Principal) -> Result<&str> {
        let project = self.project.as_deref().unwrap_or(DEFAULT_PROJECT);
        principal.require_events(project)?;
        Ok(project)
    }
}

pub async fn one(
    State(gateway): State<Gateway>,
    Extension(principal): Extension<Principal>,
    Query(destination): Query<Destination>,
    request: Request,
) -> Result<StatusCode> {
    let project = destination.project(&principal)?;
    let event =
        read_body(request, MOST_MEGABYTES, |text| PostedEvent::new(text).map_err(ApiError::bad_request)).await?;
    gateway.worker.post_events(project, vec![event]).await?;
    Ok(StatusCode::CREATED)
}

/// An event that cannot be read costs only itself, and the answer names it as the specification says.
pub async fn batch(
    State(gateway): State<Gateway>,
    Extension(principal): Extension<Principal>,
    Query(destination): Query<Destination>,
    request: Request,
) -> Result<Json<Value>> {
    let project = destination.project(&principal)?;
    let (events, failures) = read_body(request, MOST_MEGABYTES, sort).await?;
    let (successful, failed) = (events.len(), failures.len());
    gateway.worker.post_events(project, events).await?;
    Ok(Json(json!({
        "status": if failed == 0 { "success" } else { "partial_success" },
        "summary": {
            "received": successful + failed,
            "successful": successful,
            "failed": failed,
            "retriable": 0,
            "non_retriable": failed,
        },
        "failed_events": failures,
    })))
}

fn sort(text: &str) -> Result<(Vec<PostedEvent>, Vec<Value>)> {
    const MOST_EVENTS: usize = 100_000;
    let not_a_list = |error| ApiError::bad_request(format!("A batch must be a JSON array of events: {error}."));
    let items: Vec<&RawValue> = serde_json::from_str(text).map_err(not_a_list)?;
    if items.len() > MOST_EVENTS {
        return Err(ApiError::bad_request(format!("A batch may have at most {MOST_EVENTS} events.")));
    }
    let (mut events, mut failures) = (Vec::new(), Vec::new());
    for (index, item) in items.into_iter().enumerate() {
        match PostedEvent::new(item.get()) {
            Ok(event) => events.push(event),
            Err(reason) => failures.push(json!({"index": index, "reason": reason, "retriable": false})),
        }
    }
    Ok((events, failures))
}
