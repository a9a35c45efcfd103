//! Names of database objects, and each platform's rules for them.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr};

use crate::Str;

/// A name with letter case taken out.
pub fn fold(name: &str) -> Str {
    if !name.is_ascii() {
        return Str::from_str_to_lowercase(name);
    }
    let mut folded = Str::from(name);
    folded.make_ascii_lowercase();
    folded
}

/// Whether two names differ at most in letter case.
pub fn same_name(one: &str, other: &str) -> bool {
    one.eq_ignore_ascii_case(other) || (!one.is_ascii() && fold(one) == fold(other))
}

/// A kind of database, which is also the dialect of its SQL.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Platform {
    #[default]
    TSql,
    Postgres,
    MySql,
    Oracle,
    Snowflake,
    BigQuery,
    Redshift,
    Databricks,
    DuckDb,
    Teradata,
    Sqlite,
}

impl Platform {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The platform that a driver, provider, adapter or URL scheme speaks to, such as `SQLNCLI11` or `postgresql`.
    pub fn of_driver(driver: &str) -> Option<Platform> {
        const HINTS: &[(Platform, &[&str])] = &[
            (Platform::Redshift, &["redshift"]),
            (Platform::Postgres, &["postgre", "npgsql", "greenplum", "psql"]),
            (Platform::MySql, &["mysql", "mariadb"]),
            (Platform::Oracle, &["oracle", "oraoledb", "msdaora"]),
            (Platform::Snowflake, &["snowflake"]),
            (Platform::BigQuery, &["bigquery"]),
            (Platform::Databricks, &["databricks", "spark", "hive"]),
            (Platform::DuckDb, &["duckdb"]),
            (Platform::Teradata, &["teradata", "tdoledb"]),
            (Platform::Sqlite, &["sqlite"]),
            (Platform::TSql, &["sqlserver", "sql server", "sqlncli", "sqloledb", "oledbsql", "sqlclient", "mssql"]),
            (Platform::TSql, &["tsql", "sqlsvr", "sqlazure", "azure_sql", "synapse", "fabric"]),
        ];
        let driver = fold(driver);
        HINTS.iter().find(|(_, hints)| hints.iter().any(|hint| driver.contains(hint))).map(|&(platform, _)| platform)
    }

    /// The schema of an object whose name gives none.
    pub fn default_schema(self) -> Option<&'static str> {
        match self {
            Platform::TSql => Some("dbo"),
            Platform::Postgres | Platform::Redshift | Platform::Snowflake => Some("public"),
            Platform::DuckDb => Some("main"),
            Platform::Databricks => Some("default"),
            Platform::MySql | Platform::Oracle | Platform::BigQuery | Platform::Teradata | Platform::Sqlite => None,
        }
    }

    /// False where `a.b` means database `a`, table `b`.
    pub fn has_schemas(self) -> bool {
        !matches!(self, Platform::MySql | Platform::Teradata | Platform::Sqlite)
    }

    /// What two spellings of one name have in common. It is in lower case for every name that needs no quotes, so
    /// such names meet whichever platform a reader took them to be of.
    pub fn identity(self, name: &Name) -> Str {
        let lower = fold(&name.text);
        match self {
            _ if !name.quoted => lower,
            Platform::Postgres => name.text.clone(),
            Platform::Oracle | Platform::Snowflake => {
                let upper = name.text.to_uppercase();
                match &name.text {
                    text if *text == upper => lower,
                    text if *text == lower => upper,
                    text => text.clone(),
                }
            }
            _ => lower,
        }
    }
}

/// One part of a name, without its quotes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name {
    pub text: Str,
    /// Whether its letter case is as the database stores it.
    pub quoted: bool,
}

impl Name {
    pub fn bare(text: &str) -> Self {
        Self { text: text.into(), quoted: false }
    }

    pub fn quoted(text: &str) -> Self {
        Self { text: text.into(), quoted: true }
    }
}

/// The name of a table, view or routine, as fully as it was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ObjectName {
    pub server: Option<Name>,
    pub database: Option<Name>,
    pub schema: Option<Name>,
    pub name: Name,
}

impl ObjectName {
    /// From parts with the object's own name last. An empty part, as in `db..t`, is left out.
    pub fn from_parts(parts: impl IntoIterator<Item = Name, IntoIter: DoubleEndedIterator>) -> Self {
        let mut parts = parts.into_iter().rev().map(|part| Some(part).filter(|part| !part.text.is_empty()));
        let mut next = || parts.next().flatten();
        let (name, schema, database, server) = (next().unwrap_or_default(), next(), next(), next());
        Self { server, database, schema, name }
    }

    /// From a schema and a name as a tool lists them.
    pub fn stored(schema: Option<&str>, name: &str) -> Self {
        Self::from_parts([Name::quoted(schema.unwrap_or_default()), Name::quoted(name)])
    }

    /// From text such as `[dbo].[Order Lines]` or `"dw"."public".orders`.
    pub fn parse(text: &str) -> Self {
        let mut parts = vec![Name::default()];
        let mut characters = text.trim().chars().peekable();
        while let Some(character) = characters.next() {
            let last = parts.len() - 1;
            match character {
                '.' => parts.push(Name::default()),
                '[' | '"' | '`' => {
                    let close = if character == '[' { ']' } else { character };
                    parts[last].quoted = true;
                    while let Some(inner) = characters.next() {
                        if inner == close && characters.next_if_eq(&close).is_none() {
                            break;
                        }
                        parts[last].text.push(inner);
                    }
                }
                other => parts[last].text.push(other),
            }
        }
        Self::from_parts(parts)
    }
}

impl fmt::Display for ObjectName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in [&self.server, &self.database, &self.schema].into_iter().flatten() {
            write!(out, "{}.", part.text)?;
        }
        out.write_str(&self.name.text)
    }
}

/// What is known of where some SQL runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Connection {
    pub platform: Platform,
    pub server: Option<Str>,
    pub database: Option<Str>,
    /// Tried before the platform's default schema.
    pub schema: Option<Str>,
}

impl Connection {
    /// An empty server or database is an unknown one.
    pub fn new(platform: Platform, server: Option<&str>, database: Option<&str>) -> Self {
        let known = |name: Option<&str>| name.map(str::trim).filter(|name| !name.is_empty()).map(Str::from);
        Self { platform, server: known(server), database: known(database), schema: None }
    }
}
