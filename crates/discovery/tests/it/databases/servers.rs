//! One PostgreSQL and one MariaDB for the whole test binary, with TLS from an authority of their own.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use lineal_discovery::databases::Connection;
use mysql_async::prelude::Queryable;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use super::{PASSWORD, connection};

/// Neither server runs as root.
const NOBODY: u32 = 65534;

/// Runs a server until this process ends, however it does, which closes the shell's input. Then its folder goes.
const KEEPER: &str = r#"trap '' INT; "$@" >log 2>&1 & read _; kill -QUIT $!; wait; rm -rf "$PWD""#;

pub struct Server {
    engine: &'static str,
    pub folder: PathBuf,
    port: u16,
    /// Held so that its input stays open.
    keeper: Option<Child>,
}

fn program(name: &str) -> PathBuf {
    let versions = Path::new("/usr/lib/postgresql").read_dir().into_iter().flatten().flatten();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = versions.map(|one| one.path().join("bin")).chain(std::env::split_paths(&path));
    let found = folders.chain(["/usr/sbin".into()]).map(|folder| folder.join(name)).find(|file| file.exists());
    found.unwrap_or_else(|| panic!("{name} is not installed. `node scripts/test.mjs` installs PostgreSQL and MariaDB."))
}

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut about = CertificateParams::default();
    about.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    about.distinguished_name.push(DnType::CommonName, name);
    CertifiedIssuer::self_signed(about, KeyPair::generate().unwrap()).unwrap()
}

impl Server {
    fn new(engine: &'static str) -> Self {
        let folder = tempfile::Builder::new().prefix("lineal-test-").tempdir_in("/tmp").unwrap().keep();
        let (own, key) = (authority("own"), KeyPair::generate().unwrap());
        let certificate = CertificateParams::new(["localhost".into()]).unwrap().signed_by(&key, &own).unwrap();
        let owner = (folder.metadata().unwrap().uid() == 0).then_some(NOBODY);
        chown(&folder, owner, owner).unwrap();
        for (name, text) in [
            ("ca.pem", format!("\u{feff}{}", own.pem()).into_bytes()),
            ("ca.cer", own.der().to_vec()),
            ("other-ca.pem", authority("other").pem().into()),
            ("server.pem", certificate.pem().into()),
            ("server.key", key.serialize_pem().into()),
            ("password", format!("{PASSWORD}\r\n").into()),
        ] {
            std::fs::write(folder.join(name), text).unwrap();
            std::fs::set_permissions(folder.join(name), PermissionsExt::from_mode(0o600)).unwrap();
            chown(folder.join(name), owner, owner).unwrap();
        }
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        Self { engine, folder, port, keeper: None }
    }

    fn command(&self, program: &Path) -> Command {
        let (mut command, about) = (Command::new(program), self.folder.metadata().unwrap());
        if about.uid() == NOBODY {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.current_dir(&self.folder).env("LC_ALL", "C").env("TMPDIR", &self.folder);
        command
    }

    /// Each command line is a program and its arguments, in which `@` is the server's folder.
    fn start(mut self, prepare: &str, serve: &str, ready: &str) -> Self {
        let words = |line: &str| -> Vec<String> {
            line.split_whitespace().map(|word| word.replace('@', self.folder.to_str().unwrap())).collect()
        };
        let (prepare, serve) = (words(prepare), words(&format!("{serve} --port={}", self.port)));
        let prepared = self.command(&program(&prepare[0])).args(&prepare[1..]).output().unwrap();
        assert!(prepared.status.success(), "{prepared:?}");
        let mut keeper = self.command(Path::new("sh"));
        keeper.args(["-c", KEEPER, "sh"]).arg(program(&serve[0])).args(&serve[1..]);
        self.keeper = Some(keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        let log = || std::fs::read_to_string(self.folder.join("log")).unwrap_or_default();
        for _ in 0..1200 {
            if log().contains(ready) {
                return self;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        panic!("{} did not start:\n{}", self.engine, log());
    }

    /// For the user `reader`, who has only the grants that a test gives.
    pub fn connection(&self, database: &str) -> Connection {
        let Self { engine, port, folder, .. } = self;
        connection(&format!(
            "engine = '{engine}'\nhost = 'localhost'\nport = {port}\ndatabase = '{database}'\nuser = 'reader_{database}'\n\
             password_file = '{0}/password'\nca_file = '{0}/ca.pem'",
            folder.display()
        ))
    }

    /// Makes a database and its reader, and runs `sql` in it.
    pub async fn create(&self, database: &str, sql: &str) -> Connection {
        if self.engine == "postgres" {
            self.run("postgres", &format!("CREATE DATABASE {database}")).await;
            self.run("postgres", &format!("CREATE USER reader_{database} PASSWORD '{PASSWORD}'")).await;
        } else {
            let user = format!("CREATE USER reader_{database}@'%' IDENTIFIED BY '{PASSWORD}'");
            self.run("mysql", &format!("CREATE DATABASE {database} CHARACTER SET utf8mb4; {user}")).await;
        }
        self.run(database, sql).await;
        self.connection(database)
    }

    /// As the administrator, through the server's socket file.
    pub async fn run(&self, database: &str, sql: &str) {
        if self.engine == "postgres" {
            let mut config = tokio_postgres::Config::new();
            config.host_path(&self.folder).port(self.port).user("admin").dbname(database);
            let (client, socket) = config.connect(tokio_postgres::NoTls).await.unwrap();
            tokio::spawn(socket);
            client.batch_execute(sql).await.unwrap();
        } else {
            let options = mysql_async::OptsBuilder::default().socket(self.folder.join("socket").to_str());
            let mut client = mysql_async::Conn::new(options.user(Some("root")).db_name(Some(database))).await.unwrap();
            client.query_drop(sql).await.unwrap();
            client.disconnect().await.unwrap();
        }
    }
}

pub static POSTGRES: LazyLock<Server> = LazyLock::new(|| {
    Server::new("postgres").start(
        "initdb -D data -U admin -E UTF8 --no-sync --auth-local=trust --auth-host=scram-sha-256",
        "postgres -D data -h 127.0.0.1 -k @ -F --ssl=on --ssl_cert_file=@/server.pem --ssl_key_file=@/server.key",
        "ready to accept connections",
    )
});

pub static MARIADB: LazyLock<Server> = LazyLock::new(|| {
    const OWN: &str = "--no-defaults --datadir=@/data --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0";
    Server::new("mysql").start(
        &format!("mariadb-install-db {OWN} --auth-root-authentication-method=normal --skip-test-db"),
        &format!(
            "mariadbd {OWN} --bind-address=127.0.0.1 --socket=@/socket --ssl-cert=@/server.pem --ssl-key=@/server.key"
        ),
        "ready for connections",
    )
});
