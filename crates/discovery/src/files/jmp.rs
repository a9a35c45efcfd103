//! JMP data tables, one column after the other.
//!
//! SAS does not publish the layout; it is known from the open-source reader JMPReader.jl. A file starts with a small
//! table that warns old versions of JMP away, then has the real table's size, its scripts and properties, a directory
//! of its columns, and the columns.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::bufread::GzDecoder;
use memchr::memmem;

use super::binary::{Input, invalid};
use super::{Error, unreadable};
use crate::{OwnedValue, Profile, Profiler, Settings, Value};

/// Days from 1904, where JMP begins, to 1970.
const DAYS_FROM_1904: i64 = 24_107;
/// The directory of columns is looked for in this many bytes.
const LONGEST_HEAD: u64 = 256 << 20;
const LONGEST_TEXT: u64 = 16 << 20;

#[derive(Clone, Copy)]
enum Kind {
    Number,
    Time,
    /// A time of which only the day is shown.
    Day,
    /// With its width in bytes.
    Integer(u8),
    FixedText(u8),
    Text,
    /// Row states and expressions.
    Other,
}

struct Column {
    name: String,
    kind: Kind,
    is_compressed: bool,
    /// Where its properties start, and where its values end.
    start: u64,
    end: u64,
}

pub fn profile(path: &Path, settings: &Settings) -> Result<Profile, Error> {
    read(BufReader::new(File::open(path)?), settings).map_err(unreadable("a JMP table"))
}

fn read(mut file: BufReader<File>, settings: &Settings) -> io::Result<Profile> {
    let (rows, mut offsets) = directory(&mut file)?;
    offsets.push(file.seek(SeekFrom::End(0))?);
    let columns = offsets.windows(2).map(|it| column(&mut file, it[0], it[1])).collect::<io::Result<Vec<_>>>()?;

    let mut profiler = Profiler::new(columns.iter().map(|column| column.name.clone()).collect(), settings);
    let (wanted, mut warnings) = (settings.first_rows.map_or(rows, |first| first.min(rows)), Vec::new());
    for (index, column) in columns.iter().enumerate() {
        if let Kind::Other = column.kind {
            warnings.push(format!("Column `{}` holds row states or expressions, which count as nulls.", column.name));
            continue;
        }
        let (mut input, length) = open(&mut file, column, rows)?;
        let mut texts = if let Kind::Text = column.kind { Some(Texts::new(&mut input, length, rows)?) } else { None };
        for _ in (0..wanted).take_while(|row| row % 4096 != 0 || !settings.cancel.is_cancelled()) {
            let value = match (column.kind, &mut texts) {
                (_, Some(texts)) => texts.next(&mut input)?,
                (Kind::FixedText(width), _) => text(&input.bytes(width.into())?),
                // The lowest number but one stands for a missing value.
                (Kind::Integer(width), _) => match input.signed(width)? {
                    number if number == 1 - (1 << (8 * width - 1)) => Value::Null,
                    number => Value::Int(number),
                },
                (Kind::Day, _) => Value::seconds((input.float()? / 86_400.0).floor() * 86_400.0, DAYS_FROM_1904),
                (Kind::Time, _) => Value::seconds(input.float()?, DAYS_FROM_1904),
                _ => Value::number(input.float()?),
            };
            profiler.push_cell(index, value.view());
        }
    }
    profiler.add_rows(wanted);
    let mut profile = profiler.finish();
    profile.warnings.extend(warnings);
    Ok(profile)
}

/// The number of rows, and where each column starts.
fn directory(file: &mut impl Read) -> io::Result<(u64, Vec<u64>)> {
    let mut head = Vec::new();
    while (head.len() as u64) < LONGEST_HEAD && file.take(head.len().max(1 << 16) as u64).read_to_end(&mut head)? > 0 {
        if let Some(found) = find_directory(&head) {
            return Ok(found);
        }
    }
    Err(invalid("its list of columns was not found; it may be from an old version, so save it again"))
}

/// What lies between the table's size and its directory is only partly understood. But the directory proves itself:
/// it repeats the number of columns, and its first entry points just past its end.
fn find_directory(head: &[u8]) -> Option<(u64, Vec<u64>)> {
    const TIME_OF_SAVING: [u8; 6] = [7, 0, 8, 0, 0, 0];
    let size = memmem::find(head, &TIME_OF_SAVING)?.checked_sub(32)?;
    let mut input = Input::little_endian(&head[size..]);
    let (rows, columns) = (input.unsigned(8).ok()?, input.unsigned(4).ok()?);
    let count = (columns as u32).to_le_bytes();
    (size..head.len()).filter(|&at| head[at..].starts_with(&count)).find_map(|at| {
        let mut input = Input::little_endian(&head[at + 4..]);
        let first = input.unsigned(8).ok().filter(|&first| first == at as u64 + 4 + 8 * columns)?;
        let others = (1..columns).map(|_| input.unsigned(8).ok());
        Some((rows, [Some(first)].into_iter().chain(others).collect::<Option<_>>()?))
    })
}

fn column(file: &mut BufReader<File>, offset: u64, end: u64) -> io::Result<Column> {
    file.seek(SeekFrom::Start(offset))?;
    let mut input = Input::little_endian(file.take(end.saturating_sub(offset)));
    let name = input.counted(2)?;
    // Formats from 0x65 to 0x8B are those of time, and some of these show only a duration or a time of day.
    let is_date = |format| matches!(format, 0x65..=0x8B) && !matches!(format, 0x6B..=0x6D | 0x79 | 0x82..=0x85);
    let is_day = |format| matches!(format, 0x65..=0x67 | 0x6E..=0x72 | 0x75 | 0x76 | 0x7A | 0x7F | 0x88 | 0x8B);
    let description: [u8; 12] = input.array()?;
    let kind = match description {
        [1 | 10, _, _, _, _, width @ (1 | 2 | 4), ..] | [0xFF | 0xFE | 0xFC, _, _, _, width @ (1 | 2 | 4), ..] => {
            Kind::Integer(width)
        }
        [1 | 10, _, _, shown, _, 8, ..] if is_day(shown) => Kind::Day,
        [1 | 10, _, _, shown, entered, 8, ..] if is_date(shown) || is_date(entered) => Kind::Time,
        [1 | 10, _, _, _, _, 8, ..] => Kind::Number,
        [2 | 9, 1 | 2, _, 0, 0, ..] => Kind::Text,
        [2 | 9, 1 | 2, _, 0, width, ..] => Kind::FixedText(width),
        _ => Kind::Other,
    };
    // A column of numbers has a second format, and so one more byte.
    input.skip(matches!(description[0], 1 | 10).into())?;
    let (start, is_compressed) = (end - input.source.limit(), matches!(description[0], 9 | 10));
    Ok(Column { name: String::from_utf8_lossy(&name).into(), kind, is_compressed, start, end })
}

type Values<'a> = Input<Box<dyn BufRead + 'a>>;

/// A column's values, and how many bytes they are.
fn open<'a>(file: &'a mut BufReader<File>, column: &Column, rows: u64) -> io::Result<(Values<'a>, u64)> {
    file.seek(SeekFrom::Start(column.start))?;
    let mut input = Input::little_endian(file.take(column.end - column.start));
    // Properties such as a formula, and then those of the display.
    input.counted(8)?;
    input.skip(2)?;
    input.counted(4)?;
    let (source, length): (Box<dyn BufRead>, _) = if column.is_compressed {
        let mut last = 0;
        while last != 0xCAFE_BEEF {
            last = last >> 8 | input.unsigned(1)? << 24;
        }
        let (packed, length) = (input.unsigned(8)?, input.unsigned(8)?);
        (Box::new(BufReader::new(GzDecoder::new(input.source.take(packed)))), length)
    } else {
        let length = input.source.limit();
        (Box::new(input.source), length)
    };
    let mut values = Input::little_endian(source);
    let width = match column.kind {
        Kind::Text | Kind::Other => return Ok((values, length)),
        Kind::Integer(width) | Kind::FixedText(width) => width,
        Kind::Number | Kind::Time | Kind::Day => 8,
    };
    // Values of one width fill the end of the column.
    let before = length.checked_sub(rows.saturating_mul(width.into()));
    values.skip(before.ok_or_else(|| invalid(format!("column `{}` is too short", column.name)))?)?;
    Ok((values, length))
}

/// Texts of any length. There is a number for each row: its text's length, or its place in a list of distinct texts.
struct Texts {
    numbers: Input<io::Cursor<Vec<u8>>>,
    width: u8,
    distinct: Option<Vec<OwnedValue>>,
}

impl Texts {
    fn new(input: &mut Values, length: u64, rows: u64) -> io::Result<Self> {
        // Only the listed form counts this number's own bytes.
        let is_listed = input.unsigned(8)? == length;
        input.skip(if is_listed { 17 } else { 0 })?;
        let [width] = input.array()?;
        input.skip(if is_listed { 0 } else { 4 })?;
        let numbers = Input::little_endian(io::Cursor::new(input.bytes(rows.saturating_mul(width.into()))?));
        let mut distinct = is_listed.then(|| vec![Value::Null]);
        if let Some(distinct) = &mut distinct {
            let [width] = input.array()?;
            while distinct.len() as u64 <= rows.max(1 << 20) && !input.source.fill_buf()?.is_empty() {
                let length = input.unsigned(width)?;
                distinct.push(long_text(input, length)?);
            }
        }
        Ok(Self { numbers, width, distinct })
    }

    fn next(&mut self, input: &mut Values) -> io::Result<OwnedValue> {
        let number = self.numbers.unsigned(self.width)?;
        match &self.distinct {
            Some(distinct) => {
                distinct.get(number as usize).cloned().ok_or_else(|| invalid("a text is not in its list"))
            }
            None => long_text(input, number),
        }
    }
}

fn long_text(input: &mut Values, length: u64) -> io::Result<OwnedValue> {
    if length > LONGEST_TEXT { Err(invalid("it has a text of over 16 MB")) } else { Ok(text(&input.bytes(length)?)) }
}

fn text(bytes: &[u8]) -> OwnedValue {
    Value::text(&String::from_utf8_lossy(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())])).owned()
}
