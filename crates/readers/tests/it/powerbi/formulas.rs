//! DAX, and what else a model defines.

use lineal_model::EdgeType::{Derives, Feeds, Influences};
use serde_json::{Value, json};

use super::{DDL, bim, estate, sales, table};
use crate::estate::Estate;
use crate::reports::{dataset, report};

#[track_caller]
fn check(formula: &str, values: &[&str], filters: &[&str]) {
    let mut model = sales(&[("X", formula), ("Units", "SUM(Orders[Qty])")]);
    model["functions"] =
        json!([{ "name": "Tax.Add", "expression": "(amount : SCALAR EXPR) => amount * MAX(Orders[Status])" }]);
    let estate = estate(&model);
    let direct =
        |kind| estate.direct(kind, "M.Orders.X").into_iter().map(|path| path[2..].to_owned()).collect::<Vec<_>>();
    assert_eq!(direct(Derives), values, "values of {formula}");
    assert_eq!(direct(Influences), filters, "filters of {formula}");
    assert_eq!(estate.codes(), [""; 0]);
}

#[test]
fn values_are_told_from_filters() {
    check(
        r#"CALCULATE([units], 'customers'[Region] IN {"N"}, ALL(Orders)) -- [Price]"#,
        &["Orders.Units"],
        &["Customers.Region"],
    );
    check(
        "SUMX(FILTER(Orders, [Status] = 1), [Qty] * Orders[Price])",
        &["Orders.Price", "Orders.Qty"],
        &["Orders.Status"],
    );
    check("COUNTROWS(FILTER(Orders, Orders[Qty] > 1))", &[], &["Orders.Qty"]);
    check("COUNTROWS(VALUES(Orders[Day]))", &["Orders.Day"], &[]);
    check(
        "IF(HASONEVALUE(Customers[Id]), TOTALYTD([Units], Orders[Day]))",
        &["Orders.Units"],
        &["Customers.Id", "Orders.Day"],
    );
    check(
        "VAR d = MAX(Orders[Day]) VAR unused = SUM(Orders[Price]) RETURN CALCULATE([Units], Orders[Status] < d)",
        &["Orders.Units"],
        &["Orders.Day", "Orders.Status"],
    );
    check("LOOKUPVALUE(Customers[Last], Customers[Id], 1)", &["Customers.Last"], &["Customers.Id"]);
    check(
        r#"MAXX(ADDCOLUMNS(VALUES(Customers[Id]), "@u", [Units], "@p", SUM(Orders[Price])), [@u])"#,
        &["Orders.Units"],
        &["Customers.Id"],
    );
    check("Tax.Add([Units])", &["Orders.Status", "Orders.Units"], &[]);
}

#[test]
fn evidence_is_the_expression_that_uses_the_column() {
    let estate = estate(&sales(&[("X", "1 + SUM('Orders'[Qty])")]));
    assert_eq!(estate.evidence("M.Orders.X"), ["SUM('Orders'[Qty])"]);
}

fn with_table(mut model: Value, table: Value) -> Value {
    model["tables"].as_array_mut().unwrap().push(table);
    model
}

#[test]
fn calculated_tables_are_followed_column_by_column() {
    let sources = |formula: &str, column: &str| {
        let partition = json!({ "source": { "type": "calculated", "expression": formula } });
        let table =
            json!({ "name": "C", "columns": [{ "name": "c", "sourceColumn": column }], "partitions": [partition] });
        estate(&with_table(sales(&[]), table)).direct(Derives, "M.C.c")
    };
    assert_eq!(sources("Customers", "Customers[Last]"), ["M.Customers.Last"]);
    let summary = r#"SUMMARIZE(Orders, Customers[Region], "Sold", SUM(Orders[Qty]))"#;
    assert_eq!(sources(summary, "Customers[Region]"), ["M.Customers.Region"]);
    assert_eq!(sources(summary, "[Sold]"), ["M.Orders.Qty"]);
    let union =
        r#"UNION(SELECTCOLUMNS(Orders, "a", [Qty], "b", [Day]), SELECTCOLUMNS(Customers, "x", [Id], "y", [Last]))"#;
    assert_eq!(sources(union, "[b]"), ["M.Customers.Last", "M.Orders.Day"]);
    assert_eq!(
        sources(r#"ADDCOLUMNS(CALENDAR(MIN(Orders[Day]), TODAY()), "Y", YEAR([Date]))"#, "[Y]"),
        ["M.Orders.Day"]
    );
    assert_eq!(sources(r#"{("Price", NAMEOF(Orders[Price]), 0)}"#, "[Value2]"), ["M.Orders.Price"]);
}

#[test]
fn relationships_sorting_hierarchies_and_roles_count_as_use() {
    let mut model = sales(&[]);
    model["relationships"] =
        json!([{ "fromTable": "Orders", "fromColumn": "CustomerId", "toTable": "Customers", "toColumn": "Id" }]);
    model["roles"] = json!([{ "name": "North", "tablePermissions": [{ "name": "Customers", "filterExpression": "[Region] = \"N\"" }] }]);
    model["tables"][1]["columns"][1]["sortByColumn"] = json!("Id");
    model["tables"][1]["hierarchies"] = json!([{ "name": "Geo", "levels": [{ "name": "Area", "column": "Region" }] }]);
    let estate = estate(&model);
    assert_eq!(estate.direct(Influences, "M.Orders"), ["M.Customers.Id", "M.Orders.CustomerId"]);
    assert_eq!(estate.direct(Influences, "M.Customers"), ["M.Customers.Region"]);
    assert_eq!(estate.direct(Influences, "M.Customers.Last"), ["M.Customers.Id"]);
    assert_eq!(estate.direct(Influences, "M.Customers.Geo"), ["M.Customers.Region"]);
}

#[test]
fn a_calculation_item_reaches_the_column_that_names_it() {
    let item = json!({ "name": "YTD", "expression": "CALCULATE(SELECTEDMEASURE(), DATESYTD(Orders[Day]))" });
    let group = json!({ "name": "Time", "calculationGroup": { "calculationItems": [item] }, "columns": [{ "name": "Period", "sourceColumn": "Name" }] });
    let estate = estate(&with_table(sales(&[]), group));
    assert_eq!(estate.direct(Influences, "M.Time.YTD"), ["M.Orders.Day"]);
    assert_eq!(estate.direct(Derives, "M.Time.Period"), ["M.Time.YTD"]);
}

#[test]
fn a_missing_name_is_reported_and_a_broken_argument_costs_itself() {
    assert_eq!(estate(&sales(&[("X", "[Gone] + 1")])).codes(), ["unknown-column"]);
    let estate = estate(&sales(&[("X", "DIVIDE(1 + * 2, SUM(Orders[Qty]))")]));
    assert_eq!((estate.codes(), estate.direct(Derives, "M.Orders.X").len()), (vec!["dax-syntax"], 1));
}

#[test]
fn a_paginated_report_queries_a_model() {
    let query = r#"DEFINE MEASURE Orders[Twice] = [Own] * 2 MEASURE Orders[Own] = [Units]
        EVALUATE SUMMARIZECOLUMNS('Customers'[Region], FILTER(VALUES(Orders[Status]), Orders[Status] = 1), "N", [Twice])"#;
    let rows = dataset("D", query, &[("Area", "Customers[Region]"), ("Sold", "[N]")]);
    let report = report("OLEDB-MD", "Data Source=as;Initial Catalog=M", &rows, "");
    let estate =
        Estate::new(&[("dw.sql", DDL), ("M.bim", &bim(&sales(&[("Units", "SUM(Orders[Qty])")]))), ("R.rdl", &report)]);
    assert_eq!(estate.sources("D.Area"), ["dw.dbo.Customers.Region"]);
    assert_eq!(estate.sources("D.Sold"), ["dw.dbo.Orders.Qty"]);
    assert!(estate.direct(Influences, "R.D").contains(&"M.Orders.Status".into()));
}

#[test]
fn one_model_reads_another() {
    let source = r#"AnalysisServices.Database("as", "M""#;
    let by_dax = table("A", &["[N]"], &format!(r#"{source}, [Query="EVALUATE ROW(""N"", [Units])"])"#));
    let steps = r#"{{Cube.AddAndExpandDimensionColumn, "[Customers]", {"[Customers].[Last].[Last]"}, {"Who"}}, {Cube.AddMeasureColumn, "N", "[Measures].[Units]"}}"#;
    let by_steps = table("B", &["Who", "N"], &format!(r#"Cube.Transform({source}){{[Id="Model"]}}[Data], {steps})"#));
    let mut by_entity = table("C", &["Region"], "");
    by_entity["partitions"][0]["source"] =
        json!({ "type": "entity", "entityName": "Customers", "expressionSource": "Remote" });
    let other = json!({ "tables": [by_dax, by_steps, by_entity], "expressions": [{ "name": "Remote", "expression": format!(r#"Table.Combine({source})[Data]){{[Id="Model", Kind="Cube"]}}[Data]"#) }] });
    let estate = Estate::new(&[
        ("dw.sql", DDL),
        ("M.bim", &bim(&sales(&[("Units", "SUM(Orders[Qty])")]))),
        ("A.bim", &bim(&other)),
    ]);
    assert_eq!(estate.direct(Derives, "A.A.[N]"), ["M.Orders.Units"]);
    assert_eq!(estate.direct(Derives, "A.B.N"), ["M.Orders.Units"]);
    assert_eq!(estate.direct(Derives, "A.B.Who"), ["M.Customers.Last"]);
    assert_eq!(estate.direct(Derives, "A.C.Region"), ["M.Customers.Region"]);
    assert_eq!(estate.direct(Feeds, "A.C"), ["M.Customers"]);
}
