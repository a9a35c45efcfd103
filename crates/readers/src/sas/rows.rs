//! What steps do to rows whose columns may be unknown: look one up, keep, drop, rename, stack and join.

use std::collections::BTreeSet;

use lineal_model::{Open, Place, Role, RowColumn, Rowset, Source, Str, fold, same_name};
use rustc_hash::FxHashSet;

use super::codes::{AMBIGUOUS, UNKNOWN};
use super::session::Session;
use super::tokens::{Token, inside, numbered, options, sign_at};

/// The variables that a list such as `a x1-x3 q: b--e` stands for.
#[derive(Default)]
pub struct Names {
    pub names: Vec<Str>,
    /// Whether it may stand for others too.
    pub partial: bool,
    /// Whether a macro variable of unknown value is part of it.
    pub unresolved: bool,
}

impl Names {
    pub fn of(tokens: &[Token], rows: &Rowset) -> Self {
        let (mut list, mut at) = (Self::default(), 0);
        let all = || rows.columns.iter().map(|column| column.name.clone());
        while let Some(token) = tokens.get(at) {
            at += 1;
            let Some(name) = token.name() else { continue };
            let dashes = (0..2).take_while(|more| sign_at(tokens, at + more, '-')).count();
            let last = tokens.get(at + dashes).and_then(Token::name).filter(|_| dashes > 0);
            if token.unresolved {
                (list.partial, list.unresolved) = (true, true);
            } else if token.among("_all_ _numeric_ _character_ _char_") || sign_at(tokens, at, ':') {
                let prefix = if sign_at(tokens, at, ':') { fold(name) } else { Str::default() };
                list.names.extend(all().filter(|own| fold(own).starts_with(prefix.as_str())));
                list.partial |= !rows.open.is_empty();
            } else if let Some(last) = last {
                at += dashes + 1;
                let between = || Some(all().take(rows.position(last)? + 1).skip(rows.position(name)?).collect());
                let range: Option<Vec<Str>> = if dashes == 1 { numbered(name, last) } else { between() };
                list.partial |= range.is_none() || (dashes == 2 && !rows.open.is_empty());
                list.names.extend(range.unwrap_or_else(|| {
                    [name, last].into_iter().filter(|one| !one.contains('&')).map(Str::from).collect()
                }));
            } else if !sign_at(tokens, at, '.') && !token.among("descending notsorted groupformat") {
                list.names.push(name.into());
            }
        }
        list
    }
}

pub fn tidy(mut sources: Vec<Source>) -> Vec<Source> {
    sources.sort_unstable_by_key(|source| (source.key, source.inferred, std::cmp::Reverse(source.role)));
    sources.dedup_by_key(|source| source.key);
    sources
}

pub fn through(sources: &[Source], role: Role) -> Vec<Source> {
    sources.iter().map(|source| source.through(role)).collect()
}

/// A column that the code at `place` computes.
pub fn computed(name: &str, sources: Vec<Source>, place: Place) -> RowColumn {
    RowColumn { name: name.into(), sources, data_type: None, place: Some(place) }
}

/// Adds a column, or its sources to the column of that name.
pub fn add(rows: &mut Rowset, column: RowColumn) {
    match rows.position(&column.name).map(|at| &mut rows.columns[at]) {
        Some(own) if own.sources == column.sources => {}
        Some(own) => {
            own.sources = tidy([own.sources.as_slice(), &column.sources].concat());
            own.place = own.place.or(column.place);
        }
        None => rows.columns.push(column),
    }
}

/// Rows with no columns that read what `rows` read, and are decided by the same.
pub fn emptied(rows: &Rowset) -> Rowset {
    Rowset { influences: rows.influences.clone(), reads: rows.reads.clone(), ..Rowset::default() }
}

/// Rows that have columns of which nothing is known, not even a source.
pub fn opaque(rows: &Rowset) -> Rowset {
    Rowset { open: vec![Open::default()], ..emptied(rows) }
}

pub fn drop_columns(rows: &mut Rowset, names: &[Str]) {
    rows.columns.retain(|column| !names.iter().any(|name| same_name(name, &column.name)));
    rows.open.iter_mut().for_each(|open| open.except.extend_from_slice(names));
}

impl Session<'_> {
    /// The column of this name. If it is not listed, its use here shows that an open side has it.
    pub fn column(&mut self, rows: &Rowset, name: &str, place: Place) -> Option<RowColumn> {
        if let Some(at) = rows.position(name) {
            return Some(rows.columns[at].clone());
        }
        let sides: Vec<&Open> = rows.open.iter().filter(|open| open.admits(name)).collect();
        if sides.iter().filter(|open| open.inferred && !open.objects.is_empty()).count() > 1 {
            let message = format!("{name} could come from several tables of unknown columns, so each is a guess.");
            self.report(AMBIGUOUS.at(place, message));
        }
        self.witness(&sides, name);
        let objects = sides.iter().filter(|_| !self.spread.is_empty()).flat_map(|open| &open.objects);
        self.asked.extend(objects.map(|(object, _)| (*object, name.into())));
        let sources = sides.iter().flat_map(|open| open.sources(name, self.out)).collect();
        (!sides.is_empty()).then(|| RowColumn { name: name.into(), sources: tidy(sources), ..RowColumn::default() })
    }

    /// The sources of a column that the code cannot run without.
    pub fn required(&mut self, rows: &Rowset, name: &str, place: Place) -> Vec<Source> {
        let column = self.column(rows, name, place);
        if column.is_none() && !rows.columns.is_empty() {
            self.report(UNKNOWN.at(place, format!("What is read here has no column {name}.")));
        }
        column.map(|column| column.sources).unwrap_or_default()
    }

    /// The columns of a variable list.
    pub fn listed(&mut self, rows: &Rowset, tokens: &[Token]) -> Vec<RowColumn> {
        let place = super::tokens::extent(tokens);
        let names = Names::of(tokens, rows).names;
        names.iter().map(|name| computed(name, self.required(rows, name, place), place)).collect()
    }

    /// Records that the variables of a list decide the rows, and returns them.
    pub fn decided_by(&mut self, rows: &mut Rowset, tokens: &[Token], role: Role) -> Vec<RowColumn> {
        let columns = self.listed(rows, tokens);
        columns.iter().for_each(|column| rows.influenced_by(&column.sources, role, column.place));
        columns
    }

    /// Notes a column on each table that certainly passes it to these sides.
    fn witness(&mut self, sides: &[&Open], name: &str) {
        let (mut pending, name) = (sides.to_vec(), fold(name));
        while let Some(open) = pending.pop() {
            for &(object, _) in open.objects.iter().filter(|_| !open.inferred && open.admits(&name)) {
                if self.findings.seen.insert((object, name.clone())) {
                    pending.extend(self.passes.get(&object).into_iter().flatten());
                }
            }
        }
    }

    /// The unlisted columns that some program shows these sides to have.
    pub fn known(&mut self, sides: &[Open]) -> BTreeSet<Str> {
        let (mut names, mut visited) = (BTreeSet::new(), FxHashSet::default());
        let mut pending: Vec<(&Open, Vec<&Open>)> = sides.iter().map(|open| (open, Vec::new())).collect();
        while let Some((open, mut path)) = pending.pop() {
            path.extend((!open.except.is_empty()).then_some(open));
            for &(object, _) in open.objects.iter().filter(|(object, _)| visited.insert(*object)) {
                self.findings.asked_seen.insert(object);
                let seen = self.knowledge.seen.get(&object).into_iter().flatten();
                names.extend(seen.filter(|name| path.iter().all(|open| open.admits(name))).cloned());
                pending.extend(self.passes.get(&object).into_iter().flatten().map(|next| (next, path.clone())));
            }
        }
        names
    }

    /// A list that cannot be worked out keeps everything.
    pub fn keep(&mut self, rows: &mut Rowset, tokens: &[Token]) {
        let (list, place) = (Names::of(tokens, rows), super::tokens::extent(tokens));
        let wanted = |column: &RowColumn| list.names.iter().any(|name| same_name(name, &column.name));
        for name in &list.names {
            if rows.position(name).is_none() {
                let column = self.column(rows, name, place);
                rows.columns.extend(column);
            }
        }
        rows.columns.retain(|column| list.unresolved || wanted(column));
        rows.open.retain(|_| list.partial);
    }

    /// Applies pairs such as `old=new`, all at once.
    pub fn rename(&mut self, rows: &mut Rowset, tokens: &[Token]) {
        let (mut old, mut renamed) = (Vec::new(), Vec::new());
        for at in (1..tokens.len().saturating_sub(1)).filter(|&at| tokens[at].is_sign('=')) {
            let ranged =
                at >= 3 && sign_at(tokens, at - 2, '-') && sign_at(tokens, at + 2, '-') && at + 3 < tokens.len();
            let reach = if ranged { 3 } else { 1 };
            let place = super::tokens::extent(&tokens[at - reach..=at + reach]);
            let [from, to] = [&tokens[at - reach..at], &tokens[at + 1..=at + reach]].map(|side| Names::of(side, rows));
            for (from, to) in from.names.into_iter().zip(to.names) {
                if let Some(column) = self.column(rows, &from, place) {
                    self.spans.extend(
                        column
                            .sources
                            .iter()
                            .filter_map(|source| {
                                Some(((fold(&to), source.key), *self.spans.get(&(fold(&from), source.key))?))
                            })
                            .collect::<Vec<_>>(),
                    );
                    renamed.push((
                        rows.position(&from),
                        RowColumn { name: to, place: column.place.or(Some(place)), ..column },
                    ));
                    old.push(from);
                }
            }
        }
        rows.open.iter_mut().for_each(|open| open.except.extend_from_slice(&old));
        for (position, column) in renamed {
            match position {
                Some(at) => rows.columns[at] = column,
                None => rows.columns.push(column),
            }
        }
        // Of two columns that now share a name, one was only declared.
        std::mem::take(&mut rows.columns).into_iter().for_each(|column| add(rows, column));
    }

    /// Applies the options in brackets after a table's name, in SAS's order.
    pub fn apply(&mut self, rows: &mut Rowset, tokens: &[Token]) {
        let given = options(tokens);
        let all = |wanted: &'static str| given.iter().filter(move |(name, _)| name.is(wanted)).map(|(_, value)| *value);
        all("keep").for_each(|list| self.keep(rows, list));
        all("drop").for_each(|list| drop_columns(rows, &Names::of(list, rows).names));
        all("rename").for_each(|pairs| self.rename(rows, inside(pairs)));
        all("where").for_each(|condition| self.filter(rows, inside(condition)));
    }

    /// One after the other, matched by name. A part of unknown columns is guessed to have those of the others.
    pub fn stack(&mut self, parts: Vec<Rowset>) -> Rowset {
        let mut whole = Rowset::default();
        parts.iter().flat_map(|part| &part.columns).for_each(|column| add(&mut whole, column.clone()));
        for part in parts {
            whole.inherit(&part);
            for column in
                whole.columns.iter_mut().filter(|column| !part.open.is_empty() && part.position(&column.name).is_none())
            {
                let sides = part.open.iter().filter(|open| open.admits(&column.name));
                let sources: Vec<Source> = sides.flat_map(|open| open.sources(&column.name, self.out)).collect();
                column.sources.extend(sources.into_iter().map(|source| source.guessed(true)));
                column.sources = tidy(std::mem::take(&mut column.sources));
            }
            for open in part.open {
                whole.open.extend((!whole.open.contains(&open)).then_some(open));
            }
        }
        whole
    }

    /// Side by side. A name that several have takes from all of them if `overlay`, as in `MERGE`, or else from the
    /// first. An unlisted name belongs to the sides that are known to have it, or failing that to any.
    pub fn join(&mut self, mut parts: Vec<Rowset>, overlay: bool) -> Rowset {
        let is_open = |part: &Rowset| part.open.iter().any(|open| !open.objects.is_empty());
        if parts.iter().filter(|part| is_open(part)).count() > 1 {
            let known: Vec<BTreeSet<Str>> = parts.iter().map(|part| self.known(&part.open)).collect();
            let all: BTreeSet<&Str> = known.iter().flatten().collect();
            for (part, own) in parts.iter_mut().zip(&known) {
                for open in &mut part.open {
                    open.except.extend(all.iter().filter(|name| !own.contains(**name)).map(|name| (*name).clone()));
                    open.inferred = true;
                }
            }
        }
        let mut whole = Rowset::default();
        for part in parts {
            whole.inherit(&part);
            for column in part.columns {
                if overlay || whole.position(&column.name).is_none() {
                    add(&mut whole, column);
                }
            }
            whole.open.extend(part.open);
        }
        if overlay {
            // A column that is only declared on one side, as in a template table, gets its values from another.
            let sides = Rowset { open: whole.open.clone(), ..Rowset::default() };
            for column in whole.columns.iter_mut().filter(|column| self.is_declared_only(column)).collect::<Vec<_>>() {
                let open = sides.open.iter().filter(|open| open.admits(&column.name));
                let sources: Vec<Source> = open.flat_map(|open| open.sources(&column.name, self.out)).collect();
                column.sources.extend(sources.into_iter().map(|source| source.guessed(true)));
            }
        }
        whole
    }

    fn is_declared_only(&self, column: &RowColumn) -> bool {
        column.sources.iter().all(|source| self.blank.contains(&source.key))
    }
}
