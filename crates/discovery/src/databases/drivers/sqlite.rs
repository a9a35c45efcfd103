//! SQLite files.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use futures::future::BoxFuture;
use lineal_model::Platform;
use rusqlite::OpenFlags;
use rusqlite::types::ValueRef;

use super::blocking::{self, Outlet};
use super::refusal;
use crate::databases::{Connection, Error, Session, Sink};

pub struct Sqlite(Arc<Mutex<rusqlite::Connection>>);

fn fault(error: rusqlite::Error) -> Error {
    refusal(&error.to_string(), false)
}

pub async fn open(connection: &Connection) -> Result<Sqlite, Error> {
    let path = connection.path.clone().unwrap_or_default();
    let open = move || -> rusqlite::Result<_> {
        let file = rusqlite::Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        // A file that is no database shows so only when it is first read.
        file.execute_batch("PRAGMA trusted_schema = OFF; SELECT 1 FROM sqlite_master WHERE 0")?;
        Ok(Sqlite(Arc::new(Mutex::new(file))))
    };
    blocking::run(move || open().map_err(fault)).await
}

/// Changes with any write to the file, or to its log.
pub fn file_stamp(path: &Path) -> Option<String> {
    let stamp = |path: &Path| {
        let about = path.metadata().ok().filter(|about| about.len() > 0)?;
        Some(format!("{} {:?}", about.len(), about.modified().ok()?))
    };
    let mut log = path.canonicalize().ok()?.into_os_string();
    log.push("-wal");
    Some(stamp(path)? + &stamp(log.as_ref()).unwrap_or_default())
}

fn fetch(file: &mut rusqlite::Connection, sql: &str, outlet: &mut Outlet) -> rusqlite::Result<()> {
    file.progress_handler(10_000, Some(outlet.abandonment()))?;
    let mut statement = file.prepare(sql)?;
    let width = statement.column_count();
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let cell = |at| match row.get_ref_unwrap(at) {
            ValueRef::Null => None,
            ValueRef::Integer(number) => Some(number.to_string().into_bytes()),
            ValueRef::Real(number) => Some(number.to_string().into_bytes()),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(bytes.to_vec()),
        };
        if outlet.push((0..width).map(cell).collect()).is_break() {
            break;
        }
    }
    Ok(())
}

impl Session for Sqlite {
    fn platform(&self) -> Platform {
        Platform::Sqlite
    }

    fn query<'a>(&'a mut self, sql: &'a str, sink: Sink<'a>) -> BoxFuture<'a, Result<(), Error>> {
        let (file, sql) = (self.0.clone(), sql.to_owned());
        Box::pin(blocking::stream(sink, move |outlet| {
            fetch(&mut file.lock().unwrap_or_else(PoisonError::into_inner), &sql, outlet).map_err(fault)
        }))
    }
}
