//! Answers that are not a walk from a subject: the overview, usage, and stored edges as they are.

use std::collections::BTreeMap;
use std::sync::Arc;

use lineal_model::{EdgeType, Level};
use serde_json::json;

use super::subgraph::Subgraph;
use super::{Direction, Flow, Question, Reach, Reached, Wants};
use crate::Result;
use crate::read::node::{LinkRow, NodeRow};
use crate::read::{Node, Reader};
use crate::review::parse;
use crate::write::CountRow;

/// An edge's target, its source, and the edge.
type EdgeRow = (NodeRow, NodeRow, LinkRow);

impl Reader {
    /// The systems, and the counted edges between them. With `schemas`, each schema or other inner system stands alone.
    pub async fn overview(&self, schemas: bool) -> Result<(Vec<Reached>, Vec<Flow>)> {
        let counts = self.rows::<(String,)>(cypher!("read/overview"), json!({}));
        let (mut stored, roots) = tokio::try_join!(counts, self.systems())?;
        let rows: Vec<CountRow> = stored.pop().map(|(json,)| parse(&json)).transpose()?.unwrap_or_default();
        let question = Question { wants: Wants { facts: true, ..Wants::default() }, ..Question::default() };
        let mut graph = Subgraph::new(self, &question, Level::Object, &[]);
        graph.load_context(rows.iter().flat_map(|row| [Some(row.0), Some(row.1), row.3]).flatten().collect()).await?;
        let system = |key: i64| {
            let mut systems = graph.ancestry(graph.node(key)?).filter(|above| above.kind.level() == Level::System);
            if schemas { systems.next() } else { systems.last() }
        };

        let mut shown: BTreeMap<String, Arc<Node>> =
            roots.into_iter().map(|root| (root.id.clone(), root.into())).collect();
        let mut edges: BTreeMap<_, Flow> = BTreeMap::new();
        for (source, target, kind, home, count) in rows {
            let (Some(from), Some(to), process) = (system(source), system(target), home.and_then(system)) else {
                continue;
            };
            // Equivalence is stored both ways and shown once.
            if from.key == to.key || (kind == EdgeType::EquivalentTo && from.id > to.id) {
                continue;
            }
            shown.extend([from, to].into_iter().chain(process).map(|one| (one.id.clone(), one.clone())));
            let edge = || Flow { process: process.cloned(), count: 0, ..Flow::new(from, to, kind) };
            edges.entry((&from.id, &to.id, kind, process.map(|one| &one.id))).or_insert_with(edge).count += count;
        }
        Ok((
            shown.into_values().map(|node| Reached::new(node, Reach::Related, 0)).collect(),
            edges.into_values().collect(),
        ))
    }

    /// The objects and processes on either side of any of these elements, by kind and dotted name.
    pub async fn objects_around(
        &self,
        subjects: &[Node],
        direction: Direction,
        influences: bool,
    ) -> Result<Vec<Arc<Node>>> {
        let mut found = Vec::new();
        // Whole objects and their insides are walked over different edges.
        for whole in [true, false] {
            let alike = subjects.iter().filter(|subject| (subject.kind.level() <= Level::Object) == whole);
            let question = Question {
                subjects: alike.map(|subject| subject.id.clone()).collect(),
                directions: vec![direction],
                level: Some(Level::Object),
                influences: Some(influences),
                wants: Wants { facts: true, ..Wants::default() },
                ..Question::default()
            };
            let reached = self.lineage(&question).await?.into_iter().flat_map(|answer| answer.elements);
            let on_a_path = |one: &Reached| matches!(one.reach, Reach::Upstream | Reach::Downstream | Reach::Process);
            found.extend(reached.filter(on_a_path).map(|one| one.node));
        }
        found.sort_by(|one, other| (one.kind, &one.path, &one.id).cmp(&(other.kind, &other.path, &other.id)));
        found.dedup_by_key(|one| one.key);
        Ok(found)
    }

    /// All that is equivalent to an element, directly or through others.
    pub async fn equivalents(&self, id: &str) -> Result<Vec<Node>> {
        Ok(self.nodes(self.rows(cypher!("read/equivalents"), json!({"key": self.key(id)})).await?))
    }

    /// The first stored edges from one element, or anything in it, to another, or anything in that.
    pub async fn edges_between(&self, from: &str, to: &str, first: u32) -> Result<Vec<Flow>> {
        let parameters = json!({"from": from, "to": self.key(to), "first": first, "facts": false, "evidence": true});
        self.flows(self.rows(cypher!("read/edges-between"), parameters).await?).await
    }

    /// The edges that end in these units. Without `members`, only those between objects.
    pub async fn unit_edges(&self, units: &[i64], members: bool) -> Result<Vec<Flow>> {
        let query = if members { cypher!("read/unit-edges") } else { cypher!("read/unit-object-edges") };
        self.flows(self.rows_by_key(query, units, json!({"facts": false, "evidence": true})).await?).await
    }

    async fn flows(&self, rows: Vec<EdgeRow>) -> Result<Vec<Flow>> {
        let mut graph = Subgraph::new(self, &Question::default(), Level::Member, &[]);
        let rows =
            rows.into_iter().map(|(to, from, link)| ((Arc::new(self.node(from)), Arc::new(self.node(to))), link));
        let links = graph.take_links(rows.collect()).await?;
        Ok(links.iter().map(|((from, to), link)| graph.flow(from, to, link)).collect())
    }
}
