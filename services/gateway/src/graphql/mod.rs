//! The GraphQL schema. Each feature has a file with its types and resolvers, and is merged in here.
//!
//! A resolver reaches a project only through [`session::Access::project`], which checks the caller's role.

mod accounts;
mod agents;
mod answer;
mod browse;
mod business;
mod corrections;
mod cypher;
mod declare;
mod diagnostics;
mod dictionary;
mod elements;
mod equivalence;
mod explore;
mod filter;
mod flows;
mod freshness;
mod limits;
mod lineage;
mod loaders;
mod plain;
mod privacy;
mod profiles;
mod projects;
mod review;
mod scans;
mod schedules;
mod search;
mod session;
mod source;
pub mod subscriptions;
mod tokens;
mod usage;
mod views;

use std::sync::Arc;

use async_graphql::parser::types::OperationType;
use async_graphql::{MergedObject, Request, Response, Variables};
use axum::body::Body;
use axum::extract::State;
use axum::{Extension, Json};
use lineal_store::Opaque;
use serde::Deserialize;

pub use self::elements::kind;
pub use self::filter::ViewFilter;
pub use self::lineage::AnswerCache;
pub use self::scans::timestamp;
use self::session::Session;
pub use self::views::filter as view_filter;
use crate::Gateway;
use crate::access::Principal;
use crate::error::{ApiError, Code, Result};

/// Every `project` argument means the default project when it is left out. Each error has a code in `extensions.code`.
#[derive(MergedObject, Default)]
pub struct Query(
    lineage::LineageQuery,
    explore::ExploreQuery,
    views::ViewQuery,
    flows::FlowQuery,
    usage::UsageQuery,
    equivalence::EquivalenceQuery,
    corrections::CorrectionQuery,
    elements::ElementQuery,
    search::SearchQuery,
    browse::BrowseQuery,
    source::SourceQuery,
    diagnostics::DiagnosticQuery,
    projects::ProjectQuery,
    scans::ScanQuery,
    agents::AgentQuery,
    profiles::ProfileQuery,
    privacy::PrivacyQuery,
    schedules::ScheduleQuery,
    freshness::FreshnessQuery,
    review::ReviewQuery,
    dictionary::DictionaryQuery,
    accounts::AccountQuery,
    tokens::TokenQuery,
    cypher::CypherQuery,
);

/// Changes to projects, to their sources and to what people have written about them.
#[derive(MergedObject, Default)]
pub struct Mutation(
    views::ViewMutation,
    equivalence::EquivalenceMutation,
    corrections::CorrectionMutation,
    search::SearchMutation,
    projects::ProjectMutation,
    scans::ScanMutation,
    agents::AgentMutation,
    privacy::PrivacyMutation,
    dictionary::DictionaryMutation,
    accounts::AccountMutation,
    tokens::TokenMutation,
    schedules::ScheduleMutation,
    freshness::FreshnessMutation,
    declare::DeclareMutation,
);

pub type Schema = Opaque<async_graphql::Schema<Query, Mutation, subscriptions::Subscription>>;

pub fn schema() -> Schema {
    let schema = async_graphql::Schema::build(Query::default(), Mutation::default(), subscriptions::Subscription)
        .limit_depth(limits::DEPTH)
        .limit_complexity(limits::COST)
        .finish();
    Opaque::new(schema)
}

/// The text of `schema/schema.graphql`.
pub fn sdl() -> String {
    schema().sdl()
}

/// The body of a request.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Posted {
    query: String,
    operation_name: Option<String>,
    #[serde(default)]
    variables: Variables,
}

pub async fn handle(
    State(gateway): State<Gateway>,
    Extension(principal): Extension<Principal>,
    body: Body,
) -> Result<Json<Response>> {
    let most = gateway.settings.max_body;
    let too_large = |_| ApiError::new(Code::TooLarge, format!("A request may have at most {most} bytes."));
    let body = axum::body::to_bytes(body, most).await.map_err(too_large)?;
    let posted: Posted = serde_json::from_slice(&body).map_err(|error| {
        ApiError::bad_request(format!("The body must be one JSON object, such as {{\"query\": \"…\"}}: {error}."))
    })?;
    let mut response = execute(&gateway, &principal, &posted).await.unwrap_or_else(Response::from);
    response.errors.iter_mut().for_each(limits::explain);
    gateway.metrics.count_errors(&response);
    Ok(Json(response))
}

async fn execute(gateway: &Gateway, principal: &Principal, posted: &Posted) -> Result<Response> {
    let document = limits::parse(&posted.query)?;
    let chosen = |name: Option<&str>| posted.operation_name.as_deref().is_none_or(|chosen| name == Some(chosen));
    let mut operations = document.operations.iter().filter(|(name, _)| chosen(name.map(|name| name.as_str())));
    let mutates = operations.any(|(_, operation)| operation.node.ty == OperationType::Mutation);
    let once = || async {
        let session = Arc::new(Session::new(gateway.clone(), principal.clone()));
        let mut request = Request::new(&posted.query).variables(posted.variables.clone()).data(session.clone());
        request.operation_name = posted.operation_name.clone();
        request.set_parsed_query(document.clone());
        (gateway.schema.execute(request).await, session)
    };
    if mutates {
        // It is neither repeated nor timed: a scan takes as long as it takes.
        return Ok(once().await.0);
    }

    // The whole query is repeated if a write overlapped it, so that no two of its fields see different graphs.
    let mut updating = None;
    let whole = async {
        let (mut response, mut session) = once().await;
        while let Some(project) = session.overtaken().await? {
            let project = updating.insert(project);
            (response, session) =
                gateway.store.consistent(project, |_| async { Ok::<_, ApiError>(once().await) }).await?.1;
        }
        Ok(response)
    };
    let limit = gateway.settings.timeout;
    tokio::time::timeout(limit, whole).await.unwrap_or_else(|_| match updating {
        Some(project) => Err(lineal_store::Error::Updating(project).into()),
        None => Err(ApiError::new(
            Code::Timeout,
            format!("The query took longer than {limit:?}. Ask for less, with `depth` or `limit`, or use an export."),
        )),
    })
}
