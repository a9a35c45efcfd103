//! A user with no Neo4j of their own. One story, since each step costs a start of the JVM.

use std::fs;
use std::net::TcpStream;

use crate::support::{Machine, SHOP, eventually, paths};

const UPSTREAM: [&str; 3] = ["dbo.Orders.Total", "dbo.Revenue.Amount", "dbo.Sales.Amount"];

/// Whether the Neo4j that was started last still listens.
fn neo4j_listens(machine: &Machine) -> bool {
    let port = fs::read_to_string(machine.path("data/neo4j/ready")).unwrap();
    TcpStream::connect(format!("127.0.0.1:{port}")).is_ok()
}

#[test]
fn from_files_to_answers_and_no_neo4j_is_left_behind() {
    let machine = Machine::new();
    machine.write("shop/shop.sql", SHOP);
    let lineage = || paths(&machine.run(&["lineage", "Revenue.Amount", "--format", "json"]).json(), "column");

    let served = machine.serve(&["shop"]);
    assert_eq!(served.token, fs::read_to_string(machine.path("data/admin.token")).unwrap());
    assert_eq!(served.http("GET /health", None, "").0, 200);
    assert_eq!(served.http("GET /", None, "").0, 200);
    assert_eq!(served.http("POST /graphql", None, r#"{"query": "{ projects { name } }"}"#).0, 401);
    let found = served.graphql(r#"{ search(text: "dbo.Revenue.Amount") { elements { id name kind path } } }"#);
    let id = &found["search"]["elements"][0]["id"];
    let answer = served.graphql(&format!("{{ lineage(id: {id}) {{ elements {{ kind path }} truncated }} }}"));
    assert_eq!(paths(&answer["lineage"], "column"), UPSTREAM);
    assert_eq!(lineage(), UPSTREAM, "through the running server");
    assert!(machine.run(&["serve", "--listen", "127.0.0.1:0"]).error().contains(&served.url));

    assert!(neo4j_listens(&machine));
    drop(served); // kill -9
    eventually(|| !neo4j_listens(&machine));

    assert_eq!(lineage(), UPSTREAM, "with no server, and after the kill");
    assert!(!neo4j_listens(&machine));

    #[cfg(unix)]
    {
        let mut served = machine.serve(&[]);
        assert_eq!(served.process.signal("TERM"), Some(0));
        assert!(!neo4j_listens(&machine));
        assert!(fs::read_to_string(machine.path("data/neo4j/logs/neo4j.log")).unwrap().contains("Stopped."));
    }
}
