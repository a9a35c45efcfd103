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

/// Programs that between them use most of the language.
pub const PROGRAMS: [&str; 7] =
    [EXAMPLE, steps::DATA, steps::SQL, steps::PROCEDURES, macros::MACROS, containers::CUBE, containers::MAPS];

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
