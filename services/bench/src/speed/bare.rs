//! The baselines that Neo4j itself sets: the least that could be written, and the plainest query for an answer.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lineal_bench::{Field, Meter, Server};
use lineal_neo4j::{Endpoint, Options};
use lineal_store::{Settings, Store, keys};
use serde_json::{Value, json};

use super::Bench;

const ROWS: usize = 10_000;

macro_rules! cypher {
    ($name:literal) => {
        include_str!(concat!("../../../../cypher/bench/", $name, ".cypher"))
    };
}

fn connect(Endpoint { uri, user, password }: &Endpoint) -> Result<Store> {
    Ok(Store::connect(&Settings::new(uri, user, password))?)
}

/// Queries on the very store that lineal answers from, through the same driver.
pub struct BareReader(Store);

impl BareReader {
    pub fn of(server: &Server) -> Result<Self> {
        let endpoint = lineal_neo4j::endpoint_of(&server.folder.join("neo4j"))?;
        connect(&endpoint.context("lineal has no private Neo4j.")?).map(Self)
    }

    /// The time to get each element downstream of one, with its edges. There must be `count` of them.
    pub async fn downstream(&self, id: &str, edge_type: &str, count: usize) -> Result<Duration> {
        let (query, started) = (cypher!("downstream").replace("@type", edge_type), Instant::now());
        let key = keys::element(lineal_store::DEFAULT_PROJECT, id);
        let rows: Vec<(i64, String, Vec<i64>)> = self.0.read(&query, json!({"key": key})).await?;
        let time = started.elapsed();
        ensure!(rows.len() == count, "Cypher found {} elements downstream of {id}, not {count}.", rows.len());
        Ok(time)
    }
}

impl Bench {
    /// Tables, columns and their edges, by one writer into a new Neo4j that is set up as lineal's own is.
    pub(super) async fn bare_write(&self) -> Result<Duration> {
        let (estate, home) = (&self.estate, self.empty_folder("bare")?);
        let neo4j =
            lineal_neo4j::Server::start(&home, &Options { heap: Some(self.args.heap.clone()), ..Options::default() })?;
        let store = connect(neo4j.endpoint())?;
        store.run(cypher!("constraint"), json!({})).await?;

        let node = |path: String, name: &str| json!({"key": keys::of(&[&path]), "name": name, "path": path});
        let key = |field: Field| keys::of(&[&estate.path(field)]);
        let table = |table: usize| {
            let columns = estate.fields_of(table).map(|field| node(estate.path(field), &estate.column(field).name));
            json!({"table": node(estate.table_path(table), &estate.tables[table].name), "columns": columns.collect::<Value>()})
        };
        let edges = estate.fields().flat_map(|to| estate.column(to).sources.iter().map(move |&from| (from, to)));
        let mut edges = edges.map(|(from, to)| json!({"from": key(from), "to": key(to), "via": to.table}));
        let mut tables = (0..estate.tables.len()).map(table);

        let (meter, mut time) = (Meter::start(Server::jvm_of(std::process::id())?)?, Duration::ZERO);
        let steps: [(_, &mut dyn Iterator<Item = Value>, _); 2] = [
            (cypher!("tables"), &mut tables, ROWS / estate.tables[0].columns.len()),
            (cypher!("edges"), &mut edges, ROWS),
        ];
        for (statement, rows, at_once) in steps {
            // Making the rows is not counted.
            while let batch @ [_, ..] = &rows.take(at_once).collect::<Vec<_>>()[..] {
                let (parameters, started) = (json!({"rows": batch}), Instant::now());
                store.run(statement, parameters).await?;
                time += started.elapsed();
            }
        }
        let usage = meter.stop()?;
        let stored: Option<usize> = store.read_one(cypher!("edge-count"), json!({})).await?;
        let right = estate.fields().map(|field| estate.column(field).sources.len()).sum();
        ensure!(stored == Some(right), "The bare write stored {stored:?} edges, not {right}.");
        println!("| The bare write | | {time:.1?} | | Neo4j {usage} |");
        drop(neo4j);
        self.empty_folder("bare")?;
        Ok(time)
    }
}
