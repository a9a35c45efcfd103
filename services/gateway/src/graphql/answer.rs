//! The shape that every traversal answers in.

use std::sync::Arc;

use async_graphql::{ComplexObject, Context, Enum, ID, Lookahead, SimpleObject};
use lineal_store::read::Node;
use lineal_store::read::lineage::{Answer, Flow, Question, Reached, Wants};

use super::business::{self, Business};
use super::elements::{Element, Level};
use super::plain::{Rows, plain_object, plain_values};
use super::source::{Location, Source};
use crate::error::Result;

/// What an edge means.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "lineal_model::EdgeType")]
pub enum EdgeType {
    /// The value is used.
    Derives,
    /// It decides the rows.
    Influences,
    /// Data moves between objects, whether or not the columns are known.
    Feeds,
    /// From parent to child. In lineage it joins an influenced table to the members that the answer goes on from.
    Contains,
    /// A call or a schedule.
    Runs,
    /// A hyperlink or a drillthrough.
    LinksTo,
    /// The same thing under two names. It has no direction, and an answer holds it once.
    EquivalentTo,
    /// Two terms with one meaning.
    SynonymOf,
    /// A term and what it describes.
    AssociatedWith,
    /// A broader term and a narrower one.
    ParentOf,
    /// A link of a type that people defined.
    BusinessLink,
}

/// How the source of an edge matters.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "lineal_model::Role")]
pub enum EdgeRole {
    /// The value is copied.
    Identity,
    /// The value is computed from it.
    Transformation,
    /// The value is aggregated from it.
    Aggregation,
    /// It partitions or orders a window.
    Window,
    /// It chooses between values.
    Condition,
    /// It filters the rows.
    Filter,
    /// It joins them.
    Join,
    /// It groups them.
    Group,
    /// It sorts them.
    Sort,
}

/// Why an element is in an answer.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "lineal_store::read::lineage::Reach")]
pub enum Reach {
    /// It is the subject, holds it or lies in it.
    Subject,
    /// Data comes from it.
    Upstream,
    /// Data goes to it.
    Downstream,
    /// A procedure, package or job that makes an edge of the answer. Nothing is reached through it.
    Process,
    /// It runs something in the answer.
    Caller,
    /// It has a hyperlink to something in the answer.
    Linker,
    /// It is the end of an edge that carries no data.
    Related,
}

/// An element, and its place in one answer.
#[derive(SimpleObject)]
pub struct LineageElement {
    #[graphql(flatten)]
    element: Element,
    /// Why it is in the answer.
    reach: Reach,
    /// The fewest edges between it and the subject.
    distance: u32,
    /// Every path to it passes a filter, join, group or sort: rows are at stake, not values.
    row_impact: bool,
    /// How many of its stored upstream neighbours the answer does not hold.
    more_upstream: u32,
    /// The same, downstream.
    more_downstream: u32,
}

/// An edge, pointing the way the data goes. One that stands for several has the evidence of the first.
#[derive(SimpleObject)]
#[graphql(complex)]
pub struct Edge {
    /// The id of the element that it starts at.
    from: ID,
    /// The id of the element that it ends at.
    to: ID,
    /// What it means.
    r#type: EdgeType,
    /// How its source matters.
    role: Option<EdgeRole>,
    /// It is a guess.
    inferred: bool,
    /// A steward added or confirmed it: see `corrections`.
    manual: bool,
    /// It is a row influence, or is reached only through one.
    row_impact: bool,
    /// The id of the statement, component or definition that makes it.
    via: Option<ID>,
    /// The id of the procedure, package or job that holds `via`.
    process: Option<ID>,
    /// How many edges were rolled up into it.
    count: u32,
    /// It stands for a path through elements that are not shown.
    bridged: bool,
    /// Where its expression is.
    location: Option<Location>,
    #[graphql(skip)]
    project: Arc<str>,
}

#[ComplexObject]
impl Edge {
    /// The element that it starts at.
    #[allow(clippy::wrong_self_convention, reason = "it is named after the field `from`")]
    async fn from_element(&self, ctx: &Context<'_>) -> Result<Option<Element>> {
        Element::load(ctx, &self.project, Some(&self.from)).await
    }

    /// The element that it ends at.
    async fn to_element(&self, ctx: &Context<'_>) -> Result<Option<Element>> {
        Element::load(ctx, &self.project, Some(&self.to)).await
    }

    /// The statement, component or definition that makes it.
    async fn via_element(&self, ctx: &Context<'_>) -> Result<Option<Element>> {
        Element::load(ctx, &self.project, self.via.as_ref()).await
    }

    /// Its expression, with `context` lines on each side, or else within its whole document.
    async fn source(&self, ctx: &Context<'_>, context: Option<u32>) -> Result<Option<Source>> {
        Source::load(ctx, &self.project, self.location.as_ref(), context).await
    }
}

/// A graph around a subject.
#[derive(SimpleObject)]
#[graphql(complex)]
pub struct Lineage {
    /// What was asked about.
    subject: Element,
    /// The level that the answer is rolled up to.
    level: Level,
    /// The nearest first, from the subject: all that is on a path, then its processes, callers and linkers.
    elements: Rows<LineageElement>,
    /// Both ends of each are in `elements`.
    edges: Rows<Edge>,
    /// With a view's `grouping`: the edges rolled up to the groups and counted, and the equivalences between groups.
    /// Their ends are in `elements` or `containers`.
    group_edges: Rows<Edge>,
    /// The ancestors of `elements`, and each edge's `via`, that are not in `elements`: what a drawing groups by.
    containers: Rows<Element>,
    /// The limit cut the answer short.
    truncated: bool,
    /// How to get the rest of an answer that was cut short.
    truncation: Option<String>,
    /// The ids at which `depth` or `limit` stopped the walk. Ask again from these to go on.
    frontier: Rows<ID>,
    /// The dictionary's types of edge that the question shows.
    #[graphql(skip)]
    business_types: Vec<EdgeType>,
}

#[ComplexObject]
impl Lineage {
    /// The terms and business links around it. Empty unless the view shows one of their types of edge.
    async fn business(&self, ctx: &Context<'_>) -> Result<Business> {
        let elements = self.elements.0.iter().map(|one| &one.element).chain(&self.containers.0);
        let ids = elements.map(|element| element.id.as_str()).collect();
        Business::around(ctx, &self.subject.project, ids, &self.business_types).await
    }
}

plain_values!(EdgeType, EdgeRole, Reach);
plain_object!(LineageElement { reach, distance, row_impact, more_upstream, more_downstream, ..element });
plain_object!(Edge { from, to, r#type, role, inferred, manual, row_impact, via, process, count, bridged, location });

impl LineageElement {
    pub fn new(project: &Arc<str>, reached: &Reached) -> Self {
        let &Reached { reach, distance, row_impact, more_upstream, more_downstream, .. } = reached;
        let element = Element::new(project, &reached.node);
        Self { element, reach: reach.into(), distance, row_impact, more_upstream, more_downstream }
    }
}

impl Edge {
    pub fn new(project: &Arc<str>, flow: &Flow) -> Self {
        let id = |node: &Arc<Node>| ID(node.id.clone());
        Self {
            from: id(&flow.from),
            to: id(&flow.to),
            r#type: flow.kind.into(),
            role: flow.role.map(Into::into),
            inferred: flow.inferred,
            manual: flow.manual,
            row_impact: flow.row_impact,
            via: flow.via.as_ref().map(id),
            process: flow.process.as_ref().map(id),
            count: flow.count,
            bridged: flow.bridged,
            location: flow.location.as_ref().map(Location::from),
            project: project.clone(),
        }
    }
}

impl Lineage {
    pub fn new(project: &Arc<str>, question: &Question, answer: Answer) -> Self {
        let truncation = "The answer reached its limit. To get the rest, raise `limit`, ask at a coarser `level`, \
            or ask again from each id in `frontier`.";
        Self {
            subject: Element::new(project, &answer.subject),
            level: answer.level.into(),
            elements: answer.elements.iter().map(|reached| LineageElement::new(project, reached)).collect(),
            edges: answer.edges.iter().map(|flow| Edge::new(project, flow)).collect(),
            group_edges: answer.group_edges.iter().map(|flow| Edge::new(project, flow)).collect(),
            containers: answer.containers.iter().map(|node| Element::new(project, node)).collect(),
            truncated: answer.truncated,
            truncation: answer.truncated.then(|| truncation.into()),
            frontier: answer.frontier.into_iter().map(ID).collect(),
            business_types: business::TYPES.into_iter().filter(|&kind| question.shows(kind.into())).collect(),
        }
    }

    /// Its elements and edges together.
    pub fn size(&self) -> usize {
        self.elements.0.len() + self.edges.0.len() + self.containers.0.len()
    }
}

/// What must be fetched to answer the fields that a query selects of a [`Lineage`].
pub fn wants(selected: &Lookahead) -> Wants {
    let inside = |list: &str| -> Vec<&str> {
        let lists = selected.field(list).selection_fields();
        lists.iter().flat_map(|list| list.selection_set()).map(|field| field.name()).collect()
    };
    let (elements, containers, edges) =
        (inside("elements"), inside("containers"), [inside("edges"), inside("groupEdges")].concat());
    let placing = ["reach", "distance", "rowImpact", "moreUpstream", "moreDownstream"];
    Wants {
        facts: elements
            .iter()
            .chain(&containers)
            .any(|name| !Element::LEAN_FIELDS.contains(name) && !placing.contains(name)),
        evidence: edges.iter().any(|name| ["role", "inferred", "manual", "location", "source"].contains(name)),
        neighbours: elements.iter().any(|name| name.starts_with("more")),
    }
}
