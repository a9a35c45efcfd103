//! A data file or a sheet, with its columns.

use std::sync::Arc;

use lineal_model::{Directory, Document, Fragment, Key, Kind, RowColumn, Str, fold};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{ASSET, FILE, masked, path_step};
use crate::format::{Sources, has_ending};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DataFile {
    /// In full, as the worker sees it.
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// None are listed when they are unknown.
    pub columns: Vec<FileColumn>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub data_type: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

impl DataFile {
    /// Its key in [`super::Assets`].
    pub fn asset(&self) -> String {
        let path = self.path.replace('\\', "/");
        self.sheet.iter().fold(path, |path, sheet| format!("{path}/{}", path_step(sheet)))
    }

    pub fn document(&self, scan: &str) -> Document {
        let mut file = DataFile { path: self.path.replace('\\', "/"), ..self.clone() };
        file.columns.iter_mut().for_each(|column| column.description = masked(&column.description));
        let text = serde_json::to_string_pretty(&file).expect("it has no map");
        Document::new(scan, format!("{}.{FILE}", self.asset().trim_start_matches('/')), text + "\n")
    }
}

pub(crate) struct CrawledFile<'a> {
    pub document: &'a Document,
    pub file: Arc<DataFile>,
    /// With the shares mapped.
    pub path: String,
}

impl CrawledFile<'_> {
    /// The folder and the name of its table, if it is a SAS table.
    pub fn sas_table(&self) -> Option<(&str, &str)> {
        let (folder, name) = self.path.rsplit_once('/').filter(|_| has_ending(&self.path, &["sas7bdat", "sashdat"]))?;
        Some((folder, name.rsplit_once('.')?.0))
    }

    /// Defines it as the element that every reader means by its path.
    pub fn define(&self, directory: &Directory, out: &mut Fragment) {
        let mut key = directory.file(&self.file.path, out).key;
        if let Some(sheet) = &self.file.sheet {
            let workbook = std::mem::replace(&mut key, crate::workbook::sheet(directory, &self.file.path, sheet, out));
            out.element(workbook).into_iter().for_each(|draft| draft.defined = true);
        }
        self.fill(key, out);
    }

    /// Makes it the definition of an element that `out` has, and returns the columns. These are only mentioned, so
    /// that each is still traced through any `*` that fills the file.
    pub fn fill(&self, key: Key, out: &mut Fragment) -> Vec<RowColumn> {
        if let Some(draft) = out.element(key) {
            draft.at(self.document.whole()).detail(ASSET, self.file.asset()).defined = true;
        }
        let column = |(position, column): (usize, &FileColumn)| {
            let draft = out.mention(key, Kind::Column, &column.name).position(position);
            draft.typed(column.data_type.as_deref());
            let key = draft.detail("description", column.description.as_deref().unwrap_or_default()).key;
            RowColumn::of(&column.name, key)
        };
        self.file.columns.iter().enumerate().map(column).collect()
    }
}

/// The crawled data files of a project.
pub(crate) struct DataFiles<'a> {
    /// Sorted by scan and path.
    pub all: Vec<CrawledFile<'a>>,
}

impl<'a> DataFiles<'a> {
    pub fn load(sources: &Sources<'a>) -> Self {
        let read = |document: &'a Document| {
            let parse = || serde_json::from_str::<Arc<DataFile>>(&document.text).ok();
            let file = Option::clone(&sources.cache.get(document, (), parse))?;
            Some(CrawledFile { document, path: sources.options.mappings.file(&file.path), file })
        };
        let own = sources.documents.iter().filter(|one| has_ending(&one.path, &[FILE]));
        let mut all: Vec<CrawledFile> = own.filter_map(read).collect();
        all.sort_unstable_by_key(|one| (&one.document.scan, &one.document.path));
        Self { all }
    }

    /// The files by what `path` gives for each: its own path, or its folder's.
    pub fn by<'s>(&'s self, path: impl Fn(&'s CrawledFile<'a>) -> Option<&'s str>) -> Paths<'s, 'a> {
        let mut paths = Paths { files: FxHashMap::default(), endings: FxHashMap::default() };
        for (path, file) in self.all.iter().filter_map(|file| Some((fold(path(file)?), file))) {
            let files = paths.files.entry(path.clone()).or_default();
            files.push(file);
            for (at, _) in path.match_indices('/').filter(|_| files.len() == 1) {
                let only = paths.endings.entry(path[at + 1..].into());
                only.and_modify(|only| *only = None).or_insert_with(|| Some(path.clone()));
            }
        }
        paths
    }
}

/// Finds crawled files by a path as code spells it.
pub(crate) struct Paths<'s, 'a> {
    files: FxHashMap<Str, Vec<&'s CrawledFile<'a>>>,
    /// The last names of each path, and the path if it is the only one that ends so.
    endings: FxHashMap<Str, Option<Str>>,
}

impl<'s, 'a> Paths<'s, 'a> {
    /// The files at a path, and whether that is a guess, as it is for a path whose start is relative or a variable.
    pub fn find(&self, path: &str) -> Option<(&[&'s CrawledFile<'a>], bool)> {
        if let Some(files) = self.files.get(&fold(path)) {
            return Some((files, false));
        }
        let is_known = |name: &&str| !matches!(*name, "." | "..") && !name.starts_with(['&', '@', '$', '%']);
        let length: usize = path.rsplit('/').take_while(is_known).map(|name| name.len() + 1).sum();
        // A path from a root or a drive is left whole, and so is the ending of no other.
        Some((self.ending_in(&path[path.len() - length.checked_sub(1)?..])?, true))
    }

    /// The files at the one path that has these last names.
    pub fn ending_in(&self, names: &str) -> Option<&[&'s CrawledFile<'a>]> {
        Some(&self.files[self.endings.get(&fold(names))?.as_ref()?])
    }
}
