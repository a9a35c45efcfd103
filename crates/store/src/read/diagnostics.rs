//! What could not be read.

use lineal_model::{Finding, Severity, Str};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::node::Named;
use super::{Page, Reader};
use crate::Result;

#[derive(Clone, Debug, Default, Serialize)]
pub struct DiagnosticFilter {
    pub severity: Option<Severity>,
    pub code: Option<String>,
    pub scan: Option<String>,
    pub file: Option<String>,
    /// The id of an element that they are about, or that holds one.
    pub element: Option<String>,
}

#[derive(Clone, Debug)]
pub struct DiagnosticCount {
    pub severity: Severity,
    pub code: String,
    pub count: u32,
}

#[derive(Deserialize)]
struct FindingRow(Str, String, u32, u32, u32, Named<Severity>, Str, String, String, Option<String>);

impl Reader {
    /// The gravest first, then by file and line.
    pub async fn diagnostics(&self, filter: &DiagnosticFilter, page: Page) -> Result<Vec<Finding>> {
        let mut parameters = json!(filter);
        (parameters["offset"], parameters["first"]) = (page.offset.into(), page.first.into());
        let rows: Vec<FindingRow> = self.rows(cypher!("read/diagnostics"), parameters).await?;
        let finding = |FindingRow(scan, file, line, start, end, Named(severity), code, message, help, element)| {
            Finding { scan, file, line, severity, code, message, help, start, end, element }
        };
        Ok(rows.into_iter().map(finding).collect())
    }

    /// The commonest first. The filter's severity and code are ignored, so that the counts show what else there is.
    pub async fn diagnostic_counts(&self, filter: &DiagnosticFilter) -> Result<Vec<DiagnosticCount>> {
        let rows: Vec<(Named<Severity>, String, u32)> =
            self.rows(cypher!("read/diagnostic-counts"), json!(filter)).await?;
        Ok(rows.into_iter().map(|(Named(severity), code, count)| DiagnosticCount { severity, code, count }).collect())
    }
}
