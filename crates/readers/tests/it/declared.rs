use std::path::Path;

use lineal_model::EdgeType::{AssociatedWith, EquivalentTo, Feeds, Influences, LinksTo, ParentOf, SynonymOf};
use lineal_readers::declared::{Description, check};

use crate::estate::{Estate, zip};

fn portal() -> Estate {
    Estate::new(&[
        ("portal.lineage.yaml", include_str!("../../../../examples/roastery/portal/portal.lineage.yaml")),
        ("tables.sql", include_str!("../../../../examples/roastery/warehouse/tables.sql")),
        ("marts.sql", include_str!("../../../../examples/roastery/warehouse/marts.sql")),
    ])
}

#[test]
fn the_example_has_every_chain_of_a_dashboard_tool() {
    let estate = portal();
    assert_eq!(estate.graph.diagnostics, []);
    assert_eq!(estate.direct(Feeds, "Weekly weight"), ["DW.mart.Sales", "Portal.Warehouse"]);
    assert_eq!(estate.evidence("Weekly weight.Kilograms"), ["SUM(Kilograms)"]);
    assert_eq!(estate.sources("Supply and demand.Supply"), ["//files/buying.harvests.csv.Tonnes"]);
    assert_eq!(estate.sources("Kilograms by week.Demand"), ["DW.mart.Sales.Kilograms"]);
    assert_eq!(estate.direct(Influences, "Kilograms by week"), ["Portal.Weekly weight.Product"]);
    for (target, source) in [
        ("Roasting mart", "Supply and demand"),
        ("Mart copy", "Roasting mart"),
        ("Demand forecast", "Mart copy"),
        ("Buying", "Demand forecast"),
    ] {
        assert_eq!(estate.direct(Feeds, target), [format!("Portal.{source}")]);
    }
    assert_eq!(estate.graph.incoming(estate.one("Roasting mart"))[0].via, Some(estate.one("Refresh the mart")));
    assert_eq!(estate.element("Refresh the mart").detail("last trigger"), Some("2026-11-02T05:00:00Z"));
    assert_eq!(estate.direct(LinksTo, "Buying"), ["Portal.Roasting plan"]);
    assert_eq!(
        estate.direct(Feeds, "Morning overview"),
        ["Portal.Buying", "Portal.Coffee prices", "Portal.Roasting plan"]
    );
}

#[test]
fn a_report_and_a_dashboard_stand_on_a_map() {
    let estate = portal();
    assert_eq!(estate.sources("List.Customer"), ["DW.mart.Customers.Name"]);
    assert_eq!(estate.sources("Export only"), ["DW.mart.Customers.Market"]);
    assert_eq!(estate.direct(Feeds, "Segments"), ["Web Report Studio.Customer map"]);
}

#[test]
fn json_states_the_other_relationships_and_bad_names_are_reported() {
    let text = r#"{"elements": [{"name": "S", "contains": [
        {"name": "a", "equivalentTo": ["b.1"], "synonymOf": ["b.1"], "associatedWith": ["b.1"], "parentOf": ["b.1"], "from": ["gone"]},
        {"name": "b.1"}]}]}"#;
    let estate = Estate::new(&[("x.lineage.json", text)]);
    for kind in [EquivalentTo, SynonymOf, AssociatedWith, ParentOf] {
        assert_eq!(estate.direct(kind, "b.1"), ["S.a"]);
    }
    assert_eq!(estate.direct(EquivalentTo, "a"), ["S.b.1"]);
    assert_eq!((estate.codes(), estate.graph.diagnostics[0].line), (vec!["unknown-column"], 2));
    assert!(check("elements: [{name: a, form: []}]").unwrap_err().contains("form"));
    assert!(check("elements: [{name: a, kind: column}]").unwrap_err().contains("cannot stand there"));
}

#[test]
fn a_sheet_reads_the_same_however_it_was_saved() {
    let rows = [
        ["Source Table", "Source Column", "Target Table", "Target Column", "Transformation"],
        ["crm.dbo.Lead", "Mail", "dw.dbo.Contact", "Email", "lower case"],
        ["crm.dbo.Lead", "Active", "dw.dbo.Contact", "", ""],
        ["", "", "dw.dbo.Contact", "Key", "counter"],
    ];
    let joined = |delimiter: &str| rows.iter().map(|row| row.join(delimiter) + "\r\n").collect::<String>();
    let cells = |row: &[&str; 5]| {
        row.iter().map(|cell| format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#)).collect::<String>()
    };
    let sheet = format!(
        "<worksheet><sheetData>{}</sheetData></worksheet>",
        rows.iter().map(|row| format!("<row>{}</row>", cells(row))).collect::<String>()
    );
    let relationship = |kind: &str, target: &str| {
        format!(
            r#"<Relationships><Relationship Id="r1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let book = zip(&[
        ("_rels/.rels", relationship("officeDocument", "xl/workbook.xml").as_bytes()),
        ("xl/workbook.xml", br#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets><sheet name="Map" sheetId="1" r:id="r1"/></sheets></workbook>"#),
        ("xl/_rels/workbook.xml.rels", relationship("worksheet", "worksheets/sheet1.xml").as_bytes()),
        ("xl/worksheets/sheet1.xml", sheet.as_bytes()),
    ]);
    let titled = format!("Contacts, 2026;;\n\n{};;;;\n", joined(";").replace("Source Table", "source_table_name"));
    for (path, bytes) in
        [("a.lineage.csv", joined(",").into_bytes()), ("a.lineage.csv", titled.into_bytes()), ("a.lineage.xlsx", book)]
    {
        let estate = Estate::saved(&[(path, &bytes)]);
        assert_eq!(estate.graph.diagnostics, []);
        assert_eq!(estate.sources("Contact.Email"), ["crm.dbo.Lead.Mail"]);
        assert!(estate.evidence("Contact.Email")[0].ends_with("lower case"));
        assert_eq!(estate.direct(Influences, "Contact"), ["crm.dbo.Lead.Active"]);
    }
    assert_eq!(Estate::new(&[("a.lineage.csv", "a,b\n1,2")]).codes(), ["invalid-declaration"]);
}

#[test]
fn the_json_schema_is_current() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../schema/lineage.schema.json");
    let mut schema = serde_json::to_value(schemars::schema_for!(Description)).unwrap();
    schema.sort_all_objects();
    if std::env::var_os("LINEAL_UPDATE_SCHEMA").is_some() {
        std::fs::write(&file, format!("{schema:#}\n")).unwrap();
    }
    assert_eq!(
        std::fs::read_to_string(file).unwrap(),
        format!("{schema:#}\n"),
        "run this test with LINEAL_UPDATE_SCHEMA=1"
    );
}
