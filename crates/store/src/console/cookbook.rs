//! Analysts' queries, from `cypher/cookbook/`. Each file starts with a comment that says what it answers.

use std::collections::BTreeSet;

use super::tokens::tokens;

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub name: &'static str,
    pub query: &'static str,
}

macro_rules! recipes {
    ($($name:literal,)*) => {
        &[$(Recipe {
            name: $name,
            query: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../cypher/cookbook/", $name, ".cypher")),
        },)*]
    };
}

pub const COOKBOOK: &[Recipe] = recipes![
    "upstream-columns",
    "origins",
    "reports-affected",
    "shortest-path",
    "writers",
    "row-filters",
    "most-read-tables",
    "unread-tables",
    "external-sources",
    "cross-system-flows",
    "type-changes",
    "undescribed-tables",
    "warnings-by-file",
];

impl Recipe {
    pub fn description(&self) -> String {
        self.query.lines().map_while(|line| line.strip_prefix("// ")).collect::<Vec<_>>().join(" ")
    }

    /// The names of its parameters, sorted.
    pub fn parameters(&self) -> BTreeSet<String> {
        let tokens = tokens(self.query).unwrap_or_default();
        tokens.windows(2).filter(|pair| pair[0].is("$")).filter_map(|pair| pair[1].name()).collect()
    }
}
