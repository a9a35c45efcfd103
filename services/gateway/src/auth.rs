//! Who is asking.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use crate::Gateway;
use crate::access::Principal;
use crate::error::{ApiError, Code};

/// Lets a request pass with its [`Principal`] attached, or answers 401.
pub async fn require_token(State(gateway): State<Gateway>, mut request: Request, next: Next) -> Response {
    // Digests are compared, so the time taken says nothing about the token.
    let is_admin =
        |token: &String| !token.is_empty() && Sha256::digest(token) == Sha256::digest(&gateway.settings.token);
    if token(&request).as_ref().is_some_and(is_admin) {
        request.extensions_mut().insert(Principal::administrator());
        return next.run(request).await;
    }
    let message =
        "Send a valid token as `Authorization: Bearer TOKEN`. The administrator's is in the file admin.token.";
    let challenge = if takes_basic(&request) { "Basic realm=\"lineal\"" } else { "Bearer" };
    let challenge = [(header::WWW_AUTHENTICATE, HeaderValue::from_static(challenge))];
    (challenge, ApiError::new(Code::Unauthenticated, message)).into_response()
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
