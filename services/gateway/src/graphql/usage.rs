//! Which objects use something, and which a report depends on.

use async_graphql::{Context, ID, Object, SimpleObject};
use lineal_store::read::lineage::Direction;

use super::elements::Element;
use super::limits::{self, SEARCH_COST};
use super::plain::Rows;
use super::session::Access;
use crate::access::Role;
use crate::error::{ApiError, Result};

/// The objects of one kind.
#[derive(SimpleObject)]
struct KindGroup {
    /// As in `Element.kind`.
    kind: &'static str,
    /// How many there are.
    count: u32,
    /// All of them, by dotted name.
    elements: Rows<Element>,
}

async fn groups(
    ctx: &Context<'_>,
    project: Option<String>,
    ids: Vec<ID>,
    direction: Direction,
    influences: bool,
) -> Result<Vec<KindGroup>> {
    let scope = ctx.project(project.as_deref(), Role::Viewer)?;
    let (graph, ids) = (scope.graph().await?, limits::ids(ids)?);
    let subjects = graph.reader.elements(&ids).await?;
    let found: std::collections::HashSet<&String> = subjects.iter().map(|subject| &subject.id).collect();
    if let Some(missing) = ids.iter().find(|id| !found.contains(id)) {
        return Err(ApiError::no_element(missing));
    }
    let objects = graph.reader.objects_around(&subjects, direction, influences).await?;
    ctx.session().spend(objects.len())?;
    let group = |alike: &[std::sync::Arc<lineal_store::read::Node>]| KindGroup {
        kind: alike[0].kind.name(),
        count: alike.len() as u32,
        elements: alike.iter().map(|node| graph.element(node)).collect(),
    };
    Ok(objects.chunk_by(|one, other| one.kind == other.kind).map(group).collect())
}

#[derive(Default)]
pub struct UsageQuery;

#[Object]
impl UsageQuery {
    /// How many cubes, maps, reports and other objects use any of these tables or columns, directly or not. Each counts once.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn usage(
        &self,
        ctx: &Context<'_>,
        ids: Vec<ID>,
        project: Option<String>,
        #[graphql(default = true, desc = "Whether a column that only decides rows is used.")] influences: bool,
    ) -> Result<Vec<KindGroup>> {
        groups(ctx, project, ids, Direction::Downstream, influences).await
    }

    /// The objects and processes that an element depends on: those to check when a report cannot be opened.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn dependencies(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<Vec<KindGroup>> {
        groups(ctx, project, vec![id], Direction::Upstream, true).await
    }
}
