//! The period and the area that a table covers. They give values away, so they follow from what is not withheld.

use std::collections::BTreeSet;

use super::report::{Area, Bounds, ColumnProfile, DataType, Period, Profile, Values};
use crate::classify::places;
use crate::{DateOrder, OwnedValue, SemanticType, Value, spelling};

impl Profile {
    /// Removes every value of the columns that `is_private` picks, from the period and the area too.
    pub fn withhold(&mut self, is_private: impl Fn(&ColumnProfile) -> bool) {
        self.columns.iter_mut().filter(|column| is_private(column)).for_each(ColumnProfile::withhold);
        (self.period, self.area) = (period(&self.columns), area(&self.columns));
    }
}

impl ColumnProfile {
    /// Removes every figure that gives away a value. Counts, lengths and patterns stay.
    pub fn withhold(&mut self) {
        (self.values, self.chart, self.withheld) = (Values::default(), None, true);
    }
}

fn period(columns: &[ColumnProfile]) -> Option<Period> {
    // A profile that was read back from JSON has its dates as texts.
    let position = |date: &OwnedValue| match date {
        Value::Text(text) => spelling::time(text, DateOrder::Dmy)?.position(),
        date => date.position(),
    };
    let dates = columns.iter().filter(|it| matches!(it.data_type, DataType::Date | DataType::Timestamp));
    let periods = dates.filter_map(|column| {
        Some(Period { column: column.name.clone(), from: column.values.min.clone()?, to: column.values.max.clone()? })
    });
    periods.max_by_key(|period| position(&period.to).zip(position(&period.from)).map(|(to, from)| (to - from) as i64))
}

fn area(columns: &[ColumnProfile]) -> Option<Area> {
    let of = |wanted| columns.iter().filter(move |it| it.semantic_type == Some(wanted)).map(|it| &it.values);
    let range = |wanted| of(wanted).find_map(|it| it.min.as_ref()?.position().zip(it.max.as_ref()?.position()));
    let ranges = range(SemanticType::Latitude).zip(range(SemanticType::Longitude));
    let bounds = ranges.map(|((south, north), (west, east))| Bounds { south, north, west, east });

    let named = |wanted| of(wanted).flat_map(|it| &it.places).map(String::as_str).collect::<BTreeSet<_>>();
    let (mut countries, regions) = (named(SemanticType::Country), named(SemanticType::Region));
    countries.extend(regions.iter().filter_map(|region| places::country_of(region)));
    let [countries, regions] = [countries, regions].map(|names| names.into_iter().map(Into::into).collect::<Vec<_>>());
    (bounds.is_some() || !countries.is_empty() || !regions.is_empty()).then_some(Area { bounds, countries, regions })
}
