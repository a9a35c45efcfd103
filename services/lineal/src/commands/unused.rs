//! `lineal unused`.

use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Context;
use crate::api::{self, Target};
use crate::output::{self, Format};

const UNUSED: &str = "query($project: String, $root: ID, $offset: Int!) {
    unused(project: $project, root: $root, first: 5000, offset: $offset) {
        total caveats objects { reason members element { id kind path file line } }
    }
}";

#[derive(clap::Args)]
pub struct Args {
    /// Only inside this database, schema, model or other element
    #[arg(long, value_name = "NAME")]
    under: Option<String>,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize, Deserialize)]
struct Page {
    total: usize,
    objects: Vec<Object>,
    caveats: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Object {
    reason: String,
    element: lineal_review::Subject,
    members: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    api::with(context, &args.target, async |api| {
        api.note_staleness().await;
        let root = match &args.under {
            Some(name) => Some(api.resolve(name).await?.id),
            None => None,
        };
        let mut all: Page = api.ask(UNUSED, json!({"root": root, "offset": 0})).await?;
        while all.objects.len() < all.total {
            let next: Page = api.ask(UNUSED, json!({"root": root, "offset": all.objects.len()})).await?;
            all.total = next.total;
            all.objects.extend(next.objects);
        }
        match context.format() {
            Format::Json => output::json(&all)?,
            format => {
                output::table(format, ["reason", "kind", "path", "members"], all.objects.iter().map(row))?;
                output::note(&all.caveats.join("\n"));
            }
        }
        Ok(ExitCode::SUCCESS)
    })
}

fn row(Object { reason, element, members }: &Object) -> [String; 4] {
    [reason.to_lowercase().replace('_', " "), element.kind.name().into(), element.path.clone(), members.join(", ")]
}
