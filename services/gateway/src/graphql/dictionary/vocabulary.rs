//! Annotation fields and link types, and importing sheets.

use async_graphql::{Context, Object, SimpleObject};

use super::{Opened, open};
use crate::access::Role;
use crate::error::Result;
use crate::graphql::elements;
use crate::graphql::session::Access;
use crate::sheets::{Import, Imported};

/// Something that people can write about an element.
#[derive(SimpleObject)]
struct AnnotationField {
    /// Unique in its project, in any letter case.
    name: String,
    /// The kinds of element that have it. Empty means all.
    kinds: Vec<&'static str>,
    /// Name and Description, which cannot be deleted.
    built_in: bool,
}

/// A type of business link.
#[derive(SimpleObject)]
struct LinkType {
    /// Reads from the link's start to its end, as `Replaces` does.
    name: String,
    /// Reads the other way, as `Is replaced by` does.
    inverse: Option<String>,
    /// It cannot be deleted.
    built_in: bool,
}

/// What a project's annotations and business links can be.
#[derive(SimpleObject)]
struct Dictionary {
    /// In the order to show them.
    fields: Vec<AnnotationField>,
    /// In the order to show them.
    link_types: Vec<LinkType>,
}

impl Opened<'_> {
    async fn vocabulary(&self) -> Result<Dictionary> {
        use lineal_store::dictionary as stored;
        let stored::Vocabulary { fields, link_types } = self.dictionary.vocabulary().await?;
        let field = |stored::Field { name, kinds, built_in }| AnnotationField {
            name,
            kinds: kinds.into_iter().map(|kind| kind.name()).collect(),
            built_in,
        };
        let link_type = |stored::LinkType { name, inverse, built_in }| LinkType { name, inverse, built_in };
        Ok(Dictionary {
            fields: fields.into_iter().map(field).collect(),
            link_types: link_types.into_iter().map(link_type).collect(),
        })
    }
}

#[derive(Default)]
pub struct VocabularyQuery;

#[Object]
impl VocabularyQuery {
    /// A project's annotation fields and link types.
    async fn dictionary(&self, ctx: &Context<'_>, project: Option<String>) -> Result<Dictionary> {
        open(ctx, project.as_deref(), Role::Viewer)?.vocabulary().await
    }
}

#[derive(Default)]
pub struct VocabularyMutation;

#[Object]
impl VocabularyMutation {
    /// Makes a field, or sets the kinds of element that have it. Values already written stay.
    async fn save_annotation_field(
        &self,
        ctx: &Context<'_>,
        name: String,
        #[graphql(desc = "By default, all.")] kinds: Option<Vec<String>>,
        project: Option<String>,
    ) -> Result<Dictionary> {
        let opened = open(ctx, project.as_deref(), Role::Steward)?;
        let kinds = elements::kinds(kinds.as_deref())?;
        opened.change(|edit| edit.field(&name, kinds)).await?;
        opened.vocabulary().await
    }

    /// Deletes a field. One that holds values needs `force`, and they go with it.
    async fn delete_annotation_field(
        &self,
        ctx: &Context<'_>,
        name: String,
        #[graphql(default)] force: bool,
        project: Option<String>,
    ) -> Result<Dictionary> {
        let opened = open(ctx, project.as_deref(), Role::Steward)?;
        opened.dictionary.delete_field(&name, force, opened.by).await?;
        opened.vocabulary().await
    }

    /// Makes a type of business link, or sets how it reads backwards.
    async fn save_link_type(
        &self,
        ctx: &Context<'_>,
        name: String,
        inverse: Option<String>,
        project: Option<String>,
    ) -> Result<Dictionary> {
        let opened = open(ctx, project.as_deref(), Role::Steward)?;
        opened.change(|edit| edit.link_type(&name, inverse.as_deref())).await?;
        opened.vocabulary().await
    }

    /// Deletes a type of business link. One that links have needs `force`, and they go with it.
    async fn delete_link_type(
        &self,
        ctx: &Context<'_>,
        name: String,
        #[graphql(default)] force: bool,
        project: Option<String>,
    ) -> Result<Dictionary> {
        let opened = open(ctx, project.as_deref(), Role::Steward)?;
        opened.dictionary.delete_link_type(&name, force).await?;
        opened.vocabulary().await
    }

    /// Imports a sheet of annotations, terms or links, as `/export/dictionary/SHEET.csv` gives them; its header says
    /// which. A blank cell changes nothing. If any row has a problem, nothing is imported.
    async fn import_dictionary(
        &self,
        ctx: &Context<'_>,
        csv: String,
        #[graphql(default, desc = "Make the fields and link types that the project lacks.")] create: bool,
        #[graphql(default, desc = "Only look for problems.")] dry_run: bool,
        project: Option<String>,
    ) -> Result<Imported> {
        let opened = open(ctx, project.as_deref(), Role::Steward)?;
        let import = Import { store: &ctx.session().gateway.store, project: &opened.scope.name, create };
        import.run(&csv, (!dry_run).then_some(opened.by)).await
    }
}
