//! Each dialect's quirks, as its differences from the standard.

use lineal_model::Platform;

use super::{Client, Dialect, PivotNames, Procedural};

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
    assigns_in_turn: false,
    system_databases: &[],
    pseudo_columns: &[],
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
    implicit_recursion: true,
    target_in_from: true,
    transact: true,
    unpivot_label_last: true,
    pseudo_columns: &["user", "$action", "$identity", "$rowguid", "identitycol", "rowguidcol"],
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
    overloads: true,
    structs: true,
    calls_name_columns: true,
    short_inserts: true,
    pseudo_columns: &["user", "ctid", "xmin", "xmax", "tableoid", "found", "tg_op", "tg_name", "tg_table_name"],
    ..STANDARD
};

const REDSHIFT: Dialect = Dialect {
    platform: Platform::Redshift,
    name_signs: "$#",
    backslash_escapes: true,
    converts_type_first: true,
    lateral_aliases: true,
    bare_date_parts: true,
    pseudo_columns: &["sysdate", "user", "current_user_id", "found"],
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
    target_in_from: true,
    variables_first: true,
    session_variables: true,
    upsert_sees_source: true,
    listed_columns_add: true,
    assigns_in_turn: true,
    system_databases: &["information_schema", "performance_schema", "mysql"],
    pseudo_columns: &["utc_date", "utc_time", "utc_timestamp"],
    ..STANDARD
};

const ORACLE: Dialect = Dialect {
    platform: Platform::Oracle,
    procedural: Procedural::Sections,
    client: Client::SqlPlus,
    name_signs: "$#",
    q_strings: true,
    bare_joins: false,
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
    overloads: true,
    numbered_columns: true,
    qualified_temporaries: true,
    lateral_aliases: true,
    implicit_recursion: true,
    bare_date_parts: true,
    pivot_names: PivotNames::QuotedValueFirst,
    pseudo_columns: &["sqlrowcount", "metadata$action", "metadata$isupdate", "metadata$row_id"],
    ..STANDARD
};

const BIGQUERY: Dialect = Dialect {
    platform: Platform::BigQuery,
    name_quotes: "`",
    backslash_escapes: true,
    hash_comments: true,
    triple_strings: true,
    from_first: true,
    structs: true,
    date_part_last: true,
    unpivot_label_last: true,
    pivot_names: PivotNames::AliasFirst,
    pseudo_columns: &["_partitiontime", "_partitiondate", "_table_suffix", "_file_name"],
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
    generators: true,
    lateral_aliases: true,
    structs: true,
    pivot_names: PivotNames::ValueAlone,
    pseudo_columns: &["_metadata"],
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
    generators: true,
    lateral_aliases: true,
    structs: true,
    using_first: false,
    pseudo_columns: &["rowid"],
    ..STANDARD
};

const TERADATA: Dialect = Dialect {
    platform: Platform::Teradata,
    client: Client::Signed(b'.'),
    name_signs: "$#",
    bare_joins: false,
    loose_names: true,
    qualified_temporaries: true,
    lateral_aliases: true,
    target_in_from: true,
    pseudo_columns: &["date", "time", "user", "session", "database", "activity_count"],
    ..STANDARD
};

const SQLITE: Dialect = Dialect {
    client: Client::Signed(b'.'),
    name_quotes: "\"`[",
    joined_strings: false,
    lateral_aliases: true,
    implicit_recursion: true,
    using_first: false,
    pseudo_columns: &["rowid", "oid", "_rowid_"],
    ..STANDARD
};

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
