//! What follows from equivalence. It is stated between two elements, by a source or by a person, and it is symmetric
//! and transitive: so all the objects that a chain of statements joins have their same-named members paired.

use std::collections::{BTreeMap, BTreeSet};

use lineal_model::{Edge, EdgeType, Graph, Kind, Level, Mappings, Str, fold, id_step};

/// Adds the equivalences that people `stated`, as pairs of ids, and those that follow from all of them.
/// A statement about an element that is not there adds nothing until it returns.
pub(crate) fn complete(graph: &mut Graph, stated: &[(String, String)], mappings: &Mappings) {
    let plain = |from, to| Edge {
        to,
        from,
        kind: EdgeType::EquivalentTo,
        via: None,
        inferred: false,
        role: None,
        location: None,
        manual: false,
    };
    let found =
        stated.iter().filter_map(|(one, other)| current(graph, one, mappings).zip(current(graph, other, mappings)));
    let mut added: Vec<Edge> = found.flat_map(|(one, other)| [plain(one, other), plain(other, one)]).collect();

    let holds_members = |index: u32| matches!(graph.element(index).kind.level(), Level::Object | Level::Part);
    let mut neighbours: BTreeMap<u32, Vec<Edge>> = BTreeMap::new();
    for edge in graph.edges.iter().chain(&added) {
        if edge.kind == EdgeType::EquivalentTo && holds_members(edge.from) && holds_members(edge.to) {
            neighbours.entry(edge.from).or_default().push(*edge);
        }
    }
    let mut seen = BTreeSet::new();
    for &first in neighbours.keys() {
        // The first member of each name in this class, which the others are paired with.
        let mut named: BTreeMap<Str, u32> = BTreeMap::new();
        let mut pending = vec![plain(first, first)];
        while let Some(reason) = pending.pop() {
            if !seen.insert(reason.to) {
                continue;
            }
            for member in members(graph, reason.to) {
                let twin = *named.entry(fold(&graph.element(member).name)).or_insert(member);
                if graph.element(twin).parent != Some(reason.to) {
                    added
                        .extend([Edge { from: twin, to: member, ..reason }, Edge { from: member, to: twin, ..reason }]);
                }
            }
            pending.extend(neighbours.get(&reason.to).into_iter().flatten());
        }
    }
    if !added.is_empty() {
        graph.edges.append(&mut added);
        graph.edges.sort();
        graph.edges.dedup_by_key(|edge| (edge.to, edge.from, edge.kind, edge.via));
    }
}

/// The element that had this id. Its database may have been mapped to another since, or have gained a name.
fn current(graph: &Graph, id: &str, mappings: &Mappings) -> Option<u32> {
    graph.find(id).or_else(|| {
        let (database, rest) = id.strip_prefix("db:")?.split_once('/')?;
        if !database.is_empty() {
            return graph.find(&format!("{}/{rest}", id_step(Kind::Database, &fold(mappings.database(database)))));
        }
        let databases = graph.elements.iter().filter(|element| element.kind == Kind::Database);
        let mut found = databases.filter_map(|database| graph.find(&format!("{}/{rest}", database.id)));
        found.next().filter(|_| found.next().is_none())
    })
}

pub(crate) fn members(graph: &Graph, holder: u32) -> impl Iterator<Item = u32> {
    let inside = (holder + 1..)
        .zip(&graph.elements[holder as usize + 1..])
        .take_while(move |(_, one)| one.parent >= Some(holder));
    inside
        .filter(move |(_, one)| one.parent == Some(holder) && one.kind.level() == Level::Member)
        .map(|(index, _)| index)
}
