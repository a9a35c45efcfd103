//! Small graphs, written by hand.

use std::collections::HashMap;

use lineal_model::{Document, EdgeType, Evidence, Fragment, Graph, Key, Kind, Role, Source};

/// Elements are named by dotted paths. The first name of each is a database unless it was added as something else.
#[derive(Default)]
pub struct Estate {
    out: Fragment,
    keys: HashMap<String, Key>,
    documents: Vec<Document>,
}

impl Estate {
    /// What is added from here on is defined in this file.
    pub fn file(&mut self, scan: &str, path: &str) -> &mut Self {
        self.documents.push(Document::new(scan, path, "text"));
        self
    }

    /// Adds the elements that `paths` lists, with spaces between them.
    pub fn add(&mut self, kind: Kind, paths: &str) -> &mut Self {
        for path in paths.split(' ') {
            let (parent, name) =
                path.rsplit_once('.').map_or((Key::ROOT, path), |(parent, name)| (self.key(parent), name));
            let key = self.named(parent, kind, name);
            self.keys.insert(path.into(), key);
        }
        self
    }

    /// Adds an element whose name may hold anything.
    pub fn named(&mut self, parent: Key, kind: Kind, name: &str) -> Key {
        self.out.define(parent, kind, name).at(self.documents.last().map(Document::whole)).key
    }

    /// The element at `path`. What is not there yet is added as a database, a table or a column.
    pub fn key(&mut self, path: &str) -> Key {
        if !self.keys.contains_key(path) {
            self.add([Kind::Database, Kind::Table, Kind::Column][path.matches('.').count().min(2)], path);
        }
        self.keys[path]
    }

    /// Adds an edge that `via` makes, unless that is empty.
    pub fn edge(&mut self, from: &str, kind: EdgeType, to: &str, via: &str) -> &mut Self {
        let (from, to, via) = (self.key(from), self.key(to), (!via.is_empty()).then(|| self.key(via)));
        self.join(from, kind, to, via)
    }

    pub fn join(&mut self, from: Key, kind: EdgeType, to: Key, via: Option<Key>) -> &mut Self {
        let evidence = Evidence { via, place: self.documents.last().map(Document::whole), inferred: false };
        match kind {
            EdgeType::Derives => self.out.derives(Source::identity(from), to, evidence),
            EdgeType::Influences => self.out.influences(from, Role::Filter, to, evidence),
            _ => self.out.link(from, kind, to, evidence),
        }
        self
    }

    /// Copies one column to another, as a statement does: with a `FEEDS` edge between their tables.
    pub fn copy(&mut self, from: &str, to: &str, via: &str) -> &mut Self {
        let table = |column: &str| column.rsplit_once('.').unwrap().0.to_owned();
        self.edge(from, EdgeType::Derives, to, via).edge(&table(from), EdgeType::Feeds, &table(to), via)
    }

    pub fn graph(&mut self) -> Graph {
        Graph::link(&self.documents, vec![std::mem::take(&mut self.out)])
    }
}

/// One procedure loads `a` from `b`, through a temporary table, and `c` from `d`. A job runs a package that runs it.
/// `a` is filtered by `f`, and goes on to a report that a dashboard links to.
pub fn warehouse() -> Graph {
    use EdgeType::*;
    let mut estate = Estate::default();
    estate.file("sql", "tables/all.sql").add(Kind::Column, "src.b.x src.b.y src.d.x src.f.flag dw.a.x dw.a.y dw.c.x");
    estate.file("sql", "code/load.sql").add(Kind::Procedure, "dw.load");
    estate.add(Kind::Statement, "dw.load.1 dw.load.2 dw.load.3").add(Kind::TempTable, "dw.load.tmp");
    estate.add(Kind::TempColumn, "dw.load.tmp.x");
    estate.edge("src.b.x", Derives, "dw.load.tmp.x", "dw.load.1").edge("dw.load.tmp.x", Derives, "dw.a.x", "dw.load.2");
    estate.copy("src.b.y", "dw.a.y", "dw.load.2").copy("src.d.x", "dw.c.x", "dw.load.3");
    estate.edge("src.f.flag", Influences, "dw.a", "dw.load.2").edge("src.f", Feeds, "dw.a", "dw.load.2");
    estate.file("sql", "code/views/v.sql").add(Kind::View, "dw.v").copy("dw.a.x", "dw.v.x", "dw.v");
    estate
        .file("etl", "main.dtsx")
        .add(Kind::Project, "etl")
        .add(Kind::Package, "etl.main")
        .add(Kind::Job, "etl.nightly");
    estate.add(Kind::Task, "etl.main.exec").edge("etl.main.exec", Runs, "dw.load", "").edge(
        "etl.nightly",
        Runs,
        "etl.main",
        "",
    );
    estate
        .file("bi", "sales.rdl")
        .add(Kind::Project, "bi")
        .add(Kind::Report, "bi.sales")
        .add(Kind::Dashboard, "bi.home");
    estate.add(Kind::Visual, "bi.sales.chart").add(Kind::Field, "bi.sales.chart.total");
    estate
        .edge("dw.v.x", Derives, "bi.sales.chart.total", "bi.sales.chart")
        .edge("dw.v", Feeds, "bi.sales", "bi.sales");
    estate.edge("bi.home", LinksTo, "bi.sales", "").graph()
}
