//! Lineage through a view, and the overview that exploring starts from.
#![allow(clippy::too_many_arguments, reason = "each is an argument of a field")]

use std::sync::Arc;

use async_graphql::{Context, ID, Object, SimpleObject};
use lineal_store::read::lineage::Question;

use super::answer::{Edge, Lineage, LineageElement};
use super::filter::{Direction, ViewFilter};
use super::limits::{self, SEARCH_COST};
use super::plain::Rows;
use super::session::Access;
use super::{lineage, views};
use crate::access::Role;
use crate::error::Result;

/// The flows between a project's systems.
#[derive(SimpleObject)]
struct Overview {
    /// The systems, those with no edge too.
    elements: Rows<LineageElement>,
    /// Each counts the edges between the objects of two systems. Its `process` is the system of what moves the data.
    edges: Rows<Edge>,
}

async fn through_view(
    ctx: &Context<'_>,
    project: Option<String>,
    ids: Vec<ID>,
    view: Option<ID>,
    filter: ViewFilter,
    limit: Option<u32>,
) -> Result<Arc<Lineage>> {
    let (scope, session) = (ctx.project(project.as_deref(), Role::Viewer)?, ctx.session());
    let view = view.as_ref().map(|view| view.as_str());
    let filter = views::filter(&session.gateway.store, &session.principal, &scope.name, view, filter).await?;
    let question = Question { limit: lineage::limit(limit)?, ..filter.question(limits::ids(ids)?)? };
    lineage::answer(ctx, &scope, question).await
}

#[derive(Default)]
pub struct ExploreQuery;

#[Object]
impl ExploreQuery {
    /// The graph around an element, as a view shows it. With no view or filter: both ways, to any depth.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn explore(
        &self,
        ctx: &Context<'_>,
        id: ID,
        project: Option<String>,
        #[graphql(desc = "The id or name of a view.")] view: Option<ID>,
        #[graphql(desc = "Its fields replace the view's.")] filter: Option<ViewFilter>,
        limit: Option<u32>,
    ) -> Result<Arc<Lineage>> {
        through_view(ctx, project, vec![id], view, filter.unwrap_or_default(), limit).await
    }

    /// One more step from these elements, to add to an answer of `explore` that had the same view and filter. For a
    /// rolled-up element, pass the `frontier` ids that lie in it, and the answer's `level`, so that no false path appears.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn expand(
        &self,
        ctx: &Context<'_>,
        ids: Vec<ID>,
        direction: Direction,
        project: Option<String>,
        view: Option<ID>,
        filter: Option<ViewFilter>,
        limit: Option<u32>,
    ) -> Result<Arc<Lineage>> {
        let filter = ViewFilter { direction: Some(direction), depth: Some(1), ..filter.unwrap_or_default() };
        through_view(ctx, project, ids, view, filter, limit).await
    }

    /// The stored edges from one element, or anything in it, to another, or anything in that: the evidence behind a
    /// rolled-up edge. For the steps behind a `bridged` one, use `flow`.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn edges_between(
        &self,
        ctx: &Context<'_>,
        from: ID,
        to: ID,
        project: Option<String>,
        #[graphql(default = 200)] first: u32,
    ) -> Result<Rows<Edge>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let flows = scope.graph().await?.reader.edges_between(&from, &to, limits::page(first, 0)?.first).await?;
        Ok(flows.iter().map(|flow| Edge::new(&scope.name, flow)).collect())
    }

    /// The flows between the project's databases, models and other systems.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn overview(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        #[graphql(default, desc = "Shows each schema apart from its database.")] schemas: bool,
    ) -> Result<Overview> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let (systems, flows) = scope.graph().await?.reader.overview(schemas).await?;
        Ok(Overview {
            elements: systems.iter().map(|system| LineageElement::new(&scope.name, system)).collect(),
            edges: flows.iter().map(|flow| Edge::new(&scope.name, flow)).collect(),
        })
    }
}
