//! Brings a store's indexes and constraints up to date, from the files in `migrations/`.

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

impl Store {
    /// Applies the migrations that the store lacks. A store that a newer lineal wrote is refused, and left as it is.
    pub async fn migrate(&self) -> Result<()> {
        let applied: Vec<Vec<u32>> = self.write(cypher!("write/migrations-applied"), json!({})).await?;
        let pending = pending(&applied.concat())?;
        for &(number, name, statements) in &pending {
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

fn pending(applied: &[u32]) -> Result<Vec<(u32, &'static str, &'static str)>> {
    let known = MIGRATIONS.len() as u32;
    if let Some(&found) = applied.iter().max().filter(|&&found| found > known) {
        return Err(Error::NewerStore { found, known });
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
        let known = MIGRATIONS.len() as u32;
        assert!(pending(&(1..=known).collect::<Vec<_>>()).unwrap().is_empty());
        assert!(matches!(pending(&[known + 1]), Err(Error::NewerStore { .. })));
    }
}
