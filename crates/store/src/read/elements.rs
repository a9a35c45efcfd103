//! Elements by id, what they hold, and the text that defines them.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::json;

use super::node::NodeRow;
use super::{Node, Page, Reader};
use crate::{Result, keys};

impl Reader {
    pub async fn element(&self, id: &str) -> Result<Option<Node>> {
        Ok(self.elements(&[id]).await?.pop())
    }

    /// Those of the ids that exist, each once, in the order asked.
    pub async fn elements(&self, ids: &[impl AsRef<str>]) -> Result<Vec<Node>> {
        let keys: Vec<i64> = ids.iter().map(|id| self.key(id.as_ref())).collect();
        let rows = self.rows_by_key(cypher!("read/elements"), &keys, json!({})).await?;
        let mut found: HashMap<i64, Node> = self.nodes(rows).into_iter().map(|node| (node.key, node)).collect();
        // A key is only a hash, so the id has the last word.
        Ok(keys
            .iter()
            .zip(ids)
            .filter_map(|(key, id)| found.remove(key).filter(|node| node.id == id.as_ref()))
            .collect())
    }

    /// One page of what each of these elements directly holds, by the holder's key.
    pub async fn members(&self, holders: &[i64], page: Page) -> Result<Vec<(i64, Vec<Node>)>> {
        let parameters = json!({"offset": page.offset, "first": page.first});
        let rows: Vec<(i64, Vec<NodeRow>)> = self.rows_by_key(cypher!("read/members"), holders, parameters).await?;
        Ok(rows.into_iter().map(|(holder, rows)| (holder, self.nodes(rows))).collect())
    }

    pub fn document_key(&self, scan: &str, file: &str) -> i64 {
        keys::document(self.project(), scan, file)
    }

    /// The text of each of these documents that exists.
    pub async fn documents(&self, keys: &[i64]) -> Result<Vec<(i64, Arc<str>)>> {
        self.rows_by_key(cypher!("read/document-texts"), keys, json!({})).await
    }
}
