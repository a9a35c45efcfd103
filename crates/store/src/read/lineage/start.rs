//! Where the walks from a subject begin.

use std::sync::Arc;

use lineal_model::{Kind, Level};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::subgraph::{Subgraph, alternatives};
use super::{Direction, Track};
use crate::Result;
use crate::read::Node;
use crate::read::node::{Link, LinkRow, Named};

#[derive(Default)]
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
    /// One start for several subjects, with at most `limit` seeds.
    pub fn merged(starts: &[Start], limit: usize) -> Start {
        let mut all = Start::default();
        for start in starts {
            for &seed in &start.seeds {
                if all.seeds.len() >= limit {
                    all.truncated |= !all.holds(seed);
                } else {
                    all.add(seed);
                }
            }
            for (&at, links) in &start.made {
                all.made.entry(at).or_default().extend_from_slice(links);
            }
        }
        all
    }

    fn add(&mut self, seed: i64) {
        if self.held.insert(seed) {
            self.seeds.push(seed);
        }
    }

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
    let track = if track == Track::Everything { Track::Objects } else { track };
    cypher!("read/lineage-made").replace("@flows", &alternatives(track.flows()))
}

/// Whether an element stands for the edges that it makes, and for those of what it runs.
fn acts(kind: Kind) -> bool {
    kind.is_process() || kind.level() == Level::Part
}

/// The start of each subject. However many there are, this takes a few queries.
pub(super) async fn find(graph: &mut Subgraph<'_>, subjects: &[Arc<Node>]) -> Result<Vec<Start>> {
    let track = graph.track(Direction::Downstream);
    let mut inside: Vec<(i64, i64, Named<Kind>, bool)> = Vec::new();
    for runs in [true, false] {
        let opens = |one: &&Arc<Node>| {
            acts(one.kind) == runs && (runs || (one.facts.members > 0 && track != Track::Everything))
        };
        let keys: Vec<i64> = subjects.iter().filter(opens).map(|subject| subject.key).collect();
        let parameters = json!({"members": track.seed_level() == Some(Level::Member)});
        inside.extend(graph.reader.rows_by_key(&inside_query(runs), &keys, parameters).await?);
    }
    inside.sort_unstable_by_key(|row| (row.0, row.1));
    let inside: FxHashMap<i64, _> =
        inside.chunk_by(|one, other| one.0 == other.0).map(|rows| (rows[0].0, rows)).collect();

    let (mut starts, mut acting) = (Vec::new(), Vec::new());
    // For each element that can make an edge, the subjects that it does so for.
    let mut makers: FxHashMap<i64, Vec<usize>> = FxHashMap::default();
    for (index, subject) in subjects.iter().enumerate() {
        let (mut start, rows) = (Start::default(), inside.get(&subject.key).copied().unwrap_or_default());
        start.add(subject.key);
        rows.iter()
            .filter(|(.., kind, own)| *own && Some(kind.0.level()) == track.seed_level())
            .for_each(|row| start.add(row.1));
        if rows.iter().any(|(_, key, kind, _)| kind.0.is_process() || (*key == subject.key && acts(kind.0))) {
            rows.iter().for_each(|row| makers.entry(row.1).or_default().push(index));
            acting.push(subject);
        }
        starts.push(start);
    }
    if acting.is_empty() {
        return Ok(starts);
    }

    for (to, link) in made_edges(graph, &acting, makers.keys().copied().collect()).await? {
        let Some(via) = link.via.and_then(|via| graph.node(via)) else { continue };
        for &index in makers.get(&via.key).into_iter().flatten() {
            let start = &mut starts[index];
            let maker =
                graph.ancestry(via).map(|above| above.key).find(|&key| start.holds(key)).unwrap_or(start.seeds[0]);
            // An edge that touches a seed is followed from that seed.
            if !start.holds(to) && !start.holds(link.other) {
                start.made.entry((maker, Direction::Downstream)).or_default().push(Link { other: to, ..link.clone() });
                start.made.entry((maker, Direction::Upstream)).or_default().push(link.clone());
            }
        }
    }
    Ok(starts)
}

/// The edges that `makers` make, each as its target and a link to its source.
async fn made_edges(graph: &mut Subgraph<'_>, subjects: &[&Arc<Node>], makers: Vec<i64>) -> Result<Vec<(i64, Link)>> {
    graph.load_context(subjects.iter().map(|subject| subject.key).collect()).await?;
    let mut parameters = graph.switches.clone();
    parameters["own"] =
        subjects.iter().filter_map(|subject| graph.object_of(subject)).map(|object| object.key).collect();
    parameters["keys"] = makers.into();
    let rows: Vec<(i64, LinkRow)> =
        graph.reader.rows(&made_query(graph.track(Direction::Downstream)), parameters).await?;
    let mut edges = graph.take_links(rows).await?;
    edges.sort_unstable_by_key(|(to, link)| (*to, link.other, link.kind, link.via));
    Ok(edges)
}
