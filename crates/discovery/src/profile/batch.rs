//! Rows on their way from a reader to the columns.

use crate::Value;

const MOST_BYTES: usize = 1 << 22;

/// Some rows, held by column. Nulls take no room, since they are what is left of `rows`.
pub struct Batch {
    pub rows: u64,
    pub columns: Vec<Cells>,
    bytes: usize,
}

#[derive(Default)]
pub struct Cells {
    text: String,
    /// A text is its length. The texts follow one another in `text`.
    values: Vec<Value<u32>>,
}

impl Batch {
    pub fn new(width: usize) -> Self {
        Self { rows: 0, columns: (0..width).map(|_| Cells::default()).collect(), bytes: 0 }
    }

    /// Adds a row. One that is too short ends in nulls, and one that is too long is cut.
    #[inline]
    pub fn push<'a>(&mut self, row: impl IntoIterator<Item = Value<&'a str>>) {
        self.rows += 1;
        for (cells, value) in self.columns.iter_mut().zip(row) {
            self.bytes += cells.push(value);
        }
    }

    /// Adds a cell to a row that is counted separately.
    pub fn push_cell(&mut self, column: usize, value: Value<&str>) {
        self.bytes += self.columns[column].push(value);
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= MOST_BYTES
    }
}

impl Cells {
    /// Returns the room that it takes.
    #[inline]
    fn push(&mut self, value: Value<&str>) -> usize {
        if value.is_null() {
            return 0;
        }
        let before = self.text.len();
        self.values.push(value.map(|text| {
            self.text.push_str(text);
            text.len() as u32
        }));
        size_of::<Value<u32>>() + self.text.len() - before
    }

    pub fn iter(&self) -> impl Iterator<Item = Value<&str>> {
        let mut rest = self.text.as_str();
        self.values.iter().map(move |value| {
            value.map(|&length| {
                let text;
                (text, rest) = rest.split_at(length as usize);
                text
            })
        })
    }
}
