//! Stata data sets.

use std::path::Path;

use dta::stata::dta::dta_error::Result as Read;
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::long_string_table::LongStringTable;
use dta::stata::dta::value::Value as Cell;
use dta::stata::temporal::kind::TemporalKind;
use jiff::civil::Date;

use super::{DAYS_FROM_1960, Error, damaged};
use crate::value::DAY;
use crate::{OwnedValue, Profile, Profiler, Settings, Value};

pub fn profile(path: &Path, settings: &Settings) -> Result<Profile, Error> {
    read(path, settings).map_err(damaged("dta"))
}

fn read(path: &Path, settings: &Settings) -> Read<Profile> {
    let open = || {
        let mut characteristics = DtaReader::new().from_path(path)?.read_header()?.read_schema()?;
        characteristics.skip_to_end()?;
        characteristics.into_record_reader()
    };
    // Long strings follow the rows that point to them.
    let (mut records, mut long_strings) = (open()?, LongStringTable::for_reading());
    records.skip_to_end()?;
    records.into_long_string_reader()?.read_remaining_into(&mut long_strings)?;

    let mut records = open()?;
    let (encoding, variables) = (records.encoding(), records.schema().variables());
    let formats: Vec<_> = variables.iter().map(|variable| variable.format().replacen("%-", "%", 1)).collect();
    let is_clock = |format: &str| format.to_lowercase().starts_with("%tchh") && !format.contains(['D', 'd', 'Y', 'y']);
    let kinds: Vec<_> = formats.iter().map(|format| (TemporalKind::from_format(format), is_clock(format))).collect();
    let mut profiler = Profiler::new(variables.iter().map(|variable| variable.name().into()).collect(), settings);
    let mut row: Vec<OwnedValue> = Vec::new();
    while !profiler.has_enough()
        && let Some(record) = records.read_record()?
    {
        row.clear();
        row.extend(record.values().iter().zip(&kinds).map(|(cell, &(kind, is_clock))| {
            let value = match cell {
                Cell::Byte(number) => number.present().map(|number| Value::Int(number.into())),
                Cell::Int(number) => number.present().map(|number| Value::Int(number.into())),
                Cell::Long(number) => number.present().map(|number| Value::Int(number.into())),
                Cell::Float(number) => number.present().map(Value::single),
                Cell::Double(number) => number.present().map(Value::number),
                Cell::String(text) => Some(Value::text(text).owned()),
                Cell::LongStringRef(place) => long_strings.get(place).map(|long| {
                    Value::text(long.data_str(encoding).as_deref().unwrap_or("(binary)").trim_end_matches('\0')).owned()
                }),
            };
            let value = value.unwrap_or(Value::Null);
            match kind.zip(value.position()) {
                Some((_, millis)) if is_clock => Value::number(millis / 1000.0),
                counted => counted.and_then(|(kind, count)| time(kind, count)).unwrap_or(value),
            }
        }));
        profiler.push(row.iter().map(OwnedValue::view));
    }
    Ok(profiler.finish())
}

/// The start of the period that Stata numbers from 1960.
fn time(kind: TemporalKind, count: f64) -> Option<OwnedValue> {
    let months = match kind {
        TemporalKind::Date => return Some(Value::Time(((count - DAYS_FROM_1960 as f64) * DAY as f64) as i64)),
        TemporalKind::DateTime | TemporalKind::DateTimeLeap => {
            return Some(Value::Time(((count * 1000.0) as i64).saturating_sub(DAYS_FROM_1960 * DAY)));
        }
        TemporalKind::Month => count,
        TemporalKind::Quarter => count * 3.0,
        TemporalKind::HalfYear => count * 6.0,
        _ => return None,
    } as i32;
    let year = i16::try_from(1960 + months.div_euclid(12)).ok()?;
    Some(Value::time(Date::new(year, months.rem_euclid(12) as i8 + 1, 1).ok()?.into()))
}
