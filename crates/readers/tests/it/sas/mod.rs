//! SAS programs, and what holds them.

mod containers;
mod macros;
mod steps;

use crate::estate::Estate;

fn program(code: &str) -> Estate {
    Estate::new(&[("job.sas", code)])
}

/// Asserts the nearest stored sources of each column, given with a space between them.
#[track_caller]
fn check(estate: &Estate, expected: &[(&str, &str)]) {
    let found: Vec<(&str, String)> = expected.iter().map(|&(name, _)| (name, estate.sources(name).join(" "))).collect();
    let found: Vec<(&str, &str)> = found.iter().map(|(name, sources)| (*name, sources.as_str())).collect();
    assert_eq!(found, expected);
}

const EXAMPLE: &str = include_str!("../../../../../examples/roastery/sas/bean_demand.sas");

#[test]
fn the_example_reads_the_warehouse() {
    let estate = Estate::new(&[
        ("tables.sql", include_str!("../../../../../examples/roastery/warehouse/tables.sql")),
        ("share_of.sas", include_str!("../../../../../examples/roastery/sas/share_of.sas")),
        ("bean_demand.sas", EXAMPLE),
    ]);
    check(
        &estate,
        &[
            ("plan.bean_demand.lost_kg_share", "DW.dw.FactSales.Kilograms"),
            ("Bean Buying.Sacks", "plan.bean_demand.green_kg"),
        ],
    );
    assert_eq!(estate.codes(), [""; 0]);
}

#[test]
fn damaged_programs_end_in_a_result() {
    let mut random = fastrand::Rng::with_seed(8);
    let seeds =
        [EXAMPLE, steps::DATA, steps::SQL, steps::PROCEDURES, macros::MACROS, containers::CUBE, containers::MAPS];
    let pieces =
        ["(", ")", ";", "'", "\"", "%", "&", "&&", ".", "=", "-", "é", "%do;", "%end;", "%if", "/*", " as ", ",", ":"];
    let files: Vec<(String, String)> = (0..400)
        .map(|at| {
            let mut words: Vec<&str> =
                seeds[at % seeds.len()].split_inclusive(|one: char| !one.is_alphanumeric()).collect();
            for _ in 0..random.usize(1..8) {
                let (from, to) = (random.usize(..words.len()), random.usize(..words.len()));
                match random.u8(..3) {
                    0 => _ = words.drain(from..words.len().min(from + random.usize(1..4))),
                    1 => words.swap(from, to),
                    _ => words.insert(from, pieces[to % pieces.len()]),
                }
            }
            (format!("p{at}.sas"), words.concat())
        })
        .collect();
    // `Estate` fails on a panic, or on an edge that has a loose end.
    for some in files.chunks(20) {
        let estate = Estate::new(&some.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
        assert!(!estate.graph.edges.is_empty());
    }
}
