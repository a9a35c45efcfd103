//! The queue of runs that all workers share. A run leaves it only under its project's lease.

use std::time::Duration;

use serde_json::json;

use crate::write::Lease;
use crate::{Error, Result, Run, RunStatus, Store};

/// How far a run is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub step: &'static str,
    pub done: usize,
    pub total: usize,
}

impl Store {
    /// Queues the run, unless there is one with its id already.
    pub async fn queue_run(&self, run: &Run) -> Result<Run> {
        let mut queued = self.records(cypher!("write/run-queue"), json!({"run": run})).await?;
        queued.pop().ok_or_else(|| Error::Decode("no run was queued".into()))
    }

    /// The runs that are queued or running, oldest first.
    pub async fn open_runs(&self, project: &str) -> Result<Vec<Run>> {
        self.records(cypher!("write/runs-open"), json!({"project": project})).await
    }

    /// Ends a queued run, or asks the worker of a running one to stop. A run that has committed goes on.
    pub async fn cancel_run(&self, id: &str) -> Result<()> {
        self.run(cypher!("write/run-cancel"), json!({"run": id})).await
    }

    /// Notes that a worker lacks what the run reads, and says whether another worker may yet have it.
    pub async fn decline_run(&self, id: &str, worker: &str) -> Result<bool> {
        let others: Vec<u64> = self.write(cypher!("write/run-decline"), json!({"run": id, "worker": worker})).await?;
        Ok(others.iter().any(|&count| count > 0))
    }

    /// Says that a worker takes runs of these projects, or of all if none is named, for the coming `term`.
    pub async fn announce_worker(&self, worker: &str, projects: &[String], term: Duration) -> Result<()> {
        let parameters = json!({"worker": worker, "projects": projects, "term": term.as_millis() as i64});
        self.run(cypher!("write/worker-present"), parameters).await
    }

    /// The projects that have open runs, or a write that is not finished.
    pub async fn due_projects(&self) -> Result<Vec<String>> {
        self.write(cypher!("write/projects-due"), json!({})).await
    }
}

impl Lease {
    /// Marks a queued run as running, and returns it unless it was cancelled meanwhile.
    pub async fn start_run(&self, id: &str, worker: &str) -> Result<Option<Run>> {
        self.run(cypher!("write/run-start"), json!({"run": id, "worker": worker})).await?;
        Ok(self.store().find_run(id).await?.filter(|run| run.status == RunStatus::Running))
    }

    pub async fn report_progress(&self, id: &str, Progress { step, done, total }: Progress) -> Result<()> {
        let properties = json!({"step": step, "done": done, "total": total});
        self.run(cypher!("write/run-update"), json!({"run": id, "properties": properties})).await
    }

    pub async fn report_summary(&self, id: &str, summary: &str) -> Result<()> {
        self.run(cypher!("write/run-update"), json!({"run": id, "properties": {"summary": summary}})).await
    }

    pub async fn report_notes(&self, id: &str, notes: &[String]) -> Result<()> {
        self.run(cypher!("write/run-update"), json!({"run": id, "properties": {"notes": notes}})).await
    }

    /// Records what a run that commits nothing has done, as JSON.
    pub async fn report_changes(&self, id: &str, changes: &str) -> Result<()> {
        self.run(cypher!("write/run-update"), json!({"run": id, "properties": {"changes": changes}})).await
    }

    /// Deletes all but the latest of a scan's runs that are over.
    pub async fn prune_runs(&self, scan: &str, keep: usize) -> Result<()> {
        self.run(cypher!("write/runs-prune"), json!({"scan": scan, "keep": keep})).await
    }

    /// Ends a running run, or with [`RunStatus::Queued`] gives it back to the queue.
    pub async fn end_run(&self, id: &str, status: RunStatus, message: Option<&str>) -> Result<()> {
        self.run(cypher!("write/run-end"), json!({"run": id, "status": status, "message": message})).await
    }
}
