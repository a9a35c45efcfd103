//! sqlparser's tokens, with white space taken out and places counted in bytes.
//!
//! A token's `span` is put to a use of our own: each `column` is a byte offset, and `start.line` is the token's index
//! plus one. So every name in sqlparser's tree, and every error, leads straight back to its token.

use std::any::TypeId;

use lineal_model::{Platform, Span};
use sqlparser::dialect::{BigQueryDialect, SnowflakeDialect};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{self, Location, Token, TokenWithSpan, Tokenizer, Word};

use crate::dialect::Dialect;

/// The quote of a word that was written without quotes but is a name, whatever it spells.
pub(super) const PLAIN: char = '\'';

/// The mark before a relation that has been wrapped in `TABLE(…)`. No text has this token.
pub(super) const RELATION: Token = Token::Char(' ');

/// After this many unclosed quotes, the rest of a piece is given up.
const MAX_FAULTS: usize = 8;

/// A bare word in upper case, or a sign. It is empty for any other token.
#[inline]
pub(super) fn text(token: &Token) -> &str {
    match token {
        Token::Word(Word { value, quote_style: None, .. }) => value,
        Token::Comma => ",",
        Token::LParen => "(",
        Token::RParen => ")",
        Token::Period => ".",
        Token::SemiColon => ";",
        Token::Eq => "=",
        Token::Mul => "*",
        Token::Plus => "+",
        Token::Minus => "-",
        Token::Div => "/",
        Token::Mod => "%",
        Token::Lt => "<",
        Token::Gt => ">",
        Token::Neq => "<>",
        Token::ShiftLeft => "<<",
        Token::ShiftRight => ">>",
        Token::LBracket => "[",
        Token::RBracket => "]",
        Token::LBrace => "{",
        Token::RBrace => "}",
        Token::Colon => ":",
        Token::DoubleColon => "::",
        Token::Assignment => ":=",
        Token::RArrow => "=>",
        Token::Arrow => "->",
        Token::StringConcat => "||",
        Token::Ampersand => "&",
        Token::Pipe => "|",
        Token::Caret => "^",
        Token::Tilde => "~",
        Token::ExclamationMark => "!",
        Token::AtSign => "@",
        Token::VerticalBarRightAngleBracket => "|>",
        Token::Placeholder(value) => value,
        _ => "",
    }
}

/// The value of a string of any style.
pub(super) fn string(token: &Token) -> Option<&str> {
    match token {
        Token::SingleQuotedString(value)
        | Token::DoubleQuotedString(value)
        | Token::TripleSingleQuotedString(value)
        | Token::TripleDoubleQuotedString(value)
        | Token::SingleQuotedByteStringLiteral(value)
        | Token::DoubleQuotedByteStringLiteral(value)
        | Token::TripleSingleQuotedByteStringLiteral(value)
        | Token::TripleDoubleQuotedByteStringLiteral(value)
        | Token::SingleQuotedRawStringLiteral(value)
        | Token::DoubleQuotedRawStringLiteral(value)
        | Token::TripleSingleQuotedRawStringLiteral(value)
        | Token::TripleDoubleQuotedRawStringLiteral(value)
        | Token::NationalStringLiteral(value)
        | Token::EscapedStringLiteral(value)
        | Token::UnicodeStringLiteral(value) => Some(value),
        Token::DollarQuotedString(string) => Some(&string.value),
        Token::QuoteDelimitedStringLiteral(string) | Token::NationalQuoteDelimitedStringLiteral(string) => {
            Some(&string.value)
        }
        _ => None,
    }
}

pub(super) fn plain_name(value: String) -> Token {
    Token::Word(Word { value, quote_style: Some(PLAIN), keyword: Keyword::NoKeyword })
}

pub(super) fn bytes(span: tokenizer::Span) -> Span {
    Span { start: span.start.column as u32, end: span.end.column as u32 }
}

pub(super) fn located(span: Span) -> tokenizer::Span {
    Location::new(1, span.start.into()).span_to(Location::new(1, span.end.into()))
}

/// The index of the token that a span of sqlparser's starts at.
pub(super) fn index(span: tokenizer::Span) -> usize {
    (span.start.line as usize).saturating_sub(1)
}

/// Tokenizes `text`, which starts at byte `base`. Bare words come in upper case. A quote that is never closed gives
/// a token that no statement accepts, and costs the rest of its line.
pub(super) fn tokenize(text: &str, base: usize, dialect: &'static Dialect) -> Vec<TokenWithSpan> {
    let lexicon = Lexicon(dialect);
    let (mut tokens, mut start) = (Vec::new(), 0);
    for _ in 0..MAX_FAULTS {
        let rest = &text[start..];
        let run = |text: &str| {
            let mut all = Vec::with_capacity(text.len() * 2 / 3);
            (Tokenizer::new(&lexicon, text).tokenize_with_location_into_buf(&mut all), all)
        };
        // Each space is a token, so indentation would be half the work. It matters only inside a string.
        let is_unharmed = |token: &TokenWithSpan| {
            token.span.start.line == token.span.end.line || matches!(token.token, Token::Whitespace(_))
        };
        let flush = unindented(rest)
            .map(|text| run(&text))
            .filter(|(outcome, all)| outcome.is_ok() && all.iter().all(is_unharmed));
        let mut offsets = Offsets::new(rest, flush.is_some());
        let (outcome, mut all) = flush.unwrap_or_else(|| run(rest));
        let last = all.last().map_or(offsets.location, |token| token.span.end);
        all.retain_mut(|token| {
            match &mut token.token {
                Token::Whitespace(_) | Token::Char('\u{feff}' | '\u{200b}' | '\u{1a}' | '\0') => return false,
                Token::Word(Word { value, quote_style: None, .. }) => value.make_ascii_uppercase(),
                _ => {}
            }
            let mut offset = |location| base + start + offsets.of(location);
            token.span = located((offset(token.span.start)..offset(token.span.end)).into());
            true
        });
        if tokens.is_empty() {
            tokens = all;
        } else {
            tokens.append(&mut all);
        }
        if outcome.is_ok() {
            break;
        }
        let fault = start + offsets.of(last);
        start = text[fault..].find('\n').map_or(text.len(), |end| fault + end);
        let span = located((base + fault..base + start).into());
        tokens.push(TokenWithSpan::new(Token::Char(text[fault..].chars().next().unwrap_or('\'')), span));
        if text[fault..].starts_with("/*") {
            break;
        }
        if text[fault..start].trim_end().ends_with(';') {
            tokens.push(TokenWithSpan::new(Token::SemiColon, span));
        }
    }
    tokens
}

fn indentation(line: &[u8]) -> usize {
    line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// The text without the indentation of its later lines. `None` if a string seems to go on over the end of a line.
fn unindented(text: &str) -> Option<String> {
    let (mut flush, mut start, mut is_open) = (String::with_capacity(text.len()), 0, false);
    for at in memchr::memchr2_iter(b'\n', b'\'', text.as_bytes()) {
        if text.as_bytes()[at] == b'\'' {
            is_open = !is_open;
            continue;
        }
        let line = &text[start..=at];
        if std::mem::take(&mut is_open) && !line.contains("--") {
            return None;
        }
        flush.push_str(line);
        start = at + 1 + indentation(&text.as_bytes()[at + 1..]);
    }
    Some(flush + &text[start..])
}

/// For each bracket, the index of the one that closes or opens it. Any other token, and a bracket with no partner in
/// its statement, has its own index.
pub(super) fn partners(tokens: &[TokenWithSpan]) -> Vec<u32> {
    let mut partners: Vec<u32> = (0..tokens.len() as u32).collect();
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.token {
            Token::LParen | Token::LBracket | Token::LBrace => open.push(index),
            Token::RParen | Token::RBracket | Token::RBrace => {
                if let Some(opener) = open.pop() {
                    partners.swap(opener, index);
                }
            }
            // In `OPENROWSET`, a semicolon can stand between two strings.
            Token::SemiColon if tokens.get(index + 1).is_none_or(|next| string(&next.token).is_none()) => open.clear(),
            _ => {}
        }
    }
    partners
}

/// Turns ascending lines and columns, which count characters, into byte offsets.
struct Offsets<'t> {
    text: &'t str,
    is_ascii: bool,
    /// Columns were counted from the end of each line's indentation.
    is_flush: bool,
    at: usize,
    location: Location,
}

impl<'t> Offsets<'t> {
    fn new(text: &'t str, is_flush: bool) -> Self {
        Self { text, is_ascii: text.is_ascii(), is_flush, at: 0, location: Location::new(1, 1) }
    }

    fn of(&mut self, location: Location) -> usize {
        while self.location.line < location.line {
            let rest = &self.text.as_bytes()[self.at..];
            self.at += memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
            if self.is_flush {
                self.at += indentation(&self.text.as_bytes()[self.at..]);
            }
            self.location = Location::new(self.location.line + 1, 1);
        }
        let characters = location.column.saturating_sub(self.location.column) as usize;
        self.at += match self.is_ascii {
            true => characters,
            false => self.text[self.at..].chars().take(characters).map(char::len_utf8).sum(),
        };
        self.location = location;
        self.at
    }
}

/// A dialect as the tokenizer asks about it.
#[derive(Debug)]
struct Lexicon(&'static Dialect);

impl sqlparser::dialect::Dialect for Lexicon {
    /// Raw strings and `//` comments can only be asked for by being the dialect that has them.
    fn dialect(&self) -> TypeId {
        match self.0 {
            Dialect { triple_strings: true, .. } => TypeId::of::<BigQueryDialect>(),
            Dialect { slash_comments: true, .. } => TypeId::of::<SnowflakeDialect>(),
            _ => TypeId::of::<Self>(),
        }
    }

    fn is_identifier_start(&self, character: char) -> bool {
        match character {
            '_' | '@' => true,
            '#' => self.0.name_signs.contains('#'),
            _ => character.is_alphabetic(),
        }
    }

    fn is_identifier_part(&self, character: char) -> bool {
        match character {
            '_' => true,
            '$' | '#' | '@' => self.0.name_signs.contains(character),
            _ => character.is_alphanumeric(),
        }
    }

    fn is_delimited_identifier_start(&self, character: char) -> bool {
        matches!(character, '"' | '`' | '[') && self.0.name_quotes.contains(character)
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        self.0.backslash_escapes
    }

    fn supports_nested_comments(&self) -> bool {
        self.0.nested_comments
    }

    fn supports_hash_comment(&self) -> bool {
        self.0.hash_comments
    }

    fn supports_triple_quoted_string(&self) -> bool {
        self.0.triple_strings
    }

    fn supports_quote_delimited_string(&self) -> bool {
        self.0.q_strings
    }

    fn supports_string_escape_constant(&self) -> bool {
        self.0.dollar_strings
    }

    fn supports_unicode_string_literal(&self) -> bool {
        self.0.dollar_strings
    }

    fn supports_dollar_placeholder(&self) -> bool {
        !self.0.dollar_strings
    }

    fn supports_dollar_as_money_prefix(&self) -> bool {
        self.0.platform == Platform::TSql
    }

    fn supports_numeric_prefix(&self) -> bool {
        self.0.digit_names
    }

    fn supports_numeric_literal_underscores(&self) -> bool {
        matches!(self.0.platform, Platform::Postgres | Platform::DuckDb | Platform::Sqlite)
    }

    fn supports_pipe_operator(&self) -> bool {
        self.0.from_first
    }

    fn supports_tilde_like_match_operator(&self) -> bool {
        self.0.dollar_strings
    }
}
