//! Downloads: `GET /export/NAME.FORMAT`. `docs/exports.md` lists the addresses and their columns.
//!
//! An export is a few [`sheets::Sheet`]s of rows, which a [`Format`] writes as they come. Nothing caps its size.

mod diagrams;
mod openlineage;
mod request;
mod sheets;
mod tables;
mod xlsx;

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use axum::Extension;
use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{self, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt, stream};
use lineal_store::read::Reader;
use lineal_store::{DEFAULT_PROJECT, Revision, Store};
use tokio::io::AsyncWriteExt;

use self::request::Parameters;
use self::sheets::{Cell, Content, Sheet};
pub use self::tables::spreadsheet_cell;
use crate::Gateway;
use crate::access::{Principal, Role};
use crate::error::{ApiError, Code, Result};

/// The file endings that every export can have.
pub const EXPORT_FORMATS: &[&str] = &["csv", "xlsx", "json", "html", "mmd", "dot", "graphml"];

/// Writes sheets, one after the other.
trait Format: Send {
    fn sheet(&mut self, sheet: &'static Sheet) -> io::Result<()>;
    fn row(&mut self, cells: &[Cell]) -> io::Result<()>;
    fn finish(self: Box<Self>) -> io::Result<()>;
}

/// What a format has written and the client has not yet been sent.
#[derive(Clone, Default)]
struct Buffer(Arc<Mutex<Vec<u8>>>);

impl Buffer {
    fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The media type of a file ending, and its writer.
fn format(
    ending: &str,
    title: &str,
    sheets: &[&'static Sheet],
    out: Buffer,
) -> Result<(&'static str, Box<dyn Format>)> {
    Ok(match ending {
        "csv" => ("text/csv; charset=utf-8", Box::new(tables::Csv::new(out)?)),
        "json" => ("application/json", Box::new(tables::Json::new(out))),
        "html" => ("text/html; charset=utf-8", Box::new(tables::Html::new(out, title)?)),
        "xlsx" => (xlsx::MEDIA_TYPE, Box::new(xlsx::Xlsx::new(out))),
        "mmd" => ("text/plain; charset=utf-8", Box::new(diagrams::Diagram::mermaid(out)?)),
        "dot" => ("text/vnd.graphviz; charset=utf-8", Box::new(diagrams::Diagram::dot(out)?)),
        "jsonl" => ("application/x-ndjson", Box::new(tables::Lines(out))),
        "graphml" => ("application/graphml+xml", Box::new(diagrams::Diagram::graphml(out, sheets)?)),
        _ => {
            let message = format!("There is no format {ending:?}. The formats are: {}.", EXPORT_FORMATS.join(", "));
            return Err(ApiError::new(Code::NotFound, message));
        }
    })
}

impl From<io::Error> for ApiError {
    fn from(error: io::Error) -> Self {
        Self::new(Code::Internal, format!("The export could not be written: {error}."))
    }
}

/// An export that is being sent.
struct Download {
    store: Store,
    reader: Reader,
    revision: Revision,
    content: Content,
    media_type: &'static str,
    format: Box<dyn Format>,
    buffer: Buffer,
    /// Asks the writer to wait, so that a stream of events does not cut every long export short.
    _hold: Box<dyn Send>,
}

impl Download {
    /// All that can be wrong with the request is found here, before a byte is sent.
    async fn begin(store: Store, project: &str, name: &str, ending: &str, parameters: &Parameters) -> Result<Self> {
        format(ending, "", &[], Buffer::default())?;
        let (reader, hold) = (Reader::new(store.clone(), project), store.hold_writes(project).await?);
        let (revision, mut content) =
            store.consistent(project, |_| request::content(&reader, name, ending, parameters)).await?;
        if ending == "csv" {
            content.keep_last_sheet();
        }
        let buffer = Buffer::default();
        let (media_type, format) = format(ending, &format!("{project}: {name}"), &content.sheets(), buffer.clone())?;
        Ok(Self { store, reader, revision, content, media_type, format, buffer, _hold: Box::new(hold) })
    }

    /// The next bytes, and the download if there are more.
    async fn advance(mut self) -> Result<(Vec<u8>, Option<Self>)> {
        let Some(read) = self.content.write_more(&self.reader, &mut *self.format).await? else {
            self.format.finish()?;
            return Ok((self.buffer.take(), None));
        };
        let project = self.reader.project();
        if read && self.store.revision(project).await? != Some(self.revision) {
            return Err(lineal_store::Error::Updating(project.into()).into());
        }
        Ok((self.buffer.take(), Some(self)))
    }

    /// It ends in an error if the graph changes under it, so a whole download is never a mixture.
    fn bytes(self) -> impl Stream<Item = io::Result<Vec<u8>>> + Send {
        stream::try_unfold(Some(self), |download| async move {
            let Some(download) = download else { return Ok(None) };
            download.advance().await.map(Some).map_err(|error| io::Error::other(error.message))
        })
    }
}

pub async fn handle(
    State(gateway): State<Gateway>,
    Extension(principal): Extension<Principal>,
    extract::Path(file): extract::Path<String>,
    query: Result<Query<Vec<(String, String)>>, QueryRejection>,
) -> Result<Response> {
    let mut parameters = Parameters::new(query.map_err(|error| ApiError::bad_request(error.body_text()))?.0);
    let project = parameters.take("project").unwrap_or_else(|| DEFAULT_PROJECT.into());
    principal.require(&project, Role::Viewer)?;
    let (name, ending) = file.rsplit_once('.').unwrap_or((&file, ""));
    parameters.check(name)?;
    parameters.apply_view(&gateway.store, &principal, &project).await?;
    let download = Download::begin(gateway.store.clone(), &project, name, ending, &parameters).await?;
    // Both parts of the file's name are by now known to be ours.
    let disposition = format!("{}; filename=\"{file}\"", if ending == "html" { "inline" } else { "attachment" });
    let headers = [
        (header::CONTENT_TYPE, download.media_type.to_owned()),
        (header::CONTENT_DISPOSITION, disposition),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'".to_owned()),
    ];
    Ok((headers, Body::from_stream(download.bytes())).into_response())
}

/// Writes a project, or one of its scans, to a file in one of [`EXPORT_FORMATS`]. If that fails, the file is as it was.
pub async fn export_to(
    store: Store,
    project: &str,
    scan: Option<&str>,
    format: &str,
    out: &Path,
) -> Result<(), String> {
    let parameters = Parameters::new(scan.map(|scan| ("scan".to_owned(), scan.to_owned())).into_iter().collect());
    let download =
        Download::begin(store, project, "project", format, &parameters).await.map_err(|error| error.message)?;
    let partial = out.with_added_extension("partial");
    let write = async {
        let (mut file, mut bytes) = (tokio::fs::File::create(&partial).await?, Box::pin(download.bytes()));
        while let Some(chunk) = bytes.next().await {
            file.write_all(&chunk?).await?;
        }
        file.flush().await?;
        drop(file);
        tokio::fs::rename(&partial, out).await
    };
    let outcome = write.await;
    if outcome.is_err() {
        let _ = tokio::fs::remove_file(&partial).await;
    }
    outcome.map_err(|error| format!("{} could not be written: {error}", out.display()))
}
