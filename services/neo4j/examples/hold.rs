//! Keeps a Neo4j running, to save each run of the tests its start: `cargo run -p lineal-neo4j --example hold FOLDER`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, thread};

use lineal_neo4j::{Endpoint, Options, Server, testing};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("name a folder for the data")?);
    let server = Server::start(&folder, &Options { heap: Some("1536m".into()), ..Options::default() })?;
    let Endpoint { uri, user, password } = server.endpoint();
    println!("{}={}", testing::VARIABLE, uri.replace("://", &format!("://{user}:{password}@")));
    loop {
        thread::park();
    }
}
