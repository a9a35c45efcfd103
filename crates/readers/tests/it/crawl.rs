//! What agents find joins what files say.

use lineal_model::EdgeType::EquivalentTo;
use lineal_model::{Document, Kind, Platform};
use lineal_readers::crawl::{Assets, Column, DataFile, FileColumn, Object, Sort};
use lineal_readers::{Options, document};

use crate::estate::Estate;

fn object(sort: Sort, name: &str, columns: &str) -> Object {
    let column = |name: &str| Column { name: name.into(), data_type: Some("int".into()), ..Column::default() };
    Object {
        platform: Platform::TSql,
        server: Some("sql01".into()),
        database: "Shop".into(),
        schema: Some("dbo".into()),
        name: name.into(),
        sort,
        description: None,
        columns: columns.split_whitespace().map(column).collect(),
    }
}

fn file(path: &str, sheet: Option<&str>, columns: &str) -> DataFile {
    let column = |name: &str| FileColumn { name: name.into(), data_type: Some("text".into()), description: None };
    DataFile {
        path: path.into(),
        sheet: sheet.map(Into::into),
        columns: columns.split_whitespace().map(column).collect(),
    }
}

fn estate(crawled: Vec<Document>, files: &[(&str, &str)], mappings: &str) -> Estate {
    let documents = crawled.into_iter().chain(files.iter().map(|(path, text)| document("git", path, text)));
    Estate::of(documents.collect(), &Options { mappings: toml::from_str(mappings).unwrap(), ..Options::default() })
}

/// The paths of the elements that hold an asset's column.
fn located(estate: &Estate, asset: &str, column: &str) -> Vec<String> {
    let assets = Assets::of(&estate.graph);
    assets.find(asset).iter().map(|&one| estate.graph.path(assets.column(one, column).unwrap())).collect()
}

#[test]
fn scripts_that_name_no_database_join_the_crawled_one() {
    let mut orders = object(Sort::Table, "Orders", "Id Total");
    orders.description = Some("One row an order".into());
    orders.columns[0].primary = true;
    let crawled = vec![orders.document("live", "CREATE TABLE [dbo].[Orders] ([Id] int, [Total] int)")];
    let script =
        "create table orders (total money not null, id int primary key)\ngo\ncreate view v as select * from orders";
    let estate = estate(crawled, &[("a.sql", script)], "");
    assert_eq!(estate.codes(), [""; 0]);
    assert_eq!(estate.sources("Shop.dbo.v.Total"), ["Shop.dbo.Orders.Total"]);
    assert_eq!(estate.element("Orders").detail("description"), Some("One row an order"));
    assert_eq!(estate.element("Orders.Id").detail("key"), Some("primary"));
    assert_eq!(located(&estate, &orders.asset(), "total"), ["Shop.dbo.Orders.Total"]);
}

#[test]
fn a_copy_of_a_crawled_table_or_a_chance_namesake_stays_apart() {
    let crawled = || vec![object(Sort::Table, "t", "a").document("live", "CREATE TABLE [dbo].[t] ([a] int)")];
    for script in [
        "CREATE TABLE t (a int) INSERT t SELECT a FROM Shop.dbo.t",
        "CREATE TABLE t (a int) CREATE TABLE u (a int) CREATE TABLE v (a int)",
    ] {
        assert_eq!(estate(crawled(), &[("a.sql", script)], "").all("dbo.t").len(), 2, "{script}");
    }
}

#[test]
fn what_is_deployed_wins_and_only_a_real_difference_is_reported() {
    let crawled = vec![
        object(Sort::Table, "t", "a b").document("live", "CREATE TABLE [dbo].[t] ([a] int, [b] int)"),
        object(Sort::View, "same", "a").document("live", "CREATE   VIEW same AS SELECT a FROM t"),
        object(Sort::View, "changed", "x").document("live", "CREATE VIEW changed AS SELECT a AS x FROM t"),
    ];
    let files = [
        ("changed.sql", "USE Shop\nGO\nCREATE VIEW changed AS SELECT b AS x FROM t"),
        ("same.sql", "USE Shop\nGO\nCREATE OR ALTER VIEW same AS\nSELECT a FROM t"),
        ("t.sql", "USE Shop\nGO\nCREATE TABLE t (a int, b int, c int)"),
    ];
    let estate = estate(crawled, &files, "");
    assert_eq!(estate.sources("changed.x"), ["Shop.dbo.t.a"]);
    let reported: Vec<_> = estate.graph.diagnostics.iter().map(|one| (&*one.file, &*one.code)).collect();
    assert_eq!(reported, [("changed.sql", "duplicate-definition"), ("t.sql", "duplicate-definition")]);
}

#[test]
fn a_renamed_module_goes_by_the_name_it_has_now() {
    let view = Object { schema: Some("mart".into()), ..object(Sort::View, "New", "a") };
    let estate = estate(vec![view.document("live", "-- old\r\nCREATE VIEW dbo.Old AS SELECT a FROM dbo.t")], &[], "");
    assert_eq!(estate.sources("mart.New.a"), ["Shop.dbo.t.a"]);
    assert!(estate.all("Old").is_empty());
}

#[test]
fn a_view_whose_text_is_hidden_or_unreadable_keeps_its_columns() {
    let crawled = vec![
        object(Sort::View, "hidden", "a b").document("live", ""),
        object(Sort::View, "odd", "c").document("live", "CREATE VIEW odd AS SELECT FROM FROM /* open"),
    ];
    let estate = estate(crawled, &[("a.sql", "SELECT * INTO Shop.dbo.copy FROM Shop.dbo.hidden, Shop.dbo.odd")], "");
    assert_eq!(estate.sources("copy.b"), ["Shop.dbo.hidden.b"]);
    assert_eq!(estate.sources("copy.c"), ["Shop.dbo.odd.c"]);
    assert_eq!(estate.element("hidden").kind, Kind::View);
}

#[test]
fn secrets_in_code_and_in_comments_are_masked() {
    let mut procedure = object(Sort::Procedure, "p", "");
    procedure.description = Some("Uses \"Server=x;User Id=u;Password=hunter2\"".into());
    let crawled = procedure.document("live", "CREATE PROC p AS DECLARE @password varchar(9) = 'hunter2' SELECT 1 AS a");
    assert!(!crawled.text.contains("hunter2"), "{}", crawled.text);
    assert!(estate(vec![crawled], &[], "").element("dbo.p").detail("description").unwrap().contains("***"));
}

#[test]
fn a_damaged_crawl_is_reported() {
    let estate = Estate::new(&[("a.crawl.json", "{"), ("b.crawl.sql", "SELECT 1")]);
    assert_eq!(estate.codes(), ["unreadable-file"; 2]);
}

fn model(source: &str) -> String {
    let column = "\tcolumn Amount\n\t\tdataType: int64\n\t\tsourceColumn: Amount";
    format!(
        "table Sales\n{column}\n\tpartition Sales = m\n\t\tmode: import\n\t\tsource = Table.PromoteHeaders({source})\n"
    )
}

const TMDL: &str = "M.SemanticModel/definition/tables/Sales.tmdl";

#[test]
fn a_crawled_file_is_the_one_that_every_tool_reads() {
    let sales = file("/mnt/bi/in/Sales.csv", None, "Day Amount Unused");
    let model = model(r#"Csv.Document(File.Contents("\\files\bi\in\sales.csv"))"#);
    let package = r#"<Executable refId="Package"><ConnectionManager ObjectName="F" DTSID="{F}" CreationName="FLATFILE">
        <ObjectData><ConnectionManager ConnectionString="X:\in\SALES.csv"/></ObjectData></ConnectionManager>
        <Executable refId="Load" ObjectName="Load"><ObjectData><pipeline><components>
        <component refId="Read" name="Read" componentClassID="Microsoft.FlatFileSource">
        <connections><connection connectionManagerID="{F}"/></connections><outputs><output refId="o" name="o">
        <outputColumns><outputColumn refId="c" lineageId="c" name="Flowing" externalMetadataColumnId="x"/></outputColumns>
        <externalMetadataColumns><externalMetadataColumn refId="x" name="Amount"/></externalMetadataColumns>
        </output></outputs></component></components></pipeline></ObjectData></Executable></Executable>"#;
    let program = r"proc import datafile='X:\in\sales.csv' out=s dbms=csv; run; data m.t; set s; z = amount; run;";
    let shares = r"shares = { '/mnt/bi' = '\\files\bi', 'X:' = '\\files\bi' }";
    let estate =
        estate(vec![sales.document("data")], &[(TMDL, &model), ("P.dtsx", package), ("p.sas", program)], shares);

    let amount = located(&estate, &sales.asset(), "Amount");
    assert_eq!(amount, ["//files/bi/in.Sales.csv.Amount"]);
    for reader in ["M.Sales.Amount", "Flowing", "m.t.z"] {
        assert_eq!(estate.sources(reader), amount, "{reader}");
    }
    assert!(!estate.element("Sales.csv").external && !estate.element("Unused").external);
    assert_eq!(estate.element("Unused").ordinal, Some(2));
}

#[test]
fn a_crawled_sheet_is_the_one_that_power_query_and_sas_read() {
    let sheet = file(r"C:\in\Plan.xlsx", Some("Q1"), "Amount");
    let model = model(r#"Excel.Workbook(File.Contents("C:\in\Plan.xlsx")){[Item="Q1",Kind="Sheet"]}[Data]"#);
    let program = r"libname x xlsx 'C:\in\Plan.xlsx'; data m.a; set x.q1; z = amount; run;
        proc import datafile='C:\in\Plan.xlsx' out=s dbms=xlsx; sheet='Q1'; run; data m.b; set s; z = amount; run;
        proc import datafile='C:\in\Plan.xlsx' out=s dbms=xlsx; run; data m.c; set s; z = amount; run;";
    let estate = estate(vec![sheet.document("data")], &[(TMDL, &model), ("p.sas", program)], "");
    let amount = located(&estate, &sheet.asset(), "Amount");
    assert_eq!(amount, ["C:/in.Plan.xlsx.Q1.Amount"]);
    for reader in ["M.Sales.Amount", "m.a.z", "m.b.z"] {
        assert_eq!(estate.sources(reader), amount, "{reader}");
    }
    assert_eq!(estate.direct(EquivalentTo, &estate.sources("m.c.z")[0]), amount);
}

#[test]
fn a_sas_file_in_a_library_is_its_table_and_gives_programs_its_columns() {
    let (sales, stray) = (file("/sas/raw/SALES.sas7bdat", None, "day amount"), file("/else/x.sas7bdat", None, "a"));
    for path in ["/sas/raw/", "&root/raw"] {
        let program = format!("libname raw \"{path}\"; data m.copy; set raw.sales; run;");
        let estate = estate(vec![sales.document("data"), stray.document("data")], &[("p.sas", &program)], "");
        assert_eq!(estate.sources("copy.amount"), ["raw.SALES.amount"]);
        assert_eq!(located(&estate, &sales.asset(), "DAY"), ["raw.SALES.day"]);
        assert_eq!(estate.element("raw.SALES").inferred, path.starts_with('&'));
        assert_eq!(located(&estate, &stray.asset(), "a"), ["/else.x.sas7bdat.a"]);
    }
}

#[test]
fn a_crawled_sas_table_is_still_traced_to_what_fills_it() {
    let copy = file("/sas/m/copy.sas7bdat", None, "amount");
    let estate =
        estate(vec![copy.document("data")], &[("p.sas", "libname m '/sas/m'; data m.copy; set raw.s; run;")], "");
    assert_eq!(estate.sources("copy.amount"), ["raw.s.amount"]);
}

#[test]
fn a_relative_path_is_a_guess_and_another_full_path_only_a_hint() {
    let crawled = ["/srv/in/a.csv", "/srv/in/b.csv", "/srv/in/c.csv", "/old/in/c.csv"];
    let crawled = crawled.iter().map(|path| file(path, None, "x").document("data")).collect();
    let read = |path| format!("proc import datafile='{path}' out=s; run; data m.t; set s; y = x; run;");
    let program = ["../in/a.csv", r"D:\in\b.csv", "in/c.csv"].map(read).concat();
    let estate = estate(crawled, &[("p.sas", &program)], "");
    let joined: Vec<_> = estate.graph.edges.iter().filter(|edge| edge.kind == EquivalentTo).collect();
    assert!(joined.len() == 4 && joined.iter().all(|edge| edge.inferred));
    assert_eq!(estate.direct(EquivalentTo, "../in.a.csv.x"), ["/srv/in.a.csv.x"]);
    assert_eq!(estate.codes(), ["unmatched-file"]);
    assert_eq!(estate.graph.diagnostics[0].help, "If it is, add '/srv/in' = 'D:/in' under [mappings.shares].");
}
