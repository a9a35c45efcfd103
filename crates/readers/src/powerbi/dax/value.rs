//! What a DAX expression depends on.

use lineal_model::{Evidence, Fragment, Influence, Key, Place, Role, Source, Str, same_name};

/// A value, or a table when it has columns.
#[derive(Clone, Default)]
pub struct Value {
    /// The columns and measures whose values are used, each with the expression that uses it.
    pub sources: Vec<(Source, Place)>,
    /// Those that only choose rows.
    pub filters: Vec<Influence>,
    /// The tables that are read.
    pub reads: Vec<Key>,
    pub columns: Vec<Column>,
    /// Whether each row is a row of a model's table, so that counting them uses no column.
    pub is_whole: bool,
}

#[derive(Clone)]
pub struct Column {
    /// The model's table that it is a column of. One that an expression adds has none.
    pub table: Option<Str>,
    pub name: Str,
    pub sources: Vec<(Source, Place)>,
}

impl Column {
    pub fn is(&self, table: Option<&str>, name: &str) -> bool {
        same_name(&self.name, name)
            && table.is_none_or(|table| self.table.as_ref().is_some_and(|own| same_name(own, table)))
    }
}

/// Adds sources, keeping one place for each.
pub fn unite(own: &mut Vec<(Source, Place)>, more: &[(Source, Place)]) {
    own.extend(more);
    own.sort_unstable();
    own.dedup_by_key(|(source, _)| *source);
}

impl Value {
    /// The sources of a value. A table of one column stands for that column's value.
    pub fn scalar(&self) -> &[(Source, Place)] {
        match &self.columns[..] {
            [only] if !self.is_whole => &only.sources,
            _ => &self.sources,
        }
    }

    /// Takes on the filters of `other` and what it read.
    pub fn inherit(&mut self, other: &Value) {
        self.filters.extend(&other.filters);
        self.filters.sort_unstable();
        self.filters.dedup_by_key(|filter| (filter.key, filter.role));
        self.reads.extend(&other.reads);
        self.reads.sort_unstable();
        self.reads.dedup();
    }

    /// Uses the value of `other`.
    pub fn add(&mut self, other: &Value, role: Role) {
        self.add_sources(other.scalar(), role);
        self.inherit(other);
    }

    pub fn add_sources(&mut self, sources: &[(Source, Place)], role: Role) {
        unite(
            &mut self.sources,
            &sources.iter().map(|&(source, place)| (source.through(role), place)).collect::<Vec<_>>(),
        );
    }

    /// Lets `other`, a condition or a table of values, choose the rows.
    pub fn decided_by(&mut self, other: &Value, role: Role) {
        let columns = other.columns.iter().filter(|_| !other.is_whole).flat_map(|column| &column.sources);
        let influence = |&(source, place): &(Source, Place)| Influence {
            key: source.key,
            role,
            inferred: source.inferred,
            place: Some(place),
        };
        self.filters.extend(other.sources.iter().chain(columns).map(influence));
        self.inherit(other);
    }

    /// Writes the edges into the measure, column or field `member` of the object `holder`.
    pub fn fill(&self, member: Key, holder: Key, evidence: Evidence, out: &mut Fragment) {
        self.scalar().iter().for_each(|&(source, place)| out.derives(source, member, evidence.at(place)));
        self.fill_rows(member, holder, evidence, out);
    }

    /// Writes what chooses the rows into `target`, and what is read into the object `holder`.
    pub fn fill_rows(&self, target: Key, holder: Key, evidence: Evidence, out: &mut Fragment) {
        for filter in &self.filters {
            out.influences(filter.key, filter.role, target, evidence.at(filter.place).guessed(filter.inferred));
        }
        self.reads.iter().for_each(|&read| out.feeds(read, holder, evidence));
    }
}
