//! SPSS system files (sav and zsav), as GNU PSPP's developers' guide describes them.

mod dictionary;

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use flate2::bufread::ZlibDecoder;

use self::dictionary::{Dictionary, Variable, unpadded};
use super::binary::{Input, invalid};
use super::{Error, unreadable};
use crate::{OwnedValue, Profile, Profiler, Settings, Value};

/// Days from 14 October 1582, where SPSS begins, to 1970.
const DAYS_FROM_1582: i64 = 141_428;
const SYSTEM_MISSING: f64 = f64::MIN;

pub fn profile(path: &Path, settings: &Settings) -> Result<Profile, Error> {
    read(File::open(path)?, settings).map_err(unreadable("SPSS data"))
}

fn read(file: File, settings: &Settings) -> io::Result<Profile> {
    let mut input = Input::little_endian(BufReader::new(file));
    let dictionary = dictionary::read(&mut input)?;
    let is_big_endian = input.is_big_endian;
    let source: Box<dyn BufRead> = match dictionary.compression {
        0 | 1 => Box::new(input.source),
        2 => {
            let (header, trailer) = (input.unsigned(8)?, input.unsigned(8)?);
            input.skip(8)?;
            let blocks = input.source.take(trailer.saturating_sub(header).saturating_sub(24));
            Box::new(BufReader::new(ZlibBlocks(Some(ZlibDecoder::new(blocks)))))
        }
        other => return Err(invalid(format!("its compression, {other}, is unknown"))),
    };
    let mut units = Units { source, codes: [0; 8], used: 8, is_big_endian, dictionary: &dictionary };

    let name = |variable: &Variable| dictionary.encoding.decode_without_bom_handling(&variable.name).0.into_owned();
    let mut profiler = Profiler::new(dictionary.variables.iter().map(name).collect(), settings);
    let (mut row, mut cells, mut rows) = (vec![[0; 8]; dictionary.units], Vec::new(), 0);
    while Some(rows) != dictionary.rows.filter(|&claimed| claimed > 0) && !profiler.has_enough() {
        if !units.fill(&mut row)? {
            match dictionary.rows {
                Some(claimed) if claimed > rows => return Err(invalid(format!("it has {rows} of its {claimed} rows"))),
                _ => break,
            }
        }
        cells.clear();
        for variable in &dictionary.variables {
            cells.push(units.value(variable, row.as_flattened()).ok_or_else(|| invalid("a text overruns its row"))?);
        }
        profiler.push(cells.iter().map(OwnedValue::view));
        rows += 1;
    }
    Ok(profiler.finish())
}

/// The data, in units of eight bytes.
struct Units<'a> {
    source: Box<dyn BufRead>,
    /// Bytecode comes eight codes at a time, followed by the units that they could not express.
    codes: [u8; 8],
    used: usize,
    is_big_endian: bool,
    dictionary: &'a Dictionary,
}

impl Units<'_> {
    /// False if the data ends before this row.
    fn fill(&mut self, row: &mut [[u8; 8]]) -> io::Result<bool> {
        for (index, unit) in row.iter_mut().enumerate() {
            match self.next()? {
                Some(bytes) => *unit = bytes,
                None if index == 0 => return Ok(false),
                None => return Err(ErrorKind::UnexpectedEof.into()),
            }
        }
        Ok(!row.is_empty())
    }

    fn next(&mut self) -> io::Result<Option<[u8; 8]>> {
        if self.dictionary.compression == 0 {
            return self.stored();
        }
        loop {
            if self.used == 8 {
                let Some(codes) = self.stored()? else { return Ok(None) };
                (self.codes, self.used) = (codes, 0);
            }
            self.used += 1;
            let number = match self.codes[self.used - 1] {
                0 => continue,
                252 => return Ok(None),
                253 => return self.stored(),
                254 => return Ok(Some([b' '; 8])),
                255 => SYSTEM_MISSING,
                code => f64::from(code) - self.dictionary.bias,
            };
            return Ok(Some(if self.is_big_endian { number.to_be_bytes() } else { number.to_le_bytes() }));
        }
    }

    fn stored(&mut self) -> io::Result<Option<[u8; 8]>> {
        if self.source.fill_buf()?.is_empty() {
            return Ok(None);
        }
        Input::little_endian(&mut self.source).array().map(Some)
    }

    fn value(&self, variable: &Variable, row: &[u8]) -> Option<OwnedValue> {
        let bytes = &row[variable.offset..];
        if variable.width > 0 {
            // Each piece of a very long text has 255 bytes of it, and one of padding.
            let text: Vec<u8> =
                bytes.chunks(256).flat_map(|it| it.iter().take(255)).take(variable.width).copied().collect();
            let text = unpadded(text.get(..variable.width)?);
            if variable.missing_texts.iter().any(|missing| missing == text) {
                return Some(Value::Null);
            }
            // SPSS cuts a text at its width, even inside a letter.
            let text = self.dictionary.encoding.decode_without_bom_handling(text).0;
            return Some(Value::text(text.trim_end_matches('\u{fffd}')).owned());
        }
        let number = Input { source: bytes, is_big_endian: self.is_big_endian }.float().ok()?;
        let is_declared = |&(low, high): &(f64, f64)| (low..=high).contains(&number);
        Some(match variable.format {
            _ if number == SYSTEM_MISSING || variable.missing_numbers.iter().any(is_declared) => Value::Null,
            // DATE, DATETIME, ADATE, JDATE, MOYR, QYR, WKYR, EDATE, SDATE and YMDHMS.
            20 | 22..=24 | 28..=30 | 38 | 39 | 41 => Value::seconds(number, DAYS_FROM_1582),
            _ => Value::number(number),
        })
    }
}

/// Zlib streams that follow one another, read as one.
struct ZlibBlocks<R>(Option<ZlibDecoder<R>>);

impl<R: BufRead> Read for ZlibBlocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(block) = &mut self.0 {
            let read = block.read(buffer)?;
            if read > 0 || buffer.is_empty() || block.get_mut().fill_buf()?.is_empty() {
                return Ok(read);
            }
            self.0 = self.0.take().map(|ended| ZlibDecoder::new(ended.into_inner()));
        }
        Ok(0)
    }
}
