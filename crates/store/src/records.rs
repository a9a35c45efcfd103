//! Projects, their scans and the runs of those. Times are milliseconds since 1970.
//!
//! These are read from a cluster's leader, so that a worker always sees what it has just written.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::IntoStaticStr;

use crate::{Error, Result, Revision, Store};

const LONGEST_NAME: usize = 200;

/// One estate.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Project {
    pub name: String,
    pub revision: Revision,
    /// Of the lineal that computed the graph.
    pub version: Option<String>,
    /// A hash of all that the graph was computed from.
    pub inputs: Option<i64>,
    /// What the graph depends on besides its documents, as the worker's JSON.
    pub options: Option<String>,
    pub created_at: i64,
    pub updated_at: Option<i64>,
    pub elements: u64,
    pub edges: u64,
    pub diagnostics: u64,
}

impl Project {
    /// Whether a write has begun and is not finished.
    pub fn is_being_written(&self) -> bool {
        self.revision % 2 != 0
    }
}

/// A named source of a project's documents.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Scan {
    pub project: String,
    pub name: String,
    /// What it reads, as the worker's JSON.
    pub definition: String,
    /// The version of the files that it last read, such as a git commit.
    pub commit: Option<String>,
    pub documents: u64,
    /// Diagnostics that are more than information.
    pub warnings: u64,
    pub succeeded_at: Option<i64>,
    /// How the last of its runs ended, if that was a failure or a refusal, and why.
    pub failure: Option<RunStatus>,
    pub failure_message: Option<String>,
    /// The milliseconds after a success at which it is overdue.
    pub max_age: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunStatus {
    #[default]
    Queued,
    Running,
    Succeeded,
    Failed,
    /// It would have removed most of its scan, and was not forced.
    Refused,
    Cancelled,
}

impl RunStatus {
    pub fn is_over(self) -> bool {
        !matches!(self, RunStatus::Queued | RunStatus::Running)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One piece of a worker's work on a project.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Run {
    pub id: String,
    pub project: String,
    /// Empty when the run is about the whole project.
    pub scan: String,
    /// Such as `scan` or `delete_scan`.
    pub action: String,
    /// All that was asked, as the worker's JSON.
    pub request: String,
    /// Who or what asked for it.
    pub started_by: Option<String>,
    pub status: RunStatus,
    pub queued_at: i64,
    pub started_at: Option<i64>,
    pub finished_at: Option<i64>,
    pub worker: Option<String>,
    /// How often it was started: more than once if it was taken over.
    pub attempts: u32,
    /// Its documents are current, so its graph will be written whatever becomes of its worker.
    pub committed: bool,
    pub cancel_requested: bool,
    /// What it is doing, and how far it is. The total is 0 when it is not known.
    pub step: Option<String>,
    pub done: u64,
    pub total: u64,
    /// Why it did not succeed.
    pub message: Option<String>,
    /// What was read, skipped and not recognised, as JSON.
    pub summary: Option<String>,
    /// [`crate::write::Changes`] as JSON.
    pub changes: Option<String>,
    /// Of its scan, when it ended.
    pub warnings: u64,
    /// What an agent could not read or profile, a sentence each.
    pub notes: Vec<String>,
}

/// Refuses a name for a project or scan that could not be typed, shown or indexed.
pub fn check_name(name: &str) -> Result<()> {
    let usable = !name.trim().is_empty() && name.chars().count() <= LONGEST_NAME && !name.contains(char::is_control);
    if usable { Ok(()) } else { Err(Error::Name { longest: LONGEST_NAME }) }
}

impl Store {
    /// The project of this name, which is made if there is none.
    pub async fn create_project(&self, name: &str) -> Result<Project> {
        check_name(name)?;
        let mut made = self.records(cypher!("write/project-create"), json!({"project": name})).await?;
        made.pop().ok_or_else(|| Error::NoProject(name.into()))
    }

    /// Gives [`Error::NoProject`] if there is none.
    pub async fn project(&self, name: &str) -> Result<Project> {
        let mut found = self.records(cypher!("write/project"), json!({"project": name})).await?;
        found.pop().ok_or_else(|| Error::NoProject(name.into()))
    }

    /// By name.
    pub async fn projects(&self) -> Result<Vec<Project>> {
        self.records(cypher!("write/projects"), json!({})).await
    }

    /// By name.
    pub async fn scans(&self, project: &str) -> Result<Vec<Scan>> {
        self.records(cypher!("write/scans"), json!({"project": project})).await
    }

    /// The latest runs of a project or of one of its scans, newest first.
    pub async fn runs(&self, project: &str, scan: Option<&str>, limit: usize) -> Result<Vec<Run>> {
        self.records(cypher!("write/runs"), json!({"project": project, "scan": scan, "limit": limit})).await
    }

    pub async fn find_run(&self, id: &str) -> Result<Option<Run>> {
        Ok(self.records(cypher!("write/run"), json!({"run": id})).await?.pop())
    }

    /// The rows of a query whose one column is `record`.
    pub(crate) async fn records<T: DeserializeOwned>(&self, query: &str, parameters: Value) -> Result<Vec<T>> {
        #[derive(Deserialize)]
        struct Row<T> {
            record: T,
        }
        Ok(self.write::<Row<T>>(query, parameters).await?.into_iter().map(|row| row.record).collect())
    }
}
