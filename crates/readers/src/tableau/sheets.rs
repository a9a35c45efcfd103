//! Worksheets, dashboards and the actions between them.

use std::collections::BTreeMap;

use lineal_model::{EdgeType, Evidence, Fragment, Key, Kind, Place, Role, Source, Str};

use super::fields::{Field, Fields, Scope, define};
use super::formula::{Reference, references, unbracketed};
use super::{Workbook, attribute};
use crate::xml::Node;

/// Parts of a sheet that name fields without using them, and may name ones that are long gone.
const INERT: &[&str] = &[
    "datasource-dependencies",
    "style",
    "dictionary",
    "customized-tooltip",
    "customized-label",
    "layout-options",
    "annotations",
    "show-full-range",
];

/// A worksheet or a dashboard, with the fields that it shows by their internal names.
struct Sheet {
    key: Key,
    shown: Fields,
}

impl Sheet {
    fn new(node: Node, kind: Kind, workbook: &Workbook, out: &mut Fragment) -> Self {
        let name = attribute(node, "name");
        Self { key: out.define_as(workbook.key, kind, name.trim(), &name).at(node.place()).key, shown: Fields::new() }
    }
}

pub fn bind(workbook: &Workbook, out: &mut Fragment) {
    let mut sheets: BTreeMap<String, Sheet> = BTreeMap::new();
    for node in workbook.root.all("worksheets/worksheet") {
        sheets.insert(attribute(node, "name"), worksheet(node, workbook, out));
    }
    // A story holds dashboards, so it comes after them.
    let mut dashboards = workbook.root.all("dashboards/dashboard");
    dashboards.sort_by_key(|node| attribute(*node, "type") == "storyboard");
    for node in dashboards {
        let sheet = dashboard(node, workbook, &sheets, out);
        sheets.insert(attribute(node, "name"), sheet);
    }
    for action in workbook.root.all("actions").into_iter().flat_map(Node::children) {
        let from = action
            .find("source")
            .and_then(|source| source.attribute("worksheet").or_else(|| source.attribute("dashboard")));
        let parameters = action.descendants().filter(|node| matches!(&*attribute(*node, "name"), "target" | "sheet"));
        for to in parameters.filter_map(|parameter| sheets.get(&attribute(parameter, "value"))) {
            if let Some(from) = from.as_ref().and_then(|from| sheets.get(&**from)) {
                out.link(from.key, EdgeType::LinksTo, to.key, Evidence::new(from.key, action.place()));
            }
        }
    }
}

fn worksheet(node: Node, workbook: &Workbook, out: &mut Fragment) -> Sheet {
    let mut sheet = Sheet::new(node, Kind::Worksheet, workbook, out);
    let lists = node.all("table/view/datasource-dependencies");
    let lists = lists.iter().filter_map(|&list| Some((list, workbook.source(&attribute(list, "datasource"))?)));
    // Calculations that were typed straight onto a shelf are defined nowhere else.
    let columns =
        lists.clone().flat_map(|(list, source)| list.all("column").into_iter().map(move |column| (column, source)));
    let is_own = |(column, source): &(Node, &super::Source)| {
        column.find("calculation").is_some() && !source.fields.contains_key(&unbracketed(&attribute(*column, "name")))
    };
    let own: Vec<_> = columns.filter(is_own).collect();
    let locals: Fields = own.iter().map(|&(column, _)| define(column, sheet.key, Kind::Field, out)).collect();
    for (column, source) in own {
        Scope { workbook, source: Some(source), locals: &locals }.fill(
            column,
            &locals[&unbracketed(&attribute(column, "name"))],
            out,
        );
    }

    let mut uses = Vec::new();
    shelves(node, None, &mut uses);
    // Measure Values with no filter on Measure Names shows every measure that the sheet depends on.
    if uses.iter().any(|(reference, ..)| reference.name == "Multiple Values") {
        for (list, source) in lists {
            for instance in list
                .all("column-instance")
                .into_iter()
                .filter(|instance| attribute(*instance, "type") == "quantitative")
            {
                let reference =
                    Reference { owner: Some(source.name.clone()), name: unbracketed(&attribute(instance, "name")) };
                uses.extend(uses.iter().all(|(used, ..)| *used != reference).then_some((
                    reference,
                    None,
                    instance.place(),
                )));
            }
        }
    }
    let scope = Scope { workbook, source: None, locals: &locals };
    for (reference, role, place) in uses {
        let Some(field) = scope.field(&reference, place, out) else { continue };
        let evidence = Evidence::new(sheet.key, place);
        out.feeds(field.owner, sheet.key, evidence);
        match role {
            Some(role) => out.influences(field.key, role, sheet.key, evidence),
            None if field.owner == sheet.key => _ = sheet.shown.insert(field.caption.clone(), field.clone()),
            None => {
                let role = if reference.name.ends_with(":qk") && !reference.name.starts_with("none:") {
                    Role::Aggregation
                } else {
                    Role::Identity
                };
                let shown = show(field, sheet.key, role, evidence, out);
                sheet.shown.insert(shown.caption.clone(), shown);
            }
        }
    }
    sheet
}

/// Defines the member of a sheet or a zone that shows a field.
fn show(field: &Field, owner: Key, role: Role, evidence: Evidence, out: &mut Fragment) -> Field {
    let draft = out.define(owner, Kind::Field, &field.caption);
    let key = draft.at(draft.place.or(evidence.place)).key;
    out.derives(Source::new(field.key, role), key, evidence);
    Field { key, caption: field.caption.clone(), owner }
}

/// Collects each qualified name under `node`, with how it decides the rows unless it is shown.
fn shelves(node: Node, mut role: Option<Role>, uses: &mut Vec<(Reference, Option<Role>, Place)>) {
    match node.name() {
        name if INERT.contains(&name) => return,
        "filter" if attribute(node, "column").ends_with("[:Measure Names]") => role = None,
        "filter" | "slices" => role = Some(Role::Filter),
        name if name.contains("sort") => role = Some(Role::Sort),
        _ => {}
    }
    let values = node.attributes().filter(|(name, _)| *name != "member" || role.is_none()).map(|(_, value)| value);
    for text in values.chain([node.text()]).filter(|text| text.contains("].[")) {
        uses.extend(references(&text, false).into_iter().map(|reference| (reference, role, node.place())));
    }
    node.children().for_each(|child| shelves(child, role, uses));
}

/// A dashboard shows, in a visual for each of its sheets, what that sheet shows.
fn dashboard(node: Node, workbook: &Workbook, sheets: &BTreeMap<String, Sheet>, out: &mut Fragment) -> Sheet {
    let mut dashboard = Sheet::new(node, Kind::Dashboard, workbook, out);
    let mut zones: BTreeMap<String, Node> = BTreeMap::new();
    for zone in node.descendants().filter(|zone| matches!(zone.name(), "zone" | "story-point")) {
        zones
            .entry(zone.attribute("captured-sheet").map_or_else(|| attribute(zone, "name"), String::from))
            .or_insert(zone);
    }
    for (name, zone, sheet) in zones.iter().filter_map(|(name, zone)| Some((name, zone, sheets.get(name)?))) {
        let visual = out.define_as(dashboard.key, Kind::Visual, name.trim(), name).at(zone.place()).key;
        let evidence = Evidence::new(visual, zone.place());
        out.feeds(sheet.key, dashboard.key, evidence);
        for (position, field) in sheet.shown.values().enumerate() {
            let shown = show(field, visual, Role::Identity, evidence, out);
            dashboard.shown.insert(Str::from(format!("{name}/{position}")), shown);
        }
    }
    dashboard
}
