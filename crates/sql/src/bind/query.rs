//! Queries: CTEs and set operations.

use std::rc::Rc;
use std::sync::Arc;

use lineal_model::{Name, Role, Span};

use super::codes::UNKNOWN_ORDER;
use super::rel::{Column, Rel, word};
use super::scope::{Aliases, Scope};
use super::value::{Effects, Value};
use super::{Binder, deeper};
use crate::syntax::{self, Body, Expr, Ident, Query, Relation, RelationKind, SetOperator};

/// A recursive CTE is read again until it is stable, at most this many times.
const MAX_RECURSIONS: usize = 64;

pub struct Cte {
    word: u64,
    rel: Arc<Rel>,
    effects: Rc<Effects>,
    used: bool,
    whole: bool,
}

impl Binder<'_> {
    pub(super) fn query(&mut self, query: &Query, outer: &Scope) -> Rel {
        deeper(|| {
            let visible = self.ctes.len();
            for cte in &query.with {
                let (rel, effects) = self.capture(|binder| binder.cte(cte, query.recursive, outer));
                let (word, whole) = (word(&cte.name.name.text), self.is_whole(&cte.query));
                self.ctes.push(Cte { word, rel: Arc::new(rel), effects, used: false, whole });
            }
            let rel = match &query.body {
                Body::Select(select) => self.select(select, &query.order, outer),
                body => {
                    let selected = self.body(body, outer);
                    let scope = Scope { selected, aliases: Aliases::BeforeColumns, ..Scope::inside(outer) };
                    query.order.iter().for_each(|key| self.key_of_set(key, &scope));
                    scope.selected
                }
            };
            self.ctes.truncate(visible);
            rel
        })
    }

    /// The rows of the CTE with this name, which now count as read.
    pub(super) fn read_cte(&mut self, name: &Name) -> Option<Arc<Rel>> {
        let wanted = word(&name.text);
        let cte = self.ctes.iter_mut().rev().find(|cte| cte.word == wanted)?;
        cte.used = true;
        self.effects.add(&cte.effects);
        Some(cte.rel.clone())
    }

    /// Whether a query gives every row of one table, so that a write through it reaches them all.
    pub(super) fn is_whole(&self, query: &Query) -> bool {
        let Body::Select(select) = &query.body else { return false };
        let [syntax::Join { relation: Relation { kind: RelationKind::Table(table), .. }, .. }] = &select.from[..]
        else {
            return false;
        };
        !query.limited && query.with.is_empty() && select.filters.is_empty() && self.is_whole_name(&table.name.name)
    }

    /// The same of a name, which is a table's unless it is a CTE's.
    pub(super) fn is_whole_name(&self, name: &Name) -> bool {
        let wanted = word(&name.text);
        self.ctes.iter().rev().find(|cte| cte.word == wanted).is_none_or(|cte| cte.whole)
    }

    fn cte(&mut self, cte: &syntax::Cte, recursive: bool, outer: &Scope) -> Rel {
        let mut query = &cte.query;
        while let (Body::Nested(inner), []) = (&query.body, &query.with[..]) {
            query = inner;
        }
        let may_recur = (recursive || self.dialect.implicit_recursion) && query.with.is_empty();
        let (Body::Set(branches), true) = (&query.body, may_recur) else {
            let rel = self.query(&cte.query, outer);
            return self.renamed(rel, &cte.columns);
        };
        let Some(((_, anchor), others)) = branches.split_first() else { return Rel::default() };
        let anchor = self.body(anchor, outer);
        let mut rel = self.renamed(anchor, &cte.columns);
        for _ in 0..MAX_RECURSIONS {
            let (size, effects) = (rel.size(), Rc::default());
            self.ctes.push(Cte {
                word: word(&cte.name.name.text),
                rel: Arc::new(rel.clone()),
                effects,
                used: false,
                whole: false,
            });
            rel = self.combine(rel, others, query.span, outer);
            if !self.ctes.pop().is_some_and(|own| own.used) || rel.size() == size {
                break;
            }
        }
        let scope = Scope { selected: rel, aliases: Aliases::BeforeColumns, ..Scope::inside(outer) };
        query.order.iter().for_each(|key| self.key_of_set(key, &scope));
        scope.selected
    }

    fn body(&mut self, body: &Body, outer: &Scope) -> Rel {
        match body {
            Body::Select(select) => self.select(select, &[], outer),
            Body::Nested(query) => self.query(query, outer),
            Body::Values(rows) => self.values(rows, outer),
            Body::Write(statement) => self.change(statement).unwrap_or_default(),
            Body::Set(branches) => {
                let Some(((_, first), others)) = branches.split_first() else { return Rel::default() };
                let first = deeper(|| self.body(first, outer));
                self.combine(first, others, self.frame.statement.span, outer)
            }
        }
    }

    fn combine(&mut self, mut rel: Rel, others: &[(SetOperator, Body)], span: Span, outer: &Scope) -> Rel {
        for (operator, body) in others {
            let other = deeper(|| self.body(body, outer));
            match operator {
                SetOperator::UnionByName => rel.merge_by_name(&other),
                SetOperator::Union | SetOperator::Intersect => self.merge_by_position(&mut rel, other, span),
                SetOperator::Except => {
                    for column in other.columns() {
                        let start = self.effects.influences.len();
                        self.influence(&column.value, Role::Filter, span);
                        self.effects.influences[start..]
                            .iter_mut()
                            .for_each(|one| one.place = column.place.or(one.place));
                    }
                }
            }
        }
        rel.tidy();
        rel
    }

    /// Adds the rows of `other` to `rel`. Follow with [`Rel::tidy`].
    pub(super) fn merge_by_position(&mut self, rel: &mut Rel, other: Rel, span: Span) {
        let Some(unlisted) = rel.unlisted.clone() else {
            let others = match other.unlisted {
                None => other,
                Some(_) => self.aligned(other, &rel.columns().iter().map(Column::name).collect::<Vec<_>>(), span),
            };
            for (position, column) in others.columns().iter().enumerate().take(rel.columns().len()) {
                rel.value_mut(position).merge(&column.value);
            }
            return;
        };
        // Past the first unlisted column nothing is known of positions, so equal names are taken to meet.
        let known = unlisted.start.min(other.unlisted.as_ref().map_or(other.columns().len(), |range| range.start));
        let alike = rel.unlisted == other.unlisted && rel.columns().len() == other.columns().len();
        for (position, column) in other.columns().iter().enumerate() {
            let from_end = (position + rel.columns().len()).checked_sub(other.columns().len());
            if position < known || alike {
                rel.value_mut(position).merge(&column.value);
            } else if let Some(own) = from_end.filter(|&own| own >= unlisted.end && other.unlisted.is_none()) {
                rel.value_mut(own).merge(&column.value);
            } else if let Some(own) = rel.position(column.name()) {
                rel.value_mut(own).merge(&column.value.clone().guessed());
            } else if !column.name().text.is_empty() {
                let own = self.unlisted([&*rel].into_iter(), column.name(), span).unwrap_or_default();
                let value = Value::any_of([own, column.value.clone()]).guessed();
                let position = unlisted.start;
                rel.columns_mut().insert(position, Column::new(column.name().clone(), value, column.place));
                rel.unlisted = rel.unlisted.take().map(|range| range.start..range.end + 1);
            }
        }
        let unlisted = rel.unlisted.clone();
        rel.merge_unlisted(&other, true);
        rel.unlisted = unlisted;
    }

    /// The columns of `rel` by position under these names. Where a star over a table with no DDL leaves positions
    /// unknown, columns are guessed by name.
    pub(super) fn aligned(&mut self, mut rel: Rel, names: &[&Name], span: Span) -> Rel {
        let Some(unlisted) = rel.unlisted.clone() else {
            return rel.columns_mut().drain(..).zip(names).map(|(column, name)| column.named(name)).collect();
        };
        let mut aligned = Rel::default();
        for (position, &name) in names.iter().enumerate() {
            let from_end = (position + rel.columns().len()).checked_sub(names.len()).filter(|&at| at >= unlisted.end);
            match Some(position).filter(|&at| at < unlisted.start).or(from_end) {
                Some(position) => aligned.push(rel.columns()[position].clone().named(name)),
                None => {
                    let listed = rel.position(name).filter(|position| unlisted.contains(position));
                    let value = listed.map(|position| rel.columns()[position].value.clone());
                    let value = value.or_else(|| self.unlisted([&rel].into_iter(), name, span)).unwrap_or_default();
                    if !rel.open.is_empty() {
                        let message = "The order of a star's columns is unknown, so they are matched by name.";
                        self.report(UNKNOWN_ORDER, span, message);
                    }
                    let value = if rel.open.is_empty() && listed.is_none() { value } else { value.guessed() };
                    aligned.push(Column::new(name.clone(), value, None));
                }
            }
        }
        aligned
    }

    /// `rel` under a column list, which may name only its first columns.
    pub(super) fn renamed(&mut self, mut rel: Rel, names: &[Ident]) -> Rel {
        let Some(first) = names.first() else { return rel };
        if rel.unlisted.as_ref().is_some_and(|unlisted| unlisted.start < names.len()) {
            return self.aligned(rel, &names.iter().map(|name| &name.name).collect::<Vec<_>>(), first.span);
        }
        for (position, name) in names.iter().enumerate() {
            match rel.columns_mut().get_mut(position) {
                Some(column) => *column = column.clone().named(&name.name),
                None => rel.push(Column::new(name.name.clone(), rel.rest.clone().unwrap_or_default(), None)),
            }
        }
        rel
    }

    fn values(&mut self, rows: &[Vec<Expr>], outer: &Scope) -> Rel {
        let mut rel = Rel::default();
        for (position, expr) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            let value = self.value(expr, outer);
            if position < rel.columns().len() {
                rel.value_mut(position).merge(&value);
            } else {
                let name = Name::bare(&compact_str::format_compact!("column{}", position + 1));
                rel.push(Column::new(name, value, self.place(expr.span)));
            }
        }
        rel.tidy();
        rel
    }
}
