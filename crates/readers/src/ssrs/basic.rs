//! The Visual Basic of report expressions, as far as lineage needs it: references, strings and calls.

use lineal_model::Span;

/// Brackets deeper than this are read as if they were not there.
const DEPTH_LIMIT: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Fields,
    Parameters,
    ReportItems,
    Variables,
}

#[derive(Debug, PartialEq)]
pub enum Term<'a> {
    /// `Fields!Total.Value`, or `Fields("Total").Value`.
    Reference {
        collection: Collection,
        name: String,
        span: Span,
    },
    Text(String),
    /// A call, or plain brackets if it has no name. Each argument is a run of terms.
    Call {
        name: &'a str,
        arguments: Vec<Vec<Term<'a>>>,
    },
    Word(&'a str),
    Sign(char),
}

/// The terms of an expression. Text that does not start with `=` is a constant, and has none.
pub fn terms(text: &str) -> Vec<Term<'_>> {
    let Some(body) = text.trim_start().strip_prefix('=') else { return Vec::new() };
    let mut parser = Parser { text, at: text.len() - body.len() };
    let mut terms = Vec::new();
    while parser.at < text.len() {
        terms.extend(parser.arguments(0).into_iter().flatten());
    }
    terms
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|next| !wanted(next)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn eat(&mut self, sign: char) -> bool {
        let found = self.rest().trim_start().strip_prefix(sign);
        found.inspect(|rest| self.at = self.text.len() - rest.len()).is_some()
    }

    fn word(&mut self) -> &'a str {
        self.take_while(|next| next.is_alphanumeric() || next == '_')
    }

    /// The rest of a string whose quote has been taken.
    fn string(&mut self) -> String {
        let mut text = String::from(self.take_while(|next| next != '"'));
        while self.eat('"') && self.rest().starts_with('"') {
            self.at += 1;
            text.extend(["\"", self.take_while(|next| next != '"')]);
        }
        text
    }

    /// Runs of terms between commas, up to the closing bracket.
    fn arguments(&mut self, depth: usize) -> Vec<Vec<Term<'a>>> {
        let (mut arguments, mut terms) = (Vec::new(), Vec::new());
        loop {
            self.take_while(char::is_whitespace);
            let (start, word) = (self.at, self.word());
            if depth < DEPTH_LIMIT && self.eat('(') {
                let call = Term::Call { name: word, arguments: self.arguments(depth + 1) };
                terms.push(self.indexed(call, start));
            } else if let Some(collection) = collection(word).filter(|_| self.eat('!')) {
                let name = if self.eat('[') { self.take_while(|next| next != ']') } else { self.word() };
                self.eat(']');
                terms.push(self.reference(collection, name.into(), start));
            } else if !word.is_empty() {
                terms.push(Term::Word(word));
            } else {
                let Some(sign) = self.rest().chars().next() else { break };
                self.at += sign.len_utf8();
                match sign {
                    ')' => break,
                    ',' => arguments.push(std::mem::take(&mut terms)),
                    '"' => terms.push(Term::Text(self.string())),
                    '\'' => _ = self.take_while(|next| next != '\n'),
                    sign => terms.push(Term::Sign(sign)),
                }
            }
        }
        arguments.push(terms);
        arguments
    }

    /// Turns `Fields("Total")` into a reference, and leaves any other call as it is.
    fn indexed(&mut self, call: Term<'a>, start: usize) -> Term<'a> {
        let Term::Call { name, arguments } = &call else { return call };
        let owner = self.text[..start].strip_suffix('.').filter(|_| name.eq_ignore_ascii_case("item"));
        let name = owner.and_then(|before| before.rsplit(|next: char| !next.is_alphanumeric()).next()).unwrap_or(name);
        match (collection(name), literal(&arguments[0])) {
            (Some(collection), Some(member)) => self.reference(collection, member.into(), start),
            _ => call,
        }
    }

    fn reference(&mut self, collection: Collection, name: String, start: usize) -> Term<'a> {
        if self.rest().starts_with('.') {
            self.at += 1;
            self.word();
        }
        Term::Reference { collection, name, span: (start..self.at).into() }
    }
}

/// The string that a run of terms is, if it is no more than that.
pub fn literal<'t>(terms: &'t [Term]) -> Option<&'t str> {
    match terms {
        [Term::Text(text)] => Some(text),
        _ => None,
    }
}

fn collection(word: &str) -> Option<Collection> {
    use Collection::*;
    let all = [("Fields", Fields), ("Parameters", Parameters), ("ReportItems", ReportItems), ("Variables", Variables)];
    all.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, collection)| collection)
}

/// Every string in the terms, at any depth.
pub fn strings<'t>(terms: &'t [Term]) -> Vec<&'t str> {
    let inside = |term: &'t Term| match term {
        Term::Text(text) => vec![text.as_str()],
        Term::Call { arguments, .. } => arguments.iter().flat_map(|argument| strings(argument)).collect(),
        _ => Vec::new(),
    };
    terms.iter().flat_map(inside).collect()
}

/// The text that an expression builds, as far as its strings tell. A parameter becomes `@name`, and of two
/// branches the longer is taken. `exact` is cleared when anything had to be left open.
pub fn built(terms: &[Term], exact: &mut bool) -> String {
    let mut text = String::new();
    for piece in terms.split(|term| matches!(term, Term::Sign('&' | '+'))) {
        match piece {
            [] | [Term::Word("_")] => {}
            [Term::Text(own)] | [Term::Word("_"), Term::Text(own)] => text.push_str(own),
            [.., Term::Word(word)]
                if ["vbcrlf", "vblf", "vbcr", "vbnewline", "newline", "vbtab"].contains(&&*word.to_lowercase()) =>
            {
                text.push('\n')
            }
            [Term::Call { name, .. }] if name.to_lowercase().starts_with("chr") => text.push('\n'),
            [Term::Call { name: "", arguments }] => text.push_str(&built(&arguments[0], exact)),
            [Term::Call { name, arguments }] if name.eq_ignore_ascii_case("iif") => {
                *exact = false;
                text.extend(arguments.iter().skip(1).map(|branch| built(branch, exact)).max_by_key(String::len));
            }
            _ => text.extend([
                "@",
                parameter(piece).unwrap_or_else(|| {
                    *exact = false;
                    "unknown"
                }),
            ]),
        }
    }
    text
}

fn parameter<'t>(terms: &'t [Term]) -> Option<&'t str> {
    terms.iter().find_map(|term| match term {
        Term::Reference { collection: Collection::Parameters, name, .. } => Some(name.as_str()),
        Term::Call { arguments, .. } => arguments.iter().find_map(|argument| parameter(argument)),
        _ => None,
    })
}
