//! `lineal lineage` and `lineal impact`.

use std::process::ExitCode;

use serde_json::json;

use crate::Context;
use crate::api::{self, Target};
use crate::output::{self, Format};
use crate::tree::{Answer, Direction};

pub const QUERY: &str = include_str!("../graphql/lineage.graphql");

#[derive(clap::Args)]
pub struct Args {
    /// The end of a dotted name, such as dbo.Orders.Total, or an element's id
    name: String,
    /// How coarse the answer is [default: as the subject]
    #[arg(long, value_parser = ["system", "object", "part", "member"])]
    level: Option<String>,
    /// The most steps to take [default: any]
    #[arg(long)]
    depth: Option<u32>,
    /// Follow filters, joins, groups and sorts too [default for impact]
    #[arg(long, overrides_with = "no_influences")]
    influences: bool,
    /// Follow only values [default for lineage]
    #[arg(long)]
    no_influences: bool,
    /// Stay inside this scan
    #[arg(long)]
    scan: Option<String>,
    /// Stay inside this folder of a scan
    #[arg(long)]
    folder: Option<String>,
    /// The most elements in the answer
    #[arg(long)]
    limit: Option<u32>,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, direction: Direction, context: &Context) -> anyhow::Result<ExitCode> {
    api::with(context, &args.target, async |api| {
        let variables = json!({
            "id": api.resolve(&args.name).await?.id,
            "upstream": direction == Direction::Upstream,
            "level": args.level.as_deref().map(str::to_uppercase),
            "depth": args.depth,
            "influences": (args.influences || args.no_influences).then_some(args.influences),
            "scan": args.scan,
            "folder": args.folder,
            "limit": args.limit,
        });
        let answer: Answer = api.ask(QUERY, variables).await?;
        match context.format() {
            Format::Text => output::print(|out| answer.draw(direction, out))?,
            Format::Json => output::json(&answer)?,
            Format::Csv => output::csv(output::EDGE_COLUMNS, answer.rows())?,
        }
        answer.truncation.iter().for_each(|advice| output::note(advice));
        api.note_staleness().await;
        Ok(ExitCode::SUCCESS)
    })
}
