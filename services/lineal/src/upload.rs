//! Scans for a server on another machine: the files are read and masked here, and only changed ones are sent.

use std::collections::HashSet;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, bail};
use lineal_model::Document;
use lineal_readers::{Collected, collect};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::Api;
use crate::scanning::{Plan, Run, names};

/// One round is enough unless another upload of the same scan keeps getting in between.
const MOST_ROUNDS: usize = 4;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Needed(Vec<String>),
    Run(Box<Run>),
}

impl Plan<'_> {
    /// As [`Plan::run`]. It asks nothing that a token for one scan may not.
    pub async fn upload(&self, api: &Api, commit: Option<&str>) -> anyhow::Result<Vec<Run>> {
        let mut runs = Vec::new();
        for (path, name) in self.paths.iter().zip(names(&self.paths, &[])) {
            let commit = commit.map(String::from).or_else(|| git_commit(path));
            let run = self.send(api, path, self.name.as_ref().unwrap_or(&name), commit).await?;
            let poll =
                async |id: &str| Ok(api.send(Method::GET, &format!("api/v1/uploads/{id}"), None).await?.json().await?);
            runs.push(run.follow_with(poll).await?);
        }
        Ok(runs)
    }

    async fn send(&self, api: &Api, path: &Path, scan: &str, commit: Option<String>) -> anyhow::Result<Run> {
        let (folder, name, selection) = (path.to_owned(), scan.to_owned(), self.reading.selection());
        let read = tokio::task::spawn_blocking(move || collect(&folder, &name, &selection, &|_, _| {}));
        let Collected { documents, summary, .. } = read.await??;
        let mut needed = HashSet::new();
        for _ in 0..MOST_ROUNDS {
            let entry = |Document { path, text, digest, .. }: &Document| match needed.contains(path) {
                true => json!({"path": path, "text": text}),
                false => json!({"path": path, "digest": format!("{digest:x}")}),
            };
            let mut body = json!({
                "project": api.project, "scan": scan, "dialect": self.reading.dialect, "commit": commit,
                "force": self.force, "mappings": self.mappings, "summary": summary,
            });
            body["documents"] = documents.iter().map(entry).collect::<Value>();
            let answer = api.send(Method::POST, "api/v1/uploads", Some(body)).await?;
            match answer.json().await.context("The server's answer is not as expected; is it another version?")? {
                Answer::Needed(paths) => needed.extend(paths),
                Answer::Run(run) => return Ok(*run),
            }
        }
        bail!("The scan {scan:?} kept changing on the server during the upload. Try again.")
    }
}

/// The commit that is checked out where the path lies, if git is installed and knows one.
fn git_commit(path: &Path) -> Option<String> {
    let folder = if path.is_dir() { path } else { path.parent()? };
    let mut git = Command::new("git");
    let output =
        git.arg("-C").arg(folder).args(["rev-parse", "--verify", "HEAD"]).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
