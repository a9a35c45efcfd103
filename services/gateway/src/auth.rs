//! Who is asking.
//!
//! Every way of signing in ends in the same place: a stored session token, which the client sends as a header. There
//! are no cookies, so no other site can act in a user's name.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use base64::prelude::{BASE64_STANDARD, Engine};
use lineal_store::access::{Token, TokenKind};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::Gateway;
use crate::access::Principal;
use crate::error::{ApiError, Code, Result};

/// Where an invitation is exchanged for a session.
pub const ACCEPT: &str = "/auth/accept";

/// A shorter one could be guessed, or be a file that is half written.
pub const SHORTEST_TOKEN: usize = 16;

/// Lets a request pass with its [`Principal`] attached, or answers 401 or 403. The token for metrics stands for nobody.
pub async fn require_token(State(gateway): State<Gateway>, mut request: Request, next: Next) -> Response {
    let (token, path) = (token(&request).unwrap_or_default(), request.uri().path().to_owned());
    if path == crate::monitor::METRICS && gateway.settings.metrics_token.as_ref().is_some_and(|own| same(&token, own)) {
        return next.run(request).await;
    }
    match authenticate(&gateway, &token, &path).await {
        Ok(principal) => {
            tracing::Span::current().record("user", principal.name.as_str());
            request.extensions_mut().insert(principal);
            next.run(request).await
        }
        Err(error) if error.code == Code::Unauthenticated => {
            let challenge = if takes_basic(&request) { "Basic realm=\"lineal\"" } else { "Bearer" };
            ([(header::WWW_AUTHENTICATE, HeaderValue::from_static(challenge))], error).into_response()
        }
        Err(error) => error.into_response(),
    }
}

/// The holder of a token that is good at this address. A token for one task is good only at that task's.
pub async fn authenticate(gateway: &Gateway, token: &str, path: &str) -> Result<Principal> {
    // Reading so small a file takes less time than handing that to another thread.
    let filed = || std::fs::read_to_string(gateway.settings.token_file.as_ref()?).ok();
    if same(token, &gateway.settings.token)
        || (token.len() >= SHORTEST_TOKEN && filed().is_some_and(|own| same(token, own.trim())))
    {
        return Ok(Principal::administrator());
    }
    let Some(bearer) = gateway.store.bearer(token).await? else {
        let message =
            "Send a valid token as `Authorization: Bearer TOKEN`. The administrator's is in the file admin.token.";
        return Err(ApiError::new(Code::Unauthenticated, message));
    };
    let (address, task) = match bearer.token.kind {
        TokenKind::Session | TokenKind::Api => return Ok(bearer.into()),
        TokenKind::Invitation => (ACCEPT, "signing in once"),
        TokenKind::Scan => ("/api/v1/uploads", "updating one scan"),
        TokenKind::Events => ("/api/v1/lineage", "posting events"),
    };
    match path.strip_prefix(address) {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => Ok(bearer.into()),
        _ => Err(ApiError::new(Code::Forbidden, format!("This token is good only for {task}."))),
    }
}

/// `POST /auth/accept`, with an invitation as the token.
pub async fn accept(State(gateway): State<Gateway>, Extension(principal): Extension<Principal>) -> Result<Json<Value>> {
    let id = principal.token.as_ref().map_or("", |token| &token.id);
    let (session, secret) = gateway.store.accept_invitation(id, gateway.settings.session).await?;
    Ok(signed_in(&session, &secret))
}

pub fn signed_in(session: &Token, secret: &str) -> Json<Value> {
    Json(json!({"user": session.user, "token": secret, "expiresAt": crate::graphql::timestamp(session.expires_at)}))
}

/// Digests are compared, so the time taken says nothing about the token.
fn same(given: &str, own: &str) -> bool {
    !given.is_empty() && Sha256::digest(given) == Sha256::digest(own)
}

/// Excel and Power BI can only send HTTP Basic. A browser repeats such credentials by itself, for any site's form
/// too, so they are good only for downloads.
fn takes_basic(request: &Request) -> bool {
    request.method() == Method::GET && request.uri().path().starts_with("/export/")
}

fn token(request: &Request) -> Option<String> {
    let (scheme, credentials) = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("basic") && takes_basic(request) {
        let pair = String::from_utf8(BASE64_STANDARD.decode(credentials.trim()).ok()?).ok()?;
        return Some(pair.split_once(':')?.1.to_owned());
    }
    scheme.eq_ignore_ascii_case("bearer").then(|| credentials.trim().to_owned())
}
