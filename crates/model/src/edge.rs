//! Edges as readers state them.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr};

use crate::{Key, Place};

/// Flow edges (`Derives`, `Influences`, `Feeds`) point the way the data goes.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum EdgeType {
    /// Member to member: the value is used.
    Derives,
    /// Member to object or part: it decides the rows.
    Influences,
    /// Object to object: data moves, whether or not the columns are known.
    Feeds,
    /// Parent to child. In a [`crate::Graph`] this is an element's `parent` and not an edge.
    Contains,
    /// Caller or schedule to what it runs.
    Runs,
    /// A hyperlink or a drillthrough.
    LinksTo,
    /// Stated once and written both ways.
    EquivalentTo,
    SynonymOf,
    AssociatedWith,
    ParentOf,
    BusinessLink,
}

impl EdgeType {
    /// The name in JSON and in Neo4j, such as `LINKS_TO`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_flow(self) -> bool {
        matches!(self, EdgeType::Derives | EdgeType::Influences | EdgeType::Feeds)
    }
}

/// How a source matters. The first five are of `DERIVES`, in rising order: a value that passes several steps has
/// the greatest of their roles. The other four are of `INFLUENCES`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Identity,
    Transformation,
    Aggregation,
    Window,
    Condition,
    Filter,
    Join,
    Group,
    Sort,
}

impl Role {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A member whose value is used, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    pub key: Key,
    pub role: Role,
    pub inferred: bool,
}

impl Source {
    pub fn new(key: Key, role: Role) -> Self {
        Self { key, role, inferred: false }
    }

    pub fn identity(key: Key) -> Self {
        Self::new(key, Role::Identity)
    }

    /// The same source after one more step.
    pub fn through(self, role: Role) -> Self {
        Self { role: self.role.max(role), ..self }
    }

    /// The same source, marked as a guess if `guess` holds.
    pub fn guessed(self, guess: bool) -> Self {
        Self { inferred: self.inferred || guess, ..self }
    }
}

/// What proves an edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Evidence {
    /// The statement, component or definition that makes it.
    pub via: Option<Key>,
    /// The expression.
    pub place: Option<Place>,
    pub inferred: bool,
}

impl Evidence {
    pub fn new(via: Key, place: Place) -> Self {
        Self { via: Some(via), place: Some(place), inferred: false }
    }

    /// The same evidence at a narrower place, if there is one.
    pub fn at(self, place: impl Into<Option<Place>>) -> Self {
        Self { place: place.into().or(self.place), ..self }
    }

    /// The same evidence, marked as a guess if `guess` holds.
    pub fn guessed(self, guess: bool) -> Self {
        Self { inferred: self.inferred || guess, ..self }
    }
}

/// An edge between keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub from: Key,
    pub to: Key,
    pub kind: EdgeType,
    pub role: Option<Role>,
    pub evidence: Evidence,
}
