//! The filter that a view saves, and the question that it asks.

use async_graphql::{Enum, InputObject, InputType, SimpleObject, Value};
use lineal_store::read::lineage::{self, Question};

use super::answer::EdgeType;
use super::elements::{self, Level};
use crate::error::{ApiError, Result};

/// Which way to go from a subject.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// To where the data comes from.
    Upstream,
    /// To where it goes.
    Downstream,
    /// Each of the two, never turning round on the way.
    Both,
}

/// How to draw an answer.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Upstream on the left.
    LeftToRight,
    /// With no order. The answer then follows every type of edge alike, containment too, and rolls nothing up.
    Network,
}

/// What a view shows. A field that is null has its default.
#[derive(SimpleObject, InputObject, Clone, Default)]
#[graphql(input_name = "ViewFilterInput")]
pub struct ViewFilter {
    /// Both by default.
    pub direction: Option<Direction>,
    /// In edges of the answer. Any by default.
    pub depth: Option<u32>,
    /// The subject's own by default.
    pub level: Option<Level>,
    /// Whether to follow filters, joins, groups and sorts. By default, downstream only.
    pub influences: Option<bool>,
    /// Elements of these kinds are left out, with their members. Paths are bridged across them.
    pub hidden_kinds: Option<Vec<String>>,
    /// The edges to follow or list. By default, all but those of the glossary and business links.
    pub edge_types: Option<Vec<EdgeType>>,
    /// The level of the groups to draw elements in. It fills `Lineage.groupEdges`.
    pub grouping: Option<Level>,
    /// Left to right by default.
    pub layout: Option<Layout>,
    /// Shows only what this scan defines.
    pub scan: Option<String>,
    /// Shows only what this folder of a scan defines.
    pub folder: Option<String>,
    /// Shows the visuals and other parts of objects: the same as the level `PART`, unless the level is `MEMBER`.
    pub components: Option<bool>,
    /// True also lists the dashboards and reports that the answer links to. False lists no links at all.
    pub hyperlinks: Option<bool>,
}

impl ViewFilter {
    pub fn from_json(json: &str) -> Result<Self> {
        let wrong = |cause: String| ApiError::bad_request(format!("The filter cannot be used: {cause}."));
        let value: Value = serde_json::from_str(json).map_err(|error| wrong(error.to_string()))?;
        if let (Value::Object(given), Value::Object(known)) = (&value, Self::default().to_value())
            && let Some(unknown) = given.keys().find(|name| !known.contains_key(*name))
        {
            return Err(wrong(format!("it has no field {:?}", unknown.as_str())));
        }
        Self::parse(Some(value)).map_err(|error| wrong(error.into_server_error(Default::default()).message))
    }

    pub fn to_json(&self) -> String {
        serde_json::json!(self.to_value()).to_string()
    }

    /// This filter, with the fields of `base` where it has none.
    pub fn over(self, base: Self) -> Self {
        Self {
            direction: self.direction.or(base.direction),
            depth: self.depth.or(base.depth),
            level: self.level.or(base.level),
            influences: self.influences.or(base.influences),
            hidden_kinds: self.hidden_kinds.or(base.hidden_kinds),
            edge_types: self.edge_types.or(base.edge_types),
            grouping: self.grouping.or(base.grouping),
            layout: self.layout.or(base.layout),
            scan: self.scan.or(base.scan),
            folder: self.folder.or(base.folder),
            components: self.components.or(base.components),
            hyperlinks: self.hyperlinks.or(base.hyperlinks),
        }
    }

    pub fn question(self, subjects: Vec<String>) -> Result<Question> {
        let level = match (self.components, self.level) {
            (Some(true), level) if level != Some(Level::Member) => Some(Level::Part),
            (Some(false), Some(Level::Part)) => Some(Level::Object),
            (_, level) => level,
        };
        let mut question = Question {
            subjects,
            directions: match self.direction {
                Some(Direction::Upstream) => vec![lineage::Direction::Upstream],
                Some(Direction::Downstream) => vec![lineage::Direction::Downstream],
                Some(Direction::Both) | None => lineage::Direction::BOTH.into(),
            },
            level: level.map(Into::into),
            depth: self.depth,
            influences: self.influences,
            types: self.edge_types.map(|types| types.into_iter().map(Into::into).collect()),
            network: self.layout == Some(Layout::Network),
            hyperlinks: self.hyperlinks == Some(true),
            grouping: self.grouping.map(Into::into),
            hidden: elements::kinds(self.hidden_kinds.as_deref())?,
            scan: self.scan,
            folder: self.folder,
            ..Question::default()
        };
        if self.hyperlinks == Some(false) {
            question.leave_out(lineal_model::EdgeType::LinksTo);
        }
        Ok(question)
    }
}
