//! The reports, shared datasets and shared data sources of a project, and how one finds another.

use lineal_model::{Document, Fragment, Key, Kind, Str, fold};
use rustc_hash::FxHashMap;

use super::dataset::Dataset;
use crate::xml::Node;

pub struct File<'a> {
    pub document: &'a Document,
    pub root: Node<'a>,
    /// Its project, or else its folder.
    pub parent: Key,
    /// Its element, unless it is a data source.
    pub key: Key,
}

#[derive(Default)]
pub struct Library<'a> {
    pub reports: Vec<File<'a>>,
    pub datasets: Vec<File<'a>>,
    sources: Vec<File<'a>>,
    /// What was made of each of `datasets`.
    pub shared: Vec<Option<Dataset>>,
    /// Positions in the three lists, by kind and folded name.
    names: FxHashMap<(Kind, Str), Vec<usize>>,
}

/// The last name of a path on a report server.
pub fn last_name(reference: &str) -> &str {
    let name = reference.trim().rsplit(['/', '\\']).next().unwrap_or_default();
    name.rsplit_once('.')
        .filter(|_| crate::format::has_ending(name, super::FORMAT.extensions))
        .map_or(name, |(stem, _)| stem)
}

impl<'a> Library<'a> {
    /// Defines the element of each report and shared dataset.
    pub fn new(files: &[(&'a Document, Node<'a>)], out: &mut Fragment) -> Self {
        let projects = files.iter().map(|file| file.0).filter(|document| document.has_extension("rptproj"));
        let projects: FxHashMap<_, _> =
            projects.map(|document| ((&document.scan, document.folder()), document)).collect();
        let mut library = Self::default();
        for &(document, root) in files {
            let (kind, list) = match root.name() {
                "Report" => (Kind::Report, &mut library.reports),
                "SharedDataSet" => (Kind::Dataset, &mut library.datasets),
                "RptDataSource" | "DataSourceDefinition" => (Kind::Connection, &mut library.sources),
                _ => continue,
            };
            let (mut parent, mut key) = (Key::ROOT, Key::ROOT);
            if kind != Kind::Connection {
                parent = match projects.get(&(&document.scan, document.folder())) {
                    Some(project) => {
                        out.define(Key::ROOT, Kind::Project, project.stem())
                            .at(project.whole())
                            .detail("tool", "SSRS")
                            .key
                    }
                    None => crate::paths::folder_element(document, out),
                };
                let draft = out.define(parent, kind, document.stem()).at(document.whole());
                key = draft.detail("description", root.value("Description").unwrap_or_default()).key;
            }
            let mut names = vec![fold(document.stem())];
            names.extend(
                root.attribute("Name")
                    .or_else(|| root.value("Name"))
                    .map(|name| fold(&name))
                    .filter(|name| *name != names[0]),
            );
            names.into_iter().for_each(|name| library.names.entry((kind, name)).or_default().push(list.len()));
            list.push(File { document, root, parent, key });
        }
        library
    }

    /// The position of the nearest file of a kind that a name or a server path stands for.
    fn nearest(&self, kind: Kind, files: &[File], reference: &str, from: &Document) -> Option<usize> {
        let candidates = self.names.get(&(kind, fold(last_name(reference))))?.iter().rev().copied();
        let path = fold(reference.trim_start_matches(['.', '/']));
        candidates.max_by_key(|&at| {
            let document = files[at].document;
            (
                path.contains('/') && fold(&document.path).contains(path.as_str()),
                from.closeness(document),
                document.folder() == from.folder(),
            )
        })
    }

    pub fn report(&self, reference: &str, from: &Document) -> Option<&File<'a>> {
        self.nearest(Kind::Report, &self.reports, reference, from).map(|at| &self.reports[at])
    }

    pub fn source(&self, reference: &str, from: &Document) -> Option<Node<'a>> {
        self.nearest(Kind::Connection, &self.sources, reference, from).map(|at| self.sources[at].root)
    }

    pub fn dataset(&self, reference: &str, from: &Document) -> Option<&Dataset> {
        self.shared.get(self.nearest(Kind::Dataset, &self.datasets, reference, from)?)?.as_ref()
    }
}
