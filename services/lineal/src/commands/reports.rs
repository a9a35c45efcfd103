//! `lineal flow`, `map`, `usage`, `dependencies` and `overview`. Each prints the export of that name, so none has a limit.

use std::process::ExitCode;

use serde_json::Value;

use crate::Context;
use crate::api::{self, Api, Target};
use crate::output::{self, Format};

/// Names and values for an export's address. One with no value is left out.
pub type Parameters = Vec<(&'static str, Option<String>)>;

/// The table of an export to print, and which of its columns.
pub type Table = (&'static str, &'static [&'static str]);

pub const EDGES: Table = ("edges", &["from_path", "type", "to_path", "role", "process", "file", "line"]);
const OBJECTS: Table = ("elements", &["kind", "path", "file"]);

#[derive(clap::Subcommand)]
pub enum Report {
    /// Show the steps from one element to another
    Flow {
        /// Where the data starts
        #[arg(value_name = "SOURCE")]
        from: String,
        /// Where it arrives
        #[arg(value_name = "TARGET")]
        to: String,
        /// How coarse the steps are [default: as the finer of the two]
        #[arg(long, value_parser = ["system", "object", "part", "member"])]
        level: Option<String>,
        /// Follow filters, joins, groups and sorts too
        #[arg(long)]
        influences: bool,
        #[command(flatten)]
        target: Target,
    },
    /// List the sources and targets that lineage connects
    Map {
        #[command(flatten)]
        sides: Sides,
        /// Follow filters, joins, groups and sorts too
        #[arg(long)]
        influences: bool,
        #[command(flatten)]
        target: Target,
    },
    /// Count and list the objects that use any of these tables or columns
    Usage {
        #[arg(required = true)]
        names: Vec<String>,
        #[command(flatten)]
        target: Target,
    },
    /// List the objects that a report, or anything else, depends on
    Dependencies {
        name: String,
        #[command(flatten)]
        target: Target,
    },
    /// Show the flows between systems
    Overview {
        /// Show each schema apart from its database
        #[arg(long)]
        schemas: bool,
        #[command(flatten)]
        target: Target,
    },
}

/// The two sides of a lineage map.
#[derive(clap::Args)]
pub struct Sides {
    /// The source, or what holds the sources [default: the whole project]
    #[arg(long = "source", value_name = "NAME")]
    from: Option<String>,
    /// The target, or what holds the targets [default: the whole project]
    #[arg(long = "target", value_name = "NAME")]
    to: Option<String>,
    /// The kind of the sources, such as column; may be repeated
    #[arg(long, value_name = "KIND")]
    source_kind: Vec<String>,
    /// The kind of the targets, such as report; may be repeated
    #[arg(long, value_name = "KIND")]
    target_kind: Vec<String>,
}

impl Sides {
    pub fn parameters(self) -> Parameters {
        let kinds = |kinds: Vec<String>| (!kinds.is_empty()).then(|| kinds.join(","));
        vec![
            ("source", self.from),
            ("target", self.to),
            ("sourceKinds", kinds(self.source_kind)),
            ("targetKinds", kinds(self.target_kind)),
        ]
    }
}

pub fn run(report: Report, context: &Context) -> anyhow::Result<ExitCode> {
    let flag = |name, on: bool| (name, on.then(|| "true".to_owned()));
    match report {
        Report::Flow { from, to, level, influences, target } => {
            let parameters =
                vec![("source", Some(from)), ("target", Some(to)), ("level", level), flag("influences", influences)];
            show(context, &target, "flow", parameters, EDGES)
        }
        Report::Map { sides, influences, target } => {
            let parameters = [sides.parameters(), vec![flag("influences", influences)]].concat();
            show(
                context,
                &target,
                "map",
                parameters,
                ("pairs", &["source_kind", "source_path", "target_kind", "target_path", "distance"]),
            )
        }
        Report::Usage { names, target } => {
            show(context, &target, "usage", names.into_iter().map(|name| ("id", Some(name))).collect(), OBJECTS)
        }
        Report::Dependencies { name, target } => {
            show(context, &target, "dependencies", vec![("id", Some(name))], OBJECTS)
        }
        Report::Overview { schemas, target } => {
            let table: Table = ("edges", &["from_path", "type", "to_path", "count", "process"]);
            show(context, &target, "overview", vec![flag("schemas", schemas)], table)
        }
    }
}

pub async fn download(api: &Api, file: &str, parameters: &Parameters) -> anyhow::Result<reqwest::Response> {
    let mut url = reqwest::Url::parse(&api.url(""))?;
    let given = parameters.iter().map(|(name, value)| (*name, value)).chain([("project", &api.project)]);
    url.query_pairs_mut().extend_pairs(given.filter_map(|(name, value)| Some((name, value.as_ref()?))));
    api.send(reqwest::Method::GET, &format!("export/{file}?{}", url.query().unwrap_or_default()), None).await
}

pub fn show(
    context: &Context,
    target: &Target,
    export: &str,
    parameters: Parameters,
    table: Table,
) -> anyhow::Result<ExitCode> {
    api::with(context, target, async |api| {
        api.note_staleness().await;
        let answer: Value = download(api, &format!("{export}.json"), &parameters).await?.json().await?;
        let code = print(context, &answer, &answer[table.0], table.1)?;
        if table == OBJECTS && context.format() == Format::Text {
            let objects = answer[table.0].as_array().map_or(&[][..], Vec::as_slice);
            let kinds = objects.chunk_by(|one, other| one["kind"] == other["kind"]);
            let counts: Vec<String> =
                kinds.map(|alike| format!("{}: {}", text(&alike[0]["kind"]), alike.len())).collect();
            output::note(&counts.join(", "));
        }
        Ok(code)
    })
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// Prints all of `answer` as JSON, or else these columns of its `rows`.
pub fn print(context: &Context, answer: &Value, rows: &Value, columns: &[&str]) -> anyhow::Result<ExitCode> {
    let rows = rows.as_array().map_or(&[][..], Vec::as_slice);
    let cells = rows.iter().map(|row| columns.iter().map(|&name| text(&row[name])).collect::<Vec<_>>());
    match context.format() {
        Format::Json => output::json(answer)?,
        Format::Text if rows.is_empty() => output::note("There are none."),
        format => output::table(format, columns.iter().copied(), cells)?,
    }
    Ok(ExitCode::SUCCESS)
}
