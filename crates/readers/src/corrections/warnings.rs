//! Dismissed warnings. One is known by what it says and by the code that it is about, and not by where that stands.

use std::sync::LazyLock;

use lineal_model::{Document, Finding, Graph, Severity};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Entry, Ruling};

/// How many bytes on each side of a warning's place count, since a generated file can be one line of megabytes.
const REACH: usize = 120;

/// A line's number within a message, as in `line 12` or `load.sql:12`.
static LINE_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\bline |\.\w+:)\d+").expect("the pattern is valid"));

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Warning {
    /// Within its scan. The scan's name is left out, since that differs between a server and a checkout.
    pub file: String,
    pub code: String,
    pub message: String,
    /// The line that it is on, with its white space folded.
    pub text: String,
}

impl Warning {
    /// `document` is the text of the finding's file.
    pub fn of(finding: &Finding, document: &str) -> Self {
        let (before, after) = document.split_at(document.floor_char_boundary(finding.start as usize));
        let (before, after) = (before.rsplit('\n').next().unwrap_or(""), after.split('\n').next().unwrap_or(""));
        let (before, after) = (before.trim_start(), after.trim_end());
        let line = [
            &before[before.floor_char_boundary(before.len().saturating_sub(REACH))..],
            &after[..after.floor_char_boundary(REACH)],
        ];
        Self {
            file: finding.file.clone(),
            code: finding.code.to_string(),
            message: finding.message.clone(),
            text: line.concat().split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }

    pub(super) fn identity(&self) -> String {
        [&*self.file, &self.code, &LINE_NUMBER.replace_all(&self.message, "$1"), &self.text].join("\0")
    }
}

/// `documents` are sorted by scan and path.
pub(super) fn dismiss(graph: &mut Graph, entries: &mut [Entry], documents: &[&Document]) {
    let (mut dismissed, mut places) = (FxHashMap::default(), FxHashSet::default());
    for Entry { correction, standing, .. } in entries {
        if let Ruling::Dismiss(warning) = &correction.ruling {
            standing.problem = Some("That warning is no longer given.".into());
            places.insert((warning.file.as_str(), warning.code.as_str()));
            dismissed.insert(warning.identity(), standing);
        }
    }
    graph.diagnostics.retain(|finding| {
        if finding.severity == Severity::Error || !places.contains(&(finding.file.as_str(), finding.code.as_str())) {
            return true;
        }
        let at = documents.binary_search_by(|one| (&one.scan, &one.path).cmp(&(&finding.scan, &finding.file)));
        let identity = Warning::of(finding, at.map_or("", |at| &documents[at].text)).identity();
        dismissed.get_mut(&identity).map(|standing| standing.problem = None).is_none()
    });
}
