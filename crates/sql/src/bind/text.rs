//! Folds constant strings, so that dynamic SQL can be read.
//!
//! A piece that is known only at run time is a *gap*: a numbered identifier that stands in the text, so that the
//! rest can still be parsed.

use std::sync::Arc;

use lineal_model::Str;

use super::Binder;
use super::value::Value;

pub const GAP: &str = "lineal_gap_";
/// The gap that stands for no value in particular.
const ANY_GAP: &str = "lineal_gap_0_";
/// Of more texts than this for one value, the longest are kept.
const MAX_TEXTS: usize = 16;
/// The longest is kept up to this length, and the others while all together are under `SHARED_BYTES`.
const MAX_BYTES: usize = 1 << 20;
const SHARED_BYTES: usize = 16 << 10;
/// Joining this many bytes costs as much fuel as one statement.
const BYTES_PER_FUEL: usize = 1 << 10;

/// The strings that a value can be.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Texts {
    #[default]
    Unknown,
    Null,
    Known(Arc<Vec<String>>),
}

impl Texts {
    pub fn one(text: &str) -> Self {
        Self::Known(Arc::new(vec![text.into()]))
    }

    fn of(mut texts: Vec<String>) -> Self {
        texts.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        texts.dedup();
        texts.truncate(MAX_TEXTS);
        let mut bytes = 0;
        texts.retain(|text| {
            let room = if bytes == 0 { MAX_BYTES } else { SHARED_BYTES };
            bytes += text.len();
            bytes <= room
        });
        if texts.is_empty() { Self::Unknown } else { Self::Known(Arc::new(texts)) }
    }

    pub fn known(&self) -> &[String] {
        match self {
            Self::Known(texts) => texts,
            Self::Unknown | Self::Null => &[],
        }
    }

    pub fn merge(&mut self, other: &Texts) {
        match (&*self, other) {
            (_, Self::Null) | (Self::Unknown, Self::Unknown) => {}
            (Self::Null, _) => *self = other.clone(),
            (Self::Known(own), Self::Known(their))
                if Arc::ptr_eq(own, their) || their.iter().all(|text| adds_nothing(own, text)) => {}
            (Self::Known(own), Self::Unknown) if adds_nothing(own, ANY_GAP) => {}
            (Self::Known(own), Self::Known(their)) => *self = Self::of([&own[..], their].concat()),
            (Self::Known(known), Self::Unknown) | (Self::Unknown, Self::Known(known)) => {
                *self = Self::of([&known[..], &[ANY_GAP.into()]].concat());
            }
        }
    }

    pub fn map(&self, change: impl Fn(&str) -> Option<String>) -> Self {
        match self {
            Self::Known(texts) => Self::of(texts.iter().filter_map(|text| change(text)).collect()),
            other => other.clone(),
        }
    }
}

/// Whether a text is among these, or is too short to take the place of any.
fn adds_nothing(texts: &[String], text: &str) -> bool {
    texts.get(MAX_TEXTS - 1).is_some_and(|shortest| shortest.len() >= text.len()) || texts.iter().any(|own| own == text)
}

pub fn has_gap(text: &str) -> bool {
    text.contains(GAP)
}

/// The place and the number of each gap in a text.
pub fn gaps(text: &str) -> impl Iterator<Item = (std::ops::Range<usize>, usize)> + '_ {
    text.match_indices(GAP).filter_map(|(start, _)| {
        let (digits, _) = text[start + GAP.len()..].split_once('_')?;
        Some((start..start + GAP.len() + digits.len() + 1, digits.parse().ok()?))
    })
}

/// A piece of a string that is being put together.
enum Piece<'v> {
    Fixed(&'v str),
    Value(&'v Value),
}

impl Binder<'_> {
    /// The values that were spliced into a name or a string of dynamic SQL.
    pub(super) fn spliced(&self, text: &str) -> Value {
        let values = gaps(text).filter_map(|(_, number)| self.gaps.get(number.checked_sub(1)?));
        Value::any_of(values.map(|value| Value::of(&value.sources)))
    }

    fn texts_or_gap(&mut self, value: &Value) -> Arc<Vec<String>> {
        match &value.texts {
            Texts::Known(texts) => texts.clone(),
            Texts::Null => Arc::new(vec![String::new()]),
            Texts::Unknown => {
                // Equal values share a gap, so that a loop builds the same text on each pass.
                let next = self.gaps.len() + 1;
                let number = if value.sources.is_empty() {
                    0
                } else {
                    *self.gap_numbers.entry(value.sources.clone()).or_insert(next)
                };
                if number == next {
                    self.gaps.push(Value::of(&value.sources));
                }
                Arc::new(vec![format!("{GAP}{number}_")])
            }
        }
    }

    fn join<'v>(&mut self, pieces: impl IntoIterator<Item = Piece<'v>>) -> Texts {
        let mut texts = vec![String::new()];
        for piece in pieces {
            match piece {
                Piece::Fixed(fixed) => texts.iter_mut().for_each(|text| text.push_str(fixed)),
                Piece::Value(value) => match &self.texts_or_gap(value)[..] {
                    [only] => texts.iter_mut().for_each(|text| text.push_str(only)),
                    several => {
                        let joined =
                            texts.iter().flat_map(|text| several.iter().map(move |end| [&**text, end].concat()));
                        texts = Texts::of(joined.collect()).known().to_vec();
                    }
                },
            }
            texts.retain(|text| text.len() <= MAX_BYTES);
        }
        self.spend(texts.iter().map(String::len).sum::<usize>() / BYTES_PER_FUEL);
        Texts::of(texts)
    }

    /// The texts of `a + b` or `a || b`. Where all that is known is numbers, it is a sum.
    pub(super) fn concatenate(&mut self, parts: &[Value]) -> Texts {
        let wordy =
            |part: &Value| part.texts.known().iter().any(|text| text != ANY_GAP && text.parse::<f64>().is_err());
        if parts.iter().any(wordy) { self.join(parts.iter().map(Piece::Value)) } else { Texts::Unknown }
    }

    /// The texts that the built-in function with this lower-case name gives.
    pub(super) fn fold_call(&mut self, name: &str, arguments: &[Value]) -> Texts {
        let Some((first, others)) = arguments.split_first() else { return Texts::Unknown };
        let second = others.first().and_then(|second| second.texts.known().first()).map(String::as_str);
        let character = |code: &str| char::from_u32(code.parse().ok()?).map(String::from);
        match name {
            "concat" => self.concatenate(arguments),
            "concat_ws" => self.join(others.iter().flat_map(|part| [Piece::Value(first), Piece::Value(part)]).skip(1)),
            "quotename" if second == Some("'") => first.texts.map(|text| Some(quoted(text, '\'', '\''))),
            "quotename" => first.texts.map(|text| Some(quoted(text, '[', ']'))),
            "quote_ident" => first.texts.map(|text| Some(quoted(text, '"', '"'))),
            "quote_literal" | "quote_nullable" | "quote" | "enquote_literal" => {
                first.texts.map(|text| Some(quoted(text, '\'', '\'')))
            }
            "char" | "nchar" | "chr" => first.texts.map(character),
            "space" => Texts::one(" "),
            "upper" => first.texts.map(|text| Some(if has_gap(text) { text.into() } else { text.to_uppercase() })),
            "lower" => first.texts.map(|text| Some(text.to_lowercase())),
            "trim" | "ltrim" | "rtrim" | "str" | "to_char" | "to_varchar" if others.is_empty() => first.texts.clone(),
            "sql_object_name" | "simple_sql_name" | "qualified_sql_name" | "schema_name" | "enquote_name" => {
                first.texts.clone()
            }
            "replace" if others.len() == 2 && !first.texts.known().is_empty() => {
                let Some(old) = second.filter(|old| !old.is_empty()) else { return Texts::Unknown };
                let new = self.texts_or_gap(&others[1]);
                let pairs = first.texts.known().iter().flat_map(|text| new.iter().map(move |new| (text, new)));
                let fitting = pairs.filter(|(text, new)| text.matches(old).count() * new.len() <= MAX_BYTES);
                Texts::of(fitting.map(|(text, new)| text.replace(old, new)).collect())
            }
            "format" | "formatmessage" | "format_string" | "printf" => {
                let texts = first.texts.known().iter().map(|pattern| self.format(pattern, others));
                Texts::of(texts.flat_map(|texts| texts.known().to_vec()).collect())
            }
            _ => Texts::Unknown,
        }
    }

    /// Fills in `%s`, `%d`, `%I`, `%L` and their numbered forms such as `%1$I`.
    fn format(&mut self, pattern: &str, arguments: &[Value]) -> Texts {
        let (mut pieces, mut rest, mut next) = (Vec::new(), pattern, 0);
        while let Some((before, after)) = rest.split_once('%') {
            pieces.push(Piece::Fixed(before));
            let Some(end) = after.find(|letter: char| letter == '%' || letter.is_ascii_alphabetic()) else { break };
            rest = &after[end + 1..];
            let quote = match &after[end..=end] {
                "%" => {
                    pieces.push(Piece::Fixed("%"));
                    continue;
                }
                "I" => "\"",
                "L" | "T" => "'",
                _ => "",
            };
            let number = after[..end].split_once('$').and_then(|(number, _)| number.parse::<usize>().ok());
            next = number.unwrap_or(next + 1);
            let Some(argument) = arguments.get(next.wrapping_sub(1)) else { return Texts::Unknown };
            pieces.extend([Piece::Fixed(quote), Piece::Value(argument), Piece::Fixed(quote)]);
        }
        pieces.push(Piece::Fixed(rest));
        self.join(pieces)
    }
}

fn quoted(text: &str, open: char, close: char) -> String {
    let doubled: Str = [close, close].into_iter().collect();
    format!("{open}{}{close}", text.replace(close, &doubled))
}
