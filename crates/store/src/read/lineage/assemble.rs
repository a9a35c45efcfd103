//! Turns walks over stored elements into an answer at one level.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use lineal_model::EdgeType;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lens::Lens;
use super::subgraph::Subgraph;
use super::walk::{Step, Walk};
use super::{Answer, Direction, Flow, Reach, Reached, Wants};
use crate::read::Node;
use crate::read::node::Link;

/// Edges with the same ends, type and maker are one. The maker of a rolled-up edge is its process.
type FlowKey = (i64, i64, EdgeType, Option<i64>);

pub(super) struct Assembly<'a> {
    graph: &'a Subgraph<'a>,
    lens: &'a Lens<'a>,
    elements: Vec<Reached>,
    positions: FxHashMap<i64, usize>,
    edges: Vec<Flow>,
    /// Where each edge is, and the direction of the walk that counted it.
    edge_positions: FxHashMap<FlowKey, (usize, Option<Direction>)>,
    /// The elements whose callers have been listed.
    called: FxHashSet<i64>,
}

/// A path from a shown element through hidden ones.
#[derive(Clone, Copy)]
struct Path<'a> {
    /// The step whose type and evidence the whole path takes.
    telling: &'a Step,
    inferred: bool,
    row_impact: bool,
    bridged: bool,
}

impl<'a> Path<'a> {
    /// A path is an influence if any step is one, and an equivalence only if all are.
    fn then(self, step: &'a Step) -> Self {
        let weight = |step: &Step| match step.link.kind {
            EdgeType::Influences => 3,
            EdgeType::Contains => 2,
            EdgeType::EquivalentTo => 0,
            _ => 1,
        };
        Path {
            telling: if weight(step) > weight(self.telling) { step } else { self.telling },
            inferred: self.inferred || step.link.inferred,
            row_impact: self.row_impact || step.is_about_rows(),
            bridged: true,
        }
    }
}

impl<'a> Assembly<'a> {
    pub fn new(graph: &'a Subgraph<'a>, lens: &'a Lens<'a>) -> Self {
        Self {
            graph,
            lens,
            elements: Vec::new(),
            positions: FxHashMap::default(),
            edges: Vec::new(),
            edge_positions: FxHashMap::default(),
            called: FxHashSet::default(),
        }
    }

    /// Adds the elements on the walk's paths, and the edges between them.
    pub fn add(&mut self, walk: &Walk) {
        let reach = if walk.direction == Direction::Upstream { Reach::Upstream } else { Reach::Downstream };
        let mut shown = Vec::with_capacity(walk.visits.len());
        for (index, visit) in walk.visits.iter().enumerate() {
            let Some(face) = &visit.face else { continue };
            let at = self.list(face, if visit.seed { Reach::Subject } else { reach }, visit.distance, visit.row_impact);
            let element = &mut self.elements[at];
            element.distance = element.distance.min(visit.distance);
            element.row_impact &= visit.row_impact;
            shown.push((at, index));
        }
        shown.sort_unstable();
        for group in shown.chunk_by(|one, other| one.0 == other.0) {
            self.add_edges(walk, group);
        }
    }

    /// Adds the edges that leave the visits which share one face.
    fn add_edges(&mut self, walk: &Walk, group: &[(usize, usize)]) {
        let face = self.elements[group[0].0].node.clone();
        let (mut crossed, mut pending) = (FxHashSet::default(), Vec::new());
        for &(_, near) in group {
            let visit = &walk.visits[near];
            pending.extend(walk.steps(near).iter().rev().map(|step| {
                let row_impact = visit.row_impact || step.is_about_rows();
                (step.far, Path { telling: step, inferred: step.link.inferred, row_impact, bridged: false })
            }));
            while let Some((far, path)) = pending.pop() {
                let target = &walk.visits[far];
                let Some(far_face) = &target.face else {
                    if crossed.insert((far, path.telling.link.kind, path.row_impact, path.inferred)) {
                        pending.extend(walk.steps(far).iter().map(|step| (step.far, path.then(step))));
                    }
                    continue;
                };
                let link = &path.telling.link;
                let stored = !path.bridged && face.key == visit.node.key && far_face.key == target.node.key;
                let redundant = match link.kind {
                    // Equivalence is stored both ways and shown once.
                    EdgeType::EquivalentTo => far <= near,
                    EdgeType::Contains => visit.seed && target.seed,
                    _ => false,
                };
                if !redundant && (stored || face.key != far_face.key) {
                    let ends =
                        if walk.direction == Direction::Upstream { (far_face, &face) } else { (&face, far_face) };
                    let edge = Flow {
                        inferred: path.inferred,
                        row_impact: path.row_impact,
                        bridged: path.bridged,
                        ..self.flow(ends.0, ends.1, link)
                    };
                    let maker = if stored { link.via } else { edge.process.as_ref().map(|process| process.key) };
                    self.join(edge, maker, Some(walk.direction));
                }
            }
        }
    }

    fn flow(&self, from: &Arc<Node>, to: &Arc<Node>, link: &Link) -> Flow {
        let via = link.via.and_then(|via| self.graph.node(via));
        Flow {
            from: from.clone(),
            to: to.clone(),
            kind: link.kind,
            role: link.role,
            inferred: link.inferred,
            row_impact: false,
            via: via.cloned(),
            process: via.and_then(|via| self.process_of(via)).cloned(),
            count: 1,
            bridged: false,
            location: link.location.as_deref().cloned(),
        }
    }

    fn process_of(&self, node: &'a Arc<Node>) -> Option<&'a Arc<Node>> {
        let process = self.graph.ancestry(node).find(|above| above.kind.is_process())?;
        self.lens.listed(self.graph, process)
    }

    fn join(&mut self, edge: Flow, maker: Option<i64>, counter: Option<Direction>) {
        let mut ends = (edge.from.key, edge.to.key);
        if edge.kind == EdgeType::EquivalentTo && ends.0 > ends.1 {
            ends = (ends.1, ends.0);
        }
        match self.edge_positions.entry((ends.0, ends.1, edge.kind, maker)) {
            Entry::Vacant(entry) => {
                entry.insert((self.edges.len(), counter));
                self.edges.push(edge);
            }
            Entry::Occupied(entry) => {
                let (kept, counted_by) = (&mut self.edges[entry.get().0], entry.get().1);
                kept.count += u32::from(counted_by == counter);
                kept.inferred &= edge.inferred;
                kept.row_impact &= edge.row_impact;
                kept.bridged &= edge.bridged;
            }
        }
    }

    /// The position of the element, which is added if it is new.
    fn list(&mut self, node: &Arc<Node>, reach: Reach, distance: u32, row_impact: bool) -> usize {
        *self.positions.entry(node.key).or_insert_with(|| {
            let node = node.clone();
            self.elements.push(Reached { node, reach, distance, row_impact, more_upstream: 0, more_downstream: 0 });
            self.elements.len() - 1
        })
    }

    /// Lists the processes on the walk's paths, and the callers and linkers of all that it reached.
    fn add_context(&mut self, walk: &Walk) {
        let graph = self.graph;
        let mut seen = FxHashSet::default();
        for (index, visit) in walk.visits.iter().enumerate() {
            let own = graph.node(visit.node.key).map(|node| (node, visit.distance));
            let vias = walk.steps(index).iter().filter_map(|step| {
                Some((graph.node(step.link.via?)?, visit.distance.max(walk.visits[step.far].distance)))
            });
            for (node, distance) in own.into_iter().chain(vias).filter(|(node, _)| seen.insert(node.key)) {
                if let Some(process) = self.process_of(node) {
                    self.list(process, Reach::Process, distance, false);
                }
                self.add_callers(node, distance);
            }
        }
    }

    /// Callers are followed to the job that starts it all. Of a linker, only the link is shown.
    fn add_callers(&mut self, node: &'a Arc<Node>, distance: u32) {
        let (graph, lens) = (self.graph, self.lens);
        let mut pending = vec![(node, distance)];
        while let Some((node, distance)) = pending.pop() {
            for called in graph.ancestry(node) {
                if !self.called.insert(called.key) {
                    break;
                }
                for link in graph.callers(called.key) {
                    let Some(caller) = graph.node(link.other) else { continue };
                    let reach = if link.kind == EdgeType::Runs { Reach::Caller } else { Reach::Linker };
                    if reach == Reach::Caller {
                        pending.push((caller, distance + 1));
                    }
                    let Some(from) = lens.listed(graph, caller) else { continue };
                    self.list(from, reach, distance + 1, false);
                    if let Some(to) = lens.listed(graph, called).filter(|to| to.key != from.key) {
                        self.list(to, Reach::Related, distance, false);
                        self.join(Flow { process: None, ..self.flow(from, to, link) }, None, None);
                    }
                }
            }
        }
    }

    /// Counts, for each element, the stored neighbours that no walk reached.
    fn count_neighbours(&mut self, walks: &[Walk]) {
        let mut counted = FxHashSet::default();
        for visit in walks.iter().flat_map(|walk| &walk.visits) {
            let Some(&at) = visit.face.as_ref().and_then(|face| self.positions.get(&face.key)) else { continue };
            for direction in [Direction::Upstream, Direction::Downstream] {
                let unseen = self.graph.neighbours(visit.node.key, direction).filter(|&other| {
                    !walks.iter().any(|walk| walk.has(other)) && counted.insert((at, direction, other))
                });
                let (unseen, element) = (unseen.count() as u32, &mut self.elements[at]);
                match direction {
                    Direction::Upstream => element.more_upstream += unseen,
                    Direction::Downstream => element.more_downstream += unseen,
                }
            }
        }
    }

    pub fn finish(mut self, walks: &[Walk], subject: Arc<Node>, wants: Wants) -> Answer {
        walks.iter().for_each(|walk| self.add_context(walk));
        if wants.neighbours {
            self.count_neighbours(walks);
        }
        let Self { graph, lens, mut elements, positions, mut edges, .. } = self;
        elements.sort_by(|one, other| (one.distance, &one.node.id).cmp(&(other.distance, &other.node.id)));
        let rank: FxHashMap<i64, usize> = elements.iter().enumerate().map(|(at, one)| (one.node.key, at)).collect();
        edges.sort_by_cached_key(|edge| {
            let (from, to) = (rank.get(&edge.from.key), rank.get(&edge.to.key));
            (from.min(to), from.max(to), from, edge.kind, edge.via.as_ref().map(|via| via.key))
        });

        let mut seen = FxHashSet::default();
        let mut containers = Vec::new();
        for node in elements.iter().map(|one| &one.node).chain(edges.iter().filter_map(|edge| edge.via.as_ref())) {
            let new = graph.ancestry(node).take_while(|above| seen.insert(above.key));
            containers.extend(new.filter(|above| !positions.contains_key(&above.key)).cloned());
        }
        containers.sort_unstable_by(|one, other| one.id.cmp(&other.id));

        let stopped = walks.iter().flat_map(|walk| &walk.visits).filter(|visit| visit.stopped);
        let mut frontier: Vec<String> = stopped.map(|visit| visit.node.id.clone()).collect();
        frontier.sort_unstable();
        frontier.dedup();
        let truncated = walks.iter().any(|walk| walk.truncated);
        Answer { subject, level: lens.level, elements, edges, containers, truncated, frontier }
    }
}
