//! A worker with a project and a folder of its own.

use std::path::Path;
use std::time::Duration;

use lineal_ingest::{Definition, Request, Settings, Worker};
use lineal_store::write::Changes;
use lineal_store::{Run, RunStatus, Store, keys};
use serde_json::json;
use tempfile::TempDir;

pub struct Estate {
    pub worker: Worker,
    pub project: String,
    pub folder: TempDir,
}

/// Makes a new pool of connections, as another process would.
pub async fn worker(project: &str, settings: Settings) -> Worker {
    let server = lineal_neo4j::testing::shared();
    let store = Store::open(&lineal_store::Settings::new(&server.uri, &server.user, &server.password)).await.unwrap();
    Worker::start(store, Settings { projects: vec![project.into()], ..settings }).await.unwrap()
}

/// Waits for something that must come about.
pub async fn until<T>(mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let poll = async {
        loop {
            match check().await {
                Some(found) => return found,
                None => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
    };
    tokio::time::timeout(Duration::from_secs(180), poll).await.expect("it never came about")
}

pub fn changes(run: &Run) -> Changes {
    serde_json::from_str(run.changes.as_deref().unwrap()).unwrap()
}

/// A chain of `count` views over one table, each in a file of its own.
pub fn chain(count: usize) -> Vec<(String, String)> {
    let view = |n: usize| format!("CREATE VIEW dbo.t{n} AS SELECT a, b FROM dbo.t{} WHERE b > 0", n - 1);
    let text = |n: usize| if n == 0 { "CREATE TABLE dbo.t0 (a int, b int)".to_owned() } else { view(n) };
    (0..=count).map(|n| (format!("t{n}.sql"), text(n))).collect()
}

impl Estate {
    pub async fn new() -> Self {
        let project = format!("ingest {}", keys::random_id());
        Self { worker: worker(&project, Settings::default()).await, project, folder: TempDir::new().unwrap() }
    }

    pub fn store(&self) -> &Store {
        self.worker.store()
    }

    /// Makes these all the files of a scan's folder.
    pub fn fill(&self, scan: &str, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) {
        let folder = self.folder.path().join(scan);
        if folder.exists() {
            std::fs::remove_dir_all(&folder).unwrap();
        }
        std::fs::create_dir(&folder).unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.join(name), text).unwrap());
    }

    pub fn request(&self, scan: &str) -> Request {
        Request::scan(Definition::folder(self.folder.path().join(scan)))
    }

    pub async fn try_scan(&self, scan: &str) -> Run {
        self.worker.run(&self.project, scan, self.request(scan)).await.unwrap()
    }

    pub async fn scan(&self, scan: &str) -> Run {
        let run = self.try_scan(scan).await;
        assert_eq!(run.status, RunStatus::Succeeded, "{run:?}");
        run
    }

    pub async fn revision(&self) -> i64 {
        self.store().revision(&self.project).await.unwrap().expect("no write is under way")
    }

    pub async fn strings(&self, query: &str) -> Vec<String> {
        let mut rows: Vec<String> = self.store().read(query, json!({"project": self.project})).await.unwrap();
        rows.sort();
        rows
    }

    /// Each `DERIVES` edge between stored columns, as `table.column>table.column`.
    pub async fn derives(&self) -> Vec<String> {
        self.strings(
            "MATCH (t:Object {project: $project})-[:CONTAINS]->(b:Column)<-[:DERIVES]-(a:Column)<-[:CONTAINS]-(s)
             RETURN s.name + '.' + a.name + '>' + t.name + '.' + b.name",
        )
        .await
    }

    /// All that is stored of the project's sources and graph, but for keys, which differ between projects.
    pub async fn dump(&self) -> Vec<String> {
        self.strings(
            "CALL () {
               MATCH (root:System {project: $project})-[:CONTAINS*0..]->(n) WHERE root.parent IS NULL
               RETURN [n.id, n.path, n.kind, n.scan, n.file, n.start, n.end, n.external, n.dataType, n.details] AS row
               UNION ALL
               MATCH (root:System {project: $project})-[:CONTAINS*0..]->(a)-[r]->(b) WHERE root.parent IS NULL
               OPTIONAL MATCH (via:Element {key: r.via})
               OPTIONAL MATCH (d:Document {key: r.document})
               RETURN [a.id, type(r), b.id, via.id, r.role, r.inferred, d.scan, d.path, r.start, r.end] AS row
               UNION ALL
               MATCH (d:InProject {project: $project}) WHERE d.text IS NOT NULL OR d:Diagnostic
               RETURN [d:Document, d.scan, d.path, d.text, d.file, d.line, d.message] AS row
             }
             RETURN reduce(text = '', value IN row | text + ' ' + coalesce(toString(value), '-'))",
        )
        .await
    }

    pub async fn remove(self) {
        self.worker.delete_project(&self.project).await.unwrap();
        self.worker.shutdown().await;
    }
}
