//! An agent's run on a folder of data files.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use lineal_discovery::{DataType, FileTable, Profile, Settings, is_data_file, list_tables, profile_file};
use lineal_readers::crawl::{DataFile, FileColumn};
use lineal_readers::list_files;
use rayon::prelude::*;
use tokio::task::spawn_blocking;

use super::{ANALYSING, CRAWLING, Survey};
use crate::{Error, Result};

/// A data file, as the crawl found it.
struct Found {
    file: PathBuf,
    /// Its path in the folder.
    name: String,
    contents: Result<Contents, lineal_discovery::Error>,
}

struct Contents {
    /// Taken before the file is read, so that a change during the run is noticed by the next.
    fingerprint: Option<String>,
    tables: Vec<FileTable>,
}

fn look_into(file: &Path, settings: &Settings) -> Result<Contents, lineal_discovery::Error> {
    let about = file.metadata()?;
    let fingerprint = about.modified().ok().map(|time| format!("{} {time:?}", about.len()));
    Ok(Contents { fingerprint, tables: list_tables(file, settings)? })
}

fn data_file(file: &Path, table: &FileTable) -> DataFile {
    let columns = table.columns.iter().map(|column| FileColumn {
        name: column.name.clone(),
        data_type: (column.data_type != DataType::Empty).then(|| column.data_type.to_string()),
        description: None,
    });
    DataFile { path: file.to_string_lossy().into(), sheet: table.sheet.clone(), columns: columns.collect() }
}

impl Survey<'_> {
    pub(super) async fn folder(&mut self, root: &Path) -> Result<()> {
        if !tokio::fs::try_exists(root).await.unwrap_or(false) {
            return Err(Error::Failed(format!("No worker has the folder {}.", root.display())));
        }
        let mut due = Vec::new();
        for Found { file, name, contents } in self.crawl(root).await? {
            let Contents { fingerprint, tables } = match contents {
                Ok(contents) => contents,
                Err(error) => {
                    self.notes.push(format!("{name} was not read: {error}."));
                    *self.summary.skipped.entry("unreadable".into()).or_default() += 1;
                    continue;
                }
            };
            for table in tables {
                let crawled = data_file(&file, &table);
                let name = table.sheet.as_ref().map_or(name.clone(), |sheet| format!("{name}, sheet {sheet}"));
                self.documents.push(crawled.document(self.scan));
                if table.columns.is_empty() {
                    self.notes.extend(table.warnings.iter().map(|warning| format!("{name}: {warning}")));
                } else if let Some(mut one) = self.due(&crawled.asset(), fingerprint.as_deref())? {
                    one.settings.sheet = table.sheet;
                    due.push((file.clone(), name, one));
                }
            }
        }
        self.summary.read.insert("crawled".into(), self.documents.len());

        let total = due.len();
        for (done, (file, name, one)) in due.into_iter().enumerate() {
            self.tracker.report(ANALYSING, done, total);
            let outcome = self.profile(file, one.settings.clone()).await?;
            self.record(&name, one, outcome);
        }
        Ok(())
    }

    /// The folder's data files by path. Links are never followed.
    async fn crawl(&mut self, root: &Path) -> Result<Vec<Found>> {
        let (root, selection) = (root.to_owned(), self.agent.selection.clone());
        let (settings, tracker) = (self.settings(), self.tracker.clone());
        // A run that is cancelled is dropped, and its threads must stop too.
        let _stop = settings.cancel.clone().drop_guard();
        let crawl = move || {
            let (listed, mut skipped) = list_files(&root, &selection)?;
            let (mut files, others): (Vec<_>, Vec<_>) = listed.into_iter().partition(|(file, _)| is_data_file(file));
            skipped.extend((!others.is_empty()).then(|| ("not data".into(), others.len())));
            files.sort_unstable();
            let (done, total) = (AtomicUsize::new(0), files.len());
            let found = files.into_par_iter().map(|(file, name)| {
                let contents = (!settings.cancel.is_cancelled()).then(|| look_into(&file, &settings))?;
                tracker.report(CRAWLING, done.fetch_add(1, Ordering::Relaxed) + 1, total);
                Some(Found { file, name, contents })
            });
            Ok::<_, Error>((found.collect::<Option<Vec<_>>>().ok_or(Error::Cancelled)?, skipped))
        };
        let (found, skipped) = spawn_blocking(crawl).await??;
        self.summary.skipped = skipped;
        Ok(found)
    }

    async fn profile(&self, file: PathBuf, settings: Settings) -> Result<Result<Profile, String>> {
        let _stop = settings.cancel.clone().drop_guard();
        let profiling = spawn_blocking(move || profile_file(&file, &settings));
        Ok(match tokio::time::timeout(self.timeout(), profiling).await {
            Ok(outcome) => outcome?.map_err(|error| error.to_string()),
            Err(_) => Err(format!("it took longer than the agent's timeout of {} seconds", self.agent.timeout_seconds)),
        })
    }
}
