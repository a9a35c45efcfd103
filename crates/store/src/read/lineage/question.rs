//! What can be asked about lineage.

use lineal_model::{EdgeType, Kind, Level};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Upstream,
    Downstream,
}

impl Direction {
    pub const BOTH: [Direction; 2] = [Direction::Upstream, Direction::Downstream];

    pub(super) fn opposite(self) -> Self {
        if self == Direction::Upstream { Direction::Downstream } else { Direction::Upstream }
    }
}

/// Which optional parts of an answer to fetch. Each costs about as much as the traversal itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Wants {
    /// [`crate::read::Node::facts`].
    pub facts: bool,
    /// The role and location of each edge, and whether it is a guess.
    pub evidence: bool,
    /// How many neighbours of each element the answer does not hold.
    pub neighbours: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    /// Ids. The first is the answer's subject, and all are walked from together.
    pub subjects: Vec<String>,
    pub directions: Vec<Direction>,
    /// The subject's own, if none.
    pub level: Option<Level>,
    /// In edges of the answer.
    pub depth: Option<u32>,
    /// Whether to follow row influences. If none, they are followed downstream only.
    pub influences: Option<bool>,
    /// The edges to follow or list. If none: flow, equivalence, calls and links.
    pub types: Option<Vec<EdgeType>>,
    /// Follows every type of edge alike, containment too, and rolls nothing up.
    pub network: bool,
    /// Also lists what the elements reached link to.
    pub hyperlinks: bool,
    /// The level of the groups that [`super::Answer::group_edges`] join.
    pub grouping: Option<Level>,
    /// Elements of these kinds are left out, and paths are bridged across them.
    pub hidden: Vec<Kind>,
    /// Elements defined outside this scan, or outside this folder, are left out in the same way.
    pub scan: Option<String>,
    pub folder: Option<String>,
    /// Keeps only the paths that lead to this element, or to something in it.
    pub toward: Option<String>,
    /// The most elements to reach in each direction.
    pub limit: usize,
    pub wants: Wants,
}

/// About nothing, in both directions and without bounds.
impl Default for Question {
    fn default() -> Self {
        Self {
            subjects: Vec::new(),
            directions: Direction::BOTH.into(),
            level: None,
            depth: None,
            influences: None,
            types: None,
            network: false,
            hyperlinks: false,
            grouping: None,
            hidden: Vec::new(),
            scan: None,
            folder: None,
            toward: None,
            limit: usize::MAX,
            wants: Wants::default(),
        }
    }
}

impl Question {
    /// To any depth at the subject's own level.
    pub fn new(subject: impl Into<String>, direction: Direction) -> Self {
        Self { subjects: vec![subject.into()], directions: vec![direction], ..Self::default() }
    }

    /// The steps from one element to another.
    pub fn flow(source: impl Into<String>, target: impl Into<String>, level: Option<Level>, influences: bool) -> Self {
        Self {
            toward: Some(source.into()),
            level,
            influences: Some(influences),
            ..Self::new(target, Direction::Upstream)
        }
    }

    pub fn shows(&self, kind: EdgeType) -> bool {
        use EdgeType::*;
        match &self.types {
            Some(types) => types.contains(&kind),
            None => self.network || !matches!(kind, SynonymOf | AssociatedWith | ParentOf | BusinessLink),
        }
    }

    /// Stops following or listing one type of edge.
    pub fn leave_out(&mut self, kind: EdgeType) {
        self.types =
            Some(Track::Everything.flows().iter().copied().filter(|&own| own != kind && self.shows(own)).collect());
    }

    /// The edges that carry a walk whose ends and level are no finer than `finest`.
    ///
    /// Only the lineage of whole objects may use `FEEDS`. A member's is always found among members and then rolled
    /// up, so that it never gains the other inputs of its table.
    pub(super) fn track(&self, finest: Level, direction: Direction) -> Track {
        let influences =
            self.influences.unwrap_or(direction == Direction::Downstream) && self.shows(EdgeType::Influences);
        match finest {
            _ if self.network => Track::Everything,
            Level::System | Level::Object => Track::Objects,
            _ if influences => Track::ValuesAndRows,
            _ => Track::Values,
        }
    }
}

/// The edges that carry a walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Track {
    Objects,
    Values,
    ValuesAndRows,
    Everything,
}

impl Track {
    pub fn flows(self) -> &'static [EdgeType] {
        use EdgeType::*;
        match self {
            Track::Objects => &[Feeds, EquivalentTo],
            Track::Values => &[Derives, EquivalentTo],
            Track::ValuesAndRows => &[Derives, EquivalentTo, Influences],
            Track::Everything => &[
                Derives,
                Influences,
                Feeds,
                Contains,
                Runs,
                LinksTo,
                EquivalentTo,
                SynonymOf,
                AssociatedWith,
                ParentOf,
                BusinessLink,
            ],
        }
    }

    /// The level of the elements inside a subject that a walk starts from.
    pub fn seed_level(self) -> Option<Level> {
        match self {
            Track::Objects => Some(Level::Object),
            Track::Values | Track::ValuesAndRows => Some(Level::Member),
            Track::Everything => None,
        }
    }
}
