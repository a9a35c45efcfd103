//! dbt projects, from `manifest.json` and the `catalog.json` beside it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lineal_model::{
    Code, Connection, Declaration, Diagnostic, Document, Evidence, Fragment, Key, Kind, Mappings, Name, ObjectName,
    Place, Platform, Rank, RowColumn, Snippet, Str,
};
use lineal_sql::{Catalog, Definitions, Script};
use rayon::prelude::*;

use crate::format::{Estate, Format, Reader, Sources};
use crate::json::{Json, Node};

const UNCOMPILED: Code =
    Code::warning("dbt-not-compiled", "Run `dbt docs generate`, which compiles every model, and scan again.");
const PYTHON: Code = Code::warning("unsupported-source", "State its columns as declared lineage.");

const MANIFEST: &str = "schemas.getdbt.com/dbt/manifest/";

pub const FORMAT: Format = Format {
    name: "dbt",
    extensions: &["json"],
    recognises: |_, text| text.contains(MANIFEST) || text.contains("schemas.getdbt.com/dbt/catalog/"),
    archives: &[],
    unpack: |_| Ok(Vec::new()),
    load,
};

/// A model, snapshot, seed, source or exposure.
struct Resource {
    /// `None` for an exposure, and for an ephemeral model, which is inlined where it is used.
    relation: Option<ObjectName>,
    name: Str,
    kind: Kind,
    place: Place,
    /// Its compiled SQL, if all of that could be read.
    script: Option<Arc<Script>>,
    /// As the catalog lists them.
    columns: Vec<RowColumn>,
    details: Vec<(&'static str, String)>,
    column_descriptions: Vec<(Str, String)>,
    depends_on: Vec<Str>,
}

#[derive(Default)]
struct Project {
    name: Str,
    platform: Platform,
    /// By their unique ids.
    resources: BTreeMap<Str, Resource>,
    diagnostics: Vec<Diagnostic>,
}

struct Projects(Vec<Arc<Project>>);

fn load<'a>(sources: &Sources<'a>, documents: Vec<&'a Document>) -> Box<dyn Reader + 'a> {
    let (manifests, catalogs): (Vec<&Document>, Vec<&Document>) =
        documents.iter().partition(|one| one.text.contains(MANIFEST));
    let read = |&manifest: &&Document| {
        let catalog =
            catalogs.iter().copied().find(|one| one.scan == manifest.scan && one.folder() == manifest.folder());
        let read = || {
            Project::read(manifest, catalog)
                .unwrap_or_else(|problem| Project { diagnostics: vec![problem], ..Project::default() })
        };
        sources.cache.get(manifest, catalog.map(|catalog| catalog.digest), read)
    };
    Box::new(Projects(manifests.par_iter().map(read).collect()))
}

fn text<'a>(node: Node<'a>, path: &str) -> &'a str {
    node.find(path).text().unwrap_or_default()
}

fn catalog_columns(entry: Node) -> Vec<RowColumn> {
    let mut columns: Vec<(&str, Node)> = entry.get("columns").members().collect();
    columns.sort_by_key(|(_, column)| column.get("index").number().map(|index| index as u64));
    // BigQuery lists the fields of a struct as columns too.
    let is_field =
        |name: &str| name.split_once('.').is_some_and(|(outer, _)| columns.iter().any(|&(own, _)| own == outer));
    let column = |&(name, node): &(&str, Node)| RowColumn {
        name: name.into(),
        sources: Vec::new(),
        data_type: node.get("type").text().map(Str::from),
        place: Some(node.place()),
    };
    columns.iter().filter(|(name, _)| !is_field(name)).map(column).collect()
}

impl Project {
    fn read(manifest: &Document, catalog: Option<&Document>) -> Result<Self, Diagnostic> {
        let (manifest_text, catalog_text) = (Snippet::of(manifest), catalog.map(Snippet::of));
        let parsed = Json::parse(&manifest_text)?;
        let root = parsed.root();
        let mut diagnostics = Vec::new();
        let catalog =
            catalog_text.as_ref().and_then(|text| Json::parse(text).map_err(|problem| diagnostics.push(problem)).ok());
        let entries = catalog
            .iter()
            .flat_map(|catalog| ["nodes", "sources"].map(|list| catalog.root().get(list)))
            .flat_map(Node::members);
        let listed: BTreeMap<&str, Node> = entries.collect();
        // Adapters that are not known here, such as Trino's and Athena's, speak something near to standard SQL.
        let platform = Platform::of_driver(text(root, "metadata/adapter_type")).unwrap_or(Platform::DuckDb);
        let nodes: Vec<(&str, Node)> =
            ["nodes", "sources", "exposures"].into_iter().flat_map(|list| root.get(list).members()).collect();
        let read = |&(id, node): &(&str, Node)| {
            let mut problems = Vec::new();
            let resource = Resource::read(node, listed.get(id).copied(), platform, &mut problems);
            (resource.map(|resource| (Str::from(id), resource)), problems)
        };
        let (resources, problems): (Vec<_>, Vec<_>) = nodes.par_iter().map(read).unzip();
        diagnostics.extend(problems.into_iter().flatten());
        let name = root
            .find("metadata/project_name")
            .text()
            .or_else(|| nodes.first()?.1.get("package_name").text())
            .unwrap_or("dbt");
        Ok(Self { name: name.into(), platform, resources: resources.into_iter().flatten().collect(), diagnostics })
    }

    fn connection(&self) -> Connection {
        Connection::new(self.platform, None, None)
    }
}

impl Resource {
    fn read(node: Node, listed: Option<Node>, platform: Platform, problems: &mut Vec<Diagnostic>) -> Option<Self> {
        let (resource, materialized, name) =
            (text(node, "resource_type"), text(node, "config/materialized"), text(node, "name"));
        let kind = match (resource, text(node, "type")) {
            ("model", _) if materialized.contains("view") => Kind::View,
            ("model" | "snapshot" | "seed" | "source", _) => Kind::Table,
            ("exposure", "dashboard") => Kind::Dashboard,
            ("exposure", _) => Kind::Exposure,
            _ => return None,
        };
        let relation =
            (resource != "exposure" && materialized != "ephemeral").then(|| match node.get("relation_name").text() {
                Some(written) => ObjectName::parse(written),
                None => {
                    let own = node.get("alias").text().or(node.get("identifier").text()).unwrap_or(name);
                    ObjectName::from_parts([text(node, "database"), text(node, "schema"), own].map(Name::bare))
                }
            });
        let place = node.get("unique_id").place();
        let code = node
            .get("compiled_code")
            .code()
            .or_else(|| node.get("compiled_sql").code())
            .filter(|code| !code.text().trim().is_empty());
        let script = match code.filter(|_| relation.is_some()) {
            _ if relation.is_none() || !matches!(resource, "model" | "snapshot") => None,
            _ if text(node, "language") == "python" => {
                problems.push(
                    PYTHON.at(place, format!("{name} is a Python model, so only the tables that it reads are known.")),
                );
                None
            }
            None => {
                problems.push(
                    UNCOMPILED
                        .at(place, format!("{name} has no compiled SQL, so only the tables that it reads are known.")),
                );
                None
            }
            Some(code) => {
                let script = Script::parse(
                    if resource == "snapshot" { snapshot(&code) } else { code },
                    platform,
                    &Mappings::default(),
                );
                problems.extend(script.diagnostics().iter().cloned());
                script.diagnostics().is_empty().then(|| Arc::new(script))
            }
        };
        let details = [
            ("description", "description"),
            ("url", "url"),
            ("owner", "owner/name"),
            ("dbt file", "original_file_path"),
        ];
        let described =
            node.get("columns").members().map(|(name, column)| (name.into(), text(column, "description").to_owned()));
        Some(Self {
            relation,
            name: node.get("label").text().unwrap_or(name).into(),
            kind,
            place,
            script,
            columns: listed.map(catalog_columns).unwrap_or_default(),
            details: details.map(|(name, path)| (name, text(node, path).to_owned())).into(),
            column_descriptions: described.collect(),
            depends_on: node.find("depends_on/nodes").items().filter_map(Node::text).map(Str::from).collect(),
        })
    }
}

/// A snapshot holds its query's columns and those that dbt adds.
fn snapshot(code: &Snippet) -> Snippet {
    let added = ["dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"]
        .map(|name| format!(", NULL AS {name}"))
        .concat();
    Snippet::computed(format!("SELECT s.*{added} FROM (\n{}\n) s", code.text()), code.whole())
}

impl Reader for Projects {
    fn declare(&self, definitions: &mut Definitions) {
        for project in &self.0 {
            for resource in project.resources.values() {
                let Some(name) = resource.relation.clone() else { continue };
                let (connection, kind, place) = (project.connection(), resource.kind, resource.place);
                let declaration = Declaration { connection, name, kind, rank: Rank::Catalog, place, fingerprint: 0 };
                match &resource.script {
                    Some(script) => {
                        definitions.add_query(Declaration { rank: Rank::Project, ..declaration }, script.clone())
                    }
                    // Nothing is known of a source that the catalog lacks, so it stays external.
                    None if resource.columns.is_empty() && resource.depends_on.is_empty() => {}
                    None => definitions.add_table(declaration, resource.columns.clone()),
                }
            }
        }
    }

    fn bind(&self, estate: &mut Estate) -> Vec<Fragment> {
        self.0.par_iter().map(|project| project.bind(estate.catalog)).collect()
    }
}

impl Project {
    fn bind(&self, catalog: &Catalog) -> Fragment {
        let mut out = Fragment::default();
        self.diagnostics.iter().for_each(|diagnostic| out.report(diagnostic.clone()));
        let described = self
            .resources
            .iter()
            .filter_map(|(id, resource)| Some((id.as_str(), self.describe(resource, catalog, &mut out)?)));
        let keys: BTreeMap<&str, Key> = described.collect();
        for (id, resource) in self.resources.iter().filter(|(_, resource)| resource.script.is_none()) {
            let Some(&target) = keys.get(id.as_str()) else { continue };
            let (mut pending, mut seen): (Vec<&Str>, BTreeSet<&Str>) =
                (resource.depends_on.iter().collect(), BTreeSet::new());
            while let Some(id) = pending.pop() {
                match (keys.get(id.as_str()), self.resources.get(id)) {
                    (Some(&source), _) => out.feeds(source, target, Evidence::new(target, resource.place)),
                    (None, Some(ephemeral)) if seen.insert(id) => pending.extend(&ephemeral.depends_on),
                    _ => {}
                }
            }
        }
        out
    }

    /// Adds what the manifest says of a resource to its element.
    fn describe(&self, resource: &Resource, catalog: &Catalog, out: &mut Fragment) -> Option<Key> {
        let key = match &resource.relation {
            Some(name) => {
                let table = catalog.table(&self.connection(), name, resource.place, out);
                let found = catalog.directory().find(&self.connection(), name, Kind::Table, resource.place, out);
                found.and_then(|found| found.declaration).map(|index| catalog.directory().define(index, out));
                let types = resource.columns.iter().map(|column| (&column.name, "", column.data_type.clone()));
                let descriptions =
                    resource.column_descriptions.iter().map(|(name, description)| (name, description.as_str(), None));
                for (name, description, data_type) in types.chain(descriptions) {
                    if table.rows.column(name, out).is_some() {
                        out.mention(table.key, Kind::Column, name).typed(data_type).detail("description", description);
                    }
                }
                table.key
            }
            None if matches!(resource.kind, Kind::Dashboard | Kind::Exposure) => {
                let project = out.define(Key::ROOT, Kind::Project, &self.name).detail("tool", "dbt").key;
                out.define(project, resource.kind, &resource.name).at(resource.place).key
            }
            None => return None,
        };
        let draft = out.element(key)?;
        resource.details.iter().for_each(|(name, value)| _ = draft.detail(name, value));
        Some(key)
    }
}
