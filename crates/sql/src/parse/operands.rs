//! Operands: literals, names, parentheses and what may follow any of them.

use lineal_model::{Name, Platform, Str};
use sqlparser::ast;
use sqlparser::dialect::{Dialect as _, Precedence};
use sqlparser::parser::ParserError;
use sqlparser::tokenizer::Token;

use super::MAX_DEPTH;
use super::cursor::{Read, Reader, TIME_UNITS};
use super::tokens;
use super::words::Words;
use crate::syntax::{Argument, Call, Expr, ExprKind, Path};

/// Types that can stand before a string to make a literal.
static LITERAL_TYPES: Words = Words::new(
    "DATE TIME TIMESTAMP DATETIME TIMESTAMPTZ TIMESTAMP_NTZ TIMESTAMP_LTZ NUMERIC BIGNUMERIC DECIMAL JSON JSONB UUID \
     INT INTEGER BOOL BOOLEAN TEXT VARCHAR POINT INET XML B R",
);
static TERADATA_TYPES: Words = Words::new(
    "CHAR CHARACTER VARCHAR DECIMAL DEC NUMERIC NUMBER INTEGER INT SMALLINT BYTEINT BIGINT FLOAT DATE TIME TIMESTAMP",
);
static CURSOR_ATTRIBUTES: Words = Words::new("FOUND NOTFOUND ROWCOUNT ISOPEN BULK_ROWCOUNT BULK_EXCEPTIONS");

/// Whether a word that starts with a digit is a number with its type, as Spark's `10L` and `1.5BD` are.
fn is_typed_number(word: &str) -> bool {
    let suffix = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    suffix.len() < word.len() && matches!(suffix, "L" | "S" | "Y" | "D" | "F" | "BD")
}

impl Reader<'_, '_> {
    pub(super) fn operand(&mut self) -> Read<Expr> {
        let (start, beside) = (self.position(), self.grammar.height.replace(0));
        let operand = self.primary().and_then(|kind| self.postfix(start, kind));
        let height = self.grammar.height.get();
        self.grammar.height.set(beside.max(height));
        operand
    }

    /// Notes that what has just been read is being wrapped in one more node.
    pub(super) fn deepen(&self) -> Read<()> {
        self.grammar.height.set(self.grammar.height.get() + 1);
        if self.grammar.height.get() > MAX_DEPTH { Err(ParserError::RecursionLimitExceeded) } else { Ok(()) }
    }

    pub(super) fn finish(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { span: self.span_from(start), kind }
    }

    /// Takes `count` tokens that make `kind`.
    fn take(&mut self, count: usize, kind: ExprKind) -> Read<ExprKind> {
        self.seek(self.position() + count);
        Ok(kind)
    }

    fn primary(&mut self) -> Read<ExprKind> {
        let start = self.position();
        match self.token(start) {
            Token::Word(_) => self.word(),
            Token::Number(digits, _) => self.take(1, ExprKind::Number(digits.into())),
            Token::HexStringLiteral(_) => self.take(1, ExprKind::Constant),
            Token::Placeholder(marker) => self.take(1, self.marker(marker)),
            mark if *mark == tokens::RELATION => self.special_relation(),
            Token::LParen => self.parenthesized(),
            Token::LBracket => self.array(),
            Token::LBrace => self.braced(),
            Token::Colon => self.bind_variable(),
            Token::Minus | Token::Plus | Token::Tilde | Token::AtSign | Token::PGSquareRoot | Token::PGCubeRoot => {
                self.unary(Precedence::MulDivModOp)
            }
            Token::ExclamationMark | Token::DoubleExclamationMark => self.unary(Precedence::UnaryNot),
            _ => {
                let Some(mut value) = self.string(start).map(Str::from) else { return self.expected("an expression") };
                self.advance();
                while let Some(more) = self.string(self.position()).filter(|_| self.dialect.joined_strings) {
                    value.push_str(more);
                    self.advance();
                }
                if self.eat("UESCAPE") {
                    self.advance();
                }
                // Teradata's `'0A'XB`.
                if self.is(Platform::Teradata) && self.touches(self.position()) {
                    self.eat_any(&["XB", "XC", "X"]);
                }
                Ok(ExprKind::Text(value))
            }
        }
    }

    fn marker(&self, marker: &str) -> ExprKind {
        match (marker, marker[1..].parse::<u32>()) {
            ("?", _) => {
                let at = self.span_of(self.position()).start;
                ExprKind::Placeholder(self.grammar.source.markers.partition_point(|&other| other < at) as u32)
            }
            _ if self.is_transact() => ExprKind::Constant,
            (_, Ok(number)) => ExprKind::Placeholder(number.saturating_sub(1)),
            (_, Err(_)) => ExprKind::Variable(marker[1..].into()),
        }
    }

    fn bind_variable(&mut self) -> Read<ExprKind> {
        self.advance();
        if let Token::Number(digits, _) = self.token(self.position()) {
            return self.take(1, ExprKind::Placeholder(digits.parse().unwrap_or(1u32).saturating_sub(1)));
        }
        let mut path = self.path()?;
        Ok(if path.len() == 1 { ExprKind::Variable(path.remove(0).text) } else { ExprKind::Name(path) })
    }

    fn unary(&mut self, precedence: Precedence) -> Read<ExprKind> {
        self.advance();
        Ok(ExprKind::Operation(vec![self.expr_above(self.grammar.prec_value(precedence))?]))
    }

    /// Whether the token at `index` starts a value, rather than goes on from a name.
    pub(super) fn starts_operand(&self, index: usize) -> bool {
        match self.token(index) {
            Token::Word(_) => {
                self.is_alias(index) && !matches!(self.text(index), "IS" | "IN" | "LIKE" | "BETWEEN" | "ASC" | "DESC")
            }
            Token::Number(..) | Token::Placeholder(_) | Token::LParen | Token::Colon => true,
            _ => self.string(index).is_some(),
        }
    }

    fn word(&mut self) -> Read<ExprKind> {
        let start = self.position();
        let (word, next) = (self.peek(), self.ahead(1));
        let before_operand = || self.starts_operand(start + 1);
        match word {
            _ if next == "." && !word.starts_with('@') => self.name_or_call(),
            "CASE" => self.case(),
            "NULL" => self.take(1, ExprKind::Null),
            "TRUE" | "FALSE" if !self.is_transact() => self.take(1, ExprKind::Constant),
            "DEFAULT" if next != "(" => self.take(1, ExprKind::Constant),
            "NOT" => self.unary(Precedence::UnaryNot),
            "EXISTS" if next == "(" && self.is_query(start + 1) => {
                self.advance();
                Ok(ExprKind::Exists(Box::new(self.enclosed_query()?)))
            }
            "PRIOR" | "CONNECT_BY_ROOT" | "BINARY" | "APPROXIMATE" | "SYMMETRIC" | "RUNNING" | "FINAL"
                if before_operand() && !self.is_transact() && self.ahead(2) != "FROM" || word == "CONNECT_BY_ROOT" =>
            {
                self.unary(Precedence::MulDivModOp)
            }
            "INTERVAL" if !self.is_transact() && (before_operand() || self.at_signed_interval()) => self.interval(),
            "NEXT" | "PREVIOUS" if next == "VALUE" && self.ahead(2) == "FOR" => {
                self.seek(start + 3);
                self.path()?;
                self.after_phrase("OVER", Self::window).map(|_| ExprKind::Constant)
            }
            "CURRENT" if matches!(next, "DATE" | "TIME" | "TIMESTAMP") => self.take(2, ExprKind::Constant),
            "CURRENT" if next == "OF" => self.take(3, ExprKind::Constant),
            "GROUPING" if next == "SETS" => {
                self.seek(start + 2);
                self.parenthesized()
            }
            "ARRAY" | "STRUCT" if next == "<" => self.typed_constructor(),
            "ARRAY" | "MAP" if matches!(next, "[" | "{") => {
                self.advance();
                self.primary()
            }
            "UPDATE" if next == "(" => self.take(self.past(start + 1) - start, ExprKind::Constant),
            "@" => self.unary(Precedence::MulDivModOp),
            _ if word.starts_with("@@") => self.path().map(|_| ExprKind::Constant),
            _ if word.starts_with('@') => Ok(ExprKind::Variable(self.ident()?.name.text)),
            _ if next == "::" && self.is_transact() => {
                self.seek(start + 2);
                let name = self.path()?;
                let arguments = if self.at("(") { self.arguments(name)?.arguments } else { Vec::new() };
                Ok(ExprKind::Operation(arguments.into_iter().map(|argument| argument.value).collect()))
            }
            _ if self.dialect.digit_names && is_typed_number(word) => self.take(1, ExprKind::Constant),
            _ => match self.typed_literal() {
                Some(count) => self.take(count, ExprKind::Constant),
                None if self.is_name(start) || self.at("IF (") => self.name_or_call(),
                None => self.expected("an expression"),
            },
        }
    }

    /// How many tokens a literal such as `DATE '2024-01-01'` takes, if one comes next.
    fn typed_literal(&self) -> Option<usize> {
        let count = if matches!(self.ahead(1), "WITH" | "WITHOUT") && self.ahead(3) == "ZONE" { 5 } else { 2 };
        self.string(self.position() + count - 1)?;
        (!self.is_transact() && (LITERAL_TYPES.has(self.peek()) || self.peek().starts_with('_'))).then_some(count)
    }

    fn name_or_call(&mut self) -> Read<ExprKind> {
        let path = self.path()?;
        if self.peek() != "(" || self.at("( + )") || self.at_column_phrase(true) {
            return Ok(ExprKind::Name(path));
        }
        self.call(path)
    }

    fn case(&mut self) -> Read<ExprKind> {
        self.advance();
        let ast::Expr::Case { operand, conditions: branches, else_result, .. } = self.parser.parse_case_expr()? else {
            return self.expected("CASE");
        };
        let tests = operand.as_deref().into_iter().chain(branches.iter().map(|branch| &branch.condition));
        let conditions = tests.map(|test| self.lower_expr(test)).collect::<Read<_>>()?;
        let values = branches.iter().map(|branch| &branch.result).chain(else_result.as_deref());
        Ok(ExprKind::Case { conditions, results: values.map(|value| self.lower_expr(value)).collect::<Read<_>>()? })
    }

    /// Tells `INTERVAL -1 DAY` from a column named `interval`, less one.
    fn at_signed_interval(&self) -> bool {
        matches!(self.ahead(1), "-" | "+") && (3..8).any(|distance| TIME_UNITS.has(self.ahead(distance)))
    }

    fn interval(&mut self) -> Read<ExprKind> {
        self.advance();
        let is_literal = self.string(self.position()).is_some();
        let amount =
            if is_literal { self.operand()? } else { self.expr_above(self.grammar.prec_value(Precedence::Eq))? };
        self.skip_time_units();
        // Spark's `INTERVAL 1 DAY 2 HOURS`.
        while !self.is_word(self.position()) && self.peek().is_empty() && TIME_UNITS.has(self.ahead(1)) {
            self.seek(self.position() + 2);
        }
        Ok(ExprKind::Operation(vec![amount]))
    }

    /// `ARRAY<T>[…]`, and `STRUCT<a T, b T>(…)`, whose type names the fields.
    fn typed_constructor(&mut self) -> Read<ExprKind> {
        let start = self.position();
        self.advance();
        let open = self.position();
        self.skip_angles()?;
        if !self.at("(") {
            let data_type = self.spelling(self.span_from(start)).into();
            let array = self.array()?;
            return Ok(ExprKind::Cast(Box::new(self.finish(start, array)), data_type));
        }
        let (values, mut names, mut depth) = (self.position(), Vec::new(), 0);
        for index in open..values {
            match self.text(index) {
                "<" | "(" => depth += 1,
                ">" | ")" => depth -= 1,
                ">>" => depth -= 2,
                _ => {}
            }
            if depth == 1 && matches!(self.text(index), "<" | ",") {
                self.seek(index + 1);
                names.push(if self.is_word(index + 2) { self.ident()?.name } else { Name::default() });
            }
        }
        self.seek(values);
        let names = names.into_iter().chain(std::iter::repeat(Name::default()));
        Ok(ExprKind::Struct(names.zip(self.enclosed(Self::expr)?).collect()))
    }

    fn parenthesized(&mut self) -> Read<ExprKind> {
        if self.is_query(self.position()) {
            return Ok(ExprKind::Subquery(Box::new(self.enclosed_query()?)));
        }
        let mut values = self.enclosed(Self::expr)?;
        if values.len() != 1 {
            return Ok(ExprKind::Struct(values.into_iter().map(|value| (Name::default(), value)).collect()));
        }
        if self.is(Platform::Teradata) {
            self.skip_time_units();
        }
        Ok(values.remove(0).kind)
    }

    /// `[a, b]`, and `[e FOR x IN list IF c]`.
    fn array(&mut self) -> Read<ExprKind> {
        let start = self.position();
        self.expect("[")?;
        let mut values = if self.at("]") { Vec::new() } else { self.list(Self::expr)? };
        if !self.eat("FOR") {
            return self.expect("]").map(|()| ExprKind::Array(values));
        }
        let parameters = self.list(|reader| Ok(reader.ident()?.name))?;
        self.expect("IN")?;
        let list = self.expr()?;
        values.extend(self.after_phrase("IF", Self::expr)?);
        self.expect("]")?;
        let body = Box::new(self.finish(start, ExprKind::Operation(values)));
        let arguments = [list, self.finish(start, ExprKind::Lambda(parameters, body))].map(Argument::of).into();
        let name = Path::from_elem(Name::bare("list_transform"), 1);
        Ok(ExprKind::Call(Box::new(Call { name, arguments, ..Call::default() })))
    }

    /// `{'a': x}`, and ODBC's `{fn f(x)}` and `{d '2024-01-01'}`.
    fn braced(&mut self) -> Read<ExprKind> {
        self.advance();
        let kind = match self.peek() {
            "}" => ExprKind::Struct(Vec::new()),
            "FN" | "D" | "T" | "TS" | "GUID" if self.ahead(1) != ":" => {
                self.advance();
                self.expr()?.kind
            }
            _ => ExprKind::Struct(self.list(|reader| {
                if reader.at_star() {
                    return Ok((Name::default(), reader.star()?));
                }
                let name = match reader.ahead(1) {
                    ":" if !matches!(reader.token(reader.position()), Token::Number(..)) => reader.ident()?.name,
                    _ => reader.expr().map(|_| Name::default())?,
                };
                reader.expect(":")?;
                Ok((name, reader.expr()?))
            })?),
        };
        self.expect("}").map(|()| kind)
    }

    fn postfix(&mut self, start: usize, kind: ExprKind) -> Read<Expr> {
        let (mut expr, mut alias) = (self.finish(start, kind), None);
        loop {
            self.deepen()?;
            let kind = match self.peek() {
                "." if self.ahead(1) != "*" => self.member(expr)?,
                // A whole row, as in `OLD.* IS DISTINCT FROM NEW.*`.
                "." if matches!(expr.kind, ExprKind::Name(_)) => self.take(2, expr.kind)?,
                ":" if self.dialect.colon_paths && self.ahead(1) == "[" => self.take(1, expr.kind)?,
                ":" if self.dialect.colon_paths && self.is_word(self.position() + 1) => self.member(expr)?,
                "[" => self.element(expr)?,
                "::" => {
                    self.advance();
                    ExprKind::Cast(Box::new(expr), self.data_type()?)
                }
                "(" if self.at("( + )") => self.take(3, expr.kind)?,
                "(" if self.is(Platform::Oracle)
                    && self.in_routine()
                    && self.text(self.position() - 1) == ")"
                    && !self.at_query() =>
                {
                    ExprKind::Element(Box::new(expr), self.enclosed(Self::expr)?)
                }
                "(" if self.at_column_phrase(false) => self.column_phrase(expr, &mut alias)?,
                "%" if CURSOR_ATTRIBUTES.has(self.ahead(1)) && self.is(Platform::Oracle) => {
                    self.advance();
                    self.variable().map(|_| ExprKind::Constant)?
                }
                "COLLATE" => {
                    self.advance();
                    self.path().map(|_| expr.kind)?
                }
                "AT" if self.ahead(1) == "LOCAL" => self.take(2, ExprKind::Operation(vec![expr]))?,
                "ISNULL" | "NOTNULL" if !self.is_transact() => self.take(1, ExprKind::Operation(vec![expr]))?,
                word if word.len() > 2 && TIME_UNITS.has(word) && self.at_duration(start) => {
                    self.skip_time_units();
                    expr.kind
                }
                _ => break,
            };
            expr = self.finish(start, kind);
        }
        if let Some(alias) = alias {
            self.grammar.aliases.borrow_mut().insert(expr.span.end, alias);
        }
        Ok(expr)
    }

    /// Whether the unit of time after the operand at `start` makes it a duration, as in DB2's `today - 7 DAYS`. At
    /// the end of an item of a select list it is an alias instead.
    fn at_duration(&self, start: usize) -> bool {
        const LOOK_BACK: usize = 2000;
        let next = self.ahead(1);
        if matches!(next, "+" | "-" | "(" | "TO" | "AS" | "AND" | "THEN" | "WHEN" | "ELSE" | "END" | "=" | "<" | ">") {
            return true;
        }
        let earlier =
            |&index: &usize| index.checked_sub(1).map(|before| before.min(self.grammar.partners[before] as usize));
        let mut indexes = std::iter::successors(Some(start), earlier).take(LOOK_BACK);
        let clause = indexes.find_map(|index| match self.text(index) {
            "SELECT" | "OUTPUT" | "RETURNING" => Some(false),
            "WHERE" | "ON" | "HAVING" | "BY" | "SET" => Some(true),
            "(" => (self.past(index) > self.position()).then_some(true),
            _ => None,
        });
        clause.unwrap_or(false)
    }

    /// `.field`, `:field` or `.method(…)`.
    fn member(&mut self, of: Expr) -> Read<ExprKind> {
        self.advance();
        let name = self.ident()?.name;
        if !self.at("(") {
            return Ok(ExprKind::Field(Box::new(of), name));
        }
        let arguments = self.arguments(Path::from_elem(name, 1))?.arguments;
        Ok(ExprKind::Operation([of].into_iter().chain(arguments.into_iter().map(|argument| argument.value)).collect()))
    }

    fn element(&mut self, of: Expr) -> Read<ExprKind> {
        self.advance();
        let mut picks = Vec::new();
        while !self.eat("]") {
            if !self.eat_any(&[":", "::", ",", "*"]) {
                picks.push(self.expr()?);
            }
        }
        Ok(match &picks[..] {
            [Expr { kind: ExprKind::Text(field), .. }] => ExprKind::Field(Box::new(of), Name::quoted(field)),
            _ => ExprKind::Element(Box::new(of), picks),
        })
    }

    /// Whether Teradata's `(FORMAT '…')`, `(CHAR(6))` or `(NAMED x)` comes next. After a name, `(DATE)` could be the
    /// argument of a function too; there only a space before it makes it a phrase.
    pub(super) fn at_column_phrase(&self, after_name: bool) -> bool {
        let at = self.position();
        self.is(Platform::Teradata)
            && self.at("(")
            && match (self.ahead(1), self.ahead(2)) {
                ("FORMAT" | "TITLE", _) => self.string(at + 2).is_some(),
                ("NAMED", _) => self.is_word(at + 2),
                ("CASESPECIFIC" | "CS" | "UPPERCASE" | "UC", ")") | ("NOT", "CASESPECIFIC" | "CS") => true,
                ("DATE" | "TIME", ")" | ",") => !after_name || !self.touches(at) || self.ahead(3) == "FORMAT",
                (word, ")" | "," | "(" | "FORMAT") => TERADATA_TYPES.has(word),
                _ => false,
            }
    }

    fn column_phrase(&mut self, of: Expr, alias: &mut Option<crate::syntax::Ident>) -> Read<ExprKind> {
        let mut data_type = None;
        self.enclosed(|reader| {
            if reader.eat("NAMED") {
                *alias = Some(reader.ident()?);
            } else if TERADATA_TYPES.has(reader.peek()) {
                data_type = Some(reader.data_type()?);
            }
            reader.skip_to(&[","]);
            Ok(())
        })?;
        Ok(match data_type {
            Some(data_type) => ExprKind::Cast(Box::new(of), data_type),
            None => of.kind,
        })
    }
}
