//! An upgrade, a backup and its restores. One story, since each store costs a start of the JVM.

use std::fs;
use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use lineal_store::{Settings, Store};
use serde_json::{Value, json};

use crate::support::{Machine, Served, paths};

/// Every node and relationship of a store as version 0.1.0 leaves it, after two scans and some work by people.
const OLD_STORE: &str = include_str!("../fixtures/store-0.1.0.json");
const OLD_MIGRATION: &str = include_str!("../../../../migrations/001-graph.cypher");
/// The secret of the one token in that store.
const OLD_TOKEN: &str = "lineal_fixture";

const LOAD: &str = "UNWIND $nodes AS row CREATE (n:$(row.labels)) SET n = row.properties
    WITH collect(n) AS made UNWIND range(0, size(made) - 1) AS at UNWIND $nodes[at].edges AS edge
    WITH made[at] AS source, made[edge[1]] AS target, edge CREATE (source)-[r:$(edge[0])]->(target) SET r = edge[2]";
const WIPE: &str = "MATCH (n) DETACH DELETE n";

/// A Neo4j that is not lineal's private one, and that no other test uses.
struct Outside {
    store: Store,
    runtime: tokio::runtime::Runtime,
    server: lineal_neo4j::Server,
    _home: tempfile::TempDir,
}

impl Outside {
    fn start() -> Self {
        let (home, runtime) = (tempfile::tempdir().unwrap(), tokio::runtime::Runtime::new().unwrap());
        let options = lineal_neo4j::Options { heap: Some("512m".into()), ..Default::default() };
        let server = lineal_neo4j::Server::start(home.path(), &options).unwrap();
        let lineal_neo4j::Endpoint { uri, user, password } = server.endpoint();
        let store = runtime.block_on(async { Store::connect(&Settings::new(uri, user, password)) }).unwrap();
        Self { store, runtime, server, _home: home }
    }

    fn machine(&self) -> Machine {
        let neo4j = self.server.endpoint();
        Machine::new().with("LINEAL_NEO4J__URI", &neo4j.uri).with("LINEAL_NEO4J__PASSWORD", &neo4j.password)
    }

    fn run(&self, statement: &str, parameters: Value) {
        self.runtime.block_on(self.store.run(statement, parameters)).unwrap();
    }

    fn texts(&self, query: &str) -> Vec<String> {
        self.runtime.block_on(self.store.read(query, json!({}))).unwrap()
    }

    /// Changes with every write to the store.
    fn state(&self) -> Vec<String> {
        let nodes = self.texts("MATCH (n) RETURN elementId(n) + toString(size(keys(n))) AS node ORDER BY node");
        [nodes, self.texts("SHOW INDEXES YIELD name RETURN name ORDER BY name")].concat()
    }
}

/// The graph, and all that people wrote as the holder of the old token sees it.
fn everything(served: &Served) -> Value {
    let query = r#"{
        me { name role } views { name } schedules { cron } equivalences { onePath } corrections { subject reason problem }
        annotation(id: "db:/dbo/orders/total") { values { value } terms } history(id: "db:/dbo/revenue/amount") { __typename }
        search(text: "with tax") { elements { path } }
        reverseLineage(id: "db:/dbo/orders/total") { elements { kind path } edges { manual source { excerpt } } }
    }"#;
    let (_, body) = served.http("POST /graphql", Some(OLD_TOKEN), &json!({ "query": query }).to_string());
    let mut answer: Value = serde_json::from_str(&body).unwrap();
    assert!(answer["errors"].is_null(), "{body}");
    answer["data"].take()
}

fn unzip(bytes: &[u8]) -> String {
    let mut text = String::new();
    GzDecoder::new(bytes).read_to_string(&mut text).unwrap();
    text
}

fn zip(text: &str) -> Vec<u8> {
    let mut out = GzEncoder::new(Vec::new(), Compression::fast());
    out.write_all(text.as_bytes()).unwrap();
    out.finish().unwrap()
}

#[test]
fn an_old_store_is_upgraded_backed_up_while_in_use_and_restored() {
    let outside = Outside::start();
    let machine = outside.machine();
    OLD_MIGRATION.split(";\n").filter(|one| !one.trim().is_empty()).for_each(|one| outside.run(one, json!({})));
    outside.run(WIPE, json!({}));
    outside.run(LOAD, json!({"nodes": serde_json::from_str::<Value>(OLD_STORE).unwrap()}));
    // As if the old version had missed this edge: only computing the graph again brings it back.
    outside.run("MATCH ()-[r:DERIVES]->() DELETE r", json!({}));

    let served = machine.serve(&[]);
    assert!(outside.texts("SHOW CONSTRAINTS YIELD name").contains(&"correction_key".into()));
    assert_eq!(outside.texts("MATCH (p:LinealProject) RETURN p.version"), [env!("CARGO_PKG_VERSION")]);
    machine.run(&["corrections", "confirm", "Orders.Total", "Revenue.Amount", "--reason", "Checked"]).text();
    let before = everything(&served);
    assert_eq!(
        paths(&before["reverseLineage"], "column"),
        ["dbo.Ledger.Amount", "dbo.Orders.Total", "dbo.Revenue.Amount"]
    );
    assert_eq!(before["annotation"], json!({"values": [{"value": "With tax"}], "terms": ["Turnover"]}));
    assert_eq!(before["me"], json!({"name": "steward", "role": "STEWARD"}));
    for list in ["schedules", "equivalences", "corrections", "history"] {
        assert_eq!(before[list].as_array().unwrap().len(), 1, "{list}");
    }

    // A kind of node that backups know nothing of. And each import changes two elements, so a copy of one moment has
    // the same value on both.
    outside.run("CREATE (:Novel {share: 0.5, whole: 2.0, tags: ['é']})-[:CITES {page: -3}]->(:Novel)", json!({}));
    let done = AtomicBool::new(false);
    let write = |number: u32| {
        let csv = json!(format!("element,Description\nLedger.Amount,round {number}\nRevenue.Amount,round {number}"));
        served.graphql(&format!("mutation {{ importDictionary(csv: {csv}) {{ saved }} }}"));
    };
    write(0);
    let taken = std::thread::scope(|scope| {
        scope.spawn(|| (1..).take_while(|_| !done.load(Ordering::Relaxed)).for_each(write));
        let taken = machine.run(&["backup", "all.gz", "--format", "json"]);
        done.store(true, Ordering::Relaxed);
        taken.json()
    });
    assert_eq!((&taken["projects"], &taken["documents"]), (&json!(1), &json!(1)));
    let (file, bytes) = (machine.path("all.gz"), fs::read(machine.path("all.gz")).unwrap());
    let (file, text) = (file.to_str().unwrap(), unzip(&bytes));
    let rounds: Vec<_> =
        text.split("\"field:Description\":\"round ").skip(1).map(|rest| rest.split('"').next()).collect();
    assert!(rounds.len() == 2 && rounds[0] == rounds[1], "{rounds:?}");
    assert!(!text.contains("\"Element\"") && !text.contains(&served.token));
    assert_eq!(served.http("GET /api/v1/backup", Some(OLD_TOKEN), "").0, 403);
    machine.write("notes.txt", "Not to be lost");
    assert!(machine.run(&["backup", "notes.txt"]).error().contains("not replaced"));
    drop(served);

    let state = outside.state();
    assert!(machine.run(&["restore", file]).error().contains("not empty"));
    assert_eq!(outside.state(), state);

    // What a newer lineal wrote, and in the second case would migrate again.
    for newer in [
        "CREATE (:Migration {number: 999})",
        "MATCH (m:Migration) DELETE m CREATE (:LinealProject {version: '99.0.0'})",
    ] {
        outside.run(newer, json!({}));
        let state = outside.state();
        for command in [&["scans"][..], &["restore", file]] {
            assert!(machine.run(command).error().contains("A newer lineal wrote this store"), "{newer}");
        }
        assert_eq!(outside.state(), state);
    }

    outside.run(WIPE, json!({}));
    let without_last_node =
        [&text.lines().collect::<Vec<_>>()[..5], &[text.lines().last().unwrap()]].concat().join("\n");
    for (bad, cause) in [
        (bytes[..bytes.len() / 2].to_vec(), "cut off"),
        (bytes[..bytes.len() - 1].to_vec(), "cut off"),
        (zip(&without_last_node), "cut off"),
        (zip(&text.replacen("\"format\":1", "\"format\":2", 1)), "A newer lineal"),
        (Vec::new(), "not a backup"),
    ] {
        fs::write(machine.path("bad.gz"), bad).unwrap();
        assert!(machine.run(&["restore", "bad.gz"]).error().contains(cause), "{cause}");
    }
    assert_eq!(outside.texts("MATCH (n) RETURN elementId(n)"), [""; 0]);

    // A restore that was cut short keeps lineal from starting, and can be repeated.
    outside.run("CREATE (:Restoring), (:Term {key: 1})", json!({}));
    assert!(machine.run(&["scans"]).error().contains("cut short"));
    machine.run(&["restore", file]).text();
    let novel = "MATCH (n:Novel)-[r:CITES]->(:Novel) RETURN toString(n.share) + toString(n.whole) + n.tags[0] + r.page";
    assert_eq!(outside.texts(novel), ["0.52.0é-3"]);
    assert_eq!(everything(&machine.serve(&[])), before);
    drop(outside);

    let private = Machine::new();
    private.run(&["restore", file]).text();
    assert_eq!(everything(&private.serve(&[])), before);
}
