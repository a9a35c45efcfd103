//! Reading what is written about elements, and taking it away.

use std::collections::BTreeSet;

use lineal_model::Kind;
use serde::Deserialize;
use serde_json::json;

use super::{Dictionary, Paged, Status, Term};
use crate::Result;
use crate::read::{Page, words};

/// Lucene takes a limited number of clauses.
const MOST_WORDS: usize = 24;

/// All that is written about one element.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotation {
    /// Of the element, which may be gone.
    pub id: String,
    pub path: String,
    #[serde(deserialize_with = "crate::by_name")]
    pub kind: Kind,
    /// Each field that has a value, and the value.
    pub values: Vec<(String, String)>,
    #[serde(deserialize_with = "super::status")]
    pub status: Status,
    pub terms: Vec<String>,
    /// From it and to it.
    pub links: Vec<BusinessLink>,
    pub updated_by: String,
    pub updated_at: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BusinessLink {
    pub link_type: String,
    /// An element's id.
    pub from: String,
    pub from_path: String,
    pub from_kind: String,
    pub to: String,
    pub to_path: String,
    pub to_kind: String,
    pub created_by: String,
    pub created_at: i64,
}

#[derive(Clone, Debug, Default)]
pub struct AnnotationFilter {
    pub status: Option<Status>,
    pub term: Option<String>,
    /// Whether the element is gone.
    pub orphaned: Option<bool>,
}

/// The dictionary's part in a picture of some elements.
#[derive(Clone, Debug, Default)]
pub struct Around {
    pub annotations: Vec<Annotation>,
    /// Their terms, the terms above those, and the synonyms of all.
    pub terms: Vec<Term>,
}

impl Annotation {
    pub fn value(&self, field: &str) -> Option<&str> {
        self.values.iter().find(|(own, _)| own == field).map(|(_, value)| value.as_str())
    }
}

impl Dictionary {
    /// The annotations that these elements have.
    pub async fn annotations_of(&self, ids: &[&str]) -> Result<Vec<Annotation>> {
        let keys: Vec<i64> = ids.iter().map(|id| self.element_key(id)).collect();
        self.read(cypher!("dictionary/annotations-by-key"), json!({"keys": keys})).await
    }

    /// By the dotted names of their elements.
    pub async fn annotations(&self, filter: &AnnotationFilter, page: Page) -> Result<Paged<Annotation>> {
        let term = filter.term.as_ref().map(|term| self.term_key(term));
        let parameters = json!({"status": filter.status, "term": term, "orphaned": filter.orphaned});
        self.page(cypher!("dictionary/annotations"), parameters, page).await
    }

    pub async fn around(&self, ids: &[&str]) -> Result<Around> {
        let annotations = self.annotations_of(ids).await?;
        let keys: BTreeSet<i64> =
            annotations.iter().flat_map(|one| &one.terms).map(|term| self.term_key(term)).collect();
        let terms = match keys.is_empty() {
            true => Vec::new(),
            false => self.read(cypher!("dictionary/terms-around"), json!({"keys": keys})).await?,
        };
        Ok(Around { annotations, terms })
    }

    /// The ids of the elements whose annotation, or one of whose terms, has a word that starts with each word of
    /// `text`. The best come first.
    pub async fn search(&self, text: &str, first: usize) -> Result<Vec<String>> {
        let typed = words(text);
        if !(1..=MOST_WORDS).contains(&typed.len()) {
            return Ok(Vec::new());
        }
        // Words hold only letters and digits in lower case, so none is an operator.
        let clauses: Vec<String> = typed.iter().map(|word| format!("+({word} {word}*)")).collect();
        let query = format!("+{} {}", self.marker(), clauses.join(" "));
        self.read(cypher!("dictionary/search"), json!({"query": query, "first": first})).await
    }

    /// Removes all that is written about an element, and says whether there was anything.
    pub async fn delete_annotation(&self, id: &str) -> Result<bool> {
        Ok(self.remove(cypher!("dictionary/annotation-delete"), json!({"key": self.element_key(id)})).await? > Some(0))
    }

    /// Whether the element had the term.
    pub async fn untag(&self, id: &str, term: &str, by: &str) -> Result<bool> {
        self.untie(id, None, self.term_key(term), by).await
    }

    /// Whether there was such a link.
    pub async fn unlink(&self, from: &str, link_type: &str, to: &str, by: &str) -> Result<bool> {
        let vocabulary = self.vocabulary().await?;
        self.untie(from, Some(&vocabulary.link_type(link_type)?.name), self.element_key(to), by).await
    }

    async fn untie(&self, from: &str, link_type: Option<&str>, to: i64, by: &str) -> Result<bool> {
        let parameters = json!({"from": self.element_key(from), "type": link_type, "to": to, "by": by});
        Ok(self.remove(cypher!("dictionary/untie"), parameters).await? > Some(0))
    }
}
