//! Equivalence that people state.

use lineal_ingest::Request;
use lineal_model::Document;
use serde_json::json;

use crate::lineage::elements;
use crate::support::{Server, column};

const TABLES: &str = "CREATE TABLE a (x int, y int); CREATE TABLE b (X int); CREATE TABLE c (x int, y int);";
const VIEW: &str = "CREATE VIEW v AS SELECT x, y FROM c;";

#[tokio::test]
async fn equivalence_is_symmetric_and_transitive_and_outlives_its_elements() {
    let server = Server::start().await;
    let scan = async |sql: String| {
        let request =
            Request::documents(vec![Document::new("sql", "all.sql", sql.replace("; ", ";\nGO\n"))]).forced(true);
        server.worker.perform(&server.project, "sql", request).await.unwrap();
    };
    scan(format!("{TABLES} {VIEW}")).await;
    let (a, b, c) = (server.id("dbo.a").await, server.id("dbo.b").await, server.id("dbo.c").await);
    let stated =
        server.change(&format!("equate(project: $p, one: {b}, other: {a}) {{ updatedBy one {{ name }} }}")).await;
    assert_eq!(stated, json!({"updatedBy": "admin", "one": {"name": "b"}}));
    for _ in 0..2 {
        server.change(&format!("equate(project: $p, one: {b}, other: {c}) {{ oneId }}")).await;
    }
    assert_eq!(column(&server.ask(&format!("equivalents(project: $p, id: {a}) {{ name }}")).await, "name"), ["b", "c"]);
    let impact = async |name: &str| elements(&server.walk("reverseLineage", name, "").await);
    assert_eq!(impact("a.x").await, ["dbo.a.x", "dbo.b.X", "dbo.c.x", "dbo.v.x"]);
    // `b` has no `y`, yet `a` and `c` are the same table.
    assert_eq!(elements(&server.walk("lineage", "v.y", "").await), ["dbo.a.y", "dbo.c.y", "dbo.v.y"]);

    scan(format!("CREATE TABLE a (x int); {VIEW}")).await;
    assert_eq!(impact("a.x").await, ["dbo.a.x"]);
    let waiting = server.ask("equivalences(project: $p) { onePath one { id } }").await;
    assert_eq!(waiting, json!([{"onePath": "dbo.b", "one": null}, {"onePath": "dbo.b", "one": null}]));
    scan(format!("{TABLES} {VIEW}")).await;
    assert_eq!(impact("dbo.a").await, ["dbo.a", "dbo.b", "dbo.c", "dbo.v"]);

    let withdraw = format!("unequate(project: $p, one: {c}, other: {b})");
    assert_eq!((server.change(&withdraw).await, server.change(&withdraw).await), (json!(true), json!(false)));
    assert_eq!(impact("a.x").await, ["dbo.a.x", "dbo.b.X"]);
    for other in [a.clone(), server.id("c.x").await] {
        let mutation = format!("mutation($p: String) {{ equate(project: $p, one: {a}, other: {other}) {{ oneId }} }}");
        assert_eq!(server.refusal(&mutation).await, "BAD_REQUEST");
    }
    server.finish().await;
}
