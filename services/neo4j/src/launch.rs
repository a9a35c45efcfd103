//! Starting one JVM and waiting until it answers.

use std::ffi::OsString;
use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf, absolute};
use std::process::{Child, Command, ExitStatus};
use std::thread::sleep;
use std::time::Duration;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::error::{At, Error};
use crate::files::read_or_create_secret;
use crate::install::Installation;
use crate::{Endpoint, Options};

const CONFIGURATION: &str = include_str!("../java/neo4j.conf");
const CONSOLE_LOG: &str = "console.log";
const SERVER_LOG: &str = "logs/neo4j.log";

/// Measured on two cores, where the JVM's own threads take their time from the work.
const TUNING: &[&str] = &[
    // Another maker's JVM may not know them all.
    "-XX:+IgnoreUnrecognizedVMOptions",
    // A load makes much short-lived garbage, which this collector clears at the least cost.
    "-XX:+UseParallelGC",
    "-XX:MetaspaceSize=256m",
    // By default the optimising compiler takes as much time as a load of 100,000 columns does. With less inlining and
    // higher thresholds it takes a third of that.
    "-XX:MaxInlineLevel=3",
    "-XX:FreqInlineSize=70",
    "-XX:InlineSmallCode=600",
    "-XX:Tier4InvocationThreshold=40000",
    "-XX:Tier4MinInvocationThreshold=5000",
    "-XX:Tier4CompileThreshold=100000",
];

/// The most heap and the most page cache, in megabytes, for a machine with this much memory. Transactions are small
/// whatever the estate, so only the page cache goes on growing; it takes memory only as the store fills it.
fn shares(megabytes: u64) -> (u64, u64) {
    ((megabytes / 4).clamp(512, 4_096), (megabytes / 4).clamp(128, 32_768))
}

/// The memory of the machine or, if that is less, of this process's container.
fn megabytes() -> Option<u64> {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::everything())).ok()?;
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    Some(system.total_memory().min(limit) >> 20)
}

/// All that is needed to start a server, and to start it again on the same port.
pub(crate) struct Launch {
    pub installation: Installation,
    pub endpoint: Endpoint,
    home: PathBuf,
    port: u16,
    options: Options,
}

impl Launch {
    /// Prepares the folder `home`, which the caller must own.
    pub fn prepare(home: &Path, options: &Options) -> Result<Launch, Error> {
        let installation = Installation::ensure(options)?;
        let home = absolute(home).at(home)?;
        let password = home.join("password");
        if home.join("data").exists() && !password.exists() {
            return Err(Error::NoPassword(password));
        }
        fs::write(home.join("neo4j.conf"), CONFIGURATION).at(&home)?;
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
        let port = free.at("a loopback port")?.port();
        Ok(Launch { installation, endpoint: endpoint(&home, port)?, home, port, options: options.clone() })
    }

    /// The command that runs the server, with more options for the JVM.
    pub fn command(&self, jvm_options: &[OsString]) -> Result<Command, Error> {
        let mut command = self.installation.java();
        let (heap, page_cache) = shares(megabytes().unwrap_or_default());
        command.arg(format!("-Xmx{}", self.options.heap.clone().unwrap_or(format!("{heap}m")))).args(TUNING);
        for package in ["java.nio", "java.io", "sun.nio.ch"] {
            command.arg(format!("--add-opens=java.base/{package}=ALL-UNNAMED"));
        }
        command.args(["-Dfile.encoding=UTF-8", "-Djava.awt.headless=true", "-XX:-UsePerfData", "-Xlog:cds*=off"]);
        command.arg(path_option("-XX:ErrorFile=", &self.home.join("crash.log")));
        if self.installation.archive.exists() {
            command.arg(path_option("-XX:SharedArchiveFile=", &self.installation.archive));
        }
        command.args(jvm_options).args(["-Dprogram=lineal-neo4j", "Keeper"]).arg(&self.home).arg(self.port.to_string());
        command.arg(self.options.page_cache.clone().unwrap_or(format!("{page_cache}m")));

        let path = self.home.join(CONSOLE_LOG);
        let log = File::create(&path).at(&path)?;
        command.stdout(log.try_clone().at(&path)?).stderr(log);
        shield_from_ctrl_c(&mut command);
        Ok(command)
    }

    pub fn spawn(&self, mut command: Command) -> Result<Child, Error> {
        let _ = fs::remove_file(self.home.join("ready"));
        // Only this start's faults may be given as the reason why it failed.
        let log = self.home.join(SERVER_LOG);
        let _ = fs::rename(&log, log.with_extension("previous.log"));
        command.spawn().at("java")
    }

    /// There is no time limit: recovering a large store may take long, and a server that fails ends.
    pub fn wait_until_ready(&self, child: &mut Child) -> Result<(), Error> {
        while ready_port(&self.home) != Some(self.port) {
            if let Some(status) = child.try_wait().at("java")? {
                return Err(self.failure(status));
            }
            sleep(Duration::from_millis(15));
        }
        Ok(())
    }

    /// Neo4j explains itself in its own log, and the JVM on the console when Neo4j never got that far.
    fn failure(&self, status: ExitStatus) -> Error {
        let read = |name| (fs::read_to_string(self.home.join(name)).unwrap_or_default(), self.home.join(name));
        let (text, log) =
            Some(read(SERVER_LOG)).filter(|(text, _)| text.contains(" ERROR ")).unwrap_or(read(CONSOLE_LOG));
        let cause = cause(&text).filter(|_| status.code().is_some());
        Error::Start { cause: cause.map_or(status.to_string(), str::to_owned), log }
    }
}

/// The port of the last server that came up in this folder.
pub(crate) fn ready_port(home: &Path) -> Option<u16> {
    fs::read_to_string(home.join("ready")).ok()?.parse().ok()
}

/// Where the last server that came up in this folder listens, for a program that is not its owner.
pub fn endpoint_of(home: &Path) -> Result<Option<Endpoint>, Error> {
    ready_port(home).map(|port| endpoint(home, port)).transpose()
}

pub(crate) fn endpoint(home: &Path, port: u16) -> Result<Endpoint, Error> {
    let password = read_or_create_secret(&home.join("password"))?;
    Ok(Endpoint { uri: format!("bolt://127.0.0.1:{port}"), user: "neo4j".into(), password })
}

pub(crate) fn path_option(option: &str, path: &Path) -> OsString {
    OsString::from_iter([option.as_ref(), path.as_os_str()])
}

/// The innermost cause in what a JVM printed, else its first line that says what went wrong.
fn cause(log: &str) -> Option<&str> {
    let innermost = log.lines().rev().find_map(|line| line.strip_prefix("Caused by: "));
    innermost.or_else(|| {
        log.lines().find(|line| ["ERROR", "Error", "Exception", "Invalid"].iter().any(|word| line.contains(word)))
    })
}

/// Ctrl-C reaches a whole process group, but Neo4j must outlast the writes that lineal is finishing.
fn shield_from_ctrl_c(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_follows_the_machine_within_bounds() {
        assert_eq!([1_024, 8_192, 262_144].map(shares), [(512, 256), (2_048, 2_048), (4_096, 32_768)]);
        assert!(megabytes().is_some_and(|found| found > 0));
    }
}
