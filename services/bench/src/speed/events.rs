//! The estate as OpenLineage events, sent to lineal and to Marquez.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use lineal_bench::{Client, Field, NAMESPACE};

use super::traversals::WARM_UP;
use super::{Bench, median, metered, report};

const CLIENTS: usize = 4;
const PATIENCE: Duration = Duration::from_secs(3_600);

impl Bench {
    pub(super) async fn events(&self) -> Result<()> {
        let events: Vec<String> = self.estate.events().collect();
        let server = self.launcher.serve(&self.empty_folder("posted")?)?;
        let (client, mut acknowledged) = (&server.client, Duration::ZERO);
        let load = async {
            let started = Instant::now();
            client.post_events(&events, CLIENTS).await?;
            acknowledged = started.elapsed();
            while client.edge_count().await? != Some(self.estate.edge_count()) {
                ensure!(started.elapsed() < PATIENCE, "The events never all reached the graph.");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            Ok(())
        };
        let (loaded, usage) = metered(&server, load).await?;
        let upstream = self.upstream(client).await?;
        drop(server);

        let peer = match &self.args.marquez {
            Some(url) => Some(self.marquez(&Client::new(url, "")?, &events).await?),
            None => None,
        };
        let work = format!("{} events from {CLIENTS} clients, until the last can be queried", events.len());
        let notes = format!("all acknowledged after {acknowledged:.1?}; {usage}");
        report(&work, loaded, peer.map(|peer| ("Marquez", peer.loaded)), notes);
        let notes =
            peer.map_or("median".into(), |peer| format!("median; {} of Marquez's answers were wrong", peer.wrong));
        report("A column's upstream, from events", upstream, peer.map(|peer| ("Marquez", peer.upstream)), notes);
        Ok(())
    }

    /// Marquez answers a post once the event can be queried. A wrong answer of the peer is counted, and still timed.
    async fn marquez(&self, marquez: &Client, events: &[String]) -> Result<Peer> {
        let started = Instant::now();
        marquez.post_events(events, CLIENTS).await?;
        let (loaded, estate) = (started.elapsed(), &self.estate);
        let node = |field: Field| {
            format!("datasetField:{NAMESPACE}:{}:{}", estate.table_path(field.table), estate.column(field).name)
        };
        let (mut times, mut wrong) = (Vec::new(), 0);
        for subject in self.upstream_subjects() {
            let path = format!("/api/v1/column-lineage?depth=20&nodeId={}", node(subject));
            let reply = Client::timed(marquez.get(&path)).await?;
            let nodes = reply.value["graph"].as_array().into_iter().flatten();
            let found: BTreeSet<String> = nodes.filter_map(|node| Some(node["id"].as_str()?.into())).collect();
            wrong += usize::from(found != estate.upstream(subject).into_iter().map(node).collect());
            times.push(reply.time);
        }
        Ok(Peer { loaded, upstream: median(times.split_off(WARM_UP.min(times.len() / 2))), wrong })
    }
}

#[derive(Clone, Copy)]
struct Peer {
    loaded: Duration,
    upstream: Duration,
    wrong: usize,
}
