//! SQL in strings: dynamic SQL, and queries that are sent to a linked server.

use std::rc::Rc;
use std::sync::LazyLock;

use compact_str::format_compact;
use lineal_model::{Connection, Kind, Name, ObjectName, Open, Snippet, Str, fold};
use regex::Regex;

use super::codes::{DYNAMIC_SQL, NOT_SQL};
use super::rel::Rel;
use super::results::{Origin, ResultSet};
use super::routine::Given;
use super::scope::Scope;
use super::state::Slot;
use super::text::{gaps, has_gap};

use super::variables::assignable;
use super::{Binder, Frame};
use crate::script::{Script, runs_text, string_code};
use crate::syntax::{Argument, Execute, Expr, ExprKind};

/// Running this many bytes costs as much fuel as one statement.
const BYTES_PER_FUEL: usize = 16;

/// An argument of dynamic SQL, with the name that the SQL knows it by.
type Binding<'g, 'e> = (Option<Str>, &'g Given<'e>);

impl Binder<'_> {
    pub(super) fn execute(&mut self, Execute { text, using, into, server, .. }: &Execute) -> Vec<ResultSet> {
        let given = self.given(using, &Scope::default());
        let name = |given: &Given| given.argument.name.as_ref().map(|name| format_compact!("@{}", name.text));
        let bindings: Vec<Binding> = given.iter().map(|given| (name(given), given)).collect();
        let connection = server.as_ref().map_or_else(|| self.frame.connection.clone(), |server| self.linked(server));
        if let Some(rel) = server.as_ref().and_then(|server| self.model_rows(server, text)) {
            return vec![ResultSet { rel, effects: self.snapshot(), origin: Origin::Selected }];
        }
        let results = self.run_text(text, connection, &bindings);
        if into.is_empty() {
            return results;
        }
        let row = self.read_results(results, Some(into.len()));
        self.assign_row(into, row, text.span);
        Vec::new()
    }

    /// The result sets of a call of `sp_executesql` or its kin, or `None` if it is another routine.
    pub(super) fn execute_by_call(&mut self, name: &ObjectName, arguments: &[Argument]) -> Option<Vec<ResultSet>> {
        let (text, others) = arguments.split_first().filter(|_| runs_text(name))?;
        let given = self.given(others, &Scope::default());
        let declared = given.first().and_then(|list| list.slot.value.texts.known().first()).map_or("", String::as_str);
        let mut names = signed_words(declared, '@');
        let bind = |given| -> Binding {
            let (given, next): (&Given, _) = (given, names.next());
            (given.argument.name.as_ref().map(|name| name.text.clone()).or(next.map(Str::from)), given)
        };
        let bindings: Vec<Binding> = given.iter().skip(1).map(bind).collect();
        let mut connection =
            name.server.as_ref().map_or_else(|| self.frame.connection.clone(), |server| self.linked(server));
        super::switch(&mut connection, name.database.as_ref(), None);
        Some(self.run_text(&text.value, connection, &bindings))
    }

    /// The rows of `OPENQUERY`.
    pub(super) fn remote(&mut self, server: &Name, text: &Expr) -> Rel {
        if let Some(rows) = self.model_rows(server, text) {
            return rows;
        }
        let exports = std::mem::replace(&mut self.frame.exports, true);
        let results = self.run_text(text, self.linked(server), &[]);
        self.frame.exports = exports;
        self.read_results(results, None)
    }

    /// The rows of an MDX or DAX query to a linked server, or `None` if the text is neither. They have whatever columns
    /// are asked of them.
    fn model_rows(&mut self, server: &Name, text: &Expr) -> Option<Rel> {
        let value = self.capture(|binder| binder.folded(text)).0;
        let (language, model) = model_query(value.texts.known().first()?)?;
        let message = format!("This query to {} is {language}, so its columns are known only by name.", server.text);
        self.report(NOT_SQL, text.span, message);
        let name = ObjectName { name: Name::quoted(model), ..ObjectName::default() };
        let (connection, place) = (self.linked(server), self.place(text.span));
        let key = self.catalog.directory().resolve(&connection, &name, Kind::Table, place, self.out).key;
        self.effects.reads.push(key);
        Some(Rel::open(Open { inferred: true, ..Open::of(key) }))
    }

    /// The rows of a prepared statement.
    pub(super) fn prepared_rows(&mut self, name: &Name) -> Rel {
        let text = Expr { span: self.frame.statement.span, kind: ExprKind::Variable(name.text.clone()) };
        let results = self.run_text(&text, self.frame.connection.clone(), &[]);
        self.read_results(results, None)
    }

    /// Where a linked server leads. Unless it is mapped, its name is all that is known of its database.
    fn linked(&self, server: &Name) -> Connection {
        let home = self.catalog.directory().mappings().connection(&server.text);
        let platform = home.and_then(|home| home.dialect).unwrap_or(self.frame.connection.platform);
        let name = Some(server.text.as_str()).filter(|name| !has_gap(name));
        let (server, database) = home.map_or((None, None), |home| (home.server.as_deref(), home.database.as_deref()));
        Connection::new(platform, server.or(name), database.or(name))
    }

    /// Runs each text that an expression can be.
    fn run_text(&mut self, expr: &Expr, connection: Connection, bindings: &[Binding]) -> Vec<ResultSet> {
        let value = self.folded(expr);
        let texts = value.texts.known();
        let is_known = |text: &String| !without_gaps(text, 0).trim().is_empty();
        if !texts.iter().any(is_known) {
            self.report(DYNAMIC_SQL, expr.span, "The text of this dynamic SQL is known only at run time.");
            return Vec::new();
        }

        let texts: Vec<&String> = texts.iter().filter(|text| is_known(text)).collect();
        let particular = self.frame.particular || value.depends_on_caller() || !bindings.is_empty();
        let (statement, mut results) = (self.frame.statement.span, Vec::new());
        self.alternatives(texts.len(), |binder, position| {
            if binder.may_enter(statement) {
                let key = (binder.place(expr.span), texts[position].clone());
                let script = binder
                    .parsed
                    .get(&key)
                    .cloned()
                    .unwrap_or_else(|| Rc::new(binder.parse(&key.1, expr, &connection)));
                binder.spend(key.1.len() / BYTES_PER_FUEL);
                binder.parsed.insert(key, script.clone());
                // What is known may show that it moves no data, as with `ALTER INDEX`, and then nothing is lost.
                let is_whole = texts.len() == value.texts.known().len() && !has_gap(texts[position]);
                if !is_whole && !script.statements.is_empty() {
                    binder.report(DYNAMIC_SQL, expr.span, "Part of this dynamic SQL is known only at run time.");
                }
                let inferred = binder.frame.inferred || has_gap(texts[position]);
                let speculative = binder.frame.speculative || texts.len() > 1;
                let frame = Frame { particular, inferred, speculative, ..binder.dynamic_frame(&script, &connection) };
                let outer = std::mem::replace(&mut binder.frame.results, std::mem::take(&mut results));
                let own = binder.run_script(frame, &script, bindings);
                if position == 0 {
                    binder.frame.results = own;
                } else {
                    own.into_iter().for_each(|result| binder.add_result(result));
                }
                results = std::mem::replace(&mut binder.frame.results, outer);
            }
        });
        results
    }

    /// A gap may be a whole clause, so the text is tried without the last one, and without any, if it must be.
    fn parse(&mut self, text: &str, expr: &Expr, connection: &Connection) -> Script {
        let mappings = self.catalog.directory().mappings();
        let parse = |text: &str| {
            let code = match &expr.kind {
                ExprKind::Text(_) => string_code(&self.frame.code, expr, text),
                _ => Snippet::computed(text, self.place(expr.span)),
            };
            Script::parse(code, connection.platform, mappings)
        };
        let mut best = parse(text);
        let last = gaps(text).last().map(|(gap, _)| gap.start);
        for from in last.into_iter().flat_map(|last| [last, 0]) {
            if !best.diagnostics().is_empty() {
                let other = parse(&without_gaps(text, from));
                if other.diagnostics().len() < best.diagnostics().len() {
                    best = other;
                }
            }
        }
        match &expr.kind {
            _ if best.diagnostics().is_empty() => {}
            ExprKind::Text(_) if last.is_none() => {
                best.diagnostics().iter().for_each(|one| self.out.report(one.clone()))
            }
            _ => self.report(DYNAMIC_SQL, expr.span, "What is known of this dynamic SQL could not all be read."),
        }
        best
    }

    fn dynamic_frame(&mut self, script: &Script, connection: &Connection) -> Frame {
        let mut frame = Frame::new(&script.code, connection, &script.steps, self.via());
        let Frame { runner, subject, site, exports, .. } = self.frame;
        frame.scopes = [self.state.new_scope()].into_iter().chain(self.frame.scopes.iter().copied()).collect();
        let (routine, trigger) = (self.frame.routine.clone(), self.frame.trigger.clone());
        Frame { runner, subject, site, exports, routine, trigger, dynamic: true, mark: self.state.mark(), ..frame }
    }

    fn run_script(&mut self, mut frame: Frame, script: &Script, bindings: &[Binding]) -> Vec<ResultSet> {
        let scope = frame.scopes[0];
        let mut names: Vec<Option<Str>> = bindings.iter().map(|(name, _)| name.clone()).collect();
        let slot = |(_, given): &Binding| Rc::new(Slot { born: scope, ..Slot::clone(&given.slot) });
        frame.positional = bindings.iter().map(slot).collect();
        if self.dialect.plsql {
            bind_in_turn(script.code.text(), &mut names, &mut frame.positional);
        }
        for (name, binding) in names.iter().zip(bindings) {
            name.iter().for_each(|name| self.state.set((scope, fold(name)), slot(binding)));
        }
        let (_, frame) = self.within(frame, |binder| binder.statements(&script.statements));
        for (name, (_, given)) in names.iter().zip(bindings).filter(|(_, (_, given))| given.argument.output) {
            let slot = name.as_ref().and_then(|name| self.state.get(&(scope, fold(name)))).cloned();
            if let Some((target, slot)) = assignable(&given.argument.value).zip(slot) {
                self.assign_slot(&target, &slot);
            }
        }
        self.frame.statement.tables.extend(frame.statement.tables);
        frame.results
    }
}

/// The language of a query of a cube or tabular model, and the name of what it reads.
fn model_query(text: &str) -> Option<(&'static str, &str)> {
    static LANGUAGES: LazyLock<[(&str, Regex); 3]> = LazyLock::new(|| {
        let patterns = [
            ("DAX", r"^\s*(?:EVALUATE|DEFINE)\s"),
            // An axis and, after any subselects, the cube.
            ("MDX", r"\sON\s+(?:COLUMNS|ROWS|[01]|AXIS\s*\(\s*\d\s*\))\s+FROM\s*(?:\[([^\]]+)\]|([a-z_][a-z0-9_]*))"),
            ("a query of a model's metadata", r"\sFROM\s+\[?\$System\]?\.\[?([a-z_]+)"),
        ];
        patterns.map(|(language, pattern)| (language, Regex::new(&format!("(?i){pattern}")).expect("it is valid")))
    });
    let (language, found) =
        LANGUAGES.iter().find_map(|(language, pattern)| Some((language, pattern.captures(text)?)))?;
    let name = found.get(1).or(found.get(2)).map(|name| name.as_str()).filter(|name| !has_gap(name));
    Some((language, name.unwrap_or("Model")))
}

/// Oracle gives the arguments to `:1`, `:2` and `:name` in the order in which those appear, whatever they are called.
fn bind_in_turn(text: &str, names: &mut [Option<Str>], positional: &mut Vec<Rc<Slot>>) {
    let outside_strings = text.split('\'').step_by(2);
    let mut words: Vec<&str> =
        outside_strings.flat_map(|piece| signed_words(piece, ':')).map(|word| &word[1..]).collect();
    if words.len() != names.len() {
        // In a block, a name that is used twice takes one argument.
        let mut seen = rustc_hash::FxHashSet::default();
        words.retain(|word| seen.insert(fold(word)));
    }
    let given = positional.clone();
    for ((word, name), slot) in words.into_iter().zip(names).zip(given) {
        *name = Some(word.into());
        if let Some(position) =
            word.parse::<usize>().ok().and_then(|number| number.checked_sub(1)).filter(|&at| at < 1000)
        {
            positional.resize(positional.len().max(position + 1), Rc::default());
            positional[position] = slot;
        }
    }
}

/// The words of a text that start with this sign, such as the names in a list of parameters.
fn signed_words(text: &str, sign: char) -> impl Iterator<Item = &str> {
    text.match_indices(sign).filter_map(|(start, _)| {
        let length = text[start + 1..].find(|next: char| !next.is_alphanumeric() && next != '_');
        Some(&text[start..length.map_or(text.len(), |length| start + 1 + length)]).filter(|word| word.len() > 1)
    })
}

/// The text with the gaps from this byte on taken out.
fn without_gaps(text: &str, from: usize) -> String {
    let (mut kept, mut start) = (String::new(), 0);
    for (gap, _) in gaps(text).filter(|(gap, _)| gap.start >= from) {
        kept.push_str(&text[start..gap.start]);
        start = gap.end;
    }
    kept + &text[start..]
}
