//! What variables and temporary tables hold at one point of the code.
//!
//! Every change is kept on a trail, so that a branch can be run, undone and merged with the others in time that
//! depends only on what it changed.

use std::rc::Rc;
use std::sync::Arc;

use lineal_model::{Name, Str};
use rustc_hash::FxHashMap;

use super::rel::Rel;
use super::temporary_views::TemporaryView;
use super::value::{Effects, Value};
use crate::syntax::Expr;

/// The scope of temporary tables.
pub const TABLES: u32 = 0;
/// The scope of variables that belong to the session.
pub const SESSION: u32 = 1;
/// The scope of the outermost code.
pub const ROOT: u32 = 2;

/// A scope and a folded name.
pub type SlotKey = (u32, Str);

/// A variable, an open cursor or a temporary table. The last two have their rows as the fields of `value`.
#[derive(Clone, Default)]
pub struct Slot {
    pub value: Value,
    pub effects: Rc<Effects>,
    /// The scope whose code made it.
    pub born: u32,
    pub is_table: bool,
    pub declared: Option<Str>,
    /// The fields that a record was declared with.
    pub layout: Option<Arc<Rel>>,
    /// The computed columns of a temporary table.
    pub computed: Rc<[(Name, Expr)]>,
    /// Set for a temporary view whose rows can change.
    pub view: Option<Rc<TemporaryView>>,
}

impl Slot {
    pub fn of(value: Value, effects: Rc<Effects>) -> Self {
        Self { value, effects, ..Self::default() }
    }

    pub fn rows(rel: Rel, effects: Rc<Effects>, born: u32) -> Self {
        Self { born, is_table: true, ..Self::of(Value { fields: Some(Arc::new(rel)), ..Value::default() }, effects) }
    }

    fn merge(&mut self, other: &Slot) {
        match (self.value.fields.as_mut().zip(other.value.fields.as_ref()), self.is_table) {
            (Some((own, their)), true) if Arc::ptr_eq(own, their) => {}
            (Some((own, their)), true) => Arc::make_mut(own).merge_by_name(their),
            _ => self.value.merge(&other.value),
        }
        self.value.tidy();
        self.born = self.born.min(other.born);
        if !Rc::ptr_eq(&self.effects, &other.effects) {
            Effects::include(&mut self.effects, &other.effects);
        }
    }

    fn size(&self) -> usize {
        self.value.size() + self.effects.size().min(1) + self.value.texts.known().len().min(1)
    }
}

/// The slots that some code has changed, as it left them.
pub type Changes = FxHashMap<SlotKey, Option<Rc<Slot>>>;

#[derive(Default)]
pub struct State {
    slots: FxHashMap<SlotKey, Rc<Slot>>,
    /// What each change replaced.
    trail: Vec<(SlotKey, Option<Rc<Slot>>)>,
    scopes: u32,
}

impl State {
    /// A scope that is greater than all before it.
    pub fn new_scope(&mut self) -> u32 {
        self.scopes += 1;
        ROOT + self.scopes
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn get(&self, key: &SlotKey) -> Option<&Rc<Slot>> {
        self.slots.get(key)
    }

    pub fn set(&mut self, key: SlotKey, slot: impl Into<Rc<Slot>>) {
        self.put(key, Some(slot.into()));
    }

    pub fn put(&mut self, key: SlotKey, slot: Option<Rc<Slot>>) {
        let old = self.replace(key.clone(), slot);
        self.trail.push((key, old));
    }

    fn replace(&mut self, key: SlotKey, slot: Option<Rc<Slot>>) -> Option<Rc<Slot>> {
        match slot {
            Some(slot) => self.slots.insert(key, slot),
            None => self.slots.remove(&key),
        }
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn changes(&self, mark: usize) -> Changes {
        self.trail[mark.min(self.mark())..].iter().map(|(key, _)| (key.clone(), self.get(key).cloned())).collect()
    }

    /// Undoes what has changed since the mark, and returns it.
    pub fn rewind(&mut self, mark: usize) -> Changes {
        let changes = self.changes(mark);
        for (key, old) in self.trail.split_off(mark.min(self.mark())).into_iter().rev() {
            self.replace(key, old);
        }
        changes
    }

    /// Lets each slot hold whatever it has held since the mark, as it may when an error cuts the code short.
    pub fn widen(&mut self, mark: usize) {
        let mut widened: FxHashMap<SlotKey, Slot> = FxHashMap::default();
        for (key, old) in &self.trail[mark.min(self.mark())..] {
            let Some(old) = old else { continue };
            widened.entry(key.clone()).or_insert_with(|| Slot::clone(self.get(key).unwrap_or(old))).merge(old);
        }
        widened.into_iter().for_each(|(key, slot)| self.set(key, slot));
    }

    /// Moves to the state after any one of these changes. Returns whether some slot gained a source.
    pub fn join(&mut self, alternatives: Vec<Changes>) -> bool {
        let total = alternatives.len();
        let mut outcomes: FxHashMap<SlotKey, Vec<Option<Rc<Slot>>>> = FxHashMap::default();
        for (key, slot) in alternatives.into_iter().flatten() {
            outcomes.entry(key).or_default().push(slot);
        }
        let mut grew = false;
        for (key, mut slots) in outcomes {
            let before = self.get(&key).cloned();
            if slots.len() < total {
                slots.push(before.clone());
            }
            let joined = slots.into_iter().flatten().reduce(|mut joined, slot| {
                if !Rc::ptr_eq(&joined, &slot) {
                    Rc::make_mut(&mut joined).merge(&slot);
                }
                joined
            });
            let size = |slot: &Option<Rc<Slot>>| slot.as_ref().map_or(0, |slot| slot.size());
            grew |= size(&joined) > size(&before);
            self.put(key, joined);
        }
        grew
    }
}
