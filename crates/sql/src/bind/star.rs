//! Stars.

use lineal_model::{Name, Open, fold, same_name};

use super::Binder;
use super::codes::{TOO_WIDE, UNKNOWN_COLUMN};
use super::rel::{Column, Rel};
use super::scope::{Range, Scope, Visibility, listed};
use crate::syntax::{ExprKind, Star};

/// Stars over a join of a query with itself double its columns at every step.
const MAX_COLUMNS: usize = 16_000;

impl Binder<'_> {
    /// Adds the columns that a star stands for to `into`.
    pub(super) fn star(&mut self, star: &Star, scope: &Scope, into: &mut Rel) {
        let named;
        let ranges = match &star.of {
            None => scope.levels().map(|level| &level.ranges[..]).find(|ranges| !ranges.is_empty()).unwrap_or_default(),
            Some(of) => {
                let range = if let ExprKind::Name(path) = &of.kind { scope.range(path) } else { None };
                named = [match range {
                    Some(range) => Range { hidden: Vec::new(), visibility: Visibility::Plain, ..range.clone() },
                    None => {
                        let value = self.value(of, scope);
                        let rel = value.opened().unwrap_or_else(|| Rel::opaque(value).into());
                        Range { rel, ..Range::default() }
                    }
                }];
                &named
            }
        };
        let first = into.columns().len();
        if first + ranges.iter().map(|range| range.rel.columns().len()).sum::<usize>() > MAX_COLUMNS {
            into.push_unlisted();
            return self.report(
                TOO_WIDE,
                star.span,
                format!("This star was left out, since it gives over {MAX_COLUMNS} columns."),
            );
        }
        let mut shared: Vec<&Name> = Vec::new();
        for range in ranges.iter().filter(|range| range.visibility != Visibility::Qualified) {
            if range.visibility == Visibility::Shared && !self.dialect.using_first {
                continue;
            }
            for (position, column) in range.rel.columns().iter().enumerate() {
                self.unlisted_of_star(star, range, position, into);
                let mut column = column;
                if range.hides(column.name()) {
                    let name = column.name();
                    if self.dialect.using_first || shared.iter().any(|done| same_name(&done.text, &name.text)) {
                        continue;
                    }
                    shared.push(name);
                    column = listed(ranges, self.wanted(name)).unwrap_or(column);
                }
                if !column.invisible && is_kept(star, range, column.name()) {
                    into.push(Column::new(column.name().clone(), column.value.clone(), self.place(star.span)));
                }
            }
            self.unlisted_of_star(star, range, range.rel.columns().len(), into);
        }
        self.change_columns(star, ranges, first, scope, into);
    }

    /// Passes on the unlisted columns of a range, if they stand before this position.
    fn unlisted_of_star(&mut self, star: &Star, range: &Range, position: usize, into: &mut Rel) {
        if !range.rel.unlisted.as_ref().is_some_and(|unlisted| unlisted.start == position || unlisted.end == position) {
            return;
        }
        into.push_unlisted();
        let dropped = star.except.iter().filter_map(|path| path.last()).chain(star.rename.iter().map(|(old, _)| old));
        let dropped = dropped.map(|name| name.text.clone()).chain(range.hidden.iter().cloned());
        for open in &range.rel.open {
            let except = open.except.iter().cloned().chain(dropped.clone()).collect();
            into.push_open(Open { except, ..open.clone() });
        }
        if let Some(rest) = &range.rel.rest {
            into.add_rest(rest);
        }
    }

    /// Applies `REPLACE` and `RENAME` to the columns from `first` on.
    fn change_columns(&mut self, star: &Star, ranges: &[Range], first: usize, scope: &Scope, into: &mut Rel) {
        let own = |into: &Rel, name: &Name| {
            let mut columns = into.columns()[first..].iter();
            columns.position(|column| same_name(&column.name().text, &name.text)).map(|position| first + position)
        };
        // A column that the table was not known to have stands somewhere among the unlisted ones.
        let add = |into: &mut Rel, column: Column| {
            into.push(column);
            into.push_unlisted();
        };
        for (name, expr) in &star.replace {
            let column = Column::new(name.clone(), self.value(expr, scope), self.place(expr.span));
            match own(into, name) {
                Some(position) => into.columns_mut()[position] = column,
                None if into.unlisted.is_some() => add(into, column),
                None => self.report(UNKNOWN_COLUMN, expr.span, format!("The star has no column {}.", name.text)),
            }
        }
        let positions: Vec<Option<usize>> = star.rename.iter().map(|(old, _)| own(into, old)).collect();
        for ((old, new), position) in star.rename.iter().zip(positions) {
            match position {
                Some(position) => into.columns_mut()[position] = into.columns()[position].clone().named(&new.name),
                None => {
                    let value = self.column_among(ranges, old, new.span);
                    if into.unlisted.is_some() {
                        add(into, Column::new(new.name.clone(), value, self.place(new.span)));
                    }
                }
            }
        }
    }
}

fn is_kept(star: &Star, range: &Range, name: &Name) -> bool {
    let excepts = |path: &[Name]| {
        path.split_last().is_some_and(|(column, qualifier)| {
            same_name(&column.text, &name.text) && (qualifier.is_empty() || range.is_called(qualifier))
        })
    };
    !star.except.iter().any(|path| excepts(path))
        && star.like.as_ref().is_none_or(|pattern| is_like(&fold(&name.text), &fold(pattern)))
}

/// Whether a text fits a pattern of `LIKE`.
fn is_like(text: &str, pattern: &str) -> bool {
    let text: Vec<char> = text.chars().collect();
    // Whether the pattern so far can end before each character.
    let mut reached: Vec<bool> = (0..=text.len()).map(|at| at == 0).collect();
    for wanted in pattern.chars() {
        if wanted == '%' {
            (1..reached.len()).for_each(|at| reached[at] |= reached[at - 1]);
        } else {
            (0..text.len()).rev().for_each(|at| reached[at + 1] = reached[at] && (wanted == '_' || wanted == text[at]));
            reached[0] = false;
        }
    }
    reached[text.len()]
}
