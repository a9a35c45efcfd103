//! Rows in, figures out, in one pass and in bounded memory.
//!
//! The caller's thread reads rows into a batch while the other cores take the columns of the batch before. A column is
//! never split between threads, so the figures do not depend on how many there are.

pub(crate) mod batch;
mod column;
mod coverage;
pub(crate) mod reading;
pub mod report;
mod sketches;
mod summary;

use std::mem::replace;
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::batch::Batch;
use self::column::{Column, Plan};
use self::reading::Habits;
use self::report::Profile;
use crate::{Settings, Value};

/// How many distinct values a table's columns may count between them, and the least and most for one column.
const ROOM: usize = 1_000_000;
const COLUMN_ROOM: (usize, usize) = (64, 100_000);

/// Not the global pool: callers wait for this work, and they may be all of that pool's threads.
pub(crate) static POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().build().expect("the system lets threads start"));

/// Profiles the rows that it is given.
pub struct Profiler {
    settings: Settings,
    /// Those that have left `batch`.
    rows: u64,
    batch: Batch,
    sender: SyncSender<Batch>,
    worker: JoinHandle<Profile>,
}

impl Profiler {
    /// For a source that declares its types: a text that looks like a number stays a text.
    pub fn new(names: Vec<String>, settings: &Settings) -> Self {
        Self::with_habits(names, settings, Habits::typed())
    }

    pub(crate) fn with_habits(names: Vec<String>, settings: &Settings, habits: Habits) -> Self {
        let room = (ROOM / names.len().max(1)).clamp(COLUMN_ROOM.0, COLUMN_ROOM.1);
        let plan = Plan { settings: settings.clone(), habits, room };
        let batch = Batch::new(names.len());
        let (sender, batches) = sync_channel(1);
        let worker = thread::spawn(move || analyse(names, batches, &plan));
        Self { settings: settings.clone(), rows: 0, batch, sender, worker }
    }

    /// Adds a row. One that is too short ends in nulls.
    pub fn push<'a>(&mut self, row: impl IntoIterator<Item = Value<&'a str>>) {
        self.batch.push(row);
        if self.batch.is_full() {
            self.flush();
        }
    }

    /// For files that are stored by column. Their rows are counted by [`Self::add_rows`].
    pub(crate) fn push_cell(&mut self, column: usize, value: Value<&str>) {
        self.batch.push_cell(column, value);
        if self.batch.is_full() {
            self.flush();
        }
    }

    pub(crate) fn add_rows(&mut self, rows: u64) {
        self.batch.rows += rows;
    }

    /// Adds rows that another thread gathered.
    pub(crate) fn push_batch(&mut self, batch: Batch) {
        if self.batch.rows > 0 {
            self.flush();
        }
        self.send(batch);
    }

    fn flush(&mut self) {
        let next = Batch::new(self.batch.columns.len());
        let full = replace(&mut self.batch, next);
        self.send(full);
    }

    fn send(&mut self, batch: Batch) {
        self.rows += batch.rows;
        // Sending fails only if the worker panicked, which `finish` passes on.
        let _ = self.sender.send(batch);
    }

    /// Whether the reader should stop: the work was cancelled, or only the first rows are wanted and these are in.
    pub(crate) fn has_enough(&self) -> bool {
        self.settings.first_rows.is_some_and(|wanted| self.rows + self.batch.rows >= wanted)
            || self.settings.cancel.is_cancelled()
    }

    pub fn finish(mut self) -> Profile {
        self.flush();
        drop(self.sender);
        let mut profile = self.worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        profile.withhold(|column| column.privacy.hides_values() && !self.settings.not_private.contains(&column.name));
        profile
    }
}

fn analyse(names: Vec<String>, batches: Receiver<Batch>, plan: &Plan) -> Profile {
    let (mut columns, mut rows) = (names.into_iter().map(Column::new).collect::<Vec<_>>(), 0);
    for batch in batches {
        rows += batch.rows;
        let pairs = columns.par_iter_mut().zip(&batch.columns).with_max_len(1);
        POOL.install(|| pairs.for_each(|(column, cells)| cells.iter().for_each(|cell| column.add(cell, plan))));
    }
    let (columns, warnings): (_, Vec<_>) =
        POOL.install(|| columns.into_par_iter().map(|column| column.finish(rows, plan)).unzip());
    Profile { rows, columns, warnings: warnings.into_iter().flatten().collect(), ..Profile::default() }
}
