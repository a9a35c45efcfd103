//! Summaries of a stream in bounded memory. Each is exact until it is full, and knows whether it still is.

use std::cmp::Ordering;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::report::Counted;
use crate::{OwnedValue, Value};

/// Counts distinct fingerprints with a standard error of 0.8% (HyperLogLog, with Ertl's estimator).
pub struct Distinct(Vec<u8>);

impl Distinct {
    const BITS: u32 = 14;

    pub fn new() -> Self {
        Self(vec![0; 1 << Self::BITS])
    }

    #[inline]
    pub fn add(&mut self, fingerprint: u64) {
        let register = &mut self.0[(fingerprint >> (64 - Self::BITS)) as usize];
        *register = (*register).max((fingerprint << Self::BITS | 1).leading_zeros() as u8 + 1);
    }

    pub fn estimate(&self) -> u64 {
        let size = self.0.len() as f64;
        let empty = self.0.iter().filter(|&&rank| rank == 0).count() as f64 / size;
        let sigma = empty + (1..32).map(|k| empty.powf(2_f64.powi(k)) * 2_f64.powi(k - 1)).sum::<f64>();
        let filled: f64 = self.0.iter().filter(|&&rank| rank > 0).map(|&rank| 0.5_f64.powi(rank.into())).sum();
        (size * size / (2.0 * std::f64::consts::LN_2) / (size * sigma + filled)).round() as u64
    }
}

/// Numbers for quantiles. One at level `n` stands for 2ⁿ; a full level is sorted and sends one in eight up three levels.
pub struct Ranks {
    /// As integers that sort as the numbers do, which is faster.
    levels: Vec<Vec<i64>>,
    capacity: usize,
    /// Which of the eight is taken changes every time, so that the errors cancel.
    turn: i64,
    pub exact: bool,
}

/// Turns the bits of a float into an integer of the same order, and back.
fn sortable(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

impl Ranks {
    pub fn new(capacity: usize) -> Self {
        Self { levels: vec![Vec::new(); 64], capacity, turn: 0, exact: true }
    }

    #[inline]
    pub fn add(&mut self, number: f64, mut count: u64) {
        while count != 0 {
            let level = count.trailing_zeros() as usize;
            self.levels[level].push(sortable(number.to_bits() as i64));
            if self.levels[level].len() >= self.capacity {
                self.compact(level);
            }
            count &= count - 1;
        }
    }

    fn compact(&mut self, level: usize) {
        let [full, _, _, next, ..] = &mut self.levels[level..] else { return };
        full.sort_unstable();
        (self.turn, self.exact) = (self.turn + 1, false);
        let taken = Value::Int(self.turn).fingerprint() as usize % 8;
        next.extend(full.drain(full.len() % 8..).skip(taken).step_by(8));
        if next.len() >= self.capacity {
            self.compact(level + 3);
        }
    }

    /// The numbers in order, each with how many it stands for.
    pub fn sorted(&self) -> Vec<(f64, u64)> {
        let number = |held: i64| f64::from_bits(sortable(held) as u64);
        let weighed =
            self.levels.iter().zip(0..).flat_map(|(all, level)| all.iter().map(move |&it| (number(it), 1 << level)));
        let mut sorted: Vec<_> = weighed.collect();
        sorted.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
        sorted
    }
}

/// The commonest values (Misra and Gries). When it is full every count falls by the median, and the rare ones leave.
pub struct Frequent {
    counts: FxHashMap<u64, Counted>,
    capacity: usize,
    /// Once it has been full, a value gets in only after a few like it have come lately. That spares a column of
    /// unique values nearly all the work. These count what was turned away, by fingerprint.
    gate: Vec<u8>,
    /// How many more values the gate sees before it forgets.
    lately: usize,
    /// The most that any count is short by.
    pub shortfall: u64,
}

impl Frequent {
    const TURNED_AWAY: u64 = 3;

    pub fn new(capacity: usize) -> Self {
        Self { counts: FxHashMap::default(), capacity, gate: Vec::new(), lately: 0, shortfall: 0 }
    }

    pub fn len(&self) -> usize {
        self.counts.len()
    }

    #[inline]
    pub fn add(&mut self, fingerprint: u64, value: impl FnOnce() -> OwnedValue, count: u64) {
        if self.shortfall == 0 || self.passes(fingerprint, count) {
            self.count(fingerprint, value, count);
        }
    }

    #[inline]
    fn passes(&mut self, fingerprint: u64, count: u64) -> bool {
        if self.lately == 0 {
            self.gate.clear();
            self.gate.resize(self.capacity.next_power_of_two() * 8, 0);
            self.lately = self.gate.len() / 2;
            self.shortfall += Self::TURNED_AWAY;
        }
        self.lately -= 1;
        let slot = fingerprint as usize & (self.gate.len() - 1);
        let passes = u64::from(self.gate[slot]) + count > Self::TURNED_AWAY;
        self.gate[slot] += if passes { 0 } else { count as u8 };
        passes
    }

    fn count(&mut self, fingerprint: u64, value: impl FnOnce() -> OwnedValue, count: u64) {
        self.counts.entry(fingerprint).or_insert_with(|| Counted { value: value(), count: 0 }).count += count;
        if self.counts.len() > self.capacity {
            let mut counts: Vec<u64> = self.counts.values().map(|counted| counted.count).collect();
            let median = *counts.select_nth_unstable(self.capacity / 2).1;
            self.counts.retain(|_, counted| {
                counted.count = counted.count.saturating_sub(median);
                counted.count > 0
            });
            self.shortfall += median;
        }
    }

    /// Leaves out those whose count is no larger than its error.
    pub fn top(self, most: usize) -> Vec<Counted> {
        let mut top: Vec<_> = self.counts.into_values().filter(|counted| counted.count > self.shortfall).collect();
        top.sort_unstable_by(|a, b| b.count.cmp(&a.count).then_with(|| a.value.view().order(b.value.view())));
        top.into_iter().take(most).collect()
    }
}

/// The values at one end of the order, outermost first, with exact counts.
pub struct Extremes {
    pub values: VecDeque<Counted>,
    capacity: usize,
    largest: bool,
}

impl Extremes {
    pub fn new(capacity: usize, largest: bool) -> Self {
        Self { values: VecDeque::new(), capacity: capacity.max(1), largest }
    }

    /// `Less` if `held` lies further out than `value`.
    #[inline]
    fn compare(&self, held: &Counted, value: Value<&str>) -> Ordering {
        let order = held.value.view().order(value);
        if self.largest { order.reverse() } else { order }
    }

    #[inline]
    pub fn add(&mut self, value: Value<&str>, count: u64) {
        if self.values.get(self.capacity - 1).is_none_or(|last| self.compare(last, value) != Ordering::Less) {
            self.insert(value, count);
        }
    }

    fn insert(&mut self, value: Value<&str>, count: u64) {
        let against = |held: &Counted| self.compare(held, value);
        // Sorted files put every value at the very end.
        let is_outermost = self.values.front().map(against) == Some(Ordering::Greater);
        match if is_outermost { Err(0) } else { self.values.binary_search_by(against) } {
            Ok(index) => self.values[index].count += count,
            Err(index) => {
                self.values.insert(index, Counted { value: value.owned(), count });
                self.values.truncate(self.capacity);
            }
        }
    }
}
