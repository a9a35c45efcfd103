//! The language itself: names, steps, functions, conditions and operators.

use std::rc::Rc;

use lineal_model::{Place, Role, Snippet, Source, Str};
use rustc_hash::FxHashMap;

use super::Evaluator;
use super::parse::{Expr, Form, Program};
use super::value::{Column, Constant, Data, GAP, Table, Value};
use crate::powerbi::cursor::with_stack;

/// How long a chain of steps, queries and calls may be.
const MAX_DEPTH: usize = 4_000;
/// Longer texts and lists are not worked out.
const MAX_TEXT: usize = 1 << 20;
pub const MAX_ITEMS: usize = 4_096;
/// Power Query's own limit for a table.
pub const MAX_COLUMNS: usize = 16_384;

pub enum Slot<'a> {
    Pending(&'a Expr),
    Running,
    Done(Value<'a>),
}

pub struct Scope<'a> {
    parent: Option<usize>,
    code: &'a Snippet,
    names: FxHashMap<&'a str, Slot<'a>>,
}

/// A call of a library function.
pub struct Call<'a> {
    pub name: &'a str,
    pub arguments: Vec<Value<'a>>,
    pub place: Place,
}

impl<'a> Call<'a> {
    pub fn get(&self, position: usize) -> &Value<'a> {
        self.arguments.get(position).unwrap_or(const { &Value::Null })
    }

    pub fn from(&self, position: usize) -> &[Value<'a>] {
        self.arguments.get(position..).unwrap_or_default()
    }
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn run(&mut self, program: &'a Program) -> Value<'a> {
        self.scopes.push(Scope { parent: None, code: &program.code, names: FxHashMap::default() });
        self.evaluate(&program.root, self.scopes.len() - 1)
    }

    /// Does one step of a recursive walk, unless the limits on work and depth have been reached.
    pub(super) fn bounded<T: Default>(&mut self, cost: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        self.fuel = if self.depth < MAX_DEPTH { self.fuel.saturating_sub(cost) } else { 0 };
        if self.fuel == 0 {
            return T::default();
        }
        self.depth += 1;
        let result = with_stack(|| work(self));
        self.depth -= 1;
        result
    }

    fn scope(&mut self, parent: usize, names: impl Iterator<Item = (&'a Str, Slot<'a>)>) -> usize {
        let names = names.map(|(name, slot)| (name.as_str(), slot)).collect();
        self.scopes.push(Scope { parent: Some(parent), code: self.scopes[parent].code, names });
        self.scopes.len() - 1
    }

    fn steps(&mut self, steps: &'a [(Str, Expr)], parent: usize) -> usize {
        self.scope(parent, steps.iter().map(|(name, step)| (name, Slot::Pending(step))))
    }

    fn lookup(&mut self, name: &'a str, innermost: usize, place: Place) -> Value<'a> {
        let mut next = Some(innermost);
        while let Some(scope) = next {
            next = self.scopes[scope].parent;
            match self.scopes[scope].names.get(name) {
                Some(Slot::Done(value)) => return value.clone(),
                Some(&Slot::Pending(step)) => {
                    self.scopes[scope].names.insert(name, Slot::Running);
                    let value = self.evaluate(step, scope);
                    self.scopes[scope].names.insert(name, Slot::Done(value.clone()));
                    return value;
                }
                // A step does not see itself, so its own name means what it means outside.
                Some(Slot::Running) | None => {}
            }
        }
        if let Some(value) = self.query(name).or_else(|| self.data_source(name)) {
            return value;
        } else if !name.starts_with('#') && (!name.contains('.') || name.contains([' ', '/'])) {
            self.unsupported(place, format!("{name} is not a step, a query or a data source that can be read here."));
            return Value::unknown();
        }
        Value::Builtin(name)
    }

    pub(super) fn evaluate(&mut self, expression: &'a Expr, scope: usize) -> Value<'a> {
        self.bounded(1, |this| this.evaluate_form(expression, scope))
    }

    fn evaluate_all(&mut self, expressions: &'a [Expr], scope: usize) -> Vec<Value<'a>> {
        expressions.iter().map(|one| self.evaluate(one, scope)).collect()
    }

    fn evaluate_form(&mut self, expression: &'a Expr, scope: usize) -> Value<'a> {
        let code = self.scopes[scope].code;
        let place = code.place(expression.span);
        let known = |constant| Value::known(constant, Data::default());
        match &expression.form {
            Form::Null => Value::Null,
            Form::Unparsed => Value::unknown(),
            Form::Logical(truth) => known(Constant::Logical(*truth)),
            Form::Number(number) => known(Constant::Number(*number)),
            Form::Text(text) => {
                let span = expression.span.range();
                known(Constant::Text(code.inner(text.as_str(), span.start + 1..span.end - 1)))
            }
            Form::Type(names) => Value::List(names.iter().map(|name| text(name, Data::default(), place)).collect()),
            Form::Name(name) => self.lookup(name, scope, place),
            Form::List(items) => Value::List(self.evaluate_all(items, scope).into()),
            Form::Record(fields) => {
                let scope = self.steps(fields, scope);
                let column = |(name, field): &'a (Str, Expr)| {
                    Column::new(name, self.lookup(name, scope, place), code.place(field.span))
                };
                Value::Record(Rc::new(Table { columns: fields.iter().map(column).collect(), ..Table::default() }))
            }
            Form::Let(steps, result) => {
                let scope = self.steps(steps, scope);
                self.evaluate(result, scope)
            }
            Form::If(branches, otherwise) => self.choose(branches, otherwise, scope, place),
            Form::Function(parameters, body) => Value::Function(parameters, body, scope),
            Form::Call(function, arguments) => {
                let (function, arguments) = (self.evaluate(function, scope), self.evaluate_all(arguments, scope));
                self.apply(&function, arguments, place)
            }
            Form::Field(of, name, is_optional) => {
                let of = self.evaluate(of, scope);
                self.field(&of, name, *is_optional, place)
            }
            Form::Project(of, names) => {
                let of = self.evaluate(of, scope);
                let names = names.iter().map(|name| text(name, Data::default(), place)).collect();
                let name = if matches!(of, Value::Record(_)) { "Record.SelectFields" } else { "Table.SelectColumns" };
                self.apply(&Value::Builtin(name), vec![of, Value::List(names)], place)
            }
            Form::Item(of, key) => {
                let (of, key) = (self.evaluate(of, scope), self.evaluate(key, scope));
                self.item(&of, &key, place)
            }
            Form::Chain(first, rest) => {
                let first = self.evaluate(first, scope);
                rest.iter().filter(|(operator, _)| !["meta", "as"].contains(operator)).fold(
                    first,
                    |left, (operator, right)| {
                        let right = self.evaluate(right, scope);
                        self.operate(operator, &left, &right, place)
                    },
                )
            }
            Form::Not(operand) => {
                let operand = self.evaluate(operand, scope);
                let data = self.data(&operand).through(Role::Transformation);
                operand.truth().map_or(data.clone().into(), |truth| Value::known(Constant::Logical(!truth), data))
            }
            Form::Try(tried, handler) => {
                let tried = self.evaluate(tried, scope);
                let Some(handler) = handler else {
                    let outcome = Table::with_rest(super::value::Rest::Any(self.data(&tried).into()), Data::default());
                    return Value::Record(Rc::new(Table {
                        columns: vec![Column::new("Value", tried, place)],
                        ..outcome
                    }));
                };
                let mut fallback = self.evaluate(handler, scope);
                if fallback.is_function() {
                    fallback = self.apply(&fallback, vec![Value::unknown()], place);
                }
                self.either(&tried, &fallback, place)
            }
            Form::Other(operands) => {
                let operands = self.evaluate_all(operands, scope);
                self.data_of(&operands).through(Role::Transformation).into()
            }
        }
    }

    /// A condition on constants and parameters picks its branch. Any other keeps both.
    fn choose(&mut self, branches: &'a [(Expr, Expr)], otherwise: &'a Expr, scope: usize, place: Place) -> Value<'a> {
        let (mut conditions, mut result, mut last) = (Data::default(), Value::Null, otherwise);
        for (condition, branch) in branches {
            let condition = self.evaluate(condition, scope);
            conditions.add(&self.data(&condition));
            match condition.truth() {
                Some(false) => {}
                Some(true) => {
                    last = branch;
                    break;
                }
                None => {
                    let value = self.evaluate(branch, scope);
                    result = self.either(&result, &value, place);
                }
            }
        }
        let last = self.evaluate(last, scope);
        let result = self.either(&result, &last, place);
        match result.unstaged() {
            Value::Table(table) => {
                let mut table = Table::clone(table);
                table.rows.decided_by(&conditions, Role::Filter, place);
                table.into()
            }
            Value::Null | Value::Scalar(_) | Value::Unlisted(..) => {
                let mut data = self.data(&result);
                data.add(&conditions.through(Role::Condition));
                result.constant().map_or(data.clone().into(), |known| Value::known(known.clone(), data))
            }
            _ => result,
        }
    }

    pub(super) fn apply(&mut self, function: &Value<'a>, arguments: Vec<Value<'a>>, place: Place) -> Value<'a> {
        match *function.unstaged() {
            Value::Function(parameters, body, scope) if !self.calls.contains(&std::ptr::from_ref(body)) => {
                let values = arguments.into_iter().chain(std::iter::repeat(Value::Null));
                let scope = self.scope(scope, parameters.iter().zip(values.map(Slot::Done)));
                self.calls.push(body);
                let result = self.evaluate(body, scope);
                self.calls.pop();
                result
            }
            Value::Builtin(name) => self.bounded(1, |this| this.library(&Call { name, arguments, place })),
            Value::Navigator(ref navigator) => self.invoke(navigator, &arguments, place),
            // A recursive call, or one of a function that is unknown, gives something made of its arguments.
            _ => self.data_of(&arguments).through(Role::Transformation).into(),
        }
    }

    fn operate(&mut self, operator: &str, left: &Value<'a>, right: &Value<'a>, place: Place) -> Value<'a> {
        match (operator, left, right) {
            ("??", ..) => return self.either(left, right, place),
            ("&", Value::List(own), Value::List(more)) if own.len() + more.len() <= MAX_ITEMS => {
                return Value::List(own.iter().chain(more.iter()).cloned().collect());
            }
            ("&", Value::List(_) | Value::Many(_), _) | ("&", _, Value::List(_) | Value::Many(_)) => {
                let (own, more) = (self.element(left, place), self.element(right, place));
                return self.either(&own, &more, place).many();
            }
            ("&", Value::Record(own), Value::Record(more)) => {
                let mut record = Table::clone(own);
                more.columns.iter().for_each(|field| record.put(field.clone()));
                return Value::Record(Rc::new(record));
            }
            ("&", Value::Table(_) | Value::Navigator(_), _) => {
                return self.append(&[left.clone(), right.clone()], place).into();
            }
            _ => {}
        }
        let data = self.data_of([left, right]).through(Role::Transformation);
        let is_equal = match (left, right) {
            (Value::Null, Value::Null) => Some(true),
            (Value::Null, other) | (other, Value::Null) => spelling(other).map(|_| false),
            _ => spelling(left).zip(spelling(right)).map(|(left, right)| left == right),
        };
        let truth = match operator {
            "=" => is_equal,
            "<>" => is_equal.map(|is_equal| !is_equal),
            "and" => left.truth().zip(right.truth()).map(|(left, right)| left && right),
            "or" => left.truth().zip(right.truth()).map(|(left, right)| left || right),
            "&" if left.code().or(right.code()).is_some() => {
                return text(&[left, right].map(|side| side.code().map_or(GAP, Snippet::text)).concat(), data, place);
            }
            _ => None,
        };
        truth.map_or(data.clone().into(), |truth| Value::known(Constant::Logical(truth), data))
    }

    /// A value that may be this one or that one.
    pub(super) fn either(&mut self, one: &Value<'a>, other: &Value<'a>, place: Place) -> Value<'a> {
        self.bounded(1, |this| match (one.unstaged(), other.unstaged()) {
            (Value::Null, _) => other.clone(),
            (_, Value::Null) | (Value::Function(..) | Value::Builtin(_), _) => one.clone(),
            (Value::Navigator(own), Value::Navigator(their)) if !own.is_table() || own.is_like(their) => one.clone(),
            (Value::Table(_) | Value::Navigator(_), Value::Scalar(_)) => one.clone(),
            (Value::Scalar(_), Value::Table(_) | Value::Navigator(_)) => other.clone(),
            (Value::Record(_), Value::Record(_) | Value::Scalar(_)) | (Value::Scalar(_), Value::Record(_)) => {
                Value::Record(Rc::new(this.append(&[one.clone(), other.clone()], place)))
            }
            (Value::Table(_) | Value::Navigator(_), Value::Table(_) | Value::Navigator(_)) => {
                this.append(&[one.clone(), other.clone()], place).into()
            }
            (Value::List(_) | Value::Many(_), Value::List(_) | Value::Many(_)) => {
                let (own, their) = (this.element(one, place), this.element(other, place));
                this.either(&own, &their, place).many()
            }
            _ => this.data_of([one, other]).into(),
        })
    }

    /// Any one item of a list.
    pub(super) fn element(&mut self, list: &Value<'a>, place: Place) -> Value<'a> {
        match list.unstaged() {
            Value::Many(item) => Value::clone(item),
            Value::List(items) => {
                let any = items.iter().fold(Value::Null, |any, item| self.either(&any, item, place));
                if any.constant().is_some() { self.data(&any).into() } else { any }
            }
            _ => list.clone(),
        }
    }

    pub(super) fn data_of<'v>(&mut self, values: impl IntoIterator<Item = &'v Value<'a>>) -> Data
    where
        'a: 'v,
    {
        let mut all = Data::default();
        values.into_iter().for_each(|value| all.add(&self.data(value)));
        all
    }

    /// What a value depends on when it is used whole. A table gives only its rows.
    pub(super) fn data(&mut self, value: &Value<'a>) -> Data {
        self.bounded(1, |this| match value {
            Value::Null | Value::Function(..) | Value::Builtin(_) => Data::default(),
            Value::Scalar(scalar) => scalar.data.clone(),
            Value::Unlisted(origin, name) => {
                let member = this.out.mention(origin.object, origin.kind, &format!("{}{name}", origin.prefix)).key;
                Data::of(Source::identity(member).guessed(origin.inferred))
            }
            Value::Staged(holder, column) => this.stage(*holder, column),
            Value::List(items) => this.data_of(items.iter()),
            Value::Many(item) => this.data(item),
            Value::Table(table) => table.rows.clone(),
            Value::Record(fields) => {
                let mut data = this.data_of(fields.columns.iter().map(|field| &field.value));
                data.inherit(&fields.rows);
                data
            }
            Value::Navigator(navigator) => this.navigator_data(navigator),
        })
    }
}

/// A text that was worked out.
pub fn text<'a>(text: &str, data: Data, place: Place) -> Value<'a> {
    if text.len() > MAX_TEXT { data.into() } else { Value::known(Constant::Text(Snippet::computed(text, place)), data) }
}

/// A constant as `Text.From` spells it.
pub fn spelling(value: &Value) -> Option<String> {
    match value.constant()? {
        Constant::Text(_) => value.text().map(String::from),
        Constant::Number(number) => Some(number.to_string()),
        Constant::Logical(truth) => Some(truth.to_string()),
    }
}
