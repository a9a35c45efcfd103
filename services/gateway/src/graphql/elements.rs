//! Elements: databases, tables, columns, reports and all the rest.

use std::sync::Arc;

use async_graphql::{ComplexObject, Context, Enum, ID, Object, SimpleObject};
use lineal_model::Kind;
use lineal_store::read::Node;

use super::dictionary::{Annotation, AnnotationOf};
use super::limits;
use super::loaders::{ElementId, MembersOf};
use super::plain::{Rows, plain_object, plain_values};
use super::session::{Access, Graph};
use super::source::{Location, Source};
use crate::access::Role;
use crate::error::{ApiError, Result};

/// How coarse an element is, or an answer.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "lineal_model::Level")]
pub enum Level {
    /// A database, library, project or model.
    System,
    /// A table, view, file, procedure, job, cube, dataset or report.
    Object,
    /// A piece of an object that is not a value: a statement, task, component, page or visual.
    Part,
    /// A column, measure, attribute, field, filter or parameter.
    Member,
}

/// Anything in an estate that has a name.
#[derive(SimpleObject)]
#[graphql(complex)]
pub struct Element {
    /// The same in every scan, for as long as the element keeps its name and parent.
    pub id: ID,
    /// As its author spelt it, unqualified and unquoted.
    name: String,
    /// One of `kinds`, such as `column` or `temp_table`.
    kind: &'static str,
    /// The level of its kind.
    level: Level,
    /// The dotted name, such as `dw.dbo.Orders.Total`.
    path: String,
    /// The id of the element that holds it.
    parent_id: Option<ID>,
    /// It is used, but defined in nothing that was scanned.
    external: bool,
    /// Its existence or identity is a guess.
    inferred: bool,
    /// As SQL or its tool spells it, such as `nvarchar(50)`.
    data_type: Option<String>,
    /// Its position in its parent, from 0.
    ordinal: Option<u32>,
    /// Where it is defined.
    location: Option<Location>,
    /// What else its reader found, such as `description`, `expression` or `url`.
    details: Rows<Detail>,
    /// How many elements it directly holds.
    member_count: u32,
    #[graphql(skip)]
    pub key: i64,
    #[graphql(skip)]
    pub project: Arc<str>,
}

/// A fact about an element.
#[derive(SimpleObject)]
pub struct Detail {
    /// Such as `description`.
    name: String,
    /// Text as the source has it.
    value: String,
}

/// A kind of element.
#[derive(SimpleObject)]
struct KindInfo {
    /// As in `Element.kind`.
    name: &'static str,
    /// The level of such elements.
    level: Level,
    /// It is code that moves data. Answers list it beside a path and never pass through it.
    process: bool,
}

plain_values!(Level);
plain_object!(Detail { name, value });
plain_object!(Element {
    id,
    name,
    kind,
    level,
    path,
    parent_id,
    external,
    inferred,
    data_type,
    ordinal,
    location,
    details,
    member_count
});

impl Element {
    /// The fields that a traversal can answer without fetching [`Node::facts`].
    pub const LEAN_FIELDS: &[&str] =
        &["__typename", "id", "name", "kind", "level", "path", "parentId", "parent", "ancestors"];

    pub fn new(project: &Arc<str>, node: &Node) -> Self {
        let facts = &node.facts;
        Self {
            id: ID(node.id.clone()),
            name: node.name.clone(),
            kind: node.kind.name(),
            level: node.kind.level().into(),
            path: node.path.clone(),
            parent_id: node.parent_id().map(ID::from),
            external: facts.external,
            inferred: facts.inferred,
            data_type: facts.data_type.clone(),
            ordinal: facts.ordinal,
            location: facts.location.as_ref().map(Location::from),
            details: facts
                .details
                .iter()
                .map(|(name, value)| Detail { name: name.clone(), value: value.clone() })
                .collect(),
            member_count: facts.members,
            key: node.key,
            project: project.clone(),
        }
    }

    /// The element with this id, for a nested field. Those that a request asks for at one time are read together.
    pub async fn load(ctx: &Context<'_>, project: &str, id: Option<&ID>) -> Result<Option<Self>> {
        let Some(id) = id else { return Ok(None) };
        ctx.session().spend(1)?;
        let scope = ctx.project(Some(project), Role::Viewer)?;
        let graph = scope.graph().await?;
        Ok(graph.batches.load_one(ElementId(id.0.clone())).await?.map(|node| graph.element(&node)))
    }
}

impl Graph {
    pub fn element(&self, node: &Node) -> Element {
        Element::new(&self.project, node)
    }

    pub fn elements(&self, nodes: &[Node]) -> Rows<Element> {
        nodes.iter().map(|node| self.element(node)).collect()
    }
}

/// The kind that a client named.
pub fn kind(name: &str) -> Result<Kind> {
    let unknown = |_| ApiError::bad_request(format!("There is no kind {name:?}. The query `kinds` lists them."));
    name.to_lowercase().parse().map_err(unknown)
}

pub fn kinds(names: Option<&[String]>) -> Result<Vec<Kind>> {
    let mut kinds = names.unwrap_or_default().iter().map(|name| kind(name)).collect::<Result<Vec<_>>>()?;
    kinds.sort_unstable();
    kinds.dedup();
    Ok(kinds)
}

#[ComplexObject]
impl Element {
    /// The element that holds it.
    async fn parent(&self, ctx: &Context<'_>) -> Result<Option<Element>> {
        Element::load(ctx, &self.project, self.parent_id.as_ref()).await
    }

    /// All that holds it, outermost first.
    async fn ancestors(&self, ctx: &Context<'_>) -> Result<Rows<Element>> {
        let ids: Vec<ElementId> = Node::ancestor_ids(&self.id).map(|id| ElementId(id.into())).collect();
        ctx.session().spend(ids.len())?;
        let scope = ctx.project(Some(&self.project), Role::Viewer)?;
        let graph = scope.graph().await?;
        let found = graph.batches.load_many(ids.iter().cloned()).await?;
        Ok(ids.iter().filter_map(|id| found.get(id)).map(|node| graph.element(node)).collect())
    }

    /// What it directly holds, in the order of its definition. `memberCount` says how many there are.
    async fn members(
        &self,
        ctx: &Context<'_>,
        #[graphql(default = 5000)] first: u32,
        #[graphql(default)] offset: u32,
    ) -> Result<Rows<Element>> {
        let page = limits::page(first, offset)?;
        ctx.session().spend(self.member_count.saturating_sub(offset).min(first) as usize)?;
        let scope = ctx.project(Some(&self.project), Role::Viewer)?;
        let graph = scope.graph().await?;
        Ok(graph.elements(&graph.batches.load_one(MembersOf(self.key, page)).await?.unwrap_or_default()))
    }

    /// What people have written about it.
    async fn annotation(&self, ctx: &Context<'_>) -> Result<Option<Annotation>> {
        AnnotationOf(self.id.0.clone()).load(ctx, &self.project).await
    }

    /// The text that defines it, with `context` lines on each side, or else within its whole document.
    async fn source(&self, ctx: &Context<'_>, context: Option<u32>) -> Result<Option<Source>> {
        Source::load(ctx, &self.project, self.location.as_ref(), context).await
    }
}

#[derive(Default)]
pub struct ElementQuery;

#[Object]
impl ElementQuery {
    /// The element with this id, if there is one.
    async fn element(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<Option<Element>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let graph = scope.graph().await?;
        Ok(graph.reader.element(&id).await?.map(|node| graph.element(&node)))
    }

    /// Those of these elements that exist, in the order asked.
    async fn elements(&self, ctx: &Context<'_>, ids: Vec<ID>, project: Option<String>) -> Result<Rows<Element>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        ctx.session().spend(ids.len())?;
        let graph = scope.graph().await?;
        let ids: Vec<&str> = ids.iter().map(|id| id.as_str()).collect();
        Ok(graph.elements(&graph.reader.elements(&ids).await?))
    }

    /// Every kind of element that lineal knows.
    async fn kinds(&self) -> Vec<KindInfo> {
        let info = |kind: &Kind| KindInfo { name: kind.name(), level: kind.level().into(), process: kind.is_process() };
        Kind::ALL.iter().map(info).collect()
    }
}
