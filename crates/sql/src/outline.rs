//! The outline of the binder's interface. It binds nothing, and goes when the binder is in place.

use std::sync::Arc;

use lineal_model::{Connection, Directory, Document, Fragment, Mappings, Platform, Rank, Settlement, Snippet};

pub struct Script;

impl Script {
    pub fn parse(_: Snippet, _: Platform, _: &Mappings) -> Self {
        Script
    }
}

#[derive(Default)]
pub struct Definitions(Vec<(Arc<Script>, Connection, Rank)>);

impl Definitions {
    pub fn add_script(&mut self, script: Arc<Script>, connection: Connection, rank: Rank) {
        self.0.push((script, connection, rank));
    }
}

pub struct Catalog<'a>(Directory<'a>);

impl<'a> Catalog<'a> {
    pub fn new(
        _: &'a Definitions,
        documents: &'a [Document],
        mappings: &'a Mappings,
        settlement: &'a Settlement,
        out: &mut Fragment,
    ) -> Self {
        Catalog(Directory::new(Vec::new(), documents, mappings, settlement, out))
    }

    pub fn directory(&self) -> &Directory<'a> {
        &self.0
    }

    pub fn bind_all(&self) -> Vec<Fragment> {
        Vec::new()
    }
}
