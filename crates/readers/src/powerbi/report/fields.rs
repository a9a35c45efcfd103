//! The expression trees in which both report formats name the model's fields.

use lineal_model::Str;

use super::{Reference, Referent};
use crate::json::Node;
use crate::powerbi::cursor::{unquote, with_stack};

/// By the number that stands for each.
const AGGREGATES: &[&str] =
    &["Sum", "Average", "Distinct count", "Min", "Max", "Count", "Median", "Standard deviation", "Variance"];

/// Every field that `node` uses, at any depth. `query` is the query whose `From` its aliases belong to.
pub fn references<'a>(node: Node<'a>, query: Option<Node<'a>>) -> Vec<Reference> {
    let mut walk = Walk { queries: query.into_iter().collect(), found: Vec::new() };
    walk.visit(node, None);
    walk.found
}

struct Walk<'a> {
    /// The queries around the node at hand, the innermost last.
    queries: Vec<Node<'a>>,
    found: Vec<Reference>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, node: Node<'a>, aggregate: Option<&'static str>) {
        with_stack(|| {
            node.items().for_each(|item| self.visit(item, aggregate));
            let outer = self.queries.len();
            self.queries.extend(node.get("From").exists().then_some(node));
            for (name, inner) in node.members() {
                let named = match name {
                    "Column" | "GroupRef" => self.field(inner, "Property", Referent::Column),
                    "Measure" => self.field(inner, "Property", Referent::Measure),
                    "Hierarchy" => self.field(inner, "Hierarchy", Referent::Hierarchy(None)),
                    "HierarchyLevel" => {
                        let level = Referent::Hierarchy(inner.get("Level").text().map(Str::from));
                        self.field(inner.find("Expression/Hierarchy"), "Hierarchy", level)
                    }
                    // A selector says which data a format applies to, and outlives the fields that it names.
                    "selector" => continue,
                    _ => None,
                };
                let function = inner.get("Function").number().filter(|_| name == "Aggregation");
                match named {
                    Some((table, name, kind)) => {
                        self.found.push(Reference { table, name, kind, aggregate, place: inner.place() })
                    }
                    None => self.visit(
                        inner,
                        function.and_then(|number| AGGREGATES.get(number as usize).copied()).or(aggregate),
                    ),
                }
            }
            self.queries.truncate(outer);
        });
    }

    /// The table and name of a field. `None` for one of a subquery, whose own fields are found inside it.
    fn field(&self, node: Node, property: &str, kind: Referent) -> Option<(Str, Str, Referent)> {
        // A part of an automatic calendar is a use of its date column.
        let variation = node.find("Expression/PropertyVariationSource");
        let (node, property, kind) =
            if variation.exists() { (variation, "Property", Referent::Column) } else { (node, property, kind) };
        let source = node.find("Expression/SourceRef");
        let aliased = || {
            let alias = source.get("Source").text()?;
            let mut tables = self.queries.iter().rev().flat_map(|query| query.get("From").items());
            tables.find(|table| table.get("Name").text() == Some(alias))?.get("Entity").text()
        };
        Some((source.get("Entity").text().or_else(aliased)?.into(), node.get(property).text()?.into(), kind))
    }
}

/// The text of a property that is set to a constant.
pub fn literal(property: Node) -> Option<Str> {
    let value = property.find("expr/Literal/Value").text()?.strip_prefix('\'')?;
    let text = unquote(value, '\'')
        .filter(|(_, rest)| rest.is_empty())
        .map_or_else(|| value.trim_end_matches('\'').into(), |(text, _)| text);
    Some(text.trim().into()).filter(|text: &Str| !text.is_empty())
}
