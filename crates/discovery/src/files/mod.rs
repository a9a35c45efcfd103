//! Data files. Content says what a file is; its name only words the refusal.

mod delimited;
mod grid;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "sas7bdat")]
mod sas;
mod stata;
mod workbook;

use std::fs::File;
use std::io::Read;
use std::panic::catch_unwind;
use std::path::Path;

use crate::{Profile, Settings};

const SAS_MAGIC: &[u8] = b"\xb3\x14\x11\xcf\xbd\x92\x08\x00\x09\xc7\x31\x8c\x18\x1f\x10\x11";
/// Days from 1960, where SAS and Stata begin, to 1970.
const DAYS_FROM_1960: i64 = 3653;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{0} files are not supported; save the data as CSV")]
    Unsupported(&'static str),
    #[error("{0} files are not supported by this build; build it with `--features {0}`")]
    NotBuilt(&'static str),
    #[error("it cannot be read as {format}: {reason}")]
    Damaged { format: &'static str, reason: String },
    #[error("{0}")]
    Content(String),
}

fn damaged<E: ToString>(format: &'static str) -> impl Fn(E) -> Error + Copy {
    move |error| Error::Damaged { format, reason: error.to_string() }
}

/// Profiles the table in a file, or one sheet of a workbook.
pub fn profile_file(path: &Path, settings: &Settings) -> Result<Profile, Error> {
    if !path.metadata()?.is_file() {
        return Err(Error::Content("it is not a regular file".into()));
    }
    let mut head = Vec::new();
    File::open(path)?.take(1024).read_to_end(&mut head)?;
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_wide_text = encoding_rs::Encoding::for_bom(&head).is_some();
    let is_binary = !is_wide_text && head.iter().filter(|&&byte| byte < 9).count() > 2;
    let refuse = |reason: &str| Err(Error::Content(reason.into()));

    let read = match &head[..] {
        [] => return refuse("it is empty"),
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => workbook::profile,
        _ if is_binary && head.windows(7).any(|window| window == b"SASHDAT") => {
            let warning = "The layout of sashdat files is not public, so this one's rows and columns are unknown.";
            return Ok(Profile { warnings: vec![warning.into()], ..Profile::default() });
        }
        _ if head.get(16..32) == Some(SAS_MAGIC) => cfg_select! {
            feature = "sas7bdat" => { sas::profile }
            _ => { return Err(Error::NotBuilt("sas7bdat")) }
        },
        [b'P', b'A', b'R', b'1', ..] if is_binary => cfg_select! {
            feature = "parquet" => { parquet::profile }
            _ => { return Err(Error::NotBuilt("parquet")) }
        },
        [102..=115, 0..=2, 1, ..] => stata::profile,
        _ if head.starts_with(b"<stata_dta>") => stata::profile,
        [b'$', b'F', b'L', b'2' | b'3', ..] => return Err(Error::Unsupported("SPSS (sav)")),
        [b'O', b'R', b'C', ..] if is_binary => return Err(Error::Unsupported("ORC")),
        _ if extension == "jmp" && is_binary => return Err(Error::Unsupported("JMP")),
        [0x1F, 0x8B, ..] => return refuse("it is compressed with gzip; unpack it first"),
        _ if head.starts_with(b"version https://git-lfs") => {
            return refuse("it is a Git LFS pointer; run git lfs pull");
        }
        _ if is_binary => return refuse("it is not a known data format, nor text (UTF-16 needs a byte-order mark)"),
        [b'<', ..] if !matches!(&*extension, "csv" | "tsv" | "txt") => return Err(Error::Unsupported("HTML and XML")),
        _ if matches!(&*extension, "json" | "jsonl" | "ndjson") => return Err(Error::Unsupported("JSON")),
        _ => delimited::profile,
    };
    // The libraries for binary formats panic on some damaged files, and that must cost one file only.
    catch_unwind(|| read(path, settings)).unwrap_or_else(|_| refuse("its reader failed; the file may be damaged"))
}
