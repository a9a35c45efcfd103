//! Any database with an ODBC driver. One whose SQL is known is asked as if it were reached directly, and any other
//! through the driver's catalog functions, whose answers are put into the columns of the catalog queries.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use futures::future::BoxFuture;
use lineal_model::Platform;
use odbc_api::{ConnectionOptions, Cursor, environment, escape_attribute_value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::blocking::{self, Outlet, OwnedRow};
use super::refusal;
use crate::databases::catalog::{ODBC_COLUMNS, ODBC_OBJECTS, ODBC_REFERENCES};
use crate::databases::dialect::{Dialect, qualified};
use crate::databases::session::text;
use crate::databases::{Connection, Error, Session, Sink};

type Outcome<T> = Result<T, odbc_api::Error>;

/// A driver cannot be interrupted, so this is what ends a query that nobody waits for any more.
const QUERY_SECONDS: usize = 3600;

pub struct Odbc {
    link: Arc<Mutex<Link>>,
    platform: Platform,
}

struct Link {
    source: odbc_api::Connection<'static>,
    platform: Platform,
    /// The id, catalog, schema and name of each table that was last listed.
    tables: Vec<[String; 4]>,
}

fn fault(error: odbc_api::Error) -> Error {
    refusal(&error.to_string().replace('\n', " "), false)
}

pub async fn open(connection: &Connection, password: Option<&str>) -> Result<Odbc, Error> {
    let mut string =
        connection.connection_string.as_ref().map_or("", |secret| secret.0.trim_end_matches(';')).to_owned();
    for (key, value) in [("UID", connection.user.as_deref()), ("PWD", password)] {
        string.extend(value.map(|value| format!(";{key}={}", escape_attribute_value(value))));
    }
    let stated = connection.dialect;
    blocking::run(move || {
        let options = ConnectionOptions { login_timeout_sec: Some(25), ..ConnectionOptions::default() };
        let source =
            environment().and_then(|all| all.connect_with_connection_string(&string, options)).map_err(fault)?;
        let name = source.database_management_system_name().map_err(fault)?;
        let unknown = || Error::Settings(format!("set `dialect` to the one that is nearest to the SQL of {name}"));
        let platform = stated.or(Platform::of_driver(&name)).ok_or_else(unknown)?;
        if Dialect::of(platform).queries.is_none() {
            // Nothing is ever committed, where the driver has transactions.
            let _ = source.set_autocommit(false);
        }
        Ok(Odbc { link: Arc::new(Mutex::new(Link { source, platform, tables: Vec::new() })), platform })
    })
    .await
}

fn drain(mut cursor: impl Cursor, mut take: impl FnMut(OwnedRow) -> ControlFlow<()>) -> Outcome<()> {
    let (width, mut units) = (cursor.num_result_cols()? as u16, Vec::new());
    while let Some(mut row) = cursor.next_row()? {
        let mut cell = |at| -> Outcome<_> {
            // Windows gives narrow text in its code page.
            if cfg!(windows) {
                return Ok(row.get_wide_text(at, &mut units)?.then(|| String::from_utf16_lossy(&units).into_bytes()));
            }
            let mut bytes = Vec::new();
            Ok(row.get_text(at, &mut bytes)?.then_some(bytes))
        };
        if take((1..=width).map(&mut cell).collect::<Outcome<_>>()?).is_break() {
            break;
        }
    }
    Ok(())
}

fn texts<const N: usize>(cursor: impl Cursor) -> Outcome<Vec<[String; N]>> {
    let mut rows = Vec::new();
    drain(cursor, |row| {
        rows.push(std::array::from_fn(|at| text(row.get(at).and_then(Option::as_deref).unwrap_or_default())));
        ControlFlow::Continue(())
    })?;
    Ok(rows)
}

fn give<const N: usize>(outlet: &mut Outlet, row: [&str; N]) {
    let _ = outlet.push(row.iter().map(|cell| Some(cell.as_bytes().to_vec())).collect());
}

impl Link {
    fn id(&self, schema: &str, name: &str) -> String {
        qualified(self.platform, &[schema, name])
    }

    /// The text of views, by id, from where the standard or else Oracle keeps it.
    fn views(&self) -> FxHashMap<String, String> {
        let sql = match self.platform {
            Platform::Oracle => include_str!("../queries/odbc/oracle_views.sql"),
            _ => include_str!("../queries/odbc/views.sql"),
        };
        let rows = self.source.execute(sql, (), None).ok().flatten().and_then(|cursor| texts(cursor).ok());
        // A query that fails can spoil its transaction.
        let _ = self.source.rollback();
        let view = |[schema, name, sql]: [String; 3]| {
            let id = self.id(&schema, &name);
            let is_whole = sql.is_empty() || sql.trim_start().to_lowercase().starts_with("create");
            (id.clone(), if is_whole { sql } else { format!("CREATE VIEW {id} AS\n{sql}") })
        };
        rows.into_iter().flatten().map(view).collect()
    }

    fn objects(&mut self, outlet: &mut Outlet) -> Outcome<()> {
        let (catalog, mut views) = (self.source.current_catalog().unwrap_or_default(), self.views());
        let rows = texts(self.source.preallocate()?.tables_cursor(&catalog, "%", "%", "TABLE,VIEW")?)?;
        self.tables.clear();
        for [catalog, schema, name, sort, comment] in rows {
            let (id, is_table) = (self.id(&schema, &name), !sort.eq_ignore_ascii_case("view"));
            let (sort, has_rows) = if is_table { ("table", "1") } else { ("view", "0") };
            let sql = views.remove(&id).unwrap_or_default();
            // Where `a.b` means database `a`, a driver may report that as the schema.
            let (database, inner) = match self.platform.has_schemas() || !catalog.is_empty() {
                true => (catalog.as_str(), schema.as_str()),
                false => (schema.as_str(), ""),
            };
            if !schema.eq_ignore_ascii_case("information_schema") {
                give(outlet, [&id, database, inner, &name, sort, &comment, &sql, has_rows, "", ""]);
                self.tables.extend(is_table.then_some([id, catalog, schema, name]));
            }
        }
        Ok(())
    }

    fn columns(&self, outlet: &mut Outlet) -> Outcome<()> {
        let (mut statement, mut keys) = (self.source.preallocate()?, FxHashSet::default());
        for [id, catalog, schema, name] in &self.tables {
            let [catalog, schema] = [catalog, schema].map(|part| Some(part.as_str()).filter(|part| !part.is_empty()));
            // Not every driver knows of keys.
            let rows = statement.primary_keys_cursor(catalog, schema, name).and_then(texts).unwrap_or_default();
            keys.extend(rows.into_iter().map(|[_, _, _, column]| (id.clone(), column)));
        }
        let catalog = self.source.current_catalog().unwrap_or_default();
        for row in texts(statement.columns_cursor(&catalog, "%", "%", "%")?)? {
            let [_, schema, table, name, code, base, size, _, scale, _, _, comment] = row;
            let data_type = match code.as_str() {
                _ if base.contains('(') || size.is_empty() => base.clone(),
                "1" | "12" | "-8" | "-9" => format!("{base}({size})"),
                "2" | "3" if !scale.is_empty() => format!("{base}({size},{scale})"),
                _ => base.clone(),
            };
            // Each database has its own names for types, but ODBC's codes are the same for all.
            let base = match code.parse().unwrap_or(0) {
                2..=8 | -6 | -5 => "numeric",
                -7 => "boolean",
                9 | 11 | 91 | 93 => "datetime",
                -4..=-2 => "binary",
                _ => "text",
            };
            let key = (self.id(&schema, &table), name);
            let primary = if keys.contains(&key) { "1" } else { "0" };
            give(outlet, [&key.0, &key.1, &data_type, base, &comment, primary, "", "1"]);
        }
        Ok(())
    }

    fn references(&self, outlet: &mut Outlet) -> Outcome<()> {
        let mut statement = self.source.preallocate()?;
        for [id, catalog, schema, name] in &self.tables {
            let rows = statement.foreign_keys_cursor("", "", "", catalog, schema, name).and_then(texts);
            for [_, schema, table, target, _, _, _, column] in rows.unwrap_or_default() {
                give(outlet, [id, &column, format!("{schema}.{table}.{target}").trim_start_matches('.')]);
            }
        }
        Ok(())
    }

    fn fetch(&mut self, sql: &str, outlet: &mut Outlet) -> Outcome<()> {
        match sql {
            ODBC_OBJECTS => self.objects(outlet),
            ODBC_COLUMNS => self.columns(outlet),
            ODBC_REFERENCES => self.references(outlet),
            _ => {
                let mut statement = self.source.preallocate()?;
                // Not every driver has a timer.
                let _ = statement.set_query_timeout_sec(QUERY_SECONDS);
                statement.execute(sql, ())?.map_or(Ok(()), |cursor| drain(cursor, |row| outlet.push(row)))
            }
        }
    }
}

impl Session for Odbc {
    fn platform(&self) -> Platform {
        self.platform
    }

    fn query<'a>(&'a mut self, sql: &'a str, sink: Sink<'a>) -> BoxFuture<'a, Result<(), Error>> {
        let (link, sql) = (self.link.clone(), sql.to_owned());
        Box::pin(blocking::stream(sink, move |outlet| {
            link.lock().unwrap_or_else(PoisonError::into_inner).fetch(&sql, outlet).map_err(fault)
        }))
    }
}
