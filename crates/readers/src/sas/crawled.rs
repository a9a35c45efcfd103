//! Crawled SAS tables. `sales.sas7bdat` in a library's folder is `libref.sales`, and tells programs its columns.

use lineal_model::{DocumentId, Fragment, Key, Kind};
use rustc_hash::FxHashSet;

use super::knowledge::{Findings, Shape};
use super::libraries::{Libraries, Library};
use crate::crawl::DataFiles;

/// Defines the tables of each library whose folder was crawled, and adds their documents to `taken`.
pub fn define(
    files: &DataFiles,
    libraries: &Libraries,
    taken: &mut FxHashSet<DocumentId>,
    out: &mut Fragment,
) -> Findings {
    let (folders, mut findings) = (files.by(|file| Some(file.sas_table()?.0)), Findings::default());
    let mut seen = FxHashSet::default();
    for library in libraries.all().filter(|_| !files.all.is_empty()) {
        let Library::Tables { name: libref, path: Some(path) } = library else { continue };
        let Some((tables, guessed)) = folders.find(path) else { continue };
        let identity = libraries.identity(libref, library);
        // One element cannot be the files of two folders.
        if !seen.insert(identity.clone()) {
            continue;
        }
        let parent = out.mention_as(Key::ROOT, Kind::Library, libref, &identity).detail("path", path.as_str()).key;
        for (file, (_, name)) in tables.iter().filter_map(|file| Some((file, file.sas_table()?))) {
            let key = out.mention(parent, Kind::Table, name).guessed(guessed).key;
            let columns = file.fill(key, out);
            findings.shapes.insert(key, Shape { name: name.into(), open: guessed || columns.is_empty(), columns });
            taken.insert(file.document.id);
        }
    }
    findings
}
