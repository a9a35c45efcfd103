//! `lineal schedules`.

use std::process::ExitCode;

use anyhow::ensure;
use serde_json::{Value, json};

use crate::api::{self, Target};
use crate::{Context, output};

const FIELDS: [&str; 7] = ["id", "scan", "task", "format", "cron", "timeZone", "nextAt"];
const LIST: &str =
    "query($project: String) { schedules(project: $project) { id scan task format cron timeZone nextAt } }";
const ADD: &str = "mutation($project: String, $scan: String, $task: ScheduleTask!, $format: String, $cron: String!,
                            $zone: String!) {
    createSchedule(project: $project, scan: $scan, task: $task, format: $format, cron: $cron, timeZone: $zone)
    { id scan task format cron timeZone nextAt }
}";
const REMOVE: &str = "mutation($project: String, $id: ID!) { deleteSchedule(project: $project, id: $id) }";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add a schedule, which is followed while `serve` or a worker runs
    Add {
        /// Minute, hour, day of the month, month and day of the week, such as "30 2 * * MON-FRI"
        cron: String,
        /// The scan [default: the whole project]
        #[arg(long)]
        scan: Option<String>,
        /// What to do
        #[arg(long, default_value = "run", value_parser = ["run", "export", "clear", "delete"])]
        task: String,
        /// The file ending of an export [default: csv]
        #[arg(long = "as", value_name = "ENDING")]
        ending: Option<String>,
        /// Such as Europe/Berlin [default: this machine's]
        #[arg(long, value_name = "ZONE")]
        time_zone: Option<String>,
    },
    /// Remove a schedule
    Remove { id: String },
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    api::with(context, &args.target, async |api| {
        let schedules: Value = match args.command {
            None => api.ask(LIST, json!({})).await?,
            Some(Command::Add { cron, scan, task, ending, time_zone }) => {
                let zone =
                    time_zone.unwrap_or_else(|| jiff::tz::TimeZone::system().iana_name().unwrap_or("UTC").into());
                let variables =
                    json!({"cron": cron, "scan": scan, "task": task.to_uppercase(), "format": ending, "zone": zone});
                json!([api.ask::<Value>(ADD, variables).await?])
            }
            Some(Command::Remove { id }) => {
                ensure!(api.ask::<bool>(REMOVE, json!({"id": id})).await?, "There is no schedule with the id {id:?}.");
                api.ask(LIST, json!({})).await?
            }
        };
        Ok(output::records(context.format(), &FIELDS, &schedules)?)
    })
}
