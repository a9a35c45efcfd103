//! Finding elements by name.

use async_graphql::{Context, ID, Object, SimpleObject};
use lineal_store::read::{self, Search};

use super::elements::{self, Element};
use super::limits::{self, SEARCH_COST};
use super::plain::Rows;
use super::session::Access;
use crate::access::Role;
use crate::error::{ApiError, Result};

const LONGEST_TEXT: usize = 10_000;

/// What a search found.
#[derive(SimpleObject)]
pub struct SearchResult {
    /// The best first. Those whose dotted name ends in the text come before all others.
    elements: Rows<Element>,
    /// There are more matches: raise `first`, or narrow the search.
    truncated: bool,
}

/// What a name means. At most one of the three fields is filled.
#[derive(SimpleObject)]
pub struct Resolution {
    /// The one element that it means.
    element: Option<Element>,
    /// The first 50 elements that it could mean, when there are several.
    candidates: Rows<Element>,
    /// The nearest names, when it means none.
    suggestions: Rows<Element>,
}

fn check_length(text: &str) -> Result<()> {
    match text.len() {
        ..=LONGEST_TEXT => Ok(()),
        _ => Err(ApiError::bad_request(format!("A name or search may have at most {LONGEST_TEXT} bytes."))),
    }
}

#[derive(Default)]
pub struct SearchMutation;

#[Object]
impl SearchMutation {
    /// Indexes each of the project's elements anew, and says how many there are. Search goes on working meanwhile.
    async fn rebuild_search_index(&self, ctx: &Context<'_>, project: Option<String>) -> Result<usize> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        ctx.session().gateway.store.project(&scope.name).await?;
        Ok(scope.reader().rebuild_search_index().await?)
    }
}

#[derive(Default)]
pub struct SearchQuery;

#[Object]
impl SearchQuery {
    /// Elements by name, then by what people wrote about them. `dbo.Orders.Total`, `order total`, `OrderTotal`, `order_total` and `ordtot` all work.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn search(
        &self,
        ctx: &Context<'_>,
        text: String,
        project: Option<String>,
        #[graphql(desc = "Only elements of these kinds.")] kinds: Option<Vec<String>>,
        #[graphql(desc = "Only this element and what it holds.")] root: Option<ID>,
        #[graphql(default = 50)] first: u32,
    ) -> Result<SearchResult> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        check_length(&text)?;
        let first = limits::page(first, 0)?.first as usize;
        let search = Search { text, kinds: elements::kinds(kinds.as_deref())?, root: root.map(|root| root.0), first };
        let graph = scope.graph().await?;
        let (found, truncated) = graph.reader.search(&search).await?;
        Ok(SearchResult { elements: graph.elements(&found), truncated })
    }

    /// The element that an id, or the end of a dotted name such as `dbo.Orders.Total`, means.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn resolve(&self, ctx: &Context<'_>, name: String, project: Option<String>) -> Result<Resolution> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        check_length(&name)?;
        let graph = scope.graph().await?;
        let (element, candidates, suggestions) = match graph.reader.resolve(&name).await? {
            read::Resolution::One(node) => (Some(graph.element(&node)), Vec::new(), Vec::new()),
            read::Resolution::Ambiguous(nodes) => (None, nodes, Vec::new()),
            read::Resolution::Unknown(nodes) => (None, Vec::new(), nodes),
        };
        Ok(Resolution { element, candidates: graph.elements(&candidates), suggestions: graph.elements(&suggestions) })
    }
}
