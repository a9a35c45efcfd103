//! `lineal equate`.

use std::process::ExitCode;

use anyhow::{bail, ensure};
use serde_json::{Value, json};

use super::reports;
use crate::Context;
use crate::api::{self, Target};

const LIST: &str = "query($project: String) { equivalences(project: $project) { oneId otherId onePath otherPath updatedBy updatedAt } }";
const EQUATE: &str = "mutation($project: String, $one: ID!, $other: ID!) { equate(project: $project, one: $one, other: $other) { oneId } }";
const UNDO: &str =
    "mutation($project: String, $one: ID!, $other: ID!) { unequate(project: $project, one: $one, other: $other) }";

#[derive(clap::Args)]
pub struct Args {
    /// Two elements of one level. With none, the equivalences that people have stated are only listed
    #[arg(num_args = 2, value_name = "NAME")]
    names: Vec<String>,
    /// Withdraw the equivalence
    #[arg(long, requires = "names")]
    undo: bool,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    api::with(context, &args.target, async |api| {
        match &args.names[..] {
            [] => {}
            [one, other] if args.undo => {
                // An element that has vanished is known only by what was stated about it.
                let stated: Vec<Value> = api.ask(LIST, json!({})).await?;
                let id = async |name: &str| {
                    let mut ends = stated
                        .iter()
                        .flat_map(|it| [(&it["oneId"], &it["onePath"]), (&it["otherId"], &it["otherPath"])]);
                    match ends.find(|&(id, path)| id == name || path == name) {
                        Some((id, _)) => anyhow::Ok(id.clone()),
                        None => Ok(api.resolve(name).await?.id.into()),
                    }
                };
                let withdrawn: bool = api.ask(UNDO, json!({"one": id(one).await?, "other": id(other).await?})).await?;
                ensure!(withdrawn, "Nobody has stated that {one:?} and {other:?} are equivalent.");
            }
            [one, other] => {
                let ids = json!({"one": api.resolve(one).await?.id, "other": api.resolve(other).await?.id});
                api.ask::<Value>(EQUATE, ids).await?;
            }
            _ => bail!("Name two elements."),
        }
        let stated: Value = api.ask(LIST, json!({})).await?;
        reports::print(context, &stated, &stated, &["onePath", "otherPath", "updatedBy", "updatedAt"])
    })
}
