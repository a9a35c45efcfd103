//! The flows between a project's systems. Counting them takes every edge between objects, so it is done at each write.

use std::collections::BTreeMap;

use lineal_model::{EdgeType, Level};
use serde_json::json;

use super::Lease;
use super::layout::Layout;
use crate::Result;

/// The keys of two innermost systems, the type of the edges between them, the key of the system whose process makes
/// those, and their number.
pub(crate) type CountRow = (i64, i64, EdgeType, Option<i64>, u32);

fn count(layout: &Layout) -> Vec<CountRow> {
    use EdgeType::{EquivalentTo, Feeds, LinksTo, Runs};
    let graph = &layout.graph;
    let system = |index: u32| Some(layout.key(graph.enclosing(graph.element(index).parent?, Level::System)?));
    let mut counts: BTreeMap<_, u32> = BTreeMap::new();
    for edge in graph.edges.iter().filter(|edge| matches!(edge.kind, Feeds | Runs | LinksTo | EquivalentTo)) {
        if graph.element(edge.to).kind.level() == Level::Object
            && let Some((from, to)) = system(edge.from).zip(system(edge.to)).filter(|(from, to)| from != to)
        {
            let maker = edge.via.filter(|_| edge.kind == Feeds).and_then(|via| graph.enclosing(via, Level::Object));
            let home = maker.filter(|&maker| graph.element(maker).kind.is_process()).and_then(system);
            *counts.entry((from, to, edge.kind, home)).or_default() += 1;
        }
    }
    counts.into_iter().map(|((from, to, kind, home), count)| (from, to, kind, home, count)).collect()
}

impl Lease {
    pub(super) async fn write_overview(&self, layout: &Layout) -> Result<()> {
        self.run(cypher!("write/overview-replace"), json!({"json": json!(count(layout)).to_string()})).await
    }
}
