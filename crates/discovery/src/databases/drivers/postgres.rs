//! PostgreSQL.

use std::pin::pin;
use std::sync::Arc;

use futures::TryStreamExt;
use futures::future::BoxFuture;
use lineal_model::Platform;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, SignatureScheme};
use rustls_platform_verifier::Verifier;
use tokio::task::AbortHandle;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Config, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{failure, refusal};
use crate::databases::{Connection, Error, Session, Sink, Tls};

pub struct Postgres {
    client: Client,
    /// The task that holds the socket. Left alone, it would read an abandoned query to its end.
    socket: AbortHandle,
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.socket.abort();
    }
}

fn fault(error: tokio_postgres::Error) -> Error {
    match error.as_db_error() {
        Some(own) => refusal(own.message(), *own.code() == SqlState::INSUFFICIENT_PRIVILEGE),
        None => failure(&error, false),
    }
}

pub async fn open(connection: &Connection, password: Option<&str>) -> Result<Postgres, Error> {
    let mut config = Config::new();
    config.host(connection.host()).port(connection.port.unwrap_or(5432)).application_name("lineal");
    config.dbname(connection.database.as_deref().unwrap_or_default());
    config.user(connection.user.as_deref().unwrap_or_default());
    config.ssl_mode(if connection.tls == Tls::Off { SslMode::Disable } else { SslMode::Require });
    if let Some(password) = password {
        config.password(password);
    }
    let (client, socket) = config.connect(MakeRustlsConnect::new(tls(connection)?)).await.map_err(fault)?;
    Ok(Postgres { client, socket: tokio::spawn(socket).abort_handle() })
}

fn tls(connection: &Connection) -> Result<ClientConfig, Error> {
    let provider = lineal_tls::install();
    let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions();
    let builder = builder.map_err(|error| failure(&error, false))?;
    let verifier: Arc<dyn ServerCertVerifier> = if connection.tls == Tls::Verify {
        let bytes = connection.authorities()?.unwrap_or_default();
        let mut roots: Vec<_> = CertificateDer::pem_slice_iter(&bytes).flatten().collect();
        if roots.is_empty() && !bytes.is_empty() {
            roots.push(bytes.into());
        }
        Arc::new(Verifier::new_with_extra_roots(roots, provider).map_err(|error| failure(&error, false))?)
    } else {
        Arc::new(AnyCertificate(provider.signature_verification_algorithms))
    };
    Ok(builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth())
}

/// For `tls = "encrypt"`.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signed, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signed, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}

impl Session for Postgres {
    fn platform(&self) -> Platform {
        Platform::Postgres
    }

    fn query<'a>(&'a mut self, sql: &'a str, sink: Sink<'a>) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async move {
            let mut messages = pin!(self.client.simple_query_raw(sql).await.map_err(fault)?);
            while let Some(message) = messages.try_next().await.map_err(fault)? {
                let SimpleQueryMessage::Row(row) = message else { continue };
                let cells: Vec<_> = (0..row.len()).map(|at| row.try_get(at).ok()?.map(str::as_bytes)).collect();
                if sink(&cells).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }
}
