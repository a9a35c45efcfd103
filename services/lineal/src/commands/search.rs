//! `lineal search`.

use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Context;
use crate::api::{self, Element, Target};
use crate::output::{self, Format};

const SEARCH: &str = "query($project: String, $text: String!, $kinds: [String!], $root: ID, $first: Int!) {
    search(project: $project, text: $text, kinds: $kinds, root: $root, first: $first) {
        elements { id name kind path location { scan file line } }
        truncated
    }
}";

#[derive(clap::Args)]
pub struct Args {
    /// Words, the starts of words, or a dotted name
    #[arg(required = true)]
    text: Vec<String>,
    /// Only this kind of element, such as table, column or report; may be repeated
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',')]
    kinds: Vec<String>,
    /// Only inside this database, schema or other element
    #[arg(long, value_name = "NAME")]
    under: Option<String>,
    /// The most results to show
    #[arg(long, default_value_t = 50)]
    limit: u32,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize, Deserialize)]
struct Found {
    elements: Vec<Element>,
    truncated: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    api::with(context, &args.target, async |api| {
        api.note_staleness().await;
        let root = match &args.under {
            Some(name) => Some(api.resolve(name).await?.id),
            None => None,
        };
        let (text, kinds) = (args.text.join(" "), (!args.kinds.is_empty()).then_some(&args.kinds));
        let found: Found =
            api.ask(SEARCH, json!({"text": text, "kinds": kinds, "root": root, "first": args.limit})).await?;
        match context.format() {
            Format::Json => output::json(&found)?,
            format => output::table(format, ["kind", "path", "place"], found.elements.iter().map(row))?,
        }
        if found.elements.is_empty() {
            output::note(&format!("Nothing matches {text:?}."));
        } else if found.truncated {
            output::note("There are more: add a word, or raise --limit.");
        }
        Ok(ExitCode::SUCCESS)
    })
}

fn row(element: &Element) -> [String; 3] {
    [element.kind.clone(), element.path.clone(), element.location.as_ref().map(ToString::to_string).unwrap_or_default()]
}
