//! What an MDX expression refers to.

use lineal_model::{Code, Evidence, Fragment, Key, Place, Role, Snippet, Source, Str, same_name};

use super::tokens::{Token, Word, extent, tokens};
use crate::cubes::{Cube, Member, Named};

const UNKNOWN: Code =
    Code::warning("unknown-column", "Correct the MDX, or scan the version of the cube that it was written for.");

/// Properties by which a member of a dimension gives a value.
const VALUES: &[&str] = &[
    "member_caption",
    "caption",
    "name",
    "member_name",
    "uniquename",
    "unique_name",
    "member_unique_name",
    "membervalue",
    "member_value",
    "member_key",
    "properties",
];
/// Functions that are written after a dot, and so are no part of a name.
const NAVIGATION: &[&str] = &[
    "currentmember",
    "members",
    "allmembers",
    "children",
    "parent",
    "prevmember",
    "nextmember",
    "firstchild",
    "lastchild",
    "defaultmember",
    "lag",
    "lead",
    "item",
    "level",
    "levels",
    "ordinal",
    "siblings",
    "firstsibling",
    "lastsibling",
    "count",
    "value",
    "current",
    "hierarchy",
    "datamember",
    "unknownmember",
    "dimension",
];
/// Functions whose arguments after the first only choose members of it.
const CHOOSERS: &[&str] = &[
    "filter",
    "order",
    "topcount",
    "bottomcount",
    "toppercent",
    "bottompercent",
    "topsum",
    "bottomsum",
    "nonempty",
    "exists",
];
const AGGREGATES: &[&str] =
    &["sum", "avg", "aggregate", "min", "max", "median", "count", "distinctcount", "stdev", "var"];

fn among(words: &[&str], word: &str) -> bool {
    words.iter().any(|own| own.eq_ignore_ascii_case(word))
}

#[derive(Clone, Default)]
pub struct Uses {
    pub values: Vec<(Member, Role)>,
    /// What decides which cells are read.
    pub filters: Vec<Member>,
    /// The names of the query's parameters.
    pub parameters: Vec<Str>,
}

impl Uses {
    pub fn sources(&self) -> Vec<Source> {
        self.values.iter().map(|&(member, role)| Source::new(member.key, role)).collect()
    }

    /// All that it refers to, in whatever way.
    pub fn members(&self) -> impl Iterator<Item = Member> {
        self.values.iter().map(|&(member, _)| member).chain(self.filters.iter().copied())
    }

    /// Writes the edges to the measure or KPI that it defines.
    pub fn fill(&self, target: Key, evidence: Evidence, out: &mut Fragment) {
        let others = self.sources().into_iter().filter(|source| source.key != target);
        others.for_each(|source| out.derives(source, target, evidence));
        self.filters.iter().for_each(|member| out.influences(member.key, Role::Filter, target, evidence));
    }

    pub fn add(&mut self, other: &Uses, role: Option<Role>) {
        match role {
            Some(role) => self.values.extend(other.values.iter().map(|&(member, own)| (member, own.max(role)))),
            None => self.filters.extend(other.values.iter().map(|&(member, _)| member)),
        }
        self.filters.extend(&other.filters);
        self.parameters.extend(other.parameters.iter().cloned());
    }

    fn tidy(mut self) -> Self {
        self.values.sort_unstable();
        self.values.dedup();
        self.filters.sort_unstable();
        self.filters.dedup();
        self.parameters.sort_unstable();
        self.parameters.dedup();
        self
    }
}

/// The names that an expression can see.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub cube: &'a Cube,
    /// The members and sets that a query defines for itself, by their last name.
    pub locals: &'a Named<Uses>,
    pub code: &'a Snippet,
}

/// Splits the dotted path at the start of `tokens` into its names, the functions after them, and its length.
pub fn path(tokens: &[Token]) -> (Vec<&str>, Vec<&str>, usize) {
    let (mut names, mut functions, mut length, mut keyed) = (Vec::new(), Vec::new(), 0, false);
    while let Some(token) = tokens.get(length) {
        match &token.word {
            Word::Bare(word) if length > 0 && (among(VALUES, word) || among(NAVIGATION, word)) => {
                functions.push(word.as_str())
            }
            Word::Bare(name) | Word::Bracketed(name) if functions.is_empty() && !keyed => names.push(name.as_str()),
            Word::Bare(_) | Word::Bracketed(_) => {}
            Word::Key => keyed = true,
            _ => break,
        }
        length += 1;
        match tokens.get(length).map(|next| &next.word) {
            Some(Word::Sign('.')) => length += 1,
            Some(Word::Key) => {}
            _ => break,
        }
    }
    (names, functions, length)
}

impl Scope<'_> {
    pub fn uses(self, tokens: &[Token], out: &mut Fragment) -> Uses {
        self.walk(tokens, None, out).tidy()
    }

    /// `host` is the string that the tokens were taken from, if they were.
    fn walk(self, all: &[Token], host: Option<Place>, out: &mut Fragment) -> Uses {
        let mut uses = Uses::default();
        // For each open bracket: the function that it belongs to, and the role of what stands in it. No role is a filter.
        let mut open: Vec<(&str, Option<Role>)> = Vec::new();
        let outermost = if path(all).2 == all.len() { Role::Identity } else { Role::Transformation };
        let mut at = 0;
        while let Some(token) = all.get(at) {
            let (function, role) = open.last().copied().unwrap_or(("", Some(outermost)));
            let mut length = 1;
            match &token.word {
                Word::Sign('(' | '{') => {
                    let name = at.checked_sub(1).and_then(|before| all[before].name()).unwrap_or_default();
                    open.push((
                        name,
                        role.map(|role| if among(AGGREGATES, name) { role.max(Role::Aggregation) } else { role }),
                    ));
                }
                Word::Sign(')' | '}') => _ = open.pop(),
                Word::Sign(',') if among(CHOOSERS, function) => {
                    open.last_mut().into_iter().for_each(|last| last.1 = None)
                }
                Word::Parameter(name) => uses.parameters.push(name.clone()),
                Word::Text(text) if function.to_ascii_lowercase().starts_with("kpi") => {
                    let values = self.cube.kpis.get(text).map(|&kpi| (kpi, Role::Identity)).into_iter().collect();
                    uses.add(&Uses { values, ..Uses::default() }, role);
                }
                Word::Text(text) if host.is_none() && function.to_ascii_lowercase().starts_with("strto") => {
                    uses.add(&self.walk(&tokens(text), Some(self.code.place(token.span)), out), role);
                }
                Word::Bare(_)
                    if all.get(at + 1).is_some_and(|next| next.is_sign('(')) && self.cube.external.is_some() => {}
                Word::Bare(_) | Word::Bracketed(_) if at == 0 || !all[at - 1].is_sign('.') => {
                    let (mut names, functions, taken) = path(&all[at..]);
                    length = taken.max(1);
                    let gives_value = functions.iter().any(|function| among(VALUES, function));
                    if let (Some(last), Some(Word::Text(property))) =
                        (functions.last(), all.get(at + length + 1).map(|one| &one.word))
                    {
                        let is_attribute = self
                            .cube
                            .dimensions
                            .get(names[0])
                            .is_some_and(|one| one.attributes.get(property).is_some());
                        if last.eq_ignore_ascii_case("properties") && is_attribute {
                            names = vec![names[0], property];
                        }
                    }
                    let is_name = names.len() > 1 || matches!(token.word, Word::Bracketed(_));
                    let is_call = !is_name && all.get(at + length).is_some_and(|next| next.is_sign('('));
                    match self.resolve(&names, gives_value, out).filter(|_| !is_call) {
                        Some(found) => uses.add(&found, role),
                        // A string may hold only the start of a name, and a lone name may be an alias or a member.
                        None if host.is_some() || names.len() == 1 => {}
                        None => {
                            let place = self.code.place(extent(&all[at..at + length]));
                            out.report(UNKNOWN.at(place, format!("The cube has no [{}].", names.join("].["))));
                        }
                    }
                }
                _ => {}
            }
            at += length;
        }
        uses
    }

    /// What a path of names stands for. A member of a dimension only picks cells, unless `gives_value`.
    pub fn resolve(self, names: &[&str], gives_value: bool, out: &mut Fragment) -> Option<Uses> {
        let (&first, rest) = names.split_first()?;
        let last = names[names.len() - 1];
        let value = |member: Member| Uses { values: vec![(member, Role::Identity)], ..Uses::default() };
        let is_measure = same_name(first, "measures");
        if let Some(local) = self.locals.get(last).filter(|_| {
            is_measure
                || rest.is_empty()
                || self.cube.dimensions.get(first).is_none_or(|one| one.attributes.get(last).is_none())
        }) {
            return Some(local.clone());
        }
        if is_measure {
            let is_level = rest.is_empty() || among(&["measureslevel", "measures"], last);
            return if is_level { Some(Uses::default()) } else { self.cube.measure(last, out).map(value) };
        }
        if rest.is_empty() {
            let set = || self.cube.sets.get(first).map(|filters| Uses { filters: filters.clone(), ..Uses::default() });
            if let Some(found) = self.cube.measures.get(first).copied().map(value).or_else(set) {
                return Some(found);
            }
            self.cube.dimensions.get(first)?;
        }
        let attributes = self.cube.attributes(first, rest, out).or_else(|| self.without_dimension(names))?;
        Some(match gives_value {
            true => Uses {
                values: attributes.into_iter().map(|member| (member, Role::Identity)).collect(),
                ..Uses::default()
            },
            false => Uses { filters: attributes, ..Uses::default() },
        })
    }

    /// A path may leave out its dimension, or go from a dimension straight to one of its members.
    fn without_dimension(self, names: &[&str]) -> Option<Vec<Member>> {
        if self.cube.dimensions.get(names[0]).is_some() {
            return (names.len() == 2).then(Vec::new);
        }
        let holders = self.cube.dimensions.values();
        let mut found: Vec<Member> =
            holders.filter_map(|dimension| dimension.attributes.get(names[0]).copied()).collect();
        found.sort_unstable();
        found.dedup();
        let is_hierarchy = self.cube.dimensions.values().any(|dimension| dimension.hierarchies.get(names[0]).is_some());
        (found.len() == 1).then_some(found).or_else(|| is_hierarchy.then(Vec::new))
    }
}
