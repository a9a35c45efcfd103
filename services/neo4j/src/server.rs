//! A server that belongs to this process.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::files::{create_private_folder, try_lock};
use crate::launch::{Launch, path_option};
use crate::{Endpoint, Error, Options};

/// How often to look whether the JVM is still there.
const WATCH: Duration = Duration::from_millis(500);

/// A running Neo4j. If it dies it is started again on the same port. Dropping this stops it cleanly and waits;
/// if this process is killed, it stops by itself.
pub struct Server {
    endpoint: Endpoint,
    supervisor: Option<(Sender<()>, JoinHandle<()>)>,
    _lock: File,
}

impl Server {
    /// Starts the Neo4j whose data is in `home`, creating it if need be, and waits until it answers.
    ///
    /// Gives [`Error::Busy`] at once if another process owns the folder.
    pub fn start(home: &Path, options: &Options) -> Result<Server, Error> {
        create_private_folder(home)?;
        let lock = try_lock(&home.join("owner.lock"))?.ok_or_else(|| Error::Busy(home.to_owned()))?;
        let launch = Launch::prepare(home, options)?;
        let jvm = Jvm::start(&launch)?;
        let endpoint = launch.endpoint.clone();
        let (stop, stopped) = channel();
        let supervisor = thread::spawn(move || supervise(&launch, jvm, &stopped));
        Ok(Server { endpoint, supervisor: Some((stop, supervisor)), _lock: lock })
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, supervisor)) = self.supervisor.take() {
            drop(stop);
            let _ = supervisor.join();
        }
    }
}

fn supervise(launch: &Launch, jvm: Jvm, stopped: &Receiver<()>) {
    let mut jvm = Some(jvm);
    let mut pause = WATCH;
    while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        if jvm.as_mut().is_some_and(Jvm::is_running) {
            continue;
        }
        tracing::warn!("Neo4j has stopped; starting it again");
        drop(jvm.take());
        jvm = Jvm::start(launch).inspect_err(|error| tracing::error!("{error}")).ok();
        pause = if jvm.is_some() { WATCH } else { (pause * 2).min(Duration::from_secs(30)) };
    }
    if let Some(jvm) = jvm {
        jvm.stop(launch);
    }
}

struct Jvm {
    child: Child,
    /// Where this JVM writes the class-data archive as it ends, and the lock that makes it the only one to.
    recording: Option<(PathBuf, File)>,
}

impl Jvm {
    fn start(launch: &Launch) -> Result<Jvm, Error> {
        let archive = &launch.installation.archive;
        let wanted = launch.installation.java.shares_classes() && !archive.exists();
        let lock = wanted.then(|| try_lock(&archive.with_extension("lock")).ok().flatten()).flatten();
        let recording = lock.map(|lock| (archive.with_extension("part"), lock));
        let record = recording.as_ref().map(|(part, _)| path_option("-XX:ArchiveClassesAtExit=", part));
        let mut command = launch.command(record.as_slice())?;
        command.stdin(Stdio::piped());
        let mut child = launch.spawn(command)?;
        launch.wait_until_ready(&mut child)?;
        Ok(Jvm { child, recording })
    }

    fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    fn stop(mut self, launch: &Launch) {
        if self.recording.is_some() {
            tracing::info!("Saving Neo4j's classes for a quicker start (only this once)");
        }
        // Waiting closes its standard input, which is the signal to stop.
        let clean = self.child.wait().is_ok_and(|status| status.success());
        if let Some((part, _lock)) = self.recording.filter(|_| clean) {
            let _ = fs::rename(part, &launch.installation.archive);
        }
    }
}
