//! Reporting Services reports, from 2005 to 2016, with their shared data sources and datasets.

mod basic;
mod dataset;
mod expression;
mod items;
mod library;
mod report;

use lineal_model::{Document, Fragment};

use self::library::Library;
use crate::format::{Estate, Format, Reader, Sources, each};
use crate::xml::XmlFiles;

pub const FORMAT: Format = Format {
    name: "SSRS",
    extensions: &["rdl", "rdlc", "rds", "rsds", "rsd", "rptproj"],
    // R saves its data as .rds too.
    recognises: |_, text| text.trim_start().starts_with('<'),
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
        let mut library = Library::new(&self.0.roots(&mut out), &mut out);
        let (shared, mut fragments) =
            each(&library.datasets, |file| file.document, |file, out| dataset::shared(file, &library, estate, out));
        library.shared = shared;
        fragments.extend(
            each(&library.reports, |file| file.document, |file, out| report::bind(file, &library, estate, out)).1,
        );
        fragments.push(out);
        fragments
    }
}
