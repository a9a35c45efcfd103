//! Runs that write a file. The formats are the gateway's, so whoever starts the worker lends it their writer.

use std::path::PathBuf;
use std::sync::Arc;

use futures::future::BoxFuture;
use lineal_store::write::Lease;
use lineal_store::{Run, RunStatus, Store};
use serde_json::json;

use crate::execute::Tracker;
use crate::{Error, Result, Worker};

/// One file to write.
pub struct Export {
    pub store: Store,
    pub project: String,
    pub scan: Option<String>,
    /// A file ending, such as `csv`.
    pub format: String,
    pub file: PathBuf,
}

#[derive(Clone)]
pub struct Exporter {
    pub folder: PathBuf,
    /// Its error is a sentence.
    pub write: Arc<dyn Fn(Export) -> BoxFuture<'static, Result<(), String>> + Send + Sync>,
}

/// Names hold any character, and a file's name must lead out of no folder.
fn harmless(name: &str) -> String {
    name.chars().take(30).map(|character| if character.is_alphanumeric() { character } else { '_' }).collect()
}

impl Worker {
    pub(crate) async fn export(&self, lease: &Lease, run: &Run, format: &str, tracker: &Tracker) -> Result<()> {
        let exporter = self.0.settings.exporter.as_ref();
        let exporter = exporter.ok_or_else(|| Error::Failed("No worker has a folder for exports.".into()))?;
        tracker.report("Exporting", 0, 0);
        let scan = Some(run.scan.clone()).filter(|scan| !scan.is_empty());
        let names: Vec<String> = [&run.project].into_iter().chain(&scan).map(|name| harmless(name)).collect();
        let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ");
        let file = exporter.folder.join(format!("{}-{time}-{:.6}.{}", names.join("-"), run.id, harmless(format)));
        // Whatever picks exports up never sees half of one.
        let partial = file.with_extension("part");
        let unwritable = |error| Error::Failed(format!("Cannot write {}: {error}.", file.display()));
        tokio::fs::create_dir_all(&exporter.folder).await.map_err(unwritable)?;
        let (store, project) = (self.store().clone(), run.project.clone());
        if let Err(message) =
            (exporter.write)(Export { store, project, scan, format: format.into(), file: partial.clone() }).await
        {
            let _ = tokio::fs::remove_file(&partial).await;
            return Err(Error::Failed(message));
        }
        tracker.commit();
        tokio::fs::rename(&partial, &file).await.map_err(unwritable)?;
        lease.report_changes(&run.id, &json!({"exportedTo": file.to_string_lossy()}).to_string()).await?;
        Ok(lease.end_run(&run.id, RunStatus::Succeeded, None).await?)
    }
}
