//! Variables, records and cursors.

use std::rc::Rc;
use std::sync::Arc;

use compact_str::format_compact;
use lineal_model::{Kind, Name, Span, Str, fold, same_name};

use super::Binder;
use super::expr::single;
use super::rel::{Column, Rel};
use super::scope::Scope;
use super::state::{SESSION, Slot, SlotKey};
use super::tables::blank;
use super::value::{CALLER, Effects, Value};
use super::write::Mode;
use crate::syntax::{Argument, Expr, ExprKind, Ident, ObjectRef, Parameter, Path, Rows};

/// A cursor that has been declared. Its query is bound when it is opened.
pub struct Cursor {
    parameters: Vec<Parameter>,
    rows: Rows,
}

/// The variable or field that an argument is, so that a call can assign to it.
pub fn assignable(expr: &Expr) -> Option<Path> {
    match &expr.kind {
        ExprKind::Name(path) => Some(path.clone()),
        ExprKind::Variable(name) => Some(smallvec::smallvec![Name::bare(name)]),
        ExprKind::Placeholder(position) => Some(smallvec::smallvec![Name::bare(&placeholder_name(*position as usize))]),
        _ => None,
    }
}

/// The variable that holds a `?` of embedded SQL.
pub fn placeholder_name(position: usize) -> Str {
    format_compact!("?{position}")
}

impl Binder<'_> {
    /// The keys that a variable of this name could have, the nearest first.
    pub(super) fn keys(&self, name: &str) -> impl Iterator<Item = SlotKey> + '_ {
        let name = fold(name);
        self.frame.scopes.iter().chain(&[SESSION]).map(move |&scope| (scope, name.clone()))
    }

    pub(super) fn variable_key(&self, name: &str) -> Option<SlotKey> {
        if self.state.is_empty() { None } else { self.keys(name).find(|key| self.state.get(key).is_some()) }
    }

    pub(super) fn own_key(&self, name: &str) -> SlotKey {
        let is_shared = self.dialect.session_variables && name.starts_with('@');
        (if is_shared { SESSION } else { self.frame.scopes[0] }, fold(name))
    }

    pub(super) fn has_variable(&self, name: &str) -> bool {
        self.variable_key(name).is_some()
    }

    /// Whether a slot came from the code that called this routine.
    pub(super) fn is_inherited(&self, slot: &Slot) -> bool {
        self.frame.site.is_some_and(|site| slot.born < site.entry)
    }

    /// What a slot holds.
    pub(super) fn held(&self, slot: &Slot) -> Value {
        match self.is_inherited(slot) {
            true => Value { origin: None, ..slot.value.clone() }.with(&[CALLER]),
            false => slot.value.clone(),
        }
    }

    fn read_slot(&mut self, slot: &Slot) -> Value {
        self.effects.add(&slot.effects);
        Value { origin: None, ..self.held(slot) }
    }

    pub(super) fn read_variable(&mut self, name: &str) -> Option<Value> {
        let slot = self.state.get(&self.variable_key(name)?)?.clone();
        Some(self.read_slot(&slot))
    }

    /// A variable that was written with a sign, which the code that gave it a value may have left out.
    pub(super) fn signed_variable(&mut self, name: &str) -> Value {
        let found = self.read_variable(name).or_else(|| match name.strip_prefix('@') {
            Some(_) if self.dialect.session_variables => None,
            Some(bare) => self.read_variable(bare),
            None => self.read_variable(&format_compact!("@{name}")),
        });
        found.unwrap_or_default()
    }

    /// A parameter by its position, or in Snowflake a column by its position.
    pub(super) fn placeholder(&mut self, position: usize, scope: &Scope) -> Value {
        if let Some(slot) = self.frame.positional.get(position).cloned() {
            return self.read_slot(&slot);
        }
        if let Some(value) = self.read_variable(&placeholder_name(position)) {
            return value;
        }
        let is_column = self.dialect.numbered_columns;
        let column = scope.ranges.first().and_then(|range| range.rel.columns().get(position)).filter(|_| is_column);
        column.map(|column| column.value.clone()).unwrap_or_default()
    }

    /// The collection that `name(index)` is an element of.
    pub(super) fn collection(&mut self, name: &str) -> Option<Value> {
        if self.dialect.plsql { self.read_variable(name) } else { None }
    }

    fn is_trigger_row(&self, name: &Name) -> bool {
        let aliases = self.frame.trigger.iter().flat_map(|fired| &fired.aliases).map(|alias| alias.text.as_str());
        !self.dialect.transact
            && self.frame.routine.is_some()
            && ["new", "old"].into_iter().chain(aliases).any(|row| same_name(row, &name.text))
            && !self.has_variable(&name.text)
    }

    /// A name that starts with a trigger's `NEW` or `OLD`, or with the name of the routine whose variable it is.
    pub(super) fn row_variable(&mut self, path: &[Name], span: Span) -> Option<Value> {
        let (first, rest) = path.split_first()?;
        if self.is_trigger_row(first) {
            let Some(fired) = self.frame.trigger.clone() else { return rest.first().map(|_| Value::default()) };
            self.read(&fired.table);
            let Some((column, fields)) = rest.split_first() else {
                return Some(Value::record(fired.table.rel.clone()));
            };
            let value = self.column_among(&[fired.table.range()], column, span);
            return Some(self.fields(value, fields, span));
        }
        let routine = self.frame.routine.as_ref()?;
        let package = routine.package.as_ref().map(|package| &package.name.text);
        let is_own = [&routine.name].into_iter().chain(package).any(|own| same_name(own, &first.text));
        let (variable, fields) = rest.split_first().filter(|_| is_own)?;
        let value = self.read_variable(&variable.text)?;
        Some(self.fields(value, fields, span))
    }

    /// An empty variable of a declared type.
    pub(super) fn declared(&mut self, data_type: Option<&Str>, table_type: Option<&ObjectRef>) -> Slot {
        let layout = table_type.and_then(|name| match self.catalog.table_type(&name.name) {
            _ if let Some(own) = self.layouts.get(&fold(&name.name.name.text)) => own.as_deref().cloned(),
            Some(create) => Some(self.listed_columns(&create.columns, None)).filter(|_| create.like.is_none()),
            None if self.dialect.transact || self.has_cursor(&name.name.name.text) => None,
            None => {
                let found = self.find(&name.name, Kind::Table, name.span)?;
                Some(blank(&self.shape(found.declaration?), None))
            }
        });
        let layout = layout.map(Arc::new);
        let declared = data_type.filter(|spelling| layout.is_none() && !spelling.contains('%')).cloned();
        let value = Value { fields: layout.clone(), ..Value::null(declared.clone()) };
        Slot { value, born: self.frame.scopes[0], declared, layout, ..Slot::default() }
    }

    /// Gives a variable or a field a value that the current statement has worked out.
    pub(super) fn assign(&mut self, target: &[Name], value: Value) {
        let Some((variable, fields)) = target.split_first() else { return };
        if self.is_trigger_row(variable) {
            if let Some((fired, column)) = self.frame.trigger.clone().zip(fields.first()) {
                let row = [Column::new(column.clone(), value, None)].into_iter().collect();
                self.write(&fired.table, row, Mode::Add);
            }
            return;
        }
        let key = self.variable_key(&variable.text).unwrap_or_else(|| self.own_key(&variable.text));
        let born = self.frame.scopes[0];
        let mut slot = self.state.get(&key).map_or_else(|| Slot { born, ..Slot::default() }, |slot| Slot::clone(slot));
        let mut effects = self.snapshot();
        slot.value = match fields {
            [] => value.typed(slot.declared.as_deref()),
            fields => {
                Effects::include(&mut effects, &slot.effects);
                with_field(slot.value, fields, value)
            }
        };
        self.state.set(key, Slot { effects, ..slot });
    }

    /// Gives a variable what a routine left in an output parameter.
    pub(super) fn assign_slot(&mut self, target: &[Name], slot: &Slot) {
        let outer = self.effects.clone();
        self.effects.add(&slot.effects);
        self.assign(target, slot.value.clone());
        self.effects = outer;
    }

    /// Gives the columns of a row to as many variables, or the whole row to one record.
    pub(super) fn assign_row(&mut self, targets: &[Path], mut row: Rel, span: Span) {
        if let [record] = targets
            && record.iter().all(|name| name.text.is_empty())
        {
            // A loop with no record has the row's columns as variables.
            return row
                .columns()
                .iter()
                .for_each(|one| self.assign(std::slice::from_ref(one.name()), one.value.clone()));
        }
        let [target] = targets else {
            let names: Vec<&Name> = targets.iter().filter_map(|target| target.last()).collect();
            let row = self.aligned(row, &names, span);
            return targets.iter().zip(row.columns()).for_each(|(target, one)| self.assign(target, one.value.clone()));
        };
        let slot = target.first().and_then(|name| self.state.get(&self.variable_key(&name.text)?));
        if let Some(layout) = slot.and_then(|slot| slot.layout.clone()).filter(|_| target.len() == 1) {
            row = self.aligned(row, &layout.columns().iter().map(Column::name).collect::<Vec<_>>(), span);
            return self.assign(target, Value::record(Arc::new(row)));
        }
        self.assign(target, single(Arc::new(row)));
    }

    fn has_cursor(&self, name: &str) -> bool {
        self.keys(name).any(|key| self.cursors.contains_key(&key))
    }

    pub(super) fn declare_cursor(&mut self, name: &Ident, parameters: &[Parameter], rows: &Rows) {
        let name = &name.name.text;
        let variable = self.variable_key(name).filter(|_| !self.has_cursor(name));
        // A cursor variable is opened at once, and so is a cursor that outlives its dynamic SQL.
        let outer = self.frame.scopes.last().filter(|_| self.frame.dynamic).map(|&scope| (scope, fold(name)));
        if let Some(key) = variable.or(outer) {
            return self.fill_cursor(key, rows);
        }
        let key = self.own_key(name);
        self.state.put(key.clone(), None);
        self.cursors.insert(key, Rc::new(Cursor { parameters: parameters.to_vec(), rows: rows.clone() }));
    }

    fn fill_cursor(&mut self, key: SlotKey, rows: &Rows) {
        let (rel, effects) = self.capture(|binder| binder.rows(rows, None));
        self.state.set(key, Slot::rows(rel, effects, self.frame.scopes[0]));
    }

    pub(super) fn open_cursor(&mut self, name: &Name, arguments: &[Argument]) {
        let found = self.keys(&name.text).find_map(|key| Some((self.cursors.get(&key)?.clone(), key)));
        let Some((cursor, key)) = found else { return };
        let given = self.given(arguments, &Scope::default());
        let scope = self.state.new_scope();
        self.frame.scopes.insert(0, scope);
        let positional = match cursor.parameters.is_empty() && !given.is_empty() {
            true => given.iter().map(|given| given.slot.clone()).collect(),
            false => self.frame.positional.clone(),
        };
        self.pass(&cursor.parameters, &given, scope);
        let positional = std::mem::replace(&mut self.frame.positional, positional);
        self.fill_cursor(key, &cursor.rows);
        self.frame.positional = positional;
        self.frame.scopes.remove(0);
    }

    /// The rows of a cursor, which is opened if it has not been.
    pub(super) fn cursor_rows(&mut self, name: &Name, arguments: &[Argument]) -> Rel {
        if !arguments.is_empty() || !self.has_variable(&name.text) {
            self.open_cursor(name, arguments);
        }
        match self.read_variable(&name.text) {
            Some(Value { fields: Some(rows), .. }) => Arc::unwrap_or_clone(rows),
            Some(value) if !value.texts.known().is_empty() => self.prepared_rows(name),
            Some(value) => [Column::new(Name::default(), value, None)].into_iter().collect(),
            None => Rel::opaque(Value::default()),
        }
    }
}

/// A record with one field replaced.
pub fn with_field(record: Value, path: &[Name], value: Value) -> Value {
    let Some((name, inner)) = path.split_first() else { return value };
    let mut fields = match record.fields {
        Some(fields) => Arc::unwrap_or_clone(fields),
        None if record.sources.is_empty() => Rel::default(),
        None => Rel::opaque(record),
    };
    match fields.position(name) {
        Some(position) => {
            let field = fields.value_mut(position);
            *field = with_field(std::mem::take(field), inner, value);
        }
        None => {
            // Nothing says where among the fields it stands.
            fields.push_unlisted();
            fields.push(Column::new(name.clone(), with_field(Value::default(), inner, value), None));
            fields.push_unlisted();
        }
    }
    Value::record(Arc::new(fields))
}
