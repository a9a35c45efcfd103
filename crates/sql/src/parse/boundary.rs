//! Where a statement ends, found without understanding it. This is how one is passed over, or given up.

use super::cursor::Reader;
use super::words::{TRANSACT_STATEMENTS, Words};

/// What ends a block, or a branch of one.
static CLOSERS: Words = Words::new("END ELSE ELSIF ELSEIF WHEN EXCEPTION UNTIL");
/// What is taken to start a statement although the one before it lacks its semicolon.
static SURE_STARTS: Words = Words::new("CREATE INSERT UPDATE DELETE MERGE DROP ALTER SELECT GRANT TRUNCATE WITH");

impl Reader<'_, '_> {
    pub(super) fn at_closer(&self) -> bool {
        if self.is_transact() {
            matches!(self.peek(), "END" | "ELSE") && self.ahead(1) != "CONVERSATION"
        } else {
            CLOSERS.has(self.peek())
        }
    }

    /// Whether what comes next may follow a whole statement.
    pub(super) fn at_boundary(&self) -> bool {
        let word = self.peek();
        if self.at_end() || word == ";" || self.at_closer() {
            true
        } else if self.is_transact() {
            TRANSACT_STATEMENTS.has(word)
                || self.ahead(1) == ":"
                || (word == "(" && self.at_query())
                || (matches!(word, "ENABLE" | "DISABLE") && self.ahead(1) == "TRIGGER")
        } else {
            SURE_STARTS.has(word)
                || matches!(word, "EXEC" | "EXECUTE" | "CALL" | "BEGIN" | "COMMIT")
                || self.at(")") && self.in_routine()
        }
    }

    /// Whether the `WITH` at `index` starts a list of CTEs.
    pub(super) fn is_cte(&self, index: usize) -> bool {
        let name = index + 1 + usize::from(self.text(index + 1) == "RECURSIVE");
        let after = if self.text(name + 1) == "(" { self.past(name + 1) } else { name + 1 };
        self.is_word(name) && self.text(after) == "AS" && matches!(self.text(after + 1), "(" | "MATERIALIZED" | "NOT")
    }

    /// The index after the statement that starts at `start`, which is that of its semicolon if it has one.
    pub(super) fn statement_end(&self, start: usize) -> usize {
        if self.is_transact() {
            return self.transact_end(start);
        }
        let lists_actions = matches!(
            self.text(start),
            "GRANT" | "REVOKE" | "SHOW" | "EXPLAIN" | "AUDIT" | "NOAUDIT" | "ALTER" | "DENY"
        );
        let mut at = self.past(start);
        while at < self.token_count() && self.text(at) != ";" && (lists_actions || self.text(at) != "CREATE") {
            at = self.past(at);
        }
        at
    }

    /// A T-SQL statement ends at the next statement's keyword, unless that keyword is a part of it.
    fn transact_end(&self, start: usize) -> usize {
        let mut kind = self.text(start);
        // Whether the statement still lacks its source, its `SET`, or the end of its privileges.
        let mut waits = matches!(kind, "INSERT" | "UPDATE" | "WITH" | "GRANT" | "DENY" | "REVOKE");
        let (mut at, mut cases) = (self.past(start), 0);
        while at < self.token_count() {
            let (before, word, next) = (self.text(at - 1), self.text(at), self.text(at + 1));
            let is_part = match (kind, word) {
                (_, ";") => false,
                ("GRANT" | "DENY" | "REVOKE", _) if waits => {
                    waits = !matches!(word, "TO" | "FROM");
                    true
                }
                ("BEGIN" | "COMMIT" | "SET" | "DROP" | "TRUNCATE", "(") if self.is_word(at - 1) => !self.is_query(at),
                (_, "CASE") => {
                    cases += 1;
                    true
                }
                (_, "END" | "ELSE") if cases > 0 => {
                    cases -= usize::from(word == "END");
                    true
                }
                ("WITH", "SELECT" | "INSERT" | "UPDATE" | "DELETE" | "MERGE") => {
                    (kind, waits) = (word, matches!(word, "INSERT" | "UPDATE"));
                    true
                }
                ("INSERT", "SELECT" | "EXEC" | "EXECUTE" | "VALUES") | ("UPDATE", "SET" | "STATISTICS") if waits => {
                    waits = false;
                    true
                }
                (_, "WITH") if matches!(before, "AS" | "FOR") => {
                    kind = "WITH";
                    true
                }
                (_, "WITH") => !self.is_cte(at),
                (_, "SELECT") => matches!(before, "UNION" | "ALL" | "EXCEPT" | "INTERSECT" | "AS" | "FOR"),
                (_, "INSERT" | "UPDATE" | "DELETE") => {
                    matches!(before, "THEN" | "BULK" | "AFTER" | "BEFORE" | "START")
                        || (kind != "SET" && before == "ON")
                        || (word == "UPDATE" && next == "(")
                }
                (_, "SET") => matches!(before, "UPDATE" | "DELETE"),
                (_, "IF") => next == "EXISTS" && self.text(at + 2) != "(" || kind == "CREATE" && before == "TABLE",
                (_, "MERGE") => next == "RANGE",
                (_, "FETCH") => matches!(before, "ROW" | "ROWS"),
                ("ALTER", "DROP" | "ALTER") => matches!(next, "COLUMN" | "CONSTRAINT" | "MEMBER" | "PERIOD"),
                (_, "ALTER") => before == "OR",
                _ => !(TRANSACT_STATEMENTS.has(word) || next == ":" && self.is_word(at)),
            };
            if !is_part {
                break;
            }
            at = self.past(at);
        }
        at
    }

    /// Passes over what is left of the statement that starts at `start`.
    pub(super) fn skip_statement(&mut self, start: usize) {
        self.seek(self.statement_end(start).max(self.position()));
    }
}
