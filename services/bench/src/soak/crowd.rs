//! The people and programs that go on working whatever happens: they read, annotate and post events.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use lineal_bench::{Client, Estate, Field, Reply};
use serde_json::json;
use tokio::task::JoinSet;

use super::eventually;

const PAUSE: Duration = Duration::from_millis(300);
const ANNOTATED: usize = 20;

/// One request about several columns that an edit changes, and the two estates that its answer may be of.
pub struct Probe {
    query: String,
    fields: Vec<Field>,
    versions: [Estate; 2],
}

impl Probe {
    pub async fn new(client: &Client, fields: Vec<Field>, old: Estate, new: Estate) -> Result<Self> {
        let mut query = String::from("query($project: String) {");
        for (number, &field) in fields.iter().enumerate() {
            let id = json!(eventually("an id", async || client.id(&new.path(field)).await).await?);
            query += &format!(
                " a{number}: lineage(project: $project, id: {id}) {{ elements {{ id kind path }} edges {{ from to type }} truncated }}"
            );
        }
        Ok(Self { query: query + "}", fields, versions: [old, new] })
    }

    /// The outer error is the server's refusal, and the inner a wrong answer. `true` is an answer of the new estate.
    pub async fn ask(&self, client: &Client) -> Result<Result<bool>> {
        let Reply { value, time } = client.graphql(&self.query, json!({})).await?;
        let [old, new] = self.versions.each_ref().map(|estate| {
            self.fields.iter().enumerate().try_for_each(|(number, &field)| {
                Reply { value: value[format!("a{number}")].clone(), time }
                    .check_columns(estate, &estate.upstream(field))
            })
        });
        Ok(match (old, new) {
            (Err(old), Err(new)) => {
                Err(anyhow::anyhow!("An answer is neither the old graph ({old}) nor the new ({new})"))
            }
            (_, new) => Ok(new.is_ok()),
        })
    }
}

#[derive(Default)]
struct State {
    /// `None` while no server of ours listens.
    client: Option<Client>,
    probe: Option<Arc<Probe>>,
    answers: usize,
    refusals: usize,
    faults: BTreeSet<String>,
    /// What was acknowledged: the numbers of events, and the last number written about each element.
    events: Vec<u64>,
    annotations: HashMap<String, u64>,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does `work` again and again, each time with the next number.
    async fn keep_at<F: Future<Output = Result<()>>>(self, pause: Duration, work: impl Fn(Shared, Client, u64) -> F) {
        for number in 1.. {
            tokio::time::sleep(pause).await;
            let Some(client) = self.lock().client.clone() else { continue };
            match work(self.clone(), client, number).await {
                Ok(()) => {}
                Err(error) if is_clear(&error) => self.lock().refusals += 1,
                Err(error) => drop(self.lock().faults.insert(format!("{error:#}"))),
            }
        }
    }
}

/// Whether the server was gone, or said that the request can be tried again.
pub fn is_clear(error: &anyhow::Error) -> bool {
    let said = error.to_string();
    error.is::<reqwest::Error>()
        || ["\"UNAVAILABLE\"", "\"UPDATING\"", "\"TIMEOUT\""].iter().any(|code| said.contains(code))
}

pub async fn export(client: &Client, sheet: &str) -> Result<String> {
    Ok(client.get(&format!("/export/{sheet}.csv?project={}", client.project)).await?.text().await?)
}

pub async fn post_event(client: &Client, number: u64) -> Result<()> {
    let dataset =
        |name: String| json!([{"namespace": "postgres://feeds:5432", "name": format!("feeds.public.{name}")}]);
    let event = json!({
        "eventType": "COMPLETE",
        "eventTime": "2026-01-01T00:00:00Z",
        "producer": "urn:lineal:bench",
        "run": {"runId": format!("00000000-0000-4000-8000-{number:012x}")},
        "job": {"namespace": "feeds", "name": format!("load_{number}")},
        "inputs": dataset("source".into()),
        "outputs": dataset(format!("event_{number}")),
    });
    client.post_event(event.to_string()).await
}

pub struct Crowd {
    shared: Shared,
    tasks: JoinSet<()>,
}

impl Crowd {
    pub async fn start(client: &Client, estate: &Estate) -> Result<Crowd> {
        let mut crowd = Crowd { shared: Shared::default(), tasks: JoinSet::new() };
        crowd.direct(Some(client));
        let read = |shared: Shared, client: Client, _| async move {
            let Some(probe) = shared.lock().probe.clone() else { return Ok(()) };
            probe.ask(&client).await??;
            shared.lock().answers += 1;
            Ok(())
        };
        crowd.tasks.spawn(crowd.shared.clone().keep_at(PAUSE / 3, read));
        crowd.tasks.spawn(crowd.shared.clone().keep_at(PAUSE, read));
        crowd.tasks.spawn(crowd.shared.clone().keep_at(2 * PAUSE, |shared, client, number| async move {
            post_event(&client, number).await?;
            shared.lock().events.push(number);
            Ok(())
        }));

        let mut ids = Vec::new();
        for field in estate.fields().take(ANNOTATED) {
            ids.push(client.id(&estate.path(field)).await?);
        }
        crowd.tasks.spawn(crowd.shared.clone().keep_at(PAUSE, move |shared, client, number| {
            let id = ids[number as usize % ids.len()].clone();
            async move {
                let annotate = "mutation($project: String, $id: ID!, $value: String!) {
                    annotate(project: $project, id: $id, values: [{field: \"Description\", value: $value}]) { elementId } }";
                client.graphql(annotate, json!({"id": id, "value": number.to_string()})).await?;
                shared.lock().annotations.insert(id, number);
                Ok(())
            }
        }));
        Ok(crowd)
    }

    /// Says where the server is now.
    pub fn direct(&self, client: Option<&Client>) {
        self.shared.lock().client = client.cloned();
    }

    pub fn watch(&self, probe: Option<Arc<Probe>>) {
        self.shared.lock().probe = probe;
    }

    /// Fails if anybody has had a wrong answer or an error that explains nothing.
    pub fn check(&self) -> Result<()> {
        let faults = Vec::from_iter(self.shared.lock().faults.clone());
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        Ok(())
    }

    /// Fails unless all that was acknowledged so far is there, or gets there with no help.
    pub async fn check_kept(&self, client: &Client) -> Result<()> {
        let (events, annotations) = {
            let state = self.shared.lock();
            (state.events.clone(), state.annotations.clone())
        };
        let query =
            "query($project: String) { annotations(project: $project) { annotations { elementId values { value } } } }";
        let stored = eventually("the annotations", async || client.graphql(query, json!({})).await).await?.value;
        for (id, number) in annotations {
            let own = stored["annotations"]["annotations"]
                .as_array()
                .into_iter()
                .flatten()
                .find(|one| one["elementId"] == id);
            // One that was not acknowledged may have been stored as well.
            let kept = own.and_then(|own| own["values"][0]["value"].as_str()?.parse::<u64>().ok());
            ensure!(kept >= Some(number), "The annotation {number} of {id} was lost: it is {kept:?}.");
        }
        eventually("every event", async || {
            let elements = export(client, "elements").await?;
            let cells: HashSet<&str> = elements.split(',').collect();
            match events.iter().find(|number| !cells.contains(format!("event_{number}").as_str())) {
                Some(lost) => bail!("The event {lost} was lost."),
                None => Ok(()),
            }
        })
        .await
    }

    /// Stops the crowd, checks all that it did, and sums that up.
    pub async fn finish(&mut self, client: &Client) -> Result<String> {
        self.tasks.shutdown().await;
        self.check()?;
        self.check_kept(client).await?;
        let State { answers, refusals, events, .. } = &*self.shared.lock();
        Ok(format!(
            "{answers} answers were each of one graph, and {refusals} requests were turned away. \
             All {} acknowledged events and the latest annotations were kept.",
            events.len()
        ))
    }
}
