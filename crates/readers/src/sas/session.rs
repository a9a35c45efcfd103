//! Follows the steps of a program in order, as one SAS session would.

use std::rc::Rc;

use lineal_model::{
    Diagnostic, Document, EdgeType, Evidence, Fragment, Influence, Key, Kind, Open, Place, Rowset, Source, Str, fold,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::codes::SYNTAX;
use super::knowledge::{Findings, Knowledge};
use super::libraries::Library;
use super::macros::{Item, Statement};
use super::programs::{Project, Unit, program};
use super::tokens::{Dataset, Token, extent, options, sign_at, word_at};
use crate::format::Estate;

/// Procedures that go on after `RUN`.
const INTERACTIVE: &str = "sql fedsql datasets ds2 cas casutil iml infomaps";

type Tables = FxHashMap<Key, Rc<Rowset>>;

pub struct Session<'a> {
    pub project: &'a Project<'a>,
    pub knowledge: &'a Knowledge,
    pub estate: &'a Estate<'a>,
    pub document: &'a Document,
    pub out: &'a mut Fragment,
    pub findings: Findings,
    /// Of the running step or statement.
    pub evidence: Evidence,
    /// The rows that each table has now.
    pub tables: Tables,
    pub last: Option<Dataset<'static>>,
    /// The folded names of the WORK tables that there have been.
    pub work_names: std::collections::BTreeSet<Str>,
    pub librefs: FxHashMap<Str, Library>,
    pub filerefs: FxHashMap<Str, Str>,
    /// The macro variables that were read from data.
    pub variables: FxHashMap<Str, Vec<Source>>,
    /// The stored process that is running.
    pub prompted: Option<Key>,
    /// The tables that `ODS OUTPUT` asks of the next procedure.
    pub requested: Vec<Dataset<'a>>,
    /// For each table, the unlisted columns that it takes; for a WORK table, the stored objects behind it.
    pub passes: FxHashMap<Key, Vec<Open>>,
    pub origins: FxHashMap<Key, Vec<Key>>,
    /// The columns of WORK tables that were declared and given no value.
    pub blank: FxHashSet<Key>,
    /// The step in which each filter or key first decided a WORK table's rows.
    pub first_applied: FxHashMap<Influence, Option<Key>>,
    /// In the running step, the statement by which a source reaches a variable.
    pub spans: FxHashMap<(Str, Key), Place>,
    /// For each transposition: how its new columns' names start, and what they all hold.
    pub spread: FxHashMap<Key, (Str, Vec<Source>, Evidence)>,
    /// The unlisted columns that were looked up since the first transposition.
    pub asked: FxHashSet<(Key, Str)>,
    unit: &'a Unit<'a>,
    /// The program, then each file that is being included.
    owners: Vec<Key>,
    transformation: Option<Key>,
    /// For each open `%IF`: the tables before it, or once it has reached its second side, after its first.
    sides: Vec<Tables>,
    counts: FxHashMap<(Key, Str), usize>,
    reported: FxHashSet<String>,
}

impl<'a> Session<'a> {
    pub fn run(
        unit: &'a Unit<'a>,
        project: &'a Project<'a>,
        knowledge: &'a Knowledge,
        estate: &'a Estate<'a>,
        out: &'a mut Fragment,
    ) -> Findings {
        unit.expansion.diagnostics.iter().for_each(|diagnostic| out.report(diagnostic.clone()));
        let (
            findings,
            evidence,
            tables,
            last,
            librefs,
            filerefs,
            variables,
            prompted,
            requested,
            work_names,
            spread,
            asked,
        ) = Default::default();
        let (passes, origins, blank, first_applied, spans, owners, transformation, sides, counts, reported) =
            Default::default();
        #[rustfmt::skip]
        let mut session = Session {
            project, knowledge, estate, document: unit.document, out, findings, evidence, tables, last, librefs,
            filerefs, variables, prompted, requested, passes, origins, blank, first_applied, spans, unit, owners,
            transformation, sides, counts, reported, work_names, spread, asked,
        };
        let mut rest = unit.expansion.items.as_slice();
        while let Some((item, tail)) = rest.split_first() {
            rest = tail;
            match item {
                Item::Statement(head) if starts_step(&head.tokens) => {
                    let body;
                    (body, rest) = tail.split_at(step_length(&head.tokens, tail));
                    session.step(head, body);
                }
                Item::Statement(statement) => {
                    session.global(&statement.tokens);
                    session.report_swallowed(&statement.tokens);
                }
                mark => session.mark(mark),
            }
        }
        session.fill_transposed();
        session.findings
    }

    /// A message is given once for a program, however often a macro or a loop repeats its cause.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.reported.insert(diagnostic.message.clone()) {
            self.out.report(diagnostic);
        }
    }

    pub fn owner(&self) -> Key {
        self.owners.last().copied().unwrap_or(Key::ROOT)
    }

    pub fn is_prompt(&self, name: &str) -> bool {
        self.unit.prompts.contains(&fold(name))
    }

    /// Tells a part from earlier ones of its name, and from those that another program's run of the file makes.
    pub fn identity(&mut self, parent: Key, name: &str) -> Str {
        let mut identity = fold(name);
        let count = self.counts.entry((parent, identity.clone())).or_default();
        *count += 1;
        identity.extend((*count > 1).then(|| format!("#{count}")));
        identity.extend((self.owners.len() > 1).then(|| format!("@{}", fold(&self.document.path))));
        identity
    }

    /// Starts a step or an SQL statement. In a generated job the transformation stands for all of its steps.
    pub fn begin(&mut self, name: &str, place: Place, guessed: bool) {
        let key = self.transformation.unwrap_or_else(|| {
            let (owner, identity) = (self.owner(), self.identity(self.owner(), name));
            self.out.define_as(owner, Kind::Step, name, &identity).at(place).position(self.counts.len()).key
        });
        self.evidence = Evidence::new(key, place).guessed(guessed);
        self.spans.clear();
    }

    fn step(&mut self, head: &'a Statement, body: &'a [Item]) {
        let tokens = head.tokens.as_slice();
        statements(body).for_each(|statement| self.global(&statement.tokens));
        if tokens[0].is("proc") && word_at(tokens, 1, "sql fedsql") {
            return self.sql(body);
        }
        let all = || [head].into_iter().chain(statements(body));
        let ends = all().flat_map(|statement| [&statement.tokens[0], &statement.tokens[statement.tokens.len() - 1]]);
        let place = extent(&ends.cloned().collect::<Vec<_>>());
        let guessed = all().any(|statement| statement.guessed);
        if tokens[0].is("data") {
            let name = Dataset::parse(&tokens[1..]).map(|(dataset, _)| dataset.to_string()).unwrap_or_default();
            self.begin(format!("DATA {name}").trim_end(), place, guessed);
            self.data_step(&tokens[1..], body);
        } else if let Some(name) = tokens.get(1) {
            self.begin(&format!("PROC {}", name.text.to_uppercase()), place, guessed);
            let body: Vec<&[Token]> = statements(body).map(|statement| statement.tokens.as_slice()).collect();
            self.procedure(&fold(&name.text), &tokens[2..], &body);
        }
        body.iter().for_each(|item| self.mark(item));
    }

    /// Stray text, or a statement with no semicolon, takes the next statement with it, as it does in SAS.
    fn report_swallowed(&mut self, tokens: &[Token]) {
        let starts_line = |&at: &usize| tokens[at].gap == Some('\n') && word_at(tokens, at, "libname data proc");
        if let Some(at) = (1..tokens.len()).filter(starts_line).find(|&at| !sign_at(tokens, at + 1, '=')) {
            let message = format!("{} was not read, since the text before it has no semicolon.", tokens[at].text);
            self.report(SYNTAX.at(tokens[at].place, message));
        }
    }

    /// The statements that may stand anywhere.
    fn global(&mut self, tokens: &'a [Token]) {
        if let Some((libref, library)) = Library::assigned(tokens, self.estate.mappings) {
            self.librefs.insert(fold(libref), library);
        } else if let [keyword, name, rest @ ..] = tokens {
            if keyword.is("filename") {
                let path = rest.iter().take(2).find(|token| token.is_text()).map(|token| token.text.clone());
                let served = super::tokens::value(rest, "filename name").zip(super::tokens::value(rest, "folderpath"));
                match served.map(|(name, folder)| format!("{folder}/{name}").into()).or(path) {
                    Some(path) if !word_at(rest, 0, "pipe email temp dummy") => {
                        self.filerefs.insert(fold(&name.text), path)
                    }
                    _ => self.filerefs.remove(&fold(&name.text)),
                };
            } else if let Some(libref) =
                super::tokens::value(tokens, "user").filter(|_| keyword.among("option options"))
            {
                self.librefs.insert("user".into(), Library::Alias(libref.into()));
            } else if keyword.is("ods") && name.is("output") {
                self.requested
                    .extend(options(rest).into_iter().filter_map(|(_, value)| Some(Dataset::parse(value)?.0)));
            }
        }
    }

    pub fn mark(&mut self, item: &Item) {
        match item {
            Item::Statement(_) | Item::Gap => {}
            Item::Task(task) => {
                let (key, kind) = self.unit.declare(*task, self.out);
                (self.owners, self.transformation) = (vec![key], None);
                self.prompted = (kind == Kind::StoredProcess).then_some(key);
            }
            Item::Enter(document, place) => {
                let (caller, key) = (self.owner(), program(self.project.documents[document], self.out).0);
                self.out.link(caller, EdgeType::Runs, key, Evidence::new(caller, *place));
                self.owners.push(key);
            }
            Item::Leave => _ = self.owners.pop(),
            Item::Heading(heading) => {
                let (owner, identity) = (self.owner(), self.identity(self.owner(), &heading.id));
                let draft = self.out.define_as(owner, Kind::Transformation, &heading.name, &identity);
                let draft = draft.at(heading.place).position(self.counts.len());
                self.transformation = Some(draft.detail("transform", heading.transform.as_str()).key);
            }
            Item::Either => self.sides.push(self.tables.clone()),
            Item::Or => {
                if let Some(before) = self.sides.last_mut() {
                    std::mem::swap(before, &mut self.tables);
                }
            }
            Item::Merge => {
                for (slot, first) in self.sides.pop().unwrap_or_default() {
                    let rows = match self.tables.remove(&slot) {
                        Some(second) if !Rc::ptr_eq(&first, &second) => {
                            Rc::new(self.stack(vec![Rowset::clone(&first), Rowset::clone(&second)]))
                        }
                        _ => first,
                    };
                    self.tables.insert(slot, rows);
                }
            }
        }
    }
}

pub fn statements(items: &[Item]) -> impl Iterator<Item = &Statement> {
    items.iter().filter_map(|item| match item {
        Item::Statement(statement) => Some(statement),
        _ => None,
    })
}

fn starts_step(tokens: &[Token]) -> bool {
    tokens[0].among("data proc") && !tokens.get(1).is_some_and(|next| next.opens()) && !sign_at(tokens, 1, '=')
}

/// How many of `items` belong to the step that `head` starts. `RUN` and `QUIT` may be left out.
fn step_length(head: &[Token], items: &[Item]) -> usize {
    let is_among = |names: &str| head[0].is("proc") && word_at(head, 1, names);
    let ends = |item: &Item| match item {
        Item::Statement(Statement { tokens, .. }) => {
            let closes = tokens[0].is("quit") || (tokens[0].among("run datalines cards") && !is_among(INTERACTIVE));
            (closes && !sign_at(tokens, 1, '=')) || (starts_step(tokens) && !(tokens[0].is("data") && is_among("ds2")))
        }
        other => matches!(other, Item::Task(_)),
    };
    items.iter().position(ends).unwrap_or(items.len())
}
