//! `lineal dictionary`: what people write about elements.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context as _;
use lineal_model::fold;
use serde_json::{Value, json};

use crate::Context;
use crate::api::{self, Api, Target};
use crate::output::{self, Format, shown};

const ANNOTATION: &str = "fragment it on Annotation { path values { field value } status terms links { type outgoing path } updatedBy updatedAt }";
const SHOW: &str = "query($project: String, $id: ID!) { annotation(project: $project, id: $id) { ...it } }";
const ANNOTATE: &str = "mutation($project: String, $id: ID!, $values: [FieldValueInput!]!, $status: ReviewStatus,
                                 $add: [String!]!, $remove: [String!]!) {
    annotate(project: $project, id: $id, values: $values, status: $status, addTerms: $add, removeTerms: $remove) { ...it }
}";
const TERMS: &str = "query($project: String, $text: String!) {
    terms(project: $project, text: $text, first: 10000) { total terms { name parent synonyms status elementCount description } }
}";
const ORPHANS: &str = "query($project: String) { vanishedElements(project: $project) { path annotations id } }";
const REATTACH: &str =
    "mutation($project: String, $from: ID!, $to: ID!) { reattachAnnotations(project: $project, from: $from, to: $to) }";
const IMPORT: &str = "mutation($project: String, $csv: String!, $create: Boolean!, $dryRun: Boolean!) {
    importDictionary(project: $project, csv: $csv, create: $create, dryRun: $dryRun) { sheet rows saved problems { row message } }
}";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show what is written about an element
    Show { name: String },
    /// Write about an element
    Set {
        name: String,
        /// Such as "Description=With tax"; an empty value clears the field
        #[arg(value_name = "FIELD=VALUE")]
        values: Vec<String>,
        #[arg(long, value_parser = ["none", "under_review", "approved", "flagged", "deprecated"])]
        status: Option<String>,
        /// Give it this term; may be repeated
        #[arg(long = "term", value_name = "TERM")]
        add: Vec<String>,
        /// Take this term off it; may be repeated
        #[arg(long = "remove-term", value_name = "TERM")]
        remove: Vec<String>,
    },
    /// List the terms, or those with these words
    Terms { text: Vec<String> },
    /// List the elements that are gone and have left annotations, as after a rename
    Orphans,
    /// Move the annotations and corrections of an element that is gone, and of its members, to another
    Reattach {
        /// Its id, or the end of its dotted name as `orphans` shows that
        old: String,
        /// What it was renamed to
        to: String,
    },
    /// Print a sheet as CSV
    Export {
        #[arg(value_parser = ["annotations", "terms", "links"], default_value = "annotations")]
        sheet: String,
    },
    /// Import a sheet, whole or not at all
    Import {
        file: PathBuf,
        /// Make the fields and link types that the project lacks
        #[arg(long)]
        create: bool,
        /// Only look for problems
        #[arg(long)]
        dry_run: bool,
    },
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let format = context.format();
    api::with(context, &args.target, async |api| match &args.action {
        Action::Show { name } => {
            let id = api.resolve(name).await?.id;
            describe(format, &api.ask(&format!("{SHOW} {ANNOTATION}"), json!({ "id": id })).await?)
        }
        Action::Set { name, values, status, add, remove } => {
            let value = |text: &String| {
                let (field, value) = text.split_once('=').with_context(|| format!("Write {text:?} as FIELD=VALUE."))?;
                Ok(json!({"field": field, "value": value}))
            };
            let values: Vec<Value> = values.iter().map(value).collect::<anyhow::Result<_>>()?;
            let (id, status) = (api.resolve(name).await?.id, status.as_deref().map(str::to_uppercase));
            let variables = json!({"id": id, "values": values, "status": status, "add": add, "remove": remove});
            describe(format, &api.ask(&format!("{ANNOTATE} {ANNOTATION}"), variables).await?)
        }
        Action::Terms { text } => {
            let page = api.ask(TERMS, json!({"text": text.join(" ")})).await?;
            list(format, &page, "terms", &["name", "parent", "synonyms", "status", "elementCount", "description"])
        }
        Action::Orphans => {
            Ok(output::records(format, &["path", "annotations", "id"], &api.ask(ORPHANS, json!({})).await?)?)
        }
        Action::Reattach { old, to } => {
            let id = vanished(api, old).await?;
            let moved: u64 = api.ask(REATTACH, json!({"from": id, "to": api.resolve(to).await?.id})).await?;
            Ok(output::records(format, &["moved"], &json!({ "moved": moved }))?)
        }
        Action::Export { sheet } => export(api, sheet).await,
        Action::Import { file, create, dry_run } => {
            import(api, file, json!({"create": create, "dryRun": dry_run}), format).await
        }
    })
}

/// The id of the element that is gone and had this name. Any other name is taken as an id.
async fn vanished(api: &Api, name: &str) -> anyhow::Result<String> {
    let (all, ending): (Vec<Value>, _) = (api.ask(ORPHANS, json!({})).await?, fold(&format!(".{name}")));
    let named = all.iter().filter(|one| fold(&format!(".{}", shown(&one["path"]))).ends_with(ending.as_str()));
    match &named.map(|one| shown(&one["id"])).collect::<Vec<_>>()[..] {
        [] => Ok(name.into()),
        [id] => Ok(id.clone()),
        ids => anyhow::bail!("{name:?} is ambiguous. Name one of these:\n  {}", ids.join("\n  ")),
    }
}

fn list(format: Format, page: &Value, items: &str, columns: &[&str]) -> anyhow::Result<ExitCode> {
    if page["total"].as_u64() > page[items].as_array().map(|items| items.len() as u64) {
        output::note(&format!("These are the first of {}. `lineal dictionary export` prints all.", page["total"]));
    }
    Ok(output::records(format, columns, &page[items])?)
}

fn describe(format: Format, annotation: &Value) -> anyhow::Result<ExitCode> {
    let each = |name: &str| annotation[name].as_array().into_iter().flatten();
    let link = |link: &Value| {
        let direction = if link["outgoing"] == true { "to" } else { "from" };
        [format!("link {direction}"), format!("{} ({})", shown(&link["path"]), shown(&link["type"]))]
    };
    let rows = each("values").map(|one| [shown(&one["field"]), shown(&one["value"])]).chain(each("links").map(link));
    let rest = ["status", "terms", "updatedBy", "updatedAt"].map(|name| [name.to_owned(), shown(&annotation[name])]);
    match format {
        Format::Json => output::json(annotation)?,
        _ if annotation.is_null() => output::note("Nothing is written about it."),
        format => output::table(format, ["field", "value"], rows.chain(rest))?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn export(api: &Api, sheet: &str) -> anyhow::Result<ExitCode> {
    let address =
        reqwest::Url::parse_with_params(&api.url(""), api.project.iter().map(|project| ("project", project)))?;
    let path = format!("export/dictionary/{sheet}.csv?{}", address.query().unwrap_or_default());
    let bytes = api.send(reqwest::Method::GET, &path, None).await?.bytes().await?;
    output::print(|out| out.write_all(&bytes))?;
    Ok(ExitCode::SUCCESS)
}

async fn import(api: &Api, file: &Path, mut variables: Value, format: Format) -> anyhow::Result<ExitCode> {
    let bytes = std::fs::read(file).with_context(|| format!("Cannot read {}", file.display()))?;
    anyhow::ensure!(!bytes.starts_with(b"PK\x03\x04"), "{} is a workbook: save the sheet as CSV.", file.display());
    variables["csv"] = json!(lineal_readers::decode(&bytes));
    let outcome: Value = api.ask(IMPORT, variables).await?;
    let problems = outcome["problems"].as_array().map_or(0, Vec::len);
    match format {
        Format::Json => output::json(&outcome)?,
        format => drop(output::records(format, &["row", "message"], &outcome["problems"])?),
    }
    output::note(&match (problems, outcome["saved"] == true) {
        (0, true) => format!("Imported {} rows of {}.", outcome["rows"], shown(&outcome["sheet"])),
        (0, false) => format!("The {} rows of {} can be imported.", outcome["rows"], shown(&outcome["sheet"])),
        _ => "Nothing was imported.".into(),
    });
    Ok(ExitCode::from(u8::from(problems > 0)))
}
