//! Finds the difference between a graph and what is stored, reading back only systems and objects.

use std::sync::Arc;

use lineal_model::{Graph, Level, Str};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Lease;
use super::layout::Layout;
use crate::Result;

/// What a run changed. A system counts as an object here.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Changes {
    pub documents_written: usize,
    pub documents_removed: usize,
    pub objects_added: usize,
    pub objects_changed: usize,
    pub objects_removed: usize,
}

/// What a plan does to the objects that one scan defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shrinkage {
    pub before: usize,
    pub after: usize,
    /// Those of `before` that no scan will define.
    pub lost: usize,
}

struct StoredUnit {
    key: i64,
    /// Absent while the unit is being written.
    digest: Option<i64>,
    /// The scan that defines it, if it is an object.
    scan: Option<Str>,
}

/// The units that differ. It holds only while the lease that made it does, and until something is written.
pub struct Plan {
    pub(super) layout: Layout,
    stored: Vec<StoredUnit>,
    /// Units that are new or changed, with their digests.
    pub(super) fresh: Vec<(u32, i64)>,
    /// The keys of stored units that change or go.
    pub(super) stale: Vec<i64>,
    pub changes: Changes,
}

impl Lease {
    pub async fn plan(&self, graph: Arc<Graph>) -> Result<Plan> {
        let project = self.project().to_owned();
        let rows: Vec<Vec<_>> = self.store().write(cypher!("write/units"), json!({"project": project})).await?;
        let stored = rows.into_iter().flatten().map(|(key, digest, scan)| StoredUnit { key, digest, scan }).collect();
        let planned = tokio::task::spawn_blocking(move || Plan::new(Layout::new(&project, graph), stored)).await;
        Ok(planned.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic())))
    }
}

impl Plan {
    fn new(layout: Layout, stored: Vec<StoredUnit>) -> Self {
        let mut unmatched: FxHashMap<i64, Option<i64>> = stored.iter().map(|unit| (unit.key, unit.digest)).collect();
        let (mut fresh, mut stale) = (Vec::new(), Vec::new());
        for (unit, digest) in layout.digests() {
            let old = unmatched.remove(&layout.key(unit));
            if old != Some(Some(digest)) {
                fresh.push((unit, digest));
                stale.extend(old.map(|_| layout.key(unit)));
            }
        }
        let changes = Changes {
            objects_added: fresh.len() - stale.len(),
            objects_changed: stale.len(),
            objects_removed: unmatched.len(),
            ..Changes::default()
        };
        stale.extend(unmatched.into_keys());
        Self { layout, stored, fresh, stale, changes }
    }

    pub fn graph(&self) -> &Graph {
        &self.layout.graph
    }

    pub fn shrinkage(&self, scan: &str) -> Shrinkage {
        let graph = self.graph();
        let (mut defined, mut after) = (FxHashSet::default(), 0);
        for (element, &key) in graph.elements.iter().zip(&self.layout.keys) {
            if element.kind.level() == Level::Object && !element.external {
                defined.insert(key);
                after +=
                    usize::from(element.location.is_some_and(|at| graph.documents[at.document as usize].scan == scan));
            }
        }
        let before = self.stored.iter().filter(|unit| unit.scan.as_deref() == Some(scan));
        Shrinkage {
            before: before.clone().count(),
            after,
            lost: before.filter(|unit| !defined.contains(&unit.key)).count(),
        }
    }
}
