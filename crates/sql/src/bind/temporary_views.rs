//! Temporary views, which show what the temporary tables beneath them hold when they are read.

use std::rc::Rc;

use lineal_model::{ObjectName, Place};
use rustc_hash::FxHashSet;

use super::scope::Scope;
use super::state::{Slot, SlotKey};
use super::tables::Home;
use super::{Binder, deeper};
use crate::syntax::CreateView;

pub struct TemporaryView {
    name: ObjectName,
    create: CreateView,
    /// The code that the spans of `create` are in.
    code: Place,
    /// The temporary tables and views that its rows were worked out from, as they were then.
    inputs: Vec<(SlotKey, Rc<Slot>)>,
}

impl Binder<'_> {
    pub(super) fn create_temporary_view(&mut self, name: &ObjectName, create: &CreateView) {
        let (key, named) = (self.temporary_key(name), self.frame.statement.tables.len());
        let rows = self.query(&create.query, &Scope::default());
        let rows = self.renamed(rows, &create.columns);
        let inputs = self.frame.statement.tables.drain(named..).filter_map(|table| match table.home {
            Home::Temporary(key) => self.state.get(&key).cloned().map(|slot| (key, slot)),
            Home::Stored { .. } | Home::Unknown => None,
        });
        let inputs: Vec<_> = inputs.collect();
        self.create_temporary(name, rows, Rc::default());
        // One that replaces a view which it reads has taken that view's rows for good.
        let can_change = !inputs.is_empty() && inputs.iter().all(|(input, _)| *input != key);
        if let Some(slot) = self.state.get(&key).filter(|_| can_change) {
            let (name, create, code) = (name.clone(), create.clone(), self.frame.code.whole());
            let view = Some(Rc::new(TemporaryView { name, create, code, inputs }));
            self.state.set(key, Slot { view, ..Slot::clone(slot) });
        }
    }

    /// Works out a view's rows again, as part of the current statement, if anything beneath it has changed.
    pub(super) fn refresh_view(&mut self, key: &SlotKey, checked: &mut FxHashSet<SlotKey>) {
        let view = self.state.get(key).and_then(|slot| slot.view.clone());
        let Some(view) = view.filter(|view| view.code == self.frame.code.whole()) else { return };
        if self.refreshing || !checked.insert(key.clone()) {
            return;
        }
        let is_changed = |binder: &Self| {
            view.inputs.iter().any(|(key, then)| binder.state.get(key).is_some_and(|now| !Rc::ptr_eq(now, then)))
        };
        view.inputs.iter().for_each(|(input, _)| deeper(|| self.refresh_view(input, checked)));
        if is_changed(self) {
            let ctes = std::mem::take(&mut self.ctes);
            self.refreshing = true;
            self.capture(|binder| binder.create_temporary_view(&view.name, &view.create));
            (self.ctes, self.refreshing) = (ctes, false);
        }
    }
}
