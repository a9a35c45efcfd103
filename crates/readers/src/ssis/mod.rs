//! SQL Server Integration Services, from 2005 on.
//!
//! [`project`] sorts the files into packages and what each can see. A package is then walked in the order that it
//! runs ([`control`]), so that each task sees the values that the tasks before it gave to variables.

mod connections;
mod control;
mod design;
mod dts;
mod expression;
mod flow;
mod project;
mod run;
mod sql;
mod tasks;
mod variables;

use lineal_model::{Code, Document, Fragment};
use percent_encoding::percent_decode_str;

pub use self::project::Packages;
use self::project::Solution;
use crate::archive::{Archive, Unreadable};
use crate::format::{Entry, Estate, Format, Reader, Sources, each, has_ending};
use crate::xml::XmlFiles;

const ENCRYPTED: Code =
    Code::warning("encrypted-package", "Save a copy with the protection level DontSaveSensitive, and scan that copy.");
const UNLISTED: Code = Code::info("ssis-unlisted-package", "If it is no longer used, exclude it from the scan.");
const RUN_TIME: Code =
    Code::info("ssis-run-time-value", "To use another value, give the variable under [mappings.values].");
const UNRESOLVED: Code =
    Code::warning("ssis-unresolved", "Scan the missing file, or give the variable's value under [mappings.values].");
const BROKEN: Code = Code::warning("ssis-broken-flow", "Open the data flow in the designer, repair it and save it.");
const OPAQUE: Code =
    Code::info("ssis-opaque", "Check the edges that are marked inferred, and add any that are missing.");
const UNSUPPORTED: Code = Code::warning("ssis-unsupported", "Add its edges yourself if they matter.");

pub const FORMAT: Format = Format {
    name: "SSIS",
    extensions: &["dtsx", "conmgr", "params", "dtsconfig", "dtproj", "manifest"],
    recognises: |path, text| !has_ending(path, &["params", "manifest"]) || text.contains("SqlServer/SSIS"),
    archives: &["ispac"],
    unpack,
    load,
};

fn unpack(archive: &mut Archive) -> Result<Vec<Entry>, Unreadable> {
    let decoded = |(name, text): Entry| (percent_decode_str(&name).decode_utf8_lossy().into_owned(), text);
    Ok(archive.texts(FORMAT.extensions)?.into_iter().map(decoded).collect())
}

struct Files<'a> {
    own: XmlFiles<'a>,
    /// An Execute SQL task may take its text from one of these.
    scripts: Vec<&'a Document>,
}

fn load<'a>(sources: &Sources<'a>, documents: Vec<&'a Document>) -> Box<dyn Reader + 'a> {
    let scripts = sources.documents.iter().filter(|one| has_ending(&one.path, crate::sql::SCRIPTS)).collect();
    Box::new(Files { own: XmlFiles::parse(documents, sources.cache), scripts })
}

impl Reader for Files<'_> {
    fn bind(&self, estate: &mut Estate) -> Vec<Fragment> {
        let mut out = Fragment::default();
        let solution = Solution::new(self.own.roots(&mut out), &self.scripts, &mut out);
        let (_, mut fragments) = each(
            &solution.packages,
            |package| package.document,
            |package, out| run::Run::new(&solution, package, estate, out).package(),
        );
        estate.packages = solution.index;
        fragments.push(out);
        fragments
    }
}
