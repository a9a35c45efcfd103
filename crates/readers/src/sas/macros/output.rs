//! Takes the text that macros yield, and cuts it into statements whose tokens lead back to the source.

use lineal_model::{DocumentId, Place, Span, Str};

use super::{DOUBT, UNKNOWN, UNKNOWN_END, unmasked};
use crate::sas::tokens::{Class, Token, among, is_word, word_at};

pub struct Statement {
    /// Never empty, and without the semicolon.
    pub tokens: Vec<Token>,
    /// Whether a macro variable in it could have had another value.
    pub guessed: bool,
}

pub enum Item {
    Statement(Statement),
    /// The three of these enclose both sides of an `%IF` that cannot be decided.
    Either,
    Or,
    Merge,
    /// These two enclose an included file.
    Enter(DocumentId, Place),
    Leave,
    /// The start of a task of an Enterprise Guide project, by its position.
    Task(usize),
    Heading(Heading),
    /// A call of a macro that no scanned file defines.
    Gap,
}

/// The boxed comment with which Data Integration Studio starts a step of a job.
#[derive(Clone)]
pub struct Heading {
    pub name: Str,
    /// Its id in the metadata server.
    pub id: Str,
    pub transform: Str,
    pub place: Place,
}

impl Heading {
    /// The labels are translated, so the lines are known by their order.
    pub fn read(comment: &str, place: Place) -> Option<Self> {
        let mut lines = comment.strip_prefix("/*=====")?.lines().skip(1).map(|line| line.trim_matches([' ', '*']));
        let (name, id) = lines.next()?.split_once(':')?.1.rsplit_once(' ')?;
        id.split_once('.').filter(|(repository, object)| repository.len() == 8 && object.len() == 8)?;
        let mut name = Str::from(name.trim());
        let transform = lines.find_map(|line| {
            let labelled = line.split_once(':').map(|(_, transform)| transform.trim());
            name.extend([" ", line].into_iter().filter(|_| labelled.is_none()));
            labelled
        });
        Some(Self { name, id: id.into(), transform: transform.unwrap_or_default().into(), place })
    }
}

/// The statement that is being written.
#[derive(Default)]
pub struct Output {
    /// Each with the code that it stands for.
    characters: Vec<(char, Place)>,
    quote: Option<char>,
    brackets: usize,
    /// Whether a semicolon has already been taken for a database's own.
    passes_through: bool,
    guessed: bool,
}

impl Output {
    /// Adds text, and gives back the statements that it completes. `literal` says that `place` spells it.
    pub fn push(&mut self, text: &str, place: Place, literal: bool) -> Vec<Statement> {
        let mut complete = Vec::new();
        for (at, original) in text.char_indices() {
            let one = unmasked(original);
            let offset = |at: usize| (place.span.start + at as u32).min(place.span.end);
            let span = Span { start: offset(at), end: offset(at + original.len_utf8()) };
            match one {
                DOUBT => self.guessed = true,
                ';' if self.quote.is_none() && !self.is_passing_through() => complete.extend(self.finish()),
                _ if self.characters.is_empty() && (one.is_whitespace() || one == '\u{feff}') => {}
                _ => {
                    if matches!(one, '\'' | '"') && self.characters.first().is_none_or(|first| first.0 != '*') {
                        self.quote = self.quote.map_or(Some(one), |open| (open != one).then_some(open));
                    }
                    if self.quote.is_none() {
                        self.brackets =
                            (self.brackets + usize::from(one == '(')).saturating_sub(usize::from(one == ')'));
                    }
                    self.characters.push((one, if literal { Place { span, ..place } } else { place }));
                }
            }
        }
        complete
    }

    /// A semicolon inside the brackets of pass-through SQL is the database's, unless it ends the procedure.
    fn is_passing_through(&mut self) -> bool {
        if self.brackets == 0 {
            return false;
        }
        let last = self.characters.iter().rposition(|one| one.0 == ';').filter(|_| self.passes_through);
        let latest = tokens(&self.characters[last.map_or(0, |at| at + 1)..]);
        let opens = || {
            word_at(&latest, 0, "execute exec")
                || latest.windows(2).any(|two| two[0].is("connection") && two[1].is("to"))
        };
        self.passes_through = !word_at(&latest, 0, "quit disconnect") && (self.passes_through || opens());
        self.passes_through
    }

    /// Where the statement starts, if it is left inside a string.
    pub fn unclosed(&self) -> Option<Place> {
        self.quote.and(self.characters.first()).map(|first| first.1)
    }

    pub fn is_between_statements(&self) -> bool {
        self.characters.is_empty()
    }

    /// Whether the statement is a list, to which both sides of an `%IF` can add.
    pub fn is_in_list(&self) -> bool {
        let keyword: String = self.characters.iter().map(|one| one.0).take(8).take_while(|&one| is_word(one)).collect();
        among("set merge keep var class by", &keyword)
    }

    pub fn finish(&mut self) -> Option<Statement> {
        let statement = Statement { tokens: tokens(&self.characters), guessed: self.guessed };
        self.characters.clear();
        (self.quote, self.brackets, self.passes_through, self.guessed) = (None, 0, false, false);
        statement.tokens.first().is_some_and(|first| !first.is_sign('*')).then_some(statement)
    }
}

fn tokens(characters: &[(char, Place)]) -> Vec<Token> {
    let (mut tokens, mut at, mut gap) = (Vec::new(), 0, None);
    let get = |at: usize| characters.get(at).map_or('\0', |one| one.0);
    let in_word = |one: char| is_word(one) || one == UNKNOWN || one == UNKNOWN_END;
    let run = |from: usize, holds: &dyn Fn(char) -> bool| (from..characters.len()).find(|&at| !holds(get(at)));
    while let Some(&(first, mut place)) = characters.get(at) {
        let start = at;
        at += 1;
        if first.is_whitespace() {
            gap = if first == '\n' { Some('\n') } else { gap.or(Some(' ')) };
            continue;
        }
        let (mut class, mut content) = (Class::Sign, start..at);
        if first == '\'' || first == '"' {
            while at < characters.len() && (get(at) != first || get(at + 1) == first) {
                at += 1 + usize::from(get(at) == first);
            }
            (class, content) = (Class::Text(first), start + 1..at);
            at = (at + 1).min(characters.len());
            let end = run(at, &is_word).unwrap_or(characters.len());
            let suffix: String = (at..end).map(get).collect();
            if among("n d dt t x b", &suffix) {
                at = end;
                class = if suffix.eq_ignore_ascii_case("n") { Class::Name } else { class };
            }
        } else if in_word(first) {
            class = if first.is_ascii_digit() { Class::Number } else { Class::Word };
            at = run(at, &|one| in_word(one) || (class == Class::Number && one == '.')).unwrap_or(characters.len());
            content = start..at;
        }
        let (mut text, mut unresolved) = (Str::default(), false);
        while let Some(index) = content.next() {
            match get(index) {
                UNKNOWN => {
                    text.push('&');
                    unresolved = true;
                }
                UNKNOWN_END => text.extend((!content.is_empty() && is_word(get(index + 1))).then_some('.')),
                one => {
                    text.push(one);
                    content.start += usize::from(one == first && matches!(one, '\'' | '"'));
                }
            }
        }
        let last = characters[at - 1].1;
        if last.document == place.document && last.span.start >= place.span.start {
            place.span = place.span.cover(last.span);
        }
        tokens.push(Token { class, text, place, gap: gap.take(), unresolved });
    }
    tokens
}
