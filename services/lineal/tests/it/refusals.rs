//! Each thing that can be missing or wrong gets one sentence that says what to do.

use std::net::TcpListener;

use crate::support::Machine;

#[track_caller]
fn assert_one_line(message: &str, word: &str) {
    assert!(message.contains(word) && !message.contains('\n'), "{message}");
}

#[test]
fn a_taken_port() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    assert_one_line(&Machine::new().run(&["serve", "--listen", &address]).error(), "already in use");
}

#[test]
fn an_unknown_key() {
    let machine = Machine::new();
    machine.write("lineal.toml", "[gateway]\ncache = 3");
    assert_one_line(&machine.run(&["search", "x"]).error(), "lineal.toml, line 2: unknown field `cache`");
    let machine = Machine::new().with("LINEAL_NEO4J__PASWORD", "hunter2");
    let message = machine.run(&["search", "x"]).error();
    assert_one_line(&message, "LINEAL_NEO4J__PASWORD");
    assert!(!message.contains("hunter2"));
}

#[test]
fn a_missing_path() {
    for command in ["serve", "scan", "extract"] {
        assert_one_line(&Machine::new().run(&[command, "nowhere"]).error(), "Cannot read nowhere");
    }
}

#[test]
fn no_java() {
    let machine = Machine::new().with("JAVA_HOME", "").with("PATH", "");
    assert_one_line(&machine.run(&["serve", "--listen", "127.0.0.1:0"]).error(), "Java was not found");
}

#[test]
fn no_neo4j_to_fetch() {
    let machine = Machine::new().with("LINEAL_NEO4J__REPOSITORY", "nowhere").with("LINEAL_NEO4J__CACHE_DIR", "cache");
    assert_one_line(&machine.run(&["search", "x"]).error(), "LINEAL_NEO4J__JARS");
}

#[test]
fn a_worker_with_no_neo4j_to_share() {
    assert_one_line(&Machine::new().run(&["worker"]).error(), "LINEAL_NEO4J__URI");
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Machine::new().run(&["completions", shell]).text().contains("impact"), "{shell}");
    }
}
