//! The records before the data of an SPSS system file, which say what its variables are.

use std::io::{self, Read};

use encoding_rs::Encoding;
use rustc_hash::FxHashMap;

use crate::files::binary::{Input, invalid};

pub struct Dictionary {
    /// 0 for none, 1 for bytecode, and 2 for bytecode inside zlib.
    pub compression: u64,
    /// What bytecode adds to a small number.
    pub bias: f64,
    /// Some writers do not know it.
    pub rows: Option<u64>,
    /// A row is this many units of eight bytes.
    pub units: usize,
    pub encoding: &'static Encoding,
    pub variables: Vec<Variable>,
}

#[derive(Default)]
pub struct Variable {
    pub name: Vec<u8>,
    /// Where it starts in a row, in bytes.
    pub offset: usize,
    /// The bytes of a text; 0 for a number.
    pub width: usize,
    /// The type of its print format.
    pub format: u8,
    /// The ranges of numbers, and the texts, that the author declared to mean "missing".
    pub missing_numbers: Vec<(f64, f64)>,
    pub missing_texts: Vec<Vec<u8>>,
}

/// The extension records that matter here.
const MACHINE: u64 = 3;
const LONG_NAMES: u64 = 13;
const VERY_LONG_STRINGS: u64 = 14;
const ENCODING: u64 = 20;
const LONG_MISSING_VALUES: u64 = 22;

/// Reads up to the data, and sets the byte order of `input`.
pub fn read(input: &mut Input<impl Read>) -> io::Result<Dictionary> {
    input.skip(64)?;
    input.is_big_endian = !matches!(input.unsigned(4)?, 2 | 3);
    input.skip(4)?;
    let compression = input.unsigned(4)?;
    input.skip(4)?;
    let (rows, bias) = (u64::try_from(input.signed(4)?).ok(), input.float()?);
    input.skip(84)?;

    let (mut variables, mut units, mut extensions) = (Vec::new(), 0, FxHashMap::default());
    loop {
        match input.unsigned(4)? {
            2 => {
                variables.extend(variable(input, units * 8)?);
                units += 1;
            }
            // Value labels, the variables that they belong to, and documents.
            3 => {
                for _ in 0..input.unsigned(4)? {
                    input.skip(8)?;
                    let length = input.unsigned(1)?;
                    input.skip((length + 1).next_multiple_of(8) - 1)?;
                }
            }
            kind @ (4 | 6) => {
                let count = input.unsigned(4)?;
                input.skip(count * if kind == 4 { 4 } else { 80 })?;
            }
            7 => {
                let (kind, length) = (input.unsigned(4)?, input.unsigned(4)? * input.unsigned(4)?);
                extensions.insert(kind, input.bytes(length)?);
            }
            999 => break input.skip(4)?,
            kind => return Err(invalid(format!("it has a record of the unknown type {kind}"))),
        }
    }

    let record = |kind| extensions.get(&kind).map_or(&[][..], Vec::as_slice);
    let numbers = |source| Input { source, is_big_endian: input.is_big_endian };
    let code_page = record(MACHINE).get(28..).and_then(|last| numbers(last).unsigned(4).ok());
    let encoding = Encoding::for_label_no_replacement(record(ENCODING)).or(code_page.and_then(encoding));
    let mut variables = joined(variables, &pairs(record(VERY_LONG_STRINGS)));
    let long_names = pairs(record(LONG_NAMES));
    let mut missing = long_missing_values(numbers(record(LONG_MISSING_VALUES)));
    for variable in &mut variables {
        if let Some(name) = long_names.get(&variable.name[..]) {
            variable.name = name.to_vec();
        }
        variable.missing_texts.extend(missing.remove(&variable.name).unwrap_or_default());
    }
    Ok(Dictionary {
        compression,
        bias,
        rows,
        units,
        encoding: encoding.unwrap_or(encoding_rs::WINDOWS_1252),
        variables,
    })
}

/// `None` for a record that only continues the text before it.
fn variable(input: &mut Input<impl Read>, offset: usize) -> io::Result<Option<Variable>> {
    let (width, has_label, missing) = (input.signed(4)?, input.unsigned(4)? != 0, input.signed(4)?);
    let format = (input.unsigned(4)? >> 16) as u8;
    input.skip(4)?;
    let name = unpadded(&input.array::<8>()?).to_vec();
    if has_label {
        let length = input.unsigned(4)?;
        input.skip(length.next_multiple_of(4))?;
    }
    if !(-1..=255).contains(&width) || !matches!(missing, -3 | -2 | 0..=3) {
        return Err(invalid("the description of a variable is damaged"));
    }
    let mut variable = Variable { name, offset, width: width.max(0) as usize, format, ..Variable::default() };
    // A negative count says that the first two numbers are a range.
    if missing < 0 {
        variable.missing_numbers.push((input.float()?, input.float()?));
    }
    for _ in 0..if missing < 0 { -missing - 2 } else { missing } {
        if width == 0 {
            variable.missing_numbers.push(input.float().map(|number| (number, number))?);
        } else {
            variable.missing_texts.push(unpadded(&input.array::<8>()?).to_vec());
        }
    }
    Ok((width >= 0).then_some(variable))
}

/// A text of more than 255 bytes is stored as several variables, one for each 252.
fn joined(variables: Vec<Variable>, widths: &FxHashMap<&[u8], &[u8]>) -> Vec<Variable> {
    let mut pieces = variables.into_iter();
    let whole = std::iter::from_fn(|| {
        let mut variable = pieces.next()?;
        let width = widths.get(&variable.name[..]).and_then(|digits| str::from_utf8(digits).ok()?.parse::<u16>().ok());
        if let Some(width @ 256..) = width.map(usize::from) {
            variable.width = width;
            pieces.nth(width.div_ceil(252) - 2);
        }
        Some(variable)
    });
    whole.collect()
}

/// `NAME=value`, with tabs between.
fn pairs(record: &[u8]) -> FxHashMap<&[u8], &[u8]> {
    let entries = record.split(|&byte| byte == b'\t');
    entries.filter_map(|it| memchr::memchr(b'=', it).map(|at| (unpadded(&it[..at]), unpadded(&it[at + 1..])))).collect()
}

fn long_missing_values(mut record: Input<&[u8]>) -> FxHashMap<Vec<u8>, Vec<Vec<u8>>> {
    let mut entry = || {
        let (name, count, length) = (record.counted(4)?, record.unsigned(1)?, record.unsigned(4)?);
        let mut values = Vec::new();
        for index in 0..count {
            // Some writers repeat the length before each value.
            if index > 0 && matches!(record.source, [8, 0, 0, 0, ..] | [0, 0, 0, 8, ..]) {
                record.skip(4)?;
            }
            values.push(unpadded(&record.bytes(length)?).to_vec());
        }
        io::Result::Ok((name, values))
    };
    std::iter::from_fn(|| entry().ok()).collect()
}

fn encoding(code_page: u64) -> Option<&'static Encoding> {
    let label = match code_page {
        65001 => "utf-8".into(),
        932 => "shift_jis".into(),
        936 => "gbk".into(),
        950 => "big5".into(),
        28591..=28606 => format!("iso-8859-{}", code_page - 28590),
        _ => format!("windows-{code_page}"),
    };
    Encoding::for_label(label.as_bytes())
}

pub fn unpadded(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|byte| !matches!(byte, b' ' | 0)).map_or(0, |last| last + 1)]
}
