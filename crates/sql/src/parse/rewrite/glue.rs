//! Joins tokens that are one name to the database or its client, and gives the client's variables their values.

use lineal_model::{Platform, Span, fold};
use sqlparser::tokenizer::{Token, TokenWithSpan, Word};

use crate::parse::grammar::Source;
use crate::parse::tokens::{self, bytes, located, plain_name, text};

pub(super) fn glue(tokens: Vec<TokenWithSpan>, source: &Source) -> Vec<TokenWithSpan> {
    let spelling = match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => &source.code.text()[bytes(first.span).cover(bytes(last.span)).range()],
        _ => return tokens,
    };
    let has_variables = spelling.contains("$(") || spelling.contains("${");
    let has_own = match source.dialect.platform {
        Platform::BigQuery => spelling.contains(['-', '*']),
        Platform::Oracle | Platform::Snowflake => spelling.contains(['@', '&']),
        Platform::Postgres => spelling.contains("@."),
        _ => false,
    };
    if !has_variables && !has_own {
        return tokens;
    }
    let (mut glued, mut rest) = (Vec::with_capacity(tokens.len()), tokens.into_iter());
    while !rest.as_slice().is_empty() {
        let before = glued.last().map_or("", |token: &TokenWithSpan| text(&token.token));
        let ahead = Ahead { tokens: rest.as_slice(), source };
        let count = ahead.name_with_variables().or_else(|| ahead.own_name(before));
        if let Some(count) = count {
            let span = ahead.span(count);
            let name = substitute(&source.code.text()[span.range()], span, source);
            let token = rest.nth(count - 1).map(|_| name);
            // A project's name, or a variable's value, can hold several parts.
            let is_path = token.as_ref().is_some_and(|name| name.starts_with('@'));
            let parts = token.iter().flat_map(|name| name.split(|c| c == '.' && !is_path));
            for (position, part) in parts.enumerate() {
                glued.extend((position > 0).then(|| TokenWithSpan::new(Token::Period, located(span))));
                let is_number = !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
                let part = part.replace(['[', ']', '"'], "");
                let token = if is_number { Token::Number(part, false) } else { plain_name(part) };
                glued.push(TokenWithSpan::new(token, located(span)));
            }
        } else if let Some(mut token) = rest.next() {
            if let Token::Word(Word { value, quote_style: Some(_), .. })
            | Token::SingleQuotedString(value)
            | Token::NationalStringLiteral(value) = &mut token.token
                && has_variables
                && value.contains('$')
            {
                *value = substitute(value, bytes(token.span), source);
            }
            glued.push(token);
        }
    }
    glued
}

/// Replaces each `$(name)` and `${name}` that has a value at `place`.
fn substitute(text: &str, place: Span, source: &Source) -> String {
    let mut pieces = text.split('$');
    let mut result = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let known =
            piece.strip_prefix(['(', '{']).and_then(|piece| piece.split_once([')', '}'])).and_then(|(name, rest)| {
                let values = source.variables.get(&fold(name))?;
                let set = values.partition_point(|&(from, _)| from <= place.start as usize);
                Some([&*values[set.checked_sub(1)?].1, rest])
            });
        result.extend(known.unwrap_or(["$", piece]));
    }
    result
}

/// The tokens that are still to be glued.
struct Ahead<'t> {
    tokens: &'t [TokenWithSpan],
    source: &'t Source,
}

impl Ahead<'_> {
    fn text(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| text(&token.token))
    }

    fn span(&self, count: usize) -> Span {
        bytes(self.tokens[0].span).cover(bytes(self.tokens[count - 1].span))
    }

    fn touches(&self, index: usize) -> bool {
        index == 0 || self.tokens.get(index).is_some_and(|token| token.span.start == self.tokens[index - 1].span.end)
    }

    fn is_bare(&self, index: usize) -> bool {
        let token = self.tokens.get(index).map(|token| &token.token);
        matches!(token, Some(Token::Word(Word { quote_style: None, .. }) | Token::Number(..)))
    }

    /// How many tokens make a name such as `stage_$(Year)_load`.
    fn name_with_variables(&self) -> Option<usize> {
        let (mut count, mut found) = (0, false);
        while self.touches(count) {
            if self.text(count).ends_with('$') && matches!(self.text(count + 1), "(" | "{") && self.touches(count + 1) {
                count += 3 + (3..8).position(|length| matches!(self.text(count + length), ")" | "}"))? + 1;
                found = true;
            } else if self.is_bare(count) && (found || count == 0) {
                count += 1;
            } else {
                break;
            }
        }
        found.then_some(count)
    }

    /// How many tokens make a name that only this dialect has, after the word `before`.
    fn own_name(&self, before: &str) -> Option<usize> {
        let run = |belongs: &dyn Fn(usize) -> bool| (1..).find(|&index| !self.touches(index) || !belongs(index));
        match self.source.dialect.platform {
            // `my-project.dataset.events_*`
            Platform::BigQuery if self.is_bare(0) && self.touches(1) && matches!(self.text(1), "-" | ".") => {
                let is_table = matches!(
                    before,
                    "FROM"
                        | "JOIN"
                        | "INTO"
                        | "TABLE"
                        | "VIEW"
                        | "UPDATE"
                        | "MERGE"
                        | "USING"
                        | "EXISTS"
                        | "INSERT"
                        | "CALL"
                );
                let count = run(&|index| self.is_bare(index) || matches!(self.text(index), "-" | "." | "*"))
                    .filter(|_| is_table)?;
                self.source.code.text()[self.span(count).range()].contains(['-', '*']).then_some(count)
            }
            // `table@link`, which stays one name whatever domain the link has.
            Platform::Oracle if self.text(1).starts_with('@') && self.touches(1) && self.text(0) != "," => {
                matches!(self.tokens[0].token, Token::Word(_)).then_some(2)
            }
            // `@stage/path`
            Platform::Snowflake if self.text(0).starts_with('@') => run(&|index| {
                !matches!(self.text(index), "(" | ")" | "," | ";")
                    && tokens::string(&self.tokens[index].token).is_none()
            }),
            // An extension's `@extschema@`.
            Platform::Postgres if self.text(0).starts_with('@') && self.text(1) == "@" && self.touches(1) => Some(2),
            // The client's `&name`.
            Platform::Oracle
                if (self.text(0) == "&" || self.tokens[0].token == Token::Overlap)
                    && self.is_bare(1)
                    && self.touches(1) =>
            {
                Some(2)
            }
            _ => None,
        }
    }
}
