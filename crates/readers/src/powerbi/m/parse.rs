//! The syntax of Power Query's language, M. A step that cannot be parsed costs only that step.

use lineal_model::{Code, Diagnostic, Snippet, Span, Str};

use crate::powerbi::cursor::{Cursor, Fault, Parse, with_stack};

const SYNTAX: Code = Code::warning("m-syntax", "Check the query in Power Query; if it runs there, please report it.");

/// Binary operators, from the loosest binding.
const LEVELS: &[&[&str]] = &[
    &["??"],
    &["or"],
    &["and"],
    &["is", "as"],
    &["=", "<>"],
    &["<=", ">=", "<", ">"],
    &["+", "-", "&"],
    &["*", "/"],
    &["meta"],
];
const KEYWORDS: &[&str] = &["and", "as", "else", "in", "is", "meta", "or", "otherwise", "then"];

pub struct Expr {
    pub span: Span,
    pub form: Form,
}

pub enum Form {
    Null,
    Logical(bool),
    Number(f64),
    Text(String),
    Name(Str),
    List(Vec<Expr>),
    Record(Vec<(Str, Expr)>),
    Let(Vec<(Str, Expr)>, Box<Expr>),
    /// Conditions with their results, then the result when none holds.
    If(Vec<(Expr, Expr)>, Box<Expr>),
    Function(Vec<Str>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// `x[name]`, and whether a `?` follows.
    Field(Box<Expr>, Str, bool),
    /// `x[[a], [b]]`.
    Project(Box<Expr>, Vec<Str>),
    /// `x{key}`.
    Item(Box<Expr>, Box<Expr>),
    /// Operators of one level, applied from the left.
    Chain(Box<Expr>, Vec<(&'static str, Expr)>),
    Not(Box<Expr>),
    Try(Box<Expr>, Option<Box<Expr>>),
    /// A type, with the names of its columns or fields.
    Type(Vec<Str>),
    /// A value that is computed from these and is of no further interest: a range, a negation, an error.
    Other(Vec<Expr>),
    Unparsed,
}

/// A parsed expression with its text.
pub struct Program {
    pub code: Snippet,
    pub root: Expr,
}

impl Program {
    pub fn parse(code: Snippet, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut parser = Parser::new(code.text());
        let root = parser.step();
        if parser.faults.is_empty() && !matches!(parser.cursor.rest(), "" | ";") {
            parser.faults.extend(parser.cursor.fail::<()>("the end").err());
        }
        diagnostics.extend(parser.faults.first().map(|fault| fault.diagnostic(SYNTAX, &code)));
        Self { root, code }
    }

    /// Whether it is marked as a parameter of the model.
    pub fn is_parameter(&self) -> bool {
        let marks = |(_, operand): &(&str, Expr)| match &operand.form {
            Form::Record(fields) => fields.iter().any(|(name, _)| name == "IsParameterQuery"),
            _ => false,
        };
        matches!(&self.root.form, Form::Chain(_, rest) if rest.iter().any(marks))
    }
}

/// The name and text of each query of a section document: `section S; shared Name = …;`.
pub fn section(code: &Snippet) -> Vec<(Str, Snippet)> {
    let (mut parser, mut queries) = (Parser::new(code.text()), Vec::new());
    while parser.cursor.peek().is_some() {
        if parser.keyword("shared")
            && let Ok(name) = parser.name()
            && parser.cursor.eat("=")
        {
            let start = parser.cursor.at;
            while parser.cursor.peek().is_some_and(|next| next != ';') {
                parser.skip_token();
            }
            queries.push((name, code.slice(parser.cursor.since(start).range())));
        }
        parser.skip_token();
    }
    queries
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    faults: Vec<Fault>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self { cursor: Cursor::new(text, &["//"]), faults: Vec::new() }
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.cursor.rest().starts_with(word) && self.cursor.word() == word && self.cursor.eat(word)
    }

    fn require(&mut self, word: &'static str) -> Parse<()> {
        if self.keyword(word) { Ok(()) } else { self.cursor.fail(word) }
    }

    fn node(&self, start: usize, form: Form) -> Expr {
        Expr { span: self.cursor.since(start), form }
    }

    fn skip_token(&mut self) {
        self.cursor.skip_token(self.cursor.peek().filter(|&next| next == '"'));
    }

    /// Passes over all up to a comma, a closing bracket or an `in` that belongs to something outside.
    fn skip_step(&mut self) {
        let (mut brackets, mut lets) = (0, 0);
        while let Some(next) = self.cursor.peek() {
            match (next, self.cursor.word()) {
                (')' | ']' | '}', _) if brackets == 0 => return,
                (',', _) | (_, "in") if brackets + lets == 0 => return,
                ('(' | '[' | '{', _) => brackets += 1,
                (')' | ']' | '}', _) => brackets -= 1,
                (_, "let") if brackets == 0 => lets += 1,
                (_, "in") if brackets == 0 => lets -= 1,
                _ => {}
            }
            self.skip_token();
        }
    }

    fn step(&mut self) -> Expr {
        let start = self.cursor;
        self.expression().unwrap_or_else(|fault| {
            self.faults.push(fault);
            self.cursor.back_to(start, self.faults.len());
            self.skip_step();
            self.node(start.at, Form::Unparsed)
        })
    }

    fn name(&mut self) -> Parse<Str> {
        if self.cursor.rest().starts_with("#\"") {
            return Ok(unescape(self.cursor.quoted(2, '"')?).into());
        }
        match self.cursor.word() {
            word if word.is_empty() || KEYWORDS.contains(&word) => self.cursor.fail("a name or a value"),
            _ => Ok(self.cursor.take_word().into()),
        }
    }

    /// Inside brackets a name needs no quotes, even with spaces or a keyword in it.
    fn field_name(&mut self) -> Parse<Str> {
        let rest = self.cursor.rest();
        if rest.starts_with("#\"") {
            return self.name();
        }
        match rest[..rest.find(['=', ']', ',', '[', '"', '/', '\n']).unwrap_or(0)].trim_end().len() {
            0 => self.cursor.fail("a field's name"),
            length => Ok(self.cursor.advance(length).into()),
        }
    }

    /// Items between commas, up to and with `close`.
    fn listed<T>(&mut self, close: &'static str, mut item: impl FnMut(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        let mut items = Vec::new();
        while !self.cursor.eat(close) {
            items.push(item(self)?);
            if !self.cursor.eat(",") {
                self.cursor.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn expression(&mut self) -> Parse<Expr> {
        self.chain(0)
    }

    fn boxed(&mut self) -> Parse<Box<Expr>> {
        self.expression().map(Box::new)
    }

    fn chain(&mut self, level: usize) -> Parse<Expr> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let (start, first) = (self.cursor.at, self.chain(level + 1)?);
        let mut rest = Vec::new();
        while let Some(&operator) = operators.iter().find(|&&operator| self.operator(operator)) {
            let at = self.cursor.at;
            let operand = match operator {
                "is" | "as" => self.type_name().map(|names| self.node(at, Form::Type(names))),
                _ => self.chain(level + 1),
            };
            rest.push((operator, operand?));
        }
        Ok(if rest.is_empty() { first } else { self.node(start, Form::Chain(first.into(), rest)) })
    }

    fn operator(&mut self, operator: &str) -> bool {
        match operator {
            "<" if self.cursor.rest().starts_with("<>") => false,
            _ if operator.as_bytes()[0].is_ascii_alphabetic() => self.keyword(operator),
            _ => self.cursor.eat(operator),
        }
    }

    fn operand(&mut self) -> Parse<Expr> {
        let (start, depth) = (self.cursor.at, self.cursor.descend()?);
        let form = with_stack(|| self.primary())?;
        let mut operand = self.node(start, form);
        while let Some(bracket @ ('(' | '[' | '{')) = self.cursor.peek() {
            self.cursor.descend()?;
            self.cursor.advance(1);
            let form = match bracket {
                '(' => Form::Call(operand.into(), self.listed(")", Self::expression)?),
                '[' => self.selector(operand)?,
                _ => {
                    let key = self.boxed()?;
                    self.cursor.expect("}")?;
                    self.optional();
                    Form::Item(operand.into(), key)
                }
            };
            operand = self.node(start, form);
        }
        self.cursor.ascend(depth);
        Ok(operand)
    }

    fn optional(&mut self) -> bool {
        !self.cursor.rest().starts_with("??") && self.cursor.eat("?")
    }

    fn selected_name(&mut self) -> Parse<Str> {
        let name = self.field_name()?;
        self.cursor.expect("]").map(|()| name)
    }

    /// What follows the `[` of a field access or a projection.
    fn selector(&mut self, of: Expr) -> Parse<Form> {
        if self.cursor.peek() != Some('[') {
            return Ok(Form::Field(of.into(), self.selected_name()?, self.optional()));
        }
        let names = self.listed("]", |parser| parser.cursor.expect("[").and_then(|()| parser.selected_name()))?;
        self.optional();
        Ok(Form::Project(of.into(), names))
    }

    fn primary(&mut self) -> Parse<Form> {
        let start = self.cursor.at;
        if self.cursor.eat("...") {
            return Ok(Form::Null);
        } else if let Some(number) = self.cursor.number() {
            return Ok(Form::Number(number.parse().unwrap_or(f64::NAN)));
        }
        match self.cursor.peek() {
            Some('"') => Ok(Form::Text(unescape(self.cursor.quoted(1, '"')?))),
            Some('#') if !self.cursor.rest().starts_with("#\"") => {
                self.cursor.advance(1);
                Ok(Form::Name(format!("#{}", self.cursor.take_word()).into()))
            }
            Some('(') => self.parenthesised(),
            _ if self.cursor.eat("-") || self.cursor.eat("+") => Ok(Form::Other(vec![self.operand()?])),
            _ if self.cursor.eat("@") => self.name().map(Form::Name),
            _ if self.cursor.eat("{") => self.listed("}", Self::list_item).map(Form::List),
            _ if self.cursor.eat("[") => {
                let mut ahead = Parser { cursor: self.cursor, faults: Vec::new() };
                if ahead.cursor.eat("]") || (ahead.field_name().is_ok() && ahead.cursor.eat("=")) {
                    let field = |parser: &mut Self| {
                        let name = parser.field_name()?;
                        parser.cursor.expect("=")?;
                        Ok((name, parser.expression()?))
                    };
                    return self.listed("]", field).map(Form::Record);
                }
                self.selector(self.node(start, Form::Name("_".into())))
            }
            _ => self.worded(),
        }
    }

    fn list_item(&mut self) -> Parse<Expr> {
        let (start, first) = (self.cursor.at, self.expression()?);
        if !self.cursor.eat("..") {
            return Ok(first);
        }
        let last = self.expression()?;
        Ok(self.node(start, Form::Other(vec![first, last])))
    }

    fn parameter(&mut self) -> Parse<Str> {
        self.keyword("optional");
        let name = self.name()?;
        self.declared_type().map(|()| name)
    }

    fn declared_type(&mut self) -> Parse<()> {
        if self.keyword("as") {
            self.keyword("nullable");
            self.cursor.take_word();
        }
        Ok(())
    }

    fn parenthesised(&mut self) -> Parse<Form> {
        self.cursor.advance(1);
        let inside = self.cursor;
        if let Ok(parameters) = self.listed(")", Self::parameter)
            && self.declared_type().is_ok()
            && self.cursor.eat("=>")
        {
            return Ok(Form::Function(parameters, self.boxed()?));
        }
        self.cursor = inside;
        let inner = self.boxed()?;
        self.cursor.expect(")").map(|()| Form::Chain(inner, Vec::new()))
    }

    fn worded(&mut self) -> Parse<Form> {
        let word = self.cursor.word();
        if !["null", "true", "false", "not", "each", "error", "type", "try", "if", "let"].contains(&word) {
            return self.name().map(Form::Name);
        }
        Ok(match self.cursor.take_word() {
            "null" => Form::Null,
            "not" => Form::Not(self.operand()?.into()),
            "each" => Form::Function(vec!["_".into()], self.boxed()?),
            "error" => self.expression().map(|_| Form::Null)?,
            "type" => Form::Type(self.type_name()?),
            "try" => {
                let tried = self.boxed()?;
                let is_handled = self.keyword("otherwise") || self.keyword("catch");
                Form::Try(tried, if is_handled { Some(self.boxed()?) } else { None })
            }
            "if" => self.conditional()?,
            "let" => self.steps()?,
            truth => Form::Logical(truth == "true"),
        })
    }

    fn conditional(&mut self) -> Parse<Form> {
        let mut branches = Vec::new();
        loop {
            let condition = self.expression()?;
            self.require("then")?;
            branches.push((condition, self.expression()?));
            self.require("else")?;
            if !self.keyword("if") {
                return Ok(Form::If(branches, self.boxed()?));
            }
        }
    }

    fn steps(&mut self) -> Parse<Form> {
        let mut steps = Vec::new();
        while !self.keyword("in") {
            let name = self.name()?;
            self.cursor.expect("=")?;
            steps.push((name, self.step()));
            if !self.cursor.eat(",") {
                self.require("in")?;
                break;
            }
        }
        Ok(Form::Let(steps, self.boxed()?))
    }

    /// Reads a type, and returns the names of its columns or fields.
    fn type_name(&mut self) -> Parse<Vec<Str>> {
        self.keyword("nullable");
        let has_fields = self.keyword("table");
        if self.cursor.eat("[") {
            let field = |parser: &mut Self| {
                let name = parser.field_name()?;
                parser.skip_step();
                Ok(name.strip_prefix("optional ").map_or(name.clone(), Str::from))
            };
            return self.listed("]", field);
        }
        self.keyword("function");
        if self.cursor.eat("(") || self.cursor.eat("{") {
            self.skip_step();
            while self.cursor.eat(",") {
                self.skip_step();
            }
            self.skip_token();
            self.declared_type()?;
        } else if !has_fields && !KEYWORDS.contains(&self.cursor.word()) {
            self.cursor.take_word();
        }
        Ok(Vec::new())
    }
}

/// Undoes escapes such as `#(lf)`, `#(cr,lf)` and `#(00A0)`.
fn unescape(text: String) -> String {
    if !text.contains("#(") {
        return text;
    }
    let character = |name: &str| match name {
        "lf" => Some('\n'),
        "cr" => Some('\r'),
        "tab" => Some('\t'),
        "#" => Some('#'),
        digits => char::from_u32(u32::from_str_radix(digits, 16).ok()?),
    };
    let mut pieces = text.split("#(");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let escape = piece.split_once(')');
        match escape
            .and_then(|(names, rest)| Some((names.split(',').map(character).collect::<Option<String>>()?, rest)))
        {
            Some((characters, rest)) => plain.extend([&characters, rest]),
            None => plain.extend(["#(", piece]),
        }
    }
    plain
}
