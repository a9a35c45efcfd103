//! Neo4j's jars, from a Maven repository. `java/jars.lock` names each with its SHA-256, so that Maven is not needed and
//! the repository need not be trusted.

use std::error::Error as _;
use std::fs;
use std::path::Path;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use reqwest::{Client, Url};
use sha2::{Digest, Sha256};

use crate::VERSION;
use crate::error::{At, Error};

const LOCK: &str = include_str!("../java/jars.lock");
const CENTRAL: &str = "https://repo.maven.apache.org/maven2";
const AT_ONCE: usize = 6;
const PATIENCE: Duration = Duration::from_secs(60);

/// Makes the folder `jars`, and fills it.
pub(crate) fn fetch(repository: Option<&str>, jars: &Path) -> Result<(), Error> {
    tracing::info!("Fetching Neo4j {VERSION} (125 MB, only this once)");
    let local = dirs::home_dir().map(|home| home.join(".m2").join("repository"));
    let work = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().at(jars)?;
        runtime.block_on(fetch_all(LOCK, repository.unwrap_or(CENTRAL), local.as_deref(), jars))
    };
    // The caller's thread may be running another runtime.
    std::thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

async fn fetch_all(lock: &str, repository: &str, local: Option<&Path>, jars: &Path) -> Result<(), Error> {
    let root = Url::parse(&format!("{}/", repository.trim_end_matches('/')));
    let root = root.map_err(|error| Error::Fetch(format!("the repository's address is wrong: {error}")))?;
    lineal_tls::install();
    let client = Client::builder().user_agent("lineal").connect_timeout(PATIENCE).read_timeout(PATIENCE);
    let client = client.build().map_err(|error| Error::Fetch(cause(error)))?;
    fs::create_dir(jars).at(jars)?;

    let one = async |(digest, path): (&str, &str)| {
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_right = |bytes: &Vec<u8>| {
            Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>() == digest
        };
        let failed = |why: &str| Error::Fetch(format!("{name} from {}: {why}", root.host_str().unwrap_or_default()));
        let bytes = match local.and_then(|local| fs::read(local.join(path)).ok()).filter(is_right) {
            Some(bytes) => bytes,
            None => {
                let bytes = download(&client, &format!("{root}{path}")).await.map_err(|error| failed(&cause(error)))?;
                Some(bytes).filter(is_right).ok_or_else(|| failed("its checksum is wrong"))?
            }
        };
        fs::write(jars.join(name), bytes).at(jars)
    };
    let listed = lock.lines().filter_map(|line| line.split_once("  "));
    stream::iter(listed).map(Ok).try_for_each_concurrent(AT_ONCE, one).await
}

/// It is tried twice, so that one dropped connection among hundreds does not lose them all.
async fn download(client: &Client, url: &str) -> reqwest::Result<Vec<u8>> {
    let once = async || client.get(url).send().await?.error_for_status()?.bytes().await.map(Vec::from);
    match once().await {
        Err(_) => once().await,
        done => done,
    }
}

/// The innermost reason, and not the address, which may hold a password.
fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    std::iter::successors(error.source(), |&error| error.source()).last().unwrap_or(&error).to_string()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    /// A repository in which each file holds the name of its folder.
    fn repository() -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://ann:hunter2@{}/maven", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: String = lines.take_while(|line| !line.is_empty()).collect();
                let status = if head.contains("Basic YW5uOmh1bnRlcjI=") { "200 OK" } else { "401 Unauthorized" };
                let _ = write!(stream, "HTTP/1.0 {status}\r\n\r\n{}", head.split('/').nth(2).unwrap_or_default());
            }
        });
        url
    }

    #[tokio::test]
    async fn only_a_jar_with_the_right_checksum_is_kept() {
        let (folder, url) = (tempfile::tempdir().unwrap(), repository());
        let at = |name: &str| folder.path().join(name);
        fs::create_dir(at("abc")).unwrap();
        fs::write(at("abc/a.jar"), "a damaged copy").unwrap();
        fetch_all(&format!("{ABC}  abc/a.jar"), &url, Some(folder.path()), &at("good")).await.unwrap();
        assert_eq!(fs::read(at("good/a.jar")).unwrap(), b"abc");

        let refusal = fetch_all(&format!("{ABC}  abd/a.jar"), &url, None, &at("bad")).await.unwrap_err().to_string();
        assert!(refusal.contains("a.jar from 127.0.0.1: its checksum is wrong"), "{refusal}");
        assert!(!at("bad/a.jar").exists());

        let url = url.replace("hunter2", "hunter3");
        let refusal = fetch_all(&format!("{ABC}  abc/a.jar"), &url, None, &at("none")).await.unwrap_err().to_string();
        assert!(refusal.contains("401") && !refusal.contains("hunter"), "{refusal}");
    }

    #[test]
    fn the_lock_is_of_this_version() {
        assert!(LOCK.contains(&format!("/neo4j-dbms-{VERSION}.jar\n")), "run scripts/lock-neo4j.mjs");
    }
}
