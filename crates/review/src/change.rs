//! What a comparison finds.

use lineal_model::Kind;
use serde::{Deserialize, Serialize};

/// In rising order of concern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    Safe,
    /// An expression, a filter or a source differs.
    ChangesValues,
    /// Something still uses what is gone, or would now be cut short.
    Breaks,
}

impl Grade {
    pub fn name(self) -> &'static str {
        match self {
            Grade::Safe => "safe",
            Grade::ChangesValues => "changes-values",
            Grade::Breaks => "breaks",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Added,
    Removed,
    Renamed,
    Changed,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Action::Added => "added",
            Action::Removed => "removed",
            Action::Renamed => "renamed",
            Action::Changed => "changed",
        }
    }
}

/// An element, and the place that matters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Subject {
    pub path: String,
    pub id: String,
    pub kind: Kind,
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// A report, page, measure, view or load that a change reaches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Affected {
    pub element: Subject,
    /// The change decides its rows, and gives it no value.
    pub rows_only: bool,
    /// The paths of the elements on a shortest way there.
    pub through: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub grade: Grade,
    pub action: Action,
    pub element: Subject,
    /// Sentences that say what differs.
    pub notes: Vec<String>,
    /// The code that fails, for a change that breaks.
    pub broken: Vec<Subject>,
    /// Edges that end at the element, each as its type and the path of its start.
    pub edges_added: Vec<(String, String)>,
    pub edges_removed: Vec<(String, String)>,
    pub affected: Vec<Affected>,
    /// Whether `affected` is cut short.
    pub truncated: bool,
}

impl Change {
    /// Its notes, and its edges in words.
    pub fn sentences(&self) -> Vec<String> {
        let edges =
            |verb: &'static str| move |(kind, source): &(String, String)| format!("{verb} {kind} from {source}.");
        let edges = self.edges_removed.iter().map(edges("Loses")).chain(self.edges_added.iter().map(edges("Gains")));
        self.notes.iter().cloned().chain(edges).collect()
    }

    pub(crate) fn new(grade: Grade, action: Action, element: Subject) -> Self {
        let (notes, broken, edges_added, edges_removed, affected) = Default::default();
        Self { grade, action, element, notes, broken, edges_added, edges_removed, affected, truncated: false }
    }
}
