//! From a project's documents to its graph.

use std::collections::BTreeMap;
use std::time::Instant;

use lineal_model::{Document, Fragment, Graph, Mappings, Platform, Settlement};
use lineal_sql::{Catalog, Definitions};
use rayon::prelude::*;

use crate::Cache;
use crate::collect::unreadable;
use crate::corrections::{Correcting, Correction};
use crate::folder_settings::FolderSettings;
use crate::format::{Estate, FORMATS, Reader, Sources};

/// All that the graph depends on besides the documents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The dialect of each scan's SQL files, by the scan's name. Where there is none, the files decide.
    pub dialects: BTreeMap<String, Platform>,
    pub mappings: Mappings,
    /// Without columns the graph holds only systems, objects and parts.
    pub keep_columns: bool,
    /// The pairs of ids that people have said are equivalent.
    pub equivalences: Vec<(String, String)>,
    /// What stewards have ruled, besides the files of corrections among the documents.
    pub corrections: Vec<Correction>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dialects: BTreeMap::new(),
            mappings: Mappings::default(),
            keep_columns: true,
            equivalences: Vec::new(),
            corrections: Vec::new(),
        }
    }
}

/// The graph of these documents. Their order does not matter.
pub fn compute(documents: &[Document], options: &Options, cache: &Cache) -> Graph {
    let started = Instant::now();
    cache.keep_only(documents);
    let mut sorted: Vec<&Document> = documents.iter().collect();
    sorted.sort_unstable_by_key(|&document| (&document.scan, &document.path));
    let folders = &FolderSettings::of(documents);
    let options = &Options { mappings: folders.under(&options.mappings), ..options.clone() };
    let sources = Sources { documents, options, cache, folders };
    let readers: Vec<(&str, Box<dyn Reader>)> = FORMATS
        .iter()
        .filter_map(|format| {
            let own: Vec<&Document> =
                sorted.par_iter().copied().filter(|one| format.reads(&one.path, &one.text)).collect();
            (!own.is_empty()).then(|| (format.name, (format.load)(&sources, own)))
        })
        .collect();
    let mut definitions = Definitions::default();
    readers.iter().for_each(|(_, reader)| reader.declare(&mut definitions));
    tracing::debug!(target: "lineal::lineage", documents = documents.len(), elapsed = ?started.elapsed(), "read");

    let bind = |settlement: &Settlement, weigh: bool| {
        let mut out = Fragment::default();
        documents.iter().filter_map(unreadable).for_each(|diagnostic| out.report(diagnostic));
        let catalog = Catalog::new(&definitions, documents, &options.mappings, settlement, &mut out);
        let mut fragments = catalog.bind_all();
        let mut estate = Estate {
            catalog: &catalog,
            mappings: &options.mappings,
            cubes: Default::default(),
            packages: Default::default(),
            library_files: Default::default(),
        };
        for (format, reader) in &readers {
            fragments.extend(reader.bind(&mut estate));
            tracing::debug!(target: "lineal::lineage", format, elapsed = ?started.elapsed(), "bound");
        }
        fragments.push(out);
        let next = weigh.then(|| catalog.directory().settle(&fragments)).filter(|next| !next.changes_nothing());
        (fragments, next)
    };
    let fragments = match bind(&Settlement::default(), true) {
        (fragments, None) => fragments,
        (stale, Some(settlement)) => {
            drop(stale);
            bind(&settlement, false).0
        }
    };

    let mut graph = Graph::link(documents, fragments);
    readers.iter().for_each(|(_, reader)| reader.finish(&mut graph));
    let mut correcting = Correcting::new(&sorted, &options.corrections);
    correcting.edges(&mut graph, &options.mappings);
    crate::truncation::warn(&mut graph);
    correcting.finish(&mut graph);
    crate::equivalence::complete(&mut graph, &options.equivalences, &options.mappings);
    let (elements, edges) = (graph.elements.len(), graph.edges.len());
    tracing::debug!(target: "lineal::lineage", elements, edges, elapsed = ?started.elapsed(), "linked");
    if options.keep_columns { graph } else { graph.without_members() }
}
