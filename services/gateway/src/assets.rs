//! The web app and GraphiQL, which `build.rs` embeds in the binary. They hold no data, so they need no token.

use axum::Router;
use axum::extract::Path;
use axum::http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, VARY,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// The addresses that the app draws itself; `services/web/src/app/App.tsx` says what each shows.
const PAGES: &[&str] = &[
    "/",
    "/admin",
    "/browse",
    "/cypher",
    "/explore",
    "/flows",
    "/glossary",
    "/privacy",
    "/problems",
    "/search",
    "/sources",
];

const NOBODY: &str = "'none'";

/// The routes of the app. Only `/embed` may be shown in a frame, and only by pages of `embed_origins`.
pub fn router(embed_origins: &[String]) -> Router {
    let framers = if embed_origins.is_empty() { NOBODY.to_owned() } else { embed_origins.join(" ") };
    PAGES
        .iter()
        .fold(Router::new(), |router, path| router.route(path, get(async || page(APP, NOBODY))))
        .route("/embed", get(move || async move { page(APP, &framers) }))
        .route("/graphiql", get(async || page(GRAPHIQL, NOBODY)))
        .route("/assets/{name}", get(asset))
}

/// A page under a policy that admits this server's files and nothing else. The nonce is for the style elements
/// that CodeMirror and GraphiQL add; no script can run by it.
fn page(html: &str, framers: &str) -> Response {
    let Ok(nonce) = getrandom::u64().and_then(|high| Ok(format!("{high:016x}{:016x}", getrandom::u64()?))) else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self' data: blob:; \
         font-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors {framers}"
    );
    let fixed = [(CACHE_CONTROL, "no-store"), (REFERRER_POLICY, "no-referrer"), (X_CONTENT_TYPE_OPTIONS, "nosniff")];
    (fixed, [(CONTENT_SECURITY_POLICY, policy)], Html(html.replace("__NONCE__", &nonce))).into_response()
}

fn file(name: &str) -> Option<&'static [u8]> {
    FILES.binary_search_by_key(&name, |(name, _)| name).ok().map(|found| FILES[found].1)
}

async fn asset(Path(name): Path<String>, request: HeaderMap) -> Response {
    let Some(plain) = file(&name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let content_type = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "application/octet-stream",
    };
    let headers = [
        (CONTENT_TYPE, content_type),
        // A file's name holds a hash of its content.
        (CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (VARY, "Accept-Encoding"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let accepted = request.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    match file(&format!("{name}.gz")).filter(|_| accepted.split(',').any(|coding| coding.trim() == "gzip")) {
        Some(packed) => (headers, [(CONTENT_ENCODING, "gzip")], packed).into_response(),
        None => (headers, plain).into_response(),
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    /// The head, in lower case, and the body of the answer to one request.
    async fn get(path: &str, extra_header: &str) -> (String, Vec<u8>) {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(axum::serve(listener, super::router(&["https://bi.example".to_owned()])).into_future());
        let request = format!("GET {path} HTTP/1.0\r\n{extra_header}\r\n");
        let answer = tokio::task::spawn_blocking(move || {
            let mut stream = std::net::TcpStream::connect(address).unwrap();
            stream.write_all(request.as_bytes()).unwrap();
            let mut answer = Vec::new();
            stream.read_to_end(&mut answer).unwrap();
            answer
        });
        let answer = answer.await.unwrap();
        let end = answer.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
        (String::from_utf8_lossy(&answer[..end]).to_lowercase(), answer[end + 4..].to_vec())
    }

    #[tokio::test]
    async fn only_the_embedded_explorer_may_be_framed() {
        for (path, framers) in [("/", "'none'"), ("/graphiql", "'none'"), ("/embed", "https://bi.example")] {
            let (head, body) = get(path, "").await;
            assert!(head.contains(&format!("frame-ancestors {framers}\r\n")), "{head}");
            assert!(!head.contains("unsafe"), "{head}");
            let nonce = &head.split("'nonce-").nth(1).unwrap()[..32];
            assert!(String::from_utf8(body).unwrap().contains(nonce));
        }
    }

    #[tokio::test]
    async fn a_script_is_compressed_only_for_a_client_that_asks() {
        let (name, plain) = super::FILES.iter().find(|(name, _)| name.ends_with(".js")).unwrap();
        assert_eq!(get(&format!("/assets/{name}"), "").await.1, *plain);
        let (head, body) = get(&format!("/assets/{name}"), "Accept-Encoding: br, gzip\r\n").await;
        assert!(head.contains("content-encoding: gzip") && body.starts_with(&[0x1f, 0x8b]), "{head}");
        assert!(get("/assets/missing.js", "").await.0.contains(" 404 "));
    }
}
