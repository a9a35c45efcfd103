//! Rewrites the tokens of what sqlparser refuses, or would read into the wrong tree.

use lineal_model::Platform;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan, Whitespace};

use super::table_functions::TABLE_FUNCTIONS;
use super::tokens::{self, PLAIN, partners, plain_name};
use super::words::{TRANSACT_STATEMENTS, Words};
use crate::dialect::Dialect;

/// T-SQL's table hints that may go without `WITH`, and so look like an argument or a column list.
static BARE_HINTS: Words = Words::new(
    "NOLOCK READUNCOMMITTED READCOMMITTED REPEATABLEREAD UPDLOCK HOLDLOCK TABLOCK TABLOCKX PAGLOCK ROWLOCK NOWAIT \
     READPAST XLOCK NOEXPAND",
);
static OTHER_HINTS: Words = Words::new(
    "INDEX FORCESEEK FORCESCAN SNAPSHOT SERIALIZABLE READCOMMITTEDLOCK KEEPIDENTITY KEEPDEFAULTS IGNORE_CONSTRAINTS \
     IGNORE_TRIGGERS SPATIAL_WINDOW_MAX_CELLS FASTFIRSTROW",
);
static XML_OPTIONS: Words = Words::new(
    ", RAW AUTO PATH EXPLICIT TYPE ROOT ELEMENTS XSINIL ABSENT BINARY BASE64 XMLDATA XMLSCHEMA INCLUDE_NULL_VALUES \
     WITHOUT_ARRAY_WRAPPER",
);
static SET_OPERATORS: Words = Words::new("UNION EXCEPT INTERSECT MINUS");

/// Gives the rewritten tokens, numbered, and the partners of their brackets.
pub(super) fn rewrite(tokens: Vec<TokenWithSpan>, dialect: &'static Dialect) -> (Vec<TokenWithSpan>, Vec<u32>) {
    let partners = partners(&tokens);
    let mut rewriter = Rewriter { tokens, partners, dialect, insertions: Vec::new(), removed: false };
    for index in 0..rewriter.tokens.len() {
        rewriter.visit(index);
    }
    let Rewriter { mut tokens, mut partners, mut insertions, removed, .. } = rewriter;
    if removed || !insertions.is_empty() {
        insertions.sort_by_key(|&(before, _)| before);
        let mut insertions = insertions.into_iter().peekable();
        let mut kept = Vec::with_capacity(tokens.len() + insertions.len());
        for (index, token) in tokens.into_iter().enumerate() {
            kept.extend(std::iter::from_fn(|| insertions.next_if(|&(before, _)| before == index)).map(|(_, new)| new));
            kept.extend(Some(token).filter(|token| !matches!(token.token, Token::Whitespace(_))));
        }
        kept.extend(insertions.map(|(_, new)| new));
        partners = tokens::partners(&kept);
        tokens = kept;
    }
    for (index, token) in tokens.iter_mut().enumerate() {
        token.span.start.line = index as u64 + 1;
    }
    (tokens, partners)
}

struct Rewriter {
    /// Those that are removed become white space.
    tokens: Vec<TokenWithSpan>,
    partners: Vec<u32>,
    dialect: &'static Dialect,
    /// New tokens, each with the index of the one that it goes before.
    insertions: Vec<(usize, TokenWithSpan)>,
    removed: bool,
}

impl Rewriter {
    fn text(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| tokens::text(&token.token))
    }

    fn is_word(&self, index: usize) -> bool {
        matches!(self.tokens.get(index), Some(TokenWithSpan { token: Token::Word(_), .. }))
    }

    fn is_number(&self, index: usize) -> bool {
        matches!(self.tokens.get(index), Some(TokenWithSpan { token: Token::Number(..), .. }))
    }

    fn is_string(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| tokens::string(&token.token).is_some())
    }

    /// The index after the token at `index`, or after all that it opens.
    fn past(&self, index: usize) -> usize {
        self.partners.get(index).map_or(index, |&partner| index.max(partner as usize)) + 1
    }

    /// The tokens from `start` to the end of their brackets or statement, without those in inner brackets.
    fn level(&self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), |&index| Some(self.past(index)))
            .take_while(|&index| index < self.tokens.len() && !matches!(self.text(index), ")" | ";"))
    }

    /// The index after a short value: a literal, a dotted name, a call or something in parentheses.
    fn past_value(&self, mut index: usize) -> usize {
        loop {
            index += usize::from(matches!(self.text(index), ":" | "-"));
            let is_typed = self.is_word(index) && self.is_string(index + 1);
            let is_interval = self.text(index) == "INTERVAL";
            let is_call = self.is_word(index) && self.text(index + 1) == "(";
            index = self.past(index + usize::from(is_typed || is_call || is_interval)) + usize::from(is_interval);
            if !matches!(self.text(index), "." | "-" | "+" | "/") {
                return index;
            }
            index += 1;
        }
    }

    fn remove(&mut self, start: usize, end: usize) {
        let end = end.min(self.tokens.len());
        self.tokens[start..end].iter_mut().for_each(|token| token.token = Token::Whitespace(Whitespace::Space));
        self.removed = true;
    }

    /// Puts `token` before the one at `before`, in the place of the one at `beside`.
    fn insert(&mut self, before: usize, beside: usize, token: Token) {
        let span = self.tokens[beside.min(self.tokens.len() - 1)].span;
        self.insertions.push((before, TokenWithSpan::new(token, span)));
    }

    fn replace(&mut self, index: usize, keyword: &str) {
        self.tokens[index].token = Token::make_keyword(keyword);
    }

    /// Keeps sqlparser from taking a word for its keyword.
    fn hide(&mut self, index: usize) {
        if let Token::Word(word) = &mut self.tokens[index].token {
            word.keyword = Keyword::NoKeyword;
        }
    }

    fn visit(&mut self, at: usize) {
        match &self.tokens[at].token {
            Token::Period => self.after_dot(at),
            Token::Word(word) if word.quote_style.is_none() => {
                self.shared(at);
                match self.dialect.platform {
                    Platform::TSql => self.transact(at),
                    Platform::Teradata => self.teradata(at),
                    Platform::Postgres => {}
                    _ => self.others(at),
                }
            }
            Token::LParen if self.dialect.platform == Platform::TSql => {
                if BARE_HINTS.has(self.text(at + 1)) && matches!(self.text(at + 2), ")" | ",") {
                    self.remove(at, self.past(at));
                }
            }
            // ODBC's `{oj a LEFT JOIN b ON …}` and `{escape '!'}`.
            Token::LBrace if matches!(self.text(at + 1), "OJ" | "ESCAPE") && self.text(at + 2) != ":" => {
                self.remove(self.past(at) - 1, self.past(at));
                self.remove(at, at + if self.text(at + 1) == "OJ" { 2 } else { 1 });
            }
            _ => {}
        }
    }

    /// A word after a dot is a name, whatever it spells; and `a..b` has an empty part.
    fn after_dot(&mut self, at: usize) {
        let is_call = self.text(at + 2) == "(";
        match self.tokens.get_mut(at + 1).map(|token| &mut token.token) {
            Some(Token::Period) if self.dialect.platform != Platform::Oracle => {
                self.insert(at + 1, at, plain_name(String::new()));
            }
            Some(Token::Word(word))
                if word.quote_style.is_none() && (is_call || word.keyword != Keyword::NoKeyword) =>
            {
                (word.keyword, word.quote_style) = (Keyword::NoKeyword, Some(PLAIN));
            }
            _ => {}
        }
    }

    fn shared(&mut self, at: usize) {
        let (before, next) = (self.text(at.wrapping_sub(1)), self.text(at + 1));
        match self.text(at) {
            "FETCH" => self.fetch(at),
            "FOR" => self.for_clause(at),
            "TOP" if matches!(next, "?" | ":") || next.starts_with('@') => {
                self.insert(at + 1, at, Token::LParen);
                self.insert(self.past_value(at + 1), at, Token::RParen);
            }
            "TOP" if next != "(" && !self.is_number(at + 1) => self.hide(at),
            "ON" if matches!(next, "CONFLICT" | "DUPLICATE" | "COMMIT") && self.text(at + 2) != "." => self.hide(at),
            "PERFORM" if self.dialect.dollar_strings && matches!(before, ";" | "BEGIN" | "THEN" | "ELSE" | "LOOP") => {
                self.insert(at + 1, at, Token::make_keyword("SELECT"));
            }
            "INTO" if next == "STRICT" => self.remove(at + 1, at + 2),
            "BULK" if next == "COLLECT" => self.remove(at, at + 2),
            "TABLESAMPLE" | "SAMPLE"
                if !matches!(before, "," | "(" | "SELECT" | "FROM" | "JOIN" | "INTO" | "TABLE") =>
            {
                self.sample(at);
            }
            "FROM" if self.dialect.from_first => self.from_first(at),
            word if next == "(" && TABLE_FUNCTIONS.has(word) && (word != "PREDICT" || before == "FROM") => {
                self.table_function(at);
            }
            _ => {}
        }
    }

    /// `FETCH FIRST n ROWS ONLY` loses its count, which sqlparser wants to be a literal. A cursor's `FETCH` is hidden.
    fn fetch(&mut self, at: usize) {
        let mut words = self.level(at + 2).take(12).take_while(|&index| !matches!(self.text(index), "FROM" | "INTO"));
        let rows = words.find(|&index| matches!(self.text(index), "ROW" | "ROWS"));
        drop(words);
        match rows {
            Some(rows) if matches!(self.text(at + 1), "FIRST" | "NEXT") => self.remove(at + 2, rows),
            _ => self.hide(at),
        }
    }

    fn for_clause(&mut self, at: usize) {
        let end = match (self.text(at + 1), self.text(at + 2)) {
            ("XML" | "JSON", mode) if XML_OPTIONS.has(mode) => {
                let mut options = self.level(at + 2);
                let end = options.find(|&index| self.text(index) != "(" && !XML_OPTIONS.has(self.text(index)));
                drop(options);
                let end = end.unwrap_or_else(|| self.level(at).last().map_or(at, |last| self.past(last)));
                self.replace(at + 2, "AUTO");
                return self.remove(at + 3, end);
            }
            ("SYSTEM_TIME", "ALL") => at + 3,
            ("SYSTEM_TIME", "FROM" | "BETWEEN") => self.past_value(self.past_value(at + 3) + 1),
            ("SYSTEM_TIME", _) => self.past_value(at + 4),
            ("SYSTEM", "TIME") => self.past_value(at + 5),
            ("READ", "ONLY") => at + 3,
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

    /// `TABLESAMPLE SYSTEM (10) REPEATABLE (1)`, `SAMPLE 10`, `USING SAMPLE 10%`.
    fn sample(&mut self, at: usize) {
        let is_method =
            matches!(self.text(at + 1), "SYSTEM" | "BERNOULLI" | "BLOCK" | "ROW" | "RESERVOIR" | "SYSTEM_ROWS");
        let size = at + 1 + usize::from(is_method);
        if !self.is_number(size + usize::from(self.text(size) == "(")) && self.text(at) == "SAMPLE" {
            return self.hide(at);
        }
        let mut end = self.past(size);
        end += usize::from(matches!(self.text(end), "%" | "PERCENT" | "ROWS"));
        if matches!(self.text(end), "REPEATABLE" | "SEED" | "(") {
            end = self.past_value(end);
        }
        self.remove(at - usize::from(self.text(at.wrapping_sub(1)) == "USING"), end);
    }

    /// sqlparser takes no further clause after a `FROM` that stands first, unless a `SELECT` follows.
    fn from_first(&mut self, at: usize) {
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
        let mut clauses = self.level(at + 1).take_while(|&index| !SET_OPERATORS.has(self.text(index)));
        let selects = clauses.any(|index| matches!(self.text(index), "SELECT" | "INSERT"));
        drop(clauses);
        if !selects && self.text(at.wrapping_sub(2)) != "TRIM" {
            self.insert(at, at, Token::make_keyword("SELECT"));
            self.insert(at, at, Token::Mul);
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

    fn table_function(&mut self, at: usize) {
        if self.text(at.wrapping_sub(1)) == "(" && self.text(at.wrapping_sub(2)) == "TABLE" {
            return;
        }
        if self.text(at.wrapping_sub(1)) == "LATERAL" {
            self.remove(at - 1, at);
        }
        let mut end = self.past(at + 1);
        if self.text(end) == "WITH" && (self.text(end + 1) == "(" || self.text(at) == "OPENXML") {
            end = self.past(end + 1);
        }
        self.insert(at, at, Token::make_keyword("TABLE"));
        self.insert(at, at, Token::LParen);
        self.insert(end, end - 1, Token::RParen);
    }

    fn transact(&mut self, at: usize) {
        let (before, next) = (self.text(at.wrapping_sub(1)), self.text(at + 1));
        match self.text(at) {
            "SELECT" | "OUTPUT" => self.mark_aliases(at),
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
            "LIMIT" | "MINUS" | "GLOBAL" | "VALUE" => self.hide(at),
            _ => {}
        }
    }

    fn is_other_hint(&self, index: usize) -> bool {
        OTHER_HINTS.has(self.text(index)) && matches!(self.text(index + 1), ")" | "," | "(" | "=")
    }

    /// In a select list, `alias = value` and `@x += value` would be read as comparisons.
    fn mark_aliases(&mut self, select: usize) {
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
            } else if self.text(item + 1) == "=" && (self.is_word(item) || self.is_string(item)) {
                self.tokens[item + 1].token = Token::Assignment;
                self.hide(item);
            }
            let ends = |word: &str| match word {
                "," | "FROM" | "INTO" | "WHERE" | "ORDER" | "GROUP" | "OUTPUT" => true,
                "END" | "ELSE" => false,
                word => TRANSACT_STATEMENTS.has(word),
            };
            match self.level(item).find(|&index| ends(self.text(index))) {
                Some(comma) if self.text(comma) == "," => item = comma + 1,
                _ => return,
            }
        }
    }

    fn teradata(&mut self, at: usize) {
        let starts = matches!(self.text(at.wrapping_sub(1)), "" | ";" | "THEN" | "ELSE" | "BEGIN" | "(" | "DO");
        let before_name = !matches!(self.text(at + 1), "," | "." | ")" | "=" | "FROM" | "");
        match self.text(at) {
            "SEL" if self.text(at + 1) != "." => self.replace(at, "SELECT"),
            "INS" if starts && before_name => self.replace(at, "INSERT"),
            "UPD" if starts && before_name => self.replace(at, "UPDATE"),
            "DEL" if starts && self.text(at + 1) != "." => self.replace(at, "DELETE"),
            "CT" if starts && self.is_word(at + 1) && self.text(at.wrapping_sub(1)) != "(" => {
                self.insert(at, at, Token::make_keyword("CREATE"));
                self.replace(at, "TABLE");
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

    fn others(&mut self, at: usize) {
        let (before, next) = (self.text(at.wrapping_sub(1)), self.text(at + 1));
        let platform = self.dialect.platform;
        match self.text(at) {
            "UNIQUE" if before == "SELECT" => self.replace(at, "DISTINCT"),
            "SIBLINGS" if before == "ORDER" => self.remove(at, at + 1),
            "LOCK" if next == "IN" && self.text(at + 2) == "SHARE" => self.remove(at, at + 4),
            "WITH" if next == "ROLLUP" => self.remove(at, at + 2),
            "POSITIONAL" if next == "JOIN" => self.replace(at, "CROSS"),
            "ASOF" if platform == Platform::DuckDb => self.remove(at, at + 1),
            "SUBPARTITION" if next == "(" => self.replace(at, "PARTITION"),
            // Reading a table as it once was.
            "AT" | "BEFORE" | "CHANGES" if next == "(" && self.text(at + 3) == "=>" => {
                self.remove(at, self.past(at + 1))
            }
            "VERSION" | "TIMESTAMP" if next == "AS" && self.text(at + 2) == "OF" => {
                self.remove(at, self.past_value(at + 3))
            }
            "AS" if next == "OF" && platform == Platform::Oracle => self.remove(at, self.past_value(at + 3)),
            _ => {}
        }
    }
}
