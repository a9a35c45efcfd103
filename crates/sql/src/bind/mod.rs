//! The binder: resolves the names in a syntax tree and writes its lineage.
//!
//! It runs code abstractly. A [`value::Value`] is known by the members that it comes from, variables and temporary
//! tables hold such values in statement order, and a call runs the routine's body with the caller's arguments.

mod calls;
mod codes;
mod cuts;
mod ddl;
mod dml;
mod dynamic;
mod expr;
mod files;
mod flow;
mod from;
mod functions;
mod jumps;
mod query;
mod rel;
mod results;
mod routine;
mod scope;
mod select;
mod star;
mod state;
mod tables;
mod targets;
mod temporary_views;
mod text;
mod types;
mod units;
mod value;
mod variables;
mod write;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::sync::Arc;

use lineal_model::{Code, Connection, Evidence, Fragment, Key, Kind, Name, Place, Snippet, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::Catalog;
use crate::dialect::Dialect;
use crate::script::Steps;
pub(crate) use flow::switch;
use rel::{Rel, Wanted};
use state::{Changes, Slot, SlotKey, State};
pub(crate) use tables::Shape;
pub(crate) use units::{definition, embedded, expression, script, table};
use value::{Effects, Sources, Value};

/// Calls and dynamic SQL are followed this deep.
const MAX_DEPTH: usize = 32;
/// How many statements can be run through calls and dynamic SQL at a stretch. Each statement of the code that is being
/// bound gives `REFILL` back, so the whole takes time in step with its length.
const FUEL: isize = 30_000;
const REFILL: isize = 100;

/// Binds one definition, one script or one piece of embedded SQL.
struct Binder<'a> {
    catalog: &'a Catalog<'a>,
    out: &'a mut Fragment,
    dialect: &'static Dialect,
    frame: Frame,
    /// How many frames are below this one.
    depth: usize,
    /// A routine that has been entered runs to its end, so this can fall below zero, and later statements repay it.
    fuel: isize,
    /// The routines that are running, by where they are named.
    running: Vec<Place>,
    /// What the current statement has read, and what decides its rows.
    effects: Effects,
    /// The conditions of the branches and loops around the current statement.
    guards: Rc<Effects>,
    /// Whether a loop around the current statement is past its first pass.
    repeating: bool,
    ctes: Vec<query::Cte>,
    /// Whether a temporary view is being worked out again, for which all beneath it has been.
    refreshing: bool,
    state: State,
    /// Whether the code has made a temporary table, which a routine that it calls could use.
    made_temporaries: bool,
    cursors: FxHashMap<SlotKey, Rc<variables::Cursor>>,
    /// The fields of the record types that the code has declared, by folded name.
    layouts: FxHashMap<lineal_model::Str, Option<Arc<Rel>>>,
    /// Routines that only the code around them can call.
    locals: FxHashMap<SlotKey, Rc<routine::Local>>,
    /// The scope of each package whose variables have been declared.
    packages: FxHashMap<Place, u32>,
    /// Where the calls that one statement has made start.
    sites: FxHashMap<(u64, Key), FxHashMap<u32, usize>>,
    /// The stored members behind each temporary or result column.
    behind: FxHashMap<Key, Sources>,
    /// The columns that tables with no DDL are known to have.
    seen: FxHashSet<Key>,
    /// The parameters of the procedure that is being bound on its own.
    parameters: FxHashSet<Key>,
    /// Stored tables whose columns, at this point of the code, may not be those of the catalog.
    reshaped: FxHashMap<Key, Arc<Rel>>,
    /// The target of each synonym that the code has made, with the connection that it was named under.
    synonyms: FxHashMap<Key, (Connection, lineal_model::ObjectName)>,
    /// What has been written to each stored table, which a rename takes along.
    written: FxHashMap<Key, Vec<write::Written>>,
    /// Whether strings are folded. A view has no use for them.
    folding: bool,
    /// The value of each gap in a folded string.
    gaps: Vec<Value>,
    gap_numbers: FxHashMap<Sources, usize>,
    /// Dynamic SQL that has been parsed, by its place and its text.
    parsed: FxHashMap<(Place, String), Rc<crate::Script>>,
    /// Set when only the columns of a definition are wanted.
    shaping: Option<tables::Shaping>,
}

/// One run of one body of code.
struct Frame {
    code: Snippet,
    connection: Connection,
    steps: Arc<Steps>,
    /// The element that its statements are parts of.
    owner: Key,
    /// The object that runs what it calls.
    runner: Key,
    /// The object that its diagnostics are about.
    subject: Option<Key>,
    /// Whether anything refers to `owner`.
    used: bool,
    /// The scopes of the variables that it sees, its own first.
    scopes: SmallVec<[u32; 4]>,
    positional: Vec<Rc<Slot>>,
    routine: Option<Rc<routine::Context>>,
    trigger: Option<Rc<routine::Fired>>,
    /// Set when it runs for one caller.
    site: Option<Site>,
    /// Whether all that it does depends on that caller.
    particular: bool,
    dynamic: bool,
    /// Whether its text is partly guessed.
    inferred: bool,
    /// Whether its text is one of several. Those are all the ways to combine the pieces, so it may never be run, and a
    /// column that it misses is no fault.
    speculative: bool,
    /// Whether its result sets go straight to a reader, and so need no elements.
    exports: bool,
    results: Vec<results::ResultSet>,
    /// How many branches are around the current statement.
    branches: usize,
    /// The conditions of those branches, which choose the value that a `RETURN` in them gives.
    conditions: Value,
    /// Where the trail of the state was when it began, and what had changed at each `RETURN`.
    mark: usize,
    exits: Vec<Changes>,
    /// Where jumps from the current statement can go, the nearest last.
    landings: Vec<jumps::Landing>,
    /// Whether the last statement has jumped, so that the code does not go on from it.
    stopped: bool,
    /// How many blocks with handlers are around the current statement.
    tries: usize,
    statement: Current,
}

/// One call, as it is told from all others.
#[derive(Clone, Copy)]
struct Site {
    /// The outermost calling statement, which holds the elements that are particular to the call.
    parent: Key,
    tag: u64,
    /// The first scope that the call made. Whatever is older came from the caller.
    entry: u32,
}

#[derive(Default)]
struct Current {
    span: Span,
    via: Option<Key>,
    /// Whether it is a call and nothing more.
    is_call: bool,
    /// The tables that it has named.
    tables: Vec<tables::Table>,
}

impl Frame {
    fn new(code: &Snippet, connection: &Connection, steps: &Arc<Steps>, owner: Key) -> Self {
        Self {
            code: code.clone(),
            connection: connection.clone(),
            steps: steps.clone(),
            owner,
            runner: owner,
            subject: Some(owner),
            used: false,
            scopes: smallvec![state::ROOT],
            positional: Vec::new(),
            routine: None,
            trigger: None,
            site: None,
            particular: false,
            dynamic: false,
            inferred: false,
            speculative: false,
            exports: false,
            results: Vec::new(),
            branches: 0,
            conditions: Value::default(),
            mark: 0,
            exits: Vec::new(),
            landings: Vec::new(),
            stopped: false,
            tries: 0,
            statement: Current::default(),
        }
    }
}

impl<'a> Binder<'a> {
    fn new(catalog: &'a Catalog<'a>, frame: Frame, out: &'a mut Fragment) -> Self {
        Self {
            catalog,
            out,
            dialect: Dialect::of(frame.connection.platform),
            frame,
            depth: 0,
            fuel: FUEL,
            running: Vec::new(),
            effects: Effects::default(),
            guards: Rc::default(),
            repeating: false,
            ctes: Vec::new(),
            refreshing: false,
            state: State::default(),
            made_temporaries: false,
            cursors: FxHashMap::default(),
            layouts: FxHashMap::default(),
            locals: FxHashMap::default(),
            packages: FxHashMap::default(),
            sites: FxHashMap::default(),
            behind: FxHashMap::default(),
            seen: FxHashSet::default(),
            parameters: FxHashSet::default(),
            reshaped: FxHashMap::default(),
            synonyms: FxHashMap::default(),
            written: FxHashMap::default(),
            folding: false,
            gaps: Vec::new(),
            gap_numbers: FxHashMap::default(),
            parsed: FxHashMap::default(),
            shaping: None,
        }
    }

    fn place(&self, span: Span) -> Place {
        self.frame.code.place(span)
    }

    fn wanted<'n>(&self, name: &'n Name) -> Wanted<'n> {
        Wanted::new(name, self.frame.connection.platform)
    }

    fn report(&mut self, code: Code, span: Span, message: impl Into<String>) {
        let mut diagnostic = code.at(self.place(span), message);
        diagnostic.element = self.frame.subject;
        self.out.report(diagnostic);
    }

    /// The element of the current statement, or its owner if it is not one that writes.
    fn via(&mut self) -> Key {
        if let Some(via) = self.frame.statement.via {
            return via;
        }
        let (span, owner) = (self.frame.statement.span, self.frame.owner);
        let place = self.place(span);
        let via = self.frame.steps.get(&span.start).map_or(owner, |(number, name)| {
            let identity = compact_str::format_compact!("{number}");
            self.out.define_as(owner, Kind::Statement, name, &identity).at(place).position(*number as usize - 1).key
        });
        (self.frame.used, self.frame.statement.via) = (true, Some(via));
        via
    }

    fn evidence(&mut self) -> Evidence {
        Evidence::new(self.via(), self.place(self.frame.statement.span)).guessed(self.frame.inferred)
    }

    /// Does some work apart from the current statement, and returns what it read and what decided its rows.
    fn capture<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Rc<Effects>) {
        let outer = std::mem::take(&mut self.effects);
        let result = work(self);
        let mut inner = std::mem::replace(&mut self.effects, outer);
        inner.tidy();
        (result, Rc::new(inner))
    }

    /// What the current statement has read so far, and what decides its rows.
    fn snapshot(&mut self) -> Rc<Effects> {
        let mut effects = self.effects.clone();
        effects.tidy();
        Rc::new(effects)
    }

    /// The same, with what decides whether the statement runs.
    fn guarded_effects(&self) -> Effects {
        let mut effects = self.effects.clone();
        effects.add(&self.guards);
        effects.tidy();
        effects
    }

    /// Does some work in another frame, which is then handed back.
    fn within<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> T) -> (T, Frame) {
        let dialect = std::mem::replace(&mut self.dialect, Dialect::of(frame.connection.platform));
        let outer = std::mem::replace(&mut self.frame, frame);
        let (ctes, effects) = (std::mem::take(&mut self.ctes), std::mem::take(&mut self.effects));
        let (folding, running) = (std::mem::replace(&mut self.folding, true), self.running.len());
        self.depth += 1;
        let result = catch_unwind(AssertUnwindSafe(|| deeper(|| work(self))));
        self.depth -= 1;
        self.running.truncate(running);
        (self.dialect, self.ctes, self.effects, self.folding) = (dialect, ctes, effects, folding);
        let inner = std::mem::replace(&mut self.frame, outer);
        (result.unwrap_or_else(|panic| resume_unwind(panic)), inner)
    }

    /// Does the work of one statement. A fault in it is reported and costs nothing else.
    fn guarded(&mut self, span: Span, work: impl FnOnce(&mut Self)) {
        let timed = self.depth == 0 && tracing::enabled!(target: "lineal::statement", tracing::Level::DEBUG);
        let started = timed.then(std::time::Instant::now);
        self.frame.statement = Current { span, ..Current::default() };
        self.effects = Effects::default();
        match (self.depth, self.repeating) {
            (0, false) => self.fuel = FUEL.min(self.fuel + REFILL),
            (0, true) => {}
            _ => self.spend(1),
        }
        let (folding, guards) = (self.folding, self.guards.clone());
        if catch_unwind(AssertUnwindSafe(|| deeper(|| work(self)))).is_err() {
            (self.folding, self.guards, self.refreshing) = (folding, guards, false);
            self.ctes.clear();
            self.report(codes::FAULT, span, "This statement could not be analysed.");
        }
        if let Some(started) = started {
            let file = self.catalog.document(self.frame.code.document()).map(|document| document.path.as_str());
            let (offset, microseconds) = (self.place(span).span.start, started.elapsed().as_micros() as u64);
            let text =
                self.frame.code.text().get(span.range()).and_then(|text| text.lines().next()).unwrap_or_default();
            let statement = &text[..text.floor_char_boundary(80)];
            tracing::debug!(target: "lineal::statement", file, offset, microseconds, statement, "bound");
        }
    }

    /// Counts some work against the limit. That of the outermost code runs up no debt, since it is done only once.
    fn spend(&mut self, statements: usize) {
        let floor = if self.depth == 0 { self.fuel.min(0) } else { isize::MIN };
        self.fuel = self.fuel.saturating_sub_unsigned(statements).max(floor);
    }

    /// Whether one more call or dynamic statement may be followed. If not, that is reported.
    fn may_enter(&mut self, span: Span) -> bool {
        // A loop's first pass has followed the call already, and later passes must leave fuel for other first ones.
        let allowed = self.depth < MAX_DEPTH && self.fuel > if self.repeating { FUEL * 3 / 4 } else { 0 };
        if !allowed && !self.repeating {
            let message = format!(
                "Calls and dynamic SQL are followed {MAX_DEPTH} deep and for {FUEL} statements, and this is past that."
            );
            self.report(codes::CALL_LIMIT, span, message);
        }
        allowed
    }
}

/// Does recursive work, on a new piece of stack if this one is nearly used up.
pub(crate) fn deeper<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}

fn holds(outer: Place, inner: Place) -> bool {
    outer.document == inner.document && outer.span.start <= inner.span.start && inner.span.end <= outer.span.end
}
