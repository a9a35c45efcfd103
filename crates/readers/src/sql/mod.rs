//! SQL scripts, SSDT projects and `.dacpac` files.

mod dacpac;
mod dialects;
mod project;

use std::sync::Arc;

use lineal_model::{Connection, Diagnostic, Document, Fragment, Mappings, Platform, Rank, Snippet};
use lineal_sql::{Definitions, Script};

use self::project::Project;
use crate::connection_string::mapped;
use crate::format::{Estate, Format, Reader, Sources, each, has_ending};

/// The endings of scripts, Oracle's among them.
pub const SCRIPTS: &[&str] = FORMAT.extensions.split_at(1).1;

pub const FORMAT: Format = Format {
    name: "SQL",
    extensions: &["sqlproj", "sql", "ddl", "tsql", "pgsql", "hql", "bteq", "pks", "pkb", "prc", "fnc", "trg", "vw"],
    // A dbt model is a template and not yet SQL; its lineage comes from the manifest.
    recognises: |path, text| {
        !has_ending(path, &[crate::crawl::OBJECT])
            && !["{{ ref(", "{{ config(", "{{config(", "{{ref(", "{{ source(", "{{source(", "{% macro", "{%- macro"]
                .iter()
                .any(|mark| text.contains(mark))
    },
    archives: &["dacpac"],
    unpack: dacpac::unpack,
    load,
};

struct Scripts {
    scripts: Vec<(Arc<Script>, Connection, Rank)>,
    diagnostics: Vec<Diagnostic>,
}

fn load<'a>(sources: &Sources<'a>, documents: Vec<&'a Document>) -> Box<dyn Reader + 'a> {
    let (projects, scripts): (Vec<&Document>, Vec<&Document>) =
        documents.iter().partition(|one| one.has_extension("sqlproj"));
    let mut diagnostics = Vec::new();
    let mappings = &sources.options.mappings;
    let projects: Vec<(Project, Mappings)> = projects
        .into_iter()
        .filter_map(|document| Project::read(document).map_err(|diagnostic| diagnostics.push(diagnostic)).ok())
        .map(|project| {
            let mut mappings = mappings.clone();
            let defaults = project.variables.iter().filter(|(name, _)| sources.options.mappings.value(name).is_none());
            mappings.values.extend(defaults.cloned());
            (project, mappings)
        })
        .collect();

    let guesses = dialects::guess(&scripts, sources.cache);
    let scripts: Vec<(&Document, Platform)> = scripts.into_iter().zip(guesses).collect();
    let (scripts, failures) = each(
        &scripts,
        |script| script.0,
        |&(document, guess), _| {
            let holders = projects.iter().filter(|(project, _)| project.holds(document));
            let project =
                holders.max_by_key(|(project, _)| (project.builds(document), project.document.folder().len()));
            let stated = sources.options.dialects.get(document.scan.as_str()).copied();
            let connection = match project {
                Some((project, _)) => Connection::new(Platform::TSql, None, Some(&project.database)),
                None => Connection::new(stated.unwrap_or(guess), None, None),
            };
            let connection = mapped(connection, sources.home(document));
            let rank =
                if project.is_some_and(|(project, _)| project.builds(document)) { Rank::Project } else { Rank::Ddl };
            let mappings = project.map_or(mappings, |(_, own)| own);
            let parse = || Script::parse(Snippet::of(document), connection.platform, mappings);
            (sources.cache.get(document, (connection.platform, &mappings.values), parse), connection, rank)
        },
    );
    diagnostics.extend(failures.iter().flat_map(Fragment::diagnostics).cloned());
    Box::new(Scripts { scripts: scripts.into_iter().flatten().collect(), diagnostics })
}

impl Reader for Scripts {
    fn declare(&self, definitions: &mut Definitions) {
        for (script, connection, rank) in &self.scripts {
            definitions.add_script(script.clone(), connection.clone(), *rank);
        }
    }

    fn bind(&self, _: &mut Estate) -> Vec<Fragment> {
        let mut out = Fragment::default();
        self.diagnostics.iter().for_each(|diagnostic| out.report(diagnostic.clone()));
        vec![out]
    }
}
