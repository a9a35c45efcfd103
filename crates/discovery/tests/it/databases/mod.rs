//! The database agents, from a server to the graph.

#[cfg(unix)]
mod live;
#[cfg(feature = "odbc")]
mod odbc;
#[cfg(unix)]
mod servers;
mod sqlite;
mod sqlserver;

use std::time::Duration;

use lineal_discovery::databases::{Connection, Crawl, Database, Table};
use lineal_discovery::{ColumnProfile, Profile, Sampling, Settings};
use lineal_model::{EdgeType, Element, Graph};
use lineal_readers::crawl::Assets;
use lineal_readers::{Cache, Options, Selection, compute, document};

/// Planted in routines and configurations, and looked for in all that comes out.
const PASSWORD: &str = "Xy7-planted";
const LONG: Duration = Duration::from_secs(300);

fn connection(toml: &str) -> Connection {
    toml::from_str(toml).unwrap()
}

async fn refusal(connection: &Connection) -> String {
    let message = Database::open(connection).await.err().expect("it connected").to_string();
    assert!(!message.contains(PASSWORD), "{message}");
    message
}

/// A crawl, with the graph that it gives together with some files.
struct Crawled {
    crawl: Crawl,
    graph: Graph,
}

impl Crawled {
    async fn of(database: &mut Database, files: &[(&str, &str)]) -> Self {
        let crawl = database.crawl("live", &Selection::default()).await.unwrap();
        assert!(!format!("{crawl:?}").contains(PASSWORD), "{crawl:#?}");
        let mut documents = crawl.documents.clone();
        documents.extend(files.iter().map(|(path, text)| document("git", path, text)));
        Self { graph: compute(&documents, &Options::default(), &Cache::default()), crawl }
    }

    #[track_caller]
    fn index(&self, name: &str) -> u32 {
        let paths: Vec<String> = (0..self.graph.elements.len() as u32).map(|at| self.graph.path(at)).collect();
        let found: Vec<_> =
            (0..).zip(&paths).filter(|(_, path)| format!(".{path}").ends_with(&format!(".{name}"))).collect();
        assert!(found.len() == 1, "{name} is not one of {paths:#?}");
        found[0].0
    }

    #[track_caller]
    fn element(&self, name: &str) -> &Element {
        self.graph.element(self.index(name))
    }

    /// The sorted paths of what has an edge of this type to `name`.
    #[track_caller]
    fn from(&self, kind: EdgeType, name: &str) -> Vec<String> {
        let edges = self.graph.incoming(self.index(name)).iter().filter(|edge| edge.kind == kind);
        edges.map(|edge| self.graph.path(edge.from)).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    #[track_caller]
    fn sources(&self, name: &str) -> Vec<String> {
        self.from(EdgeType::Derives, name)
    }

    #[track_caller]
    fn table(&self, name: &str) -> &Table {
        self.crawl.tables.iter().find(|table| table.name.ends_with(name)).expect(name)
    }

    /// Nothing was reported, and every table that can be profiled is found in the graph.
    #[track_caller]
    fn assert_clean(&self) {
        assert!(self.graph.diagnostics.is_empty(), "{:#?}", self.graph.diagnostics);
        assert_eq!(self.crawl.warnings, [""; 0]);
        let assets = Assets::of(&self.graph);
        for table in &self.crawl.tables {
            assert_eq!(
                assets.find(&table.asset).iter().map(|&at| self.graph.path(at)).collect::<Vec<_>>(),
                [&*table.name]
            );
        }
    }
}

fn column<'p>(profile: &'p Profile, name: &str) -> &'p ColumnProfile {
    profile.columns.iter().find(|column| column.name == name).expect(name)
}

fn range(profile: &Profile, name: &str) -> String {
    let values = &column(profile, name).values;
    format!("{}..{}", values.min.as_ref().unwrap(), values.max.as_ref().unwrap())
}

/// Of a table whose column `n` holds 1 to 10,000.
async fn assert_samples(database: &mut Database, numbers: &Table) {
    let whole = database.profile(numbers, &Settings::default(), LONG).await.unwrap();
    assert!(whole.sample.is_none() && column(&whole, "n").exact.distinct);
    assert_eq!((whole.rows, column(&whole, "n").distinct), (10_000, 10_000));
    assert_eq!(range(&whole, "n"), "1..10000");

    let sampling = Sampling { above_rows: 1000, percent: 20, ..Sampling::default() };
    let part = database.profile(numbers, &Settings { sampling, ..Settings::default() }, LONG).await.unwrap();
    let (sample, figures) = (part.sample.unwrap(), column(&part, "n"));
    assert!(part.rows == 10_000 && sample.counted && (2500..3100).contains(&sample.rows), "{sample:?}");
    assert!(figures.count == sample.rows && !figures.exact.distinct && !figures.exact.quantiles);
    assert!((figures.values.mean.unwrap() - 5000.0).abs() < 400.0);
}

#[tokio::test]
async fn a_wrong_setting_is_named_and_a_password_never_shown() {
    let server = format!("engine = 'postgres'\nuser = 'u'\ndatabase = 'd'\npassword = '{PASSWORD}'\n");
    for (settings, fault) in [
        (server.clone(), "postgres needs `host`"),
        (format!("{server}host = 'postgres://u:{PASSWORD}@db'"), "`host` is only the server's name"),
        (format!("{server}host = 'localhost'\npassword_env = 'X'"), "only one of"),
        (format!("engine = 'mariadb'\nhost = 'localhost'\nuser = 'u'\npassword_env = '{PASSWORD}'"), "is not set"),
        (format!("engine = 'odbc'\nconnection_string = 'PWD={PASSWORD}'\ntls = 'off'"), "odbc takes no `tls`"),
        ("engine = 'sqlite'\npath = 'no such file.db'".into(), "Cannot connect to no such file.db"),
    ] {
        let message = refusal(&connection(&settings)).await;
        assert!(message.contains(fault), "{message}");
    }
    assert!(!format!("{:?}", connection(&server)).contains(PASSWORD));
    assert!(toml::from_str::<Connection>("engine = 'mysql'\npasword = 'x'").is_err());
}
