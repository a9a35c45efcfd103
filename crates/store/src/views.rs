//! The views that people have saved.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Error, Result, Store, check_name};

/// A filter for lineage, under a name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SavedView {
    pub id: String,
    pub name: String,
    pub description: String,
    /// As the gateway's JSON.
    pub filter: String,
    pub owner: String,
    /// Everyone who can see the project can use it.
    pub shared: bool,
    pub updated_by: String,
    pub updated_at: i64,
}

impl Store {
    /// The user's own views and those that are shared, by name.
    pub async fn views(&self, project: &str, user: &str) -> Result<Vec<SavedView>> {
        self.records(cypher!("views/list"), json!({"project": project, "user": user})).await
    }

    /// Adds the view, or replaces the one with its id.
    pub async fn save_view(&self, project: &str, view: &SavedView) -> Result<SavedView> {
        check_name(&view.name)?;
        let mut saved = self.records(cypher!("views/save"), json!({"project": project, "view": view})).await?;
        saved.pop().ok_or_else(|| Error::NoProject(project.into()))
    }

    pub async fn delete_view(&self, project: &str, id: &str) -> Result<()> {
        self.run(cypher!("views/delete"), json!({"project": project, "id": id})).await
    }
}
