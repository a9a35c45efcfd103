//! `lineal serve`: gateway and worker in one process.

use std::future::pending;
use std::io::{ErrorKind, IsTerminal, stdout};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{anyhow, bail};
use axum::http::{StatusCode, header};
use serde_json::json;

use crate::api::Api;
use crate::backend::{Backend, Http};
use crate::data_folder::DataFolder;
use crate::output::{self, Format};
use crate::scanning::{self, Plan, Reading};
use crate::watch::Watch;
use crate::{Context, runtime};

#[derive(clap::Args)]
pub struct Args {
    /// Folders or files to scan first [default: scan.paths of the settings]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The address and port to listen on [default: 127.0.0.1:4800]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// The project to scan the paths into [default: the default one]
    #[arg(long)]
    project: Option<String>,
    /// Scan even if that finds nothing, or would remove most of what the scan held
    #[arg(long)]
    force: bool,
    /// Scan the paths again whenever their files change
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let settings = &context.settings;
    let configured = args.paths.is_empty() && settings.scan.at_start;
    let paths = scanning::resolve(if configured { &settings.scan.paths } else { &args.paths })?;
    let (reading, mappings) = (args.reading.or(&settings.scan), settings.mappings_besides(&paths));
    let plan = Plan { paths, name: None, reading, mappings, force: args.force, clear: settings.scan.clear_before };

    let listener = bind(&args.listen.unwrap_or_else(|| settings.listen()))?;
    let url = format!("http://{}", reachable(listener.local_addr()?));
    let folder = DataFolder::open(settings)?;
    let announcement = folder.announce(&url)?;
    if announcement.is_none() && settings.neo4j.uri.is_none() {
        let other = folder.running_server()?.unwrap_or_default();
        bail!("lineal already serves this data folder at {other}: use it, or set LINEAL_DATA_DIR to another folder.");
    }
    let watch = args.watch.then(|| Watch::new(&plan.paths, folder.path())).transpose()?;
    let token = folder.admin_token()?;
    let api = Api::new(&url, token.clone(), args.project.or(settings.project.clone()))?;

    runtime::block_on(async {
        let mut backend = None;
        let outcome = runtime::until_stopped(async {
            let starting = Http::start(listener.try_clone()?, starting_page())?;
            let backend = backend.insert(Backend::start(settings, &folder).await?);
            starting.stop().await;
            let gateway = backend.serve(listener, settings, token.clone(), &plan.paths)?;
            // What was stored before is still worth serving, so a scan that fails does not end the server.
            for run in plan.run(&api).await? {
                output::note(&run.to_string());
                run.failure().iter().for_each(|failure| output::note(failure));
            }
            gateway.set_ready();
            greet(&url, &token, &folder, context)?;
            if let Some(watch) = &watch {
                watch.rescan(plan, &api).await;
            }
            pending().await
        })
        .await;
        if let Some(backend) = backend {
            backend.stop().await;
        }
        outcome.unwrap_or(Ok(ExitCode::SUCCESS))
    })
}

fn bind(address: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => {
            anyhow!("The port of {address} is already in use: stop the other program, or choose another with --listen.")
        }
        ErrorKind::InvalidInput => {
            anyhow!("Cannot listen on {address:?}: give an address and a port, such as 127.0.0.1:4800.")
        }
        _ => anyhow!("Cannot listen on {address}: {error}."),
    })
}

/// An address that this machine can connect to, which "every interface" is not.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}

/// Answers while Neo4j starts, so that health checks and browsers are not left hanging.
fn starting_page() -> axum::Router {
    let headers = [(header::CONNECTION, "close"), (header::RETRY_AFTER, "2"), (header::REFRESH, "2")];
    axum::Router::new().fallback((StatusCode::SERVICE_UNAVAILABLE, headers, "lineal is starting.\n"))
}

/// The token is in the fragment, which a browser sends to no server and so puts in no access log.
fn greet(url: &str, token: &str, folder: &DataFolder, context: &Context) -> std::io::Result<()> {
    let link = format!("{url}/#token={token}");
    if context.format() == Format::Json {
        return output::json(&json!({"url": url, "signIn": link, "tokenFile": folder.token_file()}));
    }
    let stop = if stdout().is_terminal() { "\nPress Ctrl-C to stop." } else { "" };
    output::text(&format!("lineal is ready. Sign in at\n\n    {link}\n\nThe API is at {url}/graphql.{stop}"))
}
