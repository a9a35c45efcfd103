//! Events and uploads over HTTP, and following a run over a WebSocket.

use std::io::Read;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use lineal_ingest::{Action, Request};
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Message};

use crate::support::{Server, TOKEN, column, text};

fn post(server: &Server, route: &str) -> RequestBuilder {
    let project = server.project.replace(' ', "%20");
    server.client.post(format!("{}/api/v1/{route}?project={project}", server.url)).bearer_auth(TOKEN)
}

async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap_or_default())
}

fn event(job: &str) -> Value {
    let table = |name: &str| json!({"namespace": "postgres://db:5432", "name": format!("dw.public.{name}")});
    json!({
        "eventType": "COMPLETE",
        "eventTime": "2026-01-01T00:00:00Z",
        "run": {"runId": "00000000-0000-4000-8000-000000000001"},
        "job": {"namespace": "loads", "name": job},
        "inputs": [table("source")],
        "outputs": [table(job)],
    })
}

fn gzip(bytes: impl Read) -> Vec<u8> {
    let mut zipped = Vec::new();
    flate2::read::GzEncoder::new(bytes, flate2::Compression::fast()).read_to_end(&mut zipped).unwrap();
    zipped
}

#[tokio::test]
async fn events_are_taken_singly_zipped_and_in_batches_and_bad_ones_are_named() {
    let server = Server::start().await;
    let zipped = |body| post(&server, "lineage").header("content-encoding", "gzip").body(body);
    assert_eq!(answer(post(&server, "lineage").json(&event("one"))).await.0, 201);
    assert_eq!(answer(zipped(gzip(event("two").to_string().as_bytes()))).await.0, 201);
    let (status, batch) = answer(post(&server, "lineage/batch").json(&json!([event("three"), {"job": 1}]))).await;
    assert_eq!(
        (status, text(&batch["status"]), &batch["failed_events"][0]["index"]),
        (200, "partial_success", &json!(1))
    );

    assert_eq!(answer(post(&server, "lineage").body("{")).await.0, 400);
    assert_eq!(answer(post(&server, "lineage/batch").json(&event("four"))).await.0, 400);
    assert_eq!(answer(zipped(b"plain".to_vec())).await.0, 400);
    assert_eq!(answer(zipped(gzip(&[b' '; 1 << 20][..]).repeat(65))).await.0, 413);
    assert_eq!(answer(server.client.post(format!("{}/api/v1/lineage", server.url)).json(&event("five"))).await.0, 401);

    // What a restart would do, which needs no waiting for the end of the burst.
    server.worker.recover().await.unwrap();
    let source = loop {
        if server.store.open_runs(&server.project).await.unwrap().is_empty() {
            break server.id("public.source").await;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    };
    let reached = server.ask(&format!("reverseLineage(id: {source}, project: $p) {{ elements {{ path }} }}")).await;
    let mut tables = column(&reached["elements"], "path");
    tables.retain(|path| path.starts_with("dw.public."));
    tables.sort();
    assert_eq!(tables, ["dw.public.one", "dw.public.source", "dw.public.three", "dw.public.two"]);
    server.finish().await;
}

#[tokio::test]
async fn an_upload_is_asked_only_for_what_the_server_lacks_and_is_masked() {
    let server = Server::start().await;
    let upload = async |documents: Value| {
        let body = json!({"project": server.project, "scan": "ci", "commit": "abc123", "documents": documents});
        answer(post(&server, "uploads").json(&body)).await
    };
    let table = lineal_readers::document("ci", "a/t.sql", "CREATE TABLE t (a int)");
    let listed = json!({"path": table.path, "digest": format!("{:x}", table.digest)});
    assert_eq!(upload(json!([listed])).await.1, json!({"needed": ["a/t.sql"]}));
    let first = upload(json!([{"path": table.path, "text": table.text}])).await.1;
    server.worker.wait(text(&first["run"]["id"])).await.unwrap();

    let second =
        upload(json!([listed, {"path": "login.sql", "text": "CREATE LOGIN a WITH PASSWORD = 'hunter2'"}])).await.1;
    let id = server.worker.wait(text(&second["run"]["id"])).await.unwrap().id;
    let (_, run) = answer(server.client.get(format!("{}/api/v1/uploads/{id}", server.url)).bearer_auth(TOKEN)).await;
    assert_eq!((&run["changes"]["documentsWritten"], &run["changes"]["documentsRemoved"]), (&json!(1), &json!(0)));
    let manifest = server.store.manifest(&server.project).await.unwrap();
    let stored = server.store.load_documents(&server.project, &manifest.iter().collect::<Vec<_>>()).await.unwrap();
    assert!(stored.len() == 2 && !format!("{stored:?}").contains("hunter2"));
    let freshness = server.ask("freshness(project: $p) { stale scans { name state commit } }").await;
    assert_eq!(freshness, json!({"stale": false, "scans": [{"name": "ci", "state": "FRESH", "commit": "abc123"}]}));

    for wrong in [json!([listed, listed]), json!([{"path": "../t.sql", "text": ""}]), json!([{"path": "t.sql"}])] {
        assert_eq!(upload(wrong).await.0, 400);
    }
    server.finish().await;
}

#[tokio::test]
async fn a_token_for_one_scan_updates_and_follows_only_that_scan() {
    let server = Server::start().await;
    let owner = server.person("ADMINISTRATOR").await;
    let made = owner.ask(r#"mutation { createToken(name: "ci", project: $p, scan: "ci") { secret } }"#).await;
    let (uploads, token) = (format!("{}/api/v1/uploads", server.url), text(&made["secret"]));
    let upload = async |scan: &str, mappings: Value| {
        let documents = json!([{"path": "t.sql", "text": "CREATE TABLE t (a int)"}]);
        let body = json!({"project": server.project, "scan": scan, "mappings": mappings, "documents": documents});
        answer(server.client.post(&uploads).bearer_auth(token).json(&body)).await
    };
    let follow = async |id: &str| answer(server.client.get(format!("{uploads}/{id}")).bearer_auth(token)).await;

    let own = server.worker.wait(text(&upload("ci", json!({})).await.1["run"]["id"])).await.unwrap();
    assert_eq!(follow(&own.id).await.1["status"], "SUCCEEDED");
    assert!([403, 404].contains(&upload("other", Value::Null).await.0));
    assert_eq!(upload("ci", json!({"databases": {"a": "b"}})).await.0, 403);
    let another = server.worker.perform(&server.project, "", Action::Recompute).await.unwrap();
    assert_eq!(follow(&another.id).await.0, 404);
    server.finish().await;
}

#[tokio::test]
async fn declared_lineage_is_checked_and_replaces_its_earlier_text() {
    const DECLARE: &str = "mutation($p: String, $text: String!) {
        declareLineage(project: $p, name: \"portal\", text: $text) { status }
    }";
    let server = Server::start().await;
    let declaration = |name: &str| json!({"text": format!("elements: [{{name: Portal, contains: [{{name: {name}, kind: dashboard}}]}}]")});
    for name in ["Draft", "Plan"] {
        assert_eq!(server.query(DECLARE, declaration(name)).await["status"], "SUCCEEDED");
    }
    let refused = server.respond(DECLARE, json!({"text": "elements: [{nmae: Portal}]"})).await;
    assert_eq!(refused["errors"][0]["extensions"]["code"], "BAD_REQUEST");
    let names = "MATCH (n:Object {project: $project}) RETURN n.name";
    assert_eq!(server.store.read::<String>(names, json!({"project": server.project})).await.unwrap(), ["Plan"]);
    server.finish().await;
}

/// All that the server says on a socket that greets it with this token and then subscribes.
async fn subscribe(server: &Server, token: &str, query: &str, mut after_each: impl AsyncFnMut()) -> Vec<Value> {
    let address = format!("{}/graphql/ws", server.url.replacen("http", "ws", 1));
    let request = ClientRequestBuilder::new(address.parse().unwrap()).with_sub_protocol("graphql-transport-ws");
    let (mut socket, _) = tokio_tungstenite::connect_async(request).await.unwrap();
    let greeting = json!({"type": "connection_init", "payload": {"Authorization": format!("Bearer {token}")}});
    socket.send(greeting.to_string().into()).await.unwrap();
    let mut payloads = Vec::new();
    while let Some(Ok(Message::Text(message))) = socket.next().await {
        let mut message: Value = serde_json::from_str(&message).unwrap();
        match text(&message["type"]) {
            "connection_ack" => {
                let payload = json!({"query": query, "variables": {"p": server.project}});
                socket
                    .send(json!({"type": "subscribe", "id": "1", "payload": payload}).to_string().into())
                    .await
                    .unwrap();
            }
            "next" => {
                payloads.push(message["payload"].take());
                after_each().await;
            }
            _ => break,
        }
    }
    payloads
}

#[tokio::test]
async fn a_run_is_followed_to_its_end_and_only_with_a_token() {
    let server = Server::start().await;
    let held = server.store.try_lease(&server.project, "test", Duration::from_secs(600)).await.unwrap().unwrap();
    let run = server.worker.submit(&server.project, "", Request::from(Action::Recompute)).await.unwrap();
    let query = format!("subscription($p: String) {{ runProgress(id: {:?}, project: $p) {{ status }} }}", run.id);
    assert_eq!(subscribe(&server, "wrong", &query, async || {}).await, [Value::Null; 0]);
    let refused = subscribe(&server, TOKEN, "{ projects { name } }", async || {}).await;
    assert_eq!(refused[0]["errors"][0]["extensions"]["code"], "BAD_REQUEST");

    let seen = subscribe(&server, TOKEN, &query, async || drop(held.release().await)).await;
    let statuses: Vec<&str> = seen.iter().map(|payload| text(&payload["data"]["runProgress"]["status"])).collect();
    assert_eq!((statuses[0], statuses[statuses.len() - 1]), ("QUEUED", "SUCCEEDED"));
    server.finish().await;
}
