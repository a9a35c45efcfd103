//! How the dialects differ in what a name or a statement means.

use lineal_model::Platform;

#[derive(Clone, Copy)]
pub struct Rules {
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
    /// The star of an `UNPIVOT` lists the values before their label.
    pub unpivot_label_last: bool,
    /// Words that look like columns and are values of the system.
    pub pseudo_columns: &'static [&'static str],
}

/// How `PIVOT` names a column after a value and an aggregate's alias.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PivotNames {
    /// `value_alias`.
    ValueFirst,
    /// `'value'_alias`.
    QuotedValueFirst,
    /// `value_alias`, but only `value` when there is one aggregate.
    ValueAlone,
    /// `alias_value`.
    AliasFirst,
}

const STANDARD: Rules = Rules {
    lateral_aliases: false,
    implicit_recursion: false,
    structs: false,
    calls_name_columns: false,
    using_first: true,
    target_in_from: false,
    short_inserts: false,
    plsql: false,
    variables_first: false,
    session_variables: false,
    transact: false,
    bare_date_parts: false,
    date_part_last: false,
    numbered_columns: false,
    qualified_temporaries: false,
    upsert_sees_source: false,
    overloads: false,
    listed_columns_add: false,
    loose_names: false,
    generators: false,
    pivot_names: PivotNames::ValueFirst,
    unpivot_label_last: false,
    pseudo_columns: &[],
};

/// The pseudo-columns of every dialect.
pub const NILADIC: &[&str] = &[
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

impl Rules {
    pub fn of(platform: Platform) -> &'static Rules {
        match platform {
            Platform::TSql => &Rules {
                implicit_recursion: true,
                target_in_from: true,
                transact: true,
                unpivot_label_last: true,
                pseudo_columns: &["user", "$action", "$identity", "$rowguid", "identitycol", "rowguidcol"],
                ..STANDARD
            },
            Platform::Postgres => &Rules {
                overloads: true,
                structs: true,
                calls_name_columns: true,
                short_inserts: true,
                pseudo_columns: &[
                    "user",
                    "ctid",
                    "xmin",
                    "xmax",
                    "tableoid",
                    "found",
                    "tg_op",
                    "tg_name",
                    "tg_table_name",
                ],
                ..STANDARD
            },
            Platform::MySql => &Rules {
                target_in_from: true,
                variables_first: true,
                session_variables: true,
                upsert_sees_source: true,
                listed_columns_add: true,
                pseudo_columns: &["utc_date", "utc_time", "utc_timestamp"],
                ..STANDARD
            },
            Platform::Oracle => &Rules {
                overloads: true,
                implicit_recursion: true,
                plsql: true,
                qualified_temporaries: true,
                pivot_names: PivotNames::QuotedValueFirst,
                pseudo_columns: &[
                    "level",
                    "rownum",
                    "rowid",
                    "sysdate",
                    "systimestamp",
                    "user",
                    "uid",
                    "ora_rowscn",
                    "connect_by_isleaf",
                    "connect_by_iscycle",
                    "dbtimezone",
                    "sessiontimezone",
                    "inserting",
                    "updating",
                    "deleting",
                ],
                ..STANDARD
            },
            Platform::Snowflake => &Rules {
                overloads: true,
                numbered_columns: true,
                qualified_temporaries: true,
                lateral_aliases: true,
                implicit_recursion: true,
                bare_date_parts: true,
                pivot_names: PivotNames::QuotedValueFirst,
                pseudo_columns: &["sqlrowcount", "metadata$action", "metadata$isupdate", "metadata$row_id"],
                ..STANDARD
            },
            Platform::BigQuery => &Rules {
                structs: true,
                date_part_last: true,
                unpivot_label_last: true,
                pivot_names: PivotNames::AliasFirst,
                pseudo_columns: &["_partitiontime", "_partitiondate", "_table_suffix", "_file_name"],
                ..STANDARD
            },
            Platform::Redshift => &Rules {
                overloads: true,
                lateral_aliases: true,
                structs: true,
                calls_name_columns: true,
                short_inserts: true,
                bare_date_parts: true,
                pseudo_columns: &["sysdate", "user", "current_user_id", "found"],
                ..STANDARD
            },
            Platform::Databricks => &Rules {
                generators: true,
                lateral_aliases: true,
                structs: true,
                pivot_names: PivotNames::ValueAlone,
                pseudo_columns: &["_metadata"],
                ..STANDARD
            },
            Platform::DuckDb => &Rules {
                generators: true,
                lateral_aliases: true,
                structs: true,
                using_first: false,
                pseudo_columns: &["rowid"],
                ..STANDARD
            },
            Platform::Teradata => &Rules {
                loose_names: true,
                qualified_temporaries: true,
                lateral_aliases: true,
                target_in_from: true,
                pseudo_columns: &["date", "time", "user", "session", "database", "activity_count"],
                ..STANDARD
            },
            Platform::Sqlite => &Rules {
                lateral_aliases: true,
                implicit_recursion: true,
                using_first: false,
                pseudo_columns: &["rowid", "oid", "_rowid_"],
                ..STANDARD
            },
        }
    }
}
