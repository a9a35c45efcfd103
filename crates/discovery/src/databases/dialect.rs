//! All that differs in the SQL that is sent to each kind of database.

use std::time::Duration;

use lineal_model::Platform;

/// The catalog queries. Every engine's give the same columns, and a truth is `1` or anything else.
pub struct Queries {
    /// Id, database, schema, name, sort, comment, SQL, whether it may be profiled, estimated rows, change stamp.
    pub objects: &'static str,
    /// In order: the object's id, name, type, base type, comment, whether it is in the primary key, what follows the
    /// type in its definition, and whether it may be read.
    pub columns: &'static str,
    /// The object's id, a column, and the dotted name of the column that it refers to.
    pub references: &'static str,
}

macro_rules! queries {
    ($engine:literal) => {
        Some(Queries {
            objects: include_str!(concat!("queries/", $engine, "/objects.sql")),
            columns: include_str!(concat!("queries/", $engine, "/columns.sql")),
            references: include_str!(concat!("queries/", $engine, "/references.sql")),
        })
    };
}

pub struct Dialect {
    /// Makes the session read-only and its spelling of values fixed, and keeps it from waiting behind a load.
    pub setup: &'static [&'static str],
    /// There are none for a database that is only reached through ODBC.
    pub queries: Option<Queries>,
    /// What follows a table's name to draw this share of its rows.
    pub sample: Option<fn(f64) -> String>,
    /// Makes the server itself give up, for an engine that would go on after the client has gone.
    pub time_limit: Option<fn(Duration) -> String>,
}

impl Dialect {
    pub fn of(platform: Platform) -> Self {
        match platform {
            Platform::Postgres => Self {
                // With no search path, the server writes every name in a view in full.
                setup: &["SET default_transaction_read_only = on; SET search_path = pg_catalog; SET DateStyle = ISO; \
                          SET TimeZone = 'UTC'; SET extra_float_digits = 3; SET lock_timeout = '60s'; \
                          SET standard_conforming_strings = on"],
                queries: queries!("postgres"),
                // Drawing whole pages is less even, but spares the server from reading all of a huge table.
                sample: Some(|share| {
                    let method = if share < 0.02 { "SYSTEM" } else { "BERNOULLI" };
                    format!("TABLESAMPLE {method} ({:.8}) REPEATABLE (1)", share * 100.0)
                }),
                time_limit: Some(|limit| format!("SET statement_timeout = {}", milliseconds(limit))),
            },
            Platform::MySql => Self {
                setup: &[
                    "SET SESSION TRANSACTION READ ONLY",
                    "SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = '', lock_wait_timeout = 60 \
                     /*!80003 , information_schema_stats_expiry = 0 */",
                ],
                queries: queries!("mysql"),
                sample: Some(|share| format!("WHERE RAND(1) < {share:.10}")),
                // MariaDB passes over the first comment, and MySQL over the second.
                time_limit: Some(|limit| {
                    let limit = milliseconds(limit);
                    format!("SET /*!50708 max_execution_time = {limit} */ /*M! max_statement_time = {limit} / 1000 */")
                }),
            },
            Platform::TSql => Self {
                setup: &["SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED; SET LOCK_TIMEOUT 60000; \
                          SET DEADLOCK_PRIORITY LOW; SET TEXTSIZE 2147483647"],
                queries: queries!("sqlserver"),
                sample: Some(|share| format!("TABLESAMPLE SYSTEM ({:.8} PERCENT) REPEATABLE (1)", share * 100.0)),
                time_limit: None,
            },
            Platform::Sqlite => Self {
                setup: &["PRAGMA query_only = ON"],
                queries: queries!("sqlite"),
                sample: Some(|share| format!("WHERE abs(random() % 1000000000) < {:.0}", share * 1e9)),
                time_limit: None,
            },
            _ => Self { setup: &[], queries: None, sample: None, time_limit: None },
        }
    }
}

/// A little more than the client waits, so that it is the client's message that people see.
fn milliseconds(limit: Duration) -> u128 {
    (limit.as_millis() + 1000).min(i32::MAX as u128)
}

/// The one way in which a name gets into SQL.
pub fn quote(platform: Platform, name: &str) -> String {
    match platform {
        Platform::TSql => format!("[{}]", name.replace(']', "]]")),
        Platform::BigQuery => format!("`{}`", name.replace('\\', "\\\\").replace('`', "\\`")),
        Platform::MySql | Platform::Databricks => format!("`{}`", name.replace('`', "``")),
        _ => format!("\"{}\"", name.replace('"', "\"\"")),
    }
}

/// A dotted name from those of its parts that are not empty.
pub fn qualified(platform: Platform, parts: &[&str]) -> String {
    parts.iter().filter(|part| !part.is_empty()).map(|part| quote(platform, part)).collect::<Vec<_>>().join(".")
}

/// A string of T-SQL.
pub fn literal(text: &str) -> String {
    format!("N'{}'", text.replace('\'', "''"))
}
