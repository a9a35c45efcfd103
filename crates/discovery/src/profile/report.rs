//! A finished profile.

use serde::Serialize;

use crate::{OwnedValue, Privacy, SemanticType};

#[derive(Debug, Default, Serialize)]
pub struct Profile {
    /// Always exact.
    pub rows: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// The longest range among the columns of dates that are not private.
    pub period: Option<Period>,
    pub area: Option<Area>,
    pub columns: Vec<ColumnProfile>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Period {
    pub column: String,
    pub from: OwnedValue,
    pub to: OwnedValue,
}

/// The box around the table's latitudes and longitudes.
#[derive(Debug, Serialize)]
pub struct Area {
    pub south: f64,
    pub north: f64,
    pub west: f64,
    pub east: f64,
}

#[derive(Debug, Default, Serialize)]
pub struct ColumnProfile {
    pub name: String,
    #[serde(rename = "type")]
    pub data_type: DataType,
    pub semantic_type: Option<SemanticType>,
    pub privacy: Privacy,
    /// The values that fit the type. With `nulls` and `invalid` they add up to the rows.
    pub count: u64,
    pub nulls: u64,
    pub invalid: u64,
    pub distinct: u64,
    /// The shortest and the longest text, in characters.
    pub length: Option<[usize; 2]>,
    /// The shapes of texts: `A` for a capital, `a` for another letter, `9` for a digit.
    pub patterns: Vec<Counted>,
    pub chart: Option<Chart>,
    /// Empty for a private column.
    #[serde(flatten)]
    pub values: Values,
    pub exact: Exact,
}

/// Every figure that gives away a value.
#[derive(Debug, Default, Serialize)]
pub struct Values {
    pub min: Option<OwnedValue>,
    pub max: Option<OwnedValue>,
    pub mean: Option<f64>,
    /// The sample standard deviation.
    pub deviation: Option<f64>,
    pub quantiles: Vec<Quantile>,
    pub histogram: Vec<Bin>,
    /// The largest values.
    pub top: Vec<Counted>,
    /// The smallest values.
    pub bottom: Vec<Counted>,
    pub frequent: Vec<Counted>,
}

/// Whether each figure is exact. Those that are not named here always are.
#[derive(Debug, Default, Serialize)]
pub struct Exact {
    pub distinct: bool,
    pub quantiles: bool,
    pub histogram: bool,
    pub frequent: bool,
    pub patterns: bool,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Counted {
    pub value: OwnedValue,
    pub count: u64,
}

#[derive(Debug, Serialize)]
pub struct Quantile {
    pub percent: u8,
    pub value: OwnedValue,
}

/// Holds `from` but not `to`, except that the last bin holds both.
#[derive(Debug, Serialize)]
pub struct Bin {
    pub from: OwnedValue,
    pub to: OwnedValue,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DataType {
    /// Nothing but nulls.
    #[default]
    Empty,
    Boolean,
    Integer,
    Decimal,
    Date,
    Timestamp,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Chart {
    Bar,
    Histogram,
    TimeSeries,
    Map,
}
