//! What a reader is, and the list of them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use lineal_model::{Code, Document, DocumentId, Fragment, Graph, Home, Mappings};
use lineal_sql::{Catalog, Definitions};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::archive::{Archive, Unreadable};
use crate::cubes::Cubes;
use crate::folder_settings::FolderSettings;
use crate::{Cache, Options};

const PANIC: Code = Code::warning("internal", "This is a fault in lineal. Please report it with the file.");

/// Readers bind in this order, so one that reads from another comes after it.
#[rustfmt::skip]
pub const FORMATS: &[&Format] = &[
    &crate::sql::FORMAT,
    &crate::ssas::FORMAT,
    &crate::powerbi::FORMAT,
    &crate::ssis::FORMAT,
    &crate::agent::FORMAT,
    &crate::ssrs::FORMAT,
    &crate::sas::FORMAT,
    &crate::tableau::FORMAT,
    &crate::dbt::FORMAT,
    &crate::openlineage::FORMAT,
    &crate::crawl::FORMAT,
    &crate::declared::FORMAT,
    &crate::corrections::FORMAT,
];

/// A family of files. A document goes to every format that recognises it.
pub struct Format {
    /// As the summary of a scan shows it.
    pub name: &'static str,
    /// The endings, in lower case and without the dot, of its text files and of the entries that `unpack` gives.
    pub extensions: &'static [&'static str],
    /// Whether a text with one of those endings is of this format. It is given the path and the text.
    pub recognises: fn(&str, &str) -> bool,
    /// The endings of its zip archives.
    pub archives: &'static [&'static str],
    /// The entries of such an archive that matter, each as a name and a text.
    pub unpack: fn(&mut Archive) -> Result<Vec<Entry>, Unreadable>,
    /// Reads all that can be read without knowing the rest of the project. The documents are sorted by scan and path.
    pub load: for<'a> fn(&Sources<'a>, Vec<&'a Document>) -> Box<dyn Reader + 'a>,
}

/// An entry of an archive: its name and its text.
pub type Entry = (String, String);

impl Format {
    pub fn reads(&self, path: &str, text: &str) -> bool {
        has_ending(path, self.extensions) && (self.recognises)(path, text)
    }
}

/// Whether a path ends in a dot and one of `endings`, in any letter case.
pub fn has_ending(path: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        let tail = path.len().checked_sub(ending.len() + 1).and_then(|at| path.get(at..)?.strip_prefix('.'));
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(ending))
    })
}

/// What a reader is given to load from.
pub struct Sources<'a> {
    /// All of the project's documents, for a reader that follows an include.
    pub documents: &'a [Document],
    pub options: &'a Options,
    pub cache: &'a Cache,
    pub(crate) folders: &'a FolderSettings<'a>,
}

impl Sources<'_> {
    /// Where the mappings say that a document's SQL runs.
    pub fn home(&self, document: &Document) -> Option<&Home> {
        self.options.mappings.folder(&document.path).or_else(|| self.folders.home(document))
    }
}

/// The loaded documents of one format.
pub trait Reader: Sync {
    /// Adds the database objects that its documents define.
    fn declare(&self, _definitions: &mut Definitions) {}

    /// States its elements and edges. It is called again if [`lineal_model::Directory::settle`] moves a name.
    fn bind(&self, estate: &mut Estate) -> Vec<Fragment>;

    /// Adds what can only be stated once every reader's elements are known.
    fn finish(&self, _graph: &mut Graph) {}
}

/// What readers know of each other while they bind.
pub struct Estate<'a> {
    pub catalog: &'a Catalog<'a>,
    pub mappings: &'a Mappings,
    pub cubes: Cubes,
    pub packages: crate::ssis::Packages,
    /// The documents of the crawled files that are tables of a SAS library.
    pub library_files: FxHashSet<DocumentId>,
}

/// Runs `work` on each item in parallel, each with a fragment of its own. A panic costs only that item, and is
/// reported against its document.
pub fn each<T: Sync, R: Send>(
    items: &[T],
    document: impl Fn(&T) -> &Document + Sync,
    work: impl Fn(&T, &mut Fragment) -> R + Sync,
) -> (Vec<Option<R>>, Vec<Fragment>) {
    let run = |item: &T| {
        let mut out = Fragment::default();
        let result = catch_unwind(AssertUnwindSafe(|| work(item, &mut out))).ok();
        if result.is_none() {
            out.report(
                PANIC.at(document(item).place(0..0), "lineal failed on this file, so its lineage is incomplete."),
            );
        }
        (result, out)
    };
    items.par_iter().map(run).unzip()
}
