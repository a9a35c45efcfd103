//! What a driver does: it runs a query and hands over rows.

use std::ops::ControlFlow;

use futures::future::BoxFuture;
use lineal_model::Platform;

use super::Error;

/// Each cell as UTF-8 text, or as it is if it is binary.
pub type Row<'a> = &'a [Option<&'a [u8]>];

/// Takes a row, and says whether more are wanted.
pub type Sink<'a> = &'a mut (dyn FnMut(Row) -> ControlFlow<()> + Send);

pub trait Session: Send {
    fn platform(&self) -> Platform;

    /// Rows are handed over as they arrive, so that no result is held whole.
    fn query<'a>(&'a mut self, sql: &'a str, sink: Sink<'a>) -> BoxFuture<'a, Result<(), Error>>;
}

impl dyn Session + '_ {
    pub(super) async fn run(&mut self, sql: &str) -> Result<(), Error> {
        self.query(sql, &mut |_| ControlFlow::Continue(())).await
    }

    /// The first `N` cells of each row. A null is empty.
    pub(super) async fn bytes<const N: usize>(&mut self, sql: &str) -> Result<Vec<[Vec<u8>; N]>, Error> {
        let mut rows = Vec::new();
        self.query(sql, &mut |row| {
            rows.push(std::array::from_fn(|at| row.get(at).copied().flatten().unwrap_or_default().to_vec()));
            ControlFlow::Continue(())
        })
        .await?;
        Ok(rows)
    }

    pub(super) async fn texts<const N: usize>(&mut self, sql: &str) -> Result<Vec<[String; N]>, Error> {
        Ok(self.bytes(sql).await?.into_iter().map(|row| row.map(|cell| text(&cell))).collect())
    }
}

pub(super) fn text(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).into()
}
