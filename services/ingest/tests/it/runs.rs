//! What each kind of request does.

use lineal_ingest::{Error, ProjectOptions, Request};
use lineal_model::Mappings;
use lineal_readers::{Summary, document};
use lineal_store::RunStatus;
use serde_json::json;

use crate::support::{Estate, chain};

const VIEW: &str = "CREATE VIEW dbo.v AS SELECT * FROM dbo.t0";

#[tokio::test]
async fn a_run_records_what_it_read_and_its_scan_when_it_succeeded() {
    let estate = Estate::new().await;
    estate.fill(
        "sql",
        &[("good.sql", "CREATE TABLE t (a int)"), ("bad.sql", "CREATE VIEW v AS SELECT (("), ("a.xyz", "?")],
    );
    let run = estate.scan("sql").await;
    let summary: Summary = serde_json::from_str(run.summary.as_deref().unwrap()).unwrap();
    assert_eq!((summary.read.values().sum::<usize>(), summary.unrecognised.len()), (2, 1));
    assert!(run.warnings > 0 && run.attempts == 1, "{run:?}");
    let scans = estate.store().scans(&estate.project).await.unwrap();
    assert_eq!((scans.len(), scans[0].documents, scans[0].succeeded_at), (1, 2, run.finished_at));
    assert_eq!(estate.store().runs(&estate.project, Some("sql"), 10).await.unwrap(), [run]);
    assert!(matches!(estate.worker.run(&estate.project, "other", Request::rerun()).await, Err(Error::NoScan(_))));
    estate.remove().await;
}

#[tokio::test]
async fn clearing_and_deleting_leave_what_the_other_scans_say() {
    let (estate, fresh) = (Estate::new().await, Estate::new().await);
    let (worker, project) = (&estate.worker, &estate.project);
    let scans = async || Vec::from_iter(estate.store().scans(project).await.unwrap().into_iter().map(|scan| scan.name));
    for one in [&estate, &fresh] {
        one.fill("views", &[("v.sql", VIEW)]);
        one.scan("views").await;
    }
    estate.fill("tables", &chain(0));
    estate.scan("tables").await;
    assert_eq!(estate.derives().await, ["t0.a>v.a", "t0.b>v.b"]);

    worker.clear_scan(project, "tables").await.unwrap();
    assert_eq!(estate.dump().await, fresh.dump().await);
    worker.perform(project, "tables", Request::rerun()).await.unwrap();
    assert_eq!(estate.derives().await.len(), 2);
    worker.delete_scan(project, "tables").await.unwrap();
    assert_eq!((estate.dump().await, scans().await), (fresh.dump().await, vec!["views".to_owned()]));
    worker.clear_project(project).await.unwrap();
    assert_eq!((estate.dump().await.len(), scans().await.len()), (0, 1));

    estate.scan("tables").await;
    worker.delete_project(project).await.unwrap();
    let left = "MATCH (n:Element|InProject|LinealProject) WHERE $project IN [n.project, n.name] RETURN labels(n)[0]";
    assert_eq!(estate.strings(left).await, [""; 0]);
    assert!(!fresh.dump().await.is_empty());
    fresh.remove().await;
}

#[tokio::test]
async fn edits_add_up_and_are_not_replaced_by_a_folder() {
    let estate = Estate::new().await;
    let (worker, project) = (&estate.worker, &estate.project);
    let edit = |path: &str, text: &str| Request::edit(vec![document("typed", path, text)], Vec::new());
    worker.perform(project, "typed", edit("v.sql", VIEW)).await.unwrap();
    worker.perform(project, "typed", edit("t.sql", "CREATE TABLE dbo.t0 (a int)")).await.unwrap();
    assert_eq!(estate.derives().await, ["t0.a>v.a"]);

    estate.fill("typed", &chain(3));
    assert_eq!(estate.try_scan("typed").await.status, RunStatus::Refused);
    worker.perform(project, "typed", Request::edit(Vec::new(), vec!["v.sql".into()])).await.unwrap();
    assert_eq!(estate.strings("MATCH (d:Document {project: $project}) RETURN d.path").await, ["t.sql"]);
    estate.remove().await;
}

#[tokio::test]
async fn mappings_are_stored_without_passwords_and_change_the_graph() {
    let estate = Estate::new().await;
    let (worker, project) = (&estate.worker, &estate.project);
    let view = "USE dw\nGO\nCREATE VIEW dbo.v AS SELECT * FROM old.dbo.t";
    let table = "USE sales\nGO\nCREATE TABLE dbo.t (a int)";
    let documents = vec![document("sql", "v.sql", view), document("sql", "t.sql", table)];
    worker.perform(project, "sql", Request::documents(documents)).await.unwrap();
    assert_eq!(estate.derives().await, [""; 0]);

    let mappings = json!({"databases": {"old": "sales"}, "values": {"Target": "Server=a;Password=hunter2;"}});
    worker.set_mappings(project, serde_json::from_value::<Mappings>(mappings).unwrap()).await.unwrap();
    assert_eq!(estate.derives().await, ["t.a>v.a"]);
    let stored = estate.store().project(project).await.unwrap();
    assert_eq!(ProjectOptions::of(&stored).unwrap().mappings.database("OLD"), "sales");
    let runs = estate.store().runs(project, None, 10).await.unwrap();
    assert!(!format!("{stored:?} {runs:?}").contains("hunter2"));
    estate.remove().await;
}
