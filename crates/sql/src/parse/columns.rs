//! Lists of column definitions. Only a column's name, type and formula are read; whatever else it has is passed over.

use lineal_model::Platform;

use super::cursor::{Read, Reader};
use super::words::{TRANSACT_STATEMENTS, Words};
use crate::syntax::*;

/// What can follow a column's name where its type is left out.
static NOT_TYPES: Words = Words::new(
    "PRIMARY NOT NULL DEFAULT REFERENCES UNIQUE CHECK CONSTRAINT GENERATED COLLATE COMMENT OPTIONS FOR PATH WITH",
);

impl Reader<'_, '_> {
    /// Also gives the table that a `LIKE` in the list names.
    pub(super) fn column_list(&mut self) -> Read<(Vec<ColumnDefinition>, Option<ObjectRef>)> {
        let (mut columns, mut like) = (Vec::new(), None);
        self.enclosed(|reader| {
            if reader.eat("LIKE") {
                like = Some(reader.object()?);
            } else if !reader.at_constraint() {
                columns.push(reader.column_definition()?);
            }
            reader.skip_to(&[","]);
            Ok(())
        })?;
        Ok((columns, like))
    }

    pub(super) fn at_constraint(&self) -> bool {
        match (self.peek(), self.ahead(1)) {
            ("CONSTRAINT", _) | ("PRIMARY" | "FOREIGN", "KEY") | ("PERIOD", "FOR") | ("SUPPLEMENTAL", "LOG") => true,
            ("CHECK", "(" | "NOT") | ("EXCLUDE", "(" | "USING") | ("UNIQUE", "(" | "NULLS") => true,
            ("KEY", _) => self.is(Platform::MySql),
            ("INDEX" | "UNIQUE" | "DEFAULT", _) => self.dialect.inline_indexes,
            ("FULLTEXT" | "SPATIAL", "KEY" | "INDEX" | "(") => true,
            _ => false,
        }
    }

    /// Reads up to the comma after a column, or to the end of the list or statement.
    pub(super) fn column_definition(&mut self) -> Read<ColumnDefinition> {
        let start = self.position();
        let mut column = ColumnDefinition { name: self.ident()?, ..ColumnDefinition::default() };
        self.eat_any(&["SET DATA TYPE", "TYPE"]);
        if self.is_name(self.position()) && !NOT_TYPES.has(self.peek()) {
            column.automatic = self.is_transact() && matches!(self.peek(), "ROWVERSION" | "TIMESTAMP");
            column.data_type = Some(self.data_type()?);
        }
        while !self.at_end() && !matches!(self.peek(), "," | ")" | ";") && !self.leaves_column() {
            if self.eat_any(&["AS ROW START", "AS ROW END", "AS TRANSACTION_ID", "AS SEQUENCE_NUMBER"]) {
                column.automatic = true;
            } else if self.eat_any(&["INVISIBLE", "HIDDEN"]) {
                (column.automatic, column.invisible) = (true, true);
            } else if self.eat_any(&["AS IDENTITY", "IDENTITY"]) {
                column.automatic = self.is_transact();
            } else if self.eat_any(&["AS JSON", "ON DELETE SET", "ON UPDATE SET", "ON DELETE", "ON UPDATE"]) {
            } else if self.eat("AS") {
                column.computed = Some(self.formula()?);
            } else {
                self.skip();
            }
        }
        column.span = self.span_from(start);
        Ok(column)
    }

    /// Whether the next T-SQL statement has begun, after a column that `ALTER TABLE` adds.
    fn leaves_column(&self) -> bool {
        self.is_transact() && TRANSACT_STATEMENTS.has(self.peek()) && !self.at("WITH") && self.ahead(1) != "("
            || self.at("IF")
    }

    /// The formula of a computed column. What follows one in parentheses, such as `NOT NULL`, is no part of it.
    fn formula(&mut self) -> Read<Expr> {
        let is_whole = self.at("(") && self.is_word(self.past(self.position()));
        if is_whole { self.operand() } else { self.expr() }
    }
}
