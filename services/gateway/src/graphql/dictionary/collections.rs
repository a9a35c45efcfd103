//! Collections of saved searches.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use lineal_store::dictionary as stored;

use super::open;
use crate::access::Role;
use crate::error::Result;
use crate::graphql::elements;
use crate::graphql::scans::timestamp;

/// The arguments of one `search`.
#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "SavedSearchInput")]
struct SavedSearch {
    /// A label, where the text is not enough.
    name: Option<String>,
    /// What to search for.
    text: String,
    /// Empty means any.
    #[graphql(default)]
    kinds: Vec<String>,
    /// An element to look inside.
    root: Option<ID>,
}

/// Searches that a user keeps together.
#[derive(SimpleObject)]
struct Collection {
    /// Unique among its owner's, in any letter case.
    name: String,
    /// The only user who can change it.
    owner: String,
    /// Everybody in the project sees it.
    shared: bool,
    /// In the order saved.
    searches: Vec<SavedSearch>,
    /// When it was last saved.
    updated_at: Option<String>,
}

impl From<stored::Collection> for Collection {
    fn from(stored::Collection { name, owner, shared, searches, updated_at }: stored::Collection) -> Self {
        let search = |stored::SavedSearch { name, text, kinds, root }| SavedSearch {
            name,
            text,
            kinds: kinds.into_iter().map(|kind| kind.name().into()).collect(),
            root: root.map(ID),
        };
        Self {
            name,
            owner,
            shared,
            searches: searches.into_iter().map(search).collect(),
            updated_at: timestamp(updated_at),
        }
    }
}

#[derive(Default)]
pub struct CollectionQuery;

#[Object]
impl CollectionQuery {
    /// The caller's collections, then those that others share.
    async fn collections(&self, ctx: &Context<'_>, project: Option<String>) -> Result<Vec<Collection>> {
        let opened = open(ctx, project.as_deref(), Role::Viewer)?;
        Ok(opened.dictionary.collections(opened.by).await?.into_iter().map(Collection::from).collect())
    }
}

#[derive(Default)]
pub struct CollectionMutation;

#[Object]
impl CollectionMutation {
    /// Makes the caller's collection of this name, or replaces it.
    async fn save_collection(
        &self,
        ctx: &Context<'_>,
        name: String,
        searches: Vec<SavedSearch>,
        #[graphql(default)] shared: bool,
        project: Option<String>,
    ) -> Result<Collection> {
        let opened = open(ctx, project.as_deref(), Role::Viewer)?;
        let search = |SavedSearch { name, text, kinds, root }| {
            Ok(stored::SavedSearch { name, text, kinds: elements::kinds(Some(&kinds))?, root: root.map(|root| root.0) })
        };
        let searches: Vec<_> = searches.into_iter().map(search).collect::<Result<_>>()?;
        Ok(opened.dictionary.save_collection(opened.by, &name, &searches, shared).await?.into())
    }

    /// Deletes one of the caller's collections, and says whether there was one.
    async fn delete_collection(&self, ctx: &Context<'_>, name: String, project: Option<String>) -> Result<bool> {
        let opened = open(ctx, project.as_deref(), Role::Viewer)?;
        Ok(opened.dictionary.delete_collection(opened.by, &name).await?)
    }
}
