//! Discovery agents: scans of a live database or of a folder of data files.
//!
//! A run crawls, which gives the scan's documents, and then analyses: it profiles each asset that has changed. The
//! profiles wait in memory until the graph says which of their columns are private.

mod database;
mod files;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use lineal_discovery::databases::Connection;
use lineal_discovery::{Locale, Profile, Sampling};
use lineal_model::Document;
use lineal_readers::{Selection, Summary};
use lineal_store::Run;
use lineal_store::profiles::ProfileHead;
use lineal_store::write::Lease;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::execute::Tracker;
use crate::privacy::ProfiledColumn;
use crate::{Error, Result, Source, Supply, VERSION, Worker};

const CRAWLING: &str = "Crawling";
const ANALYSING: &str = "Analysing";
/// How many warnings a run keeps.
const MOST_NOTES: usize = 200;

/// The settings of an agent, whatever it reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Agent {
    pub description: Option<String>,
    /// Where the data is kept or whom it is about. It is only shown.
    pub region: Option<String>,
    pub locale: Option<Locale>,
    pub selection: Selection,
    pub sampling: Sampling,
    /// How long one table or file may take to profile.
    pub timeout_seconds: u32,
}

impl Default for Agent {
    fn default() -> Self {
        let (selection, sampling) = Default::default();
        Self { description: None, region: None, locale: None, selection, sampling, timeout_seconds: 300 }
    }
}

/// A new profile, which may still hold the values of columns that lineage makes private.
pub(crate) struct Analysed {
    pub asset: String,
    pub scan: String,
    pub stamp: Option<String>,
    pub profile: Profile,
}

/// One run of an agent.
struct Survey<'a> {
    agent: &'a Agent,
    scan: &'a str,
    tracker: &'a Tracker,
    /// The profiles that stand, by asset. A forced run trusts none of their stamps.
    heads: HashMap<String, ProfileHead>,
    force: bool,
    /// All besides the data that a stored profile depends on.
    method: String,
    documents: Vec<Document>,
    analysed: Vec<Analysed>,
    notes: Vec<String>,
    summary: Summary,
}

/// An asset that must be profiled.
struct Due {
    asset: String,
    stamp: Option<String>,
    settings: lineal_discovery::Settings,
}

impl Survey<'_> {
    fn settings(&self) -> lineal_discovery::Settings {
        lineal_discovery::Settings {
            sampling: self.agent.sampling,
            locale: self.agent.locale.clone(),
            ..Default::default()
        }
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs(self.agent.timeout_seconds.into())
    }

    /// `None` if the asset's profile was made from the same data with the same settings. An asset with no
    /// `fingerprint` may always have changed.
    fn due(&mut self, asset: &str, fingerprint: Option<&str>) -> Result<Option<Due>> {
        let stamp = fingerprint.map(|data| format!("{:032x}", xxh3_128(format!("{}{data}", self.method).as_bytes())));
        let head = self.heads.get(asset);
        if !self.force && stamp.is_some() && head.is_some_and(|head| head.stamp == stamp) {
            *self.summary.skipped.entry("unchanged".into()).or_default() += 1;
            return Ok(None);
        }
        let columns = head.map(ProfiledColumn::all_of).transpose()?.unwrap_or_default();
        let cleared = columns.into_iter().filter(|column| column.cleared).map(|column| column.name);
        let settings = lineal_discovery::Settings { not_private: BTreeSet::from_iter(cleared), ..self.settings() };
        Ok(Some(Due { asset: asset.into(), stamp, settings }))
    }

    /// A failure costs that one profile, and leaves any earlier one standing.
    fn record(&mut self, name: &str, Due { asset, stamp, .. }: Due, outcome: Result<Profile, String>) {
        match outcome {
            Ok(profile) => {
                self.notes.extend(profile.warnings.iter().map(|warning| format!("{name}: {warning}")));
                self.analysed.push(Analysed { asset, scan: self.scan.into(), stamp, profile });
                *self.summary.read.entry("profiled".into()).or_default() += 1;
            }
            Err(reason) => {
                self.notes.push(format!("{name} was not profiled: {}.", reason.trim_end_matches('.')));
                *self.summary.skipped.entry("not profiled".into()).or_default() += 1;
            }
        }
    }
}

impl Worker {
    /// Names from the environment are in lower case, so letter case does not count.
    pub(crate) fn connection(&self, name: &str) -> Option<&Connection> {
        self.0.settings.connections.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, found)| found)
    }

    /// The connections that an agent of this project could name now, sorted.
    pub async fn connections(&self, project: &str) -> Result<Vec<String>> {
        let mut names = BTreeSet::from_iter(self.store().offered_connections(project).await?);
        names.extend(self.0.settings.connections.keys().cloned());
        Ok(names.into_iter().collect())
    }

    pub(crate) async fn offer_connections(&self) -> Result<()> {
        let names: Vec<&str> = self.0.settings.connections.keys().map(String::as_str).collect();
        Ok(self.store().offer_connections(self.name(), &names).await?)
    }

    /// Crawls and analyses the source of an agent.
    pub(crate) async fn discover(
        &self,
        lease: &Lease,
        run: &Run,
        (source, agent): (&Source, &Agent),
        force: bool,
        tracker: &Tracker,
    ) -> Result<(Supply, Vec<Analysed>)> {
        tracker.report(CRAWLING, 0, 0);
        let heads = self.store().profile_heads(&run.project).await?;
        let heads = heads.into_iter().map(|head| (head.asset.clone(), head)).collect();
        let key = self.store().values_key_id().await?;
        let method = serde_json::to_string(&(VERSION, key, &run.scan, &agent.sampling, &agent.locale))?;
        let (documents, analysed, notes, summary) = Default::default();
        let mut survey =
            Survey { agent, scan: &run.scan, tracker, heads, force, method, documents, analysed, notes, summary };
        match source {
            Source::Database { connection, .. } => {
                let missing = || {
                    Error::Failed(format!(
                        "No worker has the connection {connection:?}. Add it under [connections] in a worker's settings."
                    ))
                };
                survey.database(self.connection(connection).ok_or_else(missing)?).await?;
            }
            Source::DataFiles { path, .. } => survey.folder(path).await?,
            _ => unreachable!("no other source has an agent"),
        }

        let Survey { documents, analysed, mut notes, summary, .. } = survey;
        if let Some(more @ 1..) = notes.len().checked_sub(MOST_NOTES) {
            notes.truncate(MOST_NOTES);
            notes.push(format!("There are {more} more warnings."));
        }
        lease.report_notes(&run.id, &notes).await?;
        Ok((Supply::Whole { documents, unchanged: Vec::new(), summary: Some(summary) }, analysed))
    }
}
