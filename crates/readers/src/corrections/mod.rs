//! What stewards rule about a graph: edges that are wrong, right or missing, and warnings that do not matter.
//!
//! A correction is a source of the graph like any document. It comes from the store, through
//! [`crate::Options::corrections`], or from a file that ends in `.corrections.json`.

mod edges;
mod warnings;

use std::collections::BTreeMap;

use lineal_model::{Anchor, Document, Finding, Fragment, Graph, Mappings, Severity, Standing};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub use self::edges::edge_type;
pub use self::warnings::Warning;
use crate::format::{Estate, Format, Reader};

/// The code of the diagnostic for a correction that has no effect.
pub const UNMATCHED: &str = "unmatched-correction";
const FILE_VERSION: u32 = 1;
const LONGEST_REASON: usize = 2_000;

pub const FORMAT: Format = Format {
    name: "corrections",
    extensions: &["corrections.json"],
    recognises: |_, _| true,
    archives: &[],
    unpack: |_| Ok(Vec::new()),
    load: |_, _| Box::new(Collected),
};

/// The files state nothing of their own: [`Correcting`] applies them once the graph is linked.
struct Collected;

impl Reader for Collected {
    fn bind(&self, _: &mut Estate) -> Vec<Fragment> {
        Vec::new()
    }
}

/// The two ends of a flow edge. Its type follows from their kinds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ends {
    pub from: Anchor,
    pub to: Anchor,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    Reject(Ends),
    Confirm(Ends),
    Add(Ends),
    Dismiss(Warning),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Correction {
    #[serde(flatten)]
    pub ruling: Ruling,
    pub reason: String,
    #[serde(default)]
    pub by: String,
    #[serde(default)]
    pub at: jiff::Timestamp,
}

impl Correction {
    /// Of its subject, so that a later ruling on the same edge or warning replaces it.
    pub fn id(&self) -> String {
        let subject = match &self.ruling {
            Ruling::Reject(ends) | Ruling::Confirm(ends) | Ruling::Add(ends) => {
                [&*ends.from.id, &ends.to.id].join("\0")
            }
            Ruling::Dismiss(warning) => warning.identity(),
        };
        format!("{:016x}", xxh3_64(subject.as_bytes()))
    }

    pub fn ends(&self) -> Option<&Ends> {
        match &self.ruling {
            Ruling::Reject(ends) | Ruling::Confirm(ends) | Ruling::Add(ends) => Some(ends),
            Ruling::Dismiss(_) => None,
        }
    }

    /// Says in a sentence why it could apply to no graph.
    pub fn check(&self) -> Result<(), String> {
        if self.reason.trim().is_empty() || self.reason.chars().count() > LONGEST_REASON {
            return Err(format!("A correction needs a reason, of at most {LONGEST_REASON} characters."));
        }
        match self.ends() {
            Some(Ends { from, to }) if edge_type(from.kind, to.kind).is_none() || from.id == to.id => Err(format!(
                "No flow edge can lead from {} to {}. One joins two members, two objects, or a member and the object \
                 whose rows it decides.",
                from.path, to.path
            )),
            _ => Ok(()),
        }
    }

    /// Its edge or its warning, in words.
    pub fn subject(&self) -> String {
        match &self.ruling {
            Ruling::Reject(ends) | Ruling::Confirm(ends) | Ruling::Add(ends) => {
                format!("{} → {}", ends.from.path, ends.to.path)
            }
            Ruling::Dismiss(warning) => format!("{}: {}", warning.file, warning.message),
        }
    }

    /// Such as `rejection of dbo.A.x → dbo.B.y`.
    fn title(&self) -> String {
        let noun = match &self.ruling {
            Ruling::Reject(_) => "rejection",
            Ruling::Confirm(_) => "confirmation",
            Ruling::Add(_) => "addition",
            Ruling::Dismiss(warning) => return format!("dismissal of {} in {}", warning.code, warning.file),
        };
        format!("{noun} of {}", self.subject())
    }
}

#[derive(Serialize, Deserialize)]
struct File<List> {
    version: u32,
    corrections: List,
}

/// The text of a file of corrections, in an order that keeps its changes small under version control.
pub fn to_file(mut corrections: Vec<Correction>) -> String {
    corrections.sort_by_cached_key(|one| (one.subject(), one.id()));
    let file = File { version: FILE_VERSION, corrections };
    serde_json::to_string_pretty(&file).expect("corrections hold only text") + "\n"
}

/// Reads such a file, all of it or none. A fault is a line's number and a sentence.
pub fn from_file(text: &str) -> Result<Vec<Correction>, (u32, String)> {
    let fault =
        |error: serde_json::Error| (error.line().max(1) as u32, format!("It is not a file of corrections: {error}."));
    let text = text.trim_start_matches('\u{feff}');
    let version = serde_json::from_str::<File<serde::de::IgnoredAny>>(text).map_err(fault)?.version;
    if version > FILE_VERSION {
        return Err((1, format!("A newer lineal wrote it (version {version}; this one reads {FILE_VERSION}).")));
    }
    let corrections = serde_json::from_str::<File<Vec<Correction>>>(text).map_err(fault)?.corrections;
    for (number, correction) in (1..).zip(&corrections) {
        correction.check().map_err(|fault| (1, format!("Correction {number}: {fault}")))?;
    }
    Ok(corrections)
}

/// A correction on its way through one computation.
struct Entry<'a> {
    correction: Correction,
    /// The file that holds it, unless the store does.
    file: Option<&'a Document>,
    standing: Standing,
}

/// Applies a project's corrections in two steps, between which warnings about edges can be found.
pub(crate) struct Correcting<'a> {
    documents: &'a [&'a Document],
    /// Oldest first.
    entries: Vec<Entry<'a>>,
    faults: Vec<Finding>,
}

impl<'a> Correcting<'a> {
    /// `documents` are sorted by scan and path. Of two rulings on one subject the later counts, and on a tie the
    /// stored one.
    pub fn new(documents: &'a [&'a Document], stored: &[Correction]) -> Self {
        let (mut all, mut faults) = (Vec::new(), Vec::new());
        for &file in documents.iter().filter(|one| FORMAT.reads(&one.path, "")) {
            match from_file(&file.text) {
                Ok(read) => all.extend(read.into_iter().map(|correction| (correction, Some(file)))),
                Err((line, fault)) => faults.push(Finding {
                    line,
                    code: "invalid-corrections".into(),
                    help: "Write it again with `lineal corrections export`.".into(),
                    ..finding(Some(file), format!("No correction of {} was applied. {fault}", file.file_name()))
                }),
            }
        }
        all.extend(stored.iter().map(|correction| (correction.clone(), None)));
        all.sort_by_key(|(correction, _)| correction.at);
        let latest: BTreeMap<String, _> = all.into_iter().map(|one| (one.0.id(), one)).collect();
        let entry = |(id, (correction, file))| Entry {
            correction,
            file,
            standing: Standing { correction: id, ..Standing::default() },
        };
        let mut entries: Vec<Entry> = latest.into_iter().map(entry).collect();
        entries.sort_by_key(|entry| entry.correction.at);
        Self { documents, entries, faults }
    }

    /// Rejects, confirms and adds edges.
    pub fn edges(&mut self, graph: &mut Graph, mappings: &Mappings) {
        edges::correct(graph, &mut self.entries, mappings);
    }

    /// Dismisses warnings, and reports each correction that had no effect.
    pub fn finish(mut self, graph: &mut Graph) {
        warnings::dismiss(graph, &mut self.entries, self.documents);
        for Entry { correction, file, standing } in self.entries {
            self.faults.extend(standing.problem.as_ref().map(|problem| Finding {
                // A warning that is gone was mended, while an edge that is not found may be back under another name.
                severity: if correction.ends().is_some() { Severity::Warning } else { Severity::Info },
                element: standing.to.clone().or_else(|| standing.from.clone()),
                ..finding(file, format!("The {} has no effect. {problem}", correction.title()))
            }));
            graph.corrections.push(standing);
        }
        if !self.faults.is_empty() {
            graph.diagnostics.append(&mut self.faults);
            graph.diagnostics.sort_unstable();
            graph.diagnostics.dedup();
        }
    }
}

fn finding(file: Option<&Document>, message: String) -> Finding {
    Finding {
        scan: file.map(|file| file.scan.clone()).unwrap_or_default(),
        file: file.map(|file| file.path.clone()).unwrap_or_default(),
        line: 1,
        severity: Severity::Warning,
        code: UNMATCHED.into(),
        message,
        help: "Undo it if it is no longer needed. After a rename, re-attach what was written about the old name."
            .into(),
        start: 0,
        end: 0,
        element: None,
    }
}
