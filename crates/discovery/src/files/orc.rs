//! ORC files, a stripe at a time.

use std::fs::File;
use std::path::Path;

use arrow::array::{Array, AsArray};
use arrow::datatypes::*;
use arrow::error::ArrowError;
use arrow::util::display::{ArrayFormatter, FormatOptions};
use orc_rust::{ArrowReaderBuilder, TimestampPrecision};

use super::{Error, damaged};
use crate::value::DAY;
use crate::{Profile, Profiler, Settings, Value};

pub fn profile(path: &Path, settings: &Settings) -> Result<Profile, Error> {
    // Nanoseconds reach only from 1677 to 2262, and the library refuses to round a time to microseconds.
    read(path, settings, TimestampPrecision::Nanosecond)
        .or_else(|_| read(path, settings, TimestampPrecision::Microsecond))
}

fn read(path: &Path, settings: &Settings, precision: TimestampPrecision) -> Result<Profile, Error> {
    let reader = ArrowReaderBuilder::try_new(File::open(path)?).map_err(damaged("ORC"))?;
    let reader = reader.with_timestamp_precision(precision);
    let mut profiler = Profiler::new(reader.schema().fields().iter().map(|it| it.name().clone()).collect(), settings);
    for batch in reader.build() {
        let batch = batch.map_err(damaged("ORC"))?;
        for (column, array) in batch.columns().iter().enumerate() {
            values(array, |value| profiler.push_cell(column, value)).map_err(damaged("ORC"))?;
        }
        profiler.add_rows(batch.num_rows() as u64);
        if profiler.has_enough() {
            break;
        }
    }
    Ok(profiler.finish())
}

/// Hands `put` the values that are not null.
fn values(array: &dyn Array, mut put: impl FnMut(Value<&str>)) -> Result<(), ArrowError> {
    fn all<T: ArrowPrimitiveType>(array: &dyn Array) -> impl Iterator<Item = T::Native> {
        array.as_primitive::<T>().iter().flatten()
    }
    match *array.data_type() {
        DataType::Boolean => array.as_boolean().iter().flatten().for_each(|it| put(Value::Bool(it))),
        DataType::Int8 => all::<Int8Type>(array).for_each(|it| put(Value::Int(it.into()))),
        DataType::Int16 => all::<Int16Type>(array).for_each(|it| put(Value::Int(it.into()))),
        DataType::Int32 => all::<Int32Type>(array).for_each(|it| put(Value::Int(it.into()))),
        DataType::Int64 => all::<Int64Type>(array).for_each(|it| put(Value::Int(it))),
        DataType::Float32 => all::<Float32Type>(array).for_each(|it| put(Value::single(it))),
        DataType::Float64 => all::<Float64Type>(array).for_each(|it| put(Value::number(it))),
        DataType::Decimal128(_, scale) => {
            all::<Decimal128Type>(array).for_each(|it| put(Value::number(it as f64 / 10_f64.powi(scale.into()))));
        }
        DataType::Date32 => all::<Date32Type>(array).for_each(|it| put(Value::Time(i64::from(it).saturating_mul(DAY)))),
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            all::<TimestampMicrosecondType>(array).for_each(|it| put(Value::Time(it)));
        }
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            all::<TimestampNanosecondType>(array).for_each(|it| put(Value::Time(it.div_euclid(1000))));
        }
        DataType::Utf8 => array.as_string::<i32>().iter().flatten().for_each(|it| put(Value::text(it))),
        DataType::Binary => array.as_binary::<i32>().iter().flatten().for_each(|it| put(Value::bytes(it).view())),
        _ => {
            let (shown, nulls) = (ArrayFormatter::try_new(array, &FormatOptions::new())?, array.logical_nulls());
            for row in (0..array.len()).filter(|&row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))) {
                put(Value::text(&shown.value(row).try_to_string()?));
            }
        }
    }
    Ok(())
}
