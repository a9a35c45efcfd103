//! The token, health, and the limits on a request.

use std::time::Duration;

use lineal_gateway::Settings;
use serde_json::{Value, json};

use crate::estate::warehouse;
use crate::support::{Server, TOKEN};

#[tokio::test]
async fn only_health_and_the_app_need_no_token() {
    let server = Server::start().await;
    let get = async |path: &str| server.client.get(format!("{}{path}", server.url)).send().await.unwrap().status();
    assert_eq!(get("/health").await, 503);
    server.gateway.set_ready();
    for (path, status) in [("/health", 200), ("/", 200), ("/graphiql", 200), ("/graphql", 401), ("/other", 401)] {
        assert_eq!(get(path).await, status, "{path}");
    }
    let post = || server.client.post(format!("{}/graphql", server.url)).json(&json!({"query": "{ __typename }"}));
    for request in [post(), post().bearer_auth("wrong"), post().bearer_auth(""), post().basic_auth("me", Some(TOKEN))] {
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), 401);
        assert_eq!(response.json::<Value>().await.unwrap()["errors"][0]["extensions"]["code"], "UNAUTHENTICATED");
    }
    assert_eq!(post().bearer_auth(TOKEN).send().await.unwrap().status(), 200);
    server.finish().await;
}

#[tokio::test]
async fn only_listed_origins_may_call_from_a_browser() {
    let server =
        Server::with(Settings { allowed_origins: vec!["https://bi.example".into()], ..Settings::new(TOKEN) }).await;
    for (origin, allowed) in [("https://bi.example", true), ("https://other.example", false)] {
        let preflight = server.client.request(reqwest::Method::OPTIONS, format!("{}/graphql", server.url));
        let response =
            preflight.header("origin", origin).header("access-control-request-method", "POST").send().await.unwrap();
        assert_eq!(response.headers().contains_key("access-control-allow-origin"), allowed, "{origin}");
    }
    server.finish().await;
}

#[tokio::test]
async fn each_limit_and_mistake_has_its_code() {
    let server = Server::with(Settings { max_body: 200_000, ..Settings::new(TOKEN) }).await;
    assert_eq!(server.post().body("x".repeat(200_001)).send().await.unwrap().status(), 413);
    assert_eq!(server.post().body("[{}]").send().await.unwrap().status(), 400);
    let costly: String = (0..60).map(|n| format!("a{n}: lineage(id: \"x\") {{ truncated }} ")).collect();
    for (query, code) in [
        (format!("{{ element(id: \"x\") {}{{ id }}{} }}", "{ parent ".repeat(25), "}".repeat(25)), "TOO_LARGE"),
        (format!("{{ elements(ids: {}) {{ id }} }}", "[".repeat(50_000)), "TOO_LARGE"),
        (format!("{{ {costly} }}"), "TOO_LARGE"),
        (format!("{{ __typename {} }}", " ".repeat(150_000)), "TOO_LARGE"),
        ("{ ...F } fragment F on Query { ...F }".into(), "TOO_LARGE"),
        ("{ lineage(".into(), "BAD_REQUEST"),
        ("{ nothing }".into(), "BAD_REQUEST"),
        ("{ lineage(id: \"x\", depth: -1) { truncated } }".into(), "BAD_REQUEST"),
        ("{ lineage(id: \"x\", limit: 0) { truncated } }".into(), "BAD_REQUEST"),
        ("{ search(text: \"x\", kinds: [\"tabel\"]) { truncated } }".into(), "BAD_REQUEST"),
        ("query($p: String) { lineage(id: \"x\", project: $p) { truncated } }".into(), "NOT_FOUND"),
        ("{ systems(project: \"no such project\") { id } }".into(), "NOT_FOUND"),
    ] {
        assert_eq!(server.refusal(&query).await, code, "{:.80}", query);
    }
    server.finish().await;
}

#[tokio::test]
async fn a_query_that_outlasts_its_time_says_why() {
    let server = Server::with(Settings { timeout: Duration::from_millis(500), ..Settings::new(TOKEN) }).await;
    let (lease, plan) = server.begin_write(warehouse()).await;
    // On a busy machine the time can pass before the gateway has seen the write.
    let code = server.refusal("query($p: String) { systems(project: $p) { id } }").await;
    assert!(["UPDATING", "TIMEOUT"].contains(&code.as_str()), "{code}");
    crate::support::finish_write(lease, plan).await;
    server.finish().await;
}
