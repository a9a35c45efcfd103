//! `lineal-bench speed`. A wrong answer ends the run, so every time that is printed is of a right one.

mod bare;
mod events;
mod pages;
mod scans;
mod traversals;

use std::fmt::Display;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::ValueEnum;
use lineal_bench::{Estate, Launcher, Meter, Server};

use crate::Recipe;

#[derive(clap::Args)]
pub struct Args {
    /// The program to measure
    #[arg(long, value_name = "FILE", default_value = "target/release/lineal")]
    lineal: PathBuf,
    #[command(flatten)]
    estate: Recipe,
    /// What to measure [default: everything]
    #[arg(long, value_enum, value_delimiter = ',')]
    rows: Vec<Row>,
    /// An empty Marquez to send the same events and questions to
    #[arg(long, value_name = "URL")]
    marquez: Option<String>,
    /// The heap of every Neo4j
    #[arg(long, default_value = "2g")]
    heap: String,
    /// Keep the files and the scanned store here, so that a later run without the row `scan` need not load them again
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Row {
    /// Posting the estate as events, and then a column's upstream
    Events,
    /// The same columns and edges, written straight to an empty Neo4j
    BareWrite,
    /// The first scan of the SQL files
    Scan,
    /// Scanning again with nothing changed, and with one file changed
    Rescan,
    /// Starting on the loaded store, and the first answer after that
    Start,
    Upstream,
    /// The impact of a much-read column and of a much-read table, beside bare Cypher
    Impact,
    /// Search, browsing, the overview, first pages and exports' first rows
    Pages,
    /// `diff` beside `extract`
    Diff,
}

/// One run of the benchmark.
struct Bench {
    args: Args,
    estate: Estate,
    launcher: Launcher,
    folder: PathBuf,
}

pub async fn run(args: Args) -> Result<()> {
    let (scratch, Recipe { shape, columns, seed }) = (tempfile::tempdir()?, args.estate);
    let folder =
        args.keep.as_deref().unwrap_or(scratch.path()).join(format!("{shape:?}-{columns}-{seed}").to_lowercase());
    let launcher =
        Launcher { binary: args.lineal.clone(), variables: vec![("LINEAL_NEO4J__HEAP".into(), args.heap.clone())] };
    let bench = Bench { estate: args.estate.generate(), args, launcher, folder };
    let estate = &bench.estate;
    println!(
        "{shape:?}: {} tables, {} columns, {} edges\n",
        estate.tables.len(),
        estate.fields().count(),
        estate.edge_count()
    );
    println!("| Work | lineal | Baseline | Ratio | Notes |\n| --- | --- | --- | --- | --- |");
    estate.write_sql(&bench.sql())?;

    if bench.wants(Row::Events) {
        bench.events().await?;
    }
    let bare = if bench.wants(Row::BareWrite) { Some(bench.bare_write().await?) } else { None };
    if [Row::Scan, Row::Rescan, Row::Start, Row::Upstream, Row::Impact, Row::Pages].iter().any(|&row| bench.wants(row))
    {
        bench.on_scanned_store(bare).await?;
    }
    if bench.wants(Row::Diff) {
        bench.diff()?;
    }
    Ok(())
}

impl Bench {
    fn wants(&self, row: Row) -> bool {
        self.args.rows.is_empty() || self.args.rows.contains(&row)
    }

    fn sql(&self) -> PathBuf {
        self.folder.join("sql")
    }

    /// A folder of this name that holds nothing.
    fn empty_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.folder.join(name);
        if folder.exists() {
            std::fs::remove_dir_all(&folder)?;
        }
        Ok(folder)
    }

    async fn on_scanned_store(&self, bare: Option<Duration>) -> Result<()> {
        let folder = if self.wants(Row::Scan) { self.empty_folder("scanned")? } else { self.folder.join("scanned") };
        let server = self.launcher.serve(&folder)?;
        let first = self.scan(&server, bare).await?;
        if self.wants(Row::Rescan) {
            self.rescans(&server, first).await?;
        }
        if self.wants(Row::Upstream) {
            report("A column's upstream", self.upstream(&server.client).await?, None, "median");
        }
        if self.wants(Row::Impact) {
            self.impact(&server).await?;
        }
        if self.wants(Row::Pages) {
            self.pages(&server.client).await?;
        }
        drop(server);
        if self.wants(Row::Start) {
            self.restart(&folder, first).await?;
        }
        Ok(())
    }
}

/// Does some work, and gives its time and a note of what lineal and its Neo4j used meanwhile.
async fn metered(server: &Server, work: impl Future<Output = Result<()>>) -> Result<(Duration, String)> {
    let (own, neo4j, started) = (Meter::start(server.pid())?, Meter::start(server.neo4j_pid()?)?, Instant::now());
    work.await?;
    Ok((started.elapsed(), format!("lineal {}; Neo4j {}", own.stop()?, neo4j.stop()?)))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times.get(times.len() / 2).copied().unwrap_or_default()
}

/// Prints a row of the table. The ratio is lineal's time over the baseline's.
fn report(work: &str, time: Duration, baseline: Option<(&str, Duration)>, notes: impl Display) {
    let (baseline, ratio) = baseline.map_or_else(Default::default, |(name, other)| {
        (format!("{other:.1?} ({name})"), format!("{:.3}", time.div_duration_f64(other)))
    });
    println!("| {work} | {time:.1?} | {baseline} | {ratio} | {notes} |");
}
