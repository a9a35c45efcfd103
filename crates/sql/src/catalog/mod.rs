//! Every definition of a project, and the door through which readers bind SQL against them.

mod collect;

use std::sync::{Arc, OnceLock};

use lineal_model::{
    Connection, Declaration, Directory, Document, DocumentId, Fragment, Key, Kind, Mappings, ObjectName, Place, Rank,
    Resolved, RowColumn, Rowset, Settlement, Snippet, Source, Span, Str, fold,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Script;
use crate::bind::{self, Shape};
use crate::syntax::{Alteration, CreateTable, Ident, Query, Routine, Statement};
pub(crate) use collect::{beside, is_temporary, renaming};

/// A synonym may stand for a synonym, through at most this many.
const MAX_SYNONYMS: usize = 8;

/// What a project's documents define, before any name is resolved.
#[derive(Default)]
pub struct Definitions {
    scripts: Vec<(Arc<Script>, Connection, Rank)>,
    queries: Vec<(Declaration, Arc<Script>)>,
    tables: Vec<(Declaration, Vec<RowColumn>)>,
}

impl Definitions {
    /// A SQL file, or the text of a crawled view or routine.
    pub fn add_script(&mut self, script: Arc<Script>, connection: Connection, rank: Rank) {
        self.scripts.push((script, connection, rank));
    }

    /// A table or view that is filled by the last query of `script`, as a dbt model is.
    pub fn add_query(&mut self, declaration: Declaration, script: Arc<Script>) {
        self.queries.push((declaration, script));
    }

    /// A table or view with the names, types and places of its columns. With none, its columns are unknown.
    pub fn add_table(&mut self, declaration: Declaration, columns: Vec<RowColumn>) {
        self.tables.push((declaration, columns));
    }
}

/// A table or view, known or external.
#[derive(Clone, Debug)]
pub struct Table {
    pub key: Key,
    /// Its own columns.
    pub rows: Rowset,
}

/// SQL inside a package, a report or a model: a query, a batch or a call.
#[derive(Clone, Debug)]
pub struct Embedded {
    pub code: Snippet,
    pub connection: Connection,
    /// The element that holds the SQL. Its statements are written under it, and it runs what they call.
    pub owner: Key,
    /// The values of `@name` and `:name`. The sign may be left out.
    pub parameters: Vec<(Str, Vec<Source>)>,
    /// The values of each `?`, in order.
    pub positional: Vec<Vec<Source>>,
    /// Rows that the SQL can read by a name such as `orders` or `work.orders`, in place of any table.
    pub relations: Vec<(Str, Rowset)>,
    /// Rows that the SQL runs once for each of. What they read and what decides them goes to all that it writes.
    pub driver: Rowset,
}

/// What embedded SQL leaves behind.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub result_sets: Vec<Rowset>,
    /// What each of [`Embedded::parameters`] holds at the end, which an output argument may have changed.
    pub named: Vec<Vec<Source>>,
    /// The same for each `?`.
    pub positional: Vec<Vec<Source>>,
}

impl Embedded {
    pub fn new(code: Snippet, connection: Connection, owner: Key) -> Self {
        let (parameters, positional, relations, driver) = Default::default();
        Self { code, connection, owner, parameters, positional, relations, driver }
    }
}

/// What a definition says.
pub(crate) enum What<'a> {
    Listed(&'a [RowColumn]),
    Table(&'a CreateTable),
    /// `SELECT … INTO`.
    Into(&'a Query),
    View {
        columns: &'a [Ident],
        query: &'a Query,
    },
    Routine {
        routine: &'a Routine,
        package: Option<Package<'a>>,
    },
    Synonym(&'a ObjectName),
    /// The new name of this table.
    Renamed(ObjectName),
}

#[derive(Clone, Copy)]
pub(crate) struct Package<'a> {
    pub name: &'a ObjectName,
    pub body: &'a [Statement],
}

pub(crate) struct Definition<'a> {
    pub what: What<'a>,
    pub script: Option<&'a Script>,
    pub connection: Connection,
    /// Of its statement in the script.
    pub span: Span,
    /// The definition of the same object that comes before it in the script.
    pub earlier: Option<usize>,
    pub alterations: Vec<(&'a Script, &'a Alteration)>,
    pub shape: OnceLock<Shape>,
}

impl Definition<'_> {
    pub fn is_in(&self, code: &Snippet) -> bool {
        self.script.is_some_and(|script| script.code.whole() == code.whole())
    }
}

/// The definitions of a project with their names resolved.
pub struct Catalog<'a> {
    directory: Directory<'a>,
    sources: &'a Definitions,
    documents: FxHashMap<DocumentId, &'a Document>,
    /// First those of the directory, in its order, then those of temporary tables.
    definitions: Vec<Definition<'a>>,
    declared: usize,
    /// The definitions of temporary tables by folded name, in the order of their scripts.
    temporaries: FxHashMap<Str, Vec<usize>>,
    /// Table types and composite types, by folded name.
    types: FxHashMap<Str, &'a CreateTable>,
    /// The folded last names of routines, which tells most built-in functions from them at once.
    routines: FxHashSet<Str>,
    /// Views whose triggers take the place of a write.
    triggered: FxHashSet<Key>,
    /// The folded names that triggers give to their old and new rows.
    transitions: FxHashSet<Str>,
    /// Whether some script renames or swaps a table, or has dynamic SQL that may.
    pub(crate) renames: bool,
}

impl<'a> Catalog<'a> {
    /// Objects that are defined twice are reported to `out`.
    pub fn new(
        definitions: &'a Definitions,
        documents: &'a [Document],
        mappings: &'a Mappings,
        settlement: &'a Settlement,
        out: &mut Fragment,
    ) -> Self {
        collect::catalog(definitions, documents, mappings, settlement, out)
    }

    pub fn directory(&self) -> &Directory<'a> {
        &self.directory
    }

    /// The elements, lineage and diagnostics of every definition and script.
    pub fn bind_all(&self) -> Vec<Fragment> {
        let Definitions { scripts, queries, .. } = self.sources;
        let bind = |mut out: Fragment, unit: usize| {
            match scripts.get(unit) {
                Some((script, connection, _)) => bind::script(self, script, connection, &mut out),
                None => bind::definition(self, unit - scripts.len(), &mut out),
            }
            out
        };
        let units = (0..scripts.len() + self.declared).into_par_iter();
        let mut fragments: Vec<Fragment> = units.fold(Fragment::default, bind).collect();
        let mut unread = Fragment::default();
        let all = scripts.iter().map(|(script, ..)| script).chain(queries.iter().map(|(_, script)| script));
        all.flat_map(|script| script.diagnostics()).for_each(|diagnostic| unread.report(diagnostic.clone()));
        fragments.push(unread);
        fragments
    }

    /// The table, view or synonym that a name used at `place` stands for.
    pub fn table(&self, connection: &Connection, name: &ObjectName, place: Place, out: &mut Fragment) -> Table {
        bind::table(self, connection, name, place, out)
    }

    /// Writes what the SQL writes, and returns its result sets in order.
    pub fn run(&self, embedded: &Embedded, out: &mut Fragment) -> Vec<Rowset> {
        self.run_with_outputs(embedded, out).result_sets
    }

    /// Like [`Catalog::run`], for SQL that also gives values back through its parameters.
    pub fn run_with_outputs(&self, embedded: &Embedded, out: &mut Fragment) -> Outcome {
        bind::embedded(self, embedded, out)
    }

    /// The value of one SQL expression over these rows. What it calls is run by `owner`.
    pub fn expression(
        &self,
        code: &Snippet,
        connection: &Connection,
        owner: Key,
        over: &Rowset,
        out: &mut Fragment,
    ) -> RowColumn {
        bind::expression(self, code, connection, owner, over, out)
    }

    pub(crate) fn definition(&self, index: usize) -> &Definition<'a> {
        &self.definitions[index]
    }

    /// The key of a definition, unless it is of a temporary table.
    pub(crate) fn key(&self, index: usize) -> Option<Key> {
        (index < self.declared).then(|| self.directory.key(index))
    }

    pub(crate) fn document(&self, id: DocumentId) -> Option<&'a Document> {
        self.documents.get(&id).copied()
    }

    pub(crate) fn temporaries(&self, name: &str) -> &[usize] {
        self.temporaries.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn table_type(&self, name: &ObjectName) -> Option<&'a CreateTable> {
        self.types.get(&fold(&name.name.text)).copied()
    }

    pub(crate) fn may_be_routine(&self, name: &str) -> bool {
        !self.routines.is_empty() && self.routines.contains(&fold(name))
    }

    pub(crate) fn is_transition(&self, name: &str) -> bool {
        self.transitions.contains(&fold(name))
    }

    pub(crate) fn is_triggered(&self, key: Key) -> bool {
        self.triggered.contains(&key)
    }

    /// What is behind any synonyms. A synonym that leads nowhere else is an object itself.
    pub(crate) fn behind_synonyms(
        &self,
        mut found: Resolved,
        kind: Kind,
        place: Place,
        out: &mut Fragment,
    ) -> Resolved {
        for remaining in (0..=MAX_SYNONYMS).rev() {
            let Some(index) = found.declaration else { break };
            let Definition { what: What::Synonym(target), connection, .. } = &self.definitions[index] else { break };
            if remaining == 0 {
                self.directory.define(index, out);
                return Resolved { declaration: None, ..found };
            }
            let behind = self.directory.resolve(connection, target, kind, place, out);
            found = Resolved { inferred: found.inferred || behind.inferred, ..behind };
        }
        found
    }
}
