//! One real Neo4j for all the test binaries of a run.
//!
//! Cargo runs test binaries one after another, so the server cannot be the child that one of them stops. Each
//! touches a heartbeat file while it lives, and the server ends by itself once that file has been still for a while.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};
use std::{env, io, thread};

use crate::error::{At, Error};
use crate::files::{create_private_folder, lock};
use crate::launch::{Launch, endpoint, ready_port};
use crate::{Endpoint, Options};

/// Set this to `bolt://USER:PASSWORD@HOST:PORT` to run the tests against a Neo4j that is already running.
pub const VARIABLE: &str = "LINEAL_TEST_NEO4J";

const HEARTBEAT: &str = "heartbeat";
const LINGER: Duration = Duration::from_secs(30);

/// The server of this test run. Others use it at the same time, so each test needs a project of its own.
///
/// # Panics
/// If it cannot be started: a test that needs Neo4j fails rather than skips.
pub fn shared() -> &'static Endpoint {
    static SHARED: OnceLock<Result<Endpoint, String>> = OnceLock::new();
    let found = SHARED.get_or_init(|| match env::var(VARIABLE) {
        Ok(url) if !url.is_empty() => parse(&url).ok_or(format!("{VARIABLE} is not bolt://USER:PASSWORD@HOST:PORT")),
        _ => join_or_start().map_err(|error| error.to_string()),
    });
    found.as_ref().unwrap_or_else(|error| panic!("{error}"))
}

fn parse(url: &str) -> Option<Endpoint> {
    let (scheme, rest) = url.split_once("://")?;
    let (credentials, address) = rest.rsplit_once('@')?;
    let (user, password) = credentials.split_once(':')?;
    Some(Endpoint { uri: format!("{scheme}://{address}"), user: user.into(), password: password.into() })
}

fn join_or_start() -> Result<Endpoint, Error> {
    let servers = env::current_exe().at("this test")?.with_file_name("test-neo4j");
    create_private_folder(&servers)?;
    let _lock = lock(&servers.join("lock"))?;
    let homes = fs::read_dir(&servers).at(&servers)?.flatten().map(|entry| entry.path()).filter(|path| path.is_dir());
    for home in homes {
        // A server whose time is nearly up is left to end.
        let wanted = silence(&home).is_ok_and(|silence| silence < LINGER - Duration::from_secs(5));
        match ready_port(&home) {
            Some(port) if wanted && TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok() => {
                keep_alive(&home)?;
                return endpoint(&home, port);
            }
            _ if wanted => {}
            _ => drop(fs::remove_dir_all(&home)),
        }
    }
    start(&tempfile::tempdir_in(&servers).at(&servers)?.keep())
}

fn start(home: &Path) -> Result<Endpoint, Error> {
    let launch = Launch::prepare(home, &Options { heap: Some("1g".into()), ..Options::default() })?;
    let heartbeat = keep_alive(home)?;
    // A run of tests is over before the optimising compiler pays for itself.
    let mut command = launch.command(&["-XX:TieredStopAtLevel=1".into()])?;
    command.arg(heartbeat).arg(LINGER.as_millis().to_string());
    launch.wait_until_ready(&mut launch.spawn(command)?)?;
    Ok(launch.endpoint)
}

fn silence(home: &Path) -> io::Result<Duration> {
    Ok(fs::metadata(home.join(HEARTBEAT))?.modified()?.elapsed().unwrap_or_default())
}

/// Touches the heartbeat file for as long as this process lives, and gives its path.
fn keep_alive(home: &Path) -> Result<PathBuf, Error> {
    let path = home.join(HEARTBEAT);
    let file = File::create(&path).at(&path)?;
    thread::spawn(move || {
        while file.set_modified(SystemTime::now()).is_ok() {
            thread::sleep(Duration::from_secs(1));
        }
    });
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_password_may_hold_the_separators() {
        let endpoint = parse("neo4j+s://ann:a:b@c@localhost:7687").unwrap();
        assert_eq!(
            (&*endpoint.uri, &*endpoint.user, &*endpoint.password),
            ("neo4j+s://localhost:7687", "ann", "a:b@c")
        );
        assert!(!format!("{endpoint:?}").contains("a:b@c"));
        assert_eq!(parse("bolt://localhost:7687"), None);
    }
}
