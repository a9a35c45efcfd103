//! Finding the table in rows that people laid out: a title above it, rules and empty rows in it, a total below it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Error;
use crate::profile::batch::Batch;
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
    /// From when the header is known.
    table: Option<(Profiler, Body)>,
    warnings: Vec<String>,
}

/// A run of rows below the header. Runs are filled side by side, and then joined in their order.
pub struct Body {
    /// As wide as the table; nulls where it has no names.
    header: Arc<Row>,
    is_sheet: bool,
    batch: Batch,
    /// A row that is a total if no other follows.
    total: Option<(u64, Row)>,
    /// How many rows have another width than the header, and the first one's line.
    ragged: Option<(u64, u64)>,
    /// The line and the width of the first row that has more values than the table has columns.
    overflow: Option<(u64, usize)>,
}

/// A rule, or the mark that DOS put at the end of a file, holds as little as an empty cell.
#[inline]
fn is_filler(cell: Value<&str>) -> bool {
    let is_rule =
        |text: &str| text.len() >= 3 && text.bytes().all(|it| matches!(it, b'-' | b'=' | b'_' | b'+' | b'`' | b' '));
    cell.is_null() || matches!(cell, Value::Text(text) if is_rule(text) || text == "\x1a")
}

fn is_total(cell: Value<&str>) -> bool {
    let is_word = |text: &str| TOTALS.iter().any(|word| word.eq_ignore_ascii_case(text.trim_end_matches(':')));
    matches!(cell, Value::Text(text) if matches!(text.as_bytes()[0] | 32, b'g' | b's' | b't') && is_word(text))
}

impl Body {
    fn new(header: Arc<Row>, is_sheet: bool) -> Self {
        Self { batch: Batch::new(header.len()), header, is_sheet, total: None, ragged: None, overflow: None }
    }

    #[inline]
    pub fn push<'c>(&mut self, line: u64, cells: impl ExactSizeIterator<Item = Value<&'c str>> + Clone) {
        let Some(first) = cells.clone().find(|&cell| !is_filler(cell)) else { return };
        self.keep_total();
        let (width, expected) = (cells.len(), self.header.len());
        let overflows = width > expected && cells.clone().skip(expected).any(|cell| !cell.is_null());
        if overflows && !self.is_sheet {
            self.overflow.get_or_insert((line, width));
        } else if overflows || (!self.is_sheet && width < expected && width < span(&self.header)) {
            self.ragged.get_or_insert((0, line)).0 += 1;
        }
        if expected > 1 && is_total(first) {
            self.total = Some((line, cells.map(Value::owned).collect()));
        } else if expected == 1 || !repeats(&self.header, cells.clone()) {
            self.batch.push(cells);
        }
    }

    /// Another row follows, so what looked like a total is data.
    #[inline]
    fn keep_total(&mut self) {
        if let Some((_, row)) = self.total.take() {
            self.batch.push(row.iter().map(OwnedValue::view));
        }
    }

    fn hand_over(&mut self, profiler: &mut Profiler) -> Result<(), Error> {
        let expected = self.header.len();
        if let Some((line, width)) = self.overflow {
            return Err(Error::Content(format!(
                "line {line} has {width} values, but the table has {expected} columns. \
                 Put quotes around values that hold the delimiter, or set the delimiter or the header row"
            )));
        }
        if self.batch.rows > 0 {
            profiler.push_batch(std::mem::replace(&mut self.batch, Batch::new(expected)));
        }
        Ok(())
    }
}

impl<'a> Grid<'a> {
    pub fn new(delimiter: Option<u8>, settings: &'a Settings) -> Self {
        Self { settings, delimiter, head: Vec::new(), table: None, warnings: Vec::new() }
    }

    pub fn push<'c, Cells>(&mut self, line: u64, cells: Cells) -> Result<(), Error>
    where
        Cells: ExactSizeIterator<Item = Value<&'c str>> + Clone,
    {
        let width = cells.len();
        if let Some((profiler, body)) = &mut self.table {
            body.push(line, cells);
            let is_due = body.batch.is_full() || Some(body.batch.rows) == self.settings.first_rows;
            return if is_due { body.hand_over(profiler) } else { Ok(()) };
        }
        if cells.clone().all(is_filler) {
            return Ok(());
        }
        if width > MOST_COLUMNS {
            return Err(Error::Content(format!("line {line} has {width} columns, and the limit is {MOST_COLUMNS}")));
        }
        self.head.push((line, cells.map(Value::owned).collect()));
        let is_full = self.head.len() >= HEAD_ROWS || self.head.len() * width >= HEAD_CELLS;
        if is_full { self.start() } else { Ok(()) }
    }

    pub fn has_enough(&self) -> bool {
        self.table.as_ref().map_or_else(|| self.settings.cancel.is_cancelled(), |(profiler, _)| profiler.has_enough())
    }

    /// An empty run for another thread to fill, once the header is known.
    pub fn body(&self) -> Option<Body> {
        self.table.as_ref().map(|(_, body)| Body::new(body.header.clone(), body.is_sheet))
    }

    /// Adds a run from [`Self::body`], whose line 0 is the line `first` of the file.
    pub fn join(&mut self, mut next: Body, first: u64) -> Result<(), Error> {
        let Some((profiler, body)) = &mut self.table else { return Ok(()) };
        if next.batch.rows > 0 || next.total.is_some() {
            body.keep_total();
            body.total = next.total.take().map(|(line, row)| (first + line, row));
        }
        if let Some((rows, line)) = next.ragged {
            body.ragged.get_or_insert((0, first + line)).0 += rows;
        }
        next.overflow = next.overflow.map(|(line, width)| (first + line, width));
        body.hand_over(profiler)?;
        next.hand_over(profiler)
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
        let mut header = if has_header { rows[start].clone() } else { Row::new() };
        if !has_header && self.settings.header_row.is_none() {
            self.warnings.push("The first row looks like data, so the columns are numbered.".into());
        }
        let widest = rows[start..].iter().map(|row| span(row)).max().unwrap_or(0);
        header.resize(if self.delimiter.is_some() { rows[start].len() } else { widest }, Value::Null);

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
        let profiler = Profiler::with_habits(names(&header), self.settings, habits);
        self.table = Some((profiler, Body::new(header.into(), self.delimiter.is_none())));
        body.iter().try_for_each(|(line, row)| self.push(*line, row.iter().map(OwnedValue::view)))
    }

    /// `None` if no row held anything.
    pub fn finish(mut self) -> Result<Option<Profile>, Error> {
        if !self.head.is_empty() {
            self.start()?;
        }
        let Some((mut profiler, mut body)) = self.table else { return Ok(None) };
        body.hand_over(&mut profiler)?;
        let (mut profile, mut header) = (profiler.finish(), body.header.iter());
        profile
            .columns
            .retain(|it| header.next().is_some_and(|name| !name.is_null()) || it.data_type != DataType::Empty);
        if let Some((line, _)) = body.total {
            self.warnings.push(format!("The last row, on line {line}, was left out as a total."));
        }
        if let Some((rows, line)) = body.ragged {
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
