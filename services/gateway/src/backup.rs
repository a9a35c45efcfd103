//! `GET /api/v1/backup`: the file that `lineal restore` takes.

use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures::stream;

use crate::Gateway;
use crate::access::Principal;
use crate::error::Result;

pub async fn download(State(gateway): State<Gateway>, Extension(principal): Extension<Principal>) -> Result<Response> {
    principal.require_administrator()?;
    let bytes = stream::try_unfold(gateway.store.backup().await?, |mut backup| async move {
        tokio::task::spawn_blocking(move || backup.next_bytes().map(|bytes| bytes.map(|bytes| (bytes, backup)))).await?
    });
    let headers = [
        (header::CONTENT_TYPE, "application/gzip"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"lineal-backup.jsonl.gz\""),
    ];
    Ok((headers, Body::from_stream(bytes)).into_response())
}
