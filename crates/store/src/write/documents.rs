//! A project's stored documents.

use std::collections::BTreeMap;

use lineal_model::{Document, Str};
use serde::Deserialize;
use serde_json::json;

use super::Lease;
use crate::{Error, Result, Store, keys};

/// How much text goes into one transaction, or one answer.
const BATCH_BYTES: usize = 4 << 20;

/// What is known of a document without its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listed {
    pub digest: u128,
    pub size: usize,
}

impl From<&Document> for Listed {
    fn from(document: &Document) -> Self {
        Self { digest: document.digest, size: document.text.len() }
    }
}

/// Documents by scan and path.
pub type Manifest = BTreeMap<(Str, String), Listed>;

/// Consecutive items that together stay within `BATCH_BYTES`, or a single larger one.
fn by_size<T>(items: &[T], size: impl Fn(&T) -> usize) -> Vec<&[T]> {
    // A node costs the transaction something, however short its text.
    let weight = |item| size(item) + 1024;
    let mut total = items.first().map_or(0, weight);
    let mut batches = Vec::new();
    let mut start = 0;
    for (at, item) in items.iter().enumerate().skip(1) {
        total += weight(item);
        if total > BATCH_BYTES {
            batches.push(&items[start..at]);
            (start, total) = (at, weight(item));
        }
    }
    batches.extend(Some(&items[start..]).filter(|rest| !rest.is_empty()));
    batches
}

impl Store {
    /// The project's current documents.
    pub async fn manifest(&self, project: &str) -> Result<Manifest> {
        #[derive(Deserialize)]
        struct Row {
            scan: Str,
            path: String,
            digest: String,
            size: usize,
        }
        let rows: Vec<Row> = self.write(cypher!("write/manifest"), json!({"project": project})).await?;
        let entry = |Row { scan, path, digest, size }| match u128::from_str_radix(&digest, 16) {
            Ok(digest) => Ok(((scan, path), Listed { digest, size })),
            Err(error) => Err(Error::Decode(format!("the digest of {path}: {error}"))),
        };
        rows.into_iter().map(entry).collect()
    }

    /// These entries of the project's manifest, with their texts.
    pub async fn load_documents(&self, project: &str, wanted: &[(&(Str, String), &Listed)]) -> Result<Vec<Document>> {
        #[derive(Deserialize)]
        struct Row {
            scan: String,
            path: String,
            text: String,
        }
        let mut documents = Vec::with_capacity(wanted.len());
        for batch in by_size(wanted, |(_, listed)| listed.size) {
            let keys: Vec<i64> = batch.iter().map(|((scan, path), _)| keys::document(project, scan, path)).collect();
            let rows: Vec<Row> = self.write(cypher!("write/documents"), json!({"keys": keys})).await?;
            documents.extend(rows.into_iter().map(|row| Document::new(&row.scan, row.path, row.text)));
        }
        Ok(documents)
    }
}

impl Lease {
    /// Stores documents where no reader looks, for the next commit to make current.
    pub(super) async fn stage(&self, documents: &[Document]) -> Result<()> {
        self.sweep().await?;
        let row = |document: &Document| {
            json!({
                "key": keys::document(self.project(), &document.scan, &document.path),
                "scan": document.scan,
                "path": document.path,
                "digest": format!("{:032x}", document.digest),
                "size": document.text.len(),
                "text": document.text,
            })
        };
        for batch in by_size(documents, |document| document.text.len()) {
            let rows: Vec<_> = batch.iter().map(row).collect();
            self.run(cypher!("write/documents-stage"), json!({"rows": rows})).await?;
        }
        Ok(())
    }

    /// Deletes the documents that are not current.
    pub(super) async fn sweep(&self) -> Result<()> {
        #[derive(Deserialize)]
        struct Row {
            key: i64,
            size: usize,
        }
        let parameters = json!({"project": self.project()});
        let loose: Vec<Row> = self.store().write(cypher!("write/documents-loose"), parameters).await?;
        for batch in by_size(&loose, |row| row.size) {
            let keys: Vec<i64> = batch.iter().map(|row| row.key).collect();
            self.run(cypher!("write/documents-sweep"), json!({"rows": keys})).await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_keep_every_item_and_a_large_one_goes_alone() {
        let (small, large) = (BATCH_BYTES / 3, BATCH_BYTES * 2);
        let sizes = [large, small, small, small, large];
        assert_eq!(by_size(&sizes, |&size| size), [&[large][..], &[small, small], &[small], &[large]]);
        assert!(by_size(&[], |&size: &usize| size).is_empty());
    }
}
