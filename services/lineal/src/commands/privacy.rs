//! `lineal privacy`.

use std::process::ExitCode;

use serde_json::{Value, json};

use crate::Context;
use crate::api::{self, Api, Target};
use crate::output::{self, Format, list, shown};

const PAGE: usize = 500;
const REPORT: &str = "query($project: String, $kinds: [String!], $least: PrivacyClass!, $first: Int!, $offset: Int!) {
    personalData(project: $project, kinds: $kinds, atLeast: $least, first: $first, offset: $offset) {
        objects {
            class basis element { id kind path } path { element { name } } memberCount(atLeast: $least)
            members(atLeast: $least, first: 1000) { class basis semanticType element { id name path } }
        }
    }
}";
const SHOW: &str = "query($project: String, $id: ID!) {
    privacy(project: $project, id: $id) {
        ...it path { ...it } members(first: 10000) { ...it } ruling { class semanticType anonymous note updatedBy updatedAt }
    }
}
fragment it on Privacy { class basis semanticType element { id kind path } }";
const RULINGS: &str = "query($project: String) {
    privacyRulings(project: $project) { id path class semanticType anonymous note updatedBy updatedAt }
}";
const RULE: &str =
    "mutation($project: String, $id: ID!, $class: PrivacyClass, $type: SemanticType, $anonymous: Boolean!,
                             $note: String) {
    rulePrivacy(project: $project, id: $id, class: $class, semanticType: $type, anonymous: $anonymous, note: $note)
}";
const WITHDRAW: &str = "mutation($project: String, $id: ID!) { withdrawPrivacyRuling(project: $project, id: $id) }";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// List objects of these kinds, such as table,file, or `all` [default: reports and dashboards]
    #[arg(long, value_delimiter = ',')]
    kind: Option<Vec<String>>,
    /// The least class to list
    #[arg(long, default_value = "private", value_parser = ["candidate", "private", "sensitive"])]
    at_least: String,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show an element's class, and the path by which it gets it
    Show { name: String },
    /// Overrule the classifier on a column, or say that the data is made anonymous there
    #[command(group = clap::ArgGroup::new("word").required(true).multiple(true))]
    Rule {
        name: String,
        /// Its own class. A graver one from upstream still holds
        #[arg(long, group = "word", value_parser = ["none", "candidate", "private", "sensitive"])]
        class: Option<String>,
        /// What it holds, such as email, phone, person_name or national_id
        #[arg(long = "type", group = "word", value_name = "TYPE")]
        semantic_type: Option<String>,
        /// No class from upstream reaches it or passes through it
        #[arg(long, group = "word")]
        anonymous: bool,
        /// Why
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
    /// Withdraw the ruling on a column
    Withdraw { name: String },
    /// List what stewards have ruled
    Rulings,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let format = context.format();
    api::with(context, &args.target, async |api| match &args.command {
        None => report(api, &args, format).await,
        Some(Command::Show { name }) => show(api, &api.resolve(name).await?.id, format).await,
        Some(Command::Rule { name, class, semantic_type, anonymous, note }) => {
            let id = api.resolve(name).await?.id;
            let [class, found] = [class, semantic_type].map(|name| name.as_deref().map(str::to_uppercase));
            let ruling = json!({"id": id, "class": class, "type": found, "anonymous": anonymous, "note": note});
            api.ask::<bool>(RULE, ruling).await?;
            show(api, &id, format).await
        }
        Some(Command::Withdraw { name }) => {
            // A column that has vanished is known only by its ruling.
            let rulings: Vec<Value> = api.ask(RULINGS, json!({})).await?;
            let id = match rulings.iter().find(|ruling| ruling["id"] == *name || ruling["path"] == *name) {
                Some(ruling) => shown(&ruling["id"]),
                None => api.resolve(name).await?.id,
            };
            Ok(output::records(format, &[], &api.ask(WITHDRAW, json!({"id": id})).await?)?)
        }
        Some(Command::Rulings) => {
            let columns = ["path", "class", "semanticType", "anonymous", "updatedBy", "updatedAt", "note"];
            Ok(output::records(format, &columns, &api.ask(RULINGS, json!({})).await?)?)
        }
    })
}

fn word(name: &Value) -> String {
    shown(name).to_lowercase()
}

async fn report(api: &Api, args: &Args, format: Format) -> anyhow::Result<ExitCode> {
    let kinds = args.kind.as_deref().map(|kinds| if kinds == ["all"] { &[] } else { kinds });
    let mut objects = Vec::new();
    loop {
        let asked =
            json!({"kinds": kinds, "least": args.at_least.to_uppercase(), "first": PAGE, "offset": objects.len()});
        let page: Value = api.ask(REPORT, asked).await?;
        objects.extend_from_slice(list(&page["objects"]));
        if list(&page["objects"]).len() < PAGE {
            break;
        }
    }
    let row = |object: &Value| {
        let name = |privacy: &Value| shown(&privacy["element"]["name"]);
        let mut names: Vec<String> = list(&object["members"]).iter().map(name).collect();
        names.extend((object["memberCount"] != names.len()).then(|| "…".into()));
        names.extend(list(&object["path"]).iter().nth_back(1).map(|inner| format!("embeds {}", name(inner))));
        [word(&object["class"]), shown(&object["element"]["kind"]), shown(&object["element"]["path"]), names.join(", ")]
    };
    match format {
        Format::Json => output::json(&objects)?,
        _ => output::table(format, ["class", "kind", "path", "members"], objects.iter().map(row))?,
    }
    if objects.is_empty() {
        output::note("No personal data is known to reach such an object.");
    }
    Ok(ExitCode::SUCCESS)
}

async fn show(api: &Api, id: &str, format: Format) -> anyhow::Result<ExitCode> {
    let privacy: Value = api.ask(SHOW, json!({"id": id})).await?;
    if format == Format::Json {
        output::json(&privacy)?;
        return Ok(ExitCode::SUCCESS);
    }
    // The path ends in the element itself.
    let before = list(&privacy["path"]).split_last().map_or(&[][..], |(_, before)| before);
    let rows = before.iter().chain([&privacy]).chain(list(&privacy["members"]));
    let row =
        |it: &Value| [word(&it["class"]), word(&it["basis"]), word(&it["semanticType"]), shown(&it["element"]["path"])];
    output::table(format, ["class", "basis", "type", "path"], rows.map(row))?;
    if let ruling @ Value::Object(_) = &privacy["ruling"] {
        let said = if ruling["anonymous"] == true { "made anonymous here".into() } else { word(&ruling["class"]) };
        output::note(&format!("Ruled by {}: {said}. {}", shown(&ruling["updatedBy"]), shown(&ruling["note"])));
        if privacy["basis"] == "DERIVED" {
            output::note("Its class comes from upstream, and only --anonymous stops that.");
        }
    }
    Ok(ExitCode::SUCCESS)
}
