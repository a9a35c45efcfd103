//! The commands and queries that the manual shows are run as they are written.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use crate::support::{Machine, Ran, SHOP, Served};

/// These start a server, wait for a person, or hold a value that the reader must fill in. Their options are checked.
const ONLY_PARSED: &[&str] = &[
    "lineal serve",
    "lineal worker",
    "lineal login",
    "lineal logout",
    "lineal mcp",
    "lineal restore",
    "lineal token recover",
    "lineal diff origin/main",
    "lineal corrections undo",
    "lineal schedules remove",
    "--server https://",
    "--connection",
    ".xlsx --sheet",
];

/// The files and folders that the examples name.
const FILES: &[(&str, &str)] = &[
    ("warehouse/shop.sql", SHOP),
    (
        "warehouse/load.sql",
        "CREATE TABLE dbo.Refunds (Amount money);\nCREATE TABLE staging.Items (Total money);\n\n\n\n\n\n\n\n\n\nEXEC (@index);",
    ),
    ("reports/a.sql", "CREATE TABLE dbo.Reports (Id int);"),
    ("estate/shop.sql", SHOP),
    ("estate/mart.sql", "CREATE TABLE mart.Sales (Revenue money);"),
    ("path/to/your/estate/b.sql", "CREATE TABLE dbo.Yours (Id int);"),
    ("query.cypher", "RETURN 1 AS one"),
    ("sales.csv", "day,total\n2024-03-25,1.5\n"),
    ("events.csv", "day,total\n2024-03-25,1.5\n"),
];

#[derive(Debug)]
enum Example {
    Shell(String),
    GraphQl(String),
    Cypher(String),
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn examples(page: &str) -> Vec<Example> {
    let mut found = Vec::new();
    for (position, part) in page.replace("\\\n", "").split("```").enumerate() {
        let (language, code) = if position % 2 == 1 { part.split_once('\n').unwrap() } else { ("", part) };
        let indented = code.split("\n\n").filter(|block| block.starts_with("    ") && position % 2 == 0);
        for block in indented.chain((language == "sh").then_some(code)) {
            let lines = block.lines().map(|line| line.trim().trim_start_matches("./"));
            let commands = lines.filter(|line| line.starts_with("lineal ") || line.starts_with("curl "));
            found.extend(commands.map(|line| Example::Shell(line.split("  #").next().unwrap().into())));
            found.extend(block.trim_start().starts_with("MATCH").then(|| Example::Cypher(block.into())));
        }
        match language {
            "graphql" => found.push(Example::GraphQl(code.into())),
            "cypher" => found.push(Example::Cypher(code.into())),
            _ => {}
        }
    }
    found
}

fn shell(machine: &Machine, served: &Served, line: &str) -> Ran {
    let line = match line.split_once(" [") {
        Some((required, _)) => format!("{required} --help"),
        None if ONLY_PARSED.iter().any(|part| line.contains(part)) => format!("{line} --help"),
        None => line.replace("http://127.0.0.1:4800", &served.url).replace("curl ", "curl --fail "),
    };
    let lineal = machine.command(&[""]);
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("lineal() {{ \"$0\" \"$@\"; }}; {line}")]).arg(lineal.get_program());
    for (name, value) in lineal.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    Ran::of(shell.current_dir(machine.path("")).env("LINEAL_TOKEN", &served.token).env("NO_PROXY", "127.0.0.1"))
}

#[test]
fn every_example_runs() {
    let machine = Machine::new();
    FILES.iter().for_each(|(path, text)| machine.write(path, text));
    std::os::unix::fs::symlink(repository().join("examples"), machine.path("examples")).unwrap();
    let served = machine.serve(&["warehouse", "examples/roastery"]);
    for project in ["sales", "other"] {
        machine.run(&["scan", "estate", "--project", project]).text();
    }
    let id = |name: &str| {
        let found = served.graphql(&format!(r#"{{ search(text: "{name}") {{ elements {{ id }} }} }}"#));
        found["search"]["elements"][0]["id"].clone()
    };
    let (source, target) = (id("dbo.Orders.Total"), id("dbo.Revenue.Amount"));
    let variables = json!({"id": target, "source": source, "target": target});

    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = docs.filter(|path| path.extension().is_some_and(|ending| ending == "md")).collect();
    pages.sort();
    pages.insert(0, repository().join("README.md"));
    let (mut count, mut faults) = (0, Vec::new());
    for page in pages {
        for example in examples(&fs::read_to_string(&page).unwrap()) {
            let failure = |ran: Ran| (ran.code != Some(0)).then_some(ran.err);
            let fault = match &example {
                Example::Shell(line) => failure(shell(&machine, &served, line)),
                Example::Cypher(query) => failure(machine.run(&["cypher", query])),
                Example::GraphQl(query) => {
                    let query = query.replace("/data/sql", machine.path("warehouse").to_str().unwrap());
                    let request = json!({"query": query, "variables": variables}).to_string();
                    let (_, body) = served.http("POST /graphql", Some(&served.token), &request);
                    (!serde_json::from_str::<Value>(&body).unwrap()["errors"].is_null()).then_some(body)
                }
            };
            faults.extend(fault.map(|fault| format!("{}: {example:?}\n{fault}", page.display())));
            count += 1;
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count > 50, "only {count} examples were found");
}
