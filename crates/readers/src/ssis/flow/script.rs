//! A rough reading of a script component's C# or Visual Basic: which names are assigned from which.

use std::sync::LazyLock;

use lineal_model::{Str, fold};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::dts;
use crate::xml::Node;

static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\w+)(?:\s+As\s+[\w.()]+)?\s*(?:[-+&*]?=[^=]|\s[iI]n\s)(.*)").expect("a constant"));

/// For each name, the names that its values are worked out from.
#[derive(Default)]
pub struct Assignments(FxHashMap<Str, Vec<Str>>);

impl Assignments {
    pub fn read(component: Node) -> Self {
        let mut assignments = Self::default();
        let files = dts::custom(component, "SourceCode").into_iter().flat_map(Node::descendants).map(Node::text);
        for code in files.filter(|code| code.contains("Inherits UserComponent") || code.contains(": UserComponent")) {
            let lines = code.lines().filter(|line| !line.trim_start().starts_with(['/', '\'', '*']));
            let statements: Vec<String> = match code.contains("End Class") {
                true => lines.map(String::from).collect(),
                false => lines.collect::<Vec<_>>().join(" ").split([';', '{', '}']).map(String::from).collect(),
            };
            for found in statements.iter().filter_map(|statement| ASSIGNMENT.captures(statement)) {
                let names = found[2]
                    .split('"')
                    .step_by(2)
                    .flat_map(|code| code.split(|next: char| !next.is_alphanumeric() && next != '_'));
                let names =
                    names.filter(|name| !name.is_empty()).map(|name| Self::spelling(name.trim_end_matches("_IsNull")));
                assignments.0.entry(Self::spelling(&found[1])).or_default().extend(names);
            }
        }
        assignments
    }

    /// A column's name as scripts have it, with only its letters and digits.
    pub fn spelling(name: &str) -> Str {
        fold(name).chars().filter(|next| next.is_alphanumeric()).collect()
    }

    /// Every name that goes into a column, through any number of variables.
    pub fn used_for(&self, column: &str) -> FxHashSet<Str> {
        let (mut used, mut pending) = (FxHashSet::default(), vec![Self::spelling(column)]);
        while let Some(name) = pending.pop() {
            pending.extend(self.0.get(&name).into_iter().flatten().filter(|&name| used.insert(name.clone())).cloned());
        }
        used
    }
}
