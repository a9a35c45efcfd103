//! `serve --watch`: scans again when files change.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use lineal_readers::SETTINGS_FILE;
use lineal_readers::format::{FORMATS, has_ending};
use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;
use tokio::time::timeout;

use crate::api::Api;
use crate::scanning::Plan;

/// A save or a checkout is over once nothing has changed for this long.
const QUIET: Duration = Duration::from_millis(400);
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub struct Watch {
    changed: Arc<Notify>,
    _watcher: RecommendedWatcher,
}

impl Watch {
    /// Notes changes from now on, so make it before the first scan. lineal's own `data` folder is left out.
    pub fn new(paths: &[PathBuf], data: &Path) -> anyhow::Result<Watch> {
        anyhow::ensure!(!paths.is_empty(), "--watch needs a path to scan.");
        let changed = Arc::new(Notify::new());
        let (signal, roots, data) = (changed.clone(), paths.to_vec(), dunce::canonicalize(data)?);
        let handler = move |event: notify::Result<Event>| {
            // An error may mean that changes were missed.
            if event.map_or(true, |event| matters(&event, &roots, &data)) {
                signal.notify_one();
            }
        };
        let mut watcher = RecommendedWatcher::new(handler, Config::default().with_follow_symlinks(false))?;
        for path in paths {
            // Editors replace a file when they save it, which would end a watch on the file itself.
            let (watched, mode) = match path.parent().filter(|_| path.is_file()) {
                Some(folder) => (folder, RecursiveMode::NonRecursive),
                None => (path.as_path(), RecursiveMode::Recursive),
            };
            watcher.watch(watched, mode).with_context(|| format!("Cannot watch {}", path.display()))?;
        }
        Ok(Watch { changed, _watcher: watcher })
    }

    /// Never returns. A folder in which nothing changed costs a scan only its reading.
    pub async fn rescan(&self, plan: Plan<'_>, api: &Api) {
        let plan = Plan { force: false, clear: false, ..plan };
        loop {
            self.changed.notified().await;
            let settle = async { while timeout(QUIET, self.changed.notified()).await.is_ok() {} };
            let _ = timeout(LONGEST_WAIT, settle).await;
            match plan.run(api).await {
                Ok(runs) => {
                    runs.iter().for_each(|run| tracing::info!("{}", run.failure().unwrap_or_else(|| run.to_string())))
                }
                Err(error) => tracing::error!("{error:#}"),
            }
        }
    }
}

/// Reading a file does not matter, nor writing to one that no reader takes, such as a log of this process.
fn matters(event: &Event, roots: &[PathBuf], data: &Path) -> bool {
    let moved = match event.kind {
        EventKind::Access(_) => return false,
        EventKind::Modify(kind) => matches!(kind, ModifyKind::Name(_)),
        _ => true,
    };
    let scanned = |path: &Path| {
        let mut inside = roots.iter().filter_map(|root| path.strip_prefix(root).ok());
        !path.starts_with(data) && inside.any(|rest| rest.iter().all(|name| name != ".git"))
    };
    let read = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let known =
            FORMATS.iter().any(|format| has_ending(&name, format.extensions) || has_ending(&name, format.archives));
        known || name == SETTINGS_FILE || name == ".gitignore"
    };
    event.need_rescan() || event.paths.iter().any(|path| scanned(path) && (moved || read(path)))
}

#[cfg(test)]
mod tests {
    use notify::event::{AccessKind, RemoveKind};

    use super::*;

    #[test]
    fn a_scan_does_not_set_off_the_next() {
        let counts =
            |kind, path: &str| matters(&Event::new(kind).add_path(path.into()), &["/x".into()], Path::new("/x/data"));
        let (write, remove) = (EventKind::Modify(ModifyKind::Any), EventKind::Remove(RemoveKind::Any));
        assert!(counts(write, "/x/a/T.SQL") && counts(write, "/x/.gitignore") && counts(remove, "/x/Sales.Database"));
        assert!(!counts(EventKind::Access(AccessKind::Any), "/x/t.sql") && !counts(write, "/x/serve.out"));
        assert!(
            !counts(remove, "/x/data/neo4j/lock")
                && !counts(remove, "/x/.git/index.lock")
                && !counts(write, "/y/t.sql")
        );
    }
}
