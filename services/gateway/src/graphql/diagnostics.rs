//! What could not be read, and faults found in the estate.

use std::sync::Arc;

use async_graphql::{ComplexObject, Context, Enum, ID, Object, SimpleObject};
use lineal_model::Finding;
use lineal_store::read::DiagnosticFilter;

use super::limits;
use super::session::Access;
use super::source::{Location, Source};
use crate::access::Role;
use crate::error::Result;

/// How much a diagnostic matters.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "lineal_model::Severity")]
enum Severity {
    /// Nothing was lost.
    Info,
    /// Lineage may be missing, or the estate has a fault.
    Warning,
    /// The scan itself went wrong.
    Error,
}

/// Something that could not be read, or a fault in the estate.
#[derive(SimpleObject)]
#[graphql(complex)]
struct Diagnostic {
    /// How much it matters.
    severity: Severity,
    /// Stable, such as `sql-syntax`.
    code: String,
    /// What happened.
    message: String,
    /// The next step.
    help: String,
    #[graphql(flatten)]
    location: Location,
    /// The element that it is about.
    element_id: Option<ID>,
    #[graphql(skip)]
    project: Arc<str>,
}

#[ComplexObject]
impl Diagnostic {
    /// The text that it is about, with `context` lines on each side, or else within its whole document.
    async fn source(&self, ctx: &Context<'_>, context: Option<u32>) -> Result<Option<Source>> {
        Source::load(ctx, &self.project, Some(&self.location), context).await
    }
}

/// How often one code occurs.
#[derive(SimpleObject)]
struct DiagnosticCount {
    /// How much such a diagnostic matters.
    severity: Severity,
    /// As in `Diagnostic.code`.
    code: String,
    /// How many there are.
    count: u32,
}

/// A page of diagnostics.
#[derive(SimpleObject)]
struct DiagnosticPage {
    /// How many match.
    total: u32,
    /// The commonest first, whatever `severity` and `code` were asked for.
    counts: Vec<DiagnosticCount>,
    /// The gravest first, then by file and line.
    diagnostics: Vec<Diagnostic>,
}

#[derive(Default)]
pub struct DiagnosticQuery;

#[Object]
impl DiagnosticQuery {
    /// What could not be read, and faults found in the estate.
    #[allow(clippy::too_many_arguments, reason = "each is an argument of the field")]
    async fn diagnostics(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        severity: Option<Severity>,
        code: Option<String>,
        scan: Option<String>,
        file: Option<String>,
        #[graphql(desc = "Only those about this element or what it holds.")] element: Option<ID>,
        #[graphql(default = 500)] first: u32,
        #[graphql(default)] offset: u32,
    ) -> Result<DiagnosticPage> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let page = limits::page(first, offset)?;
        let filter =
            DiagnosticFilter { severity: severity.map(Into::into), code, scan, file, element: element.map(|id| id.0) };
        let reader = &scope.graph().await?.reader;
        let (counts, findings) =
            tokio::try_join!(reader.diagnostic_counts(&filter), reader.diagnostics(&filter, page))?;
        let matching = counts.iter().filter(|one| {
            filter.severity.is_none_or(|severity| severity == one.severity)
                && filter.code.as_ref().is_none_or(|code| *code == one.code)
        });
        let diagnostic =
            |Finding { scan, file, line, severity, code, message, help, start, end, element }| Diagnostic {
                severity: Severity::from(severity),
                code: code.into(),
                message,
                help,
                location: Location { scan: scan.into(), file, line, start, end },
                element_id: element.map(ID),
                project: scope.name.clone(),
            };
        Ok(DiagnosticPage {
            total: matching.map(|one| one.count).sum(),
            counts: counts
                .into_iter()
                .map(|one| DiagnosticCount { severity: one.severity.into(), code: one.code, count: one.count })
                .collect(),
            diagnostics: findings.into_iter().map(diagnostic).collect(),
        })
    }
}
