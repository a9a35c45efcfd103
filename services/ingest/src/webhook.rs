//! Tells the configured address of runs that failed, were refused or are overdue.

use std::time::Duration;

use reqwest::{Client, Url};
use serde::Serialize;

use crate::{Error, Result, State, Worker};

const PATIENCE: Duration = Duration::from_secs(10);

/// The body of a call.
#[derive(Serialize)]
struct Notice {
    /// The same each time that a call is repeated.
    id: String,
    /// `failed`, `refused` or `overdue`.
    event: &'static str,
    project: String,
    scan: String,
    run: Option<String>,
    message: String,
    /// All of it as a sentence, which is what chat tools show.
    text: String,
}

impl Notice {
    fn new(
        id: String,
        event: &'static str,
        project: String,
        scan: String,
        run: Option<String>,
        message: String,
    ) -> Self {
        let subject = if scan.is_empty() { String::new() } else { format!(" of the scan \"{scan}\"") };
        let verb = match event {
            "refused" => "was refused",
            "overdue" => "is overdue",
            other => other,
        };
        // Chat tools read brackets as links and mentions.
        let text = format!("lineal: a run{subject} in the project \"{project}\" {verb}. {message}");
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace("](", "] (");
        Self { id, event, project, scan, run, message, text }
    }
}

pub(crate) fn address(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| Error::Failed("The webhook's address must start with http:// or https://.".into()))
}

impl Worker {
    /// Never returns.
    pub(crate) async fn keep_notifying(&self) {
        if let Some(Ok(address)) = self.0.settings.webhook.as_deref().map(address) {
            let mut builder = Client::builder().timeout(PATIENCE).redirect(reqwest::redirect::Policy::none());
            if matches!(address.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
                builder = builder.no_proxy();
            }
            match builder.build() {
                Err(error) => tracing::error!(%error, "the webhook cannot be called"),
                Ok(client) => loop {
                    if let Err(error) = self.notify(&client, &address).await {
                        tracing::debug!(%error, "could not look for what to tell the webhook");
                    }
                    tokio::time::sleep(self.0.settings.lease_term / 2).await;
                },
            }
        }
        std::future::pending().await
    }

    async fn notify(&self, client: &Client, address: &Url) -> Result<()> {
        for notice in self.notices().await? {
            if self.store().claim_notice(&notice.project, &notice.id).await? {
                match client.post(address.clone()).json(&notice).send().await.map_err(reqwest::Error::without_url) {
                    Ok(answer) if answer.status().is_success() => self.store().settle_notice(&notice.id).await?,
                    Ok(answer) => tracing::warn!(status = %answer.status(), "the webhook did not accept a notice"),
                    Err(error) => tracing::warn!(%error, "the webhook could not be reached"),
                }
            }
        }
        Ok(())
    }

    async fn notices(&self) -> Result<Vec<Notice>> {
        let mut notices = Vec::new();
        for run in self.store().unsuccessful_runs().await?.into_iter().filter(|run| self.looks_after(&run.project)) {
            let (id, message) = (format!("run-{}", run.id), run.message.unwrap_or_default());
            notices.push(Notice::new(id, run.status.name(), run.project, run.scan, Some(run.id), message));
        }
        for project in self.store().projects().await?.into_iter().filter(|project| self.looks_after(&project.name)) {
            for late in self.freshness(&project.name).await?.into_iter().filter(|one| one.state == State::Overdue) {
                let scan = lineal_store::keys::scan(&project.name, &late.scan.name);
                let id = format!("overdue-{scan:x}-{}", late.scan.succeeded_at.unwrap_or_default());
                let message = late.message().unwrap_or_default();
                notices.push(Notice::new(id, "overdue", project.name.clone(), late.scan.name, None, message));
            }
        }
        Ok(notices)
    }
}
