//! Result sets and return values.

use std::rc::Rc;

use lineal_model::{Kind, Name, same_name};

use super::Binder;
use super::rel::{Column, Rel};
use super::scope::Scope;
use super::value::{Effects, Value};
use super::write::Part;
use crate::syntax::{ColumnDefinition, Expr, RoutineKind, Statement, StatementKind};

/// How rows leave a routine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Selected,
    Yielded,
    Returned,
    /// Whatever a procedure that nobody defined may return.
    Unknown,
}

#[derive(Clone)]
pub struct ResultSet {
    pub rel: Rel,
    pub effects: Rc<Effects>,
    pub origin: Origin,
}

/// The result sets that a caller can read: those of unknown procedures only if there are no others.
pub fn readable(mut results: Vec<ResultSet>) -> Vec<ResultSet> {
    results.retain(|result| result.origin != Origin::Returned);
    if results.iter().any(|result| result.origin != Origin::Unknown) {
        results.retain(|result| result.origin != Origin::Unknown);
    }
    results
}

impl Binder<'_> {
    /// Several result sets as one, which the current statement reads.
    pub(super) fn merged(&mut self, results: Vec<ResultSet>) -> Option<Rel> {
        results.iter().for_each(|result| self.effects.add(&result.effects));
        let mut all = results.into_iter().map(|result| result.rel).reduce(|mut all, more| {
            self.merge_by_position(&mut all, more, self.frame.statement.span);
            all
        })?;
        all.tidy();
        // Where a routine returns a column is not where this statement uses it.
        all.columns_mut().iter_mut().for_each(|column| column.place = None);
        Some(all)
    }

    /// The rows that a statement takes from a call: every result set of the wanted width, or else the first.
    pub(super) fn read_results(&mut self, results: Vec<ResultSet>, width: Option<usize>) -> Rel {
        let mut results = readable(results);
        let first = results.first().map(|result| result.rel.columns().len());
        let width = width.filter(|&width| results.iter().any(|result| result.rel.columns().len() == width)).or(first);
        results.retain(|result| Some(result.rel.columns().len()) == width);
        self.merged(results).unwrap_or_else(|| Rel::opaque(Value::default()))
    }

    /// Runs a `Call` or an `Execute`, and gives its result sets.
    pub(super) fn results_of(&mut self, statement: &Statement) -> Vec<ResultSet> {
        let (results, declared) = match &statement.kind {
            StatementKind::Call { routine, arguments, result, result_sets } => {
                (self.call_procedure(routine, arguments, result.as_ref()), result_sets)
            }
            StatementKind::Execute(execute) => (self.execute(execute), &execute.result_sets),
            _ => return Vec::new(),
        };
        if declared.is_empty() { results } else { self.redeclared(readable(results), declared) }
    }

    /// Result sets under the names and types of `WITH RESULT SETS`.
    fn redeclared(&mut self, results: Vec<ResultSet>, declared: &[Vec<ColumnDefinition>]) -> Vec<ResultSet> {
        let span = self.frame.statement.span;
        let unknown = results.first().filter(|first| first.origin == Origin::Unknown).cloned();
        let unknown = unknown.unwrap_or_else(|| ResultSet {
            rel: Rel::opaque(Value::default()),
            effects: Rc::default(),
            origin: Origin::Unknown,
        });
        let redeclare = |(mut result, columns): (ResultSet, &Vec<ColumnDefinition>)| {
            if !columns.is_empty() {
                let mut rel = self.listed_columns(columns, None);
                let names: Vec<&Name> = columns.iter().map(|column| &column.name.name).collect();
                // These names are all that is known of what an undefined procedure returns.
                let values: Vec<Value> = match result.origin {
                    Origin::Unknown => names.iter().filter_map(|name| self.column(&result.rel, name, span)).collect(),
                    _ => self.aligned(result.rel, &names, span).columns().iter().map(|one| one.value.clone()).collect(),
                };
                for (position, value) in values.into_iter().enumerate() {
                    *rel.value_mut(position) = value.typed(columns[position].data_type.as_deref());
                }
                (result.rel, result.origin) = (rel, Origin::Selected);
            }
            result
        };
        results.into_iter().chain(std::iter::repeat(unknown)).zip(declared).map(redeclare).collect()
    }

    /// The row that a function's output variables make.
    pub(super) fn output_row(&mut self) -> Rel {
        let Some(routine) = self.frame.routine.clone() else { return Rel::default() };
        let column = |name: &Name| Column::new(name.clone(), self.read_variable(&name.text).unwrap_or_default(), None);
        routine.outputs.iter().map(column).collect()
    }

    pub(super) fn return_value(&mut self, expr: &Expr) {
        let Some(routine) = self.frame.routine.clone().filter(|_| self.frame.trigger.is_none()) else { return };
        let value = self.value(expr, &Scope::default()).typed(routine.returns.as_deref());
        let value =
            if routine.kind == RoutineKind::Function { value.with(&self.frame.conditions.sources) } else { value };

        if (routine.kind == RoutineKind::Function && !routine.is_for_triggers()) || value.elements().next().is_some() {
            self.result(
                [Column::new(Name::default(), value, self.place(expr.span))].into_iter().collect(),
                Origin::Returned,
            );
        }
    }

    /// Gives the rows of the current statement to whoever runs this code.
    pub(super) fn result(&mut self, mut rel: Rel, origin: Origin) {
        if !self.frame.exports {
            let name = if origin == Origin::Returned { "Return value" } else { "Result set" };
            self.keep(Part { kind: Kind::ResultSet, name, inherited: false }, &mut rel);
        }
        let effects = Rc::new(self.guarded_effects());
        self.add_result(ResultSet { rel, effects, origin });
    }

    /// Branches that return the same columns are taken to be alternatives for one result set.
    pub(super) fn add_result(&mut self, result: ResultSet) {
        let is_like = |other: &&mut ResultSet| {
            let (own, their) = (result.rel.columns(), other.rel.columns());
            other.origin == result.origin
                && own.len() == their.len()
                && own.iter().zip(their).all(|(own, their)| same_name(&own.name().text, &their.name().text))
        };
        let in_branch = self.frame.branches > 0;
        match self.frame.results.iter_mut().rev().take(if in_branch { 8 } else { 0 }).find(is_like) {
            Some(other) => {
                other.rel.merge_by_name(&result.rel);
                Effects::include(&mut other.effects, &result.effects);
            }
            None => self.frame.results.push(result),
        }
    }
}
