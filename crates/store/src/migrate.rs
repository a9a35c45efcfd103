//! Brings a store's indexes and constraints up to date, from the files in `migrations/`.

use serde::Deserialize;
use serde_json::json;

use crate::{Error, Result, Store};

macro_rules! migrations {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../migrations/", $name, ".cypher"))),)*]
    };
}

/// In order: the first is number 1. Statements end with `;` at the end of a line, and each must be safe to repeat,
/// since a migration can be cut short or run by two processes at once.
const MIGRATIONS: &[(&str, &str)] = migrations!["001-graph", "002-rulings-and-profiles",];

pub(crate) const LATEST: u32 = MIGRATIONS.len() as u32;
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A migration's number, name and statements.
type Migration = (u32, &'static str, &'static str);

/// Whether a version may store what this one cannot read. Those that differ only in their last number store the same.
pub(crate) fn is_newer(version: &str) -> bool {
    let series = |version: &str| version.split('.').take(2).map(|part| part.parse().ok()).collect::<Vec<Option<u32>>>();
    series(version) > series(VERSION)
}

impl Store {
    /// Changes nothing, and refuses a store that a newer lineal wrote.
    pub(crate) async fn pending_migrations(&self) -> Result<Vec<Migration>> {
        #[derive(Default, Deserialize)]
        struct Applied {
            numbers: Vec<u32>,
            versions: Vec<String>,
        }
        let applied: Applied =
            self.write(cypher!("write/migrations-applied"), json!({})).await?.pop().unwrap_or_default();
        match applied.versions.iter().find(|version| is_newer(version)) {
            Some(found) => Err(Error::NewerStore { found: format!("version {found}"), known: VERSION.into() }),
            None => pending(&applied.numbers),
        }
    }

    /// Applies the migrations that the store lacks. A store that a newer lineal wrote is refused, and left as it is.
    pub async fn migrate(&self) -> Result<()> {
        for (number, name, statements) in self.pending_migrations().await? {
            tracing::info!(name, "migrating the store");
            for statement in statements.split(";\n").filter(|statement| !statement.trim().is_empty()) {
                match self.run(statement, json!({})).await {
                    Err(Error::Query { code, .. }) if code.ends_with("AlreadyExists") => {}
                    outcome => outcome?,
                }
            }
            self.run(cypher!("write/await-indexes"), json!({})).await?;
            self.run(cypher!("write/migration-record"), json!({"number": number, "name": name})).await?;
        }
        Ok(())
    }
}

fn pending(applied: &[u32]) -> Result<Vec<Migration>> {
    if let Some(&found) = applied.iter().max().filter(|&&found| found > LATEST) {
        return Err(Error::NewerStore { found: format!("migration {found}"), known: LATEST.to_string() });
    }
    let numbered = (1..).zip(MIGRATIONS).map(|(number, &(name, statements))| (number, name, statements));
    Ok(numbered.filter(|(number, ..)| !applied.contains(number)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn migrations_are_numbered_in_order() {
        for (number, name, _) in pending(&[]).unwrap() {
            assert!(name.starts_with(&format!("{number:03}-")), "{name}");
        }
    }

    #[test]
    fn a_newer_store_is_refused_before_anything_is_applied() {
        assert!(pending(&(1..=LATEST).collect::<Vec<_>>()).unwrap().is_empty());
        assert!(matches!(pending(&[LATEST + 1]), Err(Error::NewerStore { .. })));
        assert!(is_newer("10.0.0") && !is_newer("0.1.9") && !is_newer(&format!("{VERSION}1")));
    }
}
