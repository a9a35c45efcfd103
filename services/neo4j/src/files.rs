//! Locks, and files that only their owner may read.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::error::{At, Error};

/// Creates a folder that others cannot enter. On Windows it takes the rights of the user's profile.
pub fn create_private_folder(path: &Path) -> Result<(), Error> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).at(path)
}

/// The secret in a file. If there is no file, 256 random bits in hex are put there, with owner-only rights.
pub fn read_or_create_secret(path: &Path) -> Result<String, Error> {
    if !path.exists() {
        create_secret(path).at(path)?;
    }
    Ok(fs::read_to_string(path).at(path)?.trim().to_owned())
}

/// The file appears whole or not at all, and of two processes the first wins.
fn create_secret(path: &Path) -> io::Result<()> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(bytes.map(|byte| format!("{byte:02x}")).concat().as_bytes())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(refused) if refused.error.kind() != ErrorKind::AlreadyExists => Err(refused.error),
        _ => Ok(()),
    }
}

fn open_lock(path: &Path) -> Result<File, Error> {
    File::options().create(true).truncate(false).write(true).open(path).at(path)
}

/// Takes a lock that lasts until the file is dropped or the process ends. `None` if somebody else holds it.
pub fn try_lock(path: &Path) -> Result<Option<File>, Error> {
    let file = open_lock(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(cause).at(path),
    }
}

/// Waits for a lock.
pub(crate) fn lock(path: &Path) -> Result<File, Error> {
    let file = open_lock(path)?;
    file.lock().at(path)?;
    Ok(file)
}
