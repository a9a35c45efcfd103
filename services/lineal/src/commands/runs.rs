//! `lineal runs` and `lineal update`.

use std::process::ExitCode;

use serde_json::{Value, json};

use crate::api::{self, Target};
use crate::scanning::{self, Run};
use crate::{Context, output};

const RUNS: &str = "query($project: String, $scan: String, $first: Int!) {
    runs(project: $project, scan: $scan, first: $first) { id scan action status startedBy queuedAt finishedAt error }
}";
const CANCEL: &str = "mutation($project: String, $id: ID!) { cancelRun(project: $project, id: $id) { status } }";
const UPDATE: &str = "mutation($project: String) {
    updateProject(project: $project) { id scan status error summaryText summary progress { step done total } }
}";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Only the runs of this scan
    #[arg(long)]
    scan: Option<String>,
    /// The most runs to show
    #[arg(long, default_value_t = 20)]
    limit: u32,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Stop a run that has not begun to write its graph
    Cancel { id: String },
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    api::with(context, &args.target, async |api| {
        let Some(Command::Cancel { id }) = &args.command else {
            let runs: Value = api.ask(RUNS, json!({"scan": args.scan, "first": args.limit})).await?;
            let fields = ["id", "scan", "action", "status", "startedBy", "queuedAt", "finishedAt", "error"];
            return Ok(output::records(context.format(), &fields, &runs)?);
        };
        let run: Value = api.ask(CANCEL, json!({"id": id})).await?;
        let late = run["status"] != "CANCELLED";
        output::records(context.format(), &["status"], &run)?;
        if late {
            output::note("It was too late to cancel the run.");
        }
        Ok(ExitCode::from(u8::from(late)))
    })
}

pub fn update(target: Target, context: &Context) -> anyhow::Result<ExitCode> {
    api::with(context, &target, async |api| {
        let mut runs = Vec::new();
        for queued in api.ask::<Vec<Run>>(UPDATE, json!({})).await? {
            runs.push(queued.follow(api).await?);
        }
        if runs.is_empty() {
            output::note("The project has no scan that a worker can read by itself.");
        }
        scanning::report(&runs, context.format())
    })
}
