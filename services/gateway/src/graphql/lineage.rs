//! Where does this come from, and what breaks if I change it?
#![allow(clippy::too_many_arguments, reason = "each is an argument of a field")]

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_graphql::{Context, ID, Object};
use lineal_store::read::lineage::{ContextCache, Direction, Question};
use lineal_store::{Opaque, Revision};
use moka::future::Cache;

use super::answer::{self, Lineage};
use super::elements::Level;
use super::limits::SEARCH_COST;
use super::session::{Access, Graph, Scope};
use crate::access::Role;
use crate::error::{ApiError, Result};

const DEFAULT_LIMIT: u32 = 100_000;
pub const GREATEST_LIMIT: u32 = 500_000;
/// For how many projects the context of answers is kept.
const CONTEXTS: u64 = 8;

/// Answers by project, revision and question.
///
/// One that overlapped a write may get in, but under a revision that has passed. A request that finds it there began
/// at that revision, so it is repeated.
#[derive(Clone)]
pub struct AnswerCache {
    answers: Opaque<Cache<AnswerKey, Arc<Lineage>>>,
    /// For each project, that of one revision.
    contexts: Opaque<Cache<Arc<str>, ContextAt>>,
}

type AnswerKey = (Arc<str>, Revision, Question);
type ContextAt = (Revision, Arc<ContextCache>);

impl AnswerCache {
    /// Holds `size` small answers. Each hundred elements or edges take the room of one more.
    pub fn new(size: u64) -> Self {
        let weight = |_: &_, answer: &Arc<Lineage>| 1 + (answer.size() / 100) as u32;
        Self {
            answers: Opaque::new(Cache::builder().max_capacity(size).weigher(weight).build()),
            contexts: Opaque::new(
                Cache::builder().max_capacity(size.min(CONTEXTS)).time_to_idle(Duration::from_hours(1)).build(),
            ),
        }
    }

    async fn context(&self, graph: &Graph) -> Arc<ContextCache> {
        let (entry, fresh) = (self.contexts.entry_by_ref(&graph.project), async { (graph.revision, Arc::default()) });
        match entry.or_insert_with_if(fresh, |(revision, _)| *revision < graph.revision).await.into_value() {
            (revision, context) if revision == graph.revision => context,
            _ => Arc::default(),
        }
    }
}

pub fn limit(asked: Option<u32>) -> Result<usize> {
    match asked.unwrap_or(DEFAULT_LIMIT) {
        limit @ 1..=GREATEST_LIMIT => Ok(limit as usize),
        _ => Err(ApiError::bad_request(format!("`limit` must be from 1 to {GREATEST_LIMIT}. Exports have none."))),
    }
}

/// Answers with as much detail as the field in `ctx` selects.
pub async fn answer(ctx: &Context<'_>, scope: &Scope, mut question: Question) -> Result<Arc<Lineage>> {
    question.wants = answer::wants(&ctx.look_ahead());
    let (session, graph) = (ctx.session(), scope.graph().await?);
    let cache = &session.gateway.answers;
    let compute = async {
        let started = Instant::now();
        let reader = graph.reader.with_context(Box::pin(cache.context(graph)).await);
        let Some(found) = reader.lineage(&question).await? else {
            let known = graph.reader.element(&question.subjects[0]).await?.is_some();
            return Err(ApiError::no_element(
                question.toward.as_ref().filter(|_| known).unwrap_or(&question.subjects[0]),
            ));
        };
        if session.gateway.settings.log_lineage {
            let (elements, edges, took) = (found.elements.len(), found.edges.len(), started.elapsed());
            tracing::info!(project = &*graph.project, subject = found.subject.id, elements, edges, ?took, "lineage");
        }
        Ok::<_, ApiError>(Arc::new(Lineage::new(&graph.project, &question, found)))
    };
    let key = (graph.project.clone(), graph.revision, question.clone());
    let lineage = cache.answers.try_get_with(key, Box::pin(compute)).await.map_err(Arc::unwrap_or_clone)?;
    // The greatest answer that `limit` allows must fit, but not many of them.
    session.spend(lineage.size() / 4)?;
    Ok(lineage)
}

#[derive(Default)]
pub struct LineageQuery;

#[Object]
impl LineageQuery {
    /// All that contributes to an element. A member's lineage at a coarser level is its own lineage rolled up, not its
    /// table's. That of a procedure, package or job is what it reads, and all that lies upstream of that.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn lineage(
        &self,
        ctx: &Context<'_>,
        id: ID,
        project: Option<String>,
        #[graphql(desc = "The subject's own by default.")] level: Option<Level>,
        #[graphql(desc = "In edges of the answer. Any by default.")] depth: Option<u32>,
        #[graphql(desc = "Also follow filters, joins, groups and sorts. Off by default.")] influences: Option<bool>,
        #[graphql(desc = "Show only what this scan defines. Paths are bridged across the rest.")] scan: Option<String>,
        #[graphql(desc = "The same, for a folder of a scan.")] folder: Option<String>,
        #[graphql(desc = "The most elements to reach: 100,000 by default.")] limit: Option<u32>,
    ) -> Result<Arc<Lineage>> {
        let arguments = Arguments { id, project, level, depth, influences, scan, folder, limit };
        arguments.answer(ctx, Direction::Upstream).await
    }

    /// All that a change to an element could affect. It takes the arguments of `lineage`, but `influences` is on by
    /// default: from a table whose rows are affected it goes on from every member, marked `rowImpact`.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn reverse_lineage(
        &self,
        ctx: &Context<'_>,
        id: ID,
        project: Option<String>,
        level: Option<Level>,
        depth: Option<u32>,
        influences: Option<bool>,
        scan: Option<String>,
        folder: Option<String>,
        limit: Option<u32>,
    ) -> Result<Arc<Lineage>> {
        let arguments = Arguments { id, project, level, depth, influences, scan, folder, limit };
        arguments.answer(ctx, Direction::Downstream).await
    }
}

struct Arguments {
    id: ID,
    project: Option<String>,
    level: Option<Level>,
    depth: Option<u32>,
    influences: Option<bool>,
    scan: Option<String>,
    folder: Option<String>,
    limit: Option<u32>,
}

impl Arguments {
    async fn answer(self, ctx: &Context<'_>, direction: Direction) -> Result<Arc<Lineage>> {
        let scope = ctx.project(self.project.as_deref(), Role::Viewer)?;

        let question = Question {
            level: self.level.map(Into::into),
            depth: self.depth,
            influences: self.influences,
            scan: self.scan,
            folder: self.folder,
            limit: limit(self.limit)?,
            ..Question::new(self.id.0, direction)
        };
        answer(ctx, &scope, question).await
    }
}
