//! What the parsers of M and DAX share: a position in the text, with white space and comments passed over.

use lineal_model::{Code, Diagnostic, Snippet, Span};

/// How deeply expressions may nest.
const MAX_DEPTH: usize = 300;

/// Where parsing stopped, and what was expected there.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    at: usize,
    expected: &'static str,
}

impl Fault {
    pub fn diagnostic(self, code: Code, source: &Snippet) -> Diagnostic {
        let rest = source.text()[self.at..].lines().next().unwrap_or_default();
        let found = &rest[..rest.floor_char_boundary(30)];
        let message = match found {
            "" => format!("The expression ends where {} was expected.", self.expected),
            _ => format!("Expected {} before `{found}`.", self.expected),
        };
        code.at(source.place(self.at..self.at + found.len()), message)
    }
}

pub type Parse<T> = Result<T, Fault>;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    /// The start of the next token.
    pub at: usize,
    /// The end of the last one.
    end: usize,
    line_comments: &'static [&'static str],
    depth: usize,
}

/// Runs one level of a recursive walk, on a new stack if this one is nearly used.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, line_comments: &'static [&'static str]) -> Self {
        let mut cursor = Self { text, at: 0, end: 0, line_comments, depth: 0 };
        cursor.advance(0);
        cursor
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    /// Takes a token of this many bytes.
    pub fn advance(&mut self, length: usize) -> &'a str {
        let token = &self.rest()[..length];
        self.end = self.at + length;
        let mut rest = &self.text[self.end..];
        loop {
            rest = rest.trim_start_matches(|one: char| one.is_whitespace() || one == '\u{feff}');
            rest = match rest.strip_prefix("/*") {
                Some(comment) => comment.split_once("*/").map_or("", |(_, after)| after),
                None if self.line_comments.iter().any(|mark| rest.starts_with(mark)) => {
                    rest.split_once('\n').map_or("", |(_, after)| after)
                }
                None => break,
            };
        }
        self.at = self.text.len() - rest.len();
        token
    }

    /// From `start` to the end of the last token.
    pub fn since(&self, start: usize) -> Span {
        (start..self.end.max(start)).into()
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        self.rest().starts_with(sign) && !self.advance(sign.len()).is_empty()
    }

    pub fn fail<T>(&self, expected: &'static str) -> Parse<T> {
        Err(Fault { at: self.at, expected })
    }

    pub fn expect(&mut self, sign: &'static str) -> Parse<()> {
        if self.eat(sign) { Ok(()) } else { self.fail(sign) }
    }

    /// The name that comes next, which may have dots inside. Empty if there is none.
    pub fn word(&self) -> &'a str {
        let rest = self.rest();
        if !rest.starts_with(|one: char| one.is_alphabetic() || one == '_') {
            return "";
        }
        let is_part =
            |one: char| one.is_alphanumeric() || one == '_' || one == '.' || !(one.is_ascii() || one.is_whitespace());
        let word = &rest[..rest.find(|one| !is_part(one)).unwrap_or(rest.len())];
        word.split("..").next().unwrap_or(word).trim_end_matches('.')
    }

    pub fn take_word(&mut self) -> &'a str {
        self.advance(self.word().len())
    }

    /// Takes the number that comes next, if one does.
    pub fn number(&mut self) -> Option<&'a str> {
        let bytes = self.rest().as_bytes();
        let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
        let is_part = |at: usize| match bytes[at] {
            b'.' => is_digit(at + 1) || (at > 0 && bytes.get(at + 1) != Some(&b'.')),
            b'+' | b'-' => at > 0 && bytes[at - 1].eq_ignore_ascii_case(&b'e'),
            byte => byte.is_ascii_digit() || (at > 0 && b"abcdefx".contains(&byte.to_ascii_lowercase())),
        };
        let length = (0..bytes.len()).take_while(|&at| is_part(at)).count();
        (length > 0).then(|| self.advance(length))
    }

    /// Takes text that follows an opening of `opening` bytes and runs to `close`, which is doubled inside it.
    pub fn quoted(&mut self, opening: usize, close: char) -> Parse<String> {
        let Some((text, rest)) = unquote(&self.rest()[opening..], close) else { return self.fail("a closing quote") };
        self.advance(self.rest().len() - rest.len());
        Ok(text)
    }

    /// Passes over a word or a sign, or else over quoted text that runs to `close`.
    pub fn skip_token(&mut self, close: Option<char>) {
        match close {
            None => _ = self.advance(self.word().len().max(self.peek().map_or(0, char::len_utf8))),
            Some(close) if self.quoted(1, close).is_err() => _ = self.advance(self.rest().len()),
            Some(_) => {}
        }
    }

    /// Returns to the start of what could not be read, to pass over it. If an earlier fault has led to the end of the
    /// text, it stays there, or each of the levels around that fault would pass over the whole text again.
    pub fn back_to(&mut self, start: Self, faults: usize) {
        *self = if faults > 1 && self.peek().is_none() { Self { depth: start.depth, ..*self } } else { start };
    }

    /// Goes one level deeper, and returns the level to come back to.
    pub fn descend(&mut self) -> Parse<usize> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { self.fail("an expression less than 300 levels deep") } else { Ok(self.depth - 1) }
    }

    pub fn ascend(&mut self, depth: usize) {
        self.depth = depth;
    }
}

/// Splits what follows an opening quote into the quoted text and the rest.
pub fn unquote(mut rest: &str, close: char) -> Option<(String, &str)> {
    let mut text = String::new();
    loop {
        let (piece, after) = rest.split_once(close)?;
        text.push_str(piece);
        let Some(more) = after.strip_prefix(close) else { return Some((text, after)) };
        text.push(close);
        rest = more;
    }
}
