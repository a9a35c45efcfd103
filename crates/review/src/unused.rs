//! What reaches no report or export, and what is read but never written.

use std::collections::{BTreeMap, BTreeSet};

use lineal_model::{EdgeType, Graph, Kind, Level, Severity};
use serde::{Deserialize, Serialize};

use crate::recipe::trace;
use crate::{Subject, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Nothing of the object reaches a report or an export.
    Unused,
    /// The object is used, and the listed members are not.
    UnusedMembers,
    /// All that the process loads is unused.
    UnusedLoad,
    /// The table is read, and nothing fills it although other tables of its database are filled.
    NeverWritten,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Idle {
    pub reason: Reason,
    pub element: Subject,
    pub members: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// How many reports, dashboards and exports there are. With none, nothing is called unused.
    pub consumers: usize,
    pub idle: Vec<Idle>,
    /// The warnings that mean lineage is missing, counted by code. Any of them could hide a use.
    pub caveats: BTreeMap<String, usize>,
}

impl Usage {
    /// What could make the list wrong.
    pub fn sentences(&self) -> Vec<String> {
        let scope = match self.consumers {
            0 => "No report, dashboard or export was scanned, so nothing is called unused.".into(),
            count => format!(
                "Only the {count} reports, dashboards and exports that were scanned count. Other readers, such as spreadsheets and applications, are not seen."
            ),
        };
        let gaps = self.caveats.iter().map(|(code, count)| format!("{count} {code} diagnostics could hide a use."));
        std::iter::once(scope).chain(gaps).collect()
    }
}

fn is_consumer(graph: &Graph, index: u32) -> bool {
    use Kind::*;
    match graph.element(index).kind {
        Report | Dashboard | Worksheet | Exposure | WebPage | Experiment => true,
        // A file that is written is an export, as is its sheet.
        File | Table => graph.ancestry(index).any(|at| graph.element(at).kind == File) && is_written(graph, index),
        _ => false,
    }
}

fn is_written(graph: &Graph, index: u32) -> bool {
    graph.incoming(index).iter().any(|edge| edge.kind == EdgeType::Feeds)
}

/// Whether each element is used: shown by a consumer, or upstream of one by value or by deciding rows.
fn used(version: &Version, consumers: &[u32]) -> Vec<bool> {
    let graph = version.graph;
    let mut used = vec![false; graph.elements.len()];
    // A report's dataset is an object of its own, whose fields may go unshown.
    let shown = |&consumer: &u32| {
        version.inside(consumer).filter(move |&at| graph.enclosing(at, Level::Object) == Some(consumer))
    };
    let mut pending: Vec<u32> = consumers.iter().copied().chain(consumers.iter().flat_map(shown)).collect();
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut used[index as usize], true) {
            continue;
        }
        pending.extend(graph.element(index).parent);
        let mut explained: Option<BTreeSet<u32>> = None;
        for edge in graph.incoming(index) {
            match edge.kind {
                EdgeType::Derives | EdgeType::Influences | EdgeType::EquivalentTo => pending.push(edge.from),
                EdgeType::Feeds => {
                    // Where no column of a feeder is known to be read, any may be.
                    let explained = explained.get_or_insert_with(|| feeders_with_columns(version, index));
                    pending.extend(
                        explained
                            .contains(&edge.from)
                            .then_some(edge.from)
                            .map_or_else(|| version.inside(edge.from).chain([edge.from]).collect(), |one| vec![one]),
                    );
                }
                _ => {}
            }
        }
    }
    used
}

/// The objects whose members have an edge into an object or its members, through any passing ones.
fn feeders_with_columns(version: &Version, object: u32) -> BTreeSet<u32> {
    let whole = std::iter::once(object).chain(version.inside(object)).collect();
    let edges = trace(version, whole).flat_map(|(_, edges)| edges);
    let lasting = edges.filter(|edge| edge.kind != EdgeType::Feeds && !version.is_passing(edge.from));
    lasting.flat_map(|edge| version.graph.ancestry(edge.from)).collect()
}

pub fn usage(graph: &Graph) -> Usage {
    let objects =
        || (0..graph.elements.len() as u32).filter(|&index| graph.element(index).kind.level() == Level::Object);
    let consumers: Vec<u32> = objects().filter(|&index| is_consumer(graph, index)).collect();
    let version = Version::new(graph, &[]);
    let used = used(&version, &consumers);
    let system = |index: u32| graph.ancestry(index).last();
    let loaded: BTreeSet<_> =
        objects().filter(|&index| version.kind(index) == Kind::Table && is_written(graph, index)).map(system).collect();

    let mut idle = Vec::new();
    for index in objects().filter(|&index| version.is_defined(index)) {
        let mut add =
            |reason: Reason, members: Vec<String>| idle.push(Idle { reason, element: version.subject(index), members });
        let (kind, whole) = (version.kind(index), || std::iter::once(index).chain(version.inside(index)));
        let is_filled = || {
            whole().any(|at| {
                graph
                    .incoming(at)
                    .iter()
                    .any(|edge| edge.via.is_some_and(|via| via != index) || edge.kind == EdgeType::EquivalentTo)
            })
        };
        if kind == Kind::Table
            && loaded.contains(&system(index))
            && version.outgoing(index).next().is_some()
            && !is_filled()
        {
            add(Reason::NeverWritten, Vec::new());
        }
        if consumers.is_empty() {
            continue;
        } else if kind.is_process() {
            let mut targets =
                whole().flat_map(|maker| version.made_by(maker)).filter(|edge| edge.kind == EdgeType::Feeds).peekable();
            if !used[index as usize] && targets.peek().is_some() && targets.all(|edge| !used[edge.to as usize]) {
                add(Reason::UnusedLoad, Vec::new());
            }
        } else if !used[index as usize] {
            add(Reason::Unused, Vec::new());
        } else {
            let is_own = |&at: &u32| {
                version.kind(at).level() == Level::Member
                    && version.is_defined(at)
                    && graph.enclosing(at, Level::Object) == Some(index)
            };
            let members: Vec<String> = whole()
                .filter(is_own)
                .filter(|&at| !used[at as usize])
                .map(|at| graph.element(at).name.to_string())
                .collect();
            (!members.is_empty()).then(|| add(Reason::UnusedMembers, members));
        }
    }
    idle.sort_by(|one, other| (one.reason, &one.element).cmp(&(other.reason, &other.element)));
    let mut caveats = BTreeMap::new();
    let gaps = graph
        .diagnostics
        .iter()
        .filter(|finding| finding.severity >= Severity::Warning && finding.code != "truncation");
    gaps.for_each(|finding| *caveats.entry(finding.code.to_string()).or_default() += 1);
    Usage { consumers: consumers.len(), idle, caveats }
}
