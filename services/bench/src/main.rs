//! The `lineal-bench` program.

mod soak;
mod speed;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;
use lineal_bench::{Estate, Shape};

/// The baselines get the allocator that lineal has.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Generates estates whose lineage is known, and checks and times lineal on them
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Write an estate as sql/*.sql and as events.jsonl, and its column edges as edges.csv
    Generate {
        folder: PathBuf,
        #[command(flatten)]
        estate: Recipe,
    },
    /// Check a lineal program's answers, and time them beside their baselines
    Speed(speed::Args),
    /// Kill, starve and crowd a lineal program, and check that it stays right and loses nothing
    Soak(soak::Args),
}

/// Which estate to generate.
#[derive(Clone, Copy, Debug, clap::Args)]
struct Recipe {
    #[arg(long, value_enum, default_value = "warehouse")]
    shape: Shape,
    /// About how many columns the estate has
    #[arg(long, default_value_t = 100_000)]
    columns: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Recipe {
    fn generate(self) -> Estate {
        Estate::generate(self.shape, self.columns, self.seed)
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    match Command::parse() {
        Command::Generate { folder, estate } => write(&estate.generate(), &folder),
        Command::Speed(args) => speed::run(args).await,
        Command::Soak(args) => soak::run(args).await,
    }
}

fn write(estate: &Estate, folder: &Path) -> Result<()> {
    estate.write_sql(&folder.join("sql"))?;
    let save = |name: &str, lines: &mut dyn Iterator<Item = String>| {
        let mut file = BufWriter::new(File::create(folder.join(name))?);
        for line in lines {
            writeln!(file, "{line}")?;
        }
        file.flush()
    };
    save("events.jsonl", &mut estate.events())?;
    let edges = estate.fields().flat_map(|to| estate.column(to).sources.iter().map(move |&from| (from, to)));
    let rows = edges.map(|(from, to)| format!("{},{}", estate.path(from), estate.path(to)));
    Ok(save("edges.csv", &mut std::iter::once("from,to".into()).chain(rows))?)
}
