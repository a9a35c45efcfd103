//! Writes rows to the graph: into stored tables, temporary tables and result sets.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use compact_str::format_compact;
use lineal_model::{Evidence, Key, Kind, Name, Open, Place, Source, Str, fold};
use rustc_hash::FxBuildHasher;

use super::Binder;
use super::codes::UNKNOWN_COLUMN;
use super::rel::{Column, Rel, twin_identity};
use super::scope::Scope;
use super::state::{Slot, SlotKey};
use super::tables::{Home, Table, blank, temporary_origin};
use super::value::{CALLER, Effects, Sources, Value, tidy_sources};

/// What becomes of the values that a temporary table's columns had.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Add,
    Replace,
}

/// One write to a stored table.
#[derive(Clone)]
pub struct Written {
    rows: Rel,
    effects: Effects,
    evidence: Evidence,
}

impl Written {
    /// The same write once a column of the table has been renamed.
    pub fn renamed(mut self, old: &Name, new: &Name) -> Self {
        if let Some(position) = self.rows.position(old) {
            self.rows.columns_mut()[position].rename(new);
        }
        self
    }
}

/// A temporary table or a result set, as one statement fills it.
pub struct Part<'n> {
    pub kind: Kind,
    pub name: &'n str,
    /// Whether it belongs to the code that called this routine.
    pub inherited: bool,
}

impl Binder<'_> {
    /// Writes rows whose columns have the names of the table's.
    pub(super) fn write(&mut self, table: &Table, rows: Rel, mode: Mode) {
        match &table.home {
            Home::Stored { key, inferred, .. } => {
                let evidence = self.evidence().guessed(*inferred);
                let written = Written { rows, effects: self.guarded_effects(), evidence };
                self.store(*key, table, &written, true);
                if self.catalog.renames {
                    self.written.entry(*key).or_default().push(written);
                }
            }
            Home::Temporary(key) => self.write_temporary(key, table, rows, mode),
            Home::Unknown => {}
        }
    }

    /// Gives a stored table that takes the place of another all that was written to that one, if anything was.
    pub(super) fn take_over(&mut self, writes: Vec<Written>, table: &Table) {
        let Home::Stored { key, .. } = table.home else { return };
        writes.iter().for_each(|written| self.store(key, table, written, false));
        self.written.insert(key, writes);
    }

    fn store(&mut self, key: Key, table: &Table, Written { rows, effects, evidence }: &Written, strict: bool) {
        for column in rows.columns().iter().filter(|column| !column.name().text.is_empty()) {
            let listed = table.rel.find(self.wanted(column.name())).and_then(|at| table.rel.columns()[at].value.origin);
            let member = match listed {
                Some(member) => member,
                None if super::text::has_gap(&column.name().text) => continue,
                None if !table.rel.open.is_empty() => self.out.mention(key, Kind::Column, &column.name().text).key,
                None if strict => {
                    self.no_such_column(&table.name, column.name(), column.place);
                    continue;
                }
                None => continue,
            };
            column.value.elements().for_each(|source| self.out.derives(source, member, evidence.at(column.place)));
        }
        for open in &rows.open {
            let except = open.except.iter().chain(rows.columns().iter().map(|column| &column.name().text));
            let inferred = open.inferred || rows.open.len() > 1;
            self.out.pass_through(Open { except: except.cloned().collect(), inferred, ..open.clone() }, key, *evidence);
        }
        for one in &effects.influences {
            self.out.influences(one.key, one.role, key, evidence.at(one.place).guessed(one.inferred));
        }
        effects.reads.iter().for_each(|&read| self.out.feeds(read, key, *evidence));
    }

    pub(super) fn no_such_column(&mut self, table: &str, column: &Name, place: Option<Place>) {
        if self.frame.speculative || super::text::has_gap(&column.text) {
            return;
        }
        let message = format!("{table} has no column {}.", column.text);
        let mut diagnostic = UNKNOWN_COLUMN.at(place.unwrap_or(self.place(self.frame.statement.span)), message);
        diagnostic.element = self.frame.subject;
        self.out.report(diagnostic);
    }

    /// Writes the columns of a stored object: as its definition, or only as a mention.
    pub(super) fn state_columns(&mut self, key: Key, rel: &Rel, define: bool) {
        let known = rel.unlisted.as_ref().map_or(usize::MAX, |unlisted| unlisted.start);
        for (position, column) in rel.columns().iter().enumerate() {
            let name = &column.name().text;
            let mut identity = fold(name);
            if column.value.origin != Some(key.child_exact(Kind::Column, &identity)) {
                identity = twin_identity(name);
            }
            if !define {
                self.out.mention_as(key, Kind::Column, name, &identity);
                continue;
            }
            let draft = self.out.define_as(key, Kind::Column, name, &identity);
            draft.at(column.place).typed(column.value.data_type.clone());
            if position < known {
                draft.position(position);
            }
        }
    }

    fn write_temporary(&mut self, key: &SlotKey, table: &Table, mut rows: Rel, mode: Mode) {
        let born = self.frame.scopes[0];
        let mut slot = self.state.get(key).map_or_else(|| Slot { born, ..Slot::default() }, |slot| Slot::clone(slot));
        let mut rel = slot.value.fields.take().map_or_else(|| Rel::opaque(Value::default()), Arc::unwrap_or_clone);
        let mut positions = Vec::with_capacity(rows.columns().len());
        for at in 0..rows.columns().len() {
            let column = &rows.columns()[at];
            let position = rel.find(self.wanted(column.name())).or_else(|| {
                let mut old = self.unlisted([&rel].into_iter(), column.name(), self.frame.statement.span)?;
                old.origin = Some(temporary_origin(key).child(Kind::Column, &column.name().text));
                rel.push(Column::new(column.name().clone(), old, column.place));
                rel.unlisted = rel.unlisted.take().map(|unlisted| unlisted.start..rel.columns().len());
                Some(rel.columns().len() - 1)
            });
            match position {
                Some(position) => {
                    let value = rows.value_mut(at);
                    *value = std::mem::take(value).typed(rel.columns()[position].value.data_type.as_deref());
                }
                None => self.no_such_column(&table.name, column.name(), column.place),
            }
            positions.push(position);
        }
        self.keep(Part { kind: Kind::TempTable, name: &table.name, inherited: self.is_inherited(&slot) }, &mut rows);
        for (position, column) in positions.into_iter().zip(rows.columns()) {
            let Some(value) = position.map(|position| rel.value_mut(position)) else { continue };
            let origin = value.origin;
            match mode {
                Mode::Add => value.merge(&column.value),
                Mode::Replace => value.clone_from(&column.value),
            }
            value.tidy();
            value.origin = origin;
        }
        if !rows.open.is_empty() {
            rel.merge_unlisted(&rows, false);
        }
        for (name, expr) in slot.computed.iter() {
            let value = self.value(expr, &Scope::over(Arc::new(rel.clone()), &Scope::default()));
            if let Some(position) = rel.position(name) {
                *rel.value_mut(position) = value;
            }
        }
        Effects::include(&mut slot.effects, &self.guarded_effects());
        (slot.value.fields, slot.is_table) = (Some(Arc::new(rel)), true);
        self.state.set(key.clone(), slot);
    }

    /// Empties a temporary table. A stored one keeps its lineage, which is that of all its loads.
    pub(super) fn truncate(&mut self, table: &Table) {
        let Home::Temporary(key) = &table.home else { return };
        if let Some(slot) = self.state.get(key) {
            let empty = Slot::rows(blank(&table.rel, Some(key)), Rc::default(), slot.born);
            self.state.set(key.clone(), Slot { computed: slot.computed.clone(), ..empty });
        }
    }

    /// Makes an element of each column that the current statement fills, and lets the column stand for that element.
    ///
    /// A routine's own elements serve all its calls. A column whose value depends on the caller gets an element
    /// under the calling statement instead, so that no path leads from one call's arguments to another's results.
    pub(super) fn keep(&mut self, part: Part, rows: &mut Rel) {
        let is_result = part.kind == Kind::ResultSet;
        let kind = if is_result { Kind::ResultColumn } else { Kind::TempColumn };
        let mut parents: [Option<Key>; 2] = [None; 2];
        if is_result && self.frame.site.is_none() {
            parents[0] = Some(self.part(&part, false));
        }
        for position in 0..rows.columns().len() {
            let column = &rows.columns()[position];
            let depends = part.inherited || self.frame.particular || column.value.depends_on_caller();
            let particular = self.frame.site.is_some() && depends;
            if column.value.elements().next().is_none() && (particular || !is_result) {
                continue;
            }
            let parent = *parents[usize::from(particular)].get_or_insert_with(|| self.part(&part, particular));
            let label = column.label(position);
            let identity = match rows.position(column.name()) {
                Some(first) if first < position => format_compact!("{}:{}", fold(&label), position + 1),
                _ => fold(&label),
            };
            let draft = self.out.define_as(parent, kind, &label, &identity);
            let member = draft.at(column.place).typed(column.value.data_type.clone()).position(position).key;
            let evidence = self.evidence().at(column.place);
            let mut stored = self.behind.get(&member).cloned().unwrap_or_default();
            for source in column.value.elements().filter(|source| source.key != member) {
                self.out.derives(source, member, evidence);
                let behind = self.behind.get(&source.key).map_or(std::slice::from_ref(&source), |behind| behind);
                stored.extend(behind.iter().map(|one| one.guessed(source.inferred || evidence.inferred)));
            }
            tidy_sources(&mut stored);
            self.behind.insert(member, stored);
            let caller = particular.then_some(CALLER);
            rows.value_mut(position).sources =
                [Source::identity(member)].into_iter().chain(caller).collect::<Sources>();
        }
        if let (Some(parent), None) = (parents[0], self.frame.site) {
            let (evidence, statement) = (self.evidence(), self.place(self.frame.statement.span));
            let is_own = |place| is_result || super::holds(statement, place);
            for one in self.snapshot().influences.iter().filter(|one| one.place.is_some_and(is_own)) {
                self.out.influences(one.key, one.role, parent, evidence.at(one.place).guessed(one.inferred));
            }
        }
    }

    fn part(&mut self, part: &Part, particular: bool) -> Key {
        let (via, span) = (self.via(), self.frame.statement.span);
        let (mut parent, mut name, mut identity) = (via, Str::from(part.name), fold(part.name));
        if let Some(site) = self.frame.site.filter(|_| particular) {
            if let Some(routine) = &self.frame.routine {
                name = format_compact!("{name} of {}", routine.name);
            }
            (parent, identity) =
                (site.parent, format_compact!("{:x}", FxBuildHasher.hash_one((site.tag, via, identity))));
        } else if let (Kind::ResultSet, Some((number, _))) = (part.kind, self.frame.steps.get(&span.start)) {
            (parent, identity) = (self.frame.owner, format_compact!("{number}"));
        }
        let place = self.place(span);
        self.out.define_as(parent, part.kind, &name, &identity).at(place).key
    }
}
