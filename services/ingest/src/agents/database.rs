//! An agent's run on a live database.

use lineal_discovery::databases::{self, Connection, Crawl, Database};

use super::{ANALYSING, Survey};
use crate::{Error, Result};

impl Survey<'_> {
    pub(super) async fn database(&mut self, connection: &Connection) -> Result<()> {
        let failed = |error: databases::Error| Error::Failed(error.to_string());
        let mut database = Database::open(connection).await.map_err(failed)?;
        let Crawl { documents, warnings, tables } =
            database.crawl(self.scan, &self.agent.selection).await.map_err(failed)?;
        self.summary.read.insert("crawled".into(), documents.len());
        (self.documents, self.notes) = (documents, warnings);

        for (done, table) in tables.iter().enumerate() {
            self.tracker.report(ANALYSING, done, tables.len());
            if let Some(due) = self.due(&table.asset, table.fingerprint.as_deref())? {
                let outcome = database.profile(table, &due.settings, self.timeout()).await;
                self.record(&table.name, due, outcome.map_err(|error| error.to_string()));
            }
        }
        Ok(())
    }
}
