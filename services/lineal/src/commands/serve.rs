//! `lineal serve`: gateway and worker in one process.

use std::future::pending;
use std::io::{ErrorKind, IsTerminal, stdout};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{anyhow, bail};
use axum::http::{StatusCode, header};
use lineal_gateway::{Http, Provider, Tls};
use serde_json::json;

use crate::api::Api;
use crate::backend::{Backend, gateway_settings};
use crate::data_folder::DataFolder;
use crate::output::{self, Format};
use crate::scanning::{self, Plan, Reading};
use crate::settings::Settings;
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
    let certificate = match (&settings.tls.certificate, &settings.tls.key) {
        (Some(certificate), Some(key)) => Some((certificate, key)),
        (None, None) => None,
        _ => bail!("Set both tls.certificate and tls.key."),
    };
    // The certificate is not for 127.0.0.1, so this machine's commands get a loopback port of their own.
    let plain = certificate.map(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).transpose()?;
    let local = format!("http://{}", reachable(plain.as_ref().unwrap_or(&listener).local_addr()?));
    let folder = DataFolder::open(settings)?;
    let api_settings = api_settings(settings, &listener, &folder, &plan.paths)?;
    let url = match &api_settings.public_url {
        Some(url) => url.as_str().trim_end_matches('/').to_owned(),
        None if plain.is_some() => format!("https://{}", reachable(listener.local_addr()?)),
        None => local.clone(),
    };
    let announcement = folder.announce(&local)?;
    if announcement.is_none() && settings.neo4j.uri.is_none() {
        let other = folder.running_server()?.unwrap_or_default();
        bail!("lineal already serves this data folder at {other}: use it, or set LINEAL_DATA_DIR to another folder.");
    }
    let watch = args.watch.then(|| Watch::new(&plan.paths, folder.path())).transpose()?;
    let token = folder.admin_token()?;
    let api = Api::new(&local, api_settings.token.clone(), args.project.or(settings.project.clone()))?;

    runtime::block_on(async {
        let mut backend = None;
        let outcome = runtime::until_stopped(async {
            let tls = match certificate {
                Some((certificate, key)) => Some(Tls::load(certificate, key).await.map_err(anyhow::Error::msg)?),
                None => None,
            };
            let mut starting = Http::default();
            starting.serve(listener.try_clone()?, tls.as_ref(), starting_page())?;
            let backend = backend.insert(Backend::start(settings, &folder).await?);
            starting.stop(Duration::from_secs(1)).await;
            let gateway = backend.gateway(api_settings);
            backend.http.serve(listener, tls.as_ref(), gateway.router())?;
            if let Some(plain) = plain {
                backend.http.serve(plain, None, gateway.router())?;
            }
            // What was stored before is still worth serving, so a scan that fails does not end the server.
            for run in plan.run(&api).await? {
                tracing::info!("{run}");
                run.failure().iter().for_each(|failure| tracing::warn!("{failure}"));
            }
            gateway.set_ready();
            gateway.rehearse();
            greet(&url, &token, &folder, context)?;
            if let Some(watch) = &watch {
                watch.rescan(plan, &api).await;
            }
            pending().await
        })
        .await;
        if let Some(mut backend) = backend {
            backend.drain(settings).await;
            backend.stop().await;
        }
        outcome.unwrap_or(Ok(ExitCode::SUCCESS))
    })
}

/// The folders that the server was started to scan are allowed by that.
fn api_settings(
    settings: &Settings,
    listener: &TcpListener,
    folder: &DataFolder,
    scanned: &[PathBuf],
) -> anyhow::Result<lineal_gateway::Settings> {
    // The server's own scans use a token that only it knows, so that they go on when the administrator's is replaced.
    let mut api = gateway_settings(settings, [(); 4].map(|()| lineal_store::keys::random_id()).concat());
    api.token_file = Some(folder.token_file());
    api.public_url = settings.public_url()?;
    let provider = Provider::new(&settings.oidc, api.public_url.as_ref(), settings.tls.ca_file.as_deref());
    api.provider = provider.map_err(anyhow::Error::msg)?.map(lineal_store::Opaque::new);
    api.allowed_folders.extend_from_slice(scanned);
    api.admin_token_scans_anywhere &= api.public_url.is_none() && listener.local_addr()?.ip().is_loopback();
    Ok(api)
}

pub fn bind(address: &str) -> anyhow::Result<TcpListener> {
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
