//! The linked graph of a project. Its parts refer to each other by position.

use serde::{Deserialize, Serialize};

use crate::{Document, EdgeType, Kind, Level, Role, Severity, Span, Standing, Str};

/// A document, without its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub scan: Str,
    pub path: String,
}

impl From<&Document> for Origin {
    fn from(document: &Document) -> Self {
        Self { scan: document.scan.clone(), path: document.path.clone() }
    }
}

/// A span of bytes in one of [`Graph::documents`], and the line where it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub document: u32,
    pub span: Span,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    pub id: Box<str>,
    pub kind: Kind,
    /// As its author spelt it, unqualified and unquoted.
    pub name: Str,
    pub parent: Option<u32>,
    pub location: Option<Location>,
    /// Used, but defined nowhere.
    pub external: bool,
    /// Its existence or identity is a guess.
    pub inferred: bool,
    pub data_type: Option<Str>,
    pub ordinal: Option<u32>,
    /// Sorted by name.
    pub details: Vec<(Str, String)>,
}

impl Element {
    pub fn detail(&self, name: &str) -> Option<&str> {
        self.details.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

/// There is at most one for each `to`, `from`, `kind` and `via`, and they sort in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub to: u32,
    pub from: u32,
    pub kind: EdgeType,
    pub via: Option<u32>,
    pub inferred: bool,
    pub role: Option<Role>,
    pub location: Option<Location>,
    /// A steward added or confirmed it.
    pub manual: bool,
}

/// A diagnostic as it is shown and stored.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Finding {
    pub scan: Str,
    pub file: String,
    pub line: u32,
    pub severity: Severity,
    pub code: Str,
    pub message: String,
    /// The next step.
    pub help: String,
    pub start: u32,
    pub end: u32,
    /// The id of the element that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
}

/// The same sources always give an equal graph, in whatever order they were read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    /// Sorted by scan and path.
    pub documents: Vec<Origin>,
    /// Depth first: a parent comes just before all that it holds, and siblings are sorted by id.
    pub elements: Vec<Element>,
    pub edges: Vec<Edge>,
    pub diagnostics: Vec<Finding>,
    pub corrections: Vec<Standing>,
}

impl Graph {
    pub fn element(&self, index: u32) -> &Element {
        &self.elements[index as usize]
    }

    /// The position of the element with this id.
    pub fn find(&self, id: &str) -> Option<u32> {
        let found = self.elements.binary_search_by(|element| element.id.split('/').cmp(id.split('/')));
        found.ok().map(|index| index as u32)
    }

    /// The element, then its parent, and so on.
    pub fn ancestry(&self, index: u32) -> impl Iterator<Item = u32> + '_ {
        std::iter::successors(Some(index), |&index| self.element(index).parent)
    }

    /// The nearest element of this level that is the element or holds it.
    pub fn enclosing(&self, index: u32, level: Level) -> Option<u32> {
        self.ancestry(index).find(|&index| self.element(index).kind.level() == level)
    }

    /// The dotted name, such as `dw.dbo.Orders.Total`. A database that has no name is left out of it.
    pub fn path(&self, index: u32) -> String {
        let named = |&above: &u32| above == index || &*self.element(above).id != crate::directory::UNNAMED_ID;
        let mut names: Vec<&str> =
            self.ancestry(index).filter(named).map(|at| self.element(at).name.as_str()).collect();
        names.reverse();
        names.join(".")
    }

    /// The edges that end at an element.
    pub fn incoming(&self, index: u32) -> &[Edge] {
        let start = self.edges.partition_point(|edge| edge.to < index);
        let count = self.edges[start..].partition_point(|edge| edge.to == index);
        &self.edges[start..start + count]
    }

    /// The graph with its members, and the edges that touch them, taken out.
    pub fn without_members(mut self) -> Graph {
        let mut positions: Vec<Option<u32>> = Vec::with_capacity(self.elements.len());
        let mut kept = 0;
        self.elements.retain_mut(|element| {
            let parent = element.parent.map(|parent| positions[parent as usize]);
            let keep = element.kind.level() != Level::Member && parent != Some(None);
            element.parent = parent.flatten();
            positions.push(keep.then_some(kept));
            kept += u32::from(keep);
            keep
        });
        let moved = |index: u32| positions[index as usize];
        let edge = |edge: &Edge| {
            Some(Edge { to: moved(edge.to)?, from: moved(edge.from)?, via: edge.via.and_then(moved), ..*edge })
        };
        self.edges = self.edges.iter().filter_map(edge).collect();
        self.edges.sort_unstable();
        self.edges.dedup_by_key(|edge| (edge.to, edge.from, edge.kind, edge.via));
        self
    }
}
