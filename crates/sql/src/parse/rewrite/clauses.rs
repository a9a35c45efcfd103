//! Rewrites of a query's clauses.

use lineal_model::Platform;
use sqlparser::tokenizer::Token;

use super::Rewriter;
use crate::parse::tokens::partners;
use crate::parse::words::{TRANSACT_STATEMENTS, Words};

static XML_OPTIONS: Words = Words::new(
    ", RAW AUTO PATH EXPLICIT TYPE ROOT ELEMENTS XSINIL ABSENT BINARY BASE64 XMLDATA XMLSCHEMA INCLUDE_NULL_VALUES \
     WITHOUT_ARRAY_WRAPPER",
);
static SET_OPERATORS: Words = Words::new("UNION EXCEPT INTERSECT MINUS");

impl Rewriter {
    pub(super) fn clause(&mut self, at: usize) {
        let (before, next) = (self.before(at), self.text(at + 1));
        match self.text(at) {
            "FETCH" => self.fetch(at),
            "FOR" if before != "PERIOD" => self.for_clause(at),
            // The isolation level of DB2, whose SQL is often sent through `OPENQUERY`.
            "WITH"
                if matches!(next, "UR" | "CS" | "NC")
                    && matches!(self.text(at + 2), "" | ";")
                    && !self.is_word(at + 2) =>
            {
                self.remove(at, at + 2)
            }
            "TOP" if matches!(next, "?" | ":") || next.starts_with('@') || self.is_number(at + 1) => {
                self.insert(at + 1, at, Token::LParen);
                self.insert(at + 2 + usize::from(self.text(at + 1) == ":"), at, Token::RParen);
            }
            // sqlparser takes these parentheses for its own, which a subquery then lacks.
            "TOP" if next == "(" && self.text(at + 2) == "SELECT" => {
                self.insert(at + 1, at, Token::LParen);
                self.insert(self.past(at + 1), at, Token::RParen);
            }
            "TOP" if next != "(" => self.hide(at),
            "ON" if matches!(next, "CONFLICT" | "DUPLICATE" | "COMMIT") && self.text(at + 2) != "." => self.hide(at),
            "WITH" if matches!(next, "ROLLUP" | "CUBE") && !matches!(self.text(at + 2), "AS" | "(") => {
                self.remove(at, at + 2)
            }
            "PERFORM" if self.dialect.dollar_strings && matches!(before, ";" | "BEGIN" | "THEN" | "ELSE" | "LOOP") => {
                self.insert_words(at + 1, "SELECT");
            }
            "INTO" if next == "STRICT" => self.remove(at + 1, at + 2),
            "BULK" if next == "COLLECT" => self.remove(at, at + 2),
            "FROM" if self.dialect.from_first => self.leading_from(at),
            "UNION" | "EXCEPT" | "INTERSECT" if self.dialect.platform == Platform::BigQuery => self.set_by_name(at),
            _ => {}
        }
    }

    /// BigQuery's `FULL OUTER UNION ALL STRICT CORRESPONDING BY (…)` is `UNION ALL BY NAME`.
    fn set_by_name(&mut self, at: usize) {
        let modes = (0..at).rev().take_while(|&index| matches!(self.text(index), "INNER" | "LEFT" | "FULL" | "OUTER"));
        self.remove(at - modes.count(), at);
        let word = at + 2 + usize::from(self.text(at + 2) == "STRICT");
        if self.text(word) == "CORRESPONDING" {
            self.insert_words(word, "BY NAME");
            self.remove(at + 2, if self.text(word + 1) == "BY" { self.past(word + 2) } else { word + 1 });
        } else if self.text(at + 3) == "NAME" && self.text(at + 4) == "ON" {
            self.remove(at + 4, self.past(at + 5));
        }
    }

    /// Puts each query's clauses in the standard's order, in the dialects that take them in others.
    pub(super) fn order_clauses(&mut self) {
        let order: fn(&mut Self, usize) = match self.dialect.platform {
            Platform::Teradata | Platform::Oracle | Platform::Databricks => Self::order_filters,
            Platform::Postgres | Platform::Redshift => Self::order_into,
            _ => return,
        };
        for at in 0..self.tokens.len() {
            if matches!(self.text(at), "SELECT" | "SEL") {
                order(self, at);
            }
        }
    }

    /// PL/pgSQL's `SELECT INTO a, b x, y FROM …`.
    fn order_into(&mut self, select: usize) {
        if self.text(select + 1) != "INTO" {
            return;
        }
        let mut items = select + 3 + usize::from(self.text(select + 2) == "STRICT");
        while matches!(self.text(items), "," | ".") {
            items += 2;
        }
        let end = self.find(items, |word| matches!(word, "FROM" | "WHERE" | "SELECT"));
        if end <= self.tokens.len() {
            self.rearrange(select + 1, vec![items..end, select + 1..items]);
        }
    }

    fn order_filters(&mut self, select: usize) {
        const ORDER: [&str; 9] =
            ["WHERE", "START", "CONNECT", "GROUP", "CLUSTER", "DISTRIBUTE", "SORT", "HAVING", "QUALIFY"];
        let ends = |word: &str| {
            SET_OPERATORS.has(word)
                || matches!(word, "SELECT" | "SEL" | "ORDER" | "LIMIT" | "INSERT" | "LOOP" | "FOR" | "FETCH")
        };
        let mut end = self.find(select + 1, ends);
        let (mut clauses, mut at) = (Vec::new(), select);
        while at < end {
            let rank = ORDER.iter().position(|&word| word == self.text(at));
            let is_whole = matches!(rank, Some(0 | 7 | 8)) || matches!(self.text(at + 1), "BY" | "WITH");
            match self.text(at) {
                _ if self.before(at) == "." => {}
                "WITH" if self.before(at) != "START" && !matches!(self.text(at + 1), "TIES" | "ROLLUP" | "CUBE") => {
                    end = at
                }
                _ => clauses.extend(rank.filter(|_| is_whole).map(|rank| (rank, at))),
            }
            at = self.past(at);
        }
        if !clauses.is_sorted() {
            let ends = clauses.iter().skip(1).map(|&(_, start)| start).chain([end]);
            let mut ranges: Vec<_> = clauses.iter().zip(ends).map(|(&(rank, start), end)| (rank, start..end)).collect();
            ranges.sort_by_key(|&(rank, _)| rank);
            self.rearrange(clauses[0].1, ranges.into_iter().map(|(_, range)| range).collect());
        }
    }

    /// Lays out `ranges`, which together make one run of tokens from `start`, in their order.
    fn rearrange(&mut self, start: usize, ranges: Vec<std::ops::Range<usize>>) {
        let moved: Vec<_> = ranges.into_iter().flat_map(|range| &self.tokens[range]).cloned().collect();
        for (offset, partner) in partners(&moved).into_iter().enumerate() {
            self.partners[start + offset] = start as u32 + partner;
        }
        self.tokens[start..start + moved.len()].clone_from_slice(&moved);
    }

    /// `FETCH FIRST n ROWS ONLY` loses its count, which sqlparser wants to be a literal. A cursor's `FETCH` is hidden.
    fn fetch(&mut self, at: usize) {
        let rows = (at + 2..at + 14).find(|&index| matches!(self.text(index), "ROW" | "ROWS" | "FROM" | "INTO" | ";"));
        match rows.filter(|&rows| self.text(rows).starts_with("ROW")) {
            Some(rows) => self.remove(at + 1, rows),
            None => self.hide(at),
        }
    }

    fn for_clause(&mut self, at: usize) {
        let end = match (self.text(at + 1), self.text(at + 2)) {
            ("XML" | "JSON", mode) if XML_OPTIONS.has(mode) => {
                let end = self.find(at + 2, |word| word != "(" && !XML_OPTIONS.has(word));
                self.replace(at + 2, "AUTO");
                return self.remove(at + 3, end);
            }
            ("SYSTEM_TIME", "ALL") => at + 3,
            ("SYSTEM_TIME", "FROM" | "BETWEEN") => self.past_value(self.past_value(at + 3) + 1),
            ("SYSTEM_TIME", _) => self.past_value(at + 4),
            ("SYSTEM", "TIME") => self.past_value(at + 5),
            ("READ" | "FETCH", "ONLY") => at + 3,
            ("BROWSE", _) => at + 2,
            ("UPDATE" | "SHARE", _) if !matches!(self.text(at + 2), "AS" | "," | "NOT" | "USING" | "TO") => {
                self.past_lock(at + 2)
            }
            ("KEY", "SHARE") => self.past_lock(at + 3),
            ("NO", "KEY") => self.past_lock(at + 4),
            _ => return,
        };
        self.remove(at, end);
    }

    /// The index after the `OF a, b NOWAIT` of a locking clause.
    fn past_lock(&self, mut index: usize) -> usize {
        if self.text(index) == "OF" {
            while matches!(self.text(index), "OF" | ",") {
                index = self.past_value(index + 1);
            }
        }
        match self.text(index) {
            "NOWAIT" => index + 1,
            "SKIP" | "WAIT" => index + 2,
            _ => index,
        }
    }

    /// sqlparser takes no further clause after a `FROM` that stands first, unless a `SELECT` follows.
    fn leading_from(&mut self, at: usize) {
        let mut earlier = at;
        while let Some(before) = earlier.checked_sub(1).filter(|&before| !matches!(self.text(before), "(" | ";")) {
            match self.text(before) {
                "SELECT" | "DELETE" | "UPDATE" | "COPY" | "FROM" | "LOAD" | "FETCH" => return,
                "WITH" | "INSERT" | "AS" | "UNION" | "EXCEPT" | "INTERSECT" if self.is_query_start(before) => break,
                _ => earlier = before.min(self.partners[before] as usize),
            }
            if earlier == 0 || matches!(self.text(earlier - 1), "(" | ";") {
                return;
            }
        }
        let next = self.find(at + 1, |word| SET_OPERATORS.has(word) || matches!(word, "SELECT" | "INSERT" | "|>"));
        if !matches!(self.text(next), "SELECT" | "INSERT") && self.text(at.wrapping_sub(2)) != "TRIM" {
            self.insert_words(at, "SELECT *");
        }
    }

    /// Whether a query can follow the word at `index`, which is not so of an alias's `AS` or a star's `EXCEPT`.
    fn is_query_start(&self, index: usize) -> bool {
        match self.text(index) {
            "AS" => self.text(index + 1) == "FROM",
            "EXCEPT" => self.text(index + 1) != "(",
            _ => true,
        }
    }

    /// In a select list, `alias = value` and `@x += value` would be read as comparisons, and DuckDB's
    /// `alias: value` not at all.
    pub(super) fn mark_aliases(&mut self, select: usize, sign: &str) {
        let mut item = select + 1 + usize::from(matches!(self.text(select + 1), "DISTINCT" | "ALL"));
        if self.text(item) == "TOP" {
            item = self.past(item + 1);
            item += usize::from(self.text(item) == "PERCENT");
            item += if self.text(item) == "WITH" { 2 } else { 0 };
        }
        loop {
            if self.text(item).starts_with('@') && !self.is_word(item + 1) && self.text(item + 2) == "=" {
                self.remove(item + 2, item + 3);
                self.tokens[item + 1].token = Token::Assignment;
            } else if self.text(item + 1) == sign && (self.is_word(item) || self.is_string(item)) {
                self.tokens[item + 1].token = Token::Assignment;
                self.hide(item);
            }
            let ends = |word: &str| match word {
                "," | "FROM" | "INTO" | "WHERE" | "ORDER" | "GROUP" | "OUTPUT" => true,
                "END" | "ELSE" => false,
                word => TRANSACT_STATEMENTS.has(word),
            };
            item = self.find(item, ends) + 1;
            if self.before(item) != "," {
                return;
            }
        }
    }
}
