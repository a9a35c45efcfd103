//! Computes a graph together with what is recorded about it: what changed, and what nothing uses.

use std::sync::Arc;

use lineal_model::{Document, Graph};
use lineal_readers::{Cache, Options, compute};
use lineal_review::{Change, Usage, Version, compare, usage};

pub(crate) struct Reviewed {
    pub graph: Graph,
    pub changes: Vec<Change>,
    pub usage: Usage,
}

/// `earlier` are the documents to compare with, if there are any. Both sides are read under today's options and by this
/// version of lineal, so that only what differs in the sources shows. `known` is their graph, if it is at hand.
pub(crate) fn review(
    earlier: &[Document],
    known: Option<Arc<Graph>>,
    documents: &[Document],
    options: &Options,
    readings: &Cache,
) -> Reviewed {
    let before = (!earlier.is_empty()).then(|| known.unwrap_or_else(|| compute(earlier, options, readings).into()));
    let graph = compute(documents, options, readings);
    let compared = |before: Arc<Graph>| compare(&Version::new(&before, earlier), &Version::new(&graph, documents));
    let (changes, usage) = rayon::join(|| before.map(compared), || usage(&graph));
    Reviewed { usage, changes: changes.unwrap_or_default(), graph }
}
