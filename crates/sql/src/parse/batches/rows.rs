//! Passes over seed data. Most of a dump, or of a script that fills a table, is rows of `VALUES` that differ only in
//! their constants. Such a row adds nothing to the lineage of the one before, so it is never tokenized.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Scanner, is_name_byte};

/// This many rows of a list are always read, since their strings may be the names that dynamic SQL is built from.
const ALWAYS_READ: usize = 32;

impl Scanner<'_> {
    /// Deals with the `(` at `open`, and returns where ordinary scanning goes on.
    pub(super) fn parenthesis(&mut self, open: usize) -> usize {
        self.statement.get_or_insert(open);
        let follows_values = match self.text.as_bytes()[..open].trim_ascii_end().split_last_chunk::<6>() {
            Some((before, word)) => {
                word.eq_ignore_ascii_case(b"values") && !before.last().is_some_and(|&byte| is_name_byte(byte))
            }
            None => false,
        };
        if follows_values && !self.wary && self.delimiter.is_none() { self.rows(open) } else { open + 1 }
    }

    fn rows(&mut self, first: usize) -> usize {
        let (mut seen, mut shape) = (FxHashSet::<Vec<u8>>::default(), Vec::new());
        let (mut open, mut end) = (first, first + 1);
        let mut repeats = end..end;
        for count in 0.. {
            let Some(close) = self.row(open, &mut shape) else { break };
            let is_known = seen.contains(&shape);
            if is_known && count >= ALWAYS_READ {
                repeats.end = close;
            } else {
                self.comment_out(std::mem::replace(&mut repeats, close..close));
            }
            // A query can name its table in a string.
            if !is_known && !shape.windows(6).any(|word| word.eq_ignore_ascii_case(b"select")) {
                seen.insert(shape.clone());
            }
            end = close;
            match self.text.as_bytes()[end..].trim_ascii_start().strip_prefix(b",").map(<[u8]>::trim_ascii_start) {
                Some(next @ [b'(', ..]) => open = self.text.len() - next.len(),
                _ => break,
            }
        }
        self.comment_out(repeats);
        end
    }

    /// The end of the row that opens at `open`. `shape` becomes its text without the constants. `None` if it holds
    /// anything that ordinary scanning must see.
    fn row(&mut self, open: usize, shape: &mut Vec<u8>) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let run = |at: usize| at + bytes[at..].iter().take_while(|&&byte| is_name_byte(byte)).count();
        let (mut at, mut depth) = (open, 0);
        shape.clear();
        while at == open || depth > 0 {
            let is_name_quote = self.dialect.name_quotes.as_bytes().contains(bytes.get(at)?);
            let (end, is_constant) = match bytes[at..] {
                [b'\'', ..] => (self.quoted_end(at, b'\''), true),
                [b'[', ..] if is_name_quote => (self.quoted_end(at, b']'), false),
                [quote, ..] if is_name_quote || quote == b'"' => (self.quoted_end(at, quote), !is_name_quote),
                [b'0'..=b'9', ..] => {
                    (run(at), !self.dialect.digit_names || bytes[at..run(at)].iter().all(u8::is_ascii_digit))
                }
                [b'-', b'-', ..] | [b'/', b'*' | b'/', ..] | [b'#' | b'$' | b';' | b'?' | b'\\', ..] => return None,
                [b'\n', b'g' | b'G' | b':' | b'/' | b'.', ..] => return None,
                [first, ..] if is_name_byte(first) => (run(at), false),
                _ => {
                    depth += i32::from(bytes[at] == b'(') - i32::from(bytes[at] == b')');
                    (at + 1, false)
                }
            };
            // The digits in `@1` and `:1` are a name.
            let is_constant = is_constant && !matches!(bytes[at - 1], b'@' | b':');
            shape.extend_from_slice(if is_constant { b"'" } else { &bytes[at..end] });
            at = end;
        }
        Some(at)
    }

    /// The line break makes the padding an indentation, which costs the tokenizer nothing.
    fn comment_out(&mut self, range: Range<usize>) {
        if range.len() >= 5 {
            self.overwrite(range.start..range.end - 2, "/*\n");
            self.overwrite(range.end - 2..range.end, "*/");
        }
    }
}
