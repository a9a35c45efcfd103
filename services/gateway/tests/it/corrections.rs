//! Stewards' corrections, through the API.

use lineal_ingest::Request;
use lineal_model::Document;
use serde_json::{Value, json};

use crate::lineage::elements;
use crate::support::{Server, column, list};

const SHOP: &str = "CREATE TABLE a (x int, y int); CREATE TABLE b (x int); CREATE TABLE s (m int);
GO
CREATE PROCEDURE p AS SELECT x INTO #w FROM a; INSERT INTO s (m) SELECT x FROM #w;
GO
CREATE VIEW v AS SELECT m, nope FROM s;";

impl Server {
    async fn scan_sql(&self, sql: &str) {
        let request = Request::documents(vec![Document::new("sql", "all.sql", sql)]).forced(true);
        self.worker.perform(&self.project, "sql", request).await.unwrap();
    }

    async fn correct(&self, verdict: &str, from: &str, to: &str, reason: &str) -> Value {
        let (from, to) = (self.id(from).await, self.id(to).await);
        let call = format!("correctEdge(project: $p, verdict: {verdict}, from: {from}, to: {to}, reason: {reason:?})");
        self.respond(&format!("mutation($p: String) {{ {call} {{ id subject type updatedBy }} }}"), json!({})).await
    }

    /// The stored columns or the tables that something comes from.
    async fn upstream(&self, name: &str) -> Vec<String> {
        let all = elements(&self.walk("lineage", name, "").await);
        all.into_iter().filter(|path| path.starts_with("dbo.") && !path.starts_with("dbo.p")).collect()
    }
}

#[tokio::test]
async fn edges_are_corrected_at_every_level_and_stay_so() {
    let server = Server::start().await;
    server.scan_sql(SHOP).await;
    let rejected = server.correct("REJECT", "a.x", "s.m", "A test load").await["data"]["correctEdge"].take();
    assert_eq!((&rejected["subject"], &rejected["type"]), (&json!("dbo.a.x → dbo.s.m"), &json!("DERIVES")));
    server.correct("ADD", "b.x", "s.m", "Loaded by hand").await;
    server.scan_sql(&format!("-- edited\n{SHOP}")).await;
    assert_eq!(server.upstream("v.m").await, ["dbo.b.x", "dbo.s.m", "dbo.v.m"]);
    assert_eq!(server.upstream("dbo.v").await, ["dbo.b", "dbo.s", "dbo.v"]);
    for (name, level) in [("v.m", "MEMBER"), ("v.m", "OBJECT"), ("dbo.v", "OBJECT")] {
        let id = server.id(name).await;
        let answer =
            server.ask(&format!("lineage(project: $p, id: {id}, level: {level}) {{ edges {{ manual }} }}")).await;
        assert_eq!(answer["edges"], json!([{"manual": false}, {"manual": true}]), "{name} at {level}");
    }

    // None of these changes what was ruled before.
    let before = server.ask("correctionsFile(project: $p)").await;
    for (verdict, from, to, reason) in [
        ("REJECT", "b.x", "s.m", "It was added"),
        ("CONFIRM", "a.y", "v.m", "No edge"),
        ("ADD", "dbo.a", "s.m", "Levels"),
        ("ADD", "a.y", "s.m", " "),
    ] {
        assert_eq!(
            server.correct(verdict, from, to, reason).await["errors"][0]["extensions"]["code"],
            "BAD_REQUEST",
            "{reason}"
        );
    }
    assert_eq!(server.ask("correctionsFile(project: $p)").await, before);

    // The database gains a name, and so every id changes.
    server.scan_sql(&format!("USE Shop;\nGO\n{SHOP}")).await;
    let listed =
        format!("corrections(project: $p, element: {}) {{ problem fromElement {{ path }} }}", server.id("dbo.a").await);
    assert_eq!(server.ask(&listed).await, json!([{"problem": null, "fromElement": {"path": "Shop.dbo.a.x"}}]));
    server.scan_sql(SHOP).await;

    let undo = format!("undoCorrection(project: $p, id: {})", rejected["id"]);
    assert_eq!((server.change(&undo).await, server.change(&undo).await), (json!(true), json!(false)));
    assert_eq!(server.upstream("dbo.s").await, ["dbo.a", "dbo.b", "dbo.s"]);
    let import = "mutation($p: String, $text: String!) { importCorrections(project: $p, text: $text) { verdict } }";
    assert_eq!(column(&server.query(import, json!({ "text": before })).await, "verdict"), ["ADD", "REJECT"]);
    assert_eq!(server.upstream("dbo.s").await, ["dbo.b", "dbo.s"]);
    server.finish().await;
}

#[tokio::test]
async fn a_dismissed_warning_stays_away_until_that_is_undone() {
    let server = Server::start().await;
    server.scan_sql(SHOP).await;
    let codes = async || {
        column(&server.ask("diagnostics(project: $p) { diagnostics { code } }").await["diagnostics"], "code").join(" ")
    };
    let dismiss =
        |line: u32| format!(r#"dismissWarning(project: $p, file: "all.sql", line: {line}, reason: "Known") {{ id }}"#);
    assert_eq!(server.refusal(&format!("mutation($p: String) {{ {} }}", dismiss(1))).await, "NOT_FOUND");
    let dismissed = server.change(&dismiss(5)).await;
    server.scan_sql(&format!("\n\n{SHOP}")).await;
    assert_eq!(codes().await, "");
    server.change(&format!("undoCorrection(project: $p, id: {})", dismissed[0]["id"])).await;
    assert_eq!(codes().await, "unknown-column");
    server.finish().await;
}

#[tokio::test]
async fn after_a_rename_all_that_was_written_moves_in_one_step() {
    let server = Server::start().await;
    server.scan_sql(SHOP).await;
    server.correct("REJECT", "a.x", "s.m", "A test load").await;
    for name in ["a.x", "a.y", "b.x"] {
        server
            .change(&format!("annotate(project: $p, id: {}, status: APPROVED) {{ path }}", server.id(name).await))
            .await;
    }
    server
        .scan_sql(&SHOP.replace("TABLE a", "TABLE orders").replace("FROM a", "FROM orders").replace("b (x", "b (z"))
        .await;
    let unmatched = "corrections(project: $p, unmatched: true) { problem }";
    assert_eq!(column(&server.ask(unmatched).await, "problem"), ["There is no dbo.a.x any more."]);
    let vanished = server.ask("vanishedElements(project: $p) { id path annotations }").await;
    let counted: Vec<_> = list(&vanished).iter().map(|one| (one["path"].clone(), one["annotations"].clone())).collect();
    assert_eq!(json!(counted), json!([["dbo.a", 2], ["dbo.b.x", 1]]));

    let reattach =
        format!("reattachAnnotations(project: $p, from: {}, to: {})", vanished[0]["id"], server.id("dbo.orders").await);
    assert_eq!(server.change(&reattach).await, 3);
    assert_eq!((server.ask(unmatched).await, server.upstream("s.m").await), (json!([]), vec!["dbo.s.m".into()]));
    assert_eq!(column(&server.ask("vanishedElements(project: $p) { path }").await, "path"), ["dbo.b.x"]);
    server.finish().await;
}
