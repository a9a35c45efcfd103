//! Elements and edges as they are read back.

use std::collections::BTreeMap;
use std::sync::Arc;

use lineal_model::{EdgeType, Kind, Role, Str};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::Reader;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub key: i64,
    pub id: String,
    pub kind: Kind,
    pub name: String,
    pub path: String,
    /// The key of the element that holds it.
    pub parent: Option<i64>,
    /// Empty in an answer that did not ask for them.
    pub facts: Facts,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    pub external: bool,
    pub inferred: bool,
    pub data_type: Option<String>,
    pub ordinal: Option<u32>,
    pub details: BTreeMap<String, String>,
    /// How many elements it directly holds.
    pub members: u32,
    pub location: Option<Location>,
}

/// A range of bytes in a document, and the line where it starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub scan: Str,
    pub file: Arc<str>,
    pub line: u32,
    pub start: u32,
    pub end: u32,
}

impl Node {
    /// An id is its parent's id, a slash and one step, in which any slash is escaped.
    pub fn parent_id(&self) -> Option<&str> {
        self.id.rsplit_once('/').map(|(parent, _)| parent)
    }

    /// The ids of all that holds the element with this id, outermost first.
    pub fn ancestor_ids(id: &str) -> impl Iterator<Item = &str> {
        id.match_indices('/').map(|(at, _)| &id[..at])
    }

    /// Whether `other` is this element or lies inside it.
    pub fn holds(&self, other: &Node) -> bool {
        other.id.strip_prefix(&self.id).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

/// An edge, seen from one of its ends.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub other: i64,
    pub kind: EdgeType,
    pub via: Option<i64>,
    pub role: Option<Role>,
    pub inferred: bool,
    pub manual: bool,
    pub location: Option<Arc<Location>>,
}

/// An enum of the model, stored by its name.
pub(crate) struct Named<T>(pub T);

impl<'de, T: std::str::FromStr> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = Str::deserialize(deserializer)?;
        name.parse().map(Named).map_err(|_| D::Error::custom(format!("{name:?} is not a known name")))
    }
}

/// `element-row.cypher`. Each property is a walk along the node's records, so the key is not read but computed.
#[derive(Deserialize)]
pub(super) struct NodeRow(String, Named<Kind>, String, String, Option<FactsRow>);

#[derive(Deserialize)]
struct FactsRow(Option<bool>, Option<bool>, Option<String>, Option<u32>, Option<String>, u32, Option<LocationRow>);

#[derive(Deserialize)]
struct LocationRow(Str, Arc<str>, u32, u32, u32);

/// `link-row.cypher`.
#[derive(Deserialize)]
pub(super) struct LinkRow(i64, Named<EdgeType>, Option<i64>, Option<EvidenceRow>);

#[derive(Deserialize)]
struct EvidenceRow(Option<Named<Role>>, Option<bool>, Option<(i64, u32, u32, u32)>, Option<bool>);

/// The scan and path of each document, by its key.
pub(super) type DocumentNames = rustc_hash::FxHashMap<i64, (Str, Arc<str>)>;

impl LinkRow {
    pub fn document(&self) -> Option<i64> {
        Some(self.3.as_ref()?.2?.0)
    }

    pub fn into_link(self, documents: &DocumentNames) -> Link {
        let LinkRow(other, Named(kind), via, evidence) = self;
        let EvidenceRow(role, inferred, place, manual) = evidence.unwrap_or(EvidenceRow(None, None, None, None));
        let location = place.and_then(|(document, line, start, end)| {
            let (scan, file) = documents.get(&document)?.clone();
            Some(Arc::new(Location { scan, file, line, start, end }))
        });
        let (inferred, manual) = (inferred == Some(true), manual == Some(true));
        Link { other, kind, via, role: role.map(|role| role.0), inferred, manual, location }
    }
}

impl From<FactsRow> for Facts {
    fn from(FactsRow(external, inferred, data_type, ordinal, details, members, location): FactsRow) -> Self {
        Facts {
            external: external == Some(true),
            inferred: inferred == Some(true),
            data_type,
            ordinal,
            details: details.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default(),
            members,
            location: location.map(|LocationRow(scan, file, line, start, end)| Location {
                scan,
                file,
                line,
                start,
                end,
            }),
        }
    }
}

impl Reader {
    pub(super) fn node(&self, NodeRow(id, Named(kind), name, path, facts): NodeRow) -> Node {
        let key = self.key(&id);
        let mut node =
            Node { key, id, kind, name, path, parent: None, facts: facts.map(Into::into).unwrap_or_default() };
        node.parent = node.parent_id().map(|parent| self.key(parent));
        node
    }

    pub(super) fn nodes(&self, rows: Vec<NodeRow>) -> Vec<Node> {
        rows.into_iter().map(|row| self.node(row)).collect()
    }
}
