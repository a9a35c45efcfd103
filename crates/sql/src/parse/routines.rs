//! Procedures, functions, triggers and packages.

use lineal_model::{Document, Platform, Snippet, Str};
use sqlparser::tokenizer::Token;

use super::cursor::{Read, Reader};
use super::statements::{Kinds, one};
use super::words::Words;
use super::{UNREAD_LANGUAGE, tokens};
use crate::syntax::*;

/// What starts a body that no `AS` announces.
static BODIES: Words = Words::new(
    "BEGIN DECLARE RETURN SELECT INSERT UPDATE DELETE MERGE REPLACE CALL IF CASE WHILE LOOP REPEAT TRUNCATE",
);
/// Types of several words, whose first could be taken for a parameter's name.
static LONG_TYPES: Words = Words::new("PRECISION VARYING WITH WITHOUT");

impl Reader<'_, '_> {
    /// Reads from the word `PROCEDURE` or its like.
    pub(super) fn routine(&mut self, kind: RoutineKind, temporary: bool) -> Read<Kinds> {
        let start = self.position();
        let mut routine = Routine { temporary, ..Routine::named(kind, self.new_name()?) };
        let outer = self.grammar.procedural.replace(true);
        let has_body = self.routine_parts(start, &mut routine);
        self.grammar.procedural.set(outer);
        Ok(if has_body? { one(StatementKind::CreateRoutine(Box::new(routine))) } else { Kinds::new() })
    }

    /// False for a routine that is only announced.
    fn routine_parts(&mut self, start: usize, routine: &mut Routine) -> Read<bool> {
        if self.at(";") && matches!(self.token(self.position() + 1), Token::Number(..)) {
            self.seek(self.position() + 2);
        }
        let list = self.position();
        let parameters = match self.peek() {
            "(" => self.enclosed(Self::parameter),
            name if name.starts_with('@') => self.list(Self::parameter),
            _ => Ok(Vec::new()),
        };
        routine.parameters = parameters.unwrap_or_else(|error| {
            self.report(start, &error);
            self.seek(list);
            Vec::new()
        });
        if routine.kind == RoutineKind::Trigger {
            routine.trigger = self.trigger()?;
        }
        if self.is_transact() {
            return self.transact_routine(routine).map(|()| true);
        }
        self.clauses_and_body(start, routine)
    }

    pub(super) fn parameter(&mut self) -> Read<Parameter> {
        let mut parameter = Parameter { output: self.direction(), ..Parameter::default() };
        let (at, next) = (self.position(), self.ahead(1));
        let is_only_type = self.dialect.selects_into_table
            && !self.is_transact()
            && (!self.is_word(at + 1) || LONG_TYPES.has(next) || next == "DEFAULT");
        if !is_only_type {
            parameter.name = self.ident()?;
        }
        parameter.output |= self.direction();
        self.eat_any(&["AS", "ANY"]);
        if self.is_word(self.position()) {
            (parameter.data_type, parameter.table_type) = self.variable_type()?;
        }
        loop {
            if self.eat_any(&["=", ":=", "DEFAULT"]) {
                parameter.default = Some(self.expr()?);
            } else if self.eat_any(&["OUTPUT", "OUT"]) {
                parameter.output = true;
            } else if self.at_end() || matches!(self.peek(), "," | ")" | ";" | "AS" | "WITH" | "FOR") {
                return Ok(parameter);
            } else {
                self.skip();
            }
        }
    }

    /// Reads `IN`, `OUT` and their kin. True if the routine can set the parameter.
    fn direction(&mut self) -> bool {
        let mut output = false;
        while matches!(self.peek(), "IN" | "OUT" | "INOUT" | "VARIADIC" | "NOCOPY") && self.is_word(self.position() + 1)
        {
            output |= self.peek().ends_with("OUT");
            self.advance();
        }
        output
    }

    /// From a trigger's name to its body. `None` for a trigger on a database or a server.
    fn trigger(&mut self) -> Read<Option<Trigger>> {
        self.skip_to(&["ON"]);
        self.expect("ON")?;
        if self.eat_any(&["DATABASE", "ALL SERVER", "SCHEMA"]) {
            return Ok(None);
        }
        let mut trigger = Trigger { table: self.object()?, aliases: Vec::new(), condition: None };
        while !self.is_transact() {
            if self.eat_any(&["OLD_TABLE", "NEW_TABLE", "OLD", "NEW", "PARENT"]) {
                while self.eat_any(&["TABLE", "ROW", "AS"]) {}
                trigger.aliases.push(self.ident()?.name);
            } else if self.eat_any(&["FOLLOWS", "PRECEDES"]) {
                self.object()?;
            } else if self.eat("WHEN") {
                trigger.condition = Some(if self.is(Platform::Sqlite) { self.expr()? } else { self.operand()? });
            } else if !self.eat_any(&["REFERENCING", "FOR EACH ROW", "FOR EACH STATEMENT", "ENABLE", "DISABLE"]) {
                break;
            }
        }
        Ok(Some(trigger))
    }

    /// What follows `RETURNS`.
    fn returns(&mut self, routine: &mut Routine) -> Read<()> {
        if self.peek().starts_with('@') {
            routine.table_variable = Some(self.ident()?.name);
        }
        if self.eat("TABLE") {
            if self.at("(") {
                routine.columns = self.column_list()?.0;
            }
            return self.skip_angles();
        }
        self.eat("SETOF");
        routine.returns = Some(self.data_type()?);
        Ok(())
    }

    fn transact_routine(&mut self, routine: &mut Routine) -> Read<()> {
        if self.eat("RETURNS") {
            self.returns(routine)?;
        }
        while !self.at_end() && !matches!(self.peek(), "AS" | "BEGIN" | "RETURN") {
            if !self.eat_any(&["EXECUTE AS", "EXEC AS"]) {
                self.skip();
            }
        }
        self.eat("AS");
        if self.at("EXTERNAL NAME") {
            self.skip_statement(self.position());
        } else if routine.kind == RoutineKind::Function && self.eat("RETURN") {
            let start = self.position();
            let kind = StatementKind::Return(Some(self.returned()?));
            routine.body.push(Statement { span: self.span_from(start), kind });
        } else if routine.kind == RoutineKind::Function {
            self.statement(&mut routine.body);
        } else {
            self.rest_of_batch(&mut routine.body);
        }
        Ok(())
    }

    /// A T-SQL procedure runs to the end of its batch. Where `GO` is missing, a definition that no procedure may hold
    /// ends it too.
    fn rest_of_batch(&mut self, body: &mut Vec<Statement>) {
        loop {
            while self.eat(";") {}
            let kind = if self.at("CREATE OR ALTER") { self.ahead(3) } else { self.ahead(1) };
            if self.at("CREATE") && matches!(kind, "PROC" | "PROCEDURE" | "FUNCTION" | "VIEW" | "TRIGGER") {
                return;
            } else if self.at_end() {
                return self.grammar.ran_out.set(true);
            } else if self.at_closer() {
                self.stray_closer();
            } else {
                self.statement(body);
            }
        }
    }

    /// The clauses of a routine in any order, and its body among or after them.
    fn clauses_and_body(&mut self, start: usize, routine: &mut Routine) -> Read<bool> {
        let (mut language, mut string) = (None, None);
        let is_oracle = self.is(Platform::Oracle);
        while !self.at_end() && !self.at(";") && !self.at("CREATE") {
            let at = self.position();
            if self.eat_any(&["EXECUTE AS", "RETURNS NULL ON", "AS RESTRICTED", "RETURN SELF AS RESULT"]) {
            } else if self.eat("RETURNS") || (is_oracle && self.eat("RETURN")) {
                self.returns(routine)?;
            } else if self.eat("LANGUAGE") {
                language = Some(self.ident()?.name.text.to_uppercase());
            } else if self.eat_any(&["EXECUTE FUNCTION", "EXECUTE PROCEDURE"]) {
                let kind = self.enclosed_call()?;
                routine.body.push(Statement { span: self.span_from(at), kind });
            } else if self.at("AS") && self.string(at + 1).is_some() && !self.is(Platform::DuckDb) {
                string = Some(at + 1);
                self.seek(at + 2);
            } else if self.eat("COMPOUND TRIGGER") {
                routine.body = self.compound_trigger();
            } else if self.eat_any(&["AS", "IS", "DO"]) || self.at_unannounced_body(routine.kind) {
                routine.body = self.body(start, routine.kind)?;
                return Ok(true);
            } else {
                self.skip();
            }
        }
        let Some(string) = string else { return Ok(!is_oracle || !routine.body.is_empty()) };
        let end = self.position();
        self.seek(string);
        routine.body = self.body_in_language(language, routine.kind)?;
        self.seek(end);
        Ok(true)
    }

    fn at_unannounced_body(&self, kind: RoutineKind) -> bool {
        let word = self.peek();
        match self.dialect.platform {
            Platform::Postgres | Platform::Redshift => matches!(word, "BEGIN" | "RETURN"),
            Platform::Snowflake => false,
            Platform::Teradata if word == "(" => kind == RoutineKind::Trigger,
            Platform::MySql if matches!(word, "SET" | "WITH") => self.text(self.position() - 1) != "CHARACTER",
            _ => BODIES.has(word) || self.ahead(1) == ":",
        }
    }

    /// A body that is not in a string.
    fn body(&mut self, start: usize, kind: RoutineKind) -> Read<Vec<Statement>> {
        let (at, mut body) = (self.position(), Vec::new());
        let only = if self.is(Platform::Oracle) && matches!(self.peek(), "LANGUAGE" | "EXTERNAL") {
            self.skip_statement(start);
            return Ok(body);
        } else if self.is(Platform::Oracle) && !self.at("CALL") {
            self.block()?
        } else if kind != RoutineKind::Function && self.eat("(") {
            body = self.statements();
            return self.expect(")").map(|()| body);
        } else if kind == RoutineKind::Function && !BODIES.has(self.peek()) && self.ahead(1) != ":"
            || kind == RoutineKind::Function && matches!(self.peek(), "SELECT" | "CASE" | "IF" | "REPLACE")
        {
            self.eat("TABLE");
            let value = self.returned()?;
            self.skip_statement(start);
            StatementKind::Return(Some(value))
        } else {
            self.statement(&mut body);
            return Ok(body);
        };
        Ok(vec![Statement { span: self.span_from(at), kind: only }])
    }

    /// Oracle's declarations, and then a block for each moment: `AFTER EACH ROW IS BEGIN … END AFTER EACH ROW;`.
    fn compound_trigger(&mut self) -> Vec<Statement> {
        let mut body = Vec::new();
        while !self.at_end() && !self.at("END") {
            self.attempt(&mut body, |reader| {
                if !matches!(reader.peek(), "BEFORE" | "AFTER" | "INSTEAD") {
                    return reader.declaration();
                }
                reader.skip_to(&["IS"]);
                reader.expect("IS")?;
                let block = reader.block()?;
                reader.skip_to(&[]);
                Ok(one(block))
            });
            self.eat(";");
        }
        self.end(&[]);
        body
    }

    /// A PostgreSQL rule, which is a trigger by another name.
    pub(super) fn rule(&mut self) -> Read<Kinds> {
        let mut rule = Routine::named(RoutineKind::Trigger, self.new_name()?);
        self.skip_to(&["TO"]);
        self.expect("TO")?;
        let (table, condition) = (self.object()?, self.after_phrase("WHERE", Self::expr)?);
        rule.trigger = Some(Trigger { table, aliases: Vec::new(), condition });
        self.expect("DO")?;
        self.eat_any(&["ALSO", "INSTEAD"]);
        if !self.eat("NOTHING") {
            let outer = self.grammar.procedural.replace(true);
            let body = self.body(self.position(), RoutineKind::Trigger);
            self.grammar.procedural.set(outer);
            rule.body = body?;
        }
        Ok(one(StatementKind::CreateRoutine(Box::new(rule))))
    }

    pub(super) fn package(&mut self) -> Read<StatementKind> {
        if self.ahead(1) == "BODY" {
            self.advance();
        }
        let name = Box::new(self.new_name()?);
        self.skip_to(&["AS", "IS"]);
        self.eat_any(&["AS", "IS"]);
        let outer = self.grammar.procedural.replace(true);
        let mut body = self.declarations();
        if self.at("BEGIN") {
            self.statement(&mut body);
        } else {
            self.end(&[]);
        }
        self.grammar.procedural.set(outer);
        Ok(StatementKind::CreatePackage { name, body })
    }

    /// PostgreSQL's `DO 'code'`.
    pub(super) fn anonymous_block(&mut self) -> Read<Kinds> {
        let (start, end) = (self.position(), self.statement_end(self.position()));
        let Some(string) =
            (start..end).find(|&index| self.string(index).is_some() && self.text(index - 1) != "LANGUAGE")
        else {
            return self.quiet(start);
        };
        let language = (start..end).find(|&index| self.text(index) == "LANGUAGE").map(|index| self.text(index + 1));
        let language = language.filter(|language| !language.is_empty()).map(Str::from);
        self.seek(string);
        let body = self.body_in_language(language, RoutineKind::Procedure)?;
        self.seek(end);
        Ok(one(StatementKind::Block { body, handlers: Vec::new() }))
    }

    fn body_in_language(&mut self, language: Option<Str>, kind: RoutineKind) -> Read<Vec<Statement>> {
        match language.as_deref() {
            // The name of a Java class.
            None if self.is(Platform::Databricks) => Ok(Vec::new()),
            None | Some("SQL" | "PLPGSQL") => {
                self.body_in_string(kind == RoutineKind::Function && !self.is(Platform::Postgres))
            }
            // A function in another language is taken to compute its result from its arguments.
            Some(_) if kind == RoutineKind::Function => Ok(Vec::new()),
            Some(language) => {
                let place = self.grammar.source.code.place(self.span_of(self.position()));
                let diagnostic =
                    UNREAD_LANGUAGE.at(place, format!("This routine is written in {language}, which is not read"));
                self.grammar.diagnostics.borrow_mut().push(diagnostic);
                Ok(Vec::new())
            }
        }
    }

    /// Reads the code in the next token, a string, with spans that lead into it. `is_value` says that it may be one
    /// expression or query, which is then returned.
    pub(super) fn body_in_string(&mut self, is_value: bool) -> Read<Vec<Statement>> {
        let Some(code) = self.string(self.position()) else { return self.expected("code in a string") };
        let span = self.span_of(self.position());
        let spelling = self.spelling(span);
        let opener = match spelling.strip_prefix('$') {
            Some(rest) => rest.find('$').map_or(0, |tag| tag + 2),
            None => spelling.find(['\'', '"']).map_or(0, |prefix| prefix + 1),
        };
        let base = span.start as usize + opener;
        let mut inner = tokens::tokenize(code, base, self.dialect);
        if !spelling[opener..].starts_with(code) {
            let written = Document::new("", "", &spelling[opener..]);
            let decoded = Snippet::decoded(code, &written, 0..written.text.len());
            for token in &mut inner {
                let own = tokens::bytes(token.span).range();
                let there = decoded.place(own.start - base..own.end - base).span.range();
                token.span = tokens::located((there.start + base..there.end + base).into());
            }
        }
        let depth = self.grammar.depth.get();
        let (body, grammar) = super::read(&self.grammar.source, inner, |reader| {
            reader.grammar.depth.set(depth);
            reader.grammar.procedural.set(true);
            if !is_value || matches!(reader.peek(), "BEGIN" | "DECLARE") || reader.at_end() {
                return reader.script();
            }
            let mut body = Vec::new();
            reader.attempt(&mut body, |reader| Ok(one(StatementKind::Return(Some(reader.returned()?)))));
            body
        });
        self.grammar.diagnostics.borrow_mut().append(&mut grammar.diagnostics.borrow_mut());
        self.advance();
        Ok(body)
    }
}
