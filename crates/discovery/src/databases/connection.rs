//! A `[connections.NAME]` table of a worker's configuration.

use std::fmt;
use std::path::{Path, PathBuf};

use lineal_model::Platform;
use serde::Deserialize;

use super::Error;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Engine {
    #[default]
    #[serde(alias = "postgresql")]
    Postgres,
    #[serde(alias = "mariadb")]
    MySql,
    #[serde(alias = "mssql")]
    SqlServer,
    Sqlite,
    Odbc,
}

impl Engine {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tls {
    /// The server must show a trusted certificate for its name.
    #[default]
    Verify,
    /// Any certificate will do, so whoever sits between could pose as the server.
    Encrypt,
    Off,
}

/// A text that is never printed.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Secret(pub(super) String);

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("***")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    pub engine: Engine,
    /// For SQL Server also `HOST\INSTANCE`.
    pub host: Option<String>,
    pub port: Option<u16>,
    /// Without it, every database of a MySQL server or a SQL Server is read.
    pub database: Option<String>,
    /// Without it, SQL Server is signed in to as the account that the worker runs under.
    pub user: Option<String>,
    pub password: Option<Secret>,
    /// The name of an environment variable.
    pub password_env: Option<String>,
    pub password_file: Option<PathBuf>,
    #[serde(default)]
    pub tls: Tls,
    /// Certificates that are trusted besides the usual ones.
    pub ca_file: Option<PathBuf>,
    /// Of a SQLite file.
    pub path: Option<PathBuf>,
    /// For ODBC, such as `DSN=crm`.
    pub connection_string: Option<Secret>,
    /// For ODBC, where the driver's name for its database does not tell.
    pub dialect: Option<Platform>,
}

impl Connection {
    /// Refuses what is missing, and what would have no effect: nobody should think that `tls` protects an ODBC link.
    pub(super) fn check(&self) -> Result<(), Error> {
        let passwords = [self.password.is_some(), self.password_env.is_some(), self.password_file.is_some()];
        let given = [
            ("host", self.host.is_some()),
            ("port", self.port.is_some()),
            ("database", self.database.is_some()),
            ("user", self.user.is_some()),
            ("password", passwords.contains(&true)),
            ("tls", self.tls != Tls::Verify),
            ("ca_file", self.ca_file.is_some()),
            ("path", self.path.is_some()),
            ("connection_string", self.connection_string.is_some()),
            ("dialect", self.dialect.is_some()),
        ];
        const SERVER: &[&str] = &["port", "database", "user", "password", "tls", "ca_file"];
        let (needed, allowed): (&[&str], &[&str]) = match self.engine {
            Engine::Postgres => (&["host", "database", "user"], SERVER),
            Engine::MySql => (&["host", "user"], SERVER),
            Engine::SqlServer if passwords.contains(&true) => (&["host", "user"], SERVER),
            Engine::SqlServer => (&["host"], SERVER),
            Engine::Sqlite => (&["path"], &["database"]),
            Engine::Odbc => (&["connection_string"], &["database", "user", "password", "dialect"]),
        };
        let engine = self.engine.name();
        let fault = given.into_iter().find_map(|(key, is_given)| match (is_given, needed.contains(&key)) {
            (false, true) => Some(format!("{engine} needs `{key}`")),
            (true, false) if !allowed.contains(&key) => Some(format!("{engine} takes no `{key}`")),
            _ => None,
        });
        let fault = match fault {
            Some(fault) => fault,
            None if passwords.into_iter().filter(|&given| given).count() > 1 => {
                "give only one of `password`, `password_env` and `password_file`".into()
            }
            None if self.ca_file.is_some() && self.tls != Tls::Verify => "`ca_file` needs `tls = \"verify\"`".into(),
            // The host is shown and stored, so a URL with a password in it must stop here.
            None if self.host().contains(['@', '=', ';']) || self.host().contains("://") => {
                "`host` is only the server's name, not a URL or a connection string".into()
            }
            None => return Ok(()),
        };
        Err(Error::Settings(fault))
    }

    /// It is read at each connection, so one that is rotated in a file needs no restart.
    pub(super) fn password(&self) -> Result<Option<String>, Error> {
        if let Some(name) = &self.password_env {
            // The name is not repeated, in case the password itself was put there.
            let unset = |_| Error::Settings("the variable that `password_env` names is not set".into());
            return std::env::var(name).map(Some).map_err(unset);
        }
        if let Some(path) = &self.password_file {
            return Ok(Some(
                lineal_readers::decode(&read("password_file", path)?).trim_end_matches(['\r', '\n']).into(),
            ));
        }
        Ok(self.password.as_ref().map(|secret| secret.0.clone()))
    }

    /// PEM as UTF-8 with no byte-order mark, or one certificate in DER, as Windows exports it.
    pub(super) fn authorities(&self) -> Result<Option<Vec<u8>>, Error> {
        let Some(bytes) = self.ca_file.as_ref().map(|path| read("ca_file", path)).transpose()? else { return Ok(None) };
        let text = lineal_readers::decode(&bytes);
        match bytes.first() {
            _ if text.contains("-----BEGIN CERTIFICATE") => Ok(Some(text.as_bytes().to_vec())),
            Some(0x30) => Ok(Some(bytes)),
            _ => Err(Error::Settings("`ca_file` holds no certificate".into())),
        }
    }

    pub(super) fn host(&self) -> &str {
        self.host.as_deref().unwrap_or_default().trim()
    }

    /// The server as a connection string would spell it.
    pub(super) fn server(&self) -> Option<String> {
        let host = self.host.as_ref().map(|_| self.host())?;
        Some(match (self.engine, self.port) {
            (_, None) | (Engine::Postgres, Some(5432)) | (Engine::MySql, Some(3306)) => host.into(),
            (Engine::SqlServer, Some(port)) if port == 1433 || host.contains('\\') => host.into(),
            (Engine::SqlServer, Some(port)) => format!("{host},{port}"),
            (_, Some(port)) => format!("{host}:{port}"),
        })
    }

    /// The name of a database that does not know its own.
    pub(super) fn database_name(&self) -> Option<String> {
        self.database.clone().or_else(|| Some(self.path.as_ref()?.file_stem()?.to_string_lossy().into()))
    }

    /// What it leads to, for messages.
    pub(super) fn target(&self) -> String {
        let path = self.path.as_ref().map(|path| path.display().to_string());
        self.server().or(path).unwrap_or("the ODBC data source".into())
    }
}

fn read(key: &str, path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|cause| Error::Settings(format!("`{key}` {} cannot be read ({cause})", path.display())))
}
