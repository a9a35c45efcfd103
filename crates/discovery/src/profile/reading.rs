//! Deciding what a column's texts are: numbers, dates, truth values or just text.

use compact_str::{CompactString, ToCompactString};

use crate::classify::names_a_date;
use crate::{DateOrder, Decimal, Settings, Value, spelling};

/// A column keeps its type while this share of its values fit.
const FITTING: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Number(Decimal),
    Time(DateOrder),
    /// Days since the end of 1899, as a spreadsheet shows a date that has lost its format.
    Serial(Decimal),
    Truth,
    Text,
}

use Reading::{Number, Serial, Text, Time, Truth};

const NUMBERS: [Reading; 2] = [Number(Decimal::Point), Number(Decimal::Comma)];
const TIMES: [Reading; 2] = [Time(DateOrder::Dmy), Time(DateOrder::Mdy)];

impl Reading {
    /// `None` if the cell does not fit. `spare` holds any text that has to be made.
    #[inline]
    pub fn read<'a>(self, cell: Value<&'a str>, spare: &'a mut CompactString) -> Option<Value<&'a str>> {
        let (text, read) = match (self, cell) {
            (Number(_), Value::Float(number)) => return number.is_finite().then_some(cell),
            (Text, Value::Text(_)) | (Number(_), Value::Int(_)) | (Time(_), Value::Time(_)) => return Some(cell),
            (Truth, Value::Bool(_)) | (Serial(_), Value::Time(_)) => return Some(cell),
            (Serial(decimal), _) => return serial(cell, decimal),
            (Text, _) => {
                *spare = cell.to_compact_string();
                return Some(Value::Text(spare));
            }
            (Number(decimal), Value::Text(text)) => (text, spelling::number(text, decimal)),
            (Time(order), Value::Text(text)) => (text, spelling::time(text, order)),
            (Truth, Value::Text(text)) => (text, spelling::truth(text)),
            _ => return None,
        };
        read.or_else(|| spelling::is_missing(text).then_some(Value::Null))
    }
}

/// Only numbers from 1927 to 2119 pass.
fn serial(cell: Value<&str>, decimal: Decimal) -> Option<Value<&'static str>> {
    let days = match cell {
        Value::Text(text) if spelling::is_missing(text) => return Some(Value::Null),
        Value::Text(text) => spelling::number(text, decimal)?.position()?,
        number => number.position()?,
    };
    (10_000.0..80_000.0).contains(&days).then(|| Value::seconds((days * 86_400.0).round(), 25_569))
}

/// What is known about a whole table's spelling.
#[derive(Clone, Default)]
pub struct Habits {
    /// The source declares its types, so a text is a text.
    pub typed: bool,
    /// What the user said.
    ordered: Vec<Reading>,
    /// What decides where a column's own values do not, strongest first.
    likely: Vec<Reading>,
}

impl Habits {
    pub fn typed() -> Self {
        Self { typed: true, ..Self::default() }
    }

    /// Learns from the first rows, where one column's 13/02/2024 explains another's 01/02/2024.
    pub fn learn<'a>(cells: impl Iterator<Item = Value<&'a str>>, delimiter: Option<u8>, settings: &Settings) -> Self {
        let cells: Vec<_> = cells.map(|cell| (cell, 1)).collect();
        let mut likely = Vec::new();
        for pair in [NUMBERS, TIMES] {
            let tally = Tally::of(pair, &cells);
            likely
                .extend((0..2).filter(|&side| tally.alone[side] > 0 && tally.alone[1 - side] == 0).map(|it| pair[it]));
        }
        likely.extend(settings.locale.iter().flat_map(|locale| [Number(locale.decimal()), Time(locale.date_order())]));
        // Semicolons are the mark of a decimal comma, though no proof of one.
        let has_comma = || cells.iter().any(|cell| matches!(cell.0, Value::Text(text) if is_grouped(text)));
        if delimiter == Some(b',') || (delimiter != Some(b';') && !has_comma()) {
            likely.push(NUMBERS[0]);
        }
        let ordered = settings.decimal.map(Number).into_iter().chain(settings.date_order.map(Time)).collect();
        Self { typed: false, ordered, likely }
    }

    /// The readings that suit these counted values: one, or two that the values cannot tell apart.
    pub fn readings(&self, name: &str, cells: &[(Value<&str>, u64)]) -> Vec<Reading> {
        let readings = self.plain_readings(cells);
        let is_serial = |decimal| {
            let is_odd =
                |cell| serial(cell, decimal).is_none() && Number(decimal).read(cell, &mut Default::default()).is_some();
            !self.typed && names_a_date(name) && !cells.iter().any(|cell| is_odd(cell.0))
        };
        match readings[..] {
            [Number(decimal)] if is_serial(decimal) => vec![Serial(decimal)],
            _ => readings,
        }
    }

    fn plain_readings(&self, cells: &[(Value<&str>, u64)]) -> Vec<Reading> {
        let is_text = |cell: &(Value<&str>, u64)| match cell.0 {
            Value::Text(text) => self.typed || spelling::is_code(text),
            _ => false,
        };
        if cells.iter().any(is_text) {
            return vec![Text];
        }
        let is_present =
            |cell: &&(Value<&str>, u64)| !matches!(cell.0, Value::Text(text) if spelling::is_missing(text));
        let present: u64 = cells.iter().filter(is_present).map(|cell| cell.1).sum();
        for mut pair in [NUMBERS, TIMES, [Truth; 2]] {
            if let Some(&ordered) = self.ordered.iter().find(|reading| pair.contains(reading)) {
                pair = [ordered; 2];
            }
            // Text is given up on early, since failing to read every value of it is slow.
            let misfits =
                cells.iter().filter(|cell| pair.iter().all(|it| it.read(cell.0, &mut Default::default()).is_none()));
            let mut unfit = 0;
            let mut running = misfits.map(|cell| {
                unfit += cell.1;
                unfit
            });
            if running.any(|unfit| unfit as f64 > present as f64 * (1.0 - FITTING) + 1.0) {
                continue;
            }
            let Tally { alone, both, differ } = Tally::of(pair, cells);
            if present == 0 || ((both + alone[0].max(alone[1])) as f64) < present as f64 * FITTING {
                continue;
            }
            return match self.likely.iter().find(|reading| pair.contains(reading)) {
                _ if alone[0] != alone[1] => vec![pair[usize::from(alone[1] > alone[0])]],
                Some(&likely) => vec![likely],
                None if differ => pair.to_vec(),
                None => vec![pair[0]],
            };
        }
        vec![Text]
    }
}

fn is_grouped(text: &str) -> bool {
    text.contains(',') && spelling::number(text, Decimal::Comma).is_some()
}

/// How two rival readings fare.
#[derive(Default)]
struct Tally {
    alone: [u64; 2],
    both: u64,
    differ: bool,
}

impl Tally {
    fn of(pair: [Reading; 2], cells: &[(Value<&str>, u64)]) -> Self {
        let (mut tally, mut left, mut right) = (Self::default(), CompactString::default(), CompactString::default());
        for &(cell, count) in cells {
            match (pair[0].read(cell, &mut left), pair[1].read(cell, &mut right)) {
                (None, None) | (Some(Value::Null), _) => {}
                (Some(_), None) => tally.alone[0] += count,
                (None, Some(_)) => tally.alone[1] += count,
                (Some(left), Some(right)) => {
                    tally.both += count;
                    tally.differ |= left != right;
                }
            }
        }
        tally
    }
}
