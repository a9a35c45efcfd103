//! Signing in, tokens, groups and folders.

use std::time::Duration;

use lineal_gateway::Settings;
use lineal_store::access::NewToken;
use lineal_store::keys;
use serde_json::{Value, json};

use crate::estate::warehouse;
use crate::support::{Server, TOKEN, column, text};

const ME: &str = "{ me { name role(project: $p) } }";

#[tokio::test]
async fn an_invitation_is_good_once_and_only_hashes_are_stored() {
    let server = Server::start().await;
    let name = format!("Ann-{}@Example.com", keys::random_id());
    let (replaced, invitation) = (server.invite(&name).await, server.invite(&name).await);
    assert_eq!(server.accept(&replaced).await.status(), 401);

    let attempts = futures::future::join_all([(); 6].map(|()| server.accept(&invitation))).await;
    let mut accepted: Vec<_> = attempts.into_iter().filter(|attempt| attempt.status().is_success()).collect();
    assert_eq!(accepted.len(), 1);
    let session: Value = accepted.remove(0).json().await.unwrap();
    assert_eq!(session["user"], name.to_lowercase());
    assert_eq!(server.accept(text(&session["token"])).await.status(), 400);

    let query = "MATCH (t:Token)-[:OF]->({name: $name}) RETURN [k IN keys(t) | toString(t[k])] AS stored";
    let stored: Vec<Vec<String>> = server.store.read(query, json!({"name": name.to_lowercase()})).await.unwrap();
    assert_eq!(stored.len(), 1);
    for value in &stored[0] {
        assert!(!value.contains(text(&session["token"])));
        assert!(server.store.bearer(value).await.unwrap().is_none());
    }
    server.finish().await;
}

#[tokio::test]
async fn a_token_ends_when_it_is_revoked_or_expires_or_its_user_goes() {
    let server = Server::start().await;
    let (ann, bob) = (server.person("VIEWER").await, server.person("VIEWER").await);
    let made = ann.ask(r#"mutation { createToken(name: "Power BI") { secret token { id } } }"#).await;
    let program = ann.with(&made["secret"]);
    assert_eq!(program.ask(ME).await, json!({"name": ann.name, "role": "VIEWER"}));
    assert_eq!(column(&ann.ask("{ tokens { kind } }").await, "kind"), ["SESSION", "API"]);
    assert_eq!(program.code(r#"mutation { createToken(name: "heir") { secret } }"#).await, "FORBIDDEN");
    assert_eq!(
        ann.code(r#"mutation { createToken(name: "ci", project: $p, events: true) { secret } }"#).await,
        "FORBIDDEN"
    );

    assert_eq!(bob.code(&format!("{{ tokens(user: {:?}) {{ id }} }}", ann.name)).await, "FORBIDDEN");
    assert_eq!(bob.code(r#"mutation { createToken(name: "x", user: "admin") { secret } }"#).await, "FORBIDDEN");
    let revoke = format!("mutation {{ revokeToken(id: {}) }}", made["token"]["id"]);
    assert_eq!((bob.ask(&revoke).await, ann.ask(&revoke).await), (json!(false), json!(true)));
    assert_eq!(program.code(ME).await, "UNAUTHENTICATED");

    let (_, expired) = server.store.create_token(NewToken::session(&ann.name, Duration::ZERO)).await.unwrap();
    assert_eq!(ann.with(&expired.into()).code(ME).await, "UNAUTHENTICATED");
    assert_eq!(ann.ask("mutation { signOut }").await, true);
    server.query(&format!("mutation {{ deleteUser(name: {:?}) }}", bob.name), json!({})).await;
    assert_eq!([ann.code(ME).await, bob.code(ME).await], ["UNAUTHENTICATED"; 2]);
    assert_eq!(server.refusal(r#"mutation { deleteUser(name: "Admin") }"#).await, "BAD_REQUEST");
    server.finish().await;
}

#[tokio::test]
async fn the_highest_role_of_a_user_and_their_groups_holds_at_once() {
    let server = Server::start().await;
    let (ann, group) = (server.person("").await, format!("group-{}", keys::random_id()));
    let manage = async |field: String| server.query(&format!("mutation {{ {field} }}"), json!({})).await;
    assert_eq!(ann.ask(ME).await["role"], Value::Null);
    server.change(r#"grant(project: $p, group: "everyone", role: VIEWER)"#).await;
    assert_eq!(ann.ask(ME).await["role"], "VIEWER");

    manage(format!("saveGroup(name: {group:?}, cypher: true) {{ name }}")).await;
    server.change(&format!("grant(project: $p, group: {group:?}, role: STEWARD)")).await;
    let saved = manage(format!("saveUser(name: {:?}, groups: [{group:?}]) {{ groups updatedBy }}", ann.name)).await;
    assert_eq!(saved, json!({"groups": ["everyone", group], "updatedBy": "admin"}));
    assert_eq!(ann.ask("{ me { cypher role(project: $p) } }").await, json!({"cypher": true, "role": "STEWARD"}));
    assert_eq!(column(&server.ask("grants(project: $p) { group }").await, "group"), ["everyone", &group]);

    manage(format!("saveUser(name: {:?}, groups: []) {{ name }}", ann.name)).await;
    assert_eq!(ann.ask("{ me { cypher role(project: $p) } }").await, json!({"cypher": false, "role": "VIEWER"}));

    // A new project of the same name starts with no grants.
    server.worker.delete_project(&server.project).await.unwrap();
    server.store.create_project(&server.project).await.unwrap();
    assert_eq!(ann.ask(ME).await["role"], Value::Null);
    server.finish().await;
}

#[tokio::test]
async fn no_id_search_or_count_reveals_another_project() {
    let (theirs, own) = (Server::holding(warehouse()).await, Server::start().await);
    let (id, ann) = (theirs.id("dw.a.x").await, own.person("ADMINISTRATOR").await);
    theirs.change(&format!(r#"annotate(project: $p, id: {id}, addTerms: ["Secret"]) {{ path }}"#)).await;

    assert_eq!(ann.ask(&format!("{{ element(project: $p, id: {id}) {{ id }} }}")).await, Value::Null);
    assert_eq!(ann.ask(&format!("{{ annotation(project: $p, id: {id}) {{ path }} }}")).await, Value::Null);
    for word in ["dw", "secret"] {
        assert_eq!(
            ann.ask(&format!("{{ search(project: $p, text: {word:?}) {{ elements {{ id }} }} }}")).await["elements"],
            json!([])
        );
    }
    assert_eq!(ann.ask("{ terms(project: $p) { total } }").await["total"], 0);
    // Another test's project may be open to everyone.
    let projects = ann.ask("{ projects { name } }").await;
    let sees = |server: &Server| column(&projects, "name").contains(&server.project.as_str());
    assert!(sees(&own) && !sees(&theirs));
    let error = async |project: &str| {
        let response = ann.respond(&format!("{{ systems(project: {project:?}) {{ id }} }}")).await;
        format!("{} {}", response["errors"][0]["message"], response["errors"][0]["extensions"]).replace(project, "P")
    };
    assert_eq!(error(&theirs.project).await, error("one that never was").await);
    theirs.finish().await;
    own.finish().await;
}

#[tokio::test]
async fn only_allowed_folders_are_scanned() {
    let top = tempfile::tempdir().unwrap();
    for folder in ["allowed/sql", "allowed-not", "own/inner"] {
        std::fs::create_dir_all(top.path().join(folder)).unwrap();
        std::fs::write(top.path().join(folder).join("a.sql"), "CREATE TABLE a (x int);").unwrap();
    }
    let server =
        Server::with(Settings { allowed_folders: vec![top.path().join("allowed")], ..Settings::new(TOKEN) }).await;
    let ann = server.person("ADMINISTRATOR").await;
    let scan = |folder: &str| format!("runScan(project: $p, path: {}) {{ status }}", json!(top.path().join(folder)));
    let attempt = async |folder: &str| ann.code(&format!("mutation {{ {} }}", scan(folder))).await;

    assert_eq!(attempt("allowed/sql").await, "OK");
    #[cfg(unix)]
    std::os::unix::fs::symlink(top.path().join("own"), top.path().join("allowed/link")).unwrap();
    for folder in ["allowed-not", "allowed/../own", "allowed/gone/../../own", "own"]
        .into_iter()
        .chain(cfg!(unix).then_some("allowed/link"))
    {
        assert_eq!(attempt(folder).await, "FORBIDDEN", "{folder}");
    }
    server.change(&scan("own")).await;
    assert_eq!(attempt("own/inner").await, "OK");
    server.finish().await;

    let strict = Server::with(Settings { admin_token_scans_anywhere: false, ..Settings::new(TOKEN) }).await;
    assert_eq!(strict.refusal(&format!("mutation($p: String) {{ {} }}", scan("own"))).await, "FORBIDDEN");
    strict.finish().await;
}
