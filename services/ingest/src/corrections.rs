//! Changing a project's corrections, and its graph with them.

use lineal_readers::corrections::Correction;

use crate::{Action, Request, Result, Worker};

impl Worker {
    /// In a fixed order.
    pub async fn corrections(&self, project: &str) -> Result<Vec<Correction>> {
        let stored = self.store().corrections(project).await?;
        Ok(stored.iter().map(|one| serde_json::from_str(&one.stated)).collect::<Result<_, _>>()?)
    }

    /// Withdraws the corrections with these ids and states others. It returns once the graph shows that.
    pub async fn correct(&self, project: &str, undone: Vec<String>, made: &[Correction], by: &str) -> Result<()> {
        let row = |one: &Correction| Ok((one.id(), serde_json::to_string(one)?));
        let saved = made.iter().map(row).collect::<Result<Vec<_>>>()?;
        let (worker, project, request) = (self.clone(), project.to_owned(), Request::from(Action::Recompute).by(by));
        // A task of its own, so that a caller who hangs up leaves no correction that the graph does not show.
        let change = async move {
            worker.store().change_corrections(&project, &undone, &saved).await?;
            worker.perform(&project, "", request).await.map(drop)
        };
        tokio::spawn(change).await?
    }
}
