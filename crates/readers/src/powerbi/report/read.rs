//! The files of a report. The legacy layout is one file with JSON inside its strings; PBIR has a file for each page
//! and visual. Both hold the same trees.

use std::collections::BTreeMap;

use lineal_model::{Document, Snippet, Str};

use super::fields::{literal, references};
use super::{Connection, Field, Measure, Page, Reference, Referent, Report, Visual};
use crate::connection_string::ConnectionString;
use crate::json::{Json, Node};
use crate::powerbi::dax::Formula;

/// What marks a legacy filter as the one that a drillthrough sets.
const DRILLTHROUGH: f64 = 5.0;

pub fn read(documents: &[&Document]) -> Report {
    let mut report = Report::default();
    let (mut pages, mut order) = (BTreeMap::<&str, Page>::new(), Vec::new());
    for document in documents {
        let source = Snippet::of(document);
        let Ok(json) = Json::parse(&source).map_err(|diagnostic| report.diagnostics.push(diagnostic)) else { continue };
        let root = json.root();
        match document.file_name() {
            "definition.pbir" | "Connections.json" => report.connection = connection(root),
            "reportExtensions.json" => report.read_measures(root),
            "pages.json" => order = root.get("pageOrder").items().filter_map(Node::text).map(Str::from).collect(),
            "page.json" => {
                let page = pages.entry(document.folder()).or_default();
                page.read(root, root.find("filterConfig/filters"));
                if root.find("pageBinding/type").text() == Some("Drillthrough") {
                    page.drillthrough.extend(references(root.find("pageBinding/parameters"), None));
                }
            }
            "visual.json" => {
                let folder = document.folder().rsplit_once("/visuals/").map_or("", |(page, _)| page);
                let visual = report
                    .visual(root, root.get("visual"), None)
                    .map(|visual| Visual { filters: filters(root.find("filterConfig/filters")), ..visual });
                pages.entry(folder).or_default().visuals.extend(visual);
            }
            name if name.ends_with(".bookmark.json") => report.read_bookmark(root),
            _ if root.get("sections").exists() => report.read_layout(root),
            _ => (report.place, report.filters) = (Some(root.place()), filters(root.find("filterConfig/filters"))),
        }
    }
    let mut pages: Vec<Page> = pages.into_values().filter(|page| !page.id.is_empty()).collect();
    pages.sort_by_key(|page| order.iter().position(|id| *id == page.id).unwrap_or(usize::MAX));
    report.place = report.place.or(pages.first().map(|page| page.place));
    report.pages.extend(pages);
    report
}

fn connection(root: Node) -> Connection {
    let live = root.get("Connections").items().next().map(|first| first.get("ConnectionString"));
    let text = live.unwrap_or(root.find("datasetReference/byConnection/connectionString"));
    let details = ConnectionString::parse(text.text().unwrap_or_default());
    Connection {
        path: root.find("datasetReference/byPath/path").text().map(String::from),
        database: details.database().map(Str::from),
        cube: details.get(&["cube"]).map(Str::from),
        place: Some(text.place()),
    }
}

/// The fields of a list of filters.
fn filters(list: Node) -> Vec<Reference> {
    references(list, None)
}

impl Page {
    fn read(&mut self, page: Node, list: Node) {
        self.id = page.get("name").text().unwrap_or_default().into();
        self.name = page.get("displayName").text().unwrap_or(&self.id).into();
        (self.place, self.filters) = (page.place(), filters(list));
        let is_passed = |filter: &Node| {
            filter.get("howCreated").number() == Some(DRILLTHROUGH)
                || filter.get("howCreated").text() == Some("Drillthrough")
        };
        self.drillthrough = list.items().filter(is_passed).flat_map(filters).collect();
    }
}

impl Report {
    /// Reads a value of the legacy layout, which is JSON inside a string unless some tool has taken it out.
    fn nested<T>(&mut self, node: Node, read: impl FnOnce(&mut Self, Node) -> T) -> Option<T> {
        if node.text().is_none_or(|text| text.trim().is_empty()) {
            return Some(read(self, node));
        }
        let source = node.code()?;
        let json = Json::parse(&source).map_err(|diagnostic| self.diagnostics.push(diagnostic)).ok()?;
        Some(read(self, json.root()))
    }

    fn read_layout(&mut self, layout: Node) {
        self.place = Some(layout.place());
        self.filters = self.nested(layout.get("filters"), |_, list| filters(list)).unwrap_or_default();
        self.nested(layout.get("config"), |report, config| {
            config.get("modelExtensions").items().for_each(|extension| report.read_measures(extension));
            for bookmark in config.get("bookmarks").items() {
                bookmark.get("children").items().chain([bookmark]).for_each(|one| report.read_bookmark(one));
            }
        });
        let mut sections: Vec<Node> = layout.get("sections").items().collect();
        sections.sort_by_key(|section| section.get("ordinal").number().unwrap_or_default() as i64);
        for section in sections {
            let mut page = Page::default();
            if self.nested(section.get("filters"), |_, list| page.read(section, list)).is_none() {
                page.read(section, section.get("filters"));
            }
            for container in section.get("visualContainers").items() {
                let visual = self.nested(container.get("config"), |report, config| {
                    report.nested(container.get("query"), |report, cached| {
                        let commands = cached.get("Commands").items().next();
                        let cached = commands.map(|command| command.find("SemanticQueryDataShapeCommand/Query"));
                        report.visual(config, config.get("singleVisual"), cached)
                    })?
                });
                let filters = self.nested(container.get("filters"), |_, list| filters(list)).unwrap_or_default();
                page.visuals.extend(visual.flatten().map(|visual| Visual {
                    filters,
                    place: container.place(),
                    ..visual
                }));
            }
            self.pages.push(page);
        }
    }

    fn read_bookmark(&mut self, bookmark: Node) {
        let keeps_page = bookmark.find("options/suppressActiveSection").is_true();
        let target = bookmark.get("name").text().zip(bookmark.find("explorationState/activeSection").text());
        self.bookmarks.extend(target.filter(|_| !keeps_page).map(|(id, page)| (id.into(), page.into())));
    }

    fn read_measures(&mut self, extension: Node) {
        for table in extension.get("entities").items() {
            for measure in table.get("measures").items() {
                let (Some(name), Some(code)) = (measure.get("name").text(), measure.get("expression").code()) else {
                    continue;
                };
                let (table, formula) =
                    (table.get("name").text().unwrap_or_default().into(), Formula::parse(code, &mut self.diagnostics));
                self.measures.push(Measure { name: name.into(), table, formula });
            }
        }
    }

    /// `None` for a group of visuals. `cached` is the query that was last run, which is all that very old files have.
    fn visual(&mut self, container: Node, visual: Node, cached: Option<Node>) -> Option<Visual> {
        let kind = visual.get("visualType").text()?.into();
        let dressing = ["vcObjects", "visualContainerObjects", "objects"].map(|name| visual.get(name));
        let properties = |object: &'static str| {
            dressing.iter().flat_map(move |all| all.get(object).items()).map(|one| one.get("properties"))
        };
        let legacy = Some(visual.get("prototypeQuery")).filter(|query| query.exists()).or(cached);
        let mut fields = Vec::new();
        for field in legacy.iter().flat_map(|query| query.get("Select").items()) {
            let own = visual.get("columnProperties").get(field.get("Name").text().unwrap_or_default());
            fields.extend(self.field(field, legacy, own.get("displayName"), field.get("NativeReferenceName")));
        }
        for (_, well) in visual.find("query/queryState").members() {
            for projection in well.get("projections").items() {
                fields.extend(self.field(
                    projection.get("field"),
                    None,
                    projection.get("displayName"),
                    projection.get("nativeQueryRef"),
                ));
            }
        }
        // A field parameter is shown through the field that it currently stands for.
        let choosers = [visual.get("queryFieldParametersByRole")].into_iter();
        let choosers =
            choosers.chain(visual.find("query/queryState").members().map(|(_, well)| well.get("fieldParameters")));
        for reference in choosers.flat_map(filters) {
            fields.push(Field {
                name: reference.name.clone(),
                alias: None,
                place: reference.place,
                references: vec![reference],
                formula: None,
            });
        }
        let links = properties("visualLink").chain(properties("visualTooltip")).flat_map(|link| {
            let wanted = match literal(link.get("type")).as_deref() {
                Some("PageNavigation") => "navigationSection",
                Some("Drillthrough") => "drillthroughSection",
                Some("Bookmark") => "bookmark",
                _ => "section",
            };
            let is_off = link.find("show/expr/Literal/Value").text() == Some("false");
            literal(link.get(wanted)).filter(|_| !is_off).map(|target| (target, link.get(wanted).place()))
        });
        let plain_title = visual.find("title/text").text().filter(|title| !title.trim().is_empty());
        let sorting = legacy.map_or(visual.find("query/sortDefinition"), |query| query.get("OrderBy"));
        Some(Visual {
            id: container.get("name").text().unwrap_or_default().into(),
            kind,
            title: properties("title").find_map(|title| literal(title.get("text"))).or(plain_title.map(Str::from)),
            place: container.place(),
            fields,
            filters: Vec::new(),
            sorting: references(sorting, legacy),
            formatting: dressing.into_iter().flat_map(filters).collect(),
            links: links.collect(),
        })
    }

    fn field(&mut self, field: Node, query: Option<Node>, caption: Node, alias: Node) -> Option<Field> {
        let references = references(field, query);
        let calculation = field.get("NativeVisualCalculation");
        let own = || {
            let first = references.first()?;
            Some(match &first.kind {
                Referent::Hierarchy(Some(level)) => level.as_str(),
                _ => first.name.as_str(),
            })
        };
        let name = caption
            .text()
            .filter(|name| !name.trim().is_empty())
            .or(calculation.get("Name").text())
            .or_else(own)?
            .into();
        let formula = calculation.get("Expression").code().map(|code| Formula::parse(code, &mut self.diagnostics));
        Some(Field { name, alias: alias.text().map(Str::from), place: field.place(), references, formula })
    }
}
