//! What a scan read, skipped and did not recognise.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Counts of files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// By format.
    pub read: BTreeMap<String, usize>,
    /// By reason. A folder that is skipped counts once.
    pub skipped: BTreeMap<String, usize>,
    /// By ending.
    pub unrecognised: BTreeMap<String, usize>,
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (title, counts) in
            [("Read", &self.read), ("Skipped", &self.skipped), ("Not recognised", &self.unrecognised)]
        {
            let listed: Vec<String> = counts.iter().map(|(name, count)| format!("{count} {name}")).collect();
            writeln!(out, "{title}: {}", if listed.is_empty() { "nothing".into() } else { listed.join(", ") })?;
        }
        Ok(())
    }
}
