//! Lineage that is stated through the API, for tools that have no reader.

use async_graphql::{Context, Object};
use lineal_ingest::Request;

use super::scans::Run;
use super::session::Access;
use crate::access::Role;
use crate::error::{ApiError, Result};

#[derive(Default)]
pub struct DeclareMutation;

#[Object]
impl DeclareMutation {
    /// Makes `text` the one document of the scan `name`, and returns once its run is over. A text with a mistake is an
    /// error and changes nothing. A scan of that name with another kind of source is left alone: the run is refused.
    async fn declare_lineage(
        &self,
        ctx: &Context<'_>,
        name: String,
        #[graphql(desc = "YAML or JSON in the format for declared lineage.")] text: String,
        project: Option<String>,
    ) -> Result<Run> {
        let (scope, session) = (ctx.project(project.as_deref(), Role::Administrator)?, ctx.session());
        let document = lineal_readers::document(&name, &format!("{name}.lineage.yaml"), &text);
        lineal_readers::declared::check(&document.text).map_err(ApiError::bad_request)?;
        let request = Request::edit(vec![document], Vec::new()).by(&session.principal.name);
        Ok(session.gateway.worker.run(&scope.name, &name, request).await?.into())
    }
}
