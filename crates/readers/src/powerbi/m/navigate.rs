//! From a server, a folder or a service down to one table, as `Source{[Schema = "dbo", Item = "Orders"]}[Data]` goes.

use std::rc::Rc;

use lineal_model::{Connection, Key, Kind, ObjectName, Place, Role, Snippet, Str};

use super::Evaluator;
use super::evaluate::{Call, text};
use super::parse::{Expr, Form};
use super::value::{Column, Data, GAP, Origin, Rest, Table, Value};
use crate::connection_string::unresolved;

/// A place in a source of data.
#[derive(Clone)]
pub struct Navigator {
    pub at: Position,
    /// The parameters that chose it.
    pub rows: Data,
    pub place: Place,
}

#[derive(Clone, PartialEq)]
pub enum Position {
    /// `name` is what a mapping calls the connection. `levels` is how many names lie between here and a table's.
    Database {
        connection: Connection,
        name: Str,
        levels: u8,
    },
    Table(Connection, ObjectName),
    /// A folder, and the pattern of the files that are taken from it.
    Folder(String, String),
    /// The bytes of a file or a web address.
    Bytes(String),
    /// A file that holds sheets or tables.
    Workbook(String),
    /// The rows of a file, or of one of its sheets.
    Sheet(String, Option<Str>),
    /// JSON or XML, and the field that was last taken from it.
    Document(String, Option<Str>),
    /// A source that has no reader, and the names that were picked in it.
    Service(Str, Vec<Str>),
    /// An Analysis Services database, and one of its cubes.
    Cube(Option<Str>, Option<Str>),
}

impl Navigator {
    pub fn is_table(&self) -> bool {
        matches!(self.at, Position::Table(..) | Position::Sheet(..))
    }

    pub fn is_like(&self, other: &Navigator) -> bool {
        self.at == other.at
    }

    pub fn moved<'a>(&self, at: Position) -> Value<'a> {
        Value::Navigator(Rc::new(Self { at, rows: self.rows.clone(), place: self.place }))
    }

    /// `self[name]`, unless that is a column of the table that it stands for.
    pub fn field<'a>(&self, name: &str) -> Option<Value<'a>> {
        Some(self.moved(match (&self.at, name) {
            (Position::Folder(folder, files), "Content") => Position::Bytes(format!("{folder}/{files}")),
            (Position::Document(path, _), _) => Position::Document(path.clone(), Some(name.into())),
            (Position::Table(..) | Position::Sheet(..), _) => return None,
            (_, "Data" | "Content" | "Items" | "Table" | "Objects") => self.at.clone(),
            _ => return None,
        }))
    }
}

/// A path with `*` for each piece that is known only at run time, and without a web address's query.
pub fn path(code: &Snippet) -> String {
    let text = code.text().replace(GAP, "*").replace('\\', "/");
    let text = if text.contains("://") { text.split(['?', '#']).next().unwrap_or_default() } else { &text };
    percent_encoding::percent_decode_str(text.trim_end_matches('/')).decode_utf8_lossy().into()
}

impl<'a> Evaluator<'a, '_> {
    /// `navigator{key}`: a record whose `Data` or `Content` is what the key picks.
    pub(super) fn pick(&mut self, navigator: &Navigator, key: &Value<'a>, place: Place) -> Value<'a> {
        let inner = self.step_into(navigator, key, place);
        if matches!(navigator.at, Position::Document(..)) {
            return inner;
        }
        let content = match &inner {
            Value::Navigator(folder) if matches!(folder.at, Position::Folder(..)) => folder.field("Content"),
            _ => None,
        };
        Value::Record(Rc::new(Table::with_rest(Rest::Any(content.unwrap_or(inner)), Data::default())))
    }

    pub(super) fn step_into(&mut self, navigator: &Navigator, key: &Value<'a>, place: Place) -> Value<'a> {
        let get = |names: &[&str]| names.iter().find_map(|name| key.option(name)?.text());
        let name = get(&["Item", "Name", "entity", "Id", "Title"]);
        let at = match navigator.at.clone() {
            Position::Database { mut connection, name: label, levels } => {
                let kind = get(&["Kind", "ItemKind"]).unwrap_or_default();
                connection.database = get(&["Catalog", "Database"]).map(Str::from).or(connection.database);
                connection.schema = get(&["Schema"]).map(Str::from).or(connection.schema);
                match name {
                    None if ["Item", "Name"].iter().any(|name| key.option(name).is_some()) && levels < 2 => {
                        self.unsupported(place, "The name of this table is known only at run time.".into());
                        return Table::opaque(navigator.rows.clone()).into();
                    }
                    None => Position::Database {
                        connection,
                        name: label,
                        levels: if get(&["Schema"]).is_some() { 0 } else { levels.min(1) },
                    },
                    Some(name)
                        if kind == "Database" || (kind.is_empty() && levels > 1 && get(&["Schema"]).is_none()) =>
                    {
                        let connection = Connection::new(connection.platform, connection.server.as_deref(), Some(name));
                        Position::Database { connection, name: label, levels: 0 }
                    }
                    Some(name)
                        if kind == "Schema"
                            || (kind.is_empty() && levels == 1 && get(&["Item", "Schema"]).is_none()) =>
                    {
                        connection.schema = Some(name.into());
                        Position::Database { connection, name: label, levels: 0 }
                    }
                    Some(name) => {
                        self.check_connection(&connection, &label, navigator.place);
                        let (schema, name) = match (&connection.schema, name.split_once('.')) {
                            (None, Some((schema, name))) => (Some(schema), name),
                            (schema, _) => (schema.as_deref(), name),
                        };
                        let name = ObjectName::stored(schema, name);
                        Position::Table(connection, name)
                    }
                }
            }
            Position::Folder(folder, files) => {
                let folder = key.option("Folder Path").and_then(Value::code).map_or(folder, path);
                match key.option("Name").and_then(Value::code).map(path) {
                    Some(name) if !name.contains('.') => {
                        return self.chosen(navigator, Position::Folder(format!("{folder}/{name}"), files), key, place);
                    }
                    Some(name) => Position::Folder(folder, name),
                    None => {
                        let files = get(&["Pattern"]).map_or(files, String::from);
                        let ending = get(&["Extension"]).filter(|_| files.ends_with('*')).unwrap_or_default();
                        Position::Folder(folder, files + ending)
                    }
                }
            }
            Position::Workbook(file) => Position::Sheet(file, name.or(get(&["Pattern"])).map(Str::from)),
            Position::Service(service, mut names) => {
                names.extend(name.or_else(|| get(&["dataflowName", "dataflowId"])).map(Str::from));
                Position::Service(service, names)
            }
            Position::Cube(None, _) => Position::Cube(name.map(Str::from), None),
            Position::Cube(database, cube) => Position::Cube(database, name.map(Str::from).or(cube)),
            other => other,
        };
        self.chosen(navigator, at, key, place)
    }

    fn chosen(&mut self, from: &Navigator, at: Position, key: &Value<'a>, place: Place) -> Value<'a> {
        let mut rows = from.rows.clone();
        self.chosen_by(&mut rows, std::slice::from_ref(key), place);
        Value::Navigator(Rc::new(Navigator { at, rows, place }))
    }

    pub(super) fn check_connection(&mut self, connection: &Connection, name: &str, place: Place) {
        if connection.database.is_none()
            && connection.schema.as_ref().is_none_or(|_| connection.platform.default_schema().is_some())
        {
            self.out.report(unresolved(name, self.model.place_of_source(name).unwrap_or(place)));
        }
    }

    /// A table function on a list of tables or files. `each [Name] = "Orders"` picks one as a key would.
    pub(super) fn narrow(&mut self, navigator: &Rc<Navigator>, function: &str, call: &Call<'a>) -> Option<Value<'a>> {
        if matches!(navigator.at, Position::Service(..) | Position::Document(..) | Position::Bytes(_)) {
            return None;
        }
        match (function, call.get(1)) {
            ("SelectRows", &Value::Function(_, body, scope)) => {
                let mut key = Table::default();
                self.equalities(body, scope, &mut key);
                let is_named = ["Name", "Pattern", "Item", "Extension", "Folder Path", "Schema"]
                    .iter()
                    .any(|name| key.position(name).is_some());
                let inner = is_named.then(|| self.step_into(navigator, &Value::Record(Rc::new(key)), call.place));
                Some(match inner {
                    Some(Value::Navigator(ref one)) if one.is_table() => {
                        listing("Data", Value::Navigator(one.clone()), Data::default()).into()
                    }
                    other => other.unwrap_or_else(|| call.get(0).clone()),
                })
            }
            // The cubes of a database come in folders, which this flattens.
            ("Combine", _) if matches!(navigator.at, Position::Cube(..)) => Some(call.get(0).clone()),
            ("Sort" | "FirstN" | "LastN" | "Buffer" | "Distinct" | "Skip", _) => Some(call.get(0).clone()),
            _ => None,
        }
    }

    /// Gathers the terms `[field] = constant` that must all hold, and any pattern that a name must have.
    fn equalities(&mut self, condition: &'a Expr, scope: usize, key: &mut Table<'a>) {
        if let Form::Call(function, arguments) = &condition.form
            && let (Form::Name(function), [field, part, ..]) = (&function.form, &arguments[..])
            && matches!(&field.form, Form::Field(_, name, _) if name == "Name")
            && let Some(part) = self.evaluate(part, scope).code()
        {
            let pattern = match function.as_str() {
                "Text.StartsWith" => [part.text(), "*"].concat(),
                "Text.EndsWith" => ["*", part.text()].concat(),
                "Text.Contains" => ["*", part.text(), "*"].concat(),
                _ => return,
            };
            return key.put(Column::new("Pattern", text(&pattern, Data::default(), part.whole()), part.whole()));
        }
        let Form::Chain(first, rest) = &condition.form else { return };
        match (&first.form, &rest[..]) {
            (Form::Field(_, name, _), [("=", value)]) if !matches!(value.form, Form::Field(..)) => {
                key.put(Column { name: name.clone(), value: self.evaluate(value, scope), place: None });
            }
            _ if rest.iter().all(|(operator, _)| *operator == "and") => {
                for term in std::iter::once(&**first).chain(rest.iter().map(|(_, term)| term)) {
                    self.equalities(term, scope, key);
                }
            }
            _ => {}
        }
    }

    pub(super) fn database_table(&mut self, connection: &Connection, name: &ObjectName, place: Place) -> Table<'a> {
        let table = self.estate.catalog.table(connection, name, place, self.out);
        let schema = name.schema.as_ref().map(|schema| schema.text.clone()).or(connection.schema.clone());
        let mut table = Table::from_rows(table.rows, Some(Connection { schema, ..connection.clone() }));
        table.columns.iter_mut().for_each(|column| column.place = None);
        table
    }

    fn file(&mut self, path: &str) -> Key {
        self.estate.catalog.directory().file(path, self.out).key
    }

    /// The table that a navigator stands for.
    pub(super) fn open(&mut self, navigator: &Navigator) -> Table<'a> {
        let mut table = match &navigator.at {
            Position::Table(connection, name) => self.database_table(connection, name, navigator.place),
            Position::Sheet(path, Some(sheet)) => {
                let sheet = crate::workbook::sheet(self.estate.catalog.directory(), path, sheet, self.out);
                Table { is_file: true, ..Table::of(Origin::of(sheet)) }
            }
            Position::Sheet(path, None) | Position::Document(path, _) | Position::Bytes(path) => {
                Table { is_file: true, ..Table::of(Origin::of(self.file(path))) }
            }
            Position::Folder(folder, files) => {
                let path = format!("{folder}/{files}");
                let rows = Data { reads: vec![self.file(&path)], ..Data::default() };
                listing("Content", navigator.moved(Position::Bytes(path)), rows)
            }
            Position::Workbook(path) => {
                listing("Data", navigator.moved(Position::Sheet(path.clone(), None)), Data::default())
            }
            Position::Service(service, names) => {
                let mut parent = self.out.mention(Key::ROOT, Kind::Platform, service).key;
                let (name, folders) = names.split_last().unwrap_or((service, &[]));
                for folder in folders {
                    parent = self.out.mention(parent, Kind::Schema, folder).key;
                }
                Table::of(Origin::of(self.out.mention(parent, Kind::Table, name).key))
            }
            Position::Database { .. } | Position::Cube(..) => {
                self.unsupported(navigator.place, "No one table is picked from this source, so none is traced.".into());
                Table::opaque(Data::default())
            }
        };
        table.rows.inherit(&navigator.rows);
        table
    }

    /// What depends on a navigator that is used as a plain value.
    pub(super) fn navigator_data(&mut self, navigator: &Navigator) -> Data {
        match &navigator.at {
            Position::Database { .. } | Position::Cube(..) => navigator.rows.clone(),
            Position::Document(_, Some(field)) => {
                let table = self.open(navigator);
                let column = self.column(&table, field, navigator.place).unwrap_or_default();
                let mut data = self.data(&column.value);
                data.inherit(&table.rows);
                data
            }
            _ => self.open(navigator).rows,
        }
    }

    /// Calls a function that was picked from a database or a service.
    pub(super) fn invoke(&mut self, navigator: &Navigator, arguments: &[Value<'a>], place: Place) -> Value<'a> {
        let mut table = match &navigator.at {
            Position::Table(connection, name) => {
                let parts = name
                    .schema
                    .iter()
                    .chain([&name.name])
                    .map(|part| format!("\"{}\"", part.text.replace('"', "\"\"")));
                let sql = format!(
                    "SELECT * FROM {}({})",
                    parts.collect::<Vec<_>>().join("."),
                    vec!["NULL"; arguments.len()].join(", ")
                );
                self.sql(Snippet::computed(sql, place), connection, &Value::Null)
            }
            _ => self.open(navigator),
        };
        table.rows.decided_by(&self.data_of(arguments), Role::Filter, place);
        table.into()
    }
}

/// A table that describes files or sheets, and holds each in this column.
fn listing<'a>(column: &str, content: Value<'a>, rows: Data) -> Table<'a> {
    Table { columns: vec![Column { name: column.into(), value: content, place: None }], ..Table::opaque(rows) }
}
