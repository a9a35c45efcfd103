//! Gathers what the nested fields of many elements ask for into one query.

use std::collections::HashMap;
use std::sync::Arc;

use async_graphql::async_trait::async_trait;
use async_graphql::dataloader::{DataLoader, HashMapCache, Loader};
use lineal_model::Lines;
use lineal_store::read::{Node, Page, Reader};

use crate::error::{ApiError, Result};

pub struct Batches(pub Reader);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ElementId(pub String);

/// A page of what the element with this key holds.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MembersOf(pub i64, pub Page);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DocumentKey(pub i64);

pub struct Text {
    pub text: Arc<str>,
    pub lines: Lines,
}

impl Batches {
    pub fn loader(reader: Reader) -> DataLoader<Self, HashMapCache> {
        DataLoader::with_cache(Self(reader), tokio::spawn, HashMapCache::default()).max_batch_size(20_000)
    }
}

#[async_trait]
impl Loader<ElementId> for Batches {
    type Value = Arc<Node>;
    type Error = ApiError;

    async fn load(&self, ids: &[ElementId]) -> Result<HashMap<ElementId, Self::Value>> {
        let ids: Vec<&str> = ids.iter().map(|id| id.0.as_str()).collect();
        Ok(self.0.elements(&ids).await?.into_iter().map(|node| (ElementId(node.id.clone()), node.into())).collect())
    }
}

#[async_trait]
impl Loader<MembersOf> for Batches {
    type Value = Arc<[Node]>;
    type Error = ApiError;

    async fn load(&self, wanted: &[MembersOf]) -> Result<HashMap<MembersOf, Self::Value>> {
        let mut pages: HashMap<Page, Vec<i64>> = HashMap::new();
        wanted.iter().for_each(|&MembersOf(holder, page)| pages.entry(page).or_default().push(holder));
        let mut found = HashMap::new();
        for (page, holders) in pages {
            let members = self.0.members(&holders, page).await?;
            found.extend(members.into_iter().map(|(holder, members)| (MembersOf(holder, page), members.into())));
        }
        Ok(found)
    }
}

#[async_trait]
impl Loader<DocumentKey> for Batches {
    type Value = Arc<Text>;
    type Error = ApiError;

    async fn load(&self, keys: &[DocumentKey]) -> Result<HashMap<DocumentKey, Self::Value>> {
        let keys: Vec<i64> = keys.iter().map(|key| key.0).collect();
        let texts = self.0.documents(&keys).await?.into_iter();
        Ok(texts.map(|(key, text)| (DocumentKey(key), Arc::new(Text { lines: Lines::new(&text), text }))).collect())
    }
}
