//! What agents find: the objects of live databases, and data files. Each has a document of its own, so that a rescan
//! stores and reads only those that changed.

mod files;
mod namesakes;
mod objects;

use lineal_model::{Code, Document, Fragment, Graph, Kind, Str, fold};
use lineal_sql::Definitions;
use rustc_hash::FxHashMap;

pub(crate) use self::files::{CrawledFile, DataFiles};
pub use self::files::{DataFile, FileColumn};
use self::objects::Loaded;
pub use self::objects::{Column, Object, Sort, path_step};
use crate::format::{Estate, Format, Reader, Sources, each, has_ending};

/// The ending of a database object's document.
pub(crate) const OBJECT: &str = "crawl.sql";
/// The ending of a data file's document.
const FILE: &str = "crawl.json";
/// The detail by which an agent finds the element of what it profiles.
const ASSET: &str = "asset";

const DAMAGED: Code = Code::warning("unreadable-file", "Run its agent again, or exclude it from the scan.");

pub const FORMAT: Format = Format {
    name: "Crawl",
    extensions: &[OBJECT, FILE],
    recognises: |_, _| true,
    archives: &[],
    unpack: |_| Ok(Vec::new()),
    load,
};

struct Crawls<'a> {
    objects: Vec<Loaded<'a>>,
    files: DataFiles<'a>,
    damaged: Vec<&'a Document>,
}

fn load<'a>(sources: &Sources<'a>, documents: Vec<&'a Document>) -> Box<dyn Reader + 'a> {
    let own: Vec<&Document> = documents.iter().copied().filter(|one| has_ending(&one.path, &[OBJECT])).collect();
    let (objects, _) = each(&own, |document| document, |document, _| Loaded::read(document, sources));
    let objects: Vec<Loaded> = objects.into_iter().flatten().flatten().collect();
    let files = DataFiles::load(sources);
    let read = objects.iter().map(|one| one.document.id).chain(files.all.iter().map(|one| one.document.id));
    let read: rustc_hash::FxHashSet<_> = read.collect();
    Box::new(Crawls { objects, files, damaged: documents.into_iter().filter(|one| !read.contains(&one.id)).collect() })
}

impl Reader for Crawls<'_> {
    fn declare(&self, definitions: &mut Definitions) {
        self.objects.iter().for_each(|object| object.declare(definitions));
    }

    fn bind(&self, estate: &mut Estate) -> Vec<Fragment> {
        let (directory, mut out) = (estate.catalog.directory(), Fragment::default());
        self.objects.iter().for_each(|object| object.describe(directory, &mut out));
        for file in self.files.all.iter().filter(|file| !estate.library_files.contains(&file.document.id)) {
            file.define(directory, &mut out);
        }
        for document in &self.damaged {
            out.report(DAMAGED.at(document.place(0..0), "This is not a crawl as an agent writes one."));
        }
        vec![out]
    }

    fn finish(&self, graph: &mut Graph) {
        namesakes::pair(&self.files, graph);
    }
}

/// The elements of crawled tables, files and sheets, by the key that their agent knows them by.
pub struct Assets<'g> {
    elements: FxHashMap<&'g str, Vec<u32>>,
    /// By their holder and folded name. There are several where names differ only in letter case.
    columns: FxHashMap<(u32, Str), Vec<u32>>,
    graph: &'g Graph,
}

impl<'g> Assets<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let mut assets = Self { elements: FxHashMap::default(), columns: FxHashMap::default(), graph };
        for (index, element) in (0..).zip(&graph.elements) {
            if let Some(asset) = element.detail(ASSET) {
                assets.elements.entry(asset).or_default().push(index);
            } else if let (Kind::Column, Some(parent)) = (element.kind, element.parent)
                && graph.element(parent).detail(ASSET).is_some()
            {
                assets.columns.entry((parent, fold(&element.name))).or_default().push(index);
            }
        }
        assets
    }

    /// There are several for a SAS table that programs know under several librefs.
    pub fn find(&self, asset: &str) -> &[u32] {
        self.elements.get(asset).map_or(&[], Vec::as_slice)
    }

    pub fn column(&self, element: u32, name: &str) -> Option<u32> {
        let named = self.columns.get(&(element, fold(name)))?;
        named.iter().copied().max_by_key(|&column| self.graph.element(column).name == name)
    }
}

/// A comment as it may be stored.
fn masked(text: &Option<String>) -> Option<String> {
    text.as_deref().map(|text| crate::mask("", text).into_owned())
}
