//! Reporting Services.

use lineal_model::EdgeType::{Derives, Feeds, Influences, LinksTo};

use crate::estate::Estate;

/// A dataset whose fields are each a name and a column, or an expression.
pub fn dataset(name: &str, query: &str, fields: &[(&str, &str)]) -> String {
    let field = |&(name, from): &(&str, &str)| {
        let tag = if from.starts_with('=') { "Value" } else { "DataField" };
        format!(r#"<Field Name="{name}"><{tag}>{from}</{tag}></Field>"#)
    };
    let fields: String = fields.iter().map(field).collect();
    format!(
        r#"<DataSet Name="{name}"><Query><DataSourceName>S</DataSourceName><CommandText>{query}</CommandText></Query><Fields>{fields}</Fields></DataSet>"#
    )
}

/// A report with one parameter, `Id`.
pub fn report(provider: &str, connection: &str, datasets: &str, items: &str) -> String {
    format!(
        r#"<Report><DataSources><DataSource Name="S"><ConnectionProperties><DataProvider>{provider}</DataProvider><ConnectString>{connection}</ConnectString></ConnectionProperties></DataSource></DataSources>
        <DataSets>{datasets}</DataSets><ReportParameters><ReportParameter Name="Id"/></ReportParameters><Body><ReportItems>{items}</ReportItems></Body></Report>"#
    )
}

fn on_warehouse(datasets: &str, items: &str) -> String {
    report("SQL", "Data Source=a;Initial Catalog=DW", datasets, items)
}

fn text_box(name: &str, value: &str) -> String {
    format!(
        r#"<Textbox Name="{name}"><Paragraphs><Paragraph><TextRuns><TextRun><Value>{value}</Value></TextRun></TextRuns></Paragraph></Paragraphs></Textbox>"#
    )
}

fn orders() -> String {
    dataset(
        "Orders",
        "SELECT [Net Price], Tax, Kind FROM dbo.Lines WHERE Live = 1",
        &[
            ("Net", "Net Price"),
            ("Tax", "Tax"),
            ("Kind", "Kind"),
            ("Gross", "=Fields!Net.Value + Fields(\"Tax\").Value"),
        ],
    )
}

#[test]
fn items_take_fields_from_their_region_or_their_scope() {
    let datasets =
        orders() + &dataset("Plan", "SELECT Goal AS Net, Kind FROM dbo.Plans", &[("Net", "Net"), ("Kind", "Kind")]);
    let cells = [
        text_box("Own", "=Sum(Fields!Gross.Value, \"ByKind\") &amp; \"Fields!Kind.Value\""),
        text_box("Scoped", "=Sum(Fields!Net.Value, \"Plan\")"),
        text_box("Looked", "=Lookup(Fields!Kind.Value, Fields!Kind.Value, Fields!Net.Value, \"Plan\")"),
        text_box("Copy", "=ReportItems!Scoped.Value"),
        text_box("Label", "Fields!Net.Value"),
        r#"<Textbox Name="Old"><Value>=Fields!Tax.Value</Value><Style><Color>=IIf(Fields!Net.Value &lt; 0, "Red", "Black")</Color></Style></Textbox>"#.into(),
    ];
    let items = format!(
        r#"<Tablix Name="Grid">{}<Group Name="ByKind"><GroupExpressions><GroupExpression>=Fields!Kind.Value</GroupExpression></GroupExpressions></Group><DataSetName>Orders</DataSetName></Tablix>
        <Chart Name="Bars"><Y>=Sum(Fields!Net.Value)</Y><DataSetName>Plan</DataSetName></Chart>"#,
        cells.concat()
    );
    let estate = Estate::new(&[("r.rdl", &on_warehouse(&datasets, &items))]);
    assert_eq!(estate.sources("Grid.Own"), ["DW.dbo.Lines.Net Price", "DW.dbo.Lines.Tax"]);
    for name in ["Scoped", "Looked", "Copy", "Bars.Net"] {
        assert_eq!(estate.sources(name), ["DW.dbo.Plans.Goal"]);
    }
    assert_eq!(estate.direct(Influences, "Looked"), ["scan.r.Orders.Kind", "scan.r.Plan.Kind"]);
    assert_eq!(
        (estate.direct(Derives, "Old"), estate.direct(Influences, "Old")),
        (vec!["scan.r.Orders.Tax".into()], vec!["scan.r.Orders.Net".into()])
    );
    assert_eq!(estate.direct(Influences, "Grid"), ["scan.r.Orders.Kind"]);
    assert_eq!(estate.direct(Influences, "r.Orders"), ["DW.dbo.Lines.Live"]);
    assert_eq!(estate.evidence("Orders.Net"), ["[Net Price]"]);
    assert!(estate.all("Label").is_empty() && estate.codes().is_empty());
}

#[test]
fn a_procedure_gives_its_first_result_set_from_either_branch() {
    let procedure = "CREATE PROCEDURE dbo.[Get Orders] @Id int AS IF @Id = 0 SELECT Total FROM dbo.Old ELSE SELECT Total FROM dbo.New WHERE Id = @Id\nSELECT Total, Note FROM dbo.Audit";
    let call = r#"</CommandText><CommandType>StoredProcedure</CommandType><QueryParameters><QueryParameter Name="@Id"><Value>=Parameters!Id.Value</Value></QueryParameter></QueryParameters>"#;
    let datasets = dataset("D", "get orders", &[("Total", "Total"), ("Gone", "Note")]).replace("</CommandText>", call);
    let estate = Estate::new(&[("r.rdl", &on_warehouse(&datasets, "")), ("p.sql", procedure)]);
    assert_eq!(estate.sources("D.Total"), ["DW.dbo.New.Total", "DW.dbo.Old.Total"]);
    assert_eq!(estate.codes(), ["unknown-column"]);
}

#[test]
fn shared_sources_and_datasets_are_found_by_their_last_name() {
    let source = r#"<RptDataSource Name="Dw"><ConnectionProperties><Extension>SQL</Extension><ConnectString>Initial Catalog=DW</ConnectString></ConnectionProperties></RptDataSource>"#;
    let shared = format!(
        "<SharedDataSet>{}</SharedDataSet>",
        orders().replace(
            "<DataSourceName>S</DataSourceName>",
            "<DataSourceReference>/Data Sources/DW</DataSourceReference>"
        )
    );
    let reuse = r#"<DataSet Name="D"><SharedDataSet><SharedDataSetReference>/Sets/lines</SharedDataSetReference></SharedDataSet><Fields><Field Name="G"><DataField>Gross</DataField></Field></Fields></DataSet>"#;
    let report = on_warehouse(reuse, "");
    let estate = Estate::new(&[
        ("p/Sales.rptproj", "<Project/>"),
        ("p/r.rdl", &report),
        ("p/Lines.rsd", &shared),
        ("p/Dw.rds", source),
    ]);
    assert_eq!(estate.sources("Sales.r.D.G"), ["DW.dbo.Lines.Net Price", "DW.dbo.Lines.Tax"]);

    let alone = Estate::new(&[("p/r.rdl", &report), ("p/Lines.rsd", &shared)]);
    assert!(alone.graph.diagnostics[0].help.contains(r#""DW" = { database"#));
    let mapped = Estate::mapped(
        &[("p/r.rdl", &report), ("p/Lines.rsd", &shared)],
        "connections = { dw = { database = 'Mart' } }",
    );
    assert_eq!(mapped.sources("D.G")[0], "Mart.dbo.Lines.Net Price");
}

#[test]
fn subreports_feed_and_drillthroughs_link() {
    let passing = |field: &str| {
        format!(r#"<Parameters><Parameter Name="Id"><Value>=Fields!{field}.Value</Value></Parameter></Parameters>"#)
    };
    let items = format!(
        r#"<Tablix Name="Grid"><DataSetName>Orders</DataSetName><Subreport Name="Inner"><ReportName>/Sales/Child</ReportName>{}</Subreport>
        <Textbox Name="Go"><Value>More</Value><Action><Drillthrough><ReportName>Detail</ReportName>{}</Drillthrough></Action></Textbox></Tablix>"#,
        passing("Kind"),
        passing("Tax")
    );
    let other = on_warehouse("", "");
    let estate =
        Estate::new(&[("r.rdl", &on_warehouse(&orders(), &items)), ("Child.rdl", &other), ("Detail.rdl", &other)]);
    assert_eq!(estate.direct(Feeds, "r"), ["scan.Child", "scan.r.Orders"]);
    assert_eq!(estate.direct(LinksTo, "Detail"), ["scan.r"]);
    assert_eq!(
        (estate.sources("Child.Id"), estate.sources("Detail.Id")),
        (vec!["DW.dbo.Lines.Kind".into()], vec!["DW.dbo.Lines.Tax".into()])
    );
}

#[test]
fn a_query_that_an_expression_builds_is_read() {
    let query = r#"="SELECT Total FROM dbo.Lines" &amp; vbCrLf &amp; IIf(Parameters!Id.Value = 0, "", " WHERE Id = " &amp; CStr(Parameters!Id.Value))"#;
    let estate = Estate::new(&[("r.rdl", &on_warehouse(&dataset("D", query, &[("T", "Total")]), ""))]);
    assert_eq!(estate.sources("D.T"), ["DW.dbo.Lines.Total"]);
    assert_eq!(estate.direct(Influences, "r.D"), ["DW.dbo.Lines.Id", "scan.r.Id"]);
    assert_eq!(estate.codes(), ["dynamic-sql"]);
}

#[test]
fn mdx_datasets_reach_the_cube_or_an_external_one() {
    let query = "WITH MEMBER [Measures].[Share] AS [Measures].[Rest] / 2 MEMBER [Measures].[Rest] AS [Measures].[Net] - 1
        SELECT {[Measures].[Share]} ON COLUMNS, [Order Date].[Calendar].[Top].ALLMEMBERS ON ROWS FROM (SELECT [Order Date].[Day].&amp;[1] ON 0 FROM [Sales])";
    let field = |name: &str| format!(r#"&lt;?xml version="1.0"?&gt;&lt;Field UniqueName="{name}"/&gt;"#);
    let fields = [
        ("Share", &*field("[Measures].[Share]")),
        ("Year", &*field("[Order Date].[Calendar].[Top]")),
        ("Old", "[Order Date].[Year].[MEMBER_CAPTION]"),
    ];
    let report = report("OLEDB-MD", "Data Source=a;Initial Catalog=Olap", &dataset("D", query, &fields), "");
    let estate = crate::cubes::estate("", &[("r.rdl", &report)]);
    assert_eq!(estate.direct(Derives, "D.Share"), ["Olap.Sales.Orders.Net"]);
    assert_eq!(estate.direct(Derives, "D.Year"), ["Olap.Date.Calendar.Top"]);
    assert_eq!(estate.direct(Derives, "D.Old"), ["Olap.Date.Year"]);
    assert_eq!(estate.direct(Influences, "r.D"), ["Olap.Date.Calendar.Top", "Olap.Date.Day"]);
    assert_eq!(estate.direct(Feeds, "r.D"), ["Olap.Date", "Olap.Sales"]);

    let alone = Estate::new(&[("r.rdl", &report)]);
    assert_eq!(alone.direct(Derives, "D.Share"), ["Olap.Sales.Net"]);
    assert!(alone.element("Olap.Sales").external);
}

#[test]
fn any_soup_of_basic_is_survived() {
    let words = [
        "Fields",
        "Parameters",
        "!",
        "Net",
        "Id",
        ".",
        "Value",
        "Item",
        "(",
        ")",
        ",",
        "\"",
        "\"Orders\"",
        "'",
        "[",
        "]",
        "&amp;",
        "IIf",
        "Lookup",
        "é",
        " ",
        "\n",
    ];
    let mut random = fastrand::Rng::with_seed(12);
    for round in 0..300 {
        let soup: String = (0..random.usize(..40)).map(|_| random.choice(words).unwrap()).collect();
        let soup = format!("={}{soup}", "(".repeat(round * 10));
        let datasets = orders() + &dataset("Built", &soup, &[("f", &soup)]);
        let estate = Estate::new(&[("r.rdl", &on_warehouse(&datasets, &text_box("t", &soup)))]);
        assert_eq!(estate.sources("Orders.Tax"), ["DW.dbo.Lines.Tax"]);
    }
}
