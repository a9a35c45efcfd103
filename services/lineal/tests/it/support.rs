//! A user's machine in a temporary folder, and the program running on it.

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

/// `Orders.Total` reaches `Revenue.Amount` through a procedure, and `Orders.Status` only filters it.
pub const SHOP: &str = "\
CREATE TABLE dbo.Orders (Id int, Total money, Status int);
CREATE TABLE dbo.Sales (Id int, Amount money);
GO
CREATE PROCEDURE dbo.LoadSales AS
INSERT INTO dbo.Sales (Id, Amount) SELECT Id, Total * 1.2 FROM dbo.Orders WHERE Status = 1;
GO
CREATE VIEW dbo.Revenue AS SELECT SUM(Amount) AS Amount FROM dbo.Sales;
";

pub struct Machine {
    folder: TempDir,
    variables: Vec<(String, String)>,
}

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Machine {
    /// With nothing configured, so it uses a private Neo4j.
    pub fn new() -> Machine {
        Machine { folder: tempfile::tempdir().unwrap(), variables: Vec::new() }.with("LINEAL_NEO4J__HEAP", "512m")
    }

    /// Uses the Neo4j of the test run, and a project of its own there.
    pub fn on_shared_neo4j() -> Machine {
        let (neo4j, project) = (lineal_neo4j::testing::shared(), unique("cli"));
        Machine::new()
            .with("LINEAL_NEO4J__URI", &neo4j.uri)
            .with("LINEAL_NEO4J__USER", &neo4j.user)
            .with("LINEAL_NEO4J__PASSWORD", &neo4j.password)
            .with("LINEAL_PROJECT", &project)
            // Other tests' runs are queued in the same Neo4j.
            .with("LINEAL_WORKER__PROJECTS", &project)
    }

    pub fn with(mut self, name: &str, value: &str) -> Machine {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn project(&self) -> &str {
        self.variables.iter().find(|(name, _)| name == "LINEAL_PROJECT").map_or("default", |(_, project)| project)
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap_or(Path::new("."))).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lineal"));
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("LINEAL_")) {
            command.env_remove(name);
        }
        command.args(arguments).current_dir(self.folder.path()).stdin(Stdio::null());
        command.env("LINEAL_DATA_DIR", self.path("data")).env("XDG_CONFIG_HOME", self.path("config"));
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Starts `serve` on a free port, and waits for its sign-in link.
    pub fn serve(&self, arguments: &[&str]) -> Served {
        let mut command = self.command(&["serve", "--listen", "127.0.0.1:0"]);
        let log = self.path("serve.log");
        command.args(arguments).stdout(Stdio::piped()).stderr(fs::File::create(&log).unwrap());
        let mut process = Process(command.spawn().unwrap());
        let mut lines = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let link = lines.find(|line| line.contains("/#token="));
        let link = link.unwrap_or_else(|| panic!("serve ended: {}", fs::read_to_string(log).unwrap()));
        let (url, token) = link.trim().split_once("/#token=").unwrap();
        Served { url: url.into(), token: token.into(), process }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// Standard output, of a command that must have succeeded.
    #[track_caller]
    pub fn text(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.out
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// The message of a command that must have ended in an error.
    #[track_caller]
    pub fn error(self) -> String {
        assert_eq!((self.code, self.out.as_str()), (Some(2), ""), "{self:?}");
        self.err[self.err.find("error: ").unwrap()..].trim_end().to_owned()
    }
}

/// A child that does not outlive its test.
pub struct Process(pub Child);

impl Process {
    /// Sends `INT` or `TERM`, and gives the exit code.
    #[cfg(unix)]
    pub fn signal(&mut self, name: &str) -> Option<i32> {
        assert!(Command::new("sh").arg("-c").arg(format!("kill -{name} {}", self.0.id())).status().unwrap().success());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Served {
    pub url: String,
    pub token: String,
    pub process: Process,
}

impl Served {
    /// One request as curl would send it, giving the status and the body.
    pub fn http(&self, request: &str, token: Option<&str>, body: &str) -> (u16, String) {
        let address = self.url.strip_prefix("http://").unwrap();
        let authorization = token.map(|token| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
        let headers = format!("Host: {address}\r\n{authorization}Content-Type: application/json\r\n");
        let mut stream = TcpStream::connect(address).unwrap();
        let message = format!("{request} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(message.as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    pub fn graphql(&self, query: &str) -> Value {
        let (status, body) = self.http("POST /graphql", Some(&self.token), &json!({ "query": query }).to_string());
        let mut answer: Value = serde_json::from_str(&body).unwrap();
        assert!(status == 200 && answer["errors"].is_null(), "{body}");
        answer["data"].take()
    }
}

/// A name that no other test, of this run or an earlier one, has used.
pub fn unique(prefix: &str) -> String {
    format!("{prefix}-{:016x}", fastrand::u64(..))
}

/// The sorted paths of an answer's elements of one kind.
pub fn paths(answer: &Value, kind: &str) -> Vec<String> {
    let elements = answer["elements"].as_array().unwrap().iter().filter(|element| element["kind"] == kind);
    let mut paths: Vec<String> = elements.map(|element| element["path"].as_str().unwrap().to_owned()).collect();
    paths.sort();
    paths
}

/// Waits for something that another process is about to do. The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(300), "it never happened");
        std::thread::sleep(Duration::from_millis(100));
    }
}
