//! Questions about a stored graph. The Cypher is in `cypher/read/`.

mod browse;
mod diagnostics;
mod elements;
pub mod lineage;
mod names;
mod node;
mod rehearsal;
mod search;
mod units;
mod words;

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::browse::{Group, KindCount, Listing, Shelf};
pub use self::diagnostics::{DiagnosticCount, DiagnosticFilter};
use self::lineage::ContextCache;
pub(crate) use self::node::Named;
pub use self::node::{Facts, Location, Node};
pub use self::search::{Resolution, Search};
pub use self::units::UNITS_AT_ONCE;
pub use self::words::{search_terms, words};
use crate::{Result, Store, keys};

/// The driver does not set `TCP_NODELAY`, so a request of 15 to 50 kB stalls for 40 ms. This many keys stay below that.
const KEYS_IN_A_REQUEST: usize = 800;
const REQUESTS_AT_ONCE: usize = 4;

/// Reads one project. A read can overlap a write: see [`Store::consistent`].
#[derive(Clone)]
pub struct Reader {
    store: Store,
    project: Arc<str>,
    context: Option<Arc<ContextCache>>,
}

/// Which part of a long list to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Page {
    pub offset: u32,
    pub first: u32,
}

impl Reader {
    pub fn new(store: Store, project: &str) -> Self {
        Self { store, project: project.into(), context: None }
    }

    /// The same reader, sharing what surrounds its answers with other readers of the project's present revision.
    pub fn with_context(&self, context: Arc<ContextCache>) -> Self {
        Self { context: Some(context), ..self.clone() }
    }

    pub fn project(&self) -> &str {
        &self.project
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn dictionary(&self) -> crate::dictionary::Dictionary {
        crate::dictionary::Dictionary::new(self.store.clone(), &self.project)
    }

    fn key(&self, id: &str) -> i64 {
        keys::element(&self.project, id)
    }

    /// Runs a query with `$project` set, and `$facts` on unless the parameters say otherwise.
    pub(crate) async fn rows<T: DeserializeOwned>(&self, query: &str, mut parameters: Value) -> Result<Vec<T>> {
        parameters["project"] = self.project().into();
        if parameters["facts"].is_null() {
            parameters["facts"] = true.into();
        }
        self.store.read(&expand(query), parameters).await
    }

    /// Runs a query over `$keys`, a few hundred at a time.
    async fn rows_by_key<T: DeserializeOwned>(&self, query: &str, keys: &[i64], parameters: Value) -> Result<Vec<T>> {
        let requests: Vec<_> = keys
            .chunks(KEYS_IN_A_REQUEST)
            .map(|keys| {
                let mut parameters = parameters.clone();
                parameters["keys"] = keys.into();
                self.rows::<T>(query, parameters)
            })
            .collect();
        stream::iter(requests).buffered(REQUESTS_AT_ONCE).try_concat().await
    }
}

/// Fills in the two projections that queries share: `@element` of the node `n`, and `@link` of the edge `r` to `m`.
/// Rows are lists because the driver builds a hash table for each map.
fn expand(query: &str) -> String {
    let (element, link) = (cypher!("read/element-row"), cypher!("read/link-row"));
    query.replace("@element", element.trim_end()).replace("@link", link.trim_end())
}
