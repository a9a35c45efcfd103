//! `.pbix` and `.pbit`.

use serde_json::json;

use super::{DDL, bim, layout, stored};
use crate::estate::{Estate, zip};

fn wide(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A backup that holds rows, and between them the catalog of a model with one table.
fn backup() -> Vec<u8> {
    let mut catalog = rusqlite::Connection::open_in_memory().unwrap();
    let script = format!(
        "CREATE TABLE [Table] (ID, Name, SystemFlags); INSERT INTO [Table] VALUES (1, 'Orders', 0), (2, 'H$Orders', 1);
        CREATE TABLE [Column] (ID, TableID, ExplicitName, SourceColumn, Type);
        INSERT INTO [Column] VALUES (3, 1, 'RowNumber', NULL, 3), (4, 1, 'Quantity', 'Qty', 1);
        CREATE TABLE Measure (ID, TableID, Name, Expression); INSERT INTO Measure VALUES (5, 1, 'Units', 'SUM([Quantity])');
        CREATE TABLE [Partition] (ID, TableID, Type, QueryDefinition); INSERT INTO [Partition] VALUES (6, 1, 4, '{}');",
        stored("Orders")
    );
    catalog.execute_batch(&script).unwrap();
    let rows = b"a private row ".repeat(213);
    [&rows[..], &catalog.serialize(rusqlite::MAIN_DB).unwrap(), &rows].concat()
}

fn compressed(backup: &[u8]) -> Vec<u8> {
    let mut packed = wide("This backup was created using XPress9 compression.\0");
    let mut encoder = ripbi_xpress9::Encoder::new().unwrap();
    for chunk in backup.chunks(2_990) {
        let bytes = encoder.encode_chunk(chunk).unwrap();
        packed.extend([chunk.len() as u32, bytes.len() as u32].map(u32::to_le_bytes).concat());
        packed.extend(bytes);
    }
    packed
}

fn package(name: &str, parts: &[(&str, &[u8])]) -> Estate {
    let layout = wide(&layout("Units").to_string());
    Estate::saved(&[("dw.sql", DDL.as_bytes()), (name, &zip(&[parts, &[("Report/Layout", &layout)]].concat()))])
}

#[test]
fn a_pbix_gives_its_model_and_none_of_its_rows() {
    for model in [backup(), compressed(&backup())] {
        let estate = package("Shop.pbix", &[("DataModel", &model)]);
        assert_eq!(estate.codes(), [""; 0]);
        assert_eq!(estate.sources("Shop.Home.Card: Units.Units"), ["dw.dbo.Orders.Qty"]);
        for hidden in ["private row", "RowNumber", "H$"] {
            assert!(estate.documents.iter().all(|document| !document.text.contains(hidden)));
        }
    }
}

#[test]
fn a_damaged_or_oversized_model_leaves_the_report() {
    let whole = compressed(&backup());
    let huge = [&whole[..102], &[0xff; 4], &[0; 4]].concat();
    for model in [&whole[..whole.len() / 2], &huge] {
        let estate = package("Shop.pbix", &[("DataModel", model)]);
        assert_eq!(estate.codes(), ["unreadable-file", "unresolved-model"]);
        estate.one("Card: Units");
    }
}

#[test]
fn an_old_template_takes_its_queries_from_the_mashup() {
    let section = format!(
        r#"section Section1; [ Description = "a; b" ] shared #"All orders" = {};
        shared Typed = Table.FromRows(Json.Document(Binary.FromText("c2VjcmV0IHJvd3M=")), type table [a = text]);
        shared Other = Odbc.Query("dsn=d;database=dw;uid=u;pwd=hunter2", "SELECT Id FROM Archive");"#,
        stored("Orders")
    );
    let parts = zip(&[("Formulas/Section1.m", section.as_bytes())]);
    let mashup = [&[0; 4][..], &(parts.len() as u32).to_le_bytes(), &parts, b"permissions"].concat();
    let mut model = json!({
        "dataSources": [{ "name": "g", "connectionString": "Provider=Microsoft.PowerBI.OleDb;Mashup=\"UEsDBBQAAgAI\"" }],
        "tables": [{
            "name": "Orders",
            "columns": [{ "name": "Qty", "sourceColumn": "Qty" }],
            "measures": [{ "name": "Units", "expression": "SUM(Orders[Qty])" }],
            "partitions": [{ "source": { "query": "SELECT * FROM [All orders]", "dataSource": "g" } }],
        }],
    });
    let folded = json!({ "name": "Other", "columns": [{ "name": "Id" }], "partitions": [{ "source": { "query": "SELECT [Id] FROM Archive" } }] });
    model["tables"].as_array_mut().unwrap().push(folded);
    let estate = package("Shop.pbit", &[("DataModelSchema", &wide(&bim(&model))), ("DataMashup", &mashup)]);
    assert_eq!(estate.codes(), [""; 0]);
    assert_eq!(estate.sources("Card: Units.Units"), ["dw.dbo.Orders.Qty"]);
    assert_eq!(estate.sources("Shop.Other.Id"), ["dw.dbo.Archive.Id"]);
    for hidden in ["c2VjcmV0", "UEsDBBQ", "hunter2"] {
        assert!(estate.documents.iter().all(|document| !document.text.contains(hidden)), "{hidden}");
    }
}
