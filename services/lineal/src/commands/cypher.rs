//! `lineal cypher`.

use std::io::{read_to_string, stdin};
use std::process::ExitCode;

use anyhow::{Context as _, bail};
use lineal_store::console::COOKBOOK;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Context;
use crate::api::{self, Target};
use crate::output::{self, Format};

const CYPHER: &str = "query($project: String, $query: String!, $parameters: JSON, $limit: Int!) {
    cypher(project: $project, query: $query, parameters: $parameters, limit: $limit) { columns rows truncated }
}";

#[derive(clap::Args)]
pub struct Args {
    /// A read-only query, the name of a recipe, or - for standard input [default: list the recipes]
    query: Option<String>,
    /// A parameter as NAME=TEXT, or as NAME:=JSON for a number or a list; $project is always set
    #[arg(long = "param", short, value_name = "NAME=VALUE")]
    parameters: Vec<String>,
    /// The most rows
    #[arg(long, default_value_t = 1000)]
    limit: u32,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
    truncated: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let query = match args.query.as_deref() {
        None => {
            let rows = COOKBOOK.iter().map(|recipe| [recipe.name.to_owned(), recipe.description()]);
            output::table(context.format(), ["recipe", "answers"], rows)?;
            return Ok(ExitCode::SUCCESS);
        }
        Some("-") => read_to_string(stdin())?.trim_start_matches('\u{feff}').to_owned(),
        Some(text) => COOKBOOK.iter().find(|recipe| recipe.name == text).map_or(text, |recipe| recipe.query).to_owned(),
    };
    let parameters: Map<_, _> = args.parameters.iter().map(|text| parameter(text)).collect::<anyhow::Result<_>>()?;
    api::with(context, &args.target, async |api| {
        let answer: Answer =
            api.ask(CYPHER, json!({"query": query, "parameters": parameters, "limit": args.limit})).await?;
        let rows = answer.rows.iter().map(|row| row.iter().map(output::shown).collect::<Vec<_>>());
        match context.format() {
            Format::Json => output::json(&answer)?,
            format => output::table(format, answer.columns.iter().map(String::as_str), rows)?,
        }
        if answer.truncated {
            output::note("There are more rows: raise --limit, or narrow the query.");
        } else if answer.rows.is_empty() {
            output::note("No rows.");
        }
        Ok(ExitCode::SUCCESS)
    })
}

fn parameter(text: &str) -> anyhow::Result<(String, Value)> {
    let Some((name, value)) = text.split_once('=') else { bail!("Write a parameter as NAME=VALUE, not as {text:?}.") };
    Ok(match name.strip_suffix(':') {
        Some(name) => {
            (name.into(), serde_json::from_str(value).with_context(|| format!("The value of {name} is not JSON"))?)
        }
        None => (name.into(), value.into()),
    })
}
