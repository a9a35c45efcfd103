//! From a folder to documents.

use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use ignore::{DirEntry, WalkBuilder};
use lineal_model::{Code, Diagnostic, Document};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::archive::{Archive, SIZE_LIMIT, Unreadable};
use crate::format::{FORMATS, has_ending};
use crate::{SETTINGS_FILE, Summary, decode, folder_settings, mask};

const UNREADABLE: Code =
    Code::warning("unreadable-file", "Save the file again from its tool, or exclude it from the scan.");

/// A file that cannot be read is kept as a document under its path with this ending, holding the reason. That
/// way its diagnostic, like all of the graph, follows from the documents alone.
const UNREADABLE_ENDING: &str = ".unreadable";

/// Which files of a folder to read. A glob with no `/` matches a name at any depth; one that matches a folder
/// covers all that the folder holds. Letter case is ignored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    /// When empty, every file.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Collected {
    /// Sorted by path.
    pub documents: Vec<Document>,
    pub summary: Summary,
}

/// The folder could not be read whole, so what is missing from it must not be taken as deleted.
#[derive(Debug, thiserror::Error)]
pub enum CollectError {
    #[error("Cannot read {}: {cause}.", path.display())]
    Io { path: PathBuf, cause: std::io::Error },
    #[error("Cannot list the folder: {0}.")]
    Walk(#[from] ignore::Error),
    #[error("The glob is not valid: {0}.")]
    Glob(#[from] globset::Error),
    #[error("{}, {fault}", path.display())]
    Settings { path: PathBuf, fault: String },
}

/// A document as every reader expects it: lines end in `\n`, padding is gone and secrets are masked.
pub fn document(scan: &str, path: &str, text: &str) -> Document {
    let text = text.trim_end_matches(['\0', '\x1a']);
    if text.contains('\r') {
        return document(scan, path, &text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    Document::new(scan, path, mask(path, text))
}

/// The diagnostic that a document stands for, if it is the record of a file that could not be read.
pub(crate) fn unreadable(document: &Document) -> Option<Diagnostic> {
    let name = document.file_name().strip_suffix(UNREADABLE_ENDING)?;
    Some(UNREADABLE.at(document.whole(), format!("{name} was not read. {}", document.text)))
}

/// Reads the file or folder at `root`. `progress` is told how many files are done, and of how many.
pub fn collect(
    root: &Path,
    scan: &str,
    selection: &Selection,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Collected, CollectError> {
    let mut collected = Collected::default();
    let files = list(root, selection, true, &mut collected.summary.skipped)?;
    let done = AtomicUsize::new(0);
    let read_one = |(file, path): &(PathBuf, String)| {
        let outcome = read(file, scan, path).map_err(|cause| CollectError::Io { path: file.clone(), cause });
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
        outcome
    };
    let outcomes: Vec<Outcome> = files.par_iter().map(read_one).collect::<Result<_, _>>()?;
    for (outcome, (_, path)) in outcomes.into_iter().zip(&files) {
        let Collected { documents, summary } = &mut collected;
        match outcome {
            Outcome::Read(format, own) => {
                documents.extend(own);
                count(&mut summary.read, format);
            }
            Outcome::Unreadable(reason) => {
                documents.push(Document::new(scan, format!("{path}{UNREADABLE_ENDING}"), reason.0));
                count(&mut summary.skipped, "unreadable");
            }
            Outcome::Unrecognised if path == SETTINGS_FILE => {}
            Outcome::Unrecognised => {
                let ending = Path::new(path).extension().map(|ending| format!(".{}", ending.display()).to_lowercase());
                count(&mut summary.unrecognised, ending.as_deref().unwrap_or("with no ending"));
            }
        }
    }
    // Mappings alone are not an estate, and must not hide that the scan found nothing.
    if !collected.documents.is_empty() {
        collected.documents.extend(folder_settings::collect(root, scan)?);
    }
    collected.documents.sort_by(|one, other| one.path.cmp(&other.path));
    collected.documents.dedup_by(|one, other| one.path == other.path);
    Ok(collected)
}

fn count(counts: &mut BTreeMap<String, usize>, name: &str) {
    *counts.entry(name.into()).or_default() += 1;
}

enum Outcome {
    Read(&'static str, Vec<Document>),
    Unreadable(Unreadable),
    Unrecognised,
}

fn read(file: &Path, scan: &str, path: &str) -> std::io::Result<Outcome> {
    let packed = FORMATS.iter().find(|format| has_ending(path, format.archives));
    if packed.is_none() && !FORMATS.iter().any(|format| has_ending(path, format.extensions)) {
        return Ok(Outcome::Unrecognised);
    }
    if file.metadata()?.len() > SIZE_LIMIT {
        return Ok(Outcome::Unreadable(Unreadable::too_large()));
    }
    let bytes = std::fs::read(file)?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Ok(Outcome::Unreadable(Unreadable("It is a Git LFS pointer; run `git lfs pull`.".into())));
    }
    if let Some(format) = packed {
        let unpacked = catch_unwind(|| (format.unpack)(&mut Archive::open(bytes)?));
        return Ok(match unpacked.unwrap_or_else(|_| Err(Unreadable::damaged("its contents are not as expected"))) {
            Ok(entries) => {
                let entry = |(name, text): &(String, String)| {
                    document(scan, &format!("{path}/{}", name.replace('\\', "/")), text)
                };
                Outcome::Read(format.name, entries.iter().map(entry).collect())
            }
            Err(reason) => Outcome::Unreadable(reason),
        });
    }
    let text = decode(&bytes);
    Ok(match FORMATS.iter().find(|format| format.reads(path, &text)) {
        None => Outcome::Unrecognised,
        Some(_) if text.trim_end_matches('\0').bytes().take(200).filter(|&byte| byte == 0).count() > 2 => {
            Outcome::Unreadable(Unreadable("It is binary, or UTF-16 with no byte-order mark; save it as UTF-8.".into()))
        }
        Some(format) => Outcome::Read(format.name, vec![document(scan, path, &text)]),
    })
}

/// A folder's files, each with its path in the folder, and how many were skipped for each reason.
pub type Listed = (Vec<(PathBuf, String)>, BTreeMap<String, usize>);

/// The files that [`collect`] would look at, and also those that git ignores, as it does most data.
pub fn list_files(root: &Path, selection: &Selection) -> Result<Listed, CollectError> {
    let mut skipped = BTreeMap::new();
    Ok((list(root, selection, false, &mut skipped)?, skipped))
}

/// The files to read, each with its path in the scan. Links are never followed.
fn list(
    root: &Path,
    selection: &Selection,
    git_ignore: bool,
    skipped: &mut BTreeMap<String, usize>,
) -> Result<Vec<(PathBuf, String)>, CollectError> {
    let about = root.metadata().map_err(|cause| CollectError::Io { path: root.into(), cause })?;
    if !about.is_dir() {
        return Ok(vec![(root.into(), root.file_name().unwrap_or_default().to_string_lossy().into())]);
    }
    let (include, exclude) = (globs(&selection.include)?, globs(&selection.exclude)?);
    let pruned = Arc::new(Mutex::new(BTreeMap::new()));
    let (top, tally, excluded) = (root.to_owned(), pruned.clone(), exclude.clone());
    let mut walk = WalkBuilder::new(root);
    // Only ignore files inside the folder count, so that every checkout of it gives the same scan.
    walk.standard_filters(false).git_ignore(git_ignore).require_git(false).filter_entry(move |entry| {
        let reason = reason_to_skip(entry).or_else(|| exclude.is_match(relative(&top, entry)).then_some("excluded"));
        reason.inspect(|reason| count(&mut tally.lock().unwrap_or_else(PoisonError::into_inner), reason)).is_none()
    });
    let mut files = Vec::new();
    for entry in walk.build() {
        let entry = entry?;
        if entry.file_type().is_some_and(|kind| kind.is_file()) {
            match relative(root, &entry) {
                path if include.is_empty() || include.is_match(&path) => files.push((entry.into_path(), path)),
                _ => count(skipped, "not included"),
            }
        }
    }
    // dbt writes what is to be read into a folder that its projects have git ignore.
    let projects = files.iter().filter_map(|(_, path)| path.strip_suffix("dbt_project.yml"));
    let built = projects.flat_map(|folder| ["manifest", "catalog"].map(|name| format!("{folder}target/{name}.json")));
    let is_plain = |file: &Path| {
        file.ancestors().take(2).all(|path| path.symlink_metadata().is_ok_and(|about| !about.is_symlink()))
    };
    let built: Vec<_> = built
        .map(|path| (root.join(&path), path))
        .filter(|(file, path)| is_plain(file) && !excluded.is_match(path))
        .collect();
    files.extend(built.into_iter().filter(|one| !files.contains(one)).collect::<Vec<_>>());
    skipped.append(&mut pruned.lock().unwrap_or_else(PoisonError::into_inner));
    Ok(files)
}

fn relative(root: &Path, entry: &DirEntry) -> String {
    let names = entry.path().strip_prefix(root).unwrap_or(entry.path()).iter();
    names.map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn reason_to_skip(entry: &DirEntry) -> Option<&'static str> {
    let name = entry.file_name().to_string_lossy().to_lowercase();
    let beside = |wanted: fn(&str) -> bool| {
        let siblings = entry.path().parent().and_then(|folder| folder.read_dir().ok());
        siblings.into_iter().flatten().flatten().any(|sibling| wanted(&sibling.file_name().to_string_lossy()))
    };
    match entry.file_type()? {
        kind if kind.is_symlink() => Some("symbolic links"),
        kind if kind.is_file() => (name.starts_with("._") || name.starts_with("~$")).then_some("temporary files"),
        _ if name.starts_with('.') || name == "__macosx" => Some("hidden folders"),
        _ => match name.as_str() {
            "node_modules" | "dbt_packages" => true,
            "bin" | "obj" => beside(|file| file.ends_with("proj")),
            "compiled" | "run" => beside(|file| file == "manifest.json"),
            _ => false,
        }
        .then_some("build folders"),
    }
}

fn globs(patterns: &[String]) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.replace('\\', "/");
        let pattern = pattern.trim_end_matches('/');
        let depth = if pattern.contains('/') { "" } else { "**/" };
        for inside in ["", "/**"] {
            let glob = format!("{depth}{}{inside}", pattern.trim_start_matches("./").trim_start_matches('/'));
            set.add(GlobBuilder::new(&glob).case_insensitive(true).literal_separator(true).build()?);
        }
    }
    set.build()
}
