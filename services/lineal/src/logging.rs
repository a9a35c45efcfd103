//! The log, which goes to standard error.

use std::io::{IsTerminal, stderr};

use anyhow::Context;
use tracing_subscriber::EnvFilter;

use crate::settings::{Log, LogFormat, LogLevel};

pub fn start(log: &Log) -> anyhow::Result<()> {
    let level = |wanted: bool| if wanted { "debug" } else { "warn" };
    let (lineage, statement) = (level(log.lineage), level(log.statement_timing));
    // Other crates stay at warnings: at lower levels the driver logs what it sends, the password included.
    let mut directives =
        format!("warn,lineal={},lineal::lineage={lineage},lineal::statement={statement}", log.level.name());
    // A line for each request suits a collector of logs, and would bury all else on a terminal.
    if matches!((log.format, log.level), (LogFormat::Json, LogLevel::Info)) {
        directives += ",lineal::request=debug";
    }
    let filter = EnvFilter::try_new(directives).context("log.level is not valid")?;
    let terminal = stderr().is_terminal();
    let builder = tracing_subscriber::fmt().with_env_filter(filter).with_writer(stderr).with_ansi(false);
    match log.format {
        LogFormat::Json => builder.json().flatten_event(true).with_span_list(false).init(),
        LogFormat::Text if terminal => builder.without_time().with_target(false).with_level(false).init(),
        LogFormat::Text => builder.with_target(false).init(),
    }
    Ok(())
}
