//! `INSERT`, `UPDATE`, `DELETE` and `MERGE`.

use std::sync::Arc;

use lineal_model::{Name, Role, Span, same_name};

use super::Binder;
use super::codes::{COLUMN_COUNT, UNKNOWN_ORDER};
use super::rel::{Column, Rel};
use super::scope::{Range, Scope, Visibility};
use super::tables::{Home, Table};
use super::targets::assigned_column;
use super::value::Value;
use super::write::Mode;
use crate::syntax::{
    Assignment, Delete, Destination, Ident, Insert, Merge, MergeAction, MultiInsert, Output, Statement, StatementKind,
    Update, Upsert,
};

impl Binder<'_> {
    /// Binds a statement that changes rows, and gives the rows that it returns.
    pub(super) fn change(&mut self, statement: &Statement) -> Option<Rel> {
        match &statement.kind {
            StatementKind::Insert(insert) => self.insert(insert),
            StatementKind::Update(update) => self.update(update),
            StatementKind::Delete(delete) => self.delete(delete),
            StatementKind::Merge(merge) => self.merge(merge),
            StatementKind::MultiInsert(insert) => {
                self.multi_insert(insert);
                None
            }
            StatementKind::Query(query) => Some(self.query(query, &Scope::default())),
            _ => {
                let results = self.results_of(statement);
                Some(self.read_results(results, None))
            }
        }
    }

    fn insert(&mut self, insert: &Insert) -> Option<Rel> {
        let Insert { table, alias, columns, rows, by_name, overwrite, partition, upsert, output } = insert;
        let mut target = self.insertion_target(table);
        if let Some(alias) = alias {
            (target.alias, target.aliased) = (alias.name.text.clone(), true);
        }
        let fixed: Vec<&Name> =
            partition.iter().filter(|(_, value)| value.is_some()).map(|(one, _)| &one.name).collect();
        let width = if columns.is_empty() {
            target.rel.columns().iter().filter(|one| !one.automatic).count()
        } else {
            columns.len()
        };
        let (source, selected) = match (rows, upsert) {
            (Some(crate::syntax::Rows::Query(query)), Some(_)) if self.dialect.upsert_sees_source => {
                let rel = self.query(query, &Scope::default());
                let mut source = Scope::default();
                if let Some(select) = crate::script::first_select(query).filter(|_| query.with.is_empty()) {
                    self.joins(&select.from, &mut source);
                }
                (source, rel)
            }
            (Some(rows), _) => (Scope::default(), self.rows(rows, Some(width))),
            (None, _) => Default::default(),
        };
        let mut proposed = match by_name {
            true => selected,
            false if rows.is_none() => selected,
            false => self.placed(&target, columns, &fixed, selected),
        };
        for (column, value) in partition.iter().filter_map(|(column, value)| Some((column, value.as_ref()?))) {
            proposed.push(Column::new(
                column.name.clone(),
                self.value(value, &Scope::default()),
                self.place(value.span),
            ));
        }
        if let Some(table) = target.table.as_ref().filter(|_| *overwrite && partition.is_empty()) {
            self.truncate(table);
        }
        self.write_range(&target, proposed.clone(), Mode::Add);
        if let Some(upsert) = upsert {
            self.upsert(upsert, &target, proposed, &source);
        }
        self.output(output, Scope { ranges: vec![target], ..Scope::default() }, 0)
    }

    /// Names the columns of `rows` after those of the target that they go to by position.
    pub(super) fn placed(&mut self, target: &Range, listed: &[Ident], fixed: &[&Name], mut rows: Rel) -> Rel {
        let span = self.frame.statement.span;
        if let ([record], true) = (rows.columns(), self.dialect.plsql && listed.is_empty())
            && let Some(fields) = &record.value.fields
        {
            rows = Rel::clone(fields);
        }
        if listed.is_empty() && target.rel.unlisted.is_some() {
            if !matches!(target.table, Some(Table { home: Home::Temporary(_) | Home::Unknown, .. })) {
                let message =
                    format!("The order of the columns of {} is unknown, so they are matched by name.", target.alias);
                self.report(UNKNOWN_ORDER, span, message);
            }
            let is_named = |(at, column): &(usize, Column)| column.name().text != format!("column{}", at + 1);
            let named: Vec<Column> =
                rows.columns_mut().drain(..).enumerate().filter(is_named).map(|(_, one)| one).collect();
            *rows.columns_mut() = named;
            rows.update(Value::guessed);
            rows.open.iter_mut().for_each(|open| open.inferred = true);
            return rows;
        }
        let all = target.rel.columns();
        let takes_all = rows.unlisted.is_none() && rows.columns().len() + fixed.len() == all.len();
        let mut names: Vec<&Name> = match listed {
            [] => all.iter().filter(|column| takes_all || !column.automatic).map(Column::name).collect(),
            listed => listed.iter().map(|column| &column.name).collect(),
        };
        let lacks = |column: &&Ident| {
            target.rel.position(&column.name).is_none() && target.rel.open.is_empty() && target.rel.rest.is_none()
        };
        let lacking: Vec<&Ident> = listed.iter().filter(lacks).collect();
        lacking.iter().for_each(|column| {
            self.no_such_column(
                target.table.as_ref().map_or(&target.alias, |table| &table.name),
                &column.name,
                Some(self.place(column.span)),
            )
        });
        names.retain(|name| !fixed.iter().any(|fixed| same_name(&fixed.text, &name.text)));
        let (given, wanted) = (rows.columns().len(), names.len());
        let is_short = given < wanted && !(listed.is_empty() && self.dialect.short_inserts);
        if rows.unlisted.is_none() && (given > wanted || is_short) {
            self.report(
                COLUMN_COUNT,
                span,
                format!("{given} values are given for {wanted} columns of {}.", target.alias),
            );
            rows.update(Value::guessed);
        }
        let mut rows = self.aligned(rows, &names, span);
        rows.columns_mut().retain(|column| lacking.iter().all(|lacking| lacking.name != *column.name()));
        rows
    }

    fn upsert(&mut self, upsert: &Upsert, target: &Range, mut proposed: Rel, source: &Scope) {
        let Upsert { keys, alias, columns, assignments, filter } = upsert;
        // A column that is not inserted is proposed with its default.
        proposed.add_rest(&Value::default());
        let mut scope = Scope { ranges: vec![target.clone()], ..Scope::inside(source) };
        for Ident { name, span } in keys {
            for value in [self.column(&proposed, name, *span), self.column(&target.rel, name, *span)].iter().flatten() {
                self.influence(value, Role::Join, *span);
            }
        }
        if let Some(alias) = alias {
            let visibility = if columns.is_empty() { Visibility::Qualified } else { Visibility::Plain };
            scope.ranges.push(Range::new(
                &alias.name.text,
                Arc::new(self.renamed(proposed.clone(), columns)),
                visibility,
            ));
        }
        scope.ranges.push(Range::new("excluded", Arc::new(proposed), Visibility::Qualified));
        filter.iter().for_each(|filter| self.decide(filter, Role::Filter, &scope));
        self.set(assignments, &scope, &[0], Mode::Add);
    }

    fn multi_insert(&mut self, MultiInsert { source, targets }: &MultiInsert) {
        let outer = Scope::default();
        let rows = Arc::new(self.query(source, &outer));
        let (scope, shared) = (Scope::over(rows.clone(), &outer), self.effects.clone());
        for one in targets {
            self.effects.clone_from(&shared);
            one.conditions.iter().for_each(|condition| self.decide(condition, Role::Filter, &scope));
            let values = if one.values.is_empty() { Rel::clone(&rows) } else { self.row(&one.values, &scope) };
            let target = self.insertion_target(&one.table);
            let values = self.placed(&target, &one.columns, &[], values);
            self.write_range(&target, values, Mode::Add);
        }
    }

    fn row(&mut self, values: &[crate::syntax::Expr], scope: &Scope) -> Rel {
        values
            .iter()
            .map(|one| Column::new(self.implied_name(one), self.value(one, scope), self.place(one.span)))
            .collect()
    }

    fn update(&mut self, Update { target, assignments, from, filter, limited, output }: &Update) -> Option<Rel> {
        let mut scope = Scope::default();
        let named = if let [only] = &target[..] { self.target_in(&only.relation, from) } else { None };
        if named.is_none() {
            self.joins(target, &mut scope);
        }
        let mut writable: Vec<usize> = (0..scope.ranges.len()).collect();
        self.joins(from, &mut scope);
        writable.extend(scope.ranges.iter().position(|range| Some(range.span) == named));
        self.join_named_tables(assignments.iter().map(|one| &one.value).chain(filter), &mut scope);
        writable.retain(|&position| scope.ranges[position].visibility == Visibility::Plain);
        scope.complete = true;
        filter.iter().for_each(|filter| self.decide(filter, Role::Filter, &scope));
        let &first = writable.first()?;
        let is_total = filter.is_none() && !limited && matches!(&scope.ranges[..], [only] if only.whole);
        let mode = if is_total { Mode::Replace } else { Mode::Add };
        match &scope.ranges[..] {
            [Range { table: Some(Table { home: Home::Temporary(key), name, .. }), .. }]
                if self.dialect.assigns_in_turn =>
            {
                let (key, name) = (key.clone(), name.clone());
                for assignment in assignments {
                    self.set(std::slice::from_ref(assignment), &scope, &writable, mode);
                    scope.ranges[0].rel = self.temporary_table(key.clone(), &name).rel;
                }
            }
            _ => self.set(assignments, &scope, &writable, mode),
        }
        self.output(output, scope, first)
    }

    /// Binds a `SET` list, whose columns are those of the `writable` ranges.
    fn set(&mut self, assignments: &[Assignment], scope: &Scope, writable: &[usize], mode: Mode) {
        let mut rows: Vec<Option<Rel>> = vec![None; writable.len()];
        for Assignment { targets, value: expr } in assignments {
            let (value, place) = (self.value(expr, scope), self.place(expr.span));
            let fields = value.fields.clone().filter(|_| targets.len() != 1 && !self.dialect.transact);
            if let (Some(fields), true) = (&fields, targets.is_empty()) {
                rows[0] = Some(self.placed(&scope.ranges[writable[0]], &[], &[], Rel::clone(fields)));
            }
            for (position, path) in targets.iter().enumerate() {
                let field = fields.as_ref().and_then(|fields| fields.columns().get(position));
                let (value, place) = field.map_or((&value, place), |one| (&one.value, one.place.unwrap_or(place)));
                if path.first().is_some_and(|first| first.text.starts_with('@')) {
                    self.assign(path, value.clone());
                } else if let Some((owner, name)) = assigned_column(path, scope, writable) {
                    rows[owner].get_or_insert_default().push(Column::new(name.clone(), value.clone(), place));
                }
            }
        }
        for (&position, rows) in writable.iter().zip(rows) {
            rows.into_iter().for_each(|rows| self.write_range(&scope.ranges[position], rows, mode));
        }
    }

    fn delete(&mut self, Delete { targets, from, filter, limited, output }: &Delete) -> Option<Rel> {
        let mut scope = Scope::default();
        let spans = targets.iter().map(|target| {
            self.target_in(target, from).unwrap_or_else(|| {
                self.relation(target, &mut scope);
                target.span
            })
        });
        let spans: Vec<Span> = spans.collect();
        self.joins(from, &mut scope);
        self.join_named_tables(filter.iter(), &mut scope);
        scope.complete = true;
        filter.iter().for_each(|filter| self.decide(filter, Role::Filter, &scope));
        let positions = spans.iter().filter_map(|&span| scope.ranges.iter().position(|range| range.span == span));
        let positions: Vec<usize> = positions.collect();
        let targets: Vec<Range> = positions.iter().map(|&position| scope.ranges[position].clone()).collect();
        let is_total = filter.is_none() && !limited && scope.ranges.len() == 1;
        let returned = self.output(output, scope, *positions.first()?);
        // What a `DELETE` reads decides rows, but moves no data.
        let reads = std::mem::take(&mut self.effects.reads);
        for target in &targets {
            match &target.table {
                Some(table @ Table { home: Home::Temporary(_), .. }) if is_total => self.truncate(table),
                _ => self.write_range(target, Rel::default(), Mode::Add),
            }
        }
        self.effects.reads = reads;
        returned
    }

    fn merge(&mut self, Merge { target, source, on, clauses, output }: &Merge) -> Option<Rel> {
        let mut scope = Scope::default();
        self.relation(target, &mut scope);
        let target = scope.ranges.first()?.clone();
        self.joins(source, &mut scope);
        scope.complete = true;
        self.decide(on, Role::Join, &scope);
        let sources = Scope { ranges: scope.ranges[1..].to_vec(), ..Scope::inside(&scope) };
        let own = Scope { ranges: vec![target.clone()], ..Scope::inside(&scope) };
        for clause in clauses {
            let inserts = matches!(clause.action, MergeAction::Insert { .. } | MergeAction::AllByPosition);
            let scope = if inserts {
                &sources
            } else if clause.by_source {
                &own
            } else {
                &scope
            };
            clause.conditions.iter().for_each(|condition| self.decide(condition, Role::Filter, scope));
            let span = self.frame.statement.span;
            let rows = match &clause.action {
                MergeAction::Update(assignments) => {
                    self.set(assignments, scope, &[0], Mode::Add);
                    continue;
                }
                MergeAction::Insert { values, .. } if values.is_empty() => Rel::default(),
                MergeAction::Insert { columns, values } => {
                    let values = self.row(values, scope);
                    self.placed(&target, columns, &[], values)
                }
                MergeAction::AllByPosition => {
                    let values = self.flattened(sources.ranges.clone(), span);
                    self.placed(&target, &[], &[], values)
                }
                MergeAction::AllByName(except) => {
                    let values = self.flattened(sources.ranges.clone(), span);
                    let mut rows = self.matched_by_name(&target.rel, values);
                    self.reshape(&mut rows, &crate::syntax::Alteration::DropColumns(except.clone()), None);
                    for open in &mut rows.open {
                        open.except.extend(except.iter().map(|column| column.name.text.clone()));
                    }
                    rows
                }
                MergeAction::Delete => Rel::default(),
            };
            self.write_range(&target, rows, Mode::Add);
        }
        self.output(output, scope, 0)
    }

    /// The columns of `rows` that `target` has too.
    pub(super) fn matched_by_name(&mut self, target: &Rel, rows: Rel) -> Rel {
        if target.unlisted.is_some() {
            return rows;
        }
        let span = self.frame.statement.span;
        let column = |own: &Column| Some(Column::new(own.name().clone(), self.column(&rows, own.name(), span)?, None));
        target.columns().iter().filter_map(column).collect()
    }

    /// Binds `OUTPUT` and `RETURNING`, and gives the rows that go to nothing else.
    fn output(&mut self, outputs: &[Output], mut scope: Scope, target: usize) -> Option<Rel> {
        let before = scope.ranges.get(target).filter(|_| !outputs.is_empty())?.clone();
        let mut after = before.rel.clone();
        if let Some(table) = &before.table {
            self.read(table);
            if let Home::Temporary(key) = &table.home {
                after = self.temporary_table(key.clone(), &table.name).rel;
            }
        }
        scope.ranges[target].rel = after.clone();
        let (old, new) = if self.dialect.transact { ("deleted", "inserted") } else { ("old", "new") };
        if self.dialect.transact || self.frame.trigger.is_none() {
            let rows = [(old, before.rel.clone()), (new, after)];
            scope.ranges.extend(rows.map(|(alias, rel)| Range {
                alias: alias.into(),
                rel,
                visibility: Visibility::Qualified,
                ..before.clone()
            }));
        }
        let mut returned = None;
        for Output { items, into, columns } in outputs {
            self.items(items, &mut scope);
            let rows = std::mem::take(&mut scope.selected);
            match into {
                Some(Destination::Table { name, .. }) => {
                    let target = self.table(name).range();
                    let rows = self.placed(&target, columns, &[], rows);
                    self.write_range(&target, rows, Mode::Add);
                }
                Some(Destination::Variables(targets)) => self.assign_row(targets, rows, self.frame.statement.span),
                None => returned = Some(rows),
            }
        }
        returned
    }
}
