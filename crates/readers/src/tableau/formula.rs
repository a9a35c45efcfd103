//! The bracketed names in formulas and on shelves.

use lineal_model::{Role, Str};

const AGGREGATES: &[&str] = &["sum", "avg", "min", "max", "count", "countd", "median", "attr", "stdev", "percentile"];

/// A name such as `[Sales]` or `[Parameters].[Top]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// The data source or the relation.
    pub owner: Option<Str>,
    pub name: Str,
}

/// The name that `text` opens with a bracket, and what follows it.
fn bracketed(text: &str) -> (Str, &str) {
    let (mut name, mut rest) = (Str::default(), &text[1..]);
    loop {
        let (piece, after) = rest.split_once(']').unwrap_or((rest, ""));
        name.push_str(piece);
        match after.strip_prefix(']') {
            Some(more) => (_, rest) = (name.push(']'), more),
            None => return (name, after),
        }
    }
}

/// The references in a formula, passing over strings and comments, or else in text that has neither.
pub fn references(text: &str, is_formula: bool) -> Vec<Reference> {
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(at) = rest.find(if is_formula { &['[', '"', '\'', '/'][..] } else { &['['] }) {
        rest = &rest[at..];
        let after = |close: &str, skip: usize| rest[skip..].split_once(close).map_or("", |(_, after)| after);
        rest = match rest.as_bytes() {
            [b'[', ..] => {
                let (mut name, mut after) = bracketed(rest);
                let mut owner = None;
                while after.starts_with(".[") {
                    let (next, more) = bracketed(&after[1..]);
                    let earlier = std::mem::replace(&mut name, next);
                    // A table's row count is `[source].[__tableau_internal_object_id__].[table]`, and no field.
                    name = if earlier.starts_with("__tableau_internal") { earlier.clone() } else { name };
                    (owner, after) = (owner.or(Some(earlier)), more);
                }
                found.push(Reference { owner, name });
                after
            }
            [b'/', b'/', ..] => after("\n", 2),
            [b'/', b'*', ..] => after("*/", 2),
            [b'/', ..] => &rest[1..],
            _ => after(&rest[..1], 1),
        };
    }
    found
}

/// The name inside `[name]`.
pub fn unbracketed(text: &str) -> Str {
    references(text, false).pop().map_or(text.into(), |reference| reference.name)
}

/// How a formula as a whole uses its fields.
pub fn role(formula: &str) -> Role {
    let formula = formula.trim().to_lowercase();
    let called = formula
        .split('(')
        .rev()
        .skip(1)
        .filter_map(|before| before.trim_end().rsplit(|next: char| !next.is_alphanumeric() && next != '_').next());
    let role = |function: &str| match function {
        _ if function.starts_with("window_") || function.starts_with("running_") || function.starts_with("rank") => {
            Role::Window
        }
        _ if AGGREGATES.contains(&function) => Role::Aggregation,
        _ => Role::Transformation,
    };
    let is_copy = formula.starts_with('[') && bracketed(&formula).1.is_empty();
    if is_copy { Role::Identity } else { called.map(role).max().unwrap_or(Role::Transformation) }
}
