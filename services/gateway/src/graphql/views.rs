//! Views: filters under a name, built in or saved by people.

use async_graphql::{Context, ID, Object, SimpleObject};
use lineal_model::same_name;
use lineal_store::{SavedView, Store, keys};

use super::answer::EdgeType;
use super::elements::Level;
use super::filter::{Layout, ViewFilter};
use super::scans::timestamp;
use super::session::Access;
use crate::access::{Principal, Role};
use crate::error::{ApiError, Code, Result};

const LONGEST_TEXT: usize = 10_000;

/// A filter for lineage, under a name.
#[derive(SimpleObject)]
pub struct View {
    /// What `view` arguments take. They take the name too.
    id: ID,
    /// What to show.
    name: String,
    /// What it is for.
    description: String,
    /// It comes with lineal, and cannot be changed.
    built_in: bool,
    /// Everyone who can see the project can use it.
    shared: bool,
    /// The user who made it.
    owner: Option<String>,
    /// The caller may change and delete it: its owner may, and so may an administrator.
    editable: bool,
    /// When it was last saved.
    updated_at: Option<String>,
    /// Who last saved it.
    updated_by: Option<String>,
    /// What it shows.
    filter: ViewFilter,
}

impl View {
    fn saved(view: SavedView, principal: &Principal, project: &str) -> Result<Self> {
        Ok(Self {
            id: ID(view.id),
            name: view.name,
            description: view.description,
            built_in: false,
            shared: view.shared,
            editable: view.owner == principal.name || principal.require(project, Role::Administrator).is_ok(),
            owner: Some(view.owner),
            updated_at: timestamp(view.updated_at),
            updated_by: Some(view.updated_by),
            filter: ViewFilter::from_json(&view.filter)?,
        })
    }

    fn standard() -> [Self; 3] {
        use EdgeType::*;
        let view = |name: &str, description: &str, filter| Self {
            id: ID(name.to_lowercase().replace(' ', "-")),
            name: name.into(),
            description: description.into(),
            built_in: true,
            shared: true,
            owner: None,
            editable: false,
            updated_at: None,
            updated_by: None,
            filter,
        };
        let grouped = |business: &[EdgeType]| ViewFilter {
            edge_types: Some([&[Derives, Influences, Feeds, Runs, LinksTo, EquivalentTo], business].concat()),
            grouping: Some(Level::Object),
            layout: Some(Layout::LeftToRight),
            ..ViewFilter::default()
        };
        let network = ViewFilter { depth: Some(1), layout: Some(Layout::Network), ..ViewFilter::default() };
        [
            view("All Relationships", "Every neighbour of the subject, as a network.", network),
            view(
                "Governance",
                "Lineage and impact, with business terms, their hierarchy and business links.",
                grouped(&[SynonymOf, AssociatedWith, ParentOf, BusinessLink]),
            ),
            view(
                "Impact Analysis",
                "Lineage and impact. Terms appear without their associations.",
                grouped(&[SynonymOf, ParentOf]),
            ),
        ]
    }

    /// Those that the caller can use: the built-in ones, then the rest by name.
    async fn all(store: &Store, principal: &Principal, project: &str) -> Result<Vec<Self>> {
        let saved = store.views(project, &principal.name).await?.into_iter();
        Self::standard().into_iter().map(Ok).chain(saved.map(|view| Self::saved(view, principal, project))).collect()
    }

    /// The view with this id, or else with this name. Of several with one name, the caller's own is meant.
    async fn find(store: &Store, principal: &Principal, project: &str, wanted: &str) -> Result<Self> {
        let mut views = Self::all(store, principal, project).await?;
        if let Some(at) = views.iter().position(|view| view.id == wanted) {
            return Ok(views.swap_remove(at));
        }
        views.retain(|view| same_name(&view.name, wanted));
        let own = |view: &Self| view.owner.as_ref() == Some(&principal.name);
        if views.iter().any(own) {
            views.retain(own);
        }
        match views.len() {
            0 => Err(ApiError::new(Code::NotFound, format!("There is no view {wanted:?}."))),
            1 => Ok(views.swap_remove(0)),
            _ => Err(ApiError::bad_request(format!("Several people share a view named {wanted:?}. Give its id."))),
        }
    }

    async fn find_editable(ctx: &Context<'_>, project: &str, wanted: &str) -> Result<Self> {
        let session = ctx.session();
        let view = Self::find(&session.gateway.store, &session.principal, project, wanted).await?;
        let refusal = format!("The view {:?} is not yours to change. Save a copy under another name.", view.name);
        if view.editable { Ok(view) } else { Err(ApiError::new(Code::Forbidden, refusal)) }
    }
}

/// The filter of a view, if one is named, under the fields of `filter`.
pub async fn filter(
    store: &Store,
    principal: &Principal,
    project: &str,
    view: Option<&str>,
    filter: ViewFilter,
) -> Result<ViewFilter> {
    Ok(match view {
        Some(view) => filter.over(View::find(store, principal, project, view).await?.filter),
        None => filter,
    })
}

#[derive(Default)]
pub struct ViewQuery;

#[Object]
impl ViewQuery {
    /// The built-in views, then the caller's own and those that others share, by name.
    async fn views(&self, ctx: &Context<'_>, project: Option<String>) -> Result<Vec<View>> {
        let (scope, session) = (ctx.project(project.as_deref(), Role::Viewer)?, ctx.session());
        View::all(&session.gateway.store, &session.principal, &scope.name).await
    }
}

#[derive(Default)]
pub struct ViewMutation;

#[Object]
impl ViewMutation {
    /// Changes the view `id`; without it, the caller's own view of this name, which is made if there is none.
    #[allow(clippy::too_many_arguments, reason = "each is an argument of the field")]
    async fn save_view(
        &self,
        ctx: &Context<'_>,
        name: String,
        filter: ViewFilter,
        id: Option<ID>,
        #[graphql(desc = "Null keeps what it has.")] description: Option<String>,
        #[graphql(desc = "Null keeps what it has. A new view is not shared.")] shared: Option<bool>,
        project: Option<String>,
    ) -> Result<View> {
        let (scope, session) = (ctx.project(project.as_deref(), Role::Viewer)?, ctx.session());
        let (store, principal) = (&session.gateway.store, &session.principal);
        filter.clone().question(Vec::new())?;
        let filter = filter.to_json();
        if filter.len().max(description.as_ref().map_or(0, String::len)) > LONGEST_TEXT {
            return Err(ApiError::bad_request(format!(
                "A description or filter may have at most {LONGEST_TEXT} bytes."
            )));
        }
        let chosen = match &id {
            Some(id) => Some(View::find_editable(ctx, &scope.name, id).await?),
            None => None,
        };
        let owner = chosen.as_ref().and_then(|view| view.owner.clone()).unwrap_or_else(|| principal.name.clone());
        let rivals = View::all(store, principal, &scope.name).await?.into_iter();
        let namesake = rivals
            .filter(|view| view.owner.as_ref().is_none_or(|its| *its == owner))
            .find(|view| same_name(&view.name, &name));
        if namesake
            .as_ref()
            .is_some_and(|namesake| namesake.built_in || chosen.as_ref().is_some_and(|view| view.id != namesake.id))
        {
            return Err(ApiError::bad_request(format!("There is already a view named {name:?}.")));
        }
        let old = chosen.or(namesake);
        let view = SavedView {
            id: old.as_ref().map_or_else(keys::random_id, |old| old.id.to_string()),
            name,
            shared: shared.unwrap_or(old.as_ref().is_some_and(|old| old.shared)),
            description: description.or(old.map(|old| old.description)).unwrap_or_default(),
            filter,
            owner,
            updated_by: principal.name.clone(),
            ..SavedView::default()
        };
        View::saved(store.save_view(&scope.name, &view).await?, principal, &scope.name)
    }

    /// Deletes the view with this id or name.
    async fn delete_view(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<bool> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let view = View::find_editable(ctx, &scope.name, &id).await?;
        ctx.session().gateway.store.delete_view(&scope.name, &view.id).await?;
        Ok(true)
    }
}
