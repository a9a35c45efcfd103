//! What programs learn of each other's tables. A program is read again when what it relied on has changed.

use std::collections::{BTreeMap, BTreeSet};

use lineal_model::{EdgeType, Evidence, Fragment, Key, Open, RowColumn, Str, fold};
use rustc_hash::{FxHashMap, FxHashSet};

/// The members that a table, a map or a cube is given.
#[derive(Clone, Default, PartialEq)]
pub struct Shape {
    pub name: Str,
    pub columns: Vec<RowColumn>,
    /// Whether it may have others.
    pub open: bool,
}

/// What one program found out, and what it asked.
#[derive(Default)]
pub struct Findings {
    pub shapes: BTreeMap<Key, Shape>,
    /// Columns that a table must have, since the code uses them.
    pub seen: FxHashSet<(Key, Str)>,
    /// Tables by their folder and name, which several librefs can lead to.
    pub paths: BTreeMap<(Str, Key), Evidence>,
    pub asked_shapes: FxHashSet<Key>,
    pub asked_seen: FxHashSet<Key>,
    pub asked_names: bool,
}

#[derive(Default)]
pub struct Knowledge {
    pub shapes: FxHashMap<Key, Shape>,
    pub seen: FxHashMap<Key, BTreeSet<Str>>,
    /// The tables that programs write, by folded name.
    written: FxHashMap<Str, BTreeSet<Key>>,
}

impl Knowledge {
    pub fn of<'a>(all: impl Iterator<Item = &'a Findings> + Clone) -> Self {
        let mut known = Self::default();
        let mut shapes: Vec<(&Key, &Shape)> = all.clone().flat_map(|findings| &findings.shapes).collect();
        // The program that creates a table gives the order of its columns.
        shapes.sort_by_key(|(_, shape)| shape.open);
        let mut listed = FxHashSet::default();
        for (&key, shape) in shapes {
            let whole = known.shapes.entry(key).or_default();
            whole.open |= shape.open;
            whole
                .columns
                .extend(shape.columns.iter().filter(|column| listed.insert((key, fold(&column.name)))).cloned());
            known.written.entry(fold(&shape.name)).or_default().insert(key);
        }
        for (key, name) in all.flat_map(|findings| &findings.seen) {
            known.seen.entry(*key).or_default().insert(name.clone());
        }
        known
    }

    /// Whether a program that was read with `earlier` would be told anything else now.
    pub fn has_news(&self, earlier: &Self, findings: &Findings) -> bool {
        findings.asked_shapes.iter().any(|key| self.shapes.get(key) != earlier.shapes.get(key))
            || findings.asked_seen.iter().any(|key| self.seen.get(key) != earlier.seen.get(key))
            || (findings.asked_names && self.written != earlier.written)
    }

    /// Maps and reports name a library as the server does, and programs by a libref. So a table that no program
    /// writes is guessed to be filled from the only one of its name that a program does write.
    pub fn guess_origin(&self, table: Key, name: &str, evidence: Evidence, out: &mut Fragment) {
        let namesakes = self.written.get(&fold(name)).filter(|all| all.len() == 1 && !self.shapes.contains_key(&table));
        for &origin in namesakes.into_iter().flatten() {
            out.feeds(origin, table, evidence.guessed(true));
            out.pass_through(Open::of(origin), table, evidence.guessed(true));
        }
    }

    /// Joins the tables that are one file under several librefs.
    pub fn equate<'a>(&self, all: impl Iterator<Item = &'a Findings>, out: &mut Fragment) {
        let paths: BTreeMap<_, _> = all.flat_map(|findings| &findings.paths).collect();
        let paths: Vec<_> = paths.into_iter().collect();
        for same in paths.chunk_by(|one, other| one.0.0 == other.0.0) {
            let mut keys = same.iter().map(|((_, key), _)| *key);
            let origin = keys.find(|key| self.shapes.contains_key(key)).unwrap_or(same[0].0.1);
            for &(&(_, key), &evidence) in same.iter().filter(|((_, key), _)| *key != origin) {
                out.link(origin, EdgeType::EquivalentTo, key, evidence);
                if self.shapes.contains_key(&origin) && !self.shapes.contains_key(&key) {
                    out.pass_through(Open::of(origin), key, evidence);
                }
            }
        }
    }
}
