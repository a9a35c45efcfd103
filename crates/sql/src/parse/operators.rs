//! Operators between two operands. A chain of them becomes one flat node.

use lineal_model::{Name, Platform};
use sqlparser::ast;
use sqlparser::dialect::{Dialect as _, Precedence};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::cursor::{Read, Reader};
use super::grammar::Grammar;
use super::tokens::text;
use crate::syntax::{Expr, ExprKind, Ident};

/// Below every operator of sqlparser's.
const ASSIGNMENT: u8 = 1;

/// The precedence of the next token as an operator, which is 0 if it is none. `None` leaves it to sqlparser.
pub(super) fn precedence(parser: &Parser, grammar: &Grammar) -> Option<u8> {
    let (token, next) = (&parser.peek_token_ref().token, text(&parser.token_at(parser.index() + 1).token));
    let platform = grammar.dialect.platform;
    // A word is an operator only before an operand; otherwise it is an alias.
    let before_operand = !matches!(next, "," | ")" | ";" | "FROM") && parser.index() + 1 < grammar.partners.len();
    let level = match token {
        Token::Comma | Token::RParen | Token::Colon | Token::LBracket | Token::Period => return Some(0),
        Token::Assignment => return Some(ASSIGNMENT),
        Token::ExclamationMark if matches!(next, "<" | ">" | "=") => Precedence::Eq,
        Token::Placeholder(sign) if sign == "?" && grammar.dialect.dollar_strings => Precedence::PgOther,
        Token::StringConcat => Precedence::PlusMinus,
        Token::Word(_) => match text(token) {
            "MOD" | "DIV" if before_operand && platform != Platform::TSql => Precedence::MulDivModOp,
            "EQ" | "NE" | "LT" | "LE" | "GT" | "GE" if before_operand && platform == Platform::Teradata => {
                Precedence::Eq
            }
            "MULTISET" if matches!(next, "UNION" | "INTERSECT" | "EXCEPT") => Precedence::PlusMinus,
            "CONCAT" if before_operand => Precedence::PlusMinus,
            "SOUNDS" if next == "LIKE" => Precedence::Like,
            "MATCH" | "GLOB" | "MEMBER" | "OPERATOR" | "XOR" | "MOD" | "DIV" | "SIMILAR" | "REGEXP" | "OVERLAPS"
                if !before_operand || platform == Platform::TSql =>
            {
                return Some(0);
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(grammar.prec_value(level))
}

/// Whether a token is an operator's sign that no operand starts with.
fn is_sign(token: &Token) -> bool {
    matches!(text(token), "=" | "<" | ">" | "*" | "/" | "|" | "&" | "->" | ">>" | "||" | "%")
        || matches!(token, Token::LongArrow | Token::HashArrow | Token::Sharp)
}

/// Whether one more field can be picked from an expression without making the tree deep.
fn is_short_path(expr: &Expr) -> bool {
    let mut spine = std::iter::successors(Some(expr), |expr| match &expr.kind {
        ExprKind::Field(of, _) => Some(of),
        _ => None,
    });
    !matches!(expr.kind, ExprKind::Operation(_) | ExprKind::Concat(_)) && spine.nth(4).is_none()
}

impl Reader<'_, '_> {
    pub(super) fn expr(&mut self) -> Read<Expr> {
        self.expr_above(0)
    }

    /// An expression that stops at the first operator of `precedence` or less.
    pub(super) fn expr_above(&mut self, precedence: u8) -> Read<Expr> {
        let node = self.parser.parse_subexpr(precedence)?;
        self.lower_expr(&node)
    }

    /// The expression that one of sqlparser's nodes stands for.
    pub(super) fn lower_expr(&mut self, node: &ast::Expr) -> Read<Expr> {
        match (self.grammar.redeem(node), node) {
            (Some(expr), _) => Ok(expr),
            (None, ast::Expr::Identifier(ident)) => {
                let Ident { name, span } = self.lower_ident(ident);
                Ok(Expr { span, kind: ExprKind::Name([name].into_iter().collect()) })
            }
            (None, _) => self.expected("an expression that lineal knows"),
        }
    }

    /// Reads an operator and what follows it.
    pub(super) fn operation(&mut self, left: &ast::Expr, precedence: u8) -> Read<Expr> {
        let (left, start) = (self.lower_expr(left)?, self.position());
        if self.at(":=") {
            return self.named_value(left);
        }
        if matches!(self.token(start), Token::Arrow | Token::LongArrow)
            && is_short_path(&left)
            && self.string(start + 1).is_some()
        {
            self.advance();
            let (span, field) = (left.span, self.ident()?);
            let field = Expr { span: span.cover(field.span), kind: ExprKind::Field(Box::new(left), field.name) };
            return self.after_field(field);
        }
        let joins = matches!(self.peek(), "+" | "||");
        let word = if self.at("NOT") { self.ahead(1) } else { self.peek() };
        let (one, others) = match word {
            "IN" | "BETWEEN" | "AT" => (None, self.predicate(precedence)?),
            "NULL" | "IS" => (self.test(precedence)?, Vec::new()),
            _ => {
                self.operator();
                let right = self.expr_above(precedence)?;
                (
                    Some(right),
                    self.after_phrase("ESCAPE", |reader| reader.expr_above(precedence))?.into_iter().collect(),
                )
            }
        };
        let (span, operands) = (left.span.cover(self.span_from(start)), one.into_iter().chain(others));
        let (mut chain, joins) = match left.kind {
            ExprKind::Concat(chain) if joins => (chain, true),
            ExprKind::Operation(chain) => (chain, false),
            _ => {
                let mut chain = Vec::with_capacity(2);
                chain.push(left);
                (chain, joins)
            }
        };
        chain.extend(operands);
        Ok(Expr { span, kind: if joins { ExprKind::Concat(chain) } else { ExprKind::Operation(chain) } })
    }

    /// In `a ->> 'b'::text`, as PostgreSQL prints it, the cast is of the key.
    fn after_field(&mut self, field: Expr) -> Read<Expr> {
        self.after_phrase("::", Self::data_type)?;
        Ok(Expr { span: field.span.cover(self.span_of(self.position() - 1)), ..field })
    }

    /// Passes over an operator, which may be several tokens: `> =`, `<->`, `NOT SIMILAR TO`, `OPERATOR (s.+)`.
    fn operator(&mut self) {
        if !self.is_word(self.position()) {
            self.advance();
            while is_sign(self.token(self.position())) {
                self.advance();
            }
        } else if self.eat("OPERATOR") {
            self.skip_parentheses();
        } else if self.eat("MULTISET") {
            self.advance();
            self.eat_any(&["ALL", "DISTINCT"]);
        } else {
            self.eat("NOT");
            if !self.eat_any(&["SIMILAR TO", "MEMBER OF", "SOUNDS LIKE"]) {
                self.advance();
            }
        }
    }

    /// `IS …` and `NOT NULL`. Gives the second operand, if there is one.
    fn test(&mut self, precedence: u8) -> Read<Option<Expr>> {
        self.eat("IS");
        self.eat("NOT");
        if self.eat_any(&["NULL", "TRUE", "FALSE", "UNKNOWN", "NAN", "INFINITE", "EMPTY", "A SET", "DOCUMENT"]) {
        } else if self.eat("JSON") {
            while self.eat_any(&[
                "VALUE",
                "SCALAR",
                "ARRAY",
                "OBJECT",
                "STRICT",
                "WITH UNIQUE KEYS",
                "WITHOUT UNIQUE KEYS",
            ]) {}
        } else if self.eat_any(&["OF TYPE", "OF"]) {
            self.skip_parentheses();
        } else if self.ahead(1) == "NORMALIZED" {
            self.seek(self.position() + 2);
        } else if !self.eat_any(&["NORMALIZED", "UNTIL_CHANGED"]) {
            self.eat("DISTINCT FROM");
            return self.expr_above(precedence).map(Some);
        }
        Ok(None)
    }

    /// The further operands of `IN`, `BETWEEN` and `AT TIME ZONE`.
    fn predicate(&mut self, precedence: u8) -> Read<Vec<Expr>> {
        let start = self.position();
        self.grammar.delegating.set(true);
        let nothing = ast::Expr::Value(ast::Value::Boolean(true).with_empty_span());
        match self.parser.parse_infix(nothing, precedence)? {
            ast::Expr::Between { low, high, .. } => Ok(vec![self.lower_expr(&low)?, self.lower_expr(&high)?]),
            ast::Expr::AtTimeZone { time_zone: other, .. }
            | ast::Expr::In { target: ast::InTarget::Unnest(other), .. } => Ok(vec![self.lower_expr(&other)?]),
            ast::Expr::In { target: ast::InTarget::List(list), .. } => self.lower_exprs(&list),
            ast::Expr::In { target: ast::InTarget::Subquery(query), .. } => {
                let span = self.span_from(start + if self.text(start) == "NOT" { 2 } else { 1 });
                Ok(vec![Expr { span, kind: ExprKind::Subquery(Box::new(self.lower_query(*query)?)) }])
            }
            _ => self.expected("IN or BETWEEN"),
        }
    }

    pub(super) fn lower_exprs(&mut self, nodes: &[ast::Expr]) -> Read<Vec<Expr>> {
        nodes.iter().map(|node| self.lower_expr(node)).collect()
    }

    /// `name := value`, which is also what T-SQL's `alias = value` and `@x += value` are rewritten to. The name is
    /// put by for the select list to find.
    fn named_value(&mut self, left: Expr) -> Read<Expr> {
        let name = match &left.kind {
            ExprKind::Name(path) if path.len() == 1 => path[0].clone(),
            ExprKind::Variable(text) | ExprKind::Text(text) => Name::bare(text),
            _ => return self.expected("an operator"),
        };
        let (ident, sign) = (Ident { name, span: left.span }, self.spelling(self.span_of(self.position())));
        self.advance();
        let mut value = self.expr()?;
        if !matches!(sign, "=" | ":=" | ":") {
            value = compound(left, sign == "+", value);
        }
        self.grammar.aliases.borrow_mut().insert(value.span.end, ident);
        Ok(value)
    }

    /// What follows `target` in `target = value` or `target += value`.
    pub(super) fn assigned_value(&mut self, target: impl FnOnce() -> Expr) -> Read<Expr> {
        if self.eat_any(&["=", ":="]) {
            return self.expr();
        }
        if self.ahead(1) != "=" {
            return self.expected("=");
        }
        let adds = matches!(self.peek(), "+" | "||");
        self.seek(self.position() + 2);
        Ok(compound(target(), adds, self.expr()?))
    }
}

/// The value of `target += value` and its kin.
fn compound(target: Expr, adds: bool, value: Expr) -> Expr {
    let (span, operands) = (target.span.cover(value.span), vec![target, value]);
    Expr { span, kind: if adds { ExprKind::Concat(operands) } else { ExprKind::Operation(operands) } }
}
