//! What people tell lineal about names that the files leave open.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Platform, same_name};

/// The `[mappings]` table of `lineal.toml`. Keys are compared without letter case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mappings {
    /// Another spelling of a server, and the server.
    pub servers: BTreeMap<String, String>,
    /// Another name of a database, and the database.
    pub databases: BTreeMap<String, String>,
    /// A DSN, or a connection or data source by the name that a tool gives it, and where it leads.
    pub connections: BTreeMap<String, Home>,
    /// The start of a file's path, such as a drive or a share, and what it stands for.
    pub shares: BTreeMap<String, String>,
    /// Databases that are different ones on each server that has them.
    pub keep_apart: Vec<String>,
    /// A folder of a scan, and where the SQL under it runs.
    pub folders: BTreeMap<String, Home>,
    /// The name that a model is deployed under, and its name in the files.
    pub models: BTreeMap<String, String>,
    /// Values of SSIS parameters and variables, and of SQLCMD variables.
    pub values: BTreeMap<String, String>,
}

/// Where SQL runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Home {
    pub server: Option<String>,
    pub database: Option<String>,
    pub dialect: Option<Platform>,
}

fn entry<'a, T>(table: &'a BTreeMap<String, T>, name: &str) -> Option<&'a T> {
    table.iter().find(|(key, _)| same_name(key, name)).map(|(_, value)| value)
}

/// What follows `prefix` in `path`, if the prefix is whole names of it. Both use `/`.
fn after<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = path.split_at_checked(prefix.len())?;
    (same_name(start, prefix) && (prefix.is_empty() || rest.is_empty() || rest.starts_with('/'))).then_some(rest)
}

/// One spelling of a path, with `/` between names: without the prefix of a long Windows path or of a `file:` address,
/// and without the doubled separators that joining and escaping leave. Other addresses stay as they are.
fn plain_path(path: &str) -> String {
    const PREFIXES: [(&str, &str); 4] = [("//?/UNC/", "//"), ("//?/", ""), ("file:///", "/"), ("file://", "//")];
    let path = path.trim().replace('\\', "/");
    let unprefixed = PREFIXES.iter().find_map(|(prefix, plain)| {
        let (start, rest) = path.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then(|| format!("{plain}{rest}"))
    });
    let path = unprefixed.unwrap_or(path);
    if path.find("://").is_some_and(|scheme| scheme > 1) {
        return path;
    }
    let rest = path.trim_start_matches('/');
    let has_drive = matches!(rest.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
    let root = if has_drive { "" } else { &path[..(path.len() - rest.len()).min(2)] };
    let last = rest.matches('/').count();
    let names = rest.split('/').enumerate().filter(|&(at, name)| at == 0 || at == last || !matches!(name, "" | "."));
    root.to_owned() + &names.map(|(_, name)| name).collect::<Vec<_>>().join("/")
}

/// The entry with the longest key that `path` starts with, and the rest of the path.
fn longest_prefix<'a, 'p, T>(table: &'a BTreeMap<String, T>, path: &'p str) -> Option<(&'a T, &'p str)> {
    let matches = table.iter().filter_map(|(key, value)| {
        let key = key.replace('\\', "/");
        let key = key.trim_start_matches("./").trim_end_matches('/');
        Some((value, after(path, if key == "." { "" } else { key })?))
    });
    matches.min_by_key(|(_, rest)| rest.len())
}

impl Mappings {
    pub fn server<'a>(&'a self, name: &'a str) -> &'a str {
        entry(&self.servers, name).map_or(name, String::as_str)
    }

    pub fn database<'a>(&'a self, name: &'a str) -> &'a str {
        entry(&self.databases, name).map_or(name, String::as_str)
    }

    pub fn model<'a>(&'a self, deployed: &'a str) -> &'a str {
        entry(&self.models, deployed).map_or(deployed, String::as_str)
    }

    pub fn connection(&self, name: &str) -> Option<&Home> {
        entry(&self.connections, name)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        entry(&self.values, name).map(String::as_str)
    }

    /// The innermost mapped folder that holds the document at `path`.
    pub fn folder(&self, path: &str) -> Option<&Home> {
        longest_prefix(&self.folders, path).map(|(home, _)| home)
    }

    /// A data file's path with `/` between names and its share replaced.
    pub fn file(&self, path: &str) -> String {
        let path = plain_path(path);
        match longest_prefix(&self.shares, &path) {
            Some((share, rest)) => format!("{}{rest}", share.replace('\\', "/").trim_end_matches('/')),
            None => path,
        }
    }

    /// Adds the entries of `other`, which win where both have one.
    pub fn extend(&mut self, other: Mappings) {
        let Mappings { servers, databases, connections, shares, keep_apart, folders, models, values } = other;
        self.servers.extend(servers);
        self.databases.extend(databases);
        self.connections.extend(connections);
        self.shares.extend(shares);
        self.keep_apart.extend(keep_apart);
        self.folders.extend(folders);
        self.models.extend(models);
        self.values.extend(values);
    }
}
