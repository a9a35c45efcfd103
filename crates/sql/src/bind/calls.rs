//! Calls of functions and procedures, as the calling statement sees them.

use std::rc::Rc;
use std::sync::Arc;

use compact_str::format_compact;
use lineal_model::{EdgeType, Key, Kind, Name, ObjectName, Open, Resolved, Role, Span, fold};

use super::expr::{combined, single};
use super::rel::{Column, Rel};
use super::results::{Origin, ResultSet};
use super::routine::{Given, Local};
use super::scope::Scope;
use super::value::Value;
use super::variables::assignable;
use super::{Binder, Frame, functions};
use crate::catalog::What;
use crate::script::bodies;
use crate::syntax::{Argument, Call, ObjectRef, Routine, Rows, Statement, StatementKind};

pub enum Callee {
    Defined(Key, usize),
    Local(Rc<Local>),
    External(Key),
}

impl<'a> Binder<'a> {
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
            (Some(package), _) if self.dialect.plsql => Some(member(package, &name.database)),
            (None, Some(package)) => Some(member(&package.name, &package.schema)),
            _ => None,
        };
        let may_be_defined = self.catalog.may_be_routine(&name.name.text);
        let found = packaged
            .iter()
            .chain([name])
            .filter(|_| may_be_defined)
            .find_map(|name| self.find(name, Kind::Procedure, span));
        let database = name
            .database
            .as_ref()
            .map(|database| &database.text)
            .or(self.frame.connection.database.as_ref())
            .map(|database| fold(database));
        let is_system = |name: &ObjectName| {
            name.schema.iter().chain([&name.name]).any(|part| functions::is_system(&fold(&part.text)))
                || functions::is_system_procedure(&fold(&name.name.text), name.schema.is_some(), database.as_deref())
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
        let is_qualified = self.dialect.transact && call.name.len() > 1;
        let is_known = self.catalog.may_be_routine(&last.text) || !self.locals.is_empty();
        if !is_qualified && (self.dialect.transact || !is_known) {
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

    pub(super) fn routine_of<'c>(&self, callee: &'c Callee) -> Option<&'c Routine>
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
        let name = returns.filter(|_| self.dialect.structs)?.split_whitespace().last()?;
        let name = ObjectRef { name: ObjectName::parse(name), span, computed: None };
        self.declared(None, Some(&name)).layout
    }

    /// Whether following a call would only repeat the procedure's own lineage: nobody reads its results, and it is given
    /// no data, no temporary table and no text that it could run. So are most calls of a master procedure.
    fn adds_nothing(&self, index: usize, given: &[Given]) -> bool {
        let definition = self.catalog.definition(index);
        let (What::Routine { routine, .. }, Some(script)) = (&definition.what, definition.script) else { return false };
        let Frame { site, exports, dynamic, statement, .. } = &self.frame;
        let is_unread = statement.is_call && site.is_none() && !exports && !dynamic;
        let is_plain = |Given { argument, slot }: &Given| {
            let is_data = slot.value.elements().any(|source| !self.parameters.contains(&source.key));
            !argument.output && !is_data && slot.value.fields.is_none() && slot.effects.size() == 0
        };
        if !(self.dialect.transact && is_unread && self.guards.size() == 0 && given.iter().all(is_plain)) {
            return false;
        }
        let text = script.code.text().get(definition.span.range()).unwrap_or_default();
        let has_text = given.len() < routine.parameters.len()
            || given.iter().any(|given| !given.slot.value.texts.known().is_empty());
        let calls = runs_other_code(&routine.body);
        !(text.contains("##") || (calls && has_text) || (self.made_temporaries && (calls || text.contains('#'))))
    }

    pub(super) fn call_procedure(
        &mut self,
        object: &ObjectRef,
        arguments: &[Argument],
        variable: Option<&Name>,
    ) -> Vec<ResultSet> {
        if let Some(results) = self.execute_by_call(&object.name, arguments) {
            return results;
        }
        let Some(name) = self.spelt(object) else { return Vec::new() };
        let callee = self.callee(&name, arguments.len(), Some(Kind::Procedure), object.span);
        let given = self.given(arguments, &Scope::default());
        if let ([handle, document, ..], "sp_xml_preparedocument") = (&given[..], &*fold(&name.name.text)) {
            // `OPENXML` reads the document through its handle.
            assignable(&handle.argument.value).iter().for_each(|handle| self.assign_slot(handle, &document.slot));
            return Vec::new();
        }
        if let Some(callee @ Callee::Defined(key, index)) = &callee
            && variable.is_none()
            && self.adds_nothing(*index, &given)
        {
            self.routine_of(callee).into_iter().for_each(|routine| self.link_arguments(*key, routine, &given));
            return Vec::new();
        }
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
}

fn runs_other_code(body: &[Statement]) -> bool {
    body.iter().any(|statement| match &statement.kind {
        StatementKind::Call { .. } | StatementKind::Execute(_) => true,
        StatementKind::Insert(insert) => matches!(insert.rows, Some(Rows::Statement(_))),
        _ => bodies(statement).into_iter().any(runs_other_code),
    })
}
