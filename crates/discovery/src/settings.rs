//! What a caller may choose.

use std::collections::BTreeSet;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub sampling: Sampling,
    /// Settles what the values leave open, and makes the country's national id the likelier reading.
    pub locale: Option<Locale>,
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    pub delimiter: Option<char>,
    /// Counts from 1 and passes over empty rows. 0 says that there is no header.
    pub header_row: Option<usize>,
    pub sheet: Option<String>,
    /// Columns that keep their values whatever the classifier finds, because a steward has ruled so.
    #[serde(skip)]
    pub not_private: BTreeSet<String>,
    /// Stops reading a file soon after this many rows.
    #[serde(skip)]
    pub first_rows: Option<u64>,
    /// Stops reading a file, with [`Error::Cancelled`](crate::Error::Cancelled).
    #[serde(skip)]
    pub cancel: CancellationToken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sampling {
    /// How many values of a column the classifier sees.
    pub identify_rows: usize,
    /// A column's values after this many are sampled for the figures that describe a distribution.
    pub above_rows: u64,
    /// The share of those values that is taken; 100 turns sampling off.
    pub percent: u8,
    /// The length of the lists of top, bottom and frequent values.
    pub top_values: usize,
    /// A column with at most this many distinct values holds categories.
    pub categories: u64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { identify_rows: 10_000, above_rows: 200_000, percent: 20, top_values: 20, categories: 20 }
    }
}

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Decimal {
    Point,
    Comma,
}

/// Whether 01/02/2024 is in February or in January.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
}

/// A language and a country, such as `de-CH`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Locale {
    language: String,
    country: String,
}

impl Locale {
    pub fn country(&self) -> &str {
        &self.country
    }

    pub(crate) fn date_order(&self) -> DateOrder {
        if matches!(self.country(), "US" | "PH") { DateOrder::Mdy } else { DateOrder::Dmy }
    }

    pub(crate) fn decimal(&self) -> Decimal {
        let point = matches!(&*self.language, "en" | "zh" | "ja" | "ko" | "he" | "hi" | "th" | "ar" | "ms")
            || matches!(self.country(), "CH" | "LI" | "MX" | "US" | "PH" | "IN" | "PE");
        if point { Decimal::Point } else { Decimal::Comma }
    }
}

impl FromStr for Locale {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_code = |code: &str| code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_alphabetic());
        match text.split_once(['-', '_']) {
            Some((language, country)) if is_code(language) && is_code(country) => {
                Ok(Self { language: language.to_lowercase(), country: country.to_uppercase() })
            }
            _ => Err(format!("`{text}` is not a language and a country, such as en-US")),
        }
    }
}

impl TryFrom<String> for Locale {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Locale> for String {
    fn from(locale: Locale) -> String {
        format!("{}-{}", locale.language, locale.country)
    }
}
