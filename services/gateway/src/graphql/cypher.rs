//! Analysts' own Cypher.

use std::time::Duration;

use async_graphql::{Context, Json, Object, SimpleObject};
use lineal_store::console::{COOKBOOK, Limits, Table};
use serde_json::{Map, Value};

use super::session::{Access, Session};
use crate::error::{ApiError, Code, Result};

const MOST_ROWS: u32 = 100_000;
const MOST_BYTES: usize = 32 << 20;
const LONGEST: Duration = Duration::from_secs(30);
/// So that one request holds only a few queries.
const COST: usize = 1_000;

/// The answer to a Cypher query.
#[derive(SimpleObject)]
struct CypherResult {
    /// In the order asked.
    columns: Vec<String>,
    /// A list of rows, each a list of values in the order of `columns`. A node is `{labels, properties}`, a
    /// relationship `{type, properties}` and a path `{nodes, relationships}`.
    rows: Json<Vec<Vec<Value>>>,
    /// There are more rows than `limit`, or than fit in 32 MB.
    truncated: bool,
}

/// A query from the cookbook.
#[derive(SimpleObject)]
struct Recipe {
    /// Such as `unread-tables`.
    name: &'static str,
    /// What it answers.
    description: String,
    /// Its Cypher.
    query: &'static str,
    /// What it needs besides `project`.
    parameters: Vec<String>,
}

#[derive(Default)]
pub struct CypherQuery;

#[Object]
impl CypherQuery {
    /// Runs a read-only Cypher query for up to 30 seconds. It sees every project, so it takes the right `Me.cypher`.
    #[graphql(complexity = "COST + child_complexity")]
    async fn cypher(
        &self,
        ctx: &Context<'_>,
        query: String,
        #[graphql(desc = "An object.")] parameters: Option<Json<Map<String, Value>>>,
        #[graphql(desc = "The value of `$project`, unless `parameters` has one.")] project: Option<String>,
        #[graphql(default = 1000, desc = "The most rows, up to 100,000.")] limit: u32,
    ) -> Result<CypherResult> {
        let Session { gateway, principal, .. } = ctx.session();
        if !principal.may_use_cypher() {
            return Err(ApiError::new(Code::Forbidden, "Cypher sees every project, so it takes a right of its own."));
        }
        if limit > MOST_ROWS {
            return Err(ApiError::bad_request(format!("`limit` may be at most {MOST_ROWS}.")));
        }
        let mut parameters = parameters.map(|json| json.0).unwrap_or_default();
        parameters.entry("project").or_insert(project.as_deref().unwrap_or(lineal_store::DEFAULT_PROJECT).into());
        let limits = Limits { rows: limit as usize, bytes: MOST_BYTES, time: LONGEST.min(gateway.settings.timeout) };
        let Table { columns, rows, truncated } = gateway.store.console(&query, parameters.into(), limits).await?;
        Ok(CypherResult { columns, rows: Json(rows), truncated })
    }

    /// Queries to start from.
    async fn cookbook(&self) -> Vec<Recipe> {
        let recipe = |recipe: &lineal_store::console::Recipe| Recipe {
            name: recipe.name,
            description: recipe.description(),
            query: recipe.query,
            parameters: recipe.parameters().into_iter().filter(|name| name != "project").collect(),
        };
        COOKBOOK.iter().map(recipe).collect()
    }
}
