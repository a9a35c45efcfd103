//! `lineal backup` and `lineal restore`.

use std::io::Write;
use std::path::{Path, PathBuf, absolute};
use std::process::ExitCode;

use anyhow::{Context as _, ensure};
use lineal_store::backup::{Contents, inspect};
use serde_json::json;

use crate::api::{self, Target};
use crate::backend::{Backend, Duty};
use crate::data_folder::DataFolder;
use crate::{Context, output, runtime};

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, such as lineal.jsonl.gz. It holds every project
    file: PathBuf,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A file that `lineal backup` wrote
    file: PathBuf,
}

/// The file appears only once it is whole, and only its owner may read it.
pub fn backup(Args { file, target }: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let unwritable = || format!("Cannot write {}", file.display());
    let is_free = file.metadata().map_or(true, |about| about.is_file() && about.len() == 0);
    ensure!(is_free || inspect(&file).is_ok(), "{} exists and is not a backup, so it is not replaced.", file.display());
    let mut partial = tempfile::NamedTempFile::new_in(absolute(&file)?.parent().unwrap_or(Path::new(".")))
        .with_context(unwritable)?;
    api::with(context, &target, async |api| {
        let mut response = api.send(reqwest::Method::GET, "api/v1/backup", None).await?;
        while let Some(bytes) = response.chunk().await.context("The backup was cut short")? {
            partial.write_all(&bytes).with_context(unwritable)?;
        }
        partial.as_file().sync_all().with_context(unwritable)?;
        let contents = inspect(partial.path())?;
        partial.persist(&file).with_context(unwritable)?;
        describe(&contents, context)
    })
}

/// It needs the store to itself, so it goes straight to Neo4j and not through a server.
pub fn restore(RestoreArgs { file }: RestoreArgs, context: &Context) -> anyhow::Result<ExitCode> {
    // A bad file costs no start of Neo4j, and leaves no data folder behind.
    let contents = inspect(&file)?;
    let folder = DataFolder::open(&context.settings)?;
    let unfinished = runtime::block_on(async {
        let backend = Backend::try_start(&context.settings, &folder, Duty::Restoring(&file)).await?;
        let backend = backend
            .context("Another lineal is using this data folder. Stop it, or set LINEAL_DATA_DIR to a new one.")?;
        let unfinished = backend.unfinished().await;
        backend.stop().await;
        unfinished
    })?;
    ensure!(
        unfinished.is_empty(),
        "All is restored, but the graphs of {unfinished:?} are left for the next start to compute."
    );
    describe(&contents, context)
}

fn describe(contents: &Contents, context: &Context) -> anyhow::Result<ExitCode> {
    Ok(output::records(context.format(), &["taken", "projects", "documents", "records"], &json!(contents))?)
}
