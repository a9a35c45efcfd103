//! Rejecting, confirming and adding flow edges, with all that follows from each.
//!
//! People see an edge between two stored columns where the graph has a path through the inside of a process: its temp
//! tables, variables and data flows. So a ruling is about every such path between its two ends.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use lineal_model::{Edge, EdgeType, Graph, Kind, Level, Mappings};

use super::{Entry, Ruling};

/// The type of flow edge that can lead from an element of one kind to one of another.
pub fn edge_type(from: Kind, to: Kind) -> Option<EdgeType> {
    match (from.level(), to.level()) {
        (Level::Member, Level::Member) => Some(EdgeType::Derives),
        (Level::Member, Level::Object | Level::Part) => Some(EdgeType::Influences),
        (Level::Object, Level::Object) => Some(EdgeType::Feeds),
        _ => None,
    }
}

/// Rejections go first, so that a steward can reject all that joins two tables and then add the one edge that is true.
pub(super) fn correct(graph: &mut Graph, entries: &mut [Entry], mappings: &Mappings) {
    let anchors = entries.iter().filter_map(|entry| entry.correction.ends()).flat_map(|ends| [&ends.from, &ends.to]);
    let mut found = graph.follow(anchors, mappings).into_iter();
    let mut latest: BTreeMap<(u32, u32), &mut Entry> = BTreeMap::new();
    for entry in entries {
        let Some(ends) = entry.correction.ends() else { continue };
        let (from, to) = (found.next().flatten(), found.next().flatten());
        [entry.standing.from, entry.standing.to] = [from, to].map(|end| Some(graph.element(end?).id.to_string()));
        let Some(pair) = from.zip(to) else {
            let gone = if from.is_none() { &ends.from } else { &ends.to };
            entry.standing.problem = Some(format!("There is no {} any more.", gone.path));
            continue;
        };
        if let Some(earlier) = latest.insert(pair, entry) {
            earlier.standing.problem = Some("A later correction is about the same edge.".into());
        }
    }

    let mut ordered: Vec<_> = latest.into_iter().collect();
    ordered.sort_by_key(|(_, entry)| !matches!(entry.correction.ruling, Ruling::Reject(_)));
    let (read, mut editor) = (Editor::new(graph), Editor::new(graph));
    for ((from, to), entry) in ordered {
        let matched = match entry.correction.ruling {
            // Another rejection may have taken the same edges already.
            Ruling::Reject(_) => editor.reject(from, to) || read.joins(from, to),
            Ruling::Confirm(_) => editor.confirm(from, to),
            _ => editor.confirm(from, to) || editor.add(from, to),
        };
        entry.standing.problem = (!matched).then(|| "There is no such edge.".into());
    }

    let changed = editor.changed;
    if !changed.is_empty() {
        graph.edges.retain(|edge| !changed.contains_key(&edge.to));
        graph.edges.extend(changed.into_values().flatten());
        graph.edges.sort();
        graph.edges.dedup_by_key(|edge| (edge.to, edge.from, edge.kind, edge.via));
    }
}

/// All the paths from some sources to one target that pass only through the inside of processes.
struct Paths {
    sources: Range<u32>,
    /// The members that lie on one.
    inner: BTreeSet<u32>,
}

impl Paths {
    /// Whether an edge into the target, or into an inner member, is part of one.
    fn uses(&self, edge: &Edge) -> bool {
        edge.kind.is_flow() && (self.sources.contains(&edge.from) || self.inner.contains(&edge.from))
    }
}

/// A graph with some of its edges changed. The graph's own list is sorted again only once, at the end.
struct Editor<'g> {
    graph: &'g Graph,
    /// All that now ends at each element whose edges were touched.
    changed: BTreeMap<u32, Vec<Edge>>,
}

impl<'g> Editor<'g> {
    fn new(graph: &'g Graph) -> Self {
        Self { graph, changed: BTreeMap::new() }
    }

    fn incoming(&self, index: u32) -> &[Edge] {
        self.changed.get(&index).map_or_else(|| self.graph.incoming(index), Vec::as_slice)
    }

    fn incoming_mut(&mut self, index: u32) -> &mut Vec<Edge> {
        self.changed.entry(index).or_insert_with(|| self.graph.incoming(index).to_vec())
    }

    fn level(&self, index: u32) -> Level {
        self.graph.element(index).kind.level()
    }

    /// An element and all that it holds.
    fn whole(&self, index: u32) -> Range<u32> {
        let inside = self.graph.elements[index as usize + 1..].iter().take_while(|one| one.parent >= Some(index));
        index..index + 1 + inside.count() as u32
    }

    /// Whether answers look through it.
    fn is_inside_process(&self, index: u32) -> bool {
        let object = self.graph.enclosing(index, Level::Object);
        object.is_some_and(|object| object != index && self.graph.element(object).kind.is_process())
    }

    /// The objects of two ends, if they are two.
    fn objects(&self, from: u32, to: u32) -> Option<(u32, u32)> {
        let objects = self.graph.enclosing(from, Level::Object).zip(self.graph.enclosing(to, Level::Object));
        objects.filter(|(from, to)| from != to)
    }

    /// What is inside a process and leads to these targets, each with those of the same sort that it leads straight to.
    fn behind(&self, targets: Range<u32>, sources: &Range<u32>) -> BTreeMap<u32, Vec<u32>> {
        let (mut behind, mut pending) = (BTreeMap::<u32, Vec<u32>>::new(), Vec::from_iter(targets.clone()));
        while let Some(index) = pending.pop() {
            for edge in self.incoming(index).iter().filter(|edge| edge.kind.is_flow()) {
                if self.is_inside_process(edge.from) && !sources.contains(&edge.from) && !targets.contains(&edge.from) {
                    let next = behind.entry(edge.from).or_insert_with(|| {
                        pending.push(edge.from);
                        Vec::new()
                    });
                    next.extend((!targets.contains(&index)).then_some(index));
                }
            }
        }
        behind
    }

    fn paths(&self, sources: &Range<u32>, target: u32) -> Paths {
        let behind = self.behind(target..target + 1, sources);
        let mut paths = Paths { sources: sources.clone(), inner: BTreeSet::new() };
        let is_first = |index: &u32| self.incoming(*index).iter().any(|edge| paths.uses(edge));
        let mut pending: Vec<u32> = behind.keys().copied().filter(is_first).collect();
        while let Some(index) = pending.pop() {
            if paths.inner.insert(index) {
                pending.extend(&behind[&index]);
            }
        }
        paths
    }

    /// Where the edges of a ruling end. One between objects is about their members too.
    fn targets(&self, from: u32, to: u32) -> Range<u32> {
        if self.level(from) == Level::Member { to..to + 1 } else { self.whole(to) }
    }

    /// Whether anything of `from` reaches one of `targets` by an edge that `counts`.
    fn reaches(&self, from: u32, targets: Range<u32>, counts: impl Fn(&Edge) -> bool) -> bool {
        let sources = self.whole(from);
        let on_the_way = self.behind(targets.clone(), &sources).into_keys().chain(targets);
        let mut edges = on_the_way.flat_map(|index| self.incoming(index));
        edges.any(|edge| edge.kind.is_flow() && sources.contains(&edge.from) && counts(edge))
    }

    fn joins(&self, from: u32, to: u32) -> bool {
        self.reaches(from, self.targets(from, to), |_| true)
    }

    /// Takes away the paths from `sources` to `target`, and gives the `via` of each of their edges.
    ///
    /// A member on the way may carry the same value to other targets, and other values to this one. So only the last
    /// edge of a path goes, and whatever else it carried is joined straight to the target.
    fn cut(&mut self, sources: &Range<u32>, target: u32) -> Vec<Option<u32>> {
        let paths = self.paths(sources, target);
        let (gone, mut kept): (Vec<Edge>, Vec<Edge>) = self.incoming(target).iter().partition(|edge| paths.uses(edge));
        let mut vias = Vec::new();
        let (mut pending, mut seen) = (gone, BTreeSet::new());
        while let Some(path) = pending.pop() {
            vias.push(path.via);
            if !paths.inner.contains(&path.from) || !seen.insert(path) {
                continue;
            }
            for step in self.incoming(path.from).iter().filter(|step| step.kind.is_flow()) {
                let role = if path.kind == EdgeType::Derives { path.role.max(step.role) } else { path.role };
                let longer = Edge { from: step.from, role, inferred: path.inferred || step.inferred, ..path };
                if paths.uses(step) {
                    vias.push(step.via);
                    pending.push(longer);
                } else {
                    kept.push(longer);
                }
            }
        }
        if !vias.is_empty() {
            self.changed.insert(target, kept);
        }
        vias
    }

    fn reject(&mut self, from: u32, to: u32) -> bool {
        let sources = self.whole(from);
        let mut vias: Vec<_> = self.targets(from, to).flat_map(|target| self.cut(&sources, target)).collect();
        if vias.is_empty() {
            return false;
        }
        // What decides the rows of a temp table decides those of the tables that it fills. Each of those has an edge
        // of its own that says so, and keeps it.
        if self.level(to) != Level::Member {
            let behind = self.behind(self.whole(to), &sources).into_keys();
            let parts: BTreeSet<u32> = behind.filter_map(|member| self.graph.element(member).parent).collect();
            for part in parts {
                if self.level(part) == Level::Part {
                    vias.extend(self.cut(&sources, part));
                }
            }
        }
        // Once no column joins two objects, the code that was wrong about the last one no longer moves data between
        // them. Other code may, with columns that are not known.
        if let Some((source, target)) = self.objects(from, to)
            && !self.reaches(source, self.whole(target), |edge| edge.kind != EdgeType::Feeds)
        {
            let wrong: BTreeSet<u32> = vias.into_iter().flatten().flat_map(|via| self.graph.ancestry(via)).collect();
            let is_wrong = |edge: &Edge| edge.via.is_some_and(|via| wrong.contains(&via));
            self.incoming_mut(target)
                .retain(|edge| !(edge.kind == EdgeType::Feeds && edge.from == source && is_wrong(edge)));
        }
        true
    }

    /// Between objects this vouches only for the flow of data, and not for each column.
    fn confirm(&mut self, from: u32, to: u32) -> bool {
        let paths = self.paths(&(from..from + 1), to);
        if !self.incoming(to).iter().any(|edge| paths.uses(edge)) {
            return false;
        }
        for &index in paths.inner.iter().chain([&to]) {
            self.incoming_mut(index).iter_mut().filter(|edge| paths.uses(edge)).for_each(vouch);
        }
        if let Some((source, target)) = self.objects(from, to) {
            let is_guess = |edge: &&mut Edge| edge.kind == EdgeType::Feeds && edge.from == source && edge.inferred;
            self.incoming_mut(target).iter_mut().filter(is_guess).for_each(vouch);
        }
        true
    }

    /// An edge between members also makes their objects feed each other, or high-level lineage would not show it.
    fn add(&mut self, from: u32, to: u32) -> bool {
        let kind = |index: u32| self.graph.element(index).kind;
        let Some(own) = edge_type(kind(from), kind(to)) else { return false };
        let implied = self.objects(from, to).filter(|&(source, target)| {
            let is_known = self.incoming(target).iter().any(|edge| edge.kind == EdgeType::Feeds && edge.from == source);
            own != EdgeType::Feeds && !is_known && !kind(source).is_process() && !kind(target).is_process()
        });
        for ((from, to), kind) in [((from, to), own)].into_iter().chain(implied.map(|ends| (ends, EdgeType::Feeds))) {
            let edge = Edge { to, from, kind, via: None, inferred: false, role: None, location: None, manual: true };
            self.incoming_mut(to).push(edge);
        }
        true
    }
}

fn vouch(edge: &mut Edge) {
    (edge.manual, edge.inferred) = (true, false);
}
