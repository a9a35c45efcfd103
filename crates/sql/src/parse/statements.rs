//! Runs of statements: telling their kinds apart, and going on after one that cannot be read.

use lineal_model::{Diagnostic, Name, Platform, Span};
use sqlparser::parser::ParserError;

use super::cursor::{Read, Reader};
use super::words::{QUIET_STATEMENTS, Words};
use super::{MAX_DEPTH, SYNTAX, TOO_DEEP};
use crate::dialect::Procedural;
use crate::syntax::*;

static PLSQL_STATEMENTS: Words = Words::new("( SELECT UPDATE DELETE RETURN NULL COMMIT ROLLBACK RAISE EXIT CONTINUE");

/// What one statement of the text comes to: often one statement of the tree, but none if it moves no data.
pub(super) type Kinds = smallvec::SmallVec<[StatementKind; 1]>;

pub(super) fn one(kind: StatementKind) -> Kinds {
    Kinds::from_buf([kind])
}

/// The index of the token that an error is about. sqlparser gives it only in the message, as the line.
fn token_of(error: &ParserError) -> Option<usize> {
    let ParserError::ParserError(message) = error else { return None };
    message.rsplit_once(" at Line: ")?.1.split(',').next()?.parse::<usize>().ok()?.checked_sub(1)
}

impl Reader<'_, '_> {
    /// All the statements up to the last token.
    pub(super) fn script(&mut self) -> Vec<Statement> {
        let mut statements = self.statements();
        while !self.at_end() {
            self.stray_closer();
            statements.append(&mut self.statements());
        }
        statements
    }

    /// Passes over a word that ends no block. Outside T-SQL, `END` alone commits. After a fault, the block was
    /// probably lost with the statement that has been reported.
    pub(super) fn stray_closer(&mut self) {
        let start = self.position();
        if self.grammar.diagnostics.borrow().is_empty() && (self.is_transact() || !self.at("END")) {
            self.report(start, &self.expected::<()>("a statement").unwrap_err());
        }
        self.advance();
        if self.text(start) == "END" {
            self.skip_statement(start);
        }
    }

    /// Statements up to the word that ends their block.
    pub(super) fn statements(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        loop {
            while self.eat(";") {}
            if self.at_end() || self.at_closer() || (self.at(")") && self.in_routine()) {
                return statements;
            }
            self.statement(&mut statements);
        }
    }

    /// Reads one statement, or reports it and passes over it. It always moves on.
    pub(super) fn statement(&mut self, out: &mut Vec<Statement>) {
        self.attempt(out, Self::dispatch);
    }

    /// Reads a statement, or a declaration, with `read`.
    pub(super) fn attempt(&mut self, out: &mut Vec<Statement>, read: impl FnOnce(&mut Self) -> Read<Kinds>) {
        let (start, depth) = (self.position(), self.grammar.depth.get());
        if depth >= MAX_DEPTH {
            // The ends of so many blocks cannot be told apart, so the rest of the batch goes with them.
            self.report(start, &ParserError::RecursionLimitExceeded);
            return self.seek(self.token_count());
        }
        self.grammar.reset();
        self.grammar.depth.set(depth + 1);
        let result = super::with_stack(|| read(self));
        self.grammar.depth.set(depth);
        match result {
            Ok(kinds) => {
                let span = self.span_from(start);
                out.extend(kinds.into_iter().map(|kind| Statement { span, kind }));
            }
            Err(error) => {
                let (reached, error) = (self.position(), self.innermost(error));
                self.report(start, &error);
                self.seek(reached);
                if self.at_end() {
                    self.grammar.ran_out.set(true);
                }
                self.skip_statement(start);
            }
        }
        self.seek(self.position().max(start + 1));
    }

    /// When a query in a `FROM` list has a fault, sqlparser tries it as a join and reports how that failed. Reading
    /// the query on its own finds the real fault.
    fn innermost(&mut self, mut error: ParserError) -> ParserError {
        for _ in 0..8 {
            let at = token_of(&error).filter(|&at| at > 0 && self.text(at - 1) == "(" && self.text(at) == "SELECT");
            let Some(at) = at else { break };
            self.seek(at - 1);
            let Err(inner) = self.enclosed_query() else { break };
            error = inner;
        }
        error
    }

    pub(super) fn report(&self, start: usize, error: &ParserError) {
        self.grammar.diagnostics.borrow_mut().push(self.diagnose(start, error));
    }

    /// Says what is wrong with the statement at `start`, and places that at the token which was not expected.
    pub(super) fn diagnose(&self, start: usize, error: &ParserError) -> Diagnostic {
        let (code, platform) = (&self.grammar.source.code, self.dialect.platform.name());
        let (ParserError::ParserError(message) | ParserError::TokenizerError(message)) = error else {
            return TOO_DEEP
                .at(code.place(self.span_of(start)), format!("This nests more than {MAX_DEPTH} levels deep"));
        };
        let index = token_of(error).unwrap_or(self.position());
        let found = match self.spelling(self.span_of(index)).lines().next().unwrap_or_default() {
            _ if index >= self.token_count() => "the end of the text".into(),
            found => format!("`{}`", found.chars().take(40).collect::<String>()),
        };
        let message = match message.strip_prefix("Expected: ").and_then(|rest| rest.split_once(", found")) {
            Some((wanted, _)) => format!("Cannot read this as {platform}: expected {wanted}, found {found}"),
            None => format!("Cannot read this as {platform}, near {found}"),
        };
        SYNTAX.at(code.place(self.span_of(index)), message)
    }

    fn dispatch(&mut self) -> Read<Kinds> {
        let start = self.position();
        while self.label() {
            if self.is_transact() {
                return Ok(one(StatementKind::Label(Name::bare(self.spelling(self.span_of(start))))));
            }
        }
        if self.at_end() || self.at_closer() || self.at(";") {
            return Ok(Kinds::new());
        }
        if let Some(control) = self.control()? {
            return Ok(control);
        }
        let kinds = self.simple_statement()?;
        if self.at_boundary() { Ok(kinds) } else { self.expected("the end of the statement") }
    }

    /// Passes over `name:` or `<<name>>`.
    fn label(&mut self) -> bool {
        let is_labelled = || match self.dialect.procedural {
            Procedural::Transact => true,
            Procedural::Standard => matches!(self.ahead(2), "BEGIN" | "LOOP" | "WHILE" | "REPEAT" | "FOR"),
            Procedural::Sections => false,
        };
        let length = match (self.peek(), self.ahead(1)) {
            ("<<", _) => 3,
            (_, ":") if self.is_name(self.position()) && is_labelled() => 2,
            _ => 0,
        };
        self.seek(self.position() + length);
        length > 0
    }

    fn at_assignment(&self) -> bool {
        let mut at = self.position() + usize::from(self.at(":"));
        if !self.is_word(at) && !self.text(at).starts_with('$') || self.is_transact() {
            return false;
        }
        at += 1;
        while matches!(self.text(at), "." | "(" | "[") {
            at = if self.text(at) == "." { at + 2 } else { self.past(at) };
        }
        self.text(at) == ":=" || (self.text(at) == "=" && self.in_routine() && !matches!(self.peek(), "SET" | "RETURN"))
    }

    fn simple_statement(&mut self) -> Read<Kinds> {
        let start = self.position();
        if self.at_assignment() {
            return self.assignment().map(one);
        }
        // PL/SQL reserves few words, so a procedure can be named `load` or `refresh`.
        let is_callable = self.is(Platform::Oracle) && self.in_routine() && !PLSQL_STATEMENTS.has(self.peek());
        match (self.peek(), self.ahead(1)) {
            (_, "(" | "." | ";") if is_callable => self.bare_call().map(one),
            ("CREATE" | "ALTER", _)
            | ("REPLACE", "TABLE" | "VIEW" | "PROCEDURE" | "MACRO" | "FUNCTION" | "TRIGGER" | "RECURSIVE") => {
                self.definition()
            }
            ("UPDATE", "STATISTICS") | ("END", "CONVERSATION") | ("INSERT", "BULK") => self.quiet(start),
            (
                "SELECT" | "WITH" | "VALUES" | "FROM" | "TABLE" | "(" | "INSERT" | "REPLACE" | "UPDATE" | "DELETE"
                | "MERGE",
                _,
            ) => self.data_statement().map(one),
            // As Oracle's catalog gives their source, without `CREATE`.
            ("PROCEDURE" | "FUNCTION" | "PACKAGE" | "TRIGGER", _) if self.is(Platform::Oracle) => self.definition(),
            ("APPLY", "CHANGES") => self.apply_changes().map(one),
            ("CACHE", "TABLE" | "LAZY") => self.cache(),
            ("TRUNCATE", _) => self.truncate().map(one),
            ("DROP", _) => self.drop_objects(),
            ("RENAME", _) => self.rename(),
            ("USE" | "DATABASE", _) => self.use_database(),
            ("BULK" | "COPY" | "LOAD" | "UNLOAD" | "EXPORT", _) => self.transfer(),
            ("DECLARE", _) => self.declare(),
            ("LET", _) => {
                self.advance();
                self.declaration()
            }
            ("SET", _) => self.set(),
            ("OPEN", _) => self.open(),
            ("FETCH", _) => self.fetch(),
            ("EXEC" | "EXECUTE" | "CALL" | "{", _) => {
                Ok(self.execution()?.into_iter().map(|kind| self.column_renaming(&kind).unwrap_or(kind)).collect())
            }
            ("PREPARE", _) => self.prepare(),
            ("RETURN" | "PIPE", _) => self.result().map(one),
            ("PERFORM", _) => {
                self.advance();
                let query = Box::new(self.query()?);
                Ok(one(StatementKind::Evaluate(vec![self.finish(start, ExprKind::Subquery(query))])))
            }
            ("DO", _) => self.anonymous_block(),
            ("BREAK" | "CONTINUE" | "EXIT" | "LEAVE" | "ITERATE" | "GOTO" | "THROW" | "RAISE", next) if next != "." => {
                Ok(self.jump().map(StatementKind::Jump).into_iter().collect())
            }
            (word, next) if QUIET_STATEMENTS.has(word) && next != "." => self.quiet(start),
            _ => self.bare_call().map(one),
        }
    }

    /// Passes over the statement at `start`, which has no lineage.
    pub(super) fn quiet(&mut self, start: usize) -> Read<Kinds> {
        self.skip_statement(start);
        Ok(Kinds::new())
    }

    /// `None` for a `RAISE` that only prints, and for a client's own `EXIT`.
    fn jump(&mut self) -> Option<Jump> {
        let start = self.position();
        self.skip_statement(start);
        let is_alone = self.position() == start + 1 || self.text(start + 1) == ";";
        match (self.text(start), self.text(start + 1)) {
            ("RAISE", "NOTICE" | "INFO" | "LOG" | "WARNING" | "DEBUG") => None,
            ("RAISE" | "THROW", _) => Some(Jump::Raise),
            ("GOTO", _) => Some(Jump::To(Name::bare(self.spelling(self.span_of(start + 1))))),
            _ if self.in_routine() || self.is_transact() => Some(Jump::Loop { is_certain: is_alone }),
            _ => None,
        }
    }

    fn truncate(&mut self) -> Read<StatementKind> {
        let start = self.position();
        self.advance();
        while self.eat_any(&["TABLE", "IF EXISTS", "ONLY"]) {}
        let tables = self.list(Self::object)?;
        let rest = self.position();
        self.skip_statement(start);
        // Emptying some partitions leaves the other rows.
        let is_partial = (rest..self.position()).any(|index| matches!(self.text(index), "PARTITION" | "PARTITIONS"));
        Ok(StatementKind::Truncate(if is_partial { Vec::new() } else { tables }))
    }

    pub(super) fn use_database(&mut self) -> Read<Kinds> {
        let start = self.position();
        self.advance();
        let has_kind = !self.is_transact() && (self.is_word(start + 2) || self.string(start + 2).is_some()) && {
            let line = self.spelling(Span { start: self.span_of(start).end, end: self.span_of(start + 2).start });
            !line.contains('\n')
        };
        let in_catalog = self.is(Platform::Databricks);
        let is_schema = match self.peek() {
            "ROLE" | "WAREHOUSE" | "SECONDARY" if has_kind => return self.quiet(start),
            "SCHEMA" | "NAMESPACE" if has_kind => true,
            "CATALOG" if has_kind => false,
            _ => in_catalog,
        };
        if has_kind && matches!(self.peek(), "SCHEMA" | "NAMESPACE" | "CATALOG" | "DATABASE") {
            self.advance();
        }
        let name = self.object()?.name;
        self.skip_statement(start);
        let (database, schema) = match (name.schema, Some(name.name).filter(|name| !name.text.is_empty())) {
            (None, own) if !is_schema => (own, None),
            (database, own) => (database, own),
        };
        Ok(one(StatementKind::Use { database, schema }))
    }

    /// The schema that `SET search_path` or `SET CURRENT_SCHEMA` names first.
    pub(super) fn use_schema(&mut self, start: usize) -> Read<Kinds> {
        self.eat_any(&["=", "TO"]);
        let names = self.list(Self::ident).unwrap_or_default();
        let mut names = names.iter().flat_map(|ident| {
            ident.name.text.split(',').map(|text| Name { text: text.trim().into(), quoted: ident.name.quoted })
        });
        let schema = names.find(|name| !matches!(&*name.text.to_lowercase(), "" | "$user" | "pg_catalog" | "default"));
        self.skip_statement(start);
        Ok(schema.map(|schema| StatementKind::Use { database: None, schema: Some(schema) }).into_iter().collect())
    }
}
