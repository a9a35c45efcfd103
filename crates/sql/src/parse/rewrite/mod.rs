//! Rewrites the tokens of what sqlparser refuses, or would read into the wrong tree.

mod clauses;
mod dialects;
mod glue;
mod relations;

use lineal_model::Platform;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan, Whitespace};

use super::grammar::Source;
use super::tokens::{self, PLAIN, partners, plain_name};
use crate::dialect::Dialect;

/// Gives the rewritten tokens, numbered, and the partners of their brackets.
pub(super) fn rewrite(tokens: Vec<TokenWithSpan>, source: &Source) -> (Vec<TokenWithSpan>, Vec<u32>) {
    let (tokens, dialect) = (glue::glue(tokens, source), source.dialect);
    let partners = partners(&tokens);
    let mut rewriter = Rewriter { tokens, partners, dialect, insertions: Vec::new(), removed: false };
    rewriter.order_clauses();
    for index in 0..rewriter.tokens.len() {
        rewriter.visit(index);
    }
    let Rewriter { mut tokens, mut partners, mut insertions, removed, .. } = rewriter;
    if removed || !insertions.is_empty() {
        insertions.sort_by_key(|&(before, _)| before);
        let mut insertions = insertions.into_iter().peekable();
        let mut kept = Vec::with_capacity(tokens.len() + insertions.len());
        for (index, token) in tokens.into_iter().enumerate() {
            kept.extend(std::iter::from_fn(|| insertions.next_if(|&(before, _)| before == index)).map(|(_, new)| new));
            kept.extend(Some(token).filter(|token| !matches!(token.token, Token::Whitespace(_))));
        }
        kept.extend(insertions.map(|(_, new)| new));
        partners = tokens::partners(&kept);
        tokens = kept;
    }
    for (index, token) in tokens.iter_mut().enumerate() {
        token.span.start.line = index as u64 + 1;
    }
    (tokens, partners)
}

struct Rewriter {
    /// Those that are removed become white space.
    tokens: Vec<TokenWithSpan>,
    partners: Vec<u32>,
    dialect: &'static Dialect,
    /// New tokens, each with the index of the one that it goes before.
    insertions: Vec<(usize, TokenWithSpan)>,
    removed: bool,
}

impl Rewriter {
    fn text(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| tokens::text(&token.token))
    }

    fn before(&self, index: usize) -> &str {
        self.text(index.wrapping_sub(1))
    }

    fn is_word(&self, index: usize) -> bool {
        matches!(self.tokens.get(index), Some(TokenWithSpan { token: Token::Word(_), .. }))
    }

    fn is_number(&self, index: usize) -> bool {
        matches!(self.tokens.get(index), Some(TokenWithSpan { token: Token::Number(..), .. }))
    }

    fn is_string(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| tokens::string(&token.token).is_some())
    }

    /// The index after the token at `index`, or after all that it opens.
    fn past(&self, index: usize) -> usize {
        self.partners.get(index).map_or(index, |&partner| index.max(partner as usize)) + 1
    }

    /// The first word or sign outside inner brackets that `stops`, or else the end of the brackets or statement.
    fn find(&self, start: usize, stops: impl Fn(&str) -> bool) -> usize {
        let mut at = start;
        while at < self.tokens.len() && !matches!(self.text(at), ")" | ";") && !stops(self.text(at)) {
            at = self.past(at);
        }
        at
    }

    /// The index after a short value: a literal, a dotted name, a call or something in parentheses.
    fn past_value(&self, mut index: usize) -> usize {
        loop {
            index += usize::from(matches!(self.text(index), ":" | "-"));
            let is_typed = self.is_word(index) && self.is_string(index + 1);
            let is_interval = self.text(index) == "INTERVAL";
            let is_call = self.is_word(index) && self.text(index + 1) == "(";
            index = self.past(index + usize::from(is_typed || is_call || is_interval)) + usize::from(is_interval);
            if !matches!(self.text(index), "." | "-" | "+" | "/") {
                return index;
            }
            index += 1;
        }
    }

    fn remove(&mut self, start: usize, end: usize) {
        let end = end.min(self.tokens.len());
        self.tokens[start.min(end)..end]
            .iter_mut()
            .for_each(|token| token.token = Token::Whitespace(Whitespace::Space));
        self.removed = true;
    }

    /// Puts `token` before the one at `before`, in the place of the one at `beside`.
    fn insert(&mut self, before: usize, beside: usize, token: Token) {
        let span = self.tokens[beside.min(self.tokens.len() - 1)].span;
        self.insertions.push((before, TokenWithSpan::new(token, span)));
    }

    /// Puts keywords, with spaces between them, before the token at `before`.
    fn insert_words(&mut self, before: usize, words: &str) {
        for word in words.split(' ') {
            self.insert(before, before, if word == "*" { Token::Mul } else { Token::make_keyword(word) });
        }
    }

    fn replace(&mut self, index: usize, keyword: &str) {
        self.tokens[index].token = Token::make_keyword(keyword);
    }

    /// Keeps sqlparser from taking a word for its keyword.
    fn hide(&mut self, index: usize) {
        if let Token::Word(word) = &mut self.tokens[index].token {
            word.keyword = Keyword::NoKeyword;
        }
    }

    fn visit(&mut self, at: usize) {
        match &self.tokens[at].token {
            Token::Period => self.after_dot(at),
            Token::Word(word) if word.quote_style.is_none() => {
                self.clause(at);
                self.relation(at);
                self.dialect_word(at);
            }
            Token::LParen | Token::LBrace | Token::Comma | Token::DoubleColon | Token::Placeholder(_) => {
                self.dialect_sign(at)
            }
            _ => {}
        }
    }

    /// A word after a dot is a name, whatever it spells; and `a..b` has an empty part.
    fn after_dot(&mut self, at: usize) {
        if matches!(self.before(at), "FROM" | "JOIN" | "INTO" | "UPDATE" | "EXEC")
            && self.dialect.platform == Platform::TSql
        {
            return self.remove(at, at + 1 + usize::from(self.text(at + 1) == "."));
        }
        let is_call = self.text(at + 2) == "(";
        match self.tokens.get_mut(at + 1).map(|token| &mut token.token) {
            Some(Token::Period) if self.dialect.platform != Platform::Oracle => {
                self.insert(at + 1, at, plain_name(String::new()));
            }
            Some(Token::Word(word))
                if word.quote_style.is_none() && (is_call || word.keyword != Keyword::NoKeyword) =>
            {
                (word.keyword, word.quote_style) = (Keyword::NoKeyword, Some(PLAIN));
            }
            _ => {}
        }
    }
}
