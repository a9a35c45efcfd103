//! A running gateway, and a client for it.

use std::sync::Arc;
use std::time::Duration;

use lineal_gateway::{Gateway, Settings};
use lineal_ingest::{Definition, Source, Worker};
use lineal_model::{Document, Graph};
use lineal_store::write::{Commit, Computed, Lease, Plan, ScanUpdate};
use lineal_store::{Store, keys};
use serde_json::{Value, json};

pub const TOKEN: &str = "a token for tests";

pub struct Server {
    pub url: String,
    pub project: String,
    pub store: Store,
    pub worker: Worker,
    pub gateway: Gateway,
    pub client: reqwest::Client,
}

impl Server {
    pub async fn start() -> Self {
        Self::with(Settings::new(TOKEN)).await
    }

    pub async fn with(settings: Settings) -> Self {
        let neo4j = lineal_neo4j::testing::shared();
        let store = Store::open(&lineal_store::Settings::new(&neo4j.uri, &neo4j.user, &neo4j.password)).await.unwrap();
        let project = store.create_project(&format!("gateway {}", keys::random_id())).await.unwrap().name;
        let own = lineal_ingest::Settings { projects: vec![project.clone()], ..Default::default() };
        let worker = Worker::start(store.clone(), own).await.unwrap();
        let gateway = Gateway::new(store.clone(), worker.clone(), settings);
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, gateway.router()).into_future());
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        Self { url, project, store, worker, gateway, client }
    }

    /// A server whose project holds this graph.
    pub async fn holding(graph: Graph) -> Self {
        let server = Self::start().await;
        server.write(graph).await;
        server
    }

    pub async fn write(&self, graph: Graph) {
        let (lease, plan) = self.begin_write(graph).await;
        finish_write(lease, plan).await;
    }

    /// Marks the project as being written.
    pub async fn begin_write(&self, graph: Graph) -> (Lease, Plan) {
        let lease = self.store.try_lease(&self.project, "test", Duration::from_secs(600)).await.unwrap().unwrap();
        for origins in graph.documents.chunk_by(|one, other| one.scan == other.scan) {
            let written: Vec<_> =
                origins.iter().map(|origin| Document::new(&origin.scan, &origin.path, "text")).collect();
            let definition = json!(Definition::from(Source::Upload)).to_string();
            let scan = ScanUpdate { name: origins[0].scan.to_string(), definition, commit: None };
            lease.commit(Commit { written: &written, scan: Some(&scan), ..Commit::default() }).await.unwrap();
        }
        let plan = lease.plan(Arc::new(graph)).await.unwrap();
        lease.commit(Commit { changes_graph: true, ..Commit::default() }).await.unwrap();
        (lease, plan)
    }

    pub fn post(&self) -> reqwest::RequestBuilder {
        self.client.post(format!("{}/graphql", self.url)).bearer_auth(TOKEN)
    }

    /// The whole response. The variable `$p` is the test's project.
    pub async fn respond(&self, query: &str, mut variables: Value) -> Value {
        variables["p"] = self.project.as_str().into();
        self.post().json(&json!({"query": query, "variables": variables})).send().await.unwrap().json().await.unwrap()
    }

    /// The value of the one field of a query that must succeed.
    pub async fn query(&self, query: &str, variables: Value) -> Value {
        let response = self.respond(query, variables).await;
        assert!(response["errors"].is_null(), "{query}: {}", response["errors"]);
        response["data"].as_object().unwrap().values().next().unwrap().clone()
    }

    /// As [`Server::query`], for one field, written with `$p` for the project.
    pub async fn ask(&self, field: &str) -> Value {
        self.query(&format!("query($p: String) {{ {field} }}"), json!({})).await
    }

    pub async fn change(&self, field: &str) -> Value {
        self.query(&format!("mutation($p: String) {{ {field} }}"), json!({})).await
    }

    /// The code of the error that a query must give.
    pub async fn refusal(&self, query: &str) -> String {
        let response = self.respond(query, json!({})).await;
        response["errors"][0]["extensions"]["code"].as_str().unwrap_or_else(|| panic!("{query}: {response}")).into()
    }

    /// The id that a dotted name means, quoted for GraphQL.
    pub async fn id(&self, name: &str) -> String {
        let found = self.ask(&format!("resolve(name: {}, project: $p) {{ element {{ id }} }}", json!(name))).await;
        assert!(found["element"].is_object(), "{name} is not one element");
        found["element"]["id"].to_string()
    }

    pub async fn finish(self) {
        self.worker.delete_project(&self.project).await.unwrap();
        self.worker.shutdown().await;
    }
}

pub async fn finish_write(lease: Lease, plan: Plan) {
    lease.apply(&plan, &|_, _| {}).await.unwrap();
    let computed = Computed { graph: plan.graph(), version: env!("CARGO_PKG_VERSION"), inputs: 0 };
    lease.finish(Some(computed), &plan.changes).await.unwrap();
    lease.release().await.unwrap();
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// One text field of each item, in order.
pub fn column<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    list(items).iter().map(|item| text(&item[field])).collect()
}
