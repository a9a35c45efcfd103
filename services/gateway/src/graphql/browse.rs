//! Lists of a project's systems and objects.

use async_graphql::{Context, Object, SimpleObject};
use lineal_store::read::{self, Shelf};

use super::elements::{self, Element};
use super::limits;
use super::plain::Rows;
use super::session::Access;
use crate::access::Role;
use crate::error::Result;

/// One place in the browse tree.
#[derive(SimpleObject)]
struct Listing {
    /// The scans, kinds or folders here.
    groups: Vec<Group>,
    /// How many objects lie directly here.
    total: u32,
    /// A page of them, by dotted name.
    elements: Rows<Element>,
}

/// A scan, a kind or a folder. Pass `scan`, `kind` and `folder` to `browse` to open it.
#[derive(SimpleObject)]
struct Group {
    /// What to show.
    name: String,
    /// The objects in it, at any depth.
    count: u32,
    /// The scan that it is or lies in.
    scan: String,
    /// The kind that it is or lies in.
    kind: Option<&'static str>,
    /// The path of a folder.
    folder: Option<String>,
}

/// A page of a list of elements.
#[derive(SimpleObject)]
pub struct ElementPage {
    /// The length of the whole list.
    pub total: u32,
    /// This page.
    pub elements: Rows<Element>,
}

impl From<read::Group> for Group {
    fn from(read::Group { name, count, shelf }: read::Group) -> Self {
        let (scan, kind) = (shelf.scan.unwrap_or_default(), shelf.kind.map(|kind| kind.name()));
        Self { name, count, scan, kind, folder: Some(shelf.folder).filter(|folder| !folder.is_empty()) }
    }
}

#[derive(Default)]
pub struct BrowseQuery;

#[Object]
impl BrowseQuery {
    /// The databases, projects and models that nothing holds. Go down from them with `members`.
    async fn systems(&self, ctx: &Context<'_>, project: Option<String>) -> Result<Rows<Element>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let graph = scope.graph().await?;
        Ok(graph.elements(&graph.reader.systems().await?))
    }

    /// Objects as a tree of scan, then kind, then folder. Give no argument, `scan`, `scan` and `kind`, or all three.
    #[allow(clippy::too_many_arguments, reason = "each is an argument of the field")]
    async fn browse(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        scan: Option<String>,
        kind: Option<String>,
        folder: Option<String>,
        #[graphql(default = 500)] first: u32,
        #[graphql(default)] offset: u32,
    ) -> Result<Listing> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let kind = kind.as_deref().map(elements::kind).transpose()?;
        let shelf = Shelf { scan, kind, folder: folder.unwrap_or_default().trim_matches('/').into() };
        let graph = scope.graph().await?;
        let listing = graph.reader.browse(&shelf, limits::page(first, offset)?).await?;
        let groups = listing.groups.into_iter().map(Group::from).collect();
        Ok(Listing { groups, total: listing.total, elements: graph.elements(&listing.objects) })
    }

    /// The tables, files and other objects that are used but defined nowhere. Their `members` are the columns seen.
    async fn external_sources(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        #[graphql(default = 500)] first: u32,
        #[graphql(default)] offset: u32,
    ) -> Result<ElementPage> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let graph = scope.graph().await?;
        let (total, objects) = graph.reader.external_sources(limits::page(first, offset)?).await?;
        Ok(ElementPage { total, elements: graph.elements(&objects) })
    }
}
