//! From SQL files to answers, through the API alone.

use serde_json::json;

use crate::support::{Server, column, text};

const VIEW: &str =
    "-- Größe 😀\nCREATE VIEW dbo.Sales AS\nSELECT o.Price * 2 AS Total, r.Rate\nFROM dbo.Orders o, dbo.Rates r;\n";

#[tokio::test]
async fn a_folder_is_scanned_queried_and_deleted() {
    let (server, folder) = (Server::start().await, tempfile::tempdir().unwrap());
    for (name, sql) in
        [("orders.sql", "CREATE TABLE dbo.Orders (Price int);"), ("view.sql", VIEW), ("bad.sql", "\nSELECT FROM (;")]
    {
        std::fs::write(folder.path().join(name), sql).unwrap();
    }
    let arguments = format!("name: \"dw\", path: {}, dialect: \"tsql\", project: $p", json!(folder.path()));
    let run = server.change(&format!("runScan({arguments}) {{ id status startedBy summaryText }}")).await;
    assert_eq!((text(&run["status"]), text(&run["startedBy"])), ("SUCCEEDED_WITH_WARNINGS", "admin"));
    assert!(text(&run["summaryText"]).starts_with("Read: 3 "), "{run}");
    let project = server.ask("project(name: $p) { scans { name dialect documents lastRun { id } } }").await;
    assert_eq!(
        project["scans"],
        json!([{"name": "dw", "dialect": "tsql", "documents": 3, "lastRun": {"id": run["id"]}}])
    );

    let selection = "{ elements { path } edges { role source(context: 1) { text firstLine line from to excerpt } } }";
    let answer = server.ask(&format!("lineage(id: {}, project: $p) {selection}", server.id("Sales.Total").await)).await;
    assert_eq!(column(&answer["elements"], "path"), ["dbo.Sales.Total", "dbo.Orders.Price"]);
    let source = &answer["edges"][0]["source"];
    assert_eq!(
        (&answer["edges"][0]["role"], &source["firstLine"], &source["line"]),
        (&json!("TRANSFORMATION"), &json!(2), &json!(3))
    );
    assert!(text(&source["excerpt"]).starts_with("o.Price * 2"), "{source}");

    let view = server
        .ask(&format!(
            "element(id: {}, project: $p) {{ source {{ text from to excerpt }} }}",
            server.id("Sales.Total").await
        ))
        .await;
    let (source, units) = (&view["source"], VIEW.encode_utf16().collect::<Vec<_>>());
    let highlighted = &units[source["from"].as_u64().unwrap() as usize..source["to"].as_u64().unwrap() as usize];
    assert_eq!((text(&source["text"]), text(&source["excerpt"])), (VIEW, &*String::from_utf16(highlighted).unwrap()));

    let external = server.ask("externalSources(project: $p) { total elements { path members { name } } }").await;
    assert_eq!(external, json!({"total": 1, "elements": [{"path": "dbo.Rates", "members": [{"name": "Rate"}]}]}));
    let problems = server
        .ask("diagnostics(project: $p, file: \"bad.sql\") { total diagnostics { severity line source { file } } }")
        .await;
    assert_eq!(
        problems,
        json!({"total": 1, "diagnostics": [{"severity": "WARNING", "line": 2, "source": {"file": "bad.sql"}}]})
    );

    let mapped = server
        .change("setMappings(project: $p, mappings: {folders: {}, databases: {old: \"new\"}}) { mappings }")
        .await;
    assert_eq!(mapped["mappings"]["databases"], json!({"old": "new"}));
    assert_eq!(
        server.refusal("mutation($p: String) { setMappings(project: $p, mappings: {severs: {}}) { name } }").await,
        "BAD_REQUEST"
    );

    drop(folder);
    assert_eq!(server.change("runScan(name: \"dw\", project: $p) { status }").await["status"], "FAILED");
    assert_eq!(server.change("deleteScan(name: \"dw\", project: $p)").await, true);
    assert_eq!(server.ask("systems(project: $p) { id }").await, json!([]));
    assert_eq!(server.refusal("mutation($p: String) { deleteScan(name: \"dw\", project: $p) }").await, "NOT_FOUND");
    server.finish().await;
}
