//! Calls of routines, dynamic SQL, and what routines return.

use lineal_model::{Name, Platform};

use super::cursor::{Read, Reader};
use super::statements::{Kinds, one};
use crate::syntax::*;

impl Reader<'_, '_> {
    /// A statement that starts with `EXEC`, `EXECUTE`, `CALL` or ODBC's `{`.
    pub(super) fn execution(&mut self) -> Read<Kinds> {
        let start = self.position();
        if self.eat("{") {
            self.eat("? =");
            self.expect("CALL")?;
            let call = self.enclosed_call()?;
            return self.expect("}").map(|()| one(call));
        }
        let is_call = self.at("CALL");
        self.advance();
        let kind = match self.dialect.platform {
            _ if self.at("AS") || self.at("IMMEDIATE FROM") || self.at("TASK") && self.is(Platform::Snowflake) => {
                return self.quiet(start);
            }
            _ if is_call => self.enclosed_call()?,
            Platform::TSql if self.at("(") => self.transact_dynamic()?,
            Platform::TSql => self.transact_call()?,
            _ if self.at("IMMEDIATE") => self.expect("IMMEDIATE").and_then(|()| self.dynamic())?,
            Platform::Oracle => self.enclosed_call()?,
            Platform::Teradata if self.text(start) == "EXEC" || !self.in_routine() => self.enclosed_call()?,
            _ if !self.in_routine() && self.ahead(1) == "(" => {
                // PostgreSQL's `EXECUTE prepared (arguments)`.
                let name = self.path()?;
                let text = self.finish(start + 1, ExprKind::Name(name));
                let using = self.routine_arguments()?;
                StatementKind::Execute(Box::new(Execute { using, ..Execute::of(text) }))
            }
            _ => self.dynamic()?,
        };
        Ok(one(kind))
    }

    /// A call with no keyword: any in PL/SQL, and the first statement of a T-SQL batch.
    pub(super) fn bare_call(&mut self) -> Read<StatementKind> {
        let start = self.position();
        let call = match self.dialect.platform {
            Platform::TSql if start == 0 && self.is_name(start) => self.transact_call(),
            Platform::Oracle if self.in_routine() => self.enclosed_call(),
            _ => self.expected("a statement"),
        };
        if call.is_ok() && self.at_boundary() {
            return call;
        }
        self.seek(start);
        self.expected("a statement")
    }

    /// `name (arguments)`.
    pub(super) fn enclosed_call(&mut self) -> Read<StatementKind> {
        let routine = Box::new(self.object()?);
        let arguments = self.routine_arguments()?;
        // A method of a collection's element, such as `a(i).b.extend`.
        while self.eat(".") {
            self.variable()?;
        }
        let result = self.after_phrase("INTO", Self::variable)?.and_then(|mut path| path.pop());
        Ok(StatementKind::Call { routine, arguments, result, result_sets: Vec::new() })
    }

    /// Arguments in parentheses, if any come next.
    pub(super) fn routine_arguments(&mut self) -> Read<Vec<Argument>> {
        if self.at("(") { self.enclosed(Self::passed) } else { Ok(Vec::new()) }
    }

    /// An argument of a routine, or of `USING`.
    fn passed(&mut self) -> Read<Argument> {
        let mut output = self.eat_any(&["IN OUT", "OUT"]);
        self.eat("IN");
        let is_named = self.ahead(1) == "=" && (self.peek().starts_with('@') || self.is(Platform::Teradata));
        let name = if is_named { Some(self.ident()?.name) } else { None };
        self.eat("=");
        let mut argument = match self.peek() {
            "," | ")" => Argument::of(self.finish(self.position(), ExprKind::Constant)),
            _ => self.argument()?,
        };
        output |= self.eat_any(&["OUTPUT", "OUT"]);
        if self.eat("AS") {
            argument.name = Some(self.ident()?.name);
        }
        Ok(Argument { name: name.or(argument.name), output, ..argument })
    }

    fn transact_call(&mut self) -> Read<StatementKind> {
        let result = if self.ahead(1) == "=" { Some(self.ident()?.name) } else { None };
        self.eat("=");
        let start = self.position();
        let mut routine = self.object()?;
        if routine.name.name.text.starts_with('@') {
            let variable = ExprKind::Variable(std::mem::take(&mut routine.name.name).text);
            routine.computed = Some(Box::new(self.finish(start, variable)));
        }
        // The number of a procedure in a group.
        if self.at(";") && matches!(self.token(self.position() + 1), sqlparser::tokenizer::Token::Number(..)) {
            self.seek(self.position() + 2);
        }
        let mut arguments = if self.at_boundary() { Vec::new() } else { self.list(Self::passed)? };
        // Here a word needs no quotes to be a string.
        for Argument { value, .. } in &mut arguments {
            if let ExprKind::Name(path) = &value.kind {
                value.kind = ExprKind::Text(path[0].text.clone());
            }
        }
        Ok(StatementKind::Call { routine: Box::new(routine), arguments, result, result_sets: self.result_sets()? })
    }

    /// Reads the options of `EXEC`, and gives the result sets that they declare.
    fn result_sets(&mut self) -> Read<Vec<Vec<ColumnDefinition>>> {
        let mut sets = Vec::new();
        if self.at("WITH") && !self.is_cte(self.position()) {
            self.advance();
            self.eat_any(&["RECOMPILE ,", "RECOMPILE"]);
            if self.eat("RESULT SETS") && !self.eat_any(&["NONE", "UNDEFINED"]) {
                sets = self.enclosed(|reader| {
                    let columns = if reader.at("(") { reader.column_list()?.0 } else { Vec::new() };
                    reader.skip_to(&[","]);
                    Ok(columns)
                })?;
            }
            self.eat(", RECOMPILE");
        }
        Ok(sets)
    }

    fn transact_dynamic(&mut self) -> Read<StatementKind> {
        let mut using = self.enclosed(Self::passed)?;
        if using.is_empty() {
            return self.expected("a statement to execute");
        }
        if self.eat_any(&["AS USER =", "AS LOGIN ="]) {
            self.advance();
        }
        let server = if self.eat_any(&["AT DATA_SOURCE", "AT"]) { Some(self.ident()?.name) } else { None };
        let (text, result_sets) = (using.remove(0).value, self.result_sets()?);
        Ok(StatementKind::Execute(Box::new(Execute { using, server, result_sets, ..Execute::of(text) })))
    }

    /// The text of dynamic SQL, with its `INTO` and `USING`.
    fn dynamic(&mut self) -> Read<StatementKind> {
        let mut execute = Execute::of(self.expr()?);
        loop {
            if self.eat_any(&["INTO", "RETURNING INTO", "RETURN INTO"]) {
                execute.into = self.list(Self::variable)?;
            } else if self.eat("USING") {
                let is_list = self.at("(") && (self.is(Platform::Snowflake) || self.is(Platform::Databricks));
                execute.using = if is_list { self.enclosed(Self::passed)? } else { self.list(Self::passed)? };
            } else {
                return Ok(StatementKind::Execute(Box::new(execute)));
            }
        }
    }

    /// The rows of `OPEN c FOR text`.
    pub(super) fn dynamic_rows(&mut self) -> Read<Rows> {
        let start = self.position();
        let kind = self.dynamic()?;
        Ok(Rows::Statement(Box::new(Statement { span: self.span_from(start), kind })))
    }

    /// A query, a write that returns rows, or an execution.
    pub(super) fn rows(&mut self) -> Read<Rows> {
        let start = self.position();
        if !matches!(self.peek(), "EXEC" | "EXECUTE") {
            return Ok(Rows::Query(Box::new(self.query_or_write()?)));
        }
        match self.execution()?.pop() {
            Some(kind) => Ok(Rows::Statement(Box::new(Statement { span: self.span_from(start), kind }))),
            None => self.expected("a procedure"),
        }
    }

    /// `PREPARE s FROM text`, and PostgreSQL's `PREPARE s AS statement`, whose text is as it stands.
    pub(super) fn prepare(&mut self) -> Read<Kinds> {
        let start = self.position();
        self.advance();
        let targets = vec![self.variable()?];
        let value = if self.eat("FROM") {
            self.expr()?
        } else if self.eat("AS") {
            let first = self.position();
            self.skip_statement(start);
            self.finish(first, ExprKind::Text(self.spelling(self.span_from(first)).into()))
        } else {
            return self.quiet(start);
        };
        Ok(one(StatementKind::Assign { targets, value }))
    }

    /// `RETURN` in all its forms, and `PIPE ROW`.
    pub(super) fn result(&mut self) -> Read<StatementKind> {
        let yields = !self.is_transact() && self.eat_any(&["RETURN NEXT", "PIPE ROW"]);
        if yields {
            let value = if self.at_boundary() { None } else { Some(self.expr()?) };
            return Ok(StatementKind::Yield(value.map(|value| Rows::Query(Box::new(Query::of_value(value))))));
        }
        self.expect("RETURN")?;
        if self.is(Platform::Postgres) && self.eat("QUERY") {
            return Ok(StatementKind::Yield(Some(self.rows()?)));
        }
        if self.is(Platform::Snowflake) && self.at("TABLE (") {
            self.advance();
            if self.at_query() {
                return Ok(StatementKind::Yield(Some(self.rows()?)));
            }
            let name = self.enclosed(Self::variable)?.pop().and_then(|mut path| path.pop()).unwrap_or(Name::default());
            return Ok(StatementKind::Yield(Some(Rows::Cursor { name, arguments: Vec::new() })));
        }
        if self.at_boundary() && !self.at("(") && (self.is_transact() || !self.at_query()) {
            return Ok(StatementKind::Return(None));
        }
        self.returned().map(|value| StatementKind::Return(Some(value)))
    }

    /// A value, or a query that needs no parentheses.
    pub(super) fn returned(&mut self) -> Read<Expr> {
        let start = self.position();
        let goes_on = self.at("(") && matches!(self.text(self.past(start)), "UNION" | "EXCEPT" | "INTERSECT");
        if self.at_query() && (goes_on || !self.at("(")) {
            let query = Box::new(self.query()?);
            return Ok(self.finish(start, ExprKind::Subquery(query)));
        }
        self.expr()
    }
}
