//! Source text, and places in it.

use std::ops::Range;
use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128};

use crate::Str;

/// Names a document by its scan and path, so it is the same in every run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DocumentId(u64);

impl DocumentId {
    pub fn new(scan: &str, path: &str) -> Self {
        Self(xxh3_64_with_seed(path.as_bytes(), xxh3_64(scan.as_bytes())))
    }
}

/// UTF-8 text with secrets masked and lines ending in `\n`: a file, an archive entry, or canonical JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    pub id: DocumentId,
    pub scan: Str,
    /// Relative to the scan, with `/` between names. An archive is a folder: `Sales.ispac/Load.dtsx`.
    pub path: String,
    pub text: Arc<str>,
    /// A hash of the text.
    pub digest: u128,
}

impl Document {
    pub fn new(scan: &str, path: impl Into<String>, text: impl Into<Arc<str>>) -> Self {
        let (path, text) = (path.into(), text.into());
        Self { id: DocumentId::new(scan, &path), scan: scan.into(), digest: xxh3_128(text.as_bytes()), path, text }
    }

    /// The path without the file name; empty at the top of the scan.
    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit_once('/').map_or(&self.path, |(_, name)| name)
    }

    /// The file name without its extension.
    pub fn stem(&self) -> &str {
        self.file_name().rsplit_once('.').map_or(self.file_name(), |(stem, _)| stem)
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.file_name().rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
    }

    pub fn place(&self, span: impl Into<Span>) -> Place {
        Place { document: self.id, span: span.into() }
    }

    pub fn whole(&self) -> Place {
        self.place(0..self.text.len())
    }

    /// How many leading folders two documents share, plus one if they are of one scan. A name that has
    /// several definitions means the nearest.
    pub fn closeness(&self, other: &Document) -> usize {
        if self.scan != other.scan {
            return 0;
        }
        1 + self.path.split('/').zip(other.path.split('/')).take_while(|(own, their)| own == their).count()
    }
}

/// A range of bytes in some text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The least span that holds both.
    pub fn cover(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Span { start: range.start as u32, end: range.end as u32 }
    }
}

/// A span of a document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub document: DocumentId,
    pub span: Span,
}

/// Where each line of a text starts.
pub struct Lines(Vec<u32>);

impl Lines {
    pub fn new(text: &str) -> Self {
        let later = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        Self(std::iter::once(0).chain(later).collect())
    }

    /// The line, counted from 1, that holds this byte.
    pub fn line(&self, offset: u32) -> u32 {
        self.0.partition_point(|&start| start <= offset) as u32
    }
}
