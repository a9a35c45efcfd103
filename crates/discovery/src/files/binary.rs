//! Numbers and runs of bytes from a file that may lie about their lengths.

use std::io::{self, ErrorKind, Read};

pub struct Input<R> {
    pub source: R,
    pub is_big_endian: bool,
}

pub fn invalid(reason: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, reason.into())
}

impl<R: Read> Input<R> {
    pub fn little_endian(source: R) -> Self {
        Self { source, is_big_endian: false }
    }

    pub fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.source.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// A number of one to eight bytes.
    pub fn unsigned(&mut self, width: u8) -> io::Result<u64> {
        let mut bytes = [0; 8];
        let used = bytes.get_mut(..width.into()).filter(|used| !used.is_empty());
        let used = used.ok_or_else(|| invalid(format!("it has a number of {width} bytes")))?;
        self.source.read_exact(used)?;
        if self.is_big_endian {
            used.reverse();
        }
        Ok(u64::from_le_bytes(bytes))
    }

    pub fn signed(&mut self, width: u8) -> io::Result<i64> {
        let number = self.unsigned(width)?;
        let unused = 64 - 8 * width;
        Ok((number << unused) as i64 >> unused)
    }

    pub fn float(&mut self) -> io::Result<f64> {
        self.unsigned(8).map(f64::from_bits)
    }

    /// Memory grows with what is really there, not with the length that is claimed.
    pub fn bytes(&mut self, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length.min(1024) as usize);
        let read = self.source.by_ref().take(length).read_to_end(&mut bytes)?;
        if read as u64 == length { Ok(bytes) } else { Err(ErrorKind::UnexpectedEof.into()) }
    }

    /// Bytes that follow their length, which is a number of this width.
    pub fn counted(&mut self, width: u8) -> io::Result<Vec<u8>> {
        let length = self.unsigned(width)?;
        self.bytes(length)
    }

    pub fn skip(&mut self, length: u64) -> io::Result<()> {
        let read = io::copy(&mut self.source.by_ref().take(length), &mut io::sink())?;
        if read == length { Ok(()) } else { Err(ErrorKind::UnexpectedEof.into()) }
    }
}
