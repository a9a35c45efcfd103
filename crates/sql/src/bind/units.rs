//! Where binding starts: a definition, a script, or SQL that a reader has found.

use std::rc::Rc;
use std::sync::Arc;

use compact_str::format_compact;
use lineal_model::{
    Connection, Fragment, Key, Kind, ObjectName, Place, RowColumn, Rowset, Snippet, Source, Span, Str, fold,
};

use super::rel::{Column, Rel};
use super::results::readable;
use super::scope::Scope;
use super::state::{ROOT, Slot, TABLES};
use super::tables::Home;
use super::value::{Effects, Value};
use super::variables::placeholder_name;
use super::{Binder, Frame};
use crate::catalog::What;
use crate::{Catalog, Embedded, Outcome, Script, Table};

impl<'a> Binder<'a> {
    pub(super) fn of_definition(catalog: &'a Catalog<'a>, index: usize, out: &'a mut Fragment) -> Self {
        let definition = catalog.definition(index);
        let owner = catalog.key(index).unwrap_or(Key::ROOT);
        let mut frame = match (definition.script, &definition.what) {
            (Some(script), What::Routine { .. }) => {
                Frame::new(&script.code, &definition.connection, &script.steps, owner)
            }
            (Some(script), _) => Frame::new(&script.code, &definition.connection, &Arc::default(), owner),
            (None, _) => {
                let code = Snippet::computed("", catalog.directory().declaration(index).place);
                Frame::new(&code, &definition.connection, &Arc::default(), owner)
            }
        };
        frame.statement.span = definition.span;
        Binder::new(catalog, frame, out)
    }
}

pub fn definition(catalog: &Catalog, index: usize, out: &mut Fragment) {
    let (definition, directory) = (catalog.definition(index), catalog.directory());
    let (key, winner) = (directory.key(index), directory.winner(index));
    let counts = match (&definition.what, &catalog.definition(winner).what) {
        (What::Synonym(_), _) => false,
        _ if winner == index => true,
        // A list of columns says nothing of how they are filled.
        (What::View { .. }, What::Listed(_) | What::Table(_)) => {
            !definition.script.is_some_and(|script| catalog.definition(winner).is_in(&script.code))
        }
        (What::Routine { routine, .. }, What::Routine { routine: other, .. }) => {
            let types = |routine: &crate::syntax::Routine| {
                routine.parameters.iter().map(|one| one.data_type.clone()).collect::<Vec<_>>()
            };
            let is_overload =
                crate::dialect::Dialect::of(definition.connection.platform).overloads && types(routine) != types(other);
            is_overload && definition.script.is_some_and(|script| catalog.definition(winner).is_in(&script.code))
        }
        _ => false,
    };
    if !counts {
        return;
    }
    if winner == index {
        directory.define(index, out);
    }
    let mut binder = Binder::of_definition(catalog, index, out);
    binder.guarded(definition.span, |binder| match &definition.what {
        What::View { columns, query } => binder.define_view(index, key, columns, query),
        What::Routine { routine, package } => binder.define_routine(routine, *package),
        _ => binder.define_table(index, key),
    });
}

/// Binds the statements that are outside any routine. The script is an element only if they do something.
pub fn script(catalog: &Catalog, script: &Script, connection: &Connection, out: &mut Fragment) {
    let Some(document) = catalog.document(script.code.document()) else { return };
    let owner = Key::ROOT.child(Kind::Folder, &document.scan).child(Kind::Script, &document.path);
    let frame = Frame { subject: None, ..Frame::new(&script.code, connection, &script.steps, owner) };
    let mut binder = Binder::new(catalog, frame, out);
    binder.folding = true;
    binder.statements(&script.statements);
    if binder.frame.used {
        let folder = out.define(Key::ROOT, Kind::Folder, &document.scan).key;
        out.define_as(folder, Kind::Script, document.file_name(), &fold(&document.path)).at(document.whole());
    }
}

pub fn table(catalog: &Catalog, connection: &Connection, name: &ObjectName, place: Place, out: &mut Fragment) -> Table {
    let frame = Frame::new(&Snippet::computed("", place), connection, &Arc::default(), Key::ROOT);
    let mut binder = Binder::new(catalog, frame, out);
    let table = binder.stored_table(name, Span::default());
    let key = if let Home::Stored { key, .. } = table.home { key } else { Key::ROOT };
    let mut rows = rowset(&table.rel, &Effects { influences: Vec::new(), reads: vec![key] });
    rows.columns.iter_mut().for_each(|column| column.place = None);
    Table { key, rows }
}

pub fn embedded(catalog: &Catalog, embedded: &Embedded, out: &mut Fragment) -> Outcome {
    let Embedded { code, connection, owner, parameters, positional, relations, driver } = embedded;
    let script = Script::parse(code.clone(), connection.platform, catalog.directory().mappings());
    script.diagnostics().iter().for_each(|diagnostic| out.report(diagnostic.clone().about(*owner)));
    let frame = Frame { exports: true, ..Frame::new(code, connection, &script.steps, *owner) };
    let mut binder = Binder::new(catalog, frame, out);
    let effects = |rows: &Rowset| {
        let mut effects = Effects { influences: rows.influences.clone(), reads: rows.reads.clone() };
        effects.tidy();
        Rc::new(effects)
    };
    (binder.folding, binder.guards) = (true, effects(driver));
    let named = parameters
        .iter()
        .map(|(name, sources)| (format_compact!("@{}", fold(name.trim_start_matches(['@', ':']))), sources));
    let numbered = positional.iter().enumerate().map(|(position, sources)| (placeholder_name(position), sources));
    let variables: Vec<_> = named.chain(numbered).collect();
    for (name, sources) in &variables {
        binder.state.set((ROOT, name.clone()), Slot::of(Value::of(sources), Rc::default()));
    }
    for (name, rows) in relations {
        binder.state.set((TABLES, fold(name)), Slot::rows(rows.into(), effects(rows), ROOT));
    }
    binder.statements(&script.statements);

    let held = |(name, _): (Str, _)| binder.read_variable(&name).unwrap_or_default().elements().collect();
    let mut named: Vec<Vec<Source>> = variables.into_iter().map(held).collect();
    let positional = named.split_off(parameters.len());
    let mut result_sets: Vec<Rowset> =
        readable(binder.frame.results).iter().map(|one| rowset(&one.rel, &one.effects)).collect();
    // Where a called routine gives a column is no place in this SQL.
    let columns = result_sets.iter_mut().flat_map(|rows| &mut rows.columns);
    columns.for_each(|column| column.place = column.place.filter(|&place| super::holds(code.whole(), place)));
    Outcome { result_sets, named, positional }
}

pub fn expression(
    catalog: &Catalog,
    code: &Snippet,
    connection: &Connection,
    owner: Key,
    over: &Rowset,
    out: &mut Fragment,
) -> RowColumn {
    let mut value = Value::default();
    match crate::parse::parse_expression(code, connection.platform) {
        Ok(expr) => Binder::new(catalog, Frame::new(code, connection, &Arc::default(), owner), out).guarded(
            expr.span,
            |binder| {
                value = binder.value(&expr, &Scope::over(Arc::new(over.into()), &Scope::default()));
            },
        ),
        Err(diagnostic) => out.report(diagnostic.about(owner)),
    }
    row_column(&Column::new(Default::default(), value, code.whole()))
}

fn row_column(column: &Column) -> RowColumn {
    let (name, data_type) = (column.name().text.clone(), column.value.data_type.clone());
    RowColumn { name, sources: column.value.elements().collect(), data_type, place: column.place }
}

fn rowset(rel: &Rel, effects: &Effects) -> Rowset {
    let Effects { influences, reads } = effects.clone();
    Rowset { columns: rel.columns().iter().map(row_column).collect(), open: rel.open.clone(), influences, reads }
}
