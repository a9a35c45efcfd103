//! Printing. Answers go to standard output and remarks to standard error, and users' text stays text in both.

use std::borrow::Cow;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::process::ExitCode;

use serde::Serialize;
use serde_json::Value;

/// What `--format` takes.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Style {
    #[value(alias = "tree")]
    Text,
    Json,
    Csv,
    /// Only for `diff`
    Markdown,
    /// Only for `diff`
    Sarif,
}

/// The styles that every command has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Csv,
}

impl Style {
    pub fn format(self) -> Option<Format> {
        match self {
            Style::Text => Some(Format::Text),
            Style::Json => Some(Format::Json),
            Style::Csv => Some(Format::Csv),
            Style::Markdown | Style::Sarif => None,
        }
    }
}

/// The header of every list of edges.
pub const EDGE_COLUMNS: [&str; 9] = ["from", "from_kind", "to", "to_kind", "type", "role", "via", "file", "line"];

/// Writes to standard output through a buffer.
pub fn print(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out)?;
    out.flush()
}

/// Prints lines as an answer.
pub fn text(text: &str) -> io::Result<()> {
    print(|out| text.lines().try_for_each(|line| writeln!(out, "{}", plain(line))))
}

/// Prints a remark that is not part of the answer.
pub fn note(text: &str) {
    let _ = text.lines().try_for_each(|line| writeln!(io::stderr(), "{}", plain(line)));
}

pub fn json(value: &impl Serialize) -> io::Result<()> {
    print(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

pub fn csv<'h, Row>(header: impl IntoIterator<Item = &'h str>, rows: impl Iterator<Item = Row>) -> io::Result<()>
where
    Row: AsRef<[String]>,
{
    // The writer wraps I/O errors, which would hide a closed pipe.
    let unwrap = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    print(|out| {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(header.into_iter().map(|name| cell(name).into_owned())).map_err(unwrap)?;
        for row in rows {
            writer.write_record(row.as_ref().iter().map(|value| cell(value).into_owned())).map_err(unwrap)?;
        }
        writer.flush()
    })
}

/// Prints rows as CSV, as a JSON list of objects, or in aligned columns.
pub fn table<'h, Row: AsRef<[String]>>(
    format: Format,
    header: impl IntoIterator<Item = &'h str>,
    rows: impl Iterator<Item = Row>,
) -> io::Result<()> {
    let header: Vec<&str> = header.into_iter().collect();
    match format {
        Format::Csv => csv(header, rows),
        Format::Json => {
            let object = |row: Row| header.iter().copied().zip(row.as_ref().iter().map(String::as_str)).collect();
            json(&rows.map(object).collect::<Vec<Value>>())
        }
        Format::Text => {
            let mut lines = vec![header.iter().map(|name| plain(name).into_owned()).collect::<Vec<_>>()];
            lines.extend(rows.map(|row| row.as_ref().iter().map(|value| plain(value).into_owned()).collect()));
            if lines.len() == 1 { Ok(()) } else { print(|out| align(&lines, out)) }
        }
    }
}

/// Prints what the API answered: an object or a list of them under these columns, or whether something was done.
pub fn records(format: Format, columns: &[&str], answer: &Value) -> io::Result<ExitCode> {
    let row = |record: &Value| columns.iter().map(|column| shown(&record[column])).collect::<Vec<_>>();
    match answer {
        _ if format == Format::Json => json(answer)?,
        Value::Bool(done) => note(if *done { "Done." } else { "There was no such thing." }),
        Value::Array(records) => table(format, columns.iter().copied(), records.iter().map(row))?,
        record => table(format, columns.iter().copied(), [row(record)].into_iter())?,
    }
    Ok(ExitCode::from(u8::from(*answer == false)))
}

/// The items of a list that the API answered.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A value as one cell shows it.
pub fn shown(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            items.iter().map(shown).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}

fn align(lines: &[Vec<String>], out: &mut impl Write) -> io::Result<()> {
    /// One long value pushes its own line out, not every line.
    const WIDEST: usize = 80;
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0).min(WIDEST);
    let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
    lines.iter().try_for_each(|line| {
        let cells: Vec<String> = line.iter().zip(&widths).map(|(value, &width)| format!("{value:width$}")).collect();
        writeln!(out, "{}", cells.join("  ").trim_end())
    })
}

/// A value that a spreadsheet will not take for a formula.
fn cell(value: &str) -> Cow<'_, str> {
    let is_number = value.starts_with('-') && value.parse::<serde_json::Number>().is_ok();
    if is_number { value.into() } else { lineal_gateway::spreadsheet_cell(value) }
}

/// A value that a terminal will not take for a command or a new line.
pub fn plain(value: &str) -> Cow<'_, str> {
    if !value.contains(char::is_control) {
        return value.into();
    }
    value
        .chars()
        .map(|letter| if letter.is_control() { letter.escape_default().collect() } else { String::from(letter) })
        .collect()
}
