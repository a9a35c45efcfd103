//! Expressions.

use std::sync::Arc;

use lineal_model::{Influence, Name, ObjectName, Role, Source, Span, fold};

use super::functions::{self, Class};
use super::rel::{Column, Rel};
use super::scope::Scope;
use super::text::Texts;
use super::value::Value;
use super::variables::with_field;
use super::{Binder, deeper};
use crate::syntax::{Argument, Call, Expr, ExprKind, Query, Window};

impl Binder<'_> {
    pub(super) fn value(&mut self, expr: &Expr, scope: &Scope) -> Value {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Constant => Value::default(),
            ExprKind::Null => Value::null(None),
            ExprKind::Number(_) | ExprKind::Text(_) if !self.folding => Value::default(),
            ExprKind::Number(text) | ExprKind::Text(text) => {
                let spliced = if self.frame.dynamic { self.spliced(text) } else { Value::default() };
                Value { texts: Texts::one(text), ..spliced }
            }
            ExprKind::Name(path) => self.name(path, span, scope),
            ExprKind::Variable(name) => self.signed_variable(name),
            ExprKind::Placeholder(position) => self.placeholder(*position as usize, scope),
            _ => deeper(|| self.compound(expr, scope)),
        }
    }

    fn compound(&mut self, expr: &Expr, scope: &Scope) -> Value {
        match &expr.kind {
            ExprKind::Star(_) if self.is_columns(expr) => self.current_column(expr, scope),
            ExprKind::Star(star) => {
                let mut row = Rel::default();
                self.star(star, scope, &mut row);
                Value::record(Arc::new(row))
            }
            ExprKind::Field(of, name) => {
                let of = self.value(of, scope);
                self.field(&of, name, expr.span)
            }
            ExprKind::Element(of, picks) => {
                let picks = self.all(picks, Role::Transformation, scope);
                self.value(of, scope).element().with(&picks.sources)
            }
            ExprKind::Concat(parts) if self.folding => {
                let parts: Vec<Value> = parts.iter().map(|part| self.value(part, scope)).collect();
                Value { texts: self.concatenate(&parts), ..combined(&parts, Role::Transformation) }
            }
            ExprKind::Concat(operands) | ExprKind::Operation(operands) => {
                self.all(operands, Role::Transformation, scope)
            }
            ExprKind::Case { conditions, results } => {
                let conditions = self.all(conditions, Role::Condition, scope);
                self.any(results, scope).with(&conditions.sources)
            }
            ExprKind::Cast(of, data_type) => self.cast(of, data_type, scope),
            ExprKind::Call(call) => self.call(call, expr.span, scope),
            ExprKind::Subquery(query) => self.subquery(query, scope),
            ExprKind::Exists(query) => self.exists(query, scope),
            ExprKind::Struct(fields) => self.structure(fields.iter().map(|(name, value)| (name, value)), scope),
            ExprKind::Array(elements) => self.any(elements, scope).collected(),
            ExprKind::Lambda(parameters, body) => self.lambda(parameters, body, &Value::default(), scope),
            ExprKind::Constant
            | ExprKind::Null
            | ExprKind::Number(_)
            | ExprKind::Text(_)
            | ExprKind::Name(_)
            | ExprKind::Variable(_)
            | ExprKind::Placeholder(_) => self.value(expr, scope),
        }
    }

    /// A value computed from all of these.
    pub(super) fn all<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>, role: Role, scope: &Scope) -> Value {
        let mut all = Value::default();
        let folding = std::mem::replace(&mut self.folding, false);
        operands.into_iter().for_each(|operand| all.add(&self.value(operand, scope), role));
        self.folding = folding;
        all.tidied()
    }

    fn cast(&mut self, of: &Expr, data_type: &str, scope: &Scope) -> Value {
        let mut value = self.value(of, scope).through(Role::Transformation);
        if let Some(fields) = &mut value.fields
            && let Some(composite) = self.catalog.table_type(&ObjectName::parse(data_type))
        {
            let columns = Arc::make_mut(fields).columns_mut().iter_mut();
            columns.zip(&composite.columns).for_each(|(column, declared)| column.rename(&declared.name.name));
        }
        if let Some(fields) = &mut value.fields
            && matches!(self.dialect.platform, lineal_model::Platform::BigQuery | lineal_model::Platform::Databricks)
        {
            // These cast a struct by position, even to the same names.
            Arc::make_mut(fields).columns_mut().iter_mut().for_each(|column| column.rename(&Name::default()));
        }
        value.typed(Some(data_type))
    }

    fn any(&mut self, choices: &[Expr], scope: &Scope) -> Value {
        Value::any_of(choices.iter().map(|choice| self.value(choice, scope))).through(Role::Transformation)
    }

    /// Records that an expression decides the rows.
    pub(super) fn decide(&mut self, expr: &Expr, role: Role, scope: &Scope) {
        let value = self.all([expr], Role::Identity, scope);
        self.influence(&value, role, expr.span);
    }

    /// Records that a value decides the rows. A temporary column stands for the stored ones behind it.
    pub(super) fn influence(&mut self, value: &Value, role: Role, span: Span) {
        let place = Some(self.place(span));
        for source in value.elements() {
            let stored = self.behind.get(&source.key).map_or(std::slice::from_ref(&source), |stored| stored);
            let influence =
                |one: &Source| Influence { key: one.key, role, inferred: one.inferred || source.inferred, place };
            self.effects.influences.extend(stored.iter().map(influence));
        }
    }

    fn subquery(&mut self, query: &Query, scope: &Scope) -> Value {
        let rel = self.query(query, scope);
        if query.packed { Value::record(Arc::new(rel)) } else { single(Arc::new(rel)) }
    }

    /// The value of `EXISTS` follows from what its query filters on.
    fn exists(&mut self, query: &Query, scope: &Scope) -> Value {
        let (start, whole) = (self.effects.influences.len(), self.place(query.span));
        self.query(query, scope);
        let own =
            self.effects.influences[start..].iter().filter(|one| one.place.is_some_and(|at| super::holds(whole, at)));
        let sources = own.map(|one| Source::new(one.key, Role::Condition).guessed(one.inferred)).collect();
        Value { sources, ..Value::default() }.tidied()
    }

    fn structure<'e>(&mut self, fields: impl Iterator<Item = (&'e Name, &'e Expr)>, scope: &Scope) -> Value {
        let mut row = Rel::default();
        for (name, value) in fields {
            match &value.kind {
                ExprKind::Star(star) => self.star(star, scope, &mut row),
                _ => {
                    let name = if name.text.is_empty() { self.implied_name(value) } else { name.clone() };
                    row.push(Column::new(name, self.value(value, scope), self.place(value.span)));
                }
            }
        }
        Value::record(Arc::new(row))
    }

    /// The name that an expression with no alias gives to its column.
    pub(super) fn implied_name(&self, expr: &Expr) -> Name {
        match &expr.kind {
            ExprKind::Name(path) => path.last().cloned().unwrap_or_default(),
            ExprKind::Field(_, name) => name.clone(),
            ExprKind::Cast(of, _) => self.implied_name(of),
            ExprKind::Call(call) if self.dialect.calls_name_columns => call.name.last().cloned().unwrap_or_default(),
            _ => Name::default(),
        }
    }

    fn lambda(&mut self, parameters: &[Name], body: &Expr, element: &Value, scope: &Scope) -> Value {
        let parameters = parameters.iter().map(|name| Column::new(name.clone(), element.clone(), None));
        self.value(body, &Scope::over(Arc::new(parameters.collect()), scope))
    }

    fn call(&mut self, call: &Call, span: Span, scope: &Scope) -> Value {
        let Some((last, receiver)) = call.name.split_last() else { return Value::default() };
        let name = fold(&last.text);
        let role = if call.over.is_some() { Role::Window } else { functions::role(&name) };
        let mut value = match self.scalar_function(call, span, scope) {
            Some(value) => value,
            None => self.built_in(&name, call, span, scope).through(role),
        };
        if let Some(receiver) = self.receiver(receiver, &name, span, scope) {
            value = value.with(&receiver.through(role).sources);
        }
        let mut keys = self.all(&call.order, role, scope);
        keys.add(&self.all(&call.filter, Role::Condition, scope), Role::Condition);
        if let Some(window) = &call.over {
            keys.add(&self.window(window, scope), Role::Window);
        }
        value.with(&keys.sources)
    }

    /// The value that `x.method(…)` is called on, if `x` is not a schema.
    pub(super) fn receiver(&mut self, path: &[Name], method: &str, span: Span, scope: &Scope) -> Option<Value> {
        let first = path.first()?;
        if first.text.starts_with('@') {
            return Some(self.signed_variable(&first.text));
        }
        let is_column =
            || scope.levels().any(|level| super::scope::listed(&level.ranges, self.wanted(first)).is_some());
        let is_value = functions::is_method(method)
            || (!self.dialect.transact && (scope.qualified(path).is_some() || self.has_variable(&first.text)))
            || (self.dialect.structs && is_column());
        is_value.then(|| self.name(path, span, scope))
    }

    fn window(&mut self, window: &Window, scope: &Scope) -> Value {
        let named = scope.levels().map(|level| level.windows).find(|named| !named.is_empty()).unwrap_or_default();
        let base = |window: &&Window| {
            let base = window.base.as_ref()?;
            named.iter().find(|(name, _)| lineal_model::same_name(&name.text, &base.text)).map(|(_, window)| window)
        };
        let chain = std::iter::successors(Some(window), base).take(named.len() + 1);
        self.all(chain.flat_map(|window| &window.keys), Role::Window, scope)
    }

    fn built_in(&mut self, name: &str, call: &Call, span: Span, scope: &Scope) -> Value {
        static UNNAMED: Name = Name { text: lineal_model::Str::const_new(""), quoted: false };
        let class = functions::class(name);
        let text = |argument: &Argument| match &argument.value.kind {
            ExprKind::Text(text) => Some(Name::bare(text)),
            _ => None,
        };
        match (class, &call.arguments[..]) {
            (Class::Struct | Class::Zip, arguments) => {
                let fields = arguments.iter().map(|one| (one.name.as_ref().unwrap_or(&UNNAMED), &one.value));
                let row = self.structure(fields, scope);
                return if class == Class::Zip { row.collected() } else { row };
            }
            (Class::Extend, [record, fields @ ..]) => {
                let mut record = self.value(&record.value, scope);
                for Argument { name, value, .. } in fields {
                    record = with_field(record, name.as_slice(), self.value(value, scope));
                }
                return record;
            }
            (Class::Pairs, arguments) if arguments.len() % 2 == 0 => {
                if let Some(names) = arguments.iter().step_by(2).map(text).collect::<Option<Vec<Name>>>() {
                    let values = arguments.iter().skip(1).step_by(2).map(|one| &one.value);
                    let mut object = self.structure(names.iter().zip(values), scope);
                    // Unlike a struct, an object has no fixed list of fields.
                    if let Some(fields) = object.fields.as_mut().filter(|_| name != "named_struct") {
                        Arc::make_mut(fields).push_unlisted();
                    }
                    return object;
                }
            }
            (_, [variable]) if name == "getvariable" => {
                return text(variable).map(|variable| self.signed_variable(&variable.text)).unwrap_or_default();
            }
            (_, [which]) if name == "columns" && self.dialect.generators => {
                return self.current_column(&which.value, scope);
            }
            (_, [of, field]) if functions::picks_field(name) => {
                if let Some(field) = text(field) {
                    let of = self.value(&of.value, scope);
                    return self.field(&of, &field, span);
                }
            }
            (_, [Argument { value: Expr { kind: ExprKind::Name(path), .. }, .. }]) if name == "values" => {
                if let Some((proposed, column)) = scope.range(&[Name::bare("excluded")]).zip(path.last()) {
                    return self.column(&proposed.rel, column, span).unwrap_or_default();
                }
            }
            _ => {}
        }
        if let [variable] = &call.name[..]
            && !self.dialect.transact
            && let Some(collection) = self.collection(&variable.text)
        {
            return collection;
        }

        let values = self.arguments(name, &call.arguments, scope);
        let texts = match values.first().filter(|_| self.folding) {
            Some(first) => {
                self.fold_cut(name, &call.arguments, &first.texts).unwrap_or_else(|| self.fold_call(name, &values))
            }
            None => Texts::Unknown,
        };
        let count = values.len();
        let chosen = |values: Vec<Value>, is_result: &dyn Fn(usize) -> bool, role: Role| {
            let mut deciders = Value::default();
            let mut results = Vec::new();
            for (position, value) in values.into_iter().enumerate() {
                if is_result(position) { results.push(value) } else { deciders.add(&value, role) }
            }
            Value::any_of(results).with(&deciders.sources)
        };
        let first = |values| chosen(values, &|position| position == 0, Role::Transformation);
        let has_fields = values.first().is_some_and(|first| first.fields.is_some());
        let mut value = match class {
            Class::First => first(values),
            Class::Collect => first(values).collected(),
            Class::Convert => Value { data_type: None, ..first(values) },
            Class::List => Value::any_of(values).collected(),
            Class::Element => first(values).element(),
            Class::Any => Value::any_of(values),
            Class::Choice => chosen(values, &|position| position > 0, Role::Condition),
            Class::Decode if count > 2 => chosen(
                values,
                &|position| position > 0 && (position % 2 == 0 || position == count - 1),
                Role::Condition,
            ),
            Class::Transform if count == 2 && has_fields => values[1].clone().collected(),
            Class::Transform if count == 2 => {
                chosen(values, &|position| position == 1, Role::Transformation).collected()
            }
            _ => combined(&values, Role::Transformation),
        };
        if texts != Texts::Unknown {
            value.texts = texts;
        }
        value
    }

    /// The value of each argument. A lambda's parameters stand for the elements of the first.
    pub(super) fn arguments(&mut self, name: &str, arguments: &[Argument], scope: &Scope) -> Vec<Value> {
        let keyword = functions::keyword_argument(name, arguments.len(), self.dialect);
        let mut values: Vec<Value> = Vec::with_capacity(arguments.len());
        for (position, Argument { value, .. }) in arguments.iter().enumerate() {
            values.push(match &value.kind {
                ExprKind::Name(path) if keyword == Some(position) && path.len() == 1 => Value::default(),
                // BigQuery's `WEEK(MONDAY)`.
                ExprKind::Call(_) if keyword == Some(position) && position > 0 => Value::default(),
                ExprKind::Star(_) if name.starts_with("count") => Value::default(),
                ExprKind::Lambda(parameters, body) => {
                    let element = values.first().cloned().unwrap_or_default().element();
                    self.lambda(parameters, body, &element, scope)
                }
                _ => self.value(value, scope),
            });
        }
        values
    }
}

/// A value computed from all of these.
pub fn combined(values: &[Value], role: Role) -> Value {
    let mut all = Value::default();
    values.iter().for_each(|value| all.add(value, role));
    all.tidied()
}

/// A row as one value: its only column, or else a record.
pub fn single(row: Arc<Rel>) -> Value {
    match row.columns() {
        [only] if row.unlisted.is_none() => Value { origin: None, ..only.value.clone() },
        _ => Value::record(row),
    }
}

/// Calls `visit` with each dotted name of an expression that is outside its subqueries.
pub fn each_name<'e>(expr: &'e Expr, visit: &mut dyn FnMut(&'e [Name])) {
    each_part(expr, &mut |part| {
        if let ExprKind::Name(path) = &part.kind {
            visit(path);
        }
    });
}

/// Calls `visit` with an expression and all its parts that are outside its subqueries.
pub fn each_part<'e>(expr: &'e Expr, visit: &mut dyn FnMut(&'e Expr)) {
    let mut pending = vec![expr];
    while let Some(expr) = pending.pop() {
        visit(expr);
        match &expr.kind {
            ExprKind::Field(of, _) | ExprKind::Cast(of, _) | ExprKind::Lambda(_, of) => pending.push(of),
            ExprKind::Element(of, picks) => pending.extend(picks.iter().chain([&**of])),
            ExprKind::Concat(parts) | ExprKind::Operation(parts) | ExprKind::Array(parts) => pending.extend(parts),
            ExprKind::Case { conditions, results } => pending.extend(conditions.iter().chain(results)),
            ExprKind::Struct(fields) => pending.extend(fields.iter().map(|(_, value)| value)),
            ExprKind::Call(call) => {
                pending.extend(call.arguments.iter().map(|argument| &argument.value));
                pending
                    .extend(call.filter.iter().chain(&call.order).chain(call.over.iter().flat_map(|over| &over.keys)));
            }
            ExprKind::Constant
            | ExprKind::Null
            | ExprKind::Number(_)
            | ExprKind::Text(_)
            | ExprKind::Name(_)
            | ExprKind::Variable(_)
            | ExprKind::Placeholder(_)
            | ExprKind::Star(_)
            | ExprKind::Subquery(_)
            | ExprKind::Exists(_) => {}
        }
    }
}
