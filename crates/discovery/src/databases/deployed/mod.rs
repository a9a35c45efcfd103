//! A SQL Server, with what is deployed to it. Jobs, packages and reports are written out as the files that their
//! readers already know. The databases that hold them are never profiled, since they also hold credentials.

mod jobs;
mod packages;
mod reports;

use super::Error;
use super::catalog::Crawler;
use super::dialect::quote;

const DATABASES: &str = include_str!("../queries/sqlserver/databases.sql");
const ROLE: &str = include_str!("../queries/sqlserver/role.sql");
const STAMPS: &str = include_str!("../queries/sqlserver/stamps.sql");

impl Crawler<'_> {
    pub(super) async fn sql_server(&mut self) -> Result<(), Error> {
        if self.connection.database.is_some() {
            return self.database().await;
        }
        for [name, has_access] in self.session.texts(DATABASES).await? {
            if self.is_excluded(&[&name]) {
                continue;
            }
            let outcome = match has_access.as_str() {
                "1" => self.session.run(&format!("USE {}", quote(lineal_model::Platform::TSql, &name))).await,
                _ => Err(Error::Denied("it is offline, or the login has no user in it".into())),
            };
            let outcome = if outcome.is_ok() { self.database().await } else { outcome };
            self.unless_denied(&name, outcome)?;
        }
        Ok(())
    }

    /// A missing grant costs only `what`. Any other fault fails the crawl, so that nothing is taken as deleted.
    fn unless_denied<T>(&mut self, what: &str, outcome: Result<T, Error>) -> Result<Option<T>, Error> {
        match outcome {
            Err(denial @ Error::Denied(_)) => {
                self.crawl.warnings.push(format!("{what} was not read. {denial}"));
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    async fn database(&mut self) -> Result<(), Error> {
        let [name, role] = self.session.texts(ROLE).await?.pop().unwrap_or_default();
        match role.as_str() {
            "jobs" => self.jobs(&name).await,
            "packages" => self.packages(&name).await,
            "reports" => self.reports(&name).await,
            "report cache" => Ok(()),
            _ => {
                // Without this grant, which is over the whole server, every table is profiled each time.
                let stamps = match self.session.texts(STAMPS).await {
                    Err(Error::Denied(_)) => Vec::new(),
                    outcome => outcome?,
                };
                self.objects(&stamps.into_iter().map(|[id, stamp]| (id, stamp)).collect()).await
            }
        }
    }

    fn add(&mut self, path: &str, text: &str) {
        self.crawl.documents.push(lineal_readers::document(self.scan, path, text));
    }
}
