//! Expressions.

use lineal_model::{Name, Span, Str};

use super::{Path, Query, Star};

/// Parentheses leave no node, but are inside the span.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// A value that uses no column and whose text is not known: `DEFAULT`, `TRUE`, `@@ROWCOUNT`, `NEXT VALUE FOR s`,
    /// `$action`.
    Constant,
    Null,
    Number(Str),
    /// A string's value, with its escapes undone.
    Text(Str),
    /// A column, a field, a whole row or a procedural variable. The binder knows the words that only look like one:
    /// date parts, `SYSDATE`, `LEVEL`, `sequence.NEXTVAL`. `:NEW.x` and `:record.x` come without the colon.
    Name(Path),
    /// `@x` with its sign; `:x` and Snowflake's `$x` without.
    Variable(Str),
    /// `$1`, `:1` or the first `?` of the whole text is 0.
    Placeholder(u32),
    /// `t.*` or `*` as an argument. The star of `COUNT(*)` may be given or left out.
    Star(Box<Star>),
    /// `(value).field`, `value[0].field`, `value['field']`, `value:field`.
    Field(Box<Expr>, Name),
    /// An element or slice of an array or map, and the expressions that pick it.
    Element(Box<Expr>, Vec<Expr>),
    /// A chain of `+` or of `||`, in order.
    Concat(Vec<Expr>),
    /// Any other operators or special forms, by their operands. Nested ones may be merged into one list.
    /// `x IN (SELECT …)` and `x > ALL (SELECT …)` hold a `Subquery`.
    Operation(Vec<Expr>),
    /// `conditions` holds the operand of a simple CASE too, and `results` the ELSE.
    Case {
        conditions: Vec<Expr>,
        results: Vec<Expr>,
    },
    /// `CAST`, `TRY_CAST`, `CONVERT` and `::`, with the type as it was spelt.
    Cast(Box<Expr>, Str),
    Call(Box<Call>),
    /// A scalar subquery, or `ARRAY(SELECT …)`.
    Subquery(Box<Query>),
    Exists(Box<Query>),
    /// `STRUCT(a AS x)`, `{'x': a}`, `ROW(a, b)` and `(a, b)`. A field with no name has an empty one.
    Struct(Vec<(Name, Expr)>),
    Array(Vec<Expr>),
    /// Only as an argument. `[e FOR x IN list IF c]` is the call `list_transform(list, x -> Operation[e, c])`.
    Lambda(Vec<Name>, Box<Expr>),
}

/// A call of a function. T-SQL's `column.value('…')` is a call with a two-part name; a method of anything but a name
/// is an `Operation`. MySQL's `VALUES(column)` is a call too.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    pub name: Path,
    pub arguments: Vec<Argument>,
    /// `FILTER (WHERE …)`.
    pub filter: Option<Expr>,
    /// The keys of `WITHIN GROUP`, of `KEEP`, and of an `ORDER BY` among the arguments.
    pub order: Vec<Expr>,
    pub over: Option<Window>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    /// Of `name => value`, `name := value` or `@name = value`; the last keeps its sign.
    pub name: Option<Name>,
    pub value: Expr,
    /// T-SQL's `OUTPUT`, or `OUT` in a `USING` list.
    pub output: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    /// The named window that it is or extends.
    pub base: Option<Name>,
    /// The keys of `PARTITION BY` and `ORDER BY`.
    pub keys: Vec<Expr>,
}
