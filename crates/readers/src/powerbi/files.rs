//! Which documents make up each model and report, and what those are called.

use std::collections::BTreeMap;

use lineal_model::{Document, Str};

use super::model::{is_guid, is_tabular};
use super::package;
use crate::format::has_ending;

pub const PACKAGES: &[&str] = &["pbix", "pbit"];
/// The endings of a project's folders.
const MODEL_FOLDERS: &[&str] = &["semanticmodel", "dataset"];
/// The folders that TMDL files are sorted into.
const TMDL_FOLDERS: &[&str] = &["tables", "roles", "cultures", "perspectives", "definition"];
/// The files of PBIR that matter, besides bookmarks.
const PBIR_FILES: &[&str] = &["report.json", "reportExtensions.json", "pages.json", "page.json", "visual.json"];
/// Names that tools give by default.
const GENERIC: &[&str] = &["", "model", "database", "semanticmodel", "datamodel", "tmdl", "src", "bin"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Model,
    Report,
}

/// The documents of one model or report.
pub struct Unit<'a> {
    /// The path of its file, package or folder.
    pub root: &'a str,
    pub documents: Vec<&'a Document>,
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The innermost folder of `path` that has one of these endings.
fn within<'a>(path: &'a str, endings: &[&str]) -> Option<&'a str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).find(|folder| has_ending(folder, endings))
}

/// What a file is a part of, and the path of that. `None` if it is nothing of Power BI's.
pub fn classify<'a>(path: &'a str, text: &str) -> Option<(Role, &'a str)> {
    let (folder, name) = split(path);
    if let Some(package) = within(path, PACKAGES) {
        let is_model = [package::MODEL, package::MASHUP].contains(&name);
        return Some((if is_model { Role::Model } else { Role::Report }, package));
    } else if has_ending(path, &["tmdl"]) {
        // Scripts are drafts of changes, and translations define nothing.
        if folder.split('/').any(|name| ["TMDLScripts", "cultures", "perspectives"].contains(&name)) {
            return None;
        }
        let mut root = folder;
        while TMDL_FOLDERS.contains(&split(root).1) {
            root = split(root).0;
        }
        let is_script = text.trim_start().starts_with("createOrReplace");
        return Some((Role::Model, within(path, MODEL_FOLDERS).unwrap_or(if is_script { path } else { root })));
    } else if has_ending(path, &["bim"]) || (has_ending(path, &["xmla", "asdatabase"]) && is_tabular(text)) {
        return Some((Role::Model, within(path, MODEL_FOLDERS).unwrap_or(path)));
    } else if name == "definition.pbir"
        || (name == "report.json" && (has_ending(folder, &["report"]) || text.contains("\"visualContainers\"")))
    {
        return Some((Role::Report, folder));
    } else if PBIR_FILES.contains(&name) || name.ends_with(".bookmark.json") {
        let root = folder.rsplit_once("definition").map(|(root, _)| root.trim_end_matches('/'));
        let is_report = |root: &&str| has_ending(root, &["report"]) || text.contains("json-schemas/fabric/item/report");
        return root.filter(is_report).map(|root| (Role::Report, root));
    }
    let opening = &text[..text.floor_char_boundary(2_000)];
    let is_model = ["\"compatibilityLevel\"", "\"model\""].iter().all(|mark| opening.contains(mark))
        && text.contains("\"partitions\"");
    (has_ending(path, &["xmla", "asdatabase", "tmsl", "json"])
        && is_model
        && opening.trim_start().starts_with(['{', '/']))
    .then_some((Role::Model, path))
}

/// Gathers sorted documents into models and reports.
pub fn units<'a>(documents: &[&'a Document], wanted: Role) -> Vec<Unit<'a>> {
    let mut units: BTreeMap<(&str, &str), Vec<&Document>> = BTreeMap::new();
    for &document in documents {
        if let Some((_, root)) = classify(&document.path, &document.text).filter(|(role, _)| *role == wanted) {
            units.entry((&document.scan, root)).or_default().push(document);
        }
    }
    units.into_iter().map(|((_, root), documents)| Unit { root, documents }).collect()
}

impl Unit<'_> {
    /// The name of its file or folder, unless that is a tool's default: then the one that it states, or that of the
    /// nearest folder around it. A script goes by the database that it makes.
    pub fn name(&self, stated: Option<&str>) -> Str {
        let (folder, own) = split(self.root);
        let is_bare = |name: &str| {
            !has_ending(
                name,
                &[
                    "bim",
                    "xmla",
                    "asdatabase",
                    "tmsl",
                    "json",
                    "tmdl",
                    "pbix",
                    "pbit",
                    "report",
                    "semanticmodel",
                    "dataset",
                ],
            )
        };
        let stem = |name| if is_bare(name) { name } else { name.rsplit_once('.').map_or(name, |(stem, _)| stem) };
        let is_script = has_ending(own, &["xmla", "tmsl"]);
        if has_ending(own, &["pbix", "pbit", "report", "semanticmodel", "dataset"]) {
            return stem(own).into();
        }
        let names = stated.filter(|_| is_script).into_iter().chain([stem(own)]).chain(stated).chain(folder.rsplit('/'));
        let mut names = names.filter(|name| !GENERIC.contains(&name.to_lowercase().as_str()) && !is_guid(name));
        names.next().unwrap_or(stem(&self.documents[0].scan)).into()
    }
}
