//! Statements in order: blocks, branches and loops.

use std::sync::Arc;

use lineal_model::{Connection, Name, Role};

use super::Binder;
use super::rel::Rel;
use super::results::Origin;
use super::scope::Scope;
use super::state::Slot;
use super::value::{Effects, Value};
use crate::catalog::renaming;
use crate::script::{assigns, first_select};
use crate::syntax::{Body, Destination, Expr, ExprKind, Query, RoutineKind, Rows, Statement, StatementKind};

/// A loop is run again until it is stable, at most this many times.
const MAX_PASSES: usize = 6;

/// Applies `USE`.
pub fn switch(connection: &mut Connection, database: Option<&Name>, schema: Option<&Name>) {
    let (database, schema) =
        if connection.platform.has_schemas() { (database, schema) } else { (database.or(schema), None) };
    if let Some(database) = database.filter(|database| !super::text::has_gap(&database.text)) {
        (connection.database, connection.schema) = (Some(database.text.clone()), None);
    }
    if let Some(schema) = schema.filter(|schema| !super::text::has_gap(&schema.text)) {
        connection.schema = Some(schema.text.clone());
    }
}

impl Binder<'_> {
    pub(super) fn run(&mut self, statement: &Statement) {
        if let Some((old, new)) = renaming(statement, |expr| self.name_in(expr)) {
            return self.rename_table(&old, &new);
        }
        let (span, scope) = (statement.span, Scope::default());
        match &statement.kind {
            StatementKind::Query(query) => self.query_statement(query),
            StatementKind::Insert(_)
            | StatementKind::MultiInsert(_)
            | StatementKind::Update(_)
            | StatementKind::Delete(_)
            | StatementKind::Merge(_) => {
                self.change(statement).into_iter().for_each(|rows| self.result(rows, Origin::Selected))
            }
            StatementKind::Truncate(tables) => {
                for table in tables {
                    let table = self.table(table);
                    self.truncate(&table);
                }
            }
            StatementKind::Load { table, columns, path } => self.load(table, columns, path),
            StatementKind::Unload { query, path } => self.unload(query, path),
            StatementKind::CreateTable(create) => self.create_table(create),
            StatementKind::CreateView(create) => self.create_view(create),
            StatementKind::CreateRoutine(routine) => self.create_routine(routine),
            StatementKind::CreateSynonym { name, target } => self.create_synonym(name, target),
            StatementKind::CreatePackage { .. } | StatementKind::Label(_) => {}
            StatementKind::AlterTable { table, change } => self.alter_table(table, change),
            StatementKind::Drop(tables) => tables.iter().for_each(|table| self.drop_table(table)),
            StatementKind::Use { database, schema } => {
                switch(&mut self.frame.connection, database.as_ref(), schema.as_ref())
            }
            StatementKind::Declare { name, data_type, table_type, value } => {
                let value = value.as_ref().map(|value| self.value(value, &scope));
                let slot = self.declared(data_type.as_ref(), table_type.as_deref());
                self.state.set(self.own_key(&name.name.text), slot);
                value.into_iter().for_each(|value| self.assign(std::slice::from_ref(&name.name), value));
            }
            StatementKind::Assign { targets, value } => match (&targets[..], self.value(value, &scope)) {
                ([target], value) => self.assign(target, value),
                (_, Value { fields: Some(row), .. }) => self.assign_row(targets, Arc::unwrap_or_clone(row), span),
                (_, value) => targets.iter().for_each(|target| self.assign(target, value.clone())),
            },
            StatementKind::Cursor { name, parameters, rows } => self.declare_cursor(name, parameters, rows),
            StatementKind::Open { cursor, arguments } => self.open_cursor(cursor, arguments),
            StatementKind::Fetch { cursor, into } => {
                let row = self.cursor_rows(cursor, &[]);
                self.assign_row(into, row, span);
            }
            StatementKind::Call { .. } | StatementKind::Execute(_) => {
                self.frame.statement.is_call = true;
                self.results_of(statement).into_iter().for_each(|result| self.add_result(result));
            }
            StatementKind::Block { body, handlers } => self.block(body, handlers),
            StatementKind::If { branches, otherwise } => self.branch(branches, otherwise),
            StatementKind::Loop { condition, body } => self.repeat(|binder| {
                binder.guarded(span, |binder| _ = binder.guard(condition.as_ref()));
                binder.statements(body);
            }),
            StatementKind::ForEach { variables, rows, body } => {
                let row = self.rows(rows, None);
                self.for_each(variables, row, body, span);
            }
            StatementKind::Return(value) => {
                match value {
                    Some(Expr { kind: ExprKind::Subquery(query), .. }) if !query.packed => {
                        let rows = self.query(query, &scope);
                        self.result(rows, Origin::Returned);
                    }
                    Some(value) => self.return_value(value),
                    None => {}
                }
                self.leave_routine();
            }
            StatementKind::Jump(jump) => self.jump(jump),
            StatementKind::Yield(rows) => {
                let rows = match rows {
                    Some(rows) => self.rows(rows, None),
                    None => self.output_row(),
                };
                self.result(rows, Origin::Yielded);
            }
            StatementKind::Evaluate(values) => _ = self.all(values, Role::Identity, &scope),
        }
    }

    fn query_statement(&mut self, query: &Query) {
        let (rows, select) = (self.query(query, &Scope::default()), first_select(query));
        match select.and_then(|select| select.into.as_ref()) {
            Some(Destination::Table { name, temporary }) => self.select_into(name, *temporary, rows),
            Some(Destination::Variables(targets)) => self.assign_row(targets, rows, query.span),
            None if select.is_some_and(assigns) => {}
            None if matches!(query.body, Body::Write(_)) && rows.columns().is_empty() && rows.unlisted.is_none() => {}
            None => self.result(rows, Origin::Selected),
        }
    }

    /// The rows that a statement takes. Of a call's result sets, those with `width` columns are preferred.
    pub(super) fn rows(&mut self, rows: &Rows, width: Option<usize>) -> Rel {
        match rows {
            Rows::Query(query) => self.query(query, &Scope::default()),
            Rows::Cursor { name, arguments } => self.cursor_rows(name, arguments),
            Rows::Statement(statement) => {
                let results = self.results_of(statement);
                self.read_results(results, width)
            }
        }
    }

    /// Adds a condition, and all that the current statement has found, to what decides whether later code runs.
    pub(super) fn guard(&mut self, condition: Option<&Expr>) -> Value {
        let mut value = self.all(condition, Role::Condition, &Scope::default());
        // A procedure's switches would decide nearly all that it does. Where a caller sets one from data, the call shows it.
        value.sources.retain(|source| !self.parameters.contains(&source.key));
        if value.elements().next().is_none() {
            value.sources.clear();
        }
        condition.into_iter().for_each(|condition| self.influence(&value, Role::Filter, condition.span));
        let mut influences = std::mem::take(&mut self.effects.influences);
        influences.retain(|one| !self.parameters.contains(&one.key));
        Effects::include(&mut self.guards, &Effects { influences, reads: Vec::new() });
        value
    }

    /// Runs each of `count` alternatives from the present state, and goes on from wherever any of them ends.
    /// Returns whether some slot gained a source.
    pub(super) fn alternatives(&mut self, count: usize, mut run: impl FnMut(&mut Self, usize)) -> bool {
        let (mark, guards) = (self.state.mark(), self.guards.clone());
        let mut ends = Vec::new();
        self.frame.branches += 1;
        for alternative in 0..count {
            self.frame.stopped = false;
            run(self, alternative);
            let changes = self.state.rewind(mark);
            ends.extend((!self.frame.stopped).then_some(changes));
        }
        self.frame.branches -= 1;
        (self.guards, self.frame.stopped) = (guards, count > 0 && ends.is_empty());
        self.state.join(ends)
    }

    fn branch(&mut self, branches: &[(Expr, Vec<Statement>)], otherwise: &[Statement]) {
        let span = self.frame.statement.span;
        let (mark, outer) = (self.state.mark(), self.frame.conditions.clone());
        let (mut own, mut deciders, mut going_on) = (Value::default(), Effects::default(), 0);
        self.alternatives(branches.len() + 1, |binder, position| {
            let body = branches.get(position).map_or(otherwise, |(condition, body)| {
                binder.guarded(span, |binder| {
                    let value = binder.guard(Some(condition));
                    binder.frame.conditions = std::mem::take(&mut binder.frame.conditions).with(&value.sources);
                    own = std::mem::take(&mut own).with(&value.sources);
                    deciders.add(&binder.capture(|binder| binder.influence(&value, Role::Filter, condition.span)).1);
                });
                body
            });
            binder.statements(body);
            going_on += usize::from(!binder.frame.stopped);
        });
        self.frame.conditions = outer;
        if own.sources.is_empty() || going_on < 2 {
            return;
        }
        // A function's body is part of the expression that calls it, so there an `IF` counts as a `CASE` does.
        // Elsewhere it is part of no column's expression, and influences whatever its variables are written to.
        let routine = self.frame.routine.as_ref();
        let is_case = routine.is_some_and(|one| one.kind == RoutineKind::Function && !one.is_for_triggers());
        deciders.influences.retain(|one| !self.parameters.contains(&one.key));
        for (key, slot) in self.state.changes(mark) {
            let Some(slot) = slot.filter(|slot| slot.value.fields.is_none()) else { continue };
            let mut slot = Slot::clone(&slot);
            match is_case {
                true => slot.value = slot.value.with(&own.sources),
                false => Effects::include(&mut slot.effects, &deciders),
            }
            self.state.set(key, slot);
        }
    }

    fn block(&mut self, body: &[Statement], handlers: &[Vec<Statement>]) {
        let declared = body.iter().filter(|_| !self.dialect.transact).filter_map(|statement| match &statement.kind {
            StatementKind::Declare { name, .. } => Some(self.own_key(&name.name.text)),
            _ => None,
        });
        let hidden: Vec<_> = declared.filter_map(|key| Some((self.state.get(&key)?.clone(), key))).collect();
        let mark = self.state.mark();
        self.frame.tries += handlers.len().min(1);
        self.statements(body);
        if !handlers.is_empty() {
            self.frame.tries -= 1;
            let stopped = self.frame.stopped;
            self.alternatives(handlers.len() + 1, |binder, position| match handlers.get(position) {
                Some(handler) => {
                    let start = binder.state.mark();
                    binder.state.widen(mark);
                    let widened = binder.state.mark();
                    binder.statements(handler);
                    // Only what a handler itself changes is carried on, or no value would ever be overwritten.
                    let own = binder.state.changes(widened);
                    binder.state.rewind(start);
                    binder.state.join(vec![own]);
                }
                None => binder.frame.stopped = stopped,
            });
        }
        hidden.into_iter().for_each(|(slot, key)| self.state.set(key, slot));
    }

    fn for_each(&mut self, variables: &[crate::syntax::Path], row: Rel, body: &[Statement], span: lineal_model::Span) {
        let effects = self.effects.clone();
        self.repeat(|binder| {
            binder.guarded(span, |binder| {
                binder.effects.clone_from(&effects);
                binder.assign_row(variables, row.clone(), span);
                binder.guard(None);
            });
            binder.statements(body);
        });
    }

    /// Runs a loop's body until no value can get any further by going round again.
    fn repeat(&mut self, mut body: impl FnMut(&mut Self)) {
        let outer = self.repeating;
        // Inside a loop that is itself on a repeat, one pass keeps nested loops from multiplying.
        for pass in 0..if outer { 1 } else { MAX_PASSES } {
            self.repeating = outer || pass > 0;
            let grew = self.alternatives(2, |binder, position| {
                if position == 0 {
                    binder.loop_pass(&mut body);
                }
            });
            if !grew {
                break;
            }
        }
        self.repeating = outer;
    }
}
