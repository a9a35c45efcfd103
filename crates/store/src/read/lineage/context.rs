//! What holds, makes and runs the elements of answers, kept from one answer to the next.
//!
//! An answer with 15,000 columns also needs their tables, the statements that fill those, and their procedures: twice
//! as many elements again. They are few beside a project's members, and every answer needs some of the same.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::Wants;
use crate::read::Node;
use crate::read::node::Link;

/// Past this many elements, all are forgotten.
const CAPACITY: usize = 300_000;

/// An element, with its incoming `RUNS` and `LINKS_TO`.
pub(super) type Called = (Arc<Node>, Vec<Link>);

/// It must be used for one revision of one project only. Like any read, what it gives counts only if that revision
/// still stands afterwards.
#[derive(Default)]
pub struct ContextCache(RwLock<FxHashMap<(i64, bool, bool), Called>>);

impl ContextCache {
    pub(super) fn get(&self, key: i64, wants: Wants) -> Option<Called> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(&(key, wants.facts, wants.evidence)).cloned()
    }

    pub(super) fn keep(&self, found: &[Called], wants: Wants) {
        let mut kept = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if kept.len() + found.len() > CAPACITY {
            kept.clear();
        }
        kept.extend(found.iter().take(CAPACITY).map(|one| ((one.0.key, wants.facts, wants.evidence), one.clone())));
    }
}
