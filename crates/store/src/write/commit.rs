//! The two ends of a write: the moment it takes effect, and the moment readers are let in again.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use lineal_model::{Document, Graph, Severity, Str};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Changes, Lease};
use crate::{Result, keys};

/// The longest that a write is held back for readers which the last one disturbed.
const COURTESY: Duration = Duration::from_secs(10);

/// All that a run changes in a project's sources.
#[derive(Default)]
pub struct Commit<'a> {
    pub run: Option<&'a str>,
    /// Documents that are new or changed.
    pub written: &'a [Document],
    /// The scan and path of each document that goes.
    pub removed: &'a [(Str, String)],
    pub scan: Option<&'a ScanUpdate>,
    pub deleted_scans: &'a [String],
    /// The keys of the parcels in the inbox that went into the documents.
    pub consumed: &'a [i64],
    /// The project's options from now on.
    pub options: Option<&'a str>,
    /// Whether a graph will be written, which readers must then wait for.
    pub changes_graph: bool,
}

/// A scan to make or to define anew.
#[derive(Clone, Debug, Serialize)]
pub struct ScanUpdate {
    pub name: String,
    pub definition: String,
    pub commit: Option<String>,
}

/// A graph that has been written, and what it was computed from.
pub struct Computed<'a> {
    pub graph: &'a Graph,
    pub version: &'a str,
    pub inputs: i64,
}

impl Lease {
    /// Makes the change current, all of it or none.
    pub async fn commit(&self, commit: Commit<'_>) -> Result<()> {
        let project = self.project();
        self.stage(commit.written).await?;
        if commit.changes_graph {
            self.let_readers_finish().await?;
            // A transaction of its own, because a reader can see half of one.
            self.run(cypher!("write/begin"), json!({})).await?;
        }
        let replaced = commit.written.iter().map(|document| (&document.scan, &document.path));
        let discarded = replaced.chain(commit.removed.iter().map(|(scan, path)| (scan, path)));
        let keyed = |scan: &ScanUpdate| {
            let mut row = json!(scan);
            row["key"] = keys::scan(project, &scan.name).into();
            row
        };
        let parameters = json!({
            "run": commit.run,
            "options": commit.options,
            "discarded": discarded.map(|(scan, path)| keys::document(project, scan, path)).collect::<Value>(),
            "scans": commit.scan.into_iter().map(keyed).collect::<Value>(),
            "deletedScans": commit.deleted_scans,
            "consumed": commit.consumed,
        });
        self.run(cypher!("write/commit"), parameters).await
    }

    /// Waits for the readers that are waiting now, and not for any that come later.
    async fn let_readers_finish(&self) -> Result<()> {
        let list =
            || self.store().write::<String>(cypher!("write/readers-waiting"), json!({"project": self.project()}));
        let mut waiting = list().await?;
        let deadline = Instant::now() + COURTESY;
        while !waiting.is_empty()
            && Instant::now() < deadline
            && !self.store().project(self.project()).await?.is_being_written()
        {
            tokio::time::sleep(Duration::from_millis(20)).await;
            let still = list().await?;
            waiting.retain(|id| still.contains(id));
        }
        Ok(())
    }

    /// Lets readers in, and marks every run that has committed as succeeded. With no graph, the stored one stands.
    pub async fn finish(&self, computed: Option<Computed<'_>>, changes: &Changes) -> Result<()> {
        let mut parameters = json!({"totals": {}, "scans": [], "changes": json!(changes).to_string()});
        if let Some(Computed { graph, version, inputs }) = computed {
            parameters["totals"] = json!({
                "version": version,
                "inputs": inputs,
                "elements": graph.elements.len(),
                "edges": graph.edges.len(),
                "diagnostics": graph.diagnostics.len(),
            });
            parameters["scans"] = self.scan_totals(graph).await?;
        }
        self.sweep().await?;
        self.run(cypher!("write/finish"), parameters).await
    }

    async fn scan_totals(&self, graph: &Graph) -> Result<Value> {
        let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
        graph.documents.iter().for_each(|document| counts.entry(&document.scan).or_default().0 += 1);
        let warnings = graph.diagnostics.iter().filter(|finding| finding.severity != Severity::Info);
        warnings.for_each(|finding| counts.entry(&finding.scan).or_default().1 += 1);
        let scans = self.store().scans(self.project()).await?;
        let totals = scans.iter().map(|scan| {
            let (documents, warnings) = counts.get(scan.name.as_str()).copied().unwrap_or_default();
            json!({"key": keys::scan(self.project(), &scan.name), "documents": documents, "warnings": warnings})
        });
        Ok(totals.collect())
    }

    /// Deletes the project and all that belongs to it. Its graph must have been emptied.
    pub async fn delete_project(&self) -> Result<()> {
        let remains =
            || self.store().write::<u64>(cypher!("write/project-remains"), json!({"project": self.project()}));
        while remains().await? != [0] {
            self.run(cypher!("write/project-purge"), json!({"rows": self.rows_per_write})).await?;
        }
        self.run(cypher!("write/project-delete"), json!({})).await
    }
}
