//! The equivalences that people have stated. They are a source of the graph, so they outlive every rescan.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Error, Result, Store, keys};

/// Two elements by id, with the dotted names that they had when it was stated.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Equivalence {
    pub one: String,
    pub one_path: String,
    pub other: String,
    pub other_path: String,
    pub updated_by: String,
    pub updated_at: i64,
}

/// The same whichever way round the two are given.
fn key(project: &str, one: &str, other: &str) -> i64 {
    keys::of(&[project, one.min(other), one.max(other)])
}

impl Store {
    /// In a fixed order.
    pub async fn equivalences(&self, project: &str) -> Result<Vec<Equivalence>> {
        self.records(cypher!("equivalences/list"), json!({"project": project})).await
    }

    /// The graph follows when it is next computed.
    pub async fn equate(&self, project: &str, stated: &Equivalence) -> Result<Equivalence> {
        let parameters = json!({"project": project, "key": key(project, &stated.one, &stated.other), "stated": stated});
        self.records(cypher!("equivalences/save"), parameters)
            .await?
            .pop()
            .ok_or_else(|| Error::NoProject(project.into()))
    }

    /// Whether it had been stated.
    pub async fn unequate(&self, project: &str, one: &str, other: &str) -> Result<bool> {
        let parameters = json!({"project": project, "key": key(project, one, other)});
        Ok(self.write::<u32>(cypher!("equivalences/delete"), parameters).await?.pop() > Some(0))
    }
}
