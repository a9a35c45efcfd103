//! Signing in through an OpenID Connect provider. `docs/sign-in.md` describes the set-up.
//!
//! Whoever starts a sign-in, a browser tab or `lineal login`, is given a secret, and must bring it back with the
//! provider's code. The state, the nonce and the PKCE verifier are all derived from that secret. So a code is worth
//! nothing to anybody else, no cookie is needed, and each step may reach another gateway.

mod claims;
mod provider;

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::time::Duration;

use axum::extract::{Query, RawQuery, State};
use axum::response::Redirect;
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use futures::FutureExt;
use lineal_store::access::NewToken;
use openidconnect::{CsrfToken, Nonce, PkceCodeVerifier};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use self::provider::Provider;
use crate::Gateway;
use crate::error::{ApiError, Code, Result};

/// The `[oidc]` table of the settings.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OidcSettings {
    pub issuer: Option<String>,
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// What the button calls the provider.
    pub label: String,
    /// Asked for besides `openid`.
    pub scopes: Vec<String>,
    pub name_claim: String,
    pub groups_claim: String,
    /// For each of lineal's groups, the provider's groups whose members are in it.
    pub groups: BTreeMap<String, Vec<String>>,
    /// Short, since the provider is asked about a user only at sign-in.
    pub session_hours: NonZeroU16,
}

impl Default for OidcSettings {
    fn default() -> Self {
        Self {
            issuer: None,
            client_id: None,
            client_secret: None,
            label: "your organisation".into(),
            scopes: vec!["profile".into(), "email".into()],
            name_claim: "preferred_username".into(),
            groups_claim: "groups".into(),
            groups: BTreeMap::new(),
            session_hours: NonZeroU16::new(12).expect("12 is not 0"),
        }
    }
}

/// The secret of one sign-in.
#[derive(Deserialize)]
struct Attempt(String);

impl Attempt {
    fn new() -> Self {
        Self(CsrfToken::new_random_len(32).into_secret())
    }

    fn derive(&self, purpose: &str) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{purpose}:{}", self.0)))
    }

    /// It carries the loopback port of a command line that is waiting.
    fn state(&self, port: Option<NonZeroU16>) -> String {
        self.derive("state") + &port.map(|port| format!(".{port}")).unwrap_or_default()
    }

    fn nonce(&self) -> Nonce {
        Nonce::new(self.derive("nonce"))
    }

    fn verifier(&self) -> PkceCodeVerifier {
        PkceCodeVerifier::new(self.derive("verifier"))
    }
}

fn port_of(state: &str) -> Option<NonZeroU16> {
    state.split_once('.')?.1.parse().ok()
}

/// These need no token: they are how one is had.
pub fn routes() -> Router<Gateway> {
    Router::new()
        .route("/auth/provider", get(describe))
        .route("/auth/start", post(start))
        .route("/auth/callback", get(callback))
        .route("/auth/finish", post(finish))
}

fn provider(gateway: &Gateway) -> Result<&Provider> {
    let message = "This server has no identity provider. Ask its administrator for an invitation or a token.";
    gateway.settings.provider.as_deref().ok_or_else(|| ApiError::new(Code::NotFound, message))
}

async fn describe(State(gateway): State<Gateway>) -> Json<Value> {
    Json(provider(&gateway).map_or(Value::Null, |it| json!({"label": it.settings.label, "home": it.home.as_str()})))
}

#[derive(Deserialize)]
struct Start {
    port: Option<NonZeroU16>,
}

async fn start(State(gateway): State<Gateway>, Query(Start { port }): Query<Start>) -> Result<Json<Value>> {
    let attempt = Attempt::new();
    let state = attempt.state(port);
    let url = provider(&gateway)?.authorization_url(&attempt, state.clone()).boxed().await?;
    Ok(Json(json!({"url": url.as_str(), "state": state, "secret": attempt.0})))
}

#[derive(Deserialize)]
struct Callback {
    #[serde(default)]
    state: String,
}

/// Passes the provider's answer on to whoever has the secret: the app, or a command line on the browser's machine.
async fn callback(
    State(gateway): State<Gateway>,
    Query(Callback { state }): Query<Callback>,
    RawQuery(answer): RawQuery,
) -> Result<Redirect> {
    let (home, answer) = (&provider(&gateway)?.home, answer.unwrap_or_default());
    Ok(Redirect::to(&match port_of(&state) {
        Some(port) => format!("http://127.0.0.1:{port}/lineal-login?{answer}"),
        None => format!("{home}#{answer}"),
    }))
}

#[derive(Deserialize)]
struct Finish {
    secret: Attempt,
    state: String,
    code: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

async fn finish(State(gateway): State<Gateway>, Json(answer): Json<Finish>) -> Result<Json<Value>> {
    let provider = provider(&gateway)?;
    if answer.state != answer.secret.state(port_of(&answer.state)) {
        return Err(refused("This sign-in was not started here. Start again."));
    }
    let Some(code) = answer.code else {
        let reason = answer.error_description.or(answer.error).unwrap_or_else(|| "it gave no reason".into());
        return Err(refused(format!("The provider did not sign you in: {reason:.500}")));
    };
    let claims = provider.claims(&answer.secret, code).boxed().await?;
    let (name, groups) = (claims.name(&provider.settings), claims.groups(&provider.settings)?);
    let Some(user) = gateway.store.vouched_user(&claims.subject(), name, &groups).await? else {
        return Err(refused(format!(
            "The name {name:?} belongs to another user of lineal, so the provider cannot sign you in under it. \
             An administrator can delete that user."
        )));
    };
    let lifetime = Duration::from_hours(provider.settings.session_hours.get().into());
    let (session, secret) = gateway.store.create_token(NewToken::session(&user, lifetime)).await?;
    tracing::info!(user, ?groups, "signed in through the provider");
    Ok(crate::auth::signed_in(&session, &secret))
}

fn refused(message: impl Into<String>) -> ApiError {
    ApiError::new(Code::Forbidden, message)
}
