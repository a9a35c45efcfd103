//! One project's work in this process: taking its lease, clearing up after the last holder, and emptying its queue.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use lineal_store::write::Lease;
use lineal_store::{Run, RunStatus};
use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;

use crate::events::Counter;
use crate::execute::Tracker;
use crate::update::{Change, Memory};
use crate::worker::{POLL, lock};
use crate::{Result, Worker};

/// A run whose workers died this often is probably what killed them.
const MOST_ATTEMPTS: u32 = 3;
/// How long a run waits for the one worker that holds its documents.
const SUPPLY_PATIENCE_MS: i64 = 30 * 60 * 1000;
/// How long a write that failed by itself is left alone, unless a run comes.
const BACK_OFF: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Desk {
    /// Calls of [`Worker::wake`] that no shift has answered yet. The desk has a task while this is above 0.
    calls: AtomicUsize,
    /// Locked while a run is executed.
    memory: Mutex<Memory>,
    failed_at: std::sync::Mutex<Option<Instant>>,
    pub counter: Counter,
}

impl Desk {
    pub async fn wait_for_run(&self) {
        drop(self.memory.lock().await);
    }
}

enum Shift {
    Done,
    /// Another worker has the lease.
    Waiting,
}

impl Worker {
    pub(crate) fn desk(&self, project: &str) -> Arc<Desk> {
        lock(&self.0.desks).entry(project.into()).or_default().clone()
    }

    /// Has the project's queue looked at, now or after the shift that is under way.
    pub(crate) fn wake(&self, project: &str) {
        let desk = self.desk(project);
        if desk.calls.fetch_add(1, Ordering::AcqRel) == 0 {
            tokio::spawn(self.clone().staff(project.into(), desk, self.0.stopping.subscribe()));
        }
    }

    async fn staff(self, project: String, desk: Arc<Desk>, mut stopping: watch::Receiver<bool>) {
        while !*stopping.borrow() {
            let calls = desk.calls.load(Ordering::Acquire);
            // A task of its own, so that a panic costs one shift and not the desk.
            let shift = tokio::spawn(self.clone().shift(project.clone(), desk.clone(), stopping.clone()));
            let pause = match shift.await.unwrap_or_else(|panic| Err(panic.into())) {
                Ok(Shift::Done) if desk.calls.fetch_sub(calls, Ordering::AcqRel) == calls => return,
                Ok(Shift::Done) => continue,
                Ok(Shift::Waiting) => POLL,
                Err(error) => {
                    tracing::warn!(project, %error, "work on the project was interrupted; trying again");
                    10 * POLL
                }
            };
            let _ = tokio::time::timeout(pause, stopping.changed()).await;
        }
    }

    async fn shift(self, project: String, desk: Arc<Desk>, mut stopping: watch::Receiver<bool>) -> Result<Shift> {
        if !self.has_work(&project, &desk).await? {
            return Ok(Shift::Done);
        }
        let settings = &self.0.settings;
        let Some(mut lease) = self.store().try_lease(&project, self.name(), settings.lease_term).await? else {
            return Ok(Shift::Waiting);
        };
        lease.rows_per_write = settings.rows_per_write.max(1);
        let mut renewal = JoinSet::new();
        renewal.spawn(keep_renewing(lease.clone(), settings.lease_term / 4));
        let stopped = async { drop(stopping.wait_for(|&stop| stop).await) };
        let outcome = tokio::select! {
            outcome = self.work(&lease, &desk) => outcome,
            () = stopped => self.hand_back(&lease).await,
        };
        renewal.shutdown().await;
        let released = lease.release().await;
        self.0.ended.send_replace(());
        outcome.and(released.map(|()| Shift::Done).map_err(Into::into))
    }

    async fn has_work(&self, project: &str, desk: &Desk) -> Result<bool> {
        let open = self.store().open_runs(project).await?;
        if open.iter().any(|run| run.status == RunStatus::Running) || self.choose(open).await?.is_some() {
            return Ok(true);
        }
        match self.store().project(project).await {
            Ok(project) => {
                Ok(project.is_being_written() && lock(&desk.failed_at).is_none_or(|at| at.elapsed() > BACK_OFF))
            }
            Err(lineal_store::Error::NoProject(_)) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    async fn work(&self, lease: &Lease, desk: &Desk) -> Result<()> {
        self.clear_up(lease, desk).await?;
        while let Some(run) = self.choose(self.store().open_runs(lease.project()).await?).await? {
            let mut memory = desk.memory.lock().await;
            if let Some(run) = lease.start_run(&run.id, self.name()).await? {
                self.execute(lease, &mut memory, &run).await?;
            }
            lock(&self.0.supplies).remove(&run.id);
            self.0.ended.send_replace(());
            // A few are always kept, for whoever has yet to ask how they ended.
            lease.prune_runs(&run.scan, self.0.settings.keep_runs.max(5)).await?;
        }
        Ok(())
    }

    /// Whatever is running when the lease is taken was left by its last holder.
    async fn clear_up(&self, lease: &Lease, desk: &Desk) -> Result<()> {
        let mut left = self.store().open_runs(lease.project()).await?;
        left.retain(|run| run.status == RunStatus::Running);
        // Deleting a project goes on after its commit, and is safe to repeat from the start.
        let (committed, others): (Vec<Run>, Vec<Run>) =
            left.into_iter().partition(|run| run.committed && run.action != "delete_project");
        for run in others {
            tracing::warn!(project = run.project, run = run.id, worker = run.worker, "taking over a run");
            let given_up = format!("Its worker stopped {MOST_ATTEMPTS} times before the run was done.");
            let (status, message) = match run.attempts {
                _ if run.cancel_requested => (RunStatus::Cancelled, None),
                MOST_ATTEMPTS.. => (RunStatus::Failed, Some(given_up.as_str())),
                _ => (RunStatus::Queued, None),
            };
            lease.end_run(&run.id, status, message).await?;
        }
        let unfinished = self.store().create_project(lease.project()).await?.is_being_written();
        if unfinished || !committed.is_empty() {
            let memory = &mut *desk.memory.lock().await;
            let outcome = self.update(lease, memory, Change::default(), &Tracker::default()).await;
            *lock(&desk.failed_at) = outcome.is_err().then(Instant::now);
            if let Err(error) = outcome {
                // The queue goes on: its next run may remove the cause.
                self.record_failure(lease, &committed, error).await?;
            }
        }
        Ok(())
    }

    /// The oldest queued run that is for this worker.
    async fn choose(&self, open: Vec<Run>) -> Result<Option<Run>> {
        for run in open.into_iter().filter(|run| run.status == RunStatus::Queued) {
            let take = match self.can_read(&run).await? {
                true => true,
                false if Self::needs_supply(&run) => {
                    let waited = jiff::Timestamp::now().as_millisecond() - run.queued_at;
                    run.worker.as_deref() == Some(self.name()) || run.attempts > 0 || waited > SUPPLY_PATIENCE_MS
                }
                // When no live worker has what it reads, the last to say so runs it, and it fails with the reason.
                false => !self.store().decline_run(&run.id, self.name()).await?,
            };
            if take {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// At shutdown, a run that has not committed goes back to the queue, or ends if it was only this process's.
    async fn hand_back(&self, lease: &Lease) -> Result<()> {
        let status = if self.0.attending.load(Ordering::Relaxed) { RunStatus::Queued } else { RunStatus::Cancelled };
        // Waits for a commit that is on its way, since that holds the same lock.
        lease.renew().await?;
        for run in self.store().open_runs(lease.project()).await? {
            if run.status == RunStatus::Running && !run.committed {
                lease.end_run(&run.id, status, None).await?;
            }
        }
        Ok(())
    }
}

async fn keep_renewing(lease: Lease, interval: Duration) {
    loop {
        tokio::time::sleep(interval).await;
        if let Err(lineal_store::Error::LeaseLost(_)) = lease.renew().await {
            return;
        }
    }
}
