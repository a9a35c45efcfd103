//! Analysis Services multidimensional databases, as project files or as XMLA.

mod calculations;
mod cube;
mod database;
mod dimension;
mod views;

use lineal_model::{Code, Document, Fragment, Key, Kind};

use self::database::Database;
use self::views::Views;
use crate::cubes::Cube;
use crate::format::{Estate, Format, Reader, Sources, each};
use crate::xml::{Node, XmlFiles};

const UNKNOWN: Code =
    Code::warning("unknown-column", "Refresh the data source view, or scan the file that defines what is missing.");

pub const FORMAT: Format = Format {
    name: "SSAS multidimensional",
    extensions: &["dwproj", "database", "ds", "dsv", "dim", "cube", "partitions", "xmla", "asdatabase"],
    recognises: |path, text| {
        let opening = &text[..text.floor_char_boundary(4_000)];
        text.trim_start().starts_with('<')
            && !crate::powerbi::is_tabular(text)
            && (opening.contains("analysisservices") || path.to_lowercase().ends_with(".dwproj"))
    },
    archives: &[],
    unpack: |_| Ok(Vec::new()),
    load,
};

struct Files<'a>(XmlFiles<'a>);

fn load<'a>(sources: &Sources<'a>, documents: Vec<&'a Document>) -> Box<dyn Reader + 'a> {
    Box::new(Files(XmlFiles::parse(documents, sources.cache)))
}

impl Reader for Files<'_> {
    fn bind(&self, estate: &mut Estate) -> Vec<Fragment> {
        let mut out = Fragment::default();
        let databases = database::assemble(&self.0.roots(&mut out), &mut out);
        let (cubes, mut fragments) =
            each(&databases, |database| database.document, |database, out| bind(database, estate, out));
        estate.cubes.0.extend(cubes.into_iter().flatten().flatten());
        fragments.push(out);
        fragments
    }
}

fn bind(database: &Database, estate: &Estate, out: &mut Fragment) -> Vec<Cube> {
    let model = out
        .define(Key::ROOT, Kind::Model, &database.names[0])
        .at(database.document.whole())
        .detail("tool", "SSAS multidimensional")
        .key;
    let views = Views::bind(database, model, estate, out);
    let dimensions: Vec<_> = database.all("Dimension").map(|node| dimension::bind(node, model, &views, out)).collect();
    let cubes = database.all("Cube").filter(|node| node.find("Name").is_some());
    cubes.map(|node| cube::bind(node, database, model, &views, &dimensions, out)).collect()
}

/// What files call an object by.
fn id(node: Node) -> String {
    node.value("ID").or_else(|| node.value("Name")).unwrap_or_default().into_owned()
}

/// Defines the element for an object under the name that people see.
fn define(node: Node, parent: Key, kind: Kind, out: &mut Fragment) -> (Key, String) {
    let name = node.value("Name").map_or_else(|| id(node), String::from);
    let draft = out.define(parent, kind, &name).at(node.place());
    (draft.detail("description", node.value("Description").unwrap_or_default()).key, name)
}
