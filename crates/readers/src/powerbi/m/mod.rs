//! Power Query. Queries are evaluated symbolically and on demand: every step gives the shape of a table, with the
//! origin of each column, and no data is read.

mod columns;
mod connectors;
mod evaluate;
mod library;
mod navigate;
mod parse;
mod reshape;
mod tables;
mod value;

use std::rc::Rc;

use lineal_model::{Code, Evidence, Fragment, Key, Kind, Place, Role, RowColumn, Rowset, Source};
use rustc_hash::FxHashMap;

use self::evaluate::{Scope, Slot};
pub use self::parse::{Program, section};
use self::value::{Column, Data, Rest, Table, Value};
use super::model::{self, Model, Partition};
use crate::format::Estate;

const UNSUPPORTED: Code = Code::warning(
    "m-unsupported",
    "Check the table's columns, and state those that have no source as declared lineage.",
);
const UNKNOWN: Code =
    Code::warning("unknown-column", "Correct the query, or scan the current definition of its source.");

/// How much work one table's query may take.
const FUEL: usize = 400_000;

/// Evaluates the queries of one model.
pub struct Evaluator<'a, 'o> {
    model: &'a Model,
    model_key: Key,
    estate: &'a Estate<'a>,
    pub out: &'o mut Fragment,
    /// The queries by name, and what each is in the model.
    queries: FxHashMap<&'a str, (Slot<'a>, &'a Program, Holder<'a>)>,
    /// The loaded tables that other queries read.
    loaded: FxHashMap<Key, &'a model::Table>,
    /// What each column of a query gave when it was written, so that a chain of queries is walked once. The column is
    /// kept so that no other gets its address.
    written: FxHashMap<*const Column<'a>, (Rc<Column<'a>>, Data)>,
    scopes: Vec<Scope<'a>>,
    /// The table or query that is being evaluated.
    owner: Key,
    /// The bodies of the functions that are being applied.
    calls: Vec<*const parse::Expr>,
    depth: usize,
    fuel: usize,
}

#[derive(Clone, Copy)]
enum Holder<'a> {
    Query(&'a model::Query),
    Table(&'a model::Table),
}

impl<'a, 'o> Evaluator<'a, 'o> {
    pub fn new(model: &'a Model, model_key: Key, estate: &'a Estate<'a>, out: &'o mut Fragment) -> Self {
        let mut queries = FxHashMap::default();
        for query in &model.queries {
            queries.insert(
                query.name.as_str(),
                (Slot::Pending(&query.program.root), &query.program, Holder::Query(query)),
            );
        }
        for table in &model.tables {
            if let Some(program) = table.partitions.iter().find_map(Partition::program) {
                queries.entry(table.name.as_str()).or_insert((
                    Slot::Pending(&program.root),
                    program,
                    Holder::Table(table),
                ));
            }
        }
        let (loaded, written, scopes, calls) = Default::default();
        Self {
            model,
            model_key,
            estate,
            out,
            queries,
            loaded,
            written,
            scopes,
            owner: model_key,
            calls,
            depth: 0,
            fuel: FUEL,
        }
    }

    /// Writes the parameters, and the queries that load no table.
    pub fn bind_queries(&mut self) {
        for query in &self.model.queries {
            self.fuel = FUEL;
            self.query(&query.name);
        }
    }

    /// The rows of a partition, with the column of each of `wanted`: a name, and the place that relies on it.
    pub fn partition(
        &mut self,
        table: &'a model::Table,
        partition: &'a Partition,
        wanted: &[(&str, Place)],
    ) -> (Rowset, Vec<Option<RowColumn>>) {
        (self.owner, self.fuel) = (self.model_key.child(Kind::ModelTable, &table.name), FUEL);
        let place = partition.place();
        let value = match partition {
            Partition::M(program) => match self.queries.get(table.name.as_str()) {
                Some((_, own, _)) if std::ptr::eq(*own, program) => self.result(&table.name).unwrap_or_default(),
                _ => self.run(program),
            },
            Partition::Sql { code, source } => self.provider_query(code, source),
            Partition::Entity { schema, name, source, .. } => self.entity(source, schema.as_deref(), name, place),
            Partition::Dax(_) => Value::Null,
        };
        let rows = match value.unstaged() {
            // A query that gives one value, or a list, loads as a table of one column.
            Value::Scalar(_) | Value::List(_) | Value::Many(_) => {
                let data = self.data(&value);
                Rc::new(Table::with_rest(Rest::Any(data.clone().into()), data))
            }
            _ => self.table(&value, place),
        };
        let mut all = rows.rows.clone();
        let mut column = |&(name, at): &(&str, Place)| {
            let column = self.required(&rows, name, at)?;
            let data = self.data(&column.value);
            all.inherit(&data);
            Some(RowColumn { name: name.into(), sources: data.sources, data_type: None, place: column.place })
        };
        let columns = wanted.iter().map(&mut column).collect();
        if self.fuel == 0 {
            self.unsupported(place, format!("The query of {} takes too many steps to follow.", table.name));
        }
        (all.rows(), columns)
    }

    fn unsupported(&mut self, place: Place, message: String) {
        self.out.report(UNSUPPORTED.at(place, message).about(self.owner));
    }

    /// The value of the query with this name, as its last step gives it.
    fn result(&mut self, name: &str) -> Option<Value<'a>> {
        let (slot, program, holder) = self.queries.get_mut(name)?;
        let (program, holder) = (*program, *holder);
        match std::mem::replace(slot, Slot::Running) {
            Slot::Running => return None,
            Slot::Done(value) => {
                *slot = Slot::Done(value.clone());
                return Some(value);
            }
            Slot::Pending(_) => {}
        }
        let (outer, calls) = (self.owner, std::mem::take(&mut self.calls));
        self.owner = match holder {
            Holder::Table(table) => self.model_key.child(Kind::ModelTable, &table.name),
            Holder::Query(query) => {
                let kind = if program.is_parameter() { Kind::Parameter } else { Kind::Query };
                let draft = self.out.define(self.model_key, kind, name).at(query.place);
                draft.detail("description", &query.description).detail("expression", program.code.text()).key
            }
        };
        let mut value = self.run(program);
        if let Holder::Query(_) = holder {
            value = self.publish(value, program);
        }
        (self.owner, self.calls) = (outer, calls);
        self.queries.get_mut(name)?.0 = Slot::Done(value.clone());
        Some(value)
    }

    /// Writes the edges of a parameter or of a query that loads no table, and returns what its readers see.
    fn publish(&mut self, value: Value<'a>, program: &Program) -> Value<'a> {
        let (key, place) = (self.owner, program.code.whole());
        if program.is_parameter() {
            let data = Data::of(Source::identity(key));
            return match &value {
                Value::Scalar(_) => {
                    value.constant().cloned().map_or(data.clone().into(), |known| Value::known(known, data))
                }
                _ => value,
            };
        }
        let Some(table) = self.settled_table(&value, place) else { return value };
        self.out.fill_object(&table.rows.rows(), key, Evidence::new(key, place));
        let staged = staged(key, &table);
        for (column, own) in staged.columns.iter().zip(&table.columns) {
            // An unlisted column that was only selected may still be a link to another table.
            let is_named = own.place.is_some() && matches!(own.value.unstaged(), Value::Unlisted(..));
            if is_named || matches!(own.value.unstaged(), Value::Scalar(_)) {
                self.data(&column.value);
            }
        }
        staged.into()
    }

    /// The value of a query as another query sees it.
    fn query(&mut self, name: &str) -> Option<Value<'a>> {
        let value = self.result(name)?;
        let &(_, program, Holder::Table(table)) = self.queries.get(name)? else { return Some(value) };
        let Some(rows) = self.settled_table(&value, program.code.whole()) else { return Some(value) };
        let key = self.model_key.child(Kind::ModelTable, &table.name);
        self.loaded.insert(key, table);
        Some(staged(key, &rows).into())
    }

    /// What depends on a column of another query: that query's own element, which is written here if need be.
    fn stage(&mut self, holder: Key, column: &Rc<Column<'a>>) -> Data {
        if let Some((_, data)) = self.written.get(&Rc::as_ptr(column)) {
            return data.clone();
        }
        let mut data = self.data(&column.value);
        let member = match self.loaded.get(&holder) {
            Some(table) => match table.column_from(&column.name) {
                Some(own) => holder.child(Kind::Column, &own.name),
                None => return data,
            },
            None => {
                let whole = self.out.element(holder).and_then(|draft| draft.place);
                let member = self.out.define(holder, Kind::Field, &column.name).at(column.place.or(whole)).key;
                let evidence = Evidence::new(holder, column.place.or(whole).unwrap_or_default());
                data.sources.iter().for_each(|&source| self.out.derives(source, member, evidence));
                self.out.fill_object(&data.rows(), holder, evidence);
                member
            }
        };
        data.sources = vec![Source::identity(member)];
        data.reads.clear();
        if self.fuel > 0 {
            self.written.insert(Rc::as_ptr(column), (column.clone(), data.clone()));
        }
        data
    }

    /// Records that the parameters among these values choose what is read.
    fn chosen_by(&mut self, rows: &mut Data, values: &[Value<'a>], place: Place) {
        for value in values.iter().filter(|value| matches!(value, Value::Scalar(_) | Value::Record(_) | Value::List(_)))
        {
            let data = self.data(value);
            rows.decided_by(&data, Role::Filter, place);
        }
    }
}

/// A query's table as others read it: through the query's own columns.
fn staged<'a>(holder: Key, table: &Rc<Table<'a>>) -> Table<'a> {
    let column = |column: &Column<'a>| Column {
        name: column.name.clone(),
        value: Value::Staged(holder, Rc::new(column.clone())),
        place: None,
    };
    let rows = Data { reads: vec![holder], ..table.rows.clone() };
    let rest = Table::with_rest(Rest::Query(holder, table.clone()), rows);
    Table {
        columns: table.columns.iter().map(column).collect(),
        open: if table.open.is_empty() { Vec::new() } else { rest.open },
        rows: rest.rows,
        database: table.database.clone(),
        cube: table.cube.clone(),
        is_renamed: table.is_renamed,
        is_file: table.is_file,
    }
}
