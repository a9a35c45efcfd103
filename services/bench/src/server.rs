//! A `lineal serve` that this process started, with its private Neo4j.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf, absolute};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, Signal, System};

use crate::Client;

/// How to run lineal. None of the user's `LINEAL_` variables reaches it.
#[derive(Clone, Debug)]
pub struct Launcher {
    pub binary: PathBuf,
    /// Settings, such as `LINEAL_NEO4J__HEAP`.
    pub variables: Vec<(String, String)>,
}

/// Dropping it stops it and waits.
pub struct Server {
    pub client: Client,
    /// The data folder.
    pub folder: PathBuf,
    child: Child,
}

impl Launcher {
    pub fn command(&self) -> Result<Command> {
        let mut command = Command::new(absolute(&self.binary)?);
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("LINEAL_")) {
            command.env_remove(name);
        }
        command.envs(self.variables.iter().cloned()).stdin(Stdio::null());
        Ok(command)
    }

    /// Serves a data folder on a free loopback port, and blocks until it is ready. Its log is `serve.log` there.
    pub fn serve(&self, folder: &Path) -> Result<Server> {
        fs::create_dir_all(folder)?;
        let folder = absolute(folder)?;
        let (log, mut command) = (folder.join("serve.log"), self.command()?);
        command.args(["serve", "--listen", "127.0.0.1:0"]).env("LINEAL_DATA_DIR", &folder).current_dir(&folder);
        command.stdout(Stdio::piped()).stderr(File::options().create(true).append(true).open(&log)?);
        let child = command.spawn().with_context(|| format!("Cannot run {}", self.binary.display()))?;
        let mut server = Server { client: Client::new("", "")?, folder, child };
        let mut lines =
            server.child.stdout.iter_mut().flat_map(|out| BufReader::new(out).lines().map_while(Result::ok));
        let link = lines.find(|line| line.contains("/#token="));
        let link = link.as_deref().and_then(|link| link.trim().split_once("/#token="));
        let (url, token) =
            link.with_context(|| format!("lineal did not start: {}", fs::read_to_string(log).unwrap_or_default()))?;
        server.client = Client::new(url, token)?;
        Ok(server)
    }
}

fn processes(which: ProcessesToUpdate) -> Result<System> {
    let mut system = System::new()?;
    system.refresh_processes_specifics(which, true, ProcessRefreshKind::nothing().without_tasks());
    Ok(system)
}

impl Server {
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// The process id of its private Neo4j, which is another after each restart of that.
    pub fn neo4j_pid(&self) -> Result<u32> {
        Server::jvm_of(self.pid())
    }

    /// The JVM that a process started.
    pub fn jvm_of(parent: u32) -> Result<u32> {
        let system = processes(ProcessesToUpdate::All)?;
        let mut children =
            system.processes().values().filter(|process| process.parent() == Some(Pid::from_u32(parent)));
        let jvm = children.find(|process| process.name().to_string_lossy().starts_with("java"));
        Ok(jvm.context("No private Neo4j is running.")?.pid().as_u32())
    }

    /// Ends lineal at once, as `kill -9` does. Its Neo4j then stops by itself.
    pub fn kill(&mut self) -> Result<()> {
        self.child.kill()?;
        Ok(self.child.wait().map(drop)?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Once it has been waited for, its id may be another process's.
        if !matches!(self.child.try_wait(), Ok(None)) {
            return;
        }
        let pid = Pid::from_u32(self.pid());
        let system = processes(ProcessesToUpdate::Some(&[pid])).ok();
        if system.and_then(|system| system.process(pid)?.kill_with(Signal::Term)) != Some(true) {
            let _ = self.child.kill();
        }
        let _ = self.child.wait();
    }
}
