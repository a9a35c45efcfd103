//! Files as Windows writes them: line endings, encodings, backslashes, drive letters and UNC paths.

use std::path::Path;

use lineal_model::{EdgeType, Kind};
use lineal_readers::{Selection, collect};
use serde_json::json;

use crate::estate::Estate;

const DRIVE: &[&str] = &[
    r"D:\In\rates.csv",
    "d:/in/RATES.csv",
    r"D:\In\\.\rates.csv",
    r"D:\\In\\rates.csv",
    r"\\?\D:\In\rates.csv",
    "file:///D:/In/rates.csv",
];
const SHARE: &[&str] = &[
    r"\\files\bi\rates.csv",
    "//FILES/bi/rates.csv",
    r"\\\\files\\bi\\rates.csv",
    r"\\?\UNC\files\bi\rates.csv",
    "file://files/bi/rates.csv",
];

/// The ids of the files of an estate in which each path is named by T-SQL, SAS, Power Query and a declaration.
fn files_named(paths: &[&str], mappings: &str) -> Vec<String> {
    let mut files = Vec::new();
    for (n, path) in paths.iter().enumerate() {
        let source = json!({"type": "m", "expression": format!("Csv.Document(File.Contents(\"{path}\"))")});
        let table = json!({"name": "Rates", "columns": [], "partitions": [{"name": "All", "source": source}]});
        let declared =
            json!({"elements": [{"name": format!("Portal{n}"), "contains": [{"name": "Rates", "file": path}]}]});
        files.extend([
            (format!("{n}.sql"), format!("BULK INSERT dbo.Rates{n} FROM '{path}';")),
            (format!("{n}.sas"), format!("data out.rates{n}; infile '{path}'; input rate; run;")),
            (format!("m{n}/m{n}.bim"), json!({"name": format!("m{n}"), "model": {"tables": [table]}}).to_string()),
            (format!("{n}.lineage.json"), declared.to_string()),
        ]);
    }
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let graph = Estate::mapped(&files, mappings).graph;
    let found: Vec<u32> = (0..graph.elements.len() as u32).filter(|&at| graph.element(at).kind == Kind::File).collect();
    let readers = graph.edges.iter().filter(|edge| edge.kind == EdgeType::Feeds && found.contains(&edge.from)).count();
    assert!(readers >= files.len(), "only {readers} of {} read a file", files.len());
    found.into_iter().map(|file| graph.element(file).id.to_string()).collect()
}

#[test]
fn every_spelling_of_a_path_is_one_file_to_every_reader() {
    for spellings in [DRIVE, SHARE] {
        let ids = files_named(spellings, "");
        assert_eq!((ids.len(), &ids), (1, &files_named(&spellings[..1], "")));
    }
}

#[test]
fn drives_and_shares_are_apart_until_a_mapping_joins_them() {
    let paths =
        [r"X:\rates.csv", r"Y:\rates.csv", r"\\files\bi\rates.csv", r"\files\bi\rates.csv", r"\\other\bi\rates.csv"];
    assert_eq!(files_named(&paths, "").len(), 5);
    assert_eq!(files_named(&paths, r"shares = { 'x:\' = '\\files\bi\' }").len(), 4);
}

#[test]
fn the_example_saved_on_windows_gives_the_same_graph() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/roastery");
    let documents = collect(&example, "scan", &Selection::default(), &|_, _| ()).unwrap().documents;
    let graph = |save: fn(&str) -> Vec<u8>| {
        let saved: Vec<_> = documents.iter().map(|document| (&*document.path, save(&document.text))).collect();
        let files: Vec<_> = saved.iter().map(|(path, bytes)| (*path, bytes.as_slice())).collect();
        let graph = Estate::saved(&files).graph;
        assert!(graph.edges.len() > 100);
        format!("{:?}", (graph.elements, graph.edges, graph.diagnostics))
    };
    fn windows(text: &str) -> String {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
    }
    let plain = graph(|text| text.into());
    assert!(graph(|text| windows(text).into()) == plain);
    assert!(graph(|text| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect()) == plain);
}
