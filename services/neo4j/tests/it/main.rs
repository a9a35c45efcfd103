//! The launcher against a real Java. Its life with lineal is tested end to end in `services/lineal`.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use lineal_neo4j::{Endpoint, Error, Options, Server, read_or_create_secret, testing};

/// Whether the server agrees to speak Bolt 5.0.
fn speaks_bolt(endpoint: &Endpoint) -> bool {
    let Ok(mut stream) = TcpStream::connect(endpoint.uri.split_once("://").unwrap().1) else { return false };
    stream.write_all(&[[0x60, 0x60, 0xb0, 0x17], [0, 0, 0, 5], [0; 4], [0; 4], [0; 4]].concat()).unwrap();
    let mut version = [0; 4];
    stream.read_exact(&mut version).is_ok() && version == [0, 0, 0, 5]
}

#[test]
fn the_shared_server_answers() {
    assert!(speaks_bolt(testing::shared()));
}

#[test]
fn a_first_start_fetches_once_and_the_server_ends_with_its_one_owner() {
    let [folder, other, cache] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let options = Options { heap: Some("512m".into()), cache: Some(cache.path().into()), ..Options::default() };
    // The second gets as far as the JVM, which shows that it found a whole installation, and no further.
    let doomed = Options { heap: Some("none".into()), ..options.clone() };
    let server = std::thread::scope(|scope| {
        scope.spawn(|| assert!(matches!(Server::start(other.path(), &doomed), Err(Error::Start { .. }))));
        Server::start(folder.path(), &options).unwrap()
    });
    let endpoint = server.endpoint().clone();
    assert!(speaks_bolt(&endpoint));
    assert!(matches!(Server::start(folder.path(), &options), Err(Error::Busy(_))));
    for log in ["console.log", "logs/neo4j.log", "logs/debug.log"] {
        assert!(!fs::read_to_string(folder.path().join(log)).unwrap().contains(&endpoint.password), "{log}");
    }
    drop(server);
    assert!(!speaks_bolt(&endpoint));

    fs::remove_file(folder.path().join("password")).unwrap();
    assert!(matches!(Server::start(folder.path(), &options), Err(Error::NoPassword(_))));
}

#[test]
fn a_failed_start_gives_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |options| Server::start(folder.path(), &options).err().unwrap().to_string();
    let message = refusal(Options { heap: Some("plenty".into()), ..Options::default() });
    assert!(message.contains("-Xmxplenty"), "{message}");
    let message = refusal(Options { page_cache: Some("plenty".into()), ..Options::default() });
    assert!(message.contains("plenty"), "{message}");
    let message = refusal(Options { jars: Some(folder.path().into()), ..Options::default() });
    assert!(message.contains("does not hold Neo4j"), "{message}");
}

#[test]
fn everyone_who_asks_at_once_gets_one_private_secret() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("secret");
    let secrets: Vec<String> = std::thread::scope(|scope| {
        let threads = [(); 8].map(|()| scope.spawn(|| read_or_create_secret(&path).unwrap()));
        threads.map(|thread| thread.join().unwrap()).into()
    });
    assert!(secrets.iter().all(|secret| secret.len() == 64 && *secret == secrets[0]));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
}
