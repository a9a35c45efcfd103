//! Gets a scan's documents from its source. A new kind of source is a variant of [`Source`], an arm in
//! [`Worker::can_read`] and an arm in [`Worker::gather`].

use std::collections::HashSet;

use lineal_model::Document;
use lineal_readers::{Collected, Selection, Summary, collect};
use lineal_store::Run;
use lineal_store::write::{Lease, Listed, Manifest, ScanUpdate};

use crate::events::fold_inbox;
use crate::execute::Tracker;
use crate::update::{Change, Memory};
use crate::worker::lock;
use crate::{Action, Definition, Error, Request, Result, Source, Supply, Worker};

/// The definition that a run brings, if it is a scan.
fn requested(run: &Run) -> Option<Option<Definition>> {
    match serde_json::from_str::<Request>(&run.request).ok()?.action {
        Action::Scan(definition) => Some(definition),
        _ => None,
    }
}

impl Worker {
    /// Whether the run's documents came with it, and so are with one worker only.
    pub(crate) fn needs_supply(run: &Run) -> bool {
        requested(run).flatten().is_some_and(|definition| matches!(definition.source, Source::Upload | Source::Edits))
    }

    /// Whether this worker has what the run reads. A run that will fail wherever it goes is for any worker.
    pub(crate) async fn can_read(&self, run: &Run) -> Result<bool> {
        if run.action == "export" {
            return Ok(self.0.settings.exporter.is_some());
        }
        let definition = match requested(run) {
            Some(None) => self.stored_definition(run).await?,
            brought => brought.flatten(),
        };
        Ok(match definition.map(|definition| definition.source) {
            Some(Source::Folder { path, .. } | Source::DataFiles { path, .. }) => {
                tokio::fs::try_exists(path).await.unwrap_or(false)
            }
            Some(Source::Database { connection, .. }) => self.connection(&connection).is_some(),
            _ => !Self::needs_supply(run) || lock(&self.0.supplies).contains_key(&run.id),
        })
    }

    async fn stored_definition(&self, run: &Run) -> Result<Option<Definition>> {
        let scans = self.store().scans(&run.project).await?;
        Ok(scans.iter().find(|scan| scan.name == run.scan).and_then(|scan| Definition::of(scan).ok()))
    }

    /// The scan's documents stay until it is next run, so it cannot turn from an agent into something else, or back.
    pub(crate) async fn define(&self, run: &Run, definition: &Definition) -> Result<Change> {
        let is_agent = |definition: &Definition| definition.source.agent().is_some();
        if self.stored_definition(run).await?.is_some_and(|stored| is_agent(&stored) != is_agent(definition)) {
            return Err(Error::Failed(format!("There is a scan of another kind named {:?}.", run.scan)));
        }
        let scan = ScanUpdate { name: run.scan.clone(), definition: serde_json::to_string(definition)?, commit: None };
        Ok(Change { scan: Some(scan), ..Change::default() })
    }

    pub(crate) async fn gather(
        &self,
        lease: &Lease,
        memory: &mut Memory,
        run: &Run,
        definition: Option<Definition>,
        request: &Request,
        tracker: &Tracker,
    ) -> Result<Change> {
        let stored = self.stored_definition(run).await?;
        let definition = definition.or_else(|| stored.clone()).ok_or_else(|| Error::NoScan(run.scan.clone()))?;
        if let Some(Definition { source, .. }) = stored.filter(|stored| stored.source != definition.source)
            && (source.is_only_copy() || definition.source.is_only_copy())
            && !request.force
        {
            return Err(Error::Refused(format!("The scan {:?} has documents from another kind of source.", run.scan)));
        }

        tracker.report("Reading", 0, 0);
        let (mut consumed, mut analysed) = (Vec::new(), Vec::new());
        let supply = match definition.source.clone() {
            Source::Folder { path, include, exclude } => {
                let (scan, tracker) = (run.scan.clone(), tracker.clone());
                let progress = move |done, total| tracker.report("Reading", done, total);
                let read = move || collect(&path, &scan, &Selection { include, exclude }, &progress);
                let Collected { documents, summary } = tokio::task::spawn_blocking(read).await??;
                Supply::Whole { documents, unchanged: Vec::new(), summary: Some(summary) }
            }
            Source::Database { agent, .. } | Source::DataFiles { agent, .. } => {
                let (supply, profiles) =
                    self.discover(lease, run, (&definition.source, &agent), request.force, tracker).await?;
                analysed = profiles;
                supply
            }
            Source::Events => {
                let (parcels, written) = fold_inbox(lease, memory, &run.scan).await?;
                consumed = parcels;
                Supply::Edit { written, removed: Vec::new() }
            }
            Source::Upload | Source::Edits => lock(&self.0.supplies).get(&run.id).cloned().ok_or_else(|| {
                Error::Failed(
                    "The documents of this scan are sent to lineal, and the run has none. Send them again.".into(),
                )
            })?,
        };

        let scan = ScanUpdate {
            name: run.scan.clone(),
            definition: serde_json::to_string(&definition)?,
            commit: request.commit.clone(),
        };
        let (change, summary) = difference(memory.manifest(lease).await?, &run.scan, supply)?;
        if let Some(summary) = summary {
            lease.report_summary(&run.id, &serde_json::to_string(&summary)?).await?;
        }
        Ok(Change { scan: Some(scan), consumed, analysed, ..change })
    }
}

/// What must change for the scan to hold what was supplied.
fn difference(manifest: &Manifest, scan: &str, supply: Supply) -> Result<(Change, Option<Summary>)> {
    let stored = |path: &str| manifest.get(&(scan.into(), path.into()));
    let (documents, removed, summary, guarded) = match supply {
        Supply::Edit { written, mut removed } => {
            removed.retain(|path| stored(path).is_some() && written.iter().all(|document| document.path != *path));
            (written, removed, None, false)
        }
        Supply::Whole { documents, unchanged, summary } => {
            if let Some((path, _)) =
                unchanged.iter().find(|(path, digest)| stored(path).map(|at| at.digest) != Some(*digest))
            {
                return Err(Error::Failed(format!("Another run changed {path} during the upload. Scan again.")));
            }
            let kept: HashSet<&String> =
                documents.iter().map(|document| &document.path).chain(unchanged.iter().map(|(path, _)| path)).collect();
            let gone = manifest.keys().filter(|(own, path)| own == scan && !kept.contains(path));
            let removed = gone.map(|(_, path)| path.clone()).collect();
            (documents, removed, summary, true)
        }
    };
    let mut seen = HashSet::new();
    if let Some(odd) = documents.iter().find(|document| document.scan != scan || !seen.insert(document.id)) {
        return Err(Error::Failed(format!("{} is given twice, or belongs to another scan.", odd.path)));
    }
    let (unchanged, written): (Vec<Document>, Vec<Document>) =
        documents.into_iter().partition(|document| stored(&document.path) == Some(&Listed::from(document)));
    let removed = removed.into_iter().map(|path: String| (scan.into(), path)).collect();
    Ok((Change { written, unchanged, removed, guarded, ..Change::default() }, summary))
}
