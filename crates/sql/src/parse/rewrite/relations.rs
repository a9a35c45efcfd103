//! Rewrites of what a query reads from.
//!
//! sqlparser has no hook for a kind of table, but it asks for an expression inside `TABLE(…)`. So each kind that it
//! lacks is wrapped in that, behind a mark which sends it to [`crate::parse::special_relations`].

use lineal_model::Platform;
use sqlparser::tokenizer::Token;

use super::Rewriter;
use crate::parse::tokens::{RELATION, plain_name};
use crate::parse::words::Words;

impl Rewriter {
    pub(super) fn relation(&mut self, at: usize) {
        let (before, next) = (self.before(at), self.text(at + 1));
        let is_table = || matches!(before, "FROM" | "JOIN" | "USING" | "LATERAL");
        match self.text(at) {
            "TABLESAMPLE" | "SAMPLE"
                if !matches!(before, "," | "(" | "SELECT" | "FROM" | "JOIN" | "INTO" | "TABLE") =>
            {
                self.sample(at);
            }
            "OPENJSON" | "OPENXML" | "OPENQUERY" | "OPENROWSET" | "OPENDATASOURCE" | "JSON_TABLE" | "XMLTABLE"
            | "CHANGETABLE" | "CONTAINSTABLE" | "FREETEXTTABLE"
                if next == "(" =>
            {
                self.table_function(at)
            }
            "PREDICT" if next == "(" && is_table() => self.table_function(at),
            "ROWS"
                if next == "FROM"
                    && self.text(at + 2) == "("
                    && self.text(at + 4) == "("
                    && self.text(at + 3) != "SELECT" =>
            {
                // Any item may use those before it.
                if before == "LATERAL" {
                    self.remove(at - 1, at);
                }
                self.wrap(at, self.past(at + 2))
            }
            "PIVOT" | "UNPIVOT" | "MATCH_RECOGNIZE" => self.reshaping(at),
            // T-SQL reads the `OUTPUT` of a write as a table.
            "FROM" if next == "(" && matches!(self.text(at + 2), "MERGE" | "UPDATE" | "DELETE" | "INSERT") => {
                self.wrap(at + 1, self.past(at + 1));
            }
            // A function that takes a table or a model.
            "FROM" | "JOIN" if self.dialect.from_first && self.takes_table(at + 1) => {
                self.wrap(at + 1, self.past_value(at + 1))
            }
            // Unlike a cross join, sqlparser lets it have no `ON` of an earlier join after it.
            "APPLY" if matches!(before, "CROSS" | "OUTER") => {
                self.replace(at - 1, "CROSS");
                self.replace(at, "JOIN");
            }
            "LATERAL" if next == "VIEW" => self.lateral_view(at),
            _ => {}
        }
    }

    fn wrap(&mut self, start: usize, end: usize) {
        self.insert_words(start, "TABLE");
        self.insert(start, start, Token::LParen);
        self.insert(start, start, RELATION);
        self.insert(end, end - 1, Token::RParen);
    }

    fn takes_table(&self, name: usize) -> bool {
        let mut open = name + 1;
        while self.text(open) == "." {
            open += 2;
        }
        let first = self.find(open + 1, |word| matches!(word, "TABLE" | "MODEL"));
        self.is_word(name) && self.text(open) == "(" && first + 1 < self.past(open) && self.is_word(first + 1)
    }

    fn table_function(&mut self, at: usize) {
        let mut end = self.past(at + 1);
        let has_columns = self.text(end) == "WITH" && (self.text(end + 1) == "(" || self.text(at) == "OPENXML");
        if has_columns || self.text(end) == "." {
            end = self.past_value(end + 1);
        }
        match self.before(at) {
            "(" if self.text(at.wrapping_sub(2)) == "TABLE" => return self.insert(at, at, RELATION),
            "LATERAL" => self.remove(at - 1, at),
            _ => {}
        }
        self.wrap(at, end);
    }

    /// A clause such as `PIVOT (…)` becomes a join, whose left side is then taken as its input. DuckDB's statements
    /// of those names become a query.
    fn reshaping(&mut self, at: usize) {
        let open = at + if self.text(at + 2) == "NULLS" { 3 } else { 1 + usize::from(self.text(at + 1) == "XML") };
        let is_clause = self.text(open) == "(" && !matches!(self.text(open + 1), "SELECT" | "FROM" | "WITH" | "VALUES");
        if is_clause && !matches!(self.before(at), "," | "WITH" | "TABLE" | "INTO" | "VIEW") {
            let end = self.past(open);
            if self.text(at) == "MATCH_RECOGNIZE" {
                self.remove_pattern_variables(open, end);
            }
            self.insert_words(at, "CROSS JOIN");
            return self.wrap(at, end);
        }
        let is_statement = self.dialect.platform == Platform::DuckDb
            && (self.is_word(at + 1) || self.text(at + 1) == "(" || self.is_string(at + 1));
        if is_statement && (at == 0 || matches!(self.before(at), ";" | "(" | ")" | "AS")) && self.text(at + 1) != "FROM"
        {
            self.insert_words(at, "SELECT * FROM");
            self.wrap(at, self.find(at, |word| matches!(word, "ORDER" | "LIMIT")));
        }
    }

    /// In `MATCH_RECOGNIZE`, `up.price` is the column `price` of some of the rows.
    fn remove_pattern_variables(&mut self, open: usize, end: usize) {
        for dot in open..end {
            if self.text(dot) == "." {
                self.remove(dot - 1, dot + 1);
            }
        }
    }

    /// `LATERAL VIEW f(x) t AS a, b` is `CROSS JOIN f(x) t (a, b)`.
    fn lateral_view(&mut self, at: usize) {
        static ENDS: Words =
            Words::new("WHERE GROUP HAVING LATERAL ORDER LIMIT UNION JOIN LEFT INNER CROSS INSERT SELECT");
        let call = at + 2 + usize::from(self.text(at + 2) == "OUTER");
        let mut column = self.past_value(call);
        self.remove(at, call);
        self.insert_words(at, "CROSS JOIN");
        if self.text(column) == "AS" {
            self.insert(column, at, plain_name(String::new()));
        } else {
            column += 1;
        }
        if self.text(column) == "AS" {
            self.remove(column, column + 1);
            column += 1;
        }
        if self.is_word(column) && !ENDS.has(self.text(column)) {
            self.insert(column, column, Token::LParen);
            while self.text(column + 1) == "," {
                column += 2;
            }
            self.insert(column + 1, column, Token::RParen);
        }
    }

    /// `TABLESAMPLE SYSTEM (10) REPEATABLE (1)`, `SAMPLE 10`, `USING SAMPLE 10%`.
    fn sample(&mut self, at: usize) {
        let is_method =
            matches!(self.text(at + 1), "SYSTEM" | "BERNOULLI" | "BLOCK" | "ROW" | "RESERVOIR" | "SYSTEM_ROWS");
        let size = at + 1 + usize::from(is_method);
        let amount = size + usize::from(self.text(size) == "(");
        if !self.is_number(amount) && !self.text(amount).starts_with('$') && self.text(at) == "SAMPLE" {
            return self.hide(at);
        }
        let mut end = self.past(size);
        while self.dialect.platform == Platform::Teradata && self.text(end) == "," && self.is_number(end + 1) {
            end += 2;
        }
        end += usize::from(matches!(self.text(end), "%" | "PERCENT" | "ROWS"));
        if matches!(self.text(end), "REPEATABLE" | "SEED" | "(") {
            end = self.past_value(end);
        }
        self.remove(at - usize::from(self.before(at) == "USING"), end);
    }
}
