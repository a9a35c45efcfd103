//! Several workers, schedules, cancelling, history and the webhook.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Json;
use lineal_ingest::{Action, Exporter, Request, Settings, State, Task};
use lineal_store::{Run, RunStatus, keys};
use serde_json::Value;

use crate::support::{Estate, chain, until, worker};

const EACH_SECOND: (&str, &str) = ("* * * * * *", "Asia/Tokyo");

fn brisk() -> Settings {
    Settings { lease_term: Duration::from_secs(4), ..Settings::default() }
}

async fn runs(estate: &Estate) -> Vec<Run> {
    estate.store().runs(&estate.project, None, 1_000).await.unwrap()
}

/// Queues a run as a gateway on another machine would.
async fn queue(estate: &Estate, scan: &str, request: Request) -> String {
    estate.store().create_project(&estate.project).await.unwrap();
    let run = Run {
        id: keys::random_id(),
        project: estate.project.clone(),
        scan: scan.into(),
        action: <&str>::from(&request.action).into(),
        request: serde_json::to_string(&request).unwrap(),
        ..Run::default()
    };
    estate.store().queue_run(&run).await.unwrap().id
}

#[tokio::test]
async fn a_paused_workers_run_is_taken_over_and_it_can_end_nothing_late() {
    let estate = Estate::new().await;
    estate.fill("sql", &chain(1));
    let id = queue(&estate, "sql", estate.request("sql")).await;
    let paused = estate.store().try_lease(&estate.project, "paused", Duration::from_secs(1)).await.unwrap().unwrap();
    paused.start_run(&id, "paused").await.unwrap().unwrap();

    let run = estate.worker.wait(&id).await.unwrap();
    assert_eq!(
        (run.status, run.attempts, run.worker.as_deref()),
        (RunStatus::Succeeded, 2, Some(estate.worker.name()))
    );
    assert!(matches!(paused.end_run(&id, RunStatus::Failed, None).await, Err(lineal_store::Error::LeaseLost(_))));
    assert_eq!(estate.derives().await.len(), 2);
    estate.remove().await;
}

#[tokio::test]
async fn a_run_waits_for_the_worker_that_has_what_it_needs() {
    let estate = Estate::new().await;
    estate.fill("sql", &chain(1));
    estate.scan("sql").await;
    let projects = [estate.project.clone()];
    estate.store().announce_worker("exporter", &projects, Duration::from_secs(600)).await.unwrap();
    let export = Request::from(Action::Export("csv".into()));
    let id = estate.worker.submit(&estate.project, "sql", export).await.unwrap().id;
    // Later runs pass it.
    estate.scan("sql").await;
    assert_eq!(estate.store().find_run(&id).await.unwrap().unwrap().status, RunStatus::Queued);

    let folder = estate.folder.path().join("exports");
    let exporter = Exporter {
        folder: folder.clone(),
        write: Arc::new(|export| {
            Box::pin(async move { std::fs::write(export.file, export.scan.unwrap()).map_err(|e| e.to_string()) })
        }),
    };
    let able =
        worker(&estate.project, Settings { name: Some("exporter".into()), exporter: Some(exporter), ..brisk() }).await;
    assert_eq!(able.wait(&id).await.unwrap().status, RunStatus::Succeeded);
    let files: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!((files.len(), files[0].extension().unwrap().to_str()), (1, Some("csv")));
    assert_eq!(std::fs::read_to_string(&files[0]).unwrap(), "sql");
    estate.store().announce_worker("exporter", &projects, Duration::ZERO).await.unwrap();
    estate.remove().await;
}

#[tokio::test]
async fn a_cancelled_run_changes_nothing_whether_queued_or_running() {
    let estate = Estate::new().await;
    estate.fill("sql", &chain(1));
    let queued = queue(&estate, "sql", estate.request("sql")).await;
    assert_eq!(estate.worker.cancel(&queued).await.unwrap().status, RunStatus::Cancelled);

    let exporter =
        Exporter { folder: estate.folder.path().into(), write: Arc::new(|_| Box::pin(std::future::pending())) };
    let stuck = worker(&estate.project, Settings { exporter: Some(exporter), ..brisk() }).await;
    let id = stuck.submit(&estate.project, "", Action::Export("csv".into()).into()).await.unwrap().id;
    until(async || estate.store().find_run(&id).await.unwrap().filter(|run| run.step.as_deref() == Some("Exporting")))
        .await;
    assert_eq!(estate.worker.cancel(&id).await.unwrap().status, RunStatus::Cancelled);
    assert_eq!(estate.dump().await, [""; 0]);
    estate.remove().await;
}

#[tokio::test]
async fn history_keeps_the_latest_runs_of_each_scan_and_update_reruns_every_folder() {
    let estate = Estate::new().await;
    let worker = worker(&estate.project, Settings { keep_runs: 5, ..brisk() }).await;
    for scan in ["one", "two"] {
        estate.fill(scan, &chain(0));
        estate.scan(scan).await;
    }
    worker.perform(&estate.project, "sent", Request::documents(Vec::new())).await.unwrap();
    let mut last = Vec::new();
    for _ in 0..6 {
        last = worker.update_project(&estate.project, "ada").await.unwrap();
        assert!(last.iter().map(|run| &run.scan).eq(["one", "two"]));
        worker.wait(&last[1].id).await.unwrap();
    }
    let kept = until(async || Some(runs(&estate).await).filter(|runs| runs.len() == 11)).await;
    assert_eq!([&kept[0].id, &kept[1].id], [&last[1].id, &last[0].id]);
    assert_eq!(kept[10].scan, "sent");
    estate.remove().await;
}

#[tokio::test]
async fn a_schedule_picks_up_changes_and_goes_with_its_scan() {
    let estate = Estate::new().await;
    let (project, other) = (&estate.project, worker(&estate.project, brisk()).await);
    estate.fill("sql", &chain(0));
    estate.scan("sql").await;
    estate.fill("sql", &chain(1));
    assert!(estate.worker.schedule(project, "", Task::Delete, EACH_SECOND, "ada").await.is_err());
    assert!(estate.worker.schedule(project, "none", Task::Run, EACH_SECOND, "ada").await.is_err());
    estate.worker.schedule(project, "sql", Task::Run, EACH_SECOND, "ada").await.unwrap();
    estate.worker.attend();
    other.attend();
    until(async || (estate.derives().await.len() == 2).then_some(())).await;

    estate.worker.schedule(project, "sql", Task::Delete, EACH_SECOND, "ada").await.unwrap();
    until(async || estate.store().schedules(Some(project)).await.unwrap().is_empty().then_some(())).await;
    assert!(estate.store().scans(project).await.unwrap().is_empty());
    other.shutdown().await;
    estate.remove().await;
}

#[tokio::test]
async fn a_time_that_several_workers_find_due_is_run_once() {
    let estate = Estate::new().await;
    estate.fill("sql", &chain(0));
    estate.scan("sql").await;
    let yearly = estate.worker.schedule(&estate.project, "", Task::Run, ("0 0 1 1 *", "UTC"), "ada").await.unwrap();
    estate.store().advance_schedule(&yearly, Some(1)).await.unwrap();
    let workers = futures::future::join_all((0..3).map(|_| worker(&estate.project, brisk()))).await;
    workers.iter().for_each(|worker| worker.attend());
    until(async || (estate.store().schedules(Some(&estate.project)).await.unwrap() == [yearly.clone()]).then_some(()))
        .await;
    let run = estate.worker.wait(&runs(&estate).await[0].id).await.unwrap();
    futures::future::join_all(workers.iter().map(|worker| worker.shutdown())).await;
    assert_eq!((run.status, runs(&estate).await.len()), (RunStatus::Succeeded, 2));
    estate.remove().await;
}

#[tokio::test]
async fn failed_refused_and_overdue_runs_reach_the_webhook_once_each() {
    let received: Arc<Mutex<Vec<Value>>> = Arc::default();
    let inbox = received.clone();
    let accept = axum::routing::post(async move |Json(body): Json<Value>| inbox.lock().unwrap().push(body));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let webhook = Some(format!("http://{}/hook", listener.local_addr().unwrap()));
    tokio::spawn(axum::serve(listener, axum::Router::new().route("/hook", accept)).into_future());

    let estate = Estate::new().await;
    let scans = ["<!emptied>", "late", "missing", "well"].map(|scan| (scan, scan.trim_matches(['<', '!', '>'])));
    for (scan, folder) in scans {
        estate.fill(folder, &[("t.sql", format!("CREATE TABLE {folder}_table (a int)"))]);
        estate.worker.perform(&estate.project, scan, estate.request(folder)).await.unwrap();
    }
    estate.fill("emptied", &chain(0)[..0]);
    std::fs::remove_dir_all(estate.folder.path().join("missing")).unwrap();
    for run in estate.worker.update_project(&estate.project, "ada").await.unwrap() {
        estate.worker.wait(&run.id).await.unwrap();
    }
    assert!(estate.store().set_max_age(&estate.project, "late", Some(-1_000)).await.unwrap());
    let states =
        async || Vec::from_iter(estate.worker.freshness(&estate.project).await.unwrap().iter().map(|one| one.state));
    assert_eq!(states().await, [State::Refused, State::Overdue, State::Failed, State::Fresh]);

    let settings = Settings { webhook, ..brisk() };
    let workers = [worker(&estate.project, settings.clone()).await, worker(&estate.project, settings).await];
    workers.iter().for_each(|worker| worker.attend());
    let settled = "MATCH (n:Notice {project: $project}) WHERE n.dueAt IS NULL RETURN n.project";
    until(async || (estate.strings(settled).await.len() == 3).then_some(())).await;
    futures::future::join_all(workers.iter().map(|worker| worker.shutdown())).await;
    let mut notices = received.lock().unwrap().clone();
    notices.sort_by_key(|notice| notice["scan"].to_string());
    let told: Vec<String> = notices.iter().map(|notice| format!("{} {}", notice["scan"], notice["event"])).collect();
    assert_eq!(told, [r#""<!emptied>" "refused""#, r#""late" "overdue""#, r#""missing" "failed""#]);
    assert!(notices[0]["text"].as_str().unwrap().contains("&lt;!emptied&gt;"));

    estate.fill("missing", &[("t.sql", "CREATE TABLE missing_table (a int)")]);
    estate.scan("missing").await;
    assert_eq!(states().await[2], State::Fresh);
    estate.remove().await;
}
