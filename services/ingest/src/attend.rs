//! Work that nobody asked this worker for: what a crash or an upgrade left, and what other processes queue.

use std::sync::atomic::Ordering;
use std::time::Duration;

use crate::events::ABANDONED;
use crate::{Action, Request, Result, VERSION, Worker};

const ROUND: Duration = Duration::from_secs(1);

impl Worker {
    /// Finishes the writes that were cut short, computes again each graph that another version of lineal wrote, and
    /// takes in the events that were acknowledged before the last stop.
    /// A project for which that fails is logged, and keeps no other from being served.
    pub async fn recover(&self) -> Result<()> {
        for project in self.store().projects().await? {
            let outdated = project.version.as_ref().is_some_and(|version| version != VERSION);
            if self.looks_after(&project.name) && (outdated || project.is_being_written()) {
                tracing::info!(project = project.name, "bringing the graph up to date");
                let request = Request::from(Action::Recompute).by("start-up");
                if let Err(error) = self.perform(&project.name, "", request).await {
                    tracing::error!(project = project.name, %error, "the graph could not be brought up to date");
                }
            }
        }
        for run in self.fold_waiting_events(Duration::ZERO).await? {
            self.wait(&run.id).await?;
        }
        Ok(())
    }

    /// From now until [`Worker::shutdown`], takes runs from the shared queue, takes over from silent workers, follows
    /// the schedules and calls the webhook.
    pub fn attend(&self) {
        if self.0.attending.swap(true, Ordering::Relaxed) {
            return;
        }
        let (worker, mut stopping) = (self.clone(), self.0.stopping.subscribe());
        tokio::spawn(async move {
            tokio::select! {
                _ = stopping.wait_for(|&stop| stop) => {}
                () = worker.make_rounds() => {}
                () = worker.keep_notifying() => {}
            }
            let _ = worker.store().announce_worker(worker.name(), &[], Duration::ZERO).await;
        });
    }

    async fn make_rounds(&self) {
        let mut failing = false;
        loop {
            let outcome = self.make_round().await;
            if let (Err(error), false) = (&outcome, failing) {
                tracing::warn!(%error, "the queue cannot be read; trying again until it can");
            }
            failing = outcome.is_err();
            tokio::time::sleep(ROUND.min(self.0.settings.lease_term / 4)).await;
        }
    }

    async fn make_round(&self) -> Result<()> {
        let settings = &self.0.settings;
        self.store().announce_worker(self.name(), &settings.projects, settings.lease_term).await?;
        self.offer_connections().await?;
        let due = self.store().due_projects().await?;
        due.iter().filter(|project| self.looks_after(project)).for_each(|project| self.wake(project));
        self.fold_waiting_events(ABANDONED).await?;
        self.follow_schedules().await
    }

    /// Whether the project is among those of the settings.
    pub fn looks_after(&self, project: &str) -> bool {
        let projects = &self.0.settings.projects;
        projects.is_empty() || projects.iter().any(|own| own == project)
    }
}
