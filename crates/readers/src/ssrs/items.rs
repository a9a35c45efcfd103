//! What a report shows: data regions, text boxes, and the other reports that it holds or leads to.

use lineal_model::{Code, EdgeType, Evidence, Fragment, Key, Kind, Role};

use super::basic::{strings, terms};
use super::dataset::Dataset;
use super::expression::{Names, UNKNOWN, fill, influence, is_expression};
use super::library::{File, Library, last_name};
use crate::xml::Node;

const TARGET: Code = Code::info("dynamic-link", "State the link as declared lineage.");

/// Items that hold data or another report. Each is a visual.
const REGIONS: &[&str] =
    &["Tablix", "Table", "Matrix", "List", "Chart", "GaugePanel", "Map", "CustomReportItem", "Subreport"];
/// Parts of a report that are read elsewhere, or hold no expression.
const ELSEWHERE: &[&str] = &["DataSets", "DataSources", "ReportParameters", "Code", "EmbeddedImages"];

fn is_region(node: Node) -> bool {
    REGIONS.contains(&node.name()) && node.attribute("Name").is_some()
}

fn refers_to_data(node: Node) -> bool {
    let names_data =
        |text: &str| ["fields", "parameters", "reportitems", "variables"].iter().any(|name| text.contains(name));
    node.descendants().any(|inner| is_expression(inner) && names_data(&inner.text().to_lowercase()))
}

/// Defines the visuals, the variables and the text boxes that show data, since an expression may name any of them.
pub fn declare(node: Node, parent: Key, names: &mut Names, out: &mut Fragment) {
    for child in node.children().filter(|child| !ELSEWHERE.contains(&child.name())) {
        let name = child.attribute("Name").unwrap_or_default();
        match child.name() {
            "Textbox" if refers_to_data(child) => {
                names.text_boxes.insert(&name, out.define(parent, Kind::TextBox, &name).at(child.place()).key)
            }
            "Variable" => {
                names.variables.insert(&name, out.define(parent, Kind::Variable, &name).at(child.place()).key)
            }
            kind if is_region(child) => {
                let visual = out.define(parent, Kind::Visual, &name).at(child.place()).detail("type", kind).key;
                declare(child, visual, names, out);
            }
            _ => declare(child, parent, names, out),
        }
    }
}

/// What an expression does where it stands.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Shown,
    /// It picks, groups or orders the rows of the region.
    Rows(Role),
    /// It decides a colour, a tooltip or whether something is hidden.
    Looks,
}

#[derive(Clone, Copy)]
struct Position<'a> {
    dataset: Option<&'a Dataset>,
    /// The innermost region, or else the report.
    holder: Key,
    /// The text box or variable.
    member: Option<Key>,
    purpose: Purpose,
}

pub struct Items<'a> {
    pub file: &'a File<'a>,
    pub library: &'a Library<'a>,
    pub names: &'a Names,
    pub out: &'a mut Fragment,
}

impl<'a> Items<'a> {
    pub fn bind(&mut self) {
        self.children(
            self.file.root,
            Position { dataset: None, holder: self.file.key, member: None, purpose: Purpose::Shown },
        );
    }

    fn children(&mut self, node: Node, position: Position<'a>) {
        node.children().filter(|child| !ELSEWHERE.contains(&child.name())).for_each(|child| self.node(child, position));
    }

    fn node(&mut self, node: Node, mut position: Position<'a>) {
        let name = node.attribute("Name").unwrap_or_default();
        if is_region(node) {
            position = Position {
                holder: position.holder.child(Kind::Visual, &name),
                member: None,
                purpose: Purpose::Shown,
                ..position
            };
            let named = node.value("DataSetName").or_else(|| node.value("CustomData/DataSetName"));
            position.dataset = named.and_then(|name| self.names.dataset(&name)).or(position.dataset);
        }
        match node.name() {
            "Textbox" => {
                (position.member, position.purpose) = (self.names.text_boxes.get(&name).copied(), Purpose::Shown)
            }
            "Variable" => {
                (position.member, position.purpose) = (self.names.variables.get(&name).copied(), Purpose::Shown)
            }
            "MapDataRegion" => position.dataset = node.value("DataSetName").and_then(|name| self.names.dataset(&name)),
            "Subreport" | "Drillthrough" => self.other_report(node, position),
            "ReportName" | "Parameters" => return,
            "Filters" => position.purpose = Purpose::Rows(Role::Filter),
            "GroupExpressions" | "Parent" => position.purpose = Purpose::Rows(Role::Group),
            "SortExpressions" | "Sorting" | "UserSort" => position.purpose = Purpose::Rows(Role::Sort),
            "Style" | "Visibility" | "ToolTip" | "Action" | "ActionInfo" | "Bookmark" | "DocumentMapLabel"
            | "ToggleImage" | "PageName" => {
                position.purpose = Purpose::Looks;
            }
            _ => {}
        }
        if is_expression(node) {
            self.expression(node, position);
        }
        self.children(node, position);
    }

    fn expression(&mut self, node: Node, position: Position) {
        let (uses, holder) = (self.names.uses(node, position.dataset, self.out), position.holder);
        match (position.purpose, position.member) {
            (Purpose::Rows(role), _) => influence(&uses, role, holder, holder, self.out),
            (Purpose::Looks, Some(member)) => influence(&uses, Role::Filter, member, holder, self.out),
            (Purpose::Shown, Some(member)) => {
                self.out.element(member).map(|draft| draft.detail("expression", node.text()));
                fill(&uses, member, holder, self.out);
            }
            (Purpose::Looks, None) if holder != self.file.key => {
                influence(&uses, Role::Filter, holder, holder, self.out)
            }
            // A chart or a gauge has no named values, so it gets a field for each thing that it plots.
            (_, None) => uses.chunks(1).for_each(|one| {
                let field = self.out.define(holder, Kind::Field, &one[0].name);
                let place = field.place.unwrap_or(one[0].place);
                fill(one, field.at(place).key, holder, self.out);
            }),
        }
    }

    /// A subreport feeds this report, and a drillthrough is a link. Both pass values to the other's parameters.
    fn other_report(&mut self, node: Node, position: Position) {
        let Some(name) = node.find("ReportName") else { return };
        let (text, computed) = (name.text(), is_expression(name));
        let terms = terms(&text);
        let names = if computed { strings(&terms) } else { vec![&*text] };
        let mut targets: Vec<(Key, Option<&File>)> = Vec::new();
        for name in names.into_iter().filter(|name| !last_name(name).is_empty()) {
            match self.library.report(name, self.file.document) {
                Some(file) => targets.push((file.key, Some(file))),
                None if computed => {}
                None => targets.push((self.out.mention(self.file.parent, Kind::Report, last_name(name)).key, None)),
            }
        }
        if computed && targets.is_empty() {
            self.out.report(TARGET.at(name.place(), "The report that this leads to is chosen at run time."));
        }
        self.expression(name, Position { purpose: Purpose::Looks, ..position });
        let evidence = Evidence::new(position.member.unwrap_or(position.holder), name.place());
        for (target, file) in targets {
            match node.name() {
                "Subreport" => self.out.feeds(target, self.file.key, evidence),
                _ => self.out.link(self.file.key, EdgeType::LinksTo, target, evidence),
            }
            for argument in node.all("Parameters/Parameter") {
                let (Some(name), Some(value)) = (argument.attribute("Name"), argument.find("Value")) else { continue };
                let is_it = |parameter: &Node| {
                    parameter.attribute("Name").is_some_and(|own| lineal_model::same_name(&own, &name))
                };
                match file {
                    Some(file) if !file.root.all("ReportParameters/ReportParameter").iter().any(is_it) => {
                        let message = format!("The report {} has no parameter {name}.", file.document.stem());
                        (!computed).then(|| self.out.report(UNKNOWN.at(argument.place(), message)));
                    }
                    _ => {
                        let parameter = self.out.mention(target, Kind::Parameter, &name).key;
                        fill(&self.names.uses(value, position.dataset, self.out), parameter, position.holder, self.out);
                    }
                }
            }
        }
    }
}
