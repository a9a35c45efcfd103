//! `lineal scan`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;

use crate::Context;
use crate::api::{self, Target};
use crate::scanning::{self, Plan, Reading};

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
    /// With --server, the version of the files to record [default: the git commit that is checked out]
    #[arg(long, requires = "server")]
    commit: Option<String>,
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
        let runs = match args.target.is_remote() {
            true => plan.upload(api, args.commit.as_deref()).await?,
            false => plan.run(api).await?,
        };
        scanning::report(&runs, context.format())
    })
}
