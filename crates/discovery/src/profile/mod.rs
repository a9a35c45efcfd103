//! Rows in, figures out, in one pass and in bounded memory.
//!
//! The caller's thread reads rows into a batch while the other cores take the columns of the batch before. A column is
//! never split between threads, so the figures do not depend on how many there are.

mod column;
pub(crate) mod reading;
pub mod report;
mod sketches;
mod summary;

use std::mem::replace;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use rayon::prelude::*;

use self::column::{Column, Plan};
use self::reading::Habits;
use self::report::{Area, DataType, Period, Profile};
use crate::{Sampling, SemanticType, Settings, Value};

/// How many distinct values a table's columns may count between them, and the least and most for one column.
const ROOM: usize = 1_000_000;
const COLUMN_ROOM: (usize, usize) = (64, 100_000);
const BATCH_CELLS: usize = 1 << 18;
const BATCH_BYTES: usize = 1 << 22;

/// Profiles the rows that it is given.
pub struct Profiler {
    sampling: Sampling,
    rows: u64,
    /// Rows since the last one that was taken into the sample.
    passed: u64,
    batch: Batch,
    sender: SyncSender<Batch>,
    worker: JoinHandle<Profile>,
}

struct Batch {
    text: String,
    /// A text is a start and an end in `text`.
    columns: Vec<Vec<Value<(u32, u32)>>>,
    weights: Vec<u64>,
}

impl Batch {
    fn new(width: usize, rows: usize, bytes: usize) -> Self {
        let columns = (0..width).map(|_| Vec::with_capacity(rows)).collect();
        Self { text: String::with_capacity(bytes), columns, weights: Vec::with_capacity(rows) }
    }
}

impl Profiler {
    /// For a source that declares its types: a text that looks like a number stays a text.
    pub fn new(names: Vec<String>, settings: &Settings) -> Self {
        Self::with_habits(names, settings, Habits::typed())
    }

    pub(crate) fn with_habits(names: Vec<String>, settings: &Settings, habits: Habits) -> Self {
        let room = (ROOM / names.len().max(1)).clamp(COLUMN_ROOM.0, COLUMN_ROOM.1);
        let plan = Plan { settings: settings.clone(), habits, room };
        let batch = Batch::new(names.len(), 0, 0);
        let (sender, batches) = sync_channel(1);
        let worker = thread::spawn(move || analyse(names, batches, &plan));
        Self { sampling: settings.sampling, rows: 0, passed: 0, batch, sender, worker }
    }

    /// Adds a row. One that is too short ends in nulls.
    pub fn push<'a>(&mut self, row: impl IntoIterator<Item = Value<&'a str>>) {
        let (Batch { text, columns, weights }, mut row) = (&mut self.batch, row.into_iter());
        for column in columns.iter_mut() {
            column.push(row.next().unwrap_or(Value::Null).map(|cell| {
                text.push_str(cell);
                ((text.len() - cell.len()) as u32, text.len() as u32)
            }));
        }
        self.rows += 1;
        // Rows are drawn by a hash of their number, since every fifth row would fall in step with a cycle in the data.
        let drawn = || Value::Int(self.rows as i64).fingerprint() % 100 < u64::from(self.sampling.percent);
        let is_taken = self.rows <= self.sampling.above_rows || drawn();
        self.passed += 1;
        weights.push(if is_taken { replace(&mut self.passed, 0) } else { 0 });

        if weights.len() * columns.len().max(1) >= BATCH_CELLS || text.len() >= BATCH_BYTES {
            let next = Batch::new(columns.len(), weights.len(), text.len());
            // Sending fails only if the worker panicked, which `finish` passes on.
            let _ = self.sender.send(replace(&mut self.batch, next));
        }
    }

    pub fn finish(self) -> Profile {
        let _ = self.sender.send(self.batch);
        drop(self.sender);
        let profile = self.worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Profile { rows: self.rows, period: period(&profile), area: area(&profile), ..profile }
    }
}

fn analyse(names: Vec<String>, batches: Receiver<Batch>, plan: &Plan) -> Profile {
    let mut columns: Vec<Column> = names.into_iter().map(Column::new).collect();
    for batch in batches {
        columns.par_iter_mut().zip(&batch.columns).with_max_len(1).for_each(|(column, cells)| {
            for (cell, &weight) in cells.iter().zip(&batch.weights) {
                column.add(cell.map(|&(start, end)| &batch.text[start as usize..end as usize]), weight, plan);
            }
        });
    }
    let (columns, warnings): (_, Vec<_>) = columns.into_par_iter().map(|column| column.finish(plan)).unzip();
    Profile { columns, warnings: warnings.into_iter().flatten().collect(), ..Profile::default() }
}

fn period(profile: &Profile) -> Option<Period> {
    let dates = profile.columns.iter().filter(|it| matches!(it.data_type, DataType::Date | DataType::Timestamp));
    let periods = dates.filter_map(|column| {
        Some(Period { column: column.name.clone(), from: column.values.min.clone()?, to: column.values.max.clone()? })
    });
    periods.max_by_key(|period| period.to.position().zip(period.from.position()).map(|(to, from)| (to - from) as i64))
}

fn area(profile: &Profile) -> Option<Area> {
    let range = |wanted| {
        let values = &profile.columns.iter().find(|column| column.semantic_type == Some(wanted))?.values;
        values.min.as_ref()?.position().zip(values.max.as_ref()?.position())
    };
    let ((south, north), (west, east)) = (range(SemanticType::Latitude)?, range(SemanticType::Longitude)?);
    Some(Area { south, north, west, east })
}
