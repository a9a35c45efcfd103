//! Analysts' own Cypher. Three layers keep it read-only: our check of its tokens, Neo4j's READ mode, and the settings
//! of the private Neo4j. Another's server may have only the first two.

mod check;
mod columns;
mod cookbook;
mod tokens;

use std::time::Duration;

use serde_json::Value;

pub use self::cookbook::{COOKBOOK, Recipe};
use crate::{Error, Result, Store};

const LONGEST_QUERY: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub rows: usize,
    /// Of the rows as JSON.
    pub bytes: usize,
    pub time: Duration,
}

#[derive(Debug, Default)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    /// There are more rows than the limits allow.
    pub truncated: bool,
}

/// The names of a query's columns, if it may be run.
fn admit(query: &str) -> Result<Vec<String>, String> {
    if query.len() > LONGEST_QUERY {
        return Err(format!("A query may have at most {LONGEST_QUERY} bytes. Pass long values as parameters."));
    }
    let mut tokens = tokens::tokens(query)?;
    tokens.pop_if(|last| last.is(";"));
    check::check(&tokens)?;
    Ok(columns::asked(query, &tokens))
}

impl Store {
    /// Runs a query that a person wrote. It can read every project.
    pub async fn console(&self, query: &str, parameters: Value, limits: Limits) -> Result<Table> {
        let asked = admit(query).map_err(Error::Invalid)?;
        let read = async {
            let mut rows = self.with_read_limit(limits.time).stream_apart(query, &parameters).await?;
            let (mut table, mut bytes) = (Table { columns: asked.clone(), ..Table::default() }, 0);
            while let Some(mut row) = rows.next_json().await? {
                if bytes == 0 {
                    table.columns = columns::ordered(row.keys(), &asked);
                }
                let row: Vec<Value> =
                    table.columns.iter().map(|column| row.remove(column).unwrap_or_default()).collect();
                bytes += row.iter().map(|value| value.to_string().len()).sum::<usize>();
                if table.rows.len() == limits.rows || bytes > limits.bytes {
                    table.truncated = true;
                    break;
                }
                table.rows.push(row);
            }
            Ok(table)
        };
        match tokio::time::timeout(limits.time, read).await.unwrap_or(Err(Error::Timeout)) {
            // The fault is the writer's, and Neo4j's message shows where it is.
            Err(Error::Query { message, .. }) => Err(Error::Invalid(message)),
            outcome => outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{COOKBOOK, LONGEST_QUERY, admit};

    #[test]
    fn what_reaches_past_the_graph_is_refused_however_it_is_written() {
        for query in [
            "",
            "SHOW USERS",
            "/* x */ show transactions",
            "TERMINATE TRANSACTION 'x'",
            "CYPHER runtime=parallel RETURN 1",
            "PROFILE RETURN 1",
            "ALTER CURRENT USER SET PASSWORD FROM 'a' TO 'b'",
            "CALL { USE system RETURN 1 AS x } RETURN x",
            "WITH 1 AS x LOAD/**/CSV FROM 'file:///x' AS row RETURN row",
            "WITH 1 AS x LOAD // \r CSV FROM 'file:///x' AS row RETURN row",
            r"WITH 1 AS x \u004cOAD CSV FROM 'file:///x' AS row RETURN row",
            "WITH 1 AS x LOAD\u{2003}CSV FROM 'file:///x' AS row RETURN row",
            r"WITH '\\' AS x CALL dbms.listConfig() YIELD name RETURN name, ''",
            "WITH 1 AS `a``` CALL dbms.listConfig() YIELD name RETURN name",
            "CALL db.clearQueryCaches",
            "CALL `dbms` . /**/ `listConfig`()",
            "CALL db.labels.more()",
            "RETURN apoc.text.join([], '')",
            "RETURN `apoc.version`()",
            "RETURN apoc.`version` ()",
            "RETURN [1][0..apoc.version()]",
            "RETURN call.apoc.version()",
            "MATCH (n) DETACH DELETE n",
            "MATCH (n) SET n.x = 1",
            "RETURN 1; RETURN 2",
            "RETURN 'open",
        ] {
            assert!(admit(query).is_err(), "{query}");
        }
    }

    #[test]
    fn names_and_text_may_look_like_keywords() {
        for query in [
            "MATCH (n:Set {use: 'LOAD CSV'}) WHERE n.show = $create RETURN n.call AS `delete`; // DROP",
            "MATCH (n) WHERE n.a IN (['http://x']) CALL (n) { RETURN 1 AS load } RETURN load",
            "CALL db.labels() YIELD label RETURN label, datetime.fromEpochMillis(0), 'it\\'s' AS größe",
        ] {
            assert!(admit(query).is_ok(), "{query}: {:?}", admit(query));
        }
    }

    #[test]
    fn columns_are_named_as_neo4j_names_them() {
        let columns = |query| admit(query).unwrap().join("|");
        assert_eq!(
            columns("MATCH (n) RETURN DISTINCT n.z, count( * ), [1, 2] AS `a``b` ORDER BY 1, 2"),
            "n.z|count( * )|a`b"
        );
        assert_eq!(columns("CALL { RETURN 1 AS x } RETURN *, x.limit AS limit, `y z` LIMIT 1"), "limit|y z");
        assert_eq!(columns("RETURN 1 AS b, 2 AS a UNION RETURN 3 AS b, COUNT { RETURN 4 } AS a"), "b|a");
        assert_eq!(columns("CALL db.schema.visualization() YIELD relationships, nodes"), "relationships|nodes");
    }

    /// `LINEAL_MUTATIONS` sets the rounds, and `LINEAL_MUTATION_SEED` the first round's seed.
    #[test]
    fn damaged_recipes_are_admitted_or_refused() {
        let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse::<u64>().unwrap());
        let (first, rounds) = (setting("LINEAL_MUTATION_SEED", 0), setting("LINEAL_MUTATIONS", 1_000));
        let marks =
            ["`", "``", "'", "\\", "/*", "//", "é", "𝒳", ".", "(", "}", ";", " RETURN ", " AS ", " CALL ", " YIELD "];
        let mut admitted = 0;
        for seed in first..first + rounds {
            let mut random = fastrand::Rng::with_seed(seed);
            let recipe = &COOKBOOK[random.usize(..COOKBOOK.len())];
            let mut pieces: Vec<&str> = recipe.query.split_inclusive(|one: char| !one.is_alphanumeric()).collect();
            for _ in 0..random.usize(1..6) {
                let at = random.usize(..=pieces.len());
                let run = at..(at + random.usize(..6)).min(pieces.len());
                match random.u8(..4) {
                    0 => pieces.truncate(at),
                    1 => pieces[run].reverse(),
                    _ => _ = pieces.splice(run, random.choice(marks)),
                }
            }
            let verdict = std::panic::catch_unwind(|| admit(&pieces.concat()));
            admitted += u64::from(verdict.unwrap_or_else(|_| panic!("seed {seed}: {}", pieces.concat())).is_ok());
        }
        assert!(rounds < 100 || (1..rounds).contains(&admitted));
    }

    #[test]
    fn a_query_may_nest_as_deep_as_its_length_allows() {
        for piece in ["(", "a.", "``", "CALL{", "/**/"] {
            let query = |bytes: usize| format!("RETURN {}1", piece.repeat(bytes / piece.len()));
            assert!(admit(&query(LONGEST_QUERY - 10)).is_ok(), "{piece}");
            assert!(admit(&query(LONGEST_QUERY)).unwrap_err().contains("at most"), "{piece}");
        }
    }

    #[test]
    fn no_text_panics_or_hides_a_procedure() {
        let pieces = [
            "'", "\"", "`", "\\", "//", "/*", "*/", "\n", " ", "é", "RETURN", "AS", ",", "(", ")", ".", "x", "1",
            "DISTINCT",
        ];
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..20_000 {
            let noise: String = (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            // Whatever came before, either the query is refused for that or the call is outside all quotes.
            assert!(admit(&format!("WITH {noise}\n) CALL dbms.listConfig()")).is_err(), "{noise}");
            let _ = admit(&format!("RETURN {noise}"));
        }
    }
}
