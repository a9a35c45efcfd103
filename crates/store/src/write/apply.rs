//! Writes a plan in batches, in an order that may be cut short anywhere.
//!
//! Two things hold between any two batches, and let the next plan finish the work, even for another graph:
//! a unit that has a digest is stored exactly as the digest says, and every element hangs from its parent.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use lineal_model::Edge;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::layout::{Layout, kinds};
use super::{Lease, Plan};
use crate::Result;

/// How many nodes' ids are looked up at once.
const KEYS_AT_ONCE: usize = 20_000;

/// The id of each element's node, by key. Finding a node by it takes no index and no lock. Neo4j gives the id of a
/// deleted node to another, so these hold only within one write: after its deletions, and while its lease does.
type NodeIds = FxHashMap<i64, i64>;

/// The rows that a plan comes to, by position in the graph where they are to be written.
struct Work<'a> {
    /// Keys, children before their parents.
    deleted: Vec<i64>,
    updated: Vec<u32>,
    /// Parents before their children, and siblings together.
    created: Vec<u32>,
    edges: Vec<&'a Edge>,
    /// The object and the `via` of each `WRITES` edge.
    writes: Vec<(u32, u32)>,
}

impl<'a> Work<'a> {
    /// `stored` has the length of the id of each element in a stale unit, by key.
    fn new(plan: &'a Plan, mut stored: FxHashMap<i64, i64>) -> Self {
        let Plan { layout, fresh, .. } = plan;
        let units: FxHashSet<u32> = fresh.iter().map(|&(unit, _)| unit).collect();
        let is_fresh = |index: u32| units.contains(&layout.seat(index).unit);
        let elements = (0..layout.keys.len() as u32).filter(|&index| is_fresh(index));
        let (updated, mut created): (Vec<u32>, Vec<u32>) =
            elements.partition(|&index| stored.remove(&layout.key(index)).is_some());
        created.sort_by_key(|&index| layout.seat(index).depth);
        let mut deleted: Vec<(i64, i64)> = stored.into_iter().collect();
        deleted.sort_unstable_by_key(|&(_, length)| Reverse(length));
        let edges: Vec<&Edge> = layout.graph.edges.iter().filter(|edge| is_fresh(edge.to)).collect();
        let mut writes: Vec<(u32, u32)> = edges.iter().filter_map(|edge| layout.writes(edge)).collect();
        writes.sort_unstable();
        writes.dedup();
        Self { deleted: deleted.into_iter().map(|(key, _)| key).collect(), updated, created, edges, writes }
    }

    /// The keys of the elements that are stored already, and that a new element or edge is to hang from.
    fn anchors(&self, layout: &Layout) -> Vec<i64> {
        let mut met = vec![false; layout.keys.len()];
        self.created.iter().for_each(|&index| met[index as usize] = true);
        let parents = self.created.iter().filter_map(|&index| layout.graph.element(index).parent);
        let ends = self.edges.iter().map(|edge| (edge.to, edge.from)).chain(self.writes.iter().copied());
        let all = parents.chain(ends.flat_map(<[u32; 2]>::from));
        all.filter(|&index| !std::mem::replace(&mut met[index as usize], true)).map(|index| layout.key(index)).collect()
    }

    fn rows(&self) -> usize {
        self.deleted.len() + self.updated.len() + self.created.len() + self.edges.len() + self.writes.len()
    }
}

/// Rows that share an element, such as a parent, go together so that it is looked up once: `[node id, rows]`.
fn grouped<T>(batch: &[T], node: impl Fn(&T) -> Option<i64>, row: impl Fn(&T) -> Value) -> Value {
    let group = |group: &[T]| Value::Array(vec![node(&group[0]).into(), group.iter().map(&row).collect()]);
    batch.chunk_by(|a, b| node(a) == node(b)).map(group).collect()
}

impl Lease {
    /// Makes the stored graph and diagnostics those of the plan. `progress` is told after each batch how many rows
    /// are written, and of how many.
    pub async fn apply(&self, plan: &Plan, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<()> {
        let layout = &plan.layout;
        let work = Work::new(plan, self.contents(&plan.stale).await?);
        let (done, total) = (AtomicUsize::new(0), plan.stale.len() + work.rows() + plan.fresh.len());
        let written = &|rows| progress(done.fetch_add(rows, Ordering::Relaxed) + rows, total);

        let no_digest = |batch: &[i64]| batch.iter().map(|key| json!([key, null])).collect();
        self.write_rows(cypher!("write/unit-digests"), &plan.stale, no_digest, written).await?;
        for batch in work.deleted.chunks(self.rows_per_write) {
            self.write_rows(cypher!("write/elements-delete"), batch, |batch| json!(batch), written).await?;
        }
        // One batch at a time: each deletes edges, and so locks nodes that another may hold.
        for batch in work.updated.chunks(self.rows_per_write) {
            let rows = |batch: &[u32]| batch.iter().map(|&index| layout.element_row(index)).collect();
            self.write_rows(cypher!("write/elements-update"), batch, rows, written).await?;
        }
        let mut ids = self.node_ids(&work.anchors(layout)).await?;
        for generation in work.created.chunk_by(|&a, &b| layout.seat(a).depth == layout.seat(b).depth) {
            let parent = |&index: &u32| ids.get(&layout.key(layout.graph.element(index).parent?)).copied();
            let rows = |batch: &[u32]| grouped(batch, parent, |&index| layout.element_row(index));
            let created = self.write_rows(cypher!("write/elements-create"), generation, rows, written).await?;
            ids.extend(created);
        }
        let node = |index: u32| ids.get(&layout.key(index)).copied();
        let rows =
            |batch: &[&Edge]| grouped(batch, |edge| node(edge.to), |edge| layout.edge_row(edge, node(edge.from)));
        self.write_rows(cypher!("write/edges-create"), &work.edges, rows, written).await?;
        let rows = |batch: &[(u32, u32)]| {
            grouped(batch, |&(object, _)| node(object), |&(_, via)| json!([node(via), "WRITES"]))
        };
        self.write_rows(cypher!("write/edges-create"), &work.writes, rows, written).await?;
        let digests = |batch: &[(u32, i64)]| batch.iter().map(|&(unit, sum)| json!([layout.key(unit), sum])).collect();
        self.write_rows(cypher!("write/unit-digests"), &plan.fresh, digests, written).await?;
        self.write_overview(layout).await?;
        self.write_diagnostics(layout).await
    }

    async fn node_ids(&self, keys: &[i64]) -> Result<NodeIds> {
        let mut ids = NodeIds::default();
        for keys in keys.chunks(KEYS_AT_ONCE) {
            let found: Vec<Vec<(i64, i64)>> =
                self.store().write(cypher!("write/node-ids"), json!({"keys": keys})).await?;
            ids.extend(found.into_iter().flatten());
        }
        Ok(ids)
    }

    /// The length of the id of each element in these units, by key.
    async fn contents(&self, units: &[i64]) -> Result<FxHashMap<i64, i64>> {
        let mut contents = FxHashMap::default();
        for keys in units.chunks(1_000) {
            let found: Vec<Vec<(i64, i64)>> =
                self.store().write(cypher!("write/unit-contents"), json!({"keys": keys})).await?;
            contents.extend(found.into_iter().flatten());
        }
        Ok(contents)
    }

    async fn write_diagnostics(&self, layout: &Layout) -> Result<()> {
        let stored = self.store().write::<i64>(cypher!("write/diagnostic-keys"), json!({"project": self.project()}));
        let mut stored: FxHashSet<i64> = stored.await?.into_iter().collect();
        let keyed = layout.graph.diagnostics.iter().map(|finding| (layout.diagnostic_key(finding), finding));
        let created: Vec<_> = keyed.filter(|(key, _)| !stored.remove(key)).collect();
        let deleted: Vec<i64> = stored.into_iter().collect();
        self.write_rows(cypher!("write/diagnostics-delete"), &deleted, |batch| json!(batch), &drop).await?;
        self.write_rows(cypher!("write/diagnostics-create"), &created, |batch| json!(batch), &drop).await?;
        Ok(())
    }

    /// Gives the key and the node id of each element that the statement creates.
    async fn write_rows<T: Sync>(
        &self,
        statement: &str,
        items: &[T],
        rows: impl Fn(&[T]) -> Value + Sync,
        written: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<(i64, i64)>> {
        let parameters = |batch: &[T]| {
            let mut parameters = Value::from_iter([("rows", rows(batch))]);
            if statement.contains("$kinds") {
                parameters["kinds"] = kinds();
            }
            (batch.len(), parameters)
        };
        self.run_batches(statement, &mut items.chunks(self.rows_per_write).map(parameters), written).await
    }
}
