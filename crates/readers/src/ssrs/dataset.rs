//! Datasets: their connection, their query, and the fields that they take from its rows.

use lineal_model::{
    Code, Connection, Evidence, Fragment, Key, Kind, Place, Role, RowColumn, Rowset, Snippet, Source, Str, fold,
    same_name,
};
use lineal_sql::Embedded;

use super::basic::{built, terms};
use super::expression::{Names, UNKNOWN, fill, influence, is_expression};
use super::library::{File, Library, last_name};
use crate::connection_string::{ConnectionString, unresolved};
use crate::cubes::Named;
use crate::format::Estate;
use crate::mdx;
use crate::powerbi::dax;
use crate::xml::{Node, Xml};

const MISSING: Code = Code::warning("missing-file", "Add the file to a scan of this project.");
const BUILT: Code = Code::warning("dynamic-sql", "Check the dataset's edges, which are marked inferred.");
const OPAQUE: Code = Code::info("unsupported-source", "State where its fields come from as declared lineage.");

#[derive(Clone)]
pub struct Dataset {
    pub name: Str,
    pub key: Key,
    pub fields: Named<Key>,
}

impl Dataset {
    /// Defines the fields of the dataset at `node`, whose element is `key`.
    pub fn declare(node: Node, name: &str, key: Key, out: &mut Fragment) -> Self {
        let mut fields = Named::default();
        for (position, field) in node.all("Fields/Field").into_iter().enumerate() {
            let name = field.attribute("Name").unwrap_or_default();
            let draft = out.define(key, Kind::Field, &name).at(field.place()).position(position);
            fields.insert(&name, draft.detail("expression", field.value("Value").unwrap_or_default()).key);
        }
        Self { name: name.into(), key, fields }
    }
}

/// Reads an `.rsd` file.
pub fn shared(file: &File, library: &Library, estate: &Estate, out: &mut Fragment) -> Dataset {
    let node = file.root.find("DataSet").unwrap_or(file.root);
    let dataset = Dataset::declare(node, file.document.stem(), file.key, out);
    let names = Names { datasets: vec![dataset.clone()], is_shared: true, ..Names::default() };
    Binder { file, library, estate, names: &names, dataset: &dataset }.bind(node, out);
    dataset
}

pub struct Binder<'a> {
    pub file: &'a File<'a>,
    pub library: &'a Library<'a>,
    pub estate: &'a Estate<'a>,
    pub names: &'a Names,
    pub dataset: &'a Dataset,
}

/// What a dataset's fields are taken from.
enum Rows<'a> {
    /// The first result set, and those that other branches return in its place.
    Sql(Vec<Rowset>),
    Mdx(Box<mdx::Query<'a>>),
    Dax(Rowset),
    Shared(&'a Dataset),
    /// Typed in, or reported as unknown.
    None,
}

type Arguments = Vec<(Str, Vec<Source>)>;

impl<'a> Binder<'a> {
    pub fn bind(&self, node: Node, out: &mut Fragment) {
        let key = self.dataset.key;
        let mut evidence = Evidence::new(key, node.place());
        let rows = match (node.find("SharedDataSet"), node.find("Query")) {
            (Some(reference), _) => self.reuse(reference, out),
            (_, Some(query)) => self.query(query, &mut evidence, out),
            _ => Rows::None,
        };
        match &rows {
            Rows::Sql(sets) => sets.iter().for_each(|rows| out.fill_object(rows, key, evidence)),
            Rows::Mdx(query) => out.fill_object(&query.rows, key, evidence),
            Rows::Dax(rows) => out.fill_object(rows, key, evidence),
            Rows::Shared(shared) => out.feeds(shared.key, key, evidence),
            Rows::None => {}
        }
        for (position, field) in node.all("Fields/Field").into_iter().enumerate() {
            let Some(&member) = field.attribute("Name").and_then(|name| self.dataset.fields.get(&name)) else {
                continue;
            };
            if let Some(value) = field.find("Value") {
                fill(&self.names.uses(value, Some(self.dataset), out), member, key, out);
            } else if let Some(column) = field.find("DataField") {
                for source in self.columns(&rows, column, position, out) {
                    out.fill_member(&source, member, evidence.at(field.place()));
                }
            }
        }
        for filter in node.all("Filters").into_iter().flat_map(Node::descendants) {
            influence(&self.names.uses(filter, Some(self.dataset), out), Role::Filter, key, key, out);
        }
    }

    fn columns(&self, rows: &Rows, field: Node, position: usize, out: &mut Fragment) -> Vec<RowColumn> {
        let name = field.text();
        let found = match rows {
            Rows::None => return Vec::new(),
            Rows::Sql(sets) => {
                // DB2's drivers keep the quotes of an alias.
                let name = name.trim_matches('"');
                let unnamed =
                    |rows: &Rowset| rows.columns.get(position).filter(|column| column.name.is_empty()).cloned();
                let found: Vec<_> =
                    sets.iter().filter_map(|rows| rows.column(name, out).or_else(|| unnamed(rows))).collect();
                return if found.is_empty() {
                    sets.first().and_then(|rows| rows.required(name, field.place(), out)).into_iter().collect()
                } else {
                    found
                };
            }
            Rows::Shared(shared) => shared.fields.get(&name).map(|&key| RowColumn::of(&name, key)),
            Rows::Dax(rows) => {
                let xml = Xml::parse_inner(field.code()).ok();
                let unique_name = xml.as_ref().and_then(|xml| xml.root().attribute("UniqueName"));
                rows.column(&dax::column_name(unique_name.as_deref().unwrap_or(&name)), out)
            }
            Rows::Mdx(query) => match Xml::parse_inner(field.code()) {
                Ok(xml) => {
                    let unique_name =
                        xml.root().attribute("LevelUniqueName").or_else(|| xml.root().attribute("UniqueName"));
                    query.column(&unique_name.unwrap_or_default(), xml.root().attribute("PropertyName").as_deref(), out)
                }
                Err(_) => query.column(&name, None, out),
            },
        };
        if found.is_none() {
            let own = field.parent().and_then(|parent| parent.attribute("Name")).unwrap_or_default();
            out.report(UNKNOWN.at(
                field.place(),
                format!("The field {own} of the dataset {} matches nothing that it reads.", self.dataset.name),
            ));
        }
        found.into_iter().collect()
    }

    /// Each query parameter, with what the report passes to it.
    fn arguments(&self, holder: Node, out: &mut Fragment) -> Arguments {
        let argument = |parameter: Node| {
            let uses = parameter.find("Value").map(|value| self.names.uses(value, None, out)).unwrap_or_default();
            (parameter.attribute("Name").unwrap_or_default().into(), uses.into_iter().map(|one| one.source).collect())
        };
        holder.all("QueryParameters/QueryParameter").into_iter().map(argument).collect()
    }

    fn filter_by(&self, arguments: &Arguments, place: Place, out: &mut Fragment) {
        for source in arguments.iter().flat_map(|(_, sources)| sources) {
            out.influences(source.key, Role::Filter, self.dataset.key, Evidence::new(self.dataset.key, place));
        }
    }

    fn reuse(&self, reference: Node, out: &mut Fragment) -> Rows<'a> {
        let name = reference.value("SharedDataSetReference").unwrap_or_default();
        self.filter_by(&self.arguments(reference, out), reference.place(), out);
        if let Some(shared) = self.library.dataset(&name, self.file.document) {
            return Rows::Shared(shared);
        }
        out.report(MISSING.at(reference.place(), format!("The shared dataset {name} was not scanned.")));
        let key = out.mention(self.file.parent, Kind::Dataset, last_name(&name)).key;
        let mut rows = Rowset::unknown(key);
        rows.open[0].objects = vec![(key, Kind::Field)];
        Rows::Sql(vec![rows])
    }

    /// The provider, the connection, and the name and place to report if its database is unknown.
    fn connection(&self, query: Node) -> (Str, Connection, String, Place) {
        let named = query.value("DataSourceName").unwrap_or_default();
        let sources = self.file.root.all("DataSources/DataSource");
        let own = sources
            .into_iter()
            .find(|one| one.attribute("Name").is_some_and(|name| same_name(&name, &named)))
            .unwrap_or(query);
        let reference = own.value("DataSourceReference");
        let name = reference.as_deref().map_or(&*named, last_name).to_owned();
        let source = reference.and_then(|reference| self.library.source(&reference, self.file.document)).unwrap_or(own);
        let properties = source.find("ConnectionProperties").unwrap_or(source);
        let provider = properties.value("Extension").or_else(|| properties.value("DataProvider")).unwrap_or_default();
        let mut text = properties.value("ConnectString").unwrap_or_default().into_owned();
        if text.trim_start().starts_with('=') {
            text = built(&terms(&text), &mut true);
        }
        let mut connection = ConnectionString::parse(&text).connection(&name, &provider, self.estate.mappings);
        for part in [&mut connection.server, &mut connection.database] {
            part.take_if(|name| name.contains('@'));
        }
        (fold(&provider), connection, name, source.place())
    }

    fn query(&self, query: Node, evidence: &mut Evidence, out: &mut Fragment) -> Rows<'a> {
        let (provider, connection, source, source_place) = self.connection(query);
        let Some(command) = query.find("CommandText").filter(|command| !command.text().trim().is_empty()) else {
            return Rows::None;
        };
        let (mut code, mut arguments) = (command.code(), self.arguments(query, out));
        out.element(self.dataset.key).map(|draft| draft.detail("query", code.text()).detail("data source", &source));
        if is_expression(command) {
            let mut exact = true;
            code = Snippet::computed(built(&terms(code.text()), &mut exact), code.whole());
            arguments.extend(
                self.names
                    .uses(command, None, out)
                    .into_iter()
                    .map(|one| (format!("@{}", one.name).into(), vec![one.source])),
            );
            if !exact {
                out.report(BUILT.at(
                    code.whole(),
                    format!(
                        "The query of {} is built at run time, and only one form of it was read.",
                        self.dataset.name
                    ),
                ));
                evidence.inferred = true;
            }
        }
        let (text, database) = (code.text().trim_start().to_lowercase(), connection.database.as_deref());
        let is_local = provider == "system.data.dataset" || text.starts_with("/* local query */");
        if provider == "enterdata" {
            return Rows::None;
        } else if text.starts_with('<')
            || is_local
            || ["xml", "sharepointlist", "rs", "sapbw", "essbase"].contains(&provider.as_str())
        {
            out.report(OPAQUE.at(
                code.whole(),
                format!("The dataset {} reads a source that is neither SQL nor a cube.", self.dataset.name),
            ));
            return Rows::None;
        } else if dax::is_query(code.text()) {
            return Rows::Dax(dax::query(&code, database, &arguments, self.estate, out));
        } else if provider.ends_with("-md") || mdx::is_query(code.text()) {
            let query = mdx::Query::read(&code, database, &arguments, (&self.estate.cubes, self.estate.mappings), out);
            if query.is_none() {
                out.report(OPAQUE.at(code.whole(), format!("The query of {} names no cube.", self.dataset.name)));
            }
            return query.map_or(Rows::None, |query| Rows::Mdx(query.into()));
        }
        if database.is_none() {
            out.report(unresolved(&source, source_place));
        }
        match query.value("CommandType").as_deref() {
            Some("StoredProcedure") => code = call(&code, &connection, &arguments),
            Some("TableDirect") => code = Snippet::computed(format!("SELECT * FROM {}", code.text()), code.whole()),
            _ => {}
        }
        let mut embedded = Embedded::new(code, connection, self.dataset.key);
        embedded.positional = arguments.iter().map(|(_, sources)| sources.clone()).collect();
        embedded.parameters = arguments;
        let mut sets = self.estate.catalog.run(&embedded, out);
        let names = |rows: &Rowset| rows.columns.iter().map(|column| fold(&column.name)).collect::<Vec<_>>();
        let first = sets.first().map(names);
        sets.retain(|rows| Some(names(rows)) == first);
        Rows::Sql(sets)
    }
}

/// The statement that calls the procedure which `name` names.
fn call(name: &Snippet, connection: &Connection, arguments: &Arguments) -> Snippet {
    let procedure = name.text().trim().trim_end_matches(";1");
    let named = arguments.iter().map(|(name, _)| name.trim_start_matches('@'));
    let statement = match connection.platform {
        lineal_model::Platform::TSql => {
            let procedure = lineal_model::ObjectName::parse(procedure);
            let parts = [procedure.server, procedure.database, procedure.schema, Some(procedure.name)]
                .into_iter()
                .skip_while(Option::is_none);
            let parts: Vec<String> = parts
                .map(|part| part.map_or_else(String::new, |part| format!("[{}]", part.text.replace(']', "]]"))))
                .collect();
            format!(
                "EXEC {} {}",
                parts.join("."),
                named.map(|name| format!("@{name} = @{name}")).collect::<Vec<_>>().join(", ")
            )
        }
        _ => format!("CALL {procedure}({})", named.map(|_| "?").collect::<Vec<_>>().join(", ")),
    };
    Snippet::computed(statement, name.whole())
}
