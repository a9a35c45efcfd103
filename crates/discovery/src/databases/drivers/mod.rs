//! One small module for each client library.

mod blocking;
mod mysql;
#[cfg(feature = "odbc")]
mod odbc;
mod postgres;
mod sqlite;
mod sqlserver;

pub use self::sqlite::file_stamp;
use super::{Connection, Engine, Error, Session};

pub async fn open(connection: &Connection, password: Option<&str>) -> Result<Box<dyn Session>, Error> {
    lineal_tls::install();
    Ok(match connection.engine {
        Engine::Postgres => Box::new(postgres::open(connection, password).await?),
        Engine::MySql => Box::new(mysql::open(connection, password).await?),
        Engine::SqlServer => Box::new(sqlserver::open(connection, password).await?),
        Engine::Sqlite => Box::new(sqlite::open(connection).await?),
        #[cfg(feature = "odbc")]
        Engine::Odbc => Box::new(odbc::open(connection, password).await?),
        #[cfg(not(feature = "odbc"))]
        Engine::Odbc => return Err(Error::Settings("this build has no ODBC; build it with `--features odbc`".into())),
    })
}

/// A library's error with its causes. `is_denial` says that the user lacks a grant.
fn failure(error: &dyn std::error::Error, is_denial: bool) -> Error {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    refusal(&text, is_denial)
}

fn refusal(message: &str, is_denial: bool) -> Error {
    let message = message.trim().trim_end_matches('.').into();
    if is_denial { Error::Denied(message) } else { Error::Query(message) }
}
