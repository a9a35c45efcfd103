//! The tokens of MDX.

use lineal_model::{Span, Str};

#[derive(Clone, Debug, PartialEq)]
pub enum Word {
    /// A keyword, a function or a name that needs no brackets.
    Bare(Str),
    Bracketed(Str),
    /// `&[2024]`: a member by its key.
    Key,
    Parameter(Str),
    /// A string. The token's span holds its quotes.
    Text(String),
    Number,
    Sign(char),
}

#[derive(Clone, Debug)]
pub struct Token {
    pub word: Word,
    pub span: Span,
    /// How many brackets are open around it.
    pub depth: u32,
}

impl Token {
    pub fn is(&self, keyword: &str) -> bool {
        matches!(&self.word, Word::Bare(own) if own.eq_ignore_ascii_case(keyword))
    }

    pub fn is_sign(&self, sign: char) -> bool {
        self.word == Word::Sign(sign)
    }

    pub fn name(&self) -> Option<&str> {
        match &self.word {
            Word::Bare(name) | Word::Bracketed(name) => Some(name),
            _ => None,
        }
    }
}

/// From the first token to the last.
pub fn extent(tokens: &[Token]) -> Span {
    tokens.first().zip(tokens.last()).map(|(first, last)| first.span.cover(last.span)).unwrap_or_default()
}

/// The length of what `text` opens with and `close` ends, and what is inside. A doubled `close` stands for itself.
fn enclosed(text: &str, close: char) -> (usize, String) {
    let (mut inside, mut characters) = (String::new(), text.char_indices().skip(1).peekable());
    while let Some((at, character)) = characters.next() {
        if character == close && characters.next_if(|&(_, next)| next == close).is_none() {
            return (at + 1, inside);
        }
        inside.push(character);
    }
    (text.len(), inside)
}

pub fn tokens(text: &str) -> Vec<Token> {
    let (mut tokens, mut at, mut depth) = (Vec::new(), 0, 0u32);
    let word_length = |text: &str| text.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(text.len());
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (length, word) = match first {
            _ if first.is_whitespace() => (first.len_utf8(), None),
            _ if rest.starts_with("//") || rest.starts_with("--") => (rest.find('\n').unwrap_or(rest.len()), None),
            _ if rest.starts_with("/*") => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), None),
            '&' if rest.starts_with("&[") => (1 + enclosed(&rest[1..], ']').0, Some(Word::Key)),
            '[' => {
                let (length, name) = enclosed(rest, ']');
                (length, Some(Word::Bracketed(name.into())))
            }
            // The old form puts a whole expression in single quotes after AS; they are passed over.
            '\'' if tokens.last().is_some_and(|last: &Token| last.is("as")) => {
                let length = enclosed(rest, '\'').0;
                let inside = rest[1..length].strip_suffix('\'').unwrap_or(&rest[1..length]);
                tokens.extend(self::tokens(&inside.replace("''", " \"")).into_iter().map(|token| {
                    let (start, end) = (token.span.start + at as u32 + 1, token.span.end + at as u32 + 1);
                    Token { span: Span { start, end }, depth: token.depth + depth, ..token }
                }));
                (length, None)
            }
            '"' | '\'' => {
                let (length, inside) = enclosed(rest, first);
                (length, Some(Word::Text(inside)))
            }
            '@' => {
                let length = 1 + word_length(&rest[1..]);
                (length, Some(Word::Parameter(rest[1..length].into())))
            }
            _ if first.is_ascii_digit() => (word_length(rest), Some(Word::Number)),
            _ if first.is_alphabetic() || first == '_' => {
                (word_length(rest), Some(Word::Bare(rest[..word_length(rest)].into())))
            }
            sign => (sign.len_utf8(), Some(Word::Sign(sign))),
        };
        if let Some(word) = word {
            depth = match word {
                Word::Sign(')' | '}') => depth.saturating_sub(1),
                // Brackets that were left open end with their statement.
                Word::Sign(';') => 0,
                _ => depth,
            };
            let opens = matches!(word, Word::Sign('(' | '{'));
            tokens.push(Token { word, span: (at..at + length).into(), depth });
            depth += u32::from(opens);
        }
        at += length;
    }
    tokens
}
