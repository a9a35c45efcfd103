use lineal_model::EdgeType::Feeds;
use serde_json::{Value, json};

use crate::estate::Estate;

fn model(alias: &str, materialized: &str, code: Option<&str>, depends_on: &[&str]) -> Value {
    json!({
        "resource_type": "model", "name": "other", "alias": alias, "database": "shop", "schema": "mart", "compiled_code": code,
        "config": {"materialized": materialized}, "depends_on": {"nodes": depends_on},
        "description": "Sold.", "columns": {"gross": {"description": "With tax."}, "gone": {"description": "No more."}},
    })
}

fn estate() -> Estate {
    let mut history = model("history", "snapshot", Some("select * from shop.mart.sales"), &[]);
    history["resource_type"] = "snapshot".into();
    let manifest = json!({
        "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "adapter_type": "postgres", "project_name": "p"},
        "sources": {"s": {"resource_type": "source", "name": "lines", "identifier": "raw_lines", "database": "shop", "schema": "raw"}},
        "nodes": {
            "sales": model("sales", "view", Some("with sales as (select * from \"shop\".\"raw\".\"raw_lines\")\nselect *, net * 1.2 as gross from sales"), &["s"]),
            "inlined": model("inlined", "ephemeral", None, &["sales"]),
            "raw": model("uncompiled", "table", None, &["inlined"]),
            "history": history,
            "now": model("now", "table", Some("select gross from shop.mart.history where dbt_valid_to is null"), &[]),
        },
        "exposures": {"e": {"resource_type": "exposure", "type": "dashboard", "name": "weekly", "label": "Weekly", "depends_on": {"nodes": ["sales"]}}},
    });
    let catalog = json!({
        "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/catalog/v1.json"},
        "sources": {"s": {"columns": {"id": {"index": 2, "type": "integer"}, "net": {"index": 1, "type": "numeric"}}}},
    });
    Estate::saved(&[
        (".gitignore", b"target/"),
        ("dbt_project.yml", b"name: p"),
        ("models/sales.sql", b"select * from {{ source('raw', 'lines') }}"),
        ("target/manifest.json", manifest.to_string().as_bytes()),
        ("target/catalog.json", catalog.to_string().as_bytes()),
    ])
}

#[test]
fn compiled_sql_and_the_catalog_give_columns() {
    let estate = estate();
    assert_eq!(estate.sources("sales.gross"), ["shop.raw.raw_lines.net"]);
    assert_eq!(estate.evidence("sales.gross"), ["net * 1.2"]);
    assert_eq!(estate.element("sales.id").ordinal, Some(1));
    assert_eq!(estate.sources("now.gross"), ["shop.mart.history.gross"]);
    assert_eq!(estate.element("mart.sales").detail("description"), Some("Sold."));
    assert_eq!(estate.element("sales.gross").detail("description"), Some("With tax."));
    assert!(estate.all("sales.gone").is_empty());
}

#[test]
fn dependencies_stand_in_where_there_is_no_sql() {
    let estate = estate();
    assert_eq!(estate.direct(Feeds, "uncompiled"), ["shop.mart.sales"]);
    assert_eq!(estate.direct(Feeds, "p.Weekly"), ["shop.mart.sales"]);
    assert_eq!(estate.codes(), ["dbt-not-compiled"]);
}
