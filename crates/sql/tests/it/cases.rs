//! Runs the files of `tests/sql-cases`, whose README gives their form.

use std::collections::BTreeSet;
use std::path::Path;

use lineal_model::EdgeType;

use crate::support::{Lineage, bind, is_named};

fn labelled<'t>(text: &'t str, label: &'t str) -> impl Iterator<Item = &'t str> {
    text.lines().filter_map(move |line| Some(line.strip_prefix("-- ")?.strip_prefix(label)?.strip_prefix(':')?.trim()))
}

/// What is wrong with one `expect:` or `influences:` line, if anything.
fn judge(lineage: &Lineage, answer: &str, kind: EdgeType) -> Option<String> {
    let (target, listed) = answer.split_once("<-").expect("an answer has an arrow");
    let names: Vec<&str> = listed.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    let is_target = |&index: &u32| match kind {
        EdgeType::Derives => lineage.is_stored_column(index),
        _ => lineage.graph.element(index).kind.is_stored(),
    };
    let targets: Vec<u32> = lineage.all_named(target.trim()).filter(is_target).collect();
    if targets.is_empty() {
        return Some(format!("there is no {target}"));
    }
    let found: BTreeSet<String> = targets.iter().flat_map(|&target| lineage.stored_sources(target, kind)).collect();
    let is_missing = |name: &&&str| !name.starts_with('?') && !found.iter().any(|path| is_named(path, name));
    let is_extra = |path: &&String| !names.iter().any(|name| is_named(path, name.trim_start_matches('?')));
    let missing: Vec<_> = names.iter().filter(is_missing).collect();
    let extra: Vec<_> = found.iter().filter(|path| kind == EdgeType::Derives && is_extra(path)).collect();
    (missing.len() + extra.len() > 0).then(|| format!("{target}: missing {missing:?}, extra {extra:?}"))
}

fn faults(text: &str) -> Vec<String> {
    let platform = labelled(text, "dialect").next().and_then(|name| name.parse().ok()).expect("a case has a dialect");
    let lineage = bind(platform, text);
    assert!(labelled(text, "expect").next().is_some(), "a case has answers");
    let values = labelled(text, "expect").filter_map(|answer| judge(&lineage, answer, EdgeType::Derives));
    let rows = labelled(text, "influences").filter_map(|answer| judge(&lineage, answer, EdgeType::Influences));
    let mut faults: Vec<String> = values.chain(rows).collect();
    let reports: Vec<&str> = labelled(text, "reports").flat_map(|codes| codes.split(", ")).collect();
    let unexpected = lineage.graph.diagnostics.iter().filter(|finding| !reports.contains(&finding.code.as_str()));
    faults.extend(unexpected.map(|finding| format!("line {}: {}: {}", finding.line, finding.code, finding.message)));
    faults.extend(reports.iter().filter(|code| !lineage.codes().contains(code)).map(|code| format!("no {code}")));
    let unproven = lineage.graph.edges.iter().filter(|edge| edge.via.is_none() || edge.location.is_none());
    faults.extend(unproven.map(|edge| format!("an edge to {} has no evidence", lineage.graph.path(edge.to))));
    faults
}

#[test]
fn every_case_gives_its_answers() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/sql-cases");
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "sql"));
    paths.sort();
    assert!(!paths.is_empty());
    let mut report = Vec::new();
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let name = path.file_stem().unwrap().display();
        report.extend(faults(&text).into_iter().map(|fault| format!("{name}: {fault}")));
    }
    assert!(report.is_empty(), "\n{}\n", report.join("\n"));
}
