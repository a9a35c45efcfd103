//! Keeps what was read from a document for as long as its text stays the same.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lineal_model::{Document, DocumentId};
use rustc_hash::{FxBuildHasher, FxHashMap};

struct Kept {
    /// Of the text and of whatever else the reading depended on.
    stamp: (u128, u64),
    value: Arc<dyn Any + Send + Sync>,
}

/// One project's readings. Give the same cache to each [`crate::compute`] of that project.
#[derive(Default)]
pub struct Cache(Mutex<FxHashMap<(DocumentId, TypeId), Kept>>);

impl Cache {
    /// The `T` that was read from this document under these `settings`, or else what `read` gives now.
    pub fn get<T: Any + Send + Sync>(
        &self,
        document: &Document,
        settings: impl Hash,
        read: impl FnOnce() -> T,
    ) -> Arc<T> {
        let (key, stamp) = ((document.id, TypeId::of::<T>()), (document.digest, FxBuildHasher.hash_one(settings)));
        let kept = self.lock().get(&key).filter(|kept| kept.stamp == stamp).map(|kept| kept.value.clone());
        kept.and_then(|value| value.downcast().ok()).unwrap_or_else(|| {
            let value = Arc::new(read());
            self.lock().insert(key, Kept { stamp, value: value.clone() });
            value
        })
    }

    /// Forgets the documents that are no longer in the project.
    pub(crate) fn keep_only(&self, documents: &[Document]) {
        let current: rustc_hash::FxHashSet<DocumentId> = documents.iter().map(|document| document.id).collect();
        self.lock().retain(|(document, _), _| current.contains(document));
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<(DocumentId, TypeId), Kept>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
