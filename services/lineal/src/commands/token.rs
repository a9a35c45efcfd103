//! `lineal token`.

use std::process::ExitCode;

use anyhow::{Context as _, ensure};
use serde_json::{Value, json};

use crate::api::{self, Api, Target};
use crate::data_folder::DataFolder;
use crate::output::{self, Format};
use crate::{Context, runtime};

const CREATE: &str =
    "mutation($project: String, $name: String!, $days: Int!, $user: String, $scan: String, $events: Boolean!) {
    createToken(project: $project, name: $name, days: $days, user: $user, scan: $scan, events: $events) {
        secret token { id expiresAt }
    }
}";
/// Only a token for one task has a project.
const CREATE_WHOLE: &str = "mutation($name: String!, $days: Int!, $user: String) {
    createToken(name: $name, days: $days, user: $user) { secret token { id expiresAt } }
}";
const LIST: &str = "query($user: String) { tokens(user: $user) { id name kind project scan expiresAt } }";
const REVOKE: &str = "mutation($id: ID!) { revokeToken(id: $id) }";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a token and print it, this once
    Create {
        /// What it is for
        name: String,
        /// How long it lasts
        #[arg(long, default_value_t = 90)]
        days: u32,
        /// Whose it is [default: yours]
        #[arg(long)]
        user: Option<String>,
        /// Limit it to updating this scan of the project
        #[arg(long, conflicts_with = "events")]
        scan: Option<String>,
        /// Limit it to posting OpenLineage events to the project
        #[arg(long)]
        events: bool,
    },
    /// List tokens and sign-ins
    List {
        /// Whose [default: yours]
        #[arg(long)]
        user: Option<String>,
    },
    /// End a token at once
    Revoke { id: String },
    /// Use up an invitation link, and print the token for LINEAL_TOKEN
    Accept { link: String },
    /// On the server: replace the administrator's token, and print the new one
    Recover,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let format = context.format();
    let (query, variables, columns): (_, _, &[&str]) = match &args.action {
        Action::Accept { link } => return runtime::block_on(accept(link, context)),
        Action::Recover => return recover(&args.target, context),
        Action::Create { name, days, user, scan, events } => {
            let query = if scan.is_some() || *events { CREATE } else { CREATE_WHOLE };
            (query, json!({"name": name, "days": days, "user": user, "scan": scan, "events": events}), &[])
        }
        Action::List { user } => {
            (LIST, json!({ "user": user }), &["id", "name", "kind", "project", "scan", "expiresAt"])
        }
        Action::Revoke { id } => (REVOKE, json!({ "id": id }), &[]),
    };
    api::with(context, &args.target, async |api| {
        let answer: Value = api.ask(query, variables).await?;
        match answer.get("secret") {
            Some(secret) => print_secret(
                format,
                json!({"token": secret, "id": answer["token"]["id"], "expiresAt": answer["token"]["expiresAt"]}),
            ),
            None => Ok(output::records(format, columns, &answer)?),
        }
    })
}

/// Whoever can write the data folder is the administrator, so this asks for no token.
fn recover(target: &Target, context: &Context) -> anyhow::Result<ExitCode> {
    ensure!(!target.is_remote(), "Run this on the server itself, as the account that runs lineal, with no --server.");
    let folder = DataFolder::open(&context.settings)?;
    let (token, file) = (folder.replace_admin_token()?, folder.token_file());
    if context.format() != Format::Text {
        return Ok(output::records(context.format(), &["token", "file"], &json!({"token": token, "file": file}))?);
    }
    output::text(&token)?;
    output::note(&format!("It is in {}, and the one before it has ended.", file.display()));
    if folder.running_server()?.is_none() {
        output::note("No server is running in that folder. If yours is, set LINEAL_DATA_DIR to its data folder.");
    }
    Ok(ExitCode::SUCCESS)
}

async fn accept(link: &str, context: &Context) -> anyhow::Result<ExitCode> {
    let (server, invitation) =
        link.trim().split_once("#invite=").context("Give the whole link, with #invite= in it.")?;
    let api = Api::remote(server, invitation.into(), None, &context.settings)?;
    let response = api.send(reqwest::Method::POST, "auth/accept", None).await;
    print_secret(context.format(), response.context("The invitation may be used or too old")?.json().await?)
}

/// As text it is alone on standard output, so that a script can capture it.
fn print_secret(format: Format, record: Value) -> anyhow::Result<ExitCode> {
    if format != Format::Text {
        return Ok(output::records(format, &["token", "expiresAt"], &record)?);
    }
    output::text(&output::shown(&record["token"]))?;
    output::note(&format!("It is good until {}, and cannot be shown again.", output::shown(&record["expiresAt"])));
    Ok(ExitCode::SUCCESS)
}
