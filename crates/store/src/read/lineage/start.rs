//! Where the walks from a subject begin.

use std::sync::Arc;

use lineal_model::{Kind, Level};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::subgraph::{Subgraph, alternatives};
use super::{Direction, Question, Track};
use crate::Result;
use crate::read::Node;
use crate::read::node::{Link, LinkRow, Named};

pub(super) struct Start {
    /// The subject, then the members or objects inside it.
    pub seeds: Vec<i64>,
    /// The subject holds more than the limit.
    pub truncated: bool,
    held: FxHashSet<i64>,
    /// A process is not an end of the edges that it makes. As a subject it is given an edge from all that they read
    /// and one to all that they write.
    made: FxHashMap<(i64, Direction), Vec<Link>>,
}

impl Start {
    pub fn holds(&self, key: i64) -> bool {
        self.held.contains(&key)
    }

    pub fn made(&self, key: i64, direction: Direction) -> &[Link] {
        self.made.get(&(key, direction)).map_or(&[], Vec::as_slice)
    }
}

pub(super) fn inside_query(runs: bool) -> String {
    cypher!("read/lineage-inside").replace("@reach", if runs { "CONTAINS|RUNS" } else { "CONTAINS" })
}

pub(super) fn made_query(track: Track) -> String {
    cypher!("read/lineage-made").replace("@flows", &alternatives(track.flows()))
}

pub(super) async fn find(
    graph: &mut Subgraph<'_>,
    subject: &Arc<Node>,
    level: Level,
    question: &Question,
) -> Result<Start> {
    let mut start =
        Start { seeds: vec![subject.key], truncated: false, held: Default::default(), made: Default::default() };
    let acts = subject.kind.is_process() || subject.kind.level() == Level::Part;
    let seed_level = if graph.track == Track::Objects { Level::Object } else { Level::Member };
    let mut inside: Vec<(i64, Named<Kind>, bool)> = Vec::new();
    if acts || subject.facts.members > 0 {
        let parameters =
            json!({"key": subject.key, "prefix": format!("{}/", subject.id), "members": seed_level == Level::Member});
        inside = graph.reader.rows(&inside_query(acts), parameters).await?;
        inside.sort_unstable_by_key(|row| row.0);
    }
    start.seeds.extend(inside.iter().filter(|(_, kind, own)| *own && kind.0.level() == seed_level).map(|row| row.0));
    if level == seed_level && start.seeds.len() > question.limit {
        start.seeds.truncate(question.limit.max(1));
        start.truncated = true;
    }
    start.held.extend(&start.seeds);
    if acts || inside.iter().any(|(_, kind, _)| kind.0.is_process()) {
        add_made(graph, &mut start, subject, inside.iter().map(|row| row.0).collect()).await?;
    }
    Ok(start)
}

async fn add_made(graph: &mut Subgraph<'_>, start: &mut Start, subject: &Arc<Node>, makers: Vec<i64>) -> Result<()> {
    graph.load_context(vec![subject.key]).await?;
    let mut parameters = graph.switches.clone();
    parameters["own"] = graph.object_of(subject).map(|object| object.key).into();
    parameters["keys"] = makers.into();
    let rows: Vec<(i64, LinkRow)> = graph.reader.rows(&made_query(graph.track), parameters).await?;
    graph.name_documents(rows.iter().filter_map(|(_, link)| link.document()).collect()).await?;
    let mut edges: Vec<(i64, Link)> = rows.into_iter().map(|(to, link)| (to, graph.link(link))).collect();
    edges.sort_unstable_by_key(|(to, link)| (*to, link.other, link.kind, link.via));
    graph.load_context(edges.iter().filter_map(|(_, link)| link.via).collect()).await?;

    for (to, link) in edges {
        let holders = link.via.and_then(|via| graph.node(via)).into_iter().flat_map(|via| graph.ancestry(via));
        let maker = holders.map(|above| above.key).find(|&key| start.holds(key)).unwrap_or(subject.key);
        // An edge that touches a seed is followed from that seed.
        if !start.holds(to) && !start.holds(link.other) {
            start.made.entry((maker, Direction::Downstream)).or_default().push(Link { other: to, ..link.clone() });
            start.made.entry((maker, Direction::Upstream)).or_default().push(link);
        }
    }
    Ok(())
}
