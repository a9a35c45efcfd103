//! `lineal login` and `lineal logout`.
//!
//! The browser does the signing in, and is sent on to a loopback port of this command with the provider's code. Only
//! this command has the secret that makes the code worth a session.

use std::collections::BTreeMap;
use std::io::{IsTerminal, stderr, stdin};
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Context as _, ensure};
use axum::Router;
use axum::extract::RawQuery;
use axum::routing::get;
use lineal_gateway::Http;
use reqwest::{Method, Url};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::api::Api;
use crate::data_folder::DataFolder;
use crate::output::{self, Format};
use crate::{Context, runtime};

const PATIENCE: Duration = Duration::from_mins(10);

#[derive(clap::Args)]
pub struct Args {
    /// The address of the lineal server
    #[arg(long, env = "LINEAL_SERVER", value_name = "URL")]
    server: String,
}

#[derive(Deserialize)]
struct Started {
    url: String,
    state: String,
    secret: String,
}

pub fn login(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let folder = DataFolder::open(&context.settings)?;
    let api = Api::remote(&args.server, String::new(), None, &context.settings)?;
    let session = runtime::block_on(sign_in(&api))?;
    folder.save_login(&api.url(""), session["token"].as_str().context("The server gave no token.")?)?;
    if context.format() != Format::Text {
        return Ok(output::records(context.format(), &["user", "expiresAt"], &without_token(session))?);
    }
    let (user, until) = (output::shown(&session["user"]), output::shown(&session["expiresAt"]));
    output::text(&format!("Signed in as {user} until {until}."))?;
    Ok(ExitCode::SUCCESS)
}

fn without_token(session: Value) -> Value {
    json!({"user": session["user"], "expiresAt": session["expiresAt"]})
}

async fn sign_in(api: &Api) -> anyhow::Result<Value> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let start = format!("auth/start?port={}", listener.local_addr()?.port());
    let Started { url, state, secret } = api.send(Method::POST, &start, None).await?.json().await?;
    let url = Url::parse(&url)?;
    ensure!(matches!(url.scheme(), "http" | "https"), "The server gave no web address to sign in at.");

    let (arrived, mut addresses) = mpsc::unbounded_channel();
    let pasted = arrived.clone();
    std::thread::spawn(move || stdin().lines().map_while(Result::ok).try_for_each(|line| pasted.send(line)));
    let receive = move |RawQuery(query): RawQuery| async move {
        let _ = arrived.send(format!("http://127.0.0.1/?{}", query.unwrap_or_default()));
        "You can close this page, and go back to the command line.\n"
    };
    let mut http = Http::default();
    http.serve(listener, None, Router::new().route("/lineal-login", get(receive)))?;
    output::note(&format!(
        "Sign in at\n\n    {url}\n\nA browser on another machine ends on a page that cannot be reached: paste that \
         page's address here."
    ));
    open_browser(&url);

    let answered = async {
        loop {
            let address = Url::parse(addresses.recv().await?.trim());
            let answer: BTreeMap<_, _> = address.iter().flat_map(|it| it.query_pairs().into_owned()).collect();
            if answer.get("state") == Some(&state) {
                return Some(json!(answer));
            }
            output::note("That is not the answer to this sign-in. Still waiting.");
        }
    };
    let answer = tokio::time::timeout(PATIENCE, answered).await.ok().flatten();
    let mut answer = answer.context("Nobody signed in within ten minutes.")?;
    http.stop(Duration::from_secs(1)).await;
    answer["secret"] = secret.into();
    Ok(api.send(Method::POST, "auth/finish", Some(answer)).await?.json().await?)
}

/// Only for somebody at a terminal. If it fails they still have the address.
fn open_browser(url: &Url) {
    let (program, arguments): (_, &[&str]) = match std::env::consts::OS {
        "windows" => ("rundll32", &["url.dll,FileProtocolHandler"]),
        "macos" => ("open", &[]),
        _ => ("xdg-open", &[]),
    };
    if stderr().is_terminal() {
        let mut command = Command::new(program);
        command.args(arguments).arg(url.as_str()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        drop(command.spawn());
    }
}

/// The sign-in is forgotten here even if the server cannot be told.
pub fn logout(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let folder = DataFolder::open(&context.settings)?;
    let api = Api::remote(&args.server, String::new(), None, &context.settings)?;
    let server = api.url("");
    let token = folder.login(&server).with_context(|| format!("You are not signed in to {server}."))?;
    folder.forget_login(&server)?;
    if let Err(error) = runtime::block_on(api.with_token(token).ask::<bool>("mutation { signOut }", json!({}))) {
        output::note(&format!("The sign-in is forgotten here, but was not ended on the server. {error}"));
    }
    Ok(ExitCode::SUCCESS)
}
