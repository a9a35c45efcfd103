//! The lineage map: which sources reach which targets.
//!
//! The whole map can be the square of the estate, so it is never built. The ends on one side are taken a few objects
//! at a time; what they lead to is loaded once, and each is then walked in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use lineal_model::{Kind, Level};

use super::lens::Lens;
use super::start::{self, Start};
use super::subgraph::Subgraph;
use super::walk::Walk;
use super::{Direction, Question, Wants};
use crate::Result;
use crate::read::{Node, Reader, UNITS_AT_ONCE};

/// One side of a map.
#[derive(Clone, Debug, Default)]
pub struct Ends {
    /// The whole project, if none.
    pub root: Option<Node>,
    /// If empty: the root's own kind, or for a system, every object that is not a process.
    pub kinds: Vec<Kind>,
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub source: Arc<Node>,
    pub target: Arc<Node>,
    /// The object that is or holds each, if any does; otherwise the end itself.
    pub source_object: Arc<Node>,
    pub target_object: Arc<Node>,
    /// In stored edges.
    pub distance: u32,
    pub row_impact: bool,
    /// Nothing lies beyond the end that the walk found.
    pub last: bool,
}

/// The pairs of a map, in an order that depends only on the graph.
pub struct Pairs {
    reader: Reader,
    question: Question,
    direction: Direction,
    near: Ends,
    far: Ends,
    /// What holds the near ends.
    units: Vec<i64>,
    /// How many of those are done.
    pub position: usize,
    batch: usize,
}

impl Ends {
    fn with_kinds(mut self) -> Self {
        if self.kinds.is_empty() {
            self.kinds = match &self.root {
                Some(root) if root.kind.level() != Level::System => vec![root.kind],
                _ => Kind::ALL
                    .iter()
                    .copied()
                    .filter(|kind| kind.level() == Level::Object && !kind.is_process())
                    .collect(),
            };
        }
        self
    }

    fn admit(&self, node: &Node) -> bool {
        self.kinds.contains(&node.kind) && self.root.as_ref().is_none_or(|root| root.holds(node))
    }

    fn finest(&self) -> Level {
        self.kinds.iter().map(|kind| kind.level()).max().unwrap_or(Level::Object)
    }

    /// The root, and the systems and objects in it.
    async fn units(&self, reader: &Reader) -> Result<Vec<(i64, Kind)>> {
        let mut units: Vec<(i64, Kind)> = self.root.iter().map(|root| (root.key, root.kind)).collect();
        if self.root.as_ref().is_none_or(|root| root.kind.level() <= Level::Object) {
            units.extend(reader.units(self.root.as_ref().map(|root| root.id.as_str()), None).await?);
        }
        Ok(units)
    }

    /// Those of the root's units that can be or hold an end.
    fn holders(&self, units: &[(i64, Kind)]) -> Vec<i64> {
        let inner = self.finest() > Level::Object;
        units.iter().filter(|(_, kind)| inner || self.kinds.contains(kind)).map(|&(key, _)| key).collect()
    }
}

impl Reader {
    /// Goes through the targets, unless the sources are far fewer.
    pub async fn pairs(&self, sources: Ends, targets: Ends, influences: bool, wants: Wants) -> Result<Pairs> {
        let (sources, targets) = (sources.with_kinds(), targets.with_kinds());
        let units = sources.units(self).await?;
        let of_sources = sources.holders(&units);
        let of_targets =
            targets.holders(&if sources.root == targets.root { units } else { targets.units(self).await? });
        let question = Question { influences: Some(influences), wants, ..Question::default() };
        let (direction, near, far, units) = if of_sources.len() * 4 < of_targets.len() {
            (Direction::Downstream, sources, targets, of_sources)
        } else {
            (Direction::Upstream, targets, sources, of_targets)
        };
        Ok(Pairs { reader: self.clone(), question, direction, near, far, units, position: 0, batch: 2 })
    }

    /// Each member of each report, dashboard or other end use that `scan` defines, with every column behind it.
    pub async fn report_fields(&self, scan: Option<&str>) -> Result<Pairs> {
        const REPORTS: &[Kind] = &[Kind::Report, Kind::Dashboard, Kind::Worksheet, Kind::Exposure];
        let units = self.units(None, scan).await?.into_iter().filter(|(_, kind)| REPORTS.contains(kind));
        let members = Kind::ALL.iter().copied().filter(|kind| kind.level() == Level::Member).collect();
        Ok(Pairs {
            reader: self.clone(),
            question: Question::default(),
            direction: Direction::Upstream,
            near: Ends { root: None, kinds: members },
            far: Ends { root: None, kinds: vec![Kind::Column] },
            units: units.map(|(key, _)| key).collect(),
            position: 0,
            batch: 2,
        })
    }
}

impl Pairs {
    pub fn is_done(&self) -> bool {
        self.position >= self.units.len()
    }

    /// The pairs of each of the next few units. Batches grow, so that a first page is quick and a long list cheap.
    pub async fn next(&mut self) -> Result<Vec<Vec<Pair>>> {
        let units = &self.units[self.position.min(self.units.len())..];
        let units = &units[..units.len().min(self.batch)];
        let ends = self.reader.unit_elements(units, &self.near.kinds).await?.into_iter();
        let (holders, ends): (Vec<i64>, Vec<Arc<Node>>) = ends.map(|(unit, end)| (unit, Arc::new(end))).unzip();
        let mut pairs = vec![Vec::new(); units.len()];

        let finest = self.near.finest().max(self.far.finest());
        let lens = Lens::new(&self.question, &[], Level::Member);
        let mut graph = Subgraph::new(&self.reader, &self.question, finest, &ends);
        let starts = start::find(&mut graph, &ends).await?;
        Walk::run(&mut graph, &lens, &Start::merged(&starts, usize::MAX), self.direction, &self.question).await?;
        for ((end, start), holder) in ends.iter().zip(&starts).zip(holders) {
            let walk = Walk::run(&mut graph, &lens, start, self.direction, &self.question).await?;
            let unit = units.iter().position(|&unit| unit == holder).unwrap_or_default();
            pairs[unit].extend(self.pairs_of(&graph, end, &walk));
        }
        self.position += units.len();
        self.batch = (self.batch * 2).min(UNITS_AT_ONCE);
        Ok(pairs)
    }

    /// The far ends that hold something on the walk, or that make one of its edges.
    fn pairs_of(&self, graph: &Subgraph, end: &Arc<Node>, walk: &Walk) -> Vec<Pair> {
        let mut found: BTreeMap<&str, Pair> = BTreeMap::new();
        for (index, visit) in walk.visits.iter().enumerate() {
            let own = graph
                .node(visit.node.key)
                .filter(|_| !visit.seed)
                .map(|node| (node, visit, walk.steps(index).is_empty()));
            let vias = walk.steps(index).iter().filter_map(|step| {
                let process = graph.process_of(graph.node(step.link.via?)?)?;
                self.far.kinds.contains(&process.kind).then(|| (process, &walk.visits[step.far], false))
            });
            for (node, visit, last) in own.into_iter().chain(vias) {
                for far in graph.ancestry(node).filter(|far| self.far.admit(far) && !far.holds(end) && !end.holds(far))
                {
                    let (source, target) = if self.direction == Direction::Upstream { (far, end) } else { (end, far) };
                    let (distance, row_impact) = (visit.distance, visit.row_impact);
                    let pair = found.entry(&far.id).or_insert_with(|| Pair {
                        source: source.clone(),
                        target: target.clone(),
                        source_object: graph.object_of(source).unwrap_or(source).clone(),
                        target_object: graph.object_of(target).unwrap_or(target).clone(),
                        distance,
                        row_impact,
                        last,
                    });
                    pair.distance = pair.distance.min(distance);
                    pair.row_impact &= row_impact;
                    pair.last &= last;
                }
            }
        }
        found.into_values().collect()
    }
}
