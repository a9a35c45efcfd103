//! Files that code names by another path than the one they were crawled at.

use lineal_model::{Edge, EdgeType, Finding, Graph, Kind, Severity, id_step};

use super::{Assets, CrawledFile, DataFiles};

/// Makes a file that is named by a relative path equivalent to the one crawled file whose path ends so. Two full paths
/// are never taken to be one, but where they end alike a note gives the mapping that would join them.
pub fn pair(files: &DataFiles, graph: &mut Graph) {
    if files.all.is_empty() {
        return;
    }
    let (paths, assets) = (files.by(|file| Some(&file.path)), Assets::of(graph));
    let (mut edges, mut notes) = (Vec::new(), Vec::new());
    for (used, element) in (0..).zip(&graph.elements).filter(|(_, one)| one.kind == Kind::File) {
        let Some(folder) = element.parent.map(|parent| graph.element(parent).name.trim_end_matches('/')) else {
            continue;
        };
        let name = &element.name;
        let path = format!("{folder}/{name}");
        let Some((found, inferred)) = paths.find(&path) else {
            let last_names = format!("{}/{name}", folder.rsplit('/').next().unwrap_or_default());
            notes.extend(paths.ending_in(&last_names).map(|found| note(&path, found[0], &element.id)));
            continue;
        };
        for file in found {
            for &crawled in assets.find(&file.file.asset()) {
                let twin = match &file.file.sheet {
                    None => Some(used),
                    Some(_) => {
                        let sheet = id_step(Kind::Table, &lineal_model::fold(&graph.element(crawled).name));
                        // Code that names no sheet gives its columns to the workbook, and means its only one.
                        let is_meant = found.len() == 1 && crate::equivalence::members(graph, used).next().is_some();
                        if is_meant { Some(used) } else { graph.find(&format!("{}/{sheet}", element.id)) }
                    }
                };
                let Some(twin) = twin.filter(|&twin| twin != crawled) else { continue };
                let (kind, location) = (EdgeType::EquivalentTo, graph.element(crawled).location);
                let edge = |from, to| Edge { to, from, kind, via: None, inferred, role: None, location, manual: false };
                edges.extend([edge(twin, crawled), edge(crawled, twin)]);
            }
        }
    }
    graph.edges.append(&mut edges);
    graph.edges.sort();
    graph.edges.dedup_by_key(|edge| (edge.to, edge.from, edge.kind, edge.via));
    graph.diagnostics.append(&mut notes);
    graph.diagnostics.sort();
}

fn note(path: &str, file: &CrawledFile, element: &str) -> Finding {
    let folder = |path: &str| path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
    Finding {
        scan: file.document.scan.clone(),
        file: file.document.path.clone(),
        line: 1,
        severity: Severity::Info,
        code: "unmatched-file".into(),
        message: format!("{path} is used, and may be the crawled file {}.", file.path),
        help: format!("If it is, add '{}' = '{}' under [mappings.shares].", folder(&file.path), folder(path)),
        start: 0,
        end: 0,
        element: Some(element.into()),
    }
}
