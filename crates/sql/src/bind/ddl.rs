//! Definitions of tables and views, and changes to them.

use std::rc::Rc;
use std::sync::Arc;

use lineal_model::{Evidence, Key, Kind, Name, ObjectName, Span};

use super::Binder;
use super::rel::{Column, Rel};
use super::scope::Scope;
use super::state::{Slot, TABLES};
use super::tables::{Home, Table, blank};
use super::value::Value;
use super::write::Mode;
use crate::Script;
use crate::catalog::{What, beside, is_temporary};
use crate::syntax::{Alteration, ColumnDefinition, CreateTable, CreateView, Expr, ObjectRef, Query};

/// The computed ones among these columns.
pub fn formulas(columns: &[ColumnDefinition]) -> Rc<[(Name, Expr)]> {
    columns.iter().filter_map(|one| Some((one.name.name.clone(), one.computed.clone()?))).collect()
}

impl Binder<'_> {
    /// Empty columns. Their places are in `script`, or else in the current code.
    pub(super) fn listed_columns(&self, columns: &[ColumnDefinition], script: Option<&Script>) -> Rel {
        let code = script.map_or(&self.frame.code, |script| &script.code);
        let column = |one: &ColumnDefinition| {
            let mut column =
                Column::new(one.name.name.clone(), Value::null(one.data_type.clone()), code.place(one.span));
            column.automatic = one.automatic || one.computed.is_some();
            column.invisible = one.invisible;
            column
        };
        columns.iter().map(column).collect()
    }

    /// The columns that a `CREATE TABLE` gives, with what its query puts in them.
    fn created(&mut self, create: &CreateTable) -> Rel {
        let listed = self.listed_columns(&create.columns, None);
        if let Some(query) = &create.query {
            let rows = self.query(query, &Scope::default());
            let names: Vec<_> = create.columns.iter().map(|column| column.name.clone()).collect();
            // MySQL's list adds columns to those of the query, where any other renames them.
            let mut rows = match self.dialect.listed_columns_add {
                true => {
                    let mut all = listed;
                    all.merge_by_name(&rows);
                    return all;
                }
                false => self.renamed(rows, &names),
            };
            for (position, column) in create.columns.iter().enumerate().take(rows.columns().len()) {
                let value = rows.value_mut(position);
                *value = std::mem::take(value).typed(column.data_type.as_deref());
            }
            return if create.empty { blank(&rows, None) } else { rows };
        }
        let mut rel = create.like.as_ref().map(|like| blank(&self.table(like).rel, None)).unwrap_or_default();
        listed.columns().iter().for_each(|column| rel.push(column.clone()));
        if rel.columns().is_empty() {
            rel.push_unlisted();
        }
        rel
    }

    /// The columns of a definition once it has been altered. Only their names and types count.
    pub(super) fn defined_columns(&mut self, index: usize) -> Rel {
        let definition = self.catalog.definition(index);
        let mut rel = match &definition.what {
            What::Listed(columns) if !columns.is_empty() => {
                let column = |one: &lineal_model::RowColumn| {
                    Column::new(Name::quoted(&one.name), Value::null(one.data_type.clone()), one.place)
                };
                columns.iter().map(column).collect()
            }
            What::Table(create) => self.created(create),
            What::Into(query) => self.query(query, &Scope::default()),
            What::View { columns, query } => {
                let rel = self.query(query, &Scope::default());
                self.renamed(rel, columns)
            }
            What::Renamed(old) => {
                // The table may have had other columns before this one took its name.
                let mut rel = Rel::clone(&self.named_table(old, definition.span).rel);
                rel.rest = Some(Value::default());
                rel
            }
            What::Listed(_) | What::Routine { .. } | What::Synonym(_) => Rel::opaque(Value::default()),
        };
        definition.alterations.iter().for_each(|(script, change)| self.reshape(&mut rel, change, Some(script)));
        rel
    }

    pub(super) fn reshape(&self, rel: &mut Rel, change: &Alteration, script: Option<&Script>) {
        match change {
            Alteration::AddColumns(columns) => {
                for column in self.listed_columns(columns, script).columns() {
                    if rel.position(column.name()).is_none() {
                        rel.push(column.clone());
                    }
                }
            }
            Alteration::ChangeColumn(column) => {
                if let Some(position) = rel.position(&column.name.name).filter(|_| column.data_type.is_some()) {
                    rel.value_mut(position).data_type.clone_from(&column.data_type);
                }
            }
            Alteration::DropColumns(names) => {
                for name in names {
                    let Some(position) = rel.position(&name.name) else { continue };
                    rel.columns_mut().remove(position);
                    let shifted = |at: usize| at - usize::from(at > position);
                    rel.unlisted = rel.unlisted.take().map(|unlisted| shifted(unlisted.start)..shifted(unlisted.end));
                }
            }
            Alteration::RenameColumn(old, new) => {
                if let Some(position) = rel.position(&old.name) {
                    rel.columns_mut()[position] = rel.columns()[position].clone().named(&new.name);
                }
            }
            Alteration::Rename(_) | Alteration::Swap(_) | Alteration::SwitchTo(_) => {}
        }
    }

    /// Writes a table's columns, and the lineage that its definition holds. What fills it is a statement's.
    pub(super) fn define_table(&mut self, index: usize, key: Key) {
        let (rel, definition) = (self.shape(index), self.catalog.definition(index));
        self.state_columns(key, &rel, true);
        let table = self.own_table(index, key, rel);
        if let What::Table(create) = definition.what {
            self.computed_columns(&table, &create.columns);
            if let Some(file) = create.location.as_ref().and_then(|path| self.data_file(path, definition.span)) {
                self.out.feeds(file, key, Evidence::new(key, self.frame.code.place(definition.span)));
            }
        }
        for (script, change) in &definition.alterations {
            if let Alteration::AddColumns(columns) = change {
                self.frame.code = script.code.clone();
                self.computed_columns(&table, columns);
            }
        }
    }

    fn own_table(&self, index: usize, key: Key, rel: Arc<Rel>) -> Table {
        let name = self.catalog.directory().declaration(index).name.name.text.clone();
        Table { home: Home::Stored { key, definition: None, inferred: false }, name, rel }
    }

    fn computed_columns(&mut self, table: &Table, columns: &[ColumnDefinition]) {
        let scope = Scope { ranges: vec![table.range()], ..Scope::default() };
        let column = |one: &ColumnDefinition| {
            let expr = one.computed.as_ref().filter(|_| table.rel.position(&one.name.name).is_some())?;
            Some(Column::new(one.name.name.clone(), self.value(expr, &scope), self.place(expr.span)))
        };
        let rows: Rel = columns.iter().filter_map(column).collect();
        if !rows.columns().is_empty() {
            self.write(table, rows, Mode::Add);
        }
    }

    /// Writes a view's columns and lineage. One whose definition is outranked by a list of columns fills those.
    pub(super) fn define_view(&mut self, index: usize, key: Key, columns: &[crate::syntax::Ident], query: &Query) {
        let rows = self.query(query, &Scope::default());
        let rows = self.renamed(rows, columns);
        let winner = self.catalog.directory().winner(index);
        if winner == index {
            let name = self.own_table(index, key, Arc::default()).name;
            return self.fill_new(key, &name, rows, true);
        }
        let rel = self.shape(winner);
        let rows = self.matched_by_name(&rel, rows);
        self.write(&self.own_table(index, key, rel), rows, Mode::Add);
    }

    /// Gives a stored object the columns of `rows`, and fills them.
    fn fill_new(&mut self, key: Key, name: &str, mut rows: Rel, define: bool) {
        rows.columns_mut().retain(|column| !super::text::has_gap(&column.name().text));
        let rel = Arc::new(rows.stored(key, self.frame.connection.platform));
        self.state_columns(key, &rel, define);
        for (column, stored) in rows.columns_mut().iter_mut().zip(rel.columns()) {
            column.rename(stored.name());
        }
        self.reshaped.insert(key, rel.clone());
        let table = Table { home: Home::Stored { key, definition: None, inferred: false }, name: name.into(), rel };
        self.write(&table, rows, Mode::Add);
    }

    pub(super) fn create_table(&mut self, create: &CreateTable) {
        if create.is_type {
            let layout = match &create.like {
                Some(element) => self.declared(None, Some(element)).layout,
                None => Some(Arc::new(self.listed_columns(&create.columns, None))),
            };
            self.layouts.insert(lineal_model::fold(&create.name.name.name.text), layout);
            return;
        }
        let Some(name) = self.spelt(&create.name) else { return };
        if create.temporary || is_temporary(&name) {
            let rows = self.created(create);
            return self.create_temporary(&name, rows, formulas(&create.columns));
        }
        if create.query.is_some() {
            let rows = self.created(create);
            return self.create_stored(&name, create.name.span, Kind::Table, rows);
        }
        let found = self.resolve(&name, Kind::Table, create.name.span);
        self.written.remove(&found.key);
        self.reshaped.remove(&found.key);
        let definition = found.declaration.map(|index| self.catalog.definition(index));
        let changes = |own: &crate::catalog::Definition| {
            own.is_in(&self.frame.code) && (own.span != self.frame.statement.span || !own.alterations.is_empty())
        };
        if definition.is_none_or(changes) {
            let rel = Arc::new(self.created(create).stored(found.key, self.frame.connection.platform));
            if definition.is_none() {
                self.claim(found.key, Kind::Table);
                self.state_columns(found.key, &rel, true);
            }
            self.reshaped.insert(found.key, rel);
        }
    }

    /// Defines an object that dynamic or embedded SQL makes, of which the catalog knows nothing.
    pub(super) fn claim(&mut self, key: Key, kind: Kind) {
        let place = self.place(self.frame.statement.span);
        if let Some(draft) = self.out.element(key) {
            (draft.defined, draft.kind) = (true, kind);
            draft.at(place);
        }
    }

    pub(super) fn create_view(&mut self, create: &CreateView) {
        let CreateView { name, temporary, columns, query } = create;
        let span = name.span;
        let Some(name) = self.spelt(name) else { return };
        if *temporary || is_temporary(&name) {
            return self.create_temporary_view(&name, create);
        }
        // A view that the catalog has is bound on its own.
        if self.find(&name, Kind::Table, span).is_some() {
            return;
        }
        let rows = self.query(query, &Scope::default());
        let rows = self.renamed(rows, columns);
        self.create_stored(&name, span, Kind::View, rows);
    }

    pub(super) fn select_into(&mut self, object: &ObjectRef, temporary: bool, rows: Rel) {
        match self.spelt(object) {
            Some(name) if temporary || is_temporary(&name) => self.create_temporary(&name, rows, Rc::default()),
            Some(name) => self.create_stored(&name, object.span, Kind::Table, rows),
            None => {}
        }
    }

    fn create_stored(&mut self, name: &ObjectName, span: Span, kind: Kind, rows: Rel) {
        let found = self.resolve(name, Kind::Table, span);
        let is_own = found.declaration.is_none_or(|index| {
            let definition = self.catalog.definition(index);
            definition.is_in(&self.frame.code)
                && definition.span == self.frame.statement.span
                && definition.alterations.is_empty()
        });
        if found.declaration.is_none() {
            self.claim(found.key, kind);
        }
        self.written.remove(&found.key);
        self.fill_new(found.key, &name.name.text, rows, is_own);
    }

    pub(super) fn create_temporary(&mut self, name: &ObjectName, mut rows: Rel, computed: Rc<[(Name, Expr)]>) {
        let own = &name.name.text;
        let key = if own.starts_with('@') { self.own_key(own) } else { self.temporary_key(name) };
        for (position, column) in
            rows.columns_mut().iter_mut().enumerate().filter(|(_, one)| one.name().text.is_empty())
        {
            column.rename(&Name::bare(&column.label(position)));
        }
        self.made_temporaries |= key.0 == TABLES;
        let mut rel = blank(&rows, Some(&key));
        (rel.open, rel.rest) = (std::mem::take(&mut rows.open), rows.rest.take());
        if rel.unlisted.is_some() && rel.open.is_empty() {
            rel.rest.get_or_insert_default();
        }
        self.state.set(key.clone(), Slot { computed, ..Slot::rows(rel, Rc::default(), self.frame.scopes[0]) });
        let table = self.temporary_table(key, own);
        self.write(&table, rows, Mode::Replace);
    }

    pub(super) fn drop_table(&mut self, object: &ObjectRef) {
        let key = self.temporary_key(&object.name);
        if key.0 == TABLES && self.state.get(&key).is_some() {
            self.state.put(key, None);
        }
    }

    pub(super) fn alter_table(&mut self, object: &ObjectRef, change: &Alteration) {
        if let Alteration::Rename(new) = change {
            let Some((old, new)) = self.spelt(object).zip(self.spelt(new)) else { return };
            return self.rename_table(&old, &beside(&old, new));
        }
        if let Alteration::Swap(other) | Alteration::SwitchTo(other) = change {
            let (one, other) = (self.table(object), self.table(other));
            let (writes, others) = (self.writes_of(&one), self.writes_of(&other));
            // Of two tables that are swapped, the one that was just built is what is being published.
            let is_swap = matches!(change, Alteration::Swap(_));
            let (forth, back) = (
                !is_swap || !writes.is_empty() || others.is_empty(),
                is_swap && (!others.is_empty() || writes.is_empty()),
            );
            if forth {
                self.move_rows(&one, writes, &other);
            }
            if back {
                self.move_rows(&other, others, &one);
            }
            return;
        }
        let table = self.table(object);
        let mut rel = Rel::clone(&table.rel);
        self.reshape(&mut rel, change, None);
        match table.home.clone() {
            Home::Temporary(key) => {
                let Some(slot) = self.state.get(&key) else { return };
                let origins = blank(&rel, Some(&key));
                (0..rel.columns().len()).for_each(|at| rel.value_mut(at).origin = origins.columns()[at].value.origin);
                let value = Value { fields: Some(Arc::new(rel)), ..Value::default() };
                self.state.set(key, Slot { value, ..Slot::clone(slot) });
            }
            Home::Stored { key, definition, .. } if definition.is_none() || self.reshaped.contains_key(&key) => {
                let rel = Arc::new(rel.stored(key, self.frame.connection.platform));
                let altered = Table { rel: rel.clone(), ..table.clone() };
                if let Alteration::RenameColumn(old, new) = change {
                    self.state_columns(key, &rel, false);
                    let writes =
                        self.writes_of(&table).into_iter().map(|written| written.renamed(&old.name, &new.name));
                    self.take_over(writes.collect(), &altered);
                }
                if let (Alteration::AddColumns(columns), None) = (change, definition) {
                    self.state_columns(key, &rel, false);
                    self.computed_columns(&altered, columns);
                }
                self.reshaped.insert(key, rel);
            }
            Home::Stored { .. } | Home::Unknown => {}
        }
    }

    pub(super) fn rename_table(&mut self, old: &ObjectName, new: &ObjectName) {
        let span = self.frame.statement.span;
        if [old, new].iter().any(|name| super::text::has_gap(&name.to_string())) {
            return;
        }
        let from = self.named_table(old, span);
        if let Home::Temporary(key) = from.home {
            let slot = self.state.get(&key).cloned();
            self.state.put(key, None);
            return self.state.put(self.temporary_key(new), slot);
        }
        let mut to = self.named_table(new, span);
        if let (Home::Stored { key, .. }, None) = (&to.home, &from.rel.unlisted) {
            to.rel = Arc::new(from.rel.stored(*key, self.frame.connection.platform));
            self.state_columns(*key, &to.rel, false);
            self.reshaped.insert(*key, to.rel.clone());
        }
        let writes = self.writes_of(&from);
        self.move_rows(&from, writes, &to);
    }

    fn writes_of(&mut self, table: &Table) -> Vec<super::write::Written> {
        match &table.home {
            Home::Stored { key, .. } => self.written.remove(key).unwrap_or_default(),
            _ => Vec::new(),
        }
    }

    /// The rows of one table become those of another. If this run wrote them, they keep the sources that they had.
    fn move_rows(&mut self, from: &Table, writes: Vec<super::write::Written>, to: &Table) {
        self.effects = Default::default();
        self.read(from);
        let mut rows = match writes.is_empty() {
            true => self.matched_by_name(&to.rel, Rel::clone(&from.rel)),
            false => Rel::default(),
        };
        rows.columns_mut().iter_mut().for_each(|column| column.place = None);
        self.write(to, rows, Mode::Add);
        self.writes_of(to);
        self.take_over(writes, to);
    }
}
