//! `lineal scans`.

use std::process::ExitCode;

use serde_json::{Value, json};

use crate::api::{self, Target};
use crate::{Context, output};

const FRESHNESS: &str = "query($project: String) {
    freshness(project: $project) { stale scans { name state succeededAt commit dueAt message } }
}";
const CLEAR: &str = "mutation($project: String, $name: String!) { clearScan(project: $project, name: $name) }";
const DELETE: &str = "mutation($project: String, $name: String!) { deleteScan(project: $project, name: $name) }";
const MAX_AGE: &str = "mutation($project: String, $name: String!, $minutes: Int) {
    setScanMaxAge(project: $project, name: $name, minutes: $minutes)
}";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Exit with 1 if a scan failed, was refused or is overdue
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Remove all that a scan read, and keep its definition
    Clear { name: String },
    /// Remove a scan, all that it read, and its schedules
    Delete { name: String },
    /// Make a scan overdue this long after each success; with no minutes, no longer
    MaxAge { name: String, minutes: Option<u32> },
}

/// Makes the change, if there is one, and then lists the scans.
pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    api::with(context, &args.target, async |api| {
        let change = args.command.map(|command| match command {
            Command::Clear { name } => (CLEAR, json!({"name": name})),
            Command::Delete { name } => (DELETE, json!({"name": name})),
            Command::MaxAge { name, minutes } => (MAX_AGE, json!({"name": name, "minutes": minutes})),
        });
        if let Some((mutation, variables)) = change {
            api.ask::<bool>(mutation, variables).await?;
        }
        let freshness: Value = api.ask(FRESHNESS, json!({})).await?;
        let scans = &freshness["scans"];
        output::records(context.format(), &["name", "state", "succeededAt", "commit", "dueAt", "message"], scans)?;
        Ok(ExitCode::from(u8::from(args.check && freshness["stale"] == true)))
    })
}
