//! Several processes on one Neo4j, scans from CI, schedules and watching.

use std::collections::BTreeMap;
use std::process::Stdio;

use lineal_ingest::{Definition, Request};
use lineal_store::{Run, RunStatus, Settings, Store};
use serde_json::json;

use crate::support::{Machine, Process, Ran, SHOP, eventually, paths, unique};

/// Runs are put straight into the queue, so that only the three workers can take them.
#[test]
fn of_three_workers_one_is_killed_and_every_run_completes_once() {
    let (machine, neo4j, project) = (Machine::on_shared_neo4j(), lineal_neo4j::testing::shared(), unique("workers"));
    let machine = machine.with("LINEAL_WORKER__PROJECTS", &project).with("LINEAL_SCAN__ROWS_PER_WRITE", "5");
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let store = runtime.block_on(Store::open(&Settings::new(&neo4j.uri, &neo4j.user, &neo4j.password))).unwrap();
    let runs = || runtime.block_on(store.runs(&project, None, 100)).unwrap();

    let start = || Process(machine.command(&["worker"]).stderr(Stdio::null()).spawn().unwrap());
    runtime.block_on(store.create_project(&project)).unwrap();
    for scan in ["a", "b", "c", "d", "e", "f"] {
        let view = |n| format!("CREATE VIEW dbo.{scan}{} AS SELECT x FROM dbo.{scan}{n}\nGO\n", n + 1);
        machine.write(&format!("{scan}/all.sql"), &(0..10).map(view).collect::<String>());
        let request = serde_json::to_string(&Request::scan(Definition::folder(machine.path(scan)))).unwrap();
        let run = Run {
            id: unique(scan),
            project: project.clone(),
            scan: scan.into(),
            action: "scan".into(),
            request,
            ..Run::default()
        };
        runtime.block_on(store.queue_run(&run)).unwrap();
    }
    // It starts alone, so it is the one that holds the lease when it is killed.
    let doomed = start();
    let mut caught = None;
    while caught.is_none() {
        let all = runs();
        assert!(all.iter().any(|run| !run.status.is_over()), "no run was seen under way");
        caught = all.into_iter().find(|run| run.status == RunStatus::Running);
    }
    let _others = [start(), start()];
    drop(doomed);
    eventually(|| runs().iter().all(|run| run.status.is_over()));

    let all = runs();
    assert!(all.len() == 6 && all.iter().all(|run| run.status == RunStatus::Succeeded), "{all:?}");
    assert!(all.iter().map(|run| run.attempts).sum::<u32>() <= 7, "{all:?}");
    assert!(all.iter().any(|run| run.worker != caught.as_ref().unwrap().worker), "{all:?}");
    let edges = "MATCH (v:View {project: $project})-[:CONTAINS]->()<-[r:DERIVES]-() RETURN v.scan AS scan";
    let mut counts = BTreeMap::new();
    for scan in runtime.block_on(store.read::<String>(edges, json!({"project": project}))).unwrap() {
        *counts.entry(scan).or_insert(0) += 1;
    }
    assert_eq!(counts.into_values().collect::<Vec<_>>(), [10; 6]);
}

#[test]
fn one_estate_uploaded_from_two_folders_is_one_unchanged_scan() {
    let (server, project) = (Machine::on_shared_neo4j(), unique("uploads"));
    let served = server.serve(&[]);
    let ci = Machine::new().with("LINEAL_SERVER", &served.url).with("LINEAL_TOKEN", &served.token);
    let ci = ci.with("LINEAL_PROJECT", &project);
    ci.write("build-1/dw/shop.sql", SHOP);
    ci.write("build-2/dw/shop.sql", &SHOP.replace('\n', "\r\n"));
    let state = || served.graphql(&format!("{{ project(name: {project:?}) {{ revision scans {{ name path }} }} }}"));

    ci.run(&["scan", "build-1", "--name", "warehouse", "--commit", "one"]).text();
    let first = state();
    assert_eq!(first["project"]["scans"], json!([{"name": "warehouse", "path": null}]));
    ci.run(&["scan", "build-2", "--name", "warehouse", "--commit", "two"]).text();
    assert_eq!(state(), first);
    assert_eq!(ci.run(&["scans", "--check", "--format", "json"]).json()[0]["commit"], "two");

    ci.write("build-3/notes.md", "");
    let Ran { code, err, .. } = ci.run(&["scan", "build-3", "--name", "warehouse"]);
    assert!(code == Some(1) && err.contains("found nothing"), "{err}");
    let Ran { code, out, .. } = ci.run(&["scans", "--check"]);
    assert!(code == Some(1) && out.contains("REFUSED"), "{out}");
    assert_eq!(ci.run(&["scans", "delete", "warehouse", "--format", "json"]).json(), json!([]));
}

#[test]
fn a_watched_folder_is_scanned_again_and_a_schedule_exports_it() {
    let machine = Machine::on_shared_neo4j();
    machine.write("sql/shop.sql", SHOP);
    let _served = machine.serve(&["sql", "--watch"]);
    machine.write("sql/new/report.sql", "CREATE VIEW dbo.Report AS SELECT Amount FROM dbo.Revenue");
    eventually(|| paths(&machine.run(&["impact", "Revenue.Amount", "--format", "json"]).json(), "column").len() == 2);
    assert!(machine.run(&["update"]).text().starts_with("Scan sql: succeeded"));

    assert!(machine.run(&["schedules", "add", "whenever"]).error().contains("not a cron pattern"));
    let add = ["schedules", "add", "* * * * * *", "--task", "export", "--scan", "sql", "--format", "json"];
    let id = machine.run(&add).json()[0]["id"].as_str().unwrap().to_owned();
    let exports =
        || std::fs::read_dir(machine.path("data/exports")).into_iter().flatten().map(|entry| entry.unwrap().path());
    let finished = || exports().find(|file| file.extension().is_some_and(|ending| ending == "csv"));
    eventually(|| finished().is_some());
    assert_eq!(machine.run(&["schedules", "remove", &id, "--format", "json"]).json(), json!([]));
    assert!(std::fs::read_to_string(finished().unwrap()).unwrap().contains("Report"));
    assert_eq!(
        machine.run(&["runs", "--limit", "1", "--format", "json"]).json()[0]["startedBy"],
        format!("schedule {id}")
    );
}
