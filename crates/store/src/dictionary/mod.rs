//! The business dictionary: what people write about elements. The Cypher is in `cypher/dictionary/`.
//!
//! Nothing here is joined to an element by a relationship. An `Annotation` node holds its element's id, and terms and
//! business links hang on that node, so all of it outlives the element and is there again when that returns.

mod annotations;
mod collections;
mod edit;
mod follow;
mod terms;
mod vocabulary;

use lineal_model::fold;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::annotations::{Annotation, AnnotationFilter, Around, BusinessLink};
pub use self::collections::{Collection, SavedSearch};
pub use self::edit::{Edit, Relation, Subject};
pub use self::follow::Vanished;
pub use self::terms::Term;
pub use self::vocabulary::{Field, LinkType, Vocabulary};
use crate::read::Page;
use crate::{Result, Store, keys};

/// One project's dictionary.
#[derive(Clone)]
pub struct Dictionary {
    store: Store,
    project: String,
}

/// How far the review of an element or a term has got.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    #[default]
    None,
    UnderReview,
    Approved,
    Flagged,
    Deprecated,
}

impl Status {
    pub const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;
}

/// Part of a list, and the length of all of it.
#[derive(Debug, Deserialize)]
pub struct Paged<T> {
    pub total: u64,
    pub items: Vec<T>,
}

/// The page that holds everything.
pub const WHOLE: Page = Page { offset: 0, first: i32::MAX as u32 };

impl Dictionary {
    pub fn new(store: Store, project: &str) -> Self {
        Self { store, project: project.into() }
    }

    fn element_key(&self, id: &str) -> i64 {
        keys::element(&self.project, id)
    }

    /// The key of something that people name, in any letter case.
    fn key(&self, sort: &str, name: &str) -> i64 {
        keys::of(&[&self.project, sort, &fold(name.trim())])
    }

    /// The search term that stands for the project. No word starts with `_`.
    fn marker(&self) -> String {
        format!("_{:x}", keys::of(&[&self.project]))
    }

    fn with_project(&self, mut parameters: Value) -> Value {
        (parameters["project"], parameters["marker"]) = (self.project.as_str().into(), self.marker().into());
        parameters
    }

    /// Fills in the two projections that queries share: `@annotation` of the node `a`, and `@term` of `t`.
    async fn read<T: DeserializeOwned>(&self, query: &str, parameters: Value) -> Result<Vec<T>> {
        let (annotation, term) = (cypher!("dictionary/annotation-row"), cypher!("dictionary/term-row"));
        let query = query.replace("@annotation", annotation).replace("@term", term);
        self.store.read(&query, self.with_project(parameters)).await
    }

    async fn page<T: DeserializeOwned>(&self, query: &str, mut parameters: Value, page: Page) -> Result<Paged<T>> {
        (parameters["first"], parameters["offset"]) = (page.first.into(), page.offset.into());
        Ok(self.read(query, parameters).await?.pop().unwrap_or(Paged { total: 0, items: Vec::new() }))
    }

    /// Runs a statement that returns at most one count.
    async fn count(&self, query: &str, parameters: Value) -> Result<Option<u64>> {
        Ok(self.store.write(query, self.with_project(parameters)).await?.pop())
    }

    /// Runs a statement that removes things, then drops the annotations that it left empty.
    async fn remove(&self, query: &str, parameters: Value) -> Result<Option<u64>> {
        let count = self.count(query, parameters).await?;
        self.sweep().await?;
        Ok(count)
    }

    async fn sweep(&self) -> Result<()> {
        self.store.run(cypher!("dictionary/sweep"), self.with_project(json!({}))).await
    }
}

/// Reads a status that may be absent.
fn status<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Status, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.and_then(|name| name.parse().ok()).unwrap_or_default())
}
