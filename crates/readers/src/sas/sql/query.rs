//! SAS's own dialect of `SELECT`, whose tables carry options and may be WORK tables, maps or databases at once.

use lineal_model::{Role, RowColumn, Rowset, Source, Str, same_name};

use super::Connections;
use crate::sas::codes::{SYNTAX, UNKNOWN};
use crate::sas::expression::{Reference, references};
use crate::sas::rows::{add, computed, opaque, through, tidy};
use crate::sas::session::Session;
use crate::sas::tokens::{
    Class, DEPTH_LIMIT, Dataset, Token, after, commas, cut, extent, group, outer, sign_at, split, word_at,
};

const JOINS: &str = "join inner left right full cross natural outer";

/// The names that an expression can see.
#[derive(Default)]
pub struct Scope<'s> {
    pub tables: Vec<(Str, Rowset)>,
    /// All the tables, joined.
    pub rows: Rowset,
    pub selected: Rowset,
    /// Whether a bare name means an item of the `SELECT` first, as it does after `GROUP BY`.
    pub prefers_selected: bool,
    pub outer: Option<&'s Scope<'s>>,
}

pub struct Queries<'q, 'a> {
    pub session: &'q mut Session<'a>,
    pub connections: &'q Connections,
    pub depth: usize,
}

impl Queries<'_, '_> {
    /// A `SELECT`, or several with set operators between them.
    pub fn query(&mut self, tokens: &[Token], scope: Option<&Scope>) -> Rowset {
        if self.depth > DEPTH_LIMIT {
            self.session.report(SYNTAX.at(extent(tokens), "This query nests too deeply to be read."));
            return opaque(&Rowset::default());
        }
        self.depth += 1;
        let (mut whole, mut rest, mut operator) = (None::<Rowset>, tokens, &tokens[..0]);
        loop {
            let is_operator = |&(at, token): &(usize, &Token)| {
                token.among("union except intersect") || (token.is("outer") && word_at(rest, at + 1, "union"))
            };
            let (own, tail) = rest.split_at(outer(rest).find(is_operator).map_or(rest.len(), |(at, _)| at));
            let rows = match group(own) {
                Some((inner, _)) => self.query(inner, scope),
                None => self.select(own, scope),
            };
            whole = Some(match whole {
                Some(left) => self.combine(left, operator, rows),
                None => rows,
            });
            if tail.is_empty() {
                self.depth -= 1;
                return whole.unwrap_or_default();
            }
            let words = "outer union except intersect all corr corresponding distinct";
            (operator, rest) = tail.split_at(tail.iter().take_while(|token| token.among(words)).count());
        }
    }

    fn combine(&mut self, mut left: Rowset, operator: &[Token], mut right: Rowset) -> Rowset {
        let has = |words: &str| operator.iter().any(|token| token.among(words));
        if has("except") {
            left.inherit(&right);
            right.columns.iter().for_each(|column| left.influenced_by(&column.sources, Role::Filter, column.place));
            return left;
        }
        let are_listed = left.open.is_empty() && right.open.is_empty();
        if are_listed && !has("corr corresponding outer") {
            left.inherit(&right);
            for (own, other) in left.columns.iter_mut().zip(right.columns) {
                let spans = other
                    .sources
                    .iter()
                    .filter_map(|source| Some(((lineal_model::fold(&own.name), source.key), other.place?)));
                self.session.spans.extend(spans);
                own.sources = tidy([own.sources.as_slice(), &other.sources].concat());
            }
            return left;
        }
        if are_listed && !has("outer") {
            left.columns.retain(|column| right.position(&column.name).is_some());
            right.columns.retain(|column| left.position(&column.name).is_some());
        }
        self.session.stack(vec![left, right])
    }

    fn select(&mut self, tokens: &[Token], outer_scope: Option<&Scope>) -> Rowset {
        if !word_at(tokens, 0, "select") {
            let place = tokens.first().map(|first| first.place).or(self.session.evidence.place).unwrap_or_default();
            self.session.report(SYNTAX.at(place, "A query was expected here."));
            return opaque(&Rowset::default());
        }
        let is_clause = |&(at, token): &(usize, &Token)| {
            let starts =
                token.among("into from where having") || (token.among("group order") && word_at(tokens, at + 1, "by"));
            at == 0 || (starts && !(tokens[at - 1].is_sign('.') && token.gap.is_none()))
        };
        let starts: Vec<usize> = outer(tokens).filter(is_clause).map(|(at, _)| at).chain([tokens.len()]).collect();
        let clause = |word: &str| {
            starts
                .windows(2)
                .find(|pair| tokens[pair[0]].is(word))
                .map_or(&[][..], |pair| &tokens[pair[0] + 1..pair[1]])
        };

        let (mut scope, mut conditions) = (Scope { outer: outer_scope, ..Scope::default() }, Vec::new());
        self.from(clause("from"), &mut scope.tables, &mut conditions);
        scope.rows = self.session.join(scope.tables.iter().map(|(_, rows)| rows.clone()).collect(), false);
        let mut result = crate::sas::rows::emptied(&scope.rows);
        let list = clause("select");
        for item in commas(after(list, usize::from(word_at(list, 0, "distinct unique all")))) {
            self.item(item, &mut scope, &mut result);
        }
        let mut decide = |condition: &[Token], role: Role, scope: &Scope| {
            let position = condition
                .first()
                .filter(|first| first.class == Class::Number && matches!(role, Role::Group | Role::Sort));
            let sources = match position
                .and_then(|first| scope.selected.columns.get(first.text.parse::<usize>().ok()?.checked_sub(1)?))
            {
                Some(column) => column.sources.clone(),
                None => self.value(condition, scope, &mut result),
            };
            result.influenced_by(&sources, role, Some(extent(condition)));
        };
        conditions.into_iter().for_each(|condition| decide(condition, Role::Join, &scope));
        decide(clause("where"), Role::Filter, &scope);
        scope.prefers_selected = true;
        decide(clause("having"), Role::Filter, &scope);
        for (word, role) in [("group", Role::Group), ("order", Role::Sort)] {
            for key in commas(after(clause(word), 1)) {
                decide(cut(key, |token| token.among("asc desc ascending descending limit")).0, role, &scope);
            }
        }
        Rowset { columns: scope.selected.columns, open: scope.selected.open, ..result }
    }

    fn from<'t>(&mut self, tokens: &'t [Token], tables: &mut Vec<(Str, Rowset)>, conditions: &mut Vec<&'t [Token]>) {
        // LEFT and RIGHT are also functions, so a join's words are taken off the end of what comes before JOIN.
        for mut item in split(tokens, |token| token.is_sign(',') || token.is("join")) {
            while let [rest @ .., last] = item
                && last.among(JOINS)
            {
                item = rest;
            }
            let (source, on) = cut(item, |token| token.is("on"));
            conditions.extend(split(on, |token| token.is("on")));
            let (name, rows, rest) = match (group(source), Dataset::parse(source)) {
                (Some((inner, rest)), _)
                    if inner.iter().find(|token| !token.opens()).is_some_and(|first| first.is("select")) =>
                {
                    (Str::default(), self.query(inner, None), rest)
                }
                (Some((inner, _)), _) if self.depth <= DEPTH_LIMIT => {
                    self.depth += 1;
                    self.from(inner, tables, conditions);
                    self.depth -= 1;
                    continue;
                }
                _ if word_at(source, 0, "connection") && word_at(source, 1, "to") && source.len() > 2 => {
                    let (code, rest) = group(&source[3..]).unwrap_or_default();
                    let rows = self.session.pass_through(&source[2], code, self.connections);
                    let rows = rows.filter(|rows| !rows.columns.is_empty() || !rows.open.is_empty());
                    (Str::default(), rows.unwrap_or_else(|| opaque(&Rowset::default())), rest)
                }
                (_, Some((dataset, rest))) => (dataset.name.clone(), self.session.read(&dataset), rest),
                _ => continue,
            };
            let (rest, mut rows) = (after(rest, usize::from(word_at(rest, 0, "as"))), rows);
            if let Some((list, _)) = group(after(rest, 1)) {
                match sign_at(list, 1, '=') {
                    true => self.session.apply(&mut rows, list),
                    false => rows
                        .columns
                        .iter_mut()
                        .zip(commas(list))
                        .for_each(|(column, name)| column.name = name[0].text.clone()),
                }
            }
            tables.push((rest.first().and_then(Token::name).map_or(name, Str::from), rows));
        }
    }

    /// One item of the `SELECT` list.
    fn item(&mut self, item: &[Token], scope: &mut Scope, result: &mut Rowset) {
        if let [.., star] = item
            && star.is_sign('*')
        {
            let table = item
                .len()
                .checked_sub(3)
                .and_then(|at| scope.tables.iter().find(|(alias, _)| same_name(alias, &item[at].text)));
            let rows = table.map_or(&scope.rows, |(_, rows)| rows).clone();
            let earlier = Rowset { open: std::mem::take(&mut scope.selected.open), ..Rowset::default() };
            scope.selected.open =
                self.session.join(vec![earlier, Rowset { open: rows.open, ..Rowset::default() }], false).open;
            for column in rows.columns {
                if scope.selected.position(&column.name).is_none() {
                    add(&mut scope.selected, RowColumn { place: Some(extent(item)), ..column });
                }
            }
            return;
        }
        let (expression, alias) = parts(item);
        let sources = self.value(expression, scope, result);
        let own = match expression {
            [name] | [_, _, name] | [_, _, _, _, name]
                if expression.len() == 1 || sign_at(expression, expression.len() - 2, '.') =>
            {
                Some(name)
            }
            _ => None,
        };
        match alias.or(own) {
            // A macro variable may stand for any columns.
            Some(name) if name.unresolved && alias.is_none() && name.name().is_some() => {
                scope.selected.open.extend(scope.rows.open.iter().cloned().chain([Default::default()]));
                let guess = |column: &RowColumn| RowColumn {
                    sources: column.sources.iter().map(|source| source.guessed(true)).collect(),
                    ..column.clone()
                };
                let others: Vec<RowColumn> = scope
                    .rows
                    .columns
                    .iter()
                    .filter(|column| scope.selected.position(&column.name).is_none())
                    .map(guess)
                    .collect();
                scope.selected.columns.extend(others);
            }
            name => {
                let name = name.and_then(|name| name.name().or(alias.map(|alias| &*alias.text))).unwrap_or_default();
                // SAS keeps the first of two columns that have one name.
                let is_repeat = !name.is_empty() && scope.selected.position(name).is_some();
                scope.selected.columns.push(computed(if is_repeat { "" } else { name }, sources, extent(expression)));
            }
        }
    }

    /// The sources of an expression. What its subqueries read goes to `result`.
    pub fn value(&mut self, tokens: &[Token], scope: &Scope, result: &mut Rowset) -> Vec<Source> {
        let mut sources = Vec::new();
        for (reference, role) in references(tokens, true, &|_| false) {
            let own = match reference {
                Reference::Column { table, name } => self.column(table, name, scope),
                Reference::Calculated(name) => self.session.required(&scope.selected, &name.text, name.place),
                Reference::Variable(token) => self.session.variable(token),
                Reference::Query(query) => {
                    let rows = self.query(query, Some(scope));
                    result.inherit(&rows);
                    // EXISTS uses no value.
                    rows.columns
                        .into_iter()
                        .filter(|_| role != Role::Filter)
                        .flat_map(|column| column.sources)
                        .collect()
                }
                Reference::Element(..) | Reference::List(_) => continue,
            };
            sources.extend(through(&own, role));
        }
        tidy(sources)
    }

    fn column(&mut self, table: Option<&str>, name: &Token, scope: &Scope) -> Vec<Source> {
        let scopes = || std::iter::successors(Some(scope), |scope| scope.outer);
        let qualified =
            table.and_then(|table| scopes().flat_map(|scope| &scope.tables).find(|(alias, _)| same_name(alias, table)));
        if let Some((_, rows)) = qualified {
            return self.session.required(rows, &name.text, name.place);
        }
        let selected = scope.selected.position(&name.text).map(|at| scope.selected.columns[at].sources.clone());
        let is_listed = scope.rows.position(&name.text).is_some();
        let found = selected.clone().filter(|_| scope.prefers_selected && !is_listed).or_else(|| {
            scopes()
                .find_map(|scope| self.session.column(&scope.rows, &name.text, name.place))
                .map(|column| column.sources)
        });
        found.or(selected).unwrap_or_else(|| {
            if !scope.rows.columns.is_empty() && !name.is("user") {
                self.session.report(UNKNOWN.at(name.place, format!("What is read here has no column {}.", name.text)));
            }
            Vec::new()
        })
    }
}

/// The expression and the alias of an item, without `LENGTH=`, `FORMAT=`, `LABEL=` and the like.
fn parts(item: &[Token]) -> (&[Token], Option<&Token>) {
    let (mut end, mut alias, mut cases) = (item.len(), None, 0usize);
    for (at, token) in outer(item) {
        cases = (cases + usize::from(token.is("case"))).saturating_sub(usize::from(token.is("end")));
        let Some(previous) = at.checked_sub(1).map(|at| &item[at]).filter(|_| cases == 0) else { continue };
        let is_complete = match previous.class {
            Class::Sign => previous.closes() || (previous.is_sign('.') && token.gap.is_some()),
            _ => !previous.among("calculated and or not in eq ne gt lt ge le like contains between is as distinct"),
        };
        let is_modifier = token.among("length len format informat label transcode") && !sign_at(item, at + 1, '(');
        if token.is("as") {
            (end, alias) = (end.min(at), item.get(at + 1));
        } else if is_complete && (is_modifier || token.is_text()) {
            end = end.min(at);
        } else if is_complete
            && at + 1 == end
            && token.name().is_some()
            && !token.among("end null missing")
            && !previous.is_sign('.')
        {
            (end, alias) = (at, Some(token));
        }
    }
    (&item[..end], alias)
}
