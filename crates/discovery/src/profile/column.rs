//! One column while its rows arrive.
//!
//! At first cells are only counted, as they are spelled. Most columns have few enough distinct values to end that way:
//! each is parsed once, the type is chosen with all of them in view, and every figure is exact. A column that outgrows
//! its room is given its type then, and goes on in sketches.

use std::mem::take;

use compact_str::ToCompactString;
use rustc_hash::FxHashMap;

use super::reading::{Habits, Reading};
use super::report::{Chart, ColumnProfile, DataType};
use super::summary::Summary;
use crate::classify::places;
use crate::{Class, OwnedValue, Sampling, SemanticType, Settings, Value, classify};

const SKETCH: usize = 3_500;
/// The room for text, for each distinct value that there is room for.
const BYTES_EACH: usize = 48;

/// What the columns of one table share.
pub struct Plan {
    pub settings: Settings,
    pub habits: Habits,
    /// How many distinct values a column may count.
    pub room: usize,
}

#[derive(Default)]
pub struct Column {
    name: String,
    /// How many cells were not null, and how many of them have come since the last that was taken into the sample.
    seen: u64,
    passed: u64,
    /// By fingerprint. The cells are kept apart so that the table, which every row looks into, stays small.
    counts: FxHashMap<u64, u64>,
    cells: Vec<(u64, OwnedValue)>,
    bytes: usize,
    /// None while counting. Several while the spelling is ambiguous, and then the last is for text.
    summaries: Vec<Summary>,
    class: Class,
    places: Vec<String>,
}

impl Column {
    pub fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// Adds a cell that is not null.
    #[inline]
    pub fn add(&mut self, cell: Value<&str>, plan: &Plan) {
        self.seen += 1;
        if self.summaries.is_empty() {
            let fingerprint = cell.fingerprint();
            if let Some(count) = self.counts.get_mut(&fingerprint) {
                return *count += 1;
            }
            self.counts.insert(fingerprint, 1);
            self.cells.push((fingerprint, cell.owned()));
            self.bytes += if let Value::Text(text) = cell { text.len() } else { 0 };
            if self.counts.len() > plan.room || self.bytes > plan.room * BYTES_EACH {
                self.settle((plan.room / 2).min(SKETCH), plan);
            }
        } else {
            let weight = self.weight(&plan.settings.sampling);
            self.summaries.iter_mut().for_each(|summary| summary.add(cell, 1, weight));
            if let [left, right, _] = &self.summaries[..]
                && left.invalid != right.invalid
            {
                let better = usize::from(right.invalid < left.invalid);
                self.summaries = vec![self.summaries.swap_remove(better)];
            }
        }
    }

    /// How many cells the latest stands for in the sample.
    fn weight(&mut self, sampling: &Sampling) -> u64 {
        // Cells are drawn by a hash of their number, since every fifth would fall in step with a cycle in the data.
        let is_drawn = || Value::Int(self.seen as i64).fingerprint() % 100 < u64::from(sampling.percent);
        let is_taken = sampling.percent >= 100 || self.seen <= sampling.above_rows || is_drawn();
        self.passed += 1;
        if is_taken { take(&mut self.passed) } else { 0 }
    }

    /// Chooses the type and the class, and moves the counts into summaries.
    fn settle(&mut self, capacity: usize, plan: &Plan) {
        // The order of fingerprints is random, so the first few are a fair sample, and the same one in every run.
        let (counts, mut held) = (take(&mut self.counts), take(&mut self.cells));
        held.sort_unstable_by_key(|entry| entry.0);
        let mut cells: Vec<_> = held.iter().map(|(fingerprint, cell)| (cell.view(), counts[fingerprint])).collect();
        let Settings { sampling, locale, .. } = &plan.settings;
        let sample: Vec<_> =
            cells.iter().take(sampling.identify_rows.max(1)).map(|cell| cell.0.to_compact_string()).collect();
        self.class = classify(&self.name, &sample, locale.as_ref());

        self.places = match self.class.semantic_type {
            Some(SemanticType::Country) => places::countries(&sample),
            Some(SemanticType::Region) => places::regions(&sample),
            _ => Vec::new(),
        };

        let mut readings = plan.habits.readings(&self.name, &cells);
        if readings.len() > 1 {
            readings.push(Reading::Text);
        }
        for reading in readings {
            // Rounding depends on the order of a sum, which must not depend on how the numbers were spelled.
            if let Reading::Number(_) = reading {
                cells.sort_by_cached_key(|cell| reading.read(cell.0, &mut Default::default()).map(Value::fingerprint));
            }
            let mut summary = Summary::new(reading, capacity, sampling);
            cells.iter().for_each(|&(cell, count)| summary.add(cell, count, count));
            self.summaries.push(summary);
        }
    }

    /// The profile, and a warning if there is one.
    pub fn finish(mut self, rows: u64, plan: &Plan) -> (ColumnProfile, Option<String>) {
        if self.summaries.is_empty() {
            self.settle(usize::MAX, plan);
        }
        let mut summary = self.summaries.pop().expect("settling leaves a summary");
        let (first_invalid, reading) = (summary.first_invalid.take(), summary.reading);
        let mut profile = summary.finish(&plan.settings.sampling);
        profile.nulls += rows - self.seen;
        profile.values.places = self.places;
        (profile.semantic_type, profile.privacy) = (self.class.semantic_type, self.class.privacy);
        if profile.semantic_type.is_some_and(SemanticType::is_place) {
            profile.chart = Some(Chart::Map);
        }

        let ambiguous = |what: &str, fix: &str| {
            format!("has values that could have {what}, so it is profiled as text. Set {fix}, or the locale")
        };
        let problem = match self.summaries.first().map(|rival| rival.reading) {
            Some(Reading::Time(_)) => Some(ambiguous("the day or the month first", "the date order")),
            Some(_) => Some(ambiguous("a decimal mark or a group of thousands", "the decimal mark")),
            None if profile.invalid > 0 && profile.data_type != DataType::Text => Some(format!(
                "has {} value(s) that are not of its type, {}; its figures leave them out",
                profile.invalid, profile.data_type
            )),
            None if matches!(reading, Reading::Serial(_)) => {
                Some("is named as a date, so its numbers were read as a spreadsheet's serial dates".into())
            }
            None => None,
        };
        let example = first_invalid.or(profile.values.max.clone().filter(|_| !self.summaries.is_empty()));
        profile.values.example = example.map(|value| format!("{:.40}", value.to_string()));
        let warning = problem.map(|problem| format!("Column `{}` {problem}.", self.name));
        (ColumnProfile { name: self.name, ..profile }, warning)
    }
}
