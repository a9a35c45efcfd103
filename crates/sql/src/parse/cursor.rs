//! Moving over tokens, and reading the small things that every statement is made of: names and types.

use lineal_model::{Name, ObjectName, Platform, Span, Str};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, Word};

use super::grammar::Grammar;
use super::tokens::{self, PLAIN};
use super::words::{CLAUSES, NOT_ALIASES, TRANSACT_STATEMENTS, Words};
use crate::dialect::{Dialect, Procedural};
use crate::syntax::{Ident, ObjectRef, Path};

pub(super) type Read<T> = Result<T, ParserError>;

/// What a type's name can go on with.
static TYPE_WORDS: Words = Words::new("PRECISION VARYING UNSIGNED SIGNED ZEROFILL");
pub(super) static TIME_UNITS: Words = Words::new(
    "YEAR YEARS QUARTER QUARTERS MONTH MONTHS WEEK WEEKS DAY DAYS HOUR HOURS MINUTE MINUTES SECOND SECONDS MILLISECOND \
     MILLISECONDS MICROSECOND MICROSECONDS NANOSECOND YEAR_MONTH DAY_HOUR DAY_MINUTE DAY_SECOND DAY_MICROSECOND \
     HOUR_MINUTE HOUR_SECOND HOUR_MICROSECOND MINUTE_SECOND MINUTE_MICROSECOND SECOND_MICROSECOND",
);

/// sqlparser's parser, which is the one cursor over the tokens, with our own ways of reading from it.
pub(super) struct Reader<'r, 'p> {
    pub parser: &'r mut Parser<'p>,
    pub grammar: &'r Grammar,
    pub dialect: &'static Dialect,
}

impl<'r, 'p> Reader<'r, 'p> {
    pub fn new(parser: &'r mut Parser<'p>, grammar: &'r Grammar) -> Self {
        Self { parser, grammar, dialect: grammar.dialect }
    }

    pub fn is(&self, platform: Platform) -> bool {
        self.dialect.platform == platform
    }

    pub fn is_transact(&self) -> bool {
        self.dialect.procedural == Procedural::Transact
    }

    /// The index of the next token.
    pub fn position(&self) -> usize {
        self.parser.index()
    }

    pub fn token_count(&self) -> usize {
        self.grammar.partners.len()
    }

    pub fn at_end(&self) -> bool {
        self.position() >= self.token_count()
    }

    pub fn seek(&mut self, index: usize) {
        while self.position() < index {
            self.parser.advance_token();
        }
        while self.position() > index {
            self.parser.prev_token();
        }
    }

    pub fn advance(&mut self) {
        self.parser.advance_token();
    }

    pub fn token(&self, index: usize) -> &Token {
        &self.parser.token_at(index).token
    }

    /// The bare word in upper case, or the sign, at `index`.
    pub fn text(&self, index: usize) -> &str {
        tokens::text(self.token(index))
    }

    pub fn peek(&self) -> &str {
        self.text(self.position())
    }

    pub fn ahead(&self, distance: usize) -> &str {
        self.text(self.position() + distance)
    }

    /// The index after `phrase`, which is words and signs with spaces between them, if it stands at `index`.
    fn after(&self, mut index: usize, mut phrase: &str) -> Option<usize> {
        loop {
            phrase = phrase.strip_prefix(Some(self.text(index)).filter(|text| !text.is_empty())?)?;
            index += 1;
            if phrase.is_empty() {
                return Some(index);
            }
            phrase = phrase.strip_prefix(' ')?;
        }
    }

    pub fn at(&self, phrase: &str) -> bool {
        self.after(self.position(), phrase).is_some()
    }

    pub fn eat(&mut self, phrase: &str) -> bool {
        self.after(self.position(), phrase).map(|end| self.seek(end)).is_some()
    }

    pub fn eat_any(&mut self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.eat(phrase))
    }

    pub fn expect(&mut self, phrase: &str) -> Read<()> {
        if self.eat(phrase) { Ok(()) } else { self.expected(phrase) }
    }

    pub fn expected<T>(&self, what: &str) -> Read<T> {
        self.parser.expected_ref(what, self.parser.peek_token_ref())
    }

    /// The index after the token at `index`, or after all that it opens.
    pub fn past(&self, index: usize) -> usize {
        self.grammar.partners.get(index).map_or(index, |&partner| index.max(partner as usize)) + 1
    }

    /// Passes over one token, or over all that it opens.
    pub fn skip(&mut self) {
        self.seek(self.past(self.position()));
    }

    pub fn skip_parentheses(&mut self) {
        if self.at("(") {
            self.skip();
        }
    }

    /// Goes to the first of `stops` outside brackets, or else to the end of the brackets or statement.
    pub fn skip_to(&mut self, stops: &[&str]) {
        while !self.at_end() && !matches!(self.peek(), ")" | ";") && !stops.contains(&self.peek()) {
            self.skip();
        }
    }

    pub fn span_of(&self, index: usize) -> Span {
        tokens::bytes(self.parser.token_at(index.min(self.token_count().saturating_sub(1))).span)
    }

    /// From the token at `start` to the last one read.
    pub fn span_from(&self, start: usize) -> Span {
        self.span_of(start).cover(self.span_of(self.position().saturating_sub(1).max(start)))
    }

    pub fn spelling(&self, span: Span) -> &'r str {
        self.grammar.source.code.text().get(span.range()).unwrap_or_default()
    }

    /// Whether nothing stands between the token at `index` and the one before.
    pub fn touches(&self, index: usize) -> bool {
        index > 0 && self.span_of(index - 1).end == self.span_of(index).start
    }

    /// One or more of what `read` reads, with commas between them.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut items = vec![read(self)?];
        while self.eat(",") && !matches!(self.peek(), ")" | "]" | "}") {
            items.push(read(self)?);
        }
        Ok(items)
    }

    /// A list in parentheses, which may be empty.
    pub fn enclosed<T>(&mut self, read: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        self.expect("(")?;
        let items = if self.at(")") { Vec::new() } else { self.list(read)? };
        self.expect(")")?;
        Ok(items)
    }

    /// What `read` reads, if `phrase` comes first.
    pub fn after_phrase<T>(&mut self, phrase: &str, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<Option<T>> {
        if self.eat(phrase) { read(self).map(Some) } else { Ok(None) }
    }

    pub fn is_word(&self, index: usize) -> bool {
        matches!(self.token(index), Token::Word(_))
    }

    pub fn string(&self, index: usize) -> Option<&str> {
        tokens::string(self.token(index))
    }

    /// Whether the token at `index` is a word that can be a name.
    pub fn is_name(&self, index: usize) -> bool {
        let word = self.text(index);
        self.is_word(index) && !CLAUSES.has(word) && !(self.is_transact() && TRANSACT_STATEMENTS.has(word))
    }

    /// Whether the token at `index`, which follows a value or a table, is its alias rather than the next clause.
    pub fn is_alias(&self, index: usize) -> bool {
        let (word, next) = (self.text(index), self.text(index + 1));
        let ends_item = || matches!(next, "," | ")" | ";" | "FROM" | "WHERE" | "ON") || index + 1 >= self.token_count();
        match word {
            _ if !self.is_name(index) || NOT_ALIASES.has(word) => false,
            _ if self.is_transact() && next == ":" => false,
            "WINDOW" if self.is_transact() => self.text(index + 2) != "AS",
            "LIMIT" | "OFFSET" | "MINUS" if self.is_transact() => true,
            "LIMIT" | "OFFSET" | "MINUS" | "QUALIFY" | "WINDOW" | "PIVOT" | "UNPIVOT" | "EXCLUDE" => ends_item(),
            "OUTPUT" => ends_item() || !self.is_transact(),
            "LOOP" | "DO" => {
                self.is_transact()
                    || !self.in_routine()
                    || ends_item()
                    || matches!(next, "JOIN" | "LEFT" | "INNER" | "GROUP" | "ORDER")
            }
            "START" => next != "WITH",
            "LOG" => next != "ERRORS",
            "RETURN" => ends_item(),
            "CONNECT" | "CLUSTER" | "DISTRIBUTE" | "SORT" | "INDEXED" | "PARTITION" => !matches!(next, "BY" | "("),
            "SEMI" | "ANTI" | "ASOF" => !matches!(next, "JOIN" | "LEFT"),
            "MATCH_CONDITION" => next != "(",
            "USE" | "FORCE" | "IGNORE" => !matches!(next, "INDEX" | "KEY"),
            "NOT" => false,
            _ => true,
        }
    }

    pub fn in_routine(&self) -> bool {
        self.grammar.procedural.get()
    }

    /// A name as its author spelt it. Bare words are held in upper case, so theirs is taken from the text.
    pub fn spelt(&self, value: &str, quote: Option<char>, span: Span) -> Name {
        match (quote, self.spelling(span)) {
            (None | Some(PLAIN), spelling) if spelling.eq_ignore_ascii_case(value) => Name::bare(spelling),
            (None | Some(PLAIN), _) => Name::bare(value),
            (Some(_), _) => Name::quoted(value),
        }
    }

    /// A word, or a string that stands for one.
    pub fn ident(&mut self) -> Read<Ident> {
        let span = self.span_of(self.position());
        let name = match self.token(self.position()) {
            Token::Word(Word { value, quote_style, .. }) => self.spelt(value, *quote_style, span),
            Token::Placeholder(value) => Name::bare(value),
            other => match tokens::string(other) {
                Some(value) => Name::quoted(value),
                None => return self.expected("a name"),
            },
        };
        self.advance();
        Ok(Ident { name, span })
    }

    /// A list of columns in parentheses, if one comes next. Of `t.c` it gives `c`.
    pub fn column_names(&mut self) -> Read<Vec<Ident>> {
        if !self.at("(") || self.is_query(self.position()) {
            return Ok(Vec::new());
        }
        self.enclosed(|reader| {
            let mut ident = reader.ident()?;
            while reader.eat(".") {
                ident = reader.ident()?;
            }
            reader.skip_to(&[","]);
            Ok(ident)
        })
    }

    pub fn path(&mut self) -> Read<Path> {
        let mut path = Path::new();
        loop {
            let name = self.ident()?.name;
            if name.quoted && self.is(Platform::BigQuery) {
                path.extend(name.text.split('.').map(Name::quoted));
            } else {
                path.push(name);
            }
            let next = self.position() + 1;
            if self.peek() != "." || !matches!(self.token(next), Token::Word(_) | Token::Placeholder(_)) {
                return Ok(path);
            }
            self.advance();
        }
    }

    /// A variable that takes a value: `@x`, `:x`, `record.field`, `array(i).field`.
    pub fn variable(&mut self) -> Read<Path> {
        self.eat(":");
        let mut path = self.path()?;
        while matches!(self.peek(), "(" | "[") && !self.is_transact() {
            self.skip();
            if self.eat(".") {
                path.extend(self.path()?);
            }
        }
        Ok(path)
    }

    pub fn object(&mut self) -> Read<ObjectRef> {
        let start = self.position();
        if self.eat("IDENTIFIER (") {
            let computed = Some(Box::new(self.expr()?));
            self.expect(")")?;
            return Ok(ObjectRef { name: ObjectName::default(), span: self.span_from(start), computed });
        }
        if self.is_word(start) && !self.is_name(start) {
            return self.expected("a name");
        }
        let path = self.path()?;
        Ok(self.object_of(path, self.span_from(start)))
    }

    /// In Oracle, the last part may be `table@link`.
    pub fn object_of(&self, parts: Path, span: Span) -> ObjectRef {
        let mut name = ObjectName::from_parts(parts);
        if self.is(Platform::Oracle)
            && let Some((own, link)) = name.name.text.split_once('@').filter(|(own, _)| !own.is_empty())
        {
            (name.server, name.name.text) = (Some(Name::bare(link)), own.into());
        }
        ObjectRef { name, span, computed: None }
    }

    /// A type, as it is spelt. Any name will do, since users define their own.
    pub fn data_type(&mut self) -> Read<Str> {
        let start = self.position();
        if !self.is_name(start) {
            return self.expected("a type");
        }
        self.path()?;
        match self.text(start) {
            "INTERVAL" => self.skip_time_units(),
            "NATIONAL" | "LONG" | "SIGNED" | "UNSIGNED" => {
                self.eat_any(&["CHARACTER", "CHAR", "VARCHAR", "RAW", "INTEGER", "INT"]);
            }
            "ARRAY" | "STRUCT" | "MAP" | "RANGE" | "TABLE" => self.skip_angles()?,
            _ => {}
        }
        loop {
            match self.peek() {
                "(" if !self.is_query(self.position()) && !self.at_column_phrase(true) => self.skip(),
                "[" if self.past(self.position()) <= self.position() + 3 && !self.dialect.triple_strings => self.skip(),
                word if TYPE_WORDS.has(word) => self.advance(),
                "WITH" | "WITHOUT" if matches!(self.ahead(1), "TIME" | "LOCAL") => {
                    self.advance();
                    self.eat_any(&["TIME ZONE", "LOCAL TIME ZONE"]);
                }
                "%" | "LARGE" if matches!(self.ahead(1), "TYPE" | "ROWTYPE" | "OBJECT") => {
                    self.seek(self.position() + 2)
                }
                _ => break,
            }
        }
        let spelling = self.spelling(self.span_from(start));
        Ok(if self.is_transact() { spelling.chars().filter(|c| !"[]".contains(*c)).collect() } else { spelling.into() })
    }

    /// Passes over `DAY (3) TO SECOND` and its kin.
    pub fn skip_time_units(&mut self) {
        while TIME_UNITS.has(self.peek()) {
            self.advance();
            self.skip_parentheses();
            if !(TIME_UNITS.has(self.ahead(1)) && self.eat("TO")) {
                break;
            }
        }
    }

    /// Passes over the `<…>` of a type, if one comes next.
    pub fn skip_angles(&mut self) -> Read<()> {
        let mut depth = 0;
        while depth > 0 || self.at("<") {
            match self.peek() {
                "<" => depth += 1,
                ">" => depth -= 1,
                ">>" => depth -= 2,
                ")" | ";" => return self.expected(">"),
                _ if self.at_end() => return self.expected(">"),
                _ => {}
            }
            self.skip();
            if depth <= 0 {
                break;
            }
        }
        Ok(())
    }
}
