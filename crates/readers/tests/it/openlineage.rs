use lineal_model::EdgeType::{EquivalentTo, Feeds, Influences, Runs};
use lineal_readers::openlineage::{Event, fold};
use serde_json::{Value, json};

use crate::estate::Estate;

const WAREHOUSE: &str = "mssql://warehouse:1433";

fn input(table: &str, field: &str, subtypes: &[&str]) -> Value {
    let transformations: Vec<Value> =
        subtypes.iter().map(|subtype| json!({"type": "INDIRECT", "subtype": subtype})).collect();
    json!({"namespace": WAREHOUSE, "name": table, "field": field, "transformations": transformations})
}

/// An event of the job `load`, which fills `total` from `column` if one is given.
fn event(run: &str, kind: &str, minute: u32, column: Option<&str>) -> Value {
    let lineage = column.map(
        |column| json!({"columnLineage": {"fields": {"total": {"inputFields": [input("dw.dbo.lines", column, &[])]}}}}),
    );
    json!({
        "eventType": kind, "eventTime": format!("2026-01-01T10:{minute:02}:00+01:00"),
        "run": {"runId": run, "facets": {"environment": {"HOME": "private"}}}, "job": {"namespace": "etl", "name": "load"},
        "inputs": [{"namespace": WAREHOUSE, "name": "dw.dbo.lines"}],
        "outputs": [{"namespace": "s3://lake", "name": "sales/totals.parquet", "facets": lineage}],
    })
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

#[test]
fn values_rows_and_other_names_are_told_apart_and_meet_the_ddl() {
    let mut event = event("1", "COMPLETE", 0, None);
    event["run"]["facets"]["parent"] = json!({"job": {"namespace": "airflow", "name": "nightly"}});
    event["outputs"][0]["facets"] = json!({
        "symlinks": {"identifiers": [{"namespace": "hive://metastore:9083", "name": "sales.totals", "type": "TABLE"}]},
        "columnLineage": {
            "fields": {"sum(x)": {"inputFields": [input("dw.dbo.lines", "net", &[]), input("dw.dbo.lines", "kind", &["CONDITIONAL", "FILTER"]), input("dw.dbo.lines", "id", &["JOIN"])]}},
            "dataset": [input("dw.dbo.lines", "day", &["SORT"])],
        },
    });
    let estate = Estate::new(&[
        ("e.json", &format!("{event:#}")),
        ("t.sql", "USE DW\nGO\nCREATE TABLE dbo.Lines (Id int, Net money, Kind int, Day date)"),
    ]);
    assert_eq!(estate.sources("totals.parquet.sum(x)"), ["DW.dbo.Lines.Kind", "DW.dbo.Lines.Net"]);
    assert_eq!(
        estate.direct(Influences, "totals.parquet"),
        ["DW.dbo.Lines.Day", "DW.dbo.Lines.Id", "DW.dbo.Lines.Kind"]
    );
    assert_eq!(estate.direct(Feeds, "totals.parquet"), ["DW.dbo.Lines"]);
    assert_eq!(estate.direct(EquivalentTo, "sales.totals.sum(x)"), ["s3://lake/sales.totals.parquet.sum(x)"]);
    assert_eq!(estate.direct(Runs, "etl.load"), ["airflow.nightly"]);
}

#[test]
fn a_newer_run_replaces_an_older_one_once_it_has_something_to_say() {
    let mut events = vec![
        event("a", "START", 0, Some("old")),
        event("a", "COMPLETE", 1, None),
        event("b", "START", 2, None),
        event("b", "FAIL", 3, None),
    ];
    assert_eq!(Estate::new(&[("e.jsonl", &lines(&events))]).sources("total"), ["dw.dbo.lines.old"]);
    events.insert(0, event("c", "RUNNING", 4, Some("new")));
    assert_eq!(Estate::new(&[("e.json", &Value::Array(events).to_string())]).sources("total"), ["dw.dbo.lines.new"]);
}

#[test]
fn a_damaged_line_costs_only_itself() {
    let whole = lines(&[event("a", "COMPLETE", 0, Some("net"))]);
    let estate = Estate::new(&[("e.jsonl", &format!("{}\n{whole}", &whole[..40]))]);
    assert_eq!((estate.sources("total").len(), estate.codes()), (1, vec!["malformed-json"]));
}

#[test]
fn the_sql_facet_stands_in_for_column_lineage() {
    let mut event = event("1", "COMPLETE", 0, None);
    event["outputs"] = json!([{"namespace": WAREHOUSE, "name": "dw.dbo.totals"}]);
    event["job"]["facets"] = json!({"sql": {"query": "INSERT INTO totals (total)\nSELECT SUM(net) FROM lines"}});
    assert_eq!(Estate::new(&[("e.json", &event.to_string())]).sources("total"), ["dw.dbo.lines.net"]);
}

#[test]
fn folding_in_any_order_gives_what_the_whole_log_gives() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..40 {
        let mut events = Vec::new();
        for run in 0..random.u32(1..5) {
            events.push(event(&run.to_string(), "START", run * 2, None));
            events.push(event(
                &run.to_string(),
                random.choice(["COMPLETE", "FAIL"]).unwrap(),
                run * 2 + 1,
                Some(&format!("c{run}")),
            ));
        }
        random.shuffle(&mut events);
        let parsed: Vec<Event> = events.iter().map(|event| Event::parse(&event.to_string()).unwrap()).collect();
        let folded = parsed
            .iter()
            .fold(None, |text: Option<String>, event| Some(fold(text.as_deref(), vec![event.clone()])))
            .unwrap();
        assert_eq!(fold(Some(&folded), parsed.clone()), folded);
        assert!(!folded.contains("private"));
        assert_eq!(
            Estate::new(&[(&parsed[0].path(), &folded)]).sources("total"),
            Estate::new(&[("e.jsonl", &lines(&events))]).sources("total")
        );
    }
    assert!(Event::parse(r#"{"job": {}}"#).unwrap_err().contains("eventTime"));
}
