//! Routines: their calls, their parameters and their result sets.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use compact_str::format_compact;
use lineal_model::{
    Connection, EdgeType, Key, Kind, Name, ObjectName, Open, Resolved, Role, Snippet, Span, Str, fold, same_name,
};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::expr::{combined, single};
use super::flow::returns;
use super::rel::{Column, Rel};
use super::scope::Scope;
use super::state::{SESSION, Slot, TABLES};
use super::tables::{Table, blank};
use super::value::{Effects, Value};
use super::variables::assignable;
use super::write::Part;
use super::{Binder, Frame, Site, functions};
use crate::catalog::{Package, What};
use crate::script::Steps;
use crate::syntax::{Argument, Call, Expr, ObjectRef, Parameter, Routine, RoutineKind, Statement, StatementKind};

/// The routine that a frame runs.
pub struct Context {
    pub name: Str,
    pub package: Option<ObjectName>,
    pub span: Span,
    kind: RoutineKind,
    returns: Option<Str>,
    /// The variables that make up a row of its result.
    outputs: Vec<Name>,
}

/// The table that a trigger is on.
pub struct Fired {
    pub table: Table,
    pub aliases: Vec<Name>,
}

/// A temporary function, or a routine that is declared inside other code.
pub struct Local {
    routine: Routine,
    code: Snippet,
    connection: Connection,
    steps: Arc<Steps>,
    owner: Key,
    scopes: SmallVec<[u32; 4]>,
}

/// How rows leave a routine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Selected,
    Yielded,
    Returned,
    /// Whatever a procedure that nobody defined may return.
    Unknown,
}

#[derive(Clone)]
pub struct ResultSet {
    pub rel: Rel,
    pub effects: Rc<Effects>,
    pub origin: Origin,
}

/// An argument that has been bound in the caller's code.
pub struct Given<'e> {
    pub argument: &'e Argument,
    pub slot: Rc<Slot>,
}

enum Callee {
    Defined(Key, usize),
    Local(Rc<Local>),
    External(Key),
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

/// The result sets that a caller can read: those of unknown procedures only if there are no others.
pub fn readable(mut results: Vec<ResultSet>) -> Vec<ResultSet> {
    results.retain(|result| result.origin != Origin::Returned);
    if results.iter().any(|result| result.origin != Origin::Unknown) {
        results.retain(|result| result.origin != Origin::Unknown);
    }
    results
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

    /// Finds what a call names. An unknown name is an external routine of this kind, if one is given.
    fn callee(&mut self, name: &ObjectName, count: usize, external: Option<Kind>, span: Span) -> Option<Callee> {
        if name.schema.is_none() && !self.locals.is_empty() {
            let local = self.keys(&name.name.text).find_map(|key| self.locals.get(&key));
            if let Some(local) = local {
                return Some(Callee::Local(local.clone()));
            }
        }
        let member = |package: &Name, schema: &Option<Name>| ObjectName {
            name: Name::bare(&format_compact!("{}.{}", package.text, name.name.text)),
            schema: schema.clone(),
            ..ObjectName::default()
        };
        let own_package = self.frame.routine.as_ref().and_then(|routine| routine.package.as_ref());
        let packaged = match (&name.schema, own_package) {
            (Some(package), _) if self.rules.plsql => Some(member(package, &name.database)),
            (None, Some(package)) => Some(member(&package.name, &package.schema)),
            _ => None,
        };
        let may_be_defined = self.catalog.may_be_routine(&name.name.text);
        let found = packaged
            .iter()
            .chain([name])
            .filter(|_| may_be_defined)
            .find_map(|name| self.find(name, Kind::Procedure, span));
        let is_system = |name: &ObjectName| {
            name.schema.iter().chain([&name.name]).any(|part| functions::is_system(&fold(&part.text)))
                || (fold(&name.name.text).starts_with("sp_") && functions::is_system_procedure(name))
        };
        let Resolved { key, declaration, .. } = match found {
            Some(found) => found,
            None if external.is_none() || is_system(name) => return None,
            None => {
                self.resolve(packaged.as_ref().filter(|_| name.database.is_some()).unwrap_or(name), external?, span)
            }
        };
        let evidence = self.evidence().at(self.place(span));
        self.out.link(self.frame.runner, EdgeType::Runs, key, evidence);
        let Some(last) = declaration else { return Some(Callee::External(key)) };
        let takes = |&index: &usize| match self.catalog.definition(index).what {
            What::Routine { routine, .. } => {
                let required = routine.parameters.iter().filter(|one| one.default.is_none() && !one.output).count();
                (required..=routine.parameters.len()).contains(&count)
            }
            _ => false,
        };
        let mut overloads = std::iter::successors(Some(last), |&index| self.catalog.definition(index).earlier);
        Some(Callee::Defined(key, overloads.find(takes).unwrap_or(last)))
    }

    /// The value of a call of a user's function, or `None` if it is not one.
    pub(super) fn scalar_function(&mut self, call: &Call, span: Span, scope: &Scope) -> Option<Value> {
        let last = call.name.last()?;
        let is_qualified = self.rules.transact && call.name.len() > 1;
        let is_known = self.catalog.may_be_routine(&last.text) || !self.locals.is_empty();
        if !is_qualified && (self.rules.transact || !is_known) {
            return None;
        }
        let is_method = || functions::is_method(&fold(&last.text)) || call.name[0].text.starts_with('@');
        let external = (is_qualified && !is_method()).then_some(Kind::Function);
        let callee =
            self.callee(&ObjectName::from_parts(call.name.iter().cloned()), call.arguments.len(), external, span)?;
        if let Callee::External(_) = callee {
            return None;
        }
        let given = self.given(&call.arguments, scope);
        Some(match self.function_rows(&callee, &given, span) {
            Some(rows) => single(Arc::new(rows)).through(Role::Transformation),
            None => self.all_given(&given),
        })
    }

    /// A value that uses all the arguments, as that of a function whose body cannot be read does.
    fn all_given(&mut self, given: &[Given]) -> Value {
        given.iter().for_each(|given| self.effects.add(&given.slot.effects));
        combined(&given.iter().map(|given| given.slot.value.clone()).collect::<Vec<_>>(), Role::Transformation)
    }

    /// The rows of a call of a user's function, or `None` if it is not one.
    pub(super) fn user_table_function(&mut self, call: &Call, span: Span, scope: &Scope) -> Option<Rel> {
        let name = ObjectName::from_parts(call.name.iter().cloned());
        let is_qualified = name.schema.is_some() && !functions::is_method(&fold(&name.name.text));
        let callee = self.callee(&name, call.arguments.len(), is_qualified.then_some(Kind::Function), span)?;
        let given = self.given(&call.arguments, scope);
        if let Some(rows) = self.function_rows(&callee, &given, span) {
            return Some(match rows.columns() {
                [only] if only.name().text.is_empty() => only.value.opened().map_or(rows, Arc::unwrap_or_clone),
                _ => rows,
            });
        }
        let all = self.all_given(&given);
        let declared = self.routine_of(&callee).map(|routine| &routine.columns[..]).unwrap_or_default();
        Some(match callee {
            Callee::External(key) => {
                self.influence(&all, Role::Filter, span);
                Rel::open(Open { objects: vec![(key, Kind::ResultColumn)], ..Open::default() })
            }
            _ if declared.is_empty() => Rel::opaque(all),
            _ => declared
                .iter()
                .map(|one| Column::new(one.name.name.clone(), all.part(one.data_type.as_deref()), None))
                .collect(),
        })
    }

    fn routine_of<'c>(&self, callee: &'c Callee) -> Option<&'c Routine>
    where
        'a: 'c,
    {
        match callee {
            Callee::Local(local) => Some(&local.routine),
            Callee::Defined(_, index) => match self.catalog.definition(*index).what {
                What::Routine { routine, .. } => Some(routine),
                _ => None,
            },
            Callee::External(_) => None,
        }
    }

    /// All that a function can return, as one set of rows.
    fn function_rows(&mut self, callee: &Callee, given: &[Given], span: Span) -> Option<Rel> {
        let mut results = self.invoke(callee, given, span)?;
        results.retain(|result| result.origin != Origin::Unknown);
        if results.iter().any(|result| result.origin != Origin::Selected) {
            results.retain(|result| result.origin != Origin::Selected);
        } else {
            // A body of plain statements returns the rows of the last.
            results.drain(..results.len().saturating_sub(1));
        }
        let rows = self.merged(results).unwrap_or_default();
        let routine = self.routine_of(callee)?;
        let names = routine.columns.iter().map(|column| &column.name);
        let outputs = routine.parameters.iter().filter(|one| one.output).map(|one| &one.name);
        let mut names: Vec<_> = names.chain(outputs.filter(|_| routine.columns.is_empty())).cloned().collect();
        if let Some(table) = self.row_type(routine.returns.as_deref(), span).filter(|_| names.is_empty()) {
            names = table.columns().iter().map(|one| crate::syntax::Ident { name: one.name().clone(), span }).collect();
        }
        let rows = match rows.columns() {
            [only] if names.len() > 1 => only.value.fields.clone().map_or(rows, Arc::unwrap_or_clone),
            _ => rows,
        };
        Some(self.renamed(rows, &names))
    }

    /// The columns of the table or composite type in `RETURNS SETOF name`.
    fn row_type(&mut self, returns: Option<&str>, span: Span) -> Option<Arc<Rel>> {
        let name = returns.filter(|_| self.rules.structs)?.split_whitespace().last()?;
        let name = ObjectRef { name: ObjectName::parse(name), span, computed: None };
        self.declared(None, Some(&name)).layout
    }

    /// Several result sets as one, which the current statement reads.
    fn merged(&mut self, results: Vec<ResultSet>) -> Option<Rel> {
        results.iter().for_each(|result| self.effects.add(&result.effects));
        let mut all = results.into_iter().map(|result| result.rel).reduce(|mut all, more| {
            self.merge_by_position(&mut all, more, self.frame.statement.span);
            all
        })?;
        all.tidy();
        // Where a routine returns a column is not where this statement uses it.
        all.columns_mut().iter_mut().for_each(|column| column.place = None);
        Some(all)
    }

    /// The rows that a statement takes from a call: every result set of the wanted width, or else the first.
    pub(super) fn read_results(&mut self, results: Vec<ResultSet>, width: Option<usize>) -> Rel {
        let mut results = readable(results);
        let first = results.first().map(|result| result.rel.columns().len());
        let width = width.filter(|&width| results.iter().any(|result| result.rel.columns().len() == width)).or(first);
        results.retain(|result| Some(result.rel.columns().len()) == width);
        self.merged(results).unwrap_or_else(|| Rel::opaque(Value::default()))
    }

    /// Runs a `Call` or an `Execute`, and gives its result sets.
    pub(super) fn results_of(&mut self, statement: &Statement) -> Vec<ResultSet> {
        let (object, arguments, variable) = match &statement.kind {
            StatementKind::Call { routine, arguments, result, .. } => (routine, arguments, result),
            StatementKind::Execute(execute) => return self.execute(execute),
            _ => return Vec::new(),
        };
        if let Some(results) = self.execute_by_call(&object.name, arguments) {
            return results;
        }
        let Some(name) = self.spelt(object) else { return Vec::new() };
        let callee = self.callee(&name, arguments.len(), Some(Kind::Procedure), object.span);
        let given = self.given(arguments, &Scope::default());
        let results = callee.as_ref().and_then(|callee| self.invoke(callee, &given, object.span));
        if results.is_none() {
            // Nothing is known of what it puts in its output arguments.
            let outputs = arguments.iter().filter(|argument| argument.output).filter_map(|one| assignable(&one.value));
            outputs.for_each(|target| self.assign(&target, Value::default()));
        }
        let (returned, results): (Vec<_>, Vec<_>) =
            results.into_iter().flatten().partition(|result| result.origin == Origin::Returned);
        if let Some(variable) = variable {
            let value = self.merged(returned).map(|rows| single(Arc::new(rows)));
            self.assign(std::slice::from_ref(variable), value.unwrap_or_default());
        }
        let Some(Callee::External(key)) = callee else { return results };
        let rel = Rel::open(Open { objects: vec![(key, Kind::ResultColumn)], ..Open::default() });
        let (_, effects) = self.capture(|binder| {
            given.iter().for_each(|given| binder.influence(&given.slot.value, Role::Filter, given.argument.value.span));
        });
        vec![ResultSet { rel, effects, origin: Origin::Unknown }]
    }

    /// Runs a routine's body with these arguments. `None` if it has none, or if the call is not followed.
    fn invoke(&mut self, callee: &Callee, given: &[Given], span: Span) -> Option<Vec<ResultSet>> {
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
                key.0 == TABLES && key.1.starts_with('#') && !key.1.starts_with("##") && self.rules.transact;
            let is_shared = key.0 < entry || self.packages.values().any(|&scope| scope == key.0);
            if is_shared && !(is_local_table && slot.as_ref().is_some_and(|slot| slot.born >= entry)) {
                self.state.put(key, slot);
            }
        }
        for (position, (parameter, slot)) in routine.parameters.iter().zip(outputs).enumerate() {
            let argument = argument_for(parameter, position, given).map(|given| given.argument);
            let target =
                argument.filter(|one| one.output || !self.rules.transact).and_then(|one| assignable(&one.value));
            if let Some((target, slot)) = target.zip(slot) {
                self.assign_slot(&target, &slot);
            }
        }
        Some(frame.results)
    }

    /// Shows which values go to the routine's parameters.
    fn link_arguments(&mut self, key: Key, routine: &Routine, given: &[Given]) {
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
                let declares =
                    |one: &&Statement| matches!(one.kind, StatementKind::Declare { .. } | StatementKind::Cursor { .. });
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
            self.state.set(key.clone(), Slot::rows(rel, Rc::default(), own));
        }
        self.frame.mark = self.state.mark();
        self.statements(&routine.body);
        if !self.frame.exits.is_empty() {
            let mut exits = std::mem::take(&mut self.frame.exits);
            let end = self.state.rewind(self.frame.mark);
            exits.extend((!returns(&routine.body)).then_some(end));
            self.state.join(exits);
        }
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
            let local = Local { routine: routine.clone(), code, connection, steps, owner: *owner, scopes };
            let scope = if routine.temporary { SESSION } else { self.frame.scopes[0] };
            self.locals.insert((scope, fold(&name.name.text)), Rc::new(local));
        }
    }

    fn is_in_plsql_block(&mut self, routine: &Routine) -> bool {
        self.rules.plsql
            && routine.trigger.is_none()
            && self.find(&routine.name.name, Kind::Procedure, routine.name.span).is_none()
    }

    /// The row that a function's output variables make.
    pub(super) fn output_row(&mut self) -> Rel {
        let Some(routine) = self.frame.routine.clone() else { return Rel::default() };
        let column = |name: &Name| Column::new(name.clone(), self.read_variable(&name.text).unwrap_or_default(), None);
        routine.outputs.iter().map(column).collect()
    }

    pub(super) fn return_value(&mut self, expr: &Expr) {
        let Some(routine) = self.frame.routine.clone().filter(|_| self.frame.trigger.is_none()) else { return };
        let value = self.value(expr, &Scope::default()).typed(routine.returns.as_deref());
        let value =
            if routine.kind == RoutineKind::Function { value.with(&self.frame.conditions.sources) } else { value };
        let is_trigger = routine.returns.as_ref().is_some_and(|returns| same_name(returns, "trigger"));
        if (routine.kind == RoutineKind::Function && !is_trigger) || value.elements().next().is_some() {
            self.result(
                [Column::new(Name::default(), value, self.place(expr.span))].into_iter().collect(),
                Origin::Returned,
            );
        }
    }

    /// Gives the rows of the current statement to whoever runs this code.
    pub(super) fn result(&mut self, mut rel: Rel, origin: Origin) {
        if !self.frame.exports {
            let name = if origin == Origin::Returned { "Return value" } else { "Result set" };
            self.keep(Part { kind: Kind::ResultSet, name, inherited: false }, &mut rel);
        }
        let effects = Rc::new(self.guarded_effects());
        self.add_result(ResultSet { rel, effects, origin });
    }

    /// Branches that return the same columns are taken to be alternatives for one result set.
    pub(super) fn add_result(&mut self, result: ResultSet) {
        let is_like = |other: &&mut ResultSet| {
            let (own, their) = (result.rel.columns(), other.rel.columns());
            other.origin == result.origin
                && own.len() == their.len()
                && own.iter().zip(their).all(|(own, their)| same_name(&own.name().text, &their.name().text))
        };
        let in_branch = self.frame.branches > 0;
        match self.frame.results.iter_mut().rev().take(if in_branch { 8 } else { 0 }).find(is_like) {
            Some(other) => {
                other.rel.merge_by_name(&result.rel);
                Effects::include(&mut other.effects, &result.effects);
            }
            None => self.frame.results.push(result),
        }
    }
}

fn parameter_name(parameter: &Parameter, position: usize) -> Str {
    match &parameter.name.name.text {
        name if name.is_empty() => format_compact!("${}", position + 1),
        name => name.clone(),
    }
}
