//! A sheet as a spreadsheet saves it.

use lineal_model::same_name;

use super::unprotected;

pub struct Table {
    pub header: Vec<String>,
    /// Each with its number as the spreadsheet shows it. Blank ones are left out.
    rows: Vec<(usize, Vec<String>)>,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub number: usize,
    header: &'a [String],
    cells: &'a [String],
}

impl Table {
    /// Where a comma is the decimal mark, Excel separates cells with semicolons. The header shows which is used.
    pub fn parse(text: &str) -> Result<Table, csv::Error> {
        let text = text.trim_start_matches('\u{feff}');
        let delimiter = text.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
        let mut rows = Vec::new();
        for (number, record) in (1..).zip(reader.into_records()) {
            let cells: Vec<String> = record?.iter().map(|cell| unprotected(cell).trim().to_owned()).collect();
            if cells.iter().any(|cell| !cell.is_empty()) {
                rows.push((number, cells));
            }
        }
        let header = if rows.is_empty() { Vec::new() } else { rows.remove(0).1 };
        Ok(Table { header, rows })
    }

    pub fn has(&self, column: &str) -> bool {
        self.header.iter().any(|own| same_name(own, column))
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows.iter().map(|(number, cells)| Row { number: *number, header: &self.header, cells })
    }
}

impl<'a> Row<'a> {
    /// `None` if the cell is blank, or the sheet has no such column.
    pub fn get(&self, column: &str) -> Option<&'a str> {
        let at = self.header.iter().position(|own| same_name(own, column))?;
        self.cells.get(at).map(String::as_str).filter(|cell| !cell.is_empty())
    }

    /// The names in a cell, which semicolons or new lines separate.
    pub fn list(&self, column: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.get(column).unwrap_or_default().split([';', '\n']).map(str::trim).filter(|name| !name.is_empty())
    }

    /// Whether it has a value that no column names, which a comma outside quotes often causes.
    pub fn overflows(&self) -> bool {
        let unnamed = |at: usize| self.header.get(at).is_none_or(String::is_empty);
        self.cells.iter().enumerate().any(|(at, cell)| !cell.is_empty() && unnamed(at))
    }
}
