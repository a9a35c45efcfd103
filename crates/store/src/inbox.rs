//! Events that were acknowledged, and are not yet part of any document.
//!
//! They are stored in compressed parcels, because the driver stalls for 40 ms on a request of between 8 and 64 kB,
//! which is the size of most events.

use std::io::Read;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use serde::Deserialize;
use serde_json::json;

use crate::{Error, Result, Store, keys};

/// The most text that one run takes from the inbox, unless a single parcel is larger.
const PORTION_BYTES: usize = 128 << 20;

/// Parcels as they were stored.
#[derive(Default)]
pub struct Parcels {
    /// For [`crate::write::Commit::consumed`].
    pub keys: Vec<i64>,
    texts: Vec<String>,
}

/// JSON holds no such character outside an escape.
const SEPARATOR: &str = "\0";

impl Parcels {
    /// The events, in no fixed order. This takes CPU time.
    pub fn unpack(&self) -> Result<Vec<String>> {
        let mut events = Vec::new();
        for text in &self.texts {
            let damaged = |error: &dyn std::error::Error| Error::Decode(format!("a parcel of events: {error}"));
            let (bytes, mut joined) = (BASE64_STANDARD.decode(text).map_err(|error| damaged(&error))?, String::new());
            DeflateDecoder::new(&bytes[..]).read_to_string(&mut joined).map_err(|error| damaged(&error))?;
            events.extend(joined.split(SEPARATOR).map(String::from));
        }
        Ok(events)
    }
}

fn pack(joined: &str) -> String {
    let mut packed = Vec::new();
    let mut encoder = DeflateEncoder::new(joined.as_bytes(), Compression::fast());
    encoder.read_to_end(&mut packed).expect("memory can be read");
    BASE64_STANDARD.encode(packed)
}

impl Store {
    /// Returns once these JSON texts are durable.
    pub async fn add_to_inbox(&self, project: &str, events: &[String]) -> Result<()> {
        let joined = events.join(SEPARATOR);
        let (key, size) = (keys::of(&[&keys::random_id()]), joined.len());
        let packed = tokio::task::spawn_blocking(move || pack(&joined)).await;
        let text = packed.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        self.run(cypher!("write/inbox-add"), json!({"project": project, "key": key, "size": size, "text": text})).await
    }

    /// The oldest parcels of a project. They stay in the inbox until a commit consumes them.
    pub async fn read_inbox(&self, project: &str) -> Result<Parcels> {
        #[derive(Deserialize)]
        struct Row {
            key: i64,
            size: usize,
        }
        let listed: Vec<Row> = self.write(cypher!("write/inbox-list"), json!({"project": project})).await?;
        let mut taken = 0;
        let portion = listed.iter().take_while(|row| {
            taken += row.size;
            taken - row.size < PORTION_BYTES
        });
        let keys: Vec<i64> = portion.map(|row| row.key).collect();
        let texts = self.write(cypher!("write/inbox-read"), json!({"project": project, "keys": keys})).await?;
        Ok(Parcels { keys, texts })
    }

    /// The projects whose inbox has held a parcel for at least this long.
    pub async fn projects_with_events(&self, age: Duration) -> Result<Vec<String>> {
        self.write(cypher!("write/inbox-projects"), json!({"age": age.as_millis() as i64})).await
    }
}
