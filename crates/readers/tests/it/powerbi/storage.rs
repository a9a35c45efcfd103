//! The text forms of a model.

use lineal_model::EdgeType::{Derives, Influences};
use serde_json::json;

use super::DDL;
use crate::estate::Estate;

pub const TMDL: &str = "/// What was sold.
table 'Order''s Lines'
\tmeasure Inline = SUM('Order''s Lines'[Unit Price])
\t\tformatString: 0

\tmeasure Indented =

\t\t\tVAR x = [Inline] // column Fake
\t\t\tRETURN x
\t\tisHidden

\tmeasure Fenced = ```
[Indented]
\t\t\t```

\tcolumn 'Unit Price'
\t\tdataType: decimal
\t\tsourceColumn: Price
\t\tsortByColumn: Id

\tcolumn Id
\t\tsourceColumn: \"Id\"

\tpartition p = m
\t\tmode: import
\t\tsource =
\t\t\t\tSql.Database(\"s\", \"dw\", [Query=\"SELECT * FROM Orders\"])

table Lake
\tcolumn Id
\t\tsourceColumn: Qty
\tpartition p = entity
\t\tsource
\t\t\tentityName: Archive
\t\t\tschemaName: dbo
\t\t\texpressionSource: 'The Lake'

expression 'The Lake' = Sql.Database(\"s\", \"dw\")

relationship r
\tfromColumn: 'Order''s Lines'.Id
\ttoColumn: Lake.Id
";

#[test]
fn tmdl_is_read_however_it_is_indented() {
    for text in [TMDL.into(), TMDL.replace('\t', "    "), TMDL.replace('\n', "\r\n")] {
        let estate = Estate::new(&[("dw.sql", DDL), ("x/Shop.SemanticModel/definition/tables/t.tmdl", &text)]);
        assert_eq!(estate.codes(), [""; 0]);
        assert_eq!(estate.sources("Shop.Order's Lines.Fenced"), ["dw.dbo.Orders.Price"]);
        assert_eq!(estate.sources("Shop.Lake.Id"), ["dw.dbo.Archive.Qty"]);
        assert_eq!(estate.direct(Influences, "Shop.Order's Lines"), ["Shop.Lake.Id", "Shop.Order's Lines.Id"]);
        assert_eq!(estate.direct(Influences, "Unit Price"), ["Shop.Order's Lines.Id"]);
        assert!(estate.element("Order's Lines").details.contains(&("description".into(), "What was sold.".into())));
    }
}

#[test]
fn a_script_goes_by_its_database_and_hides_its_passwords() {
    let source = json!({ "name": "Old", "connectionString": "Provider=SQLNCLI11;Data Source=s;Initial Catalog=dw;User ID=u;Password=hunter2" });
    let structured = json!({ "name": "SQL/s;dw", "connectionDetails": { "protocol": "tds", "address": { "server": "s", "database": "dw" } } });
    let partitions = json!([
        { "source": { "query": ["SELECT\u{1}[dbo].[Orders].*", "FROM [dbo].[Orders]"], "dataSource": "Old" } },
        { "source": { "type": "m", "expression": r#"#"SQL/s;dw"{[Schema="dbo",Item="Archive"]}[Data]"# } },
    ]);
    let table =
        json!({ "name": "T", "columns": [{ "name": "Units", "sourceColumn": "Qty" }], "partitions": partitions });
    let database = json!({ "name": "Shop", "compatibilityLevel": 1400, "model": { "dataSources": [source, structured], "tables": [table] } });
    let script = json!({ "createOrReplace": { "database": database } }).to_string().replace("\\u0001", "\t");
    let estate = Estate::new(&[("dw.sql", DDL), ("deploy.xmla", &script)]);
    assert_eq!(estate.sources("Shop.T.Units"), ["dw.dbo.Archive.Qty", "dw.dbo.Orders.Qty"]);
    assert!(estate.documents.iter().all(|document| !document.text.contains("hunter2")));
}

#[test]
fn a_model_in_xml_is_read() {
    let attribute = |name: &str, source: &str| {
        format!(
            "<Attribute><ID>{name}</ID><Name>{name}</Name><KeyColumns><KeyColumn>{source}</KeyColumn></KeyColumns></Attribute>"
        )
    };
    let attributes = attribute("Row", r#"<Source type="RowNumberBinding"/>"#)
        + &attribute("Units", "<Source><ColumnID>Qty</ColumnID></Source>")
        + &attribute("Twice", "<Source><Expression>[Units] * 2</Expression></Source>");
    let xml = format!(
        r#"<Batch xmlns="http://schemas.microsoft.com/analysisservices/2003/engine"><Database><Name>Shop</Name>
        <StorageEngineUsed>InMemory</StorageEngineUsed>
        <Dimensions><Dimension><ID>t1</ID><Name>T</Name><Attributes>{attributes}</Attributes></Dimension></Dimensions>
        <Cubes><Cube><MeasureGroups><MeasureGroup><ID>t1</ID><Partitions><Partition><Source><DataSourceID>d</DataSourceID>
        <QueryDefinition>SELECT * FROM Orders</QueryDefinition></Source></Partition></Partitions></MeasureGroup></MeasureGroups>
        <MdxScripts><MdxScript><Commands><Command><Text>CALCULATE; CREATE MEASURE [Model].'T'[Sold]=SUM([Twice]);</Text></Command>
        </Commands></MdxScript></MdxScripts></Cube></Cubes>
        <DataSources><DataSource><ID>d</ID><Name>D</Name><ConnectionString>Initial Catalog=dw</ConnectionString></DataSource></DataSources>
        </Database></Batch>"#
    );
    for path in ["Model.bim", "deploy.xmla"] {
        let estate = Estate::new(&[("dw.sql", DDL), (path, &xml)]);
        assert_eq!(estate.codes(), [""; 0]);
        assert_eq!(estate.direct(Derives, "Shop.T.Sold"), ["Shop.T.Twice"]);
        assert_eq!(estate.sources("Shop.T.Sold"), ["dw.dbo.Orders.Qty"]);
    }
}

#[test]
fn a_damaged_tmdl_file_is_reported() {
    let cut_off = &TMDL[..TMDL.find("\tpartition").unwrap()];
    let in_conflict = TMDL.replace(
        "\tcolumn Id\n\t\tsourceColumn: Qty\n",
        "<<<<<<< a\n\tcolumn Id\n\t\tsourceColumn: Qty\n=======\n>>>>>>> b\n",
    );
    for text in ["", cut_off, &in_conflict] {
        assert_eq!(Estate::new(&[("dw.sql", DDL), ("t.tmdl", text)]).codes(), ["tmdl-syntax"]);
    }
}
