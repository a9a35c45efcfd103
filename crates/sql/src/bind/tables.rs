//! What the name of a table stands for, and which columns it has.

use std::sync::Arc;

use lineal_model::{Fragment, Key, Kind, ObjectName, Open, Resolved, Span, Str, fold, same_name};
use rustc_hash::FxHashSet;

use super::codes::DYNAMIC_SQL;
use super::rel::{Column, Rel};
use super::scope::{Range, Scope};
use super::state::{Slot, SlotKey, TABLES};
use super::text::has_gap;
use super::value::{CALLER, Value};
use super::{Binder, deeper};
use crate::catalog::{What, is_temporary};
use crate::syntax::{Expr, ObjectRef};

#[derive(Clone, PartialEq)]
pub enum Home {
    Stored {
        key: Key,
        definition: Option<usize>,
        inferred: bool,
    },
    Temporary(SlotKey),
    /// Its name is known only at run time.
    Unknown,
}

/// A table as one statement sees it.
#[derive(Clone)]
pub struct Table {
    pub home: Home,
    pub name: Str,
    pub rel: Arc<Rel>,
}

impl Table {
    fn unknown() -> Self {
        Self { home: Home::Unknown, name: Str::default(), rel: Arc::new(Rel::opaque(Value::default())) }
    }

    pub fn range(&self) -> Range {
        Range { alias: self.name.clone(), rel: self.rel.clone(), table: Some(self.clone()), ..Range::default() }
    }
}

/// The columns of a definition, each with itself as its source.
pub struct Shape {
    rel: Arc<Rel>,
    /// Whether it depends on a circle of definitions. Other shapes take such a one to have unknown columns, so that
    /// none depends on where the circle was entered.
    tangled: bool,
}

pub struct Shaping {
    definition: usize,
    /// The definitions that are waiting for this one.
    pending: FxHashSet<usize>,
    tangled: bool,
}

/// The key that stands for a temporary table in the origins of its columns. No element has it.
pub fn temporary_origin(key: &SlotKey) -> Key {
    Key::ROOT.child_exact(Kind::TempTable, &key.1)
}

/// The columns of `rel` with no rows in them. They are those of the temporary table `home`, if there is one.
pub fn blank(rel: &Rel, home: Option<&SlotKey>) -> Rel {
    let column = |column: &Column| {
        let origin = home.map(|home| temporary_origin(home).child(Kind::Column, &column.name().text));
        let mut column = column.clone();
        column.value = Value { origin, ..Value::null(column.value.data_type.take()) };
        column
    };
    let mut blank: Rel = rel.columns().iter().map(column).collect();
    if rel.unlisted.is_some() {
        (blank.unlisted, blank.rest) = (rel.unlisted.clone(), Some(Value::default()));
    }
    blank
}

impl Binder<'_> {
    /// The definition that a name stands for, if it has one.
    pub(super) fn find(&mut self, name: &ObjectName, kind: Kind, span: Span) -> Option<Resolved> {
        let place = self.place(span);
        let found = self.catalog.directory().find(&self.frame.connection, name, kind, place, self.out)?;
        Some(self.catalog.behind_synonyms(found, kind, place, self.out))
    }

    pub(super) fn resolve(&mut self, name: &ObjectName, kind: Kind, span: Span) -> Resolved {
        let place = self.place(span);
        let found = self.catalog.directory().resolve(&self.frame.connection, name, kind, place, self.out);
        self.catalog.behind_synonyms(found, kind, place, self.out)
    }

    /// The text of a name that an expression holds, if it can be only one.
    pub(super) fn name_in(&mut self, expr: &Expr) -> Option<Str> {
        let value = self.folded(expr);
        self.frame.particular |= value.depends_on_caller();
        match value.texts.known() {
            [only] => Some(only.as_str().into()),
            _ => None,
        }
    }

    /// The value of an expression that reads no row, with the texts that it can be.
    pub(super) fn folded(&mut self, expr: &Expr) -> Value {
        let folding = std::mem::replace(&mut self.folding, true);
        let value = self.value(expr, &Scope::default());
        self.folding = folding;
        value
    }

    /// From here on the code sees this target, whichever the catalog has for the synonym.
    pub(super) fn create_synonym(&mut self, name: &ObjectRef, target: &ObjectRef) {
        let Some((own, target)) = self.spelt(name).zip(self.spelt(target)) else { return };
        let found = self.as_named(&own, name.span);
        let is_synonym = |index| matches!(self.catalog.definition(index).what, What::Synonym(_));
        if !found.inferred && found.declaration.is_none_or(is_synonym) {
            self.synonyms.insert(found.key, (self.frame.connection.clone(), target));
        }
    }

    /// What a name stands for before any synonym is followed. Its use is not recorded.
    fn as_named(&self, name: &ObjectName, span: Span) -> Resolved {
        let (connection, place) = (&self.frame.connection, self.place(span));
        self.catalog.directory().resolve(connection, name, Kind::Table, place, &mut Fragment::default())
    }

    /// The table behind a synonym that this run has made.
    fn behind_own_synonym(&mut self, name: &ObjectName, span: Span) -> Option<Resolved> {
        if self.synonyms.is_empty() {
            return None;
        }
        let ((connection, target), place) = (self.synonyms.get(&self.as_named(name, span).key)?, self.place(span));
        let found = self.catalog.directory().resolve(connection, target, Kind::Table, place, self.out);
        Some(self.catalog.behind_synonyms(found, Kind::Table, place, self.out))
    }

    /// The name as far as it follows from constants. `None`, which is reported, if its last part does not.
    pub(super) fn spelt(&mut self, object: &ObjectRef) -> Option<ObjectName> {
        let mut name = match &object.computed {
            None => object.name.clone(),
            Some(expr) => {
                let value = self.folded(expr);
                self.frame.particular |= value.depends_on_caller();
                ObjectName::parse(value.texts.known().first().map_or("", String::as_str))
            }
        };
        if name.name.text.is_empty() || has_gap(&name.name.text) {
            self.report(DYNAMIC_SQL, object.span, "The name of this object is known only at run time.");
            return None;
        }
        for part in [&mut name.server, &mut name.database, &mut name.schema] {
            part.take_if(|part| has_gap(&part.text));
        }
        Some(name)
    }

    pub(super) fn table(&mut self, object: &ObjectRef) -> Table {
        let table = match (&object.computed, self.frame.dynamic) {
            (None, false) => self.named_table(&object.name, object.span),
            _ => match self.spelt(object) {
                Some(name) => self.named_table(&name, object.span),
                None => Table::unknown(),
            },
        };
        if self.folding {
            self.frame.statement.tables.push(table.clone());
        }
        table
    }

    pub(super) fn named_table(&mut self, name: &ObjectName, span: Span) -> Table {
        if let Some(fired) = self.frame.trigger.as_ref().filter(|_| name.schema.is_none()) {
            let aliases = fired.aliases.iter().map(|alias| alias.text.as_str());
            let standard = ["inserted", "deleted"].into_iter().filter(|_| self.dialect.transact);
            if aliases.chain(standard).any(|alias| same_name(alias, &name.name.text)) {
                return fired.table.clone();
            }
        }
        // A trigger's function on its own cannot know which table a transition table stands for.
        let is_unfired = self.frame.trigger.is_none()
            && self.frame.routine.as_ref().is_some_and(|routine| routine.is_for_triggers());
        if is_unfired && name.schema.is_none() && self.catalog.is_transition(&name.name.text) {
            return Table::unknown();
        }
        if let Some(key) = self.temporary(name, span) {
            self.refresh_view(&key, &mut FxHashSet::default());
            return self.temporary_table(key, &name.name.text);
        }
        self.stored_table(name, span)
    }

    pub(super) fn stored_table(&mut self, name: &ObjectName, span: Span) -> Table {
        let Resolved { key, declaration, inferred } = self
            .system_table(name, span)
            .or_else(|| self.behind_own_synonym(name, span))
            .unwrap_or_else(|| self.resolve(name, Kind::Table, span));
        let mut rel = match (self.reshaped.get(&key).cloned(), declaration) {
            (Some(rel), _) => {
                self.state_columns(key, &rel, false);
                rel
            }
            (None, Some(index)) => self.shape(index),
            (None, None) => Arc::new(Rel::open(Open::of(key))),
        };
        if inferred {
            let rel = Arc::make_mut(&mut rel);
            rel.update(Value::guessed);
            rel.open.iter_mut().for_each(|open| open.inferred = true);
        }
        Table { home: Home::Stored { key, definition: declaration, inferred }, name: name.name.text.clone(), rel }
    }

    /// A table in one of the server's own databases. Its use is not recorded, or a definition of the same name that
    /// names no database would be taken to be in that one.
    fn system_table(&mut self, name: &ObjectName, span: Span) -> Option<Resolved> {
        let database = &name.schema.as_ref()?.text;
        self.dialect.system_databases.iter().find(|system| same_name(system, database))?;
        let (connection, place) = (&self.frame.connection, self.place(span));
        let found = self.catalog.directory().find(connection, name, Kind::Table, place, &mut Fragment::default());
        found.or_else(|| {
            let platform = connection.platform;
            let home = self.out.mention(Key::ROOT, Kind::Database, database).detail("platform", platform.name()).key;
            let key = self.out.mention_as(home, Kind::Table, &name.name.text, &platform.identity(&name.name)).key;
            Some(Resolved { key, declaration: None, inferred: false })
        })
    }

    pub(super) fn temporary_table(&self, key: SlotKey, name: &str) -> Table {
        let slot = self.state.get(&key);
        let rel = slot.and_then(|slot| slot.value.fields.clone());
        let mut rel =
            rel.unwrap_or_else(|| Arc::new(Rel::opaque(slot.map(|slot| slot.value.clone()).unwrap_or_default())));
        if slot.is_some_and(|slot| self.is_inherited(slot)) {
            Arc::make_mut(&mut rel).update(|value| Value { origin: value.origin, ..value.with(&[CALLER]) });
        }
        Table { home: Home::Temporary(key), name: name.into(), rel }
    }

    /// The slot that a temporary table of this name has, or would have.
    pub(super) fn temporary_key(&self, name: &ObjectName) -> SlotKey {
        let own = &name.name.text;
        let is_session = |schema: &str| ["temp", "session"].iter().any(|one| one.eq_ignore_ascii_case(schema));
        match &name.schema {
            _ if own.starts_with('@') => self.variable_key(own).unwrap_or_else(|| self.own_key(own)),
            Some(schema) if !is_temporary(name) && !is_session(&schema.text) => {
                (TABLES, fold(&compact_str::format_compact!("{}.{own}", schema.text)))
            }
            _ => (TABLES, fold(own)),
        }
    }

    /// The slot of the temporary table that a name stands for, if it is one.
    fn temporary(&mut self, name: &ObjectName, span: Span) -> Option<SlotKey> {
        let key = self.temporary_key(name);
        if self.state.get(&key).is_some() {
            return Some(key);
        }
        let Some(index) = self.temporary_definition(name, span) else { return is_temporary(name).then_some(key) };
        let mut rel = blank(&self.shape(index), Some(&key));
        if self.shaping.is_none() {
            // The caller may have made it with other columns.
            rel.rest = Some(Value::default());
        }
        self.state.set(key.clone(), Slot::rows(rel, Default::default(), self.frame.scopes[0]));
        Some(key)
    }

    /// The definition of a temporary table that this run has not seen made: one that a caller makes, a global one, or
    /// one that comes before the definition whose shape is wanted.
    fn temporary_definition(&mut self, name: &ObjectName, span: Span) -> Option<usize> {
        let catalog = self.catalog;
        let all = catalog.temporaries(&fold(&name.name.text));
        let (code, platform) = (&self.frame.code, self.frame.connection.platform);
        let is_earlier = |&index: &usize| {
            let definition = catalog.definition(index);
            definition.is_in(code) && definition.span.end <= span.start
        };
        let fits = name.schema.is_none() || is_temporary(name) || self.dialect.qualified_temporaries;
        if all.is_empty() || !fits {
            return None;
        }
        if self.shaping.is_some() {
            return all.iter().copied().rfind(is_earlier);
        }
        let own = self.frame.routine.as_ref().map(|routine| routine.span);
        let is_foreign = |&index: &usize| {
            let definition = catalog.definition(index);
            let is_own = definition.is_in(code) && own.is_none_or(|own| own.cover(definition.span) == own);
            let is_global = matches!(definition.what, What::Table(create) if create.query.is_none());
            definition.connection.platform == platform && !is_own && (own.is_some() || is_global)
        };
        let is_local = name.name.text.starts_with(['#', '@']) && !name.name.text.starts_with("##");
        let index = all.iter().copied().take_while(|_| !is_local).find(is_foreign)?;
        self.find(name, Kind::Table, span).is_none().then_some(index)
    }

    /// Records that the current statement reads a table.
    pub(super) fn read(&mut self, table: &Table) {
        match &table.home {
            Home::Stored { key, .. } => self.effects.reads.push(*key),
            Home::Temporary(key) => self.state.get(key).into_iter().for_each(|slot| self.effects.add(&slot.effects)),
            Home::Unknown => {}
        }
    }

    pub(super) fn data_file(&mut self, path: &str, span: Span) -> Option<Key> {
        if path.is_empty() || has_gap(path) {
            self.report(DYNAMIC_SQL, span, "The path of this file is known only at run time.");
            return None;
        }
        Some(self.catalog.directory().file(path, self.out).key)
    }

    /// The columns of a definition. They are worked out when first wanted, whatever the order of the files.
    pub(super) fn shape(&mut self, mut index: usize) -> Arc<Rel> {
        let catalog = self.catalog;
        let key = catalog.key(index);
        let unknown = || Arc::new(key.map_or_else(|| Rel::opaque(Value::default()), |key| Rel::open(Open::of(key))));
        if let Some(shaping) = &mut self.shaping {
            if key.is_some() && key == catalog.key(shaping.definition) {
                // A table that is rebuilt from itself reads what it was before.
                let Some(earlier) = catalog.definition(shaping.definition).earlier else { return unknown() };
                index = earlier;
            }
            if shaping.pending.contains(&index) {
                shaping.tangled = true;
                return unknown();
            }
        }
        let cell = &catalog.definition(index).shape;
        // Two threads may both work it out, with the same result. Waiting instead could lock them on a circle.
        let shape = cell.get().unwrap_or_else(|| {
            let shape = deeper(|| self.work_out_shape(index));
            cell.get_or_init(|| shape)
        });
        match &mut self.shaping {
            Some(shaping) if shape.tangled => {
                shaping.tangled = true;
                unknown()
            }
            _ => shape.rel.clone(),
        }
    }

    fn work_out_shape(&mut self, index: usize) -> Shape {
        let mut pending = self.shaping.as_mut().map(|own| std::mem::take(&mut own.pending)).unwrap_or_default();
        pending.insert(index);
        let mut scratch = Fragment::default();
        let mut binder = Binder::of_definition(self.catalog, index, &mut scratch);
        binder.shaping = Some(Shaping { definition: index, pending, tangled: false });
        let key = self.catalog.key(index).unwrap_or(Key::ROOT);
        let rel = binder.defined_columns(index).stored(key, binder.frame.connection.platform);
        let shaping = binder.shaping.take();
        let tangled = shaping.as_ref().is_some_and(|shaping| shaping.tangled);
        if let Some((own, mut done)) = self.shaping.as_mut().zip(shaping) {
            done.pending.remove(&index);
            own.pending = done.pending;
        }
        Shape { rel: Arc::new(rel), tangled }
    }
}
