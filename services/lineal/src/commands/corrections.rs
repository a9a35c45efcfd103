//! `lineal corrections`: what stewards rule about edges and warnings.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, anyhow, ensure};
use lineal_readers::corrections::{Correction, from_file};
use serde_json::{Value, json};

use super::reports;
use crate::api::{self, Api, Target};
use crate::{Context, output};

const FIELDS: &str = "fragment it on Correction { id verdict subject type from to reason updatedBy updatedAt problem }";
const LIST: &str = "query($project: String, $element: ID, $unmatched: Boolean) {
    corrections(project: $project, element: $element, unmatched: $unmatched) { ...it }
}";
const CORRECT: &str = "mutation($project: String, $verdict: Verdict!, $from: ID!, $to: ID!, $reason: String!) {
    correctEdge(project: $project, verdict: $verdict, from: $from, to: $to, reason: $reason) { ...it }
}";
const DISMISS: &str =
    "mutation($project: String, $file: String!, $line: Int!, $code: String, $scan: String, $reason: String!) {
    dismissWarning(project: $project, file: $file, line: $line, code: $code, scan: $scan, reason: $reason) { ...it }
}";
const IMPORT: &str =
    "mutation($project: String, $text: String!) { importCorrections(project: $project, text: $text) { ...it } }";
const UNDO: &str = "mutation($project: String, $id: ID!) { undoCorrection(project: $project, id: $id) }";
const EXPORT: &str = "query($project: String) { correctionsFile(project: $project) }";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct Edge {
    /// Where the data comes from
    from: String,
    /// Where it goes
    to: String,
    /// Why
    #[arg(long)]
    reason: String,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the corrections, which is also what no subcommand does
    List {
        /// Only those whose edge starts or ends in this element
        name: Option<String>,
        /// Only those that no longer match anything
        #[arg(long)]
        unmatched: bool,
    },
    /// Leave out an edge that is wrong
    Reject(Edge),
    /// Vouch for an edge
    Confirm(Edge),
    /// Put in an edge that no scanned code shows
    Add(Edge),
    /// Leave out the warnings on a line
    Dismiss {
        /// As a warning names it, such as load.sql:12
        #[arg(value_name = "FILE:LINE")]
        place: String,
        /// Why
        #[arg(long)]
        reason: String,
        /// Only those with this code
        #[arg(long)]
        code: Option<String>,
        /// Only those of this scan
        #[arg(long)]
        scan: Option<String>,
    },
    /// Withdraw a correction
    Undo {
        /// As the list shows it
        id: String,
    },
    /// Print the corrections as a file, to be saved as lineal.corrections.json
    Export,
    /// Add the corrections of such a file, all or none
    Import { file: PathBuf },
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let action = args.action.unwrap_or(Action::List { name: None, unmatched: false });
    api::with(context, &args.target, async |api| {
        let (query, variables) = match &action {
            Action::List { name: None, unmatched } => (LIST, json!({"unmatched": unmatched.then_some(true)})),
            Action::List { name: Some(name), unmatched } => {
                (LIST, json!({"unmatched": unmatched.then_some(true), "element": api.resolve(name).await?.id}))
            }
            Action::Reject(edge) => (CORRECT, edge.variables("REJECT", api).await?),
            Action::Confirm(edge) => (CORRECT, edge.variables("CONFIRM", api).await?),
            Action::Add(edge) => (CORRECT, edge.variables("ADD", api).await?),
            Action::Dismiss { place, reason, code, scan } => {
                let parts = place.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse::<u32>().ok()?)));
                let (file, line) = parts.with_context(|| format!("Write {place:?} as FILE:LINE."))?;
                let file = file.replace('\\', "/");
                (DISMISS, json!({"file": file, "line": line, "code": code, "scan": scan, "reason": reason}))
            }
            Action::Import { file } => (IMPORT, json!({"text": text_of(file)?})),
            Action::Undo { id } => {
                ensure!(
                    api.ask::<bool>(UNDO, json!({ "id": id })).await?,
                    "There is no correction with the id {id:?}."
                );
                return Ok(output::records(context.format(), &[], &true.into())?);
            }
            Action::Export => {
                let text: String = api.ask(EXPORT, json!({})).await?;
                output::print(|out| out.write_all(text.as_bytes()))?;
                return Ok(ExitCode::SUCCESS);
            }
        };
        let answer: Value = api.ask(&format!("{query} {FIELDS}"), variables).await?;
        let rows = if answer.is_array() { answer.clone() } else { json!([answer]) };
        reports::print(
            context,
            &answer,
            &rows,
            &["id", "verdict", "subject", "reason", "updatedBy", "updatedAt", "problem"],
        )
    })
}

impl Edge {
    async fn variables(&self, verdict: &str, api: &Api) -> anyhow::Result<Value> {
        let (from, to) = (api.resolve(&self.from).await?.id, api.resolve(&self.to).await?.id);
        Ok(json!({"verdict": verdict, "from": from, "to": to, "reason": self.reason}))
    }
}

fn text_of(file: &Path) -> anyhow::Result<String> {
    Ok(lineal_readers::decode(&std::fs::read(file).with_context(|| format!("Cannot read {}", file.display()))?))
}

/// The flag of the commands that need no database.
#[derive(clap::Args)]
pub struct Honoured {
    /// A file from `lineal corrections export` to honour, besides any in the folders; may be repeated
    #[arg(long = "corrections", value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Honoured {
    pub fn read(&self) -> anyhow::Result<Vec<Correction>> {
        let mut all = Vec::new();
        for file in &self.files {
            all.extend(from_file(&text_of(file)?).map_err(|(_, fault)| anyhow!("{}: {fault}", file.display()))?);
        }
        Ok(all)
    }
}
