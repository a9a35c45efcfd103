//! Macro variables: their scopes, and what becomes of them on the two sides of an `%IF` that cannot be decided.

use std::collections::BTreeMap;

use lineal_model::{Mappings, Str, fold};
use rustc_hash::FxHashMap;

use super::{DOUBT, UNKNOWN, UNKNOWN_END, unknown};
use crate::sas::tokens::{among, is_word};

/// SAS's own limit on the length of a value.
pub const VALUE_LIMIT: usize = 65_534;

/// Values by the depth of their scope and their name.
type Changes = BTreeMap<(usize, Str), Option<String>>;

pub struct Variables<'a> {
    mappings: &'a Mappings,
    /// The global scope first.
    scopes: Vec<FxHashMap<Str, String>>,
    /// For each open side of an `%IF`, what the variables that it set held before.
    sides: Vec<Changes>,
}

impl<'a> Variables<'a> {
    pub fn new(mappings: &'a Mappings) -> Self {
        Self { mappings, scopes: vec![FxHashMap::default()], sides: Vec::new() }
    }

    pub fn enter(&mut self) {
        self.scopes.push(FxHashMap::default());
    }

    pub fn leave(&mut self) {
        self.scopes.pop();
    }

    /// A mapping supplies what the code leaves unknown.
    pub fn get(&self, name: &str) -> Option<&str> {
        let name = fold(name);
        let own = self.scopes.iter().rev().find_map(|scope| scope.get(&name)).map(String::as_str);
        own.filter(|value| !value.contains(UNKNOWN)).or_else(|| self.mappings.value(&name)).or(own)
    }

    fn store(&mut self, depth: usize, name: Str, value: Option<String>) {
        let Some(scope) = self.scopes.get_mut(depth) else { return };
        let before = match value {
            Some(value) if value.len() > VALUE_LIMIT => scope.insert(name.clone(), unknown(&name)),
            Some(value) => scope.insert(name.clone(), value),
            None => scope.remove(&name),
        };
        if let Some(side) = self.sides.last_mut() {
            side.entry((depth, name)).or_insert(before);
        }
    }

    /// Sets the nearest variable of this name, or else a new one: a global one if `global`, else the running macro's.
    pub fn set(&mut self, name: &str, value: String, global: bool) {
        let name = fold(name);
        // Every step sets these, whatever the program put there.
        if !among("sqlrc sqlobs sysrc syserr syscc", &name) {
            let holder = self.scopes.iter().rposition(|scope| scope.contains_key(&name));
            self.store(holder.unwrap_or(if global { 0 } else { self.scopes.len() - 1 }), name, Some(value));
        }
    }

    /// Adds a variable to the global scope or the running macro's, unless it is there.
    pub fn declare(&mut self, name: &str, value: String, global: bool) {
        let (depth, name) = (if global { 0 } else { self.scopes.len() - 1 }, fold(name));
        if !self.scopes[depth].contains_key(&name) {
            self.store(depth, name, Some(value));
        }
    }

    pub fn open_side(&mut self) {
        self.sides.push(Changes::new());
    }

    /// Undoes what the side set, and returns it.
    pub fn close_side(&mut self) -> Changes {
        let mut changes = self.sides.pop().unwrap_or_default();
        changes.retain(|(depth, name), held| {
            let Some(scope) = self.scopes.get_mut(*depth) else { return false };
            *held = match held.take() {
                Some(before) => scope.insert(name.clone(), before),
                None => scope.remove(name),
            };
            true
        });
        changes
    }

    /// Where the two sides leave different values, the more telling one stays, in doubt.
    pub fn merge(&mut self, one: Changes, other: Changes) {
        let names: std::collections::BTreeSet<_> = one.keys().chain(other.keys()).cloned().collect();
        for key in names {
            let before = self.scopes[key.0].get(&key.1).cloned();
            let [first, second] = [&one, &other].map(|side| side.get(&key).unwrap_or(&before).clone());
            let value = if first == second {
                first
            } else {
                let values = [first, second].into_iter().flatten();
                let best = values.min_by_key(|value| (value.contains(UNKNOWN), value.is_empty()));
                best.map(|value| format!("{}{DOUBT}", value.trim_end_matches(DOUBT)))
            };
            self.store(key.0, key.1, value);
        }
    }

    /// The value of a run such as `&&name&i..`, which is scanned again for as long as `&&` leaves an `&`.
    pub fn resolve(&self, reference: &str) -> String {
        let (mut text, mut doubt) = (reference.to_owned(), false);
        for _ in 0..8 {
            let (mut next, mut rest, mut again) = (String::new(), text.as_str(), false);
            while let Some((before, after)) = rest.split_once('&').filter(|_| next.len() <= VALUE_LIMIT) {
                next.push_str(before);
                let length = after.find(|one| !is_word(one) && one != UNKNOWN && one != UNKNOWN_END);
                let (name, tail) = after.split_at(length.unwrap_or(after.len()));
                if name.is_empty() {
                    next.push('&');
                    again |= tail.starts_with('&');
                    rest = tail.strip_prefix('&').unwrap_or(tail);
                    continue;
                }
                match self.get(name) {
                    Some(value) => {
                        doubt |= value.contains(DOUBT);
                        next.extend(value.split(DOUBT));
                    }
                    None => next.push_str(&unknown(&name.replace([UNKNOWN, UNKNOWN_END], ""))),
                }
                rest = tail.strip_prefix('.').unwrap_or(tail);
            }
            next.push_str(rest);
            text = next;
            if !again {
                break;
            }
        }
        text.extend(doubt.then_some(DOUBT));
        text
    }
}
