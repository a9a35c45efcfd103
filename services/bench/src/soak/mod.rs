//! `lineal-bench soak`: does to a running lineal what a bad day does, and checks that no answer is wrong and nothing
//! acknowledged is lost. It signals only the lineal that it started and that one's Neo4j.

mod crowd;
mod kills;
mod outages;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use lineal_bench::{Estate, Launcher, Server, Shape};
use sysinfo::{Pid, ProcessesToUpdate, Signal, System};

use self::crowd::Crowd;

/// How long lineal is given to put itself right. It only keeps a failure from hanging.
const PATIENCE: Duration = Duration::from_secs(300);
/// The gateway's time limit.
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// The lineal program
    #[arg(long, default_value = "target/release/lineal")]
    lineal: PathBuf,
    /// How often to kill lineal, its Neo4j or both during a scan
    #[arg(long, default_value_t = 100)]
    kills: u32,
    /// The outages to go through after that
    #[arg(long, value_enum, value_delimiter = ',', num_args = 0.., default_value = "hang-up,restart,freeze,full-disk")]
    outages: Vec<outages::Outage>,
    /// How many clients ask at once at the end
    #[arg(long, default_value_t = 64)]
    clients: usize,
    /// For how long they do
    #[arg(long, default_value_t = 300)]
    seconds: u64,
    /// About how many columns the estate has
    #[arg(long, default_value_t = 1_000)]
    columns: usize,
    /// It decides the estate, its edits, the victims and the delays
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// A server under test, with people at work on it.
struct Soak {
    launcher: Launcher,
    server: Server,
    /// The scanned folder, and what it holds.
    files: PathBuf,
    estate: Estate,
    crowd: Crowd,
    rng: Rng,
}

pub async fn run(args: Args) -> Result<()> {
    let folder = tempfile::Builder::new().prefix("lineal-soak-").tempdir()?;
    match soak(&args, folder.path()).await {
        Ok(()) => Ok(()),
        Err(error) => {
            Err(error.context(format!("The soak failed. Its data and logs are in {}", folder.keep().display())))
        }
    }
}

async fn soak(args: &Args, folder: &Path) -> Result<()> {
    let variables = [
        ("LINEAL_NEO4J__HEAP", "512m".to_owned()),
        // Many small transactions leave many places to be cut short at.
        ("LINEAL_SCAN__ROWS_PER_WRITE", "200".into()),
        ("LINEAL_GATEWAY__TIMEOUT_SECONDS", TIMEOUT.as_secs().to_string()),
        // No JVM here lives long enough for the optimising compiler to pay for itself.
        ("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmn128m".into()),
    ];
    let launcher =
        Launcher { binary: args.lineal.clone(), variables: variables.map(|(name, value)| (name.into(), value)).into() };
    let (estate, files) = (Estate::generate(Shape::Warehouse, args.columns, args.seed), folder.join("sql"));
    estate.write_sql(&files)?;
    // The first clean stop on a machine saves Neo4j's classes, which makes every later start quicker.
    launcher.serve(&folder.join("data"))?.client.scan(&files).await?;
    let server = launcher.serve(&folder.join("data"))?;
    let crowd = Crowd::start(&server.client, &estate).await?;
    let mut soak = Soak { launcher, server, files, estate, crowd, rng: Rng::with_seed(args.seed) };

    soak.kills(args.kills).await?;
    for &outage in &args.outages {
        soak.outage(outage).await.with_context(|| format!("{outage:?}"))?;
    }
    soak.rush(args.clients, Duration::from_secs(args.seconds)).await?;
    println!("{}", soak.crowd.finish(&soak.server.client).await?);
    soak.equals_a_fresh_scan().await
}

impl Soak {
    /// Events name tables of another database, so the rows that hold an id of the estate's are the scan's.
    async fn equals_a_fresh_scan(&self) -> Result<()> {
        let mut fresh = self.server.client.clone();
        fresh.project = "fresh".into();
        fresh.scan(&self.files).await?;
        for sheet in ["elements", "edges"] {
            let mut both = Vec::new();
            for client in [&self.server.client, &fresh] {
                let text = eventually(sheet, async || crowd::export(client, sheet).await).await?;
                let mut rows: Vec<String> =
                    text.lines().filter(|row| row.contains("db:dw/")).map(String::from).collect();
                rows.sort();
                both.push(rows);
            }
            ensure!(!both[0].is_empty() && both[0] == both[1], "The {sheet} differ from those of a fresh scan.");
            println!("All {} {sheet} equal those of a fresh scan.", both[0].len());
        }
        Ok(())
    }
}

/// Repeats `attempt` until it succeeds.
async fn eventually<T>(what: &str, attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
    within(PATIENCE, what, attempt).await
}

async fn within<T>(patience: Duration, what: &str, attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
    let started = Instant::now();
    loop {
        match attempt().await {
            Err(_) if started.elapsed() < patience => tokio::time::sleep(Duration::from_millis(200)).await,
            outcome => return outcome.with_context(|| format!("Waited {patience:?} for {what}")),
        }
    }
}

fn signal(process: u32, signal: Signal) -> Result<()> {
    let (mut system, pid) = (System::new()?, Pid::from_u32(process));
    system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
    let sent = system.process(pid).and_then(|process| process.kill_with(signal));
    ensure!(sent == Some(true), "Process {process} could not be sent the signal {signal}.");
    Ok(())
}
