//! Source to target, usage and dependencies.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use lineal_model::{Kind, Level};
use serde_json::{Value, json};

use crate::estate::warehouse;
use crate::lineage::{SELECTION, edges};
use crate::random::{self, Reference};
use crate::support::{Server, list, text};

/// Every page of a map, as the ids of each pair.
async fn map(server: &Server, arguments: &str, first: usize) -> Vec<(String, String)> {
    let (mut pairs, mut after) = (Vec::new(), Value::Null);
    loop {
        let selection = "{ pairs { source { id } target { id } } next }";
        let page = server
            .ask(&format!("lineageMap(project: $p, {arguments}, first: {first}, after: {after}) {selection}"))
            .await;
        assert!(list(&page["pairs"]).len() <= first);
        pairs.extend(
            list(&page["pairs"])
                .iter()
                .map(|pair| (text(&pair["source"]["id"]).into(), text(&pair["target"]["id"]).into())),
        );
        after = page["next"].clone();
        if after.is_null() {
            return pairs;
        }
    }
}

#[tokio::test]
async fn the_map_holds_each_connected_pair_once() {
    let server = Server::start().await;
    for seed in 30..34 {
        let graph = random::estate(seed);
        server.write(graph.clone()).await;
        let inside = |root: &str, kind: Kind| -> Vec<u32> {
            let root = graph.find(root).unwrap();
            let all = 0..graph.elements.len() as u32;
            all.filter(|&index| graph.element(index).kind == kind && graph.ancestry(index).any(|at| at == root))
                .collect()
        };
        // A source that is one table makes the map go through the sources, not the targets.
        for (source, source_kind, target_kind, influences) in [
            ("db:d0", Kind::Column, Kind::Column, false),
            ("db:d0", Kind::Column, Kind::View, true),
            ("db:d0", Kind::Table, Kind::Table, false),
            ("db:d0/t3", Kind::Column, Kind::Column, true),
        ] {
            let reference = Reference::new(&graph, source_kind.level(), true, influences);
            let mut expected = Vec::new();
            for from in inside(source, source_kind) {
                let reached = reference.distances(&[from], u32::MAX, false);
                let connected = |to: &u32| reached.keys().any(|&index| graph.ancestry(index).any(|at| at == *to));
                let targets = inside("db:d1", target_kind).into_iter().filter(connected);
                expected
                    .extend(targets.map(|to| (graph.element(from).id.to_string(), graph.element(to).id.to_string())));
            }
            let kinds = format!("sourceKinds: [{}], targetKinds: [{}]", json!(source_kind), json!(target_kind));
            let arguments = format!("source: \"{source}\", target: \"db:d1\", {kinds}, influences: {influences}");
            let mut found = map(&server, &arguments, 1 + expected.len() / 3).await;
            found.sort();
            expected.sort();
            assert_eq!(found, expected, "seed {seed}, {arguments}");
        }
    }
    server.finish().await;
}

#[tokio::test]
async fn a_flow_is_all_that_lies_between_its_ends() {
    let server = Server::start().await;
    for seed in 40..44 {
        let (graph, mut rng) = (random::estate(seed), Rng::with_seed(seed));
        server.write(graph.clone()).await;
        for (kind, influences) in [(Kind::Column, false), (Kind::Column, true), (Kind::Table, false)].repeat(4) {
            let [down, up] =
                [true, false].map(|downstream| Reference::new(&graph, kind.level(), downstream, influences));
            let source = random::pick(&graph, &mut rng, kind);
            let after = down.distances(&[source], u32::MAX, false);
            let ends: Vec<u32> =
                after.keys().copied().filter(|&index| graph.element(index).kind.level() == kind.level()).collect();
            let target = rng.choice(ends).unwrap();
            let before = up.distances(&[target], u32::MAX, false).into_iter();
            let between: BTreeMap<u32, u32> = before.filter(|(index, _)| after.contains_key(index)).collect();
            let [source, target] = [source, target].map(|index| json!(graph.element(index).id));
            let field = format!("flow(project: $p, source: {source}, target: {target}, influences: {influences})");
            let answer = server.ask(&format!("{field} {SELECTION}")).await;
            let expected: BTreeSet<&str> = between.keys().map(|&index| &*graph.element(index).id).collect();
            assert_eq!(
                random::on_paths(&answer).map(|one| text(&one["id"])).collect::<BTreeSet<_>>(),
                expected,
                "seed {seed}, {field}"
            );
            assert_eq!(random::pairs(&answer), down.pairs(&between, Some), "seed {seed}, {field}");
        }
    }
    server.finish().await;
}

#[tokio::test]
async fn one_pair_has_its_steps_at_each_level() {
    let server = Server::holding(warehouse()).await;
    let target = server.id("chart.total").await;
    let steps = async |source: &str, level: Level| {
        let arguments = format!("source: \"{source}\", target: {target}, level: {}", level.name().to_uppercase());
        let mut found = edges(&server.ask(&format!("flow(project: $p, {arguments}) {SELECTION}")).await);
        found.retain(|edge| edge.contains("DERIVES"));
        found.join(", ").replace(" DERIVES ", ">")
    };
    assert_eq!(steps("db:src/b/x", Level::System).await, "dw>bi, src>dw");
    assert_eq!(steps("db:src/b/x", Level::Object).await, "dw.a>dw.v, dw.v>bi.sales, src.b>dw.a");
    assert_eq!(steps("db:dw/a", Level::Member).await, "dw.a.x>dw.v.x, dw.v.x>bi.sales.chart.total");
    assert_eq!(steps("db:src/b/y", Level::Member).await, "");

    let by_process = map(&server, "sourceKinds: [\"procedure\"], targetKinds: [\"report\"]", 10).await;
    assert_eq!(by_process, [("db:dw/routine:load".to_owned(), "project:bi/report:sales".to_owned())]);
    assert_eq!(
        server.refusal("query($p: String) { lineageMap(project: $p, after: \"2.0.0\") { next } }").await,
        "BAD_REQUEST"
    );
    server.finish().await;
}

#[tokio::test]
async fn usage_counts_each_object_once() {
    let server = Server::holding(warehouse()).await;
    let counts = async |field: &str| {
        let groups = server.ask(&format!("{field} {{ kind count }}")).await;
        list(&groups)
            .iter()
            .map(|group| format!("{} {}", group["count"], text(&group["kind"])))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let all = "2 table, 1 view, 1 procedure, 1 report";
    assert_eq!(counts("usage(project: $p, ids: [\"db:src/b\", \"db:src/b/x\", \"db:src/d/x\"])").await, all);
    assert_eq!(counts("usage(project: $p, ids: [\"db:src/b/y\"])").await, "1 table, 1 procedure");
    assert_eq!(counts("usage(project: $p, ids: [\"db:src/f/flag\"], influences: false)").await, "");
    assert_eq!(
        counts("dependencies(project: $p, id: \"project:bi/report:sales\")").await,
        "3 table, 1 view, 1 procedure"
    );
    assert_eq!(
        server.refusal("query($p: String) { usage(project: $p, ids: [\"db:src/b\", \"x\"]) { kind } }").await,
        "NOT_FOUND"
    );
    server.finish().await;
}
