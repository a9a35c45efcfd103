//! CSV, JSON and a page to print.

use std::borrow::Cow;
use std::io::{self, Write};

use super::sheets::{Cell, Sheet};
use super::{Buffer, Format};

/// A value that a spreadsheet will not take for a formula.
pub fn spreadsheet_cell(value: &str) -> Cow<'_, str> {
    let risky = value.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n']);
    if risky { format!("'{value}").into() } else { value.into() }
}

/// Text for XML or HTML. A character that XML cannot hold becomes U+FFFD.
pub(super) fn markup(text: &str) -> String {
    let forbidden =
        |letter: char| matches!(letter, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text).replace(forbidden, "\u{fffd}")
}

pub(super) struct Csv(csv::Writer<Buffer>);

impl Csv {
    pub fn new(mut out: Buffer) -> io::Result<Self> {
        // Without the mark, Excel reads UTF-8 in the system's code page.
        out.write_all("\u{feff}".as_bytes())?;
        Ok(Self(csv::Writer::from_writer(out)))
    }
}

impl Format for Csv {
    fn sheet(&mut self, sheet: &'static Sheet) -> io::Result<()> {
        Ok(self.0.write_record(sheet.columns())?)
    }

    fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        for cell in cells {
            match cell {
                Cell::Text(text) => self.0.write_field(&*spreadsheet_cell(text))?,
                other => self.0.write_field(other.to_string())?,
            }
        }
        Ok(self.0.write_record(None::<&str>)?)
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.0.flush()
    }
}

/// An object with a list of objects for each sheet.
pub(super) struct Json {
    out: io::BufWriter<Buffer>,
    sheet: Option<&'static Sheet>,
    separator: &'static str,
}

impl Json {
    pub fn new(out: Buffer) -> Self {
        Self { out: io::BufWriter::new(out), sheet: None, separator: "" }
    }
}

impl Format for Json {
    fn sheet(&mut self, sheet: &'static Sheet) -> io::Result<()> {
        self.separator = "";
        write!(self.out, "{}\"{}\":[", if self.sheet.replace(sheet).is_some() { "]," } else { "{" }, sheet.name)
    }

    fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        writeln!(self.out, "{}", std::mem::replace(&mut self.separator, ","))?;
        let fields = self.sheet.into_iter().flat_map(Sheet::columns).zip(cells);
        Ok(serde::Serializer::collect_map(&mut serde_json::Serializer::new(&mut self.out), fields)?)
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.out.write_all(b"]}\n")?;
        self.out.flush()
    }
}

/// Each cell on a line of its own, as it is.
pub(super) struct Lines(pub Buffer);

impl Format for Lines {
    fn sheet(&mut self, _: &'static Sheet) -> io::Result<()> {
        Ok(())
    }

    fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        cells.iter().try_for_each(|cell| writeln!(self.0, "{cell}"))
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        Ok(())
    }
}

const STYLE: &str = "body{font:13px system-ui,sans-serif;margin:2em}table{border-collapse:collapse;width:100%}\
    h2,th{text-transform:capitalize}th,td{border-bottom:1px solid #ccc;padding:.25em .6em;text-align:left;vertical-align:top}\
    td{overflow-wrap:anywhere}tr{break-inside:avoid}@page{size:landscape}";

/// A table for each sheet, without the columns that are for programs.
pub(super) struct Html {
    out: Buffer,
    shown: Vec<bool>,
}

impl Html {
    pub fn new(mut out: Buffer, title: &str) -> io::Result<Self> {
        let title = markup(title);
        writeln!(out, "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><title>{title}</title>")?;
        writeln!(out, "<style>{STYLE}</style><h1>{title}</h1>")?;
        Ok(Self { out, shown: Vec::new() })
    }

    fn close(&mut self) -> io::Result<()> {
        if self.shown.is_empty() { Ok(()) } else { writeln!(self.out, "</tbody></table>") }
    }
}

impl Format for Html {
    fn sheet(&mut self, sheet: &'static Sheet) -> io::Result<()> {
        self.close()?;
        let shown = |name: &str| !name.ends_with("_id") && !["id", "name", "level"].contains(&name);
        self.shown = sheet.columns().map(shown).collect();
        let heads: String = sheet.columns().filter(|name| shown(name)).map(|name| format!("<th>{name}</th>")).collect();
        let top = format!("<h2>{}</h2><table><thead><tr>{heads}</tr></thead><tbody>", sheet.name);
        writeln!(self.out, "{}", top.replace('_', " "))
    }

    fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        let text = |cell: &Cell| match cell {
            Cell::Flag(flag) => if *flag { "yes" } else { "" }.into(),
            other => markup(&other.to_string()),
        };
        let shown = cells.iter().zip(&self.shown).filter(|(_, shown)| **shown);
        writeln!(self.out, "<tr>{}</tr>", shown.map(|(cell, _)| format!("<td>{}</td>", text(cell))).collect::<String>())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.close()?;
        writeln!(self.out, "</html>")
    }
}
