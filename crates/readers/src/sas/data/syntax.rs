//! The statements of a DATA step as a tree of branches and loops.

use crate::sas::tokens::{DEPTH_LIMIT, Token, after, cut, group, sign_at};

/// A statement, and whether it lies under an `%IF` that could not be decided.
pub type Line<'t> = (&'t [Token], bool);

pub enum Node<'t> {
    Simple(Line<'t>),
    /// `IF` with its `ELSE IF`s, or `SELECT`: what is tested, then each condition with what it guards. The
    /// condition of a last `ELSE` or `OTHERWISE` is empty.
    Choice(&'t [Token], Vec<(&'t [Token], Vec<Node<'t>>)>),
    /// What follows `DO`, and the body.
    Loop(&'t [Token], Vec<Node<'t>>),
}

/// Whether the statement starts with one of these keywords, and is no assignment to a variable of that name.
pub fn starts(tokens: &[Token], keywords: &str) -> bool {
    tokens.first().is_some_and(|first| first.among(keywords)) && !sign_at(tokens, 1, '=')
}

pub struct Parser<'l, 't> {
    rest: &'l [Line<'t>],
    /// Whether something nested too deeply to be read as a branch.
    pub flattened: bool,
}

impl<'l, 't> Parser<'l, 't> {
    pub fn parse(lines: &'l [Line<'t>]) -> (Vec<Node<'t>>, bool) {
        let (mut parser, mut nodes) = (Self { rest: lines, flattened: false }, Vec::new());
        while !parser.rest.is_empty() {
            nodes.extend(parser.block(0));
        }
        (nodes, parser.flattened)
    }

    fn take(&mut self, keywords: &str) -> Option<Line<'t>> {
        let ((tokens, optional), rest) = self.rest.split_first().filter(|(line, _)| starts(line.0, keywords))?;
        self.rest = rest;
        Some((&tokens[1..], *optional))
    }

    /// All up to the next `END`.
    fn block(&mut self, depth: usize) -> Vec<Node<'t>> {
        let mut nodes = Vec::new();
        while self.take("end").is_none()
            && let Some((&line, rest)) = self.rest.split_first()
        {
            self.rest = rest;
            nodes.extend(self.statement(line, depth));
        }
        nodes
    }

    fn statement(&mut self, (mut tokens, optional): Line<'t>, depth: usize) -> Vec<Node<'t>> {
        // A label, or an ELSE whose IF a macro hid.
        while sign_at(tokens, 1, ':') || starts(tokens, "else") {
            tokens = after(tokens, if starts(tokens, "else") { 1 } else { 2 });
        }
        let branches =
            |tokens: &[Token]| starts(tokens, "if") && cut(tokens, |token| token.is("then")).0.len() < tokens.len();
        if tokens.is_empty() || depth > DEPTH_LIMIT {
            self.flattened |= !tokens.is_empty();
            return Vec::new();
        }
        if branches(tokens) {
            let (mut arms, mut next) = (Vec::new(), Some((tokens, optional)));
            while let Some((tokens, optional)) = next {
                let (condition, action) =
                    if branches(tokens) { cut(&tokens[1..], |token| token.is("then")) } else { (&[][..], tokens) };
                arms.push((condition, self.statement((action, optional), depth + 1)));
                next = if condition.is_empty() { None } else { self.take("else") };
            }
            return vec![Node::Choice(&[], arms)];
        }
        if starts(tokens, "select") {
            let mut arms = Vec::new();
            while let Some((rest, optional)) = self.take("when") {
                let (condition, action) = group(rest).unwrap_or((rest, &[]));
                arms.push((condition, self.statement((action, optional), depth + 1)));
            }
            let otherwise = self.take("otherwise").map(|line| self.statement(line, depth + 1));
            arms.extend(otherwise.map(|nodes| (&[][..], nodes)));
            self.take("end");
            return vec![Node::Choice(&tokens[1..], arms)];
        }
        match tokens {
            [_] if starts(tokens, "do") => self.block(depth + 1),
            _ if starts(tokens, "do") => vec![Node::Loop(&tokens[1..], self.block(depth + 1))],
            _ => vec![Node::Simple((tokens, optional))],
        }
    }
}

/// Every statement of the tree that is no branch or loop, in order.
pub fn simple<'t>(nodes: &[Node<'t>], found: &mut Vec<&'t [Token]>) {
    for node in nodes {
        match node {
            Node::Simple((tokens, _)) => found.push(tokens),
            Node::Choice(_, arms) => arms.iter().for_each(|(_, nodes)| simple(nodes, found)),
            Node::Loop(_, nodes) => simple(nodes, found),
        }
    }
}
