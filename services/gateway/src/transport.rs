//! How requests travel: listening with or without TLS, serving under a proxy's sub-path, and calling other servers.

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use axum::Router;
use axum::extract::{Request, State};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use reqwest::{Certificate, ClientBuilder, Url};
use tokio::task::JoinSet;

/// How often the certificate's files are read again, so that a renewal needs no restart.
const RENEWAL: Duration = Duration::from_secs(60);

pub(crate) fn is_loopback(url: &Url) -> bool {
    matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

/// A client for one server, which follows no redirect. It trusts the system's authorities and those in `ca_file`.
pub fn client_for(server: &Url, ca_file: Option<&Path>) -> Result<ClientBuilder, String> {
    lineal_tls::install();
    let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    let builder = if is_loopback(server) { builder.no_proxy() } else { builder };
    match ca_file {
        // Loading the system's certificates costs more than a query.
        _ if server.scheme() == "http" => Ok(builder.tls_certs_only([])),
        Some(file) => {
            let pem = fs::read(file).map_err(|error| format!("Cannot read {}: {error}.", file.display()))?;
            let found = Certificate::from_pem_bundle(&pem).ok().filter(|found| !found.is_empty());
            Ok(builder.tls_certs_merge(found.ok_or_else(|| format!("{} holds no PEM certificate.", file.display()))?))
        }
        None => Ok(builder),
    }
}

/// The address at which a lineal server is reached, ending in `/`.
pub fn server_address(text: &str) -> Option<Url> {
    let url = Url::parse(&format!("{}/", text.trim().trim_end_matches('/'))).ok()?;
    (matches!(url.scheme(), "http" | "https") && url.query().is_none() && url.fragment().is_none()).then_some(url)
}

/// Also answers under the path of `home`, for a proxy that passes that on. The app's own links are relative, so a proxy
/// that removes it needs nothing.
pub(crate) fn under(home: Option<&Url>, router: Router) -> Router {
    match home.map(|home| home.path().trim_end_matches('/')).filter(|prefix| !prefix.is_empty()) {
        Some(prefix) => {
            Router::new().fallback_service(router).layer(middleware::from_fn_with_state(Arc::from(prefix), strip))
        }
        None => router,
    }
}

async fn strip(State(prefix): State<Arc<str>>, mut request: Request, next: Next) -> Response {
    let rest = request.uri().path_and_query().and_then(|whole| whole.as_str().strip_prefix(&*prefix));
    match rest {
        Some(rest) if rest.is_empty() || rest.starts_with('?') => {
            return Redirect::temporary(&format!("{prefix}/{rest}")).into_response();
        }
        Some(rest) if rest.starts_with('/') => {
            if let Ok(uri) = rest.parse() {
                *request.uri_mut() = uri;
            }
        }
        _ => {}
    }
    next.run(request).await
}

/// A certificate chain and its key, from PEM files.
#[derive(Clone)]
pub struct Tls {
    config: RustlsConfig,
    certificate: PathBuf,
    key: PathBuf,
}

impl Tls {
    pub async fn load(certificate: &Path, key: &Path) -> Result<Tls, String> {
        lineal_tls::install();
        let config = RustlsConfig::from_pem_file(certificate, key).await.map_err(|error| {
            let (certificate, key) = (certificate.display(), key.display());
            format!("{certificate} and {key} must be a PEM certificate and its key, with no passphrase: {error}.")
        })?;
        Ok(Tls { config, certificate: certificate.into(), key: key.into() })
    }

    async fn keep_renewing(self) {
        loop {
            tokio::time::sleep(RENEWAL).await;
            if let Err(error) = self.config.reload_from_pem_file(&self.certificate, &self.key).await {
                tracing::warn!(%error, "the certificate cannot be read again; the last good one stays in use");
            }
        }
    }
}

/// HTTP servers in the background. Dropping this ends them at once.
#[derive(Default)]
pub struct Http {
    handles: Vec<axum_server::Handle<SocketAddr>>,
    servers: JoinSet<io::Result<()>>,
    renewals: JoinSet<()>,
}

impl Http {
    pub fn serve(&mut self, listener: TcpListener, tls: Option<&Tls>, router: Router) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        let (handle, service) = (axum_server::Handle::new(), router.into_make_service());
        let server = axum_server::from_tcp(listener)?.handle(handle.clone());
        self.handles.push(handle);
        // With a delay, the last piece of an answer can wait 40 ms for the one before it to be acknowledged.
        let prompt = NoDelayAcceptor::new();
        match tls {
            Some(tls) => {
                self.renewals.spawn(tls.clone().keep_renewing());
                let acceptor = RustlsAcceptor::new(tls.config.clone()).acceptor(prompt);
                self.servers.spawn(server.acceptor(acceptor).serve(service))
            }
            None => self.servers.spawn(server.acceptor(prompt).serve(service)),
        };
        Ok(())
    }

    /// Takes no more connections, and gives the requests in flight this long to end.
    pub async fn stop(self, grace: Duration) {
        self.handles.iter().for_each(|handle| handle.graceful_shutdown(Some(grace)));
        self.servers.join_all().await;
    }
}
