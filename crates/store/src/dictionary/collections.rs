//! Collections of saved searches. Each belongs to the user who made it.

use lineal_model::Kind;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use super::Dictionary;
use crate::{Error, Result, check_name};

const MOST_BYTES: usize = 100_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedSearch {
    pub name: Option<String>,
    pub text: String,
    pub kinds: Vec<Kind>,
    /// The id of an element to look inside.
    pub root: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Collection {
    pub name: String,
    pub owner: String,
    pub shared: bool,
    #[serde(deserialize_with = "from_json")]
    pub searches: Vec<SavedSearch>,
    pub updated_at: i64,
}

fn from_json<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<SavedSearch>, D::Error> {
    serde_json::from_str(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

impl Dictionary {
    fn collection_key(&self, owner: &str, name: &str) -> i64 {
        self.key(&format!("collection of {owner}"), name)
    }

    /// The user's own, then those that others share.
    pub async fn collections(&self, user: &str) -> Result<Vec<Collection>> {
        self.read(cypher!("dictionary/collections"), json!({"user": user})).await
    }

    /// Makes the owner's collection of this name, or replaces it.
    pub async fn save_collection(
        &self,
        owner: &str,
        name: &str,
        searches: &[SavedSearch],
        shared: bool,
    ) -> Result<Collection> {
        check_name(name)?;
        let searches = json!(searches).to_string();
        if searches.len() > MOST_BYTES {
            return Err(Error::Invalid(format!("The searches of a collection may have at most {MOST_BYTES} bytes.")));
        }
        let set = json!({"name": name.trim(), "owner": owner, "shared": shared, "searches": searches});
        let parameters = self.with_project(json!({"key": self.collection_key(owner, name), "set": set}));
        let saved = self.store.write(cypher!("dictionary/collection-save"), parameters).await?.pop();
        saved.ok_or_else(|| Error::NoProject(self.project.clone()))
    }

    /// Whether the owner had such a collection.
    pub async fn delete_collection(&self, owner: &str, name: &str) -> Result<bool> {
        let parameters = json!({"key": self.collection_key(owner, name)});
        Ok(self.count(cypher!("dictionary/collection-delete"), parameters).await? > Some(0))
    }
}
