//! Excel workbooks as sources, named one way by every reader.

use lineal_model::{Directory, Fragment, Key, Kind};

pub const WORKBOOKS: &[&str] = &["xls", "xlsx", "xlsm", "xlsb"];

/// The table that a sheet or range such as `'Q1 Sales$A1:F9'` stands for.
pub fn sheet(directory: &Directory, path: &str, name: &str, out: &mut Fragment) -> Key {
    let file = directory.file(path, out).detail("path", path).key;
    let name = name.trim().trim_matches(['[', ']', '`', '\'', '"']);
    out.mention(file, Kind::Table, name.split('$').next().filter(|sheet| !sheet.is_empty()).unwrap_or(name)).key
}
