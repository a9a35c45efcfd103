//! A whole project, read a few systems and objects at a time, so that no query runs long and no answer is large.

use lineal_model::Kind;
use serde_json::json;

use super::node::{Named, NodeRow};
use super::{Node, Reader, search_terms};
use crate::Result;

/// How many units to read at once.
pub const UNITS_AT_ONCE: usize = 200;
const TERMS_IN_A_WRITE: usize = 5_000;

impl Reader {
    /// The key and kind of each system and object inside `root` that `scan` defines, in the order of their ids.
    pub async fn units(&self, root: Option<&str>, scan: Option<&str>) -> Result<Vec<(i64, Kind)>> {
        let rows: Vec<Vec<(String, Named<Kind>)>> =
            self.rows(cypher!("read/units"), json!({"root": root, "scan": scan})).await?;
        let mut units: Vec<_> = rows.into_iter().flatten().collect();
        units.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        Ok(units.into_iter().map(|(id, Named(kind))| (self.key(&id), kind)).collect())
    }

    /// These units with their own parts and members, each with its unit's key. With `kinds`, only those.
    pub async fn unit_elements(&self, units: &[i64], kinds: &[Kind]) -> Result<Vec<(i64, Node)>> {
        let rows: Vec<(i64, NodeRow)> =
            self.rows_by_key(cypher!("read/unit-elements"), units, json!({"kinds": kinds})).await?;
        Ok(rows.into_iter().map(|(unit, row)| (unit, self.node(row))).collect())
    }

    /// For each of these processes, the objects that it writes.
    pub async fn written_by(&self, processes: &[i64]) -> Result<Vec<(i64, Vec<i64>)>> {
        self.rows_by_key(cypher!("read/written"), processes, json!({})).await
    }

    /// Makes the search index if it is missing, and indexes each of the project's elements anew. Search goes on
    /// working meanwhile. Returns how many elements there are.
    pub async fn rebuild_search_index(&self) -> Result<usize> {
        self.store.run(cypher!("write/search-index"), json!({})).await?;
        let units: Vec<i64> = self.units(None, None).await?.into_iter().map(|(key, _)| key).collect();
        let mut count = 0;
        for units in units.chunks(UNITS_AT_ONCE) {
            for elements in self.unit_elements(units, &[]).await?.chunks(TERMS_IN_A_WRITE) {
                let row = |(_, Node { key, kind, name, path, .. }): &(i64, Node)| {
                    json!([key, path, kind, search_terms(self.project(), *kind, name, path)])
                };
                let rows: Vec<_> = elements.iter().map(row).collect();
                self.store.run(cypher!("write/search-terms"), json!({"rows": rows})).await?;
                count += elements.len();
            }
        }
        Ok(count)
    }
}
