//! A breadth-first walk in one direction, which loads the graph as it needs it.

use std::ops::Range;
use std::sync::Arc;

use lineal_model::{EdgeType, Kind, Level};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lens::Lens;
use super::start::Start;
use super::subgraph::Subgraph;
use super::{Direction, Question, Track};
use crate::Result;
use crate::read::Node;
use crate::read::node::Link;

/// A stored element that the walk reached.
pub(super) struct Visit {
    pub node: Arc<Node>,
    /// What shows it in the answer.
    pub face: Option<Arc<Node>>,
    pub distance: u32,
    pub seed: bool,
    /// Every path to it passes a row influence.
    pub row_impact: bool,
    /// It has an edge that the walk should have followed and did not.
    pub stopped: bool,
    steps: Range<usize>,
}

/// An edge between two visits, seen from the one nearer the subject.
#[derive(Clone)]
pub(super) struct Step {
    pub far: usize,
    pub link: Link,
    /// It is a row influence, or goes on from one to a member.
    pub about_rows: bool,
}

pub(super) struct Walk {
    pub direction: Direction,
    pub visits: Vec<Visit>,
    pub truncated: bool,
    positions: FxHashMap<i64, usize>,
    steps: Vec<Step>,
    faces: FxHashSet<i64>,
}

/// Whether a row influence on `holder` bears on `held`. A process has no rows, though a function has one result;
/// a parameter is an input.
fn shares_rows(holder: Kind, held: Kind) -> bool {
    holder.level() != Level::System && (!holder.is_process() || holder == Kind::Function) && held != Kind::Parameter
}

/// The rules that say which edges lead on from an element.
struct Rules<'a> {
    graph: &'a Subgraph<'a>,
    start: &'a Start,
    direction: Direction,
    question: &'a Question,
}

impl<'a> Rules<'a> {
    fn onward(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Link> {
        let (seed, track) = (self.start.holds(node.key), self.graph.track(self.direction));
        let stored = self.graph.links(node.key, self.direction).iter().filter(move |link| match link.kind {
            kind if track == Track::Everything => self.question.shows(kind),
            EdgeType::Contains => self.follows_containment(node, link.other, seed),
            kind if !self.question.shows(kind) => false,
            EdgeType::EquivalentTo if track != Track::Objects => node.kind.level() == Level::Member,
            EdgeType::Feeds => seed || !node.kind.is_process(),
            _ => true,
        });
        let made = self.start.made(node.key, self.direction).iter();
        stored.chain(made.filter(move |link| track.flows().contains(&link.kind) && self.question.shows(link.kind)))
    }

    fn follows_containment(&self, node: &Node, other: i64, seed: bool) -> bool {
        match self.direction {
            // The child may not be loaded yet: it is then taken for a column, and the step is judged again once it is.
            Direction::Downstream => {
                !seed
                    && node.kind.level() != Level::Member
                    && shares_rows(node.kind, self.graph.node(other).map_or(Kind::Column, |child| child.kind))
            }
            Direction::Upstream => {
                let mut held = node.kind;
                let holders = self.graph.node(other).into_iter().flat_map(|parent| self.graph.ancestry(parent));
                holders.take_while(|holder| shares_rows(holder.kind, std::mem::replace(&mut held, holder.kind))).any(
                    |holder| {
                        let links = self.graph.links(holder.key, Direction::Upstream);
                        links.iter().any(|link| link.kind == EdgeType::Influences)
                    },
                )
            }
        }
    }

    fn face(&'a self, lens: &Lens, node: &'a Arc<Node>) -> Option<Arc<Node>> {
        let ends = lens.level != Level::Member && self.onward(node).next().is_none();
        lens.face(self.graph, node, ends).cloned()
    }
}

impl Walk {
    pub async fn run(
        graph: &mut Subgraph<'_>,
        lens: &Lens<'_>,
        start: &Start,
        direction: Direction,
        question: &Question,
    ) -> Result<Self> {
        let mut walk = Walk {
            direction,
            visits: Vec::new(),
            truncated: start.truncated,
            positions: FxHashMap::default(),
            steps: Vec::new(),
            faces: FxHashSet::default(),
        };
        // The subject alone comes first, since one search from it often finds all that its members lead to.
        graph.load(&start.seeds[..start.seeds.len().min(1)], direction).await?;
        graph.load(&start.seeds, direction).await?;
        let rules = Rules { graph, start, direction, question };
        for node in start.seeds.iter().filter_map(|&key| graph.node(key)) {
            walk.admit(node, rules.face(lens, node), 0, true);
        }

        // A step that shows nothing new costs no depth, so it joins the next wave of the same layer.
        let (mut wave, mut next_layer): (Vec<usize>, Vec<usize>) = ((0..walk.visits.len()).collect(), Vec::new());
        let mut distance = 0;
        while !wave.is_empty() && !walk.truncated && question.depth.is_none_or(|depth| distance < depth) {
            let rules = Rules { graph, start, direction, question };
            let ahead = wave.iter().flat_map(|&near| rules.onward(&walk.visits[near].node)).map(|link| link.other);
            let missing: Vec<i64> = ahead.filter(|&key| !graph.is_loaded(key, direction)).collect();
            graph.load(&missing, direction).await?;

            let rules = Rules { graph, start, direction, question };
            for near in std::mem::take(&mut wave) {
                let (node, near_face) = (walk.visits[near].node.clone(), key_of(&walk.visits[near].face));
                for link in rules.onward(&node) {
                    let within_rows = link.kind == EdgeType::Contains && !question.network;
                    let free = |face: Option<i64>| face.is_none() || face == near_face || within_rows;
                    if let Some(&far) = walk.positions.get(&link.other) {
                        if walk.visits[far].distance > distance && free(key_of(&walk.visits[far].face)) {
                            walk.visits[far].distance = distance;
                            wave.push(far);
                        }
                    } else if let Some(far) = graph.node(link.other) {
                        let face = rules.face(lens, far);
                        if walk.faces.len() >= question.limit
                            && key_of(&face).is_some_and(|key| !walk.faces.contains(&key))
                        {
                            walk.truncated = true;
                        } else if free(key_of(&face)) {
                            wave.push(walk.admit(far, face, distance, false));
                        } else {
                            next_layer.push(walk.admit(far, face, distance + 1, false));
                        }
                    }
                }
            }
            if wave.is_empty() {
                distance += 1;
                wave.extend(next_layer.drain(..).filter(|&visit| walk.visits[visit].distance == distance));
            }
            // A long walk must not keep a request's deadline from being noticed.
            tokio::task::consume_budget().await;
        }
        walk.connect(&Rules { graph, start, direction, question });
        if start.truncated {
            walk.visits[0].stopped = true;
        }
        walk.mark_row_impact();
        Ok(walk)
    }

    pub fn steps(&self, visit: usize) -> &[Step] {
        &self.steps[self.visits[visit].steps.clone()]
    }

    pub fn has(&self, key: i64) -> bool {
        self.positions.contains_key(&key)
    }

    fn admit(&mut self, node: &Arc<Node>, face: Option<Arc<Node>>, distance: u32, seed: bool) -> usize {
        self.faces.extend(key_of(&face));
        self.positions.insert(node.key, self.visits.len());
        let visit = Visit { node: node.clone(), face, distance, seed, row_impact: !seed, stopped: false, steps: 0..0 };
        self.visits.push(visit);
        self.visits.len() - 1
    }

    /// Collects every edge between two visits.
    fn connect(&mut self, rules: &Rules) {
        for near in 0..self.visits.len() {
            let (node, first) = (self.visits[near].node.clone(), self.steps.len());
            for link in rules.onward(&node) {
                match self.positions.get(&link.other) {
                    Some(&far) => {
                        let about_rows =
                            matches!(link.kind, EdgeType::Influences | EdgeType::Contains) && !rules.question.network;
                        self.steps.push(Step { far, link: link.clone(), about_rows });
                    }
                    None => self.visits[near].stopped = true,
                }
            }
            self.visits[near].steps = first..self.steps.len();
        }
    }

    /// Drops all that is on no path to `goal`, to something in it, or over an edge that it makes.
    pub fn keep_paths_to(&mut self, graph: &Subgraph, goal: &Node) {
        let makes = |step: &Step| {
            step.link.via.and_then(|via| graph.node(via)).is_some_and(|via| goal.kind.is_process() && goal.holds(via))
        };
        let mut before: Vec<Vec<usize>> = vec![Vec::new(); self.visits.len()];
        let mut pending = Vec::new();
        for (near, visit) in self.visits.iter().enumerate() {
            self.steps(near).iter().for_each(|step| before[step.far].push(near));
            pending.extend(goal.holds(&visit.node).then_some(near));
            pending.extend(self.steps(near).iter().filter(|step| makes(step)).map(|step| step.far));
        }
        let mut kept = vec![false; self.visits.len()];
        while let Some(visit) = pending.pop() {
            if !std::mem::replace(&mut kept[visit], true) {
                pending.extend(&before[visit]);
            }
        }

        let (visits, steps) = (std::mem::take(&mut self.visits), std::mem::take(&mut self.steps));
        let keys: Vec<i64> = visits.iter().map(|visit| visit.node.key).collect();
        self.visits = visits.into_iter().zip(kept).filter_map(|(visit, kept)| kept.then_some(visit)).collect();
        self.positions = self.visits.iter().enumerate().map(|(at, visit)| (visit.node.key, at)).collect();
        for visit in &mut self.visits {
            let first = self.steps.len();
            let own = steps[visit.steps.clone()].iter();
            self.steps.extend(
                own.filter_map(|step| Some(Step { far: *self.positions.get(&keys[step.far])?, ..step.clone() })),
            );
            visit.steps = first..self.steps.len();
        }
    }

    /// Clears the mark of all that the seeds reach by value.
    fn mark_row_impact(&mut self) {
        let mut pending: Vec<usize> = (0..self.visits.len()).take_while(|&visit| self.visits[visit].seed).collect();
        while let Some(near) = pending.pop() {
            for step in self.steps[self.visits[near].steps.clone()].iter().filter(|step| !step.about_rows) {
                if std::mem::take(&mut self.visits[step.far].row_impact) {
                    pending.push(step.far);
                }
            }
        }
    }
}

fn key_of(face: &Option<Arc<Node>>) -> Option<i64> {
    face.as_ref().map(|face| face.key)
}
