//! The names that an expression can see, and what each stands for.

use std::sync::Arc;

use lineal_model::{Key, Name, Open, Role, Span, Str, same_name};

use super::Binder;
use super::codes::UNKNOWN_COLUMN;
use super::rel::{Column, Rel, Wanted};
use super::tables::{Home, Table};
use super::text::has_gap;
use super::value::Value;
use crate::dialect::NILADIC;
use crate::syntax::Window;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Plain,
    /// The columns that a `USING` join shares.
    Shared,
    /// Seen only with its alias, as `excluded` is.
    Qualified,
}

/// One item of a `FROM` list.
#[derive(Clone, Default)]
pub struct Range {
    pub span: Span,
    /// Its alias, or else its table's name.
    pub alias: Str,
    /// Whether the alias was written out.
    pub aliased: bool,
    /// The schema that its table was named with.
    pub schema: Option<Str>,
    pub rel: Arc<Rel>,
    pub table: Option<Table>,
    /// Columns that a `USING` join has replaced with shared ones.
    pub hidden: Vec<Str>,
    pub visibility: Visibility,
    /// Whether it has every row of one table.
    pub whole: bool,
}

impl Range {
    pub fn new(alias: &str, rel: Arc<Rel>, visibility: Visibility) -> Self {
        Self { alias: alias.into(), aliased: true, rel, visibility, ..Self::default() }
    }

    pub fn hides(&self, name: &Name) -> bool {
        self.hidden.iter().any(|hidden| same_name(hidden, &name.text))
    }

    /// Whether `alias`, `schema.table` or `database.schema.table` names it.
    pub fn is_called(&self, qualifier: &[Name]) -> bool {
        match qualifier {
            [alias] => same_name(&self.alias, &alias.text),
            [.., schema, table] => {
                let in_schema = |own: &Str| schema.text.is_empty() || same_name(own, &schema.text);
                !self.aliased && same_name(&self.alias, &table.text) && self.schema.as_ref().is_none_or(in_schema)
            }
            [] => false,
        }
    }

    fn stored(&self) -> Option<Key> {
        match self.table.as_ref()?.home {
            Home::Stored { key, .. } => Some(key),
            _ => None,
        }
    }
}

/// Whether names can be those of the select list.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Aliases {
    #[default]
    Never,
    AfterColumns,
    BeforeColumns,
}

#[derive(Default)]
pub struct Scope<'p> {
    pub parent: Option<&'p Scope<'p>>,
    pub ranges: Vec<Range>,
    /// The select list so far.
    pub selected: Rel,
    pub aliases: Aliases,
    pub windows: &'p [(Name, Window)],
    /// Whether its `FROM` list is done, so that a query inside it is a correlated one.
    pub complete: bool,
}

impl<'p> Scope<'p> {
    pub fn inside(parent: &'p Scope<'p>) -> Self {
        Self { parent: Some(parent), ..Self::default() }
    }

    /// A scope that sees the columns of `rel` without an alias.
    pub fn over(rel: Arc<Rel>, parent: &'p Scope<'p>) -> Self {
        Self { ranges: vec![Range { rel, ..Range::default() }], ..Self::inside(parent) }
    }

    pub fn levels(&self) -> impl Iterator<Item = &Scope<'p>> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }

    pub fn range(&self, qualifier: &[Name]) -> Option<&Range> {
        self.levels().find_map(|level| level.ranges.iter().find(|range| range.is_called(qualifier)))
    }

    /// The range that the start of a dotted name stands for, and the rest of the name.
    pub fn qualified<'n>(&self, path: &'n [Name]) -> Option<(&Range, &'n [Name])> {
        (1..path.len().min(5)).rev().find_map(|length| Some((self.range(&path[..length])?, &path[length..])))
    }

    fn alias(&self, wanted: Wanted) -> Option<&Column> {
        self.selected.find(wanted).map(|position| &self.selected.columns()[position])
    }
}

fn visible<'r>(ranges: &'r [Range], name: &Name) -> impl Iterator<Item = &'r Range> + Clone {
    ranges.iter().filter(move |range| range.visibility != Visibility::Qualified && !range.hides(name))
}

/// The listed column that a name with no qualifier stands for.
pub fn listed<'r>(ranges: &'r [Range], wanted: Wanted) -> Option<&'r Column> {
    let found = visible(ranges, wanted.name).filter_map(|range| Some(&range.rel.columns()[range.rel.find(wanted)?]));
    let mut inexact = None;
    for column in found {
        if wanted.is_exactly(column) {
            return Some(column);
        }
        inexact = inexact.or(Some(column));
    }
    inexact
}

impl Binder<'_> {
    /// What a dotted name stands for. One that stands for nothing is reported and has no sources.
    pub(super) fn name(&mut self, path: &[Name], span: Span, scope: &Scope) -> Value {
        let Some((first, fields)) = path.split_first() else { return Value::default() };
        if self.frame.dynamic && path.iter().any(|name| has_gap(&name.text)) {
            return Value::any_of(path.iter().map(|name| self.spliced(&name.text))).guessed();
        }
        if let Some((range, [column, fields @ ..])) = scope.qualified(path) {
            let value = self.column(&range.rel, column, span).or_else(|| {
                // A table's name can also be that of its struct column, which the rest is then a field of.
                let own = range.rel.position(first).filter(|_| self.dialect.structs)?;
                Some(self.field(&range.rel.columns()[own].value, column, span))
            });
            let value = value.unwrap_or_else(|| self.unknown_column(column, span, std::slice::from_ref(range)));
            return self.fields(value, fields, span);
        }
        if let Some(value) = self.row_variable(path, span) {
            return value;
        }
        match self.bare(first, fields.is_empty(), span, scope) {
            Some(value) => self.fields(value, fields, span),
            // A sequence, or a constant of a package that was not scanned.
            None if !fields.is_empty() && !self.dialect.transact => Value::default(),
            None => match scope.levels().find(|level| !level.ranges.is_empty()) {
                Some(level) if fields.is_empty() => self.unknown_column(first, span, &level.ranges),
                Some(_) => {
                    self.report(UNKNOWN_COLUMN, span, format!("The statement reads no table called {}.", first.text));
                    Value::default()
                }
                None => Value::default(),
            },
        }
    }

    /// A name that no alias qualifies. `alone` is false when fields follow it.
    fn bare(&mut self, name: &Name, alone: bool, span: Span, scope: &Scope) -> Option<Value> {
        let wanted = self.wanted(name);
        if self.dialect.variables_first
            && let Some(value) = self.read_variable(&name.text)
        {
            return Some(value);
        }
        let unlisted = |level: &Scope| level.ranges.iter().any(|range| range.rel.unlisted.is_some());
        let mut nearest_unlisted = None;
        let mut outer = None;
        for level in scope.levels() {
            let alias = |when| (level.aliases == when).then(|| level.alias(wanted)).flatten();
            let column = alias(Aliases::BeforeColumns).or_else(|| listed(&level.ranges, wanted));
            let found = column.or_else(|| alias(Aliases::AfterColumns).filter(|_| !self.is_seen(level, name)));
            let found = found.map(|column| column.value.clone()).or_else(|| self.whole_row(level, name));
            match (found, nearest_unlisted) {
                (Some(value), None) => return Some(value),
                (Some(value), Some(_)) => {
                    outer = Some((value, level.complete));
                    break;
                }
                (None, None) if unlisted(level) => nearest_unlisted = Some(level),
                (None, _) => {}
            }
        }
        if outer.is_none() {
            if let Some(value) = self.read_variable(&name.text) {
                return Some(value);
            }
            if alone && self.is_pseudo_column(name) {
                return Some(Value::default());
            }
        }
        if !alone && !self.dialect.structs {
            return outer.map(|(value, _)| value);
        }
        // The fields of an array with no alias can be reached only bare, so it is there for such names.
        let is_bare_array = |range: &&Range| {
            !range.aliased && range.rel.element && range.rel.rest.as_ref().is_some_and(Value::is_untyped)
        };
        let arrays = scope
            .levels()
            .take_while(|level| !unlisted(level))
            .flat_map(|level| level.ranges.iter().filter(is_bare_array));
        if let Some(field) =
            rest(arrays.take(1).map(|range| &*range.rel)).filter(|_| nearest_unlisted.is_some() && outer.is_none())
        {
            return Some(field);
        }
        let own = match nearest_unlisted {
            Some(level) => self.unlisted(visible(&level.ranges, name).map(|range| &*range.rel), name, span),
            None => scope.levels().find_map(|level| rest(visible(&level.ranges, name).map(|range| &*range.rel))),
        };
        match (own, outer) {
            (Some(own), Some((_, true))) => Some(own.guessed()),
            (own, outer) => own.or(outer.map(|(value, _)| value)),
        }
    }

    fn is_pseudo_column(&self, name: &Name) -> bool {
        !name.quoted
            && NILADIC.iter().chain(self.dialect.pseudo_columns).any(|word| word.eq_ignore_ascii_case(&name.text))
    }

    /// Whether a table with no DDL in this scope is known to have the column.
    fn is_seen(&self, level: &Scope, name: &Name) -> bool {
        level
            .ranges
            .iter()
            .flat_map(|range| &range.rel.open)
            .any(|open| open.admits(&name.text) && self.has_seen(open, name))
    }

    fn has_seen(&self, open: &Open, name: &Name) -> bool {
        open.objects.iter().any(|&(object, kind)| self.seen.contains(&object.child(kind, &name.text)))
    }

    fn whole_row(&self, level: &Scope, name: &Name) -> Option<Value> {
        let range = level.ranges.iter().find(|range| same_name(&range.alias, &name.text))?;
        if range.rel.element {
            return range.rel.rest.clone();
        }
        let is_row = self.dialect.structs && (range.aliased || range.rel.unlisted.is_none());
        is_row.then(|| Value::record(range.rel.clone()))
    }

    /// The column of one relation, listed or not.
    pub(super) fn column(&mut self, rel: &Rel, name: &Name, span: Span) -> Option<Value> {
        match rel.find(self.wanted(name)) {
            Some(position) => Some(rel.columns()[position].value.clone()),
            None if let Some(column) = self.numbered_column(rel, name) => Some(column.value.clone()),
            None if name.text.starts_with(['_', '$']) && self.is_pseudo_column(name) => Some(Value::default()),
            None => self.unlisted([rel].into_iter(), name, span),
        }
    }

    /// The column that `alias.$1` is.
    fn numbered_column<'r>(&self, rel: &'r Rel, name: &Name) -> Option<&'r Column> {
        let number = name.text.strip_prefix('$').filter(|_| self.dialect.numbered_columns && rel.unlisted.is_none())?;
        rel.columns().get(number.parse::<usize>().ok()?.checked_sub(1)?)
    }

    /// The column of one side of a join.
    pub(super) fn column_among(&mut self, ranges: &[Range], name: &Name, span: Span) -> Value {
        let listed = listed(ranges, self.wanted(name)).map(|column| column.value.clone());
        let found = listed.or_else(|| self.unlisted(visible(ranges, name).map(|range| &*range.rel), name, span));
        found.unwrap_or_else(|| self.unknown_column(name, span, ranges))
    }

    /// A column that none of these relations lists. If several could have it, the one that is known to is taken,
    /// since the statement would not run if another had it too.
    pub(super) fn unlisted<'r>(
        &mut self,
        rels: impl Iterator<Item = &'r Rel> + Clone,
        name: &Name,
        span: Span,
    ) -> Option<Value> {
        let mut sides: Vec<&Open> =
            rels.clone().flat_map(|rel| &rel.open).filter(|open| open.admits(&name.text)).collect();
        sides.dedup_by(|one, other| one.objects == other.objects);
        if sides.len() > 1 {
            let seen: Vec<&Open> = sides.iter().copied().filter(|open| self.has_seen(open, name)).collect();
            if seen.len() != 1 {
                return Some(Value::of(&[self.out.one_of(&sides, &name.text, self.frame.code.place(span))]));
            }
            sides = seen;
        }
        let Some(side) = sides.first() else { return rest(rels) };
        let mut value = Value::of(&side.sources(&name.text, self.out));
        self.seen.extend(value.sources.iter().map(|source| source.key));
        if let [only] = value.sources[..] {
            value.origin = Some(only.key);
        }
        Some(value)
    }

    fn unknown_column(&mut self, name: &Name, span: Span, ranges: &[Range]) -> Value {
        if self.frame.speculative || self.is_pseudo_column(name) {
            return Value::default();
        }
        let label = |range: &Range| range.table.as_ref().map_or(&range.alias, |table| &table.name).to_string();
        let mut tables: Vec<String> = ranges.iter().map(label).filter(|label| !label.is_empty()).collect();
        tables.dedup();
        let message = match &tables[..] {
            [] => format!("There is no column {}.", name.text),
            [only] => format!("{only} has no column {}.", name.text),
            several => format!("None of {} has a column {}.", several.join(", "), name.text),
        };
        let mut diagnostic = UNKNOWN_COLUMN.at(self.place(span), message);
        diagnostic.element = self.frame.subject.or_else(|| ranges.iter().find_map(Range::stored));
        self.out.report(diagnostic);
        Value::default()
    }

    pub(super) fn fields(&mut self, value: Value, fields: &[Name], span: Span) -> Value {
        fields.iter().fold(value, |value, field| self.field(&value, field, span))
    }

    /// A field of a struct that was built in the code has its own sources; any other has those of the whole.
    pub(super) fn field(&mut self, value: &Value, name: &Name, span: Span) -> Value {
        let own = value.opened().and_then(|fields| self.column(&fields, name, span));
        // Where the fields are known and none has this name, it is not known which is meant.
        own.unwrap_or_else(|| if value.fields.is_some() { value.part(None).guessed() } else { value.part(None) })
    }
}

fn rest<'r>(rels: impl Iterator<Item = &'r Rel>) -> Option<Value> {
    let mut rests: Vec<(bool, &Value)> =
        rels.filter_map(|rel| Some((rel.unlisted.is_some(), rel.rest.as_ref()?))).collect();
    if rests.iter().any(|&(unlisted, _)| unlisted) {
        rests.retain(|&(unlisted, _)| unlisted);
    }
    let part = |(_, value): &(bool, &Value)| Value::of(&value.sources).through(Role::Transformation);
    match &rests[..] {
        [] => None,
        [only] => Some(part(only)),
        several => Some(Value::any_of(several.iter().map(part)).guessed()),
    }
}
