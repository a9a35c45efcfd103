//! A graph as it is stored: keys, the digest of each unit, and the rows that the statements read.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use lineal_model::{Edge, Finding, Graph, Kind, Level, Location};
use rayon::prelude::*;
use serde_json::{Value, json};
use xxhash_rust::xxh3::Xxh3Default;

use crate::keys;
use crate::read::search_terms;

/// Part of every digest, so that a version which stores elements differently writes them all again.
const FORM: &str = env!("CARGO_PKG_VERSION");

/// An element's place among those that hold it, by position in the graph.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    /// The nearest system or object that is it or holds it. A unit is compared, and written, as a whole.
    pub unit: u32,
    pub depth: u32,
    object: Option<u32>,
    system: u32,
    /// A hash of the names and kinds from the root down to it.
    ancestry: u64,
}

pub(super) struct Layout {
    pub graph: Arc<Graph>,
    project: String,
    pub keys: Vec<i64>,
    pub seats: Vec<Seat>,
    document_keys: Vec<i64>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// `true`, or no property at all.
fn flag(value: bool) -> Option<bool> {
    value.then_some(true)
}

impl Layout {
    pub fn new(project: &str, graph: Arc<Graph>) -> Self {
        let mut seats: Vec<Seat> = Vec::with_capacity(graph.elements.len());
        for (element, index) in graph.elements.iter().zip(0..) {
            let above = element.parent.map(|parent| seats[parent as usize]);
            let level = element.kind.level();
            seats.push(Seat {
                unit: above.filter(|_| level > Level::Object).map_or(index, |above| above.unit),
                depth: above.map_or(0, |above| above.depth + 1),
                object: if level == Level::Object { Some(index) } else { above.and_then(|above| above.object) },
                system: above.map_or(index, |above| above.system),
                ancestry: hash((above.map(|above| above.ancestry), &element.name, element.kind.name())),
            });
        }
        Self {
            keys: graph.elements.par_iter().map(|element| keys::element(project, &element.id)).collect(),
            document_keys: graph.documents.iter().map(|one| keys::document(project, &one.scan, &one.path)).collect(),
            project: project.into(),
            seats,
            graph,
        }
    }

    pub fn key(&self, index: u32) -> i64 {
        self.keys[index as usize]
    }

    pub fn seat(&self, index: u32) -> Seat {
        self.seats[index as usize]
    }

    /// Each unit, with a hash of all that is stored of its elements and of the edges that end at them.
    pub fn digests(&self) -> Vec<(u32, i64)> {
        let hashes: Vec<u64> = (0..self.keys.len() as u32).into_par_iter().map(|index| self.hash(index)).collect();
        let mut sums = vec![hash(FORM); hashes.len()];
        for (seat, own) in self.seats.iter().zip(hashes) {
            sums[seat.unit as usize] = sums[seat.unit as usize].wrapping_add(own);
        }
        let units = (0..).zip(sums).filter(|&(index, _)| self.seat(index).unit == index);
        units.map(|(index, sum)| (index, sum as i64)).collect()
    }

    /// Positions, and the order of enums, change from one graph or build to the next, so keys and names stand for them.
    fn hash(&self, index: u32) -> u64 {
        let place = |at: Option<Location>| at.map(|at| (self.document_keys[at.document as usize], at.span, at.line));
        let one = self.graph.element(index);
        let mut hasher = Xxh3Default::new();
        (self.key(index), self.seat(index).ancestry, place(one.location), one.external, one.inferred).hash(&mut hasher);
        (&one.data_type, one.ordinal, &one.details).hash(&mut hasher);
        for edge in self.graph.incoming(index) {
            (self.key(edge.from), edge.kind.name(), edge.via.map(|via| self.key(via))).hash(&mut hasher);
            (edge.role.map(|role| role.name()), edge.inferred, edge.manual, place(edge.location)).hash(&mut hasher);
            self.writes(edge).is_some().hash(&mut hasher);
        }
        hasher.finish()
    }

    /// The ends of the `WRITES` edge that a flow edge implies: its target's object, and its `via` if that lies outside.
    pub fn writes(&self, edge: &Edge) -> Option<(u32, u32)> {
        let (via, target) = (edge.via.filter(|_| edge.kind.is_flow())?, self.seat(edge.to));
        (target.object == Some(target.unit) && self.seat(via).object != target.object).then_some((target.unit, via))
    }

    /// As `elements-create.cypher` and `elements-update.cypher` read it.
    pub fn element_row(&self, index: u32) -> Value {
        let (one, seat, path) = (self.graph.element(index), self.seat(index), self.graph.path(index));
        let (at, origin) = (one.location, one.location.map(|at| &self.graph.documents[at.document as usize]));
        let details: BTreeMap<_, _> = one.details.iter().map(|(name, value)| (name, value)).collect();
        json!([
            self.key(index),
            one.id,
            one.kind as usize,
            one.name,
            path,
            search_terms(&self.project, one.kind, &one.name, &path),
            seat.object.map(|object| self.key(object)),
            (seat.unit == index).then(|| self.key(seat.system)),
            origin.map(|origin| &origin.scan),
            origin.map(|origin| &origin.path),
            at.map(|at| at.line),
            at.map(|at| at.span.start),
            at.map(|at| at.span.end),
            one.data_type,
            one.ordinal,
            flag(one.external),
            flag(one.inferred),
            (!details.is_empty()).then(|| json!(details).to_string()),
        ])
    }

    /// As `edges-create.cypher` reads it. `source` is the id of the node that it starts at.
    pub fn edge_row(&self, edge: &Edge, source: Option<i64>) -> Value {
        let at = edge.location;
        json!([
            source,
            edge.kind.name(),
            edge.via.map(|via| self.key(via)),
            edge.role,
            at.map(|at| self.document_keys[at.document as usize]),
            at.map(|at| at.line),
            at.map(|at| at.span.start),
            at.map(|at| at.span.end),
            flag(edge.inferred),
            flag(edge.manual),
        ])
    }

    /// A diagnostic is known by all that it says.
    pub fn diagnostic_key(&self, finding: &Finding) -> i64 {
        keys::of(&[&self.project, &json!(finding).to_string()])
    }
}

/// What the kind in an element's row stands for.
pub(super) fn kinds() -> Value {
    let describe = |kind: &Kind| {
        let level = match kind.level() {
            Level::System => "System",
            Level::Object => "Object",
            Level::Part => "Part",
            Level::Member => "Member",
        };
        json!({"name": kind.name(), "level": kind.level(), "labels": [kind.label(), level]})
    };
    Kind::ALL.iter().map(describe).collect()
}
