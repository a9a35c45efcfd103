//! The functions whose results can be worked out from their arguments alone.

use lineal_model::fold;

use super::arithmetic::{evaluate, number};
use super::{DOUBT, UNKNOWN, arguments, mask, unknown, unmask};
use crate::sas::tokens::{Class, DEPTH_LIMIT, Token, among, commas, group, spell};

const DELIMITERS: &str = " \n\t!$%&()*+,-./;<^|";

/// What a function of the macro language gives. `None` if there is none of this name.
pub fn built_in(name: &str, text: &str) -> Option<String> {
    const PLAIN: &str = "scan substr upcase lowcase length index left trim cmpres sysfunc kscan ksubstr klength";
    const OPAQUE: &str =
        "sysget symexist symglobl symlocal sysprod sysmacexist sysmacexec sysmexecdepth sysmexecname datatyp verify";
    if let Some(plain) = name.strip_prefix('q').filter(|plain| among(PLAIN, plain)) {
        return built_in(plain, text).map(|value| mask(&value));
    }
    let value = match name {
        "str" | "quote" | "nrquote" | "bquote" | "nrbquote" => return Some(mask(text)),
        "unquote" => return Some(unmask(text)),
        "tslit" => return Some(format!("'{text}'")),
        "eval" => evaluate(text, false),
        "sysevalf" => match arguments(text)[..] {
            [expression, kind] => evaluate(expression, true).and_then(|value| match fold(kind).as_str() {
                "boolean" => Some(u8::from(number(&value)? != 0.0).to_string()),
                "integer" => Some(number(&value)?.trunc().to_string()),
                kind => function(kind, &[value]),
            }),
            _ => evaluate(text, true),
        },
        "sysfunc" => {
            let (name, inner) = arguments(text)[0].split_once('(').unwrap_or_default();
            let (name, inner) = (fold(name.trim()), inner.strip_suffix(')').unwrap_or(inner));
            let formatted = arguments(text).len() > 1;
            return Some(call(&name, &arguments(inner)).filter(|_| !formatted).unwrap_or_else(|| unknown(&name)));
        }
        "upcase" | "lowcase" | "length" | "left" | "trim" | "cmpres" => call(name, &[text.trim()]),
        _ if among(PLAIN, name) => call(name.trim_start_matches('k'), &arguments(text)),
        _ if among(OPAQUE, name) => None,
        _ => return None,
    };
    Some(value.unwrap_or_else(|| unknown(name)))
}

/// Doubt about an argument passes to the result.
fn call(name: &str, arguments: &[&str]) -> Option<String> {
    let keeps_names = among("upcase lowcase left trim strip cmpres compress dequote", name);
    if !keeps_names && arguments.iter().any(|argument| argument.contains(UNKNOWN)) {
        return None;
    }
    let plain: Vec<String> = arguments.iter().map(|argument| unmask(argument).replace(DOUBT, "")).collect();
    let mut value = function(name, &plain)?;
    value.extend(arguments.iter().any(|argument| argument.contains(DOUBT)).then_some(DOUBT));
    Some(value)
}

fn function(name: &str, arguments: &[String]) -> Option<String> {
    let (text, second) = (arguments.first()?.as_str(), arguments.get(1).map(String::as_str));
    let count = |at: usize| number(&evaluate(arguments.get(at)?, false)?).map(|count| count as i64);
    let words = |at: usize| {
        let delimiters = arguments.get(at).map(String::as_str).filter(|own| !own.is_empty()).unwrap_or(DELIMITERS);
        let blank = delimiters.contains(' ');
        let pieces = text.split(move |one: char| delimiters.contains(one) || (blank && one.is_whitespace()));
        pieces.filter(|word| !word.is_empty())
    };
    let stripped = || arguments.iter().map(|argument| argument.trim());
    Some(match name {
        "upcase" => text.to_uppercase(),
        "lowcase" => text.to_lowercase(),
        "left" | "trim" | "strip" => text.trim().into(),
        "cmpres" | "compbl" => text.split_whitespace().collect::<Vec<_>>().join(" "),
        "dequote" => text.trim_matches(['"', '\'']).into(),
        "quote" => format!("\"{text}\""),
        "length" | "lengthn" => text.chars().count().to_string(),
        "countw" => words(1).count().to_string(),
        "scan" => match count(1)? {
            at @ 1.. => words(2).nth(at as usize - 1),
            at => words(2).nth_back((at.unsigned_abs() as usize).checked_sub(1)?),
        }
        .unwrap_or_default()
        .into(),
        "substr" => {
            let length = if arguments.len() > 2 { count(2)?.max(0) as usize } else { usize::MAX };
            text.chars().skip(usize::try_from(count(1)?).ok()?.checked_sub(1)?).take(length).collect()
        }
        "index" | "find" if arguments.len() == 2 => {
            text.find(second?).map_or(0, |at| text[..at].chars().count() + 1).to_string()
        }
        "compress" if arguments.len() < 3 => text.replace(|one| second.unwrap_or(" ").contains(one), ""),
        "tranwrd" if arguments.get(2)?.len() < 200 => {
            text.replace(second.filter(|old| !old.is_empty())?, &arguments[2])
        }
        "translate" => {
            let pairs: Vec<(char, char)> = arguments.get(2)?.chars().zip(second?.chars()).take(256).collect();
            text.chars().map(|one| pairs.iter().find(|pair| pair.0 == one).map_or(one, |pair| pair.1)).collect()
        }
        "cat" => arguments.concat(),
        "cats" => stripped().collect(),
        "catx" if text.len() < 200 => stripped().skip(1).filter(|one| !one.is_empty()).collect::<Vec<_>>().join(text),
        "coalescec" => stripped().find(|one| !one.is_empty()).unwrap_or_default().into(),
        "ifc" | "ifn" => arguments.get(if count(0)? != 0 { 1 } else { 2 })?.clone(),
        "mod" => count(0)?.checked_rem(count(1)?)?.to_string(),
        "ceil" => number(text)?.ceil().to_string(),
        "floor" => number(text)?.floor().to_string(),
        "putn" => {
            let width: u8 = fold(second?).strip_prefix('z')?.trim_end_matches('.').parse().ok()?;
            format!("{:01$}", count(0)?, usize::from(width))
        }
        _ => return None,
    })
}

/// The value of a DATA step expression that reads no variable.
pub fn constant(tokens: &[Token], depth: usize) -> Option<String> {
    match tokens {
        [only] if !only.unresolved && (only.is_text() || only.class == Class::Number) => Some(only.text.to_string()),
        [sign, only] if sign.is_sign('-') && only.class == Class::Number => Some(spell(tokens)),
        [name, rest @ ..] if depth < DEPTH_LIMIT => {
            let (inner, _) = group(rest).filter(|(_, tail)| tail.is_empty())?;
            let values: Option<Vec<String>> = commas(inner).into_iter().map(|one| constant(one, depth + 1)).collect();
            function(&fold(name.name()?), &values?).filter(|value| value.len() < 1 << 16)
        }
        _ => None,
    }
}
