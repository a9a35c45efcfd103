//! Discovery agents. Each is a scan, so it is run, scheduled, cancelled and deleted as one.

use std::ops::RangeInclusive;

use async_graphql::{ComplexObject, Context, InputObject, Object, SimpleObject};
use lineal_ingest::{Action, Definition, Source};

use super::limits;
use super::scans::{Run, folder, request, timestamp};
use super::session::{Access, Session};
use crate::access::Role;
use crate::error::{ApiError, Result};

/// A scan that crawls a database or a folder of data files, and profiles what it finds.
#[derive(SimpleObject)]
#[graphql(complex)]
struct Agent {
    /// The name of its scan, which `runScan`, `createSchedule` and `deleteScan` take.
    name: String,
    /// The name of a connection in a worker's settings. Null if it reads a folder.
    connection: Option<String>,
    /// A folder on a worker's machine. Null if it reads a database.
    path: Option<String>,
    /// What it is for.
    description: Option<String>,
    /// Where the data is kept or whom it is about.
    region: Option<String>,
    /// Whose conventions settle ambiguous dates, numbers and national ids, such as `de-DE`.
    locale: Option<String>,
    /// If there are any, only tables or files that match one of these globs are read.
    include: Vec<String>,
    /// What matches one of these globs is not read.
    exclude: Vec<String>,
    /// How many values of a column the classifier sees.
    identify_rows: usize,
    /// Larger tables are sampled.
    sample_above: u64,
    /// The share of their rows that is taken. 100 turns sampling off.
    sample_percent: u8,
    /// The length of the lists of top, bottom and frequent values.
    top_values: usize,
    /// A column with at most this many distinct values holds categories.
    categories: u64,
    /// How long one table or file may take to profile.
    timeout_seconds: u32,
    /// How many objects, files and sheets its last crawl found.
    assets: u64,
    /// When a run of it last succeeded.
    succeeded_at: Option<String>,
    #[graphql(skip)]
    project: String,
}

impl Agent {
    /// `None` if the scan is not an agent.
    fn new(scan: lineal_store::Scan) -> Option<Self> {
        let (connection, path, agent) = parts(Definition::of(&scan).ok()?.source)?;
        Some(Self {
            name: scan.name,
            connection,
            path,
            description: agent.description,
            region: agent.region,
            locale: agent.locale.map(Into::into),
            include: agent.selection.include,
            exclude: agent.selection.exclude,
            identify_rows: agent.sampling.identify_rows,
            sample_above: agent.sampling.above_rows,
            sample_percent: agent.sampling.percent,
            top_values: agent.sampling.top_values,
            categories: agent.sampling.categories,
            timeout_seconds: agent.timeout_seconds,
            assets: scan.documents,
            succeeded_at: scan.succeeded_at.and_then(timestamp),
            project: scan.project,
        })
    }
}

/// An agent's connection or path, and its settings.
fn parts(source: Source) -> Option<(Option<String>, Option<String>, lineal_ingest::Agent)> {
    match source {
        Source::Database { connection, agent } => Some((Some(connection), None, agent)),
        Source::DataFiles { path, agent } => Some((None, Some(path.display().to_string()), agent)),
        _ => None,
    }
}

#[ComplexObject]
impl Agent {
    /// How many of its profiles are stored.
    async fn profiles(&self, ctx: &Context<'_>) -> Result<u64> {
        Ok(ctx.session().gateway.store.profile_count(&self.project, &self.name).await?)
    }

    /// Its latest runs, newest first. Changes to its settings count toward `first` and are left out.
    async fn runs(&self, ctx: &Context<'_>, #[graphql(default = 50)] first: u32) -> Result<Vec<Run>> {
        let first = limits::page(first, 0)?.first as usize;
        let runs = ctx.session().gateway.store.runs(&self.project, Some(&self.name), first).await?;
        Ok(runs.into_iter().filter(|run| run.action == "scan").map(Run::from).collect())
    }
}

/// What is left out stays as it is, or has its default in a new agent. An empty text removes a setting.
#[derive(InputObject)]
struct AgentSettings {
    /// The name of a connection in a worker's settings. A new agent needs this or `path`.
    connection: Option<String>,
    /// A folder of data files on a worker's machine.
    path: Option<String>,
    /// What it is for.
    description: Option<String>,
    /// Where the data is kept or whom it is about.
    region: Option<String>,
    /// A language and a country, such as `de-DE`.
    locale: Option<String>,
    /// Globs such as `sales.*` or `*.csv`.
    include: Option<Vec<String>>,
    /// The same.
    exclude: Option<Vec<String>>,
    /// By default 10,000.
    identify_rows: Option<u64>,
    /// By default 200,000 rows.
    sample_above: Option<u64>,
    /// By default 20.
    sample_percent: Option<u64>,
    /// By default 20.
    top_values: Option<u64>,
    /// By default 20.
    categories: Option<u64>,
    /// By default 300.
    timeout_seconds: Option<u64>,
}

fn set<T: TryFrom<u64>>(setting: &mut T, name: &str, given: Option<u64>, range: RangeInclusive<u64>) -> Result<()> {
    if let Some(given) = given {
        let refusal = || ApiError::bad_request(format!("`{name}` must be from {} to {}.", range.start(), range.end()));
        *setting = T::try_from(given).ok().filter(|_| range.contains(&given)).ok_or_else(refusal)?;
    }
    Ok(())
}

/// The text that is given, or else the one that is stored. Blank is none.
fn text(given: Option<String>, stored: Option<String>) -> Option<String> {
    given.or(stored).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

impl AgentSettings {
    fn over(self, stored: Option<Source>) -> Result<Source> {
        let (connection, path, mut agent) = stored.and_then(parts).unwrap_or_default();
        agent.description = text(self.description, agent.description);
        agent.region = text(self.region, agent.region);
        let locale = text(self.locale, agent.locale.map(Into::into)).map(|locale| locale.parse());
        agent.locale = locale.transpose().map_err(|fault| ApiError::bad_request(format!("The locale {fault}.")))?;
        agent.selection.include = self.include.unwrap_or(agent.selection.include);
        agent.selection.exclude = self.exclude.unwrap_or(agent.selection.exclude);
        let sampling = &mut agent.sampling;
        set(&mut sampling.identify_rows, "identifyRows", self.identify_rows, 1..=1_000_000)?;
        set(&mut sampling.above_rows, "sampleAbove", self.sample_above, 1..=1_000_000_000_000)?;
        set(&mut sampling.percent, "samplePercent", self.sample_percent, 1..=100)?;
        set(&mut sampling.top_values, "topValues", self.top_values, 1..=1_000)?;
        set(&mut sampling.categories, "categories", self.categories, 1..=1_000)?;
        set(&mut agent.timeout_seconds, "timeoutSeconds", self.timeout_seconds, 1..=86_400)?;

        let given = (text(self.connection, None), text(self.path, None));
        match if given == (None, None) { (connection, path) } else { given } {
            (Some(connection), None) if is_name(&connection) => Ok(Source::Database { connection, agent }),
            // It could be a connection string, so it is neither stored nor repeated.
            (Some(_), None) => Err(ApiError::bad_request(
                "`connection` is the name of a connection in a worker's settings: letters, digits, `_` and `-`.",
            )),
            (None, Some(path)) => Ok(Source::DataFiles { path: folder(&path)?, agent }),
            _ => Err(ApiError::bad_request("An agent reads either a `connection` or a `path`.")),
        }
    }
}

fn is_name(text: &str) -> bool {
    text.len() <= 200 && text.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '-'))
}

#[derive(Default)]
pub struct AgentQuery;

#[Object]
impl AgentQuery {
    /// The project's discovery agents, by name.
    async fn agents(&self, ctx: &Context<'_>, project: Option<String>) -> Result<Vec<Agent>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        Ok(ctx.session().gateway.store.scans(&scope.name).await?.into_iter().filter_map(Agent::new).collect())
    }

    /// The names of the connections that the project's live workers have. For its administrators.
    async fn connections(&self, ctx: &Context<'_>, project: Option<String>) -> Result<Vec<String>> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        Ok(ctx.session().gateway.worker.connections(&scope.name).await?)
    }
}

#[derive(Default)]
pub struct AgentMutation;

#[Object]
impl AgentMutation {
    /// Makes or changes an agent, and the project if need be. It reads nothing until `runScan` names it.
    async fn save_agent(
        &self,
        ctx: &Context<'_>,
        name: String,
        settings: AgentSettings,
        project: Option<String>,
    ) -> Result<Agent> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        let Session { gateway, principal, .. } = ctx.session();
        let stored =
            async || Ok::<_, ApiError>(gateway.store.scans(&scope.name).await?.into_iter().find(|it| it.name == name));
        let before = stored().await?.as_ref().map(Definition::of).transpose()?;
        let source = settings.over(before.map(|definition| definition.source))?;
        if let Source::DataFiles { path, .. } = &source {
            gateway.require_folder(principal, &scope.name, path).await?;
        }
        gateway.worker.perform(&scope.name, &name, request(ctx, Action::Define(source.into()))).await?;
        Ok(stored().await?.and_then(Agent::new).ok_or(lineal_ingest::Error::NoScan(name))?)
    }
}
