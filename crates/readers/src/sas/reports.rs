//! Visual Analytics reports. Everything in one has an id, by which everything else refers to it.

use std::borrow::Cow;

use lineal_model::{Evidence, Fragment, Key, Kind, Role, Source, fold};
use rustc_hash::{FxHashMap, FxHashSet};

use super::codes::UNKNOWN;
use super::knowledge::Knowledge;
use super::tokens::is_word;
use crate::xml::Node;

/// Attributes by which an item takes its value from others.
const VALUES: &[&str] = &["base", "parameter", "ref", "lookup", "variable", "valueVariable", "dataItem", "column"];

struct Report<'a> {
    key: Key,
    nodes: FxHashMap<Cow<'a, str>, Node<'a>>,
    /// The elements of data sources, of their items and of parameters, by id, with their names.
    elements: FxHashMap<Cow<'a, str>, (Key, String)>,
    out: &'a mut Fragment,
}

fn label<'a>(node: Node<'a>) -> Cow<'a, str> {
    ["label", "xref", "name"]
        .iter()
        .find_map(|name| node.attribute(name).filter(|own| !own.is_empty()))
        .unwrap_or_default()
}

fn and_below<'a>(node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    [node].into_iter().chain(node.descendants())
}

fn is_filter(node: Node) -> bool {
    node.name().contains("Filter") || node.name().starts_with("Rank")
}

/// The ids that a node and all that it holds take values from, each with whether an expression names it.
fn references(node: Node) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    for inner in and_below(node) {
        let named = inner.attributes().filter(|(name, _)| {
            VALUES.contains(name) || is_filter(inner) && matches!(*name, "rankBy" | "groupBy" | "measure" | "n")
        });
        found.extend(named.map(|(_, id)| (id.into_owned(), false)));
        if inner.name().ends_with("Expression") {
            let text = inner.text();
            let starts = text.match_indices("${").chain(text.match_indices("#{"));
            found.extend(
                starts
                    .filter_map(|(at, _)| text[at + 2..].split(|one| !is_word(one)).next())
                    .map(|id| (id.to_owned(), true)),
            );
        }
    }
    found
}

pub fn bind(name: &str, root: Node, knowledge: &Knowledge, parent: Key, out: &mut Fragment) {
    let key = out.define(parent, Kind::Report, name).at(root.place()).detail("tool", "SAS Visual Analytics").key;
    let named = root.descendants().filter(|node| node.name() != "Property");
    let nodes = named.filter_map(|node| Some((node.attribute("name")?, node))).collect();
    let mut report = Report { key, nodes, elements: FxHashMap::default(), out };
    let sources = root.all("DataSources/DataSource");
    let mut members = Vec::new();
    for &source in &sources {
        members.extend(report.data_source(source, knowledge));
    }
    for prompt in root.all("PromptDefinitions/PromptDefinition") {
        members.push((prompt, report.define(key, Kind::Parameter, prompt)));
    }
    for (node, member) in members {
        let role = if node.name().starts_with("Aggregate") { Role::Aggregation } else { Role::Transformation };
        let evidence = Evidence::new(member, node.find("Expression").unwrap_or(node).place());
        for (source, _) in report.behind(node).into_iter().filter(|(source, _)| *source != member) {
            report.out.derives(Source::new(source, role), member, evidence);
        }
    }
    sources.into_iter().for_each(|source| report.source_links(source));
    let mut shown = FxHashMap::default();
    for (position, section) in root.all("View/Section").into_iter().enumerate() {
        let parent = report.define(key, Kind::Section, section);
        if let Some(draft) = report.out.element(parent) {
            draft.position(position);
        }
        report.visuals(section, parent, &mut shown);
    }
    root.all("View/Header").into_iter().for_each(|header| report.visuals(header, key, &mut shown));
    root.all("Interactions/Interaction").into_iter().for_each(|interaction| report.interaction(interaction, &shown));
}

impl<'a> Report<'a> {
    /// Labels are optional and may repeat, so the id is the identity.
    fn define(&mut self, parent: Key, kind: Kind, node: Node<'a>) -> Key {
        let (id, name) = (node.attribute("name").unwrap_or_default(), label(node));
        let draft =
            self.out.define_as(parent, kind, &name, &fold(&id)).at(node.place()).typed(node.attribute("dataType"));
        let key = draft.detail("expression", node.value("Expression").unwrap_or_default()).key;
        self.elements.insert(id, (key, name.into_owned()));
        key
    }

    /// Writes a data source with its items, and returns those that are computed.
    fn data_source(&mut self, source: Node<'a>, knowledge: &Knowledge) -> Vec<(Node<'a>, Key)> {
        let dataset = self.define(self.key, Kind::Dataset, source);
        let evidence = Evidence::new(dataset, source.place());
        let table = source.children().find(|child| child.name().ends_with("Resource")).and_then(|resource| {
            let (library, name) = match resource.attribute("table") {
                Some(table) => (resource.attribute("library")?.into_owned(), table.into_owned()),
                // 7.x names it by its metadata path, and labels it with its tag on the LASR server.
                None => {
                    let (path, label) = (resource.attribute("resourceName")?, label(resource));
                    let mut names = path.trim_end_matches("(Table)").rsplit('/');
                    let name = names.next()?.to_owned();
                    (label.rsplit_once('.').map(|(tag, _)| tag).or(names.next())?.to_owned(), name)
                }
            };
            let library = self.out.mention(Key::ROOT, Kind::Library, library.split('(').next()?).key;
            let table = self.out.mention(library, Kind::Table, &name).key;
            knowledge.guess_origin(table, &name, evidence, self.out);
            self.out.feeds(table, dataset, evidence);
            Some(table)
        });
        self.out.feeds(dataset, self.key, evidence);
        let mut computed = Vec::new();
        let items = source
            .descendants()
            .filter(|node| node.parent().is_some_and(|parent| parent.name() == "BusinessItemFolder"));
        for (position, item) in items.filter(|item| item.attribute("name").is_some()).enumerate() {
            let key = self.define(dataset, if is_filter(item) { Kind::Filter } else { Kind::DataItem }, item);
            if let Some(draft) = self.out.element(key) {
                draft.position(position);
            }
            match table.zip(item.attribute("xref")).filter(|_| item.name() == "DataItem") {
                Some((table, column)) => {
                    let column = self.out.mention(table, Kind::Column, &column).key;
                    self.out.derives(Source::identity(column), key, evidence.at(item.place()));
                }
                None => computed.push((item, key)),
            }
        }
        computed
    }

    /// A data source's own filters, and the data sources that it is joined or aggregated from.
    fn source_links(&mut self, source: Node<'a>) {
        let Some(&(dataset, _)) = source.attribute("name").and_then(|id| self.elements.get(&id)) else { return };
        for filters in source.all("AppliedFilters") {
            for (filter, _) in self.behind(filters) {
                self.out.influences(filter, Role::Filter, dataset, Evidence::new(dataset, filters.place()));
            }
        }
        for id in and_below(source).filter_map(|node| node.attribute("dataSource")) {
            if let Some(&(other, _)) = self.elements.get(&id) {
                self.out.feeds(other, dataset, Evidence::new(dataset, source.place()));
            }
        }
    }

    /// The items and parameters that a node refers to, looking through whatever is no element itself.
    fn behind(&mut self, node: Node<'a>) -> Vec<(Key, String)> {
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![node]);
        while let Some(node) = pending.pop() {
            for (id, is_needed) in references(node).into_iter().filter(|(id, _)| seen.insert(id.clone())) {
                match (self.elements.get(id.as_str()), self.nodes.get(id.as_str())) {
                    (Some(element), _) => found.push(element.clone()),
                    (None, Some(&next)) if next.name().ends_with("Item") || next.name().ends_with("Column") => {
                        pending.push(next)
                    }
                    (None, None) if is_needed && id.starts_with("bi") => {
                        self.out.report(UNKNOWN.at(
                            node.place(),
                            format!("{} uses a data item that the report no longer has.", label(node)),
                        ))
                    }
                    _ => {}
                }
            }
        }
        found
    }

    fn visuals(&mut self, holder: Node<'a>, parent: Key, shown: &mut FxHashMap<Cow<'a, str>, Key>) {
        for id in holder.descendants().filter(|node| node.name() == "Visual").filter_map(|node| node.attribute("ref")) {
            let Some(&node) = self.nodes.get(&id) else { continue };
            let draft = self.out.define_as(parent, Kind::Visual, &label(node), &fold(&id)).at(node.place());
            let key = draft.detail("type", node.attribute("graphType").unwrap_or(node.name().into())).key;
            shown.insert(id, key);
            let prompt = node.attribute("ref").and_then(|id| self.nodes.get(&id).copied());
            let data = and_below(node).chain(prompt).filter_map(|inner| inner.attribute("data"));
            let data: Vec<Node> = data
                .flat_map(|ids| ids.split(' ').filter_map(|id| self.nodes.get(id).copied()).collect::<Vec<_>>())
                .collect();
            for definition in data {
                self.query(definition, key);
            }
            // Text shows parameters, and a control shows the one that it sets.
            for (source, name) in self.behind(node) {
                self.field(key, source, &name, node);
            }
        }
    }

    fn field(&mut self, visual: Key, source: Key, name: &str, node: Node) {
        let field = self.out.define(visual, Kind::Field, name).at(node.place()).key;
        self.out.derives(Source::identity(source), field, Evidence::new(visual, node.place()));
    }

    /// What a data definition shows in a visual, and what filters or ranks it.
    fn query(&mut self, definition: Node<'a>, visual: Key) {
        let above = definition.parent().filter(|parent| parent.name() == "ParentDataDefinition");
        let shared = above
            .into_iter()
            .flat_map(Node::children)
            .filter(|child| child.name() == "AppliedFilters" || is_filter(*child));
        for node in definition.descendants().chain(shared) {
            if node.name() == "AppliedFilters" || node.name() == "RankItems" {
                for (source, _) in self.behind(node) {
                    self.out.influences(source, Role::Filter, visual, Evidence::new(visual, node.place()));
                }
            } else if node.parent().is_some_and(|parent| matches!(parent.name(), "BusinessItems" | "Axis"))
                && !is_filter(node)
            {
                // An axis may name an item of the parent definition, or of the data source itself.
                let item = node.attribute("ref").and_then(|id| self.nodes.get(&id).copied());
                let own = item.unwrap_or(node).attribute("label");
                for (source, name) in self.behind(node) {
                    self.field(visual, source, own.as_deref().unwrap_or(&name), item.unwrap_or(node));
                }
            }
        }
    }

    /// A selection in one visual filters another.
    fn interaction(&mut self, interaction: Node<'a>, shown: &FxHashMap<Cow<'a, str>, Key>) {
        let ends = |purpose: &'static str| {
            interaction.children().filter(move |end| end.attribute("purpose").as_deref() == Some(purpose))
        };
        let targets = ends("target").filter_map(|end| shown.get(&end.attribute("ref")?).copied());
        for target in targets.filter(|_| interaction.attribute("type").as_deref() == Some("filter")) {
            for (source, _) in ends("source").flat_map(|end| self.behind(end)).collect::<Vec<_>>() {
                self.out.influences(source, Role::Filter, target, Evidence::new(target, interaction.place()));
            }
        }
    }
}
