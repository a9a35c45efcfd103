//! CSV and other delimited text.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{ReaderBuilder, StringRecord};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::grid::{Grid, usual};
use super::{Error, damaged};
use crate::{Decimal, Profile, Settings, Value, spelling};

const BLOCK: usize = 1 << 18;
const LONGEST_ROW: u64 = 16 << 20;
/// A last line of our own. The parser is silent about a quote that never closes, but then this line is swallowed.
const END: &str = "\n\x1a\n";

pub fn profile(path: &Path, settings: &Settings) -> Result<Profile, Error> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding(path)?)).bom_override(true).strip_bom(true);
    let mut text = decoder.build_with_buffer(File::open(path)?, vec![0; BLOCK])?;
    let mut head = Vec::new();
    text.by_ref().take(BLOCK as u64).read_to_end(&mut head)?;

    // Excel's way to name the delimiter.
    let declared = match head[..] {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, b'\r' | b'\n', ..] if delimiter.is_ascii() => {
            head.drain(..5);
            Some(delimiter)
        }
        _ => None,
    };
    let delimiter = match settings.delimiter {
        Some(letter) if letter.is_ascii() => letter as u8,
        Some(letter) => return Err(Error::Content(format!("the delimiter must be ASCII, which `{letter}` is not"))),
        None => declared.unwrap_or_else(|| guess_delimiter(&head)),
    };

    let mut reader = parser(delimiter).from_reader(head.chain(text).chain(END.as_bytes()).take(LONGEST_ROW));
    let (mut grid, mut record, mut next) =
        (Grid::new(Some(delimiter), settings), StringRecord::new(), StringRecord::new());
    let line = |record: &StringRecord| record.position().map_or(1, csv::Position::line);
    let is_end = |record: &StringRecord| record.as_slice() == "\x1a";
    while reader.read_record(&mut next).map_err(damaged("text"))? {
        if !is_end(&record) {
            grid.push(line(&record), (0..record.len()).map(|index| cell(&record[index])))?;
        }
        std::mem::swap(&mut record, &mut next);
        if reader.get_ref().limit() == 0 {
            break;
        }
        reader.get_mut().set_limit(LONGEST_ROW);
    }
    if !is_end(&record) {
        let line = line(&record);
        return Err(Error::Content(format!("the row on line {line} has a quote that never closes, or is over 16 MB")));
    }
    grid.finish()?.ok_or_else(|| Error::Content("it has no rows".into()))
}

/// The parser keeps the quotes of a value that follows a space.
fn cell(field: &str) -> Value<&str> {
    let quoted = || field.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"');
    Value::text(quoted().unwrap_or(field))
}

fn parser(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(BLOCK);
    builder
}

/// The detector is slow and learns nothing from ASCII, so it is shown the first words that are not, wherever they are.
fn encoding(path: &Path) -> std::io::Result<&'static Encoding> {
    let (mut file, mut block) = (BufReader::new(File::open(path)?), Vec::with_capacity(2 * BLOCK));
    let (mut detector, mut wanted) = (EncodingDetector::new(Iso2022JpDetection::Deny), 2_000);
    while wanted > 0 && file.by_ref().take(BLOCK as u64).read_to_end(&mut block)? > 0 {
        file.by_ref().take(LONGEST_ROW).read_until(b'\n', &mut block)?;
        if !block.is_ascii() {
            for word in block.split_inclusive(|&byte| byte <= b',').filter(|word| !word.is_ascii()).take(wanted) {
                detector.feed(word, false);
                wanted -= 1;
            }
        }
        block.clear();
    }
    detector.feed(b" ", true);
    Ok(detector.guess(None, Utf8Detection::Allow))
}

/// The delimiter that gives the most rows one width. A tie goes against the comma, which values often hold.
fn guess_delimiter(head: &[u8]) -> u8 {
    let text = String::from_utf8_lossy(head);
    let mut lines = text.lines().take(200).map(str::trim).filter(|line| !line.is_empty());
    let is_one_column_of_numbers = lines.next().is_some_and(|name| !name.contains([',', ';', '\t', '|', '\r']))
        && lines.all(|line| spelling::number(line, Decimal::Comma).is_some());
    if is_one_column_of_numbers {
        return b';';
    }
    let fit = |delimiter: u8| {
        let records = parser(delimiter).from_reader(head).into_byte_records().take(200);
        let widths: Vec<usize> = records.map_while(Result::ok).map(|record| record.len()).collect();
        let rows = usual(widths.iter().copied().filter(|&width| width > 1)).1;
        (rows * 2 > widths.len() || widths.first() > Some(&1)).then_some((rows, delimiter))
    };
    b",|;\t".iter().copied().filter_map(fit).max_by_key(|fit| fit.0).map_or(b',', |fit| fit.1)
}
