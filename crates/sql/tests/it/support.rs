//! From SQL texts to a graph, and questions about the graph by dotted names.

use std::collections::BTreeSet;
use std::sync::Arc;

use lineal_model::{
    Connection, Document, Edge, EdgeType, Fragment, Graph, Kind, Mappings, Platform, Rank, Settlement, Snippet,
};
use lineal_sql::{Catalog, Definitions, Script};

pub struct Lineage {
    pub graph: Graph,
    pub documents: Vec<Document>,
}

pub fn bind(platform: Platform, text: &str) -> Lineage {
    bind_files(platform, &[text], |_, _, _| {})
}

/// Binds the texts as files `0.sql`, `1.sql` and so on, and lets `reader` add what a reader would.
pub fn bind_files(
    platform: Platform,
    texts: &[&str],
    reader: impl Fn(&Catalog, &[Document], &mut Fragment),
) -> Lineage {
    let mappings = Mappings::default();
    let document = |(number, text): (usize, &&str)| Document::new("scan", format!("{number}.sql"), *text);
    let documents: Vec<Document> = texts.iter().enumerate().map(document).collect();
    let mut definitions = Definitions::default();
    for document in &documents {
        let script = Script::parse(Snippet::of(document), platform, &mappings);
        definitions.add_script(Arc::new(script), Connection::new(platform, None, None), Rank::Ddl);
    }
    let bind = |settlement: &Settlement| {
        let mut out = Fragment::default();
        let catalog = Catalog::new(&definitions, &documents, &mappings, settlement, &mut out);
        let mut fragments = catalog.bind_all();
        reader(&catalog, &documents, &mut out);
        fragments.push(out);
        (catalog.directory().settle(&fragments), fragments)
    };
    let (settlement, fragments) = bind(&Settlement::default());
    let fragments = if settlement.changes_nothing() { fragments } else { bind(&settlement).1 };
    Lineage { graph: Graph::link(&documents, fragments), documents }
}

/// Whether `name` is the last whole parts of `path`.
pub fn is_named(path: &str, name: &str) -> bool {
    format!(".{}", path.to_lowercase()).ends_with(&format!(".{}", name.to_lowercase()))
}

impl Lineage {
    pub fn all_named(&self, name: &str) -> impl Iterator<Item = u32> {
        (0..self.graph.elements.len() as u32).filter(move |&index| is_named(&self.graph.path(index), name))
    }

    #[track_caller]
    pub fn named(&self, name: &str) -> u32 {
        let found: Vec<u32> = self.all_named(name).collect();
        assert_eq!(found.len(), 1, "elements called {name}");
        found[0]
    }

    pub fn is_stored_column(&self, index: u32) -> bool {
        let element = self.graph.element(index);
        element.kind == Kind::Column && element.parent.is_some_and(|parent| self.graph.element(parent).kind.is_stored())
    }

    pub fn incoming(&self, index: u32, kind: EdgeType) -> impl Iterator<Item = &Edge> {
        self.graph.incoming(index).iter().filter(move |edge| edge.kind == kind)
    }

    /// The nearest stored columns that reach an element by an edge of this kind, after any number of `DERIVES`.
    pub fn stored_sources(&self, index: u32, kind: EdgeType) -> BTreeSet<String> {
        let mut pending: Vec<u32> = self.incoming(index, kind).map(|edge| edge.from).collect();
        let (mut seen, mut found) = (BTreeSet::new(), BTreeSet::new());
        while let Some(index) = pending.pop() {
            if self.is_stored_column(index) {
                found.insert(self.graph.path(index));
            } else if seen.insert(index) {
                pending.extend(self.incoming(index, EdgeType::Derives).map(|edge| edge.from));
            }
        }
        found
    }

    #[track_caller]
    pub fn sources(&self, name: &str) -> Vec<String> {
        self.stored_sources(self.named(name), EdgeType::Derives).into_iter().collect()
    }

    pub fn codes(&self) -> Vec<&str> {
        self.graph.diagnostics.iter().map(|finding| finding.code.as_str()).collect()
    }

    /// The code that proves an edge.
    pub fn text(&self, edge: &Edge) -> &str {
        let location = edge.location.expect("every edge has a place");
        let path = &self.graph.documents[location.document as usize].path;
        let document = self.documents.iter().find(|document| document.path == *path).expect("the document is there");
        &document.text[location.span.range()]
    }
}
