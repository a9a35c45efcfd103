//! Excel and OpenDocument workbooks, one sheet at a time.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};
use compact_str::{ToCompactString, format_compact};
use jiff::civil::DateTime;

use super::grid::Grid;
use super::{Error, damaged};
use crate::{OwnedValue, Profile, Settings, Value, spelling};

const FORMAT: &str = "a workbook";

type Book = Sheets<BufReader<File>>;

/// The workbook, and the names of its worksheets with the hidden ones last.
fn open(path: &Path) -> Result<(Book, Vec<String>), Error> {
    let by_content = |error| match calamine::open_workbook(path) {
        Ok(book) => Ok(Sheets::Xlsx(book)),
        Err(_) => calamine::open_workbook(path).map(Sheets::Xls).map_err(|_| error),
    };
    let book = calamine::open_workbook_auto(path).or_else(by_content).map_err(damaged(FORMAT))?;
    let mut sheets: Vec<_> = book.sheets_metadata().iter().filter(|it| it.typ == SheetType::WorkSheet).collect();
    sheets.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
    let names = sheets.into_iter().map(|sheet| sheet.name.clone()).collect();
    Ok((book, names))
}

/// Every sheet that has rows. One that cannot be read has no columns, and a warning.
pub fn profile_all(path: &Path, settings: &Settings) -> Result<Vec<Profile>, Error> {
    let (mut book, names) = open(path)?;
    let unread =
        |error| Some(Profile { warnings: vec![format!("The sheet was not read: {error}.")], ..Profile::default() });
    let each = |name: String| {
        let profile = sheet(&mut book, &name, settings).unwrap_or_else(unread)?;
        Some(Profile { sheet: Some(name), ..profile })
    };
    Ok(names.into_iter().filter_map(each).collect())
}

/// The sheet that was asked for, or else the first that holds a table rather than a cover note.
pub fn profile(path: &Path, settings: &Settings) -> Result<Profile, Error> {
    let (mut book, names) = open(path)?;
    let listed = names.join("`, `");

    let is_wanted = |name: &&String| settings.sheet.as_ref().is_none_or(|it| it.to_lowercase() == name.to_lowercase());
    let mut best: Option<Profile> = None;
    for name in names.iter().filter(is_wanted) {
        let Some(profile) = sheet(&mut book, name, settings)? else { continue };
        let is_table = profile.rows > 1 && profile.columns.len() > 1;
        if is_table || best.as_ref().is_none_or(|best| profile.rows > best.rows) {
            best = Some(Profile { sheet: Some(name.clone()), ..profile });
        }
        if is_table {
            break;
        }
    }
    let which = settings.sheet.as_ref().map(|name| format!(" named `{name}`")).unwrap_or_default();
    let mut profile = best.ok_or_else(|| Error::Content(format!("no sheet{which} has rows; it has `{listed}`")))?;
    if names.len() > 1 && settings.sheet.is_none() {
        profile.warnings.push(format!("This is one of the sheets `{listed}`. Name another to profile it."));
    }
    Ok(profile)
}

fn sheet(book: &mut Book, name: &str, settings: &Settings) -> Result<Option<Profile>, Error> {
    let mut grid = Grid::new(None, settings);
    let (mut row, mut line) = (Vec::<OwnedValue>::new(), 0);
    // False once no more cells are wanted.
    let mut put = |(at_row, column): (u32, u32), value: OwnedValue| {
        if at_row != line {
            grid.push(u64::from(line) + 1, row.iter().map(OwnedValue::view))?;
            row.clear();
            if grid.has_enough() {
                return Ok(false);
            }
            line = at_row;
        }
        if !value.is_null() {
            let column = usize::from(u16::try_from(column).map_err(damaged(FORMAT))?);
            row.resize(row.len().max(column + 1), Value::Null);
            row[column] = value;
        }
        Ok::<_, Error>(true)
    };
    if let Sheets::Xlsx(book) = book {
        let mut cells = book.worksheet_cells_reader(name).map_err(damaged(FORMAT))?;
        while let Some(cell) = cells.next_cell().map_err(damaged(FORMAT))? {
            if !put(cell.get_position(), value(&cell.get_value().clone().into()))? {
                break;
            }
        }
    } else {
        let range = book.worksheet_range(name).map_err(damaged(FORMAT))?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            if !put((top + row as u32, left + column as u32), value(data))? {
                break;
            }
        }
    }
    grid.push(u64::from(line) + 1, row.iter().map(OwnedValue::view))?;
    grid.finish()
}

fn value(data: &Data) -> OwnedValue {
    match data {
        Data::Empty => Value::Null,
        Data::Int(number) => Value::Int(*number),
        Data::Float(number) => Value::number(*number),
        Data::Bool(truth) => Value::Bool(*truth),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            Value::text(spelling::tidied(text).as_deref().unwrap_or(text)).owned()
        }
        Data::Error(error) => Value::Text(error.to_compact_string()),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as i64;
            let (sign, seconds) = (if seconds < 0 { "-" } else { "" }, seconds.unsigned_abs());
            Value::Text(format_compact!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60))
        }
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(|part| part as i8);
            DateTime::new(year as i16, month, day, hour, minute, second, i32::from(milli) * 1_000_000)
                .map_or(Value::number(time.as_f64()), Value::time)
        }
    }
}
