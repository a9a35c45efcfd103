//! Finds included files and macros among the scanned programs.

use std::sync::Arc;

use lineal_model::{Document, Str, fold};
use rustc_hash::FxHashMap;

use super::UNKNOWN_END;
use super::parse::{Macro, Node, Parsed};

/// The scanned programs, which supply included files and the macros that a program calls without defining.
#[derive(Default)]
pub struct Autocall<'a> {
    files: FxHashMap<Str, Vec<(&'a Document, Arc<Parsed>)>>,
    macros: FxHashMap<Str, Vec<(&'a Document, Arc<Macro>)>>,
}

impl<'a> Autocall<'a> {
    pub fn add(&mut self, document: &'a Document, parsed: &Arc<Parsed>) {
        self.files.entry(fold(document.file_name())).or_default().push((document, parsed.clone()));
        for node in &parsed.nodes {
            if let Node::Define(defined) = node {
                self.macros.entry(defined.name.clone()).or_default().push((document, defined.clone()));
            }
        }
    }

    /// The path is another machine's, so the file is the one whose path ends most like it, and then the nearest.
    pub fn file(&self, path: &str, from: &Document) -> Option<&(&'a Document, Arc<Parsed>)> {
        let path = fold(path.trim());
        let name = path.rsplit(['/', '\\', UNKNOWN_END]).next()?;
        let files = self.files.get(name).or_else(|| self.files.get(format!("{name}.sas").as_str()))?;
        files.iter().rev().max_by_key(|(document, _)| {
            let names = document.path.rsplit('/').zip(path.rsplit(['/', '\\'])).skip(1);
            (names.take_while(|(own, their)| own.eq_ignore_ascii_case(their)).count(), document.closeness(from))
        })
    }

    /// As in SAS, a file that is named after the macro comes first.
    pub(super) fn definition(&self, name: &str, from: &Document) -> Option<Arc<Macro>> {
        let rank = |own: &Document| (own.stem().eq_ignore_ascii_case(name), own.closeness(from));
        self.macros.get(name)?.iter().rev().max_by_key(|(own, _)| rank(own)).map(|(_, defined)| defined.clone())
    }
}
