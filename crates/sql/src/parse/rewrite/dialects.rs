//! Rewrites of what only some dialects have.

use lineal_model::Platform;

use super::Rewriter;
use crate::parse::tokens::plain_name;
use crate::parse::words::Words;

/// T-SQL's table hints that may go without `WITH`, and so look like an argument or a column list.
static BARE_HINTS: Words = Words::new(
    "NOLOCK READUNCOMMITTED READCOMMITTED REPEATABLEREAD UPDLOCK HOLDLOCK TABLOCK TABLOCKX PAGLOCK ROWLOCK NOWAIT \
     READPAST XLOCK NOEXPAND",
);
static OTHER_HINTS: Words = Words::new(
    "INDEX FORCESEEK FORCESCAN SNAPSHOT SERIALIZABLE READCOMMITTEDLOCK KEEPIDENTITY KEEPDEFAULTS IGNORE_CONSTRAINTS \
     IGNORE_TRIGGERS SPATIAL_WINDOW_MAX_CELLS FASTFIRSTROW",
);

impl Rewriter {
    pub(super) fn dialect_word(&mut self, at: usize) {
        match self.dialect.platform {
            Platform::TSql => self.transact(at),
            Platform::Teradata => self.teradata(at),
            Platform::Oracle => self.oracle(at),
            Platform::Databricks => self.databricks(at),
            Platform::DuckDb => self.duckdb(at),
            Platform::Snowflake => self.snowflake(at),
            Platform::MySql if self.text(at) == "LOCK" && self.text(at + 2) == "SHARE" => self.remove(at, at + 4),
            Platform::MySql | Platform::Postgres | Platform::Redshift | Platform::BigQuery | Platform::Sqlite => {}
        }
    }

    pub(super) fn dialect_sign(&mut self, at: usize) {
        let next = self.text(at + 1);
        match (self.dialect.platform, self.text(at)) {
            (Platform::TSql, "(") if BARE_HINTS.has(next) && matches!(self.text(at + 2), ")" | ",") => {
                self.remove(at, self.past(at));
            }
            (Platform::TSql, "::") if matches!(self.before(at), "FROM" | "JOIN" | ",") => self.remove(at, at + 1),
            (Platform::Databricks, "?") if next == "::" => self.remove(at, at + 1),
            // A trailing comma.
            (Platform::DuckDb | Platform::Snowflake | Platform::Redshift, ",")
                if matches!(
                    next,
                    ")" | ";" | "FROM" | "WHERE" | "GROUP" | "HAVING" | "ORDER" | "QUALIFY" | "FOR" | "INTO"
                ) =>
            {
                self.remove(at, at + 1);
            }
            // ODBC's `{oj a LEFT JOIN b ON …}` and `{escape '!'}`.
            (_, "{") if matches!(next, "OJ" | "ESCAPE") && self.text(at + 2) != ":" => {
                let opener = if next == "OJ" { 2 } else { 1 };
                self.remove(self.past(at) - 1, self.past(at));
                self.remove(at, at + opener);
            }
            _ => {}
        }
    }

    fn transact(&mut self, at: usize) {
        let (before, next) = (self.before(at), self.text(at + 1));
        match self.text(at) {
            "SELECT" | "OUTPUT" => self.mark_aliases(at, "="),
            "OPTION" if next == "(" => self.remove(at, self.past(at + 1)),
            "WITH" if next == "(" && (BARE_HINTS.has(self.text(at + 2)) || self.is_other_hint(at + 2)) => {
                self.remove(at, self.past(at + 1));
            }
            "WITH" if next == "XMLNAMESPACES" => match self.past(at + 2) {
                end if self.text(end) == "," => self.remove(at + 1, end + 1),
                end => self.remove(at, end),
            },
            "HASH" | "LOOP" | "MERGE" | "REMOTE" | "REDUCE" | "REPLICATE" | "REDISTRIBUTE"
                if next == "JOIN" && matches!(before, "INNER" | "LEFT" | "RIGHT" | "FULL" | "OUTER") =>
            {
                self.remove(at, at + 1);
            }
            "GROUP" if self.text(at + 2) == "ALL" && self.is_word(at + 3) => self.remove(at + 2, at + 3),
            "LIMIT" | "MINUS" | "GLOBAL" => self.hide(at),
            _ => {}
        }
    }

    fn is_other_hint(&self, index: usize) -> bool {
        OTHER_HINTS.has(self.text(index)) && matches!(self.text(index + 1), ")" | "," | "(" | "=")
    }

    fn teradata(&mut self, at: usize) {
        let starts = matches!(self.before(at), "" | ";" | "THEN" | "ELSE" | "BEGIN" | "(" | "DO");
        let before_name = !matches!(self.text(at + 1), "," | "." | ")" | "=" | "FROM" | "");
        match self.text(at) {
            "SEL" if self.text(at + 1) != "." => self.replace(at, "SELECT"),
            "INS" if starts && before_name => self.replace(at, "INSERT"),
            "UPD" if starts && before_name => self.replace(at, "UPDATE"),
            "DEL" if starts && self.text(at + 1) != "." => self.replace(at, "DELETE"),
            "CT" if starts && self.is_word(at + 1) && self.before(at) != "(" => {
                self.insert_words(at, "CREATE");
                self.replace(at, "TABLE");
            }
            "NOT" if self.text(at + 1) == "=" => self.remove(at, at + 1),
            "NORMALIZE" if self.before(at) == "SELECT" => {
                let is_mode = |&index: &usize| matches!(self.text(index), "ON" | "MEETS" | "OR" | "OVERLAPS");
                self.remove(at, at + 1 + (at + 1..).take_while(is_mode).count());
            }
            "LOCKING" | "LOCK" => {
                let mode = (at + 1..at + 8).find(|&index| matches!(self.text(index), "FOR" | "IN"));
                if let Some(mode) = mode {
                    let options =
                        (mode + 2..).take_while(|&index| matches!(self.text(index), "MODE" | "NOWAIT" | "OVERRIDE"));
                    self.remove(at, mode + 2 + options.count());
                }
            }
            _ => {}
        }
    }

    fn oracle(&mut self, at: usize) {
        let (before, next) = (self.before(at), self.text(at + 1));
        match self.text(at) {
            "UNIQUE" if before == "SELECT" => self.replace(at, "DISTINCT"),
            "SIBLINGS" if before == "ORDER" => self.remove(at, at + 1),
            "SUBPARTITION" if next == "(" => self.replace(at, "PARTITION"),
            "AS" if next == "OF" => self.remove(at, self.past_value(at + 3)),
            // A partitioned outer join.
            "PARTITION" if next == "BY" && matches!(self.text(self.past(at + 2)), "LEFT" | "RIGHT" | "ON") => {
                self.remove(at, self.past(at + 2));
            }
            _ => {}
        }
    }

    fn snowflake(&mut self, at: usize) {
        match (self.text(at), self.text(at + 1)) {
            ("DIRECTED", "JOIN") => self.remove(at, at + 1),
            ("AT" | "BEFORE" | "CHANGES" | "END", "(") if self.text(at + 3) == "=>" => {
                self.remove(at, self.past(at + 1))
            }
            ("DEFINE", _) if at == 0 || self.before(at) == ";" => self.replace(at, "CREATE"),
            _ => {}
        }
    }

    fn duckdb(&mut self, at: usize) {
        match (self.text(at), self.text(at + 1)) {
            ("SELECT", _) => self.mark_aliases(at, ":"),
            ("POSITIONAL", "JOIN") => self.replace(at, "CROSS"),
            ("ASOF", "JOIN" | "LEFT" | "RIGHT" | "FULL" | "INNER") => self.remove(at, at + 1),
            ("LIMIT", _) if matches!(self.text(at + 2), "%" | "PERCENT") => self.remove(at + 2, at + 3),
            ("AT", "(") if self.text(at + 3) == "=>" => self.remove(at, self.past(at + 1)),
            _ => {}
        }
    }

    fn databricks(&mut self, at: usize) {
        let (before, next) = (self.before(at), self.text(at + 1));
        match self.text(at) {
            "VERSION" | "TIMESTAMP" if next == "AS" && self.text(at + 2) == "OF" => {
                self.remove(at, self.past_value(at + 3))
            }
            "STREAM"
                if matches!(before, "FROM" | "JOIN") && (next == "(" || self.is_word(at + 1) && next != "WHERE") =>
            {
                self.remove(at, at + 1);
            }
            // `FROM f(x) AS (a, b)`.
            "FROM" | "JOIN" if self.text(at + 2) == "(" && self.text(self.past(at + 2)) == "AS" => {
                let list = self.past(at + 2) + 1;
                if self.text(list) == "(" {
                    self.insert(list, at, plain_name(String::new()));
                }
            }
            // `(VALUES (1), (2) AS t (a))`.
            "VALUES" if before == "(" && self.text(self.find(at, |word| word == "AS")) == "AS" => {
                self.insert_words(at, "SELECT * FROM");
            }
            _ => {}
        }
    }
}
