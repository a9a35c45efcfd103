//! DAX queries, which paginated reports and Power Query send to a model.

use std::borrow::Cow;

use lineal_model::{Fragment, Kind, Open, Role, RowColumn, Rowset, Snippet, Source, Str};

use super::parse::{Form, Query};
use super::{Binder, Names, Value};
use crate::cubes::{Cube, Member};
use crate::format::Estate;
use crate::powerbi::cursor::unquote;

/// The rows of the first `EVALUATE`. Its columns are named `Table[Column]`, or `[Name]` if the query adds them.
pub fn query(
    code: &Snippet,
    database: Option<&str>,
    parameters: &[(Str, Vec<Source>)],
    estate: &Estate,
    out: &mut Fragment,
) -> Rowset {
    let mut diagnostics = Vec::new();
    let query = Query::parse(code, &mut diagnostics);
    diagnostics.into_iter().for_each(|diagnostic| out.report(diagnostic));
    let Some(query) = query else { return Rowset { open: vec![Open::default()], ..Rowset::default() } };
    let mut fields = Vec::new();
    for expression in query.definitions.iter().map(|(.., value)| value).chain([&query.result]) {
        expression.references(&mut |table, name| fields.extend(table.map(|table| (table, name))));
    }
    let (model, guessed) = match estate.cubes.serving(database, None, &fields, estate.mappings) {
        Some((model, guessed)) => (Cow::Borrowed(model), guessed),
        None => (Cow::Owned(Cube::unknown(database.map(|name| estate.mappings.model(name)), "Model", out)), false),
    };
    let mut binder = Binder::new(Names { guessed, ..Names::of(&model) }, code, out);
    for (name, sources) in parameters {
        let sources = sources.iter().map(|&source| (source, code.whole())).collect();
        binder
            .variables
            .push((format!("@{}", name.trim_start_matches('@')).into(), Value { sources, ..Value::default() }));
    }
    let defined = |(word, name, _): &(Str, super::parse::Expr, _)| match &name.form {
        Form::Reference(Some(table), name) if word == "COLUMN" => format!("{table}[{name}]").into(),
        Form::Reference(_, name) => format!("[{name}]").into(),
        Form::Name(name, _) => name.clone(),
        _ => Str::default(),
    };
    // A measure can use one that is defined after it, so a first pass learns them, and its findings are dropped.
    let mut scratch = Fragment::default();
    let mut trial = Binder { variables: binder.variables.clone(), ..Binder::new(binder.names, code, &mut scratch) };
    for definition in query.definitions.iter().chain(&query.definitions) {
        let value = trial.evaluate(&definition.2);
        trial.variables.push((defined(definition), value));
    }
    if model.external.is_none() {
        binder.variables = trial.variables;
    }
    for definition in &query.definitions {
        let value = binder.evaluate(&definition.2);
        binder.variables.push((defined(definition), value));
    }
    let mut table = binder.evaluate(&query.result);
    binder.over(&table.clone(), |binder| binder.filter(&mut table, &query.order, Role::Sort));
    binder.finish();

    let column = |column: super::Column| RowColumn {
        name: format!("{}[{}]", column.table.unwrap_or_default(), column.name).into(),
        place: column.sources.first().map(|&(_, place)| place),
        sources: column.sources.into_iter().map(|(source, _)| source).collect(),
        data_type: None,
    };
    let is_listed = !(table.is_whole && model.external.is_some());
    let open = if is_listed { Vec::new() } else { vec![Open::default()] };
    Rowset {
        columns: table.columns.into_iter().map(column).collect(),
        open,
        influences: table.filters,
        reads: table.reads,
    }
}

/// The name that [`query`] gives a column which a client spells `'Table'[Column]` or `[Measures].[Name]`.
pub fn column_name(spelling: &str) -> String {
    let spelling = spelling.trim();
    match spelling.strip_prefix('\'').and_then(|quoted| unquote(quoted, '\'')) {
        Some((table, column)) => table + column,
        None if !spelling.contains('[') => format!("[{spelling}]"),
        None => spelling.trim_start_matches("[Measures].").into(),
    }
}

/// The columns of one table of a model, under their own names.
pub fn table_rows(model: &Cube, table: &str, guessed: bool, out: &mut Fragment) -> Option<Rowset> {
    if let Some((model, _)) = model.external {
        let mut rows = Rowset::unknown(out.mention(model, Kind::Dimension, table).key);
        rows.open[0].objects[0].1 = Kind::Attribute;
        return Some(rows);
    }
    let table = model.dimensions.get(table)?;
    let column = |(name, member): &(Str, Member)| RowColumn {
        sources: vec![Source::identity(member.key).guessed(guessed)],
        ..RowColumn::of(name, member.key)
    };
    Some(Rowset {
        columns: table.columns.iter().map(column).collect(),
        reads: table.object.into_iter().collect(),
        ..Rowset::default()
    })
}
