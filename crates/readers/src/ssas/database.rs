//! Sorts files into databases.

use std::collections::BTreeMap;

use lineal_model::{Code, Document, Fragment, Str, fold, same_name};

use crate::paths::join;
use crate::xml::Node;

const SUPERSEDED: Code = Code::info("superseded", "Delete the file or exclude it from the scan, if it is a left-over.");

const DUPLICATE: Code = Code::warning("duplicate-definition", "Exclude one of the two projects from the scan.");

const OBJECTS: [&str; 4] = ["DataSource", "DataSourceView", "Dimension", "Cube"];

pub struct Database<'a> {
    pub document: &'a Document,
    /// Its name, then those that its project deploys it under.
    pub names: Vec<Str>,
    objects: Vec<Node<'a>>,
}

impl<'a> Database<'a> {
    /// Its objects with this tag. The `Cube`s include those of `.partitions` files, which have no name.
    pub fn all(&self, tag: &str) -> impl Iterator<Item = Node<'a>> {
        self.objects.iter().copied().filter(move |object| object.name() == tag)
    }

    fn add(&mut self, node: Node<'a>) {
        match node.name() {
            "Database" => self
                .objects
                .extend(node.children().flat_map(Node::children).filter(|one| OBJECTS.contains(&one.name()))),
            _ => self.objects.push(node),
        }
    }
}

/// The databases that have a cube or a dimension. Of several with one name, a project's comes first and stays.
pub fn assemble<'a>(files: &[(&'a Document, Node<'a>)], out: &mut Fragment) -> Vec<Database<'a>> {
    let mut folders: BTreeMap<(&str, &str), Vec<(&Document, Node)>> = BTreeMap::new();
    let mut scripts = Vec::new();
    for &(document, root) in files {
        match document.has_extension("xmla") || document.has_extension("asdatabase") {
            true => scripts.push((document, root)),
            false => folders.entry((&document.scan, document.folder())).or_default().push((document, root)),
        }
    }
    let mut databases: Vec<Database> = folders.values().map(|files| project(files, out)).collect();
    databases.extend(scripted(&scripts));
    databases.retain(|database| database.all("Cube").chain(database.all("Dimension")).next().is_some());

    let mut kept: Vec<Database> = Vec::new();
    for database in databases {
        match kept.iter().find(|earlier| same_name(&earlier.names[0], &database.names[0])) {
            Some(earlier) => {
                let message = format!(
                    "{} is also defined in {}, and that definition is used.",
                    database.names[0], earlier.document.path
                );
                let code = if database.document.has_extension("dwproj") { DUPLICATE } else { SUPERSEDED };
                out.report(code.at(database.document.place(0..0), message));
            }
            None => kept.push(database),
        }
    }
    kept
}

/// The files of one folder. Where it has a project file, only those that it lists count.
fn project<'a>(files: &[(&'a Document, Node<'a>)], out: &mut Fragment) -> Database<'a> {
    let project = files.iter().find(|(document, _)| document.has_extension("dwproj"));
    let listed: Option<Vec<Str>> = project.map(|(document, root)| {
        let paths = root.descendants().filter(|node| node.name() == "FullPath");
        paths.map(|path| fold(&join(document.folder(), &path.text()))).collect()
    });
    let document = project.unwrap_or(&files[0]).0;
    let mut database = Database { document, names: Vec::new(), objects: Vec::new() };
    for &(document, root) in files.iter().filter(|(document, _)| !document.has_extension("dwproj")) {
        if listed.as_ref().is_some_and(|listed| !listed.is_empty() && !is_listed(listed, document)) {
            out.report(SUPERSEDED.at(document.place(0..0), "Its project does not list this file, so it was not read."));
            continue;
        }
        database.names.extend(root.value("Name").filter(|_| root.name() == "Database").map(Str::from));
        database.add(root);
    }
    if let Some((document, root)) = project {
        database.names.push(document.stem().into());
        database.names.extend(
            root.descendants().filter(|node| node.name() == "TargetDatabase").map(|node| Str::from(node.text())),
        );
    }
    database
        .names
        .push(document.folder().rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or(&document.scan).into());
    database
}

/// A cube's partitions go with it, and older projects do not list them.
fn is_listed(listed: &[Str], document: &Document) -> bool {
    let path = fold(&document.path);
    listed.contains(&path.strip_suffix(".partitions").map_or(path.clone(), |stem| format!("{stem}.cube").into()))
}

/// Whole databases in XMLA, and single objects that scripts create or alter in one.
fn scripted<'a>(scripts: &[(&'a Document, Node<'a>)]) -> Vec<Database<'a>> {
    let (mut whole, mut pieces) = (Vec::new(), BTreeMap::new());
    for &(document, root) in scripts {
        let definitions = root.descendants().filter(|node| node.name() == "ObjectDefinition").flat_map(Node::children);
        for node in std::iter::once(root).chain(definitions) {
            let named = |name: Str| Database { document, names: vec![name], objects: Vec::new() };
            if node.name() == "Database" {
                let mut database = named(node.value("Name").unwrap_or(document.stem().into()).into());
                database.add(node);
                whole.push(database);
            } else if OBJECTS.contains(&node.name()) {
                let command = node.ancestors().nth(1).unwrap_or(root);
                let name = command.value("ParentObject/DatabaseID").or_else(|| command.value("Object/DatabaseID"));
                let name = Str::from(name.unwrap_or(document.stem().into()));
                pieces.entry(name.clone()).or_insert_with(|| named(name)).add(node);
            }
        }
    }
    whole.into_iter().chain(pieces.into_values()).collect()
}
