//! The script as its command-line client sees it: batches, and commands that never reach the database.
//!
//! One pass over the bytes finds the places where the text can be cut, so that the pieces can be tokenized and parsed
//! side by side.

mod rows;

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2, memmem};

use super::words::Words;
use crate::dialect::{Client, Dialect};

/// A batch is cut into pieces of about this many bytes, whose tokens stay in the processor's cache.
const PIECE: usize = 8 * 1024;

static SQLPLUS_COMMANDS: Words = Words::new(
    "SPOOL SPO WHENEVER SET SHOW SHO DEFINE DEF UNDEFINE COLUMN COL CONNECT CONN DISCONNECT VARIABLE VAR ACCEPT QUIT \
     TTITLE BTITLE BREAK COMPUTE CLEAR PAUSE HOST TIMING PRINT DESC DESCRIBE",
);
static AFTER_SLASH: Words =
    Words::new("CREATE INSERT UPDATE DELETE MERGE ALTER DROP BEGIN DECLARE GRANT COMMIT COMMENT PROMPT EXIT EXEC");

pub(super) struct Layout<'t> {
    /// The text with the client's commands and repeated rows blanked out, byte for byte.
    pub text: Cow<'t, str>,
    /// The pieces of each batch. A piece ends with a statement, but perhaps inside a block.
    pub batches: Vec<Vec<Range<usize>>>,
    /// Where each `:setvar` stands, its name and its value.
    pub variables: Vec<(usize, String, String)>,
    /// Where each `?` stands.
    pub markers: Vec<u32>,
}

pub(super) fn lay_out<'t>(text: &'t str, dialect: &'static Dialect) -> Layout<'t> {
    let scan = |wary| {
        let layout =
            Layout { text: text.into(), batches: vec![Vec::new()], variables: Vec::new(), markers: Vec::new() };
        let mut scanner =
            Scanner { text, dialect, layout, piece: 0, statement: None, delimiter: None, wary, unclosed: false };
        scanner.run();
        (scanner.layout, scanner.unclosed)
    };
    match scan(false) {
        (_, true) => scan(true).0,
        (layout, false) => layout,
    }
}

struct Scanner<'t> {
    text: &'t str,
    dialect: &'static Dialect,
    layout: Layout<'t>,
    /// Where the current piece starts.
    piece: usize,
    /// Where the current statement starts, once it has.
    statement: Option<usize>,
    /// What `DELIMITER` set.
    delimiter: Option<&'t str>,
    /// A stray quote turns all the later text inside out. Once one is known to exist, strings stop at the end of
    /// what looks like a statement or batch.
    wary: bool,
    unclosed: bool,
}

/// The bytes that can start anything but plain code.
const NOTABLE: [bool; 256] = {
    let (mut table, notable, mut at) = ([false; 256], b"\n'\"`[(-/#$;?\\", 0);
    while at < notable.len() {
        table[notable[at] as usize] = true;
        at += 1;
    }
    table
};

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The word that `text` starts with, in upper case, and what follows it.
fn first_word(text: &str) -> (lineal_model::Str, &str) {
    let (word, rest) = text.split_at(text.bytes().take_while(|&byte| is_name_byte(byte)).count());
    (lineal_model::Str::from_str_to_uppercase(word), rest)
}

fn is_go(line: &str) -> bool {
    let Some((word, rest)) = line.split_at_checked(2).filter(|(word, _)| word.eq_ignore_ascii_case("go")) else {
        return false;
    };
    let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c.is_ascii_digit() || c == ';');
    let counted = line[word.len()..].starts_with(|c: char| c.is_ascii_digit());
    !counted && (rest.is_empty() || rest.starts_with("--") || rest.starts_with("/*"))
}

impl<'t> Scanner<'t> {
    fn run(&mut self) {
        let bytes = self.text.as_bytes();
        let mut at = self.line_start(0);
        while at < bytes.len() {
            let custom = self.delimiter.map(|delimiter| delimiter.as_bytes()[0]);
            let plain = bytes[at..].iter().take_while(|&&byte| !NOTABLE[byte as usize] && Some(byte) != custom).count();
            if self.statement.is_none() {
                self.statement = bytes[at..at + plain].iter().position(|byte| *byte > b' ').map(|first| at + first);
            }
            at += plain;
            if at < bytes.len() {
                at = self.notable(at);
            }
        }
        self.cut(bytes.len(), bytes.len());
    }

    /// Deals with what starts at `at`, and returns where it ends.
    fn notable(&mut self, at: usize) -> usize {
        let (dialect, rest) = (self.dialect, &self.text.as_bytes()[at..]);
        if let Some(delimiter) = self.delimiter.filter(|delimiter| rest.starts_with(delimiter.as_bytes())) {
            return self.end_batch(at, at + delimiter.len());
        }
        match rest {
            [b'\n', ..] => self.line_start(at + 1),
            [b'-', b'-', ..] => self.line_end(at),
            [b'#', ..] if dialect.hash_comments => self.line_end(at),
            [b'/', b'/', ..] if dialect.slash_comments => self.line_end(at),
            [b'/', b'*', b'!', version @ ..] if dialect.client == Client::MySql => {
                let code = at + 3 + version.iter().take_while(|byte| byte.is_ascii_digit()).count();
                let end = self.comment_end(at);
                self.overwrite(at..code, "");
                if end >= code + 2 && self.text[..end].ends_with("*/") {
                    self.overwrite(end - 2..end, "");
                }
                end
            }
            [b'/', b'*', ..] => self.comment_end(at),
            [b';', ..] => self.semicolon(at),
            [b'(', ..] => self.parenthesis(at),
            [b'\\', ..] if dialect.client == Client::Psql => self.psql_command(at),
            [b'?', ..] => {
                self.layout.markers.push(at as u32);
                at + 1
            }
            [b'$', ..] if dialect.dollar_strings => self.dollar_end(at),
            [quote @ (b'\'' | b'"'), ..] => self.quoted_end(at, *quote),
            [b'`', ..] if dialect.name_quotes.contains('`') => self.quoted_end(at, b'`'),
            [b'[', ..] if dialect.name_quotes.contains('[') => self.quoted_end(at, b']'),
            _ => at + 1,
        }
    }

    fn line_end(&self, at: usize) -> usize {
        memchr(b'\n', &self.text.as_bytes()[at..]).map_or(self.text.len(), |end| at + end)
    }

    fn comment_end(&self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let (mut at, mut depth) = (start + 2, 1);
        while let Some(next) = memchr2(b'*', b'/', &bytes[at..]) {
            at += next;
            match &bytes[at..] {
                [b'*', b'/', ..] if depth == 1 => return at + 2,
                [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
                [b'/', b'*', ..] if self.dialect.nested_comments => (at, depth) = (at + 2, depth + 1),
                _ => at += 1,
            }
        }
        bytes.len()
    }

    fn dollar_end(&self, at: usize) -> usize {
        let bytes = self.text.as_bytes();
        let body = at + 2 + bytes[at + 1..].iter().take_while(|&&byte| is_name_byte(byte)).count();
        if bytes.get(body - 1) != Some(&b'$') || (at > 0 && is_name_byte(bytes[at - 1])) {
            return at + 1;
        }
        memmem::find(&bytes[body..], &bytes[at..body]).map_or(bytes.len(), |end| body + end + body - at)
    }

    /// The end of the string or quoted name that opens at `start`.
    fn quoted_end(&mut self, start: usize, close: u8) -> usize {
        let (bytes, dialect) = (self.text.as_bytes(), self.dialect);
        self.statement.get_or_insert(start);
        let prefix = match bytes[..start] {
            [.., before, _] if is_name_byte(before) && !before.eq_ignore_ascii_case(&b'n') => 0,
            [.., letter] => letter.to_ascii_lowercase(),
            [] => 0,
        };
        let is_string = !dialect.name_quotes.as_bytes().contains(&bytes[start]);
        let escapes = is_string && (dialect.backslash_escapes || (prefix == b'e' && dialect.dollar_strings));
        let (mut at, closer) = match bytes[start..] {
            [b'\'', open, ..] if prefix == b'q' && dialect.q_strings => {
                let close = b"[({<".iter().position(|&own| own == open).map_or(open, |kind| b"])}>"[kind]);
                (start + 2, &[close, b'\''][..])
            }
            [_, second, third, ..] if dialect.triple_strings && is_string && [second, third] == [close; 2] => {
                (start + 3, &[close; 3][..])
            }
            _ => (start + 1, &[close][..]),
        };
        let (escape, line) = (if escapes { b'\\' } else { closer[0] }, if self.wary { b'\n' } else { closer[0] });
        while let Some(next) = bytes.get(at..).and_then(|rest| memchr::memchr3(closer[0], escape, line, rest)) {
            at += next;
            match bytes[at..] {
                [first, second, ..] if closer == [first] && first == second => at += 2,
                _ if bytes[at..].starts_with(closer) => return at + closer.len(),
                [b'\\', ..] if escapes => at += 2,
                [b'\n', ..] if bytes[at - 1] == b';' || is_go(self.text[at + 1..self.line_end(at + 1)].trim()) => {
                    self.cut(at, at);
                    self.statement = None;
                    return at;
                }
                _ => at += 1,
            }
        }
        self.unclosed = true;
        bytes.len()
    }

    fn semicolon(&mut self, at: usize) -> usize {
        let statement = self.statement.take().map_or("", |start| &self.text[start..at]);
        if self.dialect.client == Client::Psql && first_word(statement).0 == "COPY" {
            let mut words = statement.split_whitespace();
            if words.any(|word| word.eq_ignore_ascii_case("stdin")) {
                return self.copy_data(at + 1);
            }
        }
        if at - self.piece.min(at) >= PIECE {
            let next = self.text[at + 1..].trim_start();
            if next.starts_with("--") || matches!(&*first_word(next).0, "CREATE" | "INSERT" | "ALTER") {
                self.cut(at + 1, at + 1);
            }
        }
        at + 1
    }

    /// Passes over the rows that follow `COPY … FROM stdin`.
    fn copy_data(&mut self, at: usize) -> usize {
        let end = memmem::find(&self.text.as_bytes()[at..], b"\n\\.").map_or(self.text.len(), |end| at + end + 3);
        self.end_batch(at, end)
    }

    fn psql_command(&mut self, at: usize) -> usize {
        let end = self.line_end(at);
        let (command, rest) = first_word(&self.text[at + 1..end]);
        match &*command {
            "COPY" => {
                self.overwrite(at..at + 1, ";");
                if rest.split([' ', ';']).any(|word| word.eq_ignore_ascii_case("stdin")) {
                    return self.copy_data(end);
                }
                return self.end_batch(end, end);
            }
            "CONNECT" if !rest.contains('=') => {
                self.overwrite(at..end - rest.len(), ";USE");
                return self.end_batch(end, end);
            }
            _ => self.overwrite(at..end, ";"),
        }
        self.statement = None;
        end
    }

    /// Deals with a line that is a command of the client. Returns where code goes on.
    fn line_start(&mut self, start: usize) -> usize {
        let at = start + self.text.as_bytes()[start..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let Some(&first) = self.text.as_bytes().get(at) else { return at };
        let between = self.statement.is_none();
        if !between && !matches!(first, b'g' | b'G' | b':' | b'/' | b'-' | b'.') && self.delimiter.is_none() {
            return at;
        }
        let end = self.line_end(at);
        let line = self.text[at..end].trim_end();
        let (word, rest) = first_word(line);
        let is_command = match self.dialect.client {
            Client::Sqlcmd if is_go(line) => return self.end_batch(at, at + line.find("/*").unwrap_or(end - at)),
            Client::Sqlcmd => self.sqlcmd_command(at, line),
            Client::MySql if word == "DELIMITER" && (between || self.delimiter.is_some()) => {
                self.delimiter = rest.split_whitespace().next().filter(|&delimiter| delimiter != ";");
                return self.end_batch(at, end);
            }
            Client::MySql => between && (word == "SOURCE" || first == b'\\'),
            Client::SqlPlus if line == "/" && (between || self.ends_statement(end)) => return self.end_batch(at, end),
            Client::SqlPlus => {
                let is_remark = matches!(&*word, "PROMPT" | "PRO" | "REM" | "REMARK") && !rest.contains(":=");
                let is_exit = word == "EXIT" && !first_word(rest.trim_start()).0.eq("WHEN");
                let is_other = (is_exit || SQLPLUS_COMMANDS.has(&word)) && !rest.contains([';', '(']);
                between && (first == b'@' || is_remark || is_other || word == "WHENEVER")
            }
            Client::Signed(sign) => between && first == sign,
            Client::Notebook if line.starts_with("-- COMMAND --") => return self.end_batch(at, end),
            Client::Notebook => between && first == b'%',
            Client::Psql | Client::None => false,
        };
        if !is_command {
            return at;
        }
        self.overwrite(at..end, "");
        end
    }

    /// Whether the `/` before `at` runs a statement, rather than divides.
    fn ends_statement(&self, at: usize) -> bool {
        let next = self.text[at..].trim_start();
        let word = first_word(next).0;
        next.is_empty() || next.starts_with("--") || AFTER_SLASH.has(&word) || SQLPLUS_COMMANDS.has(&word)
    }

    fn sqlcmd_command(&mut self, at: usize, line: &str) -> bool {
        let Some((command, rest)) = line.strip_prefix(':').map(first_word) else { return line.starts_with("!!") };
        if command == "SETVAR"
            && let Some((name, value)) = rest.trim().split_once(char::is_whitespace)
        {
            self.layout.variables.push((at, name.into(), value.trim().trim_matches('"').into()));
        }
        matches!(&*command, "SETVAR" | "R" | "ON" | "CONNECT" | "OUT" | "ERROR" | "EXIT" | "QUIT" | "RESET" | "XML")
    }

    /// Replaces `range` by `with` and as many spaces as keep the length.
    fn overwrite(&mut self, range: Range<usize>, with: &str) {
        let padded = format!("{with}{}", " ".repeat(range.len() - with.len()));
        self.layout.text.to_mut().replace_range(range, &padded);
    }

    /// Ends the current piece at `end`, and starts the next at `next`.
    fn cut(&mut self, end: usize, next: usize) {
        if let Some(batch) = self.layout.batches.last_mut().filter(|_| self.piece < end) {
            batch.push(self.piece..end);
        }
        self.piece = next;
    }

    fn end_batch(&mut self, end: usize, next: usize) -> usize {
        self.cut(end, next);
        self.layout.batches.push(Vec::new());
        self.statement = None;
        next
    }
}
