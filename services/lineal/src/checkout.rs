//! A folder as it is, or as it was in a git revision.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use tempfile::TempDir;

pub struct Checkout {
    path: PathBuf,
    _scratch: Option<TempDir>,
}

/// Runs git and gives what it prints.
fn git(command: &mut Command) -> anyhow::Result<String> {
    let output = command.output().context("git could not be run")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn git_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder);
    command
}

impl Checkout {
    /// `name` is a folder or a file, or else a revision of the repository that holds `folder`, of which that folder is taken.
    pub fn of(name: &str, folder: &Path) -> anyhow::Result<Self> {
        if Path::new(name).exists() {
            return Ok(Self { path: name.into(), _scratch: None });
        }
        let wanted = if name.contains(':') { name.to_owned() } else { format!("{name}:./") };
        let tree =
            git(git_in(folder).args(["rev-parse", "--verify", "--end-of-options", &wanted])).with_context(|| {
                format!("{name} is neither a folder nor a git revision that holds {}", folder.display())
            })?;
        // An index of our own leaves the user's index and files as they are.
        let scratch = tempfile::tempdir()?;
        let (index, path) = (scratch.path().join("index"), scratch.path().join("files"));
        std::fs::create_dir(&path)?;
        let repository = git(git_in(folder).args(["rev-parse", "--absolute-git-dir"]))?;
        for arguments in [&["read-tree", &tree][..], &["checkout-index", "--all"]] {
            git(git_in(&path)
                .env("GIT_DIR", &repository)
                .env("GIT_WORK_TREE", &path)
                .env("GIT_INDEX_FILE", &index)
                .args(arguments))?;
        }
        Ok(Self { path, _scratch: Some(scratch) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path of a folder from the top of its repository, ending in `/`; empty at the top or outside any.
    pub fn prefix(folder: &Path) -> String {
        git(git_in(folder).args(["rev-parse", "--show-prefix"])).unwrap_or_default()
    }
}
