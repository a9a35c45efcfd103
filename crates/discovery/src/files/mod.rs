//! Data files. Content says what a file is; its name only words the refusal.

mod binary;
mod delimited;
mod grid;
mod jmp;
#[cfg(feature = "orc")]
mod orc;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "sas7bdat")]
mod sas;
mod split;
mod spss;
mod stata;
mod workbook;

use std::fs::File;
use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::{DataType, Profile, Settings};

const SAS_MAGIC: &[u8] = b"\xb3\x14\x11\xcf\xbd\x92\x08\x00\x09\xc7\x31\x8c\x18\x1f\x10\x11";
const ENDINGS: [&str; 17] = [
    "csv", "tsv", "psv", "txt", "xls", "xlsx", "xlsm", "xlsb", "ods", "sas7bdat", "sashdat", "dta", "sav", "zsav",
    "parquet", "orc", "jmp",
];
/// A list of tables takes their columns and types from this many rows.
const LISTED_ROWS: u64 = 1_000;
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
    #[error("the work was cancelled")]
    Cancelled,
}

/// The table in a file, or one sheet of a workbook.
#[derive(Clone, Debug)]
pub struct FileTable {
    pub sheet: Option<String>,
    pub columns: Vec<FileColumn>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct FileColumn {
    pub name: String,
    pub data_type: DataType,
}

fn damaged<E: ToString>(format: &'static str) -> impl Fn(E) -> Error + Copy {
    move |error| Error::Damaged { format, reason: error.to_string() }
}

/// The error of one of our own readers of a binary format.
fn unreadable(format: &'static str) -> impl Fn(io::Error) -> Error {
    move |error| match error.kind() {
        io::ErrorKind::UnexpectedEof => damaged(format)("it is cut short"),
        _ => damaged(format)(error),
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a crawl should try this file, by its name alone. The lock files of open workbooks are left out.
pub fn is_data_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    ENDINGS.contains(&&*extension(path)) && !name.starts_with("~$") && !name.starts_with("._")
}

/// The tables in a file, with the columns and types of their first rows. A workbook has one for each sheet with rows.
pub fn list_tables(path: &Path, settings: &Settings) -> Result<Vec<FileTable>, Error> {
    let settings = &Settings { first_rows: Some(LISTED_ROWS), ..settings.clone() };
    let profiles = guarded(settings, || match format(path)? {
        Format::Workbook => workbook::profile_all(path, settings),
        Format::Table(read) => Ok(vec![read(path, settings)?]),
    })?;
    let table = |Profile { sheet, columns, warnings, .. }| {
        let columns = columns.into_iter().map(|it| FileColumn { name: it.name, data_type: it.data_type }).collect();
        FileTable { sheet, columns, warnings }
    };
    Ok(profiles.into_iter().map(table).collect())
}

/// Profiles the table in a file, or one sheet of a workbook.
pub fn profile_file(path: &Path, settings: &Settings) -> Result<Profile, Error> {
    guarded(settings, || match format(path)? {
        Format::Workbook => workbook::profile(path, settings),
        Format::Table(read) => read(path, settings),
    })
}

/// The libraries for binary formats panic on some damaged files, and that must cost one file only.
/// A reader that is cancelled just stops early, so what it returns is thrown away here.
fn guarded<T>(settings: &Settings, read: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let failed = |_| Err(Error::Content("its reader failed; the file may be damaged".into()));
    let result = catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(failed);
    if settings.cancel.is_cancelled() { Err(Error::Cancelled) } else { result }
}

enum Format {
    Workbook,
    Table(fn(&Path, &Settings) -> Result<Profile, Error>),
}

fn format(path: &Path) -> Result<Format, Error> {
    if !path.metadata()?.is_file() {
        return Err(Error::Content("it is not a regular file".into()));
    }
    let mut head = Vec::new();
    File::open(path)?.take(1024).read_to_end(&mut head)?;
    let extension = extension(path);
    let is_wide_text = encoding_rs::Encoding::for_bom(&head).is_some();
    let is_binary = !is_wide_text && head.iter().filter(|&&byte| byte < 9).count() > 2;
    let refuse = |reason: &str| Err(Error::Content(reason.into()));

    Ok(Format::Table(match &head[..] {
        [] => return refuse("it is empty"),
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => return Ok(Format::Workbook),
        _ if is_binary && head.windows(7).any(|window| window == b"SASHDAT") => sashdat,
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
        [b'$', b'F', b'L', b'2' | b'3', ..] => spss::profile,
        _ if head.get(8..20) == Some(b"ENCRYPTEDSAV") => return refuse("it is encrypted; save it without a password"),
        [b'O', b'R', b'C', ..] if is_binary => cfg_select! {
            feature = "orc" => { orc::profile }
            _ => { return Err(Error::NotBuilt("orc")) }
        },
        [0xFF, 0xFF, 0, 0, ..] => jmp::profile,
        [0x1F, 0x8B, ..] => return refuse("it is compressed with gzip; unpack it first"),
        _ if head.starts_with(b"version https://git-lfs") => {
            return refuse("it is a Git LFS pointer; run git lfs pull");
        }
        _ if is_binary => return refuse("it is not a known data format, nor text (UTF-16 needs a byte-order mark)"),
        [b'<', ..] if !matches!(&*extension, "csv" | "tsv" | "txt") => return Err(Error::Unsupported("HTML and XML")),
        _ if matches!(&*extension, "json" | "jsonl" | "ndjson") => return Err(Error::Unsupported("JSON")),
        _ => delimited::profile,
    }))
}

fn sashdat(_: &Path, _: &Settings) -> Result<Profile, Error> {
    let warning = "The layout of sashdat files is not public, so this one's rows and columns are unknown.";
    Ok(Profile { warnings: vec![warning.into()], ..Profile::default() })
}
