//! What an expression of a DATA step, a `WHERE` or PROC SQL refers to. Lineage needs no tree, so it is one pass.

use lineal_model::{Kind, Role, Rowset, Source, fold};

use super::session::Session;
use super::tokens::{Class, DEPTH_LIMIT, Token, commas, extent, group, sign_at, word_at};

const OPERATORS: &str = "and or not in notin eq ne gt lt ge le";
const SQL_WORDS: &str = "case when then else is null between like contains distinct escape exists any all some same also eqt net gtt ltt get let true false";
const AGGREGATES: &str = "sum avg mean count n nmiss freq min max median std stderr var range css uss cv sumwgt";

pub enum Reference<'t> {
    Column {
        table: Option<&'t str>,
        name: &'t Token,
    },
    /// An earlier item of the same `SELECT`.
    Calculated(&'t Token),
    /// A word or string that holds macro variables of unknown value.
    Variable(&'t Token),
    /// A member of an array, and its subscript.
    Element(&'t Token, &'t [Token]),
    /// The variable list after `OF`.
    List(&'t [Token]),
    Query(&'t [Token]),
}

/// All that `tokens` refer to, and how. `sql` is also for `WHERE`, which has SQL's operators.
pub fn references<'t>(tokens: &'t [Token], sql: bool, is_array: &dyn Fn(&str) -> bool) -> Vec<(Reference<'t>, Role)> {
    let mut found = Vec::new();
    // For each open bracket or CASE: the role of what it holds, and whether a condition is being read.
    let mut open: Vec<(Role, bool)> = Vec::new();
    let (mut at, mut cases, mut is_plain) = (0, 0usize, true);
    while let Some(token) = tokens.get(at) {
        let role =
            open.last().map_or(Role::Transformation, |&(role, tests)| if tests { Role::Condition } else { role });
        let (previous, rest) = (at.checked_sub(1).map(|at| &tokens[at]), &tokens[at + 1..]);
        let follows = |words: &str| previous.is_some_and(|previous| previous.among(words));
        let touches = |ahead: usize| rest.get(ahead).filter(|next| next.gap.is_none());
        let count = found.len();
        at += 1;
        if token.unresolved {
            found.push((Reference::Variable(token), role));
        }
        if token.opens() {
            match (sql && word_at(rest, 0, "select")).then(|| group(&tokens[at - 1..])).flatten() {
                Some((query, tail)) => {
                    found.push((Reference::Query(query), if follows("exists") { Role::Filter } else { role }));
                    at = tokens.len() - tail.len();
                }
                None if follows("lag dif lag1 lag2 lag3 lag4 lag12 dif1") => open.push((role.max(Role::Window), false)),
                None if sql
                    && open.len() < DEPTH_LIMIT
                    && follows(AGGREGATES)
                    && group(&tokens[at - 1..]).is_some_and(|(inner, _)| commas(inner).len() < 2) =>
                {
                    open.push((role.max(Role::Aggregation), false))
                }
                None => open.push((role, follows("ifn ifc"))),
            }
            continue;
        }
        if token.closes() {
            open.pop();
            continue;
        }
        let tests = match token.name() {
            None if token.is_sign(',') => Some(false),
            None => None,
            Some(_) if previous.is_some_and(|sign| sign.is_sign('.') && token.gap.is_none()) => None,
            Some(_) if touches(0).is_some_and(|dot| dot.is_sign('.')) => {
                // A table's column; otherwise a format, FIRST.x or a method.
                if let Some(name) = touches(1).filter(|name| sql && name.name().is_some() && !name.unresolved) {
                    if !sign_at(rest, 2, '.') {
                        found.push((Reference::Column { table: Some(&token.text), name }, role));
                    }
                    at += if sign_at(rest, 2, '.') { 0 } else { 2 };
                }
                None
            }
            Some(_) if token.unresolved || token.among(OPERATORS) => None,
            Some(_) if sql && token.is("case") => {
                cases += 1;
                open.push((role, true));
                None
            }
            Some(_) if cases > 0 && token.is("end") => {
                cases -= 1;
                open.pop();
                None
            }
            Some(_) if sql && token.among("when then else") => Some(token.is("when")),
            Some(_)
                if sql
                    && (token.among(SQL_WORDS)
                        || follows("as")
                        || token.is("as")
                        || (token.is("missing") && follows("is not"))) =>
            {
                None
            }
            Some(_) if sql && token.is("calculated") && !rest.is_empty() => {
                found.push((Reference::Calculated(&rest[0]), role));
                at += 1;
                None
            }
            Some(_) if token.among("dim hbound lbound vname vlabel vtype vlength vformat") && group(rest).is_some() => {
                at = tokens.len() - group(rest).map_or(0, |(_, tail)| tail.len());
                None
            }
            Some(_) if !sql && token.is("of") => {
                let mut ends = super::tokens::outer(rest).filter(|(_, next)| next.closes() || next.is_sign(','));
                let length = ends.next().map_or(rest.len(), |(end, _)| end);
                found.push((Reference::List(&rest[..length]), role));
                at += length;
                None
            }
            Some(name) if is_array(name) => {
                let (subscript, tail) = group(rest).unwrap_or((&[], rest));
                found.push((Reference::Element(token, subscript), role));
                at = tokens.len() - tail.len();
                None
            }
            // A function, or the name of a method's argument.
            Some(_) if token.class == Class::Word && (sign_at(rest, 0, '(') || sign_at(rest, 0, ':')) => None,
            Some(_) => {
                found.push((Reference::Column { table: None, name: token }, role));
                None
            }
        };
        is_plain &= found.len() > count;
        if let Some((tests, last)) = tests.zip(open.last_mut()) {
            last.1 = tests;
        }
    }
    if let [(_, role @ Role::Transformation)] = &mut found[..]
        && is_plain
    {
        *role = Role::Identity;
    }
    found
}

impl Session<'_> {
    /// What the macro variables in a token were read from. In a stored process, one that nothing sets is a prompt.
    pub fn variable(&mut self, token: &Token) -> Vec<Source> {
        let mut sources = Vec::new();
        for name in token.variables() {
            match self.variables.get(&fold(name)) {
                Some(own) => sources.extend(own),
                None => sources.extend(self.prompted.filter(|_| self.is_prompt(name)).map(|process| {
                    Source::identity(self.out.define(process, Kind::Parameter, name).at(token.place).key)
                })),
            }
        }
        sources
    }

    /// Applies a `WHERE` condition.
    pub fn filter(&mut self, rows: &mut Rowset, condition: &[Token]) {
        let place = extent(condition);
        for (reference, _) in references(condition, true, &|_| false) {
            let sources = match reference {
                Reference::Column { name, .. } => self.required(rows, &name.text, name.place),
                Reference::Variable(token) => self.variable(token),
                _ => continue,
            };
            rows.influenced_by(&sources, Role::Filter, Some(place));
        }
    }
}
