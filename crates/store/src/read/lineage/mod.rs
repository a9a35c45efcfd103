//! Lineage and impact.
//!
//! Neo4j finds the part of the graph that an answer may need ([`subgraph`]), in one pruning search where it can.
//! The rules that a pattern cannot state are then applied to that part in memory: where a walk starts ([`start`]),
//! which edges it follows ([`walk`]), what stands for each element at the level asked for ([`lens`]), and how the
//! result is rolled up ([`assemble`]).

mod assemble;
mod lens;
mod start;
mod subgraph;
mod walk;

use std::sync::Arc;

use lineal_model::{EdgeType, Kind, Level, Role};

use self::assemble::Assembly;
use self::lens::Lens;
use self::subgraph::Subgraph;
pub use self::subgraph::traversals;
use self::walk::Walk;
use super::{Location, Node, Reader};
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Upstream,
    Downstream,
}

/// Which optional parts of an answer to fetch. Each costs about as much as the traversal itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Wants {
    /// [`Node::facts`].
    pub facts: bool,
    /// The role and location of each edge, and whether it is a guess.
    pub evidence: bool,
    /// [`Reached::more_upstream`] and [`Reached::more_downstream`].
    pub neighbours: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    pub subject: String,
    pub directions: Vec<Direction>,
    /// The subject's own, if none.
    pub level: Option<Level>,
    /// In edges of the answer.
    pub depth: Option<u32>,
    pub influences: bool,
    /// Elements of these kinds are left out, and paths are bridged across them.
    pub hidden: Vec<Kind>,
    /// Elements defined outside this scan, or outside this folder, are left out in the same way.
    pub scan: Option<String>,
    pub folder: Option<String>,
    /// The most elements to reach in each direction.
    pub limit: usize,
    pub wants: Wants,
}

impl Question {
    /// To any depth at the subject's own level, following row influences downstream only.
    pub fn new(subject: impl Into<String>, direction: Direction) -> Self {
        Self {
            subject: subject.into(),
            directions: vec![direction],
            level: None,
            depth: None,
            influences: direction == Direction::Downstream,
            hidden: Vec::new(),
            scan: None,
            folder: None,
            limit: usize::MAX,
            wants: Wants::default(),
        }
    }
}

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
    /// The ancestors of the elements, and each edge's `via`, that are not among the elements.
    pub containers: Vec<Arc<Node>>,
    pub truncated: bool,
    /// The ids of the elements that have an edge which the depth or the limit left unfollowed.
    pub frontier: Vec<String>,
}

/// The edges that carry a walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Track {
    Objects,
    Values,
    ValuesAndRows,
}

impl Track {
    /// Only the lineage of whole objects may use `FEEDS`. A member's is always found among members and then rolled
    /// up, so that it never gains the other inputs of its table.
    fn of(subject: Level, level: Level, influences: bool) -> Self {
        match (subject.max(level) <= Level::Object, influences) {
            (true, _) => Track::Objects,
            (false, false) => Track::Values,
            (false, true) => Track::ValuesAndRows,
        }
    }

    fn flows(self) -> &'static [EdgeType] {
        match self {
            Track::Objects => &[EdgeType::Feeds, EdgeType::EquivalentTo],
            Track::Values => &[EdgeType::Derives, EdgeType::EquivalentTo],
            Track::ValuesAndRows => &[EdgeType::Derives, EdgeType::EquivalentTo, EdgeType::Influences],
        }
    }
}

impl Reader {
    /// `None` if the project has no such subject.
    pub async fn lineage(&self, question: &Question) -> Result<Option<Answer>> {
        let Some(subject) = self.element(&question.subject).await?.map(Arc::new) else { return Ok(None) };
        let level = question.level.unwrap_or(subject.kind.level());
        let track = Track::of(subject.kind.level(), level, question.influences);
        let lens = Lens::new(question, &subject, level);
        let mut graph = Subgraph::new(self, question, track, subject.clone());
        let start = start::find(&mut graph, &subject, level, question).await?;
        let mut walks = Vec::new();
        for &direction in &question.directions {
            walks.push(Walk::run(&mut graph, &lens, &start, direction, question).await?);
        }
        graph.load_linkers().await?;
        let mut assembly = Assembly::new(&graph, &lens);
        walks.iter().for_each(|walk| assembly.add(walk));
        Ok(Some(assembly.finish(&walks, subject, question.wants)))
    }
}
