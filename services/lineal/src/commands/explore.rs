//! `lineal explore` and `lineal view`: lineage through a filter, and filters under a name.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::reports::{self, EDGES};
use crate::Context;
use crate::api::{self, Target};
use crate::output::{self, Format};

const VIEWS: &str = "query($project: String) { views(project: $project) { id name description owner shared } }";
const SAVE: &str = "mutation($project: String, $name: String!, $filter: ViewFilterInput!, $description: String, $shared: Boolean) {
    saveView(project: $project, name: $name, filter: $filter, description: $description, shared: $shared) { id name shared }
}";
const DELETE: &str = "mutation($project: String, $id: ID!) { deleteView(project: $project, id: $id) }";

/// The fields of a view's filter.
#[derive(clap::Args)]
pub struct Filter {
    /// Which way to go [default: both]
    #[arg(long, value_parser = ["upstream", "downstream", "both"])]
    direction: Option<String>,
    /// The most steps to take [default: any]
    #[arg(long)]
    depth: Option<u32>,
    /// How coarse the answer is [default: as the subject]
    #[arg(long, value_parser = ["system", "object", "part", "member"])]
    pub level: Option<String>,
    /// Follow filters, joins, groups and sorts [default: downstream only]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub influences: Option<bool>,
    /// Leave out this kind, and bridge the paths across it; may be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    hide: Vec<String>,
    /// Follow or list only this type of edge, such as derives or links_to; may be repeated
    #[arg(long = "edge", value_name = "TYPE", value_delimiter = ',')]
    edges: Vec<String>,
    /// Show only what this scan defines
    #[arg(long)]
    pub scan: Option<String>,
    /// Show only what this folder of a scan defines
    #[arg(long)]
    folder: Option<String>,
    /// Show the visuals and other parts of objects
    #[arg(long)]
    components: bool,
    /// Also list what the answer links to
    #[arg(long)]
    hyperlinks: bool,
}

impl Filter {
    /// A `ViewFilterInput` with the fields that were given.
    pub fn json(&self) -> serde_json::Map<String, Value> {
        let upper = |value: &String| value.to_uppercase();
        let fields = [
            ("direction", json!(self.direction.as_ref().map(upper))),
            ("depth", json!(self.depth)),
            ("level", json!(self.level.as_ref().map(upper))),
            ("influences", json!(self.influences)),
            ("hiddenKinds", json!(self.hide)),
            ("edgeTypes", self.edges.iter().map(upper).collect()),
            ("scan", json!(self.scan)),
            ("folder", json!(self.folder)),
            ("components", json!(self.components.then_some(true))),
            ("hyperlinks", json!(self.hyperlinks.then_some(true))),
        ];
        let given = fields.into_iter().filter(|(_, value)| !value.is_null() && *value != json!([]));
        given.map(|(name, value)| (name.into(), value)).collect()
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// The end of a dotted name, or an element's id
    name: String,
    /// A saved or built-in view; `lineal view list` shows them
    #[arg(long)]
    view: Option<String>,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let filter = Value::from(args.filter.json()).to_string();
    let parameters = vec![("id", Some(args.name)), ("view", args.view), ("filter", Some(filter))];
    reports::show(context, &args.target, "lineage", parameters, EDGES)
}

#[derive(clap::Args)]
pub struct ViewArgs {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the views that you can use
    List,
    /// Save a filter under a name, in place of your view of that name
    Save {
        name: String,
        /// What it is for
        #[arg(long)]
        description: Option<String>,
        /// Let everyone in the project use it
        #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
        shared: Option<bool>,
        #[command(flatten)]
        filter: Box<Filter>,
    },
    /// Delete a view
    Delete { name: String },
}

pub fn view(args: ViewArgs, context: &Context) -> anyhow::Result<ExitCode> {
    api::with(context, &args.target, async |api| {
        let (answer, done): (Value, _) = match &args.action {
            Action::List => {
                let views: Value = api.ask(VIEWS, json!({})).await?;
                return reports::print(context, &views, &views, &["name", "owner", "shared", "description"]);
            }
            Action::Save { name, description, shared, filter } => {
                let variables =
                    json!({"name": name, "filter": filter.json(), "description": description, "shared": shared});
                (api.ask(SAVE, variables).await?, format!("Saved the view {name:?}."))
            }
            Action::Delete { name } => {
                (api.ask(DELETE, json!({"id": name})).await?, format!("Deleted the view {name:?}."))
            }
        };
        if context.format() == Format::Json {
            output::json(&answer)?
        } else {
            output::text(&done)?
        }
        Ok(ExitCode::SUCCESS)
    })
}
