//! The right answers, worked out from the generator's own tables and never by lineal's code.

use std::collections::BTreeSet;

use super::{Estate, Field};

/// `start`, and all that `next` leads to from it.
fn closure<T: Copy + Ord, I: IntoIterator<Item = T>>(start: T, next: impl Fn(T) -> I) -> BTreeSet<T> {
    let (mut reached, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(one) = pending.pop() {
        pending.extend(next(one).into_iter().filter(|&other| reached.insert(other)));
    }
    reached
}

/// An estate's edges, turned round.
pub struct Readers<'a> {
    estate: &'a Estate,
    of_tables: Vec<Vec<usize>>,
    of_columns: Vec<Vec<Vec<Field>>>,
}

impl Estate {
    /// The columns that decide a table's rows.
    pub fn join_keys(&self, table: usize) -> impl Iterator<Item = Field> {
        let parents = &self.tables[table].parents;
        parents.iter().filter(|_| parents.len() > 1).map(|&table| Field { table, column: 0 })
    }

    /// How many `DERIVES`, `INFLUENCES` and `FEEDS` edges there are.
    pub fn edge_count(&self) -> usize {
        let of_tables = self.loaded().map(|table| self.tables[table].parents.len() + self.join_keys(table).count());
        of_tables.chain(self.fields().map(|field| self.column(field).sources.len())).sum()
    }

    /// The column and all that its value comes from.
    pub fn upstream(&self, field: Field) -> BTreeSet<Field> {
        closure(field, |one| self.column(one).sources.iter().copied())
    }

    /// The table and all that it loads from.
    pub fn tables_upstream(&self, table: usize) -> BTreeSet<usize> {
        closure(table, |one| self.tables[one].parents.iter().copied())
    }

    pub fn readers(&self) -> Readers<'_> {
        let mut of_tables = vec![Vec::new(); self.tables.len()];
        let mut of_columns: Vec<_> = self.tables.iter().map(|table| vec![Vec::new(); table.columns.len()]).collect();
        for table in self.loaded() {
            self.tables[table].parents.iter().for_each(|&parent| of_tables[parent].push(table));
        }
        for field in self.fields() {
            self.column(field).sources.iter().for_each(|source| of_columns[source.table][source.column].push(field));
        }
        Readers { estate: self, of_tables, of_columns }
    }
}

impl Readers<'_> {
    /// The tables that load from this one.
    pub fn of_table(&self, table: usize) -> &[usize] {
        &self.of_tables[table]
    }

    /// The column and all that its value goes to. With `rows`, also every column of each table whose rows it decides.
    pub fn impact(&self, field: Field, rows: bool) -> BTreeSet<Field> {
        let estate = self.estate;
        closure(field, |one| {
            let joining = if rows && one.column == 0 { self.of_table(one.table) } else { &[] };
            let decided = joining.iter().filter(|&&table| estate.join_keys(table).next().is_some());
            self.of_columns[one.table][one.column]
                .iter()
                .copied()
                .chain(decided.flat_map(|&table| estate.fields_of(table)))
        })
    }

    /// The table and all that loads from it.
    pub fn table_impact(&self, table: usize) -> BTreeSet<usize> {
        closure(table, |one| self.of_table(one).iter().copied())
    }
}
