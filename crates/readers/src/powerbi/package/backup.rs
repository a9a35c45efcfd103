//! The `DataModel` of a `.pbix`: a compressed backup, in which one file is a SQLite catalog of the model.
//!
//! The backup is unpacked a chunk at a time and only the catalog is kept, so its rows cost no memory.

use ripbi_xpress9::Decoder;

use super::xpress;
use crate::archive::{SIZE_LIMIT, Unreadable};

/// The length of the sentence that opens a compressed backup.
const HEADER: usize = 102;
/// The most that one chunk, and that all of them, may unpack to. Power BI writes chunks of 2 MiB.
const CHUNK_LIMIT: usize = 64 << 20;
const STREAM_LIMIT: u64 = 4 << 30;

const SIGNATURE: &[u8] = b"SQLite format 3\0";
/// The length of a SQLite file's header.
const SQLITE_HEADER: usize = 100;

/// The model as TMSL.
pub fn catalog(backup: &[u8]) -> Result<String, Unreadable> {
    let opening = super::wide_text(&backup[..backup.len().min(HEADER)]).to_lowercase();
    let mut search = Search::default();
    let found = if opening.contains("xpress9") {
        search.unpack(backup.get(HEADER..).unwrap_or_default(), opening.contains("multithreaded"))?
    } else {
        search.feed(backup)?
    };
    found.ok_or_else(|| Unreadable("Its model has no catalog; a Power BI Desktop of 2017 or later writes one.".into()))
}

fn cut_off() -> Unreadable {
    Unreadable::damaged("its model ends early")
}

pub fn number<const BYTES: usize>(rest: &mut &[u8]) -> Result<usize, Unreadable> {
    let bytes = rest.split_off(..BYTES).ok_or_else(cut_off)?;
    Ok(bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

/// Looks for the catalog in a stream of bytes.
#[derive(Default)]
struct Search {
    /// What may be the start of the catalog.
    held: Vec<u8>,
}

impl Search {
    fn unpack(&mut self, mut rest: &[u8], is_threaded: bool) -> Result<Option<String>, Unreadable> {
        // Each thread wrote a run of chunks that has a history of its own. The first runs are of another length.
        let (mut later_run, mut first_run, mut first_runs) = (usize::MAX, 0, 0);
        if is_threaded {
            (later_run, first_run, first_runs) =
                (number::<8>(&mut rest)?, number::<8>(&mut rest)?, number::<8>(&mut rest)?);
            rest = rest.get(16..).ok_or_else(cut_off)?;
        }
        let mut chunks = Vec::new();
        while !rest.is_empty() {
            let (plain, packed) = (number::<4>(&mut rest)?, number::<4>(&mut rest)?);
            chunks.push((plain, rest.split_off(..packed).ok_or_else(cut_off)?));
        }
        if chunks.iter().any(|&(plain, _)| plain > CHUNK_LIMIT)
            || chunks.iter().map(|&(plain, _)| plain as u64).sum::<u64>() > STREAM_LIMIT
        {
            return Err(Unreadable(format!(
                "Its model unpacks to more than {} GiB; scan it as a template or a project.",
                STREAM_LIMIT >> 30
            )));
        }
        let (first, later) = chunks.split_at(first_run.saturating_mul(first_runs).min(chunks.len()));
        let mut plain = Vec::new();
        for run in first.chunks(first_run.max(1)).chain(later.chunks(later_run.max(1))) {
            let mut decoder = Decoder::new().map_err(Unreadable::damaged)?;
            for &(length, packed) in run {
                plain.resize(length, 0);
                decoder.decode_chunk(packed, &mut plain).map_err(Unreadable::damaged)?;
                if let Some(model) = self.feed(&plain)? {
                    return Ok(Some(model));
                }
            }
        }
        Ok(None)
    }

    fn feed(&mut self, bytes: &[u8]) -> Result<Option<String>, Unreadable> {
        self.held.extend(bytes);
        let found = memchr::memmem::find(&self.held, SIGNATURE);
        let start = found.unwrap_or(self.held.len().saturating_sub(SIGNATURE.len()));
        self.held.drain(..start.saturating_sub(xpress::PREFIX));
        let file = |length: usize| match xpress::opens(&self.held) {
            true => Some(xpress::unpack(&self.held, length)).filter(|plain| plain.len() >= length),
            false => self.held[start.min(xpress::PREFIX)..].get(..length).map(<[u8]>::to_vec),
        };
        let Some(header) = found.and_then(|_| file(SQLITE_HEADER)) else { return Ok(None) };
        let field =
            |at: std::ops::Range<usize>| header[at].iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let length = field(28..32) * if field(16..18) == 1 { 1 << 16 } else { field(16..18) };
        if length > SIZE_LIMIT {
            return Err(Unreadable::too_large());
        }
        let catalog = file((length as usize).max(SQLITE_HEADER));
        catalog.map(|mut catalog| super::catalog::tmsl(&mut catalog).map_err(Unreadable::damaged)).transpose()
    }
}
