//! From a dataset's namespace and name to a table or a file, by the specification's naming conventions.

use lineal_model::{Connection, ObjectName, Platform, Str};

use crate::format::has_ending;

const FILE_SCHEMES: &[&str] = &[
    "file",
    "s3",
    "s3a",
    "s3n",
    "gs",
    "hdfs",
    "abfs",
    "abfss",
    "wasb",
    "wasbs",
    "adl",
    "dbfs",
    "sftp",
    "ftp",
    "box",
    "filenet",
    "mssharepoint",
];
const FILE_ENDINGS: &[&str] =
    &["csv", "tsv", "txt", "json", "jsonl", "parquet", "orc", "avro", "xls", "xlsx", "xml", "gz", "zip"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name {
    pub namespace: Str,
    pub name: Str,
    /// Stated by a symlink, whose namespace may be the folder of a warehouse.
    pub is_table: bool,
}

pub enum Address {
    File(String),
    Table(Connection, ObjectName),
}

/// The parts of a dotted name, in which `\.` is a dot and `\\` a backslash.
fn parts(name: &str) -> Vec<String> {
    let (mut parts, mut characters) = (vec![String::new()], name.chars().peekable());
    while let Some(character) = characters.next() {
        let last = parts.len() - 1;
        match character {
            '.' => parts.push(String::new()),
            '\\' => parts[last].push(characters.next_if(|next| matches!(next, '.' | '\\')).unwrap_or('\\')),
            '"' | '`' | '[' | ']' => {}
            other => parts[last].push(other),
        }
    }
    parts
}

impl Name {
    pub fn address(&self) -> Address {
        let namespace = self.namespace.trim_start_matches("jdbc:").trim_end_matches('/');
        let (scheme, rest) = namespace.split_once(':').unwrap_or((namespace, ""));
        let is_storage = FILE_SCHEMES.contains(&scheme);
        // Glue, Cosmos DB and Data Explorer put slashes between the parts of a table's name.
        let slashed = ["arn", "azurecosmos", "azurekusto"].contains(&scheme);
        let platform = Platform::of_driver(scheme).filter(|_| !rest.is_empty() || Platform::BigQuery.name() == scheme);
        let looks_like_file =
            !slashed && platform.is_none() && (self.name.contains('/') || has_ending(&self.name, FILE_ENDINGS));
        if !self.is_table && (is_storage || looks_like_file) {
            let root = namespace.replacen("s3a:", "s3:", 1).replacen("s3n:", "s3:", 1);
            return Address::File(match root.strip_prefix("file") {
                Some("" | ":") => self.name.to_string(),
                _ => format!("{}/{}", root.trim_start_matches("file:"), self.name.trim_matches('/')),
            });
        }
        let mut parts = if slashed {
            self.name.trim_start_matches("table/").split('/').map(String::from).collect()
        } else {
            parts(&self.name)
        };
        if parts.len() > 3 {
            let first = parts.drain(..parts.len() - 2).collect::<Vec<_>>().join(".");
            parts.insert(0, first);
        }
        let (host, path) = rest.trim_start_matches('/').split_once('/').unwrap_or((rest.trim_start_matches('/'), ""));
        // Under a namespace that is no known database, short names must not meet those of another namespace.
        let database = match platform {
            Some(_) => path,
            None if is_storage || scheme == "arn" => "",
            None => namespace,
        };
        let platform = platform.unwrap_or(Platform::Databricks);
        let name = |text: String| lineal_model::Name { text: text.into(), quoted: platform == Platform::Postgres };
        let server = host.split([':', ';']).next().filter(|_| !is_storage);
        Address::Table(
            Connection::new(platform, server, Some(database)),
            ObjectName::from_parts(parts.into_iter().map(name)),
        )
    }
}
