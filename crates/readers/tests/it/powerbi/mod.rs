//! Tabular models and Power BI.

mod formulas;
mod mutations;
mod packages;
mod queries;
mod storage;
mod visuals;

use serde_json::{Value, json};

use crate::estate::Estate;

const DDL: &str = "USE dw
GO
CREATE TABLE dbo.Orders (Id int, CustomerId int, Day date, Qty int, Price money, Status int)
CREATE TABLE dbo.Customers (Id int, First varchar(9), Last varchar(9), Region varchar(9))
CREATE TABLE dbo.Archive (Id int, Qty int)";

/// M for a table of the database.
fn stored(name: &str) -> String {
    format!(r#"Sql.Database("s", "dw"){{[Schema="dbo",Item="{name}"]}}[Data]"#)
}

/// A table that a query fills.
pub fn table(name: &str, columns: &[&str], query: &str) -> Value {
    let columns: Value = columns.iter().map(|name| json!({ "name": name, "sourceColumn": name })).collect();
    json!({ "name": name, "columns": columns, "partitions": [{ "source": { "type": "m", "expression": query } }] })
}

/// Orders and customers, with these measures.
pub fn sales(measures: &[(&str, &str)]) -> Value {
    let mut orders = table("Orders", &["CustomerId", "Day", "Qty", "Price", "Status"], &stored("Orders"));
    orders["measures"] =
        measures.iter().map(|(name, formula)| json!({ "name": name, "expression": formula })).collect();
    json!({ "tables": [orders, table("Customers", &["Id", "Last", "Region"], &stored("Customers"))] })
}

fn bim(model: &Value) -> String {
    format!("{:#}", json!({ "name": "SemanticModel", "compatibilityLevel": 1500, "model": model }))
}

/// The database and a model called `M`.
pub fn estate(model: &Value) -> Estate {
    Estate::new(&[("dw.sql", DDL), ("M.bim", &bim(model))])
}

fn field(kind: &str, table: &str, name: &str) -> Value {
    json!({ kind: { "Expression": { "SourceRef": { "Entity": table } }, "Property": name } })
}

/// A legacy layout with one page, whose card shows one measure.
fn layout(measure: &str) -> Value {
    let query = json!({ "Select": [field("Measure", "Orders", measure)] });
    let config = json!({ "name": "v", "singleVisual": { "visualType": "card", "prototypeQuery": query } });
    json!({ "sections": [{ "name": "p", "displayName": "Home", "visualContainers": [{ "config": config.to_string() }] }] })
}
