//! Zip archives, read within limits.

use std::fmt::Display;
use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::decode;
use crate::format::{Entry, has_ending};

/// The most that one file may hold, and that all that is taken from one archive may unpack to.
pub const SIZE_LIMIT: u64 = 512 << 20;

/// Why a file cannot be read, as a sentence.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreadable(pub String);

impl Unreadable {
    pub fn damaged(cause: impl Display) -> Self {
        Self(format!("The archive is cut off, damaged or encrypted ({cause})."))
    }

    pub fn too_large() -> Self {
        Self(format!("It holds or unpacks to more than {} MiB, which is the limit for one file.", SIZE_LIMIT >> 20))
    }
}

pub struct Archive {
    zip: ZipArchive<Cursor<Vec<u8>>>,
    /// How many more bytes may be unpacked.
    room: u64,
}

impl Archive {
    pub fn open(bytes: Vec<u8>) -> Result<Self, Unreadable> {
        Ok(Self { zip: ZipArchive::new(Cursor::new(bytes)).map_err(Unreadable::damaged)?, room: SIZE_LIMIT })
    }

    /// Opens an archive that was inside this one, and hands it to `read`. Both draw on one limit.
    pub fn inner<T>(
        &mut self,
        bytes: Vec<u8>,
        read: impl FnOnce(&mut Archive) -> Result<T, Unreadable>,
    ) -> Result<T, Unreadable> {
        let mut inner = Self { room: self.room, ..Self::open(bytes)? };
        let result = read(&mut inner);
        self.room = inner.room;
        result
    }

    /// All of its bytes, for a library that opens it by itself, if what it says it unpacks to is within the limit.
    pub fn whole(&mut self) -> Result<Cursor<Vec<u8>>, Unreadable> {
        self.spend(self.zip.decompressed_size().and_then(|size| size.try_into().ok()).unwrap_or(0))?;
        Ok(self.zip.clone().into_inner())
    }

    /// The names of its entries, as they are stored.
    pub fn names(&self) -> Vec<String> {
        self.zip.file_names().flatten().map(String::from).collect()
    }

    /// Counts bytes that a reader is about to unpack by other means against the limit.
    pub fn spend(&mut self, bytes: u64) -> Result<(), Unreadable> {
        self.room = self.room.checked_sub(bytes).ok_or_else(Unreadable::too_large)?;
        Ok(())
    }

    /// The bytes of an entry, or `None` if there is none of that name.
    pub fn bytes(&mut self, name: &str) -> Result<Option<Vec<u8>>, Unreadable> {
        let Some(index) = self.zip.index_for_name(name) else { return Ok(None) };
        let entry = self.zip.by_index(index).map_err(Unreadable::damaged)?;
        if entry.size() > self.room {
            return Err(Unreadable::too_large());
        }
        let mut bytes = Vec::new();
        entry.take(self.room + 1).read_to_end(&mut bytes).map_err(Unreadable::damaged)?;
        self.spend(bytes.len() as u64)?;
        Ok(Some(bytes))
    }

    /// The text of every entry that has one of these endings.
    pub fn texts(&mut self, endings: &[&str]) -> Result<Vec<Entry>, Unreadable> {
        let mut entries = Vec::new();
        for name in self.names().into_iter().filter(|name| has_ending(name, endings)) {
            entries.extend(self.bytes(&name)?.map(|bytes| (name, decode(&bytes))));
        }
        Ok(entries)
    }
}
