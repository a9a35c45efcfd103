//! Resolving many dotted names at once, as an import needs.

use std::collections::HashMap;

use serde_json::json;

use super::Reader;
use super::words::{project_term, suffix_term};
use crate::Result;

const NAMES_IN_A_REQUEST: usize = 2_000;

impl Reader {
    /// For each dotted suffix, the ids that it can mean: none, the one, or two of several.
    pub async fn resolve_all(&self, names: &[&str]) -> Result<HashMap<String, Vec<String>>> {
        let (mut found, project) = (HashMap::new(), project_term(self.project()));
        for names in names.chunks(NAMES_IN_A_REQUEST) {
            let names: Vec<_> =
                names.iter().map(|name| (format!("+{project} +{}", suffix_term(name, 2)), name)).collect();
            found.extend(
                self.rows::<(String, Vec<String>)>(cypher!("read/resolve-all"), json!({"names": names})).await?,
            );
        }
        Ok(found)
    }
}
