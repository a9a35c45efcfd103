//! CSV and other delimited text.
//!
//! The file is cut into blocks where rows seem to end, and all cores split them. If a block turns out to end inside a
//! quoted value, the next one is split again with that row's start before it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::mpsc::sync_channel;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::grid::{Body, Grid, usual};
use super::{Error, split};
use crate::profile::POOL;
use crate::{Decimal, Profile, Settings, spelling};

const BLOCK: usize = 1 << 20;
/// More blocks at once would only cost memory, since the columns could not keep up.
const MOST_BLOCKS: usize = 12;
const LONGEST_ROW: u64 = 16 << 20;

pub fn profile(path: &Path, settings: &Settings) -> Result<Profile, Error> {
    let mut blocks = Blocks::open(path)?;
    let mut head = blocks.next()?.map(Block::text).unwrap_or_default();

    // Excel's way to name the delimiter.
    let declared = match *head.as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, b'\r' | b'\n', ..] if delimiter.is_ascii() => {
            head.drain(..5);
            Some(delimiter)
        }
        _ => None,
    };
    let delimiter = match settings.delimiter {
        Some(letter) if letter.is_ascii() => letter as u8,
        Some(letter) => return Err(Error::Content(format!("the delimiter must be ASCII, which `{letter}` is not"))),
        None => declared.unwrap_or_else(|| guess_delimiter(&head)),
    };

    let mut table = Table { grid: Grid::new(Some(delimiter), settings), delimiter, line: 1, rest: String::new() };
    table.split(&head)?;
    let mut splitting = VecDeque::new();
    while !table.grid.has_enough() {
        while splitting.len() <= POOL.current_num_threads().min(MOST_BLOCKS)
            && let Some(block) = blocks.next()?
        {
            let Some(body) = table.grid.body() else {
                table.split(&block.text())?;
                continue;
            };
            let (sender, receiver) = sync_channel(1);
            POOL.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| block.split(body, delimiter))))));
            splitting.push_back(receiver);
        }
        match splitting.pop_front().and_then(|receiver| receiver.recv().ok()) {
            Some(part) => table.join(part.unwrap_or_else(|panic| resume_unwind(panic)))?,
            None if table.rest.is_empty() => break,
            None => return Err(table.endless_row()),
        }
    }
    table.grid.finish()?.ok_or_else(|| Error::Content("it has no rows".into()))
}

/// Takes the blocks in their order.
struct Table<'a> {
    grid: Grid<'a>,
    delimiter: u8,
    /// The start of a row that the last block did not finish, and its line.
    rest: String,
    line: u64,
}

impl Table<'_> {
    fn split(&mut self, text: &str) -> Result<(), Error> {
        let (text, mut result) = (std::mem::take(&mut self.rest) + text, Ok(()));
        let end = split::rows(&text, self.delimiter, |row| {
            result = self.grid.push(self.line + row.line, row.cells());
            if result.is_err() || self.grid.has_enough() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        result.and_then(|()| self.advance(&text, end))
    }

    fn join(&mut self, (text, body, end): (String, Body, split::End)) -> Result<(), Error> {
        if !self.rest.is_empty() {
            return self.split(&text);
        }
        self.grid.join(body, self.line)?;
        self.advance(&text, end)
    }

    fn advance(&mut self, text: &str, end: split::End) -> Result<(), Error> {
        self.line += end.lines;
        self.rest = text[end.offset..].into();
        if self.rest.len() as u64 > LONGEST_ROW { Err(self.endless_row()) } else { Ok(()) }
    }

    fn endless_row(&self) -> Error {
        Error::Content(format!("the row on line {} has a quote that never closes, or is over 16 MB", self.line))
    }
}

/// Whole lines, not yet decoded.
struct Block(Vec<u8>, &'static Encoding);

impl Block {
    fn text(self) -> String {
        self.1.decode_without_bom_handling(&self.0).0.into_owned()
    }

    fn split(self, mut body: Body, delimiter: u8) -> (String, Body, split::End) {
        let text = self.text();
        let end = split::rows(&text, delimiter, |row| {
            body.push(row.line, row.cells());
            ControlFlow::Continue(())
        });
        (text, body, end)
    }
}

struct Blocks<'a> {
    path: &'a Path,
    source: Box<dyn Read>,
    /// Unknown until there is a byte-order mark, or something that is not ASCII.
    encoding: Option<&'static Encoding>,
    /// What was read beyond the last block.
    ahead: Vec<u8>,
}

impl<'a> Blocks<'a> {
    fn open(path: &'a Path) -> io::Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let encoding = Encoding::for_bom(file.fill_buf()?).map(|_| UTF_8);
        let source: Box<dyn Read> = match encoding {
            Some(_) => Box::new(DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(file)),
            None => Box::new(file),
        };
        Ok(Self { path, source, encoding, ahead: Vec::new() })
    }

    fn next(&mut self) -> io::Result<Option<Block>> {
        let mut bytes = std::mem::take(&mut self.ahead);
        loop {
            bytes.reserve(BLOCK + 1);
            if self.source.by_ref().take(BLOCK as u64).read_to_end(&mut bytes)? < BLOCK {
                bytes.extend((!bytes.is_empty()).then_some(b'\n'));
                break;
            } else if let Some(end) = split::last_row_end(&bytes) {
                self.ahead = bytes.split_off(end);
                break;
            } else if bytes.len() as u64 > LONGEST_ROW {
                break;
            }
        }
        if self.encoding.is_none() && !bytes.is_ascii() {
            self.encoding = Some(encoding(self.path)?);
        }
        Ok((!bytes.is_empty()).then(|| Block(bytes, self.encoding.unwrap_or(UTF_8))))
    }
}

/// The detector is slow and learns nothing from ASCII, so it is shown the first words that are not, wherever they are.
fn encoding(path: &Path) -> io::Result<&'static Encoding> {
    let (mut file, mut block) = (BufReader::new(File::open(path)?), Vec::with_capacity(2 * BLOCK));
    let (mut detector, mut wanted) = (EncodingDetector::new(Iso2022JpDetection::Deny), 2_000);
    while wanted > 0 && file.by_ref().take(BLOCK as u64).read_to_end(&mut block)? > 0 {
        file.by_ref().take(LONGEST_ROW).read_until(b'\n', &mut block)?;
        if !block.is_ascii() {
            for word in block.split_inclusive(|&byte| byte <= b',').filter(|word| !word.is_ascii()).take(wanted) {
                detector.feed(word, false);
                wanted -= 1;
            }
        }
        block.clear();
    }
    detector.feed(b" ", true);
    Ok(detector.guess(None, Utf8Detection::Allow))
}

/// The delimiter that gives the most rows one width. A tie goes against the comma, which values often hold.
fn guess_delimiter(text: &str) -> u8 {
    let mut lines = text.lines().take(200).map(str::trim).filter(|line| !line.is_empty());
    let is_one_column_of_numbers = lines.next().is_some_and(|name| !name.contains([',', ';', '\t', '|', '\r']))
        && lines.all(|line| spelling::number(line, Decimal::Comma).is_some());
    if is_one_column_of_numbers {
        return b';';
    }
    let fit = |delimiter: u8| {
        let mut widths = Vec::new();
        split::rows(text, delimiter, |row| {
            widths.push(row.cells().len());
            if widths.len() < 200 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let rows = usual(widths.iter().copied().filter(|&width| width > 1)).1;
        (rows * 2 > widths.len() || widths.first() > Some(&1)).then_some((rows, delimiter))
    };
    b",|;\t".iter().copied().filter_map(fit).max_by_key(|fit| fit.0).map_or(b',', |fit| fit.1)
}
