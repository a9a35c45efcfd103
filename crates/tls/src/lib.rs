//! The libraries bring in both ring and aws-lc, so rustls picks neither by itself, and panics when asked to.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;

/// Makes ring the process's provider, and returns the provider. Call it before making any TLS client or server.
pub fn install() -> Arc<CryptoProvider> {
    // An error means that one is installed already.
    #[allow(deprecated, reason = "ring is the provider that the Neo4j driver is built with")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    CryptoProvider::get_default().expect("one was just installed").clone()
}
