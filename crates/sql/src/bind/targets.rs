//! Which table and which column a write goes to.

use std::sync::Arc;

use lineal_model::{Key, Kind, Name, Span, same_name};

use super::rel::Rel;
use super::scope::{Range, Scope, Visibility};
use super::tables::{Home, Table};
use super::write::Mode;
use super::{Binder, Frame};
use crate::catalog::What;
use crate::syntax::{Join, ObjectRef, Relation, RelationKind};

/// A write goes through at most this many views.
const MAX_VIEWS: usize = 16;

impl Binder<'_> {
    /// The table or CTE that an `INSERT` names.
    pub(super) fn insertion_target(&mut self, object: &ObjectRef) -> Range {
        let may_be_cte = self.dialect.transact && object.name.schema.is_none();
        match may_be_cte.then(|| self.read_cte(&object.name.name)).flatten() {
            Some(rel) => Range::new(&object.name.name.text, rel, Visibility::Plain),
            None => self.table(object).range(),
        }
    }

    /// The item of `from` that the target of an `UPDATE` or `DELETE` stands for, if any, by its span.
    pub(super) fn target_in(&self, target: &Relation, from: &[Join]) -> Option<Span> {
        let RelationKind::Table(named) = &target.kind else { return None };
        let mut items = Vec::new();
        from.iter().for_each(|join| flatten(&join.relation, &mut items));
        let own = &named.name;
        let is_alias = |item: &&&Relation| {
            own.schema.is_none() && item.alias.as_ref().is_some_and(|alias| same_name(&alias.name.text, &own.name.text))
        };
        let is_table = |item: &&&Relation| match &item.kind {
            RelationKind::Table(table) => {
                let fits = |one: &Option<Name>, other: &Option<Name>| {
                    one.as_ref().zip(other.as_ref()).is_none_or(|(one, other)| same_name(&one.text, &other.text))
                };
                same_name(&table.name.name.text, &own.name.text)
                    && fits(&table.name.schema, &own.schema)
                    && fits(&table.name.database, &own.database)
            }
            _ => false,
        };
        let mut tables = items.iter().filter(is_table);
        let table = tables
            .clone()
            .find(|item| item.alias.is_none())
            .or_else(|| tables.next().filter(|_| self.dialect.target_in_from));
        items.iter().find(is_alias).or(table).filter(|_| target.alias.is_none()).map(|item| item.span)
    }

    /// Writes to a table, or through a CTE, subquery or view to the tables beneath it.
    pub(super) fn write_range(&mut self, target: &Range, rows: Rel, mode: Mode) {
        let mut pending = vec![(target.clone(), rows, mode)];
        for _ in 0..MAX_VIEWS {
            let Some((target, rows, mode)) = pending.pop() else { return };
            let (rel, tables) = match &target.table {
                None => (target.rel.clone(), self.frame.statement.tables.clone()),
                Some(table) => match self.beneath(table) {
                    Some(beneath) => beneath,
                    None => {
                        self.write(table, rows, mode);
                        continue;
                    }
                },
            };
            let mut groups: Vec<(&Table, Rel)> = Vec::new();
            for column in rows.columns() {
                let origin = self.column(&rel, column.name(), target.span).and_then(|value| value.origin);
                let home = origin.and_then(|origin| self.owner_of(origin, &tables));
                let Some((table, name)) = home.or(target.table.as_ref().map(|view| (view, column.name().clone())))
                else {
                    continue;
                };
                match groups.iter_mut().find(|(own, _)| own.home == table.home) {
                    Some((_, rows)) => rows.push(column.clone().named(&name)),
                    None => groups.push((table, [column.clone().named(&name)].into_iter().collect())),
                }
            }
            if rows.columns().is_empty() {
                let first = rel.columns().iter().find_map(|column| self.owner_of(column.value.origin?, &tables));
                groups.extend(first.map(|(table, _)| table).or(tables.first()).map(|table| (table, rows)));
            }
            for (table, rows) in groups {
                match target.table.as_ref().is_some_and(|view| view.home == table.home) {
                    true => self.write(table, rows, mode),
                    false => pending.push((table.range(), rows, if target.table.is_none() { mode } else { Mode::Add })),
                }
            }
        }
    }

    /// The rows of a view's query, and the tables that it names.
    fn beneath(&mut self, table: &Table) -> Option<(Arc<Rel>, Vec<Table>)> {
        let Home::Stored { key, definition: Some(index), .. } = table.home else { return None };
        let catalog = self.catalog;
        let definition = catalog.definition(index);
        let (What::View { columns, query }, Some(script)) = (&definition.what, definition.script) else { return None };
        if catalog.is_triggered(key) || catalog.directory().declaration(index).kind != Kind::View {
            return None;
        }
        let frame = Frame::new(&script.code, &definition.connection, &Arc::default(), key);
        let (rel, frame) = self.within(frame, |binder| {
            let rel = binder.query(query, &Scope::default());
            binder.renamed(rel, columns)
        });
        Some((Arc::new(rel), frame.statement.tables))
    }

    /// The table among these that a column is of, and the column's name there.
    fn owner_of<'t>(&mut self, origin: Key, tables: &'t [Table]) -> Option<(&'t Table, Name)> {
        let seen = self.out.element(origin).map(|draft| (draft.parent, Name::bare(&draft.name)));
        tables.iter().find_map(|table| {
            let listed = table.rel.columns().iter().find(|column| column.value.origin == Some(origin));
            let is_home = |(parent, _): &(Key, Name)| matches!(table.home, Home::Stored { key, .. } if key == *parent);
            let name = listed.map(|column| column.name().clone()).or_else(|| Some(seen.clone().filter(is_home)?.1));
            Some((table, name?))
        })
    }
}

fn flatten<'r>(relation: &'r Relation, items: &mut Vec<&'r Relation>) {
    match &relation.kind {
        RelationKind::Nested(joins) if relation.alias.is_none() => {
            joins.iter().for_each(|join| flatten(&join.relation, items))
        }
        _ => items.push(relation),
    }
}

/// Which of the writable ranges the target of an assignment is in, and which column it is.
pub fn assigned_column<'p>(path: &'p [Name], scope: &Scope, writable: &[usize]) -> Option<(usize, &'p Name)> {
    let ranges = || writable.iter().map(|&position| &scope.ranges[position]);
    for length in (1..path.len()).rev() {
        if let Some(owner) = ranges().position(|range| range.is_called(&path[..length])) {
            return Some((owner, &path[length]));
        }
    }
    // What is left is a column, a column and its field, or a column under the table's name in place of its alias.
    let listing = |name: &'p Name| Some((ranges().position(|range| range.rel.position(name).is_some())?, name));
    let unlisted = ranges().position(|range| range.rel.unlisted.is_some()).unwrap_or(0);
    listing(path.first()?).or_else(|| listing(path.last()?)).or(Some((unlisted, path.last()?)))
}
