//! What each run changed, and what nothing uses. Both are worked out when a graph is written, and kept as JSON.

use lineal_review::{Change, Usage};
use serde_json::{Value, json};

use crate::read::{Page, Reader};
use crate::write::Lease;
use crate::{Error, Result};

/// How many of a run's changes, the gravest first, are kept.
pub const CHANGES_KEPT: usize = 1_000;
/// How many of the things that one change affects are kept.
const AFFECTED_KEPT: usize = 30;

/// A change, with the run that made it.
pub struct Recorded {
    pub run: String,
    pub scan: String,
    /// Milliseconds since 1970.
    pub time: Option<i64>,
    pub change: Change,
}

pub(crate) fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Error::Decode(error.to_string()))
}

impl Lease {
    /// They are shown once the run has succeeded.
    pub async fn record_changes(&self, run: &str, changes: Vec<Change>) -> Result<()> {
        let row = |(position, mut change): (usize, Change)| {
            change.truncated |= change.affected.len() > AFFECTED_KEPT;
            change.affected.truncate(AFFECTED_KEPT);
            json!({"position": position, "element": change.element.id, "grade": change.grade, "json": json!(change).to_string()})
        };
        let rows: Vec<Value> = changes.into_iter().take(CHANGES_KEPT).enumerate().map(row).collect();
        self.run(cypher!("write/changes-record"), json!({"run": run, "changes": rows})).await?;
        self.run(cypher!("write/changes-sweep"), json!({})).await
    }

    pub async fn record_usage(&self, usage: &Usage) -> Result<()> {
        self.run(cypher!("write/usage-replace"), json!({"json": json!(usage).to_string()})).await
    }
}

impl Reader {
    pub async fn changes_of_run(&self, run: &str, page: Page) -> Result<Vec<Recorded>> {
        self.changes(cypher!("read/changes-of-run"), json!({"run": run, "offset": page.offset, "first": page.first}))
            .await
    }

    /// The latest first.
    pub async fn changes_of_element(&self, id: &str, page: Page) -> Result<Vec<Recorded>> {
        self.changes(
            cypher!("read/changes-of-element"),
            json!({"element": id, "offset": page.offset, "first": page.first}),
        )
        .await
    }

    async fn changes(&self, query: &str, parameters: Value) -> Result<Vec<Recorded>> {
        let rows: Vec<(String, String, Option<i64>, String)> = self.rows(query, parameters).await?;
        rows.into_iter()
            .map(|(run, scan, time, json)| Ok(Recorded { run, scan, time, change: parse(&json)? }))
            .collect()
    }

    pub async fn usage(&self) -> Result<Usage> {
        let rows: Vec<(String,)> = self.rows(cypher!("read/usage"), json!({})).await?;
        Ok(rows.first().map(|(json,)| parse(json)).transpose()?.unwrap_or_default())
    }
}
