//! What people write about elements: values, a review status, terms and business links.

use std::collections::HashMap;
use std::sync::Arc;

use async_graphql::async_trait::async_trait;
use async_graphql::dataloader::Loader;
use async_graphql::{ComplexObject, Context, ID, InputObject, Object, SimpleObject};
use lineal_store::dictionary::{self as stored, AnnotationFilter, Subject};
use lineal_store::read::Reader;

use super::{Opened, ReviewStatus, open};
use crate::access::Role;
use crate::error::{ApiError, Result};
use crate::graphql::corrections::Desk;
use crate::graphql::elements::Element;
use crate::graphql::limits;
use crate::graphql::loaders::Batches;
use crate::graphql::scans::timestamp;
use crate::graphql::session::Access;

/// The value of one annotation field.
#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "FieldValueInput")]
struct FieldValue {
    /// The field's name.
    field: String,
    /// Plain text. Writing a blank one clears the field.
    value: String,
}

/// A business link, seen from one of its ends.
#[derive(SimpleObject)]
struct AnnotationLink {
    /// The name of a `LinkType`.
    r#type: String,
    /// The link starts at the annotated element.
    outgoing: bool,
    /// The id of the other end, which may be gone.
    element_id: ID,
    /// Its dotted name.
    path: String,
    /// Its kind.
    kind: String,
    /// Who made the link.
    created_by: String,
    /// When.
    created_at: Option<String>,
}

/// All that people have written about an element. It outlives the element, and is there again when that returns.
#[derive(SimpleObject)]
#[graphql(complex)]
pub struct Annotation {
    /// The element's id.
    element_id: ID,
    /// The element's dotted name, as last seen.
    path: String,
    /// The element's kind, as last seen.
    kind: &'static str,
    /// The fields that have a value, by name.
    values: Vec<FieldValue>,
    /// How far its review has got.
    status: ReviewStatus,
    /// The names of its terms.
    terms: Vec<String>,
    /// From it and to it.
    links: Vec<AnnotationLink>,
    /// Who last changed it.
    updated_by: String,
    /// When.
    updated_at: Option<String>,
    #[graphql(skip)]
    project: Arc<str>,
}

impl Annotation {
    pub fn new(project: &Arc<str>, mut stored: stored::Annotation) -> Self {
        let link = |link: stored::BusinessLink| {
            let outgoing = link.from == stored.id;
            let (id, path, kind) = if outgoing {
                (link.to, link.to_path, link.to_kind)
            } else {
                (link.from, link.from_path, link.from_kind)
            };
            let (created_by, created_at) = (link.created_by, timestamp(link.created_at));
            AnnotationLink { r#type: link.link_type, outgoing, element_id: ID(id), path, kind, created_by, created_at }
        };
        stored.values.sort();
        Self {
            links: stored.links.into_iter().map(link).collect(),
            element_id: ID(stored.id),
            path: stored.path,
            kind: stored.kind.name(),
            values: stored.values.into_iter().map(|(field, value)| FieldValue { field, value }).collect(),
            status: stored.status.into(),
            terms: stored.terms,
            updated_by: stored.updated_by,
            updated_at: timestamp(stored.updated_at),
            project: project.clone(),
        }
    }
}

#[ComplexObject]
impl Annotation {
    /// Null while no scan has the element.
    async fn element(&self, ctx: &Context<'_>) -> Result<Option<Element>> {
        Element::load(ctx, &self.project, Some(&self.element_id)).await
    }
}

/// The annotation of the element with this id.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AnnotationOf(pub String);

impl AnnotationOf {
    /// Those that a request asks for at one time are read together.
    pub async fn load(self, ctx: &Context<'_>, project: &Arc<str>) -> Result<Option<Annotation>> {
        let scope = ctx.project(Some(project), Role::Viewer)?;
        ctx.session().spend(1)?;
        Ok(scope.graph().await?.batches.load_one(self).await?.map(|stored| Annotation::new(project, stored)))
    }
}

#[async_trait]
impl Loader<AnnotationOf> for Batches {
    type Value = stored::Annotation;
    type Error = ApiError;

    async fn load(&self, ids: &[AnnotationOf]) -> Result<HashMap<AnnotationOf, Self::Value>> {
        let ids: Vec<&str> = ids.iter().map(|id| id.0.as_str()).collect();
        let found = self.0.dictionary().annotations_of(&ids).await?;
        Ok(found.into_iter().map(|annotation| (AnnotationOf(annotation.id.clone()), annotation)).collect())
    }
}

/// Part of a list of annotations.
#[derive(SimpleObject)]
struct AnnotationPage {
    /// In the whole list.
    total: u64,
    /// By the dotted names of their elements.
    annotations: Vec<Annotation>,
}

/// An element that is gone, and has left annotations on itself or on what it held.
#[derive(SimpleObject)]
struct VanishedElement {
    /// For `reattachAnnotations`.
    id: ID,
    /// The dotted name that it had.
    path: String,
    /// How many it has left.
    annotations: u32,
}

impl Opened<'_> {
    async fn annotation(&self, id: &str) -> Result<Option<Annotation>> {
        Ok(self.dictionary.annotations_of(&[id]).await?.pop().map(|stored| Annotation::new(&self.scope.name, stored)))
    }

    /// Waits out a write of the graph, during which the element might seem to be missing.
    async fn subject(&self, ctx: &Context<'_>, id: &str) -> Result<Subject> {
        let store = &ctx.session().gateway.store;
        let reader = Reader::new(store.clone(), &self.scope.name);
        let (_, node) = store.consistent(&self.scope.name, |_| reader.element(id)).await?;
        node.as_ref().map(Subject::from).ok_or_else(|| ApiError::no_element(id))
    }
}

#[derive(Default)]
pub struct AnnotationQuery;

#[Object]
impl AnnotationQuery {
    /// What has left annotations behind, as after a rename. A table is listed once for all its columns.
    async fn vanished_elements(&self, ctx: &Context<'_>, project: Option<String>) -> Result<Vec<VanishedElement>> {
        let opened = open(ctx, project.as_deref(), Role::Viewer)?;
        opened.scope.graph().await?;
        let shown = |stored::Vanished { id, path, annotations }| VanishedElement { id: ID(id), path, annotations };
        Ok(opened.dictionary.vanished().await?.into_iter().map(shown).collect())
    }

    /// What is written about the element with this id, whether or not it exists.
    async fn annotation(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<Option<Annotation>> {
        open(ctx, project.as_deref(), Role::Viewer)?.annotation(&id).await
    }

    /// A project's annotations.
    #[graphql(complexity = "limits::SEARCH_COST + child_complexity")]
    #[allow(clippy::too_many_arguments, reason = "each is an argument of the field")]
    async fn annotations(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        status: Option<ReviewStatus>,
        #[graphql(desc = "Only those that have this term.")] term: Option<String>,
        #[graphql(desc = "Only those whose element is gone, or only the others.")] orphaned: Option<bool>,
        #[graphql(default = 500)] first: u32,
        #[graphql(default)] offset: u32,
    ) -> Result<AnnotationPage> {
        let Opened { scope, dictionary, .. } = open(ctx, project.as_deref(), Role::Viewer)?;
        if orphaned.is_some() {
            // Then the answer depends on the graph, and is repeated if a write overlaps it.
            scope.graph().await?;
        }
        let filter = AnnotationFilter { status: status.map(Into::into), term, orphaned };
        let page = dictionary.annotations(&filter, limits::page(first, offset)?).await?;
        ctx.session().spend(page.items.len())?;
        let annotations = page.items.into_iter().map(|stored| Annotation::new(&scope.name, stored)).collect();
        Ok(AnnotationPage { total: page.total, annotations })
    }
}

#[derive(Default)]
pub struct AnnotationMutation;

#[Object]
impl AnnotationMutation {
    /// Changes what is given, and leaves the rest. Null if nothing is left written about the element.
    #[allow(clippy::too_many_arguments, reason = "each is an argument of the field")]
    async fn annotate(
        &self,
        ctx: &Context<'_>,
        id: ID,
        #[graphql(default)] values: Vec<FieldValue>,
        status: Option<ReviewStatus>,
        #[graphql(default, desc = "A term that does not exist is made.")] add_terms: Vec<String>,
        #[graphql(default)] remove_terms: Vec<String>,
        project: Option<String>,
    ) -> Result<Option<Annotation>> {
        let opened = open(ctx, project.as_deref(), Role::Steward)?;
        let subject = opened.subject(ctx, &id).await?;
        let change = |edit: &mut stored::Edit| {
            status.into_iter().for_each(|status| edit.status(&subject, status.into()));
            values.iter().try_for_each(|FieldValue { field, value }| edit.value(&subject, field, value))?;
            add_terms.iter().try_for_each(|term| edit.tag(&subject, term))
        };
        opened.change(change).await?;
        for term in &remove_terms {
            opened.dictionary.untag(&id, term, opened.by).await?;
        }
        opened.annotation(&id).await
    }

    /// Removes all that is written about an element, its links too, and says whether there was anything.
    async fn delete_annotation(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<bool> {
        Ok(open(ctx, project.as_deref(), Role::Steward)?.dictionary.delete_annotation(&id).await?)
    }

    /// After a rename: moves what is written about `from` and its members to `to` and its members of the same names.
    /// Corrections move too. Gives the number moved. An element that has an annotation of its own is passed over.
    async fn reattach_annotations(&self, ctx: &Context<'_>, from: ID, to: ID, project: Option<String>) -> Result<u64> {
        let opened = open(ctx, project.as_deref(), Role::Steward)?;
        opened.subject(ctx, &to).await?;
        let corrections = Desk::open(ctx, project.as_deref(), Role::Steward)?.reattach(&from, &to).await?;
        match opened.dictionary.reattach(&from, &to, opened.by).await {
            Err(lineal_store::Error::Missing(_)) if corrections > 0 => Ok(corrections),
            annotations => Ok(annotations? + corrections),
        }
    }

    /// Links two elements, and gives the annotation of the first.
    async fn add_business_link(
        &self,
        ctx: &Context<'_>,
        from: ID,
        #[graphql(desc = "The name of a `LinkType`.")] r#type: String,
        to: ID,
        project: Option<String>,
    ) -> Result<Option<Annotation>> {
        let opened = open(ctx, project.as_deref(), Role::Steward)?;
        let (one, other) = (opened.subject(ctx, &from).await?, opened.subject(ctx, &to).await?);
        opened.change(|edit| edit.link(&one, &r#type, &other)).await?;
        opened.annotation(&from).await
    }

    /// Says whether there was such a link.
    async fn remove_business_link(
        &self,
        ctx: &Context<'_>,
        from: ID,
        r#type: String,
        to: ID,
        project: Option<String>,
    ) -> Result<bool> {
        let opened = open(ctx, project.as_deref(), Role::Steward)?;
        Ok(opened.dictionary.unlink(&from, &r#type, &to, opened.by).await?)
    }
}
