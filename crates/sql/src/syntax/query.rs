//! Queries, and what they read from.

use lineal_model::{Name, Span};

use super::{Call, ColumnDefinition, Expr, Ident, ObjectRef, Path, Statement, Window};

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub span: Span,
    pub with: Vec<Cte>,
    /// Whether `WITH RECURSIVE` was written.
    pub recursive: bool,
    pub body: Body,
    pub order: Vec<Expr>,
    /// Whether `TOP`, `LIMIT`, `OFFSET` or `FETCH` cuts the rows, so that their order decides which are kept.
    pub limited: bool,
    /// `FOR XML`, `FOR JSON` or `SELECT AS STRUCT`: the columns make one value.
    pub packed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cte {
    pub name: Ident,
    pub columns: Vec<Ident>,
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// `TABLE t` and a bare `FROM t` are `SELECT * FROM t`.
    Select(Box<Select>),
    /// A flat chain, applied from left to right. The first operator is `Union`.
    Set(Vec<(SetOperator, Body)>),
    Values(Vec<Vec<Expr>>),
    /// A query in parentheses.
    Nested(Box<Query>),
    /// An `Insert`, `Update`, `Delete` or `Merge`, whose rows are those it returns. This is how a write is given a
    /// `WITH` before it, and how a CTE writes.
    Write(Box<Statement>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperator {
    Union,
    UnionByName,
    Intersect,
    Except,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Select {
    pub items: Vec<Item>,
    /// BigQuery's `SELECT AS VALUE`: each row is the one item.
    pub as_value: bool,
    pub into: Option<Destination>,
    pub from: Vec<Join>,
    /// `WHERE`, `START WITH` and `CONNECT BY`.
    pub filters: Vec<Expr>,
    /// The keys of `GROUP BY`, with `ROLLUP` and its kin flattened, and of `DISTINCT ON`.
    pub group: Vec<Expr>,
    /// `GROUP BY ALL`.
    pub group_all: bool,
    /// `HAVING` and `QUALIFY`, which can use the select list's aliases.
    pub having: Vec<Expr>,
    pub windows: Vec<(Name, Window)>,
}

/// What follows `INTO`.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    /// A table that the statement creates.
    Table { name: ObjectRef, temporary: bool },
    /// Variables, records or fields of records, also with `BULK COLLECT`. `@x` keeps its sign and `:x` does not.
    Variables(Vec<Path>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// `alias = value` and `value (NAMED alias)` are aliases too.
    Value {
        value: Expr,
        alias: Option<Ident>,
    },
    /// A function with several results, as in `explode(tags) AS (name, value)`.
    Several {
        value: Expr,
        aliases: Vec<Ident>,
    },
    Star(Box<Star>),
    /// `@x = value`. In `@x += value` the value is a `Concat` that starts with `@x`.
    Assign {
        variable: Ident,
        value: Expr,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Star {
    pub span: Span,
    /// A `Name` for `t.*`, or any expression for `(value).*`.
    pub of: Option<Expr>,
    /// `EXCEPT` or `EXCLUDE`.
    pub except: Vec<Path>,
    pub replace: Vec<(Name, Expr)>,
    /// The old name and the new.
    pub rename: Vec<(Name, Ident)>,
    /// The pattern of Snowflake's `ILIKE`.
    pub like: Option<String>,
}

/// One item of a flat `FROM` list. The first, and one after a comma, is an `Inner` join with no condition; so are
/// `APPLY`, `LATERAL` and `LATERAL VIEW`, since the binder lets any item use those before it.
#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub kind: JoinKind,
    pub relation: Relation,
    pub condition: JoinCondition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    /// A left semi or anti join, whose right side gives no columns.
    Semi,
}

#[derive(Clone, Debug, PartialEq)]
pub enum JoinCondition {
    None,
    On(Expr),
    /// The columns, and the alias that they go by.
    Using(Vec<Ident>, Option<Name>),
    Natural,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Relation {
    pub span: Span,
    pub kind: RelationKind,
    pub alias: Option<Ident>,
    /// The column list after the alias.
    pub columns: Vec<Ident>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RelationKind {
    /// A table, view, CTE or `@variable`, or a path into an earlier item as in BigQuery's `FROM t, t.items`.
    Table(Box<ObjectRef>),
    Query(Box<Query>),
    /// Joins in parentheses.
    Nested(Vec<Join>),
    /// Any table function: the user's, `UNNEST`, `FLATTEN`, `explode`, `OPENJSON`, `JSON_TABLE`, `XMLTABLE`,
    /// `column.nodes(…)`, `read_csv`. `TABLE(f(x))` is `f(x)`. `columns` are those of `WITH (…)` or `COLUMNS (…)`,
    /// nested ones flattened; `offset` is the name that `WITH OFFSET` or `WITH ORDINALITY` adds.
    Function {
        call: Box<Call>,
        columns: Vec<ColumnDefinition>,
        offset: Option<Name>,
    },
    /// `OPENQUERY(server, 'text')`, and `OPENROWSET` with a query. `text` is a `Text`.
    Remote {
        server: Name,
        text: Expr,
    },
    /// `OPENROWSET(BULK 'path')`, `FROM 'path'`, `@stage/path`, `parquet.`path``, and any declared columns.
    File {
        path: String,
        columns: Vec<ColumnDefinition>,
    },
    Pivot(Box<Pivot>),
    Unpivot(Box<Unpivot>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pivot {
    pub input: Relation,
    pub aggregates: Vec<(Expr, Option<Ident>)>,
    /// What follows `FOR`.
    pub keys: Vec<Expr>,
    /// For each value after `IN`, its alias, or else its text without quotes. Empty for `ANY` or a subquery.
    pub values: Vec<Ident>,
    /// The `GROUP BY` of DuckDB's `PIVOT` statement. Without one, all the other columns are kept.
    pub group: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unpivot {
    pub input: Relation,
    /// The new columns that take the values.
    pub values: Vec<Ident>,
    /// The new column after `FOR`.
    pub label: Ident,
    /// For each entry after `IN`, one column for each of `values`.
    pub groups: Vec<Vec<Expr>>,
}
