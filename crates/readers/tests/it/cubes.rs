//! Multidimensional cubes, and MDX.

use lineal_model::EdgeType::{Derives, Feeds, Influences};

use crate::estate::Estate;

const NAMESPACE: &str = r#"xmlns="http://schemas.microsoft.com/analysisservices/2003/engine""#;

const SOURCE: &str = "<DataSource NS><ID>s</ID><Name>Warehouse</Name><ConnectionString>Data Source=.;Initial Catalog=DW</ConnectionString></DataSource>";

const VIEW: &str = r#"<DataSourceView NS><ID>v</ID><Name>View</Name><DataSourceID>s</DataSourceID><Schema><xs:schema><xs:element><xs:complexType><xs:choice>
  <xs:element name="dbo_Order_x0020_Lines" p:DbSchemaName="dbo" p:DbTableName="Order Lines" p:FriendlyName="Lines"><xs:complexType><xs:sequence>
    <xs:element name="Net_x0020_Price" p:DbColumnName="Net Price"/><xs:element name="Cost" p:DbColumnName="Cost"/><xs:element name="Day" p:DbColumnName="Day"/>
    <xs:element name="Gross" p:DbColumnName="Gross" p:ComputedColumnExpression="[Net Price] + Tax"/>
  </xs:sequence></xs:complexType></xs:element>
  <xs:element name="Days" p:DbTableName="Days" p:QueryDefinition="SELECT d AS Day, YEAR(d) AS Year, y.Label FROM dbo.Calendar c JOIN dbo.Years y ON c.y = y.y WHERE c.d &gt; 0"><xs:complexType><xs:sequence>
    <xs:element name="Day"/><xs:element name="Year"/><xs:element name="Label"/>
  </xs:sequence></xs:complexType></xs:element>
</xs:choice></xs:complexType></xs:element></xs:schema></Schema></DataSourceView>"#;

const DIMENSION: &str = "<Dimension NS><ID>d</ID><Name>Date</Name><Attributes>
  <Attribute><ID>k</ID><Name>Day</Name><KeyColumns><KeyColumn><Source><TableID>Days</TableID><ColumnID>Day</ColumnID></Source></KeyColumn></KeyColumns></Attribute>
  <Attribute><ID>y</ID><Name>Year</Name><KeyColumns><KeyColumn><Source><TableID>Days</TableID><ColumnID>Year</ColumnID></Source></KeyColumn></KeyColumns>
    <NameColumn><Source><TableID>Days</TableID><ColumnID>Label</ColumnID></Source></NameColumn></Attribute></Attributes>
  <Hierarchies><Hierarchy><ID>h</ID><Name>Calendar</Name><Levels><Level><Name>Top</Name><SourceAttributeID>y</SourceAttributeID></Level></Levels></Hierarchy></Hierarchies></Dimension>";

fn cube(script: &str) -> String {
    let measure = |name: &str, column: &str| {
        format!(
            "<Measure><ID>x{name}</ID><Name>{name}</Name><Source><Source><TableID>dbo_Order_x0020_Lines</TableID><ColumnID>{column}</ColumnID></Source></Source></Measure>"
        )
    };
    format!(
        "<Cube NS><ID>c</ID><Name>Sales</Name><Dimensions><Dimension><ID>r</ID><Name>Order Date</Name><DimensionID>d</DimensionID></Dimension></Dimensions>
        <MeasureGroups><MeasureGroup><ID>g</ID><Name>Orders</Name><Measures>{}{}{}</Measures></MeasureGroup></MeasureGroups>
        <MdxScripts><MdxScript><Commands><Command><Text>{script}</Text></Command></Commands></MdxScript></MdxScripts>
        <Kpis><Kpi><Name>Health</Name><Value>Measures.Net</Value><Goal>[Measures].[Spend] * 2</Goal><Status>KpiValue('Health')</Status></Kpi></Kpis></Cube>",
        measure("Net", "Net_x0020_Price"),
        measure("Spend", "Cost"),
        measure("Total", "Gross"),
    )
}

/// A database called Olap with a cube called Sales, and these other files.
pub fn estate(script: &str, others: &[(&str, &str)]) -> Estate {
    let (cube, database) = (cube(script), "<Database NS><ID>other</ID><Name>Olap</Name></Database>");
    let own = [
        ("o/a.database", database),
        ("o/a.ds", SOURCE),
        ("o/a.dsv", VIEW),
        ("o/a.dim", DIMENSION),
        ("o/a.cube", &cube),
    ];
    let ddl = [("dw.sql", "USE DW\nGO\nCREATE TABLE dbo.Calendar (d date, y int)")];
    let texts: Vec<(&str, String)> = own
        .iter()
        .chain(&ddl)
        .chain(others)
        .map(|(path, text)| (*path, text.replace(" NS", &format!(" {NAMESPACE}"))))
        .collect();
    Estate::new(&texts.iter().map(|(path, text)| (*path, text.as_str())).collect::<Vec<_>>())
}

#[test]
fn measures_and_attributes_reach_the_database() {
    let estate = estate("", &[]);
    assert_eq!(estate.sources("Orders.Net"), ["DW.dbo.Order Lines.Net Price"]);
    assert_eq!(estate.sources("Orders.Total"), ["DW.dbo.Order Lines.Net Price", "DW.dbo.Order Lines.Tax"]);
    assert_eq!(estate.sources("Date.Calendar.Top"), ["DW.dbo.Calendar.d", "DW.dbo.Years.Label"]);
    assert_eq!(estate.evidence("Days.Year"), ["YEAR(d)"]);
    assert_eq!(estate.direct(Feeds, "Olap.Sales"), ["Olap.Date", "Olap.Lines"]);
    assert_eq!(estate.direct(Derives, "Health"), ["Olap.Sales.Orders.Net", "Olap.Sales.Orders.Spend"]);
    assert!(estate.codes().is_empty(), "{:#?}", estate.graph.diagnostics);
}

#[test]
fn a_partition_query_replaces_the_table() {
    let partitions = "<Cube NS><ID>c</ID><MeasureGroups><MeasureGroup><ID>g</ID><Partitions><Partition><Name>New</Name><Source><DataSourceID>s</DataSourceID>
        <QueryDefinition>SELECT Amount AS [Net Price], Cost, Gross FROM dbo.Recent WHERE Live = 1</QueryDefinition></Source></Partition></Partitions></MeasureGroup></MeasureGroups></Cube>";
    let estate = estate("", &[("o/a.partitions", partitions)]);
    assert_eq!(estate.sources("Orders.Net"), ["DW.dbo.Recent.Amount"]);
    assert_eq!(estate.direct(Influences, "Sales.Orders"), ["DW.dbo.Recent.Live"]);
}

#[test]
fn the_script_gives_values_apart_from_filters() {
    let script = "CALCULATE; // [Measures].[Nothing]
        CREATE MEMBER CURRENTCUBE.[Measures].[Running] AS SUM(YTD([Order Date].[Calendar].CurrentMember), [Margin]), FORMAT_STRING = '#';
        CREATE MEMBER CURRENTCUBE.Measures.Margin AS '[Measures].[Net] - [Measures].[Spend]', VISIBLE = 1;
        CREATE SET CURRENTCUBE.[Best] AS TopCount([Order Date].[Day].[Day].Members, 3, [Measures].[Total]);
        CREATE [Of Best] = Sum([Best], [Measures].[Net]);
        CREATE MEMBER CURRENTCUBE.[Measures].[Caption] AS [Order Date].[Year].CurrentMember.Member_Caption;
        CREATE MEMBER CURRENTCUBE.[Measures].[Plan] AS NULL;
        SCOPE ([Measures].[Plan]); SCOPE ([Order Date].[Year].&amp;[2020]); THIS = [Measures].[Total]; FORMAT_STRING(THIS) = '#'; END SCOPE; END SCOPE;
        CREATE MEMBER CURRENTCUBE.[Measures].[Stale] AS [Measures].[Gone];";
    let estate = estate(script, &[]);
    assert_eq!(estate.direct(Derives, "Running"), ["Olap.Sales.Margin"]);
    assert_eq!(estate.direct(Influences, "Running"), ["Olap.Date.Calendar.Top"]);
    assert_eq!(estate.evidence("Margin"), ["[Measures].[Net] - [Measures].[Spend]"]);
    assert_eq!(estate.direct(Derives, "Of Best"), ["Olap.Sales.Orders.Net"]);
    assert_eq!(estate.direct(Influences, "Of Best"), ["Olap.Date.Day", "Olap.Sales.Orders.Total"]);
    assert_eq!(estate.direct(Derives, "Caption"), ["Olap.Date.Year"]);
    assert_eq!(estate.direct(Derives, "Plan"), ["Olap.Sales.Orders.Total"]);
    assert_eq!(estate.codes(), ["unknown-column"]);
}

#[test]
fn xmla_gives_what_the_project_gives() {
    let lists = [("DataSources", SOURCE), ("DataSourceViews", VIEW), ("Dimensions", DIMENSION), ("Cubes", &cube(""))];
    let objects: String =
        lists.iter().map(|(list, object)| format!("<{list}>{}</{list}>", object.replace(" NS", ""))).collect();
    let xmla = format!(
        "<Create {NAMESPACE}><ObjectDefinition><Database><Name>Olap</Name>{objects}</Database></ObjectDefinition></Create>"
    );
    let scripted =
        Estate::new(&[("a.xmla", &xmla), ("dw.sql", "USE DW\nGO\nCREATE TABLE dbo.Calendar (d date, y int)")]);
    let edges = |estate: &Estate| {
        estate
            .graph
            .edges
            .iter()
            .map(|edge| (estate.graph.path(edge.from), estate.graph.path(edge.to)))
            .collect::<Vec<_>>()
    };
    assert_eq!(edges(&scripted), edges(&estate("", &[])));
}

#[test]
fn files_that_the_project_dropped_are_not_read() {
    let items: String = ["a.database", "a.ds", "a.dsv", "a.dim", "a.cube"]
        .iter()
        .map(|name| format!("<FullPath>{name}</FullPath>"))
        .collect();
    let estate = estate(
        "",
        &[("o/p.dwproj", &format!("<Project>{items}</Project>")), ("o/old.cube", &cube("CREATE [Old] = 1;"))],
    );
    assert!(estate.all("Old").is_empty());
    assert_eq!(estate.codes(), ["superseded"]);
}

#[test]
fn any_soup_of_mdx_is_survived() {
    let words = [
        "CREATE",
        "MEMBER",
        "SET",
        "AS",
        "SCOPE",
        "END",
        "THIS",
        "WITH",
        "SELECT",
        "FROM",
        "ON",
        "COLUMNS",
        "CELL",
        "IF",
        "THEN",
        "=",
        ";",
        ",",
        ".",
        "(",
        ")",
        "{",
        "}",
        "'",
        "''",
        "\"",
        "[",
        "]",
        "[Measures]",
        "[Net]",
        "[Order Date]",
        "[Sales]",
        "Properties",
        "StrToSet",
        "Filter",
        "&amp;[",
        "@p",
        "é",
        "/*",
        "--\n",
    ];
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..300 {
        let soup: Vec<&str> = (0..random.usize(..60)).map(|_| random.choice(words).unwrap()).collect();
        let report = crate::reports::report(
            "OLEDB-MD",
            "Initial Catalog=Olap",
            &crate::reports::dataset("D", &soup.join(" "), &[("f", &soup.concat())]),
            "",
        );
        assert_eq!(
            estate(&soup.concat(), &[("r.rdl", &report)]).sources("Orders.Net"),
            ["DW.dbo.Order Lines.Net Price"]
        );
    }
}
