//! The rules of lineage, each on a graph small enough to work out by hand.

use std::collections::HashMap;

use lineal_model::EdgeType;
use lineal_store::read::lineage::traversals;
use serde_json::{Value, json};

use crate::estate::{Estate, warehouse};
use crate::support::{Server, column, finish_write, list, text};

pub const SELECTION: &str = "{ elements { id path reach rowImpact } edges { from to type } truncated }";

/// Sorted. Row impact is marked `~`, and what is not on a path has its reach in brackets.
pub fn elements(answer: &Value) -> Vec<String> {
    let show = |one: &Value| match (text(&one["path"]), text(&one["reach"])) {
        (path, "SUBJECT" | "UPSTREAM" | "DOWNSTREAM") if one["rowImpact"] == true => format!("{path}~"),
        (path, "SUBJECT" | "UPSTREAM" | "DOWNSTREAM") => path.to_owned(),
        (path, reach) => format!("{path}({})", reach.to_lowercase()),
    };
    let mut shown: Vec<String> = list(&answer["elements"]).iter().map(show).collect();
    shown.sort();
    shown
}

/// Sorted. It fails if an end is not among the elements.
pub fn edges(answer: &Value) -> Vec<String> {
    let paths: HashMap<_, _> =
        column(&answer["elements"], "id").into_iter().zip(column(&answer["elements"], "path")).collect();
    let show =
        |one: &Value| format!("{} {} {}", paths[text(&one["from"])], text(&one["type"]), paths[text(&one["to"])]);
    let mut shown: Vec<String> = list(&answer["edges"]).iter().map(show).collect();
    shown.sort();
    shown
}

impl Server {
    pub async fn walk(&self, field: &str, name: &str, arguments: &str) -> Value {
        self.ask(&format!("{field}(id: {}, project: $p, {arguments}) {SELECTION}", self.id(name).await)).await
    }
}

#[tokio::test]
async fn a_member_has_its_own_lineage_at_every_level() {
    let server = Server::holding(warehouse()).await;
    let low = server.walk("lineage", "dw.a.x", "").await;
    assert_eq!(
        elements(&low),
        ["dw.a.x", "dw.load(process)", "dw.load.tmp.x", "etl.main(caller)", "etl.nightly(caller)", "src.b.x"]
    );
    let high = server.walk("lineage", "dw.a.x", "level: OBJECT").await;
    assert_eq!(edges(&high), ["etl.main RUNS dw.load", "etl.nightly RUNS etl.main", "src.b DERIVES dw.a"]);
    let systems = server.walk("lineage", "dw.a.x", "level: SYSTEM").await;
    assert_eq!(edges(&systems), ["etl RUNS dw", "src DERIVES dw"]);
    let filtered = server.walk("lineage", "dw.a.x", "level: OBJECT, influences: true").await;
    assert!(
        elements(&filtered).contains(&"src.f~".into()) && edges(&filtered).contains(&"src.f INFLUENCES dw.a".into())
    );
    server.finish().await;
}

#[tokio::test]
async fn a_process_is_listed_and_never_passed_through() {
    let server = Server::holding(warehouse()).await;
    let context = ["dw.load(process)", "etl.main(caller)", "etl.nightly(caller)"];
    assert_eq!(elements(&server.walk("lineage", "dw.c", "").await), [&["dw.c"], &context[..], &["src.d"]].concat());
    assert_eq!(
        elements(&server.walk("reverseLineage", "src.d", "").await),
        [&["dw.c"], &context[..], &["src.d"]].concat()
    );

    let mut estate = Estate::default();
    estate.add(lineal_model::Kind::Procedure, "dw.p");
    estate.edge("dw.a", EdgeType::Feeds, "dw.p", "").edge("dw.p", EdgeType::Feeds, "dw.b", "");
    server.write(estate.graph()).await;
    assert_eq!(elements(&server.walk("reverseLineage", "dw.a", "").await), ["dw.a", "dw.p"]);
    assert_eq!(elements(&server.walk("reverseLineage", "dw.p", "").await), ["dw.b", "dw.p"]);
    server.finish().await;
}

#[tokio::test]
async fn a_process_or_a_part_can_be_the_subject() {
    let server = Server::holding(warehouse()).await;
    let read = server.walk("lineage", "dw.load", "").await;
    assert_eq!(elements(&read), ["dw.load", "etl.main(caller)", "etl.nightly(caller)", "src.b", "src.d", "src.f"]);
    let written = server.walk("reverseLineage", "etl.nightly", "").await;
    assert_eq!(
        elements(&written),
        ["bi.home(linker)", "bi.sales", "dw.a", "dw.c", "dw.load(process)", "dw.v", "etl.main(caller)", "etl.nightly"]
    );
    let statement = server.walk("reverseLineage", "dw.load.3", "level: MEMBER").await;
    assert!(edges(&statement).contains(&"dw.load.3 DERIVES dw.c.x".into()));
    assert!(!elements(&statement).iter().any(|path| path.starts_with("dw.a")));
    let visual = server.walk("lineage", "bi.sales.chart", "").await;
    assert!(edges(&visual).contains(&"dw.v DERIVES bi.sales.chart".into()));
    server.finish().await;
}

#[tokio::test]
async fn impact_goes_on_from_the_rows_that_a_filter_decides() {
    let server = Server::holding(warehouse()).await;
    let mut reached = elements(&server.walk("reverseLineage", "src.f.flag", "").await);
    reached.retain(|path| !path.contains('('));
    assert_eq!(reached, ["bi.sales.chart.total~", "dw.a.x~", "dw.a.y~", "dw.a~", "dw.v.x~", "src.f.flag"]);
    assert_eq!(elements(&server.walk("reverseLineage", "src.f.flag", "influences: false").await), ["src.f.flag"]);
    server.finish().await;
}

#[tokio::test]
async fn a_scan_or_folder_filters_an_answer_without_cutting_it() {
    let server = Server::holding(warehouse()).await;
    let reports = server.walk("reverseLineage", "src.b.x", "level: OBJECT, scan: \"bi\"").await;
    assert_eq!(edges(&reports), ["bi.home LINKS_TO bi.sales", "src.b DERIVES bi.sales"]);
    let views = server.walk("reverseLineage", "src.b.x", "scan: \"sql\", folder: \"code/views\"").await;
    assert_eq!(edges(&views), ["src.b.x DERIVES dw.v.x"]);
    server.finish().await;
}

#[tokio::test]
async fn an_answer_that_is_cut_short_says_where_to_go_on() {
    let mut estate = Estate::default();
    for step in 0..1_500 {
        estate.edge(&format!("dw.t.c{step}"), EdgeType::Derives, &format!("dw.t.c{}", step + 1), "");
    }
    let server = Server::holding(estate.graph()).await;
    let id = server.id("dw.t.c0").await;
    let ask = async |arguments: &str| {
        let selection = "{ elements { name moreUpstream moreDownstream } truncated truncation frontier }";
        server.ask(&format!("reverseLineage(id: {id}, project: $p, {arguments}) {selection}")).await
    };
    let whole = ask("").await;
    assert_eq!(
        (list(&whole["elements"]).len(), &whole["truncated"], &whole["frontier"]),
        (1_501, &json!(false), &json!([]))
    );
    let cut = ask("limit: 3").await;
    assert_eq!(column(&cut["elements"], "name"), ["c0", "c1", "c2"]);
    assert_eq!((&cut["truncated"], &cut["frontier"]), (&json!(true), &json!(["db:dw/t/c2"])));
    assert!(text(&cut["truncation"]).contains("`frontier`"));
    let near = ask("depth: 1").await;
    assert_eq!(near["elements"][1], json!({"name": "c1", "moreUpstream": 0, "moreDownstream": 1}));
    assert_eq!((&near["truncated"], &near["frontier"]), (&json!(false), &json!(["db:dw/t/c1"])));
    server.finish().await;
}

#[tokio::test]
async fn diamonds_do_not_multiply_the_work() {
    let mut estate = Estate::default();
    for layer in 0..60 {
        for (from, to) in [("l", "l"), ("l", "r"), ("r", "l"), ("r", "r")] {
            estate.copy(&format!("dw.t{layer}.{from}"), &format!("dw.t{}.{to}", layer + 1), "");
        }
    }
    let server = Server::holding(estate.graph()).await;
    assert_eq!(list(&server.walk("lineage", "dw.t60.l", "").await["edges"]).len(), 59 * 4 + 2);
    assert_eq!(list(&server.walk("reverseLineage", "dw.t0.l", "level: OBJECT").await["edges"]).len(), 60);
    server.finish().await;
}

#[tokio::test]
async fn every_traversal_is_planned_as_a_pruning_search() {
    let server = Server::start().await;
    for query in traversals() {
        let parameters = json!({"keys": [1], "key": 1, "own": [1], "limit": 9, "prefix": "", "members": true,
            "facts": true, "evidence": true, "neighbours": true});
        let plan = server.store.explain(&query, parameters).await.unwrap();
        assert!(plan.contains("VarLengthExpand(Pruning,BFS,All)"), "{query}\n{plan}");
        assert_eq!(
            plan.matches("VarLengthExpand").count(),
            plan.matches("VarLengthExpand(Pruning").count(),
            "{query}\n{plan}"
        );
        assert!(!plan.contains("Scan"), "{query}\n{plan}");
    }
    server.finish().await;
}

#[tokio::test]
async fn copying_plain_fields_gives_what_resolving_them_does() {
    let server = Server::holding(warehouse()).await;
    let id = server.id("dw.v.x").await;
    let elements = "__typename i: id name kind level path parentId external inferred dataType ordinal memberCount \
        location { scan file line start end } details { name value } ... on LineageElement { reach distance } \
        rowImpact moreUpstream moreDownstream name @skip(if: true)";
    let edges = "from to type role inferred rowImpact via process count bridged location { file }";
    let ask = async |slow_element: &str, slow_edge: &str| {
        let selection = format!("{{ elements {{ {elements} {slow_element} }} edges {{ {edges} {slow_edge} }} }}");
        server.ask(&format!("lineage(id: {id}, project: $p) {selection}")).await
    };
    let (fast, mut slow) = (ask("", "").await, ask("slow: parent { id }", "slow: source { line }").await);
    for items in ["elements", "edges"] {
        for item in slow[items].as_array_mut().unwrap() {
            item.as_object_mut().unwrap().remove("slow").unwrap();
        }
    }
    assert_eq!(fast, slow);
    assert_eq!(fast["elements"][0]["location"]["file"], "code/views/v.sql");
    assert_eq!(fast["edges"][0]["role"], "IDENTITY");
    server.finish().await;
}

#[tokio::test]
async fn a_read_waits_for_a_write_and_is_not_answered_from_the_cache_after_it() {
    let server = Server::holding(Estate::default().copy("dw.old.x", "dw.t.x", "").graph()).await;
    let query = format!("lineage(id: {}, project: $p) {SELECTION}", server.id("dw.t.x").await);
    assert_eq!(elements(&server.ask(&query).await), ["dw.old.x", "dw.t.x"]);
    let (lease, plan) = server.begin_write(Estate::default().copy("dw.new.x", "dw.t.x", "").graph()).await;
    assert_eq!(server.ask("project(name: $p) { updating }").await["updating"], true);
    let (answer, ()) = tokio::join!(server.ask(&query), finish_write(lease, plan));
    assert_eq!(elements(&answer), ["dw.new.x", "dw.t.x"]);
    server.finish().await;
}
