use lineal_readers::{Collected, Selection, collect};

use crate::estate::{Estate, folder, zip};

const SCRIPT: &str = "-- Préférences générales, créées à l'été\nCREATE TABLE Café (Numéro int)\nGO\nCREATE VIEW Clientèle AS\nSELECT Numéro FROM Café\n";

fn paths(collected: &Collected) -> Vec<&str> {
    collected.documents.iter().map(|document| document.path.as_str()).collect()
}

#[test]
fn every_way_of_saving_gives_one_graph() {
    let clean = Estate::saved(&[("a.sql", SCRIPT.as_bytes())]);
    assert_eq!(clean.sources("Clientèle.Numéro"), ["dbo.Café.Numéro"]);
    let windows = SCRIPT.replace('\n', "\r\n");
    let units = || std::iter::once(0xFEFF).chain(windows.encode_utf16());
    for bytes in [
        [b"\xEF\xBB\xBF", windows.as_bytes()].concat(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
        encoding_rs::WINDOWS_1252.encode(&windows).0.into_owned(),
        SCRIPT.replace('\n', "\r").into_bytes(),
        [SCRIPT.as_bytes(), &[0; 500]].concat(),
    ] {
        assert_eq!(Estate::saved(&[("a.sql", &bytes)]).graph, clean.graph);
    }
}

#[test]
fn a_file_that_cannot_be_read_costs_one_diagnostic() {
    let unmarked: Vec<u8> = SCRIPT.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let whole = zip(&[("model.xml", b"<DataSchemaModel/>")]);
    let mut oversized = whole.clone();
    let directory = oversized.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    oversized[directory + 24..directory + 28].copy_from_slice(&(600u32 << 20).to_le_bytes());
    for (path, bytes, cause) in [
        ("b.sql", &unmarked[..], "UTF-16 with no byte-order mark"),
        ("b.dacpac", &whole[..whole.len() / 2], "cut off"),
        ("b.dacpac", &oversized[..], "more than 512 MiB"),
        ("b.dacpac", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("b.sqlproj", b"<Project><ItemGroup>", "cut off"),
    ] {
        let estate = Estate::saved(&[("a.sql", SCRIPT.as_bytes()), (path, bytes)]);
        assert_eq!(estate.graph.diagnostics.len(), 1, "{:#?}", estate.graph.diagnostics);
        assert!(estate.graph.diagnostics[0].message.contains(cause), "{:#?}", estate.graph.diagnostics);
        assert_eq!(estate.sources("Clientèle.Numéro").len(), 1);
    }
}

#[test]
fn build_output_and_ignored_files_are_skipped() {
    let names = [
        "db/Dw.sqlproj",
        "db/bin/Debug/a.sql",
        "db/t.sql",
        "bin/load.sql",
        ".git/a.sql",
        "scratch/a.sql",
        "notes.docx",
    ];
    let mut files: Vec<(&str, &[u8])> = names.iter().map(|&name| (name, &b"<Project/>"[..])).collect();
    files.push((".gitignore", b"scratch/\n"));
    let collected = collect(folder(&files).path(), "scan", &Selection::default(), &|_, _| ()).unwrap();
    assert_eq!(paths(&collected), ["bin/load.sql", "db/Dw.sqlproj", "db/t.sql"]);
    assert_eq!(
        collected.summary.to_string(),
        "Read: 3 SQL\nSkipped: 1 build folders, 1 hidden folders\nNot recognised: 1 .docx, 1 with no ending\n"
    );
}

#[test]
fn globs_choose_files() {
    let folder = folder(&[("dw/a.sql", b""), ("dw/Old/b.sql", b""), ("dw/c_test.sql", b""), ("crm/d.sql", b"")]);
    let selection = Selection { include: vec![r"dw\".into()], exclude: vec!["old".into(), "*_test.sql".into()] };
    assert_eq!(paths(&collect(folder.path(), "scan", &selection, &|_, _| ()).unwrap()), ["dw/a.sql"]);
}

#[cfg(unix)]
#[test]
fn links_are_not_followed() {
    let (inside, outside) = (folder(&[("a.sql", b"")]), folder(&[("b.sql", b"")]));
    std::os::unix::fs::symlink(outside.path(), inside.path().join("folder")).unwrap();
    std::os::unix::fs::symlink(outside.path().join("b.sql"), inside.path().join("b.sql")).unwrap();
    assert_eq!(paths(&collect(inside.path(), "scan", &Selection::default(), &|_, _| ()).unwrap()), ["a.sql"]);
}
