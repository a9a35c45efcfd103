//! Finding the table in rows that people laid out: a title above it, rules and empty rows in it, a total below it.

use rustc_hash::FxHashMap;

use super::Error;
use crate::profile::reading::Habits;
use crate::{DataType, DateOrder, Decimal, OwnedValue, Profile, Profiler, Settings, Value, spelling};

/// The header and the spelling are looked for in this many rows, or cells if those are reached first.
const HEAD_ROWS: usize = 200;
const HEAD_CELLS: usize = 200_000;
const MOST_COLUMNS: usize = 16_384;
const TOTALS: [&str; 8] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"];

type Row = Vec<OwnedValue>;

pub struct Grid<'a> {
    settings: &'a Settings,
    /// `None` for a sheet.
    delimiter: Option<u8>,
    head: Vec<(u64, Row)>,
    profiler: Option<Profiler>,
    /// As wide as the table; nulls where it has no names.
    header: Row,
    /// A row that is a total if no other follows.
    total: Option<(u64, Row)>,
    /// How many rows have another width than the header, and the first one's line.
    ragged: Option<(u64, u64)>,
    warnings: Vec<String>,
}

impl<'a> Grid<'a> {
    pub fn new(delimiter: Option<u8>, settings: &'a Settings) -> Self {
        let (head, header, warnings) = Default::default();
        Self { settings, delimiter, head, profiler: None, header, total: None, ragged: None, warnings }
    }

    pub fn push<'c, Cells>(&mut self, line: u64, cells: Cells) -> Result<(), Error>
    where
        Cells: ExactSizeIterator<Item = Value<&'c str>> + Clone,
    {
        let is_rule = |text: &str| text.len() >= 3 && text.bytes().all(|byte| b"-=_+` ".contains(&byte));
        let is_filler = |cell: &Value<&str>| cell.is_null() || matches!(cell, Value::Text(text) if is_rule(text));
        let Some(first) = cells.clone().find(|cell| !is_filler(cell)) else { return Ok(()) };
        let width = cells.len();
        if width > MOST_COLUMNS {
            return Err(Error::Content(format!("line {line} has {width} columns, and the limit is {MOST_COLUMNS}")));
        }
        let Some(profiler) = &mut self.profiler else {
            self.head.push((line, cells.map(Value::owned).collect()));
            let is_full = self.head.len() >= HEAD_ROWS || self.head.len() * width >= HEAD_CELLS;
            return if is_full { self.start() } else { Ok(()) };
        };
        if let Some((_, row)) = self.total.take() {
            profiler.push(row.iter().map(OwnedValue::view));
        }
        let expected = self.header.len();
        let overflows = width > expected && cells.clone().skip(expected).any(|cell| !cell.is_null());
        if overflows && self.delimiter.is_some() {
            return Err(Error::Content(format!(
                "line {line} has {width} values, but the table has {expected} columns. \
                 Put quotes around values that hold the delimiter, or set the delimiter or the header row"
            )));
        }
        if overflows || (self.delimiter.is_some() && width < expected && width < span(&self.header)) {
            self.ragged.get_or_insert((0, line)).0 += 1;
        }
        let is_total = |text: &str| TOTALS.iter().any(|word| word.eq_ignore_ascii_case(text.trim_end_matches(':')));
        if expected > 1 && matches!(first, Value::Text(text) if is_total(text)) {
            self.total = Some((line, cells.map(Value::owned).collect()));
        } else if expected == 1 || !repeats(&self.header, cells.clone()) {
            profiler.push(cells);
        }
        Ok(())
    }

    /// Chooses the header from the first rows, then sends those below it on.
    fn start(&mut self) -> Result<(), Error> {
        let head = std::mem::take(&mut self.head);
        let rows: Vec<&Row> = head.iter().map(|(_, row)| row).collect();
        let (start, has_header) = match self.settings.header_row {
            Some(row) if row > rows.len() => {
                return Err(Error::Content(format!("the header must be in the first {} rows", rows.len())));
            }
            Some(row) => (row.saturating_sub(1), row > 0),
            None => find_header(&rows),
        };
        if start > 0 && self.settings.header_row.is_none() {
            self.warnings.push(format!("{start} row(s) above the table were left out as a title."));
        }
        if has_header {
            self.header = rows[start].clone();
        } else if self.settings.header_row.is_none() {
            self.warnings.push("The first row looks like data, so the columns are numbered.".into());
        }
        let widest = rows[start..].iter().map(|row| span(row)).max().unwrap_or(0);
        self.header.resize(if self.delimiter.is_some() { rows[start].len() } else { widest }, Value::Null);

        let mut body = &head[start + usize::from(has_header)..];
        if let [(line, first), (_, second), ..] = body
            && has_header
            && is_caption(first, second)
        {
            self.warnings.push(format!("Line {line} has words above numbers, and was left out as part of the header."));
            body = &body[1..];
        }
        let cells = body.iter().flat_map(|(_, row)| row).map(OwnedValue::view);
        let habits = Habits::learn(cells, self.delimiter, self.settings);
        self.profiler = Some(Profiler::with_habits(names(&self.header), self.settings, habits));
        body.iter().try_for_each(|(line, row)| self.push(*line, row.iter().map(OwnedValue::view)))
    }

    /// `None` if no row held anything.
    pub fn finish(mut self) -> Result<Option<Profile>, Error> {
        if !self.head.is_empty() {
            self.start()?;
        }
        let Some(mut profile) = self.profiler.map(Profiler::finish) else { return Ok(None) };
        let mut header = self.header.iter();
        profile
            .columns
            .retain(|it| header.next().is_some_and(|name| !name.is_null()) || it.data_type != DataType::Empty);
        if let Some((line, _)) = self.total {
            self.warnings.push(format!("The last row, on line {line}, was left out as a total."));
        }
        if let Some((rows, line)) = self.ragged {
            let fault = match self.delimiter {
                Some(_) => "end early; their missing values count as nulls",
                None => "have cells to the right of the table, which were left out",
            };
            self.warnings.push(format!("{rows} row(s), the first on line {line}, {fault}."));
        }
        profile.warnings.splice(..0, self.warnings);
        Ok(Some(profile))
    }
}

/// Files that were joined end to end have their header several times.
fn repeats<'a>(header: &Row, mut cells: impl Iterator<Item = Value<&'a str>>) -> bool {
    header.iter().all(|name| cells.next().unwrap_or(Value::Null) == name.view())
}

/// How far a row's values reach.
fn span(row: &Row) -> usize {
    row.iter().rposition(|cell| !cell.is_null()).map_or(0, |last| last + 1)
}

/// The commonest of some widths, and how often it occurs. A tie goes to the larger.
pub fn usual(widths: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = FxHashMap::default();
    widths.for_each(|width| *counts.entry(width).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).unwrap_or_default()
}

/// Where the table starts, and whether that row holds names.
fn find_header(rows: &[&Row]) -> (usize, bool) {
    let filled = |row: &Row| row.iter().filter(|cell| !cell.is_null()).count();
    let fullest = rows.iter().map(|row| filled(row)).max().unwrap_or(0);
    let width = usual(rows.iter().map(|row| span(row)).filter(|&span| span * 2 > fullest)).0;
    let is_label = |row: &Row| matches!(row.first(), Some(Value::Text(text)) if text.ends_with(':')) && filled(row) < 3;
    let is_broad = |row: &Row| filled(row) * 2 > fullest && !is_label(row);
    let holds_names = |index: usize| {
        let below = |column| rows.get(index + 1).and_then(|row| row.get(column)).map(shape);
        rows[index].iter().enumerate().all(|(column, cell)| match shape(cell) {
            Shape::Word => true,
            Shape::Datum => false,
            // Years and dates head the columns of a cross table.
            period => below(column) != Some(period),
        })
    };
    // A first row as long as the rest that has only its first names, or only its last, is still the header.
    let start = rows.iter().position(|row| span(row) >= width && is_broad(row)).unwrap_or(0);
    match start.checked_sub(1) {
        Some(above) if !holds_names(start) && holds_names(above) && filled(rows[above]) > 1 => (above, true),
        _ => (start, holds_names(start)),
    }
}

/// Whether a row holds units or more names: it has no data, and words where the next row has numbers or dates.
fn is_caption(row: &Row, next: &Row) -> bool {
    let above_data = || row.iter().zip(next).filter(|(_, below)| shape(below) != Shape::Word).map(|(cell, _)| cell);
    row.iter().all(|cell| shape(cell) == Shape::Word)
        && above_data().count() > 1
        && above_data().any(|cell| matches!(cell, Value::Text(text) if !spelling::is_missing(text)))
}

#[derive(PartialEq)]
enum Shape {
    Word,
    Year,
    Date,
    Datum,
}

fn shape(cell: &OwnedValue) -> Shape {
    let read = match cell {
        Value::Text(text) if crate::classify::is_personal(text) => return Shape::Datum,
        Value::Text(text) => (spelling::number(text, Decimal::Point).or(spelling::number(text, Decimal::Comma)))
            .or(spelling::time(text, DateOrder::Dmy).or(spelling::time(text, DateOrder::Mdy))),
        other => Some(other.view()),
    };
    match read {
        None | Some(Value::Null) => Shape::Word,
        Some(Value::Int(1900..=2100)) => Shape::Year,
        Some(Value::Time(_)) => Shape::Date,
        Some(_) => Shape::Datum,
    }
}

/// A name for each column, no two alike.
fn names(header: &Row) -> Vec<String> {
    let mut seen = FxHashMap::default();
    let name = |(index, cell): (usize, &OwnedValue)| {
        let mut name = if cell.is_null() { format!("column{}", index + 1) } else { cell.to_string() };
        while let Some(uses) = seen.get_mut(&name) {
            *uses += 1;
            name = format!("{name}_{uses}");
        }
        seen.insert(name.clone(), 1);
        name
    };
    header.iter().enumerate().map(name).collect()
}
