//! Bounds on what one request may ask. async-graphql checks depth and cost only after work that is itself unbounded,
//! so length, nesting and the size of the query with its fragments written out are checked here first.

use async_graphql::parser::parse_query;
use async_graphql::parser::types::{ExecutableDocument, Selection, SelectionSet};
use async_graphql::{ID, ServerError};
use lineal_store::read::Page;

use crate::error::{ApiError, Code, Result};

pub const DEPTH: usize = 20;
/// A field costs 1, and one that searches the graph costs [`SEARCH_COST`].
pub const COST: usize = 5_000;
pub const SEARCH_COST: usize = 100;
pub const LONGEST_PAGE: u32 = 10_000;
const LONGEST_QUERY: usize = 100_000;
const NESTING: usize = 40;

fn too_large(message: String) -> ApiError {
    ApiError::new(Code::TooLarge, message)
}

fn too_costly() -> ApiError {
    too_large(format!(
        "The query costs more than {COST}: a field costs 1, a traversal or search {SEARCH_COST}. Split it into several."
    ))
}

fn too_deep() -> ApiError {
    too_large(format!("The query is nested more than {DEPTH} levels deep."))
}

pub fn parse(query: &str) -> Result<ExecutableDocument> {
    if query.len() > LONGEST_QUERY {
        return Err(too_large(format!(
            "A query may have at most {LONGEST_QUERY} bytes. Pass long values as variables."
        )));
    }
    if nesting(query) > NESTING {
        return Err(too_deep());
    }
    let document =
        parse_query(query).map_err(|error| ApiError::bad_request(format!("The query is not GraphQL:\n{error}")))?;
    let operations = document.operations.iter().map(|(_, operation)| &operation.node.selection_set);
    let fragments = document.fragments.values().map(|fragment| &fragment.node.selection_set);
    let mut allowance = 4 * COST;
    operations.chain(fragments).try_for_each(|set| expand(&document, &set.node, 0, &mut allowance))?;
    Ok(document)
}

/// How deep brackets of any shape go, outside strings and comments.
fn nesting(query: &str) -> usize {
    let (mut rest, mut depth, mut deepest) = (query.as_bytes(), 0_usize, 0);
    let mut closer: Option<&[u8]> = None;
    while let Some(&first) = rest.first() {
        let mut length = 1;
        match (closer, first) {
            (Some(b"\n"), b'\n' | b'\r') => closer = None,
            (Some(b"\""), b'\\') => length = 2,
            (Some(b"\"\"\""), b'\\') if rest.starts_with(b"\\\"\"\"") => length = 4,
            (Some(end), _) if rest.starts_with(end) => (closer, length) = (None, end.len()),
            (Some(_), _) => {}
            (None, b'"') if rest.starts_with(b"\"\"\"") => (closer, length) = (Some(&rest[..3]), 3),
            (None, b'"') => closer = Some(b"\""),
            (None, b'#') => closer = Some(b"\n"),
            (None, b'{' | b'[' | b'(') => depth += 1,
            (None, b'}' | b']' | b')') => depth = depth.saturating_sub(1),
            (None, _) => {}
        }
        deepest = deepest.max(depth);
        rest = rest.get(length..).unwrap_or_default();
    }
    deepest
}

fn expand(document: &ExecutableDocument, set: &SelectionSet, depth: usize, allowance: &mut usize) -> Result<()> {
    if depth > NESTING {
        return Err(too_deep());
    }
    *allowance = allowance.checked_sub(set.items.len()).ok_or_else(too_costly)?;
    set.items.iter().try_for_each(|selection| {
        let inner = match &selection.node {
            Selection::Field(field) => Some(&field.node.selection_set),
            Selection::InlineFragment(fragment) => Some(&fragment.node.selection_set),
            Selection::FragmentSpread(spread) => {
                document.fragments.get(&spread.node.fragment_name.node).map(|fragment| &fragment.node.selection_set)
            }
        };
        inner.map_or(Ok(()), |inner| expand(document, &inner.node, depth + 1, allowance))
    })
}

/// Gives a code to an error of async-graphql's own, and states the limit if it is about one.
pub fn explain(error: &mut ServerError) {
    if error.extensions.is_none() {
        let explained = match error.message.as_str() {
            "Query is too complex." => too_costly(),
            "Query is nested too deep." => too_deep(),
            other if other.starts_with("The recursion depth") => too_deep(),
            other => ApiError::bad_request(other),
        };
        (error.message, error.extensions) = (explained.message, explained.code.extensions());
    }
}

pub fn page(first: u32, offset: u32) -> Result<Page> {
    if first > LONGEST_PAGE {
        return Err(ApiError::bad_request(format!(
            "`first` may be at most {LONGEST_PAGE}. Use `offset` for the rest."
        )));
    }
    Ok(Page { first, offset })
}

/// The subjects of one question.
pub fn ids(ids: Vec<ID>) -> Result<Vec<String>> {
    if !(1..=LONGEST_PAGE as usize).contains(&ids.len()) {
        return Err(ApiError::bad_request(format!("Give from 1 to {LONGEST_PAGE} ids.")));
    }
    Ok(ids.into_iter().map(|id| id.0).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_strings_and_comments_do_not_nest() {
        assert_eq!(nesting(r#"{ a(b: "[[\"[[", c: """ "[[ \""" [[ """) # [[[["#), 2);
        assert_eq!(nesting("{ # ]]]\r a(b: [\"]]\", [1]]) }"), 4);
    }

    #[test]
    fn fragments_that_double_each_other_are_refused_at_once() {
        let doubling = (0..30).map(|n| format!("fragment F{n} on Query {{ ...F{0} ...F{0} }}", n + 1));
        let query = format!("{{ ...F0 }} {} fragment F30 on Query {{ __typename }}", doubling.collect::<String>());
        assert_eq!(parse(&query).unwrap_err().code, Code::TooLarge);
    }
}
