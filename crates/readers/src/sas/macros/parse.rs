//! Source text as a tree of macro statements with plain text between them. Comments and inline data are left out.

use std::sync::Arc;

use lineal_model::{Diagnostic, Place, Snippet, Str, fold};

use super::output::Heading;
use super::{mask, with_stack};
use crate::sas::codes::SYNTAX;
use crate::sas::tokens::{DEPTH_LIMIT, among, is_word};

pub type Nodes = Vec<Node>;

pub enum Node {
    Text(Box<str>, Place),
    /// A run such as `&&name&i..`.
    Reference(Str, Place),
    Call {
        name: Str,
        arguments: Option<Nodes>,
        place: Place,
    },
    /// `%LET`, `%GLOBAL`, `%LOCAL`, `%INCLUDE` and the like, with all up to the semicolon.
    Statement {
        keyword: Str,
        body: Nodes,
        place: Place,
    },
    If {
        condition: Nodes,
        then: Nodes,
        otherwise: Nodes,
    },
    Do {
        repeat: Repeat,
        body: Nodes,
        place: Place,
    },
    Define(Arc<Macro>),
    Label(Str),
    Heading(Heading),
}

pub enum Repeat {
    Once,
    /// `i = 1`, the end, and the step.
    Count(Nodes, Nodes, Nodes),
    While(Nodes),
    Until(Nodes),
}

pub struct Macro {
    pub name: Str,
    pub parameters: Nodes,
    pub body: Nodes,
}

/// A parsed program.
pub struct Parsed {
    pub nodes: Nodes,
    pub diagnostics: Vec<Diagnostic>,
}

impl Parsed {
    pub fn new(code: &Snippet) -> Self {
        let mut parser = Parser { code, text: code.text(), at: 0, depth: 0, diagnostics: Vec::new() };
        let mut nodes = parser.nodes(Until::Keywords(""));
        while parser.at < parser.text.len() {
            // A stray %END or %MEND.
            parser.at += 1 + parser.keyword().len();
            nodes.extend(parser.nodes(Until::Keywords("")));
        }
        Self { nodes, diagnostics: parser.diagnostics }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Until {
    /// Whole statements, up to `%END` or `%MEND`; or part of one, up to one of these or a semicolon.
    Keywords(&'static str),
    Semicolon,
    Bracket,
    /// The closing bracket of a quoting function, in which a quote need not be closed.
    LooseBracket,
    Quote,
}

struct Parser<'a> {
    code: &'a Snippet,
    text: &'a str,
    at: usize,
    depth: usize,
    diagnostics: Vec<Diagnostic>,
}

const STATEMENTS: &str = "let global local include inc goto return abort put symdel sysexec syscall syslput sysrput window display input copy";

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn word(&self, from: usize) -> &'a str {
        let rest = &self.text[from..];
        &rest[..rest.find(|one| !is_word(one)).unwrap_or(rest.len())]
    }

    /// The word after the `%` that comes next, if one does.
    fn keyword(&self) -> &'a str {
        if self.rest().starts_with('%') { self.word(self.at + 1) } else { "" }
    }

    /// Moves past `end`, or to the end of the text.
    fn skip_past(&mut self, end: &str) {
        self.at = self.rest().find(end).map_or(self.text.len(), |at| self.at + at + end.len());
    }

    fn skip_blanks(&mut self) {
        loop {
            self.at = self.text.len() - self.rest().trim_start().len();
            match self.rest().as_bytes() {
                [b'/', b'*', ..] => {
                    self.at += 2;
                    self.skip_past("*/");
                }
                [b'%', b'*', ..] => self.skip_past(";"),
                _ => return,
            }
        }
    }

    /// Moves past this sign or macro keyword if it comes next.
    fn take(&mut self, wanted: &str) -> bool {
        let before = self.at;
        self.skip_blanks();
        let found = match wanted.strip_prefix('%') {
            Some(keyword) => self.keyword().eq_ignore_ascii_case(keyword),
            None => self.rest().starts_with(wanted),
        };
        self.at = if found { self.at + wanted.len() } else { before };
        found
    }

    fn report(&mut self, start: usize, message: &str) {
        self.diagnostics.push(SYNTAX.at(self.code.place(start..self.at), message));
    }

    fn nodes(&mut self, until: Until) -> Nodes {
        self.nested(|parser| parser.sequence(until))
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Nodes) -> Nodes {
        if self.depth > 4 * DEPTH_LIMIT {
            self.report(self.at, "The macro code nests too deeply, so the rest of the file was not read.");
            self.at = self.text.len();
            return Vec::new();
        }
        self.depth += 1;
        let nodes = with_stack(|| read(self));
        self.depth -= 1;
        nodes
    }

    fn sequence(&mut self, until: Until) -> Nodes {
        let (mut nodes, mut plain, mut brackets) = (Vec::new(), self.at, 0usize);
        let (whole, quoted) = (until == Until::Keywords(""), until == Until::Quote);
        let bracketed = matches!(until, Until::Bracket | Until::LooseBracket);
        let mut fresh = whole;
        // Ends the plain text at `$end`; it starts again where the parser now is.
        macro_rules! flush {
            ($end:expr) => {
                if plain < $end {
                    nodes.push(self.plain(plain, $end));
                }
                plain = self.at;
            };
        }
        while let Some(next) = self.rest().chars().next() {
            let (start, was_fresh) = (self.at, fresh);
            let second = self.rest()[next.len_utf8()..].chars().next().unwrap_or(' ');
            let names = second.is_alphabetic() || second == '_';
            let blank = |parser: &Self| Node::Text(" ".into(), parser.code.place(start..start + 1));
            fresh &= next.is_whitespace();
            match next {
                '"' if quoted => break,
                ';' if !whole && !quoted && !bracketed => break,
                ')' if bracketed && brackets == 0 => break,
                '%' if names => {
                    let keyword = self.keyword();
                    let awaited = matches!(until, Until::Keywords(words) if among(words, keyword));
                    if !quoted && (awaited || among("end mend", keyword)) {
                        break;
                    }
                    let node = if quoted { self.call() } else { self.trigger() };
                    flush!(start);
                    nodes.extend(node);
                    fresh = was_fresh;
                }
                '&' if names || second == '&' => {
                    let length = self.rest().find(|one| !is_word(one) && one != '&' && one != '.');
                    self.at = length.map_or(self.text.len(), |length| start + length);
                    flush!(start);
                    nodes.push(Node::Reference(self.text[start..self.at].into(), self.code.place(start..self.at)));
                }
                _ if quoted => self.at += next.len_utf8(),
                '%' if until == Until::LooseBracket && "'\"()%".contains(second) => {
                    self.at += 2;
                    flush!(start);
                    nodes.push(Node::Text(mask(&second.to_string()).into(), self.code.place(start..self.at)));
                }
                '/' if second == '*' => {
                    self.at += 2;
                    self.skip_past("*/");
                    flush!(start);
                    let heading = Heading::read(&self.text[start..self.at], self.code.place(start..self.at));
                    nodes.push(heading.map_or_else(|| blank(self), Node::Heading));
                    fresh = was_fresh;
                }
                '%' | '*' if (next == '%' && second == '*') || (next == '*' && was_fresh && self.is_comment()) => {
                    self.skip_past(";");
                    flush!(start);
                    nodes.push(blank(self));
                    fresh = was_fresh;
                }
                '\'' | '"' if until != Until::LooseBracket => {
                    self.at += 1;
                    if !self.rest().contains(next) {
                        self.report(start, "This quote is never closed.");
                        flush!(start);
                    } else if next == '\'' {
                        self.skip_past("'");
                    } else {
                        nodes.push(self.plain(plain, self.at));
                        nodes.extend(self.nodes(Until::Quote));
                        plain = self.at;
                        self.at += usize::from(self.rest().starts_with('"'));
                    }
                }
                ';' => {
                    self.at += 1;
                    flush!(self.at);
                    fresh = whole;
                }
                _ if was_fresh && next.is_alphabetic() => {
                    let word = self.word(start);
                    self.at += word.len();
                    if among("datalines cards lines parmcards datalines4 cards4 lines4", word) && self.take(";") {
                        let end = self.at;
                        self.skip_past(if word.ends_with('4') { ";;;;" } else { ";" });
                        flush!(end);
                        fresh = true;
                    } else if word.eq_ignore_ascii_case("comment") && !self.rest().trim_start().starts_with('=') {
                        self.skip_past(";");
                        flush!(start);
                        fresh = true;
                    }
                }
                _ => {
                    brackets = (brackets + usize::from(next == '(')).saturating_sub(usize::from(next == ')'));
                    self.at += next.len_utf8();
                }
            }
        }
        if plain < self.at {
            nodes.push(self.plain(plain, self.at));
        }
        nodes
    }

    /// A star that a macro block yields, as in `select %if … %do; * %end;`, starts no comment.
    fn is_comment(&self) -> bool {
        let statement = self.rest().split(';').next().unwrap_or_default().trim_end();
        let last = statement
            .rsplit_once('%')
            .filter(|(before, _)| !before.trim_end_matches([' ', '*']).is_empty() || before.ends_with(' '));
        !last.is_some_and(|(_, word)| among("end mend", word))
    }

    fn plain(&self, start: usize, end: usize) -> Node {
        Node::Text(self.text[start..end].into(), self.code.place(start..end))
    }

    fn up_to_semicolon(&mut self) -> Nodes {
        let nodes = self.nodes(Until::Semicolon);
        self.take(";");
        nodes
    }

    /// Reads what starts with `%` and a word.
    fn trigger(&mut self) -> Option<Node> {
        let (start, word) = (self.at, self.keyword());
        let keyword = fold(word);
        if !among(STATEMENTS, word) && !among("macro if do then else", word) {
            if self.text[start + 1 + word.len()..].starts_with(':') {
                self.at += word.len() + 2;
                return Some(Node::Label(keyword));
            }
            return self.call();
        }
        self.at += 1 + word.len();
        match keyword.as_str() {
            "macro" => {
                self.skip_blanks();
                let name = self.word(self.at);
                self.at += name.len();
                let parameters = self.bracketed(Until::Bracket).unwrap_or_default();
                self.up_to_semicolon();
                let mut body = self.nodes(Until::Keywords(""));
                while self.take("%end") {
                    body.extend(self.nodes(Until::Keywords("")));
                }
                if !self.take("%mend") {
                    self.report(start, "This macro has no %MEND.");
                }
                self.up_to_semicolon();
                Some(Node::Define(Arc::new(Macro { name: fold(name), parameters, body })))
            }
            "if" => {
                let condition = self.nodes(Until::Keywords("then"));
                self.take("%then");
                let then = self.action();
                let before = self.at;
                self.take(";");
                let otherwise = if self.take("%else") {
                    self.action()
                } else {
                    self.at = before;
                    Vec::new()
                };
                Some(Node::If { condition, then, otherwise })
            }
            "do" => Some(self.block(start)),
            "then" | "else" => None,
            "put" => {
                // A message often holds an apostrophe, but also a quoted semicolon.
                let line = self.rest().split(';').next().unwrap_or_default();
                match line.matches('\'').count() % 2 == 1 && !line.contains('%') {
                    true => self.skip_past(";"),
                    false => _ = self.up_to_semicolon(),
                }
                None
            }
            _ => {
                let body = self.up_to_semicolon();
                Some(Node::Statement { keyword, body, place: self.code.place(start..self.at) })
            }
        }
    }

    /// What follows `%THEN` or `%ELSE`.
    fn action(&mut self) -> Nodes {
        self.skip_blanks();
        if among("if do", self.keyword()) || among(STATEMENTS, self.keyword()) {
            return self.nested(|parser| parser.trigger().into_iter().collect());
        }
        let gap = Node::Text(" ".into(), self.code.place(self.at..self.at));
        self.up_to_semicolon().into_iter().chain([gap]).collect()
    }

    fn block(&mut self, start: usize) -> Node {
        let repeat = if self.take("%while") {
            Repeat::While(self.up_to_semicolon())
        } else if self.take("%until") {
            Repeat::Until(self.up_to_semicolon())
        } else if self.take(";") {
            Repeat::Once
        } else {
            let first = self.nodes(Until::Keywords("to"));
            self.take("%to");
            let last = self.nodes(Until::Keywords("by"));
            self.take("%by");
            Repeat::Count(first, last, self.up_to_semicolon())
        };
        let place = self.code.place(start..self.at);
        let body = self.nodes(Until::Keywords(""));
        if self.take("%end") {
            self.take(";");
        }
        Node::Do { repeat, body, place }
    }

    fn bracketed(&mut self, until: Until) -> Option<Nodes> {
        let start = self.at;
        self.take("(").then(|| {
            let nodes = self.nodes(until);
            if !self.take(")") {
                self.report(start, "This bracket is never closed, so the code after it was not read.");
            }
            nodes
        })
    }

    fn call(&mut self) -> Option<Node> {
        let (start, name) = (self.at, fold(self.keyword()));
        self.at += 1 + self.keyword().len();
        let loose = among("str nrstr bquote nrbquote quote nrquote", &name);
        let arguments = self.bracketed(if loose { Until::LooseBracket } else { Until::Bracket });
        let place = self.code.place(start..self.at);
        if name == "nrstr" {
            let inner = self.text[start..self.at].split_once('(').map_or("", |(_, inner)| inner);
            return Some(Node::Text(mask(inner.strip_suffix(')').unwrap_or(inner)).into(), place));
        }
        Some(Node::Call { name, arguments, place })
    }
}
