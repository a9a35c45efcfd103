//! Scans whose files are read by the client, as `lineal scan --server` does.
//!
//! The client lists every document with its digest. It is told which of them the server lacks, and sends the list
//! again with those texts. Nothing is kept between the two requests, so they may reach different gateways.

use std::collections::HashSet;

use axum::extract::{Path, Request, State};
use axum::{Extension, Json};
use lineal_ingest::{Definition, Source, Supply};
use lineal_model::{Document, Mappings, Platform};
use lineal_readers::Summary;
use lineal_store::{DEFAULT_PROJECT, Run, RunStatus};
use serde::Deserialize;
use serde_json::{Value, json};

use super::read_body;
use crate::Gateway;
use crate::access::{Principal, Role};
use crate::error::{ApiError, Result};

const MOST_MEGABYTES: usize = 512;
const LONGEST_PATH: usize = 2_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Upload {
    project: Option<String>,
    scan: String,
    dialect: Option<Platform>,
    commit: Option<String>,
    #[serde(default)]
    force: bool,
    mappings: Option<Mappings>,
    summary: Option<Summary>,
    documents: Vec<Listed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    path: String,
    /// In hexadecimal. It is not needed beside a text.
    digest: Option<String>,
    text: Option<String>,
}

/// The documents that came with their text, and the path and digest of each other one.
type Contents = (Vec<Document>, Vec<(String, u128)>);

fn parse(text: &str) -> Result<(Upload, Contents)> {
    let wrong = |error| ApiError::bad_request(format!("The upload cannot be read: {error}."));
    let mut upload: Upload = serde_json::from_str(text).map_err(wrong)?;
    let (mut sent, mut named, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for Listed { path, digest, text } in std::mem::take(&mut upload.documents) {
        let relative = path.split('/').all(|name| !matches!(name, "" | "." | ".."));
        if !relative || path.len() > LONGEST_PATH || !seen.insert(path.clone()) {
            return Err(ApiError::bad_request(format!(
                "{path:.200} is listed twice, or is not a relative path with `/` between names."
            )));
        }
        match (text, digest.and_then(|digest| u128::from_str_radix(&digest, 16).ok())) {
            // Masked again, since the sender need not be lineal.
            (Some(text), _) => sent.push(lineal_readers::document(&upload.scan, &path, &text)),
            (None, Some(digest)) => named.push((path, digest)),
            (None, None) => return Err(ApiError::bad_request(format!("{path} has neither a text nor a digest."))),
        }
    }
    Ok((upload, (sent, named)))
}

/// Answers `{"needed": [paths]}`, or queues the run and answers `{"run": …}`.
pub async fn receive(
    State(gateway): State<Gateway>,
    Extension(principal): Extension<Principal>,
    request: Request,
) -> Result<Json<Value>> {
    let (upload, (documents, unchanged)) = read_body(request, MOST_MEGABYTES, parse).await?;
    let Upload { project, scan, dialect, commit, force, mut mappings, summary, .. } = upload;
    let project = project.as_deref().unwrap_or(DEFAULT_PROJECT);
    principal.require_upload(project, &scan)?;
    // These mappings are the whole project's, which a token for one scan must not change.
    if principal.require(project, Role::Administrator).is_err()
        && mappings.take().is_some_and(|it| it != Mappings::default())
    {
        let message =
            "This token cannot change the project's mappings. Put them in a lineal.toml in the scanned folder.";
        return Err(ApiError::new(crate::error::Code::Forbidden, message));
    }

    let stored = gateway.store.manifest(project).await?;
    let lacks = |(path, digest): &&(String, u128)| {
        stored.get(&(scan.as_str().into(), path.clone())).is_none_or(|listed| listed.digest != *digest)
    };
    let needed: Vec<&String> = unchanged.iter().filter(lacks).map(|(path, _)| path).collect();
    if !needed.is_empty() {
        return Ok(Json(json!({"needed": needed})));
    }
    let scanning = lineal_ingest::Request::scan(Definition { dialect, ..Source::Upload.into() }).by(&principal.name);
    let supply = Some(Supply::Whole { documents, unchanged, summary });
    let run = gateway
        .worker
        .submit(project, &scan, lineal_ingest::Request { force, mappings, commit, supply, ..scanning })
        .await?;
    Ok(Json(json!({"run": describe(run)})))
}

/// How an upload's run stands, for a token that may not ask GraphQL.
pub async fn follow(
    State(gateway): State<Gateway>,
    Extension(principal): Extension<Principal>,
    Path(id): Path<String>,
) -> Result<Json<Value>> {
    let run =
        gateway.store.find_run(&id).await?.filter(|run| principal.require_upload(&run.project, &run.scan).is_ok());
    Ok(Json(describe(run.ok_or(lineal_ingest::Error::NoRun(id))?)))
}

/// With the names of GraphQL's `Run`.
fn describe(run: Run) -> Value {
    let summary = run.summary.and_then(|text| serde_json::from_str::<Summary>(&text).ok());
    let warned = if run.status == RunStatus::Succeeded && run.warnings > 0 { "_WITH_WARNINGS" } else { "" };
    json!({
        "id": run.id,
        "scan": run.scan,
        "status": run.status.name().to_uppercase() + warned,
        "error": run.message,
        "summaryText": summary.as_ref().map(Summary::to_string),
        "summary": summary,
        "changes": run.changes.and_then(|text| serde_json::from_str::<Value>(&text).ok()),
        "progress": run.step.map(|step| json!({"step": step, "done": run.done, "total": run.total})),
    })
}
