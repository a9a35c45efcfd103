//! The order of a query's columns, which the driver loses.

use super::tokens::Token;

/// The names in the last top-level RETURN, or else in a final YIELD. A star gives none.
pub(super) fn asked(query: &str, tokens: &[Token]) -> Vec<String> {
    let (mut items, mut depth, mut listing) = (Vec::new(), 0, false);
    for (at, token) in tokens.iter().enumerate() {
        let after = |text| at > 0 && tokens[at - 1].is(text);
        let is_keyword = depth == 0 && ![".", ":", "$", "AS"].into_iter().any(after);
        let among = |words: &[&str]| is_keyword && words.iter().any(|word| token.is(word));
        let at_start = items.last().is_some_and(|item: &std::ops::Range<usize>| item.start == at);
        let next = at + 1..at + 1;
        if among(&["RETURN", "YIELD"]) {
            (items, listing) = (vec![next], true);
        } else if listing && at_start && among(&["DISTINCT"]) {
            items = vec![next];
        } else if !at_start && among(&["ORDER", "SKIP", "OFFSET", "LIMIT", "UNION"]) {
            listing = false;
        } else if listing && among(&[","]) {
            items.push(next);
        } else if let Some(item) = items.last_mut().filter(|_| listing) {
            item.end = at + 1;
        }
        depth += i32::from(["(", "[", "{"].iter().any(|open| token.is(open)));
        depth -= i32::from([")", "]", "}"].iter().any(|close| token.is(close)));
    }
    items.into_iter().filter_map(|item| name(query, tokens.get(item)?)).collect()
}

/// A column is named by its alias, or else by the text of its expression.
fn name(query: &str, item: &[Token]) -> Option<String> {
    match item {
        [star] if star.is("*") => None,
        [.., keyword, alias] if keyword.is("AS") => alias.name(),
        [variable] if variable.name().is_some() => variable.name(),
        _ => Some(query[item.first()?.span.start..item.last()?.span.end].into()),
    }
}

/// The columns that a row has, in the order asked. Those of a star come first, by name, as in Neo4j.
pub(super) fn ordered<'a>(present: impl Iterator<Item = &'a String>, asked: &[String]) -> Vec<String> {
    let mut columns: Vec<String> = present.cloned().collect();
    columns.sort_by_cached_key(|column| (asked.iter().position(|name| name == column), column.clone()));
    columns
}
