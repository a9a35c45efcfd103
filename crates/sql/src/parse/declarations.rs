//! Variables and cursors.

use lineal_model::{Platform, Str};

use super::cursor::{Read, Reader};
use super::statements::{Kinds, one};
use crate::syntax::*;

impl Reader<'_, '_> {
    /// A section of declarations, up to its `BEGIN` or `END`.
    pub(super) fn declarations(&mut self) -> Vec<Statement> {
        let mut declarations = Vec::new();
        loop {
            while self.eat_any(&[";", "DECLARE"]) {}
            if self.at_end() || matches!(self.peek(), "BEGIN" | "END") {
                return declarations;
            }
            self.attempt(&mut declarations, |reader| {
                let kinds = reader.declaration()?;
                if reader.at_boundary() { Ok(kinds) } else { reader.expected(";") }
            });
        }
    }

    /// `DECLARE`, where it is a statement.
    pub(super) fn declare(&mut self) -> Read<Kinds> {
        self.advance();
        if self.ahead(1) == "HANDLER" {
            return self.handler().map(one);
        }
        if self.is(Platform::Databricks) {
            while self.eat_any(&["OR REPLACE", "VARIABLE", "VAR"]) {}
        }
        if self.is_transact() {
            Ok(self.list(Self::declaration)?.into_iter().flatten().collect())
        } else {
            self.declaration()
        }
    }

    fn handler(&mut self) -> Read<StatementKind> {
        self.skip_to(&["FOR"]);
        self.expect("FOR")?;
        self.list(|reader| {
            reader.eat_any(&["NOT", "SQLSTATE VALUE", "SQLSTATE"]);
            reader.advance();
            Ok(())
        })?;
        let mut handler = Vec::new();
        self.statement(&mut handler);
        Ok(StatementKind::Block { body: Vec::new(), handlers: vec![handler] })
    }

    pub(super) fn declaration(&mut self) -> Read<Kinds> {
        let start = self.position();
        if self.is(Platform::Oracle) {
            // What stands before the methods of an object type.
            let kind = (start..start + 4).find(|&index| matches!(self.text(index), "PROCEDURE" | "FUNCTION" | ";"));
            self.seek(kind.filter(|&kind| self.text(kind) != ";").unwrap_or(start));
            match self.peek() {
                "PROCEDURE" => return self.routine(RoutineKind::Procedure, false),
                "FUNCTION" => return self.routine(RoutineKind::Function, false),
                "TYPE" | "SUBTYPE" if self.ahead(2) == "IS" => return self.type_declaration(),
                "PRAGMA" => return self.quiet(start),
                _ => {}
            }
        }
        let is_cursor = self.eat("CURSOR");
        let mut names = if self.is_transact() { vec![self.ident()?] } else { self.list(Self::ident)? };
        while self.eat_any(&["AS", "CONSTANT", "NO SCROLL", "SCROLL", "INSENSITIVE", "BINARY CURSOR"]) {}
        if is_cursor || self.eat("CURSOR") || self.text(self.position() - 1) == "CURSOR" {
            return self.cursor(names.remove(0)).map(one);
        }
        if self.is_transact() && self.eat("TABLE") {
            let name = self.object_of(Path::from_elem(names[0].name.clone(), 1), names[0].span);
            let table = CreateTable { name, temporary: true, columns: self.column_list()?.0, ..CreateTable::default() };
            return Ok(one(StatementKind::CreateTable(Box::new(table))));
        }
        if matches!(self.peek(), "EXCEPTION" | "CONDITION") {
            return self.quiet(start);
        }
        let untyped = matches!(self.peek(), ":=" | "=" | "DEFAULT" | "ALIAS");
        let (data_type, table_type) = if untyped { (None, None) } else { self.variable_type()? };
        if !self.is_transact() {
            self.skip_to(&[":=", "=", "DEFAULT", "FOR"]);
        }
        let value = if self.eat_any(&[":=", "=", "DEFAULT", "FOR"]) { Some(self.value()?) } else { None };
        let declare = |name| StatementKind::Declare {
            name,
            data_type: data_type.clone(),
            table_type: table_type.clone().map(Box::new),
            value: value.clone(),
        };
        Ok(names.into_iter().map(declare).collect())
    }

    /// A type, and the table or table type that it may stand for.
    pub(super) fn variable_type(&mut self) -> Read<(Option<Str>, Option<ObjectRef>)> {
        let start = self.position();
        let name = self.object()?;
        let is_whole = self.at("% ROWTYPE") || !matches!(self.peek(), "(" | "%" | "[" | "<");
        let element = self.grammar.row_types.borrow().get(self.text(start)).cloned();
        self.seek(start);
        Ok((Some(self.data_type()?), element.or(is_whole.then_some(name))))
    }

    /// A record type is a list of columns. Of `TYPE t IS TABLE OF x`, it notes that a `t` has the columns of `x`.
    fn type_declaration(&mut self) -> Read<Kinds> {
        let start = self.position();
        let name = self.new_name()?;
        if self.eat("IS RECORD") {
            let record = CreateTable { name, is_type: true, columns: self.column_list()?.0, ..CreateTable::default() };
            return Ok(one(StatementKind::CreateTable(Box::new(record))));
        }
        self.advance();
        if (self.eat("TABLE OF") || self.text(start) == "SUBTYPE")
            && let (_, Some(table)) = self.variable_type()?
        {
            self.grammar.row_types.borrow_mut().insert(self.text(start + 1).into(), table);
        }
        self.quiet(start)
    }

    /// What follows a cursor's name and the word `CURSOR`.
    fn cursor(&mut self, name: Ident) -> Read<StatementKind> {
        let parameters = if self.at("(") { self.enclosed(Self::parameter)? } else { Vec::new() };
        while !matches!(self.peek(), "FOR" | "IS" | ",")
            && (!self.at_boundary() || self.at("WITH") && !self.is_transact())
        {
            self.skip();
        }
        if !self.eat_any(&["FOR", "IS"]) {
            return Ok(StatementKind::Declare { name, data_type: None, table_type: None, value: None });
        }
        let rows = match self.at_query() {
            true => self.rows()?,
            false => Rows::Cursor { name: self.variable()?.pop().unwrap_or_default(), arguments: Vec::new() },
        };
        Ok(StatementKind::Cursor { name, parameters, rows })
    }

    /// A variable's value. That of a Snowflake result set can be a statement in parentheses.
    fn value(&mut self) -> Read<Expr> {
        let start = self.position();
        if self.at("( EXECUTE") || self.at("( CALL") {
            self.advance();
            let kind = self.execution()?.remove(0);
            let statement = Box::new(Statement { span: self.span_from(start + 1), kind });
            self.expect(")")?;
            return Ok(
                self.finish(start, ExprKind::Subquery(Box::new(Query::of(statement.span, Body::Write(statement)))))
            );
        }
        let value = self.expr()?;
        // PL/pgSQL evaluates `SELECT value`, so a `FROM` may follow.
        if self.at("FROM") && self.is(Platform::Postgres) {
            self.advance();
            let (from, filters) = (self.joins()?, self.after_phrase("WHERE", Self::expr)?.into_iter().collect());
            let select = Select { items: vec![Item::Value { value, alias: None }], from, filters, ..Select::default() };
            return Ok(
                self.finish(start, ExprKind::Subquery(Box::new(Query::of_select(self.span_from(start), select))))
            );
        }
        Ok(value)
    }

    /// `x := value`, and what follows `SET`.
    pub(super) fn assignment(&mut self) -> Read<StatementKind> {
        let start = self.position();
        let targets = if self.at("(") { self.enclosed(Self::variable)? } else { vec![self.variable()?] };
        let span = self.span_from(start);
        let Some(first) = targets.first().map(|path| path[0].clone()) else { return self.expected("a variable") };
        if self.eat("= CURSOR") {
            return self.cursor(Ident { name: first, span });
        }
        let own = || Expr { span, kind: ExprKind::Variable(first.text.clone()) };
        // T-SQL's `SET @x.modify(…)`.
        if self.at("(") {
            let operands = [own()].into_iter().chain(self.enclosed(Self::expr)?).collect();
            let value = self.finish(start, ExprKind::Operation(operands));
            return Ok(StatementKind::Assign { targets: vec![Path::from_elem(first, 1)], value });
        }
        let is_element =
            targets.len() == 1 && (start + 1..self.position()).any(|index| matches!(self.text(index), "(" | "["));
        let mut value = if self.eat_any(&[":=", "="]) { self.value()? } else { self.assigned_value(own)? };
        if is_element {
            let others = Expr { span, kind: ExprKind::Name(targets[0].clone()) };
            value = Expr { span: value.span, kind: ExprKind::Array(vec![others, value]) };
        }
        Ok(StatementKind::Assign { targets, value })
    }

    pub(super) fn set(&mut self) -> Read<Kinds> {
        let start = self.position();
        self.advance();
        let is_named = self.is(Platform::Databricks) && self.eat_any(&["VAR", "VARIABLE"])
            || self.is(Platform::DuckDb) && self.eat("VARIABLE");
        if !self.is_transact() && self.ahead(1) != "=" {
            self.eat_any(&["SESSION", "LOCAL"]);
            if self.at("DATABASE") {
                return self.use_database();
            }
            if self.eat("SCHEMA") {
                return self.use_schema(start);
            }
        }
        if self.eat("SEARCH_PATH") {
            return self.use_schema(start);
        }
        let is_variable = match self.dialect.platform {
            _ if self.peek().starts_with('@') => !self.peek().starts_with("@@"),
            Platform::BigQuery | Platform::Snowflake => true,
            Platform::MySql | Platform::Teradata | Platform::Databricks => self.in_routine() || is_named,
            _ => is_named,
        };
        let assigns = self.at("(") || self.at(":") || !self.is_word(self.position() + 1);
        if is_variable && assigns { self.list(Self::assignment).map(Kinds::from_vec) } else { self.quiet(start) }
    }

    pub(super) fn open(&mut self) -> Read<Kinds> {
        let start = self.position();
        self.advance();
        self.eat_any(&["GLOBAL", ":"]);
        let name = self.ident()?;
        self.eat_any(&["NO SCROLL", "SCROLL"]);
        if self.eat("FOR") {
            let rows = if self.at_query() || self.at("EXECUTE") { self.rows()? } else { self.dynamic_rows()? };
            return Ok(one(StatementKind::Cursor { name, parameters: Vec::new(), rows }));
        }
        if matches!(self.peek(), "KEY" | "." | "USING") {
            self.skip_statement(start);
        }
        let arguments = if self.is_transact() { Vec::new() } else { self.routine_arguments()? };
        Ok(one(StatementKind::Open { cursor: name.name, arguments }))
    }

    pub(super) fn fetch(&mut self) -> Read<Kinds> {
        let (start, end) = (self.position(), self.statement_end(self.position()));
        let Some(into) = (start + 2..end).find(|&index| self.text(index) == "INTO") else { return self.quiet(start) };
        self.seek(into - 1);
        let cursor = self.ident()?.name;
        self.advance();
        let into = self.list(Self::variable)?;
        self.after_phrase("LIMIT", Self::expr)?;
        Ok(one(StatementKind::Fetch { cursor, into }))
    }
}
