//! Finds the definitions in scripts.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use compact_str::format_compact;
use lineal_model::{
    Connection, Declaration, Directory, Document, Fragment, Key, Kind, Mappings, Name, ObjectName, Platform, Rank,
    Settlement, Span, Str, fold,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Catalog, Definition, Definitions, Package, What};
use crate::Script;
use crate::script::{bodies, first_select, runs_text};
use crate::syntax::{
    Alteration, Argument, CreateTable, Destination, Expr, ExprKind, ObjectRef, Routine, RoutineKind, Statement,
    StatementKind,
};

/// Whether a table with this name is temporary, whatever its definition says.
pub(crate) fn is_temporary(name: &ObjectName) -> bool {
    let schemas = ["pg_temp", "_session", "global_temp"];
    name.name.text.starts_with(['#', '@'])
        || name.schema.as_ref().is_some_and(|schema| schemas.iter().any(|one| one.eq_ignore_ascii_case(&schema.text)))
}

fn is_sp_rename(routine: &ObjectRef) -> bool {
    routine.name.name.text.eq_ignore_ascii_case("sp_rename")
}

/// The old and the new name of the table that a statement renames. `held` gives the text of an argument that is no
/// literal.
pub(crate) fn renaming(
    statement: &Statement,
    mut held: impl FnMut(&Expr) -> Option<Str>,
) -> Option<(ObjectName, ObjectName)> {
    let (old, new) = match &statement.kind {
        StatementKind::AlterTable { table, change: Alteration::Rename(new) }
            if table.computed.is_none() && new.computed.is_none() =>
        {
            (table.name.clone(), new.name.clone())
        }
        StatementKind::Call { routine, arguments, .. } if is_sp_rename(routine) => {
            let mut text = |position: usize, parameter: &str| {
                let is_named = |one: &&Argument| {
                    one.name
                        .as_ref()
                        .is_some_and(|name| name.text.trim_start_matches('@').eq_ignore_ascii_case(parameter))
                };
                let in_place = arguments.get(position).filter(|one| one.name.is_none());
                let value = &arguments.iter().find(is_named).or(in_place)?.value;
                match &value.kind {
                    ExprKind::Text(text) => Some(Str::from(text.as_str())),
                    ExprKind::Name(path) => Some(path.last()?.text.clone()),
                    _ => held(value),
                }
            };
            let (old, new) = (ObjectName::parse(&text(0, "objname")?), ObjectName::parse(&text(1, "newname")?));
            // With three parts or another type it is a column or an index; `PK_…` and its kin are constraints.
            let is_constraint =
                ["pk_", "fk_", "df_", "uq_", "ck_"].iter().any(|start| fold(&old.name.text).starts_with(start));
            if old.database.is_some()
                || is_constraint
                || text(2, "objtype").is_some_and(|kind| !kind.eq_ignore_ascii_case("object"))
            {
                return None;
            }
            (old, new)
        }
        _ => return None,
    };
    let new = beside(&old, new);
    Some((old, new))
}

/// The new name of a table, which stays in its schema unless another is named.
pub(crate) fn beside(old: &ObjectName, new: ObjectName) -> ObjectName {
    if new.schema.is_none() { ObjectName { name: new.name, ..old.clone() } } else { new }
}

#[derive(Default)]
struct Found<'a> {
    declarations: Vec<Declaration>,
    definitions: Vec<Definition<'a>>,
    temporaries: Vec<(Str, Definition<'a>)>,
    types: FxHashMap<Str, &'a CreateTable>,
    routines: FxHashSet<Str>,
    transitions: FxHashSet<Str>,
    /// Each with the connection that it runs under.
    alterations: Vec<(&'a Script, Connection, &'a ObjectRef, &'a Alteration)>,
    renames: bool,
}

/// Where in a script a walk is.
struct Walk<'a, 'f> {
    found: &'f mut Found<'a>,
    script: &'a Script,
    connection: Connection,
    rank: Rank,
    package: Option<Package<'a>>,
    /// Inside a routine or a PL/SQL block, whose own routines nobody else can call.
    enclosed: bool,
}

fn definition<'a>(what: What<'a>, script: Option<&'a Script>, connection: &Connection, span: Span) -> Definition<'a> {
    let connection = connection.clone();
    Definition { what, script, connection, span, earlier: None, alterations: Vec::new(), shape: OnceLock::new() }
}

impl<'a> Walk<'a, '_> {
    fn statements(&mut self, statements: &'a [Statement]) {
        crate::bind::deeper(|| statements.iter().for_each(|statement| self.statement(statement)));
    }

    fn statement(&mut self, statement: &'a Statement) {
        let span = statement.span;
        if let Some(script) = self.script.quoted.get(&span.start) {
            // It is often a stub that a later `ALTER` replaces, so any other definition outranks it.
            let (connection, rank) = (self.connection.clone(), Rank::Catalog);
            Walk { found: self.found, script, connection, rank, package: None, enclosed: false }
                .statements(&script.statements);
        }
        if let Some((old, new)) = renaming(statement, |_| None).filter(|(old, _)| !is_temporary(old)) {
            self.found.renames = true;
            self.declare(new, Kind::Table, Rank::Catalog, What::Renamed(old), span);
        }
        self.found.renames |= match &statement.kind {
            StatementKind::Call { routine, .. } => is_sp_rename(routine) || runs_text(&routine.name),
            kind => matches!(kind, StatementKind::Execute(_)),
        };
        match &statement.kind {
            StatementKind::CreateTable(create) if create.is_type => {
                self.found.types.entry(fold(&create.name.name.name.text)).or_insert(create);
            }
            StatementKind::CreateTable(create) => {
                self.table(&create.name, create.temporary, Kind::Table, What::Table(create), span);
            }
            StatementKind::CreateView(create) => {
                let what = What::View { columns: &create.columns, query: &create.query };
                self.table(&create.name, create.temporary, Kind::View, what, span);
            }
            StatementKind::Query(query) => {
                if let Some(Destination::Table { name, temporary }) =
                    first_select(query).and_then(|one| one.into.as_ref())
                {
                    self.table(name, *temporary, Kind::Table, What::Into(query), span);
                }
            }
            StatementKind::CreateSynonym { name, target } => {
                self.found.routines.insert(fold(&name.name.name.text));
                for kind in [Kind::Table, Kind::Procedure] {
                    self.declare(name.name.clone(), kind, self.rank, What::Synonym(&target.name), span);
                }
            }
            StatementKind::AlterTable { table, change } => {
                self.found.renames |= matches!(
                    change,
                    Alteration::Rename(_)
                        | Alteration::Swap(_)
                        | Alteration::SwitchTo(_)
                        | Alteration::RenameColumn(..)
                );
                self.found.alterations.push((self.script, self.connection.clone(), table, change));
            }
            StatementKind::Use { database, schema } => {
                crate::bind::switch(&mut self.connection, database.as_ref(), schema.as_ref());
            }
            StatementKind::CreateRoutine(routine) => {
                if !self.enclosed && !routine.temporary {
                    self.routine(routine, span);
                }
                self.inside(true, &routine.body);
            }
            StatementKind::CreatePackage { name, body } => {
                self.package = Some(Package { name: &name.name, body });
                self.statements(body);
                self.package = None;
            }
            StatementKind::Block { body, .. } if self.connection.platform == Platform::Oracle && !self.enclosed => {
                self.inside(true, body);
            }
            _ => bodies(statement).into_iter().for_each(|body| self.statements(body)),
        }
    }

    fn inside(&mut self, enclosed: bool, body: &'a [Statement]) {
        let connection = self.connection.clone();
        Walk { found: self.found, connection, enclosed, ..*self }.statements(body);
    }

    fn table(&mut self, name: &ObjectRef, temporary: bool, kind: Kind, what: What<'a>, span: Span) {
        if temporary || is_temporary(&name.name) {
            let definition = definition(what, Some(self.script), &self.connection, span);
            self.found.temporaries.push((fold(&name.name.name.text), definition));
        } else if name.computed.is_none() {
            // A table that a routine rebuilds yields to one that has DDL of its own.
            let rank = if self.enclosed { Rank::Catalog } else { self.rank };
            self.declare(name.name.clone(), kind, rank, what, span);
        }
    }

    fn routine(&mut self, routine: &'a Routine, span: Span) {
        let mut name = routine.name.name.clone();
        self.found.routines.insert(fold(&name.name.text));
        self.found
            .transitions
            .extend(routine.trigger.iter().flat_map(|trigger| &trigger.aliases).map(|alias| fold(&alias.text)));
        let member = |owner: &ObjectName, own: &Name| ObjectName {
            name: Name::bare(&format_compact!("{}.{}", owner.name.text, own.text)),
            ..owner.clone()
        };
        match (self.package, &routine.trigger) {
            (Some(package), _) => name = member(package.name, &name.name),
            // PostgreSQL's triggers are named within their table.
            (_, Some(trigger)) if self.connection.platform == Platform::Postgres => {
                name = member(&trigger.table.name, &name.name);
            }
            (_, Some(trigger)) if name.schema.is_none() => name.schema.clone_from(&trigger.table.name.schema),
            _ => {}
        }
        let kind = match routine.kind {
            RoutineKind::Procedure => Kind::Procedure,
            RoutineKind::Function => Kind::Function,
            RoutineKind::Trigger => Kind::Trigger,
        };
        self.declare(name, kind, self.rank, What::Routine { routine, package: self.package }, span);
    }

    fn declare(&mut self, name: ObjectName, kind: Kind, rank: Rank, what: What<'a>, span: Span) {
        let (connection, place) = (self.connection.clone(), self.script.code.place(span));
        self.found.definitions.push(definition(what, Some(self.script), &connection, span));
        self.found.declarations.push(Declaration { connection, name, kind, rank, place, fingerprint: 0 });
    }
}

impl Found<'_> {
    /// Gives a fingerprint to each definition in a script that may have a rival in another document.
    fn fingerprint(&mut self) {
        let mut homes: FxHashMap<Str, (lineal_model::DocumentId, bool)> = FxHashMap::default();
        for Declaration { name, place, .. } in &self.declarations {
            let (first, several) = homes.entry(fold(&name.name.text)).or_insert((place.document, false));
            *several |= *first != place.document;
        }
        for (declaration, definition) in self.declarations.iter_mut().zip(&self.definitions) {
            let text = definition.script.and_then(|script| script.code.text().get(definition.span.range()));
            if let Some(text) =
                text.filter(|_| declaration.fingerprint == 0 && homes[&fold(&declaration.name.name.text)].1)
            {
                declaration.fingerprint = FxBuildHasher.hash_one(telling(text));
            }
        }
    }

    /// A server keeps a table's columns but not its DDL, and only SQL Server keeps code as it was written. So a crawl
    /// and its rivals are compared by what is kept, and where nothing is they count as the same.
    fn fingerprint_crawled(&mut self) {
        let name = |declaration: &Declaration| fold(&declaration.name.name.text);
        let crawled: FxHashSet<Str> =
            self.declarations.iter().filter(|one| one.rank == Rank::Crawl).map(name).collect();
        let mut unknown: FxHashSet<Str> = self.alterations.iter().map(|one| fold(&one.2.name.name.text)).collect();
        for (declaration, definition) in self.declarations.iter_mut().zip(&self.definitions) {
            if declaration.rank == Rank::Catalog || !crawled.contains(&name(declaration)) {
                continue;
            }
            match definition.what {
                What::Table(CreateTable { columns, query: None, like: None, .. }) => {
                    let names: BTreeSet<Str> = columns.iter().map(|column| fold(&column.name.name.text)).collect();
                    declaration.fingerprint = FxBuildHasher.hash_one(names);
                }
                What::View { .. } | What::Routine { .. } if definition.connection.platform == Platform::TSql => {}
                _ => _ = unknown.insert(name(declaration)),
            }
        }
        unknown.retain(|name| crawled.contains(name));
        self.declarations.iter_mut().filter(|one| unknown.contains(&name(one))).for_each(|one| one.fingerprint = 0);
    }
}

/// A definition without its first verb, its layout, its quotes and its letter case.
fn telling(text: &str) -> Vec<u8> {
    let bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace() && !b"[]\"`;".contains(byte));
    let mut bytes: Vec<u8> = bytes.map(|byte| byte.to_ascii_lowercase()).collect();
    let verb =
        ["createoralter", "createorreplace", "create", "alter"].iter().find(|verb| bytes.starts_with(verb.as_bytes()));
    bytes.split_off(verb.map_or(0, |verb| verb.len()))
}

pub(super) fn catalog<'a>(
    sources: &'a Definitions,
    documents: &'a [Document],
    mappings: &'a Mappings,
    settlement: &'a Settlement,
    out: &mut Fragment,
) -> Catalog<'a> {
    let documents_by_id: FxHashMap<_, _> = documents.iter().map(|document| (document.id, document)).collect();
    let mut scripts: Vec<_> = sources.scripts.iter().collect();
    scripts.sort_by_key(|(script, ..)| {
        let document = documents_by_id.get(&script.code.document());
        (document.map(|document| (&document.path, &document.scan)), script.code.whole().span)
    });
    let mut found = Found::default();
    for (script, connection, rank) in scripts {
        let (connection, rank) = (connection.clone(), *rank);
        Walk { found: &mut found, script, connection, rank, package: None, enclosed: false }
            .statements(&script.statements);
    }
    for (declaration, script) in &sources.queries {
        let last = script.statements.iter().rev().find_map(|statement| match &statement.kind {
            StatementKind::Query(query) => Some((What::View { columns: &[], query }, statement.span)),
            _ => None,
        });
        let (what, span) = last.unwrap_or((What::Listed(&[]), Span::default()));
        found.definitions.push(definition(what, Some(script), &declaration.connection, span));
        found.declarations.push(declaration.clone());
    }
    for (declaration, columns) in &sources.tables {
        found.definitions.push(definition(What::Listed(columns), None, &declaration.connection, Span::default()));
        found.declarations.push(declaration.clone());
    }
    found.fingerprint();
    found.fingerprint_crawled();

    let Found { declarations, mut definitions, types, routines, transitions, renames, .. } = found;
    let directory = Directory::new(declarations, documents, mappings, settlement, out);
    let declared = definitions.len();
    link_redefinitions(&directory, &mut definitions);
    let mut scratch = Fragment::default();
    let mut find = |script: &Script, connection: &Connection, table: &ObjectRef| {
        directory.find(connection, &table.name, Kind::Table, script.code.place(table.span), &mut scratch)
    };
    for (script, connection, table, change) in found.alterations {
        let Some(index) = find(script, &connection, table).and_then(|found| found.declaration) else { continue };
        let definition = &mut definitions[index];
        let superseded = definition.is_in(&script.code) && definition.span.start > table.span.start;
        if !superseded && directory.declaration(index).rank != Rank::Crawl {
            definition.alterations.push((script, change));
        }
    }
    let triggered = definitions.iter().filter_map(|definition| match definition.what {
        What::Routine { routine, .. } => {
            find(definition.script?, &definition.connection, &routine.trigger.as_ref()?.table)
        }
        _ => None,
    });
    let triggered = triggered.map(|table| table.key).collect();
    let mut temporaries: FxHashMap<Str, Vec<usize>> = FxHashMap::default();
    for (name, definition) in found.temporaries {
        temporaries.entry(name).or_default().push(definitions.len());
        definitions.push(definition);
    }
    let documents = documents_by_id;
    Catalog {
        directory,
        sources,
        documents,
        definitions,
        declared,
        temporaries,
        types,
        routines,
        triggered,
        transitions,
        renames,
    }
}

/// Tells each definition of the one before it of the same object in its script.
fn link_redefinitions(directory: &Directory, definitions: &mut [Definition]) {
    let mut latest: FxHashMap<(Key, lineal_model::Place), usize> = FxHashMap::default();
    for (index, definition) in definitions.iter_mut().enumerate() {
        if let Some(script) = definition.script {
            definition.earlier = latest.insert((directory.key(index), script.code.whole()), index);
        }
    }
}
