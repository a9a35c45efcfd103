//! The glossary.

use serde::Deserialize;
use serde_json::json;

use super::edit::term_name;
use super::{Dictionary, Paged, Status, WHOLE};
use crate::read::{Page, words};
use crate::{Error, Result};

/// A business term. Its name, in any letter case, identifies it in its project.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Term {
    pub name: String,
    pub description: Option<String>,
    #[serde(deserialize_with = "super::status")]
    pub status: Status,
    pub parent: Option<String>,
    pub children: Vec<String>,
    pub synonyms: Vec<String>,
    /// Other terms.
    pub associations: Vec<String>,
    /// How many elements have it.
    pub elements: u64,
    pub updated_by: String,
    pub updated_at: i64,
}

impl Dictionary {
    pub(super) fn term_key(&self, name: &str) -> i64 {
        self.key("term", name)
    }

    /// By name. Each word of `text` must start a word of a term's name or description.
    pub async fn terms(&self, text: &str, page: Page) -> Result<Paged<Term>> {
        self.page(cypher!("dictionary/terms"), json!({"words": words(text), "key": null}), page).await
    }

    pub async fn term(&self, name: &str) -> Result<Option<Term>> {
        let parameters = json!({"words": [], "key": self.term_key(name)});
        Ok(self.page(cypher!("dictionary/terms"), parameters, WHOLE).await?.items.pop())
    }

    /// The term keeps its relations and its elements.
    pub async fn rename_term(&self, name: &str, new_name: &str, by: &str) -> Result<()> {
        let mut set = term_name(new_name)?;
        set["key"] = self.term_key(new_name).into();
        let parameters = json!({"key": self.term_key(name), "set": set, "by": by});
        if self.count(cypher!("dictionary/term-rename"), parameters).await? > Some(0) {
            return Ok(());
        }
        Err(match self.term(name).await? {
            Some(_) => Error::Invalid(format!("There is a term {new_name:?} already.")),
            None => Error::Missing(format!("There is no term {name:?}.")),
        })
    }

    /// Whether there was such a term. Its children move up to its parent.
    pub async fn delete_term(&self, name: &str) -> Result<bool> {
        Ok(self.remove(cypher!("dictionary/term-delete"), json!({"key": self.term_key(name)})).await? > Some(0))
    }
}
