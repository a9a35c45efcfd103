//! An estate as T-SQL files and as OpenLineage events. Both state the same lineage.

use std::path::Path;
use std::{fs, io};

use serde_json::{Value, json};

use super::{DATABASE, Estate, Field, NAMESPACE};

const TABLES_IN_A_FILE: usize = 20;
const PRODUCER: &str = "urn:lineal:bench";
const SPECIFICATION: &str = "https://openlineage.io/spec";

fn facet(kind: &str, mut body: Value) -> Value {
    body["_producer"] = PRODUCER.into();
    body["_schemaURL"] = format!("{SPECIFICATION}/facets/1-2-0/{kind}DatasetFacet.json").into();
    body
}

impl Estate {
    /// Writes every file into a folder, which is made if need be.
    pub fn write_sql(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        (0..self.tables.len()).step_by(TABLES_IN_A_FILE).try_for_each(|table| self.write_file_of(table, folder))
    }

    /// Writes the one file that holds this table and its load.
    pub fn write_file_of(&self, table: usize, folder: &Path) -> io::Result<()> {
        let first = table - table % TABLES_IN_A_FILE;
        let tables: String =
            (first..self.tables.len().min(first + TABLES_IN_A_FILE)).map(|one| self.sql(one)).collect();
        fs::write(folder.join(format!("{first:07}.sql")), format!("USE {DATABASE};\nGO\n{tables}"))
    }

    fn sql(&self, index: usize) -> String {
        let table = &self.tables[index];
        let (name, names) = (&table.name, table.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>());
        let definition = format!("CREATE TABLE dbo.{name} ({} int);\nGO\n", names.join(" int, "));
        let Some(&first) = table.parents.first() else { return definition };
        let reference = |source: &Field| {
            let alias = table.parents.iter().position(|&parent| parent == source.table).unwrap_or_default();
            format!("s{alias}.{}", self.column(*source).name)
        };
        let sum = |sources: &[Field]| sources.iter().map(reference).collect::<Vec<_>>().join(" + ");
        let values: Vec<String> = table.columns.iter().map(|column| sum(&column.sources)).collect();
        let join = |(alias, &parent): (usize, &usize)| {
            format!("\nJOIN dbo.{} s{alias} ON s{alias}.row_key = s0.row_key", self.tables[parent].name)
        };
        let joins: String = table.parents.iter().enumerate().skip(1).map(join).collect();
        format!(
            "{definition}CREATE PROCEDURE dbo.load_{name} AS\nINSERT INTO dbo.{name} ({})\nSELECT {}\nFROM dbo.{} s0{joins};\nGO\n",
            names.join(", "),
            values.join(",\n  "),
            self.tables[first].name,
        )
    }

    /// The completed run that loads a table. Of two events for one table, the higher `version` is the later run.
    pub fn event(&self, index: usize, version: u32) -> Value {
        let table = &self.tables[index];
        let input = |field: Field| json!({"namespace": NAMESPACE, "name": self.table_path(field.table), "field": self.column(field).name});
        let fields = table.columns.iter().map(|column| {
            (column.name.as_str(), json!({"inputFields": column.sources.iter().copied().map(input).collect::<Value>()}))
        });
        let join = |key: Field| {
            let mut input = input(key);
            input["transformations"] = json!([{"type": "INDIRECT", "subtype": "JOIN"}]);
            input
        };
        let lineage =
            json!({"fields": fields.collect::<Value>(), "dataset": self.join_keys(index).map(join).collect::<Value>()});
        let mut output = self.dataset(index);
        output["facets"]["columnLineage"] = facet("ColumnLineage", lineage);
        json!({
            "eventType": "COMPLETE",
            "eventTime": format!("2026-01-01T00:00:00.{version:06}Z"),
            "producer": PRODUCER,
            "schemaURL": format!("{SPECIFICATION}/2-0-2/OpenLineage.json#/$defs/RunEvent"),
            "run": {"runId": format!("{version:08x}-0000-4000-8000-{index:012x}")},
            "job": {"namespace": "loads", "name": format!("load_{}", table.name)},
            "inputs": table.parents.iter().map(|&parent| self.dataset(parent)).collect::<Value>(),
            "outputs": [output],
        })
    }

    /// The text of an event for each load.
    pub fn events(&self) -> impl Iterator<Item = String> {
        self.loaded().map(|table| self.event(table, 0).to_string())
    }

    fn dataset(&self, table: usize) -> Value {
        let fields = self.tables[table].columns.iter().map(|column| json!({"name": column.name, "type": "int"}));
        let schema = facet("Schema", json!({"fields": fields.collect::<Value>()}));
        json!({"namespace": NAMESPACE, "name": self.table_path(table), "facets": {"schema": schema}})
    }
}
