//! How an element is made, in terms that survive reformatting and the renumbering of statements.

use std::collections::BTreeSet;

use lineal_model::{Edge, EdgeType, Kind, Location, Role, Span};

use crate::Version;
use crate::code::{fingerprint, tokens};

#[derive(Default)]
pub struct Recipe {
    /// The lasting elements that have an edge to it, straight or through passing ones.
    pub sources: BTreeSet<(EdgeType, u32)>,
    /// The fingerprint of each expression on the way, and where it is.
    pub expressions: Vec<(u64, Location)>,
    /// The statements and views that make those edges.
    pub makers: BTreeSet<u32>,
}

/// Each of these elements with the edges that end at it, and then each passing element whose data flows into them.
pub fn trace<'a>(version: &'a Version, mut pending: Vec<u32>) -> impl Iterator<Item = (u32, &'a [Edge])> {
    let mut seen = BTreeSet::new();
    std::iter::from_fn(move || {
        let index = pending.pop()?;
        let edges = version.graph.incoming(index);
        let passing = edges.iter().filter(|edge| edge.kind.is_flow() && version.is_passing(edge.from));
        pending.extend(passing.map(|edge| edge.from).filter(|&from| seen.insert(from)));
        Some((index, edges))
    })
}

fn maker(version: &Version, edge: &Edge) -> Option<u32> {
    edge.via.filter(|&via| edge.kind.is_flow() && matches!(version.kind(via), Kind::Statement | Kind::View))
}

impl Recipe {
    pub fn of(version: &Version, index: u32) -> Self {
        let mut recipe = Self::default();
        for (index, edges) in trace(version, vec![index]) {
            for edge in edges {
                if !version.is_passing(edge.from) {
                    recipe.sources.insert((edge.kind, edge.from));
                }
                recipe.makers.extend(maker(version, edge));
                // A copy is told by its source alone. A place that is a whole XML element holds more than the expression.
                let is_computed = edge.role.is_some_and(|role| role != Role::Identity);
                if let Some(at) = edge.location.filter(|&at| is_computed && !version.text(at).starts_with(['<', '{'])) {
                    recipe.expressions.push((fingerprint(version.text(at), version.file(at)), at));
                }
            }
            let element = version.graph.element(index);
            for (code, at) in
                ["expression", "aggregation"].iter().filter_map(|name| element.detail(name).zip(element.location))
            {
                recipe.expressions.push((fingerprint(code, ""), at));
            }
        }
        recipe.expressions.sort_unstable();
        recipe.expressions.dedup_by_key(|expression| expression.0);
        recipe
    }

    /// An expression that `other` lacks.
    pub fn expression_not_in(&self, other: &Recipe) -> Option<Location> {
        let is_new = |(own, _): &&(u64, Location)| {
            other.expressions.binary_search_by_key(own, |expression| expression.0).is_err()
        };
        self.expressions.iter().filter(is_new).map(|expression| expression.1).min()
    }
}

/// The statements and views that fill an object or its members.
pub fn makers(version: &Version, object: u32) -> BTreeSet<u32> {
    let filled = std::iter::once(object).chain(version.inside(object).filter(|&at| !version.is_passing(at)));
    let mut makers = BTreeSet::new();
    makers
        .extend(trace(version, filled.collect()).flat_map(|(_, edges)| edges).filter_map(|edge| maker(version, edge)));
    makers.extend((version.kind(object) == Kind::View).then_some(object));
    makers
}

/// The tokens of the statements that fill an object or its members, less the expressions that edges point at. What is
/// left are constants, joins, and the insides of subqueries.
pub fn frame(version: &Version, object: u32) -> (Vec<u64>, Option<Location>) {
    let mut frames: Vec<(Vec<u64>, Location)> = Vec::new();
    for (maker, whole) in
        makers(version, object).into_iter().filter_map(|maker| Some((maker, version.graph.element(maker).location?)))
    {
        let spans =
            version.made_by(maker).filter(|edge| edge.kind == EdgeType::Derives).filter_map(|edge| edge.location);
        let is_inside = |at: &Location| {
            at.document == whole.document && whole.span.cover(at.span) == whole.span && at.span != whole.span
        };
        let holes: BTreeSet<Span> = spans.filter(is_inside).map(|at| at.span).collect();
        let (mut code, mut start) = (String::new(), whole.span.start);
        for hole in holes.into_iter().chain([Span { start: whole.span.end, end: whole.span.end }]) {
            code.extend([version.text(Location { span: Span { start, end: hole.start.max(start) }, ..whole }), " "]);
            start = start.max(hole.end);
        }
        frames.push((tokens(&code, version.file(whole)), whole));
    }
    let query = version.graph.element(object).detail("query").zip(version.graph.element(object).location);
    frames.extend(query.map(|(query, at)| (tokens(query, ".sql"), at)));
    frames.sort_by_key(|(_, at)| (version.file(*at).rsplit('/').next(), at.span));
    let first = frames.first().map(|frame| frame.1);
    (frames.into_iter().flat_map(|frame| frame.0).collect(), first)
}
