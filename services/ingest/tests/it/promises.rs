//! The graph is a function of its sources, a run is all or nothing, and a mistake removes nothing.

use std::time::Duration;

use fastrand::Rng;
use lineal_ingest::{Request, Settings};
use lineal_readers::document;
use lineal_store::RunStatus;
use lineal_store::write::{Changes, Commit};
use serde_json::json;

use crate::support::{Estate, chain, changes, until, worker};

const SCANS: [&str; 3] = ["one", "two", "three"];

/// Defines `t{number}` as a table, or as a view of earlier ones, which may be in any scan or in none.
fn definition(number: usize, rng: &mut Rng) -> String {
    let (padding, other) = ("\n".repeat(rng.usize(..3)), rng.usize(..=number));
    let extra = ["", ", c int", ", d date"][rng.usize(..3)];
    padding
        + &match rng.u8(..5) {
            _ if other == number => format!("CREATE TABLE dbo.t{number} (a int, b int{extra})"),
            0 => format!("CREATE VIEW dbo.t{number} AS SELECT * FROM dbo.t{other}"),
            1 => format!("CREATE VIEW dbo.t{number} AS SELECT a + b AS a, b FROM dbo.t{other} WHERE a > 0"),
            2 => format!("CREATE VIEW dbo.t{number} AS SELECT FROM WHERE ("),
            _ => format!(
                "CREATE TABLE dbo.t{number} (a int, b int)\nGO\n\
                 CREATE PROCEDURE dbo.p{number} AS INSERT dbo.t{number} SELECT b, a FROM dbo.t{other}"
            ),
        }
}

#[tokio::test]
async fn edits_scanned_in_any_order_equal_scanning_afresh() {
    let (estate, mut rng) = (Estate::new().await, Rng::with_seed(3));
    // The scan and text of each file; a fourth scan stands for a file that is deleted.
    let mut files: Vec<(usize, String)> = (0..9).map(|number| (number % 3, definition(number, &mut rng))).collect();
    for round in 0..5 {
        let fresh = Estate::new().await;
        for one in [&estate, &fresh] {
            let mut order = [0, 1, 2];
            rng.shuffle(&mut order);
            for scan in order {
                let own = files.iter().enumerate().filter(|(_, file)| file.0 == scan);
                one.fill(
                    SCANS[scan],
                    &own.map(|(number, file)| (format!("{number}.sql"), &file.1)).collect::<Vec<_>>(),
                );
                one.worker.perform(&one.project, SCANS[scan], one.request(SCANS[scan]).forced(true)).await.unwrap();
            }
        }
        assert!(!fresh.derives().await.is_empty(), "round {round}");
        assert_eq!(estate.dump().await, fresh.dump().await, "round {round}");
        fresh.remove().await;
        for _ in 0..3 {
            let number = rng.usize(..files.len());
            files[number] = (rng.usize(..4), definition(number, &mut rng));
        }
    }
    estate.remove().await;
}

#[tokio::test]
async fn only_what_changed_is_written() {
    let estate = Estate::new().await;
    let mut files = chain(3);
    estate.fill("sql", &files);
    assert_eq!(changes(&estate.scan("sql").await).documents_written, 4);
    let (revision, dump) = (estate.revision().await, estate.dump().await);

    let restarted = worker(&estate.project, Settings::default()).await;
    for worker in [&estate.worker, &restarted] {
        let run = worker.perform(&estate.project, "sql", Request::rerun()).await.unwrap();
        assert_eq!(changes(&run), Changes::default());
    }
    assert_eq!((estate.revision().await, estate.dump().await), (revision, dump));

    files[3].1 = "CREATE VIEW dbo.t3 AS SELECT b AS a FROM dbo.t2".into();
    estate.fill("sql", &files);
    let expected = Changes { documents_written: 1, objects_changed: 1, ..Changes::default() };
    assert_eq!(changes(&estate.scan("sql").await), expected);
    assert_eq!(estate.derives().await, ["t0.a>t1.a", "t0.b>t1.b", "t1.a>t2.a", "t1.b>t2.b", "t2.b>t3.a"]);
    assert!(estate.revision().await > revision);
    estate.remove().await;
}

#[tokio::test]
async fn a_run_that_fails_finds_nothing_or_removes_most_changes_nothing_unless_forced() {
    let estate = Estate::new().await;
    let files = chain(5);
    estate.fill("sql", &files);
    estate.scan("sql").await;
    let before = (estate.revision().await, estate.dump().await);

    std::fs::remove_dir_all(estate.folder.path().join("sql")).unwrap();
    let missing = estate.try_scan("sql").await;
    assert_eq!(missing.status, RunStatus::Failed);
    assert!(missing.message.unwrap().starts_with("Cannot read"));
    let emptied: Vec<_> = files.iter().map(|(name, _)| (name.clone(), "-- gone".to_owned())).collect();
    let other: Vec<_> = (0..6).map(|n| (format!("x{n}.sql"), format!("CREATE TABLE dbo.x{n} (a int)"))).collect();
    for mistake in [&files[..0], &files[..2], &emptied, &other] {
        estate.fill("sql", mistake);
        let run = estate.try_scan("sql").await;
        assert_eq!(run.status, RunStatus::Refused, "{mistake:?}: {run:?}");
    }
    assert_eq!((estate.revision().await, estate.dump().await), before);

    let moved: Vec<_> = files.iter().map(|(name, text)| (format!("moved-{name}"), text)).collect();
    estate.fill("sql", &moved);
    assert_eq!(changes(&estate.scan("sql").await).documents_removed, 6);
    estate.fill("sql", &files[..2]);
    estate.worker.perform(&estate.project, "sql", estate.request("sql").forced(true)).await.unwrap();
    assert_eq!(estate.derives().await, ["t0.a>t1.a", "t0.b>t1.b"]);
    estate.remove().await;
}

#[tokio::test]
async fn a_write_that_was_cut_short_is_finished_at_the_next_start() {
    let (estate, fresh) = (Estate::new().await, Estate::new().await);
    for one in [&estate, &fresh] {
        one.fill("sql", &chain(40));
    }
    let slow = worker(&estate.project, Settings { rows_per_write: 1, ..Settings::default() }).await;
    let run = slow.submit(&estate.project, "sql", estate.request("sql")).await.unwrap();
    until(async || estate.store().find_run(&run.id).await.unwrap().filter(|run| run.committed)).await;
    slow.shutdown().await;

    estate.worker.recover().await.unwrap();
    assert_eq!(estate.store().find_run(&run.id).await.unwrap().unwrap().status, RunStatus::Succeeded);
    fresh.scan("sql").await;
    assert_eq!(estate.dump().await, fresh.dump().await);
    estate.remove().await;
    fresh.remove().await;
}

#[tokio::test]
async fn a_commit_of_a_worker_that_died_is_written_by_another_without_the_files() {
    let estate = Estate::new().await;
    estate.store().create_project(&estate.project).await.unwrap();
    let dead = estate.store().try_lease(&estate.project, "dead", Duration::from_millis(300)).await.unwrap().unwrap();
    let written: Vec<_> = chain(1).iter().map(|(name, text)| document("sql", name, text)).collect();
    dead.commit(Commit { written: &written, changes_graph: true, ..Commit::default() }).await.unwrap();

    estate.worker.attend();
    until(async || estate.store().revision(&estate.project).await.unwrap()).await;
    assert_eq!(estate.derives().await, ["t0.a>t1.a", "t0.b>t1.b"]);
    estate.remove().await;
}

#[tokio::test]
async fn a_graph_of_another_version_is_computed_again() {
    const AGE: &str = "MATCH (p:LinealProject {name: $project}) SET p.version = '0.0.1', p.inputs = 1
        WITH p MATCH (t:Object {project: $project}) SET t.digest = 1
        WITH t MATCH (t)-[:CONTAINS]->()<-[edge:DERIVES]-() DELETE edge";
    let estate = Estate::new().await;
    estate.fill("sql", &chain(2));
    estate.scan("sql").await;
    let dump = estate.dump().await;
    estate.store().run(AGE, json!({"project": estate.project})).await.unwrap();

    worker(&estate.project, Settings::default()).await.recover().await.unwrap();
    assert_eq!(estate.dump().await, dump);
    let version = estate.store().project(&estate.project).await.unwrap().version;
    assert_eq!(version.as_deref(), Some(env!("CARGO_PKG_VERSION")));
    estate.remove().await;
}
