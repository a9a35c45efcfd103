//! Statements: writes, definitions and procedural code.

use lineal_model::{Name, Span, Str};

use super::{Argument, Cte, Destination, Expr, Ident, Item, Join, ObjectRef, Path, Query, Relation};

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub span: Span,
    pub kind: StatementKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    /// A query, with or without `INTO`; or `WITH …` before a write, as `Body::Write`.
    Query(Box<Query>),
    Insert(Box<Insert>),
    MultiInsert(Box<MultiInsert>),
    Update(Box<Update>),
    Delete(Box<Delete>),
    Merge(Box<Merge>),
    Truncate(Vec<ObjectRef>),
    /// `BULK INSERT`, `COPY … FROM`, `COPY INTO table`, `LOAD DATA`. `path` is a `Text` or a variable.
    /// `COPY INTO t FROM (SELECT …)` is an `Insert`.
    Load {
        table: Box<ObjectRef>,
        columns: Vec<Ident>,
        path: Expr,
    },
    /// `COPY … TO`, `UNLOAD`, `EXPORT DATA`, `INTO OUTFILE`.
    Unload {
        query: Box<Query>,
        path: Expr,
    },

    /// Also `DECLARE @t TABLE`, which is temporary, and `CREATE TYPE … AS TABLE`.
    CreateTable(Box<CreateTable>),
    /// Also `ALTER VIEW`, `REPLACE VIEW`, a materialized view and a dynamic table.
    CreateView(Box<CreateView>),
    CreateRoutine(Box<Routine>),
    /// An Oracle package's body: `Declare`, `Cursor` and `CreateRoutine` statements, then any initial code.
    CreatePackage {
        name: Box<ObjectRef>,
        body: Vec<Statement>,
    },
    CreateSynonym {
        name: Box<ObjectRef>,
        target: Box<ObjectRef>,
    },
    AlterTable {
        table: Box<ObjectRef>,
        change: Alteration,
    },
    /// Of tables and views.
    Drop(Vec<ObjectRef>),
    /// `USE`, `DATABASE`, `\connect`, `SET search_path`, `SET CURRENT_SCHEMA`.
    Use {
        database: Option<Name>,
        schema: Option<Name>,
    },

    /// One variable; `DECLARE a, b INT` gives two. `table_type` is the type's name where it could be a table type,
    /// or `t` of `t%ROWTYPE`.
    Declare {
        name: Ident,
        data_type: Option<Str>,
        table_type: Option<Box<ObjectRef>>,
        value: Option<Expr>,
    },
    /// `SET @x = v`, `x := v`, `LET x := v`, `record.field := v`, `SET (a, b) = (…)`. `array(i) := v` is
    /// `array := [array, v]`. In `SET @x += v` the value is a `Concat` that starts with `@x`. A Snowflake `RESULTSET` is given a
    /// `Subquery`.
    Assign {
        targets: Vec<Path>,
        value: Expr,
    },
    /// Declares a cursor, or gives a cursor variable its query: `SET @c = CURSOR FOR`, `OPEN c FOR`.
    Cursor {
        name: Ident,
        parameters: Vec<Parameter>,
        rows: Rows,
    },
    /// `OPEN c (arguments)`; may be left out when there are none.
    Open {
        cursor: Name,
        arguments: Vec<Argument>,
    },
    Fetch {
        cursor: Name,
        into: Vec<Path>,
    },
    /// `EXEC p`, `CALL p(…)`, `p(…);`. `sp_executesql` and `sp_rename` are calls too. `result` is `@r` of
    /// `EXEC @r = p`.
    Call {
        routine: Box<ObjectRef>,
        arguments: Vec<Argument>,
        result: Option<Name>,
        /// As in [`Execute`].
        result_sets: Vec<Vec<ColumnDefinition>>,
    },
    Execute(Box<Execute>),
    /// `BEGIN … END`, with its declarations first. `handlers` are `CATCH`, `EXCEPTION WHEN` and `DECLARE HANDLER`.
    Block {
        body: Vec<Statement>,
        handlers: Vec<Vec<Statement>>,
    },
    /// `IF` with its `ELSIF`s or a chain of `ELSE IF`, and the `CASE` statement.
    If {
        branches: Vec<(Expr, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
    /// `WHILE`, `LOOP`, `REPEAT`, and `FOR` over numbers.
    Loop {
        condition: Option<Expr>,
        body: Vec<Statement>,
    },
    /// `FOR record IN rows LOOP`. `FOREACH x IN ARRAY a` is a `Loop` that starts with an `Assign`.
    ForEach {
        variables: Vec<Path>,
        rows: Rows,
        body: Vec<Statement>,
    },
    /// Leaves the routine.
    Return(Option<Expr>),
    Jump(Jump),
    /// T-SQL's `name:`.
    Label(Name),
    /// Adds to what the routine returns, and goes on: `RETURN QUERY`, `RETURN TABLE(…)`. `RETURN NEXT v` and
    /// `PIPE ROW(v)` are `SELECT v`; a bare `RETURN NEXT` has no rows.
    Yield(Option<Rows>),
    /// Expressions that are only evaluated: `PERFORM`, as a `Subquery`.
    Evaluate(Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Jump {
    /// `BREAK`, `CONTINUE`, `EXIT`, `LEAVE` and `ITERATE`. With a label or a condition, it is not certain to go to the
    /// end of the nearest loop's body.
    Loop { is_certain: bool },
    /// `GOTO`.
    To(Name),
    /// `THROW`, and `RAISE` of an error.
    Raise,
}

/// Where a statement takes rows from.
#[derive(Clone, Debug, PartialEq)]
pub enum Rows {
    Query(Box<Query>),
    /// A cursor or a result-set variable.
    Cursor {
        name: Name,
        arguments: Vec<Argument>,
    },
    /// A `Call` or an `Execute`.
    Statement(Box<Statement>),
}

/// Dynamic SQL: `EXEC (…)`, `EXECUTE IMMEDIATE`, PL/pgSQL's `EXECUTE`. MySQL's `PREPARE s FROM v` is an `Assign` to
/// `s`, and `EXECUTE s` runs the `Name` `s`.
#[derive(Clone, Debug, PartialEq)]
pub struct Execute {
    pub text: Expr,
    /// BigQuery's `USING v AS name` gives the argument a name.
    pub using: Vec<Argument>,
    pub into: Vec<Path>,
    /// `EXEC (…) AT server`.
    pub server: Option<Name>,
    /// `WITH RESULT SETS`, which names and types the columns of each result set by position. One that is given as
    /// `AS OBJECT`, `AS TYPE` or `AS FOR XML` is empty.
    pub result_sets: Vec<Vec<ColumnDefinition>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Insert {
    pub table: ObjectRef,
    pub alias: Option<Ident>,
    pub columns: Vec<Ident>,
    /// `None` for `DEFAULT VALUES`. `INSERT … SET a = v` is a column list and `VALUES`; `VALUES record` is one row
    /// of one `Name`.
    pub rows: Option<Rows>,
    pub by_name: bool,
    pub overwrite: bool,
    /// The columns of `PARTITION (…)`, each with its value if it is static.
    pub partition: Vec<(Ident, Option<Expr>)>,
    pub upsert: Option<Upsert>,
    pub output: Vec<Output>,
}

/// `ON CONFLICT … DO UPDATE` and `ON DUPLICATE KEY UPDATE`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Upsert {
    pub keys: Vec<Ident>,
    /// MySQL's `VALUES (…) AS alias (columns)`. Without it the proposed row is `excluded`.
    pub alias: Option<Ident>,
    pub columns: Vec<Ident>,
    pub assignments: Vec<Assignment>,
    pub filter: Option<Expr>,
}

/// Oracle's `INSERT ALL` and `INSERT FIRST`. Spark's `FROM s INSERT … INSERT …` needs no such node: it is a `Block`
/// of `Insert`s that each have a copy of the `FROM`.
#[derive(Clone, Debug, PartialEq)]
pub struct MultiInsert {
    pub source: Query,
    pub targets: Vec<InsertTarget>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InsertTarget {
    /// Its own `WHEN`, and for `FIRST` or `ELSE` those before it.
    pub conditions: Vec<Expr>,
    pub table: ObjectRef,
    pub columns: Vec<Ident>,
    /// Empty to take the source's columns.
    pub values: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    /// Several for `(a, b) = (…)` and `@x = a = v`.
    /// A T-SQL variable is one name with its `@`; Oracle's `SET ROW` is none.
    pub targets: Vec<Path>,
    /// In `a += v` and `a.modify(v)` it is an `Operation` that holds `a`.
    pub value: Expr,
}

/// `OUTPUT` or `RETURNING`.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub items: Vec<Item>,
    /// Here a table is one that exists, and takes the rows into `columns`.
    pub into: Option<Destination>,
    pub columns: Vec<Ident>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    /// What follows `UPDATE`, which in MySQL may be joins. It may name an item of `from`.
    pub target: Vec<Join>,
    pub assignments: Vec<Assignment>,
    pub from: Vec<Join>,
    pub filter: Option<Expr>,
    /// Whether `TOP` or `LIMIT` spares some rows.
    pub limited: bool,
    pub output: Vec<Output>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Delete {
    /// The tables that lose rows. Each may name an item of `from`.
    pub targets: Vec<Relation>,
    /// The second `FROM`, or `USING`.
    pub from: Vec<Join>,
    pub filter: Option<Expr>,
    /// As in [`Update`].
    pub limited: bool,
    pub output: Vec<Output>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Merge {
    pub target: Relation,
    pub source: Vec<Join>,
    pub on: Expr,
    pub clauses: Vec<MergeClause>,
    pub output: Vec<Output>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MergeClause {
    /// `NOT MATCHED BY SOURCE`, where only the target has a row.
    pub by_source: bool,
    /// What follows `AND`, and Oracle's `WHERE` and `DELETE WHERE`.
    pub conditions: Vec<Expr>,
    pub action: MergeAction,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MergeAction {
    Update(Vec<Assignment>),
    Insert {
        columns: Vec<Ident>,
        values: Vec<Expr>,
    },
    /// `UPDATE SET *`, `INSERT *` and `… ALL BY NAME`, with the columns after `EXCEPT`.
    AllByName(Vec<Ident>),
    /// BigQuery's `INSERT ROW`.
    AllByPosition,
    /// `DELETE` and `DO NOTHING`.
    Delete,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnDefinition {
    pub name: Ident,
    /// The whole definition.
    pub span: Span,
    /// As it was spelt, such as `nvarchar(50)` or `ARRAY<STRUCT<a INT>>`.
    pub data_type: Option<Str>,
    pub computed: Option<Expr>,
    /// An `INSERT` with no column list passes over it: T-SQL's `IDENTITY`, `rowversion` and period columns.
    pub automatic: bool,
    /// `HIDDEN` or `INVISIBLE`: a star passes over it.
    pub invisible: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CreateTable {
    pub name: ObjectRef,
    /// `TEMP`, `VOLATILE` or `GLOBAL TEMPORARY`. The binder knows that `#t` and `@t` are.
    pub temporary: bool,
    /// `CREATE TYPE … AS TABLE`, or a composite type.
    pub is_type: bool,
    /// With Hive's typed partition columns last.
    pub columns: Vec<ColumnDefinition>,
    /// `LIKE t`, `INHERITS (t)`, `PARTITION OF t`. `CLONE t` is the query `SELECT * FROM t`.
    pub like: Option<ObjectRef>,
    pub query: Option<Query>,
    /// `WITH NO DATA`.
    pub empty: bool,
    /// The path that an external table reads.
    pub location: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateView {
    pub name: ObjectRef,
    pub temporary: bool,
    pub columns: Vec<Ident>,
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Alteration {
    /// `RENAME TO`. `RENAME TABLE a TO b, c TO d` gives one statement for each pair.
    Rename(Box<ObjectRef>),
    /// `SWAP WITH`, `EXCHANGE PARTITION … WITH TABLE`.
    Swap(Box<ObjectRef>),
    /// T-SQL's `SWITCH TO`: the rows move to that table.
    SwitchTo(Box<ObjectRef>),
    AddColumns(Vec<ColumnDefinition>),
    /// `ALTER COLUMN` or `MODIFY` with a new type.
    ChangeColumn(Box<ColumnDefinition>),
    DropColumns(Vec<Ident>),
    RenameColumn(Ident, Ident),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoutineKind {
    /// Also a Teradata macro, and a task or event with a body.
    Procedure,
    /// Also a DuckDB macro.
    Function,
    Trigger,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Routine {
    pub kind: RoutineKind,
    pub name: ObjectRef,
    /// `CREATE TEMP FUNCTION`.
    pub temporary: bool,
    pub parameters: Vec<Parameter>,
    /// The type of a scalar result.
    pub returns: Option<Str>,
    /// The columns of `RETURNS TABLE (…)` or `RETURNS @t TABLE (…)`.
    pub columns: Vec<ColumnDefinition>,
    /// `@t` of `RETURNS @t TABLE`.
    pub table_variable: Option<Name>,
    /// Of a trigger.
    pub trigger: Option<Trigger>,
    /// A body in a string is parsed in place. An expression for a body is a `Return`; an inline table function's
    /// query is a `Return` of a `Subquery`; a `LANGUAGE sql` body is its statements. PostgreSQL's trigger is one
    /// `Call` of its function. Empty for another language.
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trigger {
    pub table: ObjectRef,
    /// The names that `REFERENCING` gives to the old and new rows.
    pub aliases: Vec<Name>,
    /// `WHEN (…)`.
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parameter {
    /// T-SQL's keeps its `@`. Empty where only a type is given.
    pub name: Ident,
    pub data_type: Option<Str>,
    /// As in [`StatementKind::Declare`].
    pub table_type: Option<ObjectRef>,
    pub default: Option<Expr>,
    /// `OUT`, `INOUT` or `OUTPUT`.
    pub output: bool,
}

impl Statement {
    /// A write that has a `WITH` before it.
    pub fn with(self, with: Vec<Cte>, recursive: bool, span: Span) -> Statement {
        let body = super::Body::Write(Box::new(self));
        let query = Query { span, with, recursive, body, order: Vec::new(), limited: false, packed: false };
        Statement { span, kind: StatementKind::Query(Box::new(query)) }
    }
}
