//! SQL that a task or a component holds.

use std::sync::LazyLock;

use lineal_model::{Connection, Key, Snippet};
use lineal_sql::{Embedded, Script};
use regex::Regex;

use super::connections::Endpoint;
use super::run::Run;
use super::variables::Setting;

/// The name of a sheet or range where a query of a workbook reads it.
static SHEET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:from|join)\s+(?:\[([^\]]+)\]|([\w$]+))|,\s*\[([^\]]*\$[^\]]*)\]").expect("a constant")
});

impl Run<'_, '_> {
    /// The SQL of `owner`, ready for its parameters. `None` if it goes to something that speaks no SQL.
    pub fn embedded(&mut self, setting: Setting, endpoint: &Endpoint, owner: Key) -> Option<Embedded> {
        let connection = match endpoint {
            Endpoint::Database(connection) => connection.clone(),
            Endpoint::Workbook(_) => Connection::default(),
            Endpoint::File(_) | Endpoint::Cache(_) | Endpoint::Cube(_) | Endpoint::Other(_) => return None,
        };
        let (platform, mappings) = (connection.platform, self.catalog.directory().mappings());
        let setting = setting.prefer(|code| Script::parse(code.clone(), platform, mappings).diagnostics().is_empty());
        self.note_variation(&setting, "This SQL");
        self.describe(owner, "sql", setting.text());
        let mut embedded = Embedded::new(setting.code, connection, owner);
        if let Endpoint::Workbook(path) = endpoint {
            embedded.code = bracketed(&embedded.code);
            for found in SHEET.captures_iter(embedded.code.text()) {
                let name = found.iter().skip(1).flatten().next().map_or("", |name| name.as_str());
                embedded.relations.push((name.into(), self.sheet(path, name).rows));
            }
        }
        Some(embedded)
    }
}

/// Jet's backquoted names as T-SQL spells them.
fn bracketed(code: &Snippet) -> Snippet {
    let mut signs = ['[', ']'].into_iter().cycle();
    let text: String =
        code.text().chars().filter_map(|next| if next == '`' { signs.next() } else { Some(next) }).collect();
    code.inner(text, 0..code.text().len())
}

/// Whether the first marker takes what a procedure returns, as in `EXEC ? = p`.
pub fn takes_return_value(sql: &str) -> bool {
    sql.split_once('?').is_some_and(|(before, after)| {
        let word = before.split_whitespace().next_back().unwrap_or_default();
        ["exec", "execute", "{"].iter().any(|own| word.eq_ignore_ascii_case(own)) && after.trim_start().starts_with('=')
    })
}
