//! One column while its rows arrive.
//!
//! At first cells are only counted, as they are spelled. Most columns have few enough distinct values to end that way:
//! each is parsed once, the type is chosen with all of them in view, and every figure is exact. A column that outgrows
//! its room is given its type then, and goes on in sketches.

use std::mem::take;

use compact_str::ToCompactString;
use rustc_hash::FxHashMap;

use super::reading::{Habits, Reading};
use super::report::{Chart, ColumnProfile, Counted, DataType, Values};
use super::summary::Summary;
use crate::{Class, Privacy, SemanticType, Settings, Value, classify};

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
    nulls: u64,
    counts: FxHashMap<u64, Counted>,
    bytes: usize,
    /// None while counting. Several while the spelling is ambiguous, and then the last is for text.
    summaries: Vec<Summary>,
    class: Class,
}

impl Column {
    pub fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// `weight` is how many rows this one stands for in the sample.
    pub fn add(&mut self, cell: Value<&str>, weight: u64, plan: &Plan) {
        if cell.is_null() {
            self.nulls += 1;
        } else if self.summaries.is_empty() {
            let first = || {
                self.bytes += if let Value::Text(text) = cell { text.len() } else { 0 };
                Counted { value: cell.owned(), count: 0 }
            };
            self.counts.entry(cell.fingerprint()).or_insert_with(first).count += 1;
            if self.counts.len() > plan.room || self.bytes > plan.room * BYTES_EACH {
                self.settle((plan.room / 2).min(SKETCH), plan);
            }
        } else {
            self.summaries.iter_mut().for_each(|summary| summary.add(cell, 1, weight));
            if let [left, right, _] = &self.summaries[..]
                && left.invalid != right.invalid
            {
                let better = usize::from(right.invalid < left.invalid);
                self.summaries = vec![self.summaries.swap_remove(better)];
            }
        }
    }

    /// Chooses the type and the class, and moves the counts into summaries.
    fn settle(&mut self, capacity: usize, plan: &Plan) {
        // The order of fingerprints is random, so the first few are a fair sample, and the same one in every run.
        let mut counts: Vec<_> = take(&mut self.counts).into_iter().collect();
        counts.sort_unstable_by_key(|entry| entry.0);
        let mut cells: Vec<_> = counts.iter().map(|(_, counted)| (counted.value.view(), counted.count)).collect();
        let Settings { sampling, locale, .. } = &plan.settings;
        let sample: Vec<_> =
            cells.iter().take(sampling.identify_rows.max(1)).map(|cell| cell.0.to_compact_string()).collect();
        self.class = classify(&self.name, &sample, locale.as_ref());

        let mut readings = plan.habits.readings(&cells);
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
    pub fn finish(mut self, plan: &Plan) -> (ColumnProfile, Option<String>) {
        if self.summaries.is_empty() {
            self.settle(usize::MAX, plan);
        }
        let mut summary = self.summaries.pop().expect("settling leaves a summary");
        let first_invalid = summary.first_invalid.take();
        let mut profile = summary.finish(&plan.settings.sampling);
        profile.nulls += self.nulls;
        (profile.semantic_type, profile.privacy) = (self.class.semantic_type, self.class.privacy);
        if matches!(profile.semantic_type, Some(SemanticType::Latitude | SemanticType::Longitude)) {
            profile.chart = Some(Chart::Map);
        }
        let is_private = profile.privacy >= Privacy::Private;
        if is_private {
            (profile.values, profile.chart) = (Values::default(), None);
        }

        let example = first_invalid.or(profile.values.max.clone()).filter(|_| !is_private);
        let example = example.map(|value| format!(", such as `{:.40}`,", value.to_string())).unwrap_or_default();
        let ambiguous = |what: &str, fix: &str| {
            format!("has values{example} that could have {what}, so it is profiled as text. Set {fix}, or the locale")
        };
        let problem = match self.summaries.first().map(|rival| rival.reading) {
            Some(Reading::Time(_)) => Some(ambiguous("the day or the month first", "the date order")),
            Some(_) => Some(ambiguous("a decimal mark or a group of thousands", "the decimal mark")),
            None if profile.invalid > 0 && profile.data_type != DataType::Text => Some(format!(
                "has {} value(s){example} that are not of its type, {}; its figures leave them out",
                profile.invalid, profile.data_type
            )),
            None => None,
        };
        let warning = problem.map(|problem| format!("Column `{}` {problem}.", self.name));
        (ColumnProfile { name: self.name, ..profile }, warning)
    }
}
