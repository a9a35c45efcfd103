//! Seeded random graphs with cycles, against a naive reference that knows nothing of Cypher or of the walk.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use lineal_model::{EdgeType, Graph, Kind, Level};
use serde_json::{Value, json};

use crate::estate::Estate;
use crate::support::{Server, list, text};

pub fn estate(seed: u64) -> Graph {
    let (mut rng, mut estate) = (Rng::with_seed(seed), Estate::default());
    estate.add(Kind::Procedure, "d0.p0 d1.p1").add(Kind::Statement, "d0.p0.s d1.p1.s");
    estate.add(Kind::TempTable, "d0.p0.tmp d1.p1.tmp").add(Kind::TempColumn, "d0.p0.tmp.c0 d0.p0.tmp.c1 d1.p1.tmp.c0");
    let mut members: Vec<String> = ["d0.p0.tmp.c0", "d0.p0.tmp.c1", "d1.p1.tmp.c0"].map(Into::into).into();
    let tables: Vec<String> = (0..14).map(|table| format!("d{}.t{table}", table % 3)).collect();
    for table in &tables {
        estate.add([Kind::Table, Kind::Table, Kind::View][rng.usize(..3)], table);
        members.extend((0..3).map(|column| format!("{table}.c{column}")));
    }
    members[3..].iter().for_each(|member| _ = estate.key(member));
    let holder = |member: &str| member.rsplit_once('.').unwrap().0.to_owned();
    for (kind, count) in [(EdgeType::Derives, 50), (EdgeType::Influences, 5), (EdgeType::EquivalentTo, 3)] {
        for _ in 0..count {
            let (from, to) = (rng.choice(&members).unwrap(), rng.choice(&members).unwrap());
            let to = if kind == EdgeType::Influences { holder(to) } else { to.clone() };
            estate.edge(from, kind, &to, ["", "d0.p0.s", "d1.p1.s"][rng.usize(..3)]);
        }
    }
    for kind in [[EdgeType::Feeds; 16].as_slice(), &[EdgeType::EquivalentTo]].concat() {
        estate.edge(rng.choice(&tables).unwrap(), kind, rng.choice(&tables).unwrap(), "");
    }
    estate.graph()
}

/// The edges that a walk may follow, each as near end, far end and type.
pub struct Reference<'a> {
    pub graph: &'a Graph,
    pub steps: Vec<(u32, u32, EdgeType)>,
    pub downstream: bool,
}

impl<'a> Reference<'a> {
    pub fn new(graph: &'a Graph, level: Level, downstream: bool, influences: bool) -> Self {
        let at_level = |index: u32| graph.element(index).kind.level() == level;
        let followed =
            |edge: &&lineal_model::Edge| at_level(edge.from) && (influences || edge.kind != EdgeType::Influences);
        let mut steps: Vec<_> =
            graph.edges.iter().filter(followed).map(|edge| (edge.from, edge.to, edge.kind)).collect();
        let influenced: BTreeSet<u32> =
            steps.iter().filter(|step| step.2 == EdgeType::Influences).map(|step| step.1).collect();
        for (element, index) in graph.elements.iter().zip(0..) {
            steps.extend(
                element
                    .parent
                    .filter(|parent| influenced.contains(parent))
                    .map(|parent| (parent, index, EdgeType::Contains)),
            );
        }
        if !downstream {
            steps.iter_mut().for_each(|step| *step = (step.1, step.0, step.2));
        }
        Self { graph, steps, downstream }
    }

    /// The least distance to all that the seeds reach, found by relaxing every step until nothing changes.
    pub fn distances(&self, seeds: &[u32], depth: u32, by_value: bool) -> BTreeMap<u32, u32> {
        let mut distances: BTreeMap<u32, u32> = seeds.iter().map(|&seed| (seed, 0)).collect();
        for _ in &self.graph.elements {
            for &(near, far, kind) in &self.steps {
                let allowed = !(by_value && matches!(kind, EdgeType::Influences | EdgeType::Contains));
                if let Some(&distance) = distances.get(&near).filter(|&&distance| allowed && distance < depth) {
                    let distance = distance + u32::from(kind != EdgeType::Contains);
                    distances.entry(far).and_modify(|known| *known = distance.min(*known)).or_insert(distance);
                }
            }
        }
        distances
    }

    /// The pairs of shown elements that a step, or a path through hidden elements alone, joins.
    pub fn pairs(
        &self,
        reached: &BTreeMap<u32, u32>,
        face: impl Fn(u32) -> Option<u32>,
    ) -> BTreeSet<(&'a str, &'a str)> {
        let mut joined: BTreeSet<(u32, u32)> = BTreeSet::new();
        let inside = |step: &&(u32, u32, EdgeType)| reached.contains_key(&step.0) && reached.contains_key(&step.1);
        joined.extend(self.steps.iter().filter(inside).map(|step| (step.0, step.1)));
        for &hidden in reached.keys().filter(|&&index| face(index).is_none()) {
            let before: Vec<u32> = joined.iter().filter(|pair| pair.1 == hidden).map(|pair| pair.0).collect();
            let after: Vec<u32> = joined.iter().filter(|pair| pair.0 == hidden).map(|pair| pair.1).collect();
            joined.extend(before.iter().flat_map(|&near| after.iter().map(move |&far| (near, far))));
        }
        let faces =
            joined.iter().filter_map(|&(near, far)| face(near).zip(face(far))).filter(|(near, far)| near != far);
        let id = |index| &*self.graph.element(index).id;
        faces.map(|(near, far)| if self.downstream { (id(near), id(far)) } else { (id(far), id(near)) }).collect()
    }
}

/// The pairs of different elements that an answer joins by flow or, both ways, by equivalence.
pub fn pairs(answer: &Value) -> BTreeSet<(&str, &str)> {
    let mut pairs = BTreeSet::new();
    for edge in list(&answer["edges"]).iter().filter(|edge| edge["from"] != edge["to"]) {
        pairs.insert((text(&edge["from"]), text(&edge["to"])));
        pairs.extend((edge["type"] == "EQUIVALENT_TO").then(|| (text(&edge["to"]), text(&edge["from"]))));
    }
    pairs
}

pub fn on_paths(answer: &Value) -> impl Iterator<Item = &Value> {
    list(&answer["elements"]).iter().filter(|one| ["SUBJECT", "UPSTREAM", "DOWNSTREAM"].contains(&text(&one["reach"])))
}

pub fn pick(graph: &Graph, rng: &mut Rng, kind: Kind) -> u32 {
    let of_kind: Vec<u32> =
        (0..).zip(&graph.elements).filter(|(_, one)| one.kind == kind).map(|(index, _)| index).collect();
    rng.choice(of_kind).unwrap()
}

async fn ask(server: &Server, id: &str, downstream: bool, arguments: &str) -> Value {
    let field = if downstream { "reverseLineage" } else { "lineage" };
    let selection = "{ elements { id reach distance rowImpact } edges { from to type } }";
    server.ask(&format!("{field}(id: {}, project: $p, {arguments}) {selection}", json!(id))).await
}

#[tokio::test]
async fn every_traversal_equals_the_reference() {
    let server = Server::start().await;
    for seed in 0..6 {
        let (graph, mut rng) = (estate(seed), Rng::with_seed(seed));
        server.write(graph.clone()).await;
        let id = |index: u32| &*graph.element(index).id;
        for round in 0..16 {
            let (downstream, influences) = (round % 2 == 0, round % 4 < 2);
            let depth = [u32::MAX, 1, u32::MAX, 3][round / 4];
            let arguments = format!("influences: {influences}, depth: {}", json!((depth < u32::MAX).then_some(depth)));

            for (kind, level) in [(Kind::Column, Level::Member), (Kind::Table, Level::Object)] {
                let (subject, reference) =
                    (pick(&graph, &mut rng, kind), Reference::new(&graph, level, downstream, influences));
                let context = format!("seed {seed}, {}, downstream {downstream}, {arguments}", id(subject));
                let answer = ask(&server, id(subject), downstream, &arguments).await;
                let reached = reference.distances(&[subject], depth, false);
                let found = on_paths(&answer).map(|one| (text(&one["id"]), one["distance"].as_u64().unwrap() as u32));
                let expected = reached.iter().map(|(&index, &distance)| (id(index), distance));
                assert_eq!(found.collect::<BTreeMap<_, _>>(), expected.collect(), "{context}");
                assert_eq!(pairs(&answer), reference.pairs(&reached, Some), "{context}");
                if depth == u32::MAX {
                    let by_value =
                        on_paths(&answer).filter(|one| one["rowImpact"] == false).map(|one| text(&one["id"]));
                    let expected = reference.distances(&[subject], depth, true).into_keys().map(id);
                    assert_eq!(by_value.collect::<BTreeSet<_>>(), expected.collect(), "{context}");
                }
            }
        }
    }
    server.finish().await;
}

#[tokio::test]
async fn a_coarse_answer_is_the_fine_one_rolled_up() {
    let server = Server::start().await;
    for seed in 10..16 {
        let (graph, mut rng) = (estate(seed), Rng::with_seed(seed));
        server.write(graph.clone()).await;
        for round in 0..12 {
            let (downstream, influences) = (round % 2 == 0, round % 4 < 2);
            let reference = Reference::new(&graph, Level::Member, downstream, influences);
            let (level, name) =
                [(Level::Object, "OBJECT"), (Level::System, "SYSTEM"), (Level::Object, "OBJECT")][round / 4];
            let subject = pick(&graph, &mut rng, Kind::Column);
            let id = &graph.element(subject).id;
            let answer = ask(&server, id, downstream, &format!("level: {name}, influences: {influences}")).await;
            let face = |index: u32| {
                let in_process = graph.element(graph.enclosing(index, Level::Object).unwrap()).kind.is_process();
                let goes_on = reference.steps.iter().any(|step| step.0 == index);
                graph.enclosing(index, level).filter(|_| !(in_process && goes_on))
            };
            let reached = reference.distances(&[subject], u32::MAX, false);
            let context = format!("seed {seed}, {id}, {name}, downstream {downstream}, influences {influences}");
            assert_eq!(pairs(&answer), reference.pairs(&reached, face), "{context}");

            let table = pick(&graph, &mut rng, Kind::Table);
            let id = &graph.element(table).id;
            let answer = ask(&server, id, downstream, &format!("level: MEMBER, influences: {influences}")).await;
            let reached = reference.distances(&[table + 1, table + 2, table + 3], u32::MAX, false);
            let expected: BTreeSet<&str> =
                reached.into_keys().chain([table]).map(|index| &*graph.element(index).id).collect();
            assert_eq!(
                on_paths(&answer).map(|one| text(&one["id"])).collect::<BTreeSet<_>>(),
                expected,
                "seed {seed}, {id}"
            );
        }
    }
    server.finish().await;
}
