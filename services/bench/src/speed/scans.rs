//! The estate as SQL files: scanned, scanned again, and compared.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;
use lineal_bench::{Estate, Field, Meter, Server, Traversal, Usage};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Bench, Row, metered, report};

impl Bench {
    /// Brings the store up to date with the files. Gives the time if that was the first scan.
    pub(super) async fn scan(&self, server: &Server, bare: Option<Duration>) -> Result<Option<Duration>> {
        let (time, usage) = self.scan_as(server, &self.estate).await?;
        if !self.wants(Row::Scan) {
            return Ok(None);
        }
        report("First scan", time, bare.map(|bare| ("the bare write", bare)), usage);
        Ok(Some(time))
    }

    async fn scan_as(&self, server: &Server, estate: &Estate) -> Result<(Duration, String)> {
        let measured = metered(server, async { server.client.scan(&self.sql()).await.map(drop) }).await?;
        let (stored, right) = (server.client.edge_count().await?, estate.edge_count());
        ensure!(stored == Some(right), "The scan stored {stored:?} edges, not {right}.");
        Ok(measured)
    }

    fn edited(&self, seed: u64) -> (Estate, Field) {
        let mut estate = self.estate.clone();
        let field = estate.edit(&mut Rng::with_seed(seed));
        (estate, field)
    }

    pub(super) async fn rescans(&self, server: &Server, first: Option<Duration>) -> Result<()> {
        let (time, usage) = self.scan_as(server, &self.estate).await?;
        report("Rescan, nothing changed", time, first.map(|first| ("the first scan", first)), usage);
        self.change_a_file(server, "Rescan, one file changed", 1, first).await
    }

    /// Afterwards the file and the store are as they were.
    async fn change_a_file(&self, server: &Server, work: &str, seed: u64, first: Option<Duration>) -> Result<()> {
        let (edited, field) = self.edited(seed);
        for (estate, work) in [(&edited, work), (&self.estate, "The same, changed back")] {
            estate.write_file_of(field.table, &self.sql())?;
            let (time, usage) = self.scan_as(server, estate).await?;
            server.client.check_column(estate, Traversal::Upstream, field, &estate.upstream(field)).await?;
            report(work, time, first.map(|first| ("the first scan", first)), usage);
        }
        Ok(())
    }

    pub(super) async fn restart(&self, folder: &Path, first: Option<Duration>) -> Result<()> {
        let (estate, started) = (&self.estate, Instant::now());
        let server = self.launcher.serve(folder)?;
        report("Start on the scanned store", started.elapsed(), None, "");
        let (subject, started) = (self.upstream_subjects()[0], Instant::now());
        server.client.check_column(estate, Traversal::Upstream, subject, &estate.upstream(subject)).await?;
        report("Finding a column at once after that, and its upstream", started.elapsed(), None, "");
        if self.wants(Row::Rescan) {
            self.change_a_file(&server, "Rescan after the start, one file changed", 2, first).await?;
        }
        Ok(())
    }

    pub(super) fn diff(&self) -> Result<()> {
        #[derive(Deserialize)]
        struct Extracted {
            edges: Vec<IgnoredAny>,
        }
        let ((edited, field), other) = (self.edited(1), self.empty_folder("edited")?);
        edited.write_sql(&other)?;
        let (extract, of_extract, text) = self.command("extract", &[&self.sql()])?;
        let edges = serde_json::from_slice::<Extracted>(&text)?.edges.len();
        ensure!(edges == self.estate.edge_count(), "`extract` found {edges} edges.");
        let (diff, of_diff, text) = self.command("diff", &[&self.sql(), &other])?;
        let changes = serde_json::from_slice::<Value>(&text)?["changes"].take();
        let changed: Vec<&Value> =
            changes.as_array().into_iter().flatten().map(|one| &one["element"]["path"]).collect();
        ensure!(changed == [&Value::from(edited.path(field))], "`diff` found changes in {changed:?}.");
        report(
            "`diff`, one file changed",
            diff,
            Some(("`extract`", extract)),
            format!("{of_diff}; `extract` {of_extract}"),
        );
        Ok(())
    }

    /// Runs a command that needs no server, and gives its time, what it used and its JSON.
    fn command(&self, name: &str, folders: &[&Path]) -> Result<(Duration, Usage, Vec<u8>)> {
        let (output, mut command) = (self.folder.join("output.json"), self.launcher.command()?);
        command.arg(name).args(folders).args(["--format", "json"]).stdout(File::create(&output)?);
        let (started, mut child) = (Instant::now(), command.spawn()?);
        let meter = Meter::start(child.id())?;
        ensure!(child.wait()?.success(), "`{name}` failed.");
        let measured = (started.elapsed(), meter.stop()?, fs::read(&output)?);
        fs::remove_file(output)?;
        Ok(measured)
    }
}
