//! One syntax tree for all dialects, holding only what lineage needs.
//!
//! Spans are bytes of the text that was parsed. The tree is shallow: chains of one operator, of joins and of set
//! operations are flat lists, and the parser refuses deeper nesting than its limit. What moves no data and decides
//! no name, such as a hint, an index or a grant, is left out.

mod build;
mod expr;
mod query;
mod statement;

pub use expr::*;
pub use query::*;
pub use statement::*;

use lineal_model::{Diagnostic, Name, ObjectName, Span};

/// What the parser makes of a text.
#[derive(Debug, Default)]
pub struct Parsed {
    pub statements: Vec<Statement>,
    /// One for each statement that could not be read.
    pub diagnostics: Vec<Diagnostic>,
}

/// A name that is being given to something, such as a column or an alias.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

/// A dotted name in an expression: `column`, `alias.column`, `record.field`, `column.field.field`.
pub type Path = smallvec::SmallVec<[Name; 2]>;

/// The name of a table, view or routine. `#temp` and `@variable` keep their sign.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObjectRef {
    pub name: ObjectName,
    pub span: Span,
    /// `IDENTIFIER(x)` or `TABLE(x)`, where the name is the value of an expression and `name` is empty.
    pub computed: Option<Box<Expr>>,
}
