//! The figures of one column under one reading.

use compact_str::CompactString;
use xxhash_rust::xxh3::xxh3_64;

use super::reading::Reading;
use super::report::{Bin, Chart, ColumnProfile, DataType, Exact, Quantile, Values};
use super::sketches::{Distinct, Extremes, Frequent, Ranks};
use crate::value::DAY;
use crate::{OwnedValue, Sampling, Value};

const PERCENTS: [u8; 7] = [1, 5, 25, 50, 75, 95, 99];
const BINS: usize = 20;
/// Texts are shown up to this many bytes, and their patterns up to this many characters.
const LONGEST_TEXT: usize = 256;
const LONGEST_PATTERN: usize = 40;

pub struct Summary {
    pub reading: Reading,
    pub invalid: u64,
    pub first_invalid: Option<OwnedValue>,
    count: u64,
    nulls: u64,
    mean: f64,
    /// The sum of squared distances from the mean, by Welford's method.
    squares: f64,
    /// A number has a fraction, or a date has a time of day.
    fractional: bool,
    length: Option<[usize; 2]>,
    sampled: bool,
    distinct: Distinct,
    top: Extremes,
    bottom: Extremes,
    ranks: Ranks,
    frequent: Frequent,
    patterns: Frequent,
}

impl Summary {
    /// Each sketch holds `capacity` entries.
    pub fn new(reading: Reading, capacity: usize, sampling: &Sampling) -> Self {
        Self {
            reading,
            invalid: 0,
            first_invalid: None,
            count: 0,
            nulls: 0,
            mean: 0.0,
            squares: 0.0,
            fractional: false,
            length: None,
            sampled: false,
            distinct: Distinct::new(),
            top: Extremes::new(sampling.top_values, true),
            bottom: Extremes::new(sampling.top_values, false),
            ranks: Ranks::new(capacity),
            frequent: Frequent::new(capacity),
            patterns: Frequent::new(capacity),
        }
    }

    /// Adds a cell that occurs `count` times and stands for `weight` cells in the sample.
    pub fn add(&mut self, cell: Value<&str>, count: u64, weight: u64) {
        let mut spare = CompactString::default();
        let mut value = match self.reading.read(cell, &mut spare) {
            Some(Value::Null) => return self.nulls += count,
            Some(value) => value,
            None => {
                self.first_invalid.get_or_insert_with(|| cell.owned());
                return self.invalid += count;
            }
        };
        let fingerprint = value.fingerprint();
        self.count += count;
        self.sampled |= weight != count;
        self.distinct.add(fingerprint);
        match value {
            Value::Text(text) => {
                let is_ascii = text.is_ascii();
                let length = if is_ascii { text.len() } else { text.chars().count() };
                let [shortest, longest] = self.length.unwrap_or([length; 2]);
                self.length = Some([shortest.min(length), longest.max(length)]);
                value = Value::Text(&text[..text.floor_char_boundary(LONGEST_TEXT)]);
                if weight > 0 {
                    self.add_pattern(text, is_ascii, weight);
                }
            }
            Value::Float(_) => self.fractional = true,
            Value::Time(time) => self.fractional |= time % DAY != 0,
            _ => {}
        }
        if let Some(number) = value.position() {
            let distance = number - self.mean;
            self.mean += distance * (count as f64 / self.count as f64);
            self.squares += distance * (number - self.mean) * count as f64;
            self.ranks.add(number, weight);
        }
        self.top.add(value, count);
        self.bottom.add(value, count);
        if weight > 0 {
            self.frequent.add(fingerprint, || value.owned(), weight);
        }
    }

    fn add_pattern(&mut self, text: &str, is_ascii: bool, weight: u64) {
        let mut pattern = [0; LONGEST_PATTERN * 4];
        let mut length = text.len().min(LONGEST_PATTERN);
        if is_ascii || text.as_bytes()[..length].is_ascii() {
            pattern[..length].copy_from_slice(&text.as_bytes()[..length]);
            // A fixed length lets the compiler use vector instructions.
            pattern[..LONGEST_PATTERN.next_multiple_of(16)].iter_mut().for_each(|byte| *byte = ascii_shape(*byte));
        } else {
            length = 0;
            for letter in text.chars().take(LONGEST_PATTERN) {
                length += shape(letter).encode_utf8(&mut pattern[length..]).len();
            }
        }
        let pattern = &pattern[..length];
        self.patterns.add(xxh3_64(pattern), || Value::Text(CompactString::from_utf8_lossy(pattern)), weight);
    }

    pub fn finish(self, sampling: &Sampling) -> ColumnProfile {
        let data_type = match (self.reading, self.fractional) {
            _ if self.count == 0 => DataType::Empty,
            (Reading::Number(_), false) => DataType::Integer,
            (Reading::Number(_), true) => DataType::Decimal,
            (Reading::Time(_) | Reading::Serial(_), false) => DataType::Date,
            (Reading::Time(_) | Reading::Serial(_), true) => DataType::Timestamp,
            (Reading::Truth, _) => DataType::Boolean,
            (Reading::Text, _) => DataType::Text,
        };
        let counted = !self.sampled && self.frequent.shortfall == 0;
        let distinct = if counted { self.frequent.len() as u64 } else { self.distinct.estimate().min(self.count) };
        let chart = match self.reading {
            _ if distinct < 2 => None,
            Reading::Time(_) | Reading::Serial(_) => Some(Chart::TimeSeries),
            _ if distinct <= sampling.categories => Some(Chart::Bar),
            Reading::Number(_) => Some(Chart::Histogram),
            _ => (distinct * 2 <= self.count).then_some(Chart::Bar),
        };
        let is_number = matches!(data_type, DataType::Integer | DataType::Decimal);
        let outermost = |end: &Extremes| end.values.front().map(|counted| counted.value.clone());
        let (min, max) = (outermost(&self.bottom), outermost(&self.top));
        let range = min.as_ref().and_then(Value::position).zip(max.as_ref().and_then(Value::position));
        let sorted = self.ranks.sorted();
        let ranked = sorted.is_empty() && range.is_none() || !self.sampled && self.ranks.exact;
        let patterned = self.length.is_none() || !self.sampled && self.patterns.shortfall == 0;
        ColumnProfile {
            data_type,
            count: self.count,
            nulls: self.nulls,
            invalid: self.invalid,
            distinct,
            length: self.length,
            patterns: self.patterns.top(sampling.top_values),
            chart,
            values: Values {
                min,
                max,
                mean: is_number.then_some(self.mean),
                deviation: (is_number && self.count > 1).then(|| (self.squares / (self.count - 1) as f64).sqrt()),
                quantiles: quantiles(&sorted, data_type),
                histogram: range.map(|range| histogram(&sorted, range, data_type)).unwrap_or_default(),
                top: self.top.values.into_iter().take(sampling.top_values).collect(),
                bottom: self.bottom.values.into_iter().take(sampling.top_values).collect(),
                frequent: self.frequent.top(sampling.top_values),
                ..Values::default()
            },
            exact: Exact {
                distinct: counted,
                quantiles: ranked,
                histogram: ranked,
                frequent: counted,
                patterns: patterned,
            },
            ..ColumnProfile::default()
        }
    }
}

#[inline]
fn ascii_shape(byte: u8) -> u8 {
    let byte = if byte.is_ascii_lowercase() { b'a' } else { byte };
    let byte = if byte.is_ascii_uppercase() { b'A' } else { byte };
    if byte.is_ascii_digit() { b'9' } else { byte }
}

fn shape(letter: char) -> char {
    match letter {
        _ if letter.is_ascii() => ascii_shape(letter as u8).into(),
        _ if letter.is_uppercase() => 'A',
        _ if letter.is_lowercase() => 'a',
        _ if letter.is_numeric() => '9',
        _ if letter.is_alphabetic() => 'a',
        _ => letter,
    }
}

fn value_at(position: f64, data_type: DataType) -> OwnedValue {
    match data_type {
        DataType::Date | DataType::Timestamp => Value::Time(position as i64),
        _ => Value::number(position),
    }
}

/// Interpolates between neighbours, as SQL's `PERCENTILE_CONT` does.
fn quantiles(sorted: &[(f64, u64)], data_type: DataType) -> Vec<Quantile> {
    let mut total = 0;
    let running = sorted.iter().map(|&(_, weight)| {
        total += weight;
        total
    });
    let ends: Vec<u64> = running.collect();
    let at = |rank: f64| sorted[ends.partition_point(|&end| end <= rank as u64)].0;
    let quantile = |percent: u8| {
        let rank = (total.checked_sub(1)? * u64::from(percent)) as f64 / 100.0;
        let (below, above) = (at(rank.floor()), at(rank.ceil()));
        Some(Quantile { percent, value: value_at(below + (above - below) * rank.fract(), data_type) })
    };
    PERCENTS.into_iter().filter_map(quantile).collect()
}

/// Bins of one width, which is whole for whole numbers and days.
fn histogram(sorted: &[(f64, u64)], (min, max): (f64, f64), data_type: DataType) -> Vec<Bin> {
    let even = max / BINS as f64 - min / BINS as f64;
    let width = match data_type {
        DataType::Integer => even.ceil(),
        DataType::Date => (even / DAY as f64).ceil() * DAY as f64,
        _ => even,
    };
    let inner = (1..BINS).map(|bin| min + width * bin as f64).filter(|&edge| min < edge && edge < max);
    let edges: Vec<f64> = [min].into_iter().chain(inner).chain([max]).collect();
    let bin = |pair: &[f64]| Bin { from: value_at(pair[0], data_type), to: value_at(pair[1], data_type), count: 0 };
    let mut bins: Vec<Bin> = edges.windows(2).map(bin).collect();
    for &(number, weight) in sorted {
        bins[edges[1..edges.len() - 1].partition_point(|&edge| edge <= number)].count += weight;
    }
    bins
}
