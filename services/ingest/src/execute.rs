//! One run, from its request to its status.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use lineal_store::write::Lease;
use lineal_store::{DEFAULT_PROJECT, Progress, Run, RunStatus};

use crate::update::{Change, Memory, Removal};
use crate::worker::{POLL, lock};
use crate::{Action, Error, Request, Result, Worker};

/// What a run tells the task that watches it. Clones are the same tracker.
#[derive(Clone, Default)]
pub(crate) struct Tracker {
    progress: Arc<Mutex<Progress>>,
    committing: Arc<AtomicBool>,
}

impl Tracker {
    pub fn report(&self, step: &'static str, done: usize, total: usize) {
        *lock(&self.progress) = Progress { step, done, total };
    }

    /// From here on the run cannot be cancelled.
    pub fn commit(&self) {
        self.committing.store(true, Ordering::Relaxed);
    }
}

impl Worker {
    /// Gives an error only if the run's end could not be recorded, which leaves it to the next holder of the lease.
    pub(crate) async fn execute(&self, lease: &Lease, memory: &mut Memory, run: &Run) -> Result<()> {
        tracing::debug!(project = run.project, scan = run.scan, action = run.action, run = run.id, "starting a run");
        let (tracker, started) = (Tracker::default(), std::time::Instant::now());
        let outcome = tokio::select! {
            outcome = self.carry_out(lease, memory, run, &tracker) => outcome,
            error = self.watch_over(lease, &run.id, &tracker) => Err(error),
        };
        self.0.metrics.count(&run.action, &outcome, started.elapsed());
        match outcome {
            Ok(()) => Ok(()),
            Err(error) => self.record_failure(lease, self.store().find_run(&run.id).await?.as_slice(), error).await,
        }
    }

    /// Ends runs with an error, unless it is one that says nothing about them.
    pub(crate) async fn record_failure(&self, lease: &Lease, runs: &[Run], error: Error) -> Result<()> {
        let status = match &error {
            Error::Store(lineal_store::Error::LeaseLost(_) | lineal_store::Error::Unreachable(_)) => return Err(error),
            Error::Refused(_) => RunStatus::Refused,
            Error::Cancelled => RunStatus::Cancelled,
            _ => RunStatus::Failed,
        };
        tracing::info!(project = lease.project(), %error, "a run did not succeed");
        for run in runs {
            let later =
                if run.committed { " The documents are stored, and the write will be tried again." } else { "" };
            lease.end_run(&run.id, status, Some(&format!("{error}{later}"))).await?;
        }
        Ok(())
    }

    async fn carry_out(&self, lease: &Lease, memory: &mut Memory, run: &Run, tracker: &Tracker) -> Result<()> {
        let request: Request = serde_json::from_str(&run.request)?;
        let scan = || Some(run.scan.clone());
        let mut change = match &request.action {
            Action::Scan(definition) => self.gather(lease, memory, run, definition.clone(), &request, tracker).await?,
            Action::Define(definition) => self.define(run, definition).await?,
            Action::ClearScan => Change::removing(Removal { scan: scan(), with_definitions: false }),
            Action::DeleteScan => Change::removing(Removal { scan: scan(), with_definitions: true }),
            Action::ClearProject => Change::removing(Removal { scan: None, with_definitions: false }),
            Action::DeleteProject => Change::removing(Removal { scan: None, with_definitions: true }),
            Action::SetMappings(mappings) => Change { mappings: Some((**mappings).clone()), ..Change::default() },
            Action::Recompute => Change::default(),
            Action::Export(format) => return self.export(lease, run, format, tracker).await,
        };
        change.run = Some(run.id.clone());
        change.force = request.force;
        change.configured_mappings = request.mappings;
        change.deletes_project = request.action == Action::DeleteProject;
        self.update(lease, memory, change, tracker).await?;
        if request.action == Action::DeleteProject && run.project == DEFAULT_PROJECT {
            self.store().create_project(DEFAULT_PROJECT).await?;
        }
        Ok(())
    }

    /// Stores the run's progress, and returns when the run must stop.
    async fn watch_over(&self, lease: &Lease, id: &str, tracker: &Tracker) -> Error {
        let mut stored = Progress::default();
        loop {
            tokio::time::sleep(POLL).await;
            let progress = *lock(&tracker.progress);
            if std::mem::replace(&mut stored, progress) != progress
                && let Err(lost @ lineal_store::Error::LeaseLost(_)) = lease.report_progress(id, progress).await
            {
                return lost.into();
            }
            let cancellable = || !tracker.committing.load(Ordering::Relaxed);
            if cancellable() && self.is_cancelled(id).await.unwrap_or(false) && cancellable() {
                return Error::Cancelled;
            }
        }
    }

    pub(crate) async fn is_cancelled(&self, id: &str) -> Result<bool> {
        Ok(self.store().find_run(id).await?.is_some_and(|run| run.cancel_requested))
    }
}
