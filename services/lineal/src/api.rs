//! The GraphQL client, and the choice of a server for it.

use std::fmt;
use std::net::{Ipv4Addr, TcpListener};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, anyhow, bail, ensure};
use reqwest::{StatusCode, Url};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::backend::{Backend, Duty, Patience, gateway_settings};
use crate::data_folder::DataFolder;
use crate::settings::Settings;
use crate::{Context, runtime};

/// The exit code of a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// The flags of every command that uses the API.
#[derive(clap::Args)]
pub struct Target {
    /// The project [default: the default one]
    #[arg(long, global = true, display_order = 90)]
    project: Option<String>,
    /// The address of a lineal server, whose token is in LINEAL_TOKEN or from `lineal login` [default: this machine's]
    #[arg(long, global = true, env = "LINEAL_SERVER", value_name = "URL", display_order = 91)]
    server: Option<String>,
}

impl Target {
    /// Whether the server may be on another machine, and so cannot be given a path.
    pub fn is_remote(&self) -> bool {
        self.server.as_ref().is_some_and(|server| !server.is_empty())
    }
}

/// Runs `work` against `--server`, else the running `serve`, else a gateway that lives until `work` ends.
pub fn with(
    context: &Context,
    target: &Target,
    work: impl AsyncFnOnce(&Api) -> anyhow::Result<ExitCode>,
) -> anyhow::Result<ExitCode> {
    runtime::block_on(async {
        let mut own = None;
        let outcome = runtime::until_stopped(async { work(&connect(context, target, &mut own).await?).await }).await;
        if let Some(backend) = own {
            backend.stop().await;
        }
        outcome.unwrap_or(Ok(ExitCode::from(INTERRUPTED)))
    })
}

async fn connect(context: &Context, target: &Target, own: &mut Option<Backend>) -> anyhow::Result<Api> {
    let settings = &context.settings;
    let project = target.project.clone().or(settings.project.clone());
    let given_token =
        std::env::var("LINEAL_TOKEN").ok().map(|token| token.trim().to_owned()).filter(|it| !it.is_empty());
    if let Some(server) = target.server.as_ref().filter(|server| !server.is_empty()) {
        let api = Api::remote(server, String::new(), project, settings)?;
        let token = given_token.or_else(|| DataFolder::find(settings)?.login(&api.url("")));
        return Ok(
            api.with_token(token.context("--server needs a token: put it in LINEAL_TOKEN, or use `lineal login`.")?)
        );
    }
    let folder = DataFolder::open(settings)?;
    let token = given_token.map_or_else(|| folder.admin_token(), Ok)?;
    let duty = Duty::Passing(project.as_deref().unwrap_or(lineal_store::DEFAULT_PROJECT));
    let mut patience = Patience::default();
    loop {
        if let Some(url) = folder.running_server()? {
            let api = Api::new(&url, token.clone(), project.clone())?;
            if api.is_ready().await {
                return Ok(api);
            }
            patience.wait("Waiting for `lineal serve` to be ready").await;
        } else if let Some(backend) = Backend::try_start(settings, &folder, duty).await? {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            let url = format!("http://{}", listener.local_addr()?);
            own.insert(backend).serve(listener, gateway_settings(settings, folder.admin_token()?))?.set_ready();
            return Api::new(&url, token, project);
        } else {
            patience.wait_for_neo4j().await;
        }
    }
}

/// A gateway, as one caller in one project sees it.
#[derive(Clone)]
pub struct Api {
    http: reqwest::Client,
    base: Url,
    token: String,
    pub project: Option<String>,
}

impl Api {
    /// A gateway on this machine.
    pub fn new(server: &str, token: String, project: Option<String>) -> anyhow::Result<Api> {
        Api::remote(server, token, project, &Settings::default())
    }

    /// A gateway whose certificate may come from an authority that the settings name.
    pub fn remote(server: &str, token: String, project: Option<String>, settings: &Settings) -> anyhow::Result<Api> {
        let base = lineal_gateway::server_address(server.trim_end_matches('/').trim_end_matches("/graphql"));
        let base = base.context("The server's address must start with http:// or https://, and hold no ? or #.")?;
        ensure!(base.password().is_none(), "The server's address cannot hold a password: use LINEAL_TOKEN.");
        let builder = lineal_gateway::client_for(&base, settings.tls.ca_file.as_deref()).map_err(anyhow::Error::msg)?;
        Ok(Api { http: builder.connect_timeout(Duration::from_secs(10)).build()?, base, token, project })
    }

    pub fn with_token(self, token: String) -> Api {
        Api { token, ..self }
    }

    /// The address of `path` on the server, as people would open it.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base)
    }

    async fn is_ready(&self) -> bool {
        let answer = self.http.get(self.url("health")).timeout(Duration::from_secs(5)).send().await;
        answer.is_ok_and(|answer| answer.status().is_success())
    }

    /// Sends a request with the token. Any status but success is an error that says what the server said.
    pub async fn send(
        &self,
        method: reqwest::Method,
        path: &str,
        body: Option<Value>,
    ) -> anyhow::Result<reqwest::Response> {
        let mut request = self.http.request(method, self.url(path)).bearer_auth(&self.token);
        if let Some(body) = body {
            request = request.json(&body);
        }
        let response = request.send().await.map_err(|error| {
            let cause = anyhow::Error::from(error).root_cause().to_string();
            let advice =
                if cause.contains("UnknownIssuer") { " Name its authority in LINEAL_TLS__CA_FILE." } else { "" };
            anyhow!("Cannot reach the server at {}: {cause}.{advice}", self.base)
        })?;
        match response.status() {
            status if status.is_success() => Ok(response),
            StatusCode::UNAUTHORIZED => {
                bail!("The server at {} refused the token: check LINEAL_TOKEN, or use `lineal login`.", self.base)
            }
            status => match response.json::<Reply>().await {
                Ok(reply) if !reply.errors.is_empty() => Err(reply.refusal()),
                _ => bail!("The server at {} answered {status}.", self.base),
            },
        }
    }

    /// Runs a query or mutation that has one top-level field, and gives that field's value. `$project` is filled in.
    pub async fn ask<T: DeserializeOwned>(&self, query: &str, mut variables: Value) -> anyhow::Result<T> {
        variables["project"] = json!(self.project);
        let body = json!({"query": query, "variables": variables});
        let response = self.send(reqwest::Method::POST, "graphql", Some(body)).await?;
        let reply: Reply =
            response.json().await.map_err(|_| anyhow!("{} did not answer as lineal does.", self.base))?;
        if !reply.errors.is_empty() {
            return Err(reply.refusal());
        }
        let field = reply.data.into_iter().flatten().next().context("The server's answer is empty.")?.1;
        serde_json::from_str(field.get()).context("The server's answer is not as expected; is it another version?")
    }

    /// Says which scans are not current, since an answer from them looks as good as any other.
    pub async fn note_staleness(&self) {
        const SCANS: &str =
            "query($project: String) { freshness(project: $project) { scans { name state succeededAt } } }";
        let freshness: Value = self.ask(SCANS, json!({})).await.unwrap_or_default();
        for scan in freshness["scans"].as_array().into_iter().flatten().filter(|scan| scan["state"] != "FRESH") {
            let state = if scan["state"] == "OVERDUE" { "is overdue" } else { "did not succeed last time" };
            let since = scan["succeededAt"].as_str().map(|time| format!(", so this is as of {time}"));
            crate::output::note(&format!("warning: the scan {} {state}{}.", scan["name"], since.unwrap_or_default()));
        }
    }

    /// The one element that an id or the end of a dotted name stands for.
    pub async fn resolve(&self, name: &str) -> anyhow::Result<Element> {
        const RESOLVE: &str = "query($project: String, $name: String!) {
            resolve(project: $project, name: $name) { element { ...it } candidates { ...it } suggestions { ...it } }
        }
        fragment it on Element { id name kind path }";

        #[derive(Deserialize)]
        struct Resolution {
            element: Option<Element>,
            candidates: Vec<Element>,
            suggestions: Vec<Element>,
        }

        let Resolution { element, candidates, suggestions } = self.ask(RESOLVE, json!({ "name": name })).await?;
        match element {
            Some(element) => Ok(element),
            None if !candidates.is_empty() => bail!("{name:?} is ambiguous. Name one of these:{}", list(&candidates)),
            None if !suggestions.is_empty() => bail!("Nothing is named {name:?}. Did you mean:{}", list(&suggestions)),
            None => bail!("Nothing is named {name:?}. Try `lineal search`, or scan the folder that defines it."),
        }
    }
}

/// One line each, with the id where the path alone would not tell two apart.
fn list(elements: &[Element]) -> String {
    let line = |Element { id, kind, path, .. }: &Element| {
        let twins = elements.iter().filter(|other| other.path.ends_with(path.as_str())).count() > 1;
        format!("\n  {path} ({kind}){}", if twins { format!("  id: {id}") } else { String::new() })
    };
    elements.iter().map(line).collect()
}

#[derive(Deserialize)]
struct Reply {
    data: Option<std::collections::BTreeMap<String, Box<RawValue>>>,
    #[serde(default)]
    errors: Vec<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl Reply {
    fn refusal(self) -> anyhow::Error {
        anyhow!(self.errors.into_iter().map(|error| error.message).collect::<Vec<_>>().join("\n"))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Element {
    pub id: String,
    pub name: String,
    pub kind: String,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
}

#[derive(Serialize, Deserialize)]
pub struct Location {
    pub scan: String,
    pub file: String,
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
