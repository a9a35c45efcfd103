//! The commands that use the API, on a Neo4j that the user names.

use std::fs;
use std::process::Stdio;

use crate::support::{Machine, Process, Ran, SHOP, paths};

fn scanned_shop() -> Machine {
    let machine = Machine::on_shared_neo4j();
    machine.write("shop/shop.sql", SHOP);
    machine.write("shop/notes.docx", "");
    let summary = machine.run(&["scan", "shop"]).text();
    assert!(summary.starts_with("Scan shop: succeeded\n  Read: 1 ") && summary.contains("1 .docx"), "{summary}");
    machine
}

#[test]
fn answers_are_trees_json_or_csv() {
    let machine = scanned_shop();
    let tree = "\
dbo.Revenue.Amount (column)
└─ dbo.Sales.Amount (column)  aggregation at shop.sql:7
   └─ dbo.Orders.Total (column)  transformation in dbo.LoadSales at shop.sql:5

Moved by:
  dbo.LoadSales (procedure)
";
    assert_eq!(machine.run(&["lineage", "revenue.amount"]).text(), tree);

    let impact = |flag| machine.run(&["impact", "Orders.Status", "--format", "json", flag]).json();
    assert!(paths(&impact("--influences"), "column").contains(&"dbo.Revenue.Amount".into()));
    assert_eq!(paths(&impact("--no-influences"), "column"), ["dbo.Orders.Status"]);

    let rows = machine.run(&["lineage", "Revenue.Amount", "--depth", "1", "--format", "csv"]).text();
    let rows: Vec<&str> = rows.lines().collect();
    assert_eq!((rows.len(), rows[0]), (2, "from,from_kind,to,to_kind,type,role,via,file,line"));
    assert!(rows[1].starts_with("dbo.Sales.Amount,column,dbo.Revenue.Amount,column,DERIVES,aggregation,"), "{rows:?}");

    let found = machine.run(&["search", "sales", "--kind", "table", "--format", "json"]).json();
    assert_eq!(paths(&found, "table"), ["dbo.Sales"]);
}

#[test]
fn a_name_that_fits_several_or_none_gets_help() {
    let machine = scanned_shop();
    let ambiguous = machine.run(&["lineage", "Amount"]).error();
    assert!(ambiguous.contains("dbo.Sales.Amount") && ambiguous.contains("dbo.Revenue.Amount"), "{ambiguous}");
    let misspelt = machine.run(&["impact", "Orders.Totl"]).error();
    assert!(misspelt.contains("Did you mean") && misspelt.contains("dbo.Orders.Total"), "{misspelt}");
}

#[test]
fn a_scan_that_finds_nothing_fails_and_keeps_the_graph() {
    let machine = scanned_shop();
    fs::remove_file(machine.path("shop/shop.sql")).unwrap();
    assert_eq!(machine.run(&["scan", "shop"]).code, Some(1));
    machine.run(&["lineage", "Revenue.Amount"]).text();
    machine.run(&["scan", "shop", "--force"]).text();
    assert!(machine.run(&["lineage", "Revenue.Amount"]).error().contains("Nothing is named"));
}

#[test]
fn folders_of_one_name_do_not_replace_each_other() {
    let machine = Machine::on_shared_neo4j();
    machine.write("a/sql/x.sql", "CREATE TABLE dbo.First (Id int);");
    machine.write("b/sql/x.sql", "CREATE VIEW dbo.Second AS SELECT * FROM dbo.First;");
    machine.run(&["scan", "a/sql"]).text();
    assert_eq!(machine.run(&["scan", "b/sql", "--format", "json"]).json()["runs"][0]["scan"], "b/sql");
    let answer = machine.run(&["lineage", "Second.Id", "--format", "json"]).json();
    assert_eq!(paths(&answer, "column"), ["dbo.First.Id", "dbo.Second.Id"]);
}

#[test]
fn another_machine_needs_the_address_and_the_token() {
    let server = Machine::on_shared_neo4j();
    server.write("shop/shop.sql", SHOP);
    let project = crate::support::unique("remote");
    let served = server.serve(&["shop", "--project", &project]);

    let laptop = Machine::new();
    let mut search = laptop.command(&["search", "Revenue", "--server", &served.url, "--project", &project]);
    assert!(Ran::of(&mut search).error().contains("LINEAL_TOKEN"));
    assert!(Ran::of(search.env("LINEAL_TOKEN", "wrong")).error().contains("refused the token"));
    assert!(Ran::of(search.env("LINEAL_TOKEN", &served.token)).text().contains("dbo.Revenue"));
    drop(served);
    assert!(Ran::of(&mut search).error().contains("Cannot reach the server"));
    assert!(!laptop.path("data").exists());
}

#[cfg(unix)]
#[test]
fn a_worker_and_a_server_stop_cleanly_on_a_signal() {
    use std::io::{BufRead, BufReader};

    let machine = Machine::on_shared_neo4j();
    let mut worker = Process(machine.command(&["worker"]).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(worker.0.stderr.as_mut().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("waiting for runs")));
    assert_eq!(worker.signal("TERM"), Some(0));
    assert_eq!(machine.serve(&[]).process.signal("INT"), Some(0));
}
