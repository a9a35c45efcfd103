//! Source-to-target mapping sheets: a row for each pair of columns.

use calamine::{Reader, Xlsx};
use csv::{ReaderBuilder, StringRecord};
use lineal_model::{
    Connection, Document, Evidence, Fragment, Key, Kind, Name, ObjectName, Place, Role, Source, same_name,
};

use super::INVALID;
use crate::archive::{Archive, Unreadable};
use crate::format::{Entry, Estate, has_ending};

/// How many rows of titles and notes may stand above the header.
const PREAMBLE: usize = 20;

/// Each sheet that has the header, as CSV. Other sheets may hold anything, so they are not kept.
pub fn unpack(archive: &mut Archive) -> Result<Vec<Entry>, Unreadable> {
    let mut book = Xlsx::new(archive.whole()?).map_err(Unreadable::damaged)?;
    let mut entries = Vec::new();
    for (name, cells) in book.worksheets() {
        let mut writer = csv::Writer::from_writer(Vec::new());
        cells
            .rows()
            .try_for_each(|row| writer.write_record(row.iter().map(ToString::to_string)))
            .map_err(Unreadable::damaged)?;
        let text = String::from_utf8_lossy(&writer.into_inner().map_err(Unreadable::damaged)?).into_owned();
        entries.extend(table(&text).is_some().then(|| (format!("{name}.lineage.csv"), text.clone())));
    }
    Some(entries).filter(|entries| !entries.is_empty()).ok_or_else(|| Unreadable(NO_HEADER.into()))
}

const NO_HEADER: &str = "No row has the headings Source table, Source column, Target table and Target column.";

/// Headings with letter case, spaces and synonyms taken out.
struct Header(Vec<String>);

impl Header {
    fn of(record: &StringRecord) -> Option<Self> {
        let plain = |cell: &str| {
            let letters: String = cell.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
            letters
                .trim_end_matches("name")
                .replace("destination", "target")
                .replace("field", "column")
                .replace("object", "table")
        };
        let header = Self(record.iter().map(plain).collect());
        ["sourcetable", "sourcecolumn", "targettable", "targetcolumn"]
            .iter()
            .all(|name| header.0.iter().any(|own| own == name))
            .then_some(header)
    }

    fn cell<'r>(&self, record: &'r StringRecord, name: &str) -> &'r str {
        self.0.iter().position(|own| own == name).and_then(|position| record.get(position)).unwrap_or_default().trim()
    }
}

/// The header and the rows under it. The delimiter is the one under which there is a header.
fn table(text: &str) -> Option<(Header, impl Iterator<Item = StringRecord>)> {
    b",;\t|".iter().find_map(|&delimiter| {
        let mut records = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes())
            .into_records()
            .flatten();
        Some((records.by_ref().take(PREAMBLE).find_map(|record| Header::of(&record))?, records))
    })
}

pub fn bind(document: &Document, estate: &Estate, out: &mut Fragment) {
    let Some((header, records)) = table(&document.text) else {
        return out.report(INVALID.at(document.place(0..0), NO_HEADER));
    };
    let folder = crate::paths::folder_element(document, out);
    let sheet = out.define(folder, Kind::Script, document.file_name()).at(document.whole()).key;
    for record in records.filter(|record| Header::of(record).is_none()) {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let line = document.text[start..].trim_start_matches('\n');
        let start = document.text.len() - line.len();
        let place = document.place(start..start + line.find('\n').unwrap_or(line.len()));
        let cell = |name: &str| header.cell(&record, name);
        // A target with no source, such as a constant or a key, makes no edge.
        if cell("sourcetable").is_empty() && cell("sourcecolumn").is_empty() {
            continue;
        } else if cell("sourcetable").is_empty() || cell("targettable").is_empty() {
            out.report(INVALID.at(place, "The row does not name both its tables. Fill in merged or empty cells."));
            continue;
        }
        let [(from, source), (to, target)] =
            ["source", "target"].map(|side| end(|part| cell(&format!("{side}{part}")), place, estate, out));
        let (evidence, rule) = (Evidence::new(sheet, place), cell("transformation"));
        out.feeds(from, to, evidence);
        match (source, target) {
            (Some(source), Some(target)) => {
                let is_copy = ["", "direct", "copy", "none", "1:1"].iter().any(|word| same_name(word, rule));
                out.derives(
                    Source::new(source, if is_copy { Role::Identity } else { Role::Transformation }),
                    target,
                    evidence,
                );
            }
            (Some(source), None) if cell("targetcolumn").is_empty() => {
                out.influences(source, Role::Filter, to, evidence)
            }
            _ => {}
        }
    }
}

/// The table or file of one side of a row, and its column.
fn end<'r>(cell: impl Fn(&str) -> &'r str, place: Place, estate: &Estate, out: &mut Fragment) -> (Key, Option<Key>) {
    let (written, column) = (cell("table"), cell("column"));
    let (key, rows) = if written.contains(['/', '\\'])
        || has_ending(written, &["csv", "txt", "xls", "xlsx", "json", "xml", "parquet"])
    {
        let key = estate.catalog.directory().file(written, out).key;
        (key, lineal_model::Rowset::unknown(key))
    } else {
        let mut name = ObjectName::parse(written);
        name.schema = name.schema.or_else(|| Some(Name::bare(cell("schema"))).filter(|schema| !schema.text.is_empty()));
        let connection = Connection::new(Default::default(), Some(cell("server")), Some(cell("database")));
        let table = estate.catalog.table(&connection, &name, place, out);
        (table.key, table.rows)
    };
    let found = Some(column).filter(|column| !column.is_empty()).and_then(|column| rows.required(column, place, out));
    (key, found.and_then(|found| Some(found.sources.first()?.key)))
}
