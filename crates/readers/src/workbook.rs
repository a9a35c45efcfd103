//! Excel workbooks as sources, named one way by every reader.

use lineal_model::{Directory, Fragment, Key, Kind, Str};

use crate::format::has_ending;

pub const WORKBOOKS: &[&str] = &["xls", "xlsx", "xlsm", "xlsb"];

/// The table that a sheet or range such as `'Q1 Sales$A1:F9'` stands for. A workbook holds tables as a Tableau workbook
/// holds sheets, so like that it goes by its name with no ending; its id and its `path` detail keep the ending.
pub fn sheet(directory: &Directory, path: &str, name: &str, out: &mut Fragment) -> Key {
    let file = directory.file(path, out);
    let stem = file.name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty() && !stem.contains(['*', '@']));
    if let Some(stem) = stem.filter(|_| has_ending(&file.name, WORKBOOKS)).map(|(stem, _)| Str::from(stem)) {
        file.name = stem;
    }
    let file = file.detail("path", path).key;
    let name = name.trim().trim_matches(['[', ']', '`', '\'', '"']);
    out.mention(file, Kind::Table, name.split('$').next().filter(|sheet| !sheet.is_empty()).unwrap_or(name)).key
}
