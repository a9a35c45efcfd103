//! The right to write a project, which one worker has at a time.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use crate::{Error, Result, Store, keys};

/// A statement locks the lease until it commits, so the lease is several nodes: the first for single statements, and
/// one for each batch that may be under way at once. Two let Neo4j execute one batch while it commits another.
const LANES: usize = 3;

/// A lease on one project. Taking it raises its epoch, and every statement checks the epoch, so a worker that was
/// taken over writes nothing more, however late it wakes.
#[derive(Clone)]
pub struct Lease {
    store: Store,
    project: String,
    epoch: i64,
    term: Duration,
    /// How many elements or edges go into one transaction.
    pub rows_per_write: usize,
}

impl Store {
    /// Takes the lease for `term`, if it is free, has run out, or was last held under the same name.
    pub async fn try_lease(&self, project: &str, holder: &str, term: Duration) -> Result<Option<Lease>> {
        let lanes: Vec<i64> = (0..LANES).map(|lane| lane_key(project, lane)).collect();
        let parameters = json!({"lanes": lanes, "holder": holder, "term": term.as_millis() as i64});
        let epoch = self.write(cypher!("write/lease-take"), parameters).await?.pop();
        let (store, project) = (self.clone(), project.to_owned());
        Ok(epoch.map(|epoch| Lease { store, project, epoch, term, rows_per_write: Lease::ROWS_PER_WRITE }))
    }
}

fn lane_key(project: &str, lane: usize) -> i64 {
    keys::of(&[project, &lane.to_string()])
}

impl Lease {
    pub const ROWS_PER_WRITE: usize = 5_000;

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn project(&self) -> &str {
        &self.project
    }

    /// Starts the term anew.
    pub async fn renew(&self) -> Result<()> {
        self.run(cypher!("write/lease-extend"), json!({"term": self.term.as_millis() as i64})).await
    }

    pub async fn release(&self) -> Result<()> {
        self.run(cypher!("write/lease-extend"), json!({"term": 0})).await
    }

    /// Runs a statement that returns nothing, unless the lease is lost. It is also given `$project`.
    pub async fn run(&self, statement: &str, parameters: Value) -> Result<()> {
        self.run_in_lane::<IgnoredAny>(0, statement, parameters).await.map(drop)
    }

    /// Runs the statement once for each set of parameters, several at a time and so in no fixed order. It may end by
    /// returning a list `AS answer`, and all their items are given.
    pub(super) async fn run_batches<T: DeserializeOwned>(
        &self,
        statement: &str,
        batches: &mut (dyn Iterator<Item = (usize, Value)> + Send),
        written: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<T>> {
        let batches = Mutex::new(batches);
        let next = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
        let lanes = (1..LANES).map(|lane| async move {
            let mut items = Vec::new();
            while let Some((rows, parameters)) = next() {
                items.extend(self.run_in_lane::<Vec<T>>(lane, statement, parameters).await?);
                written(rows);
            }
            Ok::<_, Error>(items)
        });
        Ok(futures::future::try_join_all(lanes).await?.into_iter().flatten().collect())
    }

    async fn run_in_lane<T: DeserializeOwned>(&self, lane: usize, statement: &str, mut parameters: Value) -> Result<T> {
        parameters["project"] = self.project.as_str().into();
        parameters["lane"] = lane_key(&self.project, lane).into();
        parameters["epoch"] = self.epoch.into();
        let answer = if statement.trim_end().ends_with(" AS answer") { "answer" } else { "[] AS answer" };
        let fenced = format!("{}CALL () {{\n{statement}}}\nRETURN {answer}", cypher!("write/fence"));
        self.store.write(&fenced, parameters).await?.pop().ok_or_else(|| Error::LeaseLost(self.project.clone()))
    }
}
