//! `lineal agent`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use crate::api::{self, Api, Target};
use crate::scanning::{self, Run};
use crate::{Context, output};

const FIELDS: &str = "name connection path description region locale include exclude identifyRows sampleAbove \
    samplePercent topValues categories timeoutSeconds assets profiles succeededAt";
const COLUMNS: &[&str] = &["name", "connection", "path", "assets", "profiles", "succeededAt", "description"];
const CONNECTIONS: &str = "query($project: String) { connections(project: $project) }";
const RUN: &str = "mutation($project: String, $name: String!, $force: Boolean!) {
    runScan(project: $project, name: $name, force: $force, wait: false) { id scan status error summaryText summary }
}";
const DELETE: &str = "mutation($project: String, $name: String!) { deleteScan(project: $project, name: $name) }";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the project's agents
    List,
    /// Make an agent, or change the settings that are given
    #[command(visible_alias = "add")]
    Save {
        name: String,
        #[command(flatten)]
        settings: Box<Settings>,
        /// Run it too
        #[arg(long)]
        run: bool,
    },
    /// Crawl, and profile what has changed
    Run {
        name: String,
        /// Profile what has not changed too, and go ahead even if most of what the agent had found is gone
        #[arg(long)]
        force: bool,
    },
    /// Delete an agent with its elements and profiles
    Delete { name: String },
    /// List the connections that live workers have
    Connections,
}

#[derive(clap::Args, Serialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    /// A database, by the name of a connection in a worker's settings
    #[arg(long, value_name = "NAME", conflicts_with = "folder")]
    connection: Option<String>,
    /// A folder of data files on a worker's machine
    #[arg(long, value_name = "PATH")]
    #[serde(skip)]
    folder: Option<PathBuf>,
    /// What it is for
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Where the data is kept or whom it is about
    #[arg(long, value_name = "TEXT")]
    region: Option<String>,
    /// Whose conventions settle ambiguous dates and numbers, such as de-DE
    #[arg(long)]
    locale: Option<String>,
    /// Read only the tables or files that match; may be repeated
    #[arg(long, value_name = "GLOB", num_args = 0..=1)]
    include: Option<Vec<String>>,
    /// Leave out the tables or files that match; may be repeated
    #[arg(long, value_name = "GLOB", num_args = 0..=1)]
    exclude: Option<Vec<String>>,
    /// How many values of a column decide its semantic type [default: 10000]
    #[arg(long, value_name = "N")]
    identify_rows: Option<u64>,
    /// Sample tables of more rows than this [default: 200000]
    #[arg(long, value_name = "ROWS")]
    sample_above: Option<u64>,
    /// The share of their rows to take; 100 turns sampling off [default: 20]
    #[arg(long, value_name = "PERCENT")]
    sample_percent: Option<u64>,
    /// How many top, bottom and frequent values to list [default: 20]
    #[arg(long, value_name = "N")]
    top_values: Option<u64>,
    /// The most distinct values that count as categories [default: 20]
    #[arg(long, value_name = "N")]
    categories: Option<u64>,
    /// How long one table or file may take to profile [default: 300]
    #[arg(long = "timeout", value_name = "SECONDS")]
    timeout_seconds: Option<u64>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let format = context.format();
    api::with(context, &args.target, async |api| match args.command.as_ref().unwrap_or(&Command::List) {
        Command::List => Ok(output::records(format, COLUMNS, &list(api).await?.into())?),
        Command::Save { name, settings, run } => {
            let agent = save(api, name, settings, args.target.is_remote()).await?;
            if *run { start(api, name, false, context).await } else { Ok(output::records(format, COLUMNS, &agent)?) }
        }
        Command::Run { name, force } => {
            require(api, name).await?;
            start(api, name, *force, context).await
        }
        Command::Delete { name } => {
            require(api, name).await?;
            Ok(output::records(format, &[], &api.ask(DELETE, json!({"name": name})).await?)?)
        }
        Command::Connections => {
            let names: Vec<String> = api.ask(CONNECTIONS, json!({})).await?;
            output::table(format, ["connection"], names.into_iter().map(|name| [name]))?;
            Ok(ExitCode::SUCCESS)
        }
    })
}

async fn list(api: &Api) -> anyhow::Result<Vec<Value>> {
    api.ask(&format!("query($project: String) {{ agents(project: $project) {{ {FIELDS} }} }}"), json!({})).await
}

/// Keeps a slip of the hand from running or deleting a scan of another kind.
async fn require(api: &Api, name: &str) -> anyhow::Result<()> {
    ensure!(list(api).await?.iter().any(|agent| agent["name"] == name), "There is no agent named {name:?}.");
    Ok(())
}

async fn save(api: &Api, name: &str, settings: &Settings, is_remote: bool) -> anyhow::Result<Value> {
    let mut given = json!(settings);
    if let Some(folder) = &settings.folder {
        // A folder that this machine lacks may be a worker's.
        let here = || dunce::canonicalize(folder).or_else(|_| std::path::absolute(folder));
        let path = if is_remote { folder.clone() } else { here()? };
        given["path"] = path.to_str().with_context(|| format!("The path {} is not Unicode.", path.display()))?.into();
    }
    let query = format!(
        "mutation($project: String, $name: String!, $settings: AgentSettings!) {{
            saveAgent(project: $project, name: $name, settings: $settings) {{ {FIELDS} }}
        }}"
    );
    let agent = api.ask(&query, json!({"name": name, "settings": given})).await?;
    if let Some(connection) = &settings.connection {
        let offered: Vec<String> = api.ask(CONNECTIONS, json!({})).await?;
        if !offered.iter().any(|own| own.eq_ignore_ascii_case(connection)) {
            output::note(&format!("warning: No worker that is running has the connection {connection:?}."));
        }
    }
    Ok(agent)
}

async fn start(api: &Api, name: &str, force: bool, context: &Context) -> anyhow::Result<ExitCode> {
    let run: Run = api.ask(RUN, json!({"name": name, "force": force})).await?;
    scanning::report(&[run.follow(api).await?], context.format())
}
