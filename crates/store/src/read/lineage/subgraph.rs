//! The part of the stored graph that one answer has loaded.

use std::sync::Arc;

use lineal_model::{EdgeType, Level};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::context::Called;
use super::{Direction, Flow, Question, Track, Wants};
use crate::Result;
use crate::read::node::{DocumentNames, Link, LinkRow, NodeRow};
use crate::read::{Node, Reader, expand};

/// Neo4j searches from each starting element separately, so from more than these it is faster to go hop by hop.
const MOST_SEARCH_STARTS: usize = 32;

/// An element, its edges in one direction, and its neighbours in the other.
type Row = (NodeRow, Vec<LinkRow>, Option<Vec<i64>>);

pub(super) struct Subgraph<'a> {
    pub reader: &'a Reader,
    /// Upstream, then downstream.
    tracks: [Track; 2],
    /// Whether all that an element leads to will be needed.
    unbounded: bool,
    /// The most elements that the next search may return.
    search_limit: usize,
    wants: Wants,
    /// `wants`, as parameters.
    pub switches: Value,
    nodes: FxHashMap<i64, Arc<Node>>,
    links: FxHashMap<(i64, Direction), Vec<Link>>,
    /// The neighbours on the side where the edges were not loaded.
    behind: FxHashMap<(i64, Direction), Vec<i64>>,
    /// Incoming `RUNS` and `LINKS_TO`. An element is a key here once its ancestors and callers are loaded.
    callers: FxHashMap<i64, Vec<Link>>,
    /// Edges that carry no data and touch what was reached, each as its start and a link to its end.
    pub relations: Vec<(i64, Link)>,
    documents: DocumentNames,
}

pub(super) fn alternatives(types: &[EdgeType]) -> String {
    types.iter().map(|kind| kind.name()).collect::<Vec<_>>().join("|")
}

/// The query that loads elements with their edges, and with `search`, all that they lead to.
fn traversal(track: Track, behind: Track, direction: Direction, search: bool) -> String {
    let flows = alternatives(track.flows());
    let types = if track == Track::ValuesAndRows { format!("{flows}|CONTAINS") } else { flows };
    let (query, reach) = match (search, track, direction) {
        (true, ..) => (cypher!("read/lineage-search"), types.as_str()),
        // Whether to step from a member to its table depends on the table's own edges, so they come together.
        (false, Track::ValuesAndRows, Direction::Upstream) => (cypher!("read/lineage-search"), "CONTAINS"),
        (false, ..) => (cypher!("read/lineage-step"), ""),
    };
    let (before, after) = if direction == Direction::Upstream { ("<-", "-") } else { ("-", "->") };
    let query = query.replace("@in", before).replace("@out", after);
    query.replace("@reach", reach).replace("@types", &types).replace("@flows", &alternatives(behind.flows()))
}

/// Every query with a pattern of unbounded length, for the test that each is planned as a pruning search.
pub fn traversals() -> Vec<String> {
    let fixed = [
        cypher!("read/lineage-context"),
        cypher!("read/lineage-hyperlinks"),
        cypher!("read/equivalents"),
        cypher!("read/edges-between"),
    ];
    let mut queries: Vec<String> = fixed.map(Into::into).into();
    for track in [Track::Objects, Track::Values, Track::ValuesAndRows, Track::Everything] {
        queries.extend(Direction::BOTH.map(|direction| traversal(track, track, direction, true)));
        queries.push(super::start::made_query(track));
    }
    queries.push(traversal(Track::ValuesAndRows, Track::Values, Direction::Upstream, false));
    queries.extend([true, false].map(super::start::inside_query));
    queries.iter().map(|query| expand(query)).collect()
}

impl<'a> Subgraph<'a> {
    pub fn new(reader: &'a Reader, question: &Question, finest: Level, subjects: &[Arc<Node>]) -> Self {
        let facts = question.wants.facts || question.scan.is_some() || question.folder.is_some();
        Self {
            reader,
            tracks: Direction::BOTH.map(|direction| question.track(finest, direction)),
            unbounded: question.depth.is_none(),
            search_limit: question.limit.saturating_add(1_000).min(i32::MAX as usize),
            wants: Wants { facts, ..question.wants },
            switches: json!({"facts": facts, "evidence": question.wants.evidence, "neighbours": question.wants.neighbours}),
            nodes: subjects.iter().map(|subject| (subject.key, subject.clone())).collect(),
            links: FxHashMap::default(),
            behind: FxHashMap::default(),
            callers: FxHashMap::default(),
            relations: Vec::new(),
            documents: DocumentNames::default(),
        }
    }

    pub fn track(&self, direction: Direction) -> Track {
        self.tracks[direction as usize]
    }

    pub fn node(&self, key: i64) -> Option<&Arc<Node>> {
        self.nodes.get(&key)
    }

    /// The element, then its parent, and so on.
    pub fn ancestry<'g>(&'g self, node: &'g Arc<Node>) -> impl Iterator<Item = &'g Arc<Node>> {
        std::iter::successors(Some(node), |node| self.node(node.parent?))
    }

    pub fn object_of<'g>(&'g self, node: &'g Arc<Node>) -> Option<&'g Arc<Node>> {
        self.ancestry(node).find(|above| above.kind.level() == Level::Object)
    }

    pub fn process_of<'g>(&'g self, node: &'g Arc<Node>) -> Option<&'g Arc<Node>> {
        self.ancestry(node).find(|above| above.kind.is_process())
    }

    pub fn is_loaded(&self, key: i64, direction: Direction) -> bool {
        self.links.contains_key(&(key, direction))
    }

    pub fn links(&self, key: i64, direction: Direction) -> &[Link] {
        self.links.get(&(key, direction)).map_or(&[], Vec::as_slice)
    }

    pub fn callers(&self, key: i64) -> &[Link] {
        self.callers.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn neighbours(&self, key: i64, direction: Direction) -> impl Iterator<Item = i64> {
        let flows = self.track(direction).flows();
        let ahead = self.links(key, direction).iter().filter(|link| flows.contains(&link.kind));
        ahead.map(|link| link.other).chain(self.behind.get(&(key, direction)).into_iter().flatten().copied())
    }

    /// Loads these elements with their edges in one direction, their ancestors and callers, and often more.
    pub async fn load(&mut self, keys: &[i64], direction: Direction) -> Result<()> {
        let mut missing = self.missing(keys, direction);
        if self.unbounded && (1..=MOST_SEARCH_STARTS).contains(&missing.len()) {
            self.fetch(&missing, direction, true).await?;
            missing = self.missing(&missing, direction);
            if !self.unbounded && self.track(direction) == Track::ValuesAndRows && direction == Direction::Upstream {
                // The limit cut the search short, perhaps before the parents of what it found.
                let parents: Vec<i64> = self.nodes.values().filter_map(|node| node.parent).collect();
                missing.extend(self.missing(&parents, direction));
            }
        }
        self.fetch(&missing, direction, false).await
    }

    fn missing(&self, keys: &[i64], direction: Direction) -> Vec<i64> {
        distinct(keys.iter().copied().filter(|&key| !self.is_loaded(key, direction)))
    }

    async fn fetch(&mut self, keys: &[i64], direction: Direction, search: bool) -> Result<()> {
        if keys.is_empty() {
            return Ok(());
        }
        let mut parameters = self.switches.clone();
        parameters["limit"] = if search { self.search_limit } else { i32::MAX as usize }.into();
        let query = traversal(self.track(direction), self.track(direction.opposite()), direction, search);
        let rows: Vec<Row> = self.reader.rows_by_key(&query, keys, parameters).await?;
        // A second search could cover the same ground again, and so could a third. Going hop by hop cannot.
        self.unbounded &= !search || rows.len() < self.search_limit;
        self.name_documents(rows.iter().flat_map(|row| &row.1).filter_map(LinkRow::document).collect()).await?;

        let mut context = Vec::new();
        self.nodes.reserve(rows.len());
        self.links.reserve(rows.len());
        for (node, links, behind) in rows {
            let (node, links) = (self.reader.node(node), self.convert(links));
            context.extend(if node.kind.level() == Level::Member { node.parent } else { Some(node.key) });
            context.extend(links.iter().filter_map(|link| link.via));
            self.links.insert((node.key, direction), links);
            self.behind.extend(behind.map(|behind| ((node.key, direction.opposite()), behind)));
            self.nodes.entry(node.key).or_insert_with(|| node.into());
        }
        self.load_context(context).await
    }

    /// Loads these elements, all that holds them and all that runs them.
    pub async fn load_context(&mut self, keys: Vec<i64>) -> Result<()> {
        let keys = distinct(self.recall(keys).into_iter());
        let rows: Vec<Row> =
            self.reader.rows_by_key(cypher!("read/lineage-context"), &keys, self.switches.clone()).await?;
        self.name_documents(rows.iter().flat_map(|row| &row.1).filter_map(LinkRow::document).collect()).await?;
        let called = |(node, links, _): Row| (self.reader.node(node).into(), self.convert(links));
        let found: Vec<Called> = rows.into_iter().map(called).collect();
        if let Some(cache) = self.reader.context.as_ref().filter(|_| !found.is_empty()) {
            cache.keep(&found, self.wants);
        }
        found.into_iter().for_each(|one| self.add_context(one));
        Ok(())
    }

    /// Takes what it can of these elements' context from earlier answers, and gives the keys that must still be read.
    fn recall(&mut self, mut pending: Vec<i64>) -> Vec<i64> {
        let mut missing = Vec::new();
        while let Some(key) = pending.pop() {
            if self.callers.contains_key(&key) {
                continue;
            }
            let Some((node, links)) = self.reader.context.as_ref().and_then(|cache| cache.get(key, self.wants)) else {
                missing.push(key);
                continue;
            };
            pending.extend(links.iter().filter(|link| link.kind == EdgeType::Runs).map(|link| link.other));
            pending.extend(node.parent);
            self.add_context((node, links));
        }
        missing
    }

    fn add_context(&mut self, (node, callers): Called) {
        self.callers.insert(node.key, callers);
        self.nodes.entry(node.key).or_insert(node);
    }

    /// Loads the edges that carry no data and touch what was reached, with their other ends.
    pub async fn load_surroundings(
        &mut self,
        question: &Question,
        reached: impl Iterator<Item = &Arc<Node>>,
    ) -> Result<()> {
        use EdgeType::*;
        let types = [SynonymOf, AssociatedWith, ParentOf, BusinessLink]
            .into_iter()
            .chain(question.grouping.map(|_| EquivalentTo));
        let types: Vec<EdgeType> = types.filter(|&kind| question.shows(kind)).collect();
        let mut rows: Vec<(i64, LinkRow)> = Vec::new();
        if !question.network && (question.hyperlinks || !types.is_empty()) {
            let around = distinct(reached.flat_map(|node| self.ancestry(node)).map(|node| node.key));
            if !types.is_empty() {
                let query = cypher!("read/lineage-relations").replace("@types", &alternatives(&types));
                rows = self.reader.rows_by_key(&query, &around, self.switches.clone()).await?;
            }
            let may_link = |node: &Arc<Node>| node.kind.level() == Level::Object && !node.kind.is_stored();
            let linking = around.into_iter().filter(|&key| question.hyperlinks && self.node(key).is_some_and(may_link));
            let (query, linking) = (cypher!("read/lineage-hyperlinks"), distinct(linking));
            rows.extend(self.reader.rows_by_key(query, &linking, self.switches.clone()).await?);
        }
        self.relations = self.take_links(rows).await?;
        self.relations.sort_unstable_by_key(|(from, link)| (*from, link.other, link.kind, link.via));
        self.relations.dedup_by_key(|(from, link)| (*from, link.other, link.kind, link.via));

        let related = self.relations.iter().flat_map(|(from, link)| [*from, link.other]);
        let calling = self.callers.values().flatten().flat_map(|link| link.via.into_iter().chain([link.other]));
        self.load_context(related.chain(calling).collect()).await
    }

    /// Converts rows of edges, and loads what makes each.
    pub async fn take_links<T>(&mut self, rows: Vec<(T, LinkRow)>) -> Result<Vec<(T, Link)>> {
        self.name_documents(rows.iter().filter_map(|(_, row)| row.document()).collect()).await?;
        let links: Vec<(T, Link)> = rows.into_iter().map(|(end, row)| (end, row.into_link(&self.documents))).collect();
        self.load_context(links.iter().filter_map(|(_, link)| link.via).collect()).await?;
        Ok(links)
    }

    /// An edge with the evidence of `link`.
    pub fn flow(&self, from: &Arc<Node>, to: &Arc<Node>, link: &Link) -> Flow {
        let via = link.via.and_then(|via| self.node(via));
        Flow {
            role: link.role,
            inferred: link.inferred,
            manual: link.manual,
            via: via.cloned(),
            process: via.and_then(|via| self.process_of(via)).cloned(),
            location: link.location.as_deref().cloned(),
            ..Flow::new(from, to, link.kind)
        }
    }

    async fn name_documents(&mut self, keys: Vec<i64>) -> Result<()> {
        let keys = distinct(keys.into_iter().filter(|key| !self.documents.contains_key(key)));
        let rows: Vec<(i64, _, _)> = self.reader.rows_by_key(cypher!("read/document-names"), &keys, json!({})).await?;
        self.documents.extend(rows.into_iter().map(|(key, scan, path)| (key, (scan, path))));
        Ok(())
    }

    /// Sorted, so that an answer does not depend on the order in which the graph was written.
    fn convert(&self, rows: Vec<LinkRow>) -> Vec<Link> {
        let mut links: Vec<Link> = rows.into_iter().map(|row| row.into_link(&self.documents)).collect();
        links.sort_unstable_by_key(|link| (link.kind, link.other, link.via));
        links
    }
}

fn distinct(keys: impl Iterator<Item = i64>) -> Vec<i64> {
    let mut seen = FxHashSet::default();
    keys.filter(|&key| seen.insert(key)).collect()
}
