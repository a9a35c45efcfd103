//! A small estate written as text, and questions to ask of its graph.

use std::collections::BTreeSet;
use std::io::Write;

use lineal_model::{Document, Edge, EdgeType, Element, Graph};
use lineal_readers::{Cache, Options, Selection, collect, compute, document};

pub struct Estate {
    pub documents: Vec<Document>,
    pub graph: Graph,
}

/// A zip archive of these entries.
pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A folder that holds these files.
pub fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        let file = folder.path().join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, bytes).unwrap();
    }
    folder
}

impl Estate {
    /// From paths and texts.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::mapped(files, "")
    }

    /// With mappings, written as the inside of `[mappings]`.
    pub fn mapped(files: &[(&str, &str)], mappings: &str) -> Self {
        let options = Options { mappings: toml::from_str(mappings).unwrap(), ..Options::default() };
        Self::of(files.iter().map(|(path, text)| document("scan", path, text)).collect(), &options)
    }

    /// From files on a disk, as a scan reads them.
    pub fn saved(files: &[(&str, &[u8])]) -> Self {
        let collected = collect(folder(files).path(), "scan", &Selection::default(), &|_, _| ()).unwrap();
        Self::of(collected.documents, &Options::default())
    }

    pub fn of(documents: Vec<Document>, options: &Options) -> Self {
        let graph = compute(&documents, options, &Cache::default());
        let faults: Vec<_> = graph.diagnostics.iter().filter(|finding| finding.code == "internal").collect();
        assert!(faults.is_empty(), "{faults:#?}");
        Self { documents, graph }
    }

    /// The elements whose dotted path ends in `name`.
    pub fn all(&self, name: &str) -> Vec<u32> {
        let suffix = format!(".{name}");
        (0..self.graph.elements.len() as u32)
            .filter(|&at| format!(".{}", self.graph.path(at)).ends_with(&suffix))
            .collect()
    }

    #[track_caller]
    pub fn one(&self, name: &str) -> u32 {
        let found = self.all(name);
        let paths = || (0..self.graph.elements.len() as u32).map(|at| self.graph.path(at)).collect::<Vec<_>>();
        assert!(found.len() == 1, "{} elements are named {name}, of {:#?}", found.len(), paths());
        found[0]
    }

    #[track_caller]
    pub fn element(&self, name: &str) -> &Element {
        self.graph.element(self.one(name))
    }

    fn edges_to(&self, index: u32, kind: EdgeType) -> impl Iterator<Item = &Edge> {
        self.graph.incoming(index).iter().filter(move |edge| edge.kind == kind)
    }

    fn paths(&self, indexes: impl IntoIterator<Item = u32>) -> Vec<String> {
        indexes.into_iter().map(|index| self.graph.path(index)).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The sorted paths of what has an edge of this type straight to `name`.
    #[track_caller]
    pub fn direct(&self, kind: EdgeType, name: &str) -> Vec<String> {
        self.paths(self.edges_to(self.one(name), kind).map(|edge| edge.from))
    }

    /// The sorted paths of the nearest columns of tables, views and files that the value of `name` comes from.
    #[track_caller]
    pub fn sources(&self, name: &str) -> Vec<String> {
        let stored =
            |at: u32| self.graph.element(at).parent.is_some_and(|parent| self.graph.element(parent).kind.is_stored());
        let (mut seen, mut pending) = (BTreeSet::new(), vec![self.one(name)]);
        while let Some(index) = pending.pop() {
            let from = self.edges_to(index, EdgeType::Derives).map(|edge| edge.from);
            pending.extend(from.filter(|&from| seen.insert(from) && !stored(from)));
        }
        self.paths(seen.into_iter().filter(|&index| stored(index)))
    }

    /// The code that each `DERIVES` edge to `name` points at.
    #[track_caller]
    pub fn evidence(&self, name: &str) -> Vec<&str> {
        let code = |edge: &Edge| {
            let location = edge.location.expect("an edge without a place");
            let path = &self.graph.documents[location.document as usize].path;
            &self.documents.iter().find(|document| document.path == *path).unwrap().text[location.span.range()]
        };
        self.edges_to(self.one(name), EdgeType::Derives).map(code).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The code of each diagnostic, in order.
    pub fn codes(&self) -> Vec<&str> {
        self.graph.diagnostics.iter().map(|finding| finding.code.as_str()).collect()
    }
}
