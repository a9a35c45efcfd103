//! How tables stand to each other.

use fastrand::Rng;

use super::{Column, Field, Table};

const SUBJECTS: [&str; 12] = [
    "account", "branch", "carrier", "contract", "device", "employee", "item", "lease", "order", "plant", "sale",
    "shipment",
];
const MEASURES: [&str; 12] =
    ["amount", "balance", "code", "cost", "day", "grade", "label", "margin", "quantity", "rate", "state", "weight"];

const LAYERS: usize = 8;
const DIMENSIONS: usize = 10;
const RING: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Shape {
    /// Eight layers of tables with 25 columns. A third of the loads also join one of ten dimensions
    Warehouse,
    /// The same with 1,000 columns in each table
    Wide,
    /// One chain of tables with 5 columns
    Chain,
    /// Pairs of tables, each loading from both of the pair before, so that paths double at each step
    Diamonds,
    /// Rings of twelve tables, each ring also loading from the one before
    Cycles,
    /// One table that all the others load from
    Hub,
}

impl Shape {
    pub const ALL: [Shape; 6] = [Self::Warehouse, Self::Wide, Self::Chain, Self::Diamonds, Self::Cycles, Self::Hub];

    fn width(self) -> usize {
        match self {
            Shape::Warehouse | Shape::Hub => 25,
            Shape::Wide => 1_000,
            Shape::Chain | Shape::Diamonds | Shape::Cycles => 5,
        }
    }

    pub(super) fn tables(self, columns: usize, rng: &mut Rng) -> Vec<Table> {
        let (width, group) = (self.width(), if self == Shape::Cycles { RING } else { LAYERS });
        let count = (columns / width).max(1).next_multiple_of(group);
        let table = |index: usize| {
            let parents = self.parents(index, count, rng);
            let name = format!("{}_{index}", SUBJECTS[rng.usize(..SUBJECTS.len())]);
            let column = |(column, name)| Column { name, sources: self.sources(&parents, column, rng) };
            let names = column_names(width, &mut Rng::with_seed(index as u64));
            Table { name, columns: names.into_iter().enumerate().map(column).collect(), parents }
        };
        (0..count).map(table).collect()
    }

    fn parents(self, index: usize, count: usize, rng: &mut Rng) -> Vec<usize> {
        match self {
            Shape::Warehouse | Shape::Wide => layered(index, count / LAYERS, rng),
            Shape::Chain => index.checked_sub(1).into_iter().collect(),
            Shape::Diamonds => (index & !1).checked_sub(2).map_or(Vec::new(), |first| vec![first, first + 1]),
            Shape::Cycles if index.is_multiple_of(RING) => {
                [index + RING - 1].into_iter().chain(index.checked_sub(1)).collect()
            }
            Shape::Cycles => vec![index - 1],
            Shape::Hub => Vec::from_iter((index > 0).then_some(0)),
        }
    }

    fn sources(self, parents: &[usize], column: usize, rng: &mut Rng) -> Vec<Field> {
        let namesakes = parents.iter().map(|&table| Field { table, column });
        match self {
            Shape::Warehouse | Shape::Wide if column > 0 && !parents.is_empty() => {
                let count = if rng.u8(..4) == 0 { 2 } else { 1 };
                let any = |_| Field { table: parents[rng.usize(..parents.len())], column: rng.usize(..self.width()) };
                let mut sources: Vec<Field> = (0..count).map(any).collect();
                sources.dedup();
                sources
            }
            Shape::Warehouse | Shape::Wide => namesakes.take(1).collect(),
            _ => namesakes.collect(),
        }
    }
}

/// One or two tables of the layer before, and perhaps a dimension. The `n`th dimension is joined `1/n` as often as the
/// first, so a few columns reach a large part of the estate.
fn layered(index: usize, in_a_layer: usize, rng: &mut Rng) -> Vec<usize> {
    let layer = index / in_a_layer;
    let Some(before) = layer.checked_sub(1) else { return Vec::new() };
    let count = if rng.u8(..3) == 0 { 2 } else { 1 };
    let mut parents: Vec<usize> = (0..count).map(|_| before * in_a_layer + rng.usize(..in_a_layer)).collect();
    parents.dedup();
    if layer > 1 && rng.u8(..3) == 0 {
        let ranks = std::iter::repeat_with(|| (rng.usize(..DIMENSIONS.min(in_a_layer)), rng.f64()));
        let mut kept = ranks.filter(|&(rank, chance)| chance * (rank + 1) as f64 <= 1.0);
        let dimension = kept.next().map(|(rank, _)| in_a_layer + rank);
        parents.extend(dimension.filter(|dimension| !parents.contains(dimension)));
    }
    parents
}

/// A key, then names that recur from table to table as real ones do.
fn column_names(width: usize, rng: &mut Rng) -> Vec<String> {
    let pairs = SUBJECTS.len() * MEASURES.len();
    let name = |number: usize| {
        let stem = format!("{}_{}", SUBJECTS[number % SUBJECTS.len()], MEASURES[number % pairs / SUBJECTS.len()]);
        if number < pairs { stem } else { format!("{stem}_{}", number / pairs) }
    };
    let numbers = rng.choose_multiple(0..width.max(pairs), width - 1);
    std::iter::once("row_key".into()).chain(numbers.into_iter().map(name)).collect()
}
