//! The syntax of DAX. An argument that cannot be parsed costs only that argument.

use lineal_model::{Code, Diagnostic, Snippet, Span, Str};

use crate::powerbi::cursor::{Cursor, Fault, Parse, with_stack};

const SYNTAX: Code = Code::warning("dax-syntax", "Check the formula in its tool; if it works there, please report it.");

/// Longer signs come first. Precedence does not matter to lineage, so a run of operators is one node.
const OPERATORS: &[&str] = &["&&", "||", "==", "<=", ">=", "<>", "=", "<", ">", "+", "-", "*", "/", "^", "&"];

pub struct Expr {
    pub span: Span,
    pub form: Form,
}

pub enum Form {
    /// A number, a date, an argument that is left out, or what could not be parsed.
    Constant,
    Text(String),
    /// A variable, a table or a keyword, and whether it is quoted, as only a table can be.
    Name(Str, bool),
    /// `Table[Name]` or `[Name]`: a column or a measure.
    Reference(Option<Str>, Str),
    /// `@name` in a query.
    Parameter(Str),
    /// The function's name is in upper case.
    Call(Str, Vec<Expr>),
    Operation(Vec<Expr>),
    /// `(a, b)`.
    Row(Vec<Expr>),
    /// `{a, b}`.
    Table(Vec<Expr>),
    Variables(Vec<(Str, Expr)>, Box<Expr>),
    /// `(a, b) => …`, the definition of a function.
    Function(Vec<Str>, Box<Expr>),
}

/// A parsed expression with its text.
pub struct Formula {
    pub code: Snippet,
    pub root: Expr,
}

impl Formula {
    pub fn parse(code: Snippet, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut parser = Parser::new(code.text());
        parser.cursor.eat("=");
        let root = parser.argument();
        // The fixed goal of a KPI is saved with its author's decimal comma.
        if !matches!(parser.cursor.rest(), "" | ";") && code.text().contains(char::is_alphabetic) {
            parser.faults.extend(parser.cursor.fail::<()>("an operator").err());
        }
        diagnostics.extend(parser.faults.first().map(|fault| fault.diagnostic(SYNTAX, &code)));
        Self { root, code }
    }
}

/// `DEFINE … EVALUATE …`, up to the end of its first result.
pub struct Query {
    /// Each with the word that defines it, in upper case.
    pub definitions: Vec<(Str, Expr, Expr)>,
    pub result: Expr,
    pub order: Vec<Expr>,
}

impl Query {
    pub fn parse(code: &Snippet, diagnostics: &mut Vec<Diagnostic>) -> Option<Self> {
        let mut parser = Parser::new(code.text());
        let query = parser.query().map_err(|fault| parser.faults.push(fault)).ok();
        diagnostics.extend(parser.faults.first().map(|fault| fault.diagnostic(SYNTAX, code)));
        query
    }
}

/// The table, name and formula of each `CREATE MEASURE` in the script of an old model.
pub fn script_measures(script: &Snippet) -> Vec<(Str, Str, Snippet)> {
    let (mut parser, mut measures) = (Parser::new(script.text()), Vec::new());
    while parser.cursor.peek().is_some() {
        if !(parser.keyword("CREATE") && parser.keyword("MEASURE")) {
            parser.skip_token();
            continue;
        }
        // The cube's name may come first.
        while matches!(parser.cursor.peek(), Some('[' | '.')) {
            parser.skip_token();
        }
        if let Ok(Form::Reference(Some(table), name)) = parser.primary()
            && parser.cursor.eat("=")
        {
            measures.push((table, name, script.slice(parser.argument().span.range())));
        }
    }
    measures
}

/// Whether a query is DAX, by its first word.
pub fn is_query(text: &str) -> bool {
    let mut parser = Parser::new(text);
    parser.keyword("EVALUATE") || parser.keyword("DEFINE")
}

impl Expr {
    /// Calls `visit` with the table and name of every reference in it.
    pub fn references<'a>(&'a self, visit: &mut impl FnMut(Option<&'a str>, &'a str)) {
        with_stack(|| match &self.form {
            Form::Reference(table, name) => visit(table.as_deref(), name),
            Form::Call(_, inner) | Form::Operation(inner) | Form::Row(inner) | Form::Table(inner) => {
                inner.iter().for_each(|one| one.references(visit));
            }
            Form::Variables(variables, result) => {
                variables.iter().map(|(_, value)| value).chain([&**result]).for_each(|one| one.references(visit));
            }
            Form::Function(_, body) => body.references(visit),
            Form::Constant | Form::Text(_) | Form::Name(..) | Form::Parameter(_) => {}
        });
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    faults: Vec<Fault>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self { cursor: Cursor::new(text, &["//", "--"]), faults: Vec::new() }
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.cursor.word().eq_ignore_ascii_case(word) && !self.cursor.take_word().is_empty()
    }

    fn node(&self, start: usize, form: Form) -> Expr {
        Expr { span: self.cursor.since(start), form }
    }

    fn skip_token(&mut self) {
        match self.cursor.peek() {
            Some('[') => self.cursor.skip_token(Some(']')),
            next => self.cursor.skip_token(next.filter(|next| "\"'".contains(*next))),
        }
    }

    fn query(&mut self) -> Parse<Query> {
        let mut definitions = Vec::new();
        self.keyword("DEFINE");
        while !self.keyword("EVALUATE") {
            let word = self.cursor.take_word().to_uppercase().into();
            let name = self.operand()?;
            self.cursor.expect("=")?;
            definitions.push((word, name, self.expression()?));
        }
        let (result, mut order) = (self.expression()?, Vec::new());
        let mut is_ordered = self.keyword("ORDER") && self.keyword("BY");
        while is_ordered {
            order.push(self.expression()?);
            _ = self.keyword("ASC") || self.keyword("DESC");
            is_ordered = self.cursor.eat(",");
        }
        Ok(Query { definitions, result, order })
    }

    /// An expression that may be left out. After a fault, all up to the end of the argument is passed over.
    fn argument(&mut self) -> Expr {
        let start = self.cursor;
        if matches!(self.cursor.peek(), None | Some(',' | ';' | ')' | '}')) {
            return self.node(start.at, Form::Constant);
        }
        self.expression().unwrap_or_else(|fault| {
            self.faults.push(fault);
            self.cursor.back_to(start, self.faults.len());
            let mut depth = 0;
            while let Some(next) = self.cursor.peek().filter(|next| depth > 0 || !",)}".contains(*next)) {
                depth += i32::from("({".contains(next)) - i32::from(")}".contains(next));
                self.skip_token();
            }
            self.node(start.at, Form::Constant)
        })
    }

    fn arguments(&mut self, close: &'static str) -> Parse<Vec<Expr>> {
        let mut arguments = Vec::new();
        if self.cursor.eat(close) {
            return Ok(arguments);
        }
        loop {
            let argument = self.argument();
            // The sort keys of a window are written `x ASC BLANKS LAST`.
            while ["ASC", "DESC", "BLANKS", "FIRST", "LAST", "DEFAULT"].iter().any(|word| self.keyword(word)) {}
            arguments.push(argument);
            if !self.cursor.eat(",") && !self.cursor.eat(";") {
                return self.cursor.expect(close).map(|()| arguments);
            }
        }
    }

    fn expression(&mut self) -> Parse<Expr> {
        let start = self.cursor.at;
        let (mut operands, mut is_plain) = (Vec::new(), true);
        loop {
            while self.cursor.eat("-") || self.cursor.eat("+") || self.cursor.eat("!") || self.keyword("NOT") {
                is_plain = false;
            }
            operands.push(self.operand()?);
            if !OPERATORS.iter().any(|sign| self.cursor.eat(sign)) && !self.keyword("IN") {
                break;
            }
        }
        Ok(if is_plain && operands.len() == 1 {
            operands.remove(0)
        } else {
            self.node(start, Form::Operation(operands))
        })
    }

    fn operand(&mut self) -> Parse<Expr> {
        let (start, depth) = (self.cursor.at, self.cursor.descend()?);
        let form = with_stack(|| self.primary())?;
        self.cursor.ascend(depth);
        Ok(self.node(start, form))
    }

    fn primary(&mut self) -> Parse<Form> {
        if self.cursor.number().is_some() {
            return Ok(Form::Constant);
        }
        let table = match self.cursor.peek() {
            Some('"') => return self.cursor.quoted(1, '"').map(Form::Text),
            Some('[') => None,
            Some('\'') => Some((self.cursor.quoted(1, '\'')?.into(), true)),
            _ if self.cursor.eat("{") => return self.arguments("}").map(Form::Table),
            _ if self.cursor.eat("(") => return self.parenthesised(),
            _ if self.cursor.eat("@") => return Ok(Form::Parameter(self.cursor.take_word().into())),
            _ if self.keyword("VAR") => return self.variables(),
            _ if self.cursor.word().is_empty() => return self.cursor.fail("a value"),
            _ => {
                let word = self.cursor.take_word();
                if self.cursor.eat("(") {
                    return Ok(Form::Call(word.to_uppercase().into(), self.arguments(")")?));
                } else if word.eq_ignore_ascii_case("dt") && self.cursor.peek() == Some('"') {
                    return self.cursor.quoted(1, '"').map(|_| Form::Constant);
                }
                Some((Str::from(word), false))
            }
        };
        match table {
            Some((name, is_quoted)) if self.cursor.peek() != Some('[') => Ok(Form::Name(name, is_quoted)),
            table => {
                let name = self.cursor.quoted(1, ']')?;
                // `[Date].[Year]` is a part of the date, in its automatic calendar.
                while self.cursor.eat(".") {
                    self.cursor.expect("[")?;
                    self.cursor.quoted(0, ']')?;
                }
                Ok(Form::Reference(table.map(|(table, _)| table).filter(|table| !table.is_empty()), name.into()))
            }
        }
    }

    fn parenthesised(&mut self) -> Parse<Form> {
        let (inside, mut parameters) = (self.cursor, Vec::new());
        while !self.cursor.word().is_empty() {
            parameters.push(self.cursor.take_word().into());
            if self.cursor.eat(":") {
                while !self.cursor.take_word().is_empty() {}
            }
            self.cursor.eat(",");
        }
        if self.cursor.eat(")") && self.cursor.eat("=>") {
            return Ok(Form::Function(parameters, self.expression()?.into()));
        }
        self.cursor = inside;
        let mut items = self.arguments(")")?;
        Ok(if items.len() == 1 { items.remove(0).form } else { Form::Row(items) })
    }

    fn variables(&mut self) -> Parse<Form> {
        let mut variables = Vec::new();
        loop {
            let name = self.cursor.take_word().into();
            self.cursor.expect("=")?;
            variables.push((name, self.expression()?));
            if self.keyword("RETURN") {
                return Ok(Form::Variables(variables, self.expression()?.into()));
            } else if !self.keyword("VAR") {
                return self.cursor.fail("RETURN");
            }
        }
    }
}
