//! Lineage and impact. No subject is asked about twice, so no answer comes from a cache.

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use lineal_bench::{Client, Field, Server, Traversal};

use super::bare::BareReader;
use super::{Bench, median, report};

/// The answers about upstream that are not timed, and those that are.
pub const WARM_UP: usize = 100;
const TIMED: usize = 100;
/// The size of impact to time, if the estate has any as large.
const IMPACT: usize = 15_000;
/// Of these many large answers, the first third are not timed.
const LARGE: usize = 15;

impl Bench {
    /// Columns of the last eighth of the tables, which have the longest history.
    pub(super) fn upstream_subjects(&self) -> Vec<Field> {
        let (estate, mut rng) = (&self.estate, Rng::with_seed(self.args.estate.seed));
        let tables = estate.tables.len() * 7 / 8..estate.tables.len();
        let mut subjects = rng.choose_multiple(tables.flat_map(|table| estate.fields_of(table)), WARM_UP + TIMED);
        rng.shuffle(&mut subjects);
        subjects
    }

    pub(super) async fn upstream(&self, client: &Client) -> Result<Duration> {
        let (estate, mut times) = (&self.estate, Vec::new());
        for subject in self.upstream_subjects() {
            times.push(client.check_column(estate, Traversal::Upstream, subject, &estate.upstream(subject)).await?);
        }
        Ok(median(times.split_off(WARM_UP.min(times.len() / 2))))
    }

    pub(super) async fn impact(&self, server: &Server) -> Result<()> {
        let (estate, client, bare) = (&self.estate, &server.client, BareReader::of(server)?);
        let readers = estate.readers();
        let mut hubs: Vec<usize> = (0..estate.tables.len()).collect();
        hubs.sort_by_key(|&table| Reverse(readers.of_table(table).len()));
        hubs.truncate(LARGE);

        let mut columns: Vec<Field> = hubs.iter().flat_map(|&table| estate.fields_of(table).take(25)).collect();
        columns.sort_by_cached_key(|&field| readers.impact(field, false).len().abs_diff(IMPACT));
        columns.truncate(LARGE);
        let mut race = Race::default();
        for &subject in columns.iter().rev() {
            let (right, id) = (readers.impact(subject, false), client.id(&estate.path(subject)).await?);
            let own = client.check_column(estate, Traversal::Values, subject, &right);
            race.run(right.len(), own, bare.downstream(&id, "DERIVES", right.len())).await?;
        }
        race.report("columns");

        let mut race = Race::default();
        for &subject in hubs.iter().rev() {
            let (right, id) = (readers.table_impact(subject), client.id(&estate.table_path(subject)).await?);
            let own = client.check_table(estate, Traversal::Impact, subject, &right);
            race.run(right.len(), own, bare.downstream(&id, "FEEDS", right.len())).await?;
        }
        race.report("tables");
        Ok(())
    }
}

/// The size of each answer, lineal's time and that of bare Cypher.
#[derive(Default)]
struct Race(Vec<(usize, Duration, Duration)>);

impl Race {
    /// They take turns at going first, since the second finds the pages in memory.
    async fn run(
        &mut self,
        size: usize,
        own: impl Future<Output = Result<Duration>>,
        bare: impl Future<Output = Result<Duration>>,
    ) -> Result<()> {
        let (own, bare) = if self.0.len().is_multiple_of(2) {
            (own.await?, bare.await?)
        } else {
            let bare = bare.await?;
            (own.await?, bare)
        };
        self.0.push((size, own, bare));
        Ok(())
    }

    fn report(&self, things: &str) {
        let timed = &self.0[self.0.len() / 3..];
        let size = timed.iter().map(|one| one.0).sum::<usize>() / timed.len();
        let mean = |time: fn(&(usize, Duration, Duration)) -> Duration| {
            timed.iter().map(time).sum::<Duration>() / timed.len() as u32
        };
        let (work, notes) = (format!("An impact of {size} {things}, with edges"), format!("mean of {}", timed.len()));
        report(&work, mean(|one| one.1), Some(("bare Cypher", mean(|one| one.2))), notes);
    }
}
