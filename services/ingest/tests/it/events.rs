//! Events that are posted.

use lineal_ingest::{EVENT_SCAN, PostedEvent, Settings};
use lineal_readers::document;
use serde_json::json;

use crate::support::{Estate, until, worker};

/// A run of `job` on this day, which fills `job.a` from a column of `source`.
fn event(job: &str, day: u32, column: &str) -> String {
    let namespace = "postgres://db:5432";
    let field = json!({"namespace": namespace, "name": "dw.public.source", "field": column});
    let event = json!({
        "eventType": "COMPLETE",
        "eventTime": format!("2026-01-{day:02}T00:00:00Z"),
        "run": {"runId": format!("00000000-0000-4000-8000-{day:012}")},
        "job": {"namespace": "loads", "name": job, "facets": {"sql": {"query": "-- Server=db;Password=hunter2;"}}},
        "inputs": [{"namespace": namespace, "name": "dw.public.source"}],
        "outputs": [{
            "namespace": namespace,
            "name": format!("dw.public.{job}"),
            "facets": {"columnLineage": {"fields": {"a": {"inputFields": [field]}}}},
        }],
    });
    event.to_string()
}

async fn post(estate: &Estate, event: &str) {
    estate.worker.post_events(&estate.project, vec![PostedEvent::new(event).unwrap()]).await.unwrap();
}

/// Waits until all that was posted is in the graph.
async fn settle(estate: &Estate) {
    let waiting = "MATCH (n:Inbox|Run) WHERE n.project = $project AND n.finishedAt IS NULL RETURN n.project";
    until(async || estate.strings(waiting).await.is_empty().then_some(())).await;
}

#[tokio::test]
async fn a_burst_shares_runs_and_a_jobs_newest_run_wins() {
    let estate = Estate::new().await;
    let burst: Vec<String> = (0..40).map(|number| event(&format!("t{number}"), 2, "x")).collect();
    futures::future::join_all(burst.iter().map(|event| post(&estate, event))).await;
    settle(&estate).await;
    assert_eq!(estate.derives().await.len(), 40);
    assert!(estate.store().runs(&estate.project, Some(EVENT_SCAN), 100).await.unwrap().len() < 5);

    post(&estate, &event("t0", 3, "newer")).await;
    post(&estate, &event("t1", 1, "older")).await;
    settle(&estate).await;
    let derives = estate.derives().await;
    assert_eq!((derives.len(), &derives[..2]), (40, &["source.newer>t0.a", "source.x>t1.a"].map(String::from)[..]));
    assert_eq!(estate.store().scans(&estate.project).await.unwrap()[0].documents, 40);
    assert!(!estate.dump().await.concat().contains("hunter2"));
    estate.remove().await;
}

#[tokio::test]
async fn an_event_acknowledged_before_a_crash_joins_the_other_scans_at_the_next_start() {
    let estate = Estate::new().await;
    let view = document("sql", "v.sql", "USE dw\nGO\nCREATE VIEW [public].v AS SELECT a FROM [public].t");
    estate.worker.perform(&estate.project, "sql", lineal_ingest::Request::documents(vec![view])).await.unwrap();
    estate.store().add_to_inbox(&estate.project, &[event("t", 1, "x")]).await.unwrap();

    worker(&estate.project, Settings::default()).await.recover().await.unwrap();
    assert_eq!(estate.derives().await, ["source.x>t.a", "t.a>v.a"]);
    assert!(estate.store().read_inbox(&estate.project).await.unwrap().keys.is_empty());
    estate.remove().await;
}

#[test]
fn what_is_not_an_event_is_refused() {
    for text in ["", "[]", "{}", "{\"job\": 1}", "{\"eventTime\":"] {
        assert!(PostedEvent::new(text).is_err(), "{text}");
    }
}
