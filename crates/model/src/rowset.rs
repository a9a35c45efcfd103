//! Rows in flight: what a query, a step or a component yields, told by where each column comes from.

use crate::fragment::Choice;
use crate::{Code, Evidence, Fragment, Key, Kind, Place, Role, Source, Str, same_name};

const UNKNOWN: Code =
    Code::warning("unknown-column", "Correct the name, or scan the current definition of its source.");
const AMBIGUOUS: Code = Code::warning("ambiguous-column", "Scan the DDL of those tables.");

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowColumn {
    /// Empty for an expression that has no name.
    pub name: Str,
    pub sources: Vec<Source>,
    pub data_type: Option<Str>,
    /// The expression that gives it.
    pub place: Option<Place>,
}

impl RowColumn {
    /// A column that is the member `key`, unchanged.
    pub fn of(name: &str, key: Key) -> Self {
        Self { name: name.into(), sources: vec![Source::identity(key)], ..Self::default() }
    }
}

/// Columns that nobody has listed. Any name that is asked for and not excepted is a member of each of `objects`;
/// there are several when they are branches of a union.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Open {
    /// Each with the kind of its members.
    pub objects: Vec<(Key, Kind)>,
    /// Names that were dropped or renamed away.
    pub except: Vec<Str>,
    pub inferred: bool,
}

impl Open {
    /// The unlisted columns of a table, view or file.
    pub fn of(object: Key) -> Self {
        Self { objects: vec![(object, Kind::Column)], ..Self::default() }
    }

    pub fn admits(&self, name: &str) -> bool {
        !self.except.iter().any(|dropped| same_name(dropped, name))
    }

    /// The sources of the column with this name, which now counts as seen.
    pub fn sources(&self, name: &str, out: &mut Fragment) -> Vec<Source> {
        let member = |&(object, kind): &(Key, Kind)| Source::identity(out.mention(object, kind, name).key);
        self.objects.iter().map(member).map(|source| source.guessed(self.inferred)).collect()
    }
}

/// A member that decides which rows there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Influence {
    pub key: Key,
    pub role: Role,
    pub inferred: bool,
    pub place: Option<Place>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rowset {
    pub columns: Vec<RowColumn>,
    /// There are several when they are sides of a join, and then a name could be of any.
    pub open: Vec<Open>,
    pub influences: Vec<Influence>,
    /// The objects that were read.
    pub reads: Vec<Key>,
}

impl Rowset {
    /// All of an object whose columns are unknown.
    pub fn unknown(object: Key) -> Self {
        Self { open: vec![Open::of(object)], reads: vec![object], ..Self::default() }
    }

    /// The position of a listed column. An exact match beats one that differs in letter case.
    pub fn position(&self, name: &str) -> Option<usize> {
        let exact = self.columns.iter().position(|column| column.name == name);
        exact.or_else(|| self.columns.iter().position(|column| same_name(&column.name, name)))
    }

    /// The column with this name, listed or not. `None` if there is none, or if it could be of several open sides.
    pub fn column(&self, name: &str, out: &mut Fragment) -> Option<RowColumn> {
        if let Some(position) = self.position(name) {
            return Some(self.columns[position].clone());
        }
        let mut sides = self.open.iter().filter(|open| open.admits(name));
        let side = sides.next().filter(|_| sides.next().is_none())?;
        Some(RowColumn { name: name.into(), sources: side.sources(name, out), ..RowColumn::default() })
    }

    /// Like [`Rowset::column`], for a name that `place` relies on: if it gives none, that is reported. Rows with no
    /// columns at all stand for a query that could not be read, which has had its diagnostic.
    pub fn required(&self, name: &str, place: Place, out: &mut Fragment) -> Option<RowColumn> {
        if let Some(found) = self.column(name, out) {
            return Some(found);
        }
        let sides: Vec<&Open> = self.open.iter().filter(|open| open.admits(name)).collect();
        if !sides.is_empty() {
            let sources = vec![out.one_of(&sides, name, place)];
            return Some(RowColumn { name: name.into(), sources, ..RowColumn::default() });
        }
        if !self.columns.is_empty() || !self.open.is_empty() {
            out.report(UNKNOWN.at(place, format!("What is read here has no column {name}.")));
        }
        None
    }

    /// Records that these sources decide the rows.
    pub fn influenced_by(&mut self, sources: &[Source], role: Role, place: Option<Place>) {
        let influence = |source: &Source| Influence { key: source.key, role, inferred: source.inferred, place };
        self.influences.extend(sources.iter().map(influence));
    }

    /// Takes on what decides the rows of `other` and what it read, as a join or a union with it does.
    pub fn inherit(&mut self, other: &Rowset) {
        self.influences.extend(&other.influences);
        self.influences.sort_unstable();
        self.influences.dedup();
        self.reads.extend(&other.reads);
        self.reads.sort_unstable();
        self.reads.dedup();
    }
}

impl Fragment {
    /// The source for a name that is a column of one of several open sides. A valid query has it on just one, so if
    /// the rest of the project shows which has such a column, the linker takes that one. Otherwise it drops the
    /// source's edges and reports the name.
    pub fn one_of(&mut self, sides: &[&Open], name: &str, place: Place) -> Source {
        let members = |side: &&Open| side.objects.iter().map(|&(object, kind)| object.child(kind, name)).collect();
        let sides: Vec<Vec<Key>> = sides.iter().map(members).collect();
        let key = Key::choice(sides.iter().flatten().copied());
        let diagnostic = AMBIGUOUS.at(place, format!("{name} could be a column of several tables that have no DDL."));
        self.choices.push(Choice { key, sides, diagnostic });
        Source::identity(key).guessed(true)
    }

    /// Writes the `DERIVES` edges from a column in flight to the member `target`.
    pub fn fill_member(&mut self, column: &RowColumn, target: Key, evidence: Evidence) {
        for &source in &column.sources {
            self.derives(source, target, evidence.at(column.place));
        }
    }

    /// Writes the `INFLUENCES` edges from rows in flight to the object or part `target`.
    pub fn fill_influences(&mut self, rows: &Rowset, target: Key, evidence: Evidence) {
        for influence in &rows.influences {
            let evidence = evidence.at(influence.place).guessed(influence.inferred);
            self.influences(influence.key, influence.role, target, evidence);
        }
    }

    /// Writes the `INFLUENCES` and `FEEDS` edges from rows in flight to the object `target`.
    pub fn fill_object(&mut self, rows: &Rowset, target: Key, evidence: Evidence) {
        self.fill_influences(rows, target, evidence);
        for &read in &rows.reads {
            self.feeds(read, target, evidence);
        }
    }
}
