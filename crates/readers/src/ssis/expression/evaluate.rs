//! Works out an expression. What depends on a row or on the clock has no value here.

use std::cmp::Ordering;
use std::fmt;

use rustc_hash::FxHashSet;

use super::Expr;

/// Longer text counts as unknown, so that variables which double each other cannot exhaust memory.
const TEXT_LIMIT: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Null,
    Truth(bool),
    Integer(i64),
    Real(f64),
    Text(String),
}

use Constant::{Integer, Null, Real, Text, Truth};

impl fmt::Display for Constant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Null => Ok(()),
            Truth(truth) => out.write_str(if *truth { "True" } else { "False" }),
            Integer(number) => number.fmt(out),
            Real(number) => number.fmt(out),
            Text(text) => text.fmt(out),
        }
    }
}

impl Constant {
    fn real(&self) -> Option<f64> {
        match self {
            Null => None,
            Truth(truth) => Some(f64::from(*truth)),
            Integer(number) => Some(*number as f64),
            Real(number) => Some(*number),
            Text(text) => text.trim().parse().ok(),
        }
    }

    fn truth(&self) -> Option<bool> {
        match self {
            Text(text) => text.trim().to_ascii_lowercase().parse().ok(),
            _ => None,
        }
        .or_else(|| Some(self.real()? != 0.0))
    }

    fn count(&self) -> Option<usize> {
        self.real().filter(|number| *number >= 0.0).map(|number| number as usize)
    }
}

/// The value of `expr`, given the value of each variable.
pub fn evaluate(expr: &Expr, variable: &mut dyn FnMut(&str) -> Option<Constant>) -> Option<Constant> {
    stacker::maybe_grow(64 << 10, 1 << 20, || match expr {
        Expr::Constant(constant) => Some(constant.clone()),
        Expr::Variable(name) => variable(name),
        Expr::Column(_) | Expr::Named(_) => None,
        Expr::Unary(sign, operand) => match (sign, evaluate(operand, variable)?) {
            ('!', value) => Some(Truth(!value.truth()?)),
            ('~', Integer(number)) => Some(Integer(!number)),
            ('-', value) => binary(Integer(0), "-", value),
            (_, value) => Some(value),
        },
        Expr::Chain(first, rest) => rest
            .iter()
            .try_fold(evaluate(first, variable)?, |left, (sign, right)| binary(left, sign, evaluate(right, variable)?)),
        Expr::Choice(parts) => evaluate(&parts[if evaluate(&parts[0], variable)?.truth()? { 1 } else { 2 }], variable),
        Expr::Cast(name, length, operand) => {
            cast(&name.to_ascii_uppercase()[3..], *length, evaluate(operand, variable)?)
        }
        Expr::Call(name, arguments) => {
            let arguments: Option<Vec<_>> = arguments.iter().map(|argument| evaluate(argument, variable)).collect();
            call(&name.to_ascii_uppercase(), &arguments?)
        }
    })
}

fn binary(left: Constant, sign: &str, right: Constant) -> Option<Constant> {
    let order = || match (&left, &right) {
        (Text(left), Text(right)) => Some(left.cmp(right)),
        _ => left.real()?.partial_cmp(&right.real()?),
    };
    let compared = |holds: fn(Ordering) -> bool| order().map(holds).map(Truth);
    match sign {
        _ if left == Null || right == Null => return Some(Null),
        "==" => return compared(Ordering::is_eq),
        "!=" => return compared(Ordering::is_ne),
        "<" => return compared(Ordering::is_lt),
        "<=" => return compared(Ordering::is_le),
        ">" => return compared(Ordering::is_gt),
        ">=" => return compared(Ordering::is_ge),
        "&&" => return Some(Truth(left.truth()? && right.truth()?)),
        "||" => return Some(Truth(left.truth()? || right.truth()?)),
        _ => {}
    }
    match (left, right) {
        (Text(left), Text(right)) if sign == "+" => {
            (left.len() + right.len() <= TEXT_LIMIT).then(|| Text(left + &right))
        }
        (Integer(left), Integer(right)) => match sign {
            "+" => left.checked_add(right),
            "-" => left.checked_sub(right),
            "*" => left.checked_mul(right),
            "/" => left.checked_div(right),
            "%" => left.checked_rem(right),
            "&" => Some(left & right),
            "|" => Some(left | right),
            _ => Some(left ^ right),
        }
        .map(Integer),
        (left, right) => match (left.real()?, sign, right.real()?) {
            (left, "+", right) => Some(left + right),
            (left, "-", right) => Some(left - right),
            (left, "*", right) => Some(left * right),
            (left, "/", right) => Some(left / right),
            _ => None,
        }
        .filter(|number| number.is_finite())
        .map(Real),
    }
}

fn cast(name: &str, length: Option<usize>, value: Constant) -> Option<Constant> {
    Some(match name {
        _ if value == Null => Null,
        "STR" | "WSTR" => Text(value.to_string().chars().take(length?).collect()),
        "TEXT" | "NTEXT" | "GUID" => Text(value.to_string()),
        "BOOL" => Truth(value.truth()?),
        "I1" | "I2" | "I4" | "I8" | "UI1" | "UI2" | "UI4" | "UI8" => Integer(value.real()?.round() as i64),
        "R4" | "R8" | "CY" | "NUMERIC" | "DECIMAL" => Real(value.real()?),
        _ => return None,
    })
}

fn call(name: &str, arguments: &[Constant]) -> Option<Constant> {
    let count = |count: usize| Integer(count as i64);
    let tokens = |text: &str, delimiters: &str| -> Vec<String> {
        let delimiters: FxHashSet<char> = delimiters.chars().collect();
        text.split(|next| delimiters.contains(&next)).filter(|token| !token.is_empty()).map(String::from).collect()
    };
    Some(match (name, arguments) {
        ("ISNULL", [value]) => Truth(*value == Null),
        ("REPLACENULL", [Null, value] | [value, _]) => value.clone(),
        (_, [Null, ..]) => Null,
        ("LEN", [Text(text)]) => count(text.chars().count()),
        ("UPPER", [Text(text)]) => Text(text.to_uppercase()),
        ("LOWER", [Text(text)]) => Text(text.to_lowercase()),
        ("TRIM", [Text(text)]) => Text(text.trim_matches(' ').into()),
        ("LTRIM", [Text(text)]) => Text(text.trim_start_matches(' ').into()),
        ("RTRIM", [Text(text)]) => Text(text.trim_end_matches(' ').into()),
        ("REVERSE", [Text(text)]) => Text(text.chars().rev().collect()),
        ("CODEPOINT", [Text(text)]) => count(text.chars().next()? as usize),
        ("LEFT", [Text(text), length]) => Text(text.chars().take(length.count()?).collect()),
        ("RIGHT", [Text(text), length]) => {
            Text(text.chars().skip(text.chars().count().saturating_sub(length.count()?)).collect())
        }
        ("SUBSTRING", [Text(text), start, length]) => {
            Text(text.chars().skip(start.count()?.checked_sub(1)?).take(length.count()?).collect())
        }
        ("FINDSTRING", [Text(text), Text(wanted), occurrence]) => {
            let found = text.match_indices(wanted.as_str()).nth(occurrence.count()?.checked_sub(1)?);
            count(found.map_or(0, |(at, _)| text[..at].chars().count() + 1))
        }
        ("REPLACE", [Text(text), Text(old), Text(new)]) if !old.is_empty() => {
            let added = text.matches(old.as_str()).count().saturating_mul(new.len());
            (added.saturating_add(text.len()) <= TEXT_LIMIT).then(|| Text(text.replace(old, new)))?
        }
        ("REPLICATE", [Text(text), times]) => {
            let times = times.count().filter(|times| times.saturating_mul(text.len()) <= TEXT_LIMIT)?;
            Text(text.repeat(times))
        }
        ("TOKEN", [Text(text), Text(delimiters), position]) => {
            Text(tokens(text, delimiters).into_iter().nth(position.count()?.checked_sub(1)?).unwrap_or_default())
        }
        ("TOKENCOUNT", [Text(text), Text(delimiters)]) => count(tokens(text, delimiters).len()),
        ("HEX", [Integer(number)]) => Text(format!("{number:X}")),
        ("ABS", [Integer(number)]) => Integer(number.checked_abs()?),
        ("ABS", [number]) => Real(number.real()?.abs()),
        ("CEILING", [number]) => Real(number.real()?.ceil()),
        ("FLOOR", [number]) => Real(number.real()?.floor()),
        ("POWER", [number, power]) => Real(number.real()?.powf(power.real()?)),
        ("ROUND", [number, digits]) => {
            let scale = 10f64.powf(digits.real()?);
            Real((number.real()? * scale).round() / scale)
        }
        _ => return None,
    })
}
