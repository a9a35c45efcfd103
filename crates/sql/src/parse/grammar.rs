//! Our dialect of sqlparser.
//!
//! sqlparser reads queries and climbs the precedence of operators. Its hooks hand each operand and operator to
//! [`Reader`], which lowers it at once, while the tokens that it took are known. So spans are exact, and sqlparser's own
//! tree of a long expression never grows deep: all that it holds of an expression is a ticket for ours.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::sync::Arc;

use lineal_model::{Diagnostic, Platform, Snippet, Str};
use rustc_hash::FxHashMap;
use sqlparser::ast;
use sqlparser::dialect::BigQueryDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Span};

use super::cursor::{Read, Reader};
use super::special_relations::Special;
use super::words::CLAUSES;
use super::{operators, tokens};
use crate::dialect::Dialect;
use crate::syntax::{Expr, Ident, ObjectRef};

/// What all the pieces of one text share.
#[derive(Debug)]
pub(super) struct Source {
    pub code: Snippet,
    pub dialect: &'static Dialect,
    /// Where each `?` stands.
    pub markers: Vec<u32>,
    /// For each variable of the client by its folded name, the values that it takes and from which byte on.
    pub variables: FxHashMap<Str, Vec<(usize, String)>>,
}

/// The state of reading one run of tokens.
#[derive(Debug)]
pub(super) struct Grammar {
    pub source: Arc<Source>,
    pub dialect: &'static Dialect,
    pub partners: Vec<u32>,
    pub diagnostics: RefCell<Vec<Diagnostic>>,
    /// How many statements enclose the current one.
    pub depth: Cell<usize>,
    /// The height of the tallest tree made so far inside the current operand.
    pub height: Cell<usize>,
    /// Inside a routine or block, where `INTO` fills variables.
    pub procedural: Cell<bool>,
    /// The tokens ended inside a block, which may go on in the next piece.
    pub ran_out: Cell<bool>,
    /// The next operator is for sqlparser to read.
    pub delegating: Cell<bool>,
    /// Aliases that stand inside their expression, as in `alias = value`, by the byte where it ends.
    pub aliases: RefCell<FxHashMap<u32, Ident>>,
    /// Relations that we have read for sqlparser, by the byte where they start.
    pub relations: RefCell<FxHashMap<u32, Special>>,
    /// PL/SQL's collection types and the table or type that their elements are rows of, by their names in upper case.
    pub row_types: RefCell<FxHashMap<Str, ObjectRef>>,
    expressions: RefCell<Vec<Option<Expr>>>,
}

impl Grammar {
    pub fn new(source: Arc<Source>, partners: Vec<u32>) -> Self {
        Self {
            dialect: source.dialect,
            source,
            partners,
            diagnostics: RefCell::default(),
            depth: Cell::new(0),
            height: Cell::new(0),
            procedural: Cell::new(false),
            ran_out: Cell::new(false),
            delegating: Cell::new(false),
            aliases: RefCell::default(),
            relations: RefCell::default(),
            row_types: RefCell::default(),
            expressions: RefCell::default(),
        }
    }

    /// Keeps an expression, and gives sqlparser a node that stands for it.
    pub fn ticket(&self, expr: Expr) -> ast::Expr {
        let mut expressions = self.expressions.borrow_mut();
        let number = Location::new(0, expressions.len() as u64);
        expressions.push(Some(expr));
        ast::Expr::Value(ast::Value::Null.with_span(Span::new(number, number)))
    }

    /// The expression that a ticket stands for. `None` for a node that sqlparser made itself.
    pub fn redeem(&self, node: &ast::Expr) -> Option<Expr> {
        let (mut expressions, number) = (self.expressions.borrow_mut(), number(node)?);
        if expressions.len() == number + 1 { expressions.pop()? } else { expressions.get_mut(number)?.take() }
    }

    /// The span of the expression that a ticket stands for.
    pub fn span_of(&self, node: &ast::Expr) -> Option<lineal_model::Span> {
        Some(self.expressions.borrow().get(number(node)?)?.as_ref()?.span)
    }

    /// Forgets what was made for a statement that is now finished.
    pub fn reset(&self) {
        self.expressions.borrow_mut().clear();
        self.height.set(0);
        self.delegating.set(false);
    }
}

/// The number on a ticket.
fn number(node: &ast::Expr) -> Option<usize> {
    let ast::Expr::Value(ast::ValueWithSpan { value: ast::Value::Null, span }) = node else { return None };
    (span.start.line == 0).then_some(span.start.column as usize)
}

/// Answers yes to each of sqlparser's questions that is listed.
macro_rules! accept {
    ($($question:ident)*) => { $(fn $question(&self) -> bool { true })* };
}

impl sqlparser::dialect::Dialect for Grammar {
    /// `SELECT AS STRUCT` and `WITH OFFSET` can only be asked for by being BigQuery.
    fn dialect(&self) -> TypeId {
        match self.dialect.platform {
            Platform::BigQuery => TypeId::of::<BigQueryDialect>(),
            _ => TypeId::of::<Self>(),
        }
    }

    fn is_identifier_start(&self, character: char) -> bool {
        character.is_alphabetic()
    }

    fn is_identifier_part(&self, character: char) -> bool {
        character.is_alphanumeric()
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Read<ast::Expr>> {
        Some(Reader::new(parser, self).operand().map(|expr| self.ticket(expr)))
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        operators::precedence(parser, self).map(Ok)
    }

    fn parse_infix(&self, parser: &mut Parser, left: &ast::Expr, precedence: u8) -> Option<Read<ast::Expr>> {
        if self.delegating.take() {
            return None;
        }
        Some(Reader::new(parser, self).operation(left, precedence).map(|expr| self.ticket(expr)))
    }

    fn is_select_item_alias(&self, explicit: bool, _: &Keyword, parser: &mut Parser) -> bool {
        let index = parser.get_current_index();
        explicit || Reader::new(parser, self).is_alias(index)
    }

    fn is_table_factor_alias(&self, explicit: bool, keyword: &Keyword, parser: &mut Parser) -> bool {
        self.is_select_item_alias(explicit, keyword, parser)
    }

    /// Asked of the word after a comma, to learn whether the comma was a trailing one.
    fn is_column_alias(&self, _: &Keyword, parser: &mut Parser) -> bool {
        !CLAUSES.has(tokens::text(&parser.get_current_token().token))
    }

    fn is_table_factor(&self, keyword: &Keyword, parser: &mut Parser) -> bool {
        self.is_column_alias(keyword, parser)
    }

    fn supports_left_associative_joins_without_parens(&self) -> bool {
        // sqlparser nests the joins after one that has no condition by a recursion that it does not guard.
        self.dialect.bare_joins || stacker::remaining_stack().is_some_and(|left| left < super::RED_ZONE / 2)
    }

    fn supports_from_first_select(&self) -> bool {
        self.dialect.from_first
    }

    fn supports_pipe_operator(&self) -> bool {
        self.dialect.from_first
    }

    fn supports_projection_trailing_commas(&self) -> bool {
        self.dialect.from_first || self.dialect.platform == Platform::Snowflake
    }

    fn supports_empty_projections(&self) -> bool {
        self.dialect.platform == Platform::Postgres
    }

    /// Elsewhere `SELECT * EXCEPT (SELECT …)` is a set operation.
    fn supports_select_wildcard_except(&self) -> bool {
        self.dialect.from_first
    }

    fn supports_select_modifiers(&self) -> bool {
        self.dialect.platform == Platform::MySql
    }

    fn supports_singular_value_keyword(&self) -> bool {
        self.dialect.platform == Platform::MySql
    }

    fn supports_table_inheritance_markers(&self) -> bool {
        self.dialect.platform == Platform::Postgres
    }

    fn supports_partiql(&self) -> bool {
        self.dialect.platform == Platform::Redshift
    }

    fn supports_unpivot_expr(&self) -> bool {
        self.dialect.platform == Platform::Redshift
    }

    fn supports_select_exclude(&self) -> bool {
        self.dialect.platform == Platform::Redshift
    }

    fn supports_cte_without_as(&self) -> bool {
        self.dialect.platform == Platform::Databricks
    }

    accept! {
        supports_connect_by supports_cross_join_constraint
        supports_cte_materialization supports_in_empty_list
        supports_in_unparenthesized_expr supports_indexed_by supports_limit_comma
        supports_named_fn_args_with_assignment_operator supports_order_by_all supports_order_by_using_operator
        supports_parens_around_table_factor supports_select_expr_star supports_select_item_multi_column_alias
        supports_select_wildcard_exclude supports_select_wildcard_ilike supports_select_wildcard_rename
        supports_select_wildcard_replace supports_table_hints supports_table_partitions supports_values_as_table_factor
        supports_window_clause_named_window_reference
    }
}
