//! Blocks, branches and loops.

use lineal_model::Platform;

use super::cursor::{Read, Reader};
use super::statements::{Kinds, one};
use super::words::Words;
use crate::dialect::Procedural;
use crate::syntax::*;

/// What follows a `BEGIN` that opens no block.
static TRANSACTIONS: Words =
    Words::new("TRAN TRANSACTION WORK DISTRIBUTED DIALOG CONVERSATION ISOLATION READ DEFERRED IMMEDIATE EXCLUSIVE");

impl Reader<'_, '_> {
    /// Reads the statement that comes next, if it is one that holds others.
    pub(super) fn control(&mut self) -> Read<Option<Kinds>> {
        let start = self.position();
        let read: fn(&mut Self) -> Read<StatementKind> = match self.peek() {
            "BEGIN" if self.at_transaction() => return self.quiet(start).map(Some),
            "BEGIN" if self.is_transact() => Self::transact_block,
            "IF" if self.is_transact() => Self::transact_if,
            "WHILE" if self.is_transact() => Self::transact_while,
            _ if self.is_transact() => return Ok(None),
            "BEGIN" => Self::block,
            "DECLARE" if self.has_sections() => Self::block,
            "IF" | "CASE" => Self::branches,
            "WHILE" | "LOOP" | "REPEAT" => Self::plain_loop,
            "FOR" | "FOREACH" | "FORALL" => Self::for_loop,
            _ => return Ok(None),
        };
        let outer = self.grammar.procedural.replace(true);
        let kind = read(self);
        self.grammar.procedural.set(outer);
        kind.map(one).map(Some)
    }

    /// Outside a routine, PostgreSQL's `DECLARE` is a statement that makes a cursor.
    fn has_sections(&self) -> bool {
        self.dialect.procedural == Procedural::Sections && (self.in_routine() || !self.dialect.selects_into_table)
    }

    fn at_transaction(&self) -> bool {
        let alone = self.ahead(1) == ";" || self.position() + 1 >= self.token_count();
        let is_named = self.is(Platform::Snowflake) && self.ahead(1) == "NAME" && self.ahead(2) != ":=";
        TRANSACTIONS.has(self.ahead(1)) || is_named || (alone && !self.is_transact())
    }

    /// Reads `END` and the words that may follow it. A block that lacks it is reported, and kept.
    pub(super) fn end(&mut self, words: &[&str]) {
        if self.eat("END") {
            self.eat_any(words);
            let is_last = self.ahead(1) == ";" || self.position() + 1 == self.token_count();
            if !self.is_transact() && self.is_name(self.position()) && is_last && !self.at_closer() {
                self.advance();
            }
            return;
        }
        let is_reported = self.at_end() && self.grammar.ran_out.replace(true);
        if !is_reported && self.grammar.diagnostics.borrow().is_empty() {
            self.report(self.position(), &self.expected::<()>("END").unwrap_err());
        }
    }

    /// A condition, and the word after it. One that cannot be read is reported, and the statements under it are kept.
    fn condition(&mut self, then: &[&str]) -> Expr {
        let start = self.position();
        self.grammar.reset();
        let condition = self.expr().and_then(|condition| match self.eat_any(then) || then.is_empty() {
            true => Ok(condition),
            false => self.expected(then[0]),
        });
        condition.unwrap_or_else(|error| {
            self.report(start, &error);
            self.seek(start);
            if self.is_transact() {
                self.skip_statement(start - 1);
            } else {
                self.skip_to(then);
                self.eat_any(then);
            }
            self.finish(start, ExprKind::Constant)
        })
    }

    /// The one statement that T-SQL's `IF`, `ELSE` and `WHILE` govern.
    fn governed(&mut self) -> Vec<Statement> {
        let mut body = Vec::new();
        while self.eat(";") {}
        if !self.at_closer() && !self.at_end() {
            self.statement(&mut body);
        }
        body
    }

    fn transact_block(&mut self) -> Read<StatementKind> {
        self.advance();
        let tries = self.eat("TRY");
        if self.eat("ATOMIC WITH") {
            self.skip_parentheses();
        }
        self.eat("CATCH");
        let (body, mut handlers) = (self.statements(), Vec::new());
        self.end(&["TRY", "CATCH"]);
        while tries && self.eat(";") {}
        if tries && self.eat("BEGIN CATCH") {
            handlers.push(self.statements());
            self.end(&["CATCH"]);
        }
        Ok(StatementKind::Block { body, handlers })
    }

    fn transact_if(&mut self) -> Read<StatementKind> {
        let mut branches = Vec::new();
        while self.eat("IF") {
            branches.push((self.condition(&[]), self.governed()));
            if !self.eat_any(&["ELSE", "; ELSE"]) {
                // The next piece may start with `ELSE`.
                if self.position() + 1 >= self.token_count() {
                    self.grammar.ran_out.set(true);
                }
                return Ok(StatementKind::If { branches, otherwise: Vec::new() });
            }
        }
        Ok(StatementKind::If { branches, otherwise: self.governed() })
    }

    fn transact_while(&mut self) -> Read<StatementKind> {
        self.advance();
        Ok(StatementKind::Loop { condition: Some(self.condition(&[])), body: self.governed() })
    }

    /// `[DECLARE …] BEGIN … [EXCEPTION …] END`.
    pub(super) fn block(&mut self) -> Read<StatementKind> {
        let mut body = if self.at("BEGIN") { Vec::new() } else { self.declarations() };
        let mut handlers = Vec::new();
        if self.eat("BEGIN") {
            self.eat_any(&["NOT ATOMIC", "ATOMIC"]);
        }
        for statement in self.statements() {
            match statement.kind {
                // What `DECLARE … HANDLER` gives.
                StatementKind::Block { body, handlers: own } if body.is_empty() => handlers.extend(own),
                _ => body.push(statement),
            }
        }
        if self.eat("EXCEPTION") {
            while self.eat("WHEN") {
                self.skip_to(&["THEN"]);
                self.eat("THEN");
                handlers.push(self.statements());
            }
        }
        self.end(&[]);
        Ok(StatementKind::Block { body, handlers })
    }

    /// `IF … END IF`, and the `CASE` statement.
    fn branches(&mut self) -> Read<StatementKind> {
        let (mut branches, mut subject) = (Vec::new(), None);
        if self.eat("IF") {
            branches.push((self.condition(&["THEN"]), self.statements()));
            while self.eat_any(&["ELSIF", "ELSEIF"]) {
                branches.push((self.condition(&["THEN"]), self.statements()));
            }
        } else {
            self.advance();
            if !self.at("WHEN") {
                subject = Some(self.condition(&[]));
            }
            while self.eat("WHEN") {
                let start = self.position();
                let mut tests: Vec<Expr> = subject.iter().cloned().collect();
                loop {
                    tests.push(self.condition(&["THEN", ","]));
                    if self.text(self.position() - 1) != "," {
                        break;
                    }
                }
                branches.push((self.finish(start, ExprKind::Operation(tests)), self.statements()));
            }
        }
        let otherwise = if self.eat("ELSE") { self.statements() } else { Vec::new() };
        self.end(&["IF", "CASE"]);
        Ok(StatementKind::If { branches, otherwise })
    }

    fn plain_loop(&mut self) -> Read<StatementKind> {
        let is_while = self.at("WHILE");
        self.advance();
        let mut condition = is_while.then(|| self.condition(&["LOOP", "DO"]));
        let body = self.statements();
        if self.eat("UNTIL") {
            condition = Some(self.condition(&[]));
        }
        self.end(&["LOOP", "WHILE", "REPEAT"]);
        Ok(StatementKind::Loop { condition, body })
    }

    fn for_loop(&mut self) -> Read<StatementKind> {
        let (start, is_bulk) = (self.position(), self.at("FORALL"));
        let head = self.loop_head();
        if let Err(error) = &head {
            self.report(start, error);
            self.seek(start);
        }
        let mut body = Vec::new();
        if is_bulk {
            self.skip_to(&["INSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE"]);
            self.statement(&mut body);
        } else {
            self.skip_to(&["LOOP", "DO"]);
            self.eat_any(&["LOOP", "DO"]);
            body = self.statements();
            self.end(&["LOOP", "FOR"]);
        }
        let first = match head {
            Ok(LoopHead::Rows(variables, rows)) => return Ok(StatementKind::ForEach { variables, rows, body }),
            Ok(LoopHead::Counter(name)) => {
                StatementKind::Declare { name, data_type: None, table_type: None, value: None }
            }
            Ok(LoopHead::Elements(targets, value)) => StatementKind::Assign { targets, value },
            Err(_) => return Ok(StatementKind::Loop { condition: None, body }),
        };
        body.insert(0, Statement { span: self.span_of(start), kind: first });
        Ok(StatementKind::Loop { condition: None, body })
    }

    fn loop_head(&mut self) -> Read<LoopHead> {
        let is_bulk = self.at("FORALL");
        self.advance();
        // The standard lets the row go without a name, and its columns stand for themselves.
        let mut names = if self.at_query() { vec![Ident::default()] } else { self.list(Self::ident)? };
        let variables = names.iter().map(|ident| Path::from_elem(ident.name.clone(), 1)).collect();
        if self.eat("SLICE") {
            self.advance();
        }
        if self.eat("IN ARRAY") {
            let start = self.position();
            let array = Box::new(self.expr()?);
            return Ok(LoopHead::Elements(variables, self.finish(start, ExprKind::Element(array, Vec::new()))));
        }
        if self.eat_any(&["IN", "AS"]) && self.ahead(1) == "CURSOR" {
            self.seek(self.position() + 3);
        }
        let start = self.position();
        if self.at_query() || matches!(self.peek(), "EXECUTE" | "INSERT" | "UPDATE" | "DELETE") {
            return Ok(LoopHead::Rows(variables, self.rows()?));
        }
        if !is_bulk
            && let Ok(mut path) = self.path()
            && matches!(
                self.text(if self.at("(") { self.past(self.position()) } else { self.position() }),
                "LOOP" | "DO"
            )
        {
            let arguments = self.routine_arguments()?;
            return Ok(LoopHead::Rows(variables, Rows::Cursor { name: path.pop().unwrap_or_default(), arguments }));
        }
        self.seek(start);
        Ok(LoopHead::Counter(names.remove(0)))
    }
}

/// What a `FOR` goes over.
enum LoopHead {
    Rows(Vec<Path>, Rows),
    Elements(Vec<Path>, Expr),
    Counter(Ident),
}
