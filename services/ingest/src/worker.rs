//! The handle by which work is asked for and waited on.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lineal_discovery::databases::Connection;
use lineal_model::Mappings;
use lineal_store::write::Lease;
use lineal_store::{DEFAULT_PROJECT, Opaque, Run, RunStatus, Store, check_name, keys};
use tokio::sync::watch;

use crate::desk::Desk;
use crate::{Action, Definition, Error, Exporter, Request, Result, Supply};

/// How often a run that another process may be executing is looked at.
pub(crate) const POLL: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Settings {
    /// Give a name only if no two live workers can have it. After a crash, a worker of the same name need not wait
    /// for its own leases to run out.
    pub name: Option<String>,
    /// The projects that [`Worker::recover`] and [`Worker::attend`] look after; all of them if none is named.
    pub projects: Vec<String>,
    /// How many elements or edges go into one transaction.
    pub rows_per_write: usize,
    /// Without columns the graph holds only systems, objects and parts.
    pub keep_columns: bool,
    /// How long a worker may be silent before another takes over its run.
    pub lease_term: Duration,
    /// How many runs of each scan are kept as history.
    pub keep_runs: usize,
    /// The address that is told of failed, refused and overdue runs. It may hold a secret, so it is never shown.
    pub webhook: Option<String>,
    /// Without one, the worker leaves exports to others.
    pub exporter: Option<Exporter>,
    /// The databases that agents can name.
    pub connections: BTreeMap<String, Connection>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: None,
            projects: Vec::new(),
            rows_per_write: Lease::ROWS_PER_WRITE,
            keep_columns: true,
            lease_term: Duration::from_secs(10),
            keep_runs: 200,
            webhook: None,
            exporter: None,
            connections: BTreeMap::new(),
        }
    }
}

/// Executes the runs of the projects that it is asked about, and after [`Worker::attend`] those of all others too.
/// Clones are the same worker.
#[derive(Clone)]
pub struct Worker(pub(crate) Opaque<Shared>);

pub(crate) struct Shared {
    pub store: Store,
    pub settings: Settings,
    pub name: String,
    pub desks: Mutex<HashMap<String, Arc<Desk>>>,
    /// The documents that came with each run that has not ended.
    pub supplies: Mutex<HashMap<String, Supply>>,
    pub attending: AtomicBool,
    pub metrics: lineal_store::Opaque<crate::metrics::Metrics>,
    /// Is told whenever a run of this worker ends.
    pub ended: watch::Sender<()>,
    /// Each task holds a receiver, so the channel closes once all have stopped.
    pub stopping: watch::Sender<bool>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Worker {
    /// A worker on a store that has been migrated. This makes the default project if there is none.
    pub async fn start(store: Store, settings: Settings) -> Result<Worker> {
        settings.webhook.as_deref().map(crate::webhook::address).transpose()?;
        store.create_project(DEFAULT_PROJECT).await?;
        Ok(Worker(Opaque::new(Shared {
            name: settings.name.clone().unwrap_or_else(|| format!("worker-{}", keys::random_id())),
            store,
            settings,
            desks: Mutex::default(),
            supplies: Mutex::default(),
            attending: AtomicBool::new(false),
            metrics: lineal_store::Opaque::new(Default::default()),
            ended: watch::Sender::new(()),
            stopping: watch::Sender::new(false),
        })))
    }

    pub fn store(&self) -> &Store {
        &self.0.store
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Queues a run and returns at once. `scan` is ignored by actions on the whole project.
    /// A scan with a definition makes its project if need be.
    pub async fn submit(&self, project: &str, scan: &str, request: Request) -> Result<Run> {
        self.submit_as(keys::random_id(), project, scan, request).await
    }

    /// As [`Worker::submit`]. Of several requests with one id, only the first is queued.
    pub(crate) async fn submit_as(&self, id: String, project: &str, scan: &str, request: Request) -> Result<Run> {
        let mut request = request.masked()?;
        let named = request.action.is_about_a_scan() || matches!(request.action, Action::Export(_));
        let scan = if named { scan } else { "" };
        self.check_subject(project, scan, &request.action).await?;
        let run = Run {
            project: project.into(),
            scan: scan.into(),
            action: <&str>::from(&request.action).into(),
            request: serde_json::to_string(&request)?,
            started_by: request.started_by.take(),
            worker: request.supply.is_some().then(|| self.name().into()),
            id,
            ..Run::default()
        };
        lock(&self.0.supplies).extend(request.supply.map(|supply| (run.id.clone(), supply)));
        // A task of its own, so that a caller who hangs up leaves no run that nobody was woken for.
        let worker = self.clone();
        let queue = async move {
            let queued = worker.store().queue_run(&run).await;
            worker.wake(&run.project);
            queued.inspect_err(|_| drop(lock(&worker.0.supplies).remove(&run.id)))
        };
        Ok(tokio::spawn(queue).await??)
    }

    pub(crate) async fn check_subject(&self, project: &str, scan: &str, action: &Action) -> Result<()> {
        if let Action::Scan(Some(_)) | Action::Define(_) = action {
            check_name(scan)?;
            self.store().create_project(project).await?;
            return Ok(());
        }
        self.store().project(project).await?;
        if (action.is_about_a_scan() || !scan.is_empty())
            && !self.store().scans(project).await?.iter().any(|one| one.name == scan)
        {
            return Err(Error::NoScan(scan.into()));
        }
        Ok(())
    }

    /// The run once it is over, whether or not it succeeded.
    pub async fn wait(&self, id: &str) -> Result<Run> {
        let mut ended = self.0.ended.subscribe();
        loop {
            let run = self.store().find_run(id).await?.ok_or_else(|| Error::NoRun(id.into()))?;
            if run.status.is_over() {
                return Ok(run);
            }
            if *self.0.stopping.borrow() {
                return Err(Error::Failed("lineal is stopping.".into()));
            }
            // Should the worker that was to execute it be gone, this one takes over.
            self.wake(&run.project);
            let _ = tokio::time::timeout(POLL, ended.changed()).await;
        }
    }

    /// [`Worker::submit`], then [`Worker::wait`].
    pub async fn run(&self, project: &str, scan: &str, request: Request) -> Result<Run> {
        self.wait(&self.submit(project, scan, request).await?.id).await
    }

    /// As [`Worker::run`], but a run that does not succeed is an error.
    pub async fn perform(&self, project: &str, scan: &str, request: impl Into<Request>) -> Result<Run> {
        let run = self.run(project, scan, request.into()).await?;
        match run.status {
            RunStatus::Succeeded => Ok(run),
            RunStatus::Cancelled => Err(Error::Cancelled),
            _ => Err(Error::Failed(run.message.unwrap_or_default())),
        }
    }

    /// Queues a run of each of the project's scans that a worker can read by itself.
    pub async fn update_project(&self, project: &str, started_by: &str) -> Result<Vec<Run>> {
        self.store().project(project).await?;
        let mut runs = Vec::new();
        for scan in self.rerunnable_scans(project).await? {
            runs.push(self.submit(project, &scan, Request::rerun().by(started_by)).await?);
        }
        Ok(runs)
    }

    pub(crate) async fn rerunnable_scans(&self, project: &str) -> Result<Vec<String>> {
        let mut scans = self.store().scans(project).await?;
        scans.retain(|scan| Definition::of(scan).is_ok_and(|definition| definition.source.can_be_rerun()));
        Ok(scans.into_iter().map(|scan| scan.name).collect())
    }

    /// Stops a run that has not committed, and returns it once it is over. One that has committed goes on, and is
    /// returned as it stands.
    pub async fn cancel(&self, id: &str) -> Result<Run> {
        self.store().cancel_run(id).await?;
        let run = self.store().find_run(id).await?.ok_or_else(|| Error::NoRun(id.into()))?;
        if run.status.is_over() {
            lock(&self.0.supplies).remove(id);
        }
        if run.committed { Ok(run) } else { self.wait(id).await }
    }

    pub async fn clear_scan(&self, project: &str, scan: &str) -> Result<()> {
        self.perform(project, scan, Action::ClearScan).await.map(drop)
    }

    pub async fn delete_scan(&self, project: &str, scan: &str) -> Result<()> {
        self.perform(project, scan, Action::DeleteScan).await.map(drop)
    }

    pub async fn clear_project(&self, project: &str) -> Result<()> {
        self.perform(project, "", Action::ClearProject).await.map(drop)
    }

    /// Deletes all that belongs to the project. The default project is left empty, since it always exists.
    pub async fn delete_project(&self, project: &str) -> Result<()> {
        match self.perform(project, "", Action::DeleteProject).await {
            // The run went with its project.
            Ok(_) | Err(Error::NoRun(_)) => {}
            Err(error) => return Err(error),
        }
        // The project's own node goes last, and then its worker lets go of its memory.
        let desk = lock(&self.0.desks).get(project).cloned();
        if let Some(desk) = desk {
            desk.wait_for_run().await;
        }
        Ok(())
    }

    pub async fn set_mappings(&self, project: &str, mappings: Mappings) -> Result<()> {
        self.perform(project, "", Action::SetMappings(mappings.into())).await.map(drop)
    }

    /// Returns once no run needs documents that only this process has. Such a run cannot be handed over.
    pub async fn finish_uploads(&self) {
        while !lock(&self.0.supplies).is_empty() {
            tokio::time::sleep(POLL).await;
        }
    }

    /// Stops all work and gives up the leases. A write that is under way is finished by the next worker.
    pub async fn shutdown(&self) {
        self.0.stopping.send_replace(true);
        // Neo4j may be gone already, and leases run out by themselves.
        let _ = tokio::time::timeout(Duration::from_secs(5), self.0.stopping.closed()).await;
    }
}
