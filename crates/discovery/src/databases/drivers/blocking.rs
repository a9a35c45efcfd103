//! Brings the rows of a library that blocks to an asynchronous caller.

use std::ops::ControlFlow;

use tokio::sync::mpsc::{Sender, channel};

use crate::databases::{Error, Sink};

pub type OwnedRow = Vec<Option<Vec<u8>>>;

const BATCH_BYTES: usize = 1 << 16;

/// Where a blocking thread puts rows.
pub struct Outlet {
    sender: Sender<Vec<OwnedRow>>,
    batch: Vec<OwnedRow>,
    bytes: usize,
}

impl Outlet {
    /// Breaks once nobody waits for more.
    pub fn push(&mut self, row: OwnedRow) -> ControlFlow<()> {
        self.bytes += row.iter().map(|cell| 8 + cell.as_ref().map_or(0, Vec::len)).sum::<usize>();
        self.batch.push(row);
        if self.bytes < BATCH_BYTES { ControlFlow::Continue(()) } else { self.flush() }
    }

    fn flush(&mut self) -> ControlFlow<()> {
        self.bytes = 0;
        match self.sender.blocking_send(std::mem::take(&mut self.batch)) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    }

    /// Tells whether the caller has gone, for a query that is slow to give a row.
    pub fn abandonment(&self) -> impl Fn() -> bool + Send + 'static {
        let sender = self.sender.downgrade();
        move || sender.upgrade().is_none_or(|sender| sender.is_closed())
    }
}

pub async fn run<T: Send + 'static>(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(Error::Query("the driver failed".into())))
}

pub async fn stream(
    sink: Sink<'_>,
    produce: impl FnOnce(&mut Outlet) -> Result<(), Error> + Send + 'static,
) -> Result<(), Error> {
    let (sender, mut batches) = channel(2);
    let produced = run(move || {
        let mut outlet = Outlet { sender, batch: Vec::new(), bytes: 0 };
        produce(&mut outlet).map(|()| _ = outlet.flush())
    });
    let consumed = async move {
        while let Some(batch) = batches.recv().await {
            if batch.iter().any(|row| sink(&row.iter().map(Option::as_deref).collect::<Vec<_>>()).is_break()) {
                break;
            }
        }
    };
    futures::join!(produced, consumed).0
}
