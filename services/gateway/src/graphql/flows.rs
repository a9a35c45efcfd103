//! From a source to a target: which pairs are connected, and by what steps.
#![allow(clippy::too_many_arguments, reason = "each is an argument of a field")]

use std::sync::Arc;

use async_graphql::{Context, ID, Object, SimpleObject};
use lineal_store::read::lineage::{Ends, Question, Wants};

use super::answer::Lineage;
use super::elements::{self, Element, Level};
use super::limits::{self, SEARCH_COST};
use super::lineage;
use super::plain::{Rows, plain_object};
use super::session::{Access, Graph};
use crate::access::Role;
use crate::error::{ApiError, Result};

/// A page ends after this many objects even if it is not full, so that a map with few pairs still answers in time.
const UNITS_IN_A_PAGE: usize = 5_000;

/// A source, and a target that its data reaches.
#[derive(SimpleObject)]
struct Pair {
    /// Where the data starts.
    source: Element,
    /// Where it arrives.
    target: Element,
    /// The fewest stored edges between them.
    distance: u32,
    /// Every path between them passes a filter, join, group or sort.
    row_impact: bool,
}

plain_object!(Pair { source, target, distance, row_impact });

/// A page of connected pairs.
#[derive(SimpleObject)]
struct LineageMap {
    /// In an order that changes only when the graph does.
    pairs: Rows<Pair>,
    /// Pass it as `after` for the next page, even if this one is short. Null on the last.
    next: Option<String>,
}

async fn ends(graph: &Graph, root: Option<ID>, kinds: Option<Vec<String>>) -> Result<Ends> {
    let root = match root {
        Some(id) => Some(graph.reader.element(&id).await?.ok_or_else(|| ApiError::no_element(&id))?),
        None => None,
    };
    Ok(Ends { root, kinds: elements::kinds(kinds.as_deref())? })
}

/// The unit that a page starts in, and how many of that unit's pairs came before.
fn position(graph: &Graph, after: Option<&str>) -> Result<(usize, usize)> {
    let Some(after) = after else { return Ok((0, 0)) };
    match after.split('.').map(str::parse).collect::<Result<Vec<usize>, _>>().as_deref() {
        Ok(&[revision, unit, skipped]) if revision as i64 == graph.revision => Ok((unit, skipped)),
        Ok(&[_, _, _]) => {
            Err(ApiError::bad_request("The graph has changed since the first page. Start again from it."))
        }
        _ => Err(ApiError::bad_request("`after` must be the `next` of an earlier page.")),
    }
}

#[derive(Default)]
pub struct FlowQuery;

#[Object]
impl FlowQuery {
    /// Each pair of something in `source` and something in `target` that lineage connects. Without a root, that side
    /// is the whole project. Without kinds, it is the root's own kind, or for a system, every object but processes.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn lineage_map(
        &self,
        ctx: &Context<'_>,
        source: Option<ID>,
        target: Option<ID>,
        project: Option<String>,
        source_kinds: Option<Vec<String>>,
        target_kinds: Option<Vec<String>>,
        #[graphql(default, desc = "Also follow filters, joins, groups and sorts between members.")] influences: bool,
        #[graphql(default = 200)] first: u32,
        after: Option<String>,
    ) -> Result<LineageMap> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let (graph, first) = (scope.graph().await?, limits::page(first, 0)?.first.max(1) as usize);
        let (start, mut skip) = position(graph, after.as_deref())?;
        let (sources, targets) = (ends(graph, source, source_kinds).await?, ends(graph, target, target_kinds).await?);
        let mut map =
            graph.reader.pairs(sources, targets, influences, Wants { facts: true, ..Wants::default() }).await?;
        map.position = start;

        let cursor = |unit: usize, skipped: usize| Some(format!("{}.{unit}.{skipped}", graph.revision));
        let mut pairs = Vec::new();
        while !map.is_done() && map.position - start < UNITS_IN_A_PAGE {
            for (unit, found) in (map.position..).zip(map.next().await?) {
                for (index, pair) in found.iter().enumerate().skip(std::mem::take(&mut skip)) {
                    if pairs.len() == first {
                        return Ok(LineageMap { pairs: Rows(pairs), next: cursor(unit, index) });
                    }
                    let (source, target) = (graph.element(&pair.source), graph.element(&pair.target));
                    pairs.push(Pair { source, target, distance: pair.distance, row_impact: pair.row_impact });
                }
            }
        }
        Ok(LineageMap { pairs: Rows(pairs), next: cursor(map.position, 0).filter(|_| !map.is_done()) })
    }

    /// The steps from one element to another: all that lies on a path between them, and nothing else. The target is
    /// the answer's subject. If they are not connected, it has no elements.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn flow(
        &self,
        ctx: &Context<'_>,
        source: ID,
        target: ID,
        project: Option<String>,
        #[graphql(desc = "By default, that of the finer of the two.")] level: Option<Level>,
        #[graphql(default)] influences: bool,
    ) -> Result<Arc<Lineage>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let question = Question::flow(source.0, target.0, level.map(Into::into), influences);
        lineage::answer(ctx, &scope, Question { limit: lineage::GREATEST_LIMIT as usize, ..question }).await
    }
}
