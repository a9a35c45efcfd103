//! Troubles that lineal must explain and outlast with no restart, and a rush of clients.

use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use futures::future::{join_all, try_join_all};
use lineal_bench::{Meter, Traversal};
use lineal_store::{Settings, Store};
use serde_json::json;
use sysinfo::Signal;
use tokio::time::timeout;

use super::crowd::{export, is_clear, post_event};
use super::{Soak, TIMEOUT, eventually, signal, within};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Outage {
    /// Clients leave in the middle of their answers
    HangUp,
    /// Neo4j is stopped cleanly
    Restart,
    /// Neo4j stays connected and says nothing, as when the network goes
    Freeze,
    /// Neo4j can make no file longer. This takes Linux and its `prlimit`
    FullDisk,
}

/// The message of a request that must have been turned away with a reason.
fn refusal<T>(outcome: Result<T>) -> Result<String> {
    match outcome {
        Ok(_) => bail!("The request was not refused."),
        Err(error) if is_clear(&error) && !error.is::<reqwest::Error>() => Ok(error.to_string()),
        Err(error) => Err(error.context("The error does not say that the request can be tried again")),
    }
}

fn limit_files(process: u32, bytes: &str) -> Result<bool> {
    let mut command = Command::new("prlimit");
    command.arg(format!("--pid={process}")).arg(format!("--fsize={bytes}:"));
    Ok(command.output().context("Cannot run prlimit")?.status.success())
}

impl Soak {
    pub async fn outage(&mut self, outage: Outage) -> Result<()> {
        let (neo4j, client) = (self.server.neo4j_pid()?, self.server.client.clone());
        let (run, probe) = self.begin_scan().await?;
        let said = match outage {
            Outage::HangUp => self.hang_up().await?,
            Outage::Restart => {
                signal(neo4j, Signal::Term)?;
                eventually("a refusal", async || refusal(probe.ask(&client).await)).await?
            }
            Outage::Freeze => {
                signal(neo4j, Signal::Stop)?;
                let both =
                    timeout(3 * TIMEOUT, async { tokio::join!(probe.ask(&client), post_event(&client, 0)) }).await;
                signal(neo4j, Signal::Continue)?;
                let (read, written) = both.context("A request was left hanging")?;
                refusal(read).and(refusal(written))?
            }
            Outage::FullDisk => {
                ensure!(limit_files(neo4j, "1")?, "The size of Neo4j's files could not be limited.");
                let said = refusal(post_event(&client, 0).await);
                // The limit has gone with that JVM if lineal has replaced it.
                if self.server.neo4j_pid().is_ok_and(|present| present == neo4j) {
                    limit_files(neo4j, "unlimited")?;
                }
                said?
            }
        };
        eventually("a write", async || post_event(&client, 0).await).await?;
        self.await_scan(&run, &probe).await?;
        self.crowd.check_kept(&client).await?;
        println!("{outage:?}: recovered. {said}");
        Ok(())
    }

    async fn hang_up(&self) -> Result<String> {
        let client = &self.server.client;
        let endless = "query($query: String!) { cypher(query: $query) { rows } }";
        let statement =
            "UNWIND range(1, 100000) AS one UNWIND range(1, 100000) AS other RETURN sum(one % other) AS abandoned";
        let outcome = timeout(Duration::from_secs(3), client.graphql(endless, json!({ "query": statement }))).await;
        ensure!(outcome.is_err(), "The endless query ended: {:?}", outcome.ok().and_then(Result::err));
        let id = client.id(&self.estate.table_path(0)).await?;
        let leave = async |milliseconds: u64| {
            let both = async { tokio::join!(export(client, "edges"), client.traverse(Traversal::Impact, &id)) };
            drop(timeout(Duration::from_millis(milliseconds), both).await);
        };
        join_all((1..=16).map(|step| leave(step * step))).await;
        // Well within the time limit, which would end them too.
        let left = Instant::now();
        self.await_no_query(TIMEOUT * 2 / 3).await?;
        Ok(format!("No query was left after {:.1?}.", left.elapsed()))
    }

    /// Waits until none of the transactions that are open now is.
    async fn await_no_query(&self, patience: Duration) -> Result<()> {
        let read = |name: &str| fs::read_to_string(self.server.folder.join("neo4j").join(name));
        let store = Store::connect(&Settings::new(
            format!("bolt://127.0.0.1:{}", read("ready")?),
            "neo4j",
            read("password")?.trim(),
        ))?;
        let list =
            "SHOW TRANSACTIONS YIELD transactionId, currentQuery RETURN transactionId + ' ' + currentQuery AS open";
        let before: Vec<Option<String>> = store.read(list, json!({})).await?;
        within(patience, "the abandoned queries to end", async || {
            let open: Vec<Option<String>> = store.read(list, json!({})).await?;
            match open.iter().flatten().find(|&one| before.iter().flatten().any(|earlier| earlier == one)) {
                Some(query) => bail!("Still running: {query}"),
                None => Ok(()),
            }
        })
        .await
    }

    /// Many clients ask about random columns while the crowd writes and a backup is taken.
    pub async fn rush(&mut self, clients: usize, time: Duration) -> Result<()> {
        if time.is_zero() {
            return Ok(());
        }
        let (client, estate, answers) = (&self.server.client, &self.estate, AtomicUsize::new(0));
        let fields: Vec<_> = estate.fields().collect();
        let ask = async |mut rng: fastrand::Rng, until: Instant| {
            while Instant::now() < until {
                let field = fields[rng.usize(..fields.len())];
                client.check_column(estate, Traversal::Upstream, field, &estate.upstream(field)).await?;
                answers.fetch_add(1, Ordering::Relaxed);
            }
            anyhow::Ok(())
        };
        let mut peaks = Vec::new();
        for quarter in 0..4 {
            let (meter, until) = (Meter::start(self.server.pid())?, Instant::now() + time / 4);
            let backup = async {
                if quarter == 0 {
                    client.get("/api/v1/backup").await?.bytes().await?;
                }
                anyhow::Ok(())
            };
            tokio::try_join!(try_join_all((0..clients).map(|_| ask(self.rng.fork(), until))), backup)?;
            peaks.push(meter.stop()?.peak >> 20);
        }
        println!(
            "{clients} clients had {} right answers in {time:?}. MB in each quarter: {peaks:?}.",
            answers.into_inner()
        );
        // Caches fill during the first half.
        ensure!(peaks[3] <= peaks[1] * 5 / 4 + 16, "lineal's memory keeps growing.");
        self.await_no_query(TIMEOUT * 2 / 3).await?;
        self.crowd.check()
    }
}
