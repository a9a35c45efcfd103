//! `lineal scan`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;

use crate::Context;
use crate::api::{self, Target};
use crate::output::{self, Format};
use crate::scanning::{self, Plan, Reading, Run};

#[derive(clap::Args)]
pub struct Args {
    /// Folders or files. Each is one scan, and scanning it again replaces what it gave before
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The name of the scan [default: the folder's name]
    #[arg(long)]
    name: Option<String>,
    /// Go on even if the scan finds nothing, or would remove most of what it held
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    ensure!(args.name.is_none() || args.paths.len() == 1, "--name names one scan, so give it one path.");
    let paths = scanning::resolve(&args.paths)?;
    let reading = args.reading.or(&context.settings.scan);
    let mappings = context.settings.mappings_besides(&paths);
    let plan = Plan { paths, name: args.name, reading, mappings, force: args.force, clear: false };
    api::with(context, &args.target, async |api| {
        let runs = plan.run(api).await?;
        match context.format() {
            Format::Text => output::text(&runs.iter().map(Run::to_string).collect::<Vec<_>>().join("\n"))?,
            Format::Json => output::json(&serde_json::json!({ "runs": runs }))?,
            Format::Csv => {
                let row = |run: &Run| [run.scan.clone(), run.status.clone(), run.error.clone().unwrap_or_default()];
                output::csv(["scan", "status", "error"], runs.iter().map(row))?;
            }
        }
        let failures: Vec<String> = runs.iter().filter_map(Run::failure).collect();
        failures.iter().for_each(|failure| output::note(failure));
        Ok(ExitCode::from(u8::from(!failures.is_empty())))
    })
}
