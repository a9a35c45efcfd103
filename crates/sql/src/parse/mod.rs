//! Text to syntax tree.
//!
//! [`batches`] cuts the text into pieces that are read side by side. Each is tokenized by sqlparser ([`tokens`]) and
//! rid of what sqlparser refuses or misreads ([`rewrite`]). Statements and procedural code are then read by our own
//! [`cursor::Reader`], which calls sqlparser for each query and expression ([`grammar`]).

mod batches;
mod boundary;
mod calls;
mod columns;
mod control;
mod cursor;
mod declarations;
mod definitions;
mod execution;
mod grammar;
mod operands;
mod operators;
mod pipes;
mod queries;
mod relations;
mod rewrite;
mod routines;
mod special_relations;
mod statements;
mod tokens;
mod transfers;
mod words;
mod writes;

use std::ops::Range;
use std::sync::Arc;

use lineal_model::{Code, Diagnostic, Mappings, Platform, Snippet, fold};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::TokenWithSpan;

use self::cursor::Reader;
use self::grammar::{Grammar, Source};
use crate::dialect::Dialect;
use crate::syntax::{Expr, Parsed, Statement, StatementKind};

/// How deep expressions, queries or blocks may nest.
pub const MAX_DEPTH: usize = 400;

pub const SYNTAX: Code = Code::warning(
    "sql-syntax",
    "The statement was left out. If the database accepts it, name the file's dialect with --dialect or in [mappings.folders].",
);
pub const TOO_DEEP: Code =
    Code::warning("sql-too-deep", "The statement was left out. Split it into views or steps that nest less deeply.");
pub const UNREAD_LANGUAGE: Code = Code::warning(
    "sql-routine-language",
    "Only SQL bodies are read. Add the routine's lineage by hand if it moves data.",
);

/// Reads a script. A statement that cannot be read is left out, with a diagnostic.
pub fn parse(code: &Snippet, platform: Platform, mappings: &Mappings) -> Parsed {
    let layout = batches::lay_out(code.text(), Dialect::of(platform));
    let mut variables: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (at, name, value) in layout.variables {
        variables.entry(fold(&name)).or_default().push((at, value));
    }
    // What people map wins over the script's own defaults.
    variables.extend(mappings.values.iter().map(|(name, value)| (fold(name), vec![(0, value.clone())])));
    let source = Source { code: code.clone(), dialect: Dialect::of(platform), markers: layout.markers, variables };
    let (source, text) = (Arc::new(source), &*layout.text);
    let pieces: Vec<Vec<Parsed>> = match &layout.batches[..] {
        [only] if only.len() == 1 => vec![vec![read_piece(&source, text, only[0].clone()).0]],
        batches => batches.par_iter().map(|pieces| read_batch(&source, text, pieces)).collect(),
    };
    let mut parsed = Parsed::default();
    for mut piece in pieces.into_iter().flatten() {
        parsed.statements.append(&mut piece.statements);
        parsed.diagnostics.append(&mut piece.diagnostics);
    }
    merge_packages(&mut parsed.statements);
    parsed
}

/// Reads one expression, such as a named calculation.
pub fn parse_expression(code: &Snippet, platform: Platform) -> Result<Expr, Diagnostic> {
    let dialect = Dialect::of(platform);
    let source = Source { code: code.clone(), dialect, markers: Vec::new(), variables: FxHashMap::default() };
    let (expr, _) = read(&Arc::new(source), tokens::tokenize(code.text(), 0, dialect), |reader| {
        let expr =
            reader.expr().and_then(|expr| if reader.at_end() { Ok(expr) } else { reader.expected("an operator") });
        expr.map_err(|error| reader.diagnose(0, &error))
    });
    expr
}

/// Reads the pieces of a batch side by side. One that turns out to end inside a block is read again with the rest.
fn read_batch(source: &Arc<Source>, text: &str, pieces: &[Range<usize>]) -> Vec<Parsed> {
    let mut read: Vec<_> = pieces.par_iter().map(|piece| read_piece(source, text, piece.clone())).collect();
    if let Some(open) = read.iter().position(|&(_, ran_out)| ran_out).filter(|open| open + 1 < pieces.len()) {
        read.truncate(open);
        read.push(read_piece(source, text, pieces[open].start..pieces[pieces.len() - 1].end));
    }
    read.into_iter().map(|(parsed, _)| parsed).collect()
}

/// Also tells whether the piece ended inside a block.
fn read_piece(source: &Arc<Source>, text: &str, piece: Range<usize>) -> (Parsed, bool) {
    let tokens = tokens::tokenize(&text[piece.clone()], piece.start, source.dialect);
    let (statements, grammar) = read(source, tokens, |reader| reader.script());
    (Parsed { statements, diagnostics: grammar.diagnostics.into_inner() }, grammar.ran_out.get())
}

fn read<T>(source: &Arc<Source>, tokens: Vec<TokenWithSpan>, with: impl FnOnce(&mut Reader) -> T) -> (T, Grammar) {
    let (tokens, partners) = rewrite::rewrite(tokens, source);
    // When sqlparser meets an error, it drops a chain of set operations or pivots by recursion, a frame for each.
    let room = RED_ZONE + tokens.len() * 128;
    // Unoptimised, one level of sqlparser's joins in brackets needs more stack than it makes sure of by default.
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| recursive::set_minimum_stack_size(RED_ZONE));
    let grammar = Grammar::new(source.clone(), partners);
    let result = stacker::maybe_grow(room, room + STACK_SEGMENT, || {
        let mut parser = Parser::new(&grammar).with_recursion_limit(MAX_DEPTH).with_tokens_with_locations(tokens);
        with(&mut Reader::new(&mut parser, &grammar))
    });
    (result, grammar)
}

const RED_ZONE: usize = 512 * 1024;
const STACK_SEGMENT: usize = 4 * 1024 * 1024;

/// Runs one level of a recursion, on more stack if little is left.
fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RED_ZONE, STACK_SEGMENT, level)
}

/// Moves what a package's specification declares into its body.
fn merge_packages(statements: &mut Vec<Statement>) {
    let mut specifications = FxHashMap::default();
    for statement in statements.iter_mut().rev() {
        if let StatementKind::CreatePackage { name, body } = &mut statement.kind {
            let has_routines = body.iter().any(|member| matches!(member.kind, StatementKind::CreateRoutine(_)));
            let name = fold(&name.name.name.text);
            match specifications.remove(&name) {
                Some(later) if !has_routines => drop(Vec::splice(later, ..0, body.drain(..))),
                _ => drop(specifications.insert(name, body)),
            }
        }
    }
    statements
        .retain(|statement| !matches!(&statement.kind, StatementKind::CreatePackage { body, .. } if body.is_empty()));
}
