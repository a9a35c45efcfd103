//! `kill -9` at any moment of a scan.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sysinfo::Signal;

use super::crowd::Probe;
use super::{Soak, eventually, signal};

/// How many columns a round changes, and how many of them each answer is about.
const EDITS: usize = 40;
const PROBED: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Victim {
    Lineal,
    Neo4j,
    Both,
}

impl Soak {
    pub async fn kills(&mut self, rounds: u32) -> Result<()> {
        for round in 1..=rounds {
            let victim = [Victim::Lineal, Victim::Neo4j, Victim::Both][self.rng.usize(..3)];
            let said = self.round(victim).await.with_context(|| format!("Round {round}, which killed {victim:?}"))?;
            println!("Kill {round} of {rounds}: {victim:?}, {said}");
        }
        Ok(())
    }

    /// Edits the files, has the crowd watch the edits, and queues a scan. Gives the id of its run.
    pub async fn begin_scan(&mut self) -> Result<(Value, Arc<Probe>)> {
        let old = self.estate.clone();
        let mut fields: Vec<_> = (0..EDITS).map(|_| self.estate.edit(&mut self.rng)).collect();
        fields.truncate(PROBED);
        self.estate.write_sql(&self.files)?;
        let probe = Arc::new(Probe::new(&self.server.client, fields, old, self.estate.clone()).await?);
        self.crowd.watch(Some(probe.clone()));
        let queue = "mutation($project: String) { runScan(project: $project, name: \"estate\", wait: false) { id } }";
        Ok((self.server.client.graphql(queue, json!({})).await?.value["runScan"]["id"].take(), probe))
    }

    /// The run's status, or `WRITING` while its graph is being written.
    async fn stage(&self, run: &Value) -> Result<String> {
        let query =
            "query($project: String, $id: ID!) { run(id: $id) { status } project(name: $project) { updating } }";
        let answer = self.server.client.graphql(query, json!({ "id": run })).await?.value;
        let status = answer["run"]["status"].as_str().context("The run was lost.")?;
        Ok(if status == "RUNNING" && answer["project"]["updating"] == true { "WRITING" } else { status }.into())
    }

    /// The run was acknowledged, so the new graph must come with nobody asking for it again.
    pub async fn await_scan(&self, run: &Value, probe: &Probe) -> Result<()> {
        let over = async || {
            let stage = self.stage(run).await?;
            ensure!(
                ["SUCCEEDED", "FAILED", "REFUSED", "CANCELLED"].contains(&stage.as_str()),
                "The run is at {stage}."
            );
            Ok(stage)
        };
        let status = eventually("the run to end", over).await?;
        ensure!(status == "SUCCEEDED", "The run {run} ended as {status}.");
        let is_new = eventually("an answer", async || probe.ask(&self.server.client).await).await??;
        ensure!(is_new, "The run succeeded, and the graph is the old one.");
        self.crowd.check()
    }

    async fn round(&mut self, victim: Victim) -> Result<String> {
        let neo4j = self.server.neo4j_pid()?;
        let (run, probe) = self.begin_scan().await?;
        // How long a scan takes depends on the machine, so the moment is drawn as a stage and a delay after it.
        // Half of the rounds wait for the write, which has most to go wrong.
        let passed = &["QUEUED", "RUNNING"][..self.rng.usize(..4).min(2)];
        let delay = Duration::from_millis(self.rng.u64(..200));
        let mut stage = self.stage(&run).await?;
        while passed.contains(&stage.as_str()) {
            tokio::time::sleep(Duration::from_millis(10)).await;
            stage = self.stage(&run).await?;
        }
        tokio::time::sleep(delay).await;

        let killed = Instant::now();
        if victim != Victim::Lineal {
            signal(neo4j, Signal::Kill)?;
        }
        if victim != Victim::Neo4j {
            self.crowd.direct(None);
            self.server.kill()?;
            self.server = self.launcher.serve(&self.server.folder)?;
            self.crowd.direct(Some(&self.server.client));
        }
        eventually("an answer", async || probe.ask(&self.server.client).await).await??;
        let away = killed.elapsed();
        self.await_scan(&run, &probe).await?;
        self.crowd.check_kept(&self.server.client).await?;
        Ok(format!("{delay:?} after {}; answers resumed in {away:.1?}", stage.to_lowercase()))
    }
}
