//! A finished profile.

use serde::{Deserialize, Serialize};

use crate::{OwnedValue, Privacy, SemanticType};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Profile {
    /// Exact, unless `sample` says otherwise.
    pub rows: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<Sample>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// The longest range among the columns of dates that are not private.
    pub period: Option<Period>,
    pub area: Option<Area>,
    pub columns: Vec<ColumnProfile>,
    /// They hold no value of any column.
    pub warnings: Vec<String>,
}

/// The rows that a database server drew from a table. Every figure of a column is then of these, and none is exact.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Sample {
    pub rows: u64,
    /// Whether the whole table's rows were counted, and not estimated.
    pub counted: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Period {
    pub column: String,
    pub from: OwnedValue,
    pub to: OwnedValue,
}

/// Where the table's rows lie. Places have their English names, in order.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Area {
    pub bounds: Option<Bounds>,
    pub countries: Vec<String>,
    pub regions: Vec<String>,
}

/// The box around the table's latitudes and longitudes.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Bounds {
    pub south: f64,
    pub north: f64,
    pub west: f64,
    pub east: f64,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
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
    /// Whether `values` was emptied, as it is for a private column.
    pub withheld: bool,
    #[serde(flatten)]
    pub values: Values,
    pub exact: Exact,
}

/// Every figure that gives away a value.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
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
    /// The countries or regions that the column names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<String>,
    /// One of the values that the column's warning is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
}

/// Whether each figure is exact. Those that are not named here are, unless the profile is of a [`Sample`].
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Exact {
    pub distinct: bool,
    pub quantiles: bool,
    pub histogram: bool,
    pub frequent: bool,
    pub patterns: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Counted {
    pub value: OwnedValue,
    pub count: u64,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Quantile {
    pub percent: u8,
    pub value: OwnedValue,
}

/// Holds `from` but not `to`, except that the last bin holds both.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Bin {
    pub from: OwnedValue,
    pub to: OwnedValue,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, strum::Display)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Chart {
    Bar,
    Histogram,
    TimeSeries,
    Map,
}
