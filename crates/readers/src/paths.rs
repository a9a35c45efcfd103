//! Paths of documents, and the paths that project files give relative to them.

use lineal_model::{Document, Fragment, Key, Kind};

/// The element of the folder that holds a document, for objects that no project file gathers.
pub fn folder_element(document: &Document, out: &mut Fragment) -> Key {
    let name = if document.folder().is_empty() { &document.scan } else { document.folder() };
    out.define(Key::ROOT, Kind::Folder, name).key
}

/// The path that `relative`, with either separator, names from `folder`. Nothing is opened: it is only compared.
pub fn join(folder: &str, relative: &str) -> String {
    let mut names: Vec<&str> = Vec::new();
    for name in folder.split('/').chain(relative.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            name => names.push(name),
        }
    }
    names.join("/")
}

/// Whether `path` is under `folder`, at any depth.
pub fn inside(folder: &str, path: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}
