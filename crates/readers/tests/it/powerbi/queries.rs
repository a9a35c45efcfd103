//! Power Query.

use lineal_model::EdgeType::{Derives, Feeds, Influences};
use serde_json::json;

use super::{estate, stored, table};
use crate::estate::Estate;

/// A model whose table `T` has these columns. `Orders`, `Customers` and `Archive` are steps that the query can use.
fn query(columns: &[&str], steps: &str) -> Estate {
    let [orders, customers, archive] = ["Orders", "Customers", "Archive"].map(stored);
    let query = format!("let Orders = {orders}, Customers = {customers}, Archive = {archive},\n{steps}\nin R");
    estate(&json!({ "tables": [table("T", columns, &query)] }))
}

#[track_caller]
fn check(steps: &str, expected: &[(&str, &[&str])]) -> Estate {
    let estate = query(&expected.iter().map(|(name, _)| *name).collect::<Vec<_>>(), steps);
    for (name, sources) in expected {
        let found = estate.sources(&format!("M.T.{name}"));
        assert_eq!(found.iter().map(|path| path.trim_start_matches("dw.dbo.")).collect::<Vec<_>>(), *sources, "{name}");
    }
    assert_eq!(estate.codes(), [""; 0], "{:#?}", estate.graph.diagnostics);
    estate
}

#[test]
fn columns_are_followed_through_renames_and_formulas() {
    let estate = check(
        r#"#"Only open" = Table.SelectRows(Orders, each [Status] = 1), // a comment
        Added = Table.AddColumn(#"Only open", "Line Total", each if [Qty] = null then 0 else [Qty] * [Price], type number),
        R = Table.RenameColumns(Added, {{"Qty", "Price"}, {"Price", "Qty"}, {"Line Total", "Total"}})"#,
        &[("Total", &["Orders.Price", "Orders.Qty"]), ("Qty", &["Orders.Price"]), ("Price", &["Orders.Qty"])],
    );
    assert_eq!(estate.direct(Influences, "M.T"), ["dw.dbo.Orders.Status"]);
    assert_eq!(estate.direct(Feeds, "M.T"), ["dw.dbo.Orders"]);
    assert!(estate.evidence("M.T.Total")[0].starts_with("Table.AddColumn("));
}

#[test]
fn a_merge_gives_values_only_by_what_is_expanded() {
    let estate = check(
        r#"Named = Table.CombineColumns(Customers, {"First", "Last"}, Combiner.CombineTextByDelimiter(" "), "Name"),
        Merged = Table.NestedJoin(Orders, {"CustomerId"}, Named, {"Id"}, "C", JoinKind.LeftOuter),
        R = Table.ExpandTableColumn(Merged, "C", {"Name", "Id"}, {"C.Name", "C.Id"})"#,
        &[("C.Name", &["Customers.First", "Customers.Last"]), ("Id", &["Orders.Id"])],
    );
    assert_eq!(estate.direct(Influences, "M.T"), ["dw.dbo.Customers.Id", "dw.dbo.Orders.CustomerId"]);
}

#[test]
fn appends_groups_and_pivots() {
    check("R = Table.Combine({Orders, Archive})", &[("Qty", &["Archive.Qty", "Orders.Qty"]), ("Day", &["Orders.Day"])]);
    check(
        r#"R = Table.Group(Orders, {"Day"}, {{"Sold", each List.Sum([Qty]), type nullable number}, {"N", each Table.RowCount(_)}})"#,
        &[("Sold", &["Orders.Qty"]), ("N", &[]), ("Day", &["Orders.Day"])],
    );
    check(
        r#"R = Table.Pivot(Orders, List.Distinct(Orders[Status]), "Status", "Qty", List.Sum)"#,
        &[("Open", &["Orders.Qty", "Orders.Status"]), ("Day", &["Orders.Day"])],
    );
    check(
        r#"R = Table.UnpivotOtherColumns(Orders[[Id], [Qty], [Price]], {"Id"}, "What", "Value")"#,
        &[("Value", &["Orders.Price", "Orders.Qty"]), ("Id", &["Orders.Id"])],
    );
}

#[test]
fn functions_are_applied_and_names_are_worked_out() {
    check(
        r#"twice = (x as number, optional y) as number => x * 2,
        Doubled = List.Accumulate({"Qty", "Price"}, Orders, (t, name) =>
            Table.AddColumn(t, name & "2", (row) => twice(Record.Field(row, name)))),
        R = Table.TransformColumnNames(Doubled, each Text.Replace(_, "2", " twice"))"#,
        &[("Qty twice", &["Orders.Qty"]), ("Price twice", &["Orders.Price"])],
    );
    check(
        r#"R = Table.AddColumn(Orders, "Region", (o) => Table.SelectRows(Customers, each [Id] = o[CustomerId]){0}[Region])"#,
        &[("Region", &["Customers.Region"])],
    );
}

#[test]
fn a_foreign_key_leads_to_its_table_with_or_without_ddl() {
    check(r#"R = Table.ExpandRecordColumn(Orders, "Customers", {"Region"})"#, &[("Region", &["Customers.Region"])]);
    let steps = format!(
        r#"R = Table.ExpandRecordColumn(Table.SelectColumns({}, {{"No", "Shops"}}), "Shops", {{"City"}})"#,
        stored("Tills")
    );
    let estate = check(&steps, &[("City", &["Shops.City"]), ("No", &["Tills.No"])]);
    assert!(estate.all("Tills.Shops").is_empty());
}

#[test]
fn parameters_are_folded_into_native_queries() {
    let sql = r##"Value.NativeQuery(Sql.Database("s", Db), "SELECT Qty * Price AS ""Total""#(lf)FROM " & Name & " WHERE Status = 1")"##;
    let estate = estate(&json!({ "tables": [table("T", &["Total"], sql)], "expressions": [
        { "name": "Db", "expression": r#""dw" meta [IsParameterQuery=true, Type="Text"]"# },
        { "name": "Name", "expression": r#"if Db = "dw" then "dbo.Orders" else "dbo.Archive""# },
    ]}));
    assert_eq!(estate.sources("M.T.Total"), ["dw.dbo.Orders.Price", "dw.dbo.Orders.Qty"]);
    assert_eq!(estate.direct(Influences, "M.T"), ["M.Db", "dw.dbo.Orders.Status"]);
}

#[test]
fn a_query_that_loads_no_table_is_a_step_on_the_path() {
    let rates = r#"Table.PromoteHeaders(Csv.Document(File.Contents("C:\data\rates.csv")))"#;
    let estate = estate(&json!({
        "tables": [table("T", &["Fee"], r#"Table.RenameColumns(Rates, {"Rate", "Fee"})"#), table("U", &["Fee"], "T")],
        "expressions": [{ "name": "Rates", "expression": rates }],
    }));
    assert_eq!(estate.direct(Derives, "M.U.Fee"), ["M.T.Fee"]);
    assert_eq!(estate.direct(Derives, "M.T.Fee"), ["M.Rates.Rate"]);
    assert_eq!(estate.sources("M.T.Fee"), ["C:/data.rates.csv.Rate"]);
}

#[test]
fn files_of_a_folder_are_combined_by_their_function() {
    check(
        r#"read = (file) => Table.PromoteHeaders(Excel.Workbook(file){[Item="Plan",Kind="Sheet"]}[Data]),
        Files = Table.SelectRows(Folder.Files("D:\in"), each Text.StartsWith([Name], "plan") and [Extension] = ".xlsx"),
        Read = Table.AddColumn(Files, "Rows", each read([Content])),
        R = Table.ExpandTableColumn(Read, "Rows", Table.ColumnNames(read(Files{0}[Content])))"#,
        &[("Goal", &["D:/in.plan*.xlsx.Plan.Goal"])],
    );
}

#[test]
fn other_connectors_reach_their_tables() {
    let sources = |source: &str| query(&["a"], &format!("R = {source}")).sources("M.T.a");
    let snowflake = r#"Snowflake.Databases("x", "wh"){[Name="D",Kind="Database"]}[Data]{[Name="S",Kind="Schema"]}[Data]{[Name="V",Kind="View"]}[Data]"#;
    assert_eq!(sources(snowflake), ["D.S.V.a"]);
    assert_eq!(sources(r#"Sql.Databases("x"){[Name="d"]}[Data]{[Schema="s",Item="t"]}[Data]"#), ["d.s.t.a"]);
    assert_eq!(
        sources(r#"Odbc.Query("Driver={PostgreSQL};Database=d", "select b::int as a from t")"#),
        ["d.public.t.b"]
    );
    assert_eq!(sources(r#"Salesforce.Data(){[Name="Lead"]}[Data]"#), ["Salesforce.Lead.a"]);
}

#[test]
fn what_cannot_be_followed_is_reported() {
    let estate = query(&["Qty"], r#"R = Python.Execute("df = f(df)", [df = Orders]){[Name="df"]}[Value]"#);
    assert_eq!(estate.codes(), ["m-unsupported"]);
    assert_eq!(estate.direct(Feeds, "M.T"), ["dw.dbo.Orders"]);
    assert!(estate.sources("M.T.Qty").is_empty());

    assert_eq!(query(&["Qty"], r#"R = Table.RemoveColumns(Orders, {"Gone"})"#).codes(), ["unknown-column"]);
    assert_eq!(query(&["Qty"], r#"R = Table.RemoveColumns(Orders, {"Qty"})"#).codes(), ["unknown-column"]);

    let estate = query(&["Qty"], "Broken = f(1 +), R = Orders");
    assert_eq!((estate.codes(), estate.sources("M.T.Qty").len()), (vec!["m-syntax"], 1));
}

#[test]
fn long_queries_are_followed_and_explosive_ones_end() {
    let chain = |step: &dyn Fn(usize) -> String, length: usize| {
        let steps: String = (0..length).map(|at| format!("s{} = {},\n", at + 1, step(at))).collect();
        format!("s0 = Orders, {steps} R = s{length}")
    };
    check(&chain(&|at| format!("Table.Buffer(s{at})"), 900), &[("Qty", &["Orders.Qty"])]);
    let estate = query(&["Qty"], &chain(&|at| format!("{{s{at}, s{at}}}"), 80));
    assert_eq!(estate.codes(), ["m-unsupported"]);
}
