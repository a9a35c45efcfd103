//! Reports.

use lineal_model::EdgeType::{Derives, Influences, LinksTo};
use serde_json::{Value, json};

use super::{DDL, bim, field, layout, sales, table};
use crate::estate::Estate;

fn model() -> Value {
    sales(&[("Units", "SUM(Orders[Qty])")])
}

fn literal(text: &str) -> Value {
    json!({ "expr": { "Literal": { "Value": format!("'{text}'") } } })
}

fn project(model: &Value, report: &[(&str, Value)]) -> Estate {
    let link = json!({ "datasetReference": { "byPath": { "path": "../M.SemanticModel" }, "byConnection": null } });
    let mut files = vec![("dw.sql".into(), DDL.into()), ("M.SemanticModel/model.bim".into(), bim(model))];
    files.extend(
        report
            .iter()
            .chain([&("definition.pbir", link)])
            .map(|(path, json)| (format!("R.Report/{path}"), json.to_string())),
    );
    Estate::new(&files.iter().map(|(path, text): &(String, String)| (path.as_str(), text.as_str())).collect::<Vec<_>>())
}

pub fn legacy() -> Value {
    let aliased =
        |name: &str| json!({ "Column": { "Expression": { "SourceRef": { "Source": "o" } }, "Property": name } });
    let select = json!([
        { "Aggregation": { "Expression": aliased("Price"), "Function": 0 }, "Name": "Sum(Orders.Qty)" },
        field("Column", "Customers", "Last"),
        field("Measure", "Orders", "Dozens"),
    ]);
    let visual = json!({ "name": "v1", "singleVisual": {
        "visualType": "clusteredBarChart",
        "prototypeQuery": { "From": [{ "Name": "o", "Entity": "Orders" }], "Select": select },
    }});
    let link = json!({ "properties": { "type": literal("PageNavigation"), "navigationSection": literal("p1") } });
    let button = json!({ "name": "v2", "singleVisual": { "visualType": "actionButton", "vcObjects": { "visualLink": [link] } } });
    let filter =
        |table, name, how| json!([{ "expression": field("Column", table, name), "howCreated": how }]).to_string();
    let measures =
        json!({ "entities": [{ "name": "Orders", "measures": [{ "name": "Dozens", "expression": "[Units] / 12" }] }] });
    json!({
        "config": json!({ "modelExtensions": [measures] }).to_string(),
        "filters": filter("Orders", "Status", 1),
        "sections": [
            { "name": "p1", "displayName": "Home", "visualContainers": [{ "config": visual.to_string(), "filters": filter("Orders", "Day", 1) }] },
            { "name": "p2", "displayName": "Detail", "filters": filter("Customers", "Last", 5), "visualContainers": [{ "config": button.to_string() }] },
        ],
    })
}

#[test]
fn a_legacy_report_has_fields_filters_measures_and_links() {
    let estate = project(&model(), &[("report.json", legacy())]);
    assert_eq!(estate.codes(), [""; 0]);
    let visual = "R.Home.Clustered bar chart: Price";
    assert_eq!(estate.sources(&format!("{visual}.Price")), ["dw.dbo.Orders.Price"]);
    assert_eq!(estate.direct(Derives, &format!("{visual}.Dozens")), ["Power BI.R.Dozens"]);
    assert_eq!(estate.sources("R.Dozens"), ["dw.dbo.Orders.Qty"]);
    assert_eq!(estate.direct(Influences, visual), ["M.Orders.Day"]);
    assert_eq!(estate.direct(Influences, "R.Detail"), ["M.Customers.Last", "M.Orders.Status"]);
    assert_eq!(estate.direct(LinksTo, "R.Detail"), ["Power BI.R.Home"]);
    assert_eq!(estate.direct(LinksTo, "R.Home"), ["Power BI.R.Detail"]);
}

fn pbir(model: &Value, kind: &str, title: &str, projections: Value) -> Estate {
    let visual = json!({ "name": "v", "visual": {
        "visualType": kind,
        "query": { "queryState": { "Values": { "projections": projections } } },
        "visualContainerObjects": { "title": [{ "properties": { "text": literal(title) } }] },
    }});
    let page = json!({ "name": "p", "displayName": "Home" });
    project(model, &[("definition/pages/p/page.json", page), ("definition/pages/p/visuals/v/visual.json", visual)])
}

#[test]
fn a_visual_keeps_its_id_when_its_title_changes() {
    let shown = || json!([{ "field": field("Column", "Customers", "Region") }]);
    let (before, after) = (pbir(&model(), "slicer", "Where", shown()), pbir(&model(), "slicer", "It''s here", shown()));
    assert_eq!(before.element("Where.Region").id, after.element("It's here.Region").id);
    assert_eq!(before.direct(Influences, "R.Home"), ["M.Customers.Region"]);
}

#[test]
fn a_visual_calculation_uses_the_fields_beside_it() {
    let calculation =
        json!({ "NativeVisualCalculation": { "Name": "So far", "Expression": "RUNNINGSUM([Sold], ROWS)" } });
    let shown =
        json!([{ "field": field("Measure", "Orders", "Units"), "displayName": "Sold" }, { "field": calculation }]);
    assert_eq!(pbir(&model(), "tableEx", "V", shown).direct(Derives, "V.So far"), ["Power BI.R.Home.V.Sold"]);
}

#[test]
fn an_automatic_calendar_stands_for_its_date_column() {
    let (mut model, calendar) = (model(), "LocalDateTable_00000000-0000-0000-0000-000000000000");
    model["tables"].as_array_mut().unwrap().push(table(calendar, &["Date", "Year"], ""));
    model["relationships"] =
        json!([{ "fromTable": "Orders", "fromColumn": "Day", "toTable": calendar, "toColumn": "Date" }]);
    let date = json!({ "PropertyVariationSource": field("Column", "Orders", "Day")["Column"] });
    let level = json!({ "HierarchyLevel": { "Expression": { "Hierarchy": { "Expression": date, "Hierarchy": "H" } }, "Level": "Year" } });
    let estate =
        pbir(&model, "tableEx", "V", json!([{ "field": level }, { "field": field("Column", calendar, "Year") }]));
    assert_eq!(estate.direct(Derives, "V.Day"), ["M.Orders.Day"]);
    assert_eq!(estate.direct(Derives, "V.Year"), ["M.Orders.Day"]);
    assert!(estate.all(calendar).is_empty());
}

#[test]
fn a_field_that_is_gone_is_reported() {
    assert_eq!(project(&model(), &[("report.json", layout("Gone"))]).codes(), ["unknown-column"]);
}

#[test]
fn a_live_connection_goes_by_name_then_mapping_then_fields() {
    let live = |catalog: &str, measure: &str, mappings: &str| {
        let link = json!({ "datasetReference": { "byConnection": { "connectionString": format!("Data Source=x;Initial Catalog={catalog}") } } });
        let (model, link, report) = (bim(&model()), link.to_string(), layout(measure).to_string());
        let files = [
            ("dw.sql", DDL),
            ("M.bim", &model),
            ("R.Report/definition.pbir", &link),
            ("R.Report/report.json", &report),
        ];
        let estate = Estate::mapped(&files, mappings);
        let edge = estate.graph.incoming(estate.one(&format!("Card: {measure}.{measure}")))[0];
        (estate.graph.path(edge.from), edge.inferred, estate.codes().join(" "))
    };
    assert_eq!(live("M", "Units", ""), ("M.Orders.Units".into(), false, String::new()));
    assert_eq!(live("Prod", "Units", "models = { Prod = 'M' }"), ("M.Orders.Units".into(), false, String::new()));
    assert_eq!(live("Prod", "Units", ""), ("M.Orders.Units".into(), true, String::new()));
    assert_eq!(live("Prod", "Other", ""), ("Prod.Model.Other".into(), false, "unresolved-model".into()));
}
