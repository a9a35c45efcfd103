//! The same thing under two names.

use std::sync::Arc;

use async_graphql::{ComplexObject, Context, ID, Object, SimpleObject};
use lineal_ingest::Action;

use super::elements::Element;
use super::plain::Rows;
use super::scans::{request, timestamp};
use super::session::Access;
use crate::access::Role;
use crate::error::{ApiError, Result};

/// An equivalence that a person stated. It outlives rescans, and waits for an element that has vanished.
#[derive(SimpleObject)]
#[graphql(complex)]
struct Equivalence {
    /// The id of one of the two.
    one_id: ID,
    /// The id of the other.
    other_id: ID,
    /// The dotted name that the one had when this was stated.
    one_path: String,
    /// The same, of the other.
    other_path: String,
    /// Who stated it.
    updated_by: String,
    /// When.
    updated_at: Option<String>,
    #[graphql(skip)]
    project: Arc<str>,
}

impl Equivalence {
    fn new(project: &Arc<str>, stated: lineal_store::Equivalence) -> Self {
        Self {
            one_id: ID(stated.one),
            other_id: ID(stated.other),
            one_path: stated.one_path,
            other_path: stated.other_path,
            updated_by: stated.updated_by,
            updated_at: timestamp(stated.updated_at),
            project: project.clone(),
        }
    }
}

#[ComplexObject]
impl Equivalence {
    /// Null while it is not in the graph.
    async fn one(&self, ctx: &Context<'_>) -> Result<Option<Element>> {
        Element::load(ctx, &self.project, Some(&self.one_id)).await
    }

    /// Null while it is not in the graph.
    async fn other(&self, ctx: &Context<'_>) -> Result<Option<Element>> {
        Element::load(ctx, &self.project, Some(&self.other_id)).await
    }
}

#[derive(Default)]
pub struct EquivalenceQuery;

#[Object]
impl EquivalenceQuery {
    /// All that is equivalent to an element, directly or through others, whoever said so.
    async fn equivalents(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<Rows<Element>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let graph = scope.graph().await?;
        Ok(graph.elements(&graph.reader.equivalents(&id).await?))
    }

    /// The equivalences that people stated: all, or those of one element.
    async fn equivalences(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        element: Option<ID>,
    ) -> Result<Vec<Equivalence>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let mut stated = ctx.session().gateway.store.equivalences(&scope.name).await?;
        stated.retain(|it| element.as_ref().is_none_or(|id| it.one == id.0 || it.other == id.0));
        Ok(stated.into_iter().map(|stated| Equivalence::new(&scope.name, stated)).collect())
    }
}

#[derive(Default)]
pub struct EquivalenceMutation;

#[Object]
impl EquivalenceMutation {
    /// States that two elements of one level are the same thing, and returns once lineage crosses between them.
    /// Equating two tables pairs their same-named columns too.
    async fn equate(&self, ctx: &Context<'_>, one: ID, other: ID, project: Option<String>) -> Result<Equivalence> {
        let (scope, session) = (ctx.project(project.as_deref(), Role::Steward)?, ctx.session());
        let (store, reader) = (&session.gateway.store, scope.reader());
        let find = async |id: &str| {
            let (_, found) = store.consistent(&scope.name, |_| reader.element(id)).await?;
            found.ok_or_else(|| ApiError::no_element(id))
        };
        let (one, other) = (find(&one).await?, find(&other).await?);
        if one.kind.level() != other.kind.level() || one.holds(&other) || other.holds(&one) {
            let message =
                "Only two separate elements of one level, such as two tables or two columns, can be equivalent.";
            return Err(ApiError::bad_request(message));
        }
        let stated = lineal_store::Equivalence {
            one: one.id,
            one_path: one.path,
            other: other.id,
            other_path: other.path,
            updated_by: session.principal.name.clone(),
            ..Default::default()
        };
        let stated = store.equate(&scope.name, &stated).await?;
        session.gateway.worker.perform(&scope.name, "", request(ctx, Action::Recompute)).await?;
        Ok(Equivalence::new(&scope.name, stated))
    }

    /// Withdraws an equivalence that a person stated. False if there was none.
    async fn unequate(&self, ctx: &Context<'_>, one: ID, other: ID, project: Option<String>) -> Result<bool> {
        let (scope, gateway) = (ctx.project(project.as_deref(), Role::Steward)?, &ctx.session().gateway);
        let withdrawn = gateway.store.unequate(&scope.name, &one, &other).await?;
        gateway.worker.perform(&scope.name, "", request(ctx, Action::Recompute)).await?;
        Ok(withdrawn)
    }
}
