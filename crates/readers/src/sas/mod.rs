//! SAS programs, in files, generated jobs, stored processes and Enterprise Guide projects, and Visual Analytics reports.
//!
//! [`macros`] turns each program into plain statements when it is loaded. A [`session::Session`] then follows its
//! steps, with what the other programs have shown of the tables that they share.

mod codes;
mod crawled;
mod data;
mod expression;
mod guide;
mod knowledge;
mod libraries;
mod macros;
mod packages;
mod procedures;
mod programs;
mod reports;
mod rows;
mod session;
mod sql;
mod tables;
mod tokens;

use std::sync::Arc;

use lineal_model::{Document, Fragment};
use rayon::prelude::*;

use self::knowledge::{Findings, Knowledge};
use self::programs::{Project, Unit};
use self::session::Session;

use crate::crawl::DataFiles;
use crate::format::{Estate, Format, Reader, Sources, each, has_ending};

/// How often a program may be read. Columns that are listed in one program reach this many programs down a chain;
/// further on they are traced by name.
const ROUNDS: usize = 5;

pub const FORMAT: Format = Format {
    name: "SAS",
    extensions: &["sas", "xml", "json"],
    recognises: |path, text| match has_ending(path, &["json"]) {
        true => text.contains("\"transferDetails\"") && text.contains("\"transferObject\""),
        false => has_ending(path, &["sas"]) || is_project(path) || packages::is_report(text),
    },
    archives: &["egp", "spk"],
    unpack: packages::unpack,
    load,
};

fn is_project(path: &str) -> bool {
    has_ending(path, &["egp/project.xml"])
}

struct Files<'a> {
    project: Project<'a>,
    crawled: DataFiles<'a>,
    reports: Vec<(&'a Document, Arc<packages::Reports>)>,
}

fn load<'a>(sources: &Sources<'a>, documents: Vec<&'a Document>) -> Box<dyn Reader + 'a> {
    let (code, reports): (Vec<_>, Vec<_>) =
        documents.into_iter().partition(|one| one.has_extension("sas") || is_project(&one.path));
    let read = |document: &'a Document| (document, sources.cache.get(document, (), || packages::reports(document)));
    Box::new(Files {
        project: Project::load(sources, &code),
        crawled: DataFiles::load(sources),
        reports: reports.into_par_iter().map(read).collect(),
    })
}

impl Reader for Files<'_> {
    fn bind(&self, estate: &mut Estate) -> Vec<Fragment> {
        let units = &self.project.units;
        let mut results: Vec<(Findings, Fragment)> = units.iter().map(|_| Default::default()).collect();
        let mut out = Fragment::default();
        let crawled = crawled::define(&self.crawled, &self.project.libraries, &mut estate.library_files, &mut out);
        let (mut knowledge, mut stale) =
            (Knowledge::of([&crawled].into_iter()), units.iter().enumerate().collect::<Vec<_>>());
        for _ in 0..ROUNDS {
            let run = |&(_, unit): &(usize, &Unit), out: &mut Fragment| {
                Session::run(unit, &self.project, &knowledge, estate, out)
            };
            let (findings, fragments) = each(&stale, |(_, unit)| unit.document, run);
            for ((&(at, _), findings), fragment) in stale.iter().zip(findings).zip(fragments) {
                results[at] = (findings.unwrap_or_default(), fragment);
            }
            let next = Knowledge::of([&crawled].into_iter().chain(results.iter().map(|(findings, _)| findings)));
            stale = units.iter().enumerate().filter(|&(at, _)| next.has_news(&knowledge, &results[at].0)).collect();
            knowledge = next;
            if stale.is_empty() {
                break;
            }
        }
        self.project.diagnostics.iter().for_each(|diagnostic| out.report(diagnostic.clone()));
        knowledge.equate(results.iter().map(|(findings, _)| findings), &mut out);
        let bind = |(document, reports): &(&Document, Arc<packages::Reports>), out: &mut Fragment| {
            for report in reports.iter() {
                match report {
                    Ok((name, xml)) => {
                        reports::bind(name, xml.root(), &knowledge, crate::paths::folder_element(document, out), out)
                    }
                    Err(diagnostic) => out.report(diagnostic.clone()),
                }
            }
        };
        let reports = each(&self.reports, |report| report.0, bind).1;
        results.into_iter().map(|(_, fragment)| fragment).chain(reports).chain([out]).collect()
    }
}
