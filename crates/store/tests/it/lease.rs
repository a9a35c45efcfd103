//! One writer at a time, and readers that never see it at work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use lineal_model::Document;
use lineal_store::write::{Changes, Commit};
use lineal_store::{Error, Settings, Store};
use serde_json::json;

use crate::support::{TERM, assert_stored, begin, graph, project, remove, settings, write};

#[tokio::test]
async fn a_stale_lease_writes_nothing() {
    let first = project().await;
    let (store, name) = (first.store(), first.project());
    let (old, new) = (graph(&[1, 2, 3]), graph(&[4, 5, 6]));
    write(&first, &old).await;
    assert!(store.try_lease(name, "another", TERM).await.unwrap().is_none());

    let paused = store.try_lease(name, "test", Duration::ZERO).await.unwrap().unwrap();
    let plan = paused.plan(new).await.unwrap();
    let successor = loop {
        if let Some(lease) = store.try_lease(name, "another", TERM).await.unwrap() {
            break lease;
        }
    };
    let before = store.project(name).await.unwrap();
    let written = [Document::new("sql", "late.sql", "SELECT 1")];
    for outcome in [
        paused.renew().await,
        paused.commit(Commit { written: &written, changes_graph: true, ..Commit::default() }).await,
        paused.apply(&plan, &|_, _| {}).await,
        paused.finish(None, &Changes::default()).await,
        paused.delete_project().await,
        paused.release().await,
    ] {
        assert!(matches!(outcome, Err(Error::LeaseLost(_))), "{outcome:?}");
    }
    assert_eq!(store.project(name).await.unwrap(), before);
    assert!(store.manifest(name).await.unwrap().is_empty());
    assert_stored(&successor, &old, "after the late writes").await;
    assert!(store.try_lease(name, "a third", TERM).await.unwrap().is_none());
    remove(successor).await;
}

#[tokio::test]
async fn of_many_who_ask_at_once_one_gets_the_lease() {
    let lease = project().await;
    lease.release().await.unwrap();
    let holders: Vec<String> = (0..8).map(|number| format!("worker {number}")).collect();
    let asks = holders.iter().map(|holder| lease.store().try_lease(lease.project(), holder, TERM));
    let mut granted: Vec<_> = futures::future::try_join_all(asks).await.unwrap().into_iter().flatten().collect();
    assert_eq!(granted.len(), 1);
    remove(granted.remove(0)).await;
}

#[tokio::test]
async fn a_reader_sees_whole_graphs_and_is_not_starved_by_constant_writes() {
    const COUNT: &str = "MATCH (:Object {project: $project})-[:CONTAINS*0..]->(n) RETURN count(n) AS count";
    let mut lease = project().await;
    let graphs = [graph(&[1, 2, 3, 4]), graph(&[5, 6, 7, 8, 9, 10])];
    let (store, name) = (lease.store().clone(), lease.project().to_owned());
    let count = async || store.read_one::<u64>(COUNT, json!({"project": name})).await.map(Option::unwrap);
    let mut whole = Vec::new();
    for graph in &graphs {
        write(&lease, graph).await;
        whole.push(count().await.unwrap());
    }
    assert_ne!(whole[0], whole[1]);

    lease.rows_per_write = 10;
    let satisfied = AtomicBool::new(false);
    let writer = async {
        for graph in graphs.iter().cycle().take_while(|_| !satisfied.load(Ordering::Relaxed)) {
            write(&lease, graph).await;
        }
    };
    let reader = async {
        for _ in 0..5 {
            // Much longer than the gap that the writer would leave by itself.
            let slow = async |_| {
                let first = count().await?;
                tokio::time::sleep(Duration::from_millis(150)).await;
                Ok::<_, Error>([first, count().await?])
            };
            let (_, [first, second]) = store.consistent(&name, slow).await.unwrap();
            assert!(first == second && whole.contains(&first), "{first} and {second} are not one of {whole:?}");
        }
        satisfied.store(true, Ordering::Relaxed);
    };
    tokio::join!(writer, reader);
    remove(lease).await;
}

#[tokio::test]
async fn a_reader_is_told_when_a_write_outlasts_its_patience() {
    let lease = project().await;
    begin(&lease, &Arc::default()).await;
    let store = lease.store().with_read_limit(Duration::from_secs(2));
    let outcome = store.consistent(lease.project(), async |_| Ok::<_, Error>(())).await;
    assert!(matches!(outcome, Err(Error::Updating(_))), "{outcome:?}");
    let outcome = store.consistent("no such project", async |_| Ok::<_, Error>(())).await;
    assert!(matches!(outcome, Err(Error::NoProject(_))), "{outcome:?}");
    remove(lease).await;
}

#[tokio::test]
async fn a_routed_connection_reads_and_a_read_cannot_write() {
    let direct = settings();
    let store = Store::open(&Settings { uri: direct.uri.replacen("bolt", "neo4j", 1), ..direct }).await.unwrap();
    let numbers = json!([-16, -1, i64::MIN, i64::MAX]);
    assert_eq!(json!(store.read::<i64>("UNWIND $all AS n RETURN n", json!({"all": numbers})).await.unwrap()), numbers);
    let refused = store.read::<i64>("CREATE (:Nothing) RETURN 1", json!({})).await;
    assert!(matches!(&refused, Err(Error::Query { code, .. }) if code.ends_with("AccessMode")), "{refused:?}");
}

#[test]
fn settings_never_print_a_password() {
    let printed = format!("{:?}", Settings::new("bolt://neo4j:hunter2@localhost", "neo4j", "hunter2"));
    assert!(!printed.contains("hunter2"), "{printed}");
}
