//! Statements as they are once macros have run, and the ways in which every step takes them apart.

use lineal_model::{Place, Str};

/// Parsers of nested code go no deeper than this.
pub const DEPTH_LIMIT: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A macro variable whose value is unknown stays in a word, or in a string, as `&name`.
    Word,
    /// A name literal, such as `'Month Year'n`.
    Name,
    /// A string, with its quote.
    Text(char),
    Number,
    Sign,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub class: Class,
    /// Without quotes.
    pub text: Str,
    pub place: Place,
    /// The white space before it.
    pub gap: Option<char>,
    /// Whether it holds a macro variable whose value is unknown.
    pub unresolved: bool,
}

impl Token {
    pub fn is(&self, word: &str) -> bool {
        self.class == Class::Word && self.text.eq_ignore_ascii_case(word)
    }

    /// Whether it is one of some words that have a space between them.
    pub fn among(&self, words: &str) -> bool {
        self.class == Class::Word && among(words, &self.text)
    }

    pub fn is_sign(&self, sign: char) -> bool {
        self.class == Class::Sign && self.text.starts_with(sign)
    }

    pub fn opens(&self) -> bool {
        self.class == Class::Sign && self.text.starts_with(['(', '[', '{'])
    }

    pub fn closes(&self) -> bool {
        self.class == Class::Sign && self.text.starts_with([')', ']', '}'])
    }

    pub fn is_text(&self) -> bool {
        matches!(self.class, Class::Text(_))
    }

    pub fn name(&self) -> Option<&str> {
        matches!(self.class, Class::Word | Class::Name).then_some(&self.text)
    }

    /// The macro variables in it whose values are unknown.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let pieces = self.text.split('&').skip(if self.unresolved { 1 } else { usize::MAX });
        pieces.filter_map(|piece| piece.split(|one| !is_word(one)).next()).filter(|name| !name.is_empty())
    }
}

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub fn among(words: &str, word: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|own| own.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether the token at `at` is this sign.
pub fn sign_at(tokens: &[Token], at: usize, sign: char) -> bool {
    tokens.get(at).is_some_and(|token| token.is_sign(sign))
}

/// Whether the token at `at` is one of these words.
pub fn word_at(tokens: &[Token], at: usize, words: &str) -> bool {
    tokens.get(at).is_some_and(|token| token.among(words))
}

/// What follows the first `count` tokens.
pub fn after(tokens: &[Token], count: usize) -> &[Token] {
    tokens.get(count..).unwrap_or_default()
}

/// The code that the tokens come from. Where a macro supplied some of them, it is the part that holds the first.
pub fn extent(tokens: &[Token]) -> Place {
    const NEAR: u32 = 2_000;
    let mut whole = tokens.first().map(|first| first.place).unwrap_or_default();
    for Token { place, .. } in tokens {
        if place.document == whole.document && (whole.span.start..whole.span.end + NEAR).contains(&place.span.start) {
            whole.span = whole.span.cover(place.span);
        }
    }
    whole
}

/// The tokens as text.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        text.extend(token.gap.filter(|_| !text.is_empty()));
        match token.class {
            Class::Text(quote) => {
                text.extend([quote.to_string(), token.text.replace(quote, &format!("{quote}{quote}")), quote.into()])
            }
            _ => text.push_str(&token.text),
        }
    }
    text
}

/// The tokens that no bracket holds, with their positions. An opening bracket stands for its group.
pub fn outer(tokens: &[Token]) -> impl Iterator<Item = (usize, &Token)> {
    let mut depth = 0usize;
    tokens.iter().enumerate().filter(move |(_, token)| {
        let outside = depth == 0;
        depth = (depth + usize::from(token.opens())).saturating_sub(usize::from(token.closes()));
        outside
    })
}

/// What the bracket that starts `tokens` holds, and what follows it.
pub fn group(tokens: &[Token]) -> Option<(&[Token], &[Token])> {
    tokens.first().filter(|first| first.opens())?;
    let (whole, rest) = tokens.split_at(outer(tokens).nth(1).map_or(tokens.len(), |(at, _)| at));
    Some((&whole[1..whole.len() - usize::from(whole[whole.len() - 1].closes())], rest))
}

/// What the bracket that starts `tokens` holds, or else all of them.
pub fn inside(tokens: &[Token]) -> &[Token] {
    group(tokens).map_or(tokens, |(inner, _)| inner)
}

/// What comes before and after the first such token outside brackets.
pub fn cut(tokens: &[Token], wanted: impl Fn(&Token) -> bool) -> (&[Token], &[Token]) {
    outer(tokens).find(|(_, token)| wanted(token)).map_or((tokens, &[]), |(at, _)| (&tokens[..at], &tokens[at + 1..]))
}

/// The pieces between such tokens outside brackets. Empty ones are left out.
pub fn split(mut tokens: &[Token], wanted: impl Fn(&Token) -> bool) -> Vec<&[Token]> {
    let mut pieces = Vec::new();
    while !tokens.is_empty() {
        let (piece, rest) = cut(tokens, &wanted);
        pieces.extend((!piece.is_empty()).then_some(piece));
        tokens = rest;
    }
    pieces
}

pub fn commas(tokens: &[Token]) -> Vec<&[Token]> {
    split(tokens, |token| token.is_sign(','))
}

/// Each `name=` outside brackets, with all that lies between it and the next.
pub fn options(tokens: &[Token]) -> Vec<(&Token, &[Token])> {
    let named = |&(at, token): &(usize, &Token)| token.name().is_some() && sign_at(tokens, at + 1, '=');
    let starts: Vec<usize> = outer(tokens).filter(named).map(|(at, _)| at).chain([tokens.len()]).collect();
    starts.windows(2).map(|pair| (&tokens[pair[0]], &tokens[pair[0] + 2..pair[1]])).collect()
}

/// What follows the option that has one of these names.
pub fn option<'t>(tokens: &'t [Token], names: &str) -> Option<&'t [Token]> {
    options(tokens).into_iter().find(|(name, _)| name.among(names)).map(|(_, value)| value)
}

/// The word or string that an option is set to.
pub fn value<'t>(tokens: &'t [Token], names: &str) -> Option<&'t str> {
    option(tokens, names)?.first().map(|token| token.text.trim())
}

/// A table as a statement names it.
#[derive(Clone)]
pub struct Dataset<'t> {
    pub library: Option<Str>,
    pub name: Str,
    pub options: &'t [Token],
    pub place: Place,
}

impl<'t> Dataset<'t> {
    pub fn new(library: Option<&str>, name: &str, place: Place) -> Self {
        Self { library: library.map(Str::from), name: name.into(), options: &[], place }
    }

    /// The table that starts `tokens`, and what follows it. A path in quotes has its folder as its library.
    pub fn parse(tokens: &'t [Token]) -> Option<(Self, &'t [Token])> {
        let first = tokens.first().filter(|first| first.name().is_some() || first.is_text())?;
        let mut length = 1;
        while sign_at(tokens, length, '.') && tokens.get(length + 1).is_some_and(|next| next.class != Class::Sign) {
            length += 2;
        }
        let place = extent(&tokens[..length]);
        let mut dataset = match length {
            1 if first.is_text() => {
                let path = first.text.trim_end_matches(".sas7bdat");
                let (folder, name) = path.rsplit_once(['/', '\\']).unwrap_or((".", path));
                Self::new(Some(folder), name, place)
            }
            1 => Self::new(None, &first.text, place),
            _ => Self::new(Some(&tokens[length - 3].text), tokens[length - 1].text.trim(), place),
        };
        let rest;
        (dataset.options, rest) = group(&tokens[length..]).unwrap_or((&[], &tokens[length..]));
        Some((dataset, rest))
    }

    /// The table that an option is set to.
    pub fn option(tokens: &'t [Token], names: &str) -> Option<Self> {
        Some(Self::parse(option(tokens, names)?)?.0)
    }

    /// With this library, unless it names its own.
    pub fn or_in(self, library: Option<&str>) -> Self {
        Self { library: self.library.or(library.map(Str::from)), ..self }
    }
}

impl std::fmt::Display for Dataset<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.library.iter().try_for_each(|library| write!(out, "{library}."))?;
        out.write_str(&self.name)
    }
}

/// The names from `x1` to `x9`, if the two differ only in their numbers.
pub fn numbered(first: &str, last: &str) -> Option<Vec<Str>> {
    const MOST: u64 = 2_000;
    let stem = first.trim_end_matches(|one: char| one.is_ascii_digit());
    let (own, number) = last.split_at_checked(stem.len())?;
    let (from, to): (u64, u64) = (first[stem.len()..].parse().ok()?, number.parse().ok()?);
    let width = (first.len() - stem.len()).min(number.len());
    (own.eq_ignore_ascii_case(stem) && from.abs_diff(to) < MOST)
        .then(|| (from.min(to)..=from.max(to)).map(|at| format!("{stem}{at:0width$}").into()).collect())
}
