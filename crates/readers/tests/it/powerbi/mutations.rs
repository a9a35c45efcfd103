//! Damaged input gives diagnostics, and never a panic or a hang. `Estate` fails on an internal fault.

use super::DDL;
use crate::estate::Estate;
use crate::fuzz::mutations::mutated;

#[test]
fn damaged_files() {
    let mut random = fastrand::Rng::with_seed(6);
    let (layout, mut files) = (super::visuals::legacy().to_string(), vec![("dw.sql".to_owned(), DDL.to_owned())]);
    for at in 0..100 {
        files.push((
            format!("{at}.SemanticModel/t.tmdl"),
            mutated(super::storage::TMDL, &layout, &["```", "\t"], &mut random),
        ));
        files.push((format!("{at}.Report/report.json"), mutated(&layout, &layout, &["null", "{}"], &mut random)));
    }
    let estate = Estate::new(&files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
    assert!(estate.codes().contains(&"malformed-json"));
}
