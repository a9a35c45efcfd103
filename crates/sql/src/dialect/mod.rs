//! How each dialect is written, declared in one place.
//!
//! The parser accepts the union of the dialects wherever their forms cannot be mistaken for each other, so only what
//! two dialects read differently is listed here.

mod detect;

pub use detect::detect;

use lineal_model::Platform;

/// The shape of a dialect's procedural code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Procedural {
    /// Semicolons are optional, `IF` governs one statement, and a routine runs to the end of its batch.
    Transact,
    /// `DECLARE` opens a section before `BEGIN`, and `:=` assigns.
    Sections,
    /// The standard's: each `DECLARE` is a statement, and `SET` assigns.
    Standard,
}

/// The command-line tool whose commands stand between the statements of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Client {
    /// `GO`, `:setvar`.
    Sqlcmd,
    /// Backslash commands, and the data after `COPY … FROM stdin`.
    Psql,
    /// `DELIMITER`, and code inside `/*! … */`.
    MySql,
    /// `/`, `PROMPT`, `SPOOL`.
    SqlPlus,
    /// Commands that start with this sign: `.` in BTEQ, DuckDB and SQLite, `!` in SnowSQL.
    Signed(u8),
    /// Cells between `-- COMMAND ----------` lines.
    Notebook,
    None,
}

#[derive(Debug)]
pub(crate) struct Dialect {
    pub platform: Platform,
    pub procedural: Procedural,
    pub client: Client,
    /// What opens a quoted name. Double quotes hold a string where they are not listed.
    pub name_quotes: &'static str,
    /// Signs that a bare name may hold after its first character.
    pub name_signs: &'static str,
    /// A name may start with a digit.
    pub digit_names: bool,
    pub backslash_escapes: bool,
    pub nested_comments: bool,
    pub hash_comments: bool,
    pub slash_comments: bool,
    pub dollar_strings: bool,
    pub triple_strings: bool,
    /// `q'[…]'`.
    pub q_strings: bool,
    /// Two strings in a row are one, rather than a string and its alias.
    pub joined_strings: bool,
    /// `value:field`.
    pub colon_paths: bool,
    /// `x -> x + 1` as an argument.
    pub lambdas: bool,
    /// A query may start with `FROM`.
    pub from_first: bool,
    /// A join may go without `ON`. Elsewhere, `a JOIN b JOIN c ON … ON …` nests.
    pub bare_joins: bool,
    /// `CONVERT(type, value)`.
    pub converts_type_first: bool,
    /// `SELECT … INTO name` makes a table, except in a PL/pgSQL body.
    pub selects_into_table: bool,
    /// `KEY` and `INDEX` start an index in a column list, and so cannot name a column.
    pub inline_indexes: bool,
}

const STANDARD: Dialect = Dialect {
    platform: Platform::Sqlite,
    procedural: Procedural::Standard,
    client: Client::None,
    name_quotes: "\"`",
    name_signs: "$",
    digit_names: false,
    backslash_escapes: false,
    nested_comments: false,
    hash_comments: false,
    slash_comments: false,
    dollar_strings: false,
    triple_strings: false,
    q_strings: false,
    joined_strings: true,
    colon_paths: false,
    lambdas: false,
    from_first: false,
    bare_joins: true,
    converts_type_first: false,
    selects_into_table: false,
    inline_indexes: false,
};

const TSQL: Dialect = Dialect {
    platform: Platform::TSql,
    procedural: Procedural::Transact,
    client: Client::Sqlcmd,
    name_quotes: "\"[",
    name_signs: "$#@",
    nested_comments: true,
    joined_strings: false,
    bare_joins: false,
    converts_type_first: true,
    selects_into_table: true,
    inline_indexes: true,
    ..STANDARD
};

const POSTGRES: Dialect = Dialect {
    platform: Platform::Postgres,
    procedural: Procedural::Sections,
    client: Client::Psql,
    name_quotes: "\"",
    nested_comments: true,
    dollar_strings: true,
    bare_joins: false,
    selects_into_table: true,
    ..STANDARD
};

const REDSHIFT: Dialect = Dialect {
    platform: Platform::Redshift,
    name_signs: "$#",
    backslash_escapes: true,
    converts_type_first: true,
    ..POSTGRES
};

const MYSQL: Dialect = Dialect {
    platform: Platform::MySql,
    client: Client::MySql,
    name_quotes: "`",
    digit_names: true,
    backslash_escapes: true,
    hash_comments: true,
    inline_indexes: true,
    ..STANDARD
};

const ORACLE: Dialect = Dialect {
    platform: Platform::Oracle,
    procedural: Procedural::Sections,
    client: Client::SqlPlus,
    name_signs: "$#",
    q_strings: true,
    bare_joins: false,
    ..STANDARD
};

const SNOWFLAKE: Dialect = Dialect {
    platform: Platform::Snowflake,
    procedural: Procedural::Sections,
    client: Client::Signed(b'!'),
    backslash_escapes: true,
    slash_comments: true,
    dollar_strings: true,
    colon_paths: true,
    lambdas: true,
    ..STANDARD
};

const BIGQUERY: Dialect = Dialect {
    platform: Platform::BigQuery,
    name_quotes: "`",
    backslash_escapes: true,
    hash_comments: true,
    triple_strings: true,
    from_first: true,
    ..STANDARD
};

const DATABRICKS: Dialect = Dialect {
    platform: Platform::Databricks,
    client: Client::Notebook,
    name_quotes: "`",
    digit_names: true,
    backslash_escapes: true,
    nested_comments: true,
    dollar_strings: true,
    colon_paths: true,
    lambdas: true,
    from_first: true,
    ..STANDARD
};

const DUCKDB: Dialect = Dialect {
    platform: Platform::DuckDb,
    client: Client::Signed(b'.'),
    nested_comments: true,
    dollar_strings: true,
    lambdas: true,
    from_first: true,
    bare_joins: false,
    ..STANDARD
};

const TERADATA: Dialect = Dialect {
    platform: Platform::Teradata,
    client: Client::Signed(b'.'),
    name_signs: "$#",
    bare_joins: false,
    ..STANDARD
};

const SQLITE: Dialect =
    Dialect { client: Client::Signed(b'.'), name_quotes: "\"`[", joined_strings: false, ..STANDARD };

impl Dialect {
    pub fn of(platform: Platform) -> &'static Dialect {
        match platform {
            Platform::TSql => &TSQL,
            Platform::Postgres => &POSTGRES,
            Platform::MySql => &MYSQL,
            Platform::Oracle => &ORACLE,
            Platform::Snowflake => &SNOWFLAKE,
            Platform::BigQuery => &BIGQUERY,
            Platform::Redshift => &REDSHIFT,
            Platform::Databricks => &DATABRICKS,
            Platform::DuckDb => &DUCKDB,
            Platform::Teradata => &TERADATA,
            Platform::Sqlite => &SQLITE,
        }
    }
}
