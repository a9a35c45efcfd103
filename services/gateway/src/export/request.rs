//! From an export's address to what it holds.

use lineal_model::{Kind, Level};
use lineal_store::Store;
use lineal_store::read::lineage::{Direction, Ends, Question, Wants};
use lineal_store::read::{Node, Reader, Resolution};

use super::openlineage::Events;
use super::sheets::{Content, Part};
use crate::access::Principal;
use crate::error::{ApiError, Code, Result};
use crate::graphql::{ViewFilter, kind, view_filter};

/// Each export, with the parameters that it takes besides `project`.
const EXPORTS: &[(&str, &[&str])] = &[
    ("project", &["scan", "level"]),
    ("elements", &["scan", "level"]),
    ("edges", &["scan", "level"]),
    ("report-fields", &["scan"]),
    ("openlineage", &["scan"]),
    ("lineage", &["id", "view", "filter"]),
    ("flow", &["source", "target", "level", "influences"]),
    ("map", &["source", "target", "sourceKinds", "targetKinds", "influences"]),
    ("overview", &["schemas"]),
    ("usage", &["id", "influences"]),
    ("dependencies", &["id"]),
];

const EVIDENCE: Wants = Wants { facts: true, evidence: true, neighbours: false };

pub(super) struct Parameters {
    pairs: Vec<(String, String)>,
    filter: ViewFilter,
}

impl Parameters {
    pub fn new(pairs: Vec<(String, String)>) -> Self {
        Self { pairs, filter: ViewFilter::default() }
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.pairs.extract_if(.., |(own, _)| own == name).last().map(|(_, value)| value)
    }

    /// A misspelt parameter is refused, since ignoring it would give the wrong rows.
    pub fn check(&self, export: &str) -> Result<()> {
        let Some((_, known)) = EXPORTS.iter().find(|(name, _)| *name == export) else {
            let names: Vec<&str> = EXPORTS.iter().map(|(name, _)| *name).collect();
            let message = format!("There is no export {export:?}. The exports are: {}.", names.join(", "));
            return Err(ApiError::new(Code::NotFound, message));
        };
        match self.pairs.iter().find(|(name, _)| !known.contains(&name.as_str())) {
            Some((name, _)) => Err(ApiError::bad_request(format!(
                "The export {export:?} takes no parameter {name:?}. It takes: project, {}.",
                known.join(", ")
            ))),
            None => Ok(()),
        }
    }

    pub async fn apply_view(&mut self, store: &Store, principal: &Principal, project: &str) -> Result<()> {
        let own = self.get("filter").map(ViewFilter::from_json).transpose()?.unwrap_or_default();
        self.filter = view_filter(store, principal, project, self.get("view"), own).await?;
        Ok(())
    }

    fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.pairs.iter().filter(move |(own, value)| own == name && !value.is_empty()).map(|(_, value)| value.as_str())
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }

    fn parsed<T: std::str::FromStr>(&self, name: &str, choices: &str) -> Result<Option<T>> {
        let wrong = |_| ApiError::bad_request(format!("`{name}` must be {choices}."));
        self.get(name).map(|value| value.to_lowercase().parse().map_err(wrong)).transpose()
    }

    fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.parsed(name, "true or false")
    }

    fn level(&self) -> Result<Option<Level>> {
        self.parsed("level", "system, object, part or member")
    }

    fn kinds(&self, name: &str) -> Result<Vec<Kind>> {
        self.all(name).flat_map(|list| list.split(',')).map(kind).collect()
    }

    /// The elements that a parameter names, by id or dotted suffix.
    async fn elements(&self, reader: &Reader, parameter: &str) -> Result<Vec<Node>> {
        let mut found = Vec::new();
        for name in self.all(parameter).collect::<Vec<_>>() {
            let paths = |nodes: &[Node]| nodes.iter().map(|node| format!("\n  {}", node.path)).collect::<String>();
            found.push(match reader.resolve(name).await? {
                Resolution::One(node) => *node,
                Resolution::Ambiguous(nodes) => {
                    return Err(ApiError::bad_request(format!(
                        "{name:?} is ambiguous. Name one of these:{}",
                        paths(&nodes)
                    )));
                }
                Resolution::Unknown(near) => {
                    let hint = if near.is_empty() { "" } else { " Did you mean:" };
                    return Err(ApiError::new(
                        Code::NotFound,
                        format!("Nothing is named {name:?}.{hint}{}", paths(&near)),
                    ));
                }
            });
        }
        Ok(found)
    }

    async fn required(&self, reader: &Reader, parameter: &str) -> Result<Vec<Node>> {
        let found = Some(self.elements(reader, parameter).await?).filter(|found| !found.is_empty());
        found.ok_or_else(|| ApiError::bad_request(format!("Give `{parameter}`: an id, or the end of a dotted name.")))
    }

    async fn ends(&self, reader: &Reader, side: &str) -> Result<Ends> {
        Ok(Ends { root: self.elements(reader, side).await?.pop(), kinds: self.kinds(&format!("{side}Kinds"))? })
    }
}

/// Reads an answer whole. Of a list that may be as large as the project, it reads only where to find the rows.
pub(super) async fn content(reader: &Reader, name: &str, ending: &str, given: &Parameters) -> Result<Content> {
    if let Some(scan) = given.get("scan")
        && !reader.store().scans(reader.project()).await?.iter().any(|one| one.name == scan)
    {
        return Err(lineal_ingest::Error::NoScan(scan.into()).into());
    }
    if (name == "openlineage") != (ending == "jsonl") {
        return Err(ApiError::new(
            Code::NotFound,
            "The export `openlineage` has the format jsonl, and no other export has.",
        ));
    }
    let parts = match name {
        "openlineage" => vec![Part::Events(Events::new(reader, given.get("scan")).await?)],
        "lineage" => {
            let subjects = given.required(reader, "id").await?.into_iter().map(|node| node.id).collect();
            answer(reader, given.filter.clone().question(subjects)?).await?
        }
        "flow" => {
            let (source, target) = (given.required(reader, "source").await?, given.required(reader, "target").await?);
            let influences = given.flag("influences")?.unwrap_or(false);
            answer(reader, Question::flow(&source[0].id, &target[0].id, given.level()?, influences)).await?
        }
        "map" => {
            let (sources, targets) = (given.ends(reader, "source").await?, given.ends(reader, "target").await?);
            let influences = given.flag("influences")?.unwrap_or(false);
            vec![Part::Pairs(reader.pairs(sources, targets, influences, Wants::default()).await?)]
        }
        "report-fields" => vec![Part::ReportFields(reader.report_fields(given.get("scan")).await?)],
        "overview" => {
            let (systems, flows) = reader.overview(given.flag("schemas")?.unwrap_or(false)).await?;
            vec![Part::Reached(systems.into_iter()), Part::Flows(flows.into_iter())]
        }
        "usage" | "dependencies" => {
            let direction = if name == "usage" { Direction::Downstream } else { Direction::Upstream };
            let (subjects, influences) =
                (given.required(reader, "id").await?, given.flag("influences")?.unwrap_or(true));
            vec![Part::Objects(reader.objects_around(&subjects, direction, influences).await?.into_iter())]
        }
        _ => {
            // A page or a diagram of every column would be of no use.
            let members = match given.level()? {
                None => !["html", "mmd", "dot"].contains(&ending),
                Some(Level::Member) => true,
                Some(Level::Object) => false,
                Some(_) => return Err(ApiError::bad_request("A whole project's `level` must be object or member.")),
            };
            let units: Vec<i64> =
                reader.units(None, given.get("scan")).await?.into_iter().map(|(key, _)| key).collect();
            let elements = (name != "edges").then(|| Part::Elements { units: units.clone().into_iter(), members });
            elements
                .into_iter()
                .chain((name != "elements").then(|| Part::Edges { units: units.into_iter(), members }))
                .collect()
        }
    };
    Ok(Content::new(parts))
}

async fn answer(reader: &Reader, question: Question) -> Result<Vec<Part>> {
    let answer = reader.lineage(&Question { wants: EVIDENCE, ..question }).await?;
    let (elements, edges) = answer.map(|answer| (answer.elements, answer.edges)).unwrap_or_default();
    Ok(vec![Part::Reached(elements.into_iter()), Part::Flows(edges.into_iter())])
}
