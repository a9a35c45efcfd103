//! Scans and their runs. All work is the worker's.

use std::path::{Path, PathBuf};

use async_graphql::{ComplexObject, Context, Enum, ID, Json, Object, SimpleObject};
use lineal_ingest::{Action, Definition, Request, Source};
use lineal_readers::Summary;
use serde_json::Value;

use super::session::Access;
use super::{limits, projects};
use crate::access::Role;
use crate::error::{ApiError, Result};

/// A named source of a project's documents.
#[derive(SimpleObject)]
#[graphql(complex)]
pub struct Scan {
    /// Unique in its project.
    name: String,
    /// The folder or file that it reads, on the worker's machine. Null for a scan of anything else.
    path: Option<String>,
    /// If there are any, only files that match one of these globs are read.
    include: Vec<String>,
    /// Files that match one of these globs are not read.
    exclude: Vec<String>,
    /// The dialect of its SQL. With none, the files decide.
    dialect: Option<&'static str>,
    /// How many documents it holds.
    documents: u64,
    /// How many of its diagnostics are more than information.
    warnings: u64,
    /// When a run of it last succeeded.
    succeeded_at: Option<String>,
    #[graphql(skip)]
    project: String,
}

impl Scan {
    pub fn new(scan: lineal_store::Scan) -> Result<Self> {
        let Definition { source, dialect, .. } = Definition::of(&scan)?;
        let (path, include, exclude) = match source {
            Source::Folder { path, include, exclude } => (Some(path.display().to_string()), include, exclude),
            _ => Default::default(),
        };
        Ok(Self {
            name: scan.name,
            path,
            include,
            exclude,
            dialect: dialect.map(|dialect| dialect.name()),
            documents: scan.documents,
            warnings: scan.warnings,
            succeeded_at: scan.succeeded_at.and_then(timestamp),
            project: scan.project,
        })
    }
}

#[ComplexObject]
impl Scan {
    /// Its latest run, which may not be over.
    async fn last_run(&self, ctx: &Context<'_>) -> Result<Option<Run>> {
        let scope = ctx.project(Some(&self.project), Role::Viewer)?;
        Ok(ctx.session().gateway.store.runs(&scope.name, Some(&self.name), 1).await?.pop().map(Run::from))
    }
}

/// How a run stands.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum RunStatus {
    /// It waits for a worker.
    Queued,
    /// A worker is at it.
    Running,
    /// Its graph can be queried.
    Succeeded,
    /// Its graph can be queried, and it has `notes`, or its scan diagnostics, to look at.
    SucceededWithWarnings,
    /// It changed nothing; `error` says why.
    Failed,
    /// It would have removed most of its scan, so it changed nothing. Run it again with `force` if that is meant.
    Refused,
    /// It was stopped before it changed anything.
    Cancelled,
}

/// How far a run is.
#[derive(SimpleObject)]
struct Progress {
    /// What it is doing.
    step: String,
    /// How much of the step is done.
    done: u64,
    /// How much there is; 0 when that is not known.
    total: u64,
}

/// One execution of a scan, or another piece of a worker's work. Times are in RFC 3339.
#[derive(SimpleObject)]
pub struct Run {
    /// What `run` takes.
    id: ID,
    /// Empty when the run is about the whole project.
    scan: String,
    /// Such as `scan`, `delete_scan` or `set_mappings`.
    action: String,
    /// How it stands.
    status: RunStatus,
    /// Who or what asked for it.
    started_by: Option<String>,
    /// When it was asked for.
    queued_at: Option<String>,
    /// When a worker took it up.
    started_at: Option<String>,
    /// When it ended. Null until it is over.
    finished_at: Option<String>,
    /// Why it did not succeed.
    error: Option<String>,
    /// Counts of the files `read`, `skipped` and `unrecognised`.
    summary: Option<Json<Value>>,
    /// The same, ready to print.
    summary_text: Option<String>,
    /// Counts of the documents and objects that it added, changed and removed.
    changes: Option<Json<Value>>,
    /// How many of its scan's diagnostics are more than information.
    warnings: u64,
    /// What an agent could not read or profile, a sentence each.
    notes: Vec<String>,
    /// Null unless it is running.
    progress: Option<Progress>,
}

pub fn timestamp(milliseconds: i64) -> Option<String> {
    jiff::Timestamp::from_millisecond(milliseconds).ok().map(|time| time.to_string())
}

impl From<lineal_store::Run> for Run {
    fn from(run: lineal_store::Run) -> Self {
        use lineal_store::RunStatus as Stored;
        let status = match run.status {
            Stored::Queued => RunStatus::Queued,
            Stored::Running => RunStatus::Running,
            Stored::Succeeded if run.warnings > 0 || !run.notes.is_empty() => RunStatus::SucceededWithWarnings,
            Stored::Succeeded => RunStatus::Succeeded,
            Stored::Failed => RunStatus::Failed,
            Stored::Refused => RunStatus::Refused,
            Stored::Cancelled => RunStatus::Cancelled,
        };
        let json = |text: &Option<String>| serde_json::from_str(text.as_ref()?).ok().map(Json);
        let summary = run.summary.as_ref().and_then(|text| serde_json::from_str::<Summary>(text).ok());
        let step = run.step.filter(|_| status == RunStatus::Running);
        Self {
            id: ID(run.id),
            scan: run.scan,
            action: run.action,
            status,
            started_by: run.started_by,
            queued_at: timestamp(run.queued_at),
            started_at: run.started_at.and_then(timestamp),
            finished_at: run.finished_at.and_then(timestamp),
            error: run.message,
            summary: json(&run.summary),
            summary_text: summary.map(|summary| summary.to_string()),
            changes: json(&run.changes),
            warnings: run.warnings,
            notes: run.notes,
            progress: step.map(|step| Progress { step, done: run.done, total: run.total }),
        }
    }
}

/// A request to the worker, in the caller's name.
pub fn request(ctx: &Context<'_>, action: Action) -> Request {
    Request { started_by: Some(ctx.session().principal.name.clone()), ..action.into() }
}

#[derive(Default)]
pub struct ScanQuery;

#[Object]
impl ScanQuery {
    /// The run with this id, if there is one.
    async fn run(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<Option<Run>> {
        let run = ctx.session().gateway.store.find_run(&id).await?;
        let asked = |run: &lineal_store::Run| project.as_ref().is_none_or(|project| *project == run.project);
        Ok(run.filter(|run| asked(run) && ctx.project(Some(&run.project), Role::Viewer).is_ok()).map(Run::from))
    }

    /// The latest runs of a project, or of one of its scans, newest first.
    async fn runs(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        scan: Option<String>,
        #[graphql(default = 50)] first: u32,
    ) -> Result<Vec<Run>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let first = limits::page(first, 0)?.first as usize;
        let runs = ctx.session().gateway.store.runs(&scope.name, scan.as_deref(), first).await?;
        Ok(runs.into_iter().map(Run::from).collect())
    }
}

pub fn folder(path: &str) -> Result<PathBuf> {
    std::path::absolute(path)
        .map_err(|error| ApiError::bad_request(format!("The path {path:?} cannot be used: {error}.")))
}

#[derive(Default)]
pub struct ScanMutation;

#[Object]
impl ScanMutation {
    /// Defines a scan of `path` and runs it, making the project if need be. Without `path`, runs the scan `name` again
    /// as it is defined. A run that fails is not an error: look at its `status`.
    #[allow(clippy::too_many_arguments, reason = "each is an argument of the field")]
    async fn run_scan(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "By default, the last name in `path`.")] name: Option<String>,
        #[graphql(desc = "A folder or file on the worker's machine.")] path: Option<String>,
        project: Option<String>,
        include: Option<Vec<String>>,
        exclude: Option<Vec<String>>,
        dialect: Option<String>,
        #[graphql(desc = "Replaces `Project.configuredMappings`.")] mappings: Option<Json<Value>>,
        #[graphql(default, desc = "Go ahead even if most of the scan would be removed.")] force: bool,
        #[graphql(default = true, desc = "If false, returns at once: poll `run`.")] wait: bool,
    ) -> Result<Run> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        let path = path.as_deref().map(folder).transpose()?;
        if let Some(path) = &path {
            ctx.session().gateway.require_folder(&ctx.session().principal, &scope.name, path).await?;
        }
        if path.is_none() && (include.is_some() || exclude.is_some() || dialect.is_some()) {
            return Err(ApiError::bad_request(
                "`include`, `exclude` and `dialect` define a scan: give `path` with them.",
            ));
        }
        let own_name = path.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
        let name = name.or(own_name).ok_or_else(|| ApiError::bad_request("Give the scan a `name`, or a `path`."))?;
        let unknown = |dialect: &str| ApiError::bad_request(format!("There is no dialect {dialect:?}."));
        let dialect = dialect.map(|dialect| dialect.parse().map_err(|_| unknown(&dialect))).transpose()?;
        let (include, exclude) = (include.unwrap_or_default(), exclude.unwrap_or_default());
        let definition = path.map(|path| Definition { dialect, ..Source::Folder { path, include, exclude }.into() });
        let mappings = mappings.map(projects::mappings).transpose()?;
        let request = Request { force, mappings, ..request(ctx, Action::Scan(definition)) };
        let worker = &ctx.session().gateway.worker;
        let run = worker.submit(&scope.name, &name, request).await?;
        Ok(if wait { worker.wait(&run.id).await? } else { run }.into())
    }

    /// Removes all that a scan read, and keeps its definition.
    async fn clear_scan(&self, ctx: &Context<'_>, name: String, project: Option<String>) -> Result<bool> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        ctx.session().gateway.worker.perform(&scope.name, &name, request(ctx, Action::ClearScan)).await?;
        Ok(true)
    }

    /// Removes a scan and all that it read. What people wrote about its elements stays, and returns with them.
    async fn delete_scan(&self, ctx: &Context<'_>, name: String, project: Option<String>) -> Result<bool> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        ctx.session().gateway.worker.perform(&scope.name, &name, request(ctx, Action::DeleteScan)).await?;
        Ok(true)
    }
}
