//! What `scan`, `serve` and `extract` share: which files to read, what each scan is called, and following a run.

use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lineal_model::{Mappings, Platform};
use lineal_readers::Selection;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use crate::api::Api;
use crate::output::{self, Format};
use crate::settings;

const PROJECT: &str = "query($project: String) { project(name: $project) { scans { name path } } }";
const CLEAR: &str = "mutation($project: String, $name: String!) { clearScan(project: $project, name: $name) }";
const START: &str = "mutation($project: String, $name: String, $path: String, $include: [String!], $exclude: [String!],
                              $dialect: String, $mappings: JSON, $force: Boolean!) {
    runScan(project: $project, name: $name, path: $path, include: $include, exclude: $exclude, dialect: $dialect,
            mappings: $mappings, force: $force, wait: false)
    { id scan status error summaryText summary progress { step done total } }
}";
const POLL: &str = "query($project: String, $id: ID!) {
    run(project: $project, id: $id) { id scan status error notes summaryText summary progress { step done total } }
}";
const DIAGNOSTICS: &str = "query($project: String, $scan: String) {
    diagnostics(project: $project, scan: $scan, first: 1) { counts { severity code count } }
}";

/// The flags that say how to read a folder.
#[derive(clap::Args)]
pub struct Reading {
    /// The dialect of the SQL files [default: the files decide]
    #[arg(long, ignore_case = true, value_parser = dialects())]
    pub dialect: Option<Platform>,
    /// Read only the files that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Leave out the files and folders that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

fn dialects() -> impl TypedValueParser<Value = Platform> {
    PossibleValuesParser::new(Platform::iter().map(Platform::name))
        .try_map(|name| name.to_lowercase().parse::<Platform>())
}

impl Reading {
    /// Takes from the settings whatever no flag gave.
    pub fn or(self, settings: &settings::Scan) -> Reading {
        let either = |flags: Vec<String>, set: &[String]| if flags.is_empty() { set.to_vec() } else { flags };
        Reading {
            dialect: self.dialect.or(settings.dialect),
            include: either(self.include, &settings.include),
            exclude: either(self.exclude, &settings.exclude),
        }
    }

    pub fn selection(&self) -> Selection {
        Selection { include: self.include.clone(), exclude: self.exclude.clone() }
    }
}

/// The real paths, each once. A path that does not exist is an error before anything slow starts.
pub fn resolve(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut resolved = Vec::new();
    for path in paths {
        let real = dunce::canonicalize(path).with_context(|| format!("Cannot read {}", path.display()))?;
        if !resolved.contains(&real) {
            resolved.push(real);
        }
    }
    Ok(resolved)
}

#[derive(Deserialize)]
pub struct StoredScan {
    name: String,
    path: Option<PathBuf>,
}

/// A name for the scan of each path: the one it has already, else as few of the path's last names as tell it from
/// other folders. So `a/sql` never replaces `b/sql`, but a folder that was moved keeps its scan.
pub fn names(paths: &[PathBuf], stored: &[StoredScan]) -> Vec<String> {
    let name = |path: &PathBuf| {
        if let Some(scan) = stored.iter().find(|scan| scan.path.as_ref() == Some(path)) {
            return scan.name.clone();
        }
        let is_free = |(length, name): &(usize, String)| {
            !paths.iter().any(|other| other != path && ending(other, *length) == *name)
                && !stored.iter().any(|scan| scan.name == *name && scan.path.as_ref().is_some_and(|it| it.exists()))
        };
        let free = (1..path.components().count()).map(|length| (length, ending(path, length))).find(is_free);
        free.map_or_else(|| path.to_string_lossy().into_owned(), |(_, name)| name)
    };
    paths.iter().map(name).collect()
}

fn ending(path: &Path, length: usize) -> String {
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    let names: Vec<_> = names.map(|name| name.as_os_str().to_string_lossy()).collect();
    names[names.len().saturating_sub(length)..].join("/")
}

/// Scans to run through the API.
pub struct Plan<'a> {
    /// As [`resolve`] gives them.
    pub paths: Vec<PathBuf>,
    pub name: Option<String>,
    pub reading: Reading,
    /// These replace those that the last scan brought.
    pub mappings: Option<&'a Mappings>,
    pub force: bool,
    /// Whether to empty each scan before it is run.
    pub clear: bool,
}

#[derive(Default, Deserialize)]
struct Project {
    scans: Vec<StoredScan>,
}

impl Plan<'_> {
    /// Runs each scan to its end. One that fails does not stop the others.
    pub async fn run(&self, api: &Api) -> anyhow::Result<Vec<Run>> {
        let project = api.ask::<Option<Project>>(PROJECT, json!({})).await?.unwrap_or_default();
        let mut runs = Vec::new();
        for (path, name) in self.paths.iter().zip(names(&self.paths, &project.scans)) {
            let name = self.name.as_ref().unwrap_or(&name);
            if self.clear && project.scans.iter().any(|scan| scan.name == *name) {
                api.ask::<IgnoredAny>(CLEAR, json!({ "name": name })).await?;
            }
            let Reading { dialect, include, exclude } = &self.reading;
            let path = path.to_str().with_context(|| format!("The path {} is not Unicode.", path.display()))?;
            let scan = json!({
                "name": name, "path": path, "include": include, "exclude": exclude, "dialect": dialect,
                "mappings": self.mappings, "force": self.force,
            });
            runs.push(api.ask::<Run>(START, scan).await?.follow(api).await?);
        }
        // Only now, since a later scan can define what an earlier one left open.
        for run in runs.iter_mut().filter(|run| run.succeeded()) {
            run.diagnostics = api.ask::<Counts>(DIAGNOSTICS, json!({ "scan": run.scan })).await?.counts;
        }
        Ok(runs)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    id: String,
    pub scan: String,
    pub status: String,
    pub error: Option<String>,
    summary: Value,
    #[serde(skip_serializing)]
    summary_text: Option<String>,
    #[serde(skip_serializing)]
    progress: Option<Progress>,
    #[serde(default)]
    diagnostics: Vec<Count>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Deserialize)]
struct Progress {
    step: String,
    done: u64,
    total: u64,
}

#[derive(Deserialize)]
struct Counts {
    counts: Vec<Count>,
}

#[derive(Serialize, Deserialize)]
struct Count {
    severity: String,
    code: String,
    count: u64,
}

impl Run {
    /// Waits for the run's end, with a progress bar if standard error is a terminal.
    pub async fn follow(self, api: &Api) -> anyhow::Result<Run> {
        self.follow_with(async |id| api.ask(POLL, json!({ "id": id })).await).await
    }

    /// As [`Run::follow`], with another way to ask how the run of an id stands.
    pub async fn follow_with(mut self, poll: impl AsyncFn(&str) -> anyhow::Result<Option<Run>>) -> anyhow::Result<Run> {
        let style =
            ProgressStyle::with_template("{spinner} {prefix}: {msg:12} [{bar:30}] {human_pos}/{human_len} {elapsed}")?;
        let bar = ProgressBar::new(0).with_style(style.progress_chars("=> ")).with_finish(ProgressFinish::AndClear);
        bar.set_prefix(output::plain(&self.scan).into_owned());
        let mut pause = Duration::from_millis(10);
        while matches!(self.status.as_str(), "QUEUED" | "RUNNING") {
            if let Some(Progress { step, done, total }) = self.progress {
                bar.set_message(step);
                bar.set_length(total);
                bar.set_position(done);
            }
            bar.tick();
            tokio::time::sleep(pause).await;
            pause = pause.mul_f32(1.2).min(Duration::from_millis(200));
            self = poll(&self.id).await?.context("The scan was deleted while it ran.")?;
        }
        Ok(self)
    }

    fn succeeded(&self) -> bool {
        self.status.starts_with("SUCCEEDED")
    }

    /// A sentence, if the run failed, was refused or was cancelled.
    pub fn failure(&self) -> Option<String> {
        let reason = self.error.as_deref().unwrap_or_default();
        (!self.succeeded()).then(|| format!("error: The scan {:?} changed nothing. {reason}", self.scan))
    }
}

/// Prints how runs ended, and gives the exit code 1 unless all succeeded.
pub fn report(runs: &[Run], format: Format) -> anyhow::Result<ExitCode> {
    match format {
        Format::Text => output::text(&runs.iter().map(Run::to_string).collect::<Vec<_>>().join("\n"))?,
        Format::Json => output::json(&json!({ "runs": runs }))?,
        Format::Csv => {
            let row = |run: &Run| [run.scan.clone(), run.status.clone(), run.error.clone().unwrap_or_default()];
            output::csv(["scan", "status", "error"], runs.iter().map(row))?;
        }
    }
    let failures: Vec<String> = runs.iter().filter_map(Run::failure).collect();
    failures.iter().for_each(|failure| output::note(failure));
    Ok(ExitCode::from(u8::from(!failures.is_empty())))
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Scan {}: {}", self.scan, self.status.to_lowercase().replace('_', " "))?;
        self.summary_text.iter().flat_map(|text| text.lines()).try_for_each(|line| write!(f, "\n  {line}"))?;
        self.notes.iter().try_for_each(|note| write!(f, "\n  warning: {}", output::plain(note)))?;
        let warnings = self.diagnostics.iter().filter(|count| count.severity != "INFO");
        let warnings: Vec<String> = warnings.map(|Count { code, count, .. }| format!("{count} {code}")).collect();
        if !warnings.is_empty() {
            write!(f, "\n  Warnings: {}", warnings.join(", "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_of_one_name_get_different_scans() {
        let paths = ["/x/a/sql", "/x/b/sql", "/x/reports"].map(PathBuf::from);
        assert_eq!(names(&paths, &[]), ["a/sql", "b/sql", "reports"]);
    }

    #[test]
    fn a_stored_scan_is_taken_over_only_when_its_folder_is_gone() {
        let folder = tempfile::tempdir().unwrap();
        let stored = |path: &Path| [StoredScan { name: "sql".into(), path: Some(path.into()) }];
        let new = [PathBuf::from("/x/b/sql")];
        assert_eq!(names(&new, &stored(folder.path())), ["b/sql"]);
        assert_eq!(names(&new, &stored(&folder.path().join("gone"))), ["sql"]);
        assert_eq!(names(&[folder.path().into()], &stored(folder.path())), ["sql"]);
    }
}
