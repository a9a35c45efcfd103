//! What a worker can be asked to do. These are stored as JSON, so they hold no secret.

use std::path::PathBuf;

use lineal_model::{Document, Mappings, Platform};
use lineal_readers::Summary;
use lineal_store::{Project, Scan};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::{Agent, Result};

/// Where a scan's documents come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Source {
    /// A folder or file on a worker's machine.
    Folder { path: PathBuf, include: Vec<String>, exclude: Vec<String> },
    /// A client reads the files, and sends all of them with each run.
    Upload,
    /// Documents that are added and removed one by one, and kept nowhere else.
    Edits,
    /// OpenLineage events that were posted, folded into one document for each job.
    Events,
    /// A live database, by the name of a connection in a worker's settings.
    Database { connection: String, agent: Agent },
    /// A folder of data files on a worker's machine.
    DataFiles { path: PathBuf, agent: Agent },
}

impl Source {
    /// Its settings, if the scan is a discovery agent.
    pub fn agent(&self) -> Option<&Agent> {
        match self {
            Source::Database { agent, .. } | Source::DataFiles { agent, .. } => Some(agent),
            _ => None,
        }
    }

    /// Whether the scan's documents could not be read again if they were removed.
    pub(crate) fn is_only_copy(&self) -> bool {
        matches!(self, Source::Edits | Source::Events)
    }

    /// Whether a worker can read it again by itself. Documents of the other kinds are sent to lineal.
    pub fn can_be_rerun(&self) -> bool {
        !matches!(self, Source::Upload | Source::Edits | Source::Events)
    }
}

/// What a scan reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    pub source: Source,
    /// Of its SQL files. With none, the files decide.
    pub dialect: Option<Platform>,
}

impl Definition {
    /// All of a folder.
    pub fn folder(path: impl Into<PathBuf>) -> Self {
        Source::Folder { path: path.into(), include: Vec::new(), exclude: Vec::new() }.into()
    }

    pub fn of(scan: &Scan) -> Result<Self> {
        Ok(serde_json::from_str(&scan.definition)?)
    }
}

impl From<Source> for Definition {
    fn from(source: Source) -> Self {
        Self { source, dialect: None }
    }
}

/// Documents that come with a request. They must be made by [`lineal_readers::document`], which masks secrets.
#[derive(Clone, Debug)]
pub enum Supply {
    /// All that the scan is to hold: `documents`, and stored ones named by path and digest.
    Whole { documents: Vec<Document>, unchanged: Vec<(String, u128)>, summary: Option<Summary> },
    /// Documents to add or replace, and the paths of others to remove.
    Edit { written: Vec<Document>, removed: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    /// Reads the scan by this definition, which then becomes its own, or else by the one that it has.
    Scan(Option<Definition>),
    /// Makes this the scan's definition, and reads nothing.
    Define(Definition),
    /// Removes the scan's documents, and keeps its definition.
    ClearScan,
    DeleteScan,
    /// Removes the documents of every scan. Definitions, and what people wrote, stay.
    ClearProject,
    DeleteProject,
    SetMappings(Box<Mappings>),
    /// Computes the graph from the stored documents, if it is not up to date.
    Recompute,
    /// Writes the scan, or with none the project, to a file with this ending in the worker's folder for exports.
    Export(String),
}

impl Action {
    pub(crate) fn is_about_a_scan(&self) -> bool {
        matches!(self, Action::Scan(_) | Action::Define(_) | Action::ClearScan | Action::DeleteScan)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub action: Action,
    /// Goes ahead even if most of the scan would be removed, and computes the graph even if nothing has changed.
    pub force: bool,
    /// The mappings of the configuration. They replace those that an earlier request brought.
    pub mappings: Option<Mappings>,
    /// The version of the files, such as a git commit.
    pub commit: Option<String>,
    /// Who or what asks.
    #[serde(skip)]
    pub started_by: Option<String>,
    /// This stays in the memory of the worker that is given it.
    #[serde(skip)]
    pub supply: Option<Supply>,
}

impl From<Action> for Request {
    fn from(action: Action) -> Self {
        Self { action, force: false, mappings: None, commit: None, started_by: None, supply: None }
    }
}

impl Request {
    pub fn scan(definition: Definition) -> Self {
        Action::Scan(Some(definition)).into()
    }

    /// Runs a scan again as it is defined.
    pub fn rerun() -> Self {
        Action::Scan(None).into()
    }

    /// Makes these all the documents of the scan.
    pub fn documents(documents: Vec<Document>) -> Self {
        let supply = Supply::Whole { documents, unchanged: Vec::new(), summary: None };
        Self { supply: Some(supply), ..Self::scan(Source::Upload.into()) }
    }

    /// Changes some documents of a scan, and leaves the rest.
    pub fn edit(written: Vec<Document>, removed: Vec<String>) -> Self {
        Self { supply: Some(Supply::Edit { written, removed }), ..Self::scan(Source::Edits.into()) }
    }

    pub fn by(self, asker: &str) -> Self {
        Self { started_by: Some(asker.into()), ..self }
    }

    pub fn forced(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// The same request with no password among the values of its mappings.
    pub(crate) fn masked(mut self) -> Result<Self> {
        let set = if let Action::SetMappings(mappings) = &mut self.action { Some(&mut **mappings) } else { None };
        for mappings in self.mappings.iter_mut().chain(set) {
            let text = serde_json::to_string(&mappings)?;
            *mappings = serde_json::from_str(&lineal_readers::mask("mappings.json", &text))?;
        }
        Ok(self)
    }
}

/// What a project's graph depends on besides its scans. It is stored, so that every worker computes the same graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectOptions {
    /// From the configuration of whoever last scanned.
    pub configured_mappings: Mappings,
    /// Set through the API. These win.
    pub mappings: Mappings,
}

impl ProjectOptions {
    pub fn of(project: &Project) -> Result<Self> {
        Ok(project.options.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
    }

    pub fn all_mappings(&self) -> Mappings {
        let mut all = self.configured_mappings.clone();
        all.extend(self.mappings.clone());
        all
    }
}
