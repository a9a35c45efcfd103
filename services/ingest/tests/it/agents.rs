//! Agents on a SQLite database and on a folder of CSV files.

use std::time::Duration;

use lineal_discovery::databases::{Connection, Engine};
use lineal_ingest::{Action, Agent, Request, Settings, Source};
use lineal_store::profiles::{ProfileHead, ProfileUpdate};
use lineal_store::{Run, RunStatus};
use serde_json::{Value, json};

use crate::support::{Estate, until, worker};

const ORDERS: &str = "id,roast,kilos\n1,Dark,2\n2,Light,4\n3,Dark,9\n";

fn folder(estate: &Estate, agent: Agent) -> Request {
    Request::scan(Source::DataFiles { path: estate.folder.path().join("data"), agent }.into())
}

/// How many assets a run profiled, and how many it skipped as unchanged.
fn work(run: &Run) -> (u64, u64) {
    assert_eq!(run.status, RunStatus::Succeeded, "{run:?}");
    let summary: Value = serde_json::from_str(run.summary.as_deref().unwrap()).unwrap();
    (summary["read"]["profiled"].as_u64().unwrap_or(0), summary["skipped"]["unchanged"].as_u64().unwrap_or(0))
}

async fn heads(estate: &Estate) -> Vec<ProfileHead> {
    estate.store().profile_heads(&estate.project).await.unwrap()
}

/// The stored values of the profile whose dotted name ends so.
async fn values(estate: &Estate, name: &str) -> Value {
    let head = heads(estate).await.into_iter().find(|head| head.path.ends_with(name)).unwrap();
    let stored = estate.store().profile(&estate.project, &head.asset, "", true).await.unwrap().unwrap();
    stored.values.map_or(Value::Null, |values| serde_json::from_str(&values).unwrap())
}

#[tokio::test]
async fn a_folder_is_profiled_once_until_its_files_or_the_settings_change() {
    let estate = Estate::new().await;
    let sashdat = "\0\0\0\0SASHDAT";
    let files = [("a.csv", ORDERS), ("b.csv", ORDERS), ("bad.parquet", "PAR1\0\0\0\0"), ("c.sashdat", sashdat)];
    estate.fill("data", &[&files[..], &[(".gitignore", "*.csv"), ("view.sql", "SELECT 1")]].concat());
    let data = estate.folder.path().join("data");
    #[cfg(unix)]
    {
        std::fs::write(estate.folder.path().join("outside.csv"), ORDERS).unwrap();
        std::os::unix::fs::symlink("../outside.csv", data.join("link.csv")).unwrap();
    }
    let run = async |request| estate.worker.run(&estate.project, "data", request).await.unwrap();

    let first = run(folder(&estate, Agent::default())).await;
    assert_eq!(work(&first), (2, 0));
    assert!(
        matches!(&first.notes[..], [bad, c] if bad.starts_with("bad.parquet was not read") && c.starts_with("c.sashdat: "))
    );
    assert_eq!(
        estate.strings("MATCH (f:File {project: $project}) RETURN f.name").await,
        ["a.csv", "b.csv", "c.sashdat"]
    );
    assert_eq!(values(&estate, "a.csv").await["columns"][2]["mean"], 5.0);

    let revision = estate.revision().await;
    assert_eq!((work(&run(Request::rerun()).await), estate.revision().await), ((0, 2), revision));
    std::fs::write(data.join("a.csv"), format!("{ORDERS}4,Dark,25\n")).unwrap();
    let updated = estate.worker.update_project(&estate.project, "test").await.unwrap();
    assert_eq!(work(&estate.worker.wait(&updated[0].id).await.unwrap()), (1, 1));
    assert_eq!(values(&estate, "a.csv").await["columns"][2]["mean"], 10.0);

    let mut brief = Agent::default();
    brief.sampling.top_values = 1;
    assert_eq!(work(&run(folder(&estate, brief)).await), (2, 0));
    assert_eq!(values(&estate, "b.csv").await["columns"][1]["frequent"], json!([{"value": "Dark", "count": 2}]));

    // The figures of a file that has gone stay, and its values do not.
    std::fs::remove_file(data.join("b.csv")).unwrap();
    assert_eq!(work(&run(Request::rerun()).await), (0, 1));
    assert_eq!(values(&estate, "b.csv").await, Value::Null);
    estate.worker.delete_scan(&estate.project, "data").await.unwrap();
    assert_eq!(heads(&estate).await, []);
    estate.remove().await;
}

#[tokio::test]
async fn a_database_goes_to_the_worker_that_has_its_connection_and_its_profiles_follow_a_mapping() {
    let estate = Estate::new().await;
    let path = estate.folder.path().join("shop.db");
    let sql = "CREATE TABLE orders (kilos real); INSERT INTO orders VALUES (1), (4); CREATE VIEW v AS SELECT kilos FROM orders";
    rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    let source = Source::Database { connection: "Shop".into(), agent: Agent::default() };
    estate.worker.perform(&estate.project, "shop", Action::Define(source.into())).await.unwrap();
    let run = async || estate.worker.run(&estate.project, "shop", Request::rerun()).await.unwrap();

    let alone = run().await;
    assert!(
        alone.status == RunStatus::Failed && alone.message.unwrap().contains("No worker has the connection \"Shop\"")
    );

    let connection = Connection { engine: Engine::Sqlite, path: Some(path), ..Connection::default() };
    let other =
        worker(&estate.project, Settings { connections: [("shop".into(), connection)].into(), ..Settings::default() })
            .await;
    other.attend();
    until(async || estate.worker.connections(&estate.project).await.unwrap().pop()).await;
    let taken = run().await;
    assert_eq!((work(&taken), taken.worker.as_deref()), ((1, 0), Some(other.name())));
    assert_eq!(estate.derives().await, ["orders.kilos>v.kilos"]);
    assert_eq!(work(&run().await), (0, 1));

    let mappings = serde_json::from_value(json!({"databases": {"shop": "Sales"}})).unwrap();
    estate.worker.set_mappings(&estate.project, mappings).await.unwrap();
    assert!(heads(&estate).await[0].path.starts_with("Sales."));
    assert_eq!(values(&estate, "orders").await["columns"][0]["mean"], 2.5);
    other.shutdown().await;
    estate.remove().await;
}

#[tokio::test]
async fn a_worker_that_was_taken_over_stores_no_profile() {
    let estate = Estate::new().await;
    estate.fill("data", &[("a.csv", ORDERS)]);
    let paused = estate.store().try_lease(&estate.project, "paused", Duration::from_secs(1)).await.unwrap().unwrap();
    estate.worker.perform(&estate.project, "data", folder(&estate, Agent::default())).await.unwrap();
    let stored = heads(&estate).await;
    let late = paused.save_profiles(vec![ProfileUpdate::Head(ProfileHead { stamp: None, ..stored[0].clone() })]).await;
    assert!(matches!(late, Err(lineal_store::Error::LeaseLost(_))));
    assert_eq!(heads(&estate).await, stored);
    estate.remove().await;
}

#[tokio::test]
async fn a_slow_table_costs_its_timeout_and_a_cancelled_run_stores_nothing() {
    let estate = Estate::new().await;
    let path = estate.folder.path().join("slow.db");
    // Each row that is read computes a text of 2 MB. The column is slipped in, since adding it would read them all.
    let sql = "CREATE TABLE fast (n int); INSERT INTO fast VALUES (1); CREATE TABLE slow (n int);
        WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 190000) INSERT INTO slow SELECT n FROM c;
        PRAGMA writable_schema = ON;
        UPDATE sqlite_master SET sql = 'CREATE TABLE slow (n int, c int AS (length(hex(zeroblob(1000000 + n)))))'
        WHERE name = 'slow'";
    rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    let connection = Connection { engine: Engine::Sqlite, path: Some(path), ..Connection::default() };
    let own =
        worker(&estate.project, Settings { connections: [("db".into(), connection)].into(), ..Settings::default() })
            .await;
    let request = |timeout_seconds| {
        Request::scan(
            Source::Database { connection: "db".into(), agent: Agent { timeout_seconds, ..Agent::default() } }.into(),
        )
    };

    let id = own.submit(&estate.project, "db", request(3_600)).await.unwrap().id;
    let is_at_slow = |run: &Run| (run.step.as_deref(), run.done, run.total) == (Some("Analysing"), 1, 2);
    until(async || estate.store().find_run(&id).await.unwrap().filter(is_at_slow)).await;
    assert_eq!(own.cancel(&id).await.unwrap().status, RunStatus::Cancelled);
    assert_eq!(heads(&estate).await, []);

    let run = own.run(&estate.project, "db", request(3)).await.unwrap();
    assert_eq!(work(&run), (1, 0));
    assert!(matches!(&run.notes[..], [note] if note.contains("slow was not profiled")), "{:?}", run.notes);
    own.shutdown().await;
    estate.remove().await;
}
