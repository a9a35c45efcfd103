//! Gives each member of a graph the gravest class that it has by itself or is given from upstream.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use lineal_discovery::{Class, Privacy, SemanticType, classify_name};
use lineal_model::{Edge, EdgeType, Graph, Kind, Level};
use lineal_store::privacy::PersonalData;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The kinds of object that put data before people.
pub const REPORT_KINDS: [Kind; 5] = [Kind::Report, Kind::Dashboard, Kind::Worksheet, Kind::WebPage, Kind::Exposure];
const GRAVEST_FIRST: [Privacy; 3] = [Privacy::Sensitive, Privacy::Private, Privacy::Candidate];

/// Why a member has its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Steward,
    Values,
    Name,
    Derived,
}

/// A member that has a class, as [`PersonalData::members`] lists it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Classified {
    pub id: String,
    pub privacy: Privacy,
    /// Of a derived member, that of the column where its class starts.
    #[serde(rename = "type")]
    pub semantic_type: Option<SemanticType>,
    pub basis: Basis,
    /// The member before it on a shortest path from there.
    pub from: Option<String>,
}

/// What is known of members before any edge is followed, by their positions in the graph.
#[derive(Default)]
pub(super) struct Known {
    /// From profiles and rulings. These silence a member's name, also where they find nothing.
    pub judged: BTreeMap<u32, (Class, Basis)>,
    pub anonymous: BTreeSet<u32>,
}

#[derive(Clone, Copy)]
struct Mark {
    class: Class,
    basis: Basis,
    from: Option<u32>,
}

/// Some of a graph's edges, sorted by where they start.
struct Onward(Vec<(u32, u32)>);

impl Onward {
    fn new(graph: &Graph, follows: impl Fn(&Edge) -> bool + Sync) -> Self {
        let mut pairs: Vec<_> =
            graph.edges.par_iter().filter(|edge| follows(edge)).map(|it| (it.from, it.to)).collect();
        pairs.par_sort_unstable();
        Self(pairs)
    }

    /// Goes breadth first from the starts, over each edge for which `step` says that its end is new.
    fn walk(&self, starts: impl IntoIterator<Item = u32>, mut step: impl FnMut(u32, u32) -> bool) {
        let mut queue = VecDeque::from_iter(starts);
        while let Some(at) = queue.pop_front() {
            let edges = self.0[self.0.partition_point(|edge| edge.0 < at)..].iter().take_while(|edge| edge.0 == at);
            queue.extend(edges.filter(|edge| step(at, edge.1)).map(|edge| edge.1));
        }
    }
}

/// The class of each element of a graph.
pub(super) struct Classes(Vec<Option<Mark>>);

impl Classes {
    pub fn new(graph: &Graph, known: &Known) -> Self {
        let columns = graph.elements.par_iter().enumerate().filter(|(_, element)| element.kind == Kind::Column);
        let mut named: Vec<(u32, SemanticType)> = columns
            .filter_map(|(at, it)| Some((at as u32, classify_name(&it.name, it.data_type.as_deref())?)))
            .collect();
        if named.is_empty() && known.judged.is_empty() {
            return Self(Vec::new());
        }
        let is_member = |at: u32| graph.element(at).kind.level() == Level::Member;
        let onward = Onward::new(graph, |edge| {
            matches!(edge.kind, EdgeType::Derives | EdgeType::EquivalentTo) && is_member(edge.to)
        });

        // Copies of an `Email` that turned out to hold none, or that was made anonymous, keep the name but not the data.
        let is_harmless = |at: &u32| known.judged.get(at).is_some_and(|(class, _)| !class.privacy.hides_values());
        let mut cleared: BTreeSet<u32> = named.iter().map(|one| one.0).filter(is_harmless).collect();
        cleared.extend(&known.anonymous);
        onward.walk(cleared.clone(), |_, to| cleared.insert(to));
        named.retain(|(at, _)| !cleared.contains(at) && !known.judged.contains_key(at));

        let seed = |&(at, found): &(u32, SemanticType)| {
            (at, (Class { semantic_type: Some(found), privacy: found.privacy() }, Basis::Name))
        };
        let is_source = |(at, _): &(u32, _)| graph.incoming(*at).iter().all(|edge| edge.kind != EdgeType::Derives);
        let (sources, copies) = named.iter().map(seed).partition(is_source);
        // Of equal classes the best founded goes first, so that a path starts where the data does.
        let seeds: [Vec<_>; 3] = [known.judged.iter().map(|(&at, &own)| (at, own)).collect(), sources, copies];

        let mut marks: Vec<Option<Mark>> = vec![None; graph.elements.len()];
        for (privacy, seeds) in GRAVEST_FIRST.iter().flat_map(|privacy| seeds.iter().map(move |seeds| (privacy, seeds)))
        {
            let mut starts = Vec::new();
            for &(at, (class, basis)) in seeds {
                if class.privacy == *privacy && marks[at as usize].is_none() {
                    marks[at as usize] = Some(Mark { class, basis, from: None });
                    starts.push(at);
                }
            }
            onward.walk(starts, |from, to| {
                let is_new = marks[to as usize].is_none() && !known.anonymous.contains(&to);
                if is_new {
                    marks[to as usize] =
                        marks[from as usize].map(|mark| Mark { basis: Basis::Derived, from: Some(from), ..mark });
                }
                is_new
            });
        }
        Self(marks)
    }

    pub fn of(&self, at: u32) -> Privacy {
        self.0.get(at as usize).copied().flatten().map_or(Privacy::None, |mark| mark.class.privacy)
    }

    /// Each object that has a member with a class, and each report that embeds such a report.
    pub fn by_object(&self, graph: &Graph) -> Vec<PersonalData> {
        let id = |at: u32| graph.element(at).id.to_string();
        let mut members: BTreeMap<u32, Vec<Classified>> = BTreeMap::new();
        for (at, mark) in (0..).zip(&self.0).filter_map(|(at, mark)| Some((at, (*mark)?))) {
            let holder = graph.enclosing(at, Level::Object).or(graph.element(at).parent).unwrap_or(at);
            let Mark { class: Class { semantic_type, privacy }, basis, from } = mark;
            let classified = Classified { id: id(at), privacy, semantic_type, basis, from: from.map(id) };
            members.entry(holder).or_default().push(classified);
        }
        let gravest = |members: &[Classified]| members.iter().map(|one| one.privacy).max().unwrap_or_default();
        let mut objects: BTreeMap<u32, (Privacy, Option<u32>)> =
            members.iter().map(|(&at, members)| (at, (gravest(members), None))).collect();

        let is_report = |at: u32| REPORT_KINDS.contains(&graph.element(at).kind);
        let embedded = Onward::new(graph, |it| it.kind == EdgeType::Feeds && is_report(it.from) && is_report(it.to));
        for privacy in GRAVEST_FIRST {
            let starts: Vec<u32> = objects.iter().filter(|(_, own)| own.0 == privacy).map(|(&at, _)| at).collect();
            embedded.walk(starts, |from, to| {
                let is_graver = objects.get(&to).is_none_or(|own| own.0 < privacy);
                objects.extend(is_graver.then_some((to, (privacy, Some(from)))));
                is_graver
            });
        }

        let found = objects.into_par_iter().map(|(at, (privacy, through))| PersonalData {
            element: id(at),
            path: graph.path(at),
            kind: graph.element(at).kind.name().into(),
            rank: privacy as u8,
            through: through.map(id),
            members: serde_json::to_string(members.get(&at).map_or(&[][..], Vec::as_slice)).expect("it has no map"),
        });
        found.collect()
    }
}

#[cfg(test)]
mod tests {
    use lineal_model::Element;

    use super::*;

    /// Columns with these names, each in a table of its own. The column `n` is at `2 * n + 1`.
    fn graph(names: &[&str], edges: &[(u32, u32)]) -> Graph {
        let element = |id: String, kind, name: &str, parent| Element {
            id: id.into(),
            kind,
            name: name.into(),
            parent,
            location: None,
            external: false,
            inferred: false,
            data_type: None,
            ordinal: None,
            details: Vec::new(),
        };
        let tables = (0..).zip(names).flat_map(|(n, name)| {
            [
                element(format!("{n:03}"), Kind::Table, "t", None),
                element(format!("{n:03}/c"), Kind::Column, name, Some(2 * n)),
            ]
        });
        let edge = |&(from, to): &(u32, u32)| Edge {
            from: 2 * from + 1,
            to: 2 * to + 1,
            kind: EdgeType::Derives,
            via: None,
            inferred: false,
            manual: false,
            role: None,
            location: None,
        };
        let mut edges: Vec<Edge> = edges.iter().map(edge).collect();
        edges.sort_unstable();
        Graph { elements: tables.collect(), edges, ..Graph::default() }
    }

    #[test]
    fn classes_are_those_that_repeating_one_step_arrives_at_and_each_has_a_path() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..300 {
            let edges: Vec<_> = (0..random.usize(..30)).map(|_| (random.u32(..20), random.u32(..20))).collect();
            let graph = graph(&["c"; 20], &edges);
            let (mut known, mut expected) = (Known::default(), [Privacy::None; 40]);
            for _ in 0..4 {
                let (at, privacy) = (2 * random.u32(..20) + 1, GRAVEST_FIRST[random.usize(..3)]);
                known.judged.insert(at, (Class { semantic_type: None, privacy }, Basis::Values));
                expected[at as usize] = privacy;
                known.anonymous.insert(2 * random.u32(..20) + 1);
            }
            for edge in [&graph.edges; 20].into_iter().flatten().filter(|edge| !known.anonymous.contains(&edge.to)) {
                expected[edge.to as usize] = expected[edge.to as usize].max(expected[edge.from as usize]);
            }
            let classes = Classes::new(&graph, &known);
            assert_eq!((0..40).map(|at| classes.of(at)).collect::<Vec<_>>(), expected);
            for at in (0..40).filter(|&at| classes.of(at) != Privacy::None) {
                let path: Vec<u32> =
                    std::iter::successors(Some(at), |&at| classes.0[at as usize]?.from).take(21).collect();
                assert!(path.windows(2).all(|step| graph.incoming(step[0]).iter().any(|edge| edge.from == step[1])));
                assert_eq!(known.judged[path.last().unwrap()].0.privacy, classes.of(at));
            }
        }
    }

    #[test]
    fn a_name_counts_where_the_data_starts_and_not_below_what_disproves_it() {
        let graph = graph(&["Email", "Email", "Email", "Login"], &[(2, 1), (1, 0), (0, 3)]);
        let bases = |known: &Known| [2, 1, 0, 3].map(|n| Classes::new(&graph, known).0[2 * n + 1].map(|it| it.basis));
        let (name, derived) = (Some(Basis::Name), Some(Basis::Derived));
        assert_eq!(bases(&Known::default()), [name, derived, derived, derived]);
        assert_eq!(bases(&Known { anonymous: [3].into(), ..Known::default() }), [name, None, None, None]);
        let profiled = Known { judged: [(5, (Class::default(), Basis::Values))].into(), ..Known::default() };
        assert_eq!(bases(&profiled), [None; 4]);
    }
}
