//! Parquet files, read by rows and without Arrow.

use std::fs::File;
use std::path::Path;

use compact_str::ToCompactString;
use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::{Error, damaged};
use crate::value::DAY;
use crate::{OwnedValue, Profile, Profiler, Settings, Value};

pub fn profile(path: &Path, settings: &Settings) -> Result<Profile, Error> {
    let failed = damaged("parquet");
    let reader = SerializedFileReader::new(File::open(path)?).map_err(failed)?;
    let fields = reader.metadata().file_metadata().schema().get_fields();
    // The row reader gives timestamps in nanoseconds as plain numbers.
    let nanos = [true, false].map(|is_utc| LogicalType::timestamp(is_utc, TimeUnit::NANOS));
    let in_nanos: Vec<bool> =
        fields.iter().map(|it| it.get_basic_info().logical_type_ref().is_some_and(|it| nanos.contains(it))).collect();
    let mut profiler = Profiler::new(fields.iter().map(|field| field.name().into()).collect(), settings);
    let mut cells = Vec::new();
    for row in reader.get_row_iter(None).map_err(failed)? {
        cells.clear();
        cells.extend(row.map_err(failed)?.get_column_iter().zip(&in_nanos).map(|((_, it), &nanos)| value(it, nanos)));
        profiler.push(cells.iter().map(OwnedValue::view));
        if profiler.has_enough() {
            break;
        }
    }
    Ok(profiler.finish())
}

fn value(field: &Field, in_nanos: bool) -> OwnedValue {
    match *field {
        Field::Null => Value::Null,
        Field::Bool(truth) => Value::Bool(truth),
        Field::Byte(number) => Value::Int(number.into()),
        Field::Short(number) => Value::Int(number.into()),
        Field::Int(number) => Value::Int(number.into()),
        Field::Long(nanos) if in_nanos => Value::Time(nanos.div_euclid(1000)),
        Field::Long(number) => Value::Int(number),
        Field::UByte(number) => Value::Int(number.into()),
        Field::UShort(number) => Value::Int(number.into()),
        Field::UInt(number) => Value::Int(number.into()),
        Field::ULong(number) => i64::try_from(number).map_or(Value::Float(number as f64), Value::Int),
        Field::Float16(number) => Value::single(number.into()),
        Field::Float(number) => Value::single(number),
        Field::Double(number) => Value::number(number),
        Field::Decimal(_) => field.to_compact_string().parse().map_or(Value::Null, Value::number),
        Field::Str(ref text) => Value::text(text).owned(),
        Field::Bytes(ref bytes) => Value::bytes(bytes.data()),
        Field::Date(days) => Value::Time(i64::from(days).saturating_mul(DAY)),
        Field::TimestampMillis(millis) => Value::Time(millis.saturating_mul(1000)),
        Field::TimestampMicros(micros) => Value::Time(micros),
        _ => Value::Text(field.to_compact_string()),
    }
}
