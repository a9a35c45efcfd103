//! What stewards have ruled about edges and warnings. It is a source of the graph, so it outlives every rescan.

use lineal_model::Standing;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::write::Lease;
use crate::{Error, Result, Store, keys};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct StoredCorrection {
    pub id: String,
    /// The correction, as the worker's JSON.
    pub stated: String,
    /// As its [`Standing`] in the stored graph has them.
    pub from: Option<String>,
    pub to: Option<String>,
    pub problem: Option<String>,
}

fn key(project: &str, id: &str) -> i64 {
    keys::of(&[project, "correction", id])
}

impl Store {
    /// In a fixed order.
    pub async fn corrections(&self, project: &str) -> Result<Vec<StoredCorrection>> {
        self.records(cypher!("corrections/list"), json!({"project": project})).await
    }

    /// Deletes some corrections and saves others, given by id and JSON, all or none. The graph follows when it is
    /// next computed.
    pub async fn change_corrections(
        &self,
        project: &str,
        deleted: &[String],
        saved: &[(String, String)],
    ) -> Result<()> {
        let parameters = json!({
            "project": project,
            "deleted": deleted.iter().map(|id| key(project, id)).collect::<Value>(),
            "saved": saved.iter().map(|(id, stated)| json!([key(project, id), id, stated])).collect::<Value>(),
        });
        match self.write::<u64>(cypher!("corrections/change"), parameters).await?[..] {
            [1] => Ok(()),
            _ => Err(Error::NoProject(project.into())),
        }
    }
}

impl Lease {
    /// Notes what has become of each correction in the graph that is being written.
    pub async fn record_standings(&self, standings: &[Standing]) -> Result<()> {
        for batch in standings.chunks(self.rows_per_write) {
            let row = |one: &Standing| json!([key(self.project(), &one.correction), one.from, one.to, one.problem]);
            self.run(cypher!("corrections/standings"), json!({"rows": batch.iter().map(row).collect::<Value>()}))
                .await?;
        }
        Ok(())
    }
}
