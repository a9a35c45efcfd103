//! The macro language. It is text substitution, so it runs before any step is parsed.
//!
//! What only a running SAS could know, such as a value read from data, travels through the text between two marks.

mod arithmetic;
mod autocall;
mod effects;
mod expand;
mod functions;
mod output;
mod parse;
mod variables;

pub use autocall::Autocall;
pub use expand::{Expander, Expansion};
pub use output::{Item, Statement};
pub use parse::Parsed;

use super::tokens::Token;

/// These two enclose the name of something whose value is unknown.
const UNKNOWN: char = '\u{E100}';
const UNKNOWN_END: char = '\u{E101}';
/// Follows a value that is one of several possible. It can name a table, as a guess, but decides no `%IF`.
const DOUBT: char = '\u{E102}';
/// Quoting moves an ASCII sign up by this much, so that the macro language passes over it.
const MASKED: u32 = 0xE000;

fn unknown(name: &str) -> String {
    format!("{UNKNOWN}{name}{UNKNOWN_END}")
}

fn is_certain(text: &str) -> bool {
    !text.contains([UNKNOWN, DOUBT])
}

fn mask(text: &str) -> String {
    let masked = |one: char| " ,;()'\"=+-*/<>^~|&%#".contains(one).then(|| char::from_u32(MASKED + one as u32))?;
    text.chars().map(|one| masked(one).unwrap_or(one)).collect()
}

fn unmasked(one: char) -> char {
    (one as u32).checked_sub(MASKED).filter(|&code| code < 128).map_or(one, |code| code as u8 as char)
}

fn unmask(text: &str) -> String {
    text.chars().map(unmasked).collect()
}

/// The pieces of a text between the commas that no bracket or quote holds.
fn arguments(text: &str) -> Vec<&str> {
    let (mut depth, mut quote) = (0, None);
    let separates = |one: char| {
        match one {
            _ if quote.is_some() => quote = quote.filter(|&open| open != one),
            '\'' | '"' => quote = Some(one),
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => return one == ',' && depth == 0,
        }
        false
    };
    text.split(separates).map(str::trim).collect()
}

/// Recursion here is bounded, but deeper than a small thread's stack allows.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, work)
}

/// The code inside a string, such as the name and options of a hash object's table.
pub fn tokens_of(string: &Token) -> Vec<Token> {
    let mut output = output::Output::default();
    output.push(&string.text.replace('&', &UNKNOWN.to_string()), string.place, false);
    output.finish().map(|statement| statement.tokens).unwrap_or_default()
}
