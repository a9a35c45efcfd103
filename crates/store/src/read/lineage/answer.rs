//! An answer about lineage.

use std::sync::Arc;

use lineal_model::{EdgeType, Level, Role};
use rustc_hash::FxHashSet;

use crate::read::{Location, Node};

/// Why an element is in an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    Subject,
    Upstream,
    Downstream,
    Process,
    Caller,
    Linker,
    Related,
}

#[derive(Clone, Debug)]
pub struct Reached {
    pub node: Arc<Node>,
    pub reach: Reach,
    pub distance: u32,
    /// Every path to it passes a row influence.
    pub row_impact: bool,
    pub more_upstream: u32,
    pub more_downstream: u32,
}

/// An edge of an answer. It points the way the data goes. If it stands for several, it has the first one's evidence.
#[derive(Clone, Debug)]
pub struct Flow {
    pub from: Arc<Node>,
    pub to: Arc<Node>,
    pub kind: EdgeType,
    pub role: Option<Role>,
    pub inferred: bool,
    pub manual: bool,
    pub row_impact: bool,
    pub via: Option<Arc<Node>>,
    pub process: Option<Arc<Node>>,
    pub count: u32,
    pub bridged: bool,
    pub location: Option<Location>,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub subject: Arc<Node>,
    pub level: Level,
    pub elements: Vec<Reached>,
    pub edges: Vec<Flow>,
    /// The edges rolled up to the question's grouping, and the equivalences between those groups.
    pub group_edges: Vec<Flow>,
    /// The ancestors of the elements, and each edge's `via`, that are not among the elements.
    pub containers: Vec<Arc<Node>>,
    pub truncated: bool,
    /// The ids of the elements that have an edge which the depth or the limit left unfollowed.
    pub frontier: Vec<String>,
}

impl Reached {
    pub fn new(node: Arc<Node>, reach: Reach, distance: u32) -> Self {
        Self { node, reach, distance, row_impact: false, more_upstream: 0, more_downstream: 0 }
    }
}

impl Flow {
    /// One edge, without evidence.
    pub(super) fn new(from: &Arc<Node>, to: &Arc<Node>, kind: EdgeType) -> Self {
        Self {
            from: from.clone(),
            to: to.clone(),
            kind,
            role: None,
            inferred: false,
            manual: false,
            row_impact: false,
            via: None,
            process: None,
            count: 1,
            bridged: false,
            location: None,
        }
    }
}

impl Answer {
    /// Adds the elements of a coarser answer, and those of its edges that no edge of this one lies under.
    pub(super) fn fill_out(&mut self, coarse: Answer) {
        add_uncovered(&mut self.edges, coarse.edges);
        add_uncovered(&mut self.group_edges, coarse.group_edges);
        let mut seen: FxHashSet<i64> = self.elements.iter().map(|one| one.node.key).collect();
        self.elements.extend(coarse.elements.into_iter().filter(|one| seen.insert(one.node.key)));
        self.elements.sort_by_key(|one| one.distance);
        self.containers.extend(coarse.containers);
        self.containers.retain(|container| seen.insert(container.key));
        self.truncated |= coarse.truncated;
        self.frontier.extend(coarse.frontier);
        self.frontier.sort_unstable();
        self.frontier.dedup();
    }
}

fn add_uncovered(fine: &mut Vec<Flow>, mut coarse: Vec<Flow>) {
    fn holders(node: &Node) -> impl Iterator<Item = &str> {
        Node::ancestor_ids(&node.id).chain([node.id.as_str()])
    }
    let sort = |edge: &Flow| (!edge.kind.is_flow()).then_some(edge.kind);
    let mut covered = FxHashSet::default();
    for edge in fine.iter() {
        covered.extend(holders(&edge.from).flat_map(|from| holders(&edge.to).map(move |to| (from, to, sort(edge)))));
    }
    coarse.retain(|edge| !covered.contains(&(&edge.from.id, &edge.to.id, sort(edge))));
    fine.append(&mut coarse);
}
