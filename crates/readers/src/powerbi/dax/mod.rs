//! DAX: which columns and measures a formula takes its value from, and which only choose its rows.

mod functions;
mod parse;
mod query;
mod tables;
mod value;

use lineal_model::{Code, Fragment, Key, Kind, Place, Role, Snippet, Source, Span, Str, same_name};

use self::parse::{Expr, Form};
pub use self::parse::{Formula, is_query, script_measures};
pub use self::query::{column_name, query, table_rows};
pub use self::value::{Column, Value};
use super::cursor::with_stack;
use crate::cubes::{Cube, Member, Named};

const UNKNOWN: Code = Code::warning("unknown-column", "Correct the formula, or restore what it refers to.");
const COMPLEX: Code = Code::warning("dax-too-complex", "Split the formula, or check its edges.");

/// How much work one formula may take.
const FUEL: usize = 2_000_000;

/// The names that a formula can use.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub model: &'a Cube,
    /// Measures that a report adds, or the fields of a visual.
    pub extra: Option<&'a Named<Member>>,
    pub functions: &'a [(Str, Formula)],
    /// Whether it is a guess that this is the model.
    pub guessed: bool,
}

impl<'a> Names<'a> {
    pub fn of(model: &'a Cube) -> Self {
        Self { model, extra: None, functions: &[], guessed: false }
    }

    /// What `formula` depends on. `owner` is the element that it defines, and `home` the table that holds that.
    /// With `has_row`, it is computed for each row of that table.
    pub fn evaluate(
        self,
        formula: &'a Formula,
        owner: Key,
        home: Option<&'a str>,
        has_row: bool,
        out: &mut Fragment,
    ) -> Value {
        let mut binder = Binder { owner: Some(owner), home, has_row, ..Binder::new(self, &formula.code, out) };
        let value = binder.evaluate(&formula.root);
        binder.finish();
        value
    }
}

struct Binder<'a, 'o> {
    names: Names<'a>,
    code: &'a Snippet,
    out: &'o mut Fragment,
    owner: Option<Key>,
    home: Option<&'a str>,
    has_row: bool,
    /// Variables, parameters with their `@`, and what a query defines: `[measure]` and `table[column]`.
    variables: Vec<(Str, Value)>,
    /// The columns of the tables that are being iterated over, the innermost last.
    rows: Vec<Vec<Column>>,
    /// The functions that are being applied.
    calls: Vec<&'a str>,
    fuel: usize,
}

impl<'a, 'o> Binder<'a, 'o> {
    fn new(names: Names<'a>, code: &'a Snippet, out: &'o mut Fragment) -> Self {
        let (variables, rows, calls) = Default::default();
        Self { names, code, out, owner: None, home: None, has_row: false, variables, rows, calls, fuel: FUEL }
    }

    fn finish(self) {
        if self.fuel == 0 {
            self.out.report(COMPLEX.at(self.code.whole(), "The formula takes too many steps to follow."));
        }
    }

    fn unknown(&mut self, span: Span, message: String) -> Value {
        let mut diagnostic = UNKNOWN.at(self.code.place(span), message);
        diagnostic.element = self.owner;
        self.out.report(diagnostic);
        Value::default()
    }

    fn variable(&self, name: &str) -> Option<Value> {
        self.variables.iter().rev().find(|(own, _)| same_name(own, name)).map(|(_, value)| value.clone())
    }

    fn evaluate(&mut self, expression: &'a Expr) -> Value {
        if self.fuel == 0 {
            return Value::default();
        }
        let value = with_stack(|| self.evaluate_form(expression));
        self.fuel = self.fuel.saturating_sub(1 + value.columns.len() + value.sources.len());
        value
    }

    fn evaluate_form(&mut self, expression: &'a Expr) -> Value {
        match &expression.form {
            Form::Constant | Form::Text(_) | Form::Function(..) => Value::default(),
            Form::Parameter(name) => self.variable(&format!("@{name}")).unwrap_or_default(),
            Form::Name(name, is_quoted) => self.name(name, *is_quoted, expression.span),
            Form::Reference(table, name) => self.reference(table.as_deref(), name, false, expression.span),
            Form::Call(name, arguments) => self.call(name, arguments, expression.span),
            Form::Operation(operands) | Form::Row(operands) => self.all(operands, Role::Transformation),
            Form::Table(rows) => self.constructor(rows),
            Form::Variables(variables, result) => {
                let outer = self.variables.len();
                for (name, value) in variables {
                    let value = self.evaluate(value);
                    self.variables.push((name.clone(), value));
                }
                let result = self.evaluate(result);
                self.variables.truncate(outer);
                result
            }
        }
    }

    /// A value that is made of all of these.
    fn all(&mut self, operands: &'a [Expr], role: Role) -> Value {
        let mut value = Value::default();
        operands.iter().for_each(|operand| value.add(&self.evaluate(operand), role));
        value
    }

    fn source(&self, member: Member, place: Place) -> (Source, Place) {
        (Source::identity(member.key).guessed(self.names.guessed), place)
    }

    /// A variable, or a whole table. Any other bare word is taken for a keyword, such as `DESC`.
    fn name(&mut self, name: &str, is_quoted: bool, span: Span) -> Value {
        if let Some(value) = self.variable(name) {
            return value;
        }
        let mut value = Value { is_whole: true, ..Value::default() };
        match (self.names.model.dimensions.get(name), self.names.model.external) {
            (Some(table), _) => {
                let place = self.code.place(span);
                let column = |(own, member): &(Str, Member)| Column {
                    table: Some(name.into()),
                    name: own.clone(),
                    sources: vec![self.source(*member, place)],
                };
                value.columns = table.columns.iter().map(column).collect();
                value.reads.extend(table.object);
            }
            _ if !is_quoted && functions::is_keyword(name) => return Value::default(),
            (None, Some((model, _))) => value.reads.push(self.out.mention(model, Kind::Dimension, name).key),
            (None, None) => return self.unknown(span, format!("The model has no table {name}.")),
        }
        value
    }

    /// `table[name]`. Where a function wants a column, a measure of the same name is passed over.
    fn reference(&mut self, table: Option<&str>, name: &str, wants_column: bool, span: Span) -> Value {
        let (model, place) = (self.names.model, self.code.place(span));
        let in_rows = |is_added: bool| {
            let mut columns = self.rows.iter().rev().flatten().filter(|column| !is_added || column.table.is_none());
            let found = columns.find(|column| column.is(table, name))?;
            let here =
                |&(source, own): &(Source, Place)| (source, if source.role == Role::Identity { place } else { own });
            Some(Value { sources: found.sources.iter().map(here).collect(), ..Value::default() })
        };
        let of = |member: Member| Value {
            sources: vec![self.source(member, place)],
            reads: vec![member.object],
            ..Value::default()
        };
        let column_of = |table: Option<&str>| model.dimensions.get(table?)?.attributes.get(name).copied().map(of);
        let measure = || {
            let own = self.names.extra.and_then(|extra| extra.get(name)).or(model.measures.get(name));
            self.variable(&format!("[{name}]")).or(own.copied().filter(|own| Some(own.key) != self.owner).map(of))
        };
        let anywhere = || {
            let mut columns = model.dimensions.values().filter_map(|table| table.attributes.get(name));
            columns.next().filter(|_| columns.next().is_none()).copied().map(of)
        };
        let found = match table {
            Some(table) => in_rows(false)
                .or_else(|| self.variable(&format!("{table}[{name}]")))
                .or_else(|| column_of(Some(table)))
                .or_else(measure)
                .or_else(|| self.variable(table)?.column(name)),
            None => in_rows(true)
                .or_else(|| (self.has_row || wants_column).then(|| in_rows(false).or_else(|| column_of(self.home)))?)
                .or_else(measure)
                .or_else(|| in_rows(false))
                .or_else(|| column_of(self.home))
                .or_else(anywhere),
        };
        if let Some(value) = found {
            return value;
        }
        let member = match table {
            _ if model.external.is_none() => None,
            Some(table) => model.attributes(table, &[name], self.out).and_then(|members| members.first().copied()),
            None => model.measure(name, self.out),
        };
        match member {
            Some(member) => {
                Value { sources: vec![self.source(member, place)], reads: vec![member.object], ..Value::default() }
            }
            // The status of a KPI names the KPI's own goal.
            None if model.measures.get(name).is_some() => Value::default(),
            None => {
                self.unknown(span, format!("The model has no column or measure {}[{name}].", table.unwrap_or_default()))
            }
        }
    }

    /// Runs `work` for each row of a table.
    fn over<T>(&mut self, table: &Value, work: impl FnOnce(&mut Self) -> T) -> T {
        self.rows.push(table.columns.clone());
        let result = work(self);
        self.rows.pop();
        result
    }
}

impl Value {
    /// One column of a table, as a value.
    fn column(&self, name: &str) -> Option<Value> {
        let column = self.columns.iter().find(|column| column.is(None, name))?;
        let mut value = Value { sources: column.sources.clone(), ..Value::default() };
        value.inherit(self);
        Some(value)
    }
}
