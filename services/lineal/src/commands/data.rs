//! `lineal data`: the profile that an agent has stored.

use std::process::ExitCode;

use anyhow::Context as _;
use serde_json::{Value, json};

use crate::Context;
use crate::api::{self, Target};
use crate::output::{self, Format, shown};

const PROFILE: &str = "query($project: String, $id: ID!) {
    profile(project: $project, id: $id) {
        agent profiledAt rows rowsExact sampledRows warnings period { column from to } area { bounds countries regions }
        columns {
            name id type semanticType class count nulls invalid distinct length patterns { value count } chart withheld
            exact { counts distinct quantiles histogram frequent patterns }
            values {
                min max mean deviation quantiles { percent value } histogram { from to count }
                top { value count } bottom { value count } frequent { value count }
            }
        }
    }
}";
/// Each title, and where a column's profile has it.
const COLUMNS: [(&str, &str); 11] = [
    ("column", "/name"),
    ("type", "/type"),
    ("semantic_type", "/semanticType"),
    ("privacy", "/class"),
    ("count", "/count"),
    ("nulls", "/nulls"),
    ("distinct", "/distinct"),
    ("min", "/values/min"),
    ("max", "/values/max"),
    ("mean", "/values/mean"),
    ("withheld", "/withheld"),
];

#[derive(clap::Args)]
pub struct Args {
    /// A table, file, sheet or column: its id, or the end of its dotted name
    name: String,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    api::with(context, &args.target, async |api| {
        let element = api.resolve(&args.name).await?;
        let profile: Option<Value> = api.ask(PROFILE, json!({"id": element.id})).await?;
        let profile =
            profile.with_context(|| format!("No agent has profiled {}. See `lineal agent`.", element.path))?;
        let format = context.format();
        if format == Format::Text {
            output::text(&heading(&profile))?;
        }
        if format == Format::Json {
            output::json(&profile)?;
        } else {
            let header = COLUMNS.iter().map(|(title, _)| *title).chain(["estimated"]);
            output::table(format, header, output::list(&profile["columns"]).iter().map(|column| row(column, format)))?;
        }
        output::list(&profile["warnings"]).iter().for_each(|it| output::note(&format!("warning: {}", shown(it))));
        Ok(ExitCode::SUCCESS)
    })
}

fn heading(profile: &Value) -> String {
    let about = if profile["rowsExact"] == true { "" } else { "About " };
    let (agent, time) = (shown(&profile["agent"]), shown(&profile["profiledAt"]));
    let mut heading = format!("{about}{} rows, profiled by {agent} at {time}", profile["rows"]);
    heading
        .extend(profile["sampledRows"].as_u64().map(|rows| format!("\nThe figures describe a sample of {rows} rows")));
    if let period @ Value::Object(_) = &profile["period"] {
        let [from, to, column] = ["from", "to", "column"].map(|name| shown(&period[name]));
        heading += &format!("\nPeriod: {from} to {to} ({column})");
    }
    heading
}

fn row(column: &Value, format: Format) -> Vec<String> {
    let cell = |&(title, place): &(&str, &str)| match column.pointer(place).unwrap_or(&Value::Null) {
        Value::Number(mean) if title == "mean" && format == Format::Text => {
            format!("{:.3}", mean.as_f64().unwrap_or_default())
        }
        name if matches!(title, "semantic_type" | "privacy" | "withheld") => shown(name).to_lowercase(),
        value => shown(value),
    };
    let estimated: Vec<&str> = ["counts", "distinct"].into_iter().filter(|it| column["exact"][it] == false).collect();
    COLUMNS.iter().map(cell).chain([estimated.join(" ")]).collect()
}
