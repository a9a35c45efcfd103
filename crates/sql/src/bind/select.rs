//! One `SELECT`: its list, and the clauses that decide its rows.

use std::sync::Arc;

use lineal_model::{Kind, Name, ObjectName, Role, fold, same_name};

use super::expr::{each_name, each_part};
use super::rel::{Column, Rel};
use super::scope::{Aliases, Range, Scope, Visibility, listed};
use super::value::Value;
use super::{Binder, functions};
use crate::syntax::{Expr, ExprKind, Item, JoinCondition, ObjectRef, Relation, Select};

impl Binder<'_> {
    pub(super) fn select(&mut self, select: &Select, order: &[Expr], outer: &Scope) -> Rel {
        let mut scope = Scope { windows: &select.windows, ..Scope::inside(outer) };
        self.joins(&select.from, &mut scope);
        self.join_named_tables(expressions(select), &mut scope);
        scope.complete = true;
        self.note_qualified(select, &scope);
        if self.dialect.lateral_aliases {
            scope.aliases = Aliases::AfterColumns;
        }
        let assigned = self.items(&select.items, &mut scope);
        select.filters.iter().for_each(|filter| self.decide(filter, Role::Filter, &scope));

        scope.aliases = if self.dialect.transact { Aliases::Never } else { Aliases::AfterColumns };
        select.group.iter().for_each(|key| self.key(key, Role::Group, &scope));
        if select.group_all {
            self.group_by_all(select, &scope);
        }
        select.having.iter().for_each(|filter| self.decide(filter, Role::Filter, &scope));
        for key in order {
            let is_name = matches!(key.kind, ExprKind::Name(_));
            scope.aliases = if is_name { Aliases::BeforeColumns } else { Aliases::AfterColumns };
            self.key(key, Role::Sort, &scope);
        }
        // Only now is all known that decides the row which the variables take their values from.
        assigned.into_iter().for_each(|(variable, value)| self.assign(std::slice::from_ref(variable), value));
        match scope.selected.columns() {
            [only]
                if select.as_value
                    && let Some(fields) = only.value.opened() =>
            {
                let mut rows = Arc::unwrap_or_clone(fields);
                (rows.rest, rows.element) = (Some(only.value.clone()), true);
                rows
            }
            _ => scope.selected,
        }
    }

    /// Binds a select list into the scope, and returns the variables that it assigns.
    pub(super) fn items<'i>(&mut self, items: &'i [Item], scope: &mut Scope) -> Vec<(&'i Name, Value)> {
        let mut assigned = Vec::new();
        scope.selected.columns_mut().reserve(items.len());
        let mut waiting = Vec::new();
        for (position, item) in items.iter().enumerate() {
            match item {
                Item::Value { value, alias } => {
                    if self.dialect.generators && self.generated(value, alias.is_some(), scope) {
                        continue;
                    }
                    let name = alias.as_ref().map_or_else(|| self.implied_name(value), |alias| alias.name.clone());
                    let mut column = Column::new(name, Value::default(), self.place(value.span));
                    let is_identity = |name: &Name| same_name(&name.text, "identity");
                    column.automatic = matches!(&value.kind, ExprKind::Call(call) if call.name.iter().all(is_identity));
                    match self.dialect.loose_names && self.waits(value, &items[position + 1..], &waiting, scope) {
                        true => waiting.push((scope.selected.columns().len(), value)),
                        false => column.value = self.value(value, scope),
                    }
                    scope.selected.push(column);
                }
                Item::Several { value, aliases } => {
                    let rel = match &value.kind {
                        ExprKind::Call(call) => self.table_function(call, &[], None, value.span, scope),
                        _ => Rel::opaque(self.value(value, scope)),
                    };
                    for column in self.renamed(rel, aliases).columns().iter().take(aliases.len()) {
                        scope.selected.push(Column::new(
                            column.name().clone(),
                            column.value.clone(),
                            self.place(value.span),
                        ));
                    }
                }
                Item::Star(star) => {
                    let mut selected = std::mem::take(&mut scope.selected);
                    self.star(star, scope, &mut selected);
                    scope.selected = selected;
                }
                Item::Assign { variable, value } => {
                    let column = Column::new(Name::default(), self.value(value, scope), self.place(value.span));
                    self.assign(std::slice::from_ref(&variable.name), column.value.clone());
                    assigned.push((&variable.name, column.value.clone()));
                    scope.selected.push(column);
                }
            }
        }
        // What one waiting item needs of another can be on either side of it.
        for &(position, value) in waiting.iter().rev().chain(&waiting) {
            *scope.selected.value_mut(position) = self.value(value, scope);
        }
        assigned
    }

    /// Whether an expression uses the alias of a later item, or of one that is itself waiting.
    fn waits(&self, expr: &Expr, later: &[Item], waiting: &[(usize, &Expr)], scope: &Scope) -> bool {
        let mut waits = false;
        each_name(expr, &mut |path| {
            if let [name] = path
                && listed(&scope.ranges, self.wanted(name)).is_none()
            {
                let gives = |item: &Item| matches!(item, Item::Value { alias: Some(alias), .. } if same_name(&alias.name.text, &name.text));
                waits |= match scope.selected.position(name) {
                    Some(position) => waiting.iter().any(|&(own, _)| own == position),
                    None => scope.ranges.iter().all(|range| range.rel.unlisted.is_none()) && later.iter().any(gives),
                };
            }
        });
        waits
    }

    /// Binds an item that gives several columns. Returns whether it is one.
    fn generated(&mut self, expr: &Expr, aliased: bool, scope: &mut Scope) -> bool {
        let place = self.place(expr.span);
        let mut picker = None;
        each_part(expr, &mut |part| match &part.kind {
            ExprKind::Call(call) if matches!(&call.name[..], [name] if same_name(&name.text, "columns")) => {
                picker = call.arguments.first().map(|first| &first.value)
            }
            ExprKind::Star(_) if self.is_columns(part) => picker = Some(part),
            _ => {}
        });
        if let Some(which) = picker {
            for column in self.picked_columns(which, scope).columns() {
                let mut current = Rel::default();
                current.rest = Some(column.value.clone());
                let inner = Scope {
                    ranges: vec![Range::new("columns", Arc::new(current), Visibility::Qualified)],
                    ..Scope::inside(scope)
                };
                let value = self.value(expr, &inner);
                scope.selected.push(Column::new(column.name().clone(), value, place));
            }
            return true;
        }
        let (ExprKind::Call(call), false) = (&expr.kind, aliased) else { return false };
        let rel = match call.name.last().map(|name| fold(&name.text)).as_deref() {
            Some("unnest") => {
                let Some(of) = call.arguments.first().map(|argument| self.value(&argument.value, scope)) else {
                    return false;
                };
                let is_recursive = call.arguments.len() > 1;
                let Some(fields) = of.opened().filter(|_| is_recursive || !of.is_array()) else { return false };
                Arc::unwrap_or_clone(fields)
            }
            Some("explode" | "explode_outer") => {
                let rel = self.table_function(call, &[], None, expr.span, scope);
                match rel.rest.clone().filter(|_| rel.element) {
                    Some(element) => [Column::new(Name::bare("col"), element, None)].into_iter().collect(),
                    None => rel,
                }
            }
            Some("inline" | "inline_outer" | "posexplode" | "posexplode_outer" | "stack") => {
                self.table_function(call, &[], None, expr.span, scope)
            }
            _ => return false,
        };
        rel.columns()
            .iter()
            .for_each(|column| scope.selected.push(Column::new(column.name().clone(), column.value.clone(), place)));
        true
    }

    /// Whether a star was written as `COLUMNS(*)`.
    pub(super) fn is_columns(&self, star: &Expr) -> bool {
        let text = self.frame.code.text().get(star.span.range()).and_then(|text| text.get(..7));
        self.dialect.generators && text.is_some_and(|text| text.eq_ignore_ascii_case("columns"))
    }

    /// What `COLUMNS(…)` stands for: in a select list each column in turn, and elsewhere all at once.
    pub(super) fn current_column(&mut self, which: &Expr, scope: &Scope) -> Value {
        let current = scope.range(&[Name::bare("columns")]).and_then(|range| range.rel.rest.clone());
        current.unwrap_or_else(|| Value::record(Arc::new(self.picked_columns(which, scope))).part(None))
    }

    /// The columns that DuckDB's `COLUMNS(…)` picks by a star, a regular expression or a list of names.
    pub(super) fn picked_columns(&mut self, which: &Expr, scope: &Scope) -> Rel {
        let everything = crate::syntax::Star { span: which.span, ..Default::default() };
        let mut rel = Rel::default();
        self.star(if let ExprKind::Star(star) = &which.kind { star } else { &everything }, scope, &mut rel);
        match &which.kind {
            ExprKind::Star(_) => {}
            ExprKind::Text(pattern) => {
                let pattern = regex::Regex::new(pattern).ok();
                rel.columns_mut()
                    .retain(|column| pattern.as_ref().is_some_and(|pattern| pattern.is_match(&column.name().text)));
            }
            ExprKind::Array(names) => {
                let named = |name: &Expr| match &name.kind {
                    ExprKind::Text(name) => Some(rel.columns()[rel.position(&Name::bare(name))?].clone()),
                    _ => None,
                };
                rel = names.iter().filter_map(named).collect();
            }
            _ => {
                self.report(
                    super::codes::DYNAMIC_SQL,
                    which.span,
                    "Which columns this picks is known only at run time.",
                );
                rel = Rel::default();
            }
        }
        rel
    }

    /// Adds the tables that these expressions name though no `FROM` lists them, where the dialect joins those.
    pub(super) fn join_named_tables<'e>(&mut self, exprs: impl Iterator<Item = &'e Expr>, scope: &mut Scope) {
        if !self.dialect.loose_names {
            return;
        }
        for expr in exprs {
            each_name(expr, &mut |path| {
                let Some((_, table @ [_, ..])) = path.split_last().filter(|_| scope.qualified(path).is_none()) else {
                    return;
                };
                let name = ObjectName::from_parts(table.iter().cloned());
                if table.len() > 1 || self.find(&name, Kind::Table, expr.span).is_some() {
                    self.relation(&Relation::of_table(ObjectRef { name, span: expr.span, computed: None }), scope);
                }
            });
        }
    }

    /// Where tables have no DDL, a column that is qualified anywhere in the query tells whose it is when it is not.
    fn note_qualified(&mut self, select: &Select, scope: &Scope) {
        if scope.ranges.iter().all(|range| range.rel.open.is_empty()) {
            return;
        }
        for expr in expressions(select) {
            each_name(expr, &mut |path| {
                if let Some((range, [column, ..])) = scope.qualified(path)
                    && let ([open], None) = (&range.rel.open[..], range.rel.position(column))
                {
                    self.seen.extend(open.objects.iter().map(|&(object, kind)| object.child(kind, &column.text)));
                }
            });
        }
    }

    /// A key of `GROUP BY` or `ORDER BY`, where a number is a position in the select list.
    fn key(&mut self, key: &Expr, role: Role, scope: &Scope) {
        match &key.kind {
            ExprKind::Number(number) => {
                let known = scope.selected.unlisted.as_ref().map_or(usize::MAX, |unlisted| unlisted.start);
                let position = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
                if let Some(column) = position.filter(|&at| at < known).and_then(|at| scope.selected.columns().get(at))
                {
                    self.influence(&column.value, role, key.span);
                }
            }
            ExprKind::Name(path) if matches!(&path[..], [all] if !all.quoted && same_name(&all.text, "all")) => {
                scope.selected.columns().iter().for_each(|column| self.influence(&column.value, role, key.span));
            }
            _ => self.decide(key, role, scope),
        }
    }

    /// A key that orders a set operation. It may be spelt as in the first branch, whose tables are out of sight.
    pub(super) fn key_of_set(&mut self, key: &Expr, scope: &Scope) {
        if let ExprKind::Number(_) = key.kind {
            return self.key(key, Role::Sort, scope);
        }
        each_name(key, &mut |path| {
            if let Some(value) = path.last().and_then(|name| self.column(&scope.selected, name, key.span)) {
                self.influence(&value, Role::Sort, key.span);
            }
        });
    }

    fn group_by_all(&mut self, select: &Select, scope: &Scope) {
        let mut aggregated = Vec::new();
        for item in &select.items {
            let Item::Value { value, .. } = item else { continue };
            each_part(value, &mut |part| {
                if let ExprKind::Call(call) = &part.kind
                    && let Some(name) = call.name.last()
                    && (call.over.is_some() || functions::role(&fold(&name.text)) == Role::Aggregation)
                {
                    aggregated.push(Some(self.place(value.span)));
                }
            });
        }
        for column in scope.selected.columns().iter().filter(|column| !aggregated.contains(&column.place)) {
            self.influence(&column.value, Role::Group, self.frame.statement.span);
        }
    }
}

fn expressions(select: &Select) -> impl Iterator<Item = &Expr> {
    let items = select.items.iter().filter_map(|item| match item {
        Item::Value { value, .. } | Item::Several { value, .. } | Item::Assign { value, .. } => Some(value),
        Item::Star(_) => None,
    });
    let conditions = select.from.iter().filter_map(|join| match &join.condition {
        JoinCondition::On(condition) => Some(condition),
        _ => None,
    });
    items.chain(conditions).chain(&select.filters).chain(&select.group).chain(&select.having)
}
