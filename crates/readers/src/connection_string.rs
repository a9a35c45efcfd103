//! `key=value;` connection strings of OLE DB, ADO.NET and ODBC.

use lineal_model::{Connection, Home, Mappings, Platform, Str, fold};

pub struct ConnectionString(Vec<(Str, String)>);

impl ConnectionString {
    pub fn parse(text: &str) -> Self {
        let (mut pairs, mut rest) = (Vec::new(), text);
        while let Some((key, after)) = rest.split_once('=') {
            let after = after.trim_start();
            let close = after.chars().next().and_then(|open| match open {
                '"' | '\'' => Some(open),
                '{' => Some('}'),
                _ => None,
            });
            let quoted = close.and_then(|close| after[1..].split_once(close));
            let (value, tail) = quoted.or_else(|| after.split_once(';')).unwrap_or((after, ""));
            let key = fold(key.rsplit(';').next().unwrap_or_default().trim());
            // ODBC's own string travels inside OLE DB's.
            if key == "extended properties" {
                pairs.extend(Self::parse(value).0);
            }
            pairs.push((key, value.trim().to_owned()));
            rest = tail;
        }
        Self(pairs)
    }

    /// The first of these keys, given in lower case, that has a value.
    pub fn get(&self, keys: &[&str]) -> Option<&str> {
        let value = |&key: &&str| self.0.iter().rev().find(|(own, value)| own == key && !value.is_empty());
        keys.iter().find_map(value).map(|(_, value)| value.as_str())
    }

    /// The server, or the file of an Excel or Access connection.
    pub fn server(&self) -> Option<&str> {
        self.get(&["data source", "server", "host", "address", "addr", "network address", "servername", "dbq"])
    }

    pub fn database(&self) -> Option<&str> {
        self.get(&["initial catalog", "database", "catalog"])
    }

    pub fn dsn(&self) -> Option<&str> {
        self.get(&["dsn"])
    }

    /// Where it leads. `name` is what the tool calls the connection, and `provider` what it says of the driver
    /// outside the string. A mapping of the name or of the DSN wins over the string.
    pub fn connection(&self, name: &str, provider: &str, mappings: &Mappings) -> Connection {
        let drivers = [self.get(&["driver"]), self.get(&["provider"]), Some(provider)];
        let platform = drivers.into_iter().flatten().find_map(Platform::of_driver).unwrap_or_default();
        let own = Connection::new(platform, self.server().or(self.dsn()), self.database());
        mapped(own, mappings.connection(name).or_else(|| mappings.connection(self.dsn()?)))
    }
}

/// The connection with whatever a mapping says put in place of its own.
pub fn mapped(own: Connection, home: Option<&Home>) -> Connection {
    let Some(Home { server, database, dialect }) = home else { return own };
    Connection {
        platform: dialect.unwrap_or(own.platform),
        server: server.as_deref().map(Str::from).or(own.server),
        database: database.as_deref().map(Str::from).or(own.database),
        schema: own.schema,
    }
}

/// Reports a connection whose database is unknown, with the line that would settle it.
pub fn unresolved(name: &str, place: lineal_model::Place) -> lineal_model::Diagnostic {
    const UNRESOLVED: lineal_model::Code =
        lineal_model::Code::warning("unresolved-connection", "Say where it leads under [mappings.connections].");
    UNRESOLVED
        .at(
            place,
            format!("The database of the connection {name} is unknown, so its tables are matched by name alone."),
        )
        .with_help(format!(
            "Add this under [mappings.connections] in lineal.toml: {name:?} = {{ database = \"DATABASE\" }}"
        ))
}
