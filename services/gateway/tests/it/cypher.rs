//! Analysts' Cypher, and the cookbook.

use std::time::Duration;

use lineal_store::console::Limits;
use serde_json::{Value, json};

use crate::estate::warehouse;
use crate::support::{Server, list, text};

const CYPHER: &str = "query($p: String, $query: String!, $parameters: JSON, $limit: Int! = 1000) {
    cypher(project: $p, query: $query, parameters: $parameters, limit: $limit) { columns rows truncated }
}";

#[tokio::test]
async fn columns_come_in_the_order_asked_with_values_of_every_sort() {
    let server = Server::holding(warehouse()).await;
    let run = async |query: &str| server.query(CYPHER, json!({"query": query, "parameters": {"x": "' OR 1=1"}})).await;
    let answer = run(
        "RETURN -3 AS z, $x, [1.5, null], {a: true} AS a, date('2020-02-29') AS d, datetime({epochMillis: 0}) AS t",
    )
    .await;
    assert_eq!(answer["columns"], json!(["z", "$x", "[1.5, null]", "a", "d", "t"]));
    assert_eq!(
        answer["rows"],
        json!([[-3, "' OR 1=1", [1.5, null], {"a": true}, "2020-02-29", "1970-01-01T00:00:00+00:00"]])
    );
    assert_eq!(
        run("UNWIND [] AS n RETURN n AS b, n AS a").await,
        json!({"columns": ["b", "a"], "rows": [], "truncated": false})
    );

    let row =
        run("MATCH p = (:Object {project: $project, name: 'd'})-[r:FEEDS]->(n) RETURN n, r, p").await["rows"][0].take();
    assert_eq!(
        [&row[0]["properties"]["path"], &row[1]["type"], &row[2]["nodes"][0]["properties"]["path"]],
        ["dw.c", "FEEDS", "src.d"]
    );
    server.finish().await;
}

#[tokio::test]
async fn rows_bytes_and_time_are_capped() {
    let server = Server::start().await;
    let endless = "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b";
    let capped = server.query(CYPHER, json!({"query": format!("{endless} RETURN b"), "limit": 2})).await;
    assert_eq!((&capped["rows"], &capped["truncated"]), (&json!([[1], [2]]), &json!(true)));

    let limits = Limits { rows: 1_000, bytes: 5, time: Duration::from_secs(60) };
    let table = server.store.console(&format!("{endless} RETURN b"), json!({}), limits).await.unwrap();
    assert_eq!((table.rows.len(), table.truncated), (5, true));
    let brief = Limits { time: Duration::from_millis(300), ..limits };
    let slow = server.store.console(&format!("{endless} RETURN sum(b % 7)"), json!({}), brief).await;
    assert!(matches!(slow, Err(lineal_store::Error::Timeout)), "{slow:?}");
    server.finish().await;
}

#[tokio::test]
async fn each_layer_refuses_by_itself() {
    let server = Server::start().await;
    let write = "MATCH (p:LinealProject {name: $project}) SET p.touched = true RETURN p.name";
    for (query, words) in [(write, "only read"), ("CALL dbms.listConfig()", "cannot be used"), ("RETURN nope", "nope")]
    {
        let error = server.respond(CYPHER, json!({ "query": query })).await["errors"][0].take();
        assert!(error["extensions"]["code"] == "BAD_REQUEST" && text(&error["message"]).contains(words), "{error}");
    }
    let unchecked = server.store.read::<String>(write, json!({"project": server.project})).await;
    assert!(unchecked.unwrap_err().to_string().contains("AccessMode"));

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("own.csv"), "a\n").unwrap();
    let url = reqwest::Url::from_file_path(folder.path().join("own.csv")).unwrap();
    let loaded =
        server.store.read::<Vec<String>>("LOAD CSV FROM $url AS row RETURN row", json!({"url": url.as_str()})).await;
    assert!(loaded.is_err(), "the server's settings let a query read a file");
    server.finish().await;
}

#[tokio::test]
async fn every_recipe_gives_its_answer() {
    let (server, folder) = (Server::start().await, tempfile::tempdir().unwrap());
    let sql = "USE dw;
        CREATE TABLE dbo.Stage (Total int, Status int); CREATE TABLE dbo.Sales (Total money); CREATE TABLE dbo.Old (x int);\nGO
        CREATE PROCEDURE dbo.Load AS
        INSERT dbo.Stage (Total) SELECT Amount FROM erp.dbo.Orders;
        INSERT dbo.Sales SELECT Total FROM dbo.Stage WHERE Status = 1;";
    std::fs::write(folder.path().join("dw.sql"), sql).unwrap();
    std::fs::write(folder.path().join("bad.sql"), "CREATE VIEW AS SELECT (").unwrap();
    server
        .change(&format!(
            r#"runScan(project: $p, name: "sql", path: {}, dialect: "tsql") {{ id }}"#,
            json!(folder.path())
        ))
        .await;
    let id = server.id("dbo.Stage").await;
    server
        .change(&format!(
            r#"annotate(project: $p, id: {id}, values: [{{field: "Description", value: "x"}}]) {{ path }}"#
        ))
        .await;
    let reports = Server::holding(warehouse()).await;

    let recipes = server.query("{ cookbook { name description query parameters } }", json!({})).await;
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../cypher/cookbook")).unwrap();
    assert_eq!(list(&recipes).len(), files.count());
    for recipe in list(&recipes) {
        let (mut on, mut values) = (&server, json!({"table": "Sales", "column": "Total", "source": "Orders"}));
        let expected = match text(&recipe["name"]) {
            "upstream-columns" => json!([["dw.dbo.Stage.Total"], ["erp.dbo.Orders.Amount"]]),
            "origins" => json!([["erp.dbo.Orders.Amount", null]]),
            "shortest-path" => json!([[["erp.dbo.Orders", "dw.dbo.Stage", "dw.dbo.Sales"]]]),
            "writers" => json!([["dw.dbo.Load", "procedure", "dw.sql", 6]]),
            "row-filters" => json!([["dw.dbo.Stage.Status", "filter"]]),
            "most-read-tables" => json!([["dw.dbo.Stage", 1], ["erp.dbo.Orders", 1]]),
            "unread-tables" => json!([["dw.dbo.Old", false], ["dw.dbo.Sales", true]]),
            "external-sources" => json!([["erp.dbo.Orders", "table", ["Amount"]]]),
            "cross-system-flows" => json!([["erp", "dw", 1]]),
            "type-changes" => json!([["dw.dbo.Stage.Total", "int", "dw.dbo.Sales.Total", "money"]]),
            "undescribed-tables" => json!([["erp.dbo.Orders", 1], ["dw.dbo.Old", 0], ["dw.dbo.Sales", 0]]),
            "warnings-by-file" => json!([["sql", "bad.sql", 1, ["sql-syntax"]]]),
            "reports-affected" => {
                (on, values) = (&reports, json!({"table": "b"}));
                json!([["bi.sales", 1]])
            }
            other => panic!("{other} has no expected answer"),
        };
        let parameters: Value =
            list(&recipe["parameters"]).iter().map(|name| (text(name), values[text(name)].clone())).collect();
        let answer = on.query(CYPHER, json!({"query": recipe["query"], "parameters": parameters})).await;
        assert_eq!(answer["rows"], expected, "{}", recipe["name"]);
        assert!(text(&recipe["description"]).ends_with('.'));
    }
    server.finish().await;
    reports.finish().await;
}
