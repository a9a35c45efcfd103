//! What runs changed, and what nothing uses.

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use lineal_store::review::Recorded;

use super::limits;
use super::session::Access;
use crate::access::Role;
use crate::error::Result;

/// How much a change matters.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "lineal_review::Grade")]
enum ChangeGrade {
    /// No value is affected.
    Safe,
    /// An expression, a filter or a source differs.
    ChangesValues,
    /// Something still uses what is gone, or would now be cut short.
    Breaks,
}

/// Why something is listed as unused.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "lineal_review::Reason")]
enum UnusedReason {
    /// Nothing of the object reaches a report or an export.
    Unused,
    /// The object is used, and the listed members are not.
    UnusedMembers,
    /// All that the process loads is unused.
    UnusedLoad,
    /// The table is read, and nothing fills it although other tables of its database are filled.
    NeverWritten,
}

/// An element as it was when something was found. It may be gone since.
#[derive(SimpleObject)]
struct ElementRecord {
    /// As in `Element.id`.
    id: ID,
    /// As in `Element.kind`.
    kind: &'static str,
    /// As in `Element.path`.
    path: String,
    /// The file that matters.
    file: Option<String>,
    /// The line in that file.
    line: Option<u32>,
}

impl From<lineal_review::Subject> for ElementRecord {
    fn from(lineal_review::Subject { id, kind, path, file, line }: lineal_review::Subject) -> Self {
        Self { id: ID(id), kind: kind.name(), path, file, line }
    }
}

/// A report, page, measure, view or load that a change reaches.
#[derive(SimpleObject)]
struct AffectedElement {
    /// What is reached.
    element: ElementRecord,
    /// The change decides its rows, and gives it no value.
    rows_only: bool,
    /// The paths of the elements on a shortest way there.
    through: Vec<String>,
}

/// One thing that a run changed.
#[derive(SimpleObject)]
struct ElementChange {
    /// The id of the run.
    run: ID,
    /// The scan that was run.
    scan: String,
    /// When the run ended, in RFC 3339.
    time: Option<String>,
    /// How much it matters.
    grade: ChangeGrade,
    /// `added`, `removed`, `renamed` or `changed`.
    action: &'static str,
    /// What changed.
    element: ElementRecord,
    /// Sentences that say what differs, the edges that came and went included.
    notes: Vec<String>,
    /// The code that fails, for a change that breaks.
    broken: Vec<ElementRecord>,
    /// What lies downstream.
    affected: Vec<AffectedElement>,
    /// Whether `affected` is cut short; `reverseLineage` gives the rest.
    truncated: bool,
}

impl From<Recorded> for ElementChange {
    fn from(Recorded { run, scan, time, change }: Recorded) -> Self {
        let affected = |one: lineal_review::Affected| AffectedElement {
            element: one.element.into(),
            rows_only: one.rows_only,
            through: one.through,
        };
        Self {
            run: ID(run),
            scan,
            time: time.and_then(|time| jiff::Timestamp::from_millisecond(time).ok()).map(|time| time.to_string()),
            grade: change.grade.into(),
            action: change.action.name(),
            notes: change.sentences(),
            element: change.element.into(),
            broken: change.broken.into_iter().map(Into::into).collect(),
            affected: change.affected.into_iter().map(affected).collect(),
            truncated: change.truncated,
        }
    }
}

/// An object that is unused, in whole or in part, or never written.
#[derive(SimpleObject)]
struct UnusedObject {
    /// Why it is listed.
    reason: UnusedReason,
    /// The object.
    element: ElementRecord,
    /// The names of its unused members, for `UNUSED_MEMBERS`.
    members: Vec<String>,
}

/// A page of what nothing uses.
#[derive(SimpleObject)]
struct UnusedPage {
    /// How many match.
    total: usize,
    /// By reason, then by path.
    objects: Vec<UnusedObject>,
    /// Sentences on what could make the answer wrong: readers that were not scanned, and the project's diagnostics by code.
    caveats: Vec<String>,
}

#[derive(Default)]
pub struct ReviewQuery;

#[Object]
impl ReviewQuery {
    /// What a run changed, the gravest first. A project's first run has nothing to be compared with, and 1,000 changes are kept of each other.
    async fn run_changes(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        run: ID,
        #[graphql(default = 200)] first: u32,
        #[graphql(default)] offset: u32,
    ) -> Result<Vec<ElementChange>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let changes = scope.graph().await?.reader.changes_of_run(&run, limits::page(first, offset)?).await?;
        Ok(changes.into_iter().map(Into::into).collect())
    }

    /// What runs changed of an element and of all that it holds, the latest first.
    async fn history(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        id: ID,
        #[graphql(default = 200)] first: u32,
        #[graphql(default)] offset: u32,
    ) -> Result<Vec<ElementChange>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let changes = scope.graph().await?.reader.changes_of_element(&id, limits::page(first, offset)?).await?;
        Ok(changes.into_iter().map(Into::into).collect())
    }

    /// What reaches no report or export, counting filters, joins, relationships and sorts as use; and what is read but never written.
    async fn unused(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        reason: Option<UnusedReason>,
        #[graphql(desc = "Only this element and what it holds.")] root: Option<ID>,
        #[graphql(default = 200)] first: u32,
        #[graphql(default)] offset: u32,
    ) -> Result<UnusedPage> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let page = limits::page(first, offset)?;
        let mut usage = scope.graph().await?.reader.usage().await?;
        let is_under = |id: &str, root: &ID| {
            id.strip_prefix(root.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        usage.idle.retain(|idle| {
            reason.is_none_or(|reason| idle.reason == reason.into())
                && root.as_ref().is_none_or(|root| is_under(&idle.element.id, root))
        });
        let (total, caveats) = (usage.idle.len(), usage.sentences());
        let objects = usage.idle.into_iter().skip(page.offset as usize).take(page.first as usize);
        let objects = objects
            .map(|idle| UnusedObject {
                reason: idle.reason.into(),
                element: idle.element.into(),
                members: idle.members,
            })
            .collect();
        Ok(UnusedPage { total, objects, caveats })
    }
}
