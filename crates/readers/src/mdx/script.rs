//! The statements of a cube's script, and the definitions in a query's `WITH`.

use lineal_model::same_name;

use super::references::path;
use super::tokens::Token;

/// An assignment looks at this many of the scopes around it, the innermost.
const MOST_SCOPES: usize = 32;

pub enum Statement<'a> {
    /// A calculated member: a measure, or a member of another dimension.
    Member {
        name: &'a str,
        is_measure: bool,
        expression: &'a [Token],
        whole: &'a [Token],
    },
    Set {
        name: &'a str,
        expression: &'a [Token],
    },
    /// Cells that get another value: those of the enclosing `SCOPE`s and of the left side.
    Assignment {
        cells: Vec<&'a [Token]>,
        expression: &'a [Token],
    },
}

/// The statements that bear on lineage.
pub fn statements(tokens: &[Token]) -> Vec<Statement<'_>> {
    let (mut found, mut scopes) = (Vec::new(), Vec::new());
    for statement in tokens.split(|token| token.is_sign(';')) {
        match statement {
            [first, rest @ ..] if first.is("scope") => scopes.push(rest),
            [first, second] if first.is("end") && second.is("scope") => _ = scopes.pop(),
            [first, rest @ ..] if first.is("create") => found.extend(definitions(rest)),
            [first, ..] if ["alter", "drop", "freeze", "calculate"].iter().any(|keyword| first.is(keyword)) => {}
            // Properties of cells, such as FORMAT_STRING(This), hold no value.
            [first, second, ..] if first.name().is_some() && !first.is("if") && second.is_sign('(') => {}
            _ => {
                let statement =
                    statement.rsplit(|token| token.is("then") && statement[0].is("if")).next().unwrap_or(statement);
                if let Some(at) = statement.iter().position(|token| token.is_sign('=') && token.depth == 0) {
                    let cells = scopes[scopes.len().saturating_sub(MOST_SCOPES)..]
                        .iter()
                        .copied()
                        .chain([&statement[..at]])
                        .collect();
                    found.push(Statement::Assignment { cells, expression: &statement[at + 1..] });
                }
            }
        }
    }
    found
}

/// The members and sets that follow `CREATE` or `WITH`.
pub fn definitions(tokens: &[Token]) -> Vec<Statement<'_>> {
    let starts = |token: &Token| token.depth == 0 && (token.is("member") || token.is("set"));
    if !tokens.iter().any(starts) {
        // The short form: CREATE [HIDDEN] name = expression.
        return definition(&tokens[usize::from(tokens.first().is_some_and(|first| first.is("hidden")))..], false)
            .into_iter()
            .collect();
    }
    let pieces = tokens.chunk_by(|_, next| !starts(next)).filter(|piece| starts(&piece[0]));
    pieces.filter_map(|piece| definition(&piece[1..], piece[0].is("set"))).collect()
}

fn definition(whole: &[Token], is_set: bool) -> Option<Statement<'_>> {
    let (mut names, _, length) = path(whole);
    let body = whole.get(length..)?.split_first().filter(|(sign, _)| sign.is("as") || sign.is_sign('='))?.1;
    let expression = body.split(|token| token.is_sign(',') && token.depth == 0).next()?;
    names.retain(|name| !same_name(name, "currentcube"));
    let name = *names.last()?;
    let is_measure = names.len() == 1 || names.iter().any(|name| same_name(name, "measures"));
    Some(if is_set {
        Statement::Set { name, expression }
    } else {
        Statement::Member { name, is_measure, expression, whole }
    })
}
