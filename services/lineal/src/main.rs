//! The `lineal` program: reads its flags and settings, then runs one of [`commands`].

mod api;
mod backend;
mod checkout;
mod commands;
mod data_folder;
mod logging;
mod output;
mod review;
mod runtime;
mod scanning;
mod settings;
mod tree;
mod upload;
mod watch;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::output::{Format, Style};
use crate::settings::Settings;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Column-level data lineage: where does this number come from, and what breaks if I change this?
#[derive(Parser)]
#[command(name = "lineal", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// How to print the answer [default: text; for `extract`, json]
    #[arg(long, global = true, value_enum, display_order = 100)]
    format: Option<Style>,
    /// The settings file to read in place of ./lineal.toml
    #[arg(long, global = true, env = "LINEAL_CONFIG", value_name = "FILE", display_order = 101)]
    config: Option<PathBuf>,
}

/// What every command is given.
pub struct Context {
    pub settings: Settings,
    /// `None` when the user named none.
    pub chosen_format: Option<Format>,
    pub style: Option<Style>,
}

impl Context {
    pub fn format(&self) -> Format {
        self.chosen_format.unwrap_or(Format::Text)
    }
}

/// Exits with 0 on success, 1 when a command's own check fails, and 2 on an error.
fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(code) => code,
        // `lineal ... | head` is not a failure.
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::note(&format!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(Cli { command, format, config }: Cli) -> anyhow::Result<ExitCode> {
    let settings = Settings::load(config.as_deref())?;
    logging::start(&settings.log)?;
    let chosen_format = format.and_then(Style::format);
    let is_known = chosen_format.is_some() == format.is_some() || matches!(command, commands::Command::Diff(_));
    anyhow::ensure!(is_known, "Only `lineal diff` prints Markdown and SARIF.");
    command.run(&Context { settings, chosen_format, style: format })
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
