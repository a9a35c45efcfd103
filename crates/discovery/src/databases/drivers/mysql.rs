//! MySQL and MariaDB.

use futures::future::BoxFuture;
use lineal_model::Platform;
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, OptsBuilder, SslOpts, Value};

use super::refusal;
use crate::databases::{Connection, Error, Session, Sink, Tls};

/// The server's codes for a missing grant. It also says that a routine does not exist when the user may not see it.
const DENIALS: &[u16] = &[1044, 1142, 1143, 1227, 1305, 1370];

pub struct MySql(Conn);

fn fault(error: mysql_async::Error) -> Error {
    // Each layer of the library's errors repeats the one inside it.
    let innermost = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source()).last();
    match &error {
        mysql_async::Error::Server(own) => refusal(&own.message, DENIALS.contains(&own.code)),
        _ => refusal(&innermost.unwrap_or(&error).to_string(), false),
    }
}

pub async fn open(connection: &Connection, password: Option<&str>) -> Result<MySql, Error> {
    let tls = SslOpts::default()
        .with_root_certs(connection.authorities()?.into_iter().map(Into::into).collect())
        .with_danger_accept_invalid_certs(connection.tls == Tls::Encrypt);
    let options = OptsBuilder::default()
        .ip_or_hostname(connection.host())
        .tcp_port(connection.port.unwrap_or(3306))
        // Otherwise the library moves to whatever local socket the server names, without TLS.
        .prefer_socket(false)
        .user(connection.user.as_deref())
        .pass(password)
        .db_name(connection.database.as_deref())
        .ssl_opts((connection.tls != Tls::Off).then_some(tls));
    Ok(MySql(Conn::new(options).await.map_err(fault)?))
}

impl Session for MySql {
    fn platform(&self) -> Platform {
        Platform::MySql
    }

    fn query<'a>(&'a mut self, sql: &'a str, sink: Sink<'a>) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async move {
            let mut rows = self.0.query_iter(sql).await.map_err(fault)?;
            while let Some(row) = rows.next().await.map_err(fault)? {
                let cell = |at| match row.as_ref(at) {
                    Some(Value::Bytes(bytes)) => Some(bytes.as_slice()),
                    _ => None,
                };
                if sink(&(0..row.len()).map(cell).collect::<Vec<_>>()).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }
}
