//! Runs the macro code of a program, within a budget.

use std::sync::Arc;

use lineal_model::{Diagnostic, Document, DocumentId, Mappings, Place, Str, fold};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::{evaluate, number};
use super::autocall::Autocall;
use super::effects::Effects;
use super::functions::built_in;
use super::output::{Item, Output};
use super::parse::{Macro, Node, Parsed, Repeat};
use super::variables::{VALUE_LIMIT, Variables};
use super::{DOUBT, UNKNOWN, UNKNOWN_END, arguments, mask, unknown, unmask, with_stack};
use crate::sas::codes::{LIMIT, MISSING_INCLUDE, MISSING_MACRO, SYNTAX};
use crate::sas::tokens::{among, is_word};

/// How much one program may do beyond reading its own text: a unit is a byte of text, and a node costs 16.
const BUDGET: usize = 12_000_000;
const CALL_DEPTH: usize = 40;
const ITERATIONS: usize = 1_000;
/// Macros that come with SAS and move no data.
const SUPPLIED: &str =
    "stpbegin stpend perfinit perfstrt perfstop perfend log4sas _eg_conditional_dropds sysmacdelete list run";

#[derive(Default)]
pub struct Expansion {
    pub items: Vec<Item>,
    pub diagnostics: Vec<Diagnostic>,
}

/// How some code ended.
#[derive(PartialEq)]
enum Flow {
    Next,
    Return,
    Goto(Str),
}

pub struct Expander<'a> {
    autocall: &'a Autocall<'a>,
    document: &'a Document,
    variables: Variables<'a>,
    macros: FxHashMap<Str, Arc<Macro>>,
    effects: Effects,
    output: Output,
    /// Takes the text in place of `output` while a value is being worked out.
    captured: Option<String>,
    calls: Vec<Str>,
    includes: Vec<DocumentId>,
    /// Macros that went too deep, and may no longer call themselves.
    runaway: FxHashSet<Str>,
    reported: FxHashSet<String>,
    budget: usize,

    done: Expansion,
}

impl<'a> Expander<'a> {
    pub fn new(document: &'a Document, autocall: &'a Autocall<'a>, mappings: &'a Mappings) -> Self {
        let (macros, effects, output, captured, calls, runaway, reported, done) = Default::default();
        let (variables, includes, budget) = (Variables::new(mappings), vec![document.id], BUDGET);
        Self {
            autocall,
            document,
            variables,
            macros,
            effects,
            output,
            captured,
            calls,
            includes,
            runaway,
            reported,
            budget,

            done,
        }
    }

    /// Runs a whole program, or the next task of a project.
    pub fn submit(&mut self, task: usize, parsed: &Parsed) {
        self.done.items.push(Item::Task(task));
        self.run(&parsed.nodes);
        if let Some(place) = self.output.unclosed() {
            self.report(SYNTAX.at(place, "A quote in this statement is never closed, so the rest was not read."));
        }
        self.done.items.extend(self.output.finish().map(Item::Statement));
    }

    pub fn finish(self) -> Expansion {
        self.done
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.reported.insert(diagnostic.message.clone()) {
            self.done.diagnostics.push(diagnostic);
        }
    }

    /// Whether a call, an include or an iteration may start. The program's own text is read whatever is left.
    fn affords(&mut self, place: Place) -> bool {
        if self.budget == 0 {
            self.report(LIMIT.at(place, "The program's macros do too much work, so from here on they were not run."));
        }
        self.budget > 0
    }

    fn emit(&mut self, text: &str, place: Place, literal: bool) {
        let repeatable = !literal || !self.calls.is_empty() || self.includes.len() > 1;
        self.budget = self.budget.saturating_sub(if repeatable { text.len() } else { 0 });
        match &mut self.captured {
            Some(value) if value.len() <= VALUE_LIMIT => value.push_str(text),
            Some(_) => {}
            None if self.budget == 0 && !literal && text.len() > 200 => self.emit(&unknown("value"), place, false),
            None => {
                for statement in self.output.push(text, place, literal) {
                    self.budget = self.budget.saturating_sub(if repeatable { 0 } else { statement.tokens.len() });
                    self.effects.observe(&statement.tokens, &mut self.variables);
                    self.done.items.push(Item::Statement(statement));
                }
            }
        }
    }

    fn mark(&mut self, item: Item) {
        if self.captured.is_none() {
            self.done.items.push(item);
        }
    }

    fn capture<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (String, T) {
        let outer = self.captured.replace(String::new());
        let result = work(self);
        (std::mem::replace(&mut self.captured, outer).unwrap_or_default(), result)
    }

    fn text(&mut self, nodes: &[Node]) -> String {
        self.capture(|expander| expander.run(nodes)).0
    }

    fn number(&mut self, nodes: &[Node]) -> Option<f64> {
        number(&evaluate(&self.text(nodes), false)?)
    }

    fn run(&mut self, nodes: &[Node]) -> Flow {
        let mut rest = nodes.iter();
        while let Some(node) = rest.next() {
            self.budget = self.budget.saturating_sub(16);
            match with_stack(|| self.node(node)) {
                Flow::Next => {}
                Flow::Goto(label) => {
                    let is_label = |node: &Node| matches!(node, Node::Label(own) if *own == label);
                    if rest.clone().any(is_label) {
                        rest.find(|node| is_label(node));
                    } else if !nodes.iter().any(is_label) {
                        return Flow::Goto(label);
                    }
                }
                Flow::Return => return Flow::Return,
            }
        }
        Flow::Next
    }

    fn node(&mut self, node: &Node) -> Flow {
        match node {
            Node::Text(text, place) => self.emit(text, *place, true),
            Node::Reference(reference, place) => self.emit(&self.variables.resolve(reference), *place, false),
            Node::Call { name, arguments, place } => self.call(name, arguments.as_deref(), *place),
            Node::Statement { keyword, body, place } => return self.statement(keyword, body, *place),
            Node::If { condition, then, otherwise } => {
                return match self.number(condition) {
                    Some(value) => self.run(if value != 0.0 { then } else { otherwise }),
                    None => self.both(then, otherwise),
                };
            }
            Node::Do { repeat, body, place } => return self.repeat(repeat, body, *place),
            Node::Define(defined) => _ = self.macros.insert(defined.name.clone(), defined.clone()),
            Node::Heading(heading) => self.mark(Item::Heading(heading.clone())),
            Node::Label(_) => {}
        }
        Flow::Next
    }

    /// Takes both sides of an `%IF`. Where each is a piece of one statement or value, only the first can stand.
    fn both(&mut self, then: &[Node], otherwise: &[Node]) -> Flow {
        self.mark(Item::Either);
        self.variables.open_side();
        let before = self.captured.as_ref().map(|value| value.trim().len());
        let flow = self.run(then);
        let first = self.variables.close_side();
        self.mark(Item::Or);
        self.variables.open_side();
        let has_room = match &self.captured {
            Some(value) => before == Some(value.trim().len()),
            None => self.output.is_between_statements() || self.output.is_in_list(),
        };
        let (dropped, other) = match has_room {
            true => (String::new(), self.run(otherwise)),
            false => self.capture(|expander| expander.run(otherwise)),
        };
        let second = self.variables.close_side();
        self.variables.merge(first, second);
        if !dropped.trim().is_empty() || self.captured.as_ref().map(|value| value.trim().len()) != before {
            self.emit(&DOUBT.to_string(), Place::default(), false);
        }
        self.mark(Item::Merge);
        if flow == other { flow } else { Flow::Next }
    }

    /// A loop whose end cannot be known runs once more.
    fn repeat(&mut self, repeat: &Repeat, body: &[Node], place: Place) -> Flow {
        let (mut counter, mut value, mut end, mut step) = (String::new(), None, None, 1.0);
        if let Repeat::Count(first, last, by) = repeat {
            let first = self.text(first);
            let (name, start) = first.split_once('=').unwrap_or_default();
            (counter, value) = (name.trim().into(), evaluate(start, false).as_deref().and_then(number));
            (end, step) = (self.number(last), self.number(by).unwrap_or(1.0));
        }
        for _ in 0..ITERATIONS {
            let goes_on = match repeat {
                Repeat::Once => return self.run(body),
                Repeat::While(condition) => self.number(condition).map(|value| value != 0.0),
                Repeat::Until(_) => Some(true),
                Repeat::Count(..) => {
                    self.variables.set(&counter, value.map_or_else(|| unknown(&counter), |at| at.to_string()), false);
                    value.zip(end).map(|(value, end)| (end - value) * step >= 0.0)
                }
            };
            match goes_on {
                Some(true) if self.affords(place) => {}
                Some(_) => return Flow::Next,
                None => return self.both(body, &[]),
            }
            let (spent, written) = (self.budget, self.done.items.len());
            let flow = self.run(body);
            self.budget = self.budget.min(spent.saturating_sub(16 + 64 * (self.done.items.len() - written)));
            if flow != Flow::Next || matches!(repeat, Repeat::Until(condition) if self.number(condition) != Some(0.0)) {
                return flow;
            }
            value = value.and(self.variables.get(&counter)).and_then(number).or(value).map(|value| value + step);
        }
        self.report(LIMIT.at(place, format!("A %DO loop was stopped after {ITERATIONS} turns.")));
        Flow::Next
    }

    fn statement(&mut self, keyword: &str, body: &[Node], place: Place) -> Flow {
        let text = self.text(body);
        match keyword {
            "let" => {
                if let Some((name, value)) = text.split_once('=') {
                    self.variables.set(name.replace(DOUBT, "").trim(), value.trim().into(), false);
                }
            }
            "global" | "local" => match text.split_once('=') {
                Some((name, value)) => {
                    let name = name.split_whitespace().last().unwrap_or_default();
                    self.variables.set(name, value.trim().into(), keyword == "global");
                }
                // A global variable may have been set by a prompt, or from data.
                None => text.split_whitespace().for_each(|name| match keyword {
                    "global" => self.variables.declare(name, unknown(name), true),
                    _ => self.variables.declare(name, String::new(), false),
                }),
            },
            "include" | "inc" => self.include(&unmask(&text).replace(DOUBT, ""), place),
            "goto" if !self.calls.is_empty() => return Flow::Goto(fold(text.trim())),
            "return" if !self.calls.is_empty() => return Flow::Return,
            _ => {}
        }
        Flow::Next
    }

    fn include(&mut self, text: &str, place: Place) {
        let mut paths: Vec<&str> = text.split(['"', '\'']).skip(1).step_by(2).collect();
        let mut referred = Str::default();
        if paths.is_empty() {
            // `fileref` or `folder(member)`.
            let (fileref, members) = text.split_once('(').unwrap_or((text, ""));
            let fileref = fileref.split('/').next().unwrap_or_default().trim();
            referred = self.effects.filerefs.get(&fold(fileref)).cloned().unwrap_or(fileref.into());
            paths.extend(
                members.split(')').take(1).flat_map(|list| list.split([',', ' '])).filter(|one| !one.is_empty()),
            );
        }
        paths.extend(paths.is_empty().then_some(referred.as_str()));
        for path in paths {
            let shown = path.replace(UNKNOWN, "&").replace(UNKNOWN_END, "");
            let Some((document, parsed)) = self.autocall.file(path, self.document) else {
                self.report(MISSING_INCLUDE.at(place, format!("The included file {shown} was not scanned.")));
                self.mark(Item::Gap);
                continue;
            };
            if self.includes.contains(&document.id) || self.includes.len() > CALL_DEPTH {
                self.report(LIMIT.at(place, format!("{shown} includes itself, and was read only once.")));
            } else if self.affords(place) {
                self.includes.push(document.id);
                self.mark(Item::Enter(document.id, place));
                self.run(&parsed.nodes);
                self.mark(Item::Leave);
                self.includes.pop();
            }
        }
    }

    fn call(&mut self, name: &Str, given: Option<&[Node]>, place: Place) {
        let text = given.map(|nodes| self.text(nodes)).unwrap_or_default();
        self.budget = self.budget.saturating_sub(text.len());
        let own = self.macros.get(name).cloned();
        let value = match name.as_str() {
            _ if own.is_some() || given.is_none() => None,
            "superq" => Some(self.variables.get(text.trim()).map_or_else(|| unknown(text.trim()), mask)),
            "symexist" if self.variables.get(text.trim()).is_some() => Some("1".into()),
            _ => built_in(name, &text),
        };
        if let Some(value) = value {
            return self.emit(&value, place, false);
        }
        let Some(defined) = own.or_else(|| self.autocall.definition(name, self.document)) else {
            return self.missing(name, given.is_some(), place);
        };
        if self.calls.len() >= CALL_DEPTH || (self.runaway.contains(name) && self.calls.contains(name)) {
            self.budget = self.budget.saturating_sub(16 * CALL_DEPTH);
            self.runaway.extend(self.calls.iter().cloned());
            return self.report(LIMIT.at(place, format!("The macro {name} was stopped {CALL_DEPTH} calls deep.")));
        }
        if !self.affords(place) {
            return;
        }
        self.calls.push(name.clone());
        let parameters = self.text(&defined.parameters);
        let parameters: Vec<(&str, &str)> =
            arguments(&parameters).into_iter().map(|one| named(one).unwrap_or((one, ""))).collect();
        self.variables.enter();
        for (at, argument) in arguments(&text).into_iter().enumerate() {
            let positional = parameters.get(at).filter(|_| !argument.is_empty()).map(|own| (own.0, argument));
            if let Some((name, value)) = named(argument).or(positional) {
                self.variables.declare(name, value.into(), false);
            }
        }
        parameters.iter().for_each(|(name, default)| self.variables.declare(name, (*default).into(), false));
        self.variables.declare("syspbuff", format!("({text})"), false);
        self.variables.declare("sysmacroname", name.to_uppercase().into(), false);
        self.run(&defined.body);
        self.variables.leave();
        self.calls.pop();
    }

    fn missing(&mut self, name: &str, has_arguments: bool, place: Place) {
        if self.output.unclosed().is_some() && !has_arguments {
            // As in LIKE "%word%".
            return self.emit(&format!("%{name}"), place, false);
        }
        if !among(SUPPLIED, name) {
            self.report(MISSING_MACRO.at(place, format!("No scanned file defines the macro {name}.")));
            self.mark(Item::Gap);
        }
        if self.captured.is_some() || !self.output.is_between_statements() {
            self.emit(&unknown(name), place, false);
        }
    }
}

/// The two halves of `name=value`.
fn named(argument: &str) -> Option<(&str, &str)> {
    let (name, value) = argument.split_once('=')?;
    name.trim().chars().all(is_word).then_some((name.trim(), value.trim()))
}
