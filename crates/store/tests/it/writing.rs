//! The write of a difference.

use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use lineal_model::Document;
use lineal_store::write::{Changes, Commit};
use tokio::sync::Notify;

use crate::support::{assert_stored, begin, graph, project, remove, restart, write};

fn mutate(seeds: &mut [u64], rng: &mut Rng) {
    for _ in 0..rng.usize(1..3) {
        seeds[rng.usize(..seeds.len())] = rng.u64(..);
    }
}

#[tokio::test]
async fn each_difference_leaves_exactly_the_new_graph() {
    let (lease, mut rng) = (project().await, Rng::with_seed(1));
    let mut seeds: Vec<u64> = (0..6).collect();
    for round in 0..15 {
        let graph = graph(&seeds);
        write(&lease, &graph).await;
        assert_stored(&lease, &graph, &format!("round {round}")).await;
        let again = lease.plan(graph).await.unwrap();
        assert_eq!(again.changes, Changes::default(), "round {round}");
        mutate(&mut seeds, &mut rng);
    }
    remove(lease).await;
}

/// After the cut, the next write is in turn of the same graph, of the one before, and of a third.
#[tokio::test]
async fn a_write_cut_short_at_any_batch_is_finished_by_the_next() {
    let (mut lease, mut rng) = (project().await, Rng::with_seed(2));
    let (old, new) = (graph(&[1, 2, 3, 4, 5]), graph(&[11, 2, 13, 4, 15]));
    let mut cuts = 0;
    loop {
        lease.rows_per_write = 1_000;
        write(&lease, &old).await;
        lease.rows_per_write = 4;
        let plan = begin(&lease, &new).await;
        let (batches, cut) = (AtomicUsize::new(0), Notify::new());
        let count = |_, _| {
            if batches.fetch_add(1, Ordering::Relaxed) == cuts {
                cut.notify_one();
            }
        };
        tokio::select! {
            biased;
            () = cut.notified() => {}
            outcome = lease.apply(&plan, &count) => break outcome.unwrap(),
        }
        assert_eq!(lease.store().revision(lease.project()).await.unwrap(), None);
        lease.rows_per_write = 1_000;
        lease = restart(&lease).await;
        let next = [new.clone(), old.clone(), graph(&[rng.u64(..), 2, 13, rng.u64(..), 5])][cuts % 3].clone();
        write(&lease, &next).await;
        assert_stored(&lease, &next, &format!("cut after batch {cuts}")).await;
        cuts += 1;
    }
    assert!(cuts > 12, "only {cuts} batches");
    remove(lease).await;
}

#[tokio::test]
async fn a_commit_swaps_documents_and_keeps_their_text() {
    let lease = project().await;
    let document = |path: &str, text: &str| Document::new("sql", path, text);
    let first = [document("a", "one"), document("b", "two"), document("c", "\u{0}Größe 売上 '\"\\")];
    lease.commit(Commit { written: &first, ..Commit::default() }).await.unwrap();
    let (written, removed) = ([document("a", "three")], [("sql".into(), "b".into())]);
    lease.commit(Commit { written: &written, removed: &removed, ..Commit::default() }).await.unwrap();

    let manifest = lease.store().manifest(lease.project()).await.unwrap();
    let stored = lease.store().load_documents(lease.project(), &manifest.iter().collect::<Vec<_>>()).await.unwrap();
    assert_eq!(stored, [written[0].clone(), first[2].clone()]);
    assert!(manifest.values().map(|listed| listed.digest).eq(stored.iter().map(|document| document.digest)));
    remove(lease).await;
}
