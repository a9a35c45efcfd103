//! The ways in which dialects differ, for the parser and the binder alike. `table` declares each dialect.
//!
//! The parser accepts the union of the dialects wherever their forms cannot be mistaken for each other, so only what
//! two dialects read differently is listed here.

mod detect;
mod table;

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

    // How it is written.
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

    // What names and statements mean.
    /// A select list's alias can be used by later items and by `WHERE`.
    pub lateral_aliases: bool,
    /// A CTE can read itself without the word `RECURSIVE`.
    pub implicit_recursion: bool,
    /// `column.field` is a field of a column, and a table's alias is its whole row.
    pub structs: bool,
    /// A call with no alias gives its column the function's name.
    pub calls_name_columns: bool,
    /// The star of a `USING` join lists the shared columns first, and not where the left side has them.
    pub using_first: bool,
    /// The table after `UPDATE` or `DELETE` is the one of that name in `FROM`, whatever its alias there.
    pub target_in_from: bool,
    /// An `INSERT` with no column list may fill only the first columns.
    pub short_inserts: bool,
    /// `VALUES record` gives a record's fields, and `:1` or `:name` in dynamic SQL is bound by its turn.
    pub plsql: bool,
    /// A variable hides a column of its name.
    pub variables_first: bool,
    /// `@x` belongs to the session and not to a routine.
    pub session_variables: bool,
    /// A user's function is always called with its schema, an output argument says `OUTPUT`, and a temporary table
    /// ends with the procedure that made it.
    pub transact: bool,
    /// The first argument of `DATE_TRUNC` and `DATE_PART` is a keyword.
    pub bare_date_parts: bool,
    /// A date part is the last argument of `DATE_DIFF` and `DATE_TRUNC`.
    pub date_part_last: bool,
    /// `$1` is the first column of what is read.
    pub numbered_columns: bool,
    /// A temporary table is in a schema like any other.
    pub qualified_temporaries: bool,
    /// `ON DUPLICATE KEY UPDATE` can use the tables that the inserted query reads.
    pub upsert_sees_source: bool,
    /// The column list of `CREATE TABLE … SELECT` adds columns to those of the query, and does not rename them.
    pub listed_columns_add: bool,
    /// Routines of one name can differ in their parameters.
    pub overloads: bool,
    /// An alias can be used before it is given, and a table can be used without being listed after `FROM`.
    pub loose_names: bool,
    /// A call in a select list can give several columns: `inline(…)`, `unnest(struct)`, `COLUMNS(…)`.
    pub generators: bool,
    pub pivot_names: PivotNames,
    /// In a `SET` list, an assignment sees the values that those before it gave.
    pub assigns_in_turn: bool,
    /// Databases that hold only what the server puts there.
    pub system_databases: &'static [&'static str],
    /// The star of an `UNPIVOT` lists the values before their label.
    pub unpivot_label_last: bool,
    /// Words that look like columns and are values of the system.
    pub pseudo_columns: &'static [&'static str],
}

/// How `PIVOT` names a column after a value and an aggregate's alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PivotNames {
    /// `value_alias`.
    ValueFirst,
    /// `'value'_alias`.
    QuotedValueFirst,
    /// `value_alias`, but only `value` when there is one aggregate.
    ValueAlone,
    /// `alias_value`.
    AliasFirst,
}

/// The pseudo-columns of every dialect.
pub(crate) const NILADIC: &[&str] = &[
    "current_catalog",
    "current_date",
    "current_datetime",
    "current_role",
    "current_schema",
    "current_time",
    "current_timestamp",
    "current_user",
    "default",
    "localtime",
    "localtimestamp",
    "session_user",
    "sqlcode",
    "sqlerrm",
    "sqlstate",
    "system_user",
];
