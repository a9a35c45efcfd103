//! Random graphs, and a way to compare a graph with what is stored.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use lineal_model::{Code, Document, EdgeType, Evidence, Fragment, Graph, Key, Kind, Level, Role, Source};
use lineal_store::write::{Changes, Commit, Computed, Lease, Plan};
use lineal_store::{Settings, Store, keys};
use serde_json::{Value, json};

pub const TERM: Duration = Duration::from_secs(600);

pub fn settings() -> Settings {
    let server = lineal_neo4j::testing::shared();
    Settings::new(&server.uri, &server.user, &server.password)
}

/// The lease of a new project.
pub async fn project() -> Lease {
    let store = Store::open(&settings()).await.unwrap();
    let project = store.create_project(&format!("store {}", keys::random_id())).await.unwrap();
    store.try_lease(&project.name, "test", TERM).await.unwrap().unwrap()
}

/// Takes the lease again, as a worker does when it restarts.
pub async fn restart(lease: &Lease) -> Lease {
    let mut taken = lease.store().try_lease(lease.project(), "test", TERM).await.unwrap().unwrap();
    taken.rows_per_write = lease.rows_per_write;
    taken
}

pub async fn begin(lease: &Lease, graph: &Arc<Graph>) -> Plan {
    let plan = lease.plan(graph.clone()).await.unwrap();
    lease.commit(Commit { changes_graph: true, ..Commit::default() }).await.unwrap();
    plan
}

pub async fn write(lease: &Lease, graph: &Arc<Graph>) -> Changes {
    let plan = begin(lease, graph).await;
    lease.apply(&plan, &|_, _| {}).await.unwrap();
    let computed = Computed { graph, version: env!("CARGO_PKG_VERSION"), inputs: 0 };
    lease.finish(Some(computed), &plan.changes).await.unwrap();
    plan.changes
}

pub async fn remove(lease: Lease) {
    write(&lease, &Arc::default()).await;
    lease.delete_project().await.unwrap();
}

/// A graph of a few tables, one for each seed. Graphs that share a table's seed share most of that table.
///
/// One id can be a table, a view, a schema or absent, and what it holds a column or a table.
pub fn graph(seeds: &[u64]) -> Arc<Graph> {
    const ODD: Code = Code::warning("odd", "Look at it.");
    let document = Document::new("sql", "a/b.sql", "line\n".repeat(20));
    let mut out = Fragment::default();
    let database = out.define(Key::ROOT, Kind::Database, "dw").key;
    let procedure = out.define(database, Kind::Procedure, "load").key;
    let statement = out.define(procedure, Kind::Statement, "1").key;
    let mut members: Vec<(Key, Key)> = Vec::new();
    for (number, &seed) in seeds.iter().enumerate() {
        let mut rng = Rng::with_seed(seed);
        let Some(kind) =
            [Some(Kind::Table), Some(Kind::Table), Some(Kind::View), Some(Kind::Schema), None][rng.usize(..5)]
        else {
            continue;
        };
        let place = document.place(rng.usize(..50)..rng.usize(50..100));
        let name = format!("{}'`\"{number}", ["t", "T"][rng.usize(..2)]);
        let object = out.define(database, kind, &name).at(place).guessed(rng.bool()).key;
        let earlier = members.clone();
        for column in 0..4 {
            let inner = if kind == Kind::Schema { Kind::Table } else { Kind::Column };
            let (kept, pick, via) = (rng.u8(..4) > 0, rng.usize(..), [statement, object][rng.usize(..2)]);
            if !kept {
                continue;
            }
            let draft = out.define(object, inner, &format!("c{column}")).at(place).position(column);
            let member = draft.typed(rng.bool().then_some("int")).detail("note", rng.u8(..2).to_string()).key;
            members.push((object, member));
            if let Some(&(table, source)) = earlier.get(pick % earlier.len().max(1)) {
                let evidence = Evidence::new(via, place).guessed(rng.bool());
                out.derives(Source::new(source, Role::Aggregation), member, evidence);
                out.influences(source, Role::Join, object, evidence);
                out.feeds(table, object, evidence);
                out.link(member, EdgeType::EquivalentTo, source, Evidence::default());
            }
        }
        if rng.bool() {
            out.report(ODD.at(place, format!("Table {number} is odd.")).about(object));
        }
    }
    Arc::new(Graph::link(&[document], vec![out]))
}

/// Fails unless the project holds exactly this graph.
pub async fn assert_stored(lease: &Lease, graph: &Graph, context: &str) {
    let mut stored = Vec::new();
    for query in [
        "MATCH (n:Element {project: $project})
         RETURN [n.id, n.name, n.path, n.kind, n.level,
                 [label IN labels(n) WHERE label <> 'Element' AND toLower(label) <> n.level],
                 n.parent, n.object, n.file, n.line, n.start, n.end, n.inferred, n.dataType, n.ordinal, n.details] AS row",
        "MATCH (a:Element {project: $project})-[r]->(b)
         RETURN [a.id, type(r), b.id, r.via, r.role, r.inferred, r.document, r.line, r.start, r.end] AS row",
        "MATCH (d:Diagnostic {project: $project}) RETURN [d.message, d.line, d.start, d.end, d.element] AS row",
    ] {
        let rows: Vec<Value> = lease.store().read(query, json!({"project": lease.project()})).await.unwrap();
        stored.extend(rows.iter().map(|row| row["row"].to_string()));
    }
    stored.sort();
    assert_eq!(stored, expected(lease.project(), graph), "{context}");
}

fn expected(project: &str, graph: &Graph) -> Vec<String> {
    let id = |index: u32| &graph.element(index).id;
    let key = |index: u32| keys::element(project, id(index));
    let plain = |from, kind, to| json!([id(from), kind, id(to), null, null, null, null, null, null, null]);
    let mut rows = Vec::new();
    for (one, index) in graph.elements.iter().zip(0..) {
        let at = one.location;
        rows.push(json!([
            one.id,
            one.name,
            graph.path(index),
            one.kind,
            one.kind.level(),
            [one.kind.label()],
            one.parent.map(key),
            graph.enclosing(index, Level::Object).map(key),
            at.map(|_| "a/b.sql"),
            at.map(|at| at.line),
            at.map(|at| at.span.start),
            at.map(|at| at.span.end),
            one.inferred.then_some(true),
            one.data_type,
            one.ordinal,
            one.detail("note").map(|note| json!({"note": note}).to_string()),
        ]));
        rows.extend(one.parent.map(|parent| plain(parent, "CONTAINS", index)));
    }
    let mut writes = BTreeSet::new();
    for edge in &graph.edges {
        let at = edge.location;
        rows.push(json!([
            id(edge.from),
            edge.kind,
            id(edge.to),
            edge.via.map(key),
            edge.role,
            edge.inferred.then_some(true),
            at.map(|_| keys::document(project, "sql", "a/b.sql")),
            at.map(|at| at.line),
            at.map(|at| at.span.start),
            at.map(|at| at.span.end),
        ]));
        let object = |index| graph.enclosing(index, Level::Object);
        writes.extend(edge.via.filter(|&via| object(via) != object(edge.to)).zip(object(edge.to)));
    }
    rows.extend(writes.into_iter().map(|(via, object)| plain(via, "WRITES", object)));
    rows.extend(graph.diagnostics.iter().map(|one| json!([one.message, one.line, one.start, one.end, one.element])));
    let mut rows: Vec<String> = rows.iter().map(Value::to_string).collect();
    rows.sort();
    rows
}
