//! SAS data sets.

use std::ops::ControlFlow;
use std::path::Path;

use sas7bdat::{CellValue, Dataset};

use super::{DAYS_FROM_1960, Error, damaged};
use crate::value::{DAY, SECOND};
use crate::{Profile, Profiler, Settings, Value};

pub fn profile(path: &Path, settings: &Settings) -> Result<Profile, Error> {
    let failed = damaged("sas7bdat");
    let data = Dataset::open(path).map_err(failed)?;
    let mut profiler = Profiler::new(data.columns().iter().map(|column| column.name.clone()).collect(), settings);
    data.visit_rows(|row| {
        profiler.push(row.iter().map(value));
        Ok(if profiler.has_enough() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })
    .map_err(failed)?;
    Ok(profiler.finish())
}

fn value<'a>(cell: &CellValue<'a>) -> Value<&'a str> {
    let time = |count: i64, unit| Value::Time(count.saturating_mul(unit).saturating_sub(DAYS_FROM_1960 * DAY));
    match *cell {
        CellValue::Null => Value::Null,
        CellValue::Int32(number) => Value::Int(number.into()),
        CellValue::Int64(number) => Value::Int(number),
        CellValue::Float64(number) => Value::number(number),
        CellValue::Str(text) => Value::text(text),
        CellValue::Bytes(bytes) => Value::text(str::from_utf8(bytes).unwrap_or("(binary)")),
        CellValue::Date(date) => time(date.days_since_sas_epoch.into(), DAY),
        CellValue::DateTime(stamp) => time(stamp.seconds_since_sas_epoch, SECOND),
        CellValue::Time(clock) => Value::Int(clock.seconds_since_midnight.into()),
    }
}
