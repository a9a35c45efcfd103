//! The part of the stored graph that one answer has loaded.

use std::sync::Arc;

use lineal_model::{EdgeType, Level};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::{Direction, Question, Track};
use crate::Result;
use crate::read::node::{DocumentNames, Link, LinkRow, NodeRow};
use crate::read::{Node, Reader, expand};

/// Neo4j searches from each starting element separately, so from more than these it is faster to go hop by hop.
const MOST_SEARCH_STARTS: usize = 32;

/// An element, its edges in one direction, and its neighbours in the other.
type Row = (NodeRow, Vec<LinkRow>, Option<Vec<i64>>);

pub(super) struct Subgraph<'a> {
    pub reader: &'a Reader,
    pub track: Track,
    /// Whether all that an element leads to will be needed.
    unbounded: bool,
    /// The most elements that the next search may return.
    search_limit: usize,
    pub switches: Value,
    nodes: FxHashMap<i64, Arc<Node>>,
    links: FxHashMap<(i64, Direction), Vec<Link>>,
    /// The neighbours on the side where the edges were not loaded.
    behind: FxHashMap<(i64, Direction), Vec<i64>>,
    /// Incoming `RUNS` and `LINKS_TO`. An element is a key here once its ancestors and callers are loaded.
    callers: FxHashMap<i64, Vec<Link>>,
    documents: DocumentNames,
}

pub(super) fn alternatives(types: &[EdgeType]) -> String {
    types.iter().map(|kind| kind.name()).collect::<Vec<_>>().join("|")
}

/// The query that loads elements with their edges, and with `search`, all that they lead to.
fn traversal(track: Track, direction: Direction, search: bool) -> String {
    let flows = alternatives(track.flows());
    let types = if track == Track::ValuesAndRows { format!("{flows}|CONTAINS") } else { flows.clone() };
    let (query, reach) = match (search, track, direction) {
        (true, ..) => (cypher!("read/lineage-search"), types.as_str()),
        // Whether to step from a member to its table depends on the table's own edges, so they come together.
        (false, Track::ValuesAndRows, Direction::Upstream) => (cypher!("read/lineage-search"), "CONTAINS"),
        (false, ..) => (cypher!("read/lineage-step"), ""),
    };
    let (before, after) = if direction == Direction::Upstream { ("<-", "-") } else { ("-", "->") };
    let query = query.replace("@in", before).replace("@out", after);
    query.replace("@reach", reach).replace("@types", &types).replace("@flows", &flows)
}

/// Every query with a pattern of unbounded length, for the test that each is planned as a pruning search.
pub fn traversals() -> Vec<String> {
    let mut queries = vec![cypher!("read/lineage-context").to_owned()];
    for track in [Track::Objects, Track::Values, Track::ValuesAndRows] {
        queries.extend([Direction::Upstream, Direction::Downstream].map(|direction| traversal(track, direction, true)));
        queries.push(super::start::made_query(track));
    }
    queries.push(traversal(Track::ValuesAndRows, Direction::Upstream, false));
    queries.extend([true, false].map(super::start::inside_query));
    queries.iter().map(|query| expand(query)).collect()
}

impl<'a> Subgraph<'a> {
    pub fn new(reader: &'a Reader, question: &Question, track: Track, subject: Arc<Node>) -> Self {
        let facts = question.wants.facts || question.scan.is_some() || question.folder.is_some();
        Self {
            reader,
            track,
            unbounded: question.depth.is_none(),
            search_limit: question.limit.saturating_add(1_000).min(i32::MAX as usize),
            switches: json!({"facts": facts, "evidence": question.wants.evidence, "neighbours": question.wants.neighbours}),
            nodes: FxHashMap::from_iter([(subject.key, subject)]),
            links: FxHashMap::default(),
            behind: FxHashMap::default(),
            callers: FxHashMap::default(),
            documents: DocumentNames::default(),
        }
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
        let ahead = self.links(key, direction).iter().filter(|link| link.kind != EdgeType::Contains);
        ahead.map(|link| link.other).chain(self.behind.get(&(key, direction)).into_iter().flatten().copied())
    }

    /// Loads these elements with their edges in one direction, their ancestors and callers, and often more.
    pub async fn load(&mut self, keys: &[i64], direction: Direction) -> Result<()> {
        let mut missing = self.missing(keys, direction);
        if self.unbounded && (1..=MOST_SEARCH_STARTS).contains(&missing.len()) {
            self.fetch(&missing, direction, true).await?;
            missing = self.missing(&missing, direction);
            if !self.unbounded && self.track == Track::ValuesAndRows && direction == Direction::Upstream {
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
        let rows: Vec<Row> =
            self.reader.rows_by_key(&traversal(self.track, direction, search), keys, parameters).await?;
        // A second search could cover the same ground again, and so could a third. Going hop by hop cannot.
        self.unbounded &= !search || rows.len() < self.search_limit;
        self.name_documents(rows.iter().flat_map(|row| &row.1).filter_map(LinkRow::document).collect()).await?;

        let opposite = if direction == Direction::Upstream { Direction::Downstream } else { Direction::Upstream };
        let mut context = Vec::new();
        self.nodes.reserve(rows.len());
        self.links.reserve(rows.len());
        for (node, links, behind) in rows {
            let (node, links) = (self.reader.node(node), self.convert(links));
            context.extend(if node.kind.level() == Level::Member { node.parent } else { Some(node.key) });
            context.extend(links.iter().filter_map(|link| link.via));
            self.links.insert((node.key, direction), links);
            self.behind.extend(behind.map(|behind| ((node.key, opposite), behind)));
            self.nodes.entry(node.key).or_insert_with(|| node.into());
        }
        self.load_context(context).await
    }

    /// Loads these elements, all that holds them and all that runs them.
    pub async fn load_context(&mut self, keys: Vec<i64>) -> Result<()> {
        let keys = distinct(keys.into_iter().filter(|key| !self.callers.contains_key(key)));
        let rows: Vec<Row> =
            self.reader.rows_by_key(cypher!("read/lineage-context"), &keys, self.switches.clone()).await?;
        self.name_documents(rows.iter().flat_map(|row| &row.1).filter_map(LinkRow::document).collect()).await?;
        for (node, links, _) in rows {
            let node = self.reader.node(node);
            self.callers.insert(node.key, self.convert(links));
            self.nodes.entry(node.key).or_insert_with(|| node.into());
        }
        Ok(())
    }

    /// Loads the other end of each hyperlink to what is loaded, and what makes each link or call.
    pub async fn load_linkers(&mut self) -> Result<()> {
        let links = self.callers.values().flatten();
        self.load_context(links.flat_map(|link| link.via.into_iter().chain([link.other])).collect()).await
    }

    pub async fn name_documents(&mut self, keys: Vec<i64>) -> Result<()> {
        let keys = distinct(keys.into_iter().filter(|key| !self.documents.contains_key(key)));
        let rows: Vec<(i64, _, _)> = self.reader.rows_by_key(cypher!("read/document-names"), &keys, json!({})).await?;
        self.documents.extend(rows.into_iter().map(|(key, scan, path)| (key, (scan, path))));
        Ok(())
    }

    pub fn link(&self, row: LinkRow) -> Link {
        row.into_link(&self.documents)
    }

    /// Sorted, so that an answer does not depend on the order in which the graph was written.
    fn convert(&self, rows: Vec<LinkRow>) -> Vec<Link> {
        let mut links: Vec<Link> = rows.into_iter().map(|row| self.link(row)).collect();
        links.sort_unstable_by_key(|link| (link.kind, link.other, link.via));
        links
    }
}

fn distinct(keys: impl Iterator<Item = i64>) -> Vec<i64> {
    let mut seen = FxHashSet::default();
    keys.filter(|&key| seen.insert(key)).collect()
}
