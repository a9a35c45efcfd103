//! The business dictionary. Viewers read it and stewards write it.

mod annotations;
mod collections;
mod terms;
mod vocabulary;

use async_graphql::{Context, Enum, MergedObject};
use lineal_store::dictionary::{Dictionary, Edit};

pub use self::annotations::{Annotation, AnnotationOf};
pub use self::terms::Term;
use super::session::{Access, Scope};
use crate::access::Role;
use crate::error::Result;

#[derive(MergedObject, Default)]
pub struct DictionaryQuery(
    vocabulary::VocabularyQuery,
    annotations::AnnotationQuery,
    terms::TermQuery,
    collections::CollectionQuery,
);

#[derive(MergedObject, Default)]
pub struct DictionaryMutation(
    vocabulary::VocabularyMutation,
    annotations::AnnotationMutation,
    terms::TermMutation,
    collections::CollectionMutation,
);

/// How far the review of an element or a term has got.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "lineal_store::dictionary::Status")]
enum ReviewStatus {
    /// Nobody has said.
    None,
    /// Somebody is looking at it.
    UnderReview,
    /// It can be relied on.
    Approved,
    /// Something is wrong with it.
    Flagged,
    /// It should no longer be used.
    Deprecated,
}

/// A project's dictionary, opened by a caller who has the role for it.
struct Opened<'a> {
    scope: std::sync::Arc<Scope>,
    dictionary: Dictionary,
    /// The caller's name.
    by: &'a str,
}

fn open<'a>(ctx: &'a Context<'_>, project: Option<&str>, role: Role) -> Result<Opened<'a>> {
    let (scope, session) = (ctx.project(project, role)?, ctx.session());
    Ok(Opened {
        dictionary: Dictionary::new(session.gateway.store.clone(), &scope.name),
        scope,
        by: &session.principal.name,
    })
}

impl Opened<'_> {
    async fn change(&self, change: impl FnOnce(&mut Edit) -> lineal_store::Result<()>) -> Result<()> {
        let mut edit = self.dictionary.edit().await?;
        change(&mut edit)?;
        Ok(edit.save(self.by).await?)
    }
}
