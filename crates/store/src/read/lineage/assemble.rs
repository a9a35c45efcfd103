//! Turns walks over stored elements into an answer at one level.

use std::cmp::Ordering;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use lineal_model::{EdgeType, Level, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lens::Lens;
use super::subgraph::Subgraph;
use super::walk::{Step, Walk};
use super::{Answer, Direction, Flow, Question, Reach, Reached};
use crate::read::Node;
use crate::read::node::Link;

pub(super) struct Assembly<'a> {
    graph: &'a Subgraph<'a>,
    lens: &'a Lens<'a>,
    question: &'a Question,
    elements: Vec<Reached>,
    positions: FxHashMap<i64, usize>,
    edges: Edges,
    /// The elements whose callers have been listed.
    called: FxHashSet<i64>,
}

/// Edges with the same ends, type and maker are one. The maker of a rolled-up edge is its process.
type FlowKey = (i64, i64, EdgeType, Option<i64>);

#[derive(Default)]
struct Edges {
    flows: Vec<Flow>,
    /// Where each is, and the direction of the walk that counts it: in a cycle, both walks find the same edges.
    positions: FxHashMap<FlowKey, (usize, Option<Direction>)>,
}

impl Edges {
    fn join(&mut self, edge: Flow, maker: Option<i64>, counter: Option<Direction>) {
        let mut ends = (edge.from.key, edge.to.key);
        if edge.kind == EdgeType::EquivalentTo && ends.0 > ends.1 {
            ends = (ends.1, ends.0);
        }
        match self.positions.entry((ends.0, ends.1, edge.kind, maker)) {
            Entry::Vacant(entry) => {
                entry.insert((self.flows.len(), counter));
                self.flows.push(edge);
            }
            Entry::Occupied(entry) => {
                let (kept, counted_by) = (&mut self.flows[entry.get().0], entry.get().1);
                kept.count += if counted_by == counter { edge.count } else { 0 };
                kept.role = kept.role.max(edge.role);
                kept.inferred &= edge.inferred;
                kept.manual &= edge.manual;
                kept.row_impact &= edge.row_impact;
                kept.bridged &= edge.bridged;
            }
        }
    }
}

/// A path from a shown element through hidden ones.
#[derive(Clone, Copy)]
struct Path<'a> {
    /// The step whose type and evidence the whole path takes.
    telling: &'a Step,
    /// A value that passes several steps has the greatest of their roles.
    role: Option<Role>,
    inferred: bool,
    manual: bool,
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
        let (telling, role) = match weight(step).cmp(&weight(self.telling)) {
            Ordering::Greater => (step, step.link.role),
            Ordering::Equal if step.link.kind == EdgeType::Derives => (self.telling, self.role.max(step.link.role)),
            _ => (self.telling, self.role),
        };
        Path {
            telling,
            role,
            inferred: self.inferred || step.link.inferred,
            manual: self.manual || step.link.manual,
            row_impact: self.row_impact || step.about_rows,
            bridged: true,
        }
    }
}

impl<'a> Assembly<'a> {
    pub fn new(graph: &'a Subgraph<'a>, lens: &'a Lens<'a>, question: &'a Question) -> Self {
        Self {
            graph,
            lens,
            question,
            elements: Vec::new(),
            positions: FxHashMap::default(),
            edges: Edges::default(),
            called: FxHashSet::default(),
        }
    }

    /// Adds the elements on the walk's paths, and the edges between them.
    fn add(&mut self, walk: &Walk) {
        let reach = match walk.direction {
            _ if self.question.network => Reach::Related,
            Direction::Upstream => Reach::Upstream,
            Direction::Downstream => Reach::Downstream,
        };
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
                let row_impact = visit.row_impact || step.about_rows;
                (
                    step.far,
                    Path {
                        telling: step,
                        role: step.link.role,
                        inferred: step.link.inferred,
                        manual: step.link.manual,
                        row_impact,
                        bridged: false,
                    },
                )
            }));
            while let Some((far, path)) = pending.pop() {
                let target = &walk.visits[far];
                let Some(far_face) = &target.face else {
                    if crossed.insert((
                        far,
                        path.telling.link.kind,
                        path.role,
                        path.row_impact,
                        path.inferred,
                        path.manual,
                    )) {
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
                        role: path.role,
                        inferred: path.inferred,
                        manual: path.manual,
                        row_impact: path.row_impact,
                        bridged: path.bridged,
                        ..self.flow(ends.0, ends.1, link)
                    };
                    let maker = if stored { link.via } else { edge.process.as_ref().map(|process| process.key) };
                    self.edges.join(edge, maker, Some(walk.direction));
                }
            }
        }
    }

    fn flow(&self, from: &Arc<Node>, to: &Arc<Node>, link: &Link) -> Flow {
        let via = link.via.and_then(|via| self.graph.node(via));
        Flow { process: via.and_then(|via| self.process_of(via)).cloned(), ..self.graph.flow(from, to, link) }
    }

    fn process_of(&self, node: &'a Arc<Node>) -> Option<&'a Arc<Node>> {
        self.lens.listed(self.graph, self.graph.process_of(node)?)
    }

    /// The position of the element, which is added if it is new.
    fn list(&mut self, node: &Arc<Node>, reach: Reach, distance: u32, row_impact: bool) -> usize {
        *self.positions.entry(node.key).or_insert_with(|| {
            self.elements.push(Reached { row_impact, ..Reached::new(node.clone(), reach, distance) });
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
                if !self.question.network {
                    self.add_callers(node, distance);
                }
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
                for link in graph.callers(called.key).iter().filter(|link| self.question.shows(link.kind)) {
                    let Some(caller) = graph.node(link.other) else { continue };
                    let reach = if link.kind == EdgeType::Runs { Reach::Caller } else { Reach::Linker };
                    if reach == Reach::Caller {
                        pending.push((caller, distance + 1));
                    }
                    let Some(from) = lens.listed(graph, caller) else { continue };
                    self.list(from, reach, distance + 1, false);
                    if let Some(to) = lens.listed(graph, called).filter(|to| to.key != from.key) {
                        self.list(to, Reach::Related, distance, false);
                        self.edges.join(Flow { process: None, ..self.flow(from, to, link) }, None, None);
                    }
                }
            }
        }
    }

    /// Adds the hyperlinks and the declared relationships of what was reached.
    fn add_relations(&mut self) {
        let (graph, lens) = (self.graph, self.lens);
        let beyond = self.elements.iter().map(|one| one.distance + 1).max().unwrap_or_default();
        for (from, link) in graph.relations.iter().filter(|(_, link)| link.kind != EdgeType::EquivalentTo) {
            let shown = |key: i64| match graph.node(key)? {
                node if link.kind == EdgeType::LinksTo => lens.listed(graph, node),
                node => lens.face(graph, node, true),
            };
            if let (Some(from), Some(to)) = (shown(*from), shown(link.other))
                && from.key != to.key
            {
                self.list(from, Reach::Related, beyond, false);
                self.list(to, Reach::Related, beyond, false);
                // A link to something that was reached is already counted, as its linker's.
                let edge = Flow { process: None, ..self.flow(from, to, link) };
                self.edges.join(edge, None, Some(Direction::Downstream));
            }
        }
    }

    /// The edges between the groups of a level, and the equivalences of those groups themselves.
    fn group_edges(&self, level: Level) -> Vec<Flow> {
        let (graph, mut edges) = (self.graph, Edges::default());
        let group = |node: &'a Arc<Node>| self.lens.rolled_up(graph, node, level);
        let shown = self.elements.iter().filter_map(|one| graph.node(one.node.key));
        let groups: FxHashSet<i64> =
            shown.flat_map(|node| graph.ancestry(group(node))).map(|above| above.key).collect();
        for (from, link) in graph.relations.iter().filter(|(_, link)| link.kind == EdgeType::EquivalentTo) {
            let end = |key: i64| graph.node(key).filter(|_| groups.contains(&key));
            if let (Some(from), Some(to)) = (end(*from), end(link.other))
                && from.id < to.id
            {
                edges.join(self.flow(from, to, link), None, None);
            }
        }
        for edge in &self.edges.flows {
            let end = |node: &Node| graph.node(node.key).map(group);
            if let (Some(from), Some(to)) = (end(&edge.from), end(&edge.to))
                && from.key != to.key
            {
                let maker = edge.process.as_ref().map(|process| process.key);
                edges.join(
                    Flow { from: from.clone(), to: to.clone(), ..edge.clone() },
                    maker,
                    Some(Direction::Downstream),
                );
            }
        }
        edges.flows
    }

    /// Counts, for each element, the stored neighbours that no walk reached.
    fn count_neighbours(&mut self, walks: &[Walk]) {
        let mut counted = FxHashSet::default();
        for visit in walks.iter().flat_map(|walk| &walk.visits) {
            let Some(&at) = visit.face.as_ref().and_then(|face| self.positions.get(&face.key)) else { continue };
            for direction in Direction::BOTH {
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

    pub fn finish(mut self, walks: &[Walk], subject: Arc<Node>) -> Answer {
        walks.iter().for_each(|walk| self.add(walk));
        walks.iter().for_each(|walk| self.add_context(walk));
        self.add_relations();
        if self.question.wants.neighbours {
            self.count_neighbours(walks);
        }
        let group_edges = self.question.grouping.map(|level| self.group_edges(level)).unwrap_or_default();
        let Self { graph, lens, mut elements, positions, edges: Edges { flows: mut edges, .. }, .. } = self;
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
        Answer { subject, level: lens.level, elements, edges, group_edges, containers, truncated, frontier }
    }
}
