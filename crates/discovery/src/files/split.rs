//! Splitting delimited text into rows and values.
//!
//! It looks only at delimiters, quotes and line ends, which it finds 64 bytes at a time. That is several times faster
//! than a parser that steps through every byte.

use std::ops::{ControlFlow, Range};

use crate::{Value, spelling};

/// Where the splitting of a text ended.
pub struct End {
    /// The start of a row that the text does not finish, or else its length.
    pub offset: usize,
    /// The line ends before that.
    pub lines: u64,
}

pub struct Row<'a> {
    /// How many line ends come before it.
    pub line: u64,
    text: &'a str,
    /// The values that are not in `text` as they stand. Their places go on from its end.
    rewritten: String,
    places: Vec<Range<usize>>,
}

impl Row<'_> {
    #[inline]
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Value<&str>> + Clone {
        self.places.iter().map(|place| match place.start.checked_sub(self.text.len()) {
            Some(start) => Value::text(&self.rewritten[start..start + place.len()]),
            None => Value::text(&self.text[place.clone()]),
        })
    }

    fn rewrite(&mut self, write: impl FnOnce(&mut String)) -> Range<usize> {
        let start = self.text.len() + self.rewritten.len();
        write(&mut self.rewritten);
        start..self.text.len() + self.rewritten.len()
    }

    fn tidy(&mut self) {
        let tidied: Vec<_> = (self.cells().enumerate())
            .filter_map(
                |(index, cell)| {
                    if let Value::Text(text) = cell { Some((index, spelling::tidied(text)?)) } else { None }
                },
            )
            .collect();
        for (index, text) in tidied {
            self.places[index] = self.rewrite(|out| out.push_str(&text));
        }
    }
}

/// Hands `each` the rows that end in `text`. A quote opens a value only at its start, or after spaces there.
pub fn rows(text: &str, delimiter: u8, mut each: impl FnMut(&Row) -> ControlFlow<()>) -> End {
    let (bytes, is_untidy) = (text.as_bytes(), spelling::may_be_untidy(text));
    let mut row = Row { line: 0, text, rewritten: String::new(), places: Vec::new() };
    let (mut row_start, mut start, mut lines) = (0, 0, 0);
    // What lies between the value's quotes, once they have opened.
    let (mut quoted, mut is_open, mut has_escapes) = (None::<Range<usize>>, false, false);
    for (index, block) in bytes.chunks(64).enumerate() {
        let mut marks = marks(block, delimiter);
        while marks != 0 {
            let at = index * 64 + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            let byte = bytes[at];
            if byte == b'"' {
                match &mut quoted {
                    Some(inside) if is_open => (inside.end, is_open) = (at, false),
                    Some(inside) if inside.end + 1 == at => (is_open, has_escapes) = (true, true),
                    None if bytes[start..at].iter().rev().all(|&byte| byte == b' ') => {
                        (quoted, is_open, has_escapes) = (Some(at + 1..at + 1), true, false);
                    }
                    _ => {}
                }
                continue;
            }
            if byte != delimiter {
                lines += u64::from(byte == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
            }
            if is_open {
                continue;
            }
            let place = match quoted.take() {
                None => start..at,
                Some(inside) if !has_escapes && inside.end + 1 == at => inside,
                Some(inside) => row.rewrite(|out| unescape(&text[inside.clone()], &text[inside.end + 1..at], out)),
            };
            row.places.push(place);
            start = at + 1;
            if byte != delimiter {
                if is_untidy {
                    row.tidy();
                }
                if at > row_start && each(&row).is_break() {
                    return End { offset: start, lines };
                }
                row.places.clear();
                row.rewritten.clear();
                (row.line, row_start) = (lines, start);
            }
        }
    }
    End { offset: row_start, lines: row.line }
}

/// Writes a quoted value with its doubled quotes made single, and whatever followed its closing quote.
fn unescape(inside: &str, after: &str, out: &mut String) {
    let mut from = 0;
    for quote in memchr::memchr_iter(b'"', inside.as_bytes()).step_by(2) {
        out.push_str(&inside[from..=quote]);
        from = quote + 2;
    }
    out.extend([&inside[from..], after]);
}

/// A bit for each delimiter, quote and line end among at most 64 bytes. The compiler turns the loop into vector code.
#[inline]
fn marks(block: &[u8], delimiter: u8) -> u64 {
    let flag = |byte: u8| u8::from((byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r'));
    let Ok(block) = <&[u8; 64]>::try_from(block) else {
        return block.iter().rev().fold(0, |bits, &byte| bits << 1 | u64::from(flag(byte)));
    };
    let mut flags = [0; 64];
    for index in 0..64 {
        flags[index] = flag(block[index]);
    }
    // The multiplication gathers the lowest bits of eight bytes in the highest byte.
    let gathered = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gathered(eight))
}

/// Where the last row of a block that starts with a row probably ends: at a line end with even quotes before it.
/// A quote inside a bare value misleads this, so the splitting has the last word.
pub fn last_row_end(block: &[u8]) -> Option<usize> {
    let quotes = |bytes| memchr::memchr_iter(b'"', bytes).count();
    let is_half = |at: usize| block[at] == b'\r' && block.get(at + 1).is_none_or(|&next| next == b'\n');
    let mut ends = memchr::memrchr2_iter(b'\n', b'\r', block).filter(|&at| !is_half(at)).take(100).peekable();
    let (last, all) = (*ends.peek()?, quotes(block));
    Some(ends.find(|&end| (all - quotes(&block[end..])) % 2 == 0).unwrap_or(last) + 1)
}
