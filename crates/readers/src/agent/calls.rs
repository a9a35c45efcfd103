//! The calls of procedures in a T-SQL script, with the arguments that are constant.

use lineal_model::{Mappings, Place, Platform, Snippet, Str, fold};
use lineal_sql::syntax::{Expr, ExprKind, Statement, StatementKind};
use rustc_hash::FxHashMap;

/// A longer text counts as unknown, so that a variable which keeps doubling cannot exhaust memory.
const TEXT_LIMIT: usize = 1 << 20;

pub struct Argument {
    /// Folded, and without its sign.
    name: Option<Str>,
    value: Option<Snippet>,
    /// The folded name of the variable that is passed.
    variable: Option<Str>,
}

pub struct Call {
    /// The procedure's own name, folded.
    pub name: Str,
    pub place: Place,
    arguments: Vec<Argument>,
}

impl Call {
    /// The argument of this name, or else the unnamed one at this position.
    fn argument(&self, name: &str, position: usize) -> Option<&Argument> {
        let named = self.arguments.iter().find(|one| one.name.as_deref() == Some(name));
        named.or_else(|| self.arguments.get(position).filter(|one| one.name.is_none()))
    }

    pub fn code(&self, name: &str, position: usize) -> Option<&Snippet> {
        self.argument(name, position)?.value.as_ref()
    }

    pub fn text(&self, name: &str, position: usize) -> Option<&str> {
        self.code(name, position).map(Snippet::text)
    }

    pub fn variable(&self, name: &str, position: usize) -> Option<&Str> {
        self.argument(name, position)?.variable.as_ref()
    }
}

/// The calls in the order that they are written. What cannot be parsed is reported when the script is bound.
pub fn calls(code: &Snippet, mappings: &Mappings) -> Vec<Call> {
    let mut walk = Walk { code, variables: FxHashMap::default(), calls: Vec::new() };
    walk.statements(&lineal_sql::parse::parse(code, Platform::TSql, mappings).statements);
    walk.calls
}

struct Walk<'a> {
    code: &'a Snippet,
    variables: FxHashMap<Str, Option<Snippet>>,
    calls: Vec<Call>,
}

impl Walk<'_> {
    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Declare { name, value, .. } => {
                    self.variables.insert(fold(&name.name.text), value.as_ref().and_then(|value| self.value(value)));
                }
                StatementKind::Assign { targets, value } => {
                    let value = self.value(value);
                    self.variables.extend(targets.iter().flatten().map(|name| (fold(&name.text), value.clone())));
                }
                StatementKind::Call { routine, arguments, .. } => {
                    let arguments = arguments.iter().map(|argument| Argument {
                        name: argument.name.as_ref().map(|name| fold(name.text.trim_start_matches('@'))),
                        value: self.value(&argument.value),
                        variable: match &argument.value.kind {
                            ExprKind::Variable(name) => Some(fold(name)),
                            _ => None,
                        },
                    });
                    let (name, place) = (fold(&routine.name.name.text), self.code.place(statement.span));
                    self.calls.push(Call { name, place, arguments: arguments.collect() });
                }
                _ => lineal_sql::bodies(statement).into_iter().for_each(|body| self.statements(body)),
            }
        }
    }

    fn value(&self, expr: &Expr) -> Option<Snippet> {
        let place = self.code.place(expr.span);
        match &expr.kind {
            ExprKind::Text(text) => {
                let quote = self.code.text().get(expr.span.range())?.find('\'').map_or(0, |at| at + 1);
                Some(self.code.inner(text.as_str(), expr.span.start as usize + quote..expr.span.end as usize))
            }
            ExprKind::Number(digits) => Some(Snippet::computed(digits.as_str(), place)),
            ExprKind::Name(path) => Some(Snippet::computed(path.last()?.text.as_str(), place)),
            ExprKind::Variable(name) => self.variables.get(&fold(name))?.clone(),
            ExprKind::Cast(of, _) => self.value(of),
            ExprKind::Concat(parts) => {
                let join =
                    |text: String, part| Some(text + self.value(part)?.text()).filter(|text| text.len() <= TEXT_LIMIT);
                Some(Snippet::computed(parts.iter().try_fold(String::new(), join)?, place))
            }
            _ => None,
        }
    }
}
