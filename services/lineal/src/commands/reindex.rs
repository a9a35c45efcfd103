//! `lineal reindex`.

use std::process::ExitCode;

use serde_json::json;

use crate::Context;
use crate::api::{self, Target};
use crate::output::{self, Format};

const REBUILD: &str = "mutation($project: String) { rebuildSearchIndex(project: $project) }";

pub fn run(target: &Target, context: &Context) -> anyhow::Result<ExitCode> {
    api::with(context, target, async |api| {
        let elements: u64 = api.ask(REBUILD, json!({})).await?;
        match context.format() {
            Format::Json => output::json(&json!({"elements": elements}))?,
            _ => output::text(&format!("Indexed {elements} elements."))?,
        }
        Ok(ExitCode::SUCCESS)
    })
}
