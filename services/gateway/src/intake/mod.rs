//! The routes by which other programs send lineage: OpenLineage events, and the documents of a scan.
//! They are plain HTTP, because their bodies are large and their senders may hold tokens that can read nothing.

mod events;
mod uploads;

use std::io::Read;

use axum::Router;
use axum::extract::Request;
use axum::http::header;
use axum::routing::{get, post};
use flate2::read::MultiGzDecoder;

use crate::Gateway;
use crate::error::{ApiError, Code, Result};

pub fn routes() -> Router<Gateway> {
    Router::new()
        .route("/api/v1/lineage", post(events::one))
        .route("/api/v1/lineage/batch", post(events::batch))
        .route("/api/v1/uploads", post(uploads::receive))
        .route("/api/v1/uploads/{run}", get(uploads::follow))
}

/// Reads a body of at most `megabytes`, before and after any gzip, and hands its text to `parse` on a thread that may
/// be kept busy.
async fn read_body<T: Send + 'static>(
    request: Request,
    megabytes: usize,
    parse: impl FnOnce(&str) -> Result<T> + Send + 'static,
) -> Result<T> {
    let most = megabytes << 20;
    let too_large = move || ApiError::new(Code::TooLarge, format!("This request may have at most {megabytes} MB."));
    let zipped = request.headers().get(header::CONTENT_ENCODING).is_some_and(|encoding| encoding == "gzip");
    let mut bytes = axum::body::to_bytes(request.into_body(), most).await.map_err(|_| too_large())?;
    let work = move || {
        if zipped {
            let mut plain = Vec::new();
            let unzipped = MultiGzDecoder::new(&bytes[..]).take(most as u64 + 1).read_to_end(&mut plain);
            unzipped.map_err(|error| ApiError::bad_request(format!("The body is not gzip: {error}.")))?;
            bytes = Some(plain).filter(|plain| plain.len() <= most).ok_or_else(too_large)?.into();
        }
        parse(&lineal_readers::decode(&bytes))
    };
    tokio::task::spawn_blocking(work).await.map_err(lineal_ingest::Error::from)?
}
