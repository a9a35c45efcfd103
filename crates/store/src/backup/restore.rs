//! Fills an empty store from a backup.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::file::{Nodes, inspect};
use crate::{DEFAULT_PROJECT, Error, Result, Store};

/// How much of the file goes into one transaction, and what a node costs that however short it is.
const BATCH_BYTES: usize = 4 << 20;
const NODE_BYTES: usize = 1024;
const ROWS: usize = 5_000;

/// `backup/target.cypher`.
#[derive(Deserialize)]
struct Target {
    restoring: bool,
    running: bool,
    /// The labels of some node that a new store would not have.
    held: Option<Vec<String>>,
}

impl Store {
    /// Refuses a store that holds part of a backup.
    pub(crate) async fn refuse_half_restored(&self) -> Result<()> {
        match self.write::<u64>(cypher!("backup/restoring"), json!({})).await?[..] {
            [0] => Ok(()),
            _ => Err(Error::Invalid(
                "A restore into this store is under way or was cut short. Run `lineal restore` again.".into(),
            )),
        }
    }

    /// Nothing is touched unless the file is whole and the store is empty. A restore that is cut short can be started
    /// again. Each project is left marked as being written, so that the next worker computes its graph.
    pub async fn restore(&self, path: &Path) -> Result<()> {
        inspect(path)?;
        self.pending_migrations().await?;
        let parameters = json!({"default": DEFAULT_PROJECT});
        for Target { restoring, running, held } in self.write(cypher!("backup/target"), parameters).await? {
            if let Some(labels) = held.filter(|_| !restoring) {
                return Err(Error::Invalid(format!(
                    "The store is not empty: it has a node labelled {}. Restore into a new data folder or an empty database.",
                    labels.join(":")
                )));
            }
            if running {
                return Err(Error::Invalid("A lineal server or worker is using this store. Stop it first.".into()));
            }
        }

        self.migrate().await?;
        self.run(cypher!("backup/begin"), json!({})).await?;
        while self.write::<u64>(cypher!("backup/wipe"), json!({"rows": ROWS / 10})).await? != [0] {}
        let (header, nodes) = Nodes::open(path)?;
        self.load(nodes).await?;
        // What the backup holds has not been through the migrations that came after it.
        self.run(cypher!("backup/loaded"), json!({"migration": header.migration})).await?;
        self.migrate().await?;
        self.run(cypher!("backup/end"), json!({})).await
    }

    async fn load(&self, mut nodes: Nodes) -> Result<()> {
        let (mut stored, mut edges) = (HashMap::<u32, String>::new(), Vec::new());
        loop {
            let (mut rows, mut bytes) = (Vec::new(), 0);
            let mut ended = false;
            while bytes < BATCH_BYTES && !ended {
                match nodes.next()? {
                    Some((node, size)) => {
                        rows.push(json!([node.id, node.labels, node.properties]));
                        edges.extend(node.edges.into_iter().map(|edge| (node.id, edge)));
                        bytes += size + NODE_BYTES;
                    }
                    None => ended = true,
                }
            }
            stored.extend(self.write::<(u32, String)>(cypher!("backup/nodes-create"), json!({"rows": rows})).await?);
            if ended {
                break;
            }
        }
        for batch in edges.chunks(ROWS) {
            // A relationship to a node that is not saved goes with it.
            let rows = batch.iter().filter_map(|(from, (kind, to, properties))| {
                Some(json!([stored.get(from)?, kind, stored.get(to)?, properties]))
            });
            self.run(cypher!("backup/edges-create"), json!({"rows": rows.collect::<Value>()})).await?;
        }
        Ok(())
    }
}
