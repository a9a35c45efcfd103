//! For random views, the columns that lineal says are used are those that SQLite's authorizer reports.
//!
//! Lineal follows only what reaches a view's values or rows, so each query uses all columns of its subqueries.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use lineal_model::{EdgeType, Platform};
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};

use crate::support::bind;

/// Few names, so that tables, aliases and outer queries often share one.
const NAMES: [&str; 7] = ["a", "b", "c", "d", "e", "f", "g"];

#[derive(Clone)]
struct Relation {
    name: String,
    columns: Vec<&'static str>,
}

struct Generator {
    random: Rng,
    tables: Vec<Relation>,
    aliases: usize,
}

impl Generator {
    fn names(&mut self, count: usize) -> Vec<&'static str> {
        let mut names = NAMES;
        self.random.shuffle(&mut names);
        names[..count].to_vec()
    }

    /// A column of any level, with no alias where SQL's rule leaves no doubt.
    fn column(&mut self, levels: &[Vec<Relation>]) -> String {
        let level = if self.random.u8(..4) == 0 { self.random.usize(..levels.len()) } else { levels.len() - 1 };
        let relation = self.random.choice(&levels[level]).unwrap();
        let name = *self.random.choice(&relation.columns).unwrap();
        let owners = |level: &Vec<Relation>| level.iter().filter(|relation| relation.columns.contains(&name)).count();
        let is_clear = levels.iter().rev().map(owners).find(|&count| count > 0) == Some(1);
        if is_clear && self.random.bool() { name.into() } else { format!("{}.{name}", relation.name) }
    }

    fn expression(&mut self, levels: &[Vec<Relation>], depth: u8) -> String {
        if depth == 0 {
            return self.column(levels);
        }
        let [one, other] = [(); 2].map(|()| self.expression(levels, depth - 1));
        match self.random.u8(..9) {
            0 => format!("({one} + {other})"),
            1 => format!("coalesce({one}, {other})"),
            2 => format!("CASE WHEN {one} > 1 THEN {other} END"),
            3 => format!("(CAST({one} AS text) LIKE {other})"),
            4 => format!("({one} IN ({}))", self.query(levels, &["a"], depth - 1)),
            5 => format!("({})", self.query(levels, &["b"], depth - 1)),
            6 => format!("({one} BETWEEN 1 AND {other})"),
            _ => one,
        }
    }

    fn select(&mut self, outer: &[Vec<Relation>], names: &[&'static str], depth: u8) -> String {
        let (mut with, mut from, mut level, mut filters) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for _ in 0..self.random.usize(1..4) {
            self.aliases += 1;
            let name = format!("r{}", self.aliases);
            let Relation { name: mut source, mut columns } = self.random.choice(&self.tables).unwrap().clone();
            if depth > 0 && self.random.u8(..3) == 0 {
                columns = self.names(2);
                let query = self.query(&[], &columns, depth - 1);
                filters.extend(columns.iter().map(|column| format!("{name}.{column} > 0")));
                source = match self.random.u8(..3) {
                    0 => format!("({query})"),
                    1 => format!("(SELECT * FROM ({query}))"),
                    _ => {
                        columns.reverse();
                        with.push(format!("w{name} ({}) AS ({query})", columns.join(", ")));
                        format!("w{name}")
                    }
                };
            }
            from.push(format!("{source} AS {name}"));
            level.push(Relation { name, columns });
        }
        let mut sql = from.remove(0);
        for item in from {
            let join = self.random.choice(["JOIN", "LEFT JOIN"]).unwrap();
            let (left, right) =
                (&level[0], level.iter().find(|relation| item.ends_with(&format!(" {}", relation.name))).unwrap());
            sql +=
                &format!(" {join} {item} ON {}.{} = {}.{}", left.name, left.columns[0], right.name, right.columns[1]);
        }
        let own = [level.clone()];
        let levels = [outer, &own].concat();
        let mut items: Vec<String> = names.iter().map(|_| self.expression(&levels, depth)).collect();
        filters.push(self.expression(&levels, depth));
        sql += &format!(" WHERE {}", filters.join(" AND "));
        match self.random.u8(..4) {
            0 => sql += &format!(" GROUP BY {} HAVING max({}) > 0", self.column(&own), self.column(&own)),
            1 => items[0] += &format!(" + sum({}) OVER (PARTITION BY {})", self.column(&own), self.column(&own)),
            _ => {}
        }
        // Aliases would be seen by subqueries, so the columns are named from outside.
        let items: Vec<String> = items.iter().zip(names).map(|(item, name)| format!("{item} AS out_{name}")).collect();
        let with = if with.is_empty() { String::new() } else { format!("WITH {} ", with.join(", ")) };
        let renamed: Vec<String> = names.iter().map(|name| format!("out_{name} AS {name}")).collect();
        format!("SELECT {} FROM ({with}SELECT {} FROM {sql})", renamed.join(", "), items.join(", "))
    }

    fn query(&mut self, outer: &[Vec<Relation>], names: &[&'static str], depth: u8) -> String {
        let mut sql = self.select(outer, names, depth);
        while self.random.u8(..5) == 0 {
            let operator = self.random.choice(["UNION ALL", "UNION", "INTERSECT", "EXCEPT"]).unwrap();
            let others = self.names(names.len());
            sql += &format!(" {operator} {}", self.select(outer, &others, depth));
        }
        sql
    }
}

fn read_by_sqlite(tables: &str, query: &str) -> BTreeSet<String> {
    let mut connection = rusqlite::Connection::open_in_memory().unwrap();
    connection.execute_batch(tables).unwrap();
    let read = Arc::new(Mutex::new(BTreeSet::new()));
    let record = read.clone();
    let authorizer = move |context: AuthContext| {
        if let AuthAction::Read { table_name, column_name } = context.action
            && !column_name.is_empty()
        {
            record.lock().unwrap().insert(format!("{table_name}.{column_name}"));
        }
        Authorization::Allow
    };
    connection.authorizer(Some(authorizer)).unwrap();
    connection.prepare(query).unwrap_or_else(|error| panic!("{error}"));
    read.lock().unwrap().clone()
}

#[test]
fn random_views_use_the_columns_that_sqlite_reads() {
    for seed in 0..120 {
        let mut generator = Generator { random: Rng::with_seed(seed), tables: Vec::new(), aliases: 0 };
        generator.tables =
            (0..40).map(|number| Relation { name: format!("t{number}"), columns: generator.names(4) }).collect();
        let create =
            |table: &Relation| format!("CREATE TABLE {} ({} int);\n", table.name, table.columns.join(" int, "));
        let tables: String = generator.tables.iter().map(create).collect();
        let query = generator.query(&[], &["a", "b"], 1 + u8::from(seed % 4 == 0));

        let lineage = bind(Platform::Sqlite, &format!("{tables}CREATE VIEW v AS {query};"));
        let flows =
            lineage.graph.edges.iter().filter(|edge| matches!(edge.kind, EdgeType::Derives | EdgeType::Influences));
        let used: BTreeSet<String> = flows.map(|edge| lineage.graph.path(edge.from)).collect();
        assert_eq!(lineage.codes(), [""; 0], "seed {seed}: {query}");
        assert_eq!(used, read_by_sqlite(&tables, &query), "seed {seed}: {query}");
    }
}
