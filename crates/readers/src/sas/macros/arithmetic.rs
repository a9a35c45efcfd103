//! The expressions of `%EVAL` and `%IF`. Each value is a text, or `None` when it cannot be known.

use super::{is_certain, unmask};
use crate::sas::tokens::DEPTH_LIMIT;

/// Each operator with its mnemonic and how tightly it binds. Longer spellings come first.
const OPERATORS: &[(&str, &str, u8)] = &[
    ("**", "", 7),
    ("<=", "le", 3),
    (">=", "ge", 3),
    ("^=", "ne", 3),
    ("~=", "", 3),
    ("=", "eq", 3),
    ("<", "lt", 3),
    (">", "gt", 3),
    ("#", "in", 3),
    ("|", "or", 1),
    ("&", "and", 2),
    ("+", "", 4),
    ("-", "", 4),
    ("*", "", 5),
    ("/", "", 5),
    ("^", "not", 0),
    ("~", "", 0),
    ("(", "", 0),
    (")", "", 0),
];

enum Piece<'a> {
    Operator(&'static str, u8),
    Operand(&'a str),
}

fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let word = &rest[..rest
            .find(|one: char| one.is_ascii_whitespace() || "*<>=^~#|&+-/()'\"".contains(one))
            .unwrap_or(rest.len())];
        let operator = OPERATORS.iter().find(|(sign, mnemonic, _)| match word {
            "" => rest.starts_with(sign),
            word => word.eq_ignore_ascii_case(mnemonic),
        });
        let Some(&(sign, _, power)) = operator else {
            let quoted = matches!(first, '\'' | '"').then(|| rest[1..].find(first)).flatten();
            at += quoted.map_or(word.len().max(first.len_utf8()), |length| length + 2);
            continue;
        };
        pieces.extend(Some(text[start..at].trim()).filter(|operand| !operand.is_empty()).map(Piece::Operand));
        pieces.push(Piece::Operator(sign, power));
        at += if word.is_empty() { sign.len() } else { word.len() };
        start = at;
    }
    pieces.extend(Some(text[start..].trim()).filter(|operand| !operand.is_empty()).map(Piece::Operand));
    pieces
}

/// The value of an expression. Unless `fractions`, a division drops its remainder.
pub fn evaluate(text: &str, fractions: bool) -> Option<String> {
    let pieces = pieces(text);
    let mut reader = Reader { rest: &pieces, fractions };
    reader.expression(1, 0).filter(|_| reader.rest.is_empty())
}

pub fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

struct Reader<'a> {
    rest: &'a [Piece<'a>],
    fractions: bool,
}

impl Reader<'_> {
    fn expression(&mut self, least: u8, depth: usize) -> Option<String> {
        let mut left = self.operand(depth);
        while let [Piece::Operator(sign, power), rest @ ..] = self.rest
            && *power >= least
        {
            self.rest = rest;
            let right = self.expression(power + 1, depth + 1);
            left = self.apply(sign, left.as_deref(), right.as_deref());
        }
        left
    }

    fn operand(&mut self, depth: usize) -> Option<String> {
        match self.rest {
            _ if depth > DEPTH_LIMIT => None,
            [Piece::Operand(text), rest @ ..] => {
                self.rest = rest;
                is_certain(text).then(|| unmask(text).trim().to_owned())
            }
            [Piece::Operator("(", _), rest @ ..] => {
                self.rest = rest;
                let value = self.expression(1, depth + 1);
                self.rest = self.rest.get(1..)?;
                value
            }
            [Piece::Operator(sign @ ("^" | "~" | "-" | "+"), _), rest @ ..] => {
                self.rest = rest;
                let value = number(&self.expression(6, depth + 1)?)?;
                Some(match *sign {
                    "-" => (0.0 - value).to_string(),
                    "+" => value.to_string(),
                    _ => u8::from(value == 0.0).to_string(),
                })
            }
            _ => Some(String::new()),
        }
    }

    fn apply(&self, sign: &str, left: Option<&str>, right: Option<&str>) -> Option<String> {
        let truth = |holds: bool| Some(u8::from(holds).to_string());
        let numbers = [left, right].map(|side| side.and_then(number));
        if sign == "&" || sign == "|" {
            // One side can settle it although the other is unknown.
            let (settles, sides) = (sign == "|", numbers.map(|side| side.map(|number| number != 0.0)));
            return if sides.contains(&Some(settles)) {
                truth(settles)
            } else {
                sides[0].and(sides[1]).and_then(truth)
            };
        }
        let (left, right) = (left?, right?);
        let order = numbers[0].zip(numbers[1]).map_or(left.cmp(right), |(left, right)| left.total_cmp(&right));
        match sign {
            "=" => truth(order.is_eq()),
            "^=" | "~=" => truth(order.is_ne()),
            "<" => truth(order.is_lt()),
            "<=" => truth(order.is_le()),
            ">" => truth(order.is_gt()),
            ">=" => truth(order.is_ge()),
            "#" => truth(right.split([' ', ',']).any(|one| one == left)),
            _ => {
                let (left, right) = (numbers[0]?, numbers[1]?);
                let value = match sign {
                    "+" => left + right,
                    "-" => left - right,
                    "*" => left * right,
                    "/" if self.fractions => left / right,
                    "/" => (left / right).trunc(),
                    _ => left.powf(right),
                };
                value.is_finite().then(|| value.to_string())
            }
        }
    }
}
