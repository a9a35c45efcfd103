//! SQL Server and Azure SQL.

use std::borrow::Cow;

use futures::TryStreamExt;
use futures::future::BoxFuture;
use lineal_model::Platform;
use tiberius::error::Error as Fault;
use tiberius::{AuthMethod, Client, ColumnData, Config, EncryptionLevel, SqlBrowser};
use tokio::net::TcpStream;
use tokio_util::compat::{Compat, TokioAsyncWriteCompatExt};

use super::{failure, refusal};
use crate::databases::{Connection, Error, Session, Sink, Tls};

/// The server's numbers for a missing grant. With the last, SSISDB turns away a login that is not of Windows.
const DENIALS: &[u32] = &[229, 230, 262, 297, 300, 916, 27123];

pub struct SqlServer(Client<Compat<TcpStream>>);

fn fault(error: Fault) -> Error {
    match &error {
        Fault::Server(own) => refusal(own.message(), DENIALS.contains(&own.code())),
        _ => failure(&error, false),
    }
}

fn authentication(user: Option<&str>, password: &str) -> Result<AuthMethod, Error> {
    match user {
        #[cfg(windows)]
        Some(user) if user.contains('\\') => Ok(AuthMethod::windows(user, password)),
        Some(user) => Ok(AuthMethod::sql_server(user, password)),
        #[cfg(any(windows, feature = "kerberos"))]
        None => Ok(AuthMethod::Integrated),
        #[cfg(not(any(windows, feature = "kerberos")))]
        None => Err(Error::Settings(
            "give `user` and a password, or build lineal with `--features kerberos` to sign in with a ticket".into(),
        )),
    }
}

/// Takes `HOST`, `HOST\INSTANCE` or `HOST,PORT`. An instance's port is asked of the SQL Server Browser, unless given.
fn aim(config: &mut Config, server: &str, port: Option<u16>) {
    let (server, written) =
        server.trim_start_matches("tcp:").split_once(',').unwrap_or((server.trim_start_matches("tcp:"), ""));
    let (host, instance) = server.split_once('\\').unwrap_or((server, ""));
    config.host(if matches!(host, "." | "(local)") { "localhost" } else { host });
    match port.or(written.trim().parse().ok()) {
        Some(port) => config.port(port),
        None if !instance.is_empty() && !instance.eq_ignore_ascii_case("mssqlserver") => config.instance_name(instance),
        None => {}
    }
}

async fn connect(mut config: Config, server: &str, port: Option<u16>) -> Result<SqlServer, Fault> {
    aim(&mut config, server, port);
    let socket = TcpStream::connect_named(&config).await?;
    Ok(SqlServer(Client::connect(config, socket.compat_write()).await?))
}

pub async fn open(connection: &Connection, password: Option<&str>) -> Result<SqlServer, Error> {
    let mut config = Config::new();
    config.authentication(authentication(connection.user.as_deref(), password.unwrap_or_default())?);
    config.application_name("lineal");
    config.readonly(true);
    // The caller has its own limits, and a count can take longer than the library's.
    config.command_timeout(None);
    config.lossy_utf16_decoding(true);
    connection.database.iter().for_each(|database| config.database(database));
    connection.authorities()?.into_iter().for_each(|pem| config.trust_cert_ca_bundle(pem));
    config.encryption(if connection.tls == Tls::Off {
        EncryptionLevel::NotSupported
    } else {
        EncryptionLevel::Required
    });
    if connection.tls == Tls::Encrypt {
        config.trust_cert();
    }
    match connect(config.clone(), connection.host(), connection.port).await {
        // Azure's gateway and an availability group's listener send clients on to another server.
        Err(Fault::Routing { host, port }) => connect(config, &host, Some(port)).await,
        outcome => outcome,
    }
    .map_err(fault)
}

/// The queries convert every type that is not named here.
fn cell<'a>(data: &'a ColumnData) -> Option<Cow<'a, [u8]>> {
    let text = match data {
        ColumnData::String(text) => return text.as_deref().map(|text| text.as_bytes().into()),
        ColumnData::Binary(bytes) => return bytes.as_deref().map(Into::into),
        ColumnData::Bit(truth) => u8::from((*truth)?).to_string(),
        ColumnData::U8(number) => (*number)?.to_string(),
        ColumnData::I16(number) => (*number)?.to_string(),
        ColumnData::I32(number) => (*number)?.to_string(),
        ColumnData::I64(number) => (*number)?.to_string(),
        ColumnData::F32(number) => (*number)?.to_string(),
        ColumnData::F64(number) => (*number)?.to_string(),
        ColumnData::Numeric(number) => match (*number)? {
            whole if whole.scale() == 0 => whole.value().to_string(),
            number => format!("{}e-{}", number.value(), number.scale()),
        },
        _ => return None,
    };
    Some(text.into_bytes().into())
}

impl Session for SqlServer {
    fn platform(&self) -> Platform {
        Platform::TSql
    }

    fn query<'a>(&'a mut self, sql: &'a str, sink: Sink<'a>) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async move {
            let mut rows = self.0.simple_query(sql).await.map_err(fault)?.into_row_stream();
            while let Some(row) = rows.try_next().await.map_err(fault)? {
                let cells: Vec<_> = row.cells().map(|(_, data)| cell(data)).collect();
                if sink(&cells.iter().map(Option::as_deref).collect::<Vec<_>>()).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use tiberius::numeric::Numeric;

    use super::*;

    #[test]
    fn only_an_instance_with_no_port_goes_through_the_browser() {
        for (server, port, address) in [
            ("sql01", None, "sql01:1433"),
            (r"sql01\PROD", None, "sql01:1434"),
            (r"sql01\PROD", Some(5000), "sql01:5000"),
            ("tcp:sql01, 5001", None, "sql01:5001"),
            (r".\MSSQLSERVER", None, "localhost:1433"),
        ] {
            let mut config = Config::new();
            aim(&mut config, server, port);
            assert_eq!(config.get_addr(), address);
        }
    }

    #[test]
    fn decimals_keep_their_sign_and_scale() {
        let data = ColumnData::Numeric(Some(Numeric::new_with_scale(-5, 2)));
        assert_eq!(str::from_utf8(&cell(&data).unwrap()).unwrap().parse(), Ok(-0.05));
        assert_eq!(cell(&ColumnData::I32(None)), None);
    }
}
