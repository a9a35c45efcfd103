//! What fails in the new version and did not in the old.

use lineal_model::{Finding, Kind, Location, fold};
use lineal_readers::truncation::{Loss, losses};
use rustc_hash::FxHashSet;

use crate::Version;

/// A new diagnostic that means something will fail, with the element that it is in.
pub struct Fault<'a> {
    pub finding: &'a Finding,
    pub holder: u32,
    pub location: Location,
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Names that no longer resolve, and code that can no longer be read.
pub fn faults<'a>(old: &Version, new: &Version<'a>) -> Vec<Fault<'a>> {
    let fails = |finding: &&Finding| {
        matches!(
            finding.code.as_str(),
            "unknown-column" | "sql-syntax" | "malformed-xml" | "malformed-json" | "unreadable-file"
        )
    };
    let key = |finding: &Finding| (finding.code.clone(), fold(&finding.message), file_name(&finding.file).to_owned());
    let known: FxHashSet<_> = old.graph.diagnostics.iter().filter(fails).map(key).collect();
    let fresh: Vec<&Finding> =
        new.graph.diagnostics.iter().filter(fails).filter(|finding| !known.contains(&key(finding))).collect();
    let holders = new.holders(&fresh);
    fresh
        .into_iter()
        .zip(holders)
        .filter_map(|(finding, holder)| holder.map(|(holder, location)| Fault { finding, holder, location }))
        .collect()
}

/// Whether a fault is about an element of the old version: it holds the element's name, in a file that used it.
pub fn is_about(fault: &Fault, old: &Version, index: u32) -> bool {
    let (message, name) = (fold(&fault.finding.message), fold(&old.graph.element(index).name));
    let is_letter = |next: char| next.is_alphanumeric() || next == '_';
    let is_whole = |(at, _): (usize, &str)| {
        !message[..at].ends_with(is_letter) && !message[at + name.len()..].starts_with(is_letter)
    };
    let mut places = old
        .outgoing(index)
        .chain(old.graph.incoming(index))
        .flat_map(|edge| [edge.location, old.graph.element(edge.to).location])
        .flatten();
    fault.finding.code == "unknown-column"
        && message.match_indices(name.as_str()).any(is_whole)
        && places.any(|at| file_name(old.file(at)) == file_name(&fault.finding.file))
}

/// Where a value may not fit a table's column, or a column of a data flow.
pub fn truncations<'a>(version: &Version<'a>) -> Vec<Loss<'a>> {
    let graph = version.graph;
    let is_stored = |index: u32| graph.element(index).parent.is_some_and(|parent| version.kind(parent).is_stored());
    losses(graph, |edge| is_stored(edge.to) || version.kind(edge.to) == Kind::FlowColumn)
}
