//! Calls. Every dialect has functions with keywords among their arguments, so one lenient reader takes them all.

use lineal_model::{Name, Platform, Str};
use sqlparser::dialect::{Dialect as _, Precedence};
use sqlparser::tokenizer::Token;

use super::cursor::{Read, Reader};
use super::words::Words;
use crate::syntax::{Argument, Call, Expr, ExprKind, Path, Query, Window};

/// What can stand before an argument.
static BEFORE_ARGUMENT: Words = Words::new(
    "DISTINCT ALL UNIQUE VARIADIC LEADING TRAILING BOTH FROM KEY DOCUMENT CONTENT LANGUAGE NOENTITYESCAPING",
);
/// What stands between two arguments in place of a comma.
static BETWEEN_ARGUMENTS: Words = Words::new(", : FROM FOR IN PLACING VALUE PASSING SEPARATOR DELIMITER LANGUAGE");
/// What starts an option that uses no column, such as `IGNORE NULLS` or `RETURNING int`.
static OPTIONS: Words = Words::new(
    "IGNORE RESPECT ON NULL ABSENT RETURNING FORMAT USING DEFAULT WITH WITHOUT ERROR EMPTY TRUE FALSE PRETTY ASCII \
     STRICT WELLFORMED INDENT NO VERSION ENCODING TO BY OMIT KEEP PRESERVE STRIP TRUNCATE DETERMINISTIC ASC DESC",
);

impl Reader<'_, '_> {
    /// Reads from the `(` after a function's name.
    pub(super) fn call(&mut self, name: Path) -> Read<ExprKind> {
        let open = self.position();
        match self.text(open - 1) {
            "CAST" | "TRY_CAST" | "SAFE_CAST" | "TRYCAST" | "XMLCAST" | "TREAT" => return self.cast(),
            "PARSE" | "TRY_PARSE" if self.is_transact() => return self.cast(),
            "CONVERT" | "TRY_CONVERT" if self.dialect.converts_type_first => return self.convert(),
            "CONVERT" if self.is(Platform::MySql) => return self.cast(),
            "IDENTITY" | "XMLNAMESPACES" => {
                self.skip();
                return Ok(ExprKind::Call(Box::new(Call { name, ..Call::default() })));
            }
            "COLUMNS" if self.ahead(1) == "*" && self.is(Platform::DuckDb) => {
                self.advance();
                let star = self.star()?;
                return self.close().map(|()| star.kind);
            }
            "ARRAY" | "CURSOR" | "MULTISET" | "ANY" | "ALL" | "SOME" if self.is_query(open) => {
                return Ok(ExprKind::Subquery(Box::new(self.enclosed_query()?)));
            }
            "STRUCT" | "ROW" | "STRUCT_PACK" => {
                let fields = self.arguments(name)?.arguments.into_iter();
                return Ok(ExprKind::Struct(
                    fields.map(|field| (field.name.unwrap_or_default(), field.value)).collect(),
                ));
            }
            _ => {}
        }
        let mut call = self.arguments(name)?;
        self.call_clauses(&mut call)?;
        Ok(ExprKind::Call(Box::new(call)))
    }

    fn cast(&mut self) -> Read<ExprKind> {
        self.advance();
        let mut value = self.expr()?;
        self.skip_to(&["AS", ","]);
        let data_type = if self.eat_any(&["AS", ","]) { self.data_type()? } else { Str::const_new("char") };
        // The culture of T-SQL's `PARSE`.
        if self.is_transact() && self.eat("USING") {
            let culture = self.expr()?;
            value = Expr { span: value.span.cover(culture.span), kind: ExprKind::Operation(vec![value, culture]) };
        }
        self.close().map(|()| ExprKind::Cast(Box::new(value), data_type))
    }

    fn convert(&mut self) -> Read<ExprKind> {
        self.advance();
        let data_type = self.data_type()?;
        self.expect(",")?;
        let value = self.expr()?;
        self.close().map(|()| ExprKind::Cast(Box::new(value), data_type))
    }

    /// Passes over what is left inside the parentheses, and over their end.
    pub(super) fn close(&mut self) -> Read<()> {
        self.skip_to(&[]);
        self.expect(")")
    }

    /// Reads the parentheses after `name`.
    pub(super) fn arguments(&mut self, name: Path) -> Read<Call> {
        let open = self.position();
        self.expect("(")?;
        let mut call = Call { name, ..Call::default() };
        match self.text(open.saturating_sub(1)) {
            "EXTRACT" if self.text(self.past(open + 2)) == "FROM" || self.ahead(1) == "FROM" => self.skip_to(&["FROM"]),
            "XMLELEMENT" | "XMLPI" if !self.at("EVALNAME") => self.skip_to(&[","]),
            "POSITION" => {
                call.arguments.push(Argument::of(self.expr_above(self.grammar.prec_value(Precedence::Between))?));
            }
            _ if matches!(self.peek(), ")" | "ORDER") => {}
            _ => call.arguments.push(self.argument()?),
        }
        while !self.eat(")") {
            if BETWEEN_ARGUMENTS.has(self.peek()) {
                self.advance();
                self.eat_any(&["BY VALUE", "BY REF"]);
                if !self.at(")") {
                    call.arguments.push(self.argument()?);
                }
            } else if self.eat("ORDER BY") {
                call.order.extend(self.sort_keys()?);
            } else if self.eat_any(&["HAVING MAX", "HAVING MIN"]) {
                call.order.push(self.expr()?);
            } else if self.eat("WHERE") {
                call.filter = Some(self.expr()?);
            } else if self.eat("LIMIT") {
                self.expr()?;
            } else if self.eat("AS") {
                let alias = self.ident()?.name;
                call.arguments.last_mut().into_iter().for_each(|argument| argument.name = Some(alias.clone()));
                self.skip_parentheses();
            } else if OPTIONS.has(self.peek()) {
                self.skip();
                self.skip_to(&[",", "ORDER", "HAVING"]);
            } else if self.is(Platform::Oracle) && self.is_name(self.position()) && matches!(self.ahead(1), "," | ")") {
                // The alias of an XML attribute.
                self.advance();
            } else {
                return self.expected(", or )");
            }
        }
        Ok(call)
    }

    pub(super) fn argument(&mut self) -> Read<Argument> {
        while BEFORE_ARGUMENT.has(self.peek())
            && (matches!(self.peek(), "DISTINCT" | "FROM")
                || matches!(self.ahead(1), "FROM" | "*" | "LEFT" | "RIGHT")
                || self.starts_operand(self.position() + 1))
        {
            self.advance();
        }
        let name = match self.ahead(1) {
            "=>" | ":=" => Some(self.ident()?.name),
            _ => None,
        };
        if name.is_some() {
            self.advance();
        }
        // DuckDB unpacks `*COLUMNS(…)`.
        if self.at("* COLUMNS") {
            self.advance();
        }
        let start = self.position();
        let value = if let Some(parameters) = self.lambda_parameters()? {
            let body = Box::new(self.expr()?);
            self.finish(start, ExprKind::Lambda(parameters, body))
        } else if self.at_star() {
            self.star()?
        } else if matches!(self.peek(), "SELECT" | "WITH") {
            let query = Box::new(self.query()?);
            self.finish(start, ExprKind::Subquery(query))
        } else if self.at("TABLE") && self.is_name(start + 1) {
            self.advance();
            let table = self.object()?;
            self.finish(start, ExprKind::Subquery(Box::new(Query::of_table(table))))
        } else if matches!(self.peek(), "MODEL" | "CONNECTION")
            && self.is(Platform::BigQuery)
            && self.is_name(start + 1)
        {
            self.skip_to(&[","]);
            self.finish(start, ExprKind::Constant)
        } else {
            self.expr()?
        };
        Ok(Argument { name, value, output: false })
    }

    /// Reads up to the body of `x -> body`, `(x, y) -> body` or `lambda x: body`, if one comes next.
    fn lambda_parameters(&mut self) -> Read<Option<Vec<Name>>> {
        let start = self.position();
        if !self.dialect.lambdas {
            return Ok(None);
        }
        let name = |reader: &mut Self| {
            let name = reader.ident()?.name;
            reader.skip_to(&[",", ":", "->"]);
            Ok(name)
        };
        if self.at("LAMBDA") && self.is_name(start + 1) {
            self.advance();
            let parameters = self.list(name)?;
            return self.expect(":").map(|()| Some(parameters));
        }
        let arrow = if self.is_word(start) && self.is_word(start + 1) { start + 2 } else { self.past(start) };
        // In DuckDB, `json -> 'key'` and `json -> 0` pick a member.
        let is_key = self.string(arrow + 1).is_some() || matches!(self.token(arrow + 1), Token::Number(..));
        let picks =
            is_key && !self.dialect.colon_paths && !matches!(self.text(arrow + 2), "||" | "*" | "+" | "-" | "/");
        if self.text(arrow) != "->" || picks || !(self.is_word(start) || self.at("(")) {
            return Ok(None);
        }
        let parameters = if self.at("(") { self.enclosed(name)? } else { vec![name(self)?] };
        self.expect("->").map(|()| Some(parameters))
    }

    /// Whether `*` or `t.*` comes next.
    pub(super) fn at_star(&self) -> bool {
        let mut at = self.position();
        while self.is_word(at) && self.text(at + 1) == "." {
            at += 2;
        }
        self.text(at) == "*"
    }

    pub(super) fn star(&mut self) -> Read<Expr> {
        let start = self.position();
        match self.select_item()? {
            crate::syntax::Item::Star(star) => Ok(self.finish(start, ExprKind::Star(star))),
            _ => self.expected("*"),
        }
    }

    /// What may follow the arguments of an aggregate or window function.
    fn call_clauses(&mut self, call: &mut Call) -> Read<()> {
        loop {
            if self.eat_any(&["WITHIN GROUP (", "KEEP ("]) {
                self.skip_to(&["ORDER"]);
                call.order.extend(self.after_phrase("ORDER BY", Self::sort_keys)?.into_iter().flatten());
                self.close()?;
            } else if self.eat_any(&["FILTER ( WHERE", "FILTER ("]) {
                call.filter = Some(self.expr()?);
                self.close()?;
            } else if self.eat("AGAINST (") {
                call.arguments.push(Argument::of(self.expr_above(self.grammar.prec_value(Precedence::Between))?));
                self.close()?;
            } else if self.at("OVER") && self.starts_operand(self.position() + 1) {
                self.advance();
                call.over = Some(self.window()?);
            } else if self.at("FROM") && matches!(self.ahead(2), "OVER" | "IGNORE" | "RESPECT") {
                if !self.eat_any(&["FROM FIRST", "FROM LAST"]) {
                    return Ok(());
                }
            } else if !self.eat_any(&["IGNORE NULLS", "RESPECT NULLS"]) {
                return Ok(());
            }
        }
    }

    /// What follows `OVER`. The frame uses no column.
    pub(super) fn window(&mut self) -> Read<Window> {
        if !self.eat("(") {
            return Ok(Window { base: Some(self.ident()?.name), keys: Vec::new() });
        }
        let mut window = Window::default();
        if self.is_word(self.position()) && self.ahead(1) != "BY" && !matches!(self.peek(), "ROWS" | "RANGE" | "GROUPS")
        {
            window.base = Some(self.ident()?.name);
        }
        while self.eat_any(&["PARTITION BY", "ORDER BY", "DISTRIBUTE BY", "SORT BY", "CLUSTER BY", "RESET WHEN"]) {
            window.keys.extend(self.sort_keys()?);
        }
        self.close().map(|()| window)
    }

    pub(super) fn sort_keys(&mut self) -> Read<Vec<Expr>> {
        self.list(|reader| {
            let key = reader.expr()?;
            while reader.eat_any(&["ASC", "DESC", "NULLS FIRST", "NULLS LAST", "USING <", "USING >"]) {}
            Ok(key)
        })
    }
}
