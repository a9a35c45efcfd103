//! What agents have measured: one node for each table, file or sheet. The Cypher is in `cypher/profiles/`.
//!
//! A profile is keyed by its asset, the name by which an agent knows the data, and no relationship joins it to an
//! element. So it outlives rescans, and stays with the data whatever id the graph gives that.

mod vault;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::vault::Vault;
use crate::write::Lease;
use crate::{Result, Store, keys};

/// About how much text goes into one transaction.
const BYTES_PER_WRITE: usize = 4 << 20;

/// What must be known of every profile whenever privacy classes are worked out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProfileHead {
    pub asset: String,
    /// The agent that made it.
    pub scan: String,
    /// The id and dotted name that its element had when it was last in the graph.
    pub element: String,
    pub path: String,
    /// Stands for the data and the settings that it was made from. With none, the next run profiles the asset again.
    pub stamp: Option<String>,
    /// Each column's name and class, as the worker's JSON.
    pub columns: String,
    #[serde(skip_serializing)]
    pub has_values: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StoredProfile {
    pub head: ProfileHead,
    /// The profile as JSON, without any column's values.
    pub figures: String,
    /// The same with the values of the columns that are not private. Neo4j holds this encrypted.
    pub values: Option<String>,
    pub profiled_at: i64,
}

/// A write to one profile.
pub enum ProfileUpdate {
    Whole(StoredProfile),
    /// Leaves its figures and values as they are.
    Head(ProfileHead),
}

fn key(project: &str, asset: &str) -> i64 {
    keys::of(&[project, "asset", asset])
}

impl Store {
    pub async fn profile_heads(&self, project: &str) -> Result<Vec<ProfileHead>> {
        self.records(cypher!("profiles/heads"), json!({"project": project})).await
    }

    /// Names the key that values are encrypted with. Profiles that were restored from another store have another.
    pub async fn values_key_id(&self) -> Result<String> {
        Ok(Vault::find_or_make(self).await?.id)
    }

    pub async fn profile_count(&self, project: &str, scan: &str) -> Result<u64> {
        Ok(self.read_one(cypher!("profiles/count"), json!({"project": project, "scan": scan})).await?.unwrap_or(0))
    }

    /// The profile of the asset, or else the one that holds the element's id. Values are left out unless asked for.
    pub async fn profile(
        &self,
        project: &str,
        asset: &str,
        element: &str,
        values: bool,
    ) -> Result<Option<StoredProfile>> {
        let parameters = json!({"project": project, "key": key(project, asset), "element": element, "values": values});
        let Some(mut found) = self.records::<StoredProfile>(cypher!("profiles/find"), parameters).await?.pop() else {
            return Ok(None);
        };
        if let Some(sealed) = found.values.take() {
            found.values = Vault::find(self).await?.and_then(|vault| vault.open(&sealed));
        }
        Ok(Some(found))
    }

    /// Says which connections a worker that has announced itself has. Only their names are stored.
    pub async fn offer_connections(&self, worker: &str, connections: &[&str]) -> Result<()> {
        self.run(cypher!("profiles/connections-offer"), json!({"worker": worker, "connections": connections})).await
    }

    /// The connections of the live workers that look after a project.
    pub async fn offered_connections(&self, project: &str) -> Result<Vec<String>> {
        self.read(cypher!("profiles/connections"), json!({"project": project})).await
    }
}

impl Lease {
    pub async fn save_profiles(&self, updates: Vec<ProfileUpdate>) -> Result<()> {
        let has_values = |update: &ProfileUpdate| matches!(update, ProfileUpdate::Whole(it) if it.values.is_some());
        let vault = if updates.iter().any(has_values) { Some(Vault::find_or_make(self.store()).await?) } else { None };
        let head_row = |head: &ProfileHead| {
            let mut row = json!(head);
            row["key"] = key(self.project(), &head.asset).into();
            row
        };
        let mut rows = updates.into_iter().map(|update| match update {
            ProfileUpdate::Head(head) => head_row(&head),
            ProfileUpdate::Whole(StoredProfile { head, figures, values, profiled_at }) => {
                let mut row = head_row(&head);
                (row["figures"], row["profiledAt"]) = (figures.into(), profiled_at.into());
                row["values"] = values.zip(vault.as_ref()).map(|(values, vault)| vault.seal(&values)).into();
                row
            }
        });
        self.run_over(cypher!("profiles/save"), &mut rows).await
    }

    pub async fn delete_profiles(&self, assets: &[String]) -> Result<()> {
        let mut keys = assets.iter().map(|asset| key(self.project(), asset).into());
        self.run_over(cypher!("profiles/delete"), &mut keys).await
    }

    /// Runs a statement over `$rows`, in as many transactions as their number and their texts' lengths take.
    pub(crate) async fn run_over(&self, statement: &str, rows: &mut (dyn Iterator<Item = Value> + Send)) -> Result<()> {
        loop {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while batch.len() < self.rows_per_write
                && bytes < BYTES_PER_WRITE
                && let Some(row) = rows.next()
            {
                let texts = row.as_object().into_iter().flatten().filter_map(|(_, value)| value.as_str());
                bytes += texts.map(str::len).sum::<usize>();
                batch.push(row);
            }
            if batch.is_empty() {
                return Ok(());
            }
            self.run(statement, json!({"rows": batch})).await?;
        }
    }
}
