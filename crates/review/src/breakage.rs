//! What fails in the new version and did not in the old.

use std::collections::BTreeSet;

use lineal_model::{DataType, EdgeType, Finding, Location, Role, fold};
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

/// Names that no longer resolve, truncations, and code that can no longer be read.
pub fn faults<'a>(old: &Version, new: &Version<'a>) -> Vec<Fault<'a>> {
    let fails = |finding: &&Finding| {
        matches!(
            finding.code.as_str(),
            "unknown-column" | "truncation" | "sql-syntax" | "malformed-xml" | "malformed-json" | "unreadable-file"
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

/// The stored columns that are copied to or from this one and do not fit, as pairs of source and target.
pub fn overflows(version: &Version, index: u32) -> BTreeSet<(u32, u32)> {
    let capacity = |index: u32| version.graph.element(index).data_type.as_deref().and_then(DataType::parse);
    let is_stored = |index: u32| {
        version.graph.element(index).parent.is_some_and(|parent| version.kind(parent) == lineal_model::Kind::Table)
    };
    let mut found = BTreeSet::new();
    for upstream in [true, false] {
        let (mut pending, mut seen) = (vec![index], BTreeSet::new());
        while let Some(at) = pending.pop() {
            let edges: Vec<_> =
                if upstream { version.graph.incoming(at).iter().collect() } else { version.outgoing(at).collect() };
            let copies =
                edges.into_iter().filter(|edge| edge.kind == EdgeType::Derives && edge.role == Some(Role::Identity));
            for other in
                copies.map(|edge| if upstream { edge.from } else { edge.to }).filter(|&other| seen.insert(other))
            {
                let (source, target) = if upstream { (other, index) } else { (index, other) };
                match is_stored(other) {
                    true => found.extend(
                        capacity(source)
                            .zip(capacity(target))
                            .filter(|(from, to)| from.overflows(*to))
                            .map(|_| (source, target)),
                    ),
                    false => pending.push(other),
                }
            }
        }
    }
    found
}
