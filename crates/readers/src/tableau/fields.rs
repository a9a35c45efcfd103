//! The fields of a data source, and the formulas, groups and filters over them.

use std::collections::BTreeMap;

use lineal_model::{Evidence, Fragment, Key, Kind, Place, Role, Str};

use super::formula::{Reference, references, role, unbracketed};
use super::{UNKNOWN, Workbook, attribute, children};
use crate::xml::Node;

#[derive(Clone)]
pub struct Field {
    pub key: Key,
    /// What people see.
    pub caption: Str,
    /// Its data source, or the sheet that defines it.
    pub owner: Key,
}

/// Fields by their internal names.
pub type Fields = BTreeMap<Str, Field>;

pub struct Source<'a> {
    pub node: Node<'a>,
    /// Its internal name.
    pub name: Str,
    pub caption: Str,
    pub key: Key,
    pub fields: Fields,
    /// For each stored field: the relation and the column that it is, and where that is said.
    pub stored: BTreeMap<Str, (Str, Str, Place)>,
}

/// Whether a name is one that Tableau makes up.
fn is_generated(name: &str) -> bool {
    name.starts_with(':')
        || name.starts_with("__tableau_internal")
        || name.ends_with("(generated)")
        || ["Multiple Values", "Measure Values", "Number of Records"].contains(&name)
}

/// Defines the field of a `column` or `group` element.
pub fn define(node: Node, owner: Key, kind: Kind, out: &mut Fragment) -> (Str, Field) {
    let name = unbracketed(&attribute(node, "name"));
    let caption = node.attribute("caption").map_or(name.clone(), Str::from);
    let description: String = node.all("desc/formatted-text/run").into_iter().map(Node::text).collect();
    let draft = out.define_as(owner, kind, &caption, &name).at(node.place()).typed(node.attribute("datatype"));
    draft
        .detail("description", description)
        .detail("expression", node.find("calculation").map(|one| attribute(one, "formula")).unwrap_or_default());
    (name, Field { key: draft.key, caption, owner })
}

impl<'a> Source<'a> {
    pub fn declare(node: Node<'a>, file: &str, workbook: Key, out: &mut Fragment) -> Self {
        let name: Str = node.attribute("name").unwrap_or(file.into()).into();
        let caption = node.attribute("caption").filter(|_| node.parent().is_some()).map_or(name.clone(), Str::from);
        let key = out.define_as(workbook, Kind::Dataset, &caption, &name).at(node.place()).key;
        let kind = if name == "Parameters" { Kind::Parameter } else { Kind::Field };
        let written = children(node, "column")
            .chain(children(node, "group"))
            .filter(|one| attribute(*one, "datatype") != "table");
        let mut fields: Fields = written.map(|one| define(one, key, kind, out)).collect();

        let mut stored = BTreeMap::new();
        for map in node.all("connection/cols/map") {
            if let Some(Reference { owner, name }) = references(&attribute(map, "value"), false).pop() {
                stored.insert(unbracketed(&attribute(map, "key")), (owner.unwrap_or_default(), name, map.place()));
            }
        }
        let records = node.all("connection/metadata-records/metadata-record").into_iter();
        for record in records.filter(|record| matches!(&*attribute(*record, "class"), "column" | "measure")) {
            let [local, parent, remote] =
                ["local-name", "parent-name", "remote-name"].map(|name| record.value(name).unwrap_or_default());
            stored.entry(unbracketed(&local)).or_insert_with(|| (unbracketed(&parent), remote.into(), record.place()));
        }
        // A field that nobody has renamed or typed has no element of its own.
        for (name, (.., place)) in &stored {
            fields.entry(name.clone()).or_insert_with(|| Field {
                key: out.define_as(key, kind, name, name).at(*place).key,
                caption: name.clone(),
                owner: key,
            });
        }
        Self { node, name, caption, key, fields, stored }
    }
}

/// The fields that a formula or a shelf can name.
pub struct Scope<'a> {
    pub workbook: &'a Workbook<'a>,
    /// The data source of a name that gives none.
    pub source: Option<&'a Source<'a>>,
    /// Calculations that a sheet defines for itself.
    pub locals: &'a Fields,
}

impl<'a> Scope<'a> {
    /// The field that a reference names, itself or as an instance such as `sum:Sales:qk`. One that is gone is reported.
    pub fn field(&self, reference: &Reference, place: Place, out: &mut Fragment) -> Option<&'a Field> {
        let source = reference.owner.as_ref().map_or(self.source, |owner| self.workbook.source(owner))?;
        let name = reference.name.replace("\\%", "%");
        let name = name.as_str();
        let ends = std::iter::once(name.len()).chain(name.rmatch_indices(':').map(|(at, _)| at).take(2));
        let starts = std::iter::once(0).chain(name.match_indices(':').map(|(at, _)| at + 1).take(4));
        let mut inside = starts.flat_map(|start| ends.clone().filter_map(move |end| name.get(start..end)));
        let found = inside.clone().find_map(|name| source.fields.get(name).or_else(|| self.locals.get(name)));
        if found.is_none() && !inside.any(is_generated) {
            out.report(UNKNOWN.at(place, format!("The data source {} has no field [{name}].", source.caption)));
        }
        found
    }

    /// Writes what the calculation, bin, group or set at `node` is made of.
    pub fn fill(&self, node: Node, target: &Field, out: &mut Fragment) {
        for part in node.descendants().filter(|part| matches!(part.name(), "calculation" | "groupfilter")) {
            for name in ["formula", "column", "size-parameter", "level", "expression", "count"] {
                let Some(code) = part.attribute_code(name) else { continue };
                let role = if part.attribute("class").is_some_and(|class| class == "tableau") {
                    role(code.text())
                } else {
                    Role::Condition
                };
                for reference in references(code.text(), true) {
                    if let Some(field) =
                        self.field(&reference, code.whole(), out).filter(|field| field.key != target.key)
                    {
                        out.derives(
                            lineal_model::Source::new(field.key, role),
                            target.key,
                            Evidence::new(target.key, code.whole()),
                        );
                        out.feeds(field.owner, target.owner, Evidence::new(target.key, code.whole()));
                    }
                }
            }
        }
    }
}

pub fn bind(source: &Source, workbook: &Workbook, out: &mut Fragment) {
    let scope = Scope { workbook, source: Some(source), locals: &Fields::new() };
    for node in children(source.node, "column").chain(children(source.node, "group")) {
        if let Some(field) = source.fields.get(&unbracketed(&attribute(node, "name"))) {
            // Tableau keeps a hidden group for every action that ever was, so what those name may be long gone.
            if node.attribute("auto-column").is_none() {
                scope.fill(node, field, out);
            }
        }
    }
    let filters = children(source.node, "filter")
        .chain(source.node.all("extract/filter"))
        .map(|filter| (filter, "column", Role::Filter));
    let related = children(source.node, "object-graph")
        .flat_map(|graph| graph.all("relationships/relationship"))
        .flat_map(Node::descendants);
    for (node, name, role) in filters.chain(related.map(|expression| (expression, "op", Role::Join))) {
        for reference in references(&attribute(node, name), true) {
            if let Some(field) = scope.field(&reference, node.place(), out) {
                out.influences(field.key, role, source.key, Evidence::new(source.key, node.place()));
            }
        }
    }
}
