//! What the web app asks for when a screen opens. Each is timed the first time that it is asked.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use lineal_bench::{Client, DATABASE, Field};
use serde_json::{Value, json};

use super::{Bench, report};

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Asks for one field, in whose arguments `@` stands for the project.
async fn page(client: &Client, work: &str, field: &str, is_right: impl Fn(&Value) -> bool) -> Result<()> {
    let query = format!("query($project: String) {{ page: {} }}", field.replace('@', "project: $project"));
    let reply = client.graphql(&query, json!({})).await.with_context(|| work.to_owned())?;
    ensure!(is_right(&reply.value["page"]), "{work}: wrong answer: {:.500}", reply.value.to_string());
    report(work, reply.time, None, "");
    Ok(())
}

impl Bench {
    pub(super) async fn pages(&self, client: &Client) -> Result<()> {
        let estate = &self.estate;
        let field = Field { table: estate.tables.len() / 2, column: 1 };
        let (path, name) = (estate.path(field), &estate.column(field).name);
        let search = |text: &str| format!("search(@, text: {text:?}) {{ elements {{ id name kind path }} }}");
        let all_have = |found: &Value, part: &str| {
            let has = |element: &Value| element["name"].as_str().is_some_and(|name| name.contains(part));
            !items(&found["elements"]).is_empty() && items(&found["elements"]).iter().all(has)
        };
        page(client, "Search for a dotted name", &search(&path), |found| found["elements"][0]["path"] == *path).await?;
        page(client, "Search for a common name", &search(name), |found| found["elements"][0]["name"] == **name).await?;
        page(client, "Search for three letters", &search(&name[..3]), |found| all_have(found, &name[..3])).await?;

        let browse = "browse(@, scan: \"estate\", kind: \"table\") { total elements { id name path memberCount } }";
        page(client, "Browse the tables", browse, |listing| listing["total"] == estate.tables.len()).await?;
        let overview = "overview(@) { elements { name } edges { from to count } }";
        page(client, "Overview", overview, |found| *found == json!({"elements": [{"name": DATABASE}], "edges": []}))
            .await?;

        let tables: HashMap<String, usize> =
            (0..estate.tables.len()).map(|one| (estate.table_path(one), one)).collect();
        let is_connected = |pair: &Value| {
            let [source, target] = ["source", "target"].map(|end| tables.get(pair[end]["path"].as_str()?));
            source.zip(target).is_some_and(|(source, &target)| estate.tables_upstream(target).contains(source))
        };
        let map = "lineageMap(@) { pairs { source { id path } target { id path } distance } next }";
        let is_map = |map: &Value| !items(&map["pairs"]).is_empty() && items(&map["pairs"]).iter().all(is_connected);
        page(client, "First page of source to target", map, is_map).await?;

        let readers = estate.readers();
        let is_origin = |&table: &usize| estate.tables[table].parents.is_empty() && !readers.of_table(table).is_empty();
        let origins = (0..estate.tables.len()).filter(is_origin).count();
        let unused = "unused(@) { total objects { reason element { path } members } }";
        page(client, "First page of unused", unused, |found| found["total"] == origins).await?;
        // No generated column has a name that suggests personal data.
        page(client, "First page of privacy", "personalData(@) { total }", |found| found["total"] == 0).await?;

        for file in ["elements.csv", "edges.csv", "openlineage.jsonl"] {
            let (started, mut text) = (Instant::now(), String::new());
            let mut download = client.get(&format!("/export/{file}?project={}", client.project)).await?;
            while !text.contains(&format!("{DATABASE}.dbo.")) {
                let chunk = download.chunk().await?.with_context(|| format!("The export {file} names no table."))?;
                text += &String::from_utf8_lossy(&chunk);
            }
            report(&format!("First row of the export {file}"), started.elapsed(), None, "");
        }
        Ok(())
    }
}
