//! Takes a backup of one moment, while lineal runs.
//!
//! Neo4j has no snapshots. So the store is read again and again, and whatever has changed is copied, until one reading
//! finds all as the last one left it: then the copy is the store as it was between those two. Only the first reading
//! fetches every document's text. The copy lies in a temporary file, and memory holds a few numbers for each node.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Deserialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::file::{Header, Line, Node, Properties};
use crate::{Error, Result, Rows, Store};

/// From this reading on, the writes of this process wait, so that a busy server cannot keep its own backup from ending.
const FIRST_HELD: u32 = 3;
const MOST_READINGS: u32 = 40;
const READING_LIMIT: Duration = Duration::from_secs(3_600);
/// How much text is asked for at a time, and how much of the file is given out at a time.
const BATCH_BYTES: usize = 4 << 20;
const CHUNK_BYTES: usize = 256 << 10;

/// `backup/row.cypher`.
#[derive(Deserialize)]
struct Row {
    id: String,
    labels: Vec<String>,
    properties: Vec<(String, Value)>,
    edges: Vec<(String, String, Properties)>,
    /// Whether it has a long text, which never changes, and that text if it was asked for.
    bulky: bool,
    text: Option<String>,
}

/// The latest copy of a node.
struct Copied {
    digest: u64,
    line: usize,
    /// The last reading that found the node.
    reading: u32,
}

struct Spool {
    file: BufWriter<File>,
    lines: usize,
    ids: HashMap<String, u32>,
    copies: HashMap<u32, Copied>,
}

fn unwritable(error: io::Error) -> Error {
    Error::Invalid(format!("The backup could not be written to the temporary folder: {error}."))
}

async fn next(rows: &mut Rows) -> Result<Option<Row>> {
    let row = rows.next_json().await?.map(|row| serde_json::from_value(row.into()));
    row.transpose().map_err(|error| Error::Decode(error.to_string()))
}

impl Spool {
    fn id(&mut self, stored: &str) -> u32 {
        let next = self.ids.len() as u32;
        *self.ids.entry(stored.into()).or_insert(next)
    }

    /// The node without its long text, and a digest of that.
    fn node(&mut self, row: &mut Row) -> (Node, u64) {
        let edges = std::mem::take(&mut row.edges).into_iter();
        let mut edges: Vec<_> = edges.map(|(kind, to, properties)| (kind, self.id(&to), properties)).collect();
        edges.sort_by_cached_key(|edge| json!(edge).to_string());
        row.labels.sort();
        let properties = row.properties.drain(..).collect();
        let node = Node { id: self.id(&row.id), labels: row.labels.clone(), properties, edges };
        let digest = xxh3_64(json!(node).to_string().as_bytes());
        (node, digest)
    }

    fn append(&mut self, node: Node, digest: u64, reading: u32) -> Result<()> {
        self.copies.insert(node.id, Copied { digest, line: self.lines, reading });
        self.lines += 1;
        write_line(&mut self.file, &Line::Node(node)).map_err(unwritable)
    }

    /// Brings the copy up to date, and says whether it was so already.
    async fn read(&mut self, store: &Store, reading: u32) -> Result<bool> {
        let query = |nodes: &str| [nodes, cypher!("backup/saved"), cypher!("backup/row")].concat();
        let mut rows = store.stream_apart(&query("MATCH (n)\n"), &json!({"texts": false})).await?;
        let (mut still, mut batches, mut room) = (true, Vec::<Vec<String>>::new(), 0);
        while let Some(mut row) = next(&mut rows).await? {
            let (node, digest) = self.node(&mut row);
            if let Some(copy) = self.copies.get_mut(&node.id).filter(|copy| copy.digest == digest) {
                copy.reading = reading;
                continue;
            }
            // A parcel of events depends on nothing else, so a stream of them need not pause.
            still &= node.labels.iter().any(|label| label == "Inbox");
            if !row.bulky {
                self.append(node, digest, reading)?;
                continue;
            }
            let size = 1024 + node.properties.get("size").and_then(Value::as_u64).unwrap_or(0) as usize;
            match batches.last_mut().filter(|_| size <= room) {
                Some(batch) => batch.push(row.id),
                None => {
                    batches.push(vec![row.id]);
                    room = BATCH_BYTES;
                }
            }
            room = room.saturating_sub(size);
        }
        for ids in batches {
            let parameters = json!({"texts": true, "ids": ids});
            let mut rows = store.stream(&query(cypher!("backup/by-id")), parameters).await?;
            let mut missing = ids.len();
            while let Some(mut row) = next(&mut rows).await? {
                let (mut node, digest) = self.node(&mut row);
                node.properties.extend(row.text.map(|text| ("text".into(), text.into())));
                self.append(node, digest, reading)?;
                missing -= 1;
            }
            still &= missing == 0;
        }
        let before = self.copies.len();
        self.copies.retain(|_, copy| copy.reading == reading);
        Ok(still && self.copies.len() == before)
    }
}

fn write_line(out: &mut impl Write, line: &Line) -> io::Result<()> {
    serde_json::to_writer(&mut *out, line)?;
    out.write_all(b"\n")
}

impl Store {
    /// All that cannot be computed again, as it was at one moment during this call.
    pub async fn backup(&self) -> Result<Backup> {
        let file = BufWriter::new(tempfile::tempfile().map_err(unwritable)?);
        let mut spool = Spool { file, lines: 0, ids: HashMap::new(), copies: HashMap::new() };
        let (store, mut held) = (self.with_read_limit(READING_LIMIT), None);
        for reading in 1..=MOST_READINGS {
            // It lasts for two readings, and then what has waited gets its turn.
            if reading >= FIRST_HELD && (reading - FIRST_HELD).is_multiple_of(2) {
                drop(held.take());
                held = Some(self.pause_writes().await);
            }
            match spool.read(&store, reading).await {
                Ok(true) => return Backup::of(spool).map_err(unwritable),
                Ok(false) => {}
                // A node was deleted under the query.
                Err(Error::Query { code, .. }) if code.ends_with(".EntityNotFound") => {}
                Err(error) => return Err(error),
            }
        }
        Err(Error::Invalid(
            "Other servers or workers kept changing the store. Take the backup at a quieter time.".into(),
        ))
    }
}

/// The bytes of a backup's file, piece by piece. Each step blocks.
pub struct Backup {
    spool: io::Split<BufReader<File>>,
    /// For each line of the spool, whether it is the latest of a node that still exists.
    wanted: std::vec::IntoIter<bool>,
    nodes: usize,
    out: Option<GzEncoder<Vec<u8>>>,
}

impl Backup {
    fn of(Spool { file, lines, copies, .. }: Spool) -> io::Result<Self> {
        let mut file = file.into_inner()?;
        file.rewind()?;
        let mut wanted = vec![false; lines];
        copies.values().for_each(|copy| wanted[copy.line] = true);
        let mut out = GzEncoder::new(Vec::new(), Compression::fast());
        write_line(&mut out, &Line::LinealBackup(Header::now()))?;
        Ok(Self {
            spool: BufReader::new(file).split(b'\n'),
            wanted: wanted.into_iter(),
            nodes: copies.len(),
            out: Some(out),
        })
    }

    /// `None` once all has been given.
    pub fn next_bytes(&mut self) -> io::Result<Option<Vec<u8>>> {
        let Some(mut out) = self.out.take() else { return Ok(None) };
        while out.get_ref().len() < CHUNK_BYTES {
            let Some((line, wanted)) = self.spool.next().zip(self.wanted.next()) else {
                write_line(&mut out, &Line::End { nodes: self.nodes })?;
                return out.finish().map(Some);
            };
            if wanted {
                out.write_all(&line?)?;
                out.write_all(b"\n")?;
            }
        }
        Ok(Some(std::mem::take(self.out.insert(out).get_mut())))
    }
}
