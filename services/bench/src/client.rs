//! lineal's HTTP API, and the check of its answers against an estate's.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use futures::future::try_join_all;
use reqwest::header::CONTENT_TYPE;
use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};

use crate::{Estate, Field};

/// Clones share their connections.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    pub url: String,
    token: String,
    /// The project that is meant. It is given to each GraphQL request as `$project`.
    pub project: String,
}

/// An answer, and the time from sending its request to having its last byte.
pub struct Reply {
    pub value: Value,
    pub time: Duration,
}

/// A question that is answered with elements and edges.
#[derive(Clone, Copy, Debug)]
pub enum Traversal {
    Upstream,
    /// Downstream, over values only.
    Values,
    /// Downstream, over row influences too.
    Impact,
}

impl Client {
    pub fn new(url: &str, token: &str) -> Result<Client> {
        lineal_tls::install();
        let http = reqwest::Client::builder().no_proxy().build()?;
        let (url, project) = (url.trim_end_matches('/').into(), lineal_store::DEFAULT_PROJECT.into());
        Ok(Client { http, url, token: token.into(), project })
    }

    /// The response, if its status is a success.
    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = if self.token.is_empty() { request } else { request.bearer_auth(&self.token) }.send().await?;
        let status = response.status();
        ensure!(status.is_success(), "{} answered {status}: {}", self.url, response.text().await?);
        Ok(response)
    }

    /// `path` starts with a slash.
    pub async fn get(&self, path: &str) -> Result<Response> {
        self.send(self.http.get(format!("{}{path}", self.url))).await
    }

    async fn post(&self, path: &str, body: String) -> Result<Response> {
        self.send(self.http.post(format!("{}{path}", self.url)).header(CONTENT_TYPE, "application/json").body(body))
            .await
    }

    /// Waits for the response to a request that has not been sent yet, and reads it as JSON.
    pub async fn timed(request: impl Future<Output = Result<Response>>) -> Result<Reply> {
        let started = Instant::now();
        let body = request.await?.bytes().await?;
        Ok(Reply { time: started.elapsed(), value: serde_json::from_slice(&body)? })
    }

    /// The `data` of an answer that has no errors.
    pub async fn graphql(&self, query: &str, mut variables: Value) -> Result<Reply> {
        variables["project"] = self.project.as_str().into();
        let body = json!({"query": query, "variables": variables}).to_string();
        let Reply { mut value, time } = Client::timed(self.post("/graphql", body)).await?;
        ensure!(value["errors"].is_null(), "{}", value["errors"]);
        Ok(Reply { value: value["data"].take(), time })
    }

    /// Returns once the event is acknowledged.
    pub async fn post_event(&self, event: String) -> Result<()> {
        self.post(&format!("/api/v1/lineage?project={}", self.project), event).await?.bytes().await?;
        Ok(())
    }

    /// Posts the events one by one, from this many clients at once.
    pub async fn post_events(&self, events: &[String], clients: usize) -> Result<()> {
        let queue = Mutex::new(events.iter());
        let next = || queue.lock().ok()?.next();
        let client = |_| async {
            while let Some(event) = next() {
                self.post_event(event.clone()).await?;
            }
            anyhow::Ok(())
        };
        try_join_all((0..clients).map(client)).await.map(drop)
    }

    /// Scans a folder of the server's machine, and gives the run's `changes` once it has succeeded.
    pub async fn scan(&self, folder: &Path) -> Result<Reply> {
        let query = "mutation($project: String, $path: String) {
            runScan(project: $project, name: \"estate\", path: $path) { status error changes } }";
        let Reply { mut value, time } = self.graphql(query, json!({"path": std::path::absolute(folder)?})).await?;
        ensure!(value["runScan"]["status"] == "SUCCEEDED", "The scan ended as {value}");
        Ok(Reply { value: value["runScan"]["changes"].take(), time })
    }

    /// How many edges the project has, or `None` while it is being written or does not exist.
    pub async fn edge_count(&self) -> Result<Option<usize>> {
        let query = "query($project: String) { project(name: $project) { updating edgeCount } }";
        let project = self.graphql(query, json!({})).await?.value["project"].take();
        Ok(project["edgeCount"].as_u64().filter(|_| project["updating"] == false).map(|count| count as usize))
    }

    /// The id of the element with this dotted name.
    pub async fn id(&self, path: &str) -> Result<String> {
        let query =
            "query($project: String, $name: String!) { resolve(project: $project, name: $name) { element { id } } }";
        let found = self.graphql(query, json!({"name": path})).await?.value;
        Ok(found["resolve"]["element"]["id"].as_str().with_context(|| format!("{path} was not found"))?.into())
    }

    /// The answer's `elements`, `edges` and `truncated`.
    pub async fn traverse(&self, traversal: Traversal, id: &str) -> Result<Reply> {
        let (field, influences) = match traversal {
            Traversal::Upstream => ("lineage", false),
            Traversal::Values => ("reverseLineage", false),
            Traversal::Impact => ("reverseLineage", true),
        };
        let query = format!(
            "query($project: String, $id: ID!) {{
               answer: {field}(project: $project, id: $id, influences: {influences}, limit: 500000) {{
                 elements {{ id name kind path }} edges {{ from to type }} truncated }} }}"
        );
        let Reply { mut value, time } = self.graphql(&query, json!({"id": id})).await?;
        Ok(Reply { value: value["answer"].take(), time })
    }

    /// Asks about a column, and gives the time if the answer has exactly these columns and the edges between them.
    pub async fn check_column(
        &self,
        estate: &Estate,
        traversal: Traversal,
        subject: Field,
        right: &BTreeSet<Field>,
    ) -> Result<Duration> {
        let path = estate.path(subject);
        let reply = self.traverse(traversal, &self.id(&path).await?).await?;
        reply.check_columns(estate, right).with_context(|| format!("{traversal:?} of {path}"))?;
        Ok(reply.time)
    }

    /// The same for a table, at the level of objects.
    pub async fn check_table(
        &self,
        estate: &Estate,
        traversal: Traversal,
        subject: usize,
        right: &BTreeSet<usize>,
    ) -> Result<Duration> {
        let path = estate.table_path(subject);
        let reply = self.traverse(traversal, &self.id(&path).await?).await?;
        let checked =
            reply.check(("table", "FEEDS"), right, |one| estate.table_path(one), |one| &estate.tables[one].parents);
        checked.with_context(|| format!("{traversal:?} of {path}"))?;
        Ok(reply.time)
    }
}

impl Reply {
    /// Fails unless this answer to a [`Traversal`] has exactly these columns, and the estate's edges between them.
    pub fn check_columns(&self, estate: &Estate, right: &BTreeSet<Field>) -> Result<()> {
        self.check(("column", "DERIVES"), right, |one| estate.path(one), |one| &estate.column(one).sources)
    }

    fn check<'a, T: Copy + Ord + 'a>(
        &self,
        (kind, edge_type): (&str, &str),
        right: &BTreeSet<T>,
        path: impl Fn(T) -> String,
        sources: impl Fn(T) -> &'a Vec<T>,
    ) -> Result<()> {
        ensure!(self.value["truncated"] == false, "The answer was cut short.");
        let list = |name: &str| self.value[name].as_array().into_iter().flatten();
        let elements = list("elements").filter(|element| element["kind"] == kind);
        let paths: HashMap<_, _> = elements.map(|one| (one["id"].as_str(), one["path"].as_str())).collect();
        let shown = |id: &Value| paths.get(&id.as_str()).copied().flatten().unwrap_or_default();
        let edges = list("edges").filter(|edge| edge["type"] == edge_type);
        let edges = edges.map(|edge| format!("{} -> {}", shown(&edge["from"]), shown(&edge["to"])));
        let found: BTreeSet<String> = paths.values().flatten().map(|&path| path.into()).chain(edges).collect();

        let mut expected = BTreeSet::new();
        for &one in right {
            let inside = sources(one).iter().filter(|source| right.contains(source));
            expected.extend(inside.map(|&source| format!("{} -> {}", path(source), path(one))).chain([path(one)]));
        }
        match (expected.difference(&found).next(), found.difference(&expected).next()) {
            (Some(missing), _) => bail!("The answer lacks {missing}."),
            (_, Some(extra)) => bail!("The answer should not have {extra}."),
            _ => Ok(()),
        }
    }
}
