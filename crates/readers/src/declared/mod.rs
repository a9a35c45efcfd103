//! Lineage that people state, for tools that have no reader: a description in YAML or JSON, or a mapping sheet.

mod description;
mod elements;
mod references;
mod sheet;

use std::sync::Arc;

use lineal_model::{Code, Diagnostic, Document, Fragment, Graph};
use rayon::prelude::*;

pub use self::description::{Description, check};
use crate::format::{Estate, Format, Reader, Sources, each, has_ending};

const INVALID: Code =
    Code::warning("invalid-declaration", "Correct the file; docs/readers/declared.md has the format.");

pub const FORMAT: Format = Format {
    name: "declared lineage",
    extensions: &["lineage.yaml", "lineage.yml", "lineage.json", "lineage.csv"],
    recognises: |_, _| true,
    archives: &["lineage.xlsx"],
    unpack: sheet::unpack,
    load,
};

struct Declarations<'a> {
    descriptions: Vec<(&'a Document, Arc<Result<Description, Diagnostic>>)>,
    sheets: Vec<&'a Document>,
}

fn load<'a>(sources: &Sources<'a>, documents: Vec<&'a Document>) -> Box<dyn Reader + 'a> {
    let (sheets, others): (Vec<&Document>, Vec<&Document>) =
        documents.iter().partition(|one| has_ending(&one.path, &["csv"]));
    let parse = |document: &'a Document| (document, sources.cache.get(document, (), || Description::parse(document)));
    Box::new(Declarations { descriptions: others.into_par_iter().map(parse).collect(), sheets })
}

impl Reader for Declarations<'_> {
    fn bind(&self, estate: &mut Estate) -> Vec<Fragment> {
        let describe = |(document, parsed): &(&Document, Arc<Result<Description, Diagnostic>>), out: &mut Fragment| {
            match &**parsed {
                Ok(description) => elements::bind(document, description, estate, out),
                Err(diagnostic) => out.report(diagnostic.clone()),
            }
        };
        let mut fragments = each(&self.descriptions, |one| one.0, describe).1;
        fragments.extend(each(&self.sheets, |document| document, |document, out| sheet::bind(document, estate, out)).1);
        fragments
    }

    fn finish(&self, graph: &mut Graph) {
        references::resolve(
            self.descriptions.iter().filter_map(|(document, parsed)| Some((*document, parsed.as_ref().as_ref().ok()?))),
            graph,
        );
    }
}
