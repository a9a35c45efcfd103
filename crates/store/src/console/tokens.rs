//! Cypher as tokens, so that no comment, string or quoted name can hide a keyword or pass for one.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Word,
    /// A name in backticks.
    Quoted,
    /// A string, or a run of digits.
    Literal,
    Symbol,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub sort: Sort,
    pub text: &'a str,
    pub span: Range<usize>,
}

impl Token<'_> {
    /// Whether it is this keyword or symbol.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.sort, Sort::Word | Sort::Symbol) && self.text.eq_ignore_ascii_case(text)
    }

    /// The name that a word or a quoted name stands for.
    pub fn name(&self) -> Option<String> {
        match self.sort {
            Sort::Word => Some(self.text.into()),
            Sort::Quoted => Some(self.text[1..self.text.len() - 1].replace("``", "`")),
            _ => None,
        }
    }
}

pub(super) fn tokens(query: &str) -> Result<Vec<Token<'_>>, String> {
    // Neo4j replaces these before it reads anything else, so one could stand for a quote or for a keyword's letter.
    if query.contains("\\u") || query.contains("\\U") {
        return Err("A query cannot hold \\u. Type the character itself, or pass the text as a parameter.".into());
    }
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = query[at..].chars().next() {
        let rest = &query[at..];
        let run = |holds: fn(char) -> bool| rest.find(|letter| !holds(letter)).unwrap_or(rest.len());
        let (sort, length) = match first {
            ' ' | '\t' | '\n' | '\r' | '\u{a0}' => (None, first.len_utf8()),
            '/' if rest.starts_with("//") => (None, run(|letter| !matches!(letter, '\n' | '\r'))),
            '/' if rest.starts_with("/*") => (None, rest[2..].find("*/").ok_or("A comment is not closed.")? + 4),
            '\'' | '"' => (Some(Sort::Literal), string(rest).ok_or("A string is not closed.")?),
            '`' => (Some(Sort::Quoted), quoted(rest).ok_or("A name in backticks is not closed.")?),
            '0'..='9' => (Some(Sort::Literal), run(|letter| letter.is_ascii_digit())),
            _ if is_in_word(first) => (Some(Sort::Word), run(is_in_word)),
            _ if first.is_ascii_punctuation() => (Some(Sort::Symbol), 1),
            _ => return Err(format!("The character {first:?} can stand only in a string or in backticks.")),
        };
        tokens.extend(sort.map(|sort| Token { sort, text: &rest[..length], span: at..at + length }));
        at += length;
    }
    Ok(tokens)
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The length of the string that `text` starts with.
fn string(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// The length of the quoted name that `text` starts with. Two backticks stand for one.
fn quoted(text: &str) -> Option<usize> {
    let mut end = 0;
    while text[end..].starts_with('`') {
        end += text[end + 1..].find('`')? + 2;
    }
    Some(end)
}
