//! One cell.

use std::cmp::Ordering;
use std::fmt;

use compact_str::CompactString;
use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub(crate) const SECOND: i64 = 1_000_000;
pub(crate) const DAY: i64 = 86_400 * SECOND;
const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);

/// A cell whose text, if it has any, is held as a `T`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<T> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// Microseconds since 1970; in UTC where the source gave an offset.
    Time(i64),
    Text(T),
}

pub type OwnedValue = Value<CompactString>;

impl<T> Value<T> {
    /// A whole number becomes an `Int`, so that 2 and 2.0 are one value.
    pub fn number(number: f64) -> Self {
        match number as i64 {
            _ if number.is_nan() => Value::Null,
            whole if whole as f64 == number && whole.unsigned_abs() < 1 << 53 => Value::Int(whole),
            _ => Value::Float(number),
        }
    }

    /// The number that a single-precision value is written as: 1.1, not 1.100000023841858.
    pub(crate) fn single(number: f32) -> Self {
        Self::number(compact_str::format_compact!("{number}").parse().unwrap_or(f64::NAN))
    }

    pub(crate) fn time(time: DateTime) -> Self {
        Value::Time(time.duration_since(EPOCH).as_micros() as i64)
    }

    /// The time that lies some seconds after a day that lies `epoch_days` before 1970.
    pub(crate) fn seconds(seconds: f64, epoch_days: i64) -> Self {
        let micros = (seconds - (epoch_days * 86_400) as f64) * SECOND as f64;
        if micros.is_finite() { Value::Time(micros.round() as i64) } else { Value::Null }
    }

    #[inline]
    pub(crate) fn map<'a, U>(&'a self, text: impl FnOnce(&'a T) -> U) -> Value<U> {
        match *self {
            Value::Null => Value::Null,
            Value::Bool(truth) => Value::Bool(truth),
            Value::Int(number) => Value::Int(number),
            Value::Float(number) => Value::Float(number),
            Value::Time(time) => Value::Time(time),
            Value::Text(ref held) => Value::Text(text(held)),
        }
    }

    /// Where a number or a time lies on its axis.
    pub(crate) fn position(&self) -> Option<f64> {
        match *self {
            Value::Int(number) | Value::Time(number) => Some(number as f64),
            Value::Float(number) => Some(number),
            _ => None,
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }
}

impl OwnedValue {
    /// Binary data is text if it can be, and otherwise its hexadecimal digits.
    #[cfg(any(feature = "orc", feature = "parquet"))]
    pub(crate) fn bytes(bytes: &[u8]) -> Self {
        let digits =
            bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).filter_map(|it| char::from_digit(it.into(), 16));
        str::from_utf8(bytes).map_or_else(|_| Value::Text(digits.collect()), |text| Value::text(text).owned())
    }

    #[inline]
    pub(crate) fn view(&self) -> Value<&str> {
        self.map(CompactString::as_str)
    }
}

impl<'a> Value<&'a str> {
    /// Text without the spaces or NULs that pad it; `Null` if nothing else is there.
    #[inline]
    pub fn text(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let is_bare = bytes.first().is_some_and(u8::is_ascii_graphic) && bytes.last().is_some_and(u8::is_ascii_graphic);
        match if is_bare { text } else { text.trim_matches(|it: char| it.is_whitespace() || it == '\0') } {
            "" => Value::Null,
            text => Value::Text(text),
        }
    }

    pub(crate) fn owned(self) -> OwnedValue {
        self.map(|&text| text.into())
    }

    /// Stands for the value in every count: two of a million values share one with a chance of 1 in 30 million.
    #[inline]
    pub(crate) fn fingerprint(self) -> u64 {
        let (bits, kind) = match self {
            Value::Text(text) => return xxh3_64(text.as_bytes()),
            Value::Null => (0, 1),
            Value::Bool(truth) => (u64::from(truth), 2),
            Value::Int(number) => (number as u64, 3),
            Value::Float(number) => (number.to_bits(), 4),
            Value::Time(time) => (time as u64, 5),
        };
        xxh3_64_with_seed(&bits.to_le_bytes(), 0x9E37_79B9_7F4A_7C15_u64.wrapping_mul(kind))
    }

    /// The order of two values of one column.
    #[inline]
    pub(crate) fn order(self, other: Value<&str>) -> Ordering {
        match (self, other) {
            (Value::Text(left), Value::Text(right)) => left.cmp(right),
            (Value::Bool(left), Value::Bool(right)) => left.cmp(&right),
            (Value::Int(left), Value::Int(right)) | (Value::Time(left), Value::Time(right)) => left.cmp(&right),
            _ => self.position().partial_cmp(&other.position()).unwrap_or(Ordering::Equal),
        }
    }
}

impl<T: AsRef<str>> fmt::Display for Value<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Null => Ok(()),
            Value::Bool(truth) => write!(out, "{truth}"),
            Value::Int(number) => write!(out, "{number}"),
            Value::Float(number) => write!(out, "{number:?}"),
            Value::Text(text) => out.write_str(text.as_ref()),
            Value::Time(micros) => match EPOCH.saturating_add(SignedDuration::from_micros(*micros)) {
                time if micros % DAY == 0 => write!(out, "{}", time.date()),
                time => write!(out, "{time}"),
            },
        }
    }
}

impl Serialize for OwnedValue {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match *self {
            Value::Null => out.serialize_none(),
            Value::Bool(truth) => out.serialize_bool(truth),
            Value::Int(number) => out.serialize_i64(number),
            Value::Float(number) => out.serialize_f64(number),
            Value::Time(_) | Value::Text(_) => out.collect_str(self),
        }
    }
}

/// JSON has no dates, so one comes back as its text. The column's type says what it is.
impl<'de> Deserialize<'de> for OwnedValue {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        use serde_json::Value as Json;
        Ok(match Json::deserialize(input)? {
            Json::Null => Value::Null,
            Json::Bool(truth) => Value::Bool(truth),
            Json::Number(number) => {
                number.as_i64().map(Value::Int).or(number.as_f64().map(Value::Float)).unwrap_or(Value::Null)
            }
            Json::String(text) => Value::Text(text.into()),
            Json::Array(_) | Json::Object(_) => return Err(serde::de::Error::custom("a cell holds one value")),
        })
    }
}
