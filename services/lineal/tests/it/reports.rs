//! Views, flows, usage, equivalence and exports.

use std::fs;

use crate::support::{Machine, SHOP};

#[test]
fn each_report_answers_from_a_dotted_name() {
    let machine = Machine::on_shared_neo4j();
    machine.write("shop/shop.sql", &format!("{SHOP}GO\nCREATE TABLE old.Orders (Total money);"));
    machine.run(&["scan", "shop"]).text();
    let run = |line: &str| machine.run(&line.split(' ').collect::<Vec<_>>());
    // The first three columns of each row.
    let rows = |line: &str| {
        let csv = run(&format!("{line} --format csv")).text();
        csv.lines().skip(1).map(|row| row.split(',').take(3).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>()
    };

    run("view save Far --direction downstream --hide table --shared").text();
    assert_eq!(rows("view list")[3], "Far admin true");
    assert_eq!(rows("explore dbo.Orders --view far"), ["dbo.Orders FEEDS dbo.Revenue"]);
    run("view delete Far").text();
    assert!(run("explore dbo.Orders --view far").error().contains("There is no view"));

    let steps = ["dbo.Sales DERIVES dbo.Revenue", "dbo.Orders DERIVES dbo.Sales"];
    assert_eq!(rows("flow dbo.Orders.Total Revenue.Amount --level object"), steps);
    assert_eq!(
        rows("map --source dbo.Orders --source-kind column --target-kind view"),
        ["column dbo.Orders.Total view"]
    );
    assert_eq!(rows("usage Orders.Id"), ["table dbo.Sales shop.sql", "procedure dbo.LoadSales shop.sql"]);
    assert_eq!(rows("dependencies Revenue").len(), 3);
    assert!(run("usage Orders.Total").error().contains("old.Orders.Total"));

    assert_eq!(rows("equate old.Orders dbo.Orders"), ["old.Orders dbo.Orders admin"]);
    assert_eq!(rows("overview --schemas").len(), 1);
    assert!(rows("usage old.Orders.Total").contains(&"view dbo.Revenue shop.sql".into()));
    assert_eq!(rows("equate dbo.Orders old.Orders --undo"), [""; 0]);

    run("export lineage Revenue.Amount --depth 1 -o near.mmd").text();
    assert_eq!(fs::read_to_string(machine.path("near.mmd")).unwrap().matches("-->").count(), 1);
    assert!(run("export edges --depth 1 -o near.mmd").error().contains("takes no parameter"));
    assert!(run("export edges --level object").text().contains("dbo.Orders,table"));
    assert!(run("reindex").text().starts_with("Indexed "));
}
