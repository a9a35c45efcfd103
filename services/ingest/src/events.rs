//! OpenLineage events that are posted. Each is made durable in the project's inbox and acknowledged; a run then folds
//! all that the inbox holds into the documents of their jobs, so a burst costs one recomputation.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use lineal_model::Document;
use lineal_readers::openlineage::{Event, fold};
use lineal_store::write::{Lease, Manifest};
use lineal_store::{Run, RunStatus};
use rayon::prelude::*;
use tokio::sync::oneshot;

use crate::update::Memory;
use crate::worker::lock;
use crate::{Request, Result, Source, Worker};

/// The scan that holds a project's events.
pub const EVENT_SCAN: &str = "OpenLineage events";

/// A burst is over once no event has come for this long.
const QUIET: Duration = Duration::from_millis(250);
/// In a steady stream, an event waits no longer than this for a run to be queued.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// An event that is older than this was taken by a process which has stopped, so any worker queues a run for it.
pub(crate) const ABANDONED: Duration = Duration::from_secs(15);
/// After a run that failed, events that are still in the inbox wait this long for the next, unless more come.
const RETRY_MS: i64 = 10 * 60 * 1000;

/// An event that is known to be readable, with its secrets masked.
pub struct PostedEvent(String);

impl PostedEvent {
    /// The error is a sentence for the sender.
    pub fn new(json: &str) -> Result<Self, String> {
        let masked = lineal_readers::mask("event.json", json);
        Event::parse(&masked)?;
        Ok(Self(masked.into_owned()))
    }
}

/// Where a project's events are handed in.
#[derive(Default)]
pub(crate) struct Counter {
    waiting: Mutex<Waiting>,
    /// Held during a write to the inbox. Events that come meanwhile share the next one.
    writing: tokio::sync::Mutex<()>,
    /// When the latest event came, during a burst.
    latest: Mutex<Option<Instant>>,
}

#[derive(Default)]
struct Waiting {
    events: Vec<String>,
    senders: Vec<oneshot::Sender<lineal_store::Result<()>>>,
}

impl Worker {
    /// Returns once the events are durable. They reach the graph shortly after. The project is made if need be.
    pub async fn post_events(&self, project: &str, events: Vec<PostedEvent>) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        let (sender, receipt) = oneshot::channel();
        {
            let desk = self.desk(project);
            let mut waiting = lock(&desk.counter.waiting);
            waiting.events.extend(events.into_iter().map(|event| event.0));
            waiting.senders.push(sender);
        }
        // A task of its own, because it may write the events of others too, whether or not this caller stays.
        tokio::spawn(self.clone().write_waiting(project.into()));
        Ok(receipt.await.map_err(|_| crate::Error::Failed("The events could not be stored.".into()))??)
    }

    async fn write_waiting(self, project: String) {
        let desk = self.desk(&project);
        let _writing = desk.counter.writing.lock().await;
        let Waiting { events, senders } = std::mem::take(&mut *lock(&desk.counter.waiting));
        if events.is_empty() {
            return;
        }
        let store = async {
            if lock(&desk.counter.latest).is_none() {
                self.store().create_project(&project).await?;
            }
            self.store().add_to_inbox(&project, &events).await
        };
        let outcome = store.await;
        if outcome.is_ok() && lock(&desk.counter.latest).replace(Instant::now()).is_none() {
            tokio::spawn(self.clone().fold_after_burst(project.clone()));
        }
        senders.into_iter().for_each(|sender| drop(sender.send(outcome.clone())));
    }

    async fn fold_after_burst(self, project: String) {
        let (desk, deadline) = (self.desk(&project), Instant::now() + LONGEST_WAIT);
        let end = || lock(&desk.counter.latest).map(|latest| deadline.min(latest + QUIET));
        while let Some(end) = end().filter(|&end| end > Instant::now()) {
            tokio::time::sleep_until(end.into()).await;
        }
        *lock(&desk.counter.latest) = None;
        if let Err(error) = self.queue_fold(&project).await {
            tracing::warn!(project, %error, "no run could be queued for new events; they stay in the inbox");
        }
    }

    /// A run that has not started will take all that is in the inbox, so one is enough.
    async fn queue_fold(&self, project: &str) -> Result<Run> {
        let open = self.store().open_runs(project).await?;
        match open
            .into_iter()
            .find(|run| run.scan == EVENT_SCAN && run.action == "scan" && run.status == RunStatus::Queued)
        {
            Some(queued) => Ok(queued),
            None => self.submit(project, EVENT_SCAN, Request::scan(Source::Events.into()).by("events")).await,
        }
    }

    /// Queues a run for each project whose inbox holds events of this age, unless one is under way or just failed.
    pub(crate) async fn fold_waiting_events(&self, age: Duration) -> Result<Vec<Run>> {
        let mut runs = Vec::new();
        for project in self.store().projects_with_events(age).await?.iter().filter(|name| self.looks_after(name)) {
            let last = self.store().runs(project, Some(EVENT_SCAN), 1).await?.pop();
            let since = |time: i64| jiff::Timestamp::now().as_millisecond() - time;
            let resting = |run: Run| {
                run.status != RunStatus::Succeeded && run.finished_at.is_none_or(|ended| since(ended) < RETRY_MS)
            };
            if age.is_zero() || !last.is_some_and(resting) {
                runs.push(self.queue_fold(project).await?);
            }
        }
        Ok(runs)
    }
}

/// The keys of the parcels in the inbox, and the documents of their jobs with those events folded in.
pub(crate) async fn fold_inbox(lease: &Lease, memory: &mut Memory, scan: &str) -> Result<(Vec<i64>, Vec<Document>)> {
    let parcels = lease.store().read_inbox(lease.project()).await?;
    let sort = move || {
        // Each was read once already, when it was posted.
        let events: Vec<Event> = parcels.unpack()?.par_iter().filter_map(|text| Event::parse(text).ok()).collect();
        let mut jobs: BTreeMap<String, Vec<Event>> = BTreeMap::new();
        events.into_iter().for_each(|event| jobs.entry(event.path()).or_default().push(event));
        Ok::<_, lineal_store::Error>((parcels.keys, jobs))
    };
    let (keys, jobs) = tokio::task::spawn_blocking(sort).await??;

    let manifest = memory.manifest(lease).await?;
    let entries = jobs.keys().filter_map(|path| manifest.get_key_value(&(scan.into(), path.clone())));
    let stored: Manifest = entries.map(|(name, listed)| (name.clone(), *listed)).collect();
    let stored = memory.documents(lease, &stored).await?;
    let scan = scan.to_owned();
    let fold_all = move || {
        let previous: HashMap<&str, &str> = stored.iter().map(|one| (one.path.as_str(), &*one.text)).collect();
        let document = |(path, events): (String, Vec<Event>)| {
            let text = fold(previous.get(path.as_str()).copied(), events);
            Document::new(&scan, path, text)
        };
        jobs.into_par_iter().map(document).collect()
    };
    Ok((keys, tokio::task::spawn_blocking(fold_all).await?))
}
