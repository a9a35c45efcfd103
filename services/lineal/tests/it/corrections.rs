//! A steward's corrections, from the command line.

use crate::support::{Machine, SHOP, paths};

#[test]
fn a_rejected_edge_stays_gone_after_a_rescan_and_a_restart_and_travels_in_a_file() {
    let machine = Machine::on_shared_neo4j();
    let shop = format!("{SHOP}GO\nSELECT Nope FROM dbo.Orders;\n");
    machine.write("shop/shop.sql", &shop);
    let lineage = || paths(&machine.run(&["lineage", "Revenue.Amount", "--format", "json"]).json(), "column");
    let correct = |arguments: &[&str]| machine.run(&[&["corrections", "--format", "json"], arguments].concat());

    let served = machine.serve(&["shop"]);
    let rejected = correct(&["reject", "Orders.Total", "Sales.Amount", "--reason", "Never run"]).json();
    correct(&["add", "Orders.Id", "Revenue.Amount", "--reason", "Keyed in"]).json();
    correct(&["dismiss", "shop.sql:9", "--reason", "A leftover"]).json();
    assert!(correct(&["reject", "Orders.Status", "Sales.Id", "--reason", "?"]).error().contains("makes no edge"));
    machine.write("shop/shop.sql", &format!("-- One line more.\n{shop}"));
    machine.run(&["scan", "shop"]).text();
    let corrected = ["dbo.Orders.Id", "dbo.Revenue.Amount", "dbo.Sales.Amount"];
    assert_eq!(lineage(), corrected);
    drop(served);

    let _served = machine.serve(&["shop", "--force"]);
    assert_eq!(lineage(), corrected);
    assert!(machine.run(&["lineage", "Revenue.Amount"]).text().contains("(manual)"));
    assert_eq!(correct(&["list", "--unmatched"]).json(), serde_json::json!([]));

    let file = machine.run(&["corrections", "export"]).text();
    machine.write("team.json", &file);
    correct(&["undo", rejected["id"].as_str().unwrap()]).json();
    assert!(lineage().contains(&"dbo.Orders.Total".to_owned()));
    correct(&["import", "team.json"]).json();
    assert_eq!(lineage(), corrected);

    // With no database: by the flag, and by a file in the folder.
    let honours = |arguments: &[&str]| {
        let graph = machine.run(&[&["extract", "shop"], arguments].concat()).json();
        let from_total = graph["edges"].as_array().unwrap().iter().any(|edge| edge["from"] == "db:/dbo/orders/total");
        (!from_total, graph["diagnostics"].as_array().unwrap().is_empty())
    };
    assert_eq!((honours(&[]), honours(&["--corrections", "team.json"])), ((false, false), (true, true)));
    machine.write("next/shop.sql", &shop.replace("Total money", "Total AS Id * 2"));
    let reaches_sales = |arguments: &[&str]| {
        machine.run(&[&["diff", "shop", "next", "--format", "json"], arguments].concat()).text().contains("dbo.Revenue")
    };
    assert_eq!((reaches_sales(&[]), reaches_sales(&["--corrections", "team.json"])), (true, false));
    machine.write("shop/lineal.corrections.json", &file);
    assert_eq!(honours(&[]), (true, true));
}

#[test]
fn a_renamed_table_is_reattached_by_its_old_name() {
    let machine = Machine::on_shared_neo4j();
    machine.write("shop/shop.sql", SHOP);
    let _served = machine.serve(&["shop"]);
    machine.run(&["dictionary", "set", "Orders.Total", "Description=With tax"]).text();
    machine.write("shop/shop.sql", &SHOP.replace("Orders", "Purchases"));
    machine.run(&["scan", "shop"]).text();
    assert_eq!(machine.run(&["dictionary", "orphans", "--format", "json"]).json()[0]["path"], "dbo.Orders");
    machine.run(&["dictionary", "reattach", "orders", "dbo.Purchases"]).text();
    assert!(machine.run(&["dictionary", "show", "Purchases.Total"]).text().contains("With tax"));
}
