//! `lineal export`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context as _;
use lineal_gateway::EXPORT_FORMATS;
use serde_json::Value;

use super::explore::Filter;
use super::reports::{self, Sides};
use crate::Context;
use crate::api::{self, Target};
use crate::output::Format;

const EXPORTS: [&str; 11] = [
    "project",
    "elements",
    "edges",
    "report-fields",
    "openlineage",
    "lineage",
    "flow",
    "map",
    "overview",
    "usage",
    "dependencies",
];

#[derive(clap::Args)]
pub struct Args {
    /// What to export
    #[arg(value_parser = EXPORTS)]
    what: String,
    /// The subject of lineage, usage or dependencies
    names: Vec<String>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The file's format [default: its ending, or else csv]
    #[arg(long = "as", value_name = "FORMAT", value_parser = EXPORT_FORMATS.to_vec())]
    ending: Option<String>,
    /// A saved or built-in view, for lineage
    #[arg(long)]
    view: Option<String>,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    sides: Sides,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let own_ending = args.output.as_ref().and_then(|file| Some(file.extension()?.to_str()?.to_lowercase()));
    let usual = if args.what == "openlineage" {
        "jsonl"
    } else if context.format() == Format::Json {
        "json"
    } else {
        "csv"
    };
    let file = format!("{}.{}", args.what, args.ending.or(own_ending).as_deref().unwrap_or(usual));
    let mut parameters = args.sides.parameters();
    parameters.extend(args.names.into_iter().map(|name| ("id", Some(name))).chain([("view", args.view)]));
    let mut filter = args.filter.json();
    if args.what != "lineage" {
        // The other exports take these three by name. The server refuses whatever else is left in the filter.
        filter.retain(|name, _| !["level", "scan", "influences"].contains(&name.as_str()));
        let Filter { level, scan, influences, .. } = args.filter;
        parameters.extend([("level", level), ("scan", scan), ("influences", influences.map(|on| on.to_string()))]);
    }
    parameters.push(("filter", (!filter.is_empty()).then(|| Value::from(filter).to_string())));

    api::with(context, &args.target, async |api| {
        api.note_staleness().await;
        let response = reports::download(api, &file, &parameters).await?;
        let Some(path) = &args.output else { return copy(response, &mut std::io::stdout()).await };
        // An export that breaks off leaves the file as it was.
        let cannot = || format!("Cannot write {}", path.display());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut partial =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path)).with_context(cannot)?;
        let code = copy(response, &mut partial).await?;
        partial.persist(path).with_context(cannot)?;
        Ok(code)
    })
}

async fn copy(mut response: reqwest::Response, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    while let Some(chunk) =
        response.chunk().await.context("The export broke off, perhaps because the project was updated")?
    {
        out.write_all(&chunk)?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
