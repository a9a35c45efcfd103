//! `lineal extract`, which needs neither Java nor a data folder.

use serde_json::Value;

use crate::support::{Machine, SHOP};

fn machine() -> Machine {
    Machine::new().with("JAVA_HOME", "").with("PATH", "")
}

fn names(graph: &Value, kind: &str) -> Vec<String> {
    let elements = graph["elements"].as_array().unwrap().iter().filter(|element| element["kind"] == kind);
    elements.map(|element| element["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn prints_the_same_graph_from_any_checkout() {
    let machine = machine();
    machine.write("one/shop/shop.sql", SHOP);
    machine.write("two/shop/shop.sql", &SHOP.replace('\n', "\r\n"));
    let graph = machine.run(&["extract", "one/shop", "--format", "json"]).json();
    assert_eq!(names(&graph, "table"), ["Orders", "Sales"]);
    assert_eq!(graph["edges"].as_array().unwrap().iter().filter(|edge| edge["type"] == "DERIVES").count(), 3);
    assert_eq!(machine.run(&["extract", "two/shop", "--dialect", "tsql"]).json(), graph);
    assert!(!machine.path("data").exists());
}

#[test]
fn globs_and_settings_choose_what_is_read() {
    let machine = machine();
    machine.write("sql/a.sql", "CREATE TABLE a (x int);");
    machine.write("sql/old/b.sql", "CREATE TABLE b (x int);");
    assert_eq!(names(&machine.run(&["extract", "sql", "--exclude", "old"]).json(), "table"), ["a"]);
    machine.write("lineal.toml", "[scan]\ninclude = ['old']\nkeep_columns = false");
    let graph = machine.run(&["extract", "sql"]).json();
    assert_eq!((names(&graph, "table"), names(&graph, "column")), (vec!["b".into()], vec![]));
    assert_eq!(names(&machine.run(&["extract", "sql", "--include", "a.sql"]).json(), "table"), ["a"]);
}

#[test]
fn mappings_come_from_the_working_folder_and_from_the_scanned_one() {
    let machine = machine();
    machine.write("sql/a.sql", "CREATE VIEW v AS SELECT a.x, b.y FROM [Old.DW].dbo.a CROSS JOIN Test.dbo.b;");
    machine.write("lineal.toml", "[mappings.databases]\n'Old.DW' = 'Warehouse'");
    machine.write("sql/lineal.toml", "[neo4j]\npassword = 'hunter2'\n[mappings.databases]\nTest = 'Live'");
    let text = machine.run(&["extract", "sql"]).text();
    let databases = names(&serde_json::from_str(&text).unwrap(), "database");
    assert!(databases.contains(&"Warehouse".into()) && databases.contains(&"Live".into()), "{databases:?}");
    assert!(!text.contains("hunter2"));

    machine.write("sql/lineal.toml", "[mappings.database]\nTest = 'Live'");
    assert!(machine.run(&["extract", "sql"]).error().contains("line 1"));
}

#[test]
fn a_name_is_never_a_formula() {
    let machine = machine();
    machine.write("a.sql", "CREATE VIEW [=cmd].v AS SELECT x FROM [@a].t;");
    let rows = machine.run(&["extract", "a.sql", "--format", "csv"]).text();
    assert!(rows.contains("\n'@a.t.x,column,'=cmd.v.x,column,DERIVES,identity,"), "{rows}");
}
