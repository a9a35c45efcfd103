//! The business dictionary as three CSV sheets, which people edit in a spreadsheet and import again.

mod export;
mod import;
mod table;

use std::borrow::Cow;

pub use self::export::download;
pub use self::import::{Import, Imported};
use crate::spreadsheet_cell;

/// The columns of each sheet. That of annotations has one more for each field, before [`STAMPS`].
const ANNOTATIONS: [&str; 5] = ["element", "kind", "id", "status", "terms"];
const TERMS: [&str; 6] = ["term", "description", "status", "parent", "synonyms", "associations"];
const LINKS: [&str; 7] = ["from", "type", "to", "from_kind", "from_id", "to_kind", "to_id"];
/// The last columns of every sheet. An import ignores them.
const STAMPS: [&str; 2] = ["updated_by", "updated_at"];

/// Whether a spreadsheet would take this for a formula, once any apostrophes in front are gone.
fn needs_apostrophe(value: &str) -> bool {
    let bare = value.trim_start_matches('\'');
    spreadsheet_cell(bare) != bare
}

/// A value that stays text in a spreadsheet, and that [`unprotected`] gives back exactly.
fn protected(value: &str) -> Cow<'_, str> {
    if needs_apostrophe(value) { format!("'{value}").into() } else { value.into() }
}

fn unprotected(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|value| needs_apostrophe(value)).unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_value_is_safe_and_comes_back() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2_000 {
            let value: String = (0..random.usize(..4)).map(|_| ['\'', '=', '@', 'a', ' '][random.usize(..5)]).collect();
            let cell = protected(&value);
            assert_eq!((unprotected(&cell), spreadsheet_cell(&cell)), (value.as_str(), cell.clone()));
        }
    }
}
