//! Projects and their mappings.

use async_graphql::{Context, Json, Object, SimpleObject};
use lineal_ingest::{Action, ProjectOptions};
use lineal_model::Mappings;

use super::scans::{self, Scan};
use super::session::Access;
use crate::access::Role;
use crate::error::{ApiError, Result};

/// How many objects of one kind a project has.
#[derive(SimpleObject)]
struct KindCount {
    /// As in `Element.kind`.
    kind: &'static str,
    /// All of them.
    count: u32,
    /// Those that are used but defined nowhere.
    external: u32,
}

pub struct Project(lineal_store::Project);

/// One estate. No edge joins two projects.
#[Object]
impl Project {
    /// What `project` arguments take.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// Changes whenever the graph does, and never returns to an earlier value.
    async fn revision(&self) -> String {
        self.0.revision.to_string()
    }

    /// Its graph is being written. Queries about it wait until that is done.
    async fn updating(&self) -> bool {
        self.0.is_being_written()
    }

    /// When its graph last changed.
    async fn updated_at(&self) -> Option<String> {
        self.0.updated_at.and_then(scans::timestamp)
    }

    /// Of all levels.
    async fn element_count(&self) -> u64 {
        self.0.elements
    }

    /// Of all types but `CONTAINS`.
    async fn edge_count(&self) -> u64 {
        self.0.edges
    }

    /// Of all severities.
    async fn diagnostic_count(&self) -> u64 {
        self.0.diagnostics
    }

    /// Its sources, by name.
    async fn scans(&self, ctx: &Context<'_>) -> Result<Vec<Scan>> {
        let scope = ctx.project(Some(&self.0.name), Role::Viewer)?;
        ctx.session().gateway.store.scans(&scope.name).await?.into_iter().map(Scan::new).collect()
    }

    /// What `setMappings` last stored: the `[mappings]` table of `lineal.toml` as JSON. They win over configured ones.
    async fn mappings(&self) -> Result<Json<Mappings>> {
        Ok(Json(ProjectOptions::of(&self.0)?.mappings))
    }

    /// The mappings in the configuration of whoever last scanned.
    async fn configured_mappings(&self) -> Result<Json<Mappings>> {
        Ok(Json(ProjectOptions::of(&self.0)?.configured_mappings))
    }

    /// Its objects, by kind.
    async fn counts(&self, ctx: &Context<'_>) -> Result<Vec<KindCount>> {
        let scope = ctx.project(Some(&self.0.name), Role::Viewer)?;
        let counts = scope.graph().await?.reader.kind_counts().await?.into_iter();
        Ok(counts.map(|one| KindCount { kind: one.kind.name(), count: one.count, external: one.external }).collect())
    }
}

/// Mappings from a client, with serde's account of any mistake.
pub fn mappings(json: Json<serde_json::Value>) -> Result<Mappings> {
    serde_json::from_value(json.0).map_err(|error| ApiError::bad_request(format!("The mappings are wrong: {error}.")))
}

#[derive(Default)]
pub struct ProjectQuery;

#[Object]
impl ProjectQuery {
    /// The projects that the caller may see, by name.
    async fn projects(&self, ctx: &Context<'_>) -> Result<Vec<Project>> {
        let all = ctx.session().gateway.store.projects().await?.into_iter();
        Ok(all.filter(|project| ctx.project(Some(&project.name), Role::Viewer).is_ok()).map(Project).collect())
    }

    /// The project with this name, or else the default one. Null if the caller can see no such project.
    async fn project(&self, ctx: &Context<'_>, name: Option<String>) -> Result<Option<Project>> {
        let Ok(scope) = ctx.project(name.as_deref(), Role::Viewer) else { return Ok(None) };
        match ctx.session().gateway.store.project(&scope.name).await {
            Err(lineal_store::Error::NoProject(_)) => Ok(None),
            found => Ok(Some(Project(found?))),
        }
    }
}

#[derive(Default)]
pub struct ProjectMutation;

#[Object]
impl ProjectMutation {
    /// Makes an empty project, or returns the one that has this name.
    async fn create_project(&self, ctx: &Context<'_>, name: String) -> Result<Project> {
        let scope = ctx.project(Some(&name), Role::Administrator)?;
        Ok(Project(ctx.session().gateway.store.create_project(&scope.name).await?))
    }

    /// Deletes a project with its scans, its graph and all that people wrote in it. The default one is left empty.
    async fn delete_project(&self, ctx: &Context<'_>, name: String) -> Result<bool> {
        let scope = ctx.project(Some(&name), Role::Administrator)?;
        ctx.session().gateway.worker.delete_project(&scope.name).await?;
        Ok(true)
    }

    /// Replaces the stored mappings, and returns once the graph follows them.
    async fn set_mappings(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The `[mappings]` table of `lineal.toml` as JSON.")] mappings: Json<serde_json::Value>,
        project: Option<String>,
    ) -> Result<Project> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        let request = scans::request(ctx, Action::SetMappings(self::mappings(mappings)?.into()));
        let gateway = &ctx.session().gateway;
        gateway.worker.perform(&scope.name, "", request).await?;
        Ok(Project(gateway.store.project(&scope.name).await?))
    }
}
