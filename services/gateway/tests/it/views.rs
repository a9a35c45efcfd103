//! Views, grouping and the overview.

use std::collections::BTreeSet;

use fastrand::Rng;
use lineal_model::{EdgeType, Kind, Level};
use serde_json::{Value, json};

use crate::estate::{Estate, warehouse};
use crate::lineage::{SELECTION, edges, elements};
use crate::random::{self, Reference};
use crate::support::{Server, column, list, text};

#[tokio::test]
async fn a_view_is_saved_changed_used_and_deleted() {
    let server = Server::holding(warehouse()).await;
    let names = async || column(&server.ask("views(project: $p) { name }").await, "name").join(", ");
    let filter = "{direction: DOWNSTREAM, level: OBJECT, hiddenKinds: [\"view\"], edgeTypes: [DERIVES]}";
    let saved = server
        .change(&format!("saveView(project: $p, name: \"Mine\", filter: {filter}) {{ id shared owner editable }}"))
        .await;
    assert_eq!((&saved["shared"], &saved["owner"], &saved["editable"]), (&json!(false), &json!("admin"), &json!(true)));
    assert_eq!(names().await, "All Relationships, Governance, Impact Analysis, Mine");

    let through = server.walk("explore", "src.b.x", "view: \"mine\"").await;
    assert_eq!(edges(&through), ["dw.a DERIVES bi.sales", "src.b DERIVES dw.a"]);
    let nearer = server.walk("explore", "src.b.x", &format!("view: {}, filter: {{depth: 1}}", saved["id"])).await;
    assert_eq!(edges(&nearer), ["src.b DERIVES dw.a"]);

    let arguments = format!("project: $p, id: {}, name: \"Ours\", shared: true, filter: {{depth: 2}}", saved["id"]);
    let changed = server.change(&format!("saveView({arguments}) {{ id shared filter {{ depth level }} }}")).await;
    assert_eq!(changed, json!({"id": saved["id"], "shared": true, "filter": {"depth": 2, "level": null}}));
    for (mutation, code) in [
        ("deleteView(project: $p, id: \"governance\")", "FORBIDDEN"),
        ("deleteView(project: $p, id: \"Mine\")", "NOT_FOUND"),
        ("saveView(project: $p, name: \"governance\", filter: {}) { id }", "BAD_REQUEST"),
        ("saveView(project: $p, name: \" \", filter: {}) { id }", "BAD_REQUEST"),
        ("saveView(project: $p, name: \"x\", filter: {hiddenKinds: [\"veiw\"]}) { id }", "BAD_REQUEST"),
    ] {
        assert_eq!(server.refusal(&format!("mutation($p: String) {{ {mutation} }}")).await, code, "{mutation}");
    }
    server.change("deleteView(project: $p, id: \"Ours\")").await;
    assert_eq!(names().await, "All Relationships, Governance, Impact Analysis");
    server.finish().await;
}

#[tokio::test]
async fn the_built_in_views_differ_in_the_edges_that_they_show() {
    let mut estate = Estate::default();
    estate.copy("dw.a.x", "dw.b.x", "").copy("dw.b.x", "dw.c.x", "").copy("dw.c.x", "dw.d.x", "");
    estate.edge("dw.b", EdgeType::AssociatedWith, "hr.t", "").edge("hr.u", EdgeType::ParentOf, "dw.b", "");
    let server = Server::holding(estate.graph()).await;
    let view = async |name: &str| edges(&server.walk("explore", "dw.b", &format!("view: \"{name}\"")).await);
    let flows = ["dw.a FEEDS dw.b", "dw.b FEEDS dw.c", "dw.c FEEDS dw.d"];
    assert_eq!(edges(&server.walk("explore", "dw.b", "").await), flows);
    assert_eq!(view("impact-analysis").await, [&flows[..], &["hr.u PARENT_OF dw.b"]].concat());
    assert!(view("governance").await.contains(&"dw.b ASSOCIATED_WITH hr.t".into()));
    assert_eq!(
        view("all-relationships").await,
        [
            "dw CONTAINS dw.a",
            "dw CONTAINS dw.b",
            flows[0],
            "dw.b ASSOCIATED_WITH hr.t",
            "dw.b CONTAINS dw.b.x",
            flows[1],
            "hr.u PARENT_OF dw.b"
        ]
    );
    server.finish().await;
}

#[tokio::test]
async fn switches_show_components_and_hyperlinked_dashboards() {
    let mut estate = Estate::default();
    estate
        .add(Kind::Project, "bi")
        .add(Kind::Dashboard, "bi.one bi.two bi.three bi.plain")
        .add(Kind::Visual, "bi.one.chart");
    estate.add(Kind::Field, "bi.one.chart.f").edge("dw.t.x", EdgeType::Derives, "bi.one.chart.f", "");
    estate.edge("dw.t", EdgeType::Feeds, "bi.one", "").edge("dw.t", EdgeType::Feeds, "bi.plain", "");
    estate.edge("bi.one.chart", EdgeType::LinksTo, "bi.two", "").edge("bi.two", EdgeType::LinksTo, "bi.three", "");
    let server = Server::holding(estate.graph()).await;
    let with =
        async |name: &str, filter: &str| edges(&server.walk("explore", name, &format!("filter: {{{filter}}}")).await);
    assert_eq!(with("dw.t", "").await, ["dw.t FEEDS bi.one", "dw.t FEEDS bi.plain"]);
    assert_eq!(with("dw.t", "components: true").await, ["dw.t DERIVES bi.one.chart", "dw.t FEEDS bi.plain"]);
    assert_eq!(with("dw.t", "hyperlinks: true").await[..2], ["bi.one LINKS_TO bi.two", "bi.two LINKS_TO bi.three"]);
    assert_eq!(with("bi.three", "").await, ["bi.two LINKS_TO bi.three"]);
    assert_eq!(with("bi.three", "hyperlinks: false").await, [""; 0]);
    server.finish().await;
}

#[tokio::test]
async fn each_element_counts_its_unseen_neighbours_and_one_request_shows_them() {
    let server = Server::holding(warehouse()).await;
    let selection = "{ elements { path moreUpstream moreDownstream } }";
    let near = server
        .ask(&format!("explore(id: {}, project: $p, filter: {{depth: 1}}) {selection}", server.id("dw.v").await))
        .await;
    let table = list(&near["elements"]).iter().find(|one| one["path"] == "dw.a").unwrap();
    assert_eq!((&table["moreUpstream"], &table["moreDownstream"]), (&json!(2), &json!(0)));
    let arguments = "project: $p, direction: UPSTREAM, filter: {edgeTypes: [FEEDS, DERIVES], level: OBJECT}";
    let whole = server.ask(&format!("expand(ids: [\"db:dw/a\"], {arguments}) {SELECTION}")).await;
    assert_eq!(edges(&whole), ["src.b FEEDS dw.a", "src.f FEEDS dw.a"]);
    let columns = server.ask(&format!("expand(ids: [\"db:dw/a/x\", \"db:dw/c/x\"], {arguments}) {SELECTION}")).await;
    assert_eq!(edges(&columns), ["src.b DERIVES dw.a", "src.d DERIVES dw.c"]);
    server.finish().await;
}

#[tokio::test]
async fn hiding_a_kind_bridges_the_paths_across_it() {
    let server = Server::start().await;
    for seed in 20..25 {
        let (graph, mut rng) = (random::estate(seed), Rng::with_seed(seed));
        server.write(graph.clone()).await;
        for round in 0..12 {
            let (downstream, influences) = (round % 2 == 0, round % 4 < 2);
            let (kind, level) = if round < 8 { (Kind::Column, Level::Member) } else { (Kind::Table, Level::Object) };
            let (subject, reference) =
                (random::pick(&graph, &mut rng, kind), Reference::new(&graph, level, downstream, influences));
            let (id, direction) = (&graph.element(subject).id, if downstream { "DOWNSTREAM" } else { "UPSTREAM" });
            let filter = format!(
                "{{direction: {direction}, influences: {influences}, hiddenKinds: [\"view\", \"temp_table\"]}}"
            );
            let answer =
                server.ask(&format!("explore(id: {}, project: $p, filter: {filter}) {SELECTION}", json!(id))).await;
            let hidden =
                |index| graph.ancestry(index).any(|at| matches!(graph.element(at).kind, Kind::View | Kind::TempTable));
            let face = |index: u32| (index == subject || !hidden(index)).then_some(index);
            let reached = reference.distances(&[subject], u32::MAX, false);
            let shown: BTreeSet<&str> =
                reached.keys().filter_map(|&index| face(index)).map(|index| &*graph.element(index).id).collect();
            let context = format!("seed {seed}, {id}, {filter}");
            assert_eq!(
                random::on_paths(&answer).map(|one| text(&one["id"])).collect::<BTreeSet<_>>(),
                shown,
                "{context}"
            );
            assert_eq!(random::pairs(&answer), reference.pairs(&reached, face), "{context}");
        }
    }
    server.finish().await;
}

fn counted(edges: &Value) -> Vec<String> {
    let show =
        |one: &Value| format!("{} {} {} {}", text(&one["from"]), text(&one["type"]), text(&one["to"]), one["count"]);
    let mut shown: Vec<String> = list(edges).iter().map(show).collect();
    shown.sort();
    shown
}

#[tokio::test]
async fn groups_are_joined_by_counted_edges_and_by_their_equivalence() {
    let mut estate = Estate::default();
    estate.copy("src.a.x", "dw.b.x", "").copy("src.a.y", "dw.b.x", "").copy("src.c.x", "dw.b.x", "");
    estate.edge("src.a", EdgeType::EquivalentTo, "src.c", "").edge("src.a", EdgeType::EquivalentTo, "src.unseen", "");
    let server = Server::holding(estate.graph()).await;
    let grouped = async |level: &str| {
        let field = format!("explore(id: \"db:dw/b/x\", project: $p, filter: {{grouping: {level}}})");
        counted(&server.ask(&format!("{field} {{ groupEdges {{ from to type count }} }}")).await["groupEdges"])
    };
    assert_eq!(
        grouped("OBJECT").await,
        ["db:src/a DERIVES db:dw/b 2", "db:src/a EQUIVALENT_TO db:src/c 1", "db:src/c DERIVES db:dw/b 1"]
    );
    assert_eq!(grouped("SYSTEM").await, ["db:src DERIVES db:dw 3"]);
    let behind =
        server.ask("edgesBetween(from: \"db:src/a\", to: \"db:dw\", project: $p) { type fromElement { name } }").await;
    assert_eq!(column(&behind, "type"), ["DERIVES", "DERIVES", "FEEDS"]);
    assert_eq!(behind[1]["fromElement"]["name"], "y");
    server.finish().await;
}

#[tokio::test]
async fn the_overview_counts_the_flows_between_systems() {
    let server = Server::holding(warehouse()).await;
    let overview =
        server.ask("overview(project: $p) { elements { id path reach } edges { from to type count process } }").await;
    assert_eq!(elements(&overview).len(), 4);
    assert_eq!(
        counted(&overview["edges"]),
        ["db:dw FEEDS project:bi 1", "db:src FEEDS db:dw 3", "project:etl RUNS db:dw 1"]
    );
    assert_eq!(overview["edges"][1]["process"], "db:dw");

    let mut estate = Estate::default();
    estate.add(Kind::Schema, "dw.stg dw.dbo").add(Kind::Table, "dw.stg.a dw.dbo.b");
    server.write(estate.edge("dw.stg.a", EdgeType::Feeds, "dw.dbo.b", "").graph()).await;
    assert_eq!(server.ask("overview(project: $p) { edges { from } }").await["edges"], json!([]));
    let schemas = server.ask("overview(project: $p, schemas: true) { edges { from to type count } }").await;
    assert_eq!(counted(&schemas["edges"]), ["db:dw/stg FEEDS db:dw/dbo 1"]);
    server.finish().await;
}

#[tokio::test]
async fn terms_and_business_links_appear_in_views_and_in_search() {
    let server = Server::holding(warehouse()).await;
    let business = async |view: &str| {
        let selection = "{ business { terms { name } edges { from to type count: label } elements { path } } }";
        server.ask(&format!("explore(id: \"db:dw/c/x\", project: $p, view: \"{view}\") {selection}")).await["business"]
            .clone()
    };
    assert_eq!(business("governance").await["terms"], json!([]));
    for mutation in [
        "saveTerm(project: $p, term: {name: \"Revenue\", parent: \"Finance\", synonyms: [\"Turnover\"]}) { name }",
        "annotate(project: $p, id: \"db:dw/c\", addTerms: [\"Revenue\"]) { __typename }",
        "saveLinkType(project: $p, name: \"replaces\") { __typename }",
        "addBusinessLink(project: $p, from: \"db:dw/c\", type: \"replaces\", to: \"db:dw/a\") { __typename }",
    ] {
        server.change(mutation).await;
    }
    let glossary = ["term:Finance PARENT_OF term:Revenue null", "term:Revenue SYNONYM_OF term:Turnover null"];
    let (governance, impact) = (business("governance").await, business("impact-analysis").await);
    assert_eq!(
        counted(&governance["edges"]),
        [
            "db:dw/c BUSINESS_LINK db:dw/a \"replaces\"",
            glossary[0],
            "term:Revenue ASSOCIATED_WITH db:dw/c null",
            glossary[1]
        ]
    );
    assert_eq!(column(&governance["elements"], "path"), ["dw.a"]);
    assert_eq!(column(&impact["terms"], "name"), ["Finance", "Revenue", "Turnover"]);
    assert_eq!(counted(&impact["edges"]), glossary);

    let search = async |filter: &str| {
        server.ask(&format!("search(project: $p, text: \"reven\", {filter}) {{ elements {{ path }} }}")).await
    };
    assert_eq!(column(&search("").await["elements"], "path"), ["dw.c"]);
    assert_eq!(search("kinds: [\"view\"]").await["elements"], json!([]));
    assert_eq!(search("root: \"db:src\"").await["elements"], json!([]));
    server.finish().await;
}

#[tokio::test]
async fn a_view_is_its_owners_until_it_is_shared() {
    let server = Server::start().await;
    let (owner, other) = (server.person("VIEWER").await, server.person("STEWARD").await);
    let save = |shared: bool| {
        format!("mutation {{ saveView(project: $p, name: \"V\", shared: {shared}, filter: {{}}) {{ id }} }}")
    };
    let (views, delete) =
        ("query { views(project: $p) { editable } }", "mutation { deleteView(project: $p, id: \"V\") }");
    owner.ask(&save(false)).await;
    assert_eq!((list(&other.ask(views).await).len(), other.code(delete).await), (3, "NOT_FOUND".into()));
    owner.ask(&save(true)).await;
    assert_eq!((&other.ask(views).await[3]["editable"], other.code(delete).await), (&json!(false), "FORBIDDEN".into()));
    assert_eq!(owner.ask(delete).await, true);
    server.finish().await;
}
