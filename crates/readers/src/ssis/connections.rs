//! Where each connection manager leads.

use lineal_model::{Connection, Key, Kind, Place, Platform, Rowset, Snippet, Str, fold};
use lineal_sql::Table;

use super::run::Run;
use super::variables::Setting;
use super::{UNRESOLVED, dts};
use crate::connection_string::{ConnectionString, mapped, unresolved};
use crate::format::has_ending;
use crate::workbook::{self, WORKBOOKS};
use crate::xml::Node;

#[derive(Clone)]
pub enum Endpoint {
    Database(Connection),
    File(String),
    Workbook(String),
    /// Rows in memory, for lookups.
    Cache(Key),
    /// An Analysis Services database.
    Cube(Option<Str>),
    /// A web service or anything else that is only known by its manager's name.
    Other(Str),
}

/// Whether a path ends in the name of one file.
pub fn names_a_file(path: &str) -> bool {
    let name = dts::file_name(path);
    name.rsplit_once('.').is_some_and(|(stem, _)| !stem.is_empty()) && !name.contains(['*', '@'])
}

impl<'a> Run<'a, '_> {
    /// The manager with this id or name.
    pub fn manager(&self, reference: &str) -> Option<Node<'a>> {
        let name = fold(manager_name(reference));
        self.managers.get(&name).copied().or_else(|| self.solution.stray_manager(&name, self.package))
    }

    /// Where the manager that any of `references` names leads. One that is missing is taken to be of a database.
    pub fn endpoint(&mut self, references: &[&str], place: Place) -> Endpoint {
        let mappings = self.catalog.directory().mappings();
        let Some(manager) = references.iter().find_map(|reference| self.manager(reference)) else {
            let name = references.iter().rev().find(|one| !one.is_empty()).map_or("(none)", |one| manager_name(one));
            let connection = mapped(Connection::default(), mappings.connection(name));
            if connection.database.is_none() {
                self.out.report(unresolved(name, self.package.document.place(0..0)).about(self.key));
            }
            return Endpoint::Database(connection);
        };
        let (name, creation) = (dts::name(manager), dts::get(manager, "CreationName").to_uppercase());
        let (class, provider) = creation.split_once(':').unwrap_or((&creation, ""));
        let path = format!(r"\Package.Connections[{name}]");
        let data = dts::data(manager);
        let property = |name: &str| self.property(manager, &path, name, data.and_then(|data| dts::code(data, name)));
        let text = property("ConnectionString");
        if matches!(class, "FLATFILE" | "FILE" | "MULTIFILE" | "MULTIFLATFILE") {
            return Endpoint::File(self.path(text, &name, place));
        }
        if class == "CACHE" {
            return match text {
                Some(_) => Endpoint::File(self.path(text, &name, place)),
                None => Endpoint::Cache(self.cache(manager)),
            };
        }

        let states_source = |code: &Snippet| ConnectionString::parse(code.text()).server().is_some();
        let text = text.map(|text| text.prefer(states_source));
        let string = ConnectionString::parse(text.as_ref().map_or("", Setting::text));
        let file = string.get(&["dbq", "data source"]).unwrap_or_default();
        if class == "EXCEL" || has_ending(file, WORKBOOKS) {
            let stated = Snippet::computed(file, manager.place());
            let set = ["ExcelFilePath", "ServerName"].into_iter().find_map(|name| {
                let saved = Some(stated.clone());
                self.property(manager, &path, name, saved).filter(|setting| setting.text() != file)
            });
            return Endpoint::Workbook(self.path(set.or(Some(Setting::fixed(stated))), &name, place));
        }
        if class.starts_with("MSOLAP") || string.get(&["provider"]).is_some_and(|own| fold(own).contains("msolap")) {
            return Endpoint::Cube(string.connection(&name, provider, mappings).database);
        }
        let mut connection = string.connection("", provider, mappings);
        connection.platform = Platform::of_driver(class).unwrap_or(connection.platform);
        if has_ending(file, &["mdb", "accdb"]) {
            connection.database = dts::file_name(file).rsplit_once('.').map(|(stem, _)| stem.into());
            connection.server = None;
        }
        let is_database = matches!(class, "OLEDB" | "ODBC" | "ADO" | "ADO.NET" | "SQLMOBILE" | "MSORA")
            || Platform::of_driver(class).is_some();
        if !is_database && mappings.connection(&name).is_none() {
            return Endpoint::Other(name.into());
        }
        let parts = [("ServerName", &mut connection.server), ("InitialCatalog", &mut connection.database)];
        let mut varying = text.filter(|text| text.varies);
        for (name, part) in parts {
            if let Some(setting) = property(name) {
                *part = Some(setting.text().into());
                varying = Some(setting).filter(|setting| setting.varies).or(varying);
            }
        }
        varying.inspect(|setting| self.note_variation(setting, &format!("The connection {name}")));
        let connection = mapped(connection, mappings.connection(&name));
        if connection.database.is_none() {
            self.out.report(unresolved(&name, manager.place()).about(self.key));
        }
        Endpoint::Database(connection)
    }

    /// The path that a property gives, or else the name of what has that property.
    pub fn path(&mut self, setting: Option<Setting>, owner: &str, place: Place) -> String {
        let Some(setting) = setting.filter(|setting| !setting.text().is_empty()) else {
            let message = format!("The file of {owner} is not known, so it goes by that name.");
            self.out.report(UNRESOLVED.at(place, message).about(self.key));
            return owner.into();
        };
        let setting = setting.prefer(|code| names_a_file(code.text()));
        self.note_variation(&setting, &format!("The file of {owner}"));
        // A connection to several files lists them, and the first stands for all.
        let path = setting.text().split('|').next().unwrap_or_default().trim_matches('"');
        if dts::file_name(path).is_empty() { format!("{path}*") } else { path.into() }
    }

    fn cache(&mut self, manager: Node) -> Key {
        let (parent, kind) = match manager.parent() {
            Some(_) => (self.key, Kind::TempTable),
            None => (self.package.parent, Kind::Dataset),
        };
        self.out.define(parent, kind, &dts::name(manager)).at(manager.place()).key
    }

    pub fn file(&mut self, path: &str) -> Table {
        unlisted(self.catalog.directory().file(path, self.out).key)
    }

    /// A sheet or range such as `'Q1 Sales$A1:F9'`.
    pub fn sheet(&mut self, path: &str, name: &str) -> Table {
        unlisted(workbook::sheet(self.catalog.directory(), path, name, self.out))
    }

    /// The data of a system that lineal has no reader for.
    pub fn foreign(&mut self, system: &str, name: &str) -> Table {
        let system = self.out.mention(Key::ROOT, Kind::Platform, system).key;
        unlisted(self.out.mention(system, Kind::Table, name).guessed(true).key)
    }
}

pub fn unlisted(key: Key) -> Table {
    Table { key, rows: Rowset::unknown(key) }
}

/// The name in `Project.ConnectionManagers[name]`, or the id in `{id}:external`.
fn manager_name(reference: &str) -> &str {
    let reference = reference.trim().trim_end_matches(":external").trim_end_matches(":invalid");
    let inside = reference.split_once("ConnectionManagers[").and_then(|(_, rest)| rest.rsplit_once(']'));
    inside.map_or(reference, |(name, _)| name)
}
