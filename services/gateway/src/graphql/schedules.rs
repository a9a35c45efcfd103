//! Schedules, and the other ways to start and stop runs.

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use lineal_ingest::Task;

use super::scans::{Run, timestamp};
use super::session::Access;
use crate::EXPORT_FORMATS;
use crate::access::Role;
use crate::error::{ApiError, Result};

/// What a schedule does.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum ScheduleTask {
    /// Runs the scan, or each scan of the project that a worker can read by itself.
    Run,
    /// Writes the scan or the project to a file in a worker's folder for exports.
    Export,
    /// Removes all that the scan or the project's scans read, and keeps their definitions.
    Clear,
    /// Deletes the scan, and its schedules with it.
    Delete,
}

/// Work that is queued by the clock.
#[derive(SimpleObject)]
struct Schedule {
    /// What `deleteSchedule` takes. The runs that it starts have `schedule ID` as `startedBy`.
    id: ID,
    /// Null for the whole project.
    scan: Option<String>,
    /// What it does.
    task: ScheduleTask,
    /// The file ending of an export.
    format: Option<String>,
    /// Minute, hour, day of the month, month and day of the week.
    cron: String,
    /// The zone whose clocks the pattern follows.
    time_zone: String,
    /// When it is next due.
    next_at: Option<String>,
    /// Who made it.
    created_by: String,
    /// When it was made.
    created_at: Option<String>,
}

impl Schedule {
    fn new(stored: lineal_store::Schedule) -> Result<Self> {
        let (task, format) = match Task::of(&stored)? {
            Task::Run => (ScheduleTask::Run, None),
            Task::Export(format) => (ScheduleTask::Export, Some(format)),
            Task::Clear => (ScheduleTask::Clear, None),
            Task::Delete => (ScheduleTask::Delete, None),
        };
        Ok(Self {
            id: ID(stored.id),
            scan: Some(stored.scan).filter(|scan| !scan.is_empty()),
            task,
            format,
            cron: stored.cron,
            time_zone: stored.time_zone,
            next_at: stored.next_at.and_then(timestamp),
            created_by: stored.created_by,
            created_at: timestamp(stored.created_at),
        })
    }
}

#[derive(Default)]
pub struct ScheduleQuery;

#[Object]
impl ScheduleQuery {
    /// A project's schedules, by scan.
    async fn schedules(&self, ctx: &Context<'_>, project: Option<String>) -> Result<Vec<Schedule>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        ctx.session().gateway.store.schedules(Some(&scope.name)).await?.into_iter().map(Schedule::new).collect()
    }
}

#[derive(Default)]
pub struct ScheduleMutation;

#[Object]
impl ScheduleMutation {
    /// Adds a schedule. It is followed while any `lineal serve` or `lineal worker` runs.
    #[allow(clippy::too_many_arguments, reason = "each is an argument of the field")]
    async fn create_schedule(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Such as `30 2 * * MON-FRI` or `@daily`.")] cron: String,
        #[graphql(default_with = "\"UTC\".to_owned()", desc = "Such as `Europe/Berlin`.")] time_zone: String,
        #[graphql(default_with = "ScheduleTask::Run")] task: ScheduleTask,
        #[graphql(desc = "By default, the whole project.")] scan: Option<String>,
        #[graphql(desc = "The file ending of an export; by default `csv`.")] format: Option<String>,
        project: Option<String>,
    ) -> Result<Schedule> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        let task = match (task, format) {
            (ScheduleTask::Export, Some(format)) if !EXPORT_FORMATS.contains(&format.as_str()) => {
                return Err(ApiError::bad_request(format!("The format must be one of {}.", EXPORT_FORMATS.join(", "))));
            }
            (ScheduleTask::Export, format) => Task::Export(format.unwrap_or_else(|| "csv".into())),
            (_, Some(_)) => return Err(ApiError::bad_request("Only an export has a format.")),
            (ScheduleTask::Run, None) => Task::Run,
            (ScheduleTask::Clear, None) => Task::Clear,
            (ScheduleTask::Delete, None) => Task::Delete,
        };
        let (session, scan) = (ctx.session(), scan.unwrap_or_default());
        let worker = &session.gateway.worker;
        Schedule::new(worker.schedule(&scope.name, &scan, task, (&cron, &time_zone), &session.principal.name).await?)
    }

    /// Says whether there was such a schedule. Runs that it has queued stay.
    async fn delete_schedule(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<bool> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        Ok(ctx.session().gateway.store.delete_schedule(&scope.name, &id).await?)
    }

    /// Queues a run of each scan that a worker can read by itself, and returns at once. Scans of uploads and events
    /// are left as they are.
    async fn update_project(&self, ctx: &Context<'_>, project: Option<String>) -> Result<Vec<Run>> {
        let (scope, session) = (ctx.project(project.as_deref(), Role::Administrator)?, ctx.session());
        let runs = session.gateway.worker.update_project(&scope.name, &session.principal.name).await?;
        Ok(runs.into_iter().map(Run::from).collect())
    }

    /// Stops a run, which then changes nothing. One that has begun to write its graph goes on: look at the `status`.
    async fn cancel_run(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<Run> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        let gateway = &ctx.session().gateway;
        let own = gateway.store.find_run(&id).await?.filter(|run| *run.project == *scope.name);
        Ok(gateway.worker.cancel(&own.ok_or(lineal_ingest::Error::NoRun(id.0))?.id).await?.into())
    }
}
