//! Tableau workbooks and data sources.

mod fields;
mod formula;
mod relations;
mod sheets;

use lineal_model::{Code, Document, Fragment, Key, Kind};

use self::fields::Source;
use crate::format::{Estate, Format, Reader, Sources, each};
use crate::xml::{Node, XmlFiles};

const UNKNOWN: Code =
    Code::warning("unknown-column", "Open the workbook in Tableau, and replace the field that is gone.");

pub const FORMAT: Format = Format {
    name: "Tableau",
    extensions: &["twb", "tds"],
    recognises: |_, text| text.trim_start().starts_with('<'),
    archives: &["twbx", "tdsx"],
    unpack: |archive| archive.texts(FORMAT.extensions),
    load,
};

struct Files<'a>(XmlFiles<'a>);

fn load<'a>(sources: &Sources<'a>, documents: Vec<&'a Document>) -> Box<dyn Reader + 'a> {
    Box::new(Files(XmlFiles::parse(documents, sources.cache)))
}

/// A workbook, or a data source that is saved on its own.
struct Workbook<'a> {
    document: &'a Document,
    root: Node<'a>,
    key: Key,
    sources: Vec<Source<'a>>,
}

impl<'a> Workbook<'a> {
    fn declare(document: &'a Document, root: Node<'a>, out: &mut Fragment) -> Self {
        // A packaged file goes by the name of its package.
        let package = document.path.split('/').find(|name| crate::format::has_ending(name, FORMAT.archives));
        let name = package.and_then(|name| name.rsplit_once('.')).map_or(document.stem(), |(stem, _)| stem);
        let is_workbook = root.name() == "workbook";
        let identity = lineal_model::fold(&if is_workbook { name.into() } else { format!("{name}.tds") });
        let key = out
            .define_as(Key::ROOT, Kind::Workbook, name, &identity)
            .at(document.whole())
            .detail("tool", "Tableau")
            .key;
        let nodes = if is_workbook { root.all("datasources/datasource") } else { vec![root] };
        Self {
            document,
            root,
            key,
            sources: nodes.into_iter().map(|node| Source::declare(node, name, key, out)).collect(),
        }
    }

    /// The data source with this internal name.
    fn source(&self, name: &str) -> Option<&Source<'a>> {
        self.sources.iter().find(|source| source.name == name)
    }
}

impl Reader for Files<'_> {
    fn bind(&self, estate: &mut Estate) -> Vec<Fragment> {
        let mut out = Fragment::default();
        let roots = self.0.roots(&mut out);
        let workbooks: Vec<Workbook> =
            roots.into_iter().map(|(document, root)| Workbook::declare(document, root, &mut out)).collect();
        let bind = |workbook: &Workbook, out: &mut Fragment| {
            for source in &workbook.sources {
                relations::bind(source, workbook, &workbooks, estate, out);
                fields::bind(source, workbook, out);
            }
            sheets::bind(workbook, out);
        };
        let mut fragments = each(&workbooks, |workbook| workbook.document, bind).1;
        fragments.push(out);
        fragments
    }
}

/// The children with this name. An element that depends on a feature is saved twice, as `_.fcp.Feature.true...name`
/// and with `false`; only the first of those counts.
fn children<'a>(node: Node<'a>, name: &'a str) -> impl Iterator<Item = Node<'a>> {
    node.children().filter(move |child| {
        child.name() == name || child.name().strip_suffix(name).is_some_and(|rest| rest.ends_with(".true..."))
    })
}

fn attribute(node: Node, name: &str) -> String {
    node.attribute(name).unwrap_or_default().into_owned()
}
