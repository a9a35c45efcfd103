//! The glossary.

use async_graphql::{Context, InputObject, Object, SimpleObject};
use lineal_store::dictionary::{self as stored, Edit, Relation};

use super::{ReviewStatus, open};
use crate::access::Role;
use crate::error::Result;
use crate::graphql::limits;
use crate::graphql::scans::timestamp;
use crate::graphql::session::Access;

/// A business term. `annotations(term:)` lists the elements that have it.
#[derive(SimpleObject)]
pub struct Term {
    /// Unique in its project, in any letter case.
    name: String,
    /// What it means.
    description: Option<String>,
    /// How far its review has got.
    status: ReviewStatus,
    /// The broader term.
    parent: Option<String>,
    /// The narrower terms.
    children: Vec<String>,
    /// Terms that mean the same.
    synonyms: Vec<String>,
    /// Terms that have to do with it.
    associations: Vec<String>,
    /// How many elements have it.
    element_count: u64,
    /// Who last changed it.
    updated_by: String,
    /// When.
    updated_at: Option<String>,
}

impl From<stored::Term> for Term {
    fn from(term: stored::Term) -> Self {
        Self {
            name: term.name,
            description: term.description,
            status: term.status.into(),
            parent: term.parent,
            children: term.children,
            synonyms: term.synonyms,
            associations: term.associations,
            element_count: term.elements,
            updated_by: term.updated_by,
            updated_at: timestamp(term.updated_at),
        }
    }
}

/// Part of a list of terms.
#[derive(SimpleObject)]
struct TermPage {
    /// In the whole list.
    total: u64,
    /// By name.
    terms: Vec<Term>,
}

/// A change to a term. What is left out stays as it is, and any term that is named is made if need be.
#[derive(InputObject)]
struct TermInput {
    /// It cannot hold a semicolon.
    name: String,
    /// A blank one clears it.
    description: Option<String>,
    /// How far its review has got.
    status: Option<ReviewStatus>,
    /// A blank one puts the term at the top.
    parent: Option<String>,
    /// Replaces its synonyms.
    synonyms: Option<Vec<String>>,
    /// Replaces its associations with other terms.
    associations: Option<Vec<String>>,
}

impl TermInput {
    fn apply(&self, edit: &mut Edit) -> lineal_store::Result<()> {
        edit.term(&self.name, self.description.as_deref(), self.status.map(Into::into))?;
        let relations = [
            (Relation::Parent, self.parent.as_ref().map(std::slice::from_ref)),
            (Relation::Synonym, self.synonyms.as_deref()),
            (Relation::Association, self.associations.as_deref()),
        ];
        for (relation, others) in relations {
            let Some(others) = others else { continue };
            edit.unrelate(&self.name, relation);
            let mut others = others.iter().filter(|other| !other.trim().is_empty());
            others.try_for_each(|other| edit.relate(&self.name, relation, other))?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct TermQuery;

#[Object]
impl TermQuery {
    /// A project's terms.
    #[graphql(complexity = "limits::SEARCH_COST + child_complexity")]
    async fn terms(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        #[graphql(default, desc = "The starts of words in the name or description.")] text: String,
        #[graphql(default = 500)] first: u32,
        #[graphql(default)] offset: u32,
    ) -> Result<TermPage> {
        let page =
            open(ctx, project.as_deref(), Role::Viewer)?.dictionary.terms(&text, limits::page(first, offset)?).await?;
        ctx.session().spend(page.items.len())?;
        Ok(TermPage { total: page.total, terms: page.items.into_iter().map(Term::from).collect() })
    }

    /// The term with this name, if there is one.
    async fn term(&self, ctx: &Context<'_>, name: String, project: Option<String>) -> Result<Option<Term>> {
        Ok(open(ctx, project.as_deref(), Role::Viewer)?.dictionary.term(&name).await?.map(Term::from))
    }
}

#[derive(Default)]
pub struct TermMutation;

#[Object]
impl TermMutation {
    /// Makes or changes a term.
    async fn save_term(&self, ctx: &Context<'_>, term: TermInput, project: Option<String>) -> Result<Option<Term>> {
        let opened = open(ctx, project.as_deref(), Role::Steward)?;
        opened.change(|edit| term.apply(edit)).await?;
        Ok(opened.dictionary.term(&term.name).await?.map(Term::from))
    }

    /// The term keeps its relations and its elements.
    async fn rename_term(
        &self,
        ctx: &Context<'_>,
        name: String,
        to: String,
        project: Option<String>,
    ) -> Result<Option<Term>> {
        let opened = open(ctx, project.as_deref(), Role::Steward)?;
        opened.dictionary.rename_term(&name, &to, opened.by).await?;
        Ok(opened.dictionary.term(&to).await?.map(Term::from))
    }

    /// Takes a term off its elements and deletes it; its children move up. Says whether there was such a term.
    async fn delete_term(&self, ctx: &Context<'_>, name: String, project: Option<String>) -> Result<bool> {
        Ok(open(ctx, project.as_deref(), Role::Steward)?.dictionary.delete_term(&name).await?)
    }
}
