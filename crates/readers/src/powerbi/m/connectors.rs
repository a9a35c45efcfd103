//! The functions that reach data: databases and their SQL, files, cubes and services.

use std::borrow::Cow;
use std::rc::Rc;

use lineal_model::{Code, Connection, ObjectName, Place, Platform, Role, Snippet, Source, Str};
use lineal_sql::Embedded;

use super::evaluate::Call;
use super::navigate::{Navigator, Position, path};
use super::value::{Column, Constant, Data, GAP, Rest, Table, Value};
use super::{Evaluator, UNKNOWN};
use crate::connection_string::{ConnectionString, mapped};
use crate::cubes::{Cube, Member};
use crate::mdx;
use crate::powerbi::dax;
use crate::powerbi::model::{Address, is_guid};

const BUILT: Code = Code::warning("dynamic-sql", "Check the table's edges: a piece of its SQL was left out.");

impl<'a> Evaluator<'a, '_> {
    fn navigator(&mut self, at: Position, arguments: &[Value<'a>], place: Place) -> Value<'a> {
        let mut rows = Data::default();
        self.chosen_by(&mut rows, arguments, place);
        Value::Navigator(Rc::new(Navigator { at, rows, place }))
    }

    /// Calls a function that opens a source. `None` if it is not one that is known.
    pub(super) fn connector(&mut self, family: &str, function: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let (first, second, place) = (call.get(0), call.get(1), call.place);
        let option = |name: &str| call.arguments.iter().find_map(|argument| argument.option(name));
        let location = || first.code().map_or_else(|| "*".into(), path);
        let at = match (family, function) {
            ("Value", "NativeQuery") => return Some(self.native(first, second, call.get(2), place)),
            ("File", "Contents")
            | ("Web", "Contents" | "BrowserContents")
            | ("AzureStorage", "BlobContents" | "DataLakeContents") => {
                let relative = option("RelativePath").map(|relative| relative.code().map_or_else(|| "*".into(), path));
                Position::Bytes(
                    relative.map_or_else(location, |relative| {
                        format!("{}/{}", location(), relative.trim_start_matches('/'))
                    }),
                )
            }
            ("Folder" | "SharePoint" | "Hdfs" | "DataLake", "Files" | "Contents")
            | ("AzureStorage", "Blobs" | "DataLake") => Position::Folder(location(), "*".into()),
            ("GoogleSheets", "Contents") => Position::Workbook(location()),
            ("Csv" | "Parquet" | "Json" | "Xml", "Document")
            | ("Excel", "Workbook")
            | ("Access", "Database")
            | ("Pdf" | "Xml", "Tables")
            | ("Web", "Page")
            | ("Html" | "DeltaLake", "Table") => return Some(self.contents(family, first, place)),
            ("AnalysisServices", "Database" | "Databases") => Position::Cube(second.text().map(Str::from), None),
            ("Odbc" | "OleDb" | "AdoDotNet", "DataSource" | "Query") => {
                let skipped = usize::from(family == "AdoDotNet");
                let details = ConnectionString::parse(&connection_text(call.get(skipped)));
                let name = Str::from(details.dsn().or(details.server()).unwrap_or(&self.model.name));
                let provider = if skipped == 1 { first.text().unwrap_or_default() } else { &name };
                let connection = details.connection(&name, provider, self.estate.mappings);
                let source = self.navigator(Position::Database { connection, name, levels: 0 }, &call.arguments, place);
                let query = option("Query").or((function == "Query").then(|| call.get(skipped + 1)));
                return Some(query.map_or(source.clone(), |query| self.native(&source, query, &Value::Null, place)));
            }
            _ => {
                let platform = match family {
                    "Sql" | "Lakehouse" | "Fabric" | "AzureSynapse" | "Db2" | "DB2" | "Sybase" | "Informix" => {
                        Platform::TSql
                    }
                    _ => Platform::of_driver(family)?,
                };
                let has_database = function == "Database"
                    && !matches!(platform, Platform::Oracle | Platform::Teradata | Platform::BigQuery);
                let database = if has_database {
                    second
                } else {
                    option("Catalog").or(option("Database")).unwrap_or(const { &Value::Null })
                };
                let database = database.text().filter(|name| !is_guid(name));
                let is_nested =
                    option("HierarchicalNavigation").and_then(Value::truth).unwrap_or(family == "AmazonRedshift");
                let lists_databases = function == "Databases" || platform == Platform::BigQuery;
                let name = Str::from(first.text().filter(|server| !server.is_empty()).unwrap_or(&self.model.name));
                let connection =
                    mapped(Connection::new(platform, first.text(), database), self.estate.mappings.connection(&name));
                Position::Database { connection, name, levels: if lists_databases { 2 } else { u8::from(is_nested) } }
            }
        };
        let is_queried = matches!(at, Position::Database { .. } | Position::Cube(..));
        let source = self.navigator(at, &call.arguments, place);
        Some(match option("Query").filter(|_| is_queried) {
            Some(query) => self.native(&source, query, &Value::Null, place),
            None => source,
        })
    }

    /// Reads bytes in some format. Bytes that are a column's value, or typed in, are no file.
    fn contents(&mut self, format: &str, bytes: &Value<'a>, place: Place) -> Value<'a> {
        let Value::Navigator(file) = bytes.unstaged() else {
            return self.data(bytes).through(Role::Transformation).into();
        };
        let path = match &file.at {
            Position::Bytes(path) | Position::Folder(path, _) | Position::Document(path, _) => path.clone(),
            _ => return self.table(bytes, place).as_ref().clone().into(),
        };
        file.moved(match format {
            "Json" | "Xml" => Position::Document(path, None),
            "Excel" | "Access" | "Pdf" | "Web" => Position::Workbook(path),
            _ => Position::Sheet(path, None),
        })
    }

    /// A connector that has no reader. What is picked from it is an external table.
    pub(super) fn service(&mut self, family: &str, call: &Call<'a>) -> Value<'a> {
        let service = if call.name.ends_with("Dataflows") { "Dataflows" } else { family };
        let address = call.get(0).code().map(path).filter(|address| !address.is_empty() && !address.contains('\n'));
        let mut names: Vec<Str> =
            address.iter().map(|address| address.rsplit("://").next().unwrap_or_default().into()).collect();
        for argument in call.from(1).iter().filter_map(Value::code) {
            // An argument that is a query in the service's own language is named by its first word.
            let words = argument.text().split(|one: char| !one.is_alphanumeric() && !"_-. ".contains(one));
            let name = words.map(str::trim).find(|word| !word.is_empty()).unwrap_or_default();
            if name.len() < argument.text().trim().len() {
                self.unsupported(
                    argument.whole(),
                    format!("The query given to {} is not read, so only its source is traced.", call.name),
                );
                let source = self.navigator(Position::Service(service.into(), names), &call.arguments, call.place);
                return Table::opaque(self.data(&source)).into();
            }
            names.extend((!name.is_empty()).then(|| name.replace(GAP, "*").into()));
        }
        self.navigator(Position::Service(service.into(), names), &call.arguments, call.place)
    }

    /// A data source of an Analysis Services model, which its queries use by name.
    pub(super) fn data_source(&mut self, name: &str) -> Option<Value<'a>> {
        let source = self.model.sources.iter().find(|source| source.name == name)?;
        let database = |connection| Position::Database { connection, name: source.name.clone(), levels: 0 };
        let at = match &source.address {
            Address::Provider { text, provider } => {
                let details = ConnectionString::parse(text);
                if details.get(&["provider"]).is_some_and(|provider| provider.to_lowercase().starts_with("msolap")) {
                    Position::Cube(details.database().map(Str::from), None)
                } else {
                    database(details.connection(name, provider, self.estate.mappings))
                }
            }
            Address::Structured { protocol, server, database: catalog, path } => match (protocol.as_str(), path) {
                ("analysis-services", _) => Position::Cube(catalog.clone(), None),
                ("file" | "http", Some(path)) => Position::Bytes(path.replace('\\', "/")),
                ("folder" | "azure-blobs" | "azure-data-lake-storage", Some(path)) => {
                    Position::Folder(path.replace('\\', "/"), "*".into())
                }
                (_, Some(path)) => Position::Service(protocol.clone(), vec![path.clone()]),
                (_, None) => {
                    let own = Connection::new(
                        Platform::of_driver(protocol).unwrap_or_default(),
                        server.as_deref(),
                        catalog.as_deref(),
                    );
                    database(mapped(own, self.estate.mappings.connection(name)))
                }
            },
        };
        Some(self.navigator(at, &[], source.place))
    }

    /// The rows of a partition that holds a query for its data source.
    pub(super) fn provider_query(&mut self, code: &Snippet, source: &str) -> Value<'a> {
        let place = code.whole();
        let source = self.data_source(source).unwrap_or_else(|| {
            let name = if source.is_empty() { self.model.name.clone() } else { source.into() };
            let connection = mapped(Connection::default(), self.estate.mappings.connection(&name));
            self.navigator(Position::Database { connection, name, levels: 0 }, &[], place)
        });
        let query = Value::known(Constant::Text(code.clone()), Data::default());
        self.native(&source, &query, &Value::Null, place)
    }

    /// The rows of a partition that names a table: Direct Lake, or a table of another model.
    pub(super) fn entity(&mut self, source: &str, schema: Option<&str>, name: &str, place: Place) -> Value<'a> {
        let source = self.query(source).or_else(|| self.data_source(source)).unwrap_or_default();
        let at = if let Value::Navigator(navigator) = &source { Some(&navigator.at) } else { None };
        let connection = match at {
            Some(Position::Cube(database, cube)) => {
                let (cube, guessed) = self.cube(database.as_deref(), cube.as_deref());
                let Some(rows) = dax::table_rows(&cube, name, guessed, self.out) else {
                    self.out.report(UNKNOWN.at(place, format!("The model that is read has no table {name}.")));
                    return Value::unknown();
                };
                return Table::from_rows(rows, None).into();
            }
            Some(Position::Database { connection, .. }) => connection.clone(),
            _ => mapped(Connection::default(), self.estate.mappings.connection(&self.model.name)),
        };
        self.database_table(&connection, &ObjectName::stored(schema, name), place).into()
    }

    /// Runs a query in the source's own language.
    fn native(&mut self, source: &Value<'a>, query: &Value<'a>, parameters: &Value<'a>, place: Place) -> Value<'a> {
        let at = if let Value::Navigator(navigator) = source.unstaged() { Some(&navigator.at) } else { None };
        let mut table = match (at, query.code()) {
            (Some(Position::Database { connection, name, .. }), Some(code)) => {
                self.check_connection(connection, name, place);
                self.sql(code.clone(), connection, parameters)
            }
            (Some(Position::Table(connection, _)), Some(code)) => self.sql(code.clone(), connection, parameters),
            (Some(Position::Cube(database, _)), Some(code)) => self.cube_query(code, database.as_deref()),
            _ => {
                self.unsupported(
                    place,
                    "This query or its source is known only at run time, so it is not traced.".into(),
                );
                Table::opaque(self.data(source))
            }
        };
        if let Value::Navigator(navigator) = source {
            table.rows.inherit(&navigator.rows);
        }
        self.chosen_by(&mut table.rows, std::slice::from_ref(query), place);
        table.into()
    }

    pub(super) fn sql(&mut self, code: Snippet, connection: &Connection, parameters: &Value<'a>) -> Table<'a> {
        // A gap inside a string literal is only a value.
        if code.text().split('\'').step_by(2).any(|outside| outside.contains(GAP)) {
            self.out.report(BUILT.at(code.whole(), "A piece of this SQL is known only at run time.").about(self.owner));
        }
        let mut embedded = Embedded::new(code, connection.clone(), self.owner);
        match parameters {
            Value::Record(fields) => {
                embedded.parameters =
                    fields.columns.iter().map(|field| (field.name.clone(), self.data(&field.value).sources)).collect();
            }
            list => embedded.positional = list.items().iter().map(|item| self.data(item).sources).collect(),
        }
        self.fuel = self.fuel.saturating_sub(200);
        let rows = self.estate.catalog.run(&embedded, self.out).into_iter().next();
        let mut table = rows.map_or_else(|| Table::opaque(Data::default()), |rows| Table::from_rows(rows, None));
        for (column, number) in table.columns.iter_mut().filter(|column| column.name.is_empty()).zip(1..) {
            column.name = format!("Column{number}").into();
        }
        table
    }

    fn cube_query(&mut self, code: &Snippet, database: Option<&str>) -> Table<'a> {
        let (cubes, mappings) = (&self.estate.cubes, self.estate.mappings);
        if dax::is_query(code.text()) {
            return Table::from_rows(dax::query(code, database, &[], self.estate, self.out), None);
        }
        let Some(query) = mdx::Query::read(code, database, &[], (cubes, mappings), self.out) else {
            self.unsupported(code.whole(), "This query is neither DAX nor MDX that names a cube.".into());
            return Table::opaque(Data::default());
        };
        let rows = Table::from_rows(query.rows.clone(), None).rows;
        Table::with_rest(Rest::Cells(Rc::new(query)), rows)
    }

    fn cube(&mut self, database: Option<&str>, name: Option<&str>) -> (Cow<'a, Cube>, bool) {
        let (name, mappings) = (name.unwrap_or("Model"), self.estate.mappings);
        match self.estate.cubes.find(database, name, mappings) {
            Some((cube, guessed)) => (Cow::Borrowed(cube), guessed),
            None => (Cow::Owned(Cube::unknown(database.map(|name| mappings.model(name)), name, self.out)), false),
        }
    }

    /// The `Cube.` functions, which add a cube's attributes and measures to a table.
    pub(super) fn cube_function(&mut self, function: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let mut table = match call.get(0).unstaged() {
            Value::Navigator(navigator) if matches!(navigator.at, Position::Cube(..)) => {
                Table { cube: Some(navigator.clone()), rows: navigator.rows.clone(), ..Table::default() }
            }
            Value::Table(table) => Table::clone(table),
            _ => return None,
        };
        let wanted: Vec<(&Snippet, &Snippet)> = match function {
            "Transform" => {
                return call.get(1).lists().iter().try_fold(table.into(), |table, change| {
                    let (function, arguments) = change.items().split_first()?;
                    Some(self.apply(function, [&[table], arguments].concat(), call.place))
                });
            }
            "AddMeasureColumn" => vec![(call.get(2).code()?, call.get(1).code()?)],
            "AddAndExpandDimensionColumn" => call.get(2).names()?.into_iter().zip(call.get(3).names()?).collect(),
            "CollapseAndRemoveColumns" => return self.table_function("RemoveColumns", call),
            "ApplyParameter" | "ReplaceDimensions" => Vec::new(),
            _ => return Some(self.data_of(&call.arguments).through(Role::Transformation).into()),
        };
        let Position::Cube(database, name) = &table.cube.clone()?.at else { return None };
        let (cube, guessed) = self.cube(database.as_deref(), name.as_deref());
        for (id, name) in wanted {
            let names: Vec<&str> = id.text().trim_matches(['[', ']']).split("].[").collect();
            let members = match &names[..] {
                [measure] | ["Measures", measure] => cube.measure(measure, self.out).map(|member| vec![member]),
                names => cube.attributes(names[0], &names[1..], self.out),
            };
            if members.is_none() {
                self.out.report(UNKNOWN.at(id.whole(), format!("The cube has no {}.", id.text())).about(self.owner));
            }
            let mut data = Data::default();
            for Member { key, object } in members.unwrap_or_default() {
                data.add(&Data { reads: vec![object], ..Data::of(Source::identity(key).guessed(guessed)) });
            }
            table.rows.inherit(&data);
            table.put(Column::new(name.text(), data.into(), id.whole()));
        }
        Some(table.into())
    }
}

/// A connection string, which M also accepts as a record.
fn connection_text(details: &Value) -> String {
    match details {
        Value::Record(fields) => fields
            .columns
            .iter()
            .map(|field| format!("{}={};", field.name, field.value.text().unwrap_or_default()))
            .collect(),
        _ => details.code().map(|code| code.text().replace(GAP, "")).unwrap_or_default(),
    }
}
