//! What the names in a report's expressions stand for.

use lineal_model::{Code, Evidence, Fragment, Key, Place, Role, Snippet, Source, Str, same_name};

use super::basic::{Collection, Term, literal, terms};
use super::dataset::Dataset;
use crate::cubes::Named;
use crate::xml::Node;

pub const UNKNOWN: Code = Code::warning("unknown-column", "Refresh the dataset's fields, or correct the expression.");

const AGGREGATES: &[&str] = &[
    "sum",
    "avg",
    "min",
    "max",
    "count",
    "countdistinct",
    "first",
    "last",
    "stdev",
    "stdevp",
    "var",
    "varp",
    "aggregate",
    "union",
];

/// A reference in an expression.
pub struct Use {
    pub name: Str,
    /// Its role is `Join` for a key of a lookup.
    pub source: Source,
    /// The whole expression.
    pub place: Place,
}

/// All that an expression can name.
#[derive(Default)]
pub struct Names {
    pub datasets: Vec<Dataset>,
    pub parameters: Named<Key>,
    pub text_boxes: Named<Key>,
    pub variables: Named<Key>,
    /// A shared dataset's parameters are no elements: one report's value must not seem to reach the other reports.
    pub is_shared: bool,
}

pub fn is_expression(node: Node) -> bool {
    node.children().next().is_none() && node.text().trim_start().starts_with('=')
}

/// Writes `DERIVES` for each use of a value, and `INFLUENCES` for each key of a lookup.
pub fn fill(uses: &[Use], target: Key, via: Key, out: &mut Fragment) {
    for Use { source, place, .. } in uses {
        match source.role {
            Role::Join => {
                out.influences(source.key, Role::Join, target, Evidence::new(via, *place).guessed(source.inferred))
            }
            _ => out.derives(*source, target, Evidence::new(via, *place)),
        }
    }
}

/// Writes `INFLUENCES` for each use.
pub fn influence(uses: &[Use], role: Role, target: Key, via: Key, out: &mut Fragment) {
    uses.iter().for_each(|one| {
        out.influences(one.source.key, role, target, Evidence::new(via, one.place).guessed(one.source.inferred))
    });
}

impl Names {
    pub fn dataset(&self, name: &str) -> Option<&Dataset> {
        self.datasets.iter().find(|dataset| same_name(&dataset.name, name.trim()))
    }

    /// The references in the text of `node`, whose fields are those of `dataset` unless a call names another.
    pub fn uses(&self, node: Node, dataset: Option<&Dataset>, out: &mut Fragment) -> Vec<Use> {
        if !is_expression(node) {
            return Vec::new();
        }
        let code = node.code();
        let terms = terms(code.text());
        let role = if matches!(terms[..], [Term::Reference { .. }]) { Role::Identity } else { Role::Transformation };
        let mut walk = Walk { names: self, code: &code, uses: Vec::new(), out };
        walk.terms(&terms, dataset, role);
        walk.uses
    }
}

struct Walk<'a> {
    names: &'a Names,
    code: &'a Snippet,
    uses: Vec<Use>,
    out: &'a mut Fragment,
}

impl<'a> Walk<'a> {
    fn terms(&mut self, terms: &[Term], dataset: Option<&'a Dataset>, role: Role) {
        for term in terms {
            match term {
                Term::Reference { collection, name, span } => {
                    self.reference(*collection, name, self.code.place(*span), dataset, role)
                }
                Term::Call { name, arguments } => self.call(&name.to_lowercase(), arguments, dataset, role),
                Term::Text(_) | Term::Word(_) | Term::Sign(_) => {}
            }
        }
    }

    fn call(&mut self, function: &str, arguments: &[Vec<Term>], dataset: Option<&'a Dataset>, role: Role) {
        let is_lookup = ["lookup", "lookupset", "multilookup"].contains(&function);
        let is_window = ["runningvalue", "previous"].contains(&function);
        let takes_scope = is_lookup || is_window || AGGREGATES.contains(&function);
        let named = arguments
            .iter()
            .skip(1)
            .find_map(|argument| self.names.dataset(literal(argument)?))
            .filter(|_| takes_scope);
        for (position, argument) in arguments.iter().enumerate() {
            let own = match function {
                _ if is_lookup && position < 2 => Role::Join,
                "iif" if position == 0 => Role::Condition,
                "switch" if position % 2 == 0 => Role::Condition,
                _ if is_window => Role::Window,
                _ if takes_scope && !is_lookup => Role::Aggregation,
                _ => Role::Transformation,
            };
            self.terms(argument, if is_lookup && position == 0 { dataset } else { named.or(dataset) }, role.max(own));
        }
    }

    fn reference(&mut self, collection: Collection, name: &str, place: Place, dataset: Option<&Dataset>, role: Role) {
        let (names, mut guessed) = (self.names, false);
        let (found, missing) = match (collection, dataset) {
            (Collection::Parameters, _) if names.is_shared => return,
            (Collection::Parameters, _) => (names.parameters.get(name), "The report has no parameter".into()),
            (Collection::Variables, _) => (names.variables.get(name), "The report has no variable".into()),
            // A text box that shows a constant is no element, and nothing is lost with it.
            (Collection::ReportItems, _) => (names.text_boxes.get(name), String::new()),
            (Collection::Fields, Some(dataset)) => {
                (dataset.fields.get(name), format!("The dataset {} has no field", dataset.name))
            }
            (Collection::Fields, None) => {
                let mut holders = names.datasets.iter().filter_map(|dataset| dataset.fields.get(name));
                guessed = names.datasets.len() > 1;
                (holders.next().filter(|_| holders.next().is_none()), "No one dataset has the field".into())
            }
        };
        match found {
            Some(&key) => self.uses.push(Use {
                name: name.into(),
                source: Source::new(key, role).guessed(guessed),
                place: self.code.whole(),
            }),
            None if missing.is_empty() => {}
            None => self.out.report(UNKNOWN.at(place, format!("{missing} {name}."))),
        }
    }
}
