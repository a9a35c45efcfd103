//! Summaries of a stream in bounded memory. Each is exact until it is full, and knows whether it still is.

use std::cmp::Ordering;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::report::Counted;
use crate::Value;

/// Counts distinct fingerprints with a standard error of 0.8% (HyperLogLog, with Ertl's estimator).
pub struct Distinct(Vec<u8>);

impl Distinct {
    const BITS: u32 = 14;

    pub fn new() -> Self {
        Self(vec![0; 1 << Self::BITS])
    }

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

/// Numbers for quantiles. One at level `n` stands for 2ⁿ; a full level is sorted and sends every other one up.
pub struct Ranks {
    levels: Vec<Vec<f64>>,
    capacity: usize,
    /// One bit a level. Taking the odd and the even ones in turn lets the errors cancel.
    turns: u64,
    pub exact: bool,
}

impl Ranks {
    pub fn new(capacity: usize) -> Self {
        Self { levels: vec![Vec::new(); 64], capacity: capacity & !1, turns: 0, exact: true }
    }

    pub fn add(&mut self, number: f64, mut count: u64) {
        while count != 0 {
            let level = count.trailing_zeros() as usize;
            self.levels[level].push(number);
            if self.levels[level].len() >= self.capacity {
                self.compact(level);
            }
            count &= count - 1;
        }
    }

    fn compact(&mut self, level: usize) {
        let [full, next, ..] = &mut self.levels[level..] else { return };
        // Above the first level the numbers come in sorted runs, which the stable sort only merges.
        if level == 0 {
            full.sort_unstable_by(f64::total_cmp)
        } else {
            full.sort_by(f64::total_cmp)
        }
        self.turns ^= 1 << level;
        self.exact = false;
        next.extend(full.drain(full.len() % 2..).skip((self.turns >> level & 1) as usize).step_by(2));
        if next.len() >= self.capacity {
            self.compact(level + 1);
        }
    }

    /// The numbers in order, each with how many it stands for.
    pub fn sorted(&self) -> Vec<(f64, u64)> {
        let weighed = self.levels.iter().zip(0..).flat_map(|(all, level)| all.iter().map(move |&it| (it, 1 << level)));
        let mut sorted: Vec<_> = weighed.collect();
        sorted.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
        sorted
    }
}

/// The commonest values (Misra and Gries). When it is full every count falls by the median, and the rare ones leave.
pub struct Frequent {
    counts: FxHashMap<u64, Counted>,
    capacity: usize,
    /// The most that any count is short by.
    pub shortfall: u64,
}

impl Frequent {
    pub fn new(capacity: usize) -> Self {
        Self { counts: FxHashMap::default(), capacity, shortfall: 0 }
    }

    pub fn len(&self) -> usize {
        self.counts.len()
    }

    pub fn add(&mut self, fingerprint: u64, value: Value<&str>, count: u64) {
        self.counts.entry(fingerprint).or_insert_with(|| Counted { value: value.owned(), count: 0 }).count += count;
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

    pub fn add(&mut self, value: Value<&str>, count: u64) {
        let against = |held: &Counted| match held.value.view().order(value) {
            order if self.largest => order.reverse(),
            order => order,
        };
        if self.values.len() == self.capacity && self.values.back().map(against) == Some(Ordering::Less) {
            return;
        }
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
