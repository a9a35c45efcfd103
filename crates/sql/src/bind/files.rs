//! Loads from data files, and exports to them.

use std::sync::Arc;

use lineal_model::{Key, Name, Open};

use super::Binder;
use super::rel::{Column, Rel};
use super::scope::Scope;
use super::tables::{Home, Table};
use super::value::Value;
use super::write::Mode;
use crate::syntax::{Expr, Ident, ObjectRef, Query};

impl Binder<'_> {
    /// `BULK INSERT` and `COPY`. Nothing says what the file calls its columns, so they are named as those they fill.
    pub(super) fn load(&mut self, object: &ObjectRef, columns: &[Ident], path: &Expr) {
        let (files, table) = (self.files(path), self.table(object));
        self.effects.reads.extend(&files);
        let objects = files.iter().flat_map(|&file| Open::of(file).objects).collect();
        let open = Open { objects, inferred: true, ..Open::default() };
        let filled: Vec<(&Name, _)> = match columns {
            [] => table.rel.columns().iter().filter(|one| !one.automatic).map(|one| (one.name(), path.span)).collect(),
            // MySQL can send a field to a variable.
            _ => {
                columns.iter().filter(|one| !one.name.text.starts_with('@')).map(|one| (&one.name, one.span)).collect()
            }
        };
        let column = |(name, span): (&Name, _)| {
            Column::new(name.clone(), Value::of(&open.sources(&name.text, self.out)), self.place(span))
        };
        let rows = filled.into_iter().map(column).collect();
        self.write_range(&table.range(), rows, Mode::Add);
    }

    pub(super) fn unload(&mut self, query: &Query, path: &Expr) {
        let rows = self.query(query, &Scope::default());
        for key in self.files(path) {
            let home = Home::Stored { key, definition: None, inferred: false };
            self.write(
                &Table { home, name: Default::default(), rel: Arc::new(Rel::open(Open::of(key))) },
                rows.clone(),
                Mode::Add,
            );
        }
    }

    fn files(&mut self, path: &Expr) -> Vec<Key> {
        let value = self.value(path, &Scope::default());
        match value.texts.known() {
            [] => self.data_file("", path.span).into_iter().collect(),
            paths => paths.iter().filter_map(|one| self.data_file(one, path.span)).collect(),
        }
    }
}
