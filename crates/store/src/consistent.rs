//! Reads that never see half a write.
//!
//! Neo4j has no snapshots, so a project's revision works as a sequence lock: it is odd while the graph is being
//! written, and a read counts only if the revision was even and the same before and after it.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::{Error, Result, Store, keys};

const POLL: Duration = Duration::from_millis(25);

/// Names one state of a project's graph, diagnostics and documents. It is never used again, even by a project that is
/// deleted and made anew, so answers can be cached by it.
pub type Revision = i64;

impl Store {
    /// The project's revision, or `None` while it is being written.
    pub async fn revision(&self, project: &str) -> Result<Option<Revision>> {
        let revision = self.read_one::<Revision>(cypher!("write/revision"), json!({"project": project})).await?;
        Ok(Some(revision.ok_or_else(|| Error::NoProject(project.into()))?).filter(|revision| revision % 2 == 0))
    }

    /// Runs `read` until it overlaps no write, and gives [`Error::Updating`] once the read limit has passed.
    /// What `read` finds may be a mixture until this returns it, so it must not fill a cache itself.
    pub async fn consistent<T, E, F>(&self, project: &str, read: impl Fn(Revision) -> F) -> Result<(Revision, T), E>
    where
        E: From<Error>,
        F: Future<Output = Result<T, E>>,
    {
        if let Some(answer) = self.attempt(project, &read).await? {
            return answer;
        }
        let deadline = Instant::now() + self.read_limit();
        let _waiting = self.hold_writes(project).await?;
        while Instant::now() < deadline {
            match self.attempt(project, &read).await? {
                Some(answer) => return answer,
                None => tokio::time::sleep(POLL).await,
            }
        }
        Err(Error::Updating(project.into()).into())
    }

    /// While the answer lives, each write to the project is held back for up to ten seconds.
    pub async fn hold_writes(&self, project: &str) -> Result<impl Send + use<>> {
        WaitingReader::announce(self, project).await
    }

    /// An error counts only if no write overlapped either: a node that is deleted under a query can fail it.
    async fn attempt<T, E, F>(
        &self,
        project: &str,
        read: &impl Fn(Revision) -> F,
    ) -> Result<Option<Result<(Revision, T), E>>>
    where
        F: Future<Output = Result<T, E>>,
    {
        let Some(before) = self.revision(project).await? else { return Ok(None) };
        let answer = read(before).await;
        Ok((self.revision(project).await? == Some(before)).then(|| answer.map(|answer| (before, answer))))
    }
}

/// While this lives, the writer holds back its next write, so that a stream of writes starves no reader.
struct WaitingReader {
    store: Store,
    id: String,
}

impl WaitingReader {
    async fn announce(store: &Store, project: &str) -> Result<Self> {
        let reader = Self { store: store.clone(), id: keys::random_id() };
        let patience = store.read_limit().as_millis() as i64;
        store
            .run(cypher!("write/reader-wait"), json!({"id": reader.id, "project": project, "patience": patience}))
            .await?;
        Ok(reader)
    }
}

impl Drop for WaitingReader {
    fn drop(&mut self) {
        let (store, parameters) = (self.store.clone(), json!({"id": self.id}));
        // Should this fail, the node expires.
        tokio::spawn(async move { store.run(cypher!("write/reader-leave"), parameters).await });
    }
}
