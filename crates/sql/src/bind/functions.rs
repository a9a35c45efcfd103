//! What the built-in functions do with their arguments. All names are in lower case.

use lineal_model::Role;

use crate::dialect::Dialect;

/// How a function's result follows from its arguments. One that is not listed uses them all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Plain,
    /// Gives its first argument, or one of the same type and fields, that the others choose or change.
    First,
    /// Gives an array of its first argument.
    Collect,
    /// Gives its first argument as another type, with the same fields.
    Convert,
    /// Gives an array of all its arguments.
    List,
    /// Gives an element of its first argument.
    Element,
    /// Gives any one of its arguments.
    Any,
    /// Its first argument decides which of the others it gives.
    Choice,
    Decode,
    /// A struct with a field for each argument.
    Struct,
    /// An array of structs with a field for each argument.
    Zip,
    /// Its first argument, a struct, with a field for each of the others.
    Extend,
    /// A struct from alternating names and values.
    Pairs,
    /// An array of what a lambda makes of each element.
    Transform,
}

pub fn class(name: &str) -> Class {
    match name {
        "min" | "max" | "any_value" | "arbitrary" | "first" | "last" | "first_value" | "last_value" | "nth_value"
        | "lag" | "lead" | "max_by" | "min_by" | "arg_max" | "arg_min" | "argmax" | "argmin" | "nullif" | "abs"
        | "filter" | "list_filter" | "array_sort" | "sort_array" | "list_sort" | "array_reverse" | "slice"
        | "array_distinct" | "array_concat_agg" | "upper" | "lower" | "trim" | "ltrim" | "rtrim" | "initcap" => {
            Class::First
        }
        "array_agg" | "collect_list" | "collect_set" | "list" => Class::Collect,
        "json_agg" | "jsonb_agg" | "to_variant" | "to_json" | "to_jsonb" | "row_to_json" => Class::Convert,
        "array" | "list_value" | "array_construct" => Class::List,
        "unnest" | "explode" | "explode_outer" | "element_at" | "try_element_at" | "list_extract" | "array_first"
        | "array_last" => Class::Element,
        "coalesce" | "isnull" | "ifnull" | "nvl" | "greatest" | "least" | "array_concat" => Class::Any,
        "iif" | "if" | "iff" | "nvl2" | "choose" | "elt" => Class::Choice,
        "decode" => Class::Decode,
        "struct" | "struct_pack" | "row" => Class::Struct,
        "arrays_zip" => Class::Zip,
        "struct_insert" | "struct_update" => Class::Extend,
        "named_struct"
        | "object_construct"
        | "object_construct_keep_null"
        | "json_build_object"
        | "jsonb_build_object"
        | "json_object" => Class::Pairs,
        "transform" | "list_transform" | "array_transform" | "list_apply" => Class::Transform,
        _ => Class::Plain,
    }
}

/// Whether its second argument names a field of its first, as `GET(object, 'field')` does.
pub fn picks_field(name: &str) -> bool {
    matches!(name, "struct_extract" | "get" | "get_path" | "json_extract_path_text" | "jsonb_extract_path_text")
}

pub fn role(name: &str) -> Role {
    let families = ["approx_", "percentile_", "stddev", "regr_", "covar_", "collect_", "var_", "quantile", "logical_"];
    let aggregate = matches!(
        name,
        "sum"
            | "avg"
            | "min"
            | "max"
            | "count"
            | "count_big"
            | "count_if"
            | "countif"
            | "total"
            | "median"
            | "mode"
            | "stdev"
            | "stdevp"
            | "var"
            | "varp"
            | "variance"
            | "corr"
            | "any_value"
            | "arbitrary"
            | "first"
            | "last"
            | "max_by"
            | "min_by"
            | "arg_max"
            | "arg_min"
            | "list"
            | "group_concat"
            | "bool_and"
            | "bool_or"
            | "every"
            | "bit_and"
            | "bit_or"
            | "bit_xor"
    );
    match aggregate || name.ends_with("agg") || families.iter().any(|family| name.starts_with(family)) {
        true => Role::Aggregation,
        false => Role::Transformation,
    }
}

/// The position of the argument that is a keyword, such as a date part, though it looks like a column.
pub fn keyword_argument(name: &str, count: usize, dialect: &Dialect) -> Option<usize> {
    match name {
        "date_diff" | "datetime_diff" | "timestamp_diff" | "time_diff" if dialect.date_part_last => Some(2),
        "date_trunc" | "datetime_trunc" | "timestamp_trunc" | "time_trunc" if dialect.date_part_last => Some(1),
        "dateadd" | "datediff" | "datediff_big" | "date_add" | "date_diff" | "timeadd" | "timediff"
        | "timestampadd" | "timestampdiff" | "date_bucket" => (count >= 3).then_some(0),
        "date_trunc" | "date_part" | "pgdate_part" => dialect.bare_date_parts.then_some(0),
        "datepart" | "datename" | "datetrunc" | "get_format" | "identity" | "xmlelement" => Some(0),
        "last_day" | "normalize" | "normalize_and_casefold" => Some(1),
        _ => None,
    }
}

/// Whether `x.name(…)` is a method of an XML, spatial or hierarchy value, and not a function in schema `x`.
pub fn is_method(name: &str) -> bool {
    const PLAIN: &str = "value query exist nodes tostring getlevel getancestor getdescendant isdescendantof \
        getreparentedvalue getstringval getclobval extract makevalid reduce astextzm asbinaryzm asgml instanceof \
        isvaliddetailed bufferwithcurves bufferwithtolerance curvetolinewithtolerance envelopeangle envelopecenter \
        mindbcompatibilitylevel numrings reorientobject ringn shortestlineto";
    // Each after `ST`.
    const SPATIAL: &str = "area asbinary astext boundary buffer centroid contains convexhull crosses curven \
        curvetoline difference dimension disjoint distance endpoint envelope equals exteriorring geometryn \
        geometrytype interiorringn intersection intersects isclosed isempty isring issimple isvalid length \
        numcurves numgeometries numinteriorring numpoints overlaps pointn pointonsurface relate startpoint \
        symdifference touches union within";
    let is_in = |names: &str, name: &str| names.split(' ').any(|known| known == name);
    is_in(PLAIN, name) || name.strip_prefix("st").is_some_and(|name| is_in(SPATIAL, name))
}

/// The columns of a table function when the query lists none.
pub fn table_columns(name: &str) -> Option<&'static [&'static str]> {
    Some(match name {
        "flatten" => &["seq", "key", "path", "index", "value", "this"],
        "split_to_table" | "strtok_split_to_table" => &["seq", "index", "value"],
        "openjson" => &["key", "value", "type"],
        "json_each" | "jsonb_each" | "json_each_text" | "jsonb_each_text" | "json_tree" | "each" => &["key", "value"],
        "string_split"
        | "json_array_elements"
        | "jsonb_array_elements"
        | "json_array_elements_text"
        | "jsonb_array_elements_text" => &["value"],
        "posexplode" | "posexplode_outer" | "variant_explode" => &["pos", "col"],
        _ => return None,
    })
}

/// Whether the table function gives one row for each element of an array.
pub fn unnests(name: &str) -> bool {
    matches!(name, "unnest" | "explode" | "explode_outer" | "inline" | "inline_outer" | "table")
}

/// Whether the table function gives one column, which goes by the relation's alias.
pub fn is_series(name: &str) -> bool {
    matches!(name, "generate_series" | "range" | "generate_subscripts" | "regexp_split_to_table" | "string_to_table")
}

/// Whether the table function reads the file that its first argument names.
pub fn reads_file(name: &str) -> bool {
    name.starts_with("read_") || matches!(name, "parquet_scan" | "delta_scan" | "iceberg_scan" | "cloud_files")
}

/// Whether a routine or schema that nobody defined is the system's own, and so no part of the estate.
pub fn is_system(name: &str) -> bool {
    matches!(name, "sys" | "pg_catalog" | "safe" | "net" | "raise_application_error")
        || ["xp_", "dbms_", "utl_", "system$"].iter().any(|start| name.starts_with(start))
}

/// Whether an `sp_…` that nobody defined is one of SQL Server's, going by how those are called and named.
pub fn is_system_procedure(name: &str, has_schema: bool, database: Option<&str>) -> bool {
    let verbs = [
        "add",
        "drop",
        "update",
        "help",
        "configure",
        "rename",
        "refresh",
        "recompile",
        "msforeach",
        "getapplock",
        "releaseapplock",
        "send_dbmail",
        "xml_",
        "oa",
        "set_session",
        "spaceused",
        "who",
        "delete_",
        "start_job",
        "change",
        "bind",
        "unbind",
        "cdc_",
        "fulltext_",
        "db_",
        "prepare",
        "unprepare",
        "execute",
    ];
    let Some(rest) = name.strip_prefix("sp_") else { return database == Some("msdb") && name.starts_with("sysmail_") };
    matches!(database, Some("master" | "msdb")) || (!has_schema && verbs.iter().any(|verb| rest.starts_with(verb)))
}
