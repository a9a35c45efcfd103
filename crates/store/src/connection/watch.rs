//! Tells a Neo4j that is busy from one that is gone.
//!
//! When the network goes or Neo4j's machine freezes, no connection is closed, and a statement would wait out its whole
//! time limit. So while one is slow, Neo4j is asked on a new connection whether it is still there.

use std::time::Duration;

use futures::future::BoxFuture;
use neo4rs::Graph;
use serde_json::Value;

use super::{Rows, statement};
use crate::{Error, Result, Store};

const SLOW: Duration = Duration::from_secs(5);
/// Longer than any pause of a healthy JVM.
const SILENT: Duration = Duration::from_secs(20);

impl Store {
    /// What `work` gives, or [`Error::Unreachable`] if Neo4j falls silent first.
    pub(super) async fn watched<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            outcome = work => outcome,
            () = self.silence() => Err(Error::Unreachable(format!("it has not answered for {SILENT:?}"))),
        }
    }

    fn silence(&self) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            loop {
                tokio::time::sleep(SLOW).await;
                let Ok(graph) = Graph::connect(self.driver.apart.clone()) else { continue };
                // A refusal is an answer too, and the statement itself will meet it if it matters.
                let asked = Rows::of_read(graph, statement("RETURN 1", &Value::Null, SILENT));
                if tokio::time::timeout(SILENT, asked).await.is_err() {
                    return;
                }
            }
        })
    }
}
