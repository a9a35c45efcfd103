//! What a libref stands for.

use lineal_model::{Connection, Document, Mappings, Platform, Str, fold};
use rustc_hash::FxHashMap;

use super::tokens::{Token, among, inside, option, value};
use crate::connection_string::{ConnectionString, mapped};

const DATABASES: &str =
    "odbc oledb jdbc db2 netezza sybase sybaseiq saphana hadoop impala greenplm vertica aster informix";

#[derive(Clone, PartialEq)]
pub enum Library {
    /// A folder of SAS tables, a caslib, or a libref that no scanned file assigns.
    Tables {
        name: Str,
        path: Option<Str>,
    },
    Database(Connection),
    /// A workbook, whose sheets are its tables.
    Workbook(Str),
    /// The information maps of a metadata folder.
    Maps(Str),
    /// Another name for a libref.
    Alias(Str),
}

impl Library {
    pub fn named(name: &str) -> Self {
        // A personal caslib is shown with its owner, as in CASUSER(name).
        Self::Tables { name: name.split('(').next().unwrap_or(name).into(), path: None }
    }

    /// The libref of a `LIBNAME` statement, and what it is assigned to; nothing if it is cleared or listed.
    pub fn assigned<'t>(tokens: &'t [Token], mappings: &Mappings) -> Option<(&'t str, Self)> {
        let [keyword, libref, first, ..] = tokens else { return None };
        if !keyword.is("libname") || first.among("clear list") {
            return None;
        }
        let (libref, rest) = (libref.name()?, &tokens[2..]);
        let engine = first.name().map(fold).unwrap_or_default();
        let located = inside(&rest[usize::from(!engine.is_empty())..]);
        let path = located.first().filter(|token| token.is_text()).map(|token| token.text.trim());
        let path =
            path.or_else(|| value(rest, "path")).map(|path| Str::from(mappings.file(path).trim_end_matches('/')));
        let is_database = among(DATABASES, &engine) || Platform::of_driver(&engine).is_some();
        let library = match engine.as_str() {
            _ if is_database || mappings.connection(libref).is_some() => {
                Self::Database(connection(libref, &engine, rest, mappings))
            }
            "infomaps" | "sasioime" => Self::Maps(value(rest, "mappath").unwrap_or("/").into()),
            "cas" | "sasiola" => Self::named(value(rest, "caslib tag").unwrap_or(libref)),
            "meta" => Self::Tables { name: libref.into(), path: value(rest, "library liburi").map(Str::from) },
            _ if first.opens() && path.is_none() => Self::Alias(located.first()?.text.clone()),
            _ => match path {
                Some(path) if crate::format::has_ending(&path, &["xlsx", "xls", "xlsm"]) => Self::Workbook(path),
                Some(path) if path.eq_ignore_ascii_case("&pathname") => Self::Alias("work".into()),
                path => Self::Tables { name: libref.into(), path },
            },
        };
        Some((libref, library))
    }
}

/// Where the options of a `LIBNAME` or `CONNECT` lead. `name` is the libref or the alias.
pub fn connection(name: &str, engine: &str, options: &[Token], mappings: &Mappings) -> Connection {
    let get = |names: &str| value(options, names).filter(|value| !value.contains('&'));
    let string =
        ConnectionString::parse(get("noprompt complete required prompt init_string conopts").unwrap_or_default());
    let mut own = string.connection(name, get("provider").unwrap_or(engine), mappings);
    let source = get("dsn datasrc datasource ds path");
    let catalog = option(options, "properties").map(inside).unwrap_or_default().windows(3);
    let catalog =
        catalog.filter(|three| three[0].text.eq_ignore_ascii_case("initial catalog")).map(|three| &*three[2].text);
    own.server = get("server host").or(source).map(Str::from).or(own.server);
    own.database =
        get("database db qualifier project").into_iter().chain(catalog).next().map(Str::from).or(own.database);
    own.schema = get("schema").map(Str::from);
    if !own.platform.has_schemas() {
        own.database = own.schema.take().or(own.database);
    }
    mapped(own, mappings.connection(name).or_else(|| mappings.connection(source?)))
}

/// Every `LIBNAME` of a project, since a program often relies on one that ran before it.
#[derive(Default)]
pub struct Libraries<'a>(FxHashMap<Str, Vec<(&'a Document, Library)>>);

/// The last name of a path, if it is known. The names before it differ from one machine to the next.
fn folder(library: &Library) -> Option<Str> {
    let Library::Tables { path: Some(path), .. } = library else { return None };
    path.rsplit('/').next().filter(|name| !name.contains('&')).map(fold)
}

impl<'a> Libraries<'a> {
    pub fn add(&mut self, document: &'a Document, libref: &str, library: Library) {
        let known = self.0.entry(fold(libref)).or_default();
        if known.last().is_none_or(|last| last.0.folder() != document.folder() || last.1 != library) {
            known.push((document, library));
        }
    }

    /// Every assignment, in the order of the librefs.
    pub fn all(&self) -> impl Iterator<Item = &Library> {
        let sorted: std::collections::BTreeMap<_, _> = self.0.iter().collect();
        sorted.into_values().flatten().map(|(_, library)| library)
    }

    /// The nearest assignment of a libref.
    pub fn nearest(&self, libref: &str, from: &Document) -> Option<&Library> {
        self.0.get(&fold(libref))?.iter().rev().max_by_key(|(own, _)| own.closeness(from)).map(|(_, library)| library)
    }

    /// A library goes by its libref, and also by its folder where the project gives the libref several.
    pub fn identity(&self, name: &str, library: &Library) -> Str {
        let name = fold(name);
        let mut folders = self.0.get(&name).into_iter().flatten().filter_map(|(_, other)| folder(other));
        match folder(library) {
            Some(own) if folders.any(|other| other != own) => format!("{name}@{own}").into(),
            _ => name,
        }
    }
}
