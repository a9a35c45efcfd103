//! Runs a routine's body: on its own, or for one call with that call's arguments.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use compact_str::format_compact;
use lineal_model::{Connection, Key, Kind, Name, ObjectName, Snippet, Span, Str, fold, same_name};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::calls::Callee;
use super::ddl::formulas;
use super::rel::Rel;
use super::results::{Origin, ResultSet};
use super::scope::Scope;
use super::state::{SESSION, Slot, TABLES};
use super::tables::{Table, blank};
use super::value::Value;
use super::variables::assignable;
use super::{Binder, Frame, Site};
use crate::catalog::{Package, What};
use crate::script::Steps;
use crate::syntax::{Argument, Parameter, Routine, RoutineKind, Statement, StatementKind};

/// The routine that a frame runs.
pub struct Context {
    pub name: Str,
    pub package: Option<ObjectName>,
    pub span: Span,
    pub kind: RoutineKind,
    pub returns: Option<Str>,
    /// The variables that make up a row of its result.
    pub outputs: Vec<Name>,
}

impl Context {
    /// Whether it is a PostgreSQL function that returns `trigger`.
    pub fn is_for_triggers(&self) -> bool {
        self.returns.as_ref().is_some_and(|returns| same_name(returns, "trigger"))
    }
}

/// The table that a trigger is on.
pub struct Fired {
    pub table: Table,
    pub aliases: Vec<Name>,
}

/// A temporary function, or a routine that is declared inside other code.
pub struct Local {
    pub routine: Routine,
    code: Snippet,
    connection: Connection,
    steps: Arc<Steps>,
    owner: Key,
    scopes: SmallVec<[u32; 4]>,
}

/// An argument that has been bound in the caller's code.
pub struct Given<'e> {
    pub argument: &'e Argument,
    pub slot: Rc<Slot>,
}

fn unsigned(name: &str) -> &str {
    name.trim_start_matches('@')
}

/// The argument for the parameter at this position.
fn argument_for<'g, 'e>(parameter: &Parameter, position: usize, given: &'g [Given<'e>]) -> Option<&'g Given<'e>> {
    let is_named = |name: &Name| same_name(unsigned(&name.text), unsigned(&parameter.name.name.text));
    let named = given.iter().find(|given| given.argument.name.as_ref().is_some_and(is_named));
    named.or(given.get(position).filter(|given| given.argument.name.is_none()))
}

impl<'a> Binder<'a> {
    pub(super) fn given<'e>(&mut self, arguments: &'e [Argument], scope: &Scope) -> Vec<Given<'e>> {
        let folding = std::mem::replace(&mut self.folding, true);
        let given = arguments.iter().map(|argument| {
            let (value, effects) = self.capture(|binder| binder.value(&argument.value, scope));
            Given { argument, slot: Rc::new(Slot::of(value, effects)) }
        });
        let given = given.collect();
        self.folding = folding;
        given
    }

    /// Declares parameters in the current scope with the values of their arguments, or else their defaults.
    pub(super) fn pass(&mut self, parameters: &[Parameter], given: &[Given], born: u32) -> Vec<Rc<Slot>> {
        let slots = parameters.iter().enumerate().map(|(position, parameter)| {
            let mut slot = Slot { born, ..self.declared(parameter.data_type.as_ref(), parameter.table_type.as_ref()) };
            let argument = argument_for(parameter, position, given).filter(|one| {
                one.argument.value.kind != crate::syntax::ExprKind::Constant || parameter.default.is_none()
            });
            let value = match (argument, &parameter.default) {
                (Some(given), _) => {
                    slot.effects = given.slot.effects.clone();
                    given.slot.value.clone()
                }
                (None, Some(default)) => self.value(default, &Scope::default()),
                (None, None) => slot.value.clone(),
            };
            slot.value = value.typed(slot.declared.as_deref());
            let slot = Rc::new(slot);
            self.state.set((self.frame.scopes[0], fold(&parameter.name.name.text)), slot.clone());
            slot
        });
        slots.collect()
    }

    /// Runs a routine's body with these arguments. `None` if it has none, or if the call is not followed.
    pub(super) fn invoke(&mut self, callee: &Callee, given: &[Given], span: Span) -> Option<Vec<ResultSet>> {
        let routine = self.routine_of(callee)?;
        let (mut frame, package) = match callee {
            Callee::Defined(key, index) => {
                self.link_arguments(*key, routine, given);
                let definition = self.catalog.definition(*index);
                let (What::Routine { package, .. }, Some(script)) = (&definition.what, definition.script) else {
                    return None;
                };
                let frame = Frame::new(&script.code, &definition.connection, &script.steps, *key);
                (Frame { scopes: SmallVec::new(), ..frame }, *package)
            }
            Callee::Local(local) => {
                let frame = Frame::new(&local.code, &local.connection, &local.steps, local.owner);
                let (runner, subject, scopes) = (self.frame.runner, self.frame.subject, local.scopes.clone());
                (Frame { runner, subject, scopes, particular: true, ..frame }, None)
            }
            Callee::External(_) => return None,
        };
        let name = frame.code.place(routine.name.span);
        if routine.body.is_empty() || self.running.contains(&name) || !self.may_enter(span) {
            return None;
        }
        let entry = self.state.new_scope();
        frame.scopes.insert(0, entry);
        frame.site = Some(self.site(span, entry));
        frame.inferred = self.frame.inferred;
        if routine.returns.as_ref().is_some_and(|returns| same_name(returns, "trigger")) {
            (frame.trigger, frame.particular) = (self.frame.trigger.clone(), true);
        }
        let mark = self.state.mark();
        let (outputs, frame) = self.within(frame, |binder| {
            binder.running.push(name);
            binder.enter(routine, package);
            binder.frame.positional = binder.pass(&routine.parameters, given, 0);
            binder.body_of(routine)
        });
        // The routine's variables end with it, and so do the temporary tables that it made.
        for (key, slot) in self.state.rewind(mark) {
            let is_local_table =
                key.0 == TABLES && key.1.starts_with('#') && !key.1.starts_with("##") && self.dialect.transact;
            let is_shared = key.0 < entry || self.packages.values().any(|&scope| scope == key.0);
            if is_shared && !(is_local_table && slot.as_ref().is_some_and(|slot| slot.born >= entry)) {
                self.state.put(key, slot);
            }
        }
        for (position, (parameter, slot)) in routine.parameters.iter().zip(outputs).enumerate() {
            let argument = argument_for(parameter, position, given).map(|given| given.argument);
            let target =
                argument.filter(|one| one.output || !self.dialect.transact).and_then(|one| assignable(&one.value));
            if let Some((target, slot)) = target.zip(slot) {
                self.assign_slot(&target, &slot);
            }
        }
        Some(frame.results)
    }

    /// Shows which values go to the routine's parameters.
    pub(super) fn link_arguments(&mut self, key: Key, routine: &Routine, given: &[Given]) {
        for (position, parameter) in
            routine.parameters.iter().enumerate().filter(|_| self.frame.site.is_none()).collect::<Vec<_>>()
        {
            let Some(Given { argument, slot }) = argument_for(parameter, position, given) else { continue };
            // The columns of a table or a record would all meet in the one parameter.
            if slot.value.fields.is_none() && !parameter.output && slot.value.elements().next().is_some() {
                let member = self.out.mention(key, Kind::Parameter, &parameter_name(parameter, position)).key;
                let evidence = self.evidence().at(self.place(argument.value.span));
                slot.value.elements().for_each(|source| self.out.derives(source, member, evidence));
            }
        }
    }

    fn site(&mut self, span: Span, entry: u32) -> Site {
        let (via, outer) = (self.via(), self.frame.site);
        let tag = outer.map_or(0, |site| site.tag);
        let calls = self.sites.entry((tag, via)).or_default();
        let next = calls.len();
        let number = *calls.entry(span.start).or_insert(next) as u64;
        Site { parent: outer.map_or(via, |site| site.parent), tag: FxBuildHasher.hash_one((tag, via, number)), entry }
    }

    /// Prepares the current frame to run a routine.
    fn enter(&mut self, routine: &Routine, package: Option<Package>) {
        let outputs = routine.parameters.iter().filter(|one| one.output).map(|one| &one.name);
        let outputs = routine.columns.iter().map(|one| &one.name).chain(outputs).map(|one| one.name.clone()).collect();
        let last = routine.body.last().map_or(routine.name.span, |last| last.span);
        self.frame.statement.span = routine.name.span;
        self.frame.routine = Some(Rc::new(Context {
            name: routine.name.name.name.text.clone(),
            package: package.map(|package| package.name.clone()),
            span: routine.name.span.cover(last),
            kind: routine.kind,
            returns: routine.returns.clone(),
            outputs,
        }));
        if let Some(Package { body: body @ [first, ..], .. }) = package {
            let (name, fresh) = (self.place(first.span), self.state.new_scope());
            let scope = *self.packages.entry(name).or_insert(fresh);
            if scope == fresh {
                self.frame.scopes.insert(0, scope);
                let declares = |one: &&Statement| {
                    matches!(
                        one.kind,
                        StatementKind::Declare { .. } | StatementKind::Cursor { .. } | StatementKind::CreateTable(_)
                    )
                };
                body.iter().filter(declares).for_each(|one| self.statements(std::slice::from_ref(one)));
                self.frame.scopes.remove(0);
            }
            self.frame.scopes.push(scope);
        }
    }

    /// Runs a routine whose parameters have been declared, and gives what it leaves in each that is an output.
    fn body_of(&mut self, routine: &Routine) -> Vec<Option<Rc<Slot>>> {
        let own = self.frame.scopes[0];
        let table = routine.table_variable.as_ref().map(|name| (own, fold(&name.text)));
        if let Some(key) = &table {
            let rel = blank(&self.listed_columns(&routine.columns, None), Some(key));
            self.state
                .set(key.clone(), Slot { computed: formulas(&routine.columns), ..Slot::rows(rel, Rc::default(), own) });
        }
        self.frame.mark = self.state.mark();
        self.statements(&routine.body);
        let exits = std::mem::take(&mut self.frame.exits);
        self.land(self.frame.mark, exits);
        let slot_of = |parameter: &Parameter| {
            self.state.get(&(own, fold(&parameter.name.name.text))).filter(|_| parameter.output).cloned()
        };
        let outputs: Vec<_> = routine.parameters.iter().map(slot_of).collect();
        let cursors = routine
            .parameters
            .iter()
            .zip(&outputs)
            .filter(|(one, _)| one.data_type.as_ref().is_some_and(|name| fold(name).contains("cur")));
        let tables =
            table.iter().filter_map(|key| self.state.get(key)).chain(cursors.filter_map(|(_, slot)| slot.as_ref()));
        let tables: Vec<_> =
            tables.filter_map(|slot| Some((Rel::clone(slot.value.fields.as_ref()?), slot.effects.clone()))).collect();
        self.frame.results.extend(tables.into_iter().map(|(rel, effects)| ResultSet {
            rel,
            effects,
            origin: Origin::Yielded,
        }));
        if routine.kind == RoutineKind::Function && self.frame.results.is_empty() && outputs.iter().any(Option::is_some)
        {
            self.guarded(routine.name.span, |binder| {
                let row = binder.output_row();
                binder.result(row, Origin::Returned);
            });
        }
        outputs
    }

    /// Binds a routine on its own, with its parameters as the sources of what they are given.
    pub(super) fn define_routine(&mut self, routine: &Routine, package: Option<Package>) {
        self.folding = true;
        self.running.push(self.place(routine.name.span));
        self.enter(routine, package);
        for (position, parameter) in routine.parameters.iter().enumerate() {
            let place = self.place(parameter.name.span);
            let draft = self.out.define(self.frame.owner, Kind::Parameter, &parameter_name(parameter, position));
            let member = draft.at(place).typed(parameter.data_type.clone()).position(position).key;
            let mut slot = self.declared(parameter.data_type.as_ref(), parameter.table_type.as_ref());
            slot.value = slot.value.with(&Value::member(member).sources);
            slot.value.texts = Default::default();
            self.parameters.extend((routine.kind != RoutineKind::Function).then_some(member));
            let slot = Rc::new(slot);
            self.state.set((self.frame.scopes[0], fold(&parameter.name.name.text)), slot.clone());
            self.frame.positional.push(slot);
        }
        if let Some(trigger) = &routine.trigger {
            let table = self.table(&trigger.table);
            self.frame.trigger = Some(Rc::new(Fired { table, aliases: trigger.aliases.clone() }));
            self.guard(trigger.condition.as_ref());
        }
        self.body_of(routine);
    }

    pub(super) fn create_routine(&mut self, routine: &Routine) {
        let name = &routine.name.name;
        if routine.temporary || (self.frame.routine.is_some() && !self.frame.dynamic) || self.is_in_plsql_block(routine)
        {
            let Frame { code, connection, steps, owner, scopes, .. } = &self.frame;
            let (code, connection, steps, scopes) = (code.clone(), connection.clone(), steps.clone(), scopes.clone());
            // A copy is made by recursion, through blocks that may nest as deep as the parser lets them.
            let copy = stacker::grow(8 << 20, || routine.clone());
            let local = Local { routine: copy, code, connection, steps, owner: *owner, scopes };
            let scope = if routine.temporary { SESSION } else { self.frame.scopes[0] };
            self.locals.insert((scope, fold(&name.name.text)), Rc::new(local));
        }
    }

    fn is_in_plsql_block(&mut self, routine: &Routine) -> bool {
        self.dialect.plsql
            && routine.trigger.is_none()
            && self.find(&routine.name.name, Kind::Procedure, routine.name.span).is_none()
    }
}

fn parameter_name(parameter: &Parameter, position: usize) -> Str {
    match &parameter.name.name.text {
        name if name.is_empty() => format_compact!("${}", position + 1),
        name => name.clone(),
    }
}
