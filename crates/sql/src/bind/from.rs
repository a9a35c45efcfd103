//! `FROM` lists: joins, table functions and pivots.

use std::sync::Arc;

use lineal_model::{Name, Open, Role, Span, fold, same_name};

use super::expr::{combined, each_name};
use super::rel::{Column, Rel};
use super::scope::{Range, Scope, Visibility, listed};
use super::value::Value;
use super::{Binder, deeper, functions};
use crate::dialect::PivotNames;
use crate::syntax::{
    Argument, Call, ColumnDefinition, Expr, ExprKind, Ident, Join, JoinCondition, JoinKind, ObjectRef, Pivot, Relation,
    RelationKind, Unpivot,
};

impl Binder<'_> {
    /// Adds the items of a `FROM` list to the scope.
    pub(super) fn joins(&mut self, joins: &[Join], scope: &mut Scope) {
        let mut left = scope.ranges.len();
        for Join { kind, relation, condition } in joins {
            let right = scope.ranges.len();
            self.relation(relation, scope);
            match condition {
                JoinCondition::None if *kind == JoinKind::Inner && !is_lateral(relation) => left = right,
                JoinCondition::None => {}
                JoinCondition::On(condition) => self.decide(condition, Role::Join, scope),
                JoinCondition::Using(names, alias) => {
                    self.share(names, *kind, left, right, scope);
                    alias.iter().for_each(|alias| scope.ranges[left].alias.clone_from(&alias.text));
                }
                JoinCondition::Natural => {
                    let (lefts, rights) = scope.ranges[left..].split_at(right - left);
                    let names = lefts.iter().flat_map(|range| {
                        range.rel.columns().iter().map(Column::name).filter(|name| !range.hides(name))
                    });
                    let common = names.filter(|name| listed(rights, self.wanted(name)).is_some());
                    let names: Vec<Ident> =
                        common.map(|name| Ident { name: name.clone(), span: relation.span }).collect();
                    self.share(&names, *kind, left, right, scope);
                }
            }
            if *kind == JoinKind::Semi {
                scope.ranges.pop();
            }
        }
    }

    /// Joins the ranges from `right` on to those from `left` on by columns of equal name, which become one.
    fn share(&mut self, names: &[Ident], kind: JoinKind, left: usize, right: usize, scope: &mut Scope) {
        let mut shared = Rel::default();
        for Ident { name, span } in names {
            let lefts = &scope.ranges[left..right];
            let is_bare = |range: &Range| range.rel.position(name).is_none();
            // After a comma or a CROSS JOIN the column may be further to the left.
            let from = if lefts.iter().all(|range| range.rel.unlisted.is_none() && is_bare(range)) { 0 } else { left };
            let one = self.column_among(&scope.ranges[from..right], name, *span);
            let other = self.column_among(&scope.ranges[right..], name, *span);
            self.influence(&one, Role::Join, *span);
            self.influence(&other, Role::Join, *span);
            let value = match kind {
                JoinKind::Inner | JoinKind::Left | JoinKind::Semi => one,
                JoinKind::Right => other,
                JoinKind::Full => Value::any_of([one, other]),
            };
            if kind != JoinKind::Semi {
                shared.push(Column::new(name.clone(), value, None));
                scope.ranges[from..].iter_mut().for_each(|range| range.hidden.push(name.text.clone()));
            }
        }
        scope.ranges.insert(left, Range::new("", Arc::new(shared), Visibility::Shared));
    }

    pub(super) fn relation(&mut self, relation: &Relation, scope: &mut Scope) {
        let span = relation.span;
        let mut range = Range { span, ..Range::default() };
        let alias = relation.alias.as_ref().map(|alias| &alias.name);
        match &relation.kind {
            RelationKind::Table(object) => {
                range.alias = object.name.name.text.clone();
                range.schema = object.name.schema.as_ref().map(|schema| schema.text.clone());
                let is_bare = object.name.schema.is_none() && object.name.database.is_none();
                if let Some(rel) = is_bare.then(|| self.read_cte(&object.name.name)).flatten() {
                    (range.rel, range.whole) = (rel, self.is_whole_name(&object.name.name));
                } else if let Some(array) = self.array_path(object, scope) {
                    range.rel = Arc::new(elements(array, alias.unwrap_or(&object.name.name)));
                } else {
                    let table = self.table(object);
                    self.read(&table);
                    range.rel = table.rel.clone();
                    (range.table, range.whole) = (Some(table), true);
                }
            }
            RelationKind::Query(query) => {
                (range.rel, range.whole) = (Arc::new(self.query(query, scope)), self.is_whole(query));
                if query.packed && !self.dialect.structs {
                    let packed = Column::new(Name::default(), Value::record(range.rel), self.place(query.span));
                    range.rel = Arc::new([packed].into_iter().collect());
                }
            }
            RelationKind::Nested(joins) => {
                let start = scope.ranges.len();
                deeper(|| self.joins(joins, scope));
                if alias.is_none() {
                    return;
                }
                range.rel = Arc::new(self.flattened(scope.ranges.split_off(start), span));
            }
            RelationKind::Function { call, columns, offset } => {
                range.alias = call.name.last().map(|name| name.text.clone()).unwrap_or_default();
                let mut rel = self.table_function(call, columns, alias, span, scope);
                let mut names = &relation.columns[..];
                if let Some(offset) = offset {
                    // The last name of the column list is the offset's, if there are enough.
                    let name = match names.split_last() {
                        Some((last, others)) if !others.is_empty() && others.len() >= call.arguments.len() => {
                            names = others;
                            &last.name
                        }
                        _ => offset,
                    };
                    let position = Value::record(Arc::new(rel.clone())).part(None);
                    rel = self.function_columns(rel, names);
                    rel.push(Column::new(name.clone(), position, None));
                } else {
                    rel = self.function_columns(rel, names);
                }
                range.rel = Arc::new(rel);
            }
            RelationKind::Remote { server, text } => range.rel = Arc::new(self.remote(server, text)),
            RelationKind::File { path, columns } => range.rel = Arc::new(self.file(path, columns, span)),
            RelationKind::Pivot(pivot) => {
                let input = self.pivot_input(&pivot.input, scope, &mut range);
                range.rel = Arc::new(self.pivot(pivot, span, &input));
            }
            RelationKind::Unpivot(unpivot) => {
                let input = self.pivot_input(&unpivot.input, scope, &mut range);
                range.rel = Arc::new(self.unpivot(unpivot, span, &input));
            }
        }
        if let Some(alias) = alias {
            (range.alias, range.aliased) = (alias.text.clone(), true);
        }
        if !relation.columns.is_empty() && !matches!(relation.kind, RelationKind::Function { .. }) {
            range.rel = Arc::new(self.renamed(Arc::unwrap_or_clone(range.rel), &relation.columns));
            range.table = None;
        }
        scope.ranges.push(range);
    }

    /// Several ranges as one.
    pub(super) fn flattened(&mut self, ranges: Vec<Range>, span: Span) -> Rel {
        let mut rel = Rel::default();
        let star = crate::syntax::Star { span, ..Default::default() };
        self.star(&star, &Scope { ranges, ..Scope::default() }, &mut rel);
        rel
    }

    /// The array that `FROM t, t.items` reads.
    fn array_path(&mut self, object: &ObjectRef, scope: &Scope) -> Option<Value> {
        let name = &object.name;
        let outer = name.schema.as_ref().filter(|_| self.dialect.structs)?;
        let path: Vec<Name> =
            [&name.server, &name.database].into_iter().flatten().chain([outer, &name.name]).cloned().collect();
        let range = scope.range(&path[..1])?;
        // A schema can have the name of a table that was read before.
        let is_column = range.rel.position(&path[1]).is_some() || (range.rel.unlisted.is_some() && range.aliased);
        (is_column || range.rel.element).then(|| self.name(&path, object.span, scope))
    }

    /// The rows of a table function under the column list after its alias.
    fn function_columns(&mut self, rel: Rel, names: &[Ident]) -> Rel {
        match (&rel.rest, names) {
            (_, []) => rel,
            (Some(element), [only]) if rel.element => {
                [Column::new(only.name.clone(), element.clone(), None)].into_iter().collect()
            }
            _ => {
                let mut rel = self.renamed(rel, names);
                (rel.rest, rel.element) = (None, false);
                rel
            }
        }
    }

    pub(super) fn table_function(
        &mut self,
        call: &Call,
        columns: &[ColumnDefinition],
        alias: Option<&Name>,
        span: Span,
        scope: &Scope,
    ) -> Rel {
        let Some((last, receiver)) = call.name.split_last() else { return Rel::default() };
        let (name, alias) = (fold(&last.text), alias.unwrap_or(last));
        if let Some(mut rel) = self.user_table_function(call, span, scope) {
            if let [only] = &mut rel.columns_mut()[..]
                && (only.name().text.is_empty() || !self.dialect.transact)
            {
                // A function that returns a set of scalars goes by its alias too.
                let value = only.value.clone();
                if only.name().text.is_empty() {
                    *only = only.clone().named(alias);
                }
                (rel.rest, rel.element) = (Some(value), true);
            }
            return self.renamed(rel, &columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>());
        }
        let first = call.arguments.first().map(|argument| &argument.value);
        if let Some(Expr { kind: ExprKind::Text(path), .. }) = first.filter(|_| functions::reads_file(&name)) {
            return self.file(path, columns, span);
        }
        if let Some(named) = first.filter(|_| name == "query_table") {
            let table =
                self.table(&ObjectRef { span, computed: Some(Box::new(named.clone())), ..ObjectRef::default() });
            self.read(&table);
            return Rel::clone(&table.rel);
        }
        if name == "result_scan" {
            let latest = first.is_some_and(|id| matches!(&id.kind, ExprKind::Call(id) if id.arguments.is_empty()));
            let last = self.frame.results.last().filter(|_| latest).cloned();
            return self.read_results(last.into_iter().collect(), None);
        }
        let mut values = self.arguments(&name, &call.arguments, scope);
        values.extend(self.receiver(receiver, &name, span, scope));
        let all = combined(&values, Role::Transformation);
        let named = |name: &str, value: Value| Column::new(Name::bare(name), value, None);
        if !columns.is_empty() {
            let column =
                |one: &ColumnDefinition| Column::new(one.name.name.clone(), all.part(one.data_type.as_deref()), None);
            return columns.iter().map(column).collect();
        }
        let mut rel: Rel = match (&values[..], functions::table_columns(&name)) {
            ([map], _) if functions::unnests(&name) && map.is_map() => {
                [named("key", map.part(None)), named("value", map.part(None))].into_iter().collect()
            }
            ([array], _) if functions::unnests(&name) => {
                let default = if name.starts_with("explode") { &Name::bare("col") } else { alias };
                return elements(array.clone(), default);
            }
            (arrays, _) if functions::unnests(&name) => {
                arrays.iter().map(|array| named(&name, array.clone().element())).collect()
            }
            ([_, cells @ ..], _) if name == "stack" => {
                let rows = first
                    .and_then(|rows| if let ExprKind::Number(rows) = &rows.kind { rows.parse().ok() } else { None });
                let width = cells.len().div_ceil(rows.unwrap_or(1usize).max(1));
                let column =
                    |at: usize| named(&format!("col{at}"), Value::any_of(cells[at..].iter().step_by(width).cloned()));
                (0..width).map(column).collect()
            }
            (_, Some(names)) => {
                let element = values.first().cloned().unwrap_or_default().element().with(&all.sources);
                let is_switch = |one: &Argument| {
                    one.name.as_ref().is_some_and(|name| matches!(&*fold(&name.text), "outer" | "mode"))
                };
                let keeps_fields = call.arguments.iter().skip(1).all(is_switch)
                    && values.first().is_some_and(|first| first.fields.is_some());
                let value = |name: &str| match name {
                    "value" | "col" if keeps_fields => values[0].clone().element(),
                    "value" | "col" => element.clone(),
                    _ => all.clone(),
                };
                names.iter().map(|name| named(name, value(name))).collect()
            }
            _ if functions::is_series(&name) => [Column::new(alias.clone(), all.clone(), None)].into_iter().collect(),
            _ => Rel::opaque(all.clone()),
        };
        rel.element = rel.columns().len() <= 1 && !self.dialect.transact;
        rel.rest = Some(all);
        rel
    }

    /// The rows of a data file.
    fn file(&mut self, path: &str, columns: &[ColumnDefinition], span: Span) -> Rel {
        let Some(file) = self.data_file(path, span) else { return Rel::opaque(Value::default()) };
        self.effects.reads.push(file);
        let open = Open::of(file);
        if columns.is_empty() {
            return Rel::open(open);
        }
        let column = |one: &ColumnDefinition| {
            let value = Value::of(&open.sources(&one.name.name.text, self.out)).typed(one.data_type.as_deref());
            Column::new(one.name.name.clone(), value, None)
        };
        columns.iter().map(column).collect()
    }

    fn pivot_input<'p>(&mut self, input: &Relation, scope: &'p Scope, range: &mut Range) -> Scope<'p> {
        let mut inner = Scope::inside(scope);
        deeper(|| self.relation(input, &mut inner));
        range.alias = inner.ranges.first().map(|input| input.alias.clone()).unwrap_or_default();
        inner
    }

    /// The columns of a pivot's input that these expressions do not use.
    fn untouched<'e>(&mut self, used: impl Iterator<Item = &'e Expr>, span: Span, input: &Scope) -> Rel {
        let mut star = crate::syntax::Star { span, ..Default::default() };
        for expr in used {
            each_name(expr, &mut |path| {
                star.except.extend(path.last().map(|name| [name.clone()].into_iter().collect()))
            });
        }
        let mut rel = Rel::default();
        self.star(&star, input, &mut rel);
        rel
    }

    fn pivot(&mut self, pivot: &Pivot, span: Span, input: &Scope) -> Rel {
        let mut rel = match &pivot.group[..] {
            [] => self.untouched(pivot.aggregates.iter().map(|(value, _)| value).chain(&pivot.keys), span, input),
            keys => keys.iter().map(|key| Column::new(self.implied_name(key), self.value(key, input), None)).collect(),
        };
        rel.columns().iter().for_each(|column| self.influence(&column.value, Role::Group, span));
        pivot.keys.iter().for_each(|key| self.decide(key, Role::Group, input));
        let keys = self.all(&pivot.keys, Role::Condition, input);
        let cell = |(aggregate, _): &(Expr, _)| self.value(aggregate, input).with(&keys.sources);
        let cells: Vec<Value> = pivot.aggregates.iter().map(cell).collect();
        if pivot.values.is_empty() {
            rel.push_unlisted();
            rel.add_rest(&Value::any_of(cells.iter().cloned()));
        }
        for value in &pivot.values {
            let is_string = self.frame.code.text().get(value.span.range()).is_some_and(|text| text.starts_with('\''));
            let style = self.dialect.pivot_names;
            let text = match style {
                PivotNames::QuotedValueFirst if is_string => format!("'{}'", value.name.text),
                _ => value.name.text.to_string(),
            };
            for ((aggregate, alias), cell) in pivot.aggregates.iter().zip(&cells) {
                let name = match (alias, style) {
                    (None, _) => text.clone(),
                    (_, PivotNames::ValueAlone) if cells.len() == 1 => text.clone(),
                    (Some(alias), PivotNames::AliasFirst) => format!("{}_{text}", alias.name.text),
                    (Some(alias), _) => format!("{text}_{}", alias.name.text),
                };
                rel.push(Column::new(Name::bare(&name), cell.clone(), self.place(aggregate.span)));
            }
        }
        rel
    }

    fn unpivot(&mut self, unpivot: &Unpivot, span: Span, input: &Scope) -> Rel {
        let mut groups = unpivot.groups.clone();
        if let [only] = &unpivot.groups[..]
            && let [which] = &only[..]
            && !matches!(which.kind, ExprKind::Name(_))
        {
            // `COLUMNS(…)` stands for one entry for each column.
            let which = match &which.kind {
                ExprKind::Call(call) => call.arguments.first().map_or(which, |first| &first.value),
                _ => which,
            };
            let entry = |column: &Column| {
                vec![Expr { span: which.span, kind: ExprKind::Name([column.name().clone()].into_iter().collect()) }]
            };
            groups = self.picked_columns(which, input).columns().iter().map(entry).collect();
        }
        let mut rel = self.untouched(groups.iter().flatten(), span, input);
        let mut added: Vec<Column> = Vec::new();
        for (position, Ident { name, span }) in unpivot.values.iter().enumerate() {
            let cells = groups.iter().filter_map(|group| group.get(position));
            let value = Value::any_of(cells.map(|cell| self.value(cell, input)));
            added.push(Column::new(name.clone(), value, self.place(*span)));
        }
        let label = Column::new(unpivot.label.name.clone(), Value::default(), self.place(unpivot.label.span));
        added.insert(if self.dialect.unpivot_label_last { added.len() } else { 0 }, label);
        rel.columns_mut().retain(|own| !added.iter().any(|new| same_name(&new.name().text, &own.name().text)));
        added.into_iter().for_each(|column| rel.push(column));
        rel
    }
}

fn is_lateral(relation: &Relation) -> bool {
    matches!(relation.kind, RelationKind::Function { .. })
}

/// One row for each element of an array: a struct's fields, or else one column with this name.
fn elements(array: Value, name: &Name) -> Rel {
    let element = array.element();
    let mut rel = match element.opened() {
        Some(fields) => Arc::unwrap_or_clone(fields),
        None => [Column::new(name.clone(), element.clone(), None)].into_iter().collect(),
    };
    (rel.rest, rel.element) = (Some(element), true);
    rel
}
