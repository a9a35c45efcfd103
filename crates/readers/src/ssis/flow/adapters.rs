//! The components that touch a table, a file or a cache: sources, destinations, commands and the reference of a lookup.

use lineal_model::{Connection, Key, Kind, ObjectName, Role, RowColumn, Rowset, Source, Str, fold};
use lineal_sql::{Embedded, Table};
use rustc_hash::FxHashMap;

use super::super::connections::{Endpoint, unlisted};
use super::super::sql::takes_return_value;
use super::super::variables::{Assignment, Setting};
use super::super::{OPAQUE, UNRESOLVED, dts};
use super::{Component, Flow, InputColumn, Stream, class, externals, is_error, name};
use crate::mdx;
use crate::truncation::SOURCE_TYPE;
use crate::xml::Node;

/// The properties in which components name their table.
const TABLES: &[&str] = &[
    "OpenRowset",
    "TableOrViewName",
    "TableName",
    "BulkInsertTableName",
    "Table Name",
    "ReferenceTableName",
    "RefTermTable",
];
/// The same for a file that no connection manager stands for.
const FILES: &[&str] = &["FileName", "XMLData", "LocalFilePath", "FilePath", "DirectPath", "Blob Name"];

/// What a component reads or writes.
enum Access {
    Table(Table),
    Query(Box<Embedded>),
    /// A query of an Analysis Services database.
    Cube(Option<Str>, Setting),
    /// It does not say, as a script does not.
    Unstated,
    /// It cannot be worked out, which has been reported.
    Unknown,
}

impl<'a> Flow<'a, '_, '_> {
    /// A property of a component. An expression that sets it sits on the task.
    fn property(&self, component: &Component, name: &str) -> Option<Setting> {
        let saved = dts::custom(component.node, name)?.code();
        self.run.property(self.task.node, &self.task.path, &format!("[{}].[{name}]", component.name), Some(saved))
    }

    fn endpoint(&mut self, component: &Component) -> Option<Endpoint> {
        let references = |node: Node<'_>| {
            ["connectionManagerID", "connectionManagerRefId"].map(|name| dts::get(node, name).into_owned())
        };
        let connections = component.node.all("connections/connection").into_iter().map(references);
        let [id, path] = connections.into_iter().find(|[id, _]| !id.is_empty())?;
        let manager = self.run.manager(&id).or_else(|| self.run.manager(&path));
        self.run.describe(component.key, "connection", manager.map(dts::name).unwrap_or_default());
        let endpoint = match manager {
            None if class(component.node).contains("Flat File") => {
                Endpoint::File(self.run.path(None, &component.name, component.node.place()))
            }
            _ => self.run.endpoint(&[&id, &path], component.node.place()),
        };
        Some(endpoint)
    }

    /// The text of the variable that a property names.
    fn by_variable(&self, component: &Component, name: &str) -> Option<Setting> {
        self.run.variable_text(self.property(component, name)?.text())
    }

    /// `AccessMode` says which of a component's properties counts; the others may hold anything that was once typed.
    fn access(&mut self, component: &Component, writes: bool) -> Access {
        let (mode, place) = (dts::setting(component.node, "AccessMode"), component.node.place());
        let has = |name: &str| dts::custom(component.node, name).is_some();
        let first = |names: &[&str]| names.iter().find_map(|name| self.property(component, name));
        let (table, query) = match (mode.trim(), has("OpenRowset") || has("SqlCommandVariable")) {
            ("1" | "4", true) => (self.by_variable(component, "OpenRowsetVariable"), None),
            ("3", true) if !writes => (None, self.by_variable(component, "SqlCommandVariable")),
            ("0" | "3", _) => (first(TABLES), None),
            ("", _) => (first(TABLES), first(&["SqlCommand"]).filter(|_| !writes)),
            _ => (first(TABLES).filter(|_| writes && !has("OpenRowset")), first(&["SqlCommand"])),
        };
        let file = match mode.trim() {
            "1" if has("FileNameVariable") => self.by_variable(component, "FileNameVariable"),
            "1" if has("XMLDataVariable") => self.by_variable(component, "XMLDataVariable"),
            "2" if has("XMLDataVariable") => None,
            _ => first(FILES),
        };
        let endpoint = match self.endpoint(component) {
            None | Some(Endpoint::Other(_)) if file.is_some() => {
                Endpoint::File(self.run.path(file, &component.name, place))
            }
            None if table.is_none() && query.is_none() => return Access::Unstated,
            endpoint => endpoint.unwrap_or(Endpoint::Database(Connection::default())),
        };
        if let (Endpoint::Cube(database), Some(query)) = (&endpoint, &query) {
            return Access::Cube(database.clone(), query.clone());
        }
        if let Some(embedded) = query.and_then(|query| self.run.embedded(query, &endpoint, component.key)) {
            return Access::Query(Box::new(embedded));
        }
        table.iter().for_each(|table| self.run.note_variation(table, &format!("The table of {}", component.name)));
        Access::Table(match (endpoint, table) {
            _ if has("SourceCode") => return Access::Unstated,
            (Endpoint::File(path), _) => self.run.file(&path),
            (Endpoint::Cache(key), _) => self.cache(key),
            (Endpoint::Workbook(path), sheet) => self.run.sheet(&path, sheet.as_ref().map_or("*", Setting::text)),
            (Endpoint::Database(connection), Some(table)) => {
                let name = ObjectName::parse(&dts::unescaped(table.text()));
                self.run.catalog.table(&connection, &name, table.code.whole(), self.run.out)
            }
            (Endpoint::Other(system), table) => {
                self.run.foreign(&system, table.as_ref().map_or(&component.name, Setting::text))
            }
            (Endpoint::Database(connection), None) if has("CaptureInstance") => {
                let changes =
                    ObjectName::stored(Some("cdc"), &format!("{}_CT", dts::setting(component.node, "CaptureInstance")));
                self.run.catalog.table(&connection, &changes, place, self.run.out)
            }
            (Endpoint::Database(_), None) | (Endpoint::Cube(_), _) => {
                let message = format!("The table or query of {} is not known.", component.name);
                self.run.out.report(UNRESOLVED.at(place, message).about(component.key));
                return Access::Unknown;
            }
        })
    }

    /// A cache of this package is looked through: what filled it is what its readers read.
    fn cache(&mut self, key: Key) -> Table {
        let mut table = unlisted(key);
        table.rows.open[0].objects[0].1 = Kind::TempColumn;
        if self.run.out.element(key).is_some_and(|cache| cache.kind == Kind::TempTable) {
            table.rows.reads.clear();
            self.run.caches.get(&key).inspect(|filled| table.rows.inherit(filled));
        }
        table
    }

    /// The rows that a component reads, of which it expects the columns `expected`.
    pub(super) fn read(&mut self, component: &Component, expected: &[Node]) -> Option<Rowset> {
        let mut embedded = match self.access(component, false) {
            Access::Table(table) => return Some(table.rows),
            Access::Query(embedded) => embedded,
            Access::Cube(database, query) => return self.read_cube(database.as_deref(), &query, expected),
            Access::Unstated => return None,
            Access::Unknown => return Some(Rowset::default()),
        };
        // Each entry is as in `"@Since:Input",{the variable's id}`.
        for entry in dts::setting(component.node, "ParameterMapping").split(';') {
            let Some((parameter, variable)) = entry.rsplit_once(',') else { continue };
            let sources = self.run.variable_sources(variable);
            let parameter = parameter.trim_matches('"').split(':').next().unwrap_or_default();
            embedded.parameters.push((parameter.into(), sources.clone()));
            embedded.positional.push(sources);
        }
        let fit = |rows: &Rowset| expected.iter().filter(|&&column| rows.position(&name(column)).is_some()).count();
        let results = self.run.catalog.run(&embedded, self.run.out);
        let best =
            if results.len() > 1 { results.into_iter().rev().max_by_key(fit) } else { results.into_iter().next() };
        let rows = best.unwrap_or_default();
        self.run.out.fill_influences(&rows, component.key, component.evidence(component.node));
        Some(rows)
    }

    /// The columns of an MDX query are named after the levels and measures that they show.
    fn read_cube(&mut self, database: Option<&str>, query: &Setting, expected: &[Node]) -> Option<Rowset> {
        let cubes = (self.run.cubes, self.run.catalog.directory().mappings());
        let query = mdx::Query::read(&query.code, database, &[], cubes, self.run.out)?;
        let column = |&column: &Node| {
            Some(RowColumn { name: name(column).into(), ..query.column(&name(column), None, self.run.out)? })
        };
        Some(Rowset { columns: expected.iter().filter_map(column).collect(), ..query.rows })
    }

    /// Gives a column that no DDL defines the type and position that the package saw.
    fn remember(&mut self, column: &RowColumn, external: Node, position: Option<usize>) {
        if let [Source { key, role: Role::Identity, .. }] = column.sources[..]
            && column.data_type.is_none()
            && let Some(draft) = self.run.out.element(key).filter(|draft| !draft.defined && draft.data_type.is_none())
        {
            draft.typed(dts::column_type(external));
            position.map(|position| draft.position(position));
        }
    }

    pub(super) fn source(&mut self, component: &Component<'a>) {
        let listed = |output: Node<'a>| output.all("externalMetadataColumns/externalMetadataColumn");
        let regular: Vec<Node> = component.outputs.iter().copied().filter(|&output| !is_error(output)).collect();
        let read = self.read(component, &regular.first().copied().map(listed).unwrap_or_default());
        if read.is_none() {
            let message = format!("{} does not say where its rows come from.", component.name);
            self.run.out.report(OPAQUE.at(component.node.place(), message).about(component.key));
        }
        let rows = read.unwrap_or_default();
        let mut by_name: FxHashMap<Str, RowColumn> = FxHashMap::default();
        for &output in &regular {
            let rows = self.part_of(&rows, output, regular.len());
            let (listed, externals) = (listed(output), externals(output));
            for (node, key) in self.define_columns(component, output) {
                let external = node.attribute("externalMetadataColumnId").and_then(|id| externals.get(&id).copied());
                if name(node) == dts::setting(component.node, "FileNameColumnName") {
                    continue;
                }
                let external = external.unwrap_or(node);
                let position = listed.iter().position(|&one| one == external);
                let by_position = position.filter(|_| rows.open.is_empty() && rows.columns.len() == listed.len());
                // The designer makes up a name for a column that has none, or whose name is taken.
                let unnamed = by_position.filter(|&at| {
                    let own = &rows.columns[at].name;
                    own.is_empty() || rows.position(own) != Some(at) || fold(own) == fold(&name(external))
                });
                let column = unnamed.map(|at| rows.columns[at].clone());
                let Some(column) = column.or_else(|| rows.required(&name(external), node.place(), self.run.out)) else {
                    continue;
                };
                self.remember(
                    &column,
                    external,
                    position.filter(|_| dts::custom(component.node, "SqlCommand").is_none()),
                );
                self.run.out.fill_member(&column, key, component.evidence(node));
                if let Some(stated) =
                    dts::column_type(external).filter(|stated| Some(stated) != dts::column_type(node).as_ref())
                {
                    self.run.describe(key, SOURCE_TYPE, stated);
                }
                by_name.insert(name(node).into(), column);
            }
        }
        for &output in &component.outputs {
            if is_error(output) {
                for (node, key) in self.define_columns(component, output) {
                    let column = by_name.get(&*name(node));
                    column.inspect(|column| self.run.out.fill_member(column, key, component.evidence(node)));
                }
            }
            let mut stream = Stream::default();
            stream.rows.inherit(&rows);
            self.streams.insert(dts::id(output).into(), stream);
        }
    }

    /// A file that yields several outputs, as XML does, holds a table for each.
    fn part_of(&mut self, rows: &Rowset, output: Node, outputs: usize) -> Rowset {
        match rows.reads[..] {
            [file] if outputs > 1 && rows.columns.is_empty() => {
                Rowset::unknown(self.run.out.mention(file, Kind::Table, &name(output)).key)
            }
            _ => rows.clone(),
        }
    }

    pub(super) fn destination(&mut self, component: &Component<'a>) {
        let (mut rows, evidence) = (Rowset::default(), component.evidence(component.node));
        component.inputs.iter().for_each(|input| rows.inherit(&input.stream.rows));
        let variable = dts::setting(component.node, "VariableName");
        if !variable.is_empty() {
            rows.columns = component.columns().map(|column| RowColumn::of(&column.name, column.key)).collect();
            let sources: Vec<Source> = component.columns().map(InputColumn::source).collect();
            return self.run.assign(&variable, &sources, Assignment { rows, ..Assignment::default() }, evidence);
        }
        let table = match self.access(component, true) {
            Access::Table(table) => table,
            // The rows go to whatever the query selects from.
            Access::Query(embedded) => {
                let selected = self.run.catalog.run(&embedded, self.run.out).into_iter().next().unwrap_or_default();
                let Some(&key) = selected.reads.first() else { return };
                Table { key, rows: selected }
            }
            Access::Cube(..) | Access::Unknown => return,
            Access::Unstated => {
                // A DataReader or a script takes the columns itself.
                for (at, column) in component.columns().enumerate() {
                    let key = self.define(component, component.node, column.node, column.origin, at);
                    self.run.out.derives(column.source(), key, component.evidence(column.node));
                }
                return;
            }
        };
        let is_mapped = component.columns().any(|column| column.external.is_some());
        for column in component.columns() {
            let target = match (column.external, dts::setting(column.node, "CacheColumnName")) {
                (_, cached) if !cached.is_empty() => cached,
                (Some(external), _) => name(external),
                (None, _) if is_mapped => continue,
                (None, _) => column.name.clone(),
            };
            let Some(target) = table.rows.required(&target, column.node.place(), self.run.out) else { continue };
            self.remember(&target, column.external.unwrap_or(column.origin), None);
            for member in &target.sources {
                self.run.out.derives(
                    column.source().guessed(member.inferred),
                    member.key,
                    component.evidence(column.node),
                );
            }
        }
        if self.run.out.element(table.key).is_some_and(|cache| cache.kind == Kind::TempTable) {
            self.run.out.fill_influences(&rows, table.key, evidence);
            self.run.caches.insert(table.key, rows);
        } else {
            self.run.out.fill_object(&rows, table.key, evidence);
        }
    }

    /// An OLE DB Command, whose external columns are its markers in order.
    pub(super) fn command(&mut self, component: &Component<'a>) {
        let (Access::Query(mut embedded), Some(input)) = (self.access(component, false), component.inputs.first())
        else {
            return;
        };
        let mut markers = input.node.all("externalMetadataColumns/externalMetadataColumn");
        let returns = takes_return_value(embedded.code.text());
        markers.retain(|&marker| returns || !name(marker).eq_ignore_ascii_case("@RETURN_VALUE"));
        markers.sort_by_key(|&marker| name(marker).strip_prefix("Param_").and_then(|at| at.parse::<usize>().ok()));
        let given =
            |marker| input.columns.iter().filter(|one| one.external == Some(marker)).map(InputColumn::source).collect();
        embedded.driver = input.stream.rows.clone();
        embedded.positional = markers.into_iter().map(given).collect();
        self.run.catalog.run(&embedded, self.run.out);
    }
}
